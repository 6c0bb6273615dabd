//! The Sculpt tab: brushes and stamps, in the panel and on the land.

use egui::{Rect, Ui};
use farland::{Result, glam::DVec3};

use super::{Action, Model, brushes::Brushes, handles, rows::heading, scene::Scene, settings::Basis, stamps};

#[derive(Default)]
pub struct Sculpt {
    brushes: Brushes,
    chosen_stamp: Option<usize>,
}

impl Sculpt {
    pub fn has_brush(&self) -> bool {
        self.brushes.chosen.is_some()
    }

    pub fn choose_stamp(&mut self, index: usize) {
        self.chosen_stamp = Some(index);
        self.brushes.chosen = None;
    }

    pub fn show(&mut self, ui: &mut Ui, model: &mut Model, scene: &Scene, basis: &Basis, actions: &mut Vec<Action>) {
        let recipe = &mut model.document.draft;
        if !scene.world.has_terrain() {
            self.brushes.chosen = None;
            ui.label("A city on flat ground has no land to sculpt. Its stamps and strokes are kept until it has.");
            return;
        }
        heading(ui, "Brushes");
        self.brushes.show(ui, recipe);
        heading(ui, "Stamps");
        if stamps::show(ui, &mut self.chosen_stamp, recipe, scene, basis, actions) {
            self.brushes.chosen = None;
        }
    }

    /// Works with the brush, or with none shows the stamps' handles.
    pub fn work(
        &mut self,
        ui: &Ui,
        picture: Rect,
        model: &mut Model,
        scene: &Scene,
        pointed_at: Option<DVec3>,
    ) -> Result<()> {
        let recipe = &mut model.document.draft;
        let painter = ui.painter().with_clip_rect(picture);
        if self.has_brush() {
            self.brushes.work(ui, scene, &mut recipe.strokes)?;
            self.brushes.draw_ring(&painter, scene, pointed_at);
        } else if scene.world.has_terrain() {
            handles::show(ui, &painter, scene, &mut self.chosen_stamp, &mut recipe.stamps);
        }
        Ok(())
    }
}
