//! Stamps: what each kind does, and that every way of asking agrees.

use std::fs;

use farland::{
    Brush, Dab, Photographer, Quality, Recipe, Region, Sampler, Shot, Style, World,
    glam::DVec2,
    recipe::{Stamp, StampKind},
};

use crate::{readers, support::*};

const VILLAGE: &str = "kind = 'flatten', at = [500, 300], radius = 120, falloff = 60, height = 85";

fn distance((x, z): (f64, f64), to: [f64; 2]) -> f64 {
    DVec2::new(x, z).distance(to.into())
}

#[test]
fn flatten_and_raise_have_their_full_effect_within_the_radius_and_none_beyond_the_falloff() {
    let region = Region { origin: [290.0, 90.0], size: [60, 60], step: 7.0 };
    for preset in ["hills", "plain", "wilds"] {
        let bare = world(preset, &[]);
        let flat = stamped(preset, &[VILLAGE]);
        let sunk = stamped(preset, &["kind = 'raise', at = [500, 300], radius = 120, falloff = 60, height = -30"]);
        for point @ (x, z) in points(&region) {
            let [before, level, lowered] = [&bare, &flat, &sunk].map(|world| f64::from(world.height_at(x, z)));
            let t = ((distance(point, [500.0, 300.0]) - 120.0) / 60.0).clamp(0.0, 1.0);
            let share = 1.0 - (3.0 * t * t - 2.0 * t * t * t);
            let tolerance = if t == 1.0 { 0.0 } else { 0.004 };
            assert!((level - (before + (85.0 - before) * share)).abs() <= tolerance, "{preset} {point:?}: {level}");
            assert!((lowered - (before - 30.0 * share)).abs() <= tolerance, "{preset} {point:?}: {lowered}");
        }
    }
}

#[test]
fn stamps_apply_in_order_and_along_paths() {
    let ridge = "kind = 'raise', path = [[400, 300], [500, 300], [500, 900]], radius = 5, falloff = 0, height = 10";
    let heights = |world: World| {
        [(450.0, 304.0), (450.0, 306.0), (504.0, 380.0), (396.0, 304.0)].map(|(x, z)| world.height_at(x, z).round())
    };
    assert_eq!(heights(stamped("hills", &[VILLAGE, ridge])), [95.0, 85.0, 95.0, 85.0]);
    assert_eq!(heights(stamped("hills", &[ridge, VILLAGE])), [85.0; 4]);
}

#[test]
fn paint_clearing_and_planting_reach_layers_weights_and_objects() {
    let trees = |world: &World| world.objects([450, 250], [100, 100]).count();
    let bare = stamped("hills", &[VILLAGE]);
    let rock = bare.recipe().layers.iter().position(|layer| layer.name == "rock").unwrap();
    let painted =
        stamped("hills", &[VILLAGE, "kind = 'paint', layer = 'Rock', at = [500, 300], radius = 20, falloff = 20"]);
    assert_eq!([0.0, 29.0, 31.0].map(|x| usize::from(painted.layer_at(500.0 + x, 300.0)) == rock), [true, true, false]);
    // A quarter of the way out, 255 x (1 - 3/16 + 2/64).
    assert_eq!([0.0, 25.0, 41.0].map(|x| painted.weights_at(500.0 + x, 300.0)[rock]), [255, 215, 0]);

    let high = VILLAGE.replace("85", "260");
    let count = |keys: &str| trees(&stamped("hills", &[&high, &format!("at = [500, 300], radius = 80, {keys}")]));
    let [wild, cleared, planted] = ["kind = 'clear', strength = 0", "kind = 'clear'", "kind = 'plant'"].map(count);
    // Half of the 625 sites.
    assert!(wild > 10 && cleared == 0 && (280..400).contains(&planted), "{wild} {cleared} {planted}");
    let sown = stamped("plain", &[&high, "kind = 'plant', at = [500, 300], radius = 80"]);
    assert!(trees(&stamped("plain", &[&high])) == 0 && trees(&sown) > 250);
}

