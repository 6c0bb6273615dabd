//! Drained land: that it is land and not noise, that its water behaves, and that every way of making it agrees.

use std::{cmp::Reverse, collections::BinaryHeap, thread};

use farland::{Quality, Recipe, Region, River, RiverPoint, Sampler, Settings, Shot, Style, World, glam::DVec2};

use crate::support::{GPU, world};

fn square(middle: [f64; 2], side: u32, step: f64) -> Region {
    Region { origin: middle.map(|along| along - f64::from(side / 2) * step), size: [side; 2], step }
}

/// The ground and the water.
fn sampled(world: &World, region: &Region) -> (Vec<f32>, Vec<f32>) {
    let mut sampler = Sampler::on_cpu(world);
    sampler.water = true;
    let samples = sampler.sample(region).unwrap();
    (samples.heights(), samples.water())
}

fn neighbours(at: usize, side: usize) -> impl Iterator<Item = usize> {
    let near = move |along: usize| along.saturating_sub(1)..(along + 2).min(side);
    near(at / side).flat_map(move |z| near(at % side).map(move |x| z * side + x))
}

/// The share of the land that would lie under more than `depth` of water if it rained, by a priority flood.
fn hollows(heights: &[f32], side: usize, is_outlet: impl Fn(usize) -> bool, depth: f32) -> f64 {
    let mut filled: Vec<Option<f32>> = vec![None; heights.len()];
    let mut shore = BinaryHeap::new();
    for at in (0..heights.len()).filter(|&at| is_outlet(at) || neighbours(at, side).count() < 9) {
        filled[at] = Some(heights[at]);
        shore.push(Reverse((heights[at].to_bits(), at)));
    }
    while let Some(Reverse((level, at))) = shore.pop() {
        for other in neighbours(at, side) {
            if filled[other].is_none() {
                let level = *filled[other].insert(heights[other].max(f32::from_bits(level)));
                shore.push(Reverse((level.to_bits(), other)));
            }
        }
    }
    let land = || (0..heights.len()).filter(|&at| !is_outlet(at));
    land().filter(|&at| filled[at].unwrap() - heights[at] > depth).count() as f64 / land().count() as f64
}

/// The means of blocks of `block` x `block`.
fn coarsened(heights: &[f32], side: usize, block: usize) -> Vec<f32> {
    let across = side / block;
    let rows = |at: usize| {
        (0..block).flat_map(move |z| &heights[(at / across * block + z) * side + at % across * block..][..block])
    };
    (0..across * across).map(|at| rows(at).sum::<f32>() / (block * block) as f32).collect()
}

fn rivers(world: &World, region: &Region) -> Vec<River> {
    world.rivers(region).unwrap().collect()
}

#[test]
fn drained_land_has_few_hollows_where_noise_has_many() {
    let share = |world: &World, middle: [f64; 2]| {
        let (ground, water) = sampled(world, &square(middle, 384, 32.0));
        let surface: Vec<f32> = ground.iter().zip(water).map(|(ground, water)| ground.max(water)).collect();
        let surface = coarsened(&surface, 384, 3);
        hollows(&surface, 128, |at| surface[at] <= world.water_level().unwrap() as f32 + 0.01, 1.0)
    };
    let in_noise = share(&world("mountains", &[]), [0.0; 2]);
    assert!(in_noise > 0.04, "{in_noise}");
    for (seed, middle) in [("seed=1", [0.0; 2]), ("seed=2", [0.0; 2]), ("seed=10", [1e9; 2])] {
        let found = share(&world("wilds", &[seed]), middle);
        assert!(found < 0.02, "{seed}: {found}");
    }
}

#[test]
fn the_detail_digs_next_to_no_pits() {
    for seed in ["seed=1", "seed=4"] {
        let (ground, water) = sampled(&world("wilds", &[seed]), &square([0.0; 2], 512, 2.0));
        let found = hollows(&ground, 512, |at| !water[at].is_nan(), 0.5);
        assert!(found < 0.01, "{seed}: {found}");
    }
}

