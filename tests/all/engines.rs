//! Exports as the engines take them: where things land, what they stand on, and what cannot be held.

use std::collections::HashMap;

use farland::glam::{DVec2, DVec3};
use serde_json::Value;

use crate::{readers, support::*};

/// An export's heights in metres, north first, as its engine reads them.
pub fn heights(files: &crate::exports::Files, meta: &Value) -> Vec<f64> {
    let size = [0, 1].map(|axis| meta["size"][axis].as_u64().unwrap() as u32);
    let [low, high] = ["height_min_m", "height_max_m"].map(|key| meta[key].as_f64().unwrap());
    let metres = |code: u16| low + f64::from(code) / 65535.0 * (high - low);
    match meta["format"].as_str().unwrap() {
        "unity" => {
            let codes = bytemuck::pod_collect_to_vec::<u8, u16>(&files["heights.raw"]);
            codes.rchunks(size[0] as usize).flatten().copied().map(metres).collect()
        }
        "unreal" => {
            let bytes = readers::png(&files["heights.png"]).1;
            bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).map(metres).collect()
        }
        _ => readers::exr(&files["heights.exr"], size).into_iter().map(|bits| f32::from_bits(bits).into()).collect(),
    }
}

/// The height of the plane through the triangle of a cell that holds a point. Unreal splits a cell from its
/// north-west corner; Unity and Godot's height map shape, from its north-east.
pub fn surface(heights: &[f64], side: usize, format: &str, at: DVec2) -> f64 {
    let cell = at.floor().min(DVec2::splat(side as f64 - 2.0));
    let corner = |east: f64, south: f64| {
        let place = cell + DVec2::new(east, south);
        DVec3::new(place.x, heights[place.y as usize * side + place.x as usize], place.y)
    };
    let within = at - cell;
    let [a, b, c] = if format == "unreal" {
        [corner(0.0, 0.0), corner(1.0, 1.0), if within.x > within.y { corner(1.0, 0.0) } else { corner(0.0, 1.0) }]
    } else {
        [
            corner(1.0, 0.0),
            corner(0.0, 1.0),
            if within.element_sum() > 1.0 { corner(1.0, 1.0) } else { corner(0.0, 0.0) },
        ]
    };
    let normal = (b - a).cross(c - a);
    a.y - (normal.x * (at.x - a.x) + normal.z * (at.y - a.z)) / normal.y
}

/// Each line of `objects.csv` as its place in our axes, and its yaw as written.
fn objects(files: &crate::exports::Files, format: &str) -> Vec<(DVec3, f64)> {
    let object = |line: &str| {
        let [a, b, c, yaw] = [1, 2, 3, 4].map(|column| line.split(',').nth(column).unwrap().parse::<f64>().unwrap());
        match format {
            "unity" => (DVec3::new(a, b, -c), yaw),
            "unreal" => (DVec3::new(a, c, b) / 100.0, yaw),
            _ => (DVec3::new(a, b, c), (360.0 - yaw) % 360.0),
        }
    };
    String::from_utf8_lossy(&files["objects.csv"]).lines().skip(1).map(object).collect()
}

#[test]
fn every_object_is_exported_at_any_step_and_stands_on_the_surface() {
    let world = world("mountains", &[]);
    for (format, side, step) in [("unity", 129, 1.0), ("unity", 65, 16.0), ("unreal", 127, 4.0), ("godot", 128, 7.5)] {
        let (files, meta) =
            exported(&format!("mountains --format {format} --origin -1000,-2000 --size {side} --step {step}"));
        let columns = (f64::from(side - 1) * step) as u32 + 1;
        let expected: HashMap<_, _> =
            world.objects([-1000, -2000], [columns; 2]).map(|object| (object.column, object)).collect();
        let found = objects(&files, format);
        let heights = heights(&files, &meta);
        assert!(found.len() == expected.len() && found.len() > 20, "{} of {}", found.len(), expected.len());
        for (at, yaw) in found {
            assert_eq!(yaw, f64::from(expected[&[at.x as i64 - 1000, at.z as i64 - 2000]].yaw));
            // Half a code of this world is 18 mm.
            assert!((surface(&heights, side as usize, format, DVec2::new(at.x, at.z) / step) - at.y).abs() < 0.02);
        }
    }
}

