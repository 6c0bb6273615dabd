//! The plain controls, metres, the curve and colours.

use egui::vec2;
use farland::recipe::{Color, Fold};

use super::*;

#[test]
fn the_world_tab_opens_on_plain_controls_with_the_rest_folded() {
    let harness = open("wild-island");
    for label in ["Feature size", "Roughness", "Island radius", "Full height", "Sea level", "Valley depth", "Lakes"] {
        widget(&harness, label);
    }
    assert!(harness.query_by_label("Lacunarity").is_none() && harness.query_by_label("Tallest").is_none());
    let harness = open("city");
    widget(&harness, "Tallest");
    assert!(harness.query_by_label("Feature size").is_none());
}

#[test]
fn plain_controls_write_the_settings_behind_them() {
    // Its scale is 0.0004, and its sea is at 0.15 of 1100 m.
    let mut harness = open("hills");
    retype(&mut harness, "2500 m", "800");
    retype(&mut harness, "165 m", "302.5");
    retype(&mut harness, "0", "2");
    let Recipe { terrain, water, .. } = recipe(&harness);
    assert_eq!((terrain.scale, water.level), (0.00125, Some(0.275)));
    assert_eq!((terrain.fold, terrain.fold_octaves), (Fold::Ridged, 2));

    for level in [None, Some(0.275)] {
        widget(&harness, "Sea level").click();
        harness.run_steps(3);
        assert_eq!(recipe(&harness).water.level, level);
    }
}

#[test]
fn entering_and_leaving_a_rounded_number_keeps_it_whole() {
    // 1 / 0.0006 is 1666.67.
    let mut harness = open("island");
    field(&harness, "1667 m").focus();
    harness.run_steps(2);
    harness.key_press(Key::Enter);
    harness.run_steps(3);
    assert_eq!(harness.state().model.document.draft, Recipe::preset("island").unwrap());
}

#[test]
fn layers_are_in_metres_within_biomes_too() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    let text = "preset = \"plain\"\n[terrain]\nheight = 2000\nblend = 0.004\n\
        [[layers]]\nname = \"low\"\nup_to = 0.4\nconifer_line = 0.75\n[[layers]]\n[[biomes]]\nname = \"wet\"\n";
    std::fs::write(&path, text).unwrap();
    let mut harness = open(&path);
    click(&mut harness, "Terrain");
    retype(&mut harness, "8 m", "20");
    click(&mut harness, "Layers");
    assert!(harness.query_by_label("1000 m").is_some() && harness.query_by_label("2000 m").is_some());
    unfold(&mut harness, "low");
    retype(&mut harness, "800 m", "500");
    click(&mut harness, "Biomes");
    unfold(&mut harness, "wet");
    click(&mut harness, "low");
    retype(&mut harness, "1500 m", "1200");
    let changed = recipe(&harness);
    assert_eq!((changed.terrain.blend, changed.layers[0].up_to), (0.01, Some(0.25)));
    assert_eq!([changed.layers[0].conifer_line, changed.layers_by_biome()[0][0].conifer_line], [0.75, 0.6]);
}

#[test]
fn curve_points_are_added_dragged_in_order_and_removed() {
    let mut harness = open("plain");
    let plot = widget(&harness, "Curve").rect() - curve::MARGIN;
    let at = |x: f32, y: f32| plot.left_bottom() + vec2(x, -y) * plot.size();
    let points = |harness: &Harness<Bench>| recipe(harness).terrain.curve;
    stroke(&mut harness, PointerButton::Primary, &[at(0.75, 0.5)]);
    stroke(&mut harness, PointerButton::Primary, &[at(0.25, 0.5)]);
    assert_eq!(points(&harness), [[0.0, 0.0], [0.25, 0.5], [0.75, 0.5], [1.0, 1.0]]);
    stroke(&mut harness, PointerButton::Primary, &[at(0.25, 0.5), at(0.5, 0.3), at(0.9, 0.2)]);
    assert_eq!(points(&harness), [[0.0, 0.0], [0.749, 0.2], [0.75, 0.5], [1.0, 1.0]]);
    stroke(&mut harness, PointerButton::Secondary, &[at(0.75, 0.5)]);
    assert_eq!(points(&harness), [[0.0, 0.0], [0.749, 0.2], [1.0, 1.0]]);
    stroke(&mut harness, PointerButton::Secondary, &[at(0.749, 0.2)]);
    stroke(&mut harness, PointerButton::Secondary, &[at(1.0, 1.0)]);
    assert!(points(&harness).is_empty());
}

#[test]
fn the_graph_draws_the_librarys_curve() {
    // Level at both ends of its middle piece, which is therefore 3t² - 2t³.
    let line = curve::trace(&[[0.0, 0.0], [0.25, 0.0], [0.75, 1.0], [1.0, 1.0]]).unwrap();
    for &[x, y] in &line {
        let t = (2.0 * x - 0.5).clamp(0.0, 1.0);
        assert!((y - (3.0 * t * t - 2.0 * t * t * t)).abs() < 0.01, "{x} becomes {y}");
    }
    assert!(line[0][0] < 0.01 && line[line.len() - 1][0] > 0.99);
    assert!(line.windows(2).all(|pair| pair[1][0] - pair[0][0] < 0.03));
}

#[test]
fn colours_take_hex_and_ignore_what_is_not() {
    let mut harness = open("island");
    retype(&mut harness, "#0f5c86", "#10A0ff");
    assert_eq!(recipe(&harness).water.color, Color([16, 160, 255]));
    retype(&mut harness, "#10a0ff", "sky");
    assert_eq!(recipe(&harness).water.color, Color([16, 160, 255]));
    field(&harness, "#10a0ff");
}

#[test]
fn keys_and_buttons_orbit_and_frame() {
    let mut harness = open("island");
    let mode = |harness: &Harness<Bench>| harness.state().model.motion.mode;
    for (key, then) in [(Key::O, Mode::Orbit), (Key::O, Mode::Fly), (Key::Home, Mode::Orbit)] {
        harness.key_press(key);
        harness.run_steps(2);
        assert_eq!(mode(&harness), then);
    }
    assert_eq!(harness.state().model.motion.focus(), DVec2::ZERO);
    click(&mut harness, "View");
    for (button, then) in
        [("Fly", Mode::Fly), ("Orbit", Mode::Orbit), ("Fly", Mode::Fly), ("Frame the world", Mode::Orbit)]
    {
        click(&mut harness, button);
        assert_eq!(mode(&harness), then);
    }
}
