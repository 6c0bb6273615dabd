//! The climate, the biomes that it gives, and what they do to the layers, the plants and the exports.

use std::collections::{BTreeSet, HashSet};

use farland::{ObjectKind, Recipe, Region, Sampler, World, glam::DVec2};

use crate::{readers, support::*};

/// Smooth, high hills, whose climate has no noise of its own.
const CALM: &str = r#"
preset = "plain"
terrain = { scale = 0.00003, octaves = 1, height = 4000 }
water.level = "none"
climate = { temperature = 25, temperature_range = 0, moisture = 0.5, moisture_range = 0, raggedness = 0 }
biomes = [{ name = "cold", temperature = 5 }, { name = "warm", temperature = 20 }]
"#;

/// Level ground with two biomes in patches of a few kilometres, each with its own colour and species.
const PATCHES: &str = r##"
preset = "plain"
terrain.height = 20
water.level = "none"
climate = { size = 3000, lapse = 0, moisture_range = 0, blend = 0 }
layers = [{ name = "low", up_to = 0.5, color = "#00ff00" }, { name = "High ground", color = "#0000ff", trees = 0.2, species = "palm" }]

[[biomes]]
name = "cold"
temperature = 10
layers.low = { up_to = -1 }
layers."High ground" = { color = "#ff0000", species = "birch" }

[[biomes]]
name = "warm"
temperature = 20.02
"##;

fn parsed(text: &str, overrides: &[&str]) -> World {
    World::new(Recipe::open_with("world.toml", overrides, |_| Ok(text.into())).unwrap()).unwrap()
}

fn scattered(seed: u64, count: usize, reach: f64) -> Vec<[f64; 2]> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| [0; 2].map(|_| ((random.f64() * 2.0 - 1.0) * reach).round())).collect()
}

fn mean(numbers: impl Iterator<Item = f32>) -> f32 {
    let numbers: Vec<f32> = numbers.collect();
    assert!(numbers.len() > 20);
    numbers.iter().sum::<f32>() / numbers.len() as f32
}

#[test]
fn any_262_km_of_wilds_holds_six_biomes() {
    for seed in [1, 2, 3, 77, 123_456] {
        let world = world("wilds", &[&format!("seed={seed}")]);
        let region = Region { origin: [-131_072.0; 2], size: [128; 2], step: 2048.0 };
        let samples = Sampler::on_cpu(&world).sample(&region).unwrap();
        let sea = world.water_level().unwrap() as f32;
        let on_land = samples.biomes().into_iter().zip(samples.heights()).filter(|&(_, height)| height > sea);
        let on_land: Vec<u8> = on_land.map(|(biome, _)| biome).collect();
        // A biome counts from 200 km2.
        let is_present = |&biome: &u8| on_land.iter().filter(|&&found| found == biome).count() >= 48;
        let present = (0..16).filter(is_present).count();
        assert!(present >= 6, "seed {seed} has {present}");
    }
}

#[test]
fn a_place_has_one_biome_at_every_step_on_both_processors() {
    let world = world("wilds", &["seed=4", "climate.size=4000"]);
    let mut seen = BTreeSet::new();
    for mut sampler in [Sampler::on_cpu(&world), Sampler::new(&GPU, &world).unwrap()] {
        for step in [0.5, 1.0, 7.0, 32.0, 100.0, 1024.0, 8192.0] {
            let region = Region { origin: [-1234.5, 987.0], size: [23, 19], step };
            let biomes = sampler.sample(&region).unwrap().biomes();
            let places: Vec<[f64; 2]> = points(&region).map(Into::into).collect();
            assert_eq!(biomes, world.biomes_at(&places), "at a step of {step}");
            assert!(places.iter().zip(&biomes).all(|([x, z], &biome)| world.biome_at(*x, *z) == Some(biome)));
            seen.extend(biomes);
        }
    }
    assert!(seen.len() >= 5);
}

#[test]
fn both_processors_agree_where_biomes_meet() {
    for world in [parsed(PATCHES, &["climate.blend=2"]), world("wilds", &["climate.size=2000"])] {
        let region = Region { origin: [-2000.0, -1500.0], size: [140, 90], step: 29.0 };
        let [cpu, gpu] = [Sampler::on_cpu(&world), Sampler::new(&GPU, &world).unwrap()].map(|mut sampler| {
            sampler.weights = true;
            sampler.sample(&region).unwrap()
        });
        assert!(cpu.biomes().iter().collect::<HashSet<_>>().len() > 1);
        assert!(cpu.layers() == gpu.layers() && cpu.weights() == gpu.weights());
        assert_equals_queries(&gpu, &world);
    }
}

#[test]
fn it_is_colder_by_the_lapse_and_the_nearest_biome_wins() {
    let world = parsed(CALM, &["climate.rain_shadow=0"]);
    let mut seen = BTreeSet::new();
    for [x, z] in scattered(1, 400, 90_000.0) {
        let climate = world.climate_at(x, z).unwrap();
        let expected = 25.0 - 6.5 * world.height_at(x, z) / 1000.0;
        assert!((climate.temperature - expected).abs() < 0.3, "{climate:?}, not {expected} degrees");
        assert!((expected - 12.5).abs() < 0.3 || climate.biome == u8::from(expected > 12.5));
        assert!((expected - 12.5).abs() < 1.2 || climate.share == 0.0);
        seen.insert((climate.biome, climate.share > 0.0));
    }
    assert_eq!(seen.len(), 4);
}

