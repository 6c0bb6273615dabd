//! Rounds each octave's frequency, offset and amplitude to fixed point, once.

use bytemuck::Zeroable;

use super::{bits_for, join, power_of_two, split};
use crate::{
    recipe::{Fold, Noise, Recipe, Seed, mix},
    shaders::shared::{
        field::FieldConstants,
        landforms::WARP_SECOND_CELLS,
        perlin::{FRACTION_BITS, FRACTION_ROUNDING, Octave, PHASE_BITS},
    },
    space::UNITS_PER_METRE,
};

/// The largest mantissa. It leaves room under 2^15 for rounding.
const FULL_MANTISSA: f64 = 32000.0;
/// The standard deviation of the value under `normalize = "fixed"`, about that of a map's own range.
const FIXED_SPREAD: f64 = 0.16;
/// The mean of an octave's absolute value over its standard deviation, and what restores that deviation.
const FOLD_MEAN: f64 = 0.81;
const FOLD_GAIN: f64 = 1.7;
/// An octave's root-mean-square slope per cell, over its standard deviation.
const SLOPE_PER_SPREAD: f64 = 4.2;
/// What a 16-bit derivative can be multiplied by.
const MAX_SLOPE_GAIN: f64 = 46000.0;
/// A gully's depth over the fall of the slope across one cell, at `erosion = 1`.
const GULLY_DEPTH: f64 = 0.15;

/// What the integer sum of the octaves means.
pub(super) struct Sum {
    /// No sum is further from 0.
    pub bound: f64,
    /// Its root-mean-square change per metre.
    pub typical_slope: f64,
    /// The value per unit of it under `normalize = "fixed"`, and under `"none"`, where 0 gives `raw_bias`.
    pub fixed_value: f64,
    pub raw_value: f64,
    pub raw_bias: f64,
}

