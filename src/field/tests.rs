//! The fixed point against the float model, at its limits, and on every kind of lanes.

use std::cell::Cell;

use fearless_simd::Level;
use glam::I64Vec2;

use super::{Channels, Field, Judged, float_model};
use crate::{
    recipe::{Noise, Normalize, PRESETS, Recipe, Slot},
    space::{COLUMN, Grid},
    workers::Workers,
};

thread_local! {
    /// Makes this thread's twin use other instructions than the processor's widest.
    pub(super) static FORCED_LEVEL: Cell<Option<Level>> = const { Cell::new(None) };
}

fn compile(recipe: &Recipe) -> crate::error::Result<Field> {
    Field::new(recipe, None, &Workers::shared())
}

fn random_positions(random: &mut fastrand::Rng, reach: [i64; 2], count: usize) -> Vec<I64Vec2> {
    (0..count).map(|_| reach.map(|reach| random.i64(-reach..reach)).into()).collect()
}

fn as_share(field: &Field, recipe: &Recipe, value: i32) -> f64 {
    f64::from(field.height(value)) / recipe.terrain.height
}

#[test]
fn the_corners_of_the_ranges_agree_with_the_float_model() {
    let mut random = fastrand::Rng::with_seed(1);
    for corner in 0..1 << 7 {
        let pick = |bit: u32, low: f64, high: f64| if corner >> bit & 1 == 0 { low } else { high };
        let mut recipe = Recipe::preset("plain").unwrap();
        let terrain = &mut recipe.terrain;
        terrain.noise = if corner & 1 == 0 { Noise::Perlin } else { Noise::Unity };
        terrain.normalize = Normalize::None;
        terrain.scale = pick(1, 1e-6, 100.0);
        terrain.octaves = pick(2, 1.0, 16.0) as i32;
        terrain.lacunarity = pick(3, 0.01, 16.0);
        terrain.gain = pick(4, 0.0, 1.1);
        terrain.height = pick(5, 0.01, 700.0);
        terrain.offset = [pick(6, -1e9, 1e9), 0.37];
        let field = compile(&recipe).unwrap();
        let terrain = &recipe.terrain;
        let amplitudes: f64 = (0..terrain.octaves).map(|octave| terrain.gain.powi(octave)).sum();
        let allowed = if terrain.noise == Noise::Unity { 4e-5 } else { 6e-5 } * amplitudes;
        let positions = random_positions(&mut random, [512_000_000_000, 2_000_000], 200);
        for (&at, value) in positions.iter().zip(field.base_values(&positions)) {
            let error = as_share(&field, &recipe, value) - float_model::value(&field, terrain, at, None);
            assert!(error.abs() < allowed, "off by {error} at {at} with {terrain:?}");
        }
    }
}

/// Rounding takes the fade just past 0 or 1 at four of the 65,536 places in a cell.
#[test]
fn every_place_in_a_cell_agrees_with_the_float_model() {
    let overrides = ["terrain.normalize=none", "terrain.octaves=3", "terrain.scale=0.00390625"];
    let recipe = Recipe::open("plain", &overrides).unwrap();
    let field = compile(&recipe).unwrap();
    for size in [[1 << 16, 1], [1, 1 << 16]] {
        let grid = Grid { origin: I64Vec2::new(12_345, -6_789), size, step: 1 };
        let mut values = vec![0; grid.count()];
        field.base_of_grid(&grid, field.full_detail, Channels { value: &mut values, ..Channels::default() });
        for (at, value) in grid.positions().zip(values) {
            let error = as_share(&field, &recipe, value) - float_model::value(&field, &recipe.terrain, at, None);
            assert!(error.abs() < 1e-4, "off by {error} at {at}");
        }
    }
}

/// The root-mean-square and the largest difference from the float model, on a grid `step` columns apart.
fn errors(preset: &str, overrides: &[&str], step: u32, is_coarse: bool) -> [f64; 2] {
    let bare = ["terrain.normalize=none", "terrain.curve=none", "terrain.continents=0", "terrain.island=none"];
    let recipe = Recipe::open(preset, &[&bare, overrides].concat()).unwrap();
    let field = compile(&recipe).unwrap();
    let grid = Grid { origin: I64Vec2::new(-1_234_567, 250_000_000_000), size: [37, 29], step: step * COLUMN };
    let detail = if is_coarse { field.detail_at(grid.step) } else { field.full_detail };
    let mut values = vec![0; grid.count()];
    field.base_of_grid(&grid, detail, Channels { value: &mut values, ..Channels::default() });
    let error = |(at, value): (I64Vec2, i32)| {
        let expected = float_model::value(&field, &recipe.terrain, at, is_coarse.then_some(step.into()));
        (as_share(&field, &recipe, value) - expected).abs()
    };
    let errors: Vec<f64> = grid.positions().zip(values).map(error).collect();
    let mean_square = errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64;
    [mean_square.sqrt(), errors.into_iter().fold(0.0, f64::max)]
}

