//! Choosing a region and exporting it.

use egui::{DragValue, Response, Ui};
use farland::{Export, Format, Framing, HeightRange, Part, Parts, Region, WORLD_EDGE, glam::DVec2, recipe::Choice};

use super::{
    Action, Model, TROUBLE, dialog,
    export_box::{self, Drag},
    rows::{flag, row},
    settings::choice,
};

/// What the user has chosen. The rest follows the world.
pub struct ExportForm {
    format: Format,
    framing: Framing,
    tile: Option<u32>,
    range: HeightRange,
    thin: u32,
    without: Parts,
    collision: bool,
    local: bool,
    force: bool,
    folder: String,
    /// While the box is dragged: the export that the drag began with, and how far it had gone when last followed.
    dragged: Option<(Export, DVec2)>,
}

impl Default for ExportForm {
    fn default() -> Self {
        Self {
            format: Format::Unity,
            framing: Framing::default(),
            tile: None,
            range: HeightRange::World,
            thin: 1,
            without: Parts::default(),
            collision: false,
            local: false,
            force: false,
            folder: "export".into(),
            dragged: None,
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
        export.without = self.without;
        export.collision = self.collision;
        export.local = self.local;
        export.force = self.force;
        export.framed(world, self.framing)
    }

    pub fn action(&self, model: &Model) -> Action {
        Action::Export(self.export(model), self.folder.trim().into())
    }

    /// The region's north-west and south-east corners, in metres.
    pub fn outline(&self, model: &Model) -> [DVec2; 2] {
        export_box::corners(&self.export(model), model.document.world())
    }

    /// Follows the box on the minimap.
    pub fn follow(&mut self, drag: Option<Drag>, model: &Model) {
        let Some(drag) = drag else { return self.dragged = None };
        let (start, followed) = self.dragged.unwrap_or_else(|| (self.export(model), DVec2::ZERO));
        if drag.moved != followed {
            self.framing = drag.region(&start, model.document.world()).into();
        }
        self.dragged = Some((start, drag.moved));
    }

    pub fn show(&mut self, ui: &mut Ui, model: &mut Model, actions: &mut Vec<Action>) {
        let format = self.format;
        let export = self.export(model);
        let outline @ [first, last] = self.outline(model);
        let shown = export.region;
        let mut region = shown;
        row(ui, "format", "What the files are for.", |ui| choice(ui, &mut self.format));
        row(ui, "area", "Drag the box on the minimap, or its corners.", |ui| ui.strong(export_box::size_text(outline)));
        ui.horizontal_wrapped(|ui| {
            if ui.button("Centre on the camera").clicked() {
                let corner = model.motion.focus() - (last - first) / 2.0;
                region.origin = (corner / export_box::unit(&export, model.document.world())).round().into();
            }
            if ui.button("Default region").on_hover_text("All of an island or a finite map.").clicked() {
                self.framing = Framing::default();
            }
        });
        self.rows(ui, &mut region);
        ui.checkbox(&mut self.force, "Replace what is there");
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

    fn parts(&mut self, ui: &mut Ui) {
        let is_offered = |part: &Part| match part {
            Part::Sun | Part::Camera => self.format == Format::Glb,
            Part::Ground => matches!(self.format, Format::Glb | Format::Unreal),
            _ => true,
        };
        for part in Part::ALL.into_iter().filter(is_offered) {
            let mut is_kept = !self.without.contains(part);
            ui.checkbox(&mut is_kept, part.name());
            self.without.set(part, !is_kept);
        }
    }

    fn rows(&mut self, ui: &mut Ui, Region { origin, size, step }: &mut Region) {
        row(ui, "origin", "The x and z of the north-west sample.", |ui| {
            pair(ui, origin, |at| DragValue::new(at).range(-WORLD_EDGE..=WORLD_EDGE).speed(4.0).suffix(" m"))
        });
        row(ui, "samples", "Along x and z.", |ui| {
            pair(ui, size, |side| DragValue::new(side).range(1..=Region::MAX_SIDE))
        });
        row(ui, "step", "Between samples.", |ui| {
            ui.add(DragValue::new(step).range(Region::STEP).speed(0.05).suffix(" m"))
        });
        let mut side = self.tile.unwrap_or(0);
        row(ui, "tile", "Samples along a tile's side; 0 for one piece.", |ui| {
            ui.add(DragValue::new(&mut side).range(0..=Region::MAX_SIDE))
        });
        self.tile = (side > 0).then_some(side);
        if self.format.has_height_codes() {
            row(ui, "range", "The heights that the codes span. With the world's, separate exports meet.", |ui| {
                let chosen = if let HeightRange::Metres(heights) = self.range { heights } else { [0.0, 1000.0] };
                ui.selectable_value(&mut self.range, HeightRange::World, "world")
                    | ui.selectable_value(&mut self.range, HeightRange::Fit, "fit")
                    | ui.selectable_value(&mut self.range, HeightRange::Metres(chosen), "chosen")
            });
            if let HeightRange::Metres(heights) = &mut self.range {
                row(ui, "from, to", "Ground beyond them is cut off flat.", |ui| {
                    pair(ui, heights, |height| DragValue::new(height).suffix(" m"))
                });
            }
        }
        if self.format.has_objects() || self.format == Format::Glb {
            row(ui, "thin", "Keep one tree or rock in this many each way.", |ui| {
                ui.add(DragValue::new(&mut self.thin).range(1..=Region::MAX_SIDE).speed(0.05))
            });
            row(ui, "meshes", "What they hold.", |ui| ui.horizontal_wrapped(|ui| self.parts(ui)).response);
        }
        if self.format == Format::Glb {
            row(ui, "collision", "Name the nodes so that Godot makes them solid.", |ui| flag(ui, &mut self.collision));
            row(ui, "local", "Count coordinates from the region's corner.", |ui| flag(ui, &mut self.local));
        }
        row(ui, "folder", "Where the files go.", |ui| dialog::folder_field(ui, &mut self.folder));
    }
}

fn pair<T>(ui: &mut Ui, [first, second]: &mut [T; 2], field: impl Fn(&mut T) -> DragValue) -> Response {
    ui.horizontal_wrapped(|ui| ui.add(field(first)) | ui.add(field(second))).inner
}
