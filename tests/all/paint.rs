//! Layers by slope and by water, and the species of trees.

use farland::{ObjectKind, Region, Sampler, World, recipe::PRESETS};

use crate::support::*;

/// The layer and the steepness in degrees of each inner sample of a square at 1 m, by central differences.
fn slopes(world: &World, origin: [f64; 2], side: usize) -> Vec<(u8, f64)> {
    let samples = Sampler::on_cpu(world).sample(&Region::new(origin, [side as u32; 2])).unwrap();
    let heights = samples.heights();
    let layers = samples.layers();
    let inner = (1..side - 1).flat_map(|z| (1..side - 1).map(move |x| z * side + x));
    let rise = |at: usize, stride: usize| f64::from(heights[at + stride] - heights[at - stride]) / 2.0;
    inner.map(|at| (layers[at], rise(at, 1).hypot(rise(at, side)).atan().to_degrees())).collect()
}

#[test]
fn no_preset_paints_a_layer_on_ground_that_is_too_steep_for_it() {
    for (preset, _) in PRESETS {
        for seed in ["seed=1", "seed=22", "seed=333"] {
            let world = world(preset, &[seed]);
            let layers = &world.recipe().layers;
            let found = [[-900.0, 300.0], [100.0, -150.0]].map(|origin| slopes(&world, origin, 200)).concat();
            let too_steep = found.iter().filter(|(layer, slope)| *slope > layers[usize::from(*layer)].max_slope + 1.0);
            assert_eq!(too_steep.count(), 0, "{preset} with {seed}");
        }
    }
}

#[test]
fn layers_part_at_the_slope_of_the_finished_ground_and_version_1_keeps_its_estimate() {
    let wrong_share = |preset: &str, version: &str| {
        let world = world(preset, &[version, "layers=[{max_slope=35}, {}]", "terrain.blend=0"]);
        let found = slopes(&world, [400.0, -200.0], 400);
        assert!([0, 1].iter().all(|wanted| found.iter().any(|(layer, _)| layer == wanted)), "{preset}");
        let is_wrong = |(layer, slope): &&(u8, f64)| (slope - 35.0).abs() > 0.5 && (*slope > 35.0) != (*layer == 1);
        found.iter().filter(is_wrong).count() as f64 / found.len() as f64
    };
    for preset in ["island", "hill-city"] {
        assert_eq!(wrong_share(preset, "version=2"), 0.0, "{preset}");
        assert!(wrong_share(preset, "version=1") > 0.005, "{preset}");
    }
}

#[test]
fn no_tree_stands_on_a_cliff() {
    let world = world("island", &[]);
    let trees: Vec<_> = world
        .objects([-600; 2], [1200; 2])
        .filter(|object| ![ObjectKind::Rock, ObjectKind::Shrub].contains(&object.kind))
        .collect();
    let steepness = |[x, z]: [f64; 2]| {
        let rise =
            |dx: f64, dz: f64| f64::from(world.height_at(x + dx, z + dz) - world.height_at(x - dx, z - dz)) / 2.0;
        rise(1.0, 0.0).hypot(rise(0.0, 1.0)).atan().to_degrees()
    };
    let steepest = trees.iter().map(|tree| steepness(tree.column.map(|along| along as f64))).fold(0.0, f64::max);
    assert!(trees.len() > 1000 && (45.0..52.0).contains(&steepest), "{} trees, up to {steepest}", trees.len());
}

#[test]
fn raising_the_sea_keeps_the_beach() {
    for level in ["water.level=0.15", "water.level=0.3"] {
        let world = world("hills", &[level, "terrain.blend=0"]);
        let samples = sample(&world, [-20_000.0; 2], [300; 2], 131.0);
        let sea = world.water_level().unwrap();
        let above_sea = samples.heights().into_iter().map(|height| f64::from(height) - sea);
        let near_shore: Vec<_> =
            above_sea.zip(samples.layers()).filter(|(above, _)| (0.0..9.0).contains(above)).collect();
        assert!(near_shore.len() > 100);
        for (above, layer) in near_shore.into_iter().filter(|(above, _)| (above - 2.2).abs() > 0.01) {
            assert_eq!(layer == 0, above < 2.2, "{above} m above the sea with {level}");
        }
    }
}

#[test]
fn species_follow_their_settings_and_not_the_colours() {
    let conifer_share = |layer: &str| {
        let world = world("plain", &["water.level=none", &format!("layers=[{{trees=0.5, {layer}}}]")]);
        let kinds: Vec<_> = world.objects([0; 2], [900; 2]).map(|object| object.kind).collect();
        kinds.iter().filter(|&&kind| kind == ObjectKind::Conifer).count() as f64 / kinds.len() as f64
    };
    assert_eq!(conifer_share("species='conifer'"), 1.0);
    assert_eq!(conifer_share("species='broadleaf'"), 0.0);
    assert_eq!(conifer_share("color='#ffffff'"), conifer_share("color='#306030'"));
    // The value is about a half.
    assert!((0.35..0.65).contains(&conifer_share("conifer_line=1")));
    assert!((0.07..0.18).contains(&conifer_share("conifer_line=4")));
}
