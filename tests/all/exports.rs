//! The raster formats against the twin, whole and in tiles.

use std::collections::BTreeMap;

use farland::{Export, Format, Framing, Region, World, glam::DVec3};
use serde_json::Value;

use crate::{readers, support::*};

pub type Files = BTreeMap<String, Vec<u8>>;

/// Forest, shore and water of `hills`, from a negative origin.
const ORIGIN: [f64; 2] = [-3900.0, -130.0];

pub fn export(world: &World, format: Format, region: Region, change: impl FnOnce(&mut Export)) -> Files {
    let folder = tempfile::tempdir().unwrap();
    let mut export = Export::new(world, format).with_region(region);
    change(&mut export);
    let written = export.write(&GPU, world, folder.path(), |_| true).unwrap();
    let files = contents(folder.path());
    assert!(written.files.len() == files.len() && written.files.iter().all(|name| files.contains_key(name)));
    files
}

fn region(size: [u32; 2]) -> Region {
    Region { origin: ORIGIN, size, step: 4.0 }
}

fn meta(files: &Files) -> Value {
    serde_json::from_slice(&files["meta.json"]).unwrap()
}

fn assert_codes_match(world: &World, region: &Region, files: &Files, codes: impl Iterator<Item = u16>) {
    let [low, high] = ["height_min_m", "height_max_m"].map(|key| meta(files)[key].as_f64().unwrap());
    let errors: Vec<f64> = points(region)
        .zip(codes)
        .map(|((x, z), code)| {
            (f64::from(code) - (f64::from(world.height_at(x, z)) - low) / (high - low) * 65535.0).abs()
        })
        .collect();
    assert!(errors.len() as u64 == region.count() && errors.iter().all(|&error| error <= 0.501));
}

#[test]
fn npy_holds_the_twin_and_meta_holds_the_world() {
    let world = world("hills", &["seed=안녕", "layers.0.name=a \"b\"\\"]);
    let region = region([65, 33]);
    let files = export(&world, Format::Npy, region, |_| {});
    assert_eq!(
        readers::npy::<f32>(&files["heights.npy"], "'<f4'", region.size),
        points(&region).map(|(x, z)| world.height_at(x, z)).collect::<Vec<_>>()
    );
    assert_eq!(
        readers::npy::<i32>(&files["blocks.npy"], "'<i4'", region.size),
        points(&region).map(|(x, z)| world.block_height_at(x, z)).collect::<Vec<_>>()
    );
    assert_eq!(
        readers::npy::<u8>(&files["layers.npy"], "u1'", region.size),
        points(&region).map(|(x, z)| world.layer_at(x, z)).collect::<Vec<_>>()
    );
    let meta = meta(&files);
    assert_eq!(&farland::Recipe::parse(meta["world_file"].as_str().unwrap()).unwrap(), world.recipe());
    assert_eq!(
        (&meta["origin"][0], &meta["size"][1], &meta["step"], &meta["world"]["layers"][0]["name"]),
        (&(-3900.0).into(), &33.into(), &4.0.into(), &"a \"b\"\\".into())
    );
}

#[test]
fn unity_is_south_first_with_splats_that_sum_to_one() {
    let world = world("hills", &[]);
    let region = region([129; 2]);
    let files = export(&world, Format::Unity, region, |_| {});
    assert_codes_match(
        &world,
        &region,
        &files,
        bytemuck::pod_collect_to_vec::<u8, u16>(&files["heights.raw"]).rchunks(129).flatten().copied(),
    );
    let [(size, first), (_, second), (_, normals)] =
        ["splat_0.png", "splat_1.png", "normals.png"].map(|name| readers::png(&files[name]));
    assert_eq!(size, [128; 2]);
    for (i, (column, row)) in points(&Region::new([0.0; 2], size)).enumerate() {
        // Unity puts the outermost texels on the terrain's edges.
        let between = |value: &dyn Fn(f64, f64) -> f64| {
            let [x, z] = [column, row].map(|texel| texel * 128.0 / 127.0);
            let at = |east: f64, south: f64| {
                let share = (1.0 - (x.fract() - east).abs()) * (1.0 - (z.fract() - south).abs());
                share * value(ORIGIN[0] + (x.floor() + east) * 4.0, ORIGIN[1] + (z.floor() + south) * 4.0)
            };
            at(0.0, 0.0) + at(1.0, 0.0) + at(0.0, 1.0) + at(1.0, 1.0)
        };
        let weights = [&first[i * 4..][..4], &second[i * 4..][..4]].concat();
        assert_eq!(weights.iter().map(|&weight| u32::from(weight)).sum::<u32>(), 255);
        for (layer, &weight) in weights.iter().enumerate().take(6) {
            assert!((f64::from(weight) - between(&|x, z| world.weights_at(x, z)[layer].into())).abs() <= 1.01);
        }
        let fall = |dx: f64, dz: f64| {
            between(&|x, z| f64::from(world.height_at(x - dx, z - dz) - world.height_at(x + dx, z + dz)))
        };
        let east_north_up = DVec3::new(fall(4.0, 0.0), fall(0.0, -4.0), 8.0).normalize();
        assert!(
            (0..3).all(|axis| (f64::from(normals[i * 3 + axis]) - (east_north_up[axis] + 1.0) * 127.5).abs() <= 0.51)
        );
    }
    assert!(first.iter().any(|weight| (40..200).contains(weight)), "no border is blended");
    let steps = meta(&files)["import"].to_string();
    assert!(
        steps.contains("Resolution: 129") && steps.contains("X 512, Y 1100, Z 512") && steps.contains("Y 0, Z -512"),
        "{steps}"
    );
}