#[test]
fn followed_downstream_rivers_never_rise_and_never_end_on_dry_land() {
    let mut followed = 0;
    let cases = [
        (world("wilds", &["seed=2", "drainage.rain=4"]), 16_000.0),
        (world("wilds", &["seed=7", "drainage.rain=4", "drainage.lakes=1"]), 16_000.0),
        (world("wild-island", &[]), 5_000.0),
        (world("wild-island", &["seed=2"]), 5_000.0),
        (world("canyons", &["drainage.rain=2"]), 8_000.0),
    ];
    for (world, side) in cases {
        let all = rivers(&world, &square([0.0; 2], side as u32, 1.0));
        let places: Vec<[f64; 2]> = all.iter().flat_map(|river| &river.points).map(|point| point.column).collect();
        let mut waters = world.waters_at(&places).into_iter();
        let mut dry_points = 0;
        for river in &all {
            let levels: Vec<Option<f32>> = waters.by_ref().take(river.points.len()).collect();
            assert!(river.points.is_sorted_by(|a, b| a.height >= b.height && a.flow <= b.flow), "{river:?}");
            // A spring is narrower than its banks wander.
            dry_points +=
                river.points.iter().zip(&levels).filter(|(point, level)| point.width > 2.0 && level.is_none()).count();
            let end = river.points.last().unwrap();
            // Its line runs on to the middle of the river that it joins, but its water ends at that one's edge.
            let joined = all
                .iter()
                .find(|other| other.points[..other.points.len() - 1].iter().any(|point| point.column == end.column));
            let has_joined = |own: &&RiverPoint| {
                let mut points = joined.iter().flat_map(|joined| &joined.points);
                points.any(|point| {
                    DVec2::from(point.column).distance(own.column.into()) < (point.width + own.width) / 2.0
                })
            };
            let own = &levels[..levels.len() - river.points.iter().rev().take_while(has_joined).count()];
            assert!(own.iter().flatten().is_sorted_by(|a, b| **b < **a + 0.25), "{own:?} down to {end:?}");

            let is_cut_off = end.column.iter().any(|along| along.abs() >= side / 2.0 - 2.0);
            let goes_on = || {
                let mut others = all.iter().flat_map(|other| &other.points[..other.points.len() - 1]);
                others.any(|point| point.column == end.column && point.height <= end.height)
            };
            // Still water is level, and wider than the river.
            let is_in_still_water = || {
                let around = (0..16).map(|turn| {
                    DVec2::from(end.column) + DVec2::from_angle(f64::from(turn) * 0.393) * (end.width / 2.0 + 1.5)
                });
                around
                    .filter(|at| {
                        world.water_at(at.x, at.y).is_some_and(|level| (f64::from(level) - end.height).abs() < 0.01)
                    })
                    .count()
                    > 4
            };
            assert!(is_cut_off || goes_on() || is_in_still_water(), "{end:?}");
        }
        assert_eq!(dry_points, 0);
        followed += all.len();
    }
    assert!(followed >= 1000, "{followed}");
}

#[test]
fn water_never_stands_over_its_banks() {
    const SIDE: usize = 400;
    for preset in ["wilds", "wild-island", "canyons"] {
        let world = world(preset, &[]);
        let all = rivers(&world, &square([0.0; 2], 3000, 2.0));
        let mut banks = 0;
        let mut low_banks = 0;
        for river in all.iter().step_by(all.len().div_ceil(8)) {
            let (ground, water) =
                sampled(&world, &square(river.points.last().unwrap().column.map(f64::round), SIDE as u32, 1.0));
            for at in (SIDE..SIDE * (SIDE - 1)).filter(|&at| water[at].is_nan() && (1..SIDE - 1).contains(&(at % SIDE)))
            {
                let beside = [at - 1, at + 1, at - SIDE, at + SIDE]
                    .map(|other| water[other])
                    .into_iter()
                    .fold(f32::NAN, f32::max);
                banks += usize::from(!beside.is_nan());
                low_banks += usize::from(ground[at] < beside - 0.5);
            }
        }
        assert!(banks > 3000 && low_banks * 1000 < banks, "{preset}: {low_banks} of {banks}");
    }
}

#[test]
fn no_trunk_river_runs_along_a_grid_axis_for_kilometres() {
    for seed in ["seed=1", "seed=2", "seed=3"] {
        let all = rivers(&world("wilds", &[seed]), &square([0.0; 2], 500, 128.0));
        let trunks: Vec<Vec<[f64; 2]>> = all
            .iter()
            .map(|river| river.points.iter().filter(|point| point.flow > 50.0).map(|point| point.column).collect())
            .collect();
        assert!(trunks.concat().len() > 2000);
        for (trunk, axis) in trunks.iter().flat_map(|trunk| [(trunk, 0), (trunk, 1)]) {
            for (index, start) in trunk.iter().enumerate() {
                let last =
                    trunk[index..].iter().take_while(|point| (point[axis] - start[axis]).abs() < 75.0).last().unwrap();
                assert!((last[1 - axis] - start[1 - axis]).abs() < 2000.0, "{seed}: from {start:?} to {last:?}");
            }
        }
    }
}

