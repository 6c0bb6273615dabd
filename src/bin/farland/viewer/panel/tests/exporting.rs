//! The export's box on the minimap.

use egui::vec2;
use farland::{Format, Region, World};

use super::{
    super::export_box::{Drag, Grip},
    *,
};

fn asked_region(harness: &mut Harness<Bench>) -> Region {
    click(harness, "Export now");
    match harness.state_mut().actions.pop() {
        Some(Action::Export(export, _)) => export.region,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_box_is_moved_and_resized_and_the_minimap_holds_it() {
    let mut harness = open("plain");
    click(&mut harness, "Export");
    harness.get_by_label("1.02 × 1.02 km");
    let area = harness.get_by_label("Export region").rect();
    let corner = area.right_bottom();
    stroke(&mut harness, PointerButton::Primary, &[corner, corner + area.size() / 2.0, corner + area.size()]);
    assert_eq!(asked_region(&mut harness), Region { origin: [0.0; 2], size: [1025; 2], step: 2.0 });
    harness.get_by_label("2.05 × 2.05 km");

    let area = harness.get_by_label("Export region").rect();
    let map = harness.get_by_label("Minimap").rect();
    assert!(map.shrink(4.0).contains_rect(area) && area.width() > map.width() / 4.0);
    let middle = area.center();
    stroke(
        &mut harness,
        PointerButton::Primary,
        &[middle, middle + vec2(9.0, 9.0), middle + area.size() * vec2(-0.25, 0.5)],
    );
    assert_eq!(asked_region(&mut harness), Region { origin: [-512.0, 1024.0], size: [1025; 2], step: 2.0 });
}

#[test]
fn resizing_keeps_the_opposite_corner() {
    let world = World::new(Recipe::preset("plain").unwrap()).unwrap();
    let dragged = |format, moved: [f64; 2]| {
        Drag { grip: Grip::Corner([false; 2]), moved: moved.into() }.region(&Export::new(&world, format), &world)
    };
    assert_eq!(dragged(Format::Unity, [512.0, 520.0]), Region { origin: [512.0; 2], size: [1025; 2], step: 0.5 });
    assert_eq!(dragged(Format::Npy, [24.0, -100.0]), Region { origin: [24.0, -100.0], size: [1000, 1124], step: 1.0 });
}

#[test]
fn no_drag_ends_in_a_refusal() {
    let terrains = [Format::Npy, Format::Unity, Format::Unreal, Format::Godot, Format::Glb, Format::Vox];
    for (preset, formats) in [("hills", &terrains[..]), ("city", &[Format::Glb, Format::Cells])] {
        let world = World::new(Recipe::preset(preset).unwrap()).unwrap();
        for &format in formats {
            let start = Export::new(&world, format);
            for grip in [Grip::Whole, Grip::Corner([true, true]), Grip::Corner([false, true])] {
                for moved in [[-3e7, 3e7], [-5000.0, -5000.0], [-37.3, 91.7], [9000.0, 300.0], [2e5, 2e5]] {
                    let region = Drag { grip, moved: moved.into() }.region(&start, &world);
                    let refusal = start.with_region(region).check(&world).err();
                    assert!(refusal.is_none(), "{format:?} {grip:?} {moved:?}: {refusal:?}");
                }
            }
        }
    }
}