#[test]
fn unreal_is_north_first_with_safe_layer_names() {
    let world = world(
        "plain",
        &["layers.0.name=../../evil", "layers.1.name=풀 밭", "layers.2.name=rock_x2_v1", "layers.3.name=C:\\a?"],
    );
    let region = region([253, 127]);
    let files = export(&world, Format::Unreal, region, |_| {});
    assert_codes_match(
        &world,
        &region,
        &files,
        readers::png(&files["heights.png"]).1.chunks(2).map(|code| u16::from_be_bytes([code[0], code[1]])),
    );
    for (layer, name) in
        ["weight_0_______evil.png", "weight_1_풀_밭.png", "weight_2_rock_x_2_v_1.png", "weight_3_C__a_.png"]
            .into_iter()
            .enumerate()
    {
        assert_eq!(
            readers::png(&files[name]).1,
            points(&region)
                .map(|(x, z)| 255 * u8::from(usize::from(world.layer_at(x, z)) == layer))
                .collect::<Vec<_>>()
        );
    }
    let steps = meta(&files)["import"].to_string();
    assert!(steps.contains("X 400, Y 400, Z 117.1875") && steps.contains("Z 30000"), "{steps}");
}

#[test]
fn godot_has_exact_heights_and_control_words() {
    let world = world("unity-terrain", &["terrain.size=[500, 500]"]);
    let region = Region::new([-20.0, 30.0], [192, 64]);
    let files = export(&world, Format::Godot, region, |_| {});
    assert_eq!(
        readers::exr(&files["heights.exr"], region.size),
        points(&region).map(|(x, z)| world.height_at(x, z).to_bits()).collect::<Vec<_>>()
    );
    assert_eq!(
        readers::exr(&files["control.exr"], region.size),
        points(&region).map(|(x, z)| u32::from(world.layer_at(x, z)) * (1 << 27 | 1 << 22)).collect::<Vec<_>>()
    );
    assert_eq!(
        readers::png(&files["color.png"]).1,
        points(&region)
            .map(|(x, z)| world.recipe().layers[usize::from(world.layer_at(x, z))].color.0)
            .flat_map(|[r, g, b]| [r, g, b, 128])
            .collect::<Vec<_>>()
    );
}

/// A file's pixels, north first, as rows of bytes.
fn rows(name: &str, bytes: &[u8], size: [u32; 2]) -> Vec<Vec<u8>> {
    let (depth, pixels) = match name.rsplit('.').next().unwrap() {
        "png" => (readers::png(bytes).0[1], readers::png(bytes).1),
        "exr" => (size[1], bytemuck::pod_collect_to_vec(&readers::exr(bytes, size))),
        "npy" => (size[1], readers::npy(bytes, "'descr'", size)),
        _ => (size[1], bytes.rchunks(size[0] as usize * 2).flatten().copied().collect()),
    };
    pixels.chunks(pixels.len() / depth as usize).map(Vec::from).collect()
}

