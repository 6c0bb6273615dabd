//! `farland import`, and files as stamps and masks.

use std::{fs, path::Path};

use farland::{Region, World};

use crate::{readers, support::*};

fn code(x: u32, z: u32) -> u16 {
    (x * 997 + z * z * 31 + x * z * 13) as u16
}

fn open(folder: &Path, name: &str) -> World {
    world(folder.join(name).to_str().unwrap(), &[])
}

#[test]
fn an_import_is_exact_at_its_samples_and_is_exported_on_them() {
    let folder = tempfile::tempdir().unwrap();
    write_png(&folder.path().join("map.png"), [37, 21], code);
    for step in [0.5, 3.0] {
        run(folder.path(), &format!("import map.png --step {step} --heights -50,250 -o w.toml --force"));
        let (files, meta) = exported(&format!("{} --format npy", folder.path().join("w.toml").display()));
        assert!(meta["step"] == step && meta["origin"] == serde_json::json!([0.0, 0.0]), "{meta}");
        for (at, found) in (0..).zip(readers::npy::<f32>(&files["heights.npy"], "<f4", [37, 21])) {
            let expected = -50.0 + f64::from(code(at % 37, at / 37)) / 65535.0 * 300.0;
            assert!((f64::from(found) - expected).abs() < 2e-4, "{found} for {expected}");
        }
    }
    let world = open(folder.path(), "w.toml");
    assert!(world.covers(108.0, 60.0) && !world.covers(109.0, 60.0));
    assert_equals_queries(&sample(&world, [-3.5, 2.25], [70, 50], 1.75), &world);
}

#[test]
fn each_raster_export_comes_back_to_within_one_code() {
    let original = world("mountains", &[]);
    for (format, file, size) in [
        ("unity", "heights.raw", 65),
        ("unreal", "heights.png", 64),
        ("godot", "heights.exr", 64),
        ("npy", "heights.npy", 50),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let range = if size == 65 { "--range fit" } else { "" };
        run(
            folder.path(),
            &format!("export mountains --format {format} --origin 300,-900 --size {size} --step 4 {range} -o out"),
        );
        let meta: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.path().join("out/meta.json")).unwrap()).unwrap();
        let [low, high] = ["height_min_m", "height_max_m"].map(|key| meta[key].as_f64().unwrap());
        run(folder.path(), &format!("import out/{file} -o beside.toml"));
        fs::copy(folder.path().join("out").join(file), folder.path().join(file)).unwrap();
        let heights =
            if meta["metres_per_code"].is_number() { format!("--heights {low},{high}") } else { String::new() };
        run(folder.path(), &format!("import {file} --step 4 {heights} -o alone.toml"));
        for world in ["beside.toml", "alone.toml"].map(|name| open(folder.path(), name)) {
            for (x, z) in points(&Region { origin: [0.0; 2], size: [size; 2], step: 4.0 }) {
                let error = f64::from(world.height_at(x, z) - original.height_at(x + 300.0, z - 900.0));
                assert!(error.abs() <= (high - low) / 65535.0, "{format} at {x}, {z}: {error}");
            }
        }
    }
}

#[test]
fn a_sketch_guides_the_drainage_and_gets_rivers() {
    let folder = tempfile::tempdir().unwrap();
    // A square island, with a higher square in its north-west.
    let within = |x: u32, z: u32, first: u32, end: u32| (first..end).contains(&x) && (first..end).contains(&z);
    write_png(&folder.path().join("sketch.png"), [64, 64], |x, z| {
        if within(x, z, 14, 30) { 60_000 } else { 14_000 * u16::from(within(x, z, 8, 56)) }
    });
    run(folder.path(), "import sketch.png --step 64 --heights 0,400 --sea 30 --drainage -o w.toml");
    let world = open(folder.path(), "w.toml");
    let mean = |first: f64| {
        let heights = sample(&world, [first; 2], [16; 2], 32.0).heights();
        heights.iter().sum::<f32>() / heights.len() as f32
    };
    assert!(
        (240.0..400.0).contains(&mean(1150.0)) && (35.0..120.0).contains(&mean(2500.0)),
        "{} {}",
        mean(1150.0),
        mean(2500.0)
    );
    assert!(world.water_at(50.0, 50.0).is_some_and(|level| (level - 30.0).abs() < 0.01));
    assert!(world.rivers(&Region { origin: [0.0; 2], size: [128; 2], step: 32.0 }).unwrap().count() > 10);
    // The straight west coast now has bays.
    let coast = |z: i32| (0..200).find(|x| world.height_at(f64::from(x * 8), f64::from(z)) > 30.0).unwrap() * 8;
    let coasts: Vec<i32> = (1000..3000).step_by(100).map(coast).collect();
    assert!(coasts.iter().max().unwrap() - coasts.iter().min().unwrap() > 60, "{coasts:?}");
}

