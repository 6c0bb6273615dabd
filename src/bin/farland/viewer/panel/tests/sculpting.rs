//! Brushes, stamps and their handles.

use egui::{pos2, vec2};
use farland::recipe::StampKind;

use super::*;

/// The Sculpt tab over `plain`, seen straight down from 2000 m above the origin.
fn from_above() -> Harness<'static, Bench> {
    let mut harness = open_sized("plain", [1280.0, 800.0]);
    harness.state_mut().model.motion.camera =
        Camera { position: [0.0, 2000.0, 0.0].into(), yaw: 0.0, pitch: -90.0, fov: 60.0 };
    click(&mut harness, "Sculpt");
    harness
}

fn height(harness: &Harness<Bench>, x: f64, z: f64) -> f32 {
    harness.state().model.document.world().height_at(x, z)
}

#[test]
fn a_stroke_raises_the_land_under_the_cursor_and_nothing_under_the_panel() {
    let mut harness = from_above();
    let before = [0.0, 600.0].map(|z| height(&harness, 0.0, z));
    stroke(&mut harness, PointerButton::Primary, &[pos2(600.0, 400.0), pos2(680.0, 400.0)]);
    assert!(recipe(&harness).strokes.is_empty());
    click(&mut harness, "Raise");
    stroke(&mut harness, PointerButton::Primary, &[pos2(150.0, 700.0), pos2(680.0, 400.0)]);
    stroke(&mut harness, PointerButton::Secondary, &[pos2(600.0, 400.0), pos2(680.0, 400.0)]);
    assert!(recipe(&harness).strokes.is_empty());

    stroke(&mut harness, PointerButton::Primary, &[pos2(600.0, 400.0), pos2(680.0, 400.0)]);
    assert!(height(&harness, 0.0, 0.0) > before[0] + 5.0 && height(&harness, 0.0, 600.0) == before[1]);
    harness.key_press(Key::Escape);
    harness.run_steps(2);
    assert!(!harness.state().panel.has_brush());
}

#[test]
fn strokes_undo_one_by_one() {
    let mut harness = from_above();
    let mut states = vec![recipe(&harness)];
    for brush in ["Raise", "Paint", "Smooth"] {
        click(&mut harness, brush);
        stroke(&mut harness, PointerButton::Primary, &[pos2(600.0, 400.0), pos2(640.0, 420.0), pos2(680.0, 400.0)]);
        assert!(!states.contains(&recipe(&harness)));
        states.push(recipe(&harness));
    }
    for expected in states.iter().rev().skip(1) {
        click(&mut harness, "Undo");
        assert!(recipe(&harness) == *expected);
    }
}

#[test]
fn a_new_stamp_lies_in_the_middle_of_the_picture_and_follows_its_handles() {
    let mut harness = from_above();
    click(&mut harness, "Add a stamp");
    click(&mut harness, "Flatten stamp");
    let first = recipe(&harness).stamps[0].clone();
    assert!(first.kind == StampKind::Flatten && first.at == Some([0.0, 0.0]), "{first:?}");
    // The harness leaves the picture 784 points, which span twice the tangent of 30 degrees.
    let metres_per_point = (2000.0 - first.height.unwrap()) * 2.0 * 30_f64.to_radians().tan() / 784.0;
    let mut drag = |handle: &str, by: egui::Vec2| {
        let from = harness.get_by_label(handle).rect().center();
        stroke(&mut harness, PointerButton::Primary, &[from, from + by / 2.0, from + by]);
        recipe(&harness).stamps[0].clone()
    };
    let wider = drag("radius of stamp 1", vec2(40.0, 0.0));
    assert!((wider.radius - first.radius - 40.0 * metres_per_point).abs() < 2.0, "{wider:?}");
    let [x, z] = drag("point 1 of stamp 1", vec2(100.0, -50.0)).at.unwrap();
    assert!((x - 100.0 * metres_per_point).abs() < 2.0 && (z + 50.0 * metres_per_point).abs() < 2.0, "{x} {z}");

    click(&mut harness, "Add a point");
    assert_eq!(recipe(&harness).stamps[0].path.len(), 2);
    click(&mut harness, "Remove the stamp");
    assert!(recipe(&harness).stamps.is_empty());
}

#[test]
fn a_dropped_heightmap_is_a_stamp_while_sculpting_and_otherwise_a_world() {
    #[derive(Debug)]
    struct Dropped(PathBuf);
    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &std::path::Path {
            &self.0
        }

        fn bytes(&self) -> Result<Vec<u8>, String> {
            std::fs::read(&self.0).map_err(|error| error.to_string())
        }
    }
    let mut harness = from_above();
    for (tab, name) in [("Sculpt", "peak.EXR"), ("World", "map.png"), ("World", "w.toml")] {
        click(&mut harness, tab);
        harness.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(name.into())));
        harness.run_steps(2);
    }
    let [Action::Import(_, Some((at, _))), Action::Import(_, None), Action::Open(_)] = &harness.state().actions[..]
    else {
        panic!("{:?}", harness.state().actions);
    };
    assert_eq!(*at, [0.0, 0.0]);
}