#[test]
fn a_lake_holds_its_water_in_queries_exports_and_the_picture() {
    let lake = "kind = 'lake', at = [64, 64], radius = 40, falloff = 20, height = 700, depth = 6";
    for preset in ["hills", "wilds"] {
        let world = stamped(preset, &[lake]);
        assert!(
            (world.water_at(64.0, 64.0).unwrap() - 700.0).abs() < 0.01
                && (world.height_at(64.0, 64.0) - 694.0).abs() < 0.01
        );
        for turn in 0..60 {
            let rim = DVec2::from_angle(f64::from(turn)) * 39.5 + 64.0;
            assert!(world.height_at(rim.x, rim.y) > 700.3 && world.water_at(rim.x, rim.y).is_none());
        }
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("w.toml"), world.recipe().to_toml()).unwrap();
        let (files, _) = exported(&format!("{} --format npy --size 129", folder.path().join("w.toml").display()));
        let water: Vec<f32> = readers::npy(&files["water.npy"], "<f4", [129; 2]);
        let wet = water.iter().filter(|&&level| level > 699.0).count() as f64;
        assert!((28.8..38.0).contains(&(wet / std::f64::consts::PI).sqrt()), "{preset}: {wet}");

        for style in [Style::Smooth, Style::Blocks] {
            let settings = low(&world).with_style(style).with_view_distance(600.0);
            let shot = Shot::new(&world, camera([64.0, 760.0, 64.0], 0.0, -90.0), [32, 32], &settings);
            let [red, green, blue] = Photographer::new(&GPU).take(&shot).unwrap().pixels[16 * 32 + 16];
            assert!(blue > red + 25 && blue + 10 > green, "{preset} {style:?}: {red} {green} {blue}");
        }
    }
}

fn random_edits(preset: &str, random: &mut fastrand::Rng, around: [f64; 2]) -> World {
    let mut recipe = Recipe::preset(preset).unwrap();
    let mut place = || around.map(|middle| middle + random.f64() * 120.0 - 60.0);
    let places: Vec<[f64; 2]> = (0..40).map(|_| place()).collect();
    for (index, kind) in StampKind::NAMES[..6].iter().cycle().take(12).enumerate() {
        let mut stamp = Stamp::disc(kind.parse().unwrap(), places[index], random.f64() * 25.0, random.f64() * 25.0);
        stamp.height = stamp.uses("height").then(|| (random.f64() * 3.0 - 0.5) * recipe.terrain.height);
        if stamp.kind == StampKind::Paint {
            stamp.layer = recipe.layers[random.usize(..recipe.layers.len())].name.clone();
        }
        if index >= 6 {
            stamp.path = vec![stamp.at.take().unwrap(), places[index + 6], places[index + 12]];
        }
        recipe.stamps.push(stamp);
    }
    let dab = |(brush, &at): (&&str, &[f64; 2])| {
        let dab = Dab::new(brush.parse().unwrap(), at, 4.0 + random.f64() * 70.0).with_strength(random.f64());
        dab.with_height(random.f64() * 50.0).with_layer(random.usize(..recipe.layers.len()))
    };
    let dabs: Vec<Dab> = Brush::NAMES.iter().cycle().zip(&places[26..]).map(dab).collect();
    brushed(&World::new(recipe).unwrap(), &dabs)
}

#[test]
fn edited_worlds_agree_between_the_gpu_the_cpu_queries_and_any_tiling() {
    let mut random = fastrand::Rng::with_seed(18);
    for (preset, around) in [
        ("hills", [-64.0, -32.0]),
        ("plain", [1e9, -1e9]),
        ("wilds", [0.0, 0.0]),
        ("hill-city", [700.0, 90.0]),
        ("unity-blocks", [9.0, 9.0]),
    ] {
        let world = random_edits(preset, &mut random, around);
        for step in [1.0, 2.75] {
            let region = Region { origin: around.map(|middle| middle - 33.0 * step), size: [67, 61], step };
            let mut cpu = Sampler::on_cpu(&world);
            cpu.weights = true;
            let [whole, on_gpu] = [cpu.sample(&region).unwrap(), sample(&world, region.origin, region.size, step)];
            assert!(whole.heights() == on_gpu.heights() && whole.layers() == on_gpu.layers(), "{preset} at {step}");
            assert_equals_queries(&whole, &world);
            assert!(
                whole
                    .weights()
                    .iter()
                    .all(|weights| weights.iter().map(|&weight| u32::from(weight)).sum::<u32>() == 255)
            );
            for (_, tile) in region.tiles([29, 23]) {
                assert_equals_queries(&cpu.sample(&tile).unwrap(), &world);
            }
        }
    }
}

#[test]
fn edits_above_the_worlds_height_widen_the_range_and_leave_other_land_alone() {
    let spire = "stamps=[{kind='raise',at=[16,16],radius=3,falloff=9,height=5000},{kind='flatten',at=[4,28],radius=2,falloff=0,height=-900}]";
    let (files, meta) = exported(&format!("hills --format unity --size 33 --set {spire}"));
    let [low, high] = ["height_min_m", "height_max_m"].map(|key| meta[key].as_f64().unwrap());
    let bare = world("hills", &[]);
    let metres = |x: usize, z: usize| {
        let code = u16::from_le_bytes(files["heights.raw"].as_chunks().0[(32 - z) * 33 + x]);
        low + f64::from(code) / 65535.0 * (high - low)
    };
    assert!(
        (metres(16, 16) - f64::from(bare.height_at(16.0, 16.0)) - 5000.0).abs() < 0.1
            && (metres(4, 28) + 900.0).abs() < 0.1
    );
    let region = Region::new([40.0, 0.0], [64, 64]);
    assert!(
        sample(&world("hills", &[spire]), region.origin, region.size, 1.0).heights()
            == sample(&bare, region.origin, region.size, 1.0).heights()
    );
}

