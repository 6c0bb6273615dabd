//! Choosing a region and exporting it.

use egui::{DragValue, Ui};
use farland::{
    Export, Format, Region, WORLD_EDGE, World,
    glam::{DVec2, Vec3Swizzles},
};

use super::{
    Command, Model, TROUBLE,
    settings::{choice, grid},
};

pub struct ExportForm {
    export: Export,
    folder: String,
}

impl ExportForm {
    pub fn new(world: &World) -> Self {
        Self { export: Export::new(world, Format::Unity), folder: "export".into() }
    }

    pub fn command(&self, model: &Model) -> Command {
        Command::Export(Export { style: model.settings.style, ..self.export }, self.folder.trim().into())
    }

    /// The metres in one of the region's units.
    fn unit(&self, world: &World) -> f64 {
        world
            .city()
            .filter(|_| self.export.format == Format::Cells)
            .map_or(world.recipe().blocks.spacing, |city| city.cell_size())
    }

    /// The region's north-west and south-east corners, in metres.
    pub fn outline(&self, world: &World) -> [DVec2; 2] {
        let Region { origin, size, step } = self.export.region;
        [DVec2::ZERO, DVec2::from(size.map(f64::from)) * step]
            .map(|corner| (corner + DVec2::from(origin)) * self.unit(world))
    }

    pub fn show(&mut self, ui: &mut Ui, model: &mut Model, commands: &mut Vec<Command>) {
        let (world, format) = (model.document.world(), self.export.format);
        let export = &mut self.export;
        export.style = model.settings.style;
        grid(ui, "export", |ui| {
            let mut row = |name: &str, help: &str, edit: &mut dyn FnMut(&mut Ui)| {
                ui.label(name).on_hover_text(help);
                ui.horizontal(edit);
                ui.end_row();
            };
            let Region { origin, size, step } = &mut export.region;
            row("format", "What the files are for.", &mut |ui| drop(choice(ui, &mut export.format)));
            row("origin", "The x and z of the north-west sample.", &mut |ui| {
                origin.iter_mut().for_each(|at| {
                    drop(ui.add(DragValue::new(at).range(-WORLD_EDGE..=WORLD_EDGE).speed(4.0).suffix(" m")))
                })
            });
            row("size", "In samples.", &mut |ui| {
                size.iter_mut().for_each(|side| drop(ui.add(DragValue::new(side).range(1..=Region::MAX_SIDE))))
            });
            row("step", "Between samples.", &mut |ui| {
                drop(ui.add(DragValue::new(step).range(Region::STEP).speed(0.05).suffix(" m")))
            });
            row("tile", "Samples along a tile's side; 0 for one piece.", &mut |ui| {
                let mut side = export.tile.unwrap_or(0);
                ui.add(DragValue::new(&mut side).range(0..=Region::MAX_SIDE));
                export.tile = (side > 0).then_some(side);
            });
            row("folder", "Where the files go.", &mut |ui| {
                drop(ui.add(egui::TextEdit::singleline(&mut self.folder).desired_width(180.0)))
            });
        });
        if export.format != format {
            *export = export.with_default_size(world);
        }
        ui.checkbox(&mut export.force, "Replace a different export there");
        if ui.button("Centre on the camera").on_hover_text("The minimap outlines the region.").clicked() {
            let [first, last] = self.outline(world);
            self.export.region.origin =
                ((model.motion.camera.position.xz() - (last - first) / 2.0) / self.unit(world)).round().into();
        }
        ui.separator();
        match (&model.export, self.export.check(world)) {
            (Some(task), _) => {
                ui.add(egui::ProgressBar::new(task.share_done() as f32).show_percentage());
                if ui.button("Cancel").clicked() {
                    task.cancel();
                }
            }
            (None, Ok(())) => {
                commands.extend(ui.button("Export now").on_hover_text("Ctrl+E").clicked().then(|| self.command(model)))
            }
            (None, Err(error)) => drop(ui.colored_label(TROUBLE, error.to_string())),
        }
    }
}
