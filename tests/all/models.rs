//! `glb`, `vox` and `cells`.

use std::{
    collections::{HashMap, HashSet},
    process::Stdio,
    time::Duration,
};

use farland::{
    Format, Region, Style,
    glam::{DVec2, DVec3, Vec3Swizzles},
};

use crate::{exports::export, readers, support::*};

type Edge = [[i64; 3]; 2];

/// The edges that no other triangle runs back along.
fn open_edges<'a>(triangles: impl Iterator<Item = &'a [DVec3; 3]>) -> Vec<Edge> {
    let mut balance: HashMap<Edge, i32> = HashMap::new();
    for corners in triangles.map(|corners| corners.map(|corner| (corner * 1048576.0).round().as_i64vec3().to_array())) {
        for (from, to) in (0..3).map(|i| (corners[i], corners[(i + 1) % 3])) {
            *balance.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
        }
    }
    balance.into_iter().filter(|(_, balance)| *balance != 0).map(|(edge, _)| edge).collect()
}

/// Those under one root of every tile's scene.
fn all_triangles(files: &crate::exports::Files, root: &str) -> Vec<readers::Triangle> {
    let scenes = files.iter().filter(|(name, _)| name.ends_with(".glb"));
    scenes.flat_map(|(_, bytes)| readers::Glb::new(bytes).triangles(root)).collect()
}

#[test]
fn block_meshes_have_no_gap_and_hold_the_blocks_volume() {
    let region = Region::new([-21.0, -8.0], [50, 37]);
    for (option, tile) in [
        ("seed=1", None),
        ("blocks.depth=5", Some(16)),
        ("blocks.round=false", None),
        ("blocks.spacing=2", None),
        ("blocks.fill=false", None),
    ] {
        let world = world("unity-blocks", &[option]);
        let blocks = &world.recipe().blocks;
        let triangles = all_triangles(&export(&world, Format::Glb, region, |export| export.tile = tile), "ground");
        assert!(open_edges(triangles.iter().map(|(_, corners)| corners)).is_empty(), "{option}");
        let height =
            |(x, z)| if blocks.round { f64::from(world.block_height_at(x, z)) } else { world.height_at(x, z).into() };
        let expected: f64 = points(&region)
            .map(|at| if blocks.fill { (height(at) - f64::from(blocks.depth)).max(0.0) } else { 1.0 })
            .sum();
        assert!(
            (triangles.iter().map(|(_, [a, b, c])| a.dot(b.cross(*c)) / 6.0).sum::<f64>() - expected).abs() < 1e-3,
            "{option}"
        );
        for (_, corners) in triangles.iter().filter(|(name, _)| name == "block") {
            let column = (corners.iter().sum::<DVec3>().xz() / 3.0 / blocks.spacing).round();
            assert_eq!(corners[0].y, height((column.x, column.y)) + f64::from(!blocks.fill));
        }
    }
}

#[test]
fn smooth_meshes_keep_their_stated_error_and_have_no_cracks() {
    let world = world("mountains", &[]);
    let region = Region { origin: [-900.0, -400.0], size: [301, 170], step: 3.0 };
    for (max_error, tile) in [(0.25, None), (2.0, Some(101))] {
        let files = export(&world, Format::Glb, region, |export| (export.max_error, export.tile) = (max_error, tile));
        let triangles: Vec<[DVec3; 3]> =
            all_triangles(&files, "ground").into_iter().map(|(_, corners)| corners).collect();
        let is_rim = |edge: &Edge| {
            [(0, -900), (0, 0), (2, -400), (2, 107)]
                .iter()
                .any(|&(axis, at)| edge.iter().all(|end| end[axis] == at << 20))
        };
        assert!(open_edges(triangles.iter()).iter().all(is_rim));
        let share_of_the_full_grid = triangles.len() as f64 / (300.0 * 169.0 * 2.0);
        assert!(share_of_the_full_grid < if max_error < 1.0 { 0.8 } else { 0.3 }, "{share_of_the_full_grid}");
        let mut covered = HashSet::new();
        for [a, b, c] in triangles {
            let normal = (b - a).cross(c - a);
            assert!(normal.y > 0.0);
            let low = a.min(b).min(c).xz();
            let high = a.max(b).max(c).xz();
            for (x, z) in
                points(&Region { origin: low.into(), size: ((high - low) / 3.0 + 1.0).as_uvec2().into(), step: 3.0 })
            {
                if [(a, b), (b, c), (c, a)]
                    .iter()
                    .all(|(from, to)| (DVec2::new(x, z) - from.xz()).perp_dot(to.xz() - from.xz()) >= 0.0)
                {
                    assert!(
                        (DVec3::new(x, world.height_at(x, z).into(), z) - a).dot(normal).abs() / normal.y <= max_error
                    );
                    covered.insert((x as i64, z as i64));
                }
            }
        }
        assert_eq!(covered.len() as u64, region.count());
    }
}