#[test]
fn rivers_go_round_a_mountain_that_comes_before_drainage_and_not_one_that_comes_after() {
    for (preset, radius, height) in [("wilds", 900.0, 600.0), ("wild-island", 260.0, 200.0)] {
        let bare = world(preset, &[]);
        let around = Region { origin: [-1500.0; 2], size: [100; 2], step: 30.0 };
        let inland = |point: &farland::RiverPoint| point.height > bare.water_level().unwrap() + 10.0;
        let all_points = |world: &World, region: &Region| {
            world.rivers(region).unwrap().flat_map(|river| river.points).collect::<Vec<_>>()
        };
        let widest =
            all_points(&bare, &around).into_iter().filter(inland).max_by(|a, b| a.width.total_cmp(&b.width)).unwrap();
        let [x, z] = widest.column;
        let stamp = format!("kind = 'raise', at = [{x}, {z}], radius = 0, falloff = {radius}, height = {height}");
        let [before, after] =
            [", before_drainage = true", ""].map(|more| stamped(preset, &[&format!("{stamp}{more}")]));
        assert!(
            (f64::from(after.height_at(x, z) - bare.height_at(x, z)) - height).abs() < 0.01
                && after.water_at(x, z).is_none()
        );

        let near = Region { origin: [x - radius, z - radius], size: [65; 2], step: radius / 32.0 };
        let is_on_it = |point: &farland::RiverPoint| distance(point.column.into(), [x, z]) < radius * 0.4;
        assert!(
            all_points(&before, &near)
                .iter()
                .filter(|point| is_on_it(point))
                .all(|point| point.width < widest.width / 2.0),
            "{preset}"
        );
        let ring = (0..32).map(|turn| DVec2::from_angle(f64::from(turn) * 0.196) * radius * 1.1 + DVec2::new(x, z));
        let foot = ring.map(|at| f64::from(before.height_at(at.x, at.y))).sum::<f64>() / 32.0;
        let summit = points(&near)
            .filter(|&point| distance(point, [x, z]) < radius / 3.0)
            .map(|(x, z)| before.height_at(x, z))
            .fold(0.0, f32::max);
        let rise = (f64::from(summit) - foot) / height;
        assert!((0.4..1.7).contains(&rise), "{preset}: {rise}");
    }
}

#[test]
fn a_changed_stamp_makes_only_its_own_chunks_again() {
    for (preset, style) in [("hills", Style::Blocks), ("wilds", Style::Blocks), ("mountains", Style::Smooth)] {
        let ground = f64::from(world(preset, &[]).height_at(0.0, -300.0));
        let hill = |x: i32| format!("kind = 'raise', at = [{x}, -300], radius = 10, falloff = 30, height = 60");
        let paint = "kind = 'paint', layer = 'rock', at = [0, -300], radius = 40";
        let [before, after] = [0, 25].map(|x| stamped(preset, &[paint, &hill(x)]));
        let settings =
            low(&before).with_style(style).with_quality(Quality::Medium).with_view_distance(3000.0).with_detail(2.0);
        let take = |photographer: &mut Photographer, world: &World| {
            let shot = Shot::new(world, camera([0.0, ground + 400.0, 0.0], 0.0, -50.0), [160, 90], &settings);
            (photographer.take(&shot).unwrap(), photographer.stats().unwrap().chunks_uploaded)
        };
        let mut photographer = Photographer::new(&GPU);
        let (old_image, first) = take(&mut photographer, &before);
        let (new_image, both) = take(&mut photographer, &after);
        assert!(
            differing_pixels(&old_image, &new_image, 8) > 20 && both - first < first / 2,
            "{preset}: {first} {both}"
        );
        assert_eq!(differing_pixels(&new_image, &take(&mut Photographer::new(&GPU), &after).0, 0), 0, "{preset}");
    }
}

