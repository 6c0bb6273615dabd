//! Choosing a region and exporting it.

use egui::{Checkbox, DragValue, Ui};
use farland::{
    Export, Format, Framing, HeightRange, Region, WORLD_EDGE,
    glam::{DVec2, Vec3Swizzles},
};

use super::{
    Action, Model, TROUBLE,
    settings::{choice, grid},
};

/// What the user has chosen. The rest follows the world.
pub struct ExportForm {
    format: Format,
    framing: Framing,
    tile: Option<u32>,
    range: HeightRange,
    thin: u32,
    local: bool,
    force: bool,
    folder: String,
}

impl Default for ExportForm {
    fn default() -> Self {
        Self {
            format: Format::Unity,
            framing: Framing::default(),
            tile: None,
            range: HeightRange::World,
            thin: 1,
            local: false,
            force: false,
            folder: "export".into(),
        }
    }
}

impl ExportForm {
    fn export(&self, model: &Model) -> Export {
        let world = model.document.world();
        let mut export = Export::new(world, self.format);
        export.style = model.settings.style;
        export.tile = self.tile;
        export.range = self.range;
        export.thin = self.thin;
        export.local = self.local;
        export.force = self.force;
        export.framed(world, self.framing)
    }

    pub fn action(&self, model: &Model) -> Action {
        Action::Export(self.export(model), self.folder.trim().into())
    }

    /// The metres in one of the region's units.
    fn unit(&self, model: &Model) -> f64 {
        let world = model.document.world();
        let city = world.city().filter(|_| self.format == Format::Cells);
        city.map_or(world.recipe().blocks.spacing, |city| city.cell_size())
    }

    /// The region's north-west and south-east corners, in metres.
    pub fn outline(&self, model: &Model) -> [DVec2; 2] {
        let Region { origin, size, step } = self.export(model).region;
        [DVec2::ZERO, DVec2::from(size.map(f64::from)) * step]
            .map(|corner| (corner + DVec2::from(origin)) * self.unit(model))
    }

    pub fn show(&mut self, ui: &mut Ui, model: &mut Model, actions: &mut Vec<Action>) {
        let format = self.format;
        let shown = self.export(model).region;
        let mut region = shown;
        grid(ui, "export", |ui| self.rows(ui, &mut region));
        ui.checkbox(&mut self.force, "Replace what is there");
        ui.horizontal(|ui| {
            if ui.button("Centre on the camera").on_hover_text("The minimap outlines the region.").clicked() {
                let [first, last] = self.outline(model);
                let corner = model.motion.camera.position.xz() - (last - first) / 2.0;
                region.origin = (corner / self.unit(model)).round().into();
            }
            if ui.button("Default region").on_hover_text("All of an island or a finite map.").clicked() {
                self.framing = Framing::default();
            }
        });
        if region.origin != shown.origin {
            self.framing.origin = Some(region.origin);
        }
        if region.size != shown.size {
            self.framing.size = Some(region.size);
        }
        // A size alone would mean a step of 1 m.
        if region.size != shown.size || region.step != shown.step {
            self.framing.step = Some(region.step);
        }
        // A size, and the step that went with it, suit one format only.
        if self.format != format && self.framing.size.take().is_some() {
            self.framing.step = None;
        }
        ui.separator();
        match (&model.export, self.export(model).check(model.document.world())) {
            (Some(task), _) => {
                ui.add(egui::ProgressBar::new(task.share_done() as f32).show_percentage());
                if ui.button("Cancel").clicked() {
                    task.cancel();
                }
            }
            (None, Ok(())) => {
                actions.extend(ui.button("Export now").on_hover_text("Ctrl+E").clicked().then(|| self.action(model)))
            }
            (None, Err(error)) => drop(ui.colored_label(TROUBLE, error.to_string())),
        }
    }

    fn rows(&mut self, ui: &mut Ui, Region { origin, size, step }: &mut Region) {
        let mut row = |name: &str, help: &str, edit: &mut dyn FnMut(&mut Ui)| {
            ui.label(name).on_hover_text(help);
            ui.horizontal(edit);
            ui.end_row();
        };
        row("format", "What the files are for.", &mut |ui| drop(choice(ui, &mut self.format)));
        row("origin", "The x and z of the north-west sample.", &mut |ui| {
            for at in origin.iter_mut() {
                ui.add(DragValue::new(at).range(-WORLD_EDGE..=WORLD_EDGE).speed(4.0).suffix(" m"));
            }
        });
        row("size", "In samples.", &mut |ui| {
            for side in size.iter_mut() {
                ui.add(DragValue::new(side).range(1..=Region::MAX_SIDE));
            }
        });
        row("step", "Between samples.", &mut |ui| {
            ui.add(DragValue::new(step).range(Region::STEP).speed(0.05).suffix(" m"));
        });
        row("tile", "Samples along a tile's side; 0 for one piece.", &mut |ui| {
            let mut side = self.tile.unwrap_or(0);
            ui.add(DragValue::new(&mut side).range(0..=Region::MAX_SIDE));
            self.tile = (side > 0).then_some(side);
        });
        if self.format.has_height_codes() {
            row("range", "The heights that the codes span. With the world's, separate exports meet.", &mut |ui| {
                let chosen = if let HeightRange::Metres(heights) = self.range { heights } else { [0.0, 1000.0] };
                ui.selectable_value(&mut self.range, HeightRange::World, "world");
                ui.selectable_value(&mut self.range, HeightRange::Fit, "fit");
                ui.selectable_value(&mut self.range, HeightRange::Metres(chosen), "chosen");
            });
            if let HeightRange::Metres(heights) = &mut self.range {
                row("from, to", "Ground beyond them is cut off flat.", &mut |ui| {
                    for height in heights.iter_mut() {
                        ui.add(DragValue::new(height).suffix(" m"));
                    }
                });
            }
        }
        if self.format.has_objects() {
            row("thin", "Keep one tree or rock in this many each way.", &mut |ui| {
                ui.add(DragValue::new(&mut self.thin).range(1..=Region::MAX_SIDE).speed(0.05));
            });
        }
        if self.format == Format::Glb {
            row("local", "Count coordinates from the region's corner.", &mut |ui| {
                ui.add(Checkbox::without_text(&mut self.local));
            });
        }
        row("folder", "Where the files go.", &mut |ui| {
            ui.add(egui::TextEdit::singleline(&mut self.folder).desired_width(180.0));
        });
    }
}