pub(super) fn compile(recipe: &Recipe, constants: &mut FieldConstants) -> Sum {
    let terrain = &recipe.terrain;
    let series = |first: f64, ratio: f64, count: i32| -> Vec<f64> {
        std::iter::successors(Some(first), |term| Some(term * ratio)).take(count as usize).collect()
    };
    let frequencies = series(terrain.scale, terrain.lacunarity, terrain.octaves);
    let amplitudes = series(0.5, terrain.gain, terrain.octaves);
    let fold = |octave: usize| match terrain.fold {
        Fold::Ridged if octave < terrain.fold_octaves as usize => -1,
        Fold::Billow if octave < terrain.fold_octaves as usize => 1,
        _ => 0,
    };
    let weights: Vec<f64> =
        amplitudes.iter().enumerate().map(|(o, a)| if fold(o) == 0 { *a } else { a * FOLD_GAIN }).collect();
    // The standard deviation of one octave, and 2U - 1 as a line in it.
    let (spread, raw_gain, raw_offset) = match terrain.noise {
        Noise::Perlin => (0.176, 2.0, 0.0),
        Noise::Unity => (0.253, 2.0 / 1.483, 2.0 * 0.69 / 1.483 - 1.0),
    };
    let total_spread = spread * amplitudes.iter().map(|a| a * a).sum::<f64>().sqrt();
    let slopes = amplitudes.iter().zip(&frequencies).map(|(a, f)| a * f);
    let typical_slope = spread * SLOPE_PER_SPREAD * slopes.map(|slope| slope * slope).sum::<f64>().sqrt();

    let largest = weights.iter().copied().fold(0.0, f64::max);
    let gully_frequencies = series(terrain.scale / terrain.erosion_size, 2.0, terrain.erosion_octaves);
    let gully_depth = |frequency: f64| (terrain.erosion * GULLY_DEPTH * typical_slope / frequency).min(largest / 4.0);
    let bound = weights.iter().sum::<f64>() + gully_frequencies.iter().map(|&f| gully_depth(f)).sum::<f64>();
    // Units of the sum per unit of amplitude: the largest octave gets a full mantissa, and the sum stays under 2^30.
    let unit = FULL_MANTISSA * power_of_two(15 - bits_for(bound / largest)) / largest;

    let placed = |frequency: f64, stream: u64, unity: bool| {
        let [offset_x, offset_z] = offsets(recipe, stream, unity).map(split);
        // A whole warp is FULL_MANTISSA << 15, and must become `terrain.warp` first-octave cells after `mul_high`.
        let warp_gain =
            terrain.warp * frequency / terrain.scale * power_of_two(FRACTION_BITS as i32 + 17) / FULL_MANTISSA;
        let frequency = (frequency / UNITS_PER_METRE * power_of_two(PHASE_BITS as i32)).round() % power_of_two(64);
        let mantissa = FULL_MANTISSA as i32;
        Octave {
            frequency: split(frequency as u64),
            offset_x,
            offset_z,
            mantissa,
            warp_gain: warp_gain as i32,
            ..Octave::zeroed()
        }
    };
    for (o, (&frequency, &weight)) in frequencies.iter().zip(&weights).enumerate() {
        let (mantissa, shift) = mantissa_and_shift(weight * unit / 65536.0);
        // The noise's Q31 derivative is a quarter of the slope per cell, and loses 15 + 12 bits on its way to Q16.
        constants.octaves[o] = Octave {
            mantissa,
            shift,
            slope_gain: (power_of_two(45 - shift as i32) * frequency / (unit * typical_slope)).min(MAX_SLOPE_GAIN)
                as i32,
            fold: fold(o),
            fold_mean: (FOLD_MEAN * spread * 65536.0 * f64::from(mantissa)) as i32,
            ..placed(frequency, o as u64, terrain.noise == Noise::Unity)
        };
    }
    for (g, &frequency) in gully_frequencies.iter().enumerate() {
        let (mantissa, shift) = mantissa_and_shift(gully_depth(frequency) * unit / 32768.0);
        let side_slope = gully_depth(frequency) * frequency / typical_slope;
        // `eroded` multiplies it by a depth that holds the mantissa, so slope_gain x mantissa is side_slope in Q31.
        let slope_gain = (power_of_two(31) * side_slope / f64::from(mantissa.max(1))).min(65535.0) as i32;
        constants.gullies[g] = Octave { mantissa, shift, slope_gain, ..placed(frequency, 32 + g as u64, false) };
    }
    let warp = placed(terrain.scale, 64, false);
    let second_offset = split(join(warp.offset_x).wrapping_add(u64::from(WARP_SECOND_CELLS) << PHASE_BITS));
    constants.warps = [warp, Octave { offset_x: second_offset, ..warp }];
    // The warp moves a point by 2 x warp cells at a noise of 1. Its derivative is a quarter, and scaled by
    // FULL_MANTISSA / 2^15. So in Q27 the factor is 8 x warp x 2^15 / FULL_MANTISSA.
    constants.warp_slope = (terrain.warp * power_of_two(45) / FULL_MANTISSA) as i32;
    constants.continents = placed(terrain.scale / terrain.continent_size, 65, false);
    // Borders wander by about their own half width. Every octave after the second adds to them equally,
    // so their sum grows with the root of their number. The factor is fitted by eye.
    constants.grain = (terrain.blend * 240_000.0 / f64::from((terrain.octaves - 2).max(1)).sqrt()) as i32;

    Sum {
        bound: bound * unit,
        typical_slope: typical_slope * unit,
        fixed_value: FIXED_SPREAD / (total_spread * unit),
        raw_value: raw_gain / unit,
        raw_bias: 0.5 + raw_offset * amplitudes.iter().sum::<f64>(),
    }
}

/// `mantissa / 2^shift` nearest to `amplitude`, with as large a mantissa as fits.
fn mantissa_and_shift(amplitude: f64) -> (i32, u32) {
    let shift = (0..32).rev().find(|&shift| amplitude * power_of_two(shift) < FULL_MANTISSA + 0.5).unwrap_or(0);
    ((amplitude * power_of_two(shift)).round() as i32, shift as u32)
}

/// The phase of an octave at the origin, along x and z.
fn offsets(recipe: &Recipe, stream: u64, unity: bool) -> [u64; 2] {
    let phase = |cells: f64| (cells * power_of_two(PHASE_BITS as i32)).round() as i128;
    let mut offsets = [0, 1].map(|axis| {
        let offset = phase(recipe.terrain.offset[axis]);
        let start = match &recipe.seed {
            Seed::Integer(seed) if unity => within_unity_range((seed << PHASE_BITS) + offset),
            Seed::Decimal(seed) if unity => within_unity_range(phase(*seed) + offset),
            seed => i128::from(mix(seed.bits() ^ mix(stream * 2 + axis as u64))) + offset,
        };
        (start as u64).wrapping_add(u64::from(FRACTION_ROUNDING) << (PHASE_BITS - FRACTION_BITS))
    });
    if recipe.terrain.swap_axes {
        offsets.reverse();
    }
    offsets
}

/// Unity's noise repeats every 256 cells on each side of its mirror, so a huge seed can move nearer.
fn within_unity_range(phase: i128) -> i128 {
    let far = 1 << (PHASE_BITS + 22);
    if phase.abs() < far { phase } else { phase.signum() * far + phase % (256 << PHASE_BITS) }
}