#[test]
fn too_many_objects_are_refused_with_the_flag_that_thins_them() {
    let folder = tempfile::tempdir().unwrap();
    let said = refusal(folder.path(), "export hills --format unity --size 1025 --step 32 -o out");
    assert!(said.contains("5 million") && said.contains("--thin 2") && contents(folder.path()).is_empty(), "{said}");
    let [all, thinned] = [1, 3]
        .map(|thin| objects(&exported(&format!("hills --format unity --size 129 --step 16 --thin {thin}")).0, "unity"));
    assert!((0.9..1.1).contains(&(thinned.len() as f64 * 9.0 / all.len() as f64)));
    assert!(thinned.iter().step_by(50).all(|object| all.contains(object)));
}

#[test]
fn the_default_region_is_all_of_an_island_or_a_finite_map() {
    let folder = tempfile::tempdir().unwrap();
    for (world, first, last) in
        [("island --set terrain.island=300", -300.0, 300.0), ("plain --set terrain.size=[600,600]", 0.0, 599.0)]
    {
        for command in ["unity", "unreal", "godot", "npy", "glb --style smooth --max-error 9", "vox"]
            .map(|format| format!("export --format {format} --force -o out"))
            .into_iter()
            .chain(["map -o a.png".into()])
        {
            let report: Value =
                serde_json::from_str(&run(folder.path(), &format!("{command} {world} --json"))).unwrap();
            let [origin, size, step] =
                [&report["origin"][1], &report["size"][1], &report["step"]].map(|number| number.as_f64().unwrap());
            assert!(origin <= first && origin + size * step > last && size * step < 1100.0, "{command} {world}");
        }
    }
}

#[test]
fn godot_gets_positions_that_do_not_depend_on_the_step_and_a_table_that_it_leaves_alone() {
    let (files, meta) = exported("hills --format godot --size 256 --tile 128 --step 4");
    let steps = meta["import"].to_string();
    assert!(steps.contains("Region Size 128 and Vertex Spacing 1") && steps.contains("I * 128, J * 128"), "{steps}");
    assert!(steps.contains("your own Terrain3D node: that folder as Data Directory, and Vertex Spacing 4"));
    assert_eq!(files["objects_x1_y0.csv.import"], b"[remap]\n\nimporter=\"keep\"\n");
    // 16 regions of 64 lie each way from the origin, so these 32 start before it, and so do their objects.
    let (files, meta) =
        exported("hills --format godot --origin -3500,1750 --size 2048x64 --tile 64 --only-tile 0,0 --step 2");
    assert!(meta["import"].to_string().contains("I * 64 - 1024, J * 64 - 1024"));
    let table = String::from_utf8_lossy(&files["objects_x0_y0.csv"]).into_owned();
    let x: f64 = table.lines().nth(1).unwrap().split(',').nth(1).unwrap().parse().unwrap();
    assert!((-2048.0..-1920.0).contains(&x));
}

#[test]
fn a_padded_unreal_landscape_has_its_first_sample_at_the_origin() {
    for (size, tile) in [(1024, 512), (1010, 505), (1009, 1009), (303, 101)] {
        let (_, meta) =
            exported(&format!("plain --format unreal --size {size} --tile {tile} --only-tile 0,0 --step 2"));
        let steps = meta["import"].to_string();
        let number = |label: &str| {
            let rest = steps.split(label).nth(1).unwrap_or_else(|| panic!("{label} in {steps}"));
            rest.split([',', 'x', ' ']).next().unwrap().parse::<f64>().unwrap()
        };
        let quads = number("Section Size: ") * number("Per Component: ") * number("Number of Components: ");
        // The editor centres the landscape on the location, and the heightmap in the landscape, rounding down.
        let padding = ((quads + 1.0 - f64::from(size)) / 2.0).floor();
        assert!(padding >= 0.0 && number("Location: X ") + (padding - quads / 2.0) * 200.0 == 0.0, "{steps}");
    }
}

