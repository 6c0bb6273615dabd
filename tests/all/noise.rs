//! The generator: known answers, the GPU against the twin, and how the noise looks.

use std::collections::HashSet;

use farland::{Region, Sampler, Style, World, glam::DVec3};

use crate::support::*;

#[test]
fn unity_blocks_gives_the_tutorials_rows() {
    for (seed, row) in
        [("seed=1", [6, 7, 8, 8, 8, 7, 6, 5, 4, 4, 4, 4]), ("seed=10000000", [7, 7, 6, 5, 4, 3, 3, 2, 2, 2, 2, 2])]
    {
        assert_eq!(sample(&world("unity-blocks", &[seed]), [0.0, 3.0], [12, 1], 1.0).block_heights(), row);
    }
}

#[test]
fn unitys_noise_has_its_known_values_its_mirror_and_its_period() {
    let noise = world("unity-blocks", &["seed=0", "terrain.height=1"]);
    for ((x, z), expected) in
        [((-11.0, -11.0), 0.5979248), ((11.0, 2571.0), 0.5979248), ((30.0, -70.0), 0.4652731), ((0.0, 0.0), 0.4652731)]
    {
        assert!((noise.height_at(x, z) - expected).abs() < 4e-5, "at {x}, {z}");
    }
}

#[test]
fn unity_terrain_gives_the_tutorials_heights_and_layer_shares() {
    let samples = sample(&world("unity-terrain", &[]), [0.0; 2], [4096; 2], 1.0);
    let heights = samples.heights();
    let layers = samples.layers();
    for (x, z, expected) in
        [(0, 0, 411.77), (1000, 0, 437.93), (0, 1000, 242.73), (4095, 4095, 325.92), (2048, 777, 378.06)]
    {
        assert!((heights[z * 4096 + x] - expected).abs() <= 0.06);
    }
    assert_eq!([f32::min, f32::max].map(|pick| heights.iter().copied().reduce(pick).unwrap()), [0.0, 600.0]);
    for (layer, percent) in [9.0, 8.8, 11.6, 70.6].into_iter().enumerate() {
        assert!(
            (layers.iter().filter(|&&found| usize::from(found) == layer).count() as f64 / 167_772.16 - percent).abs()
                < 0.06
        );
    }
    let is_near_a_threshold = |height: f32| [180.0, 210.0, 240.0].iter().any(|limit| (height - limit).abs() < 3e-4);
    assert!(heights.iter().zip(&layers).all(|(&height, &layer)| is_near_a_threshold(height)
        || usize::from(layer) == [180.0, 210.0, 240.0].partition_point(|&limit| limit < height)));
}

#[test]
fn the_gpu_equals_the_twin_for_random_recipes_and_far_regions() {
    let mut random = fastrand::Rng::with_seed(3);
    let everything = [
        "terrain.terraces=5",
        "terrain.island=30000",
        "terrain.continents=0.5",
        "terrain.swap_axes=true",
        "layers.1.min_slope=5",
    ];
    let kinds: [(&str, &[&str]); 5] = [
        ("plain", &[]),
        ("unity-blocks", &[]),
        ("unity-terrain", &["terrain.size=[70, 33]"]),
        ("mountains", &everything),
        ("island", &["terrain.noise=unity", "terrain.fold=billow"]),
    ];
    for (preset, overrides) in kinds {
        let mut sampler = Sampler::new(&GPU, &world(preset, overrides)).unwrap();
        for case in 0..40 {
            let mut recipe = world(preset, overrides).recipe().clone();
            let terrain = &mut recipe.terrain;
            terrain.scale = 10f64.powf(random.f64() * -4.5);
            terrain.octaves = random.i32(1..=16);
            terrain.lacunarity = 0.5 + random.f64() * 2.0;
            terrain.gain = random.f64() * 1.1;
            recipe.seed = random.i64(-100_000..100_000).into();
            let reach = [100.0, 1e5, 1.9e9][case % 3];
            let origin = [(); 2].map(|()| (random.f64() * 2.0 - 1.0) * reach);
            let region = Region {
                origin,
                size: [(); 2].map(|()| random.choice([1, 9, 63, 65]).unwrap()),
                step: random.choice([0.25, 1.0, 1.0, 7.3, 900.0]).unwrap(),
            };
            sampler.set_world(&World::new(recipe.clone()).unwrap()).unwrap();
            sampler.weights = preset == "mountains";
            assert_equals_queries(&sampler.sample(&region).unwrap(), &World::new(recipe).unwrap());
        }
    }
}