#[test]
fn tiles_stitched_by_the_engines_rule_equal_the_whole() {
    let world = world("hills", &[]);
    for (format, side, tile, count) in [
        (Format::Unity, 129, 33, 4),
        (Format::Unreal, 253, 23, 11),
        (Format::Godot, 128, 64, 2),
        (Format::Npy, 100, 50, 2),
    ] {
        let whole = export(&world, format, region([side; 2]), |_| {});
        let tiled = export(&world, format, region([side; 2]), |export| export.tile = Some(tile));
        let is_rows = |name: &str| [".raw", ".png", ".exr", ".npy", ".csv"].iter().any(|ending| name.ends_with(ending));
        for (name, bytes) in whole.iter().filter(|(name, _)| is_rows(name)) {
            let part = |x: u32, y: u32| &tiled[&name.replace('.', &format!("_x{x}_y{y}."))];
            if name == "objects.csv" {
                let lines =
                    |bytes: &[u8]| String::from_utf8_lossy(bytes).lines().skip(1).map(String::from).collect::<Vec<_>>();
                let mut expected = lines(bytes);
                let mut found = (0..count * count).flat_map(|i| lines(part(i % count, i / count))).collect::<Vec<_>>();
                expected.sort();
                found.sort();
                assert!(found == expected && !found.is_empty());
                continue;
            }
            if format == Format::Unity && name.ends_with(".png") {
                // Each tile's textures are stretched over it, so what they share is their edges.
                let texels = |x: u32, y: u32| rows(name, part(x, y), [tile; 2]);
                for (x, y) in (0..count - 1).flat_map(|x| (0..count - 1).map(move |y| (x, y))) {
                    let own = texels(x, y);
                    let east = texels(x + 1, y);
                    let south = texels(x, y + 1);
                    let pixel = own[0].len() / own.len();
                    assert_eq!(own.last(), south.first(), "{name}");
                    assert!(own.iter().zip(&east).all(|(own, east)| own.ends_with(&east[..pixel])), "{name}");
                }
                continue;
            }
            let expected = rows(name, bytes, [side; 2]);
            let pitch = (tile - u32::from(format == Format::Unity)) as usize;
            for (x, y) in (0..count * count).map(|i| (i % count, i / count)) {
                let found = rows(name, part(x, y), [tile; 2]);
                let start = x as usize * pitch * found[0].len() / found.len();
                assert!(
                    found
                        .iter()
                        .zip(&expected[y as usize * pitch..])
                        .all(|(found, row)| found[..] == row[start..][..found.len()]),
                    "{format:?} {name}, tile {x},{y}"
                );
            }
        }
    }
}

#[test]
fn any_one_tile_alone_is_the_same_bytes() {
    let world = world("hill-city", &[]);
    for (format, side, tile) in
        [(Format::Unity, 65, 33), (Format::Glb, 65, 33), (Format::Vox, 40, 20), (Format::Cells, 40, 25)]
    {
        let region =
            Region { step: if format == Format::Cells { 1.0 } else { 2.0 }, ..Region::new([-30.0, 10.0], [side; 2]) };
        let all = export(&world, format, region, |export| export.tile = Some(tile));
        let one = export(&crate::support::world("hill-city", &[]), format, region, |export| {
            (export.tile, export.only_tile) = (Some(tile), Some([1, 0]))
        });
        assert!(
            one.len() > 1
                && one
                    .iter()
                    .all(|(name, bytes)| all[name] == *bytes && (!name.contains("_x") || name.contains("_x1_y0.")))
        );
    }
}

#[test]
fn sizes_default_to_valid_ones_and_others_are_refused_with_the_nearest() {
    for (preset, _) in farland::recipe::PRESETS {
        let world = world(preset, &[]);
        for format in Format::NAMES.iter().map(|name| name.parse().unwrap()) {
            let export = Export::new(&world, format);
            let has_something = match format {
                Format::Cells => world.city().is_some(),
                _ => format == Format::Glb || world.has_terrain(),
            };
            let tile = Some(if format == Format::Godot { 256 } else { 129 });
            for export in [export, export.with_tile(tile).framed(&world, Framing::default())] {
                assert_eq!(export.check(&world).is_ok(), has_something, "{preset} {:?}", export.check(&world));
            }
        }
    }
    let world = world("hills", &[]);
    for (format, size, tile, advice) in [
        (Format::Unity, 1000, None, "513x513 and 1025x1025"),
        (Format::Unreal, 1024, None, "1009x1009"),
        (Format::Unity, 1000, Some(257), "769x769 and 1025x1025"),
    ] {
        let problem = Export::new(&world, format)
            .with_region(region([size; 2]))
            .with_tile(tile)
            .check(&world)
            .unwrap_err()
            .to_string();
        assert!(problem.contains(advice), "{problem}");
    }
}
