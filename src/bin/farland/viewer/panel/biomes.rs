//! The biomes, on a chart of temperature and moisture.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2, vec2};
use farland::{
    LocalClimate, Recipe,
    recipe::{Biome, Layer, MAX_BIOMES, Slot},
};

use super::{
    colors::{chip_and_name, color},
    layers::covers_open_ground,
    rows::{folded, from_right},
    settings::{self, Basis},
};

/// The temperatures at the chart's left and right edges.
const TEMPERATURES: [f64; 2] = [-24.0, 40.0];

/// `here` is the climate under the camera.
pub fn show(ui: &mut Ui, recipe: &mut Recipe, here: Option<LocalClimate>, basis: &Basis) {
    if recipe.biomes.is_empty() {
        ui.weak("With no biome, the layers are the same everywhere.");
    } else {
        chart(ui, recipe, here);
        ui.weak("Cold to hot, and dry up to wet. Drag a biome to move it. The ring is the climate here.");
    }
    folded(ui, "climate", |ui| settings::table(ui, "climate", recipe.climate.settings(), basis));
    let Recipe { biomes, layers, .. } = recipe;
    let mut removed = None;
    for (i, biome) in biomes.iter_mut().enumerate() {
        let state =
            egui::collapsing_header::CollapsingState::load_with_default_open(ui.ctx(), ui.scope_id().with(i), false);
        let header = state.show_header(ui, |ui| {
            from_right(ui, |ui| {
                if ui.small_button("remove").clicked() {
                    removed = Some(i);
                }
                chip_and_name(ui, typical_color(biome, layers), &biome.name);
            });
        });
        header.body_unindented(|ui| ui.push_id(i, |ui| edit(ui, biome, layers, basis)));
    }
    removed.map(|i| biomes.remove(i));
    if ui.add_enabled(biomes.len() < MAX_BIOMES, egui::Button::new("Add biome")).clicked() {
        let mut biome = Biome::default();
        biome.name = format!("biome{}", biomes.len());
        // It starts round the camera, where its changes show.
        if let Some(here) = here {
            biome.temperature = here.temperature.round().into();
            biome.moisture = (f64::from(here.moisture) * 100.0).round() / 100.0;
        }
        biomes.push(biome);
    }
}

fn edit(ui: &mut Ui, biome: &mut Biome, layers: &[Layer], basis: &Basis) {
    let mut own = biome.settings();
    own.retain(|setting| !matches!(setting.slot, Slot::Changes(_)));
    settings::table(ui, "biome", own, basis);
    for (i, layer) in layers.iter().enumerate() {
        let before = biome.layers.apply(layer);
        let mut edited = before.clone();
        let title = format!("{}{}", layer.name, if edited == *layer { "" } else { " (changed)" });
        egui::CollapsingHeader::new(title).id_salt(i).show_unindented(ui, |ui| {
            let mut all = edited.settings();
            all.retain(|setting| setting.name != "name");
            settings::table(ui, "layer", all, basis);
            if ui.add_enabled(edited != *layer, egui::Button::new("Use the world's layer").small()).clicked() {
                edited = layer.clone();
            }
        });
        if edited != before {
            biome.layers.set(layer, &edited);
        }
    }
}

fn chart(ui: &mut Ui, recipe: &mut Recipe, here: Option<LocalClimate>) {
    let (frame, _) = ui.allocate_exact_size(vec2(ui.available_width(), 170.0), Sense::hover());
    let painter = ui.painter_at(frame);
    painter.rect_filled(frame, 3.0, Color32::from_gray(12));
    let [coldest, hottest] = TEMPERATURES;
    let place = |temperature: f64, moisture: f64| {
        pos2(
            frame.left() + frame.width() * ((temperature - coldest) / (hottest - coldest)) as f32,
            frame.bottom() - frame.height() * moisture as f32,
        )
    };
    for (i, biome) in recipe.biomes.iter_mut().enumerate() {
        let grip = Rect::from_center_size(place(biome.temperature, biome.moisture), vec2(16.0, 16.0));
        let response =
            ui.interact(grip, ui.scope_id().with(("biome", i)), Sense::drag()).on_hover_cursor(egui::CursorIcon::Grab);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            let share = (frame.clamp(pointer) - frame.min) / frame.size();
            biome.temperature = ((coldest + f64::from(share.x) * (hottest - coldest)) * 2.0).round() / 2.0;
            biome.moisture = (f64::from(1.0 - share.y) * 100.0).round() / 100.0;
        }
        let centre = place(biome.temperature, biome.moisture);
        painter.circle_filled(centre, if response.hovered() { 8.0 } else { 6.0 }, typical_color(biome, &recipe.layers));
        painter.text(
            centre + vec2(0.0, 7.0),
            Align2::CENTER_TOP,
            &biome.name,
            FontId::proportional(10.0),
            Color32::from_gray(200),
        );
    }
    if let Some(here) = here {
        painter.circle_stroke(place(here.temperature.into(), here.moisture.into()), 4.0, (1.5, Color32::WHITE));
    }
}

/// That of the first layer that gentle, ordinary ground may have.
fn typical_color(biome: &Biome, layers: &[Layer]) -> Color32 {
    let is_ordinary = |layer: &Layer| {
        layer.above_water.is_none() && covers_open_ground(layer) && layer.up_to.is_none_or(|limit| limit > 0.0)
    };
    layers
        .iter()
        .map(|layer| biome.layers.apply(layer))
        .find(is_ordinary)
        .map_or(Color32::GRAY, |layer| color(layer.color))
}
