//! Colours, picked or typed.

use egui::{Color32, Response, Ui};
use farland::recipe::Color;

use super::rows::typed;

const HEX_WIDTH: f32 = 68.0;

pub fn color(Color([r, g, b]): Color) -> Color32 {
    Color32::from_rgb(r, g, b)
}

/// A swatch, and its hex code beside it.
pub fn edit(ui: &mut Ui, value: &mut Color) -> Response {
    let swatch = ui.color_edit_button_srgb(&mut value.0);
    typed(ui, value, HEX_WIDTH, |text| text.parse().ok()).labelled_by(swatch.id);
    swatch
}

/// What is left of a layer's or a biome's header.
pub fn chip_and_name(ui: &mut Ui, color: Color32, name: &str) {
    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
        let (chip, _) = ui.allocate_exact_size(egui::vec2(14.0, 14.0), egui::Sense::hover());
        ui.painter().rect_filled(chip, 3.0, color);
        ui.add(egui::Label::new(name).truncate());
    });
}