#[test]
fn a_heightmap_blends_into_an_endless_world_turns_and_takes_detail() {
    let folder = tempfile::tempdir().unwrap();
    write_png(&folder.path().join("ramp.png"), [11, 11], |x, _| (x * 6000) as u16);
    run(folder.path(), "import ramp.png --onto hills --at -300,200 --radius 100 --heights 0,65.535 -o w.toml");
    let path = folder.path().join("w.toml");
    let bare = world("hills", &[]);
    let added =
        |set: &[&str], x: f64, z: f64| world(path.to_str().unwrap(), set).height_at(x, z) - bare.height_at(x, z);
    for (set, x, z, expected) in [
        (&[][..], -300.0, 200.0, 30.0),
        (&[], -250.0, 200.0, 45.0),
        (&[], -199.0, 200.0, 0.0),
        (&["stamps.0.turn=90"], -300.0, 250.0, 45.0),
    ] {
        assert!((added(set, x, z) - expected).abs() < 0.002, "{set:?} at {x}, {z}");
    }
    let rough = world(path.to_str().unwrap(), &["stamps.0.detail=1"]);
    let bumps: Vec<f32> =
        (180..220).map(|z| rough.height_at(-300.0, z.into()) - bare.height_at(-300.0, z.into()) - 30.0).collect();
    assert!(bumps.iter().any(|bump| bump.abs() > 0.2) && bumps.iter().all(|bump| bump.abs() < 3.0), "{bumps:?}");
    assert_equals_queries(&sample(&rough, [-340.0, 170.0], [50, 40], 1.5), &rough);
}

#[test]
fn an_image_masks_paint_and_plants() {
    let folder = tempfile::tempdir().unwrap();
    write_png(&folder.path().join("mask.png"), [21, 21], |x, _| if x < 10 { 65535 } else { 0 });
    let stamp = |keys: &str| format!("[[stamps]]\nfile = 'mask.png'\n{keys}\n");
    let stamps = stamp("kind = 'paint'\nlayer = 'snow'") + &stamp("kind = 'plant'");
    fs::write(folder.path().join("w.toml"), format!("preset = 'plain'\nterrain.size = [201, 201]\n{stamps}")).unwrap();
    let world = open(folder.path(), "w.toml");
    let is_snow = |x: f64| world.recipe().layers[usize::from(world.layer_at(x, 77.0))].name == "snow";
    assert_eq!([5.0, 90.0, 100.0, 190.0].map(is_snow), [true, true, false, false]);
    assert!(world.objects([0, 0], [90, 200]).count() > 400 && world.objects([100, 0], [100, 200]).count() == 0);
}

#[test]
fn a_world_moves_with_its_files_and_a_changed_image_is_never_resumed_over() {
    let root = tempfile::tempdir().unwrap();
    let [first, second] = ["first", "second"].map(|name| root.path().join(name));
    fs::create_dir_all(first.join("art")).unwrap();
    write_png(&first.join("art/map.png"), [65, 65], code);
    run(root.path(), "import first/art/map.png --heights 0,100 -o first/worlds/w.toml");
    assert!(fs::read_to_string(first.join("worlds/w.toml")).unwrap().contains("file = \"../art/map.png\""));
    let export = "--format unity --tile 33 -o out";
    run(root.path(), &format!("export first/worlds/w.toml {export}"));
    fs::rename(&first, &second).unwrap();
    let before = contents(&root.path().join("out"));
    run(root.path(), &format!("export second/worlds/w.toml {export}"));
    assert!(contents(&root.path().join("out")) == before);

    write_png(&second.join("art/map.png"), [65, 65], |x, z| code(x, z) ^ u16::from(x == 9 && z == 9));
    assert!(refusal(root.path(), &format!("export second/worlds/w.toml {export}")).contains("--force"));
}

