//! The twin of `shaders/shared/landforms.wgsl`, and of the step from sum to value in `field.wgsl`.

use fearless_simd::{Simd, prelude::*};
use glam::UVec2;

use super::{
    Lanes,
    fixed::{ease, mul_high, reciprocal, rough_length},
    perlin::{Lattice, Positions, Surface, hash},
    splat,
};
use crate::{
    field::join,
    recipe::Normalize,
    shaders::shared::{
        field::{CURVE_BITS, FieldConstants, Island, ValueLine},
        fixed::{Q30_ONE, VALUE_BITS, VALUE_ONE},
        landforms::{GULLY_CALM, GULLY_MEAN, GULLY_STEEP},
        layers::{MAX_SLOPE, SLOPE_BITS},
        perlin::Octave,
    },
};

#[inline(always)]
pub(super) fn unwarped_slope<S: Simd>(field: &FieldConstants, ground: Surface<S>, warp: [Surface<S>; 2]) -> Surface<S> {
    let x = mul_high(ground.dx << 6, field.warp_slope);
    let z = mul_high(ground.dz << 6, field.warp_slope);
    Surface {
        value: ground.value,
        dx: ground.dx + mul_high(x, warp[0].dx) + mul_high(z, warp[1].dx),
        dz: ground.dz + mul_high(x, warp[0].dz) + mul_high(z, warp[1].dz),
    }
}

#[inline(always)]
fn soft_sign<S: Simd>(value: Lanes<S>) -> Lanes<S> {
    (value * 6).clamp(-0x8000, 0x8000)
}

/// For an octave whose `fold` is not 0.
#[inline(always)]
pub(super) fn folded<S: Simd>(noise: Surface<S>, octave: &Octave) -> Surface<S> {
    let turn = soft_sign::<S>(noise.value >> 14) * octave.fold;
    Surface {
        value: (noise.value.abs() - octave.fold_mean) * octave.fold,
        dx: (noise.dx >> 15) * turn,
        dz: (noise.dz >> 15) * turn,
    }
}

#[derive(Clone, Copy)]
struct Stripe<S: Simd> {
    wave: Lanes<S>,
    rise: Lanes<S>,
}

impl<S: Simd> Stripe<S> {
    #[inline(always)]
    fn new(turns: Lanes<S>) -> Self {
        let t = turns >> 16;
        Self { wave: (t * (-t.abs() + 0x8000)) >> 13, rise: -t.abs() + 0x4000 }
    }

    #[inline(always)]
    fn toward(self, other: Self, share: Lanes<S>) -> Self {
        Self {
            wave: self.wave + (((other.wave - self.wave) * share) >> 15),
            rise: self.rise + (((other.rise - self.rise) * share) >> 15),
        }
    }
}

#[inline(always)]
fn ease_15<S: Simd>(t: Lanes<S>) -> Lanes<S> {
    (((t * t) >> 15) * (-t + 0xc000)) >> 14
}

#[inline(always)]
pub(super) fn eroded<S: Simd>(ground: Surface<S>, octave: &Octave, [x, z]: [Lattice<S>; 2]) -> Surface<S> {
    let steepness = rough_length::<S>(ground.dx, ground.dz);
    let inverse = reciprocal::<S>(steepness + GULLY_CALM);
    let across_x = (-ground.dz * inverse) >> 16;
    let across_z = (ground.dx * inverse) >> 16;
    let u = x.fraction >> 5;
    let v = z.fraction >> 5;
    let turns = (u * across_x + v * across_z) << 2;
    let east = across_x << 17;
    let south = across_z << 17;
    let north_west = Stripe::<S>::new(turns + hash::<S>(x.cell, z.cell));
    let north_east = Stripe::new(turns + hash::<S>(x.cell + 1, z.cell) - east);
    let south_west = Stripe::<S>::new(turns + hash::<S>(x.cell, z.cell + 1) - south);
    let south_east = Stripe::new(turns + hash::<S>(x.cell + 1, z.cell + 1) - east - south);
    let along_x = ease_15::<S>(u);
    let Stripe { wave, rise } =
        north_west.toward(north_east, along_x).toward(south_west.toward(south_east, along_x), ease_15::<S>(v));

    let depth = (steepness.min(GULLY_STEEP) * octave.mantissa) >> 16;
    let folded_rise = (rise * soft_sign::<S>(wave)) >> 14;
    let side = (((folded_rise * depth) >> 15) * octave.slope_gain) >> 15;
    Surface {
        value: ground.value + (((-wave.abs() + GULLY_MEAN) * depth) >> octave.shift),
        dx: ground.dx - ((side * across_x) >> 12),
        dz: ground.dz - ((side * across_z) >> 12),
    }
}