#[test]
fn paint_and_plants_are_drawn_where_the_queries_have_them() {
    for style in [Style::Smooth, Style::Blocks] {
        let picture = |more: &str| {
            let tables =
                format!("stamps=[{{ {} }}, {{ at = [500, 300], radius = 100, {more} }}]", VILLAGE.replace("85", "260"));
            let world = world("hills", &["layers.snow.color=#ff00ff", &tables]);
            let settings = low(&world).with_style(style).with_quality(Quality::Medium).with_view_distance(500.0);
            Photographer::new(&GPU)
                .take(&Shot::new(&world, camera([500.0, 330.0, 300.0], 0.0, -90.0), [64, 64], &settings))
                .unwrap()
        };
        let [painted, cleared, planted] =
            ["kind = 'paint', layer = 'snow'", "kind = 'clear'", "kind = 'plant'"].map(picture);
        let magenta =
            |image: &farland::Image| image.pixels.iter().filter(|[red, green, blue]| red.min(blue) > green).count();
        assert!(magenta(&painted) > 64 * 64 * 9 / 10 && magenta(&cleared) == 0, "{style:?}");
        assert!(differing_pixels(&cleared, &planted, 12) > 64 * 64 / 3, "{style:?}");
    }
}

#[test]
fn wrong_stamps_are_refused_with_their_line_and_their_cure() {
    for (keys, expected) in [
        ("kind = 'flatten'\nat = [0, 0]", "line 2: stamps.0: a flatten stamp needs a `height`"),
        ("kind = 'raise'\nheight = 3", "say where it lies"),
        ("kind = 'clear'\nat = [0, 0]\nheight = 3", "line 5: stamps.0.height: means nothing to this clear stamp"),
        ("kind = 'paint'\nat = [0, 0]\nlayer = 'lava'", "`lava` is not a layer; the world has"),
        ("kind = 'clear'\nat = [0, 0]\nraduis = 3", "did you mean `radius`?"),
        ("kind = 'clear'\nat = [0, 0]\nradius = -1", "stamps.0.radius: -1 is out of range"),
        ("kind = 'clear'\nat = [nan, 0]", "stamps.0.at: NaN is out of range"),
        ("kind = 'dig'", "`dig` is not one of flatten"),
        ("kind = 'heightmap'\nat = [0, 0]", "needs a `file`"),
        ("kind = 'raise'\nat = [0, 0]\nheight = 29900", "the limit is 30000 m"),
    ] {
        let error = Recipe::parse(&format!("preset = 'hills'\n[[stamps]]\n{keys}")).and_then(World::new).err().unwrap();
        assert!(error.is_input() && error.to_string().contains(expected), "{keys}: {error}");
    }
}

#[test]
fn stamps_survive_saving_with_their_comments_and_by_the_thousand() {
    let text = "version = 1\n\n# the well\n[[stamps]]\nkind = 'clear'\nat = [1, 2]\n\n# the mill\n[[stamps]]\nkind = 'clear' # by hand\nat = [3, 4]\n";
    let mut recipe = Recipe::parse(text).unwrap();
    recipe.stamps.remove(0);
    let updated = recipe.update_toml(text).unwrap();
    assert!(
        updated.contains("# the mill") && updated.contains("# by hand") && !updated.contains("# the well"),
        "{updated}"
    );
    assert_eq!(Recipe::parse(&updated).unwrap(), recipe);

    recipe
        .stamps
        .extend((0..3000).map(|index| Stamp::disc(StampKind::Plant, [f64::from(index) * 90.5, -7.0], 20.0, 0.0)));
    recipe.stamps[7].name = "\"the\" wood\n[[stamps]]".into();
    for text in [recipe.to_toml(), recipe.update_toml(&updated).unwrap()] {
        assert!(Recipe::parse(&text).unwrap() == recipe);
    }
}

#[test]
fn a_lake_sinks_with_later_stamps_and_dries_under_them() {
    let lake = "kind = 'lake', at = [0, 0], radius = 40, falloff = 20, height = 700, depth = 6";
    let sunk = stamped("hills", &[lake, "kind = 'raise', at = [0, 0], radius = 100, height = -200"]);
    assert!((sunk.water_at(0.0, 0.0).unwrap() - 500.0).abs() < 0.01);
    let filled = stamped("hills", &[lake, "kind = 'flatten', at = [0, 0], radius = 100, height = 300"]);
    assert_eq!(filled.water_at(0.0, 0.0), None);
}

#[test]
fn mounds_that_lie_apart_do_not_add_up_under_a_wide_stamp() {
    let mound = |x: u32| format!("kind = 'raise', at = [{}, 0], radius = 5, falloff = 5, height = 100", x * 50);
    let mut stamps: Vec<String> = (0..400).map(mound).collect();
    stamps.push("kind = 'raise', at = [0, 0], radius = 30000, height = 7".into());
    let raised = stamped("hills", &stamps.iter().map(String::as_str).collect::<Vec<_>>());
    assert!((raised.height_at(50.0, 0.0) - world("hills", &[]).height_at(50.0, 0.0) - 107.0).abs() < 0.01);
}