#[test]
fn overlapping_regions_and_different_steps_agree_exactly() {
    for preset in ["plain", "mountains", "hill-city"] {
        let world = world(preset, &[]);
        let wide = sample(&world, [-70.0, -50.0], [2100, 120], 1.0);
        let part = sample(&world, [-37.0, -9.0], [688, 25], 3.0);
        let of = |samples: &farland::Samples| samples.heights().into_iter().zip(samples.layers()).collect::<Vec<_>>();
        let wide = of(&wide);
        assert!(
            points(&part.region)
                .zip(of(&part))
                .all(|((x, z), found)| found == wide[(z + 50.0) as usize * 2100 + (x + 70.0) as usize]),
            "{preset}"
        );
    }
}

fn correlation(a: &[f32], b: &[f32]) -> f32 {
    let centred = |values: &[f32]| {
        let mean = values.iter().sum::<f32>() / values.len() as f32;
        values.iter().map(|value| value - mean).collect::<Vec<_>>()
    };
    let a = centred(a);
    let b = centred(b);
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}

#[test]
fn the_default_noise_has_no_mirror_period_lattice_or_streak() {
    let noise = |seed: &str| world("plain", &[seed, "terrain.scale=0.125", "terrain.octaves=3"]);
    let grid = |world: &World, origin: [f64; 2], step: f64| sample(world, origin, [256; 2], step).heights();
    let one = noise("seed=1");
    for far in [0.0, 1e9] {
        let here = grid(&one, [far; 2], 3.0);
        let mirrored: Vec<f32> =
            grid(&one, [-far - 765.0, far], 3.0).chunks(256).flat_map(|row| row.iter().rev().copied()).collect();
        let shifted = [256.0, 65536.0].map(|cells| grid(&one, [far + cells * 8.0, far], 3.0));
        for other in [&mirrored, &shifted[0], &shifted[1], &grid(&noise("seed=2"), [far; 2], 3.0)] {
            assert!(correlation(&here, other).abs() < 0.04);
        }
        let spread = |heights: &[f32]| {
            (heights.iter().map(|height| (height - 300.0).powi(2)).sum::<f32>() / heights.len() as f32).sqrt()
        };
        assert!(spread(&grid(&one, [far; 2], 8.0)) > 0.4 * spread(&here), "the lattice points are all alike");
        // Streaks along an axis would make the land change more slowly that way. All three steps are 5 m.
        let change = |x: f64, z: f64| 1.0 - correlation(&here, &grid(&one, [far + x, far + z], 3.0));
        let changes = [change(5.0, 0.0), change(0.0, 5.0), change(3.0, 4.0)];
        assert!(changes.iter().all(|each| (each / changes[2] - 1.0).abs() < 0.12), "{changes:?}");
    }
}

#[test]
fn heights_do_not_terrace_and_peaks_are_not_flat() {
    for far in [0.0, 1e9] {
        let heights = sample(&world("plain", &[]), [far; 2], [1024; 2], 1.0).heights();
        assert!(
            heights.iter().map(|height| (height / 600.0 * 65535.0).round() as u16).collect::<HashSet<_>>().len()
                > 20_000
        );
    }
    for overrides in
        [&[][..], &["terrain.octaves=1"], &["terrain.octaves=16", "terrain.gain=1"], &["terrain.noise=unity"]]
    {
        let samples = sample(&world("plain", overrides), [0.0; 2], [512; 2], 61.0);
        assert!(samples.heights().iter().all(|&height| 0.0 < height && height < 600.0));
        assert!(
            (0..4).all(|layer| samples.layers().iter().filter(|&&found| found == layer).count() > 512 * 512 / 50),
            "{overrides:?}"
        );
    }
}