/// A value, and the derivative of the step that made it.
pub(super) struct Reshaped<S: Simd> {
    pub value: Lanes<S>,
    pub gain: Lanes<S>,
}

#[inline(always)]
pub(super) fn normalized<S: Simd>(line: &ValueLine, mode: Normalize, sum: Lanes<S>) -> Reshaped<S> {
    let gain = splat(sum.token(), line.gain);
    match mode {
        Normalize::Map => {
            let above = (sum.clamp(line.low, line.high) - line.low) << line.left_shift;
            Reshaped { value: mul_high(above, line.scale).min(VALUE_ONE), gain }
        }
        Normalize::None => Reshaped { value: mul_high(sum, line.scale) + line.bias, gain },
        Normalize::Fixed => {
            let straight = mul_high(sum, line.scale);
            // Most ground lies in the middle half, where the line is straight.
            if straight.abs().simd_le(VALUE_ONE / 4).all_true() {
                return Reshaped { value: straight + VALUE_ONE / 2, gain: splat(sum.token(), 0x10000) };
            }
            let beyond = (straight.abs() - VALUE_ONE / 4).max(0);
            let knee = beyond.min(VALUE_ONE / 4);
            let coarse = knee >> 5;
            let excess = ((coarse * coarse) >> 11) + beyond - knee;
            let eased = (straight.abs() - excess + (excess >> 2)).min(VALUE_ONE / 2);
            let value = straight.simd_lt(0).select(-eased, eased) + VALUE_ONE / 2;
            Reshaped { value, gain: -((coarse * 3) >> 1) + 0x10000 }
        }
    }
}

#[inline(always)]
pub(super) fn continent_share<S: Simd>(field: &FieldConstants, noise: Lanes<S>) -> Lanes<S> {
    let sea = ease::<S>(-noise.clamp(-Q30_ONE / 2, Q30_ONE / 2) + Q30_ONE / 2);
    -(mul_high(sea, field.continent_depth) << 2) + Q30_ONE
}

#[inline(always)]
fn island_axis<S: Simd>(island: &Island, minus_centre: UVec2, [lower, upper]: Positions<S>) -> Lanes<S> {
    let lower = (lower + join(minus_centre)).cast_signed();
    let upper = (upper + join(minus_centre)).cast_signed();
    let offset = lower.saturating_narrow(upper).clamp(-island.radius, island.radius);
    let radii = mul_high(offset << island.left_shift, island.inverse) << 2;
    mul_high(radii, radii)
}

#[inline(always)]
pub(super) fn island_share<S: Simd>(island: &Island, [x, z]: [Positions<S>; 2]) -> Lanes<S> {
    let square = island_axis::<S>(island, island.minus_x, x) + island_axis::<S>(island, island.minus_z, z);
    -ease::<S>(square.clamp(0, Q30_ONE / 4) << 2) + Q30_ONE
}

#[inline(always)]
pub(super) fn curve_at<S: Simd>(field: &FieldConstants, value: Lanes<S>) -> Reshaped<S> {
    const PIECE_BITS: u32 = VALUE_BITS - CURVE_BITS;
    let simd = value.token();
    let inside = value.clamp(0, VALUE_ONE - 1);
    let pieces = inside >> PIECE_BITS;
    let first = field.curve[pieces[0] as usize];
    let mut start = splat(simd, first.x);
    let mut slope = splat(simd, first.y);
    let mut curvature = splat(simd, first.z);
    // Neighbours mostly lie on one piece.
    if pieces.simd_ne(pieces[0]).any_true() {
        for lane in 1..Lanes::<S>::LEN {
            let piece = field.curve[pieces[lane] as usize % field.curve.len()];
            start[lane] = piece.x;
            slope[lane] = piece.y;
            curvature[lane] = piece.z;
        }
    }
    let t = (inside & ((1 << PIECE_BITS) - 1)) << (28 - PIECE_BITS);
    let bend = mul_high(curvature << 4, t);
    let rise = mul_high((slope + bend) << 4, t);
    Reshaped { value: start + rise + value - inside, gain: (slope + bend * 2).abs() << (SLOPE_BITS - PIECE_BITS) }
}

#[inline(always)]
pub(super) fn scaled_slope<S: Simd>(slope: Lanes<S>, gain: Lanes<S>) -> Lanes<S> {
    mul_high(slope.min(MAX_SLOPE) << 9, gain.min(0xff_ffff) << 7).min(MAX_SLOPE)
}