#[test]
fn warps_and_folds_agree_with_the_float_model() {
    for overrides in [
        &["terrain.warp=0.3"][..],
        &["terrain.warp=1", "terrain.octaves=2"],
        &["terrain.fold=ridged", "terrain.fold_octaves=2"],
        &["terrain.fold=billow", "terrain.warp=0.5"],
    ] {
        let [_, largest] = errors("plain", overrides, 97, false);
        assert!(largest < 4e-4, "{overrides:?}: {largest}");
    }
}

/// Gullies move the value by about 0.02. On nearly flat ground their direction is as uncertain as the slope's.
#[test]
fn gullies_agree_with_the_float_model() {
    for (preset, overrides) in [
        ("plain", &["terrain.erosion=2"][..]),
        ("hills", &[]),
        ("mountains", &[]),
        ("island", &["terrain.fold=billow"]),
    ] {
        let [typical, largest] = errors(preset, overrides, 211, false);
        assert!(typical < 1e-4 && largest < 1e-3, "{preset}: {typical}, {largest}");
    }
}

#[test]
fn coarse_levels_are_the_float_model_without_the_octaves_that_they_cannot_show() {
    for preset in ["plain", "hills", "mountains"] {
        for level in 1..=16 {
            let [typical, largest] = errors(preset, &[], 1 << level, true);
            assert!(typical < 2e-4 && largest < 2e-3, "{preset} at level {level}: {typical}, {largest}");
        }
    }
}

/// Lanes wrap where they overflow, which would throw a value far out of bounds.
#[test]
fn every_landform_at_its_limits_stays_within_the_bounds() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..1500 {
        let mut recipe = Recipe::preset("mountains").unwrap();
        for setting in recipe.terrain.settings() {
            let end = if random.bool() { *setting.range.start() } else { *setting.range.end() };
            match setting.slot {
                _ if random.u8(..3) == 0 => {}
                Slot::Number(number) => *number = end,
                Slot::MaybeNumber(number) => *number = Some(end),
                Slot::Whole(number) => *number = end as i32,
                Slot::Curve(points) => *points = vec![[0.5, 1.0 - end], [0.500001, end]],
                Slot::Choice(choice) => {
                    let names: Vec<_> = choice.names().iter().filter(|name| **name != "map").collect();
                    choice.choose(random.choice(names).unwrap()).unwrap();
                }
                _ => {}
            }
        }
        let Ok(field) = compile(&recipe) else {
            assert_eq!(recipe.terrain.normalize, Normalize::None);
            continue;
        };
        let [low, high] = field.value_bounds;
        for reach in [1 << 10, 1 << 24, 512_000_000_000] {
            let (numbers, _, weights) = everything(&field, &random_positions(&mut random, [reach; 2], 20), None);
            let is_within = |&value: &i32| (low - 2e-3..high + 2e-3).contains(&as_share(&field, &recipe, value));
            assert!(numbers[0].iter().all(is_within), "{:?}", recipe.terrain);
            assert!(weights.iter().all(|weights| weights.iter().map(|&weight| u32::from(weight)).sum::<u32>() == 255));
        }
    }
}

/// All that the twin makes of some positions, which may be those of a grid. The values come first.
fn everything(field: &Field, positions: &[I64Vec2], grid: Option<&Grid>) -> ([Vec<i32>; 4], Vec<u8>, Vec<[u8; 8]>) {
    let [mut value, mut border, mut slope, mut measured] = [(); 4].map(|()| vec![0; positions.len()]);
    let channels = Channels { value: &mut value, border: &mut border, slope: &mut slope };
    match grid {
        Some(grid) => field.base_of_grid(grid, field.full_detail, channels),
        None => field.base_at(positions, channels),
    }
    field.measure_slopes([&value, &border, &slope, &value], &mut measured);
    let mut layers = vec![0; positions.len()];
    let mut weights = vec![[0; 8]; positions.len()];
    let judged = Judged { value: &value, border: &border, slope: &slope, channels: &[] };
    field.choose_layers(0, judged, &mut layers);
    field.weigh_layers(0, judged, &mut weights);
    ([value, border, slope, measured], layers, weights)
}

/// The widest instructions that this processor has, and every narrower kind.
fn levels() -> Vec<Level> {
    let widest = Level::new();
    let mut levels = vec![widest, Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend([widest.as_avx2().map(Level::Avx2), widest.as_sse4_2().map(Level::Sse4_2)].into_iter().flatten());
    levels
}

#[test]
fn grids_and_points_give_the_same_bits_on_every_kind_of_lanes() {
    let grid = Grid { origin: I64Vec2::new(-300_001, -90_007), size: [83, 19], step: 9_999 };
    let positions: Vec<I64Vec2> = grid.positions().collect();
    // Version 1 has the estimated slope, and so uses every step.
    for (preset, recipe) in
        PRESETS.iter().filter_map(|(name, _)| Some((name, Recipe::open(name, &["version=1"]).ok()?)))
    {
        let field = compile(&recipe).unwrap();
        FORCED_LEVEL.set(None);
        let expected = everything(&field, &positions, None);
        for level in levels() {
            FORCED_LEVEL.set(Some(level));
            assert!(everything(&field, &positions, None) == expected, "points of {preset} with {level:?}");
            assert!(everything(&field, &positions, Some(&grid)) == expected, "a grid of {preset} with {level:?}");
        }
    }
}
