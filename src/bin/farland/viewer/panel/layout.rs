//! How the window is shared between the panel, the overlays and the picture.

use egui::{Align2, Color32, FontId, Rect, RichText, Ui, vec2};

const WIDEST: f32 = 330.0;
const NARROWEST: f32 = 256.0;
const MOST_OF_WINDOW: f32 = 0.4;
/// In a window with less room than this, in points, the overlays shrink.
const ROOMY: egui::Vec2 = vec2(900.0, 520.0);
const GAP: f32 = 8.0;

pub fn style(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.panel_fill = Color32::from_rgb(24, 27, 32);
        style.visuals.window_fill = Color32::from_rgba_unmultiplied(24, 27, 32, 236);
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
        style.spacing.item_spacing = vec2(4.0, 4.0);
        // A bar that floats would lie over the fields, and one that hides would not show that there is more.
        style.spacing.scroll = egui::style::ScrollStyle { bar_width: 5.0, ..egui::style::ScrollStyle::solid() };
        style.interaction.selectable_labels = false;
    });
}

pub fn panel_width(window: Rect) -> f32 {
    (window.width() * MOST_OF_WINDOW).clamp(NARROWEST, WIDEST).floor()
}

pub fn is_compact(ui: &Ui) -> bool {
    let size = ui.ctx().content_rect().size();
    size.x < ROOMY.x || size.y < ROOMY.y
}

/// Makes the text and the buttons in `ui` smaller if the window is small.
pub fn shrink(ui: &mut Ui) {
    if is_compact(ui) {
        ui.style_mut().text_styles.values_mut().for_each(|font| font.size = (font.size * 0.86).round().max(9.0));
        let spacing = ui.spacing_mut();
        spacing.button_padding = vec2(5.0, 1.0);
        spacing.interact_size.y = 17.0;
        spacing.item_spacing.y = 3.0;
    }
}

/// A row of tabs that share out the width.
pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, current: &mut T, tabs: &[(T, &str)]) {
    let font: FontId = egui::TextStyle::Button.resolve(ui.style());
    let width_of = |name: &str| ui.painter().layout_no_wrap(name.into(), font.clone(), Color32::WHITE).size().x;
    let widths: Vec<f32> = tabs.iter().map(|(_, name)| width_of(name)).collect();
    let spare = ((ui.available_width() - widths.iter().sum::<f32>()) / tabs.len() as f32).floor();
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 1.0;
        for (&(tab, name), width) in tabs.iter().zip(widths) {
            let button = egui::Button::selectable(*current == tab, RichText::new(name).font(font.clone()));
            if ui.add_sized([width + spare, ui.spacing().interact_size.y], button).clicked() {
                *current = tab;
            }
        }
    });
}

/// A box over the `picture`, which is the part of the window that the panel leaves.
pub fn overlay(ui: &Ui, name: &str, picture: Rect, anchor: Align2, contents: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::window(ui.style()).shadow(egui::Shadow::NONE);
    let frame = if is_compact(ui) { frame.inner_margin(4) } else { frame };
    egui::Area::new(egui::Id::unique(name))
        .pivot(anchor)
        .fixed_pos(anchor.pos_in_rect(&picture.shrink(GAP)))
        .fade_in(false)
        .interactable(name != "help" && name != "readout")
        .show(ui.ctx(), |ui| {
            shrink(ui);
            frame.show(ui, contents)
        });
}

/// A box in front of everything, with a heading. Returns whether the user has dismissed it.
pub fn modal(ui: &Ui, heading: &str, width: f32, contents: impl FnOnce(&mut Ui)) -> bool {
    let frame = egui::Frame::window(ui.style()).fill(ui.visuals().panel_fill).inner_margin(10);
    let modal = egui::Modal::new(egui::Id::unique(heading)).frame(frame).show(ui.ctx(), |ui| {
        shrink(ui);
        ui.set_width(width.min(ui.ctx().content_rect().width() - 40.0).max(200.0));
        ui.heading(heading);
        contents(ui);
    });
    modal.should_close()
}
