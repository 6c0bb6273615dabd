//! The keys, which a newcomer sees first.

use egui::Ui;

use super::layout::is_compact;

const KEYS: &[(&str, &str)] = &[
    ("Drag, or click and move", "look around (Esc frees the mouse)"),
    ("W A S D", "move; with Shift, faster"),
    ("Space or E, C or Q", "up, down"),
    ("Wheel", "flying speed, or zoom"),
    ("F, G, O", "fly, walk, orbit (middle-drag pans)"),
    ("Home", "frame the world"),
    ("R", "a random seed"),
    ("Ctrl+Z, Ctrl+Y, Ctrl+S", "undo, redo, save"),
    ("F12, K", "screenshot, copy this view as a command"),
    ("F1, F2", "this help, the panel"),
];

const CITY_KEYS: &[(&str, &str)] = &[
    ("W A S D, or arrows", "drive"),
    ("V", "switch between driving and flying"),
    ("P", "autopilot"),
    ("X", "freeze the frustum"),
];

pub fn show(ui: &mut Ui, has_city: bool) {
    ui.heading("Welcome to farland");
    ui.add_space(4.0);
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    let spacing = if is_compact(ui) { [10.0, 2.0] } else { [18.0, 5.0] };
    egui::Grid::new("keys").min_row_height(0.0).spacing(spacing).show(ui, |ui| {
        for (keys, action) in CITY_KEYS.iter().filter(|_| has_city).chain(KEYS) {
            ui.strong(*keys);
            ui.label(*action);
            ui.end_row();
        }
    });
    ui.add_space(4.0);
    ui.weak("Letters name the keys' places on a US keyboard.\nPress any key to begin.");
}