#[test]
fn drainage_keeps_the_ranges_the_heights_and_the_coast_of_the_world_that_guides_it() {
    let both = |preset: &str, region: Region| {
        [&[][..], &["drainage.enabled=true"]].map(|overrides| sampled(&world(preset, overrides), &region))
    };
    let [(plain, _), (drained, _)] = both("mountains", square([0.0; 2], 512, 32.0));
    let [a, b] = [&plain, &drained].map(|heights| {
        let blurred = coarsened(heights, 512, 32);
        let mean = blurred.iter().sum::<f32>() / blurred.len() as f32;
        blurred.iter().map(|height| f64::from(height - mean)).collect::<Vec<_>>()
    });
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    assert!(dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt() > 0.85);
    let [high_plain, high_drained] =
        [plain, drained].map(|mut heights| *heights.select_nth_unstable_by(512 * 512 * 99 / 100, f32::total_cmp).1);
    assert!((high_drained / high_plain - 1.0).abs() < 0.15);

    let sea = world("island", &[]).water_level().unwrap() as f32;
    let [(_, plain), (_, drained)] = both("island", square([0.0; 2], 256, 16.0));
    let moved = plain.iter().zip(&drained).filter(|(a, b)| (**a == sea) != (**b == sea)).count();
    assert!(moved < 256 * 256 / 100, "{moved}");
}

#[test]
fn regions_tilings_threads_caches_and_both_processors_agree_bit_for_bit() {
    let gpu = &*GPU;
    let cases: [(&str, &[&str]); 5] = [
        ("wilds", &[]),
        ("canyons", &["drainage.scale=0.77"]),
        ("wild-island", &[]),
        ("hill-city", &["drainage.enabled=true", "drainage.rain=8"]),
        ("unity-blocks", &["drainage.enabled=true"]),
    ];
    for (preset, overrides) in cases {
        let warm = world(preset, overrides);
        let mut cpu = Sampler::on_cpu(&warm);
        let mut driver = Sampler::new(gpu, &warm).unwrap();
        cpu.weights = true;
        driver.weights = true;
        let all = rivers(&warm, &square([0.0; 2], 2000, 2.0));
        let wet =
            all.iter().max_by_key(|river| river.points.len()).unwrap().points.last().unwrap().column.map(f64::round);
        let far = if warm.city().is_some() || preset != "wilds" { [0.0; 2] } else { [1e9, -1e9] };
        for region in [square(wet, 131, 1.0), square(wet, 70, 0.375), square(wet, 90, 7.0), square(far, 60, 61.0)] {
            let [ours, theirs] = [&mut cpu, &mut driver].map(|sampler| sampler.sample(&region).unwrap());
            let heights = ours.heights();
            assert!(heights == theirs.heights() && ours.layers() == theirs.layers(), "{preset} {region:?}");
            assert!(ours.weights() == theirs.weights(), "{preset} {region:?}");
            if region.step <= 32.0 {
                let point = |at: u32| [at % region.size[0], at / region.size[0]];
                let points = (0..region.count() as u32)
                    .map(|at| [0, 1].map(|axis| region.origin[axis] + f64::from(point(at)[axis]) * region.step));
                let points: Vec<[f64; 2]> = points.collect();
                assert!(
                    heights == warm.heights_at(&points) && ours.layers() == warm.layers_at(&points),
                    "{preset} {region:?}"
                );
                let water = sampled(&warm, &region).1;
                assert!(
                    warm.waters_at(&points)
                        .into_iter()
                        .eq(water.into_iter().map(|level| (!level.is_nan()).then_some(level)))
                );
            }
        }
        // Tile by tile from the far corner, on threads that race to plan a world that has nothing at hand.
        let region = square(wet, 96, 9.0);
        let whole = sampled(&warm, &region).0;
        let cold = &world(preset, overrides);
        let mut tiles: Vec<_> = region.tiles([48, 32]).collect();
        tiles.reverse();
        thread::scope(|scope| {
            for (index, tile) in tiles {
                let whole = &whole;
                scope.spawn(move || {
                    let rows = whole.chunks(96).skip(index[1] as usize * 32).take(32);
                    assert!(rows.flat_map(|row| &row[index[0] as usize * 48..][..48]).eq(&sampled(cold, &tile).0));
                });
            }
        });
    }
}

