//! How the world is seen and moved through, and what is under the cursor.

use egui::{DragValue, Pos2, Rect, Ui};
use farland::{Ray, Settings, WORLD_EDGE, glam::DVec2};

use super::{
    Action, Mode, Model,
    pointer::Pointer,
    settings::{choice, grid, number, table},
};
use crate::viewer::motion::SPEEDS;

pub fn show(ui: &mut Ui, model: &mut Model, destination: &mut DVec2, actions: &mut Vec<Action>) {
    let has_city = model.document.world().city().is_some();
    ui.horizontal(|ui| {
        for (mode, name, key) in [(Mode::Fly, "Fly", "F"), (Mode::Walk, "Walk", "G"), (Mode::Drive, "Drive", "V")] {
            if ui
                .add_enabled(has_city || mode != Mode::Drive, egui::Button::selectable(model.motion.mode == mode, name))
                .on_hover_text(key)
                .clicked()
            {
                model.set_mode(mode);
            }
        }
        if ui
            .add_enabled(has_city, egui::Button::selectable(model.motion.autopilot.is_some(), "Autopilot"))
            .on_hover_text("P")
            .clicked()
        {
            model.motion.toggle_autopilot(model.document.world(), model.settings.style);
        }
    });
    ui.horizontal(|ui| {
        for (value, axis) in [(&mut destination.x, "x "), (&mut destination.y, "z ")] {
            ui.add(DragValue::new(value).range(-WORLD_EDGE..=WORLD_EDGE).speed(10.0).prefix(axis).suffix(" m"));
        }
        actions.extend(ui.button("Go there").clicked().then_some(Action::GoTo(*destination)));
    });
    ui.separator();
    table(ui, "view", model.document.draft.view.settings());
    ui.separator();
    let settings = &mut model.settings;
    grid(ui, "picture", |ui| {
        let mut row = |name: &str, help: &str, edit: &mut dyn FnMut(&mut Ui) -> egui::Response| {
            let label = ui.label(name).on_hover_text(help);
            edit(ui).labelled_by(label.id).on_hover_text(help);
            ui.end_row();
        };
        row("speed", "Of flying. The wheel changes it too.", &mut |ui| {
            number(ui, &mut model.motion.speed, &SPEEDS, "m/s")
        });
        row("quality", "Medium adds shadows, clouds and trees; high, anti-aliasing.", &mut |ui| {
            choice(ui, &mut settings.quality)
        });
        row("detail", "The most pixels that a coarsened block or triangle may span.", &mut |ui| {
            number(ui, &mut settings.detail, &Settings::DETAIL, "px")
        });
        row("render scale", "Draw the world smaller than the window, for speed.", &mut |ui| {
            number(ui, &mut model.render_scale, &(0.25..=1.0), "")
        });
        row("memory", "GPU memory for chunks. With too little, detail drops.", &mut |ui| {
            number(ui, &mut settings.memory_mib, &Settings::MEMORY_MIB, "MiB")
        });
        row("debug view", "False colours for the terrain.", &mut |ui| choice(ui, &mut settings.debug));
        row("culling", "Leave out what cannot be seen. The picture is the same.", &mut |ui| {
            ui.add(egui::Checkbox::without_text(&mut settings.culling))
        });
    });
    let freeze =
        ui.add_enabled(has_city, egui::Button::selectable(model.frozen.is_some(), "Freeze the city's frustum"));
    if freeze
        .on_hover_text("X. Then fly up, or watch the minimap: green chunks are drawn, orange ones only resident.")
        .clicked()
    {
        model.toggle_frozen();
    }
    ui.horizontal(|ui| {
        actions.extend(ui.button("Screenshot").on_hover_text("F12").clicked().then_some(Action::Screenshot));
        actions
            .extend(ui.button("Copy this view as a command").on_hover_text("K").clicked().then_some(Action::CopyView));
    });
}

pub fn readout(ui: &mut Ui, model: &Model, pointer: &mut Pointer, window: Rect, cursor: Option<Pos2>) {
    let camera = &model.motion.camera;
    let world = model.document.world();
    let hit = cursor.and_then(|cursor| {
        let at = (cursor - window.center()) / window.size() * 2.0;
        let direction = camera.ray(window.aspect_ratio().into(), at.x.into(), (-at.y).into());
        let ray = Ray::new(camera.position, direction, model.settings.view_distance);
        pointer.follow(world, ray, model.settings.style)
    });
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    if let Some(hit) = hit {
        let [x, y, z] = hit.position.to_array();
        // The hit may be on the last world, which had more layers.
        let layer = world.recipe().layers.get(usize::from(hit.layer)).map_or("", |layer| &layer.name);
        let spacing = world.recipe().blocks.spacing;
        let biome =
            world.biome_at(x / spacing, z / spacing).map(|biome| &world.recipe().biomes[usize::from(biome)].name);
        let biome = biome.map_or(String::new(), |name| format!(", {name}"));
        ui.monospace(format!("cursor  x {x:.1}  z {z:.1}  height {y:.1} m  {layer}{biome}"));
    }
    let [x, y, z] = camera.position.to_array();
    let pace = model
        .motion
        .car
        .as_ref()
        .filter(|_| model.motion.mode == Mode::Drive)
        .map_or(String::new(), |car| format!("  {:.0} km/h", car.speed.abs() * 3.6));
    ui.monospace(format!("camera  x {x:.1}  z {z:.1}  y {y:.1}{pace}"));
}
