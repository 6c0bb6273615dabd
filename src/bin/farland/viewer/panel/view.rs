//! How the world is seen and moved through, and what is under the cursor.

use egui::{DragValue, Ui};
use farland::{Hit, Settings, WORLD_EDGE, glam::DVec2};

use super::{
    Action, Mode, Model,
    layout::is_compact,
    numbers::Dial,
    rows::{flag, folded, heading, row},
    settings::{Basis, choice, table},
};
use crate::viewer::motion::SPEEDS;

pub fn show(ui: &mut Ui, model: &mut Model, destination: &mut DVec2, basis: &Basis, actions: &mut Vec<Action>) {
    camera(ui, model, destination, actions);
    heading(ui, "Picture");
    table(ui, "view", model.document.draft.view.settings(), basis);
    let quality = &mut model.settings.quality;
    row(ui, "quality", "Medium adds shadows, clouds and trees; high, anti-aliasing.", |ui| choice(ui, quality));
    ui.horizontal_wrapped(|ui| {
        actions.extend(ui.button("Screenshot").on_hover_text("F12").clicked().then_some(Action::Screenshot));
        actions
            .extend(ui.button("Copy this view as a command").on_hover_text("K").clicked().then_some(Action::CopyView));
    });
    ui.add_space(6.0);
    folded(ui, "Drawing", |ui| drawing(ui, model));
    folded(ui, "Speed", |ui| model.meters.show(ui));
}

fn camera(ui: &mut Ui, model: &mut Model, destination: &mut DVec2, actions: &mut Vec<Action>) {
    let has_city = model.document.world().city().is_some();
    ui.horizontal_wrapped(|ui| {
        let modes = [
            (Mode::Fly, "Fly", "F"),
            (Mode::Orbit, "Orbit", "O"),
            (Mode::Walk, "Walk", "G"),
            (Mode::Drive, "Drive", "V"),
        ];
        for (mode, name, key) in modes {
            let button = egui::Button::new(name).selected(model.motion.mode == mode);
            if ui.add_enabled(has_city || mode != Mode::Drive, button).on_hover_text(key).clicked() {
                model.set_mode(mode);
            }
        }
        let autopilot = egui::Button::new("Autopilot").selected(model.motion.autopilot.is_some());
        if ui.add_enabled(has_city, autopilot).on_hover_text("P").clicked() {
            model.motion.toggle_autopilot(model.document.world(), model.settings.style);
        }
    });
    if ui.button("Frame the world").on_hover_text("Home").clicked() {
        model.frame_world();
    }
    ui.horizontal_wrapped(|ui| {
        for (value, axis) in [(&mut destination.x, "x "), (&mut destination.y, "z ")] {
            ui.add(DragValue::new(value).range(-WORLD_EDGE..=WORLD_EDGE).speed(10.0).prefix(axis).suffix(" m"));
        }
        actions.extend(ui.button("Go there").clicked().then_some(Action::GoTo(*destination)));
    });
    row(ui, "flying speed", "The wheel changes it too.", |ui| {
        Dial::new(SPEEDS, "m/s").show(ui, &mut model.motion.speed)
    });
}

fn drawing(ui: &mut Ui, model: &mut Model) {
    let settings = &mut model.settings;
    row(ui, "detail", "The most pixels that a coarsened block or triangle may span.", |ui| {
        Dial::new(Settings::DETAIL, "px").show(ui, &mut settings.detail)
    });
    row(ui, "render scale", "Draw the world smaller than the window, for speed.", |ui| {
        Dial::new(0.25..=1.0, "").show(ui, &mut model.render_scale)
    });
    row(ui, "memory", "GPU memory for chunks. With too little, detail drops.", |ui| {
        Dial::new(Settings::MEMORY_MIB, "MiB").show(ui, &mut settings.memory_mib)
    });
    row(ui, "debug view", "False colours for the terrain.", |ui| choice(ui, &mut settings.debug));
    row(ui, "culling", "Leave out what cannot be seen. The picture is the same.", |ui| flag(ui, &mut settings.culling));
    let freeze = egui::Button::new("Freeze the city's frustum").selected(model.frozen.is_some());
    let help = "X. Then fly up, or watch the minimap: green chunks are drawn, orange ones only resident.";
    if ui.add_enabled(model.document.world().city().is_some(), freeze).on_hover_text(help).clicked() {
        model.toggle_frozen();
    }
}

/// `hit` is the ground under the cursor.
pub fn readout(ui: &mut Ui, model: &Model, hit: Option<Hit>) {
    let camera = &model.motion.camera;
    let world = model.document.world();
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    if let Some(hit) = hit {
        let [x, y, z] = hit.position.to_array();
        // The hit may be on the last world, which had more layers.
        let layer = world.recipe().layers.get(usize::from(hit.layer)).map_or("", |layer| &layer.name);
        let spacing = world.recipe().blocks.spacing;
        let biome =
            world.biome_at(x / spacing, z / spacing).map(|biome| &world.recipe().biomes[usize::from(biome)].name);
        let biome = biome.map_or(String::new(), |name| format!(", {name}"));
        let place = if is_compact(ui) { String::new() } else { format!("cursor  x {x:.1}  z {z:.1}  ") };
        ui.monospace(format!("{place}height {y:.1} m  {layer}{biome}"));
    }
    let [x, y, z] = camera.position.to_array();
    let pace = model
        .motion
        .car
        .as_ref()
        .filter(|_| model.motion.mode == Mode::Drive)
        .map_or(String::new(), |car| format!("  {:.0} km/h", car.speed.abs() * 3.6));
    ui.monospace(if is_compact(ui) {
        format!("x {x:.0}  z {z:.0}  y {y:.0}{pace}")
    } else {
        format!("camera  x {x:.1}  z {z:.1}  y {y:.1}{pace}")
    });
}