#[test]
fn the_city_mesh_has_its_buildings_and_roads_whole_or_in_tiles() {
    let world = world("hill-city", &[]);
    let region = Region::new([-700.0, -100.0], [257, 257]);
    let whole = export(&world, Format::Glb, region, |_| {});
    let tiled = export(&world, Format::Glb, region, |export| export.tile = Some(129));
    let built = |files| ["roads", "buildings"].map(|root| all_triangles(files, root)).concat();
    let triangles = built(&whole);
    assert_eq!(triangles.len(), built(&tiled).len());
    let root = readers::Glb::new(&whole["world.glb"]).json;
    assert!(
        root["materials"]
            .as_array()
            .unwrap()
            .iter()
            .all(|material| material["pbrMetallicRoughness"]["metallicFactor"] == 0.0)
    );
    let city = world.city().unwrap();
    let middles = |kind: &'static str| {
        triangles
            .iter()
            .filter(move |(name, _)| name.starts_with(kind))
            .map(|(_, corners)| corners.iter().sum::<DVec3>() / 3.0)
    };
    assert!(
        middles("asphalt").count() > 500
            && middles("asphalt")
                .all(|at| city.road_height(at.xz(), at.y).is_some_and(|deck| (deck - at.y).abs() < 0.1))
    );
    assert!(middles("wall").count() > 50 && middles("wall").all(|at| city.road_height(at.xz(), at.y).is_none()));
    let flat = export(&crate::support::world("city", &[]), Format::Glb, region, |export| export.style = Style::Smooth);
    assert!(all_triangles(&flat, "buildings").iter().any(|(name, _)| name.starts_with("wall")));
}

#[test]
fn vox_holds_every_block_unmirrored_across_models() {
    let world = world("plain", &["terrain.scale=0.05", "terrain.height=420", "blocks.depth=-2"]);
    let region = Region::new([-280.0, -3.0], [300, 7]);
    for tile in [None, Some(128)] {
        let files = export(&world, Format::Vox, region, |export| export.tile = tile);
        let found: HashMap<[i32; 3], [u8; 3]> = files
            .iter()
            .filter(|(name, _)| name.ends_with(".vox"))
            .flat_map(|(_, bytes)| readers::vox(bytes))
            .collect();
        let mut count = 0;
        for (x, z) in points(&region) {
            let top = world.block_height_at(x, z) + 2;
            let column = [x as i32 + 280 - 150, 3 - (z as i32 + 3)];
            assert!((0..top).all(|up| found.contains_key(&[column[0], column[1], up])));
            assert_eq!(
                found[&[column[0], column[1], top - 1]],
                world.recipe().layers[usize::from(world.layer_at(x, z))].color.0
            );
            count += top as usize;
        }
        assert!(found.len() == count && found.keys().any(|place| place[2] > 256));
    }
}

#[test]
fn cells_describe_the_plan_and_on_hills_the_decks() {
    for preset in ["grid-city", "hill-city"] {
        let files = export(&world(preset, &[]), Format::Cells, Region::new([-30.0, -9.0], [40, 20]), |_| {});
        let plan: serde_json::Value = serde_json::from_slice(&files["cells.json"]).unwrap();
        let cells = plan["cells"].as_array().unwrap();
        assert!(plan["cell_m"] == 40.0 && cells.len() == 800 && cells[41]["x"] == -29 && cells[41]["z"] == -8);
        for (west, east) in cells.chunks(40).flat_map(|row| row.iter().zip(&row[1..])) {
            let open = west["open"].as_str().unwrap();
            assert_eq!(
                (open.contains('E'), &west["decks"]["E"]["y"]),
                (east["open"].as_str().unwrap().contains('W'), &east["decks"]["W"]["y"])
            );
            assert_eq!(
                (west["kind"] == "town", west["structure"].is_string()),
                (open.is_empty(), preset == "hill-city" && !open.is_empty())
            );
        }
    }
}

#[test]
fn a_mesh_far_out_counts_from_its_corner() {
    let world = world("mountains", &[]);
    for (x, flag, offset) in [(1e8, "", 1e8), (-3e5, "", -3e5), (2e5, "", 0.0), (500.0, "--local", 500.0)] {
        let (files, _) = exported(&format!("mountains --format glb --origin {x},0 --size 33 --tile 17 {flag}"));
        let corners: Vec<DVec3> =
            all_triangles(&files, "ground").into_iter().flat_map(|(_, corners)| corners).collect();
        // As a program that holds them in f32 has them.
        let held = corners.iter().map(|corner| corner.as_vec3().as_dvec3());
        assert!(held.clone().all(|at| at.y == f64::from(world.height_at(at.x + offset, at.z))), "{x}");
        assert_eq!(held.map(|at| at.x).fold(f64::MIN, f64::max), x - offset + 32.0);
    }
}

/// The rough blocks are 300 MB as a file, the smooth surface 90 and the voxels 250.
#[test]
fn models_are_streamed_out_in_flat_memory() {
    for (arguments, small, large) in [
        ("plain --format glb --set terrain.scale=0.4", 200, 750),
        ("plain --format glb --style smooth --max-error 0", 400, 1300),
        ("plain --format vox", 128, 480),
    ] {
        let peak_mib = |side: u32| {
            let folder = tempfile::tempdir().unwrap();
            let mut export = command(folder.path(), &format!("export {arguments} --size {side} -o ."));
            let mut child = export.env("RAYON_NUM_THREADS", "2").stdout(Stdio::null()).spawn().unwrap();
            let mut peak = 0;
            while child.try_wait().unwrap().is_none() {
                peak = peak.max(resident_mib(child.id()));
                std::thread::sleep(Duration::from_millis(5));
            }
            assert!(child.wait().unwrap().success());
            peak
        };
        let [small, large] = [small, large].map(peak_mib);
        assert!(large < small + 80, "{arguments}: {small} and {large} MiB");
    }
}