#[test]
fn a_fitted_or_chosen_range_spends_the_codes_on_the_region() {
    let world = world("mountains", &[]);
    let (files, meta) = exported("mountains --format unity --size 65 --tile 33 --range fit");
    let tiles = files.iter().filter(|(name, _)| name.ends_with(".raw"));
    let codes: Vec<u16> = tiles.flat_map(|(_, bytes)| bytemuck::pod_collect_to_vec(bytes)).collect();
    assert!(codes.iter().min() < Some(&100) && codes.iter().max() > Some(&65435));
    let (whole, whole_meta) = exported("mountains --format unity --size 65 --range fit");
    assert_eq!(meta["height_max_m"], whole_meta["height_max_m"]);
    let ground = points(&farland::Region::new([0.0; 2], [65; 2])).map(|(x, z)| f64::from(world.height_at(x, z)));
    assert!(
        heights(&whole, &whole_meta).iter().zip(ground.clone()).all(|(found, ground)| (found - ground).abs() < 0.001)
    );

    let folder = tempfile::tempdir().unwrap();
    let low = ground.clone().sum::<f64>().div_euclid(65.0 * 65.0);
    let said = run(
        folder.path(),
        &format!("export mountains --format unity --size 65 --tile 33 --range {low},{} -o out", low + 655.35),
    );
    let below = ground.filter(|&height| height < low).count();
    assert!(said.contains("0.010000 m a code") && said.contains(&format!("\n{below} samples lay beyond")), "{said}");
}

#[test]
fn what_an_engine_cannot_hold_or_would_be_empty_is_refused_with_its_cure() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, cure) in [
        ("plain --format godot --size 200 --tile 100", "multiple of 64; use --tile 128"),
        ("plain --format godot --size 16448x64", "--tile"),
        ("plain --format godot --size 4096x64 --tile 64", "--tile 16384"),
        ("plain --format godot --size 64 --step 200", "0.25 to 100"),
        ("plain --format unity --size 33 --step 4000", "100000 m wide"),
        ("plain --format unity --size 33 --set terrain.height=20000", "--range fit"),
        ("plain --format unity --size 33 --range 5,5", "lower height comes first"),
        ("plain --format unity --size 33 --range 5000,6000", "would be flat"),
        ("plain --format vox --size 2001x1", "--tile"),
        ("plain --format vox --size 16 --set terrain.height=9000 --set terrain.scale=0.1", "--step"),
        ("city --format vox", "--format glb"),
        ("city --format unity", "--format glb"),
        ("hills --format vox --set blocks.depth=1000", "blocks.depth"),
        ("hills --format glb --set blocks.depth=1000", "blocks.depth"),
    ] {
        let said = refusal(folder.path(), &format!("export {arguments} -o out"));
        assert!(said.contains(cure) && contents(folder.path()).is_empty(), "{arguments}: {said}");
    }
}

#[test]
fn voxels_of_high_ground_stay_within_the_editors_world() {
    for (overrides, lift) in [("terrain.height=9000", 0), ("blocks.depth=-5000", 0), ("blocks.fill=false", 1)] {
        let world = world("plain", &["terrain.height=4000", overrides]);
        let (files, meta) =
            exported(&format!("plain --format vox --size 16 --set terrain.height=4000 --set {overrides}"));
        let voxels = readers::vox(&files["world.vox"]);
        assert!(voxels.iter().all(|(place, _)| (0..1000).contains(&place[2])));
        let top =
            voxels.iter().filter(|(place, _)| place[..2] == [-8, 7]).map(|(place, _)| place[2] + 1).max().unwrap();
        assert_eq!(top + meta["floor_m"].as_f64().unwrap() as i32, world.block_height_at(0.0, 0.0) + lift);
    }
}

#[test]
fn a_default_region_is_one_that_the_format_takes() {
    for arguments in [
        "mountains --set terrain.size=[64,64] --set terrain.normalize=map --format vox",
        "hills --set blocks.spacing=0.2 --set terrain.size=[64,64] --format godot",
    ] {
        assert!(exported(arguments).1["step"].as_f64().unwrap() > 1.0);
    }
    let city = world("hill-city", &["terrain.island=10000"]);
    farland::Export::new(&city, farland::Format::Vox).check(&city).unwrap();
    assert_eq!(farland::Export::new(&city, farland::Format::Cells).region.origin, [-32.0; 2]);
}

#[test]
fn no_object_stands_off_the_map_or_over_a_hole() {
    let found = objects(&exported("hills --set terrain.size=[300,140] --format unity").0, "unity");
    assert!(found.len() > 20 && found.iter().all(|(at, _)| at.x < 300.0 && at.z < 140.0));

    let (files, _) = exported("hill-city --format unity --origin -1024,-1024 --size 65 --step 32");
    let (_, holes) = crate::readers::png(&files["holes.png"]);
    assert!(holes.iter().any(|&hole| hole > 0));
    for (at, _) in objects(&files, "unity") {
        assert!(at.x == 2048.0 || at.z == 2048.0 || holes[(at.z / 32.0) as usize * 64 + (at.x / 32.0) as usize] == 0);
    }
}