#[test]
fn a_flat_map_normalises_to_zero() {
    assert_eq!(
        sample(&world("unity-terrain", &["seed=4", "terrain.scale=1", "terrain.size=[9, 9]"]), [0.0; 2], [9; 2], 1.0)
            .heights(),
        [0.0; 81]
    );
}

#[test]
fn landforms_do_what_they_say() {
    let heights = |overrides: &[&str]| sample(&world("plain", overrides), [-2000.0; 2], [200; 2], 20.0).heights();
    let plain = heights(&[]);
    assert!(
        plain
            .iter()
            .zip(heights(&["terrain.curve=[[0, 0.1], [1, 0.6]]"]))
            .all(|(plain, curved)| (60.0 + plain / 2.0 - curved).abs() < 0.01)
    );
    let on_treads = |heights: &[f32]| {
        heights.iter().filter(|&&height| (height / 100.0 - (height / 100.0).round()).abs() < 0.1).count()
    };
    assert!(on_treads(&heights(&["terrain.terraces=6"])) > 3 * on_treads(&plain));
    let island = heights(&["terrain.island=1500"]);
    assert!(
        island[..200].iter().all(|&height| height < 0.01)
            && (island[100 * 200 + 100] - plain[100 * 200 + 100]).abs() < 0.01
    );
    assert!(correlation(&heights(&["terrain.fold=ridged"]), &heights(&["terrain.fold=billow"])) < -0.999);
    assert!((0.9..0.9999).contains(&correlation(&plain, &heights(&["terrain.erosion=1"]))));
    assert!((0.1..0.95).contains(&correlation(&plain, &heights(&["terrain.warp=0.5"]))));
}

#[test]
fn rays_stop_where_a_slow_march_does() {
    let mut random = fastrand::Rng::with_seed(4);
    for (preset, style) in [("hills", Style::Blocks), ("mountains", Style::Smooth)] {
        let world = world(preset, &[]);
        for _ in 0..25 {
            let x = random.f64() * 9000.0;
            let z = random.f64() * -9000.0;
            let start = DVec3::new(x, f64::from(world.height_at(x, z)) + 30.0, z);
            let direction = DVec3::new(random.f64() - 0.5, 0.1 - random.f64(), random.f64() - 0.5).normalize();
            let is_under = |distance: &f64| {
                world.ground_at(start.x + direction.x * distance, start.z + direction.z * distance, style).unwrap()
                    >= start.y + direction.y * distance
            };
            let marched = (0..6000).map(|step| f64::from(step) * 0.05).find(is_under);
            let cast = world.cast_ray(start, direction * 3.0, 300.0, style);
            assert_eq!(marched.is_some(), cast.is_some());
            assert!(
                marched
                    .zip(cast)
                    .is_none_or(|(marched, hit)| (marched - hit.distance).abs() < 1.5 && is_under(&hit.distance))
            );
        }
    }
}

#[test]
fn uneven_jobs_and_any_mix_of_broad_and_fine_octaves_equal_the_twin() {
    for overrides in [
        &[][..],
        &["terrain.octaves=12"],
        &["terrain.scale=0.5"],
        &["terrain.scale=0.9", "terrain.lacunarity=0.5"],
        &["terrain.octaves=9", "terrain.noise=unity", "terrain.swap_axes=true"],
        &["terrain.warp=0.3"],
    ] {
        let world = world("plain", overrides);
        for size in [[2051, 5], [5, 4101]] {
            assert_equals_queries(&sample(&world, [7.0, 3.0], size, 1.0), &world);
        }
    }
}