#[test]
fn layers_go_by_the_channels_and_by_their_neutral_values_without_drainage() {
    let layers = "layers=[{name='bar', sediment=[0.9, 1]}, {name='gully', flow=[0.05, 100], curvature=[-1, 0]}, \
                  {name='dry', wetness=[0, 0.2]}, {name='rest'}]";
    let drained = world("wilds", &[layers]);
    let mut sampler = Sampler::on_cpu(&drained);
    sampler.water = true;
    let samples = sampler.sample(&square([0.0; 2], 300, 11.0)).unwrap();
    let expected = samples.runoff().into_iter().map(|runoff| match runoff {
        _ if runoff.sediment >= 0.9 => 0,
        _ if (0.05..=100.0).contains(&runoff.flow) && runoff.curvature <= 0.0 => 1,
        _ if runoff.wetness <= 0.2 => 2,
        _ => 3,
    });
    assert!(expected.eq(samples.layers()) && (0..4).all(|layer| samples.layers().contains(&layer)));
    assert_eq!(drained.runoff_at(-1650.0, -1650.0), samples.runoff()[0]);
    assert_eq!(world("wilds", &[layers, "drainage.enabled=false"]).layer_at(5.0, 5.0), 2);

    for (setting, problem) in [("drainage.cut=2", "out of range"), ("layers.0.wetness=[0.8, 0.2]", "least comes first")]
    {
        let error = Recipe::open("wilds", &[setting]).and_then(World::new).err().unwrap().to_string();
        assert!(error.contains(setting.split('=').next().unwrap()) && error.contains(problem), "{error}");
    }
}

#[test]
fn no_tree_or_rock_stands_in_water() {
    let world = world("wilds", &["seed=1", "layers=[{trees=1}]"]);
    let middle = rivers(&world, &square([0.0; 2], 2000, 2.0))[0].points.last().unwrap().column;
    let first = middle.map(|along| along as i32 - 150);
    let places: Vec<[f64; 2]> =
        world.objects(first, [300; 2]).map(|object| object.column.map(|along| along as f64)).collect();
    assert!((4000..75 * 75).contains(&places.len()), "{}", places.len());
    assert!(world.waters_at(&places).iter().all(Option::is_none));
}

#[test]
fn rivers_are_drawn_near_and_from_ten_kilometres_and_they_flow() {
    let red = ["water.color='#ff0000'", "layers=[{color='#008000'}]"];
    let world = world("wilds", &red);
    let all = rivers(&world, &square([0.0; 2], 400, 32.0));
    let gentle = all
        .iter()
        .flat_map(|river| river.points.windows(9))
        .filter(|run| run[0].height - run[8].height < 1.0 && run[0].height > run[8].height);
    let point = gentle.max_by(|a, b| a[4].width.total_cmp(&b[4].width)).unwrap()[4];
    let mut photographer = farland::Photographer::new(&GPU);
    let mut look = |style: Style, height: f64, time: f64| {
        let camera = farland::Camera {
            position: [point.column[0], point.height + height, point.column[1]].into(),
            yaw: 0.0,
            pitch: -89.9,
            fov: 20.0,
        };
        let settings = Settings::new(world.recipe())
            .with_style(style)
            .with_quality(Quality::Low)
            .with_detail(12.0)
            .with_view_distance(4000.0);
        photographer.take(&Shot::new(&world, camera, [160, 160], &settings).with_time(time)).unwrap().pixels
    };
    for (style, height) in
        [(Style::Smooth, 60.0), (Style::Blocks, 60.0), (Style::Smooth, 10_000.0), (Style::Blocks, 10_000.0)]
    {
        let pixels = look(style, height, 0.0);
        // From afar a coarse level has it a little to one side.
        let middle = (65..95).flat_map(|row| &pixels[row * 160 + 65..][..30]);
        let redness = |[r, g, _]: &[u8; 3]| i32::from(*r) - i32::from(*g);
        assert!(middle.filter(|pixel| redness(pixel) > 10).count() > 15, "{style:?} from {height} m");
    }
    assert_ne!(look(Style::Smooth, 60.0, 0.0), look(Style::Smooth, 60.0, 0.4));
}