#[test]
fn slopes_that_face_the_wind_are_wet_and_their_lee_is_dry() {
    for (wind, from) in [(270, DVec2::NEG_X), (90, DVec2::X), (0, DVec2::NEG_Y)] {
        let world = parsed(CALM, &[&format!("climate.wind={wind}")]);
        let climb = |at: DVec2| world.height_at(at.x, at.y) - world.height_at(at.x + from.x * 8e3, at.y + from.y * 8e3);
        let places = scattered(2, 600, 90_000.0).into_iter().map(DVec2::from);
        let [windward, lee] = [1.0, -1.0].map(|sign| {
            let on_slopes = places.clone().filter(|&at| climb(at) * sign > 400.0);
            mean(on_slopes.map(|at| world.climate_at(at.x, at.y).unwrap().moisture))
        });
        assert!(windward > 0.53 && lee < 0.42, "from {wind}: {windward} and {lee}");
    }
}

#[test]
fn the_sea_and_rivers_wet_the_land_beside_them() {
    let calm = ["climate.moisture_range=0", "climate.rain_shadow=0", "climate.raggedness=0"];
    let coast = parsed(CALM, &["water.level=0.45", calm[1]]);
    let moisture_between = |low: f32, high: f32| {
        let places = scattered(3, 2000, 90_000.0).into_iter();
        let found = places.filter(|&[x, z]| (low..high).contains(&(coast.height_at(x, z) - 1800.0)));
        mean(found.map(|[x, z]| coast.climate_at(x, z).unwrap().moisture))
    };
    assert!(moisture_between(0.0, 60.0) > moisture_between(450.0, 3000.0) + 0.05);

    let wilds = world("wilds", &calm);
    let region = Region { origin: [-80_000.0; 2], size: [160; 2], step: 1024.0 };
    let on_rivers = wilds.rivers(&region).unwrap().flat_map(|river| river.points);
    let on_rivers = on_rivers.filter(|point| point.flow > 300.0 && point.height > 300.0);
    let by_rivers = mean(on_rivers.map(|point| wilds.climate_at(point.column[0], point.column[1]).unwrap().moisture));
    let heights = Sampler::on_cpu(&wilds).sample(&region).unwrap().heights();
    let uplands = points(&region).zip(heights).filter(|&(_, height)| height > 1200.0);
    let elsewhere = mean(uplands.map(|((x, z), _)| wilds.climate_at(x, z).unwrap().moisture));
    assert!(by_rivers > elsewhere + 0.04, "{by_rivers} and {elsewhere}");
}

#[test]
fn a_biome_that_erodes_more_has_lower_land() {
    let relief = |erosion: f64| {
        let world = world("wilds", &[&format!("biomes=[{{erosion={erosion}}}]")]);
        let region = Region { origin: [-50_000.0; 2], size: [100; 2], step: 1024.0 };
        let sea = world.water_level().unwrap() as f32;
        mean(
            Sampler::on_cpu(&world)
                .sample(&region)
                .unwrap()
                .heights()
                .into_iter()
                .map(|height| (height - sea).max(0.0)),
        )
    };
    assert!(relief(2.5) < 0.75 * relief(1.0));
}

#[test]
fn each_biome_has_its_own_rules_and_species() {
    let world = parsed(PATCHES, &[]);
    let mut seen = BTreeSet::new();
    for [x, z] in scattered(4, 500, 9000.0) {
        let biome = world.biome_at(x, z).unwrap();
        let is_low = biome == 1 && world.height_at(x, z) <= 10.0;
        assert_eq!(world.layer_at(x, z), u8::from(!is_low), "at {x}, {z}");
        seen.insert((biome, is_low));
    }
    assert_eq!(seen.len(), 3);

    let objects: Vec<_> = world.objects([-9000, 0], [18_000, 8]).collect();
    for object in &objects {
        let [x, z] = object.column.map(|column| column as f64);
        assert_eq!(object.kind, [ObjectKind::Birch, ObjectKind::Palm][usize::from(world.biome_at(x, z).unwrap())]);
    }
    assert_eq!(objects.iter().map(|object| object.kind).collect::<HashSet<_>>().len(), 2);
}

#[test]
fn clumps_leave_clearings_and_about_as_many_trees() {
    let counts = |clumps: f64| -> Vec<usize> {
        let world = world("plain", &["water.level=none", &format!("layers=[{{trees=0.3,clumps={clumps}}}]")]);
        (0..400).map(|square| world.objects([square % 20 * 64, square / 20 * 64], [32; 2]).count()).collect()
    };
    let clearings = |counts: &[usize]| counts.iter().filter(|&&count| count < 5).count();
    let [even, clumped] = [0.0, 1.0].map(counts);
    assert!(clearings(&even) == 0 && clearings(&clumped) > 40);
    let expected = 400.0 * 64.0 * 0.3;
    for total in [even, clumped].map(|counts| counts.iter().sum::<usize>() as f64) {
        assert!((total / expected - 1.0).abs() < 0.25, "{total}");
    }
}

