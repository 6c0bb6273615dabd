//! The panel in a window of 1280 x 720 pixels, at single and at double scale.

use super::*;

const SIZES: [[f32; 2]; 2] = [[1280.0, 720.0], [640.0, 360.0]];

/// The widgets that start within the panel and end beyond it.
fn cut_off(harness: &Harness<Bench>) -> Vec<String> {
    let edge = harness.ctx.content_rect().left() + 8.0 + harness.state().panel.width();
    let roles = [Role::Button, Role::SpinButton, Role::TextInput, Role::ComboBox, Role::Slider, Role::Label];
    let widgets = roles.into_iter().flat_map(|role| harness.query_all_by_role(role));
    let beyond = widgets.filter(|node| node.rect().left() < edge && node.rect().right() > edge - 4.0);
    beyond.map(|node| format!("{node:?}")).collect()
}

#[test]
fn every_tab_and_section_fits_the_panel() {
    for [width, _] in SIZES {
        for preset in ["wilds", "hill-city"] {
            let mut harness = open_sized(preset, [width, 4000.0]);
            assert!(harness.state().panel.width() <= 0.4 * width + 8.0);
            for label in [
                "City", "Water", "Blocks", "Drainage", "Terrain", "Biomes", "Climate", "View", "Speed", "Drawing",
                "Export", "Layers",
            ] {
                widget(&harness, label).click();
                harness.run_steps(8);
                assert_eq!(cut_off(&harness), [""; 0], "{label}");
            }
            unfold(&mut harness, "sand");
            widget(&harness, "Texture");
            assert_eq!(cut_off(&harness), [""; 0]);
        }
    }
}

#[test]
fn the_tab_row_has_room_for_six() {
    let names = ["World", "Sculpt", "Layers", "Biomes", "View", "Export"];
    for (size, room) in SIZES.into_iter().zip([314.0, 240.0]) {
        let harness = Harness::builder().with_size(size).build_ui(|ui| {
            ui.set_width(room);
            layout::shrink(ui);
            layout::tabs(ui, &mut "World", &names.map(|name| (name, name)));
        });
        let [first, last] = ["World", "Export"].map(|name| harness.get_by_label(name).rect());
        assert!(last.right() - first.left() <= room && first.top() == last.top());
    }
}

#[test]
fn in_a_small_window_the_overlays_stay_in_the_picture_and_everything_folds() {
    let mut harness = open_sized("hill-city", SIZES[1]);
    let picture = Rect::from_x_y_ranges(256.0..=640.0, 0.0..=360.0);
    for text in ["Welcome to farland", "screenshot, copy this view", "Press any key"] {
        assert!(picture.contains_rect(harness.get_by_label_contains(text).rect()), "{text}");
    }
    click(&mut harness, "World");
    let map = harness.get_by_label("Minimap").rect();
    assert!(picture.contains_rect(map) && map.area() < picture.area() / 10.0);
    click(&mut harness, "×");
    assert!(harness.query_by_label("Minimap").is_none());
    click(&mut harness, "Map");
    harness.get_by_label("Minimap");
    click(&mut harness, "⏴");
    assert_eq!(harness.state().panel.width(), 0.0);
    click(&mut harness, "⏵");
    assert_eq!(harness.state().panel.width(), 256.0);
}