#[test]
fn a_wrong_file_gets_an_error_that_names_it_and_the_cure() {
    let folder = tempfile::tempdir().unwrap();
    write_png(&folder.path().join("map.png"), [64, 64], code);
    let whole = fs::read(folder.path().join("map.png")).unwrap();
    fs::write(folder.path().join("cut.png"), &whole[..whole.len() / 2]).unwrap();
    fs::write(folder.path().join("odd.r16"), [7; 60]).unwrap();
    fs::write(folder.path().join("notes.txt"), "hello").unwrap();
    fs::write(folder.path().join("lost.toml"), "[[stamps]]\nkind = 'heightmap'\nfile = 'lost.png'").unwrap();
    fs::write(folder.path().join("codes.toml"), "[[stamps]]\nkind = 'heightmap'\nfile = 'map.png'").unwrap();
    let before = contents(folder.path());
    for (arguments, expected) in [
        ("import gone.png -o w.toml", &["gone.png"][..]),
        ("import cut.png -o w.toml", &["cut.png"]),
        ("import odd.r16 -o w.toml", &["odd.r16", "--raw-size"]),
        ("import notes.txt -o w.toml", &["notes.txt", ".exr"]),
        ("import map.png --heights 0,1e6 -o w.toml", &["map.png", "--heights"]),
        ("import map.png --step 0 -o w.toml", &["--step"]),
        ("import map.png --step 60000 -o w.toml", &["map.png", "--step"]),
        ("import map.png -o lost.toml", &["--force"]),
        ("import map.png -o map.png --force", &["map.png"]),
        ("map map.png -o m.png", &["farland import map.png"]),
        ("map lost.toml -o m.png", &["line 3", "lost.png"]),
        ("map codes.toml -o m.png", &["heights = [0, 600]"]),
    ] {
        let error = refusal(folder.path(), arguments);
        assert!(expected.iter().all(|words| error.contains(words)), "{arguments}: {error}");
    }
    assert!(contents(folder.path()) == before);
}

#[test]
fn like_takes_a_worlds_layers_at_their_metres_and_none_of_its_ground() {
    let folder = tempfile::tempdir().unwrap();
    write_png(&folder.path().join("old.png"), [9, 9], |_, _| 60_000);
    write_png(&folder.path().join("new.png"), [65, 65], |x, _| x as u16 * 1000);
    run(folder.path(), "import old.png --step 8 --heights 0,500 -o old.toml");
    run(folder.path(), "import new.png --step 8 --heights 0,65.535 --like old.toml -o new.toml");
    assert!((open(folder.path(), "new.toml").height_at(32.0, 32.0) - 4.0).abs() < 0.001);

    run(folder.path(), "import new.png --step 64 --heights 0,65.535 --like wilds -o wild.toml");
    let [wilds, low] = [world("wilds", &[]), open(folder.path(), "wild.toml")];
    assert!(sample(&low, [0.0; 2], [32; 2], 128.0).heights().iter().all(|&height| height < 90.0));
    let forest_line = |world: &World, biome: usize| {
        let layers = &world.recipe().layers_by_biome()[biome];
        layers.iter().find(|layer| layer.name == "forest").unwrap().up_to.unwrap() * world.recipe().terrain.height
    };
    for biome in 0..wilds.recipe().biomes.len() {
        assert!((forest_line(&low, biome) / forest_line(&wilds, biome) - 1.0).abs() < 0.01);
    }
}

#[test]
fn flags_that_cannot_apply_are_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    write_png(&folder.path().join("map.png"), [9, 9], code);
    for (flags, cause) in
        [("--onto city", "flat city"), ("--onto hills --radius 0", "--radius"), ("--sea 9e4", "--sea")]
    {
        assert!(refusal(folder.path(), &format!("import map.png {flags} -o w.toml")).contains(cause), "{flags}");
    }
}