#[test]
fn maps_and_every_export_have_the_biomes() {
    let world = parsed(PATCHES, &[]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.toml");
    std::fs::write(&path, PATCHES).unwrap();
    let crosses =
        |x: &f64| world.biome_at(*x, 0.0) != world.biome_at(x + 60.0, 0.0) && world.layer_at(x + 60.0, 0.0) == 1;
    let west = (0..2000).map(|step| f64::from(step) * 20.0).find(crosses).unwrap();
    let export = |format: &str, side: u32| {
        let (files, meta) = exported(&format!("{} --format {format} --origin {west},0 --size {side}", path.display()));
        assert_eq!(meta["biomes"], serde_json::json!(["cold", "warm"]));
        files
    };
    let biomes = |side: u32| -> Vec<u8> {
        points(&Region::new([west, 0.0], [side; 2])).map(|(x, z)| world.biome_at(x, z).unwrap()).collect()
    };
    assert_eq!(readers::npy::<u8>(&export("npy", 64)["biomes.npy"], "|u1", [64; 2]), biomes(64));
    for format in ["unreal", "godot", "glb", "vox"] {
        assert_eq!(readers::png(&export(format, 64)["biomes.png"]).1, biomes(64), "{format}");
    }
    assert_eq!(readers::png(&export("unity", 65)["biomes.png"]).1.iter().collect::<HashSet<_>>().len(), 2);

    let color_at = |(x, z): (f64, f64)| match (world.biome_at(x, z), world.layer_at(x, z)) {
        (Some(0), _) => [255, 0, 0],
        (_, 0) => [0, 255, 0],
        _ => [0, 0, 255],
    };
    let colors: Vec<[u8; 3]> = points(&Region::new([west, 0.0], [64; 2])).map(color_at).collect();
    assert_eq!(readers::png(&export("unreal", 64)["color.png"]).1, colors.as_flattened());
    let in_vox: HashSet<[u8; 3]> = readers::vox(&export("vox", 64)["world.vox"]).iter().map(|voxel| voxel.1).collect();
    assert_eq!(in_vox, colors.iter().copied().collect());
    let materials: HashSet<String> =
        readers::Glb::new(&export("glb", 64)["world.glb"]).triangles("ground").into_iter().map(|face| face.0).collect();
    assert!(["cold", "warm"].iter().all(|biome| materials.iter().any(|name| name.contains(biome))), "{materials:?}");

    let map = Sampler::on_cpu(&world).map(&Region::new([west, 0.0], [64; 2])).unwrap();
    assert!(
        map.pixels.iter().zip(&colors).all(|(pixel, color)| pixel.map(|part| part > 0) == color.map(|part| part > 0))
    );
}

#[test]
fn biomes_are_edited_and_saved_as_any_table() {
    let mut recipe = Recipe::parse(PATCHES).unwrap();
    assert_eq!(Recipe::parse(&recipe.to_toml()).unwrap(), recipe);
    assert_eq!(recipe.update_toml(PATCHES).unwrap().replace("version = 2\n", ""), PATCHES);

    let mut wanted = recipe.layers[0].clone();
    wanted.rocks = 0.5;
    recipe.biomes[1].layers.set(&recipe.layers[0], &wanted);
    recipe.biomes[0].moisture = 0.25;
    assert_eq!(Recipe::parse(&recipe.update_toml(PATCHES).unwrap()).unwrap(), recipe);
    let by_flags = parsed(PATCHES, &["biomes.warm.layers.low.rocks=0.5", "biomes.0.moisture=0.25"]);
    assert_eq!(by_flags.recipe(), &recipe);
}

#[test]
fn a_layer_with_any_name_keeps_its_biomes_settings() {
    for name in ["", "misc.", "Wet-Sand 2"] {
        let renamed = parsed(PATCHES, &[&format!("layers.low.name='{name}'")]);
        let saved = Recipe::parse(&renamed.recipe().to_toml()).unwrap();
        assert!(saved.layers[0].name == name && saved.layers_by_biome()[0][0].up_to == Some(-1.0), "{name}");
    }
    let twins = Recipe::parse(&PATCHES.replace("name = \"low\"", "name = \"high GROUND\""));
    assert!(twins.unwrap_err().to_string().contains("layers.1.name"));
}

#[test]
fn mistakes_in_biomes_are_named() {
    for (from, to, expected) in [
        ("layers.low =", "layers.lwo =", "low"),
        ("{ up_to = -1 }", "{ up_too = -1 }", "up_to"),
        ("{ up_to = -1 }", "{ trees = 3 }", "out of range"),
        ("\"birch\"", "\"oak\"", "conifer"),
        ("temperature = 10", "temperature = 100", "biomes.0.temperature"),
    ] {
        let problem = Recipe::parse(&PATCHES.replace(from, to)).and_then(World::new).err().unwrap().to_string();
        assert!(problem.contains(expected) && problem.contains("line 1"), "{problem}");
    }
}
