//! Every export holds the water, the channels and the rivers that queries give.

use farland::{Region, World};
use serde_json::Value;

use crate::{
    readers,
    support::{exported, points, world},
};

/// A river's mouth: land, a river above the sea's level, and the sea.
const REGION: Region = Region { origin: [-1660.0, 0.0], size: [129, 129], step: 1.0 };

fn island() -> World {
    world("wild-island", &["seed=1"])
}

fn arguments(format: &str) -> String {
    format!("wild-island --seed 1 --format {format} --origin -1660,0 --size 129")
}

fn waters(world: &World) -> Vec<Option<f32>> {
    let waters: Vec<_> = points(&REGION).map(|(x, z)| world.water_at(x, z)).collect();
    let sea = world.water_level().unwrap() as f32;
    assert!(waters.iter().flatten().filter(|&&level| level > sea + 0.3).count() > 300 && waters.contains(&None));
    waters
}

#[test]
fn arrays_hold_the_water_the_channels_and_the_rivers() {
    let world = island();
    let (files, _) = exported(&arguments("npy"));
    let array = |name: &str| readers::npy::<f32>(&files[&format!("{name}.npy")], "<f4", REGION.size);
    let levels: Vec<_> = array("water").into_iter().map(|level| (!level.is_nan()).then_some(level)).collect();
    assert!(levels == waters(&world));
    let channels = ["flow", "sediment", "wetness", "curvature"].map(array);
    for (at, (x, z)) in points(&REGION).enumerate().step_by(7) {
        let runoff = world.runoff_at(x, z);
        let expected = [runoff.flow, runoff.sediment, runoff.wetness, runoff.curvature];
        assert_eq!(channels.each_ref().map(|channel| channel[at]), expected);
    }

    let lines: Value = serde_json::from_slice(&files["rivers.json"]).unwrap();
    let rivers = lines["rivers"].as_array().unwrap();
    assert!(!rivers.is_empty());
    for river in rivers {
        let points: Vec<[f64; 3]> = serde_json::from_value(river["points"].clone()).unwrap();
        let widths: Vec<f64> = serde_json::from_value(river["widths"].clone()).unwrap();
        assert!(points.len() == widths.len() && widths.iter().all(|width| (1.0..20.0).contains(width)));
        for [x, y, z] in points {
            assert!((f64::from(world.water_at(x, z).unwrap()) - y).abs() < 1.0, "{x} {y} {z}");
        }
    }
}

#[test]
fn engines_get_masks_and_the_waters_surface() {
    let world = island();
    let waters = waters(&world);
    for (format, surface) in [("unity", "raw"), ("godot", "exr")] {
        let (files, meta) = exported(&arguments(format));
        for name in ["flow.png", "sediment.png", "wetness.png", "curvature.png", "water.png", "rivers.json"] {
            assert!(files.contains_key(name), "{format} lacks {name}");
        }
        let bytes = &files[&format!("water_heights.{surface}")];
        let [low, high] = ["height_min_m", "height_max_m"].map(|key| meta[key].as_f64().unwrap() as f32);
        let levels: Vec<f32> = if format == "unity" {
            let codes = bytemuck::pod_collect_to_vec::<u8, u16>(bytes);
            codes.chunks(129).rev().flatten().map(|&code| low + (high - low) * f32::from(code) / 65535.0).collect()
        } else {
            let (_, mask) = readers::png(&files["water.png"]);
            assert!(mask.iter().map(|&grey| grey == 255).eq(waters.iter().map(Option::is_some)));
            readers::exr(bytes, REGION.size).into_iter().map(f32::from_bits).collect()
        };
        for (level, water) in levels.into_iter().zip(&waters) {
            assert!(water.is_none_or(|water| (water - level).abs() < 0.01), "{format}: {level} for {water:?}");
        }
    }
}

#[test]
fn unreal_gets_the_waters_surface_on_the_scale_of_its_heights() {
    let (files, _) = exported("wild-island --seed 1 --format unreal --origin -1660,0 --size 127");
    let [heights, levels] = ["heights.png", "water_heights.png"].map(|name| {
        let bytes = readers::png(&files[name]).1;
        bytes.chunks(2).map(|pair| i32::from(u16::from_be_bytes([pair[0], pair[1]]))).collect::<Vec<_>>()
    });
    let (_, mask) = readers::png(&files["water.png"]);
    let world = island();
    let mut scales = Vec::new();
    for (at, (x, z)) in points(&Region { size: [127; 2], ..REGION }).enumerate() {
        let depth = world.water_at(x, z).map(|level| level - world.height_at(x, z));
        assert_eq!(mask[at] == 255, depth.is_some());
        scales.extend(depth.filter(|&depth| depth > 1.0).map(|depth| (levels[at] - heights[at]) as f32 / depth));
    }
    assert!(scales.len() > 100 && scales.iter().all(|scale| (scale / scales[0] - 1.0).abs() < 0.03));
}

#[test]
fn meshes_and_voxels_have_the_water() {
    let world = island();
    let waters = waters(&world);
    let wet = waters.iter().flatten().count() as f64;
    let highest = f64::from(waters.iter().flatten().copied().fold(0.0, f32::max));
    for style in ["smooth", "blocks"] {
        let (files, _) = exported(&format!("{} --set view.style={style}", arguments("glb")));
        let triangles = readers::Glb::new(&files["world.glb"]).triangles("water");
        let water = || triangles.iter().filter(|(material, _)| material == "water").map(|(_, corners)| corners);
        let area: f64 = water().map(|[a, b, c]| (b - a).cross(c - a).y / 2.0).sum();
        let top = water().flatten().map(|corner| corner.y).fold(0.0, f64::max);
        assert!((0.7..1.3).contains(&(area / wet)) && (top - highest).abs() < 1.0, "{style}: {area} {wet} {top}");
    }
    let (files, _) = exported(&arguments("vox"));
    let voxels = readers::vox(&files["world.vox"]);
    let blue = voxels.iter().filter(|(_, color)| *color == [0x0f, 0x5c, 0x86]);
    let columns: std::collections::HashSet<_> = blue.map(|([x, y, _], _)| [*x, *y]).collect();
    assert!((0.7..=1.0).contains(&(columns.len() as f64 / wet)), "{} of {wet}", columns.len());
}
