//! The scalar twin of `shaders/shared/landforms.wgsl`, where the formats are explained.

use glam::{I64Vec2, UVec2};

use super::{
    join,
    perlin::{Lattice, Surface, hash, mul_high},
};
use crate::shaders::shared::{
    field::{CURVE_BITS, FieldConstants, Island},
    fixed::{VALUE_BITS, VALUE_ONE},
    landforms::{GULLY_CALM, GULLY_MEAN, GULLY_STEEP, SLOPE_BITS},
    perlin::Octave,
};

const ONE: i32 = 1 << 30;

pub(super) fn rough_length(x: i32, z: i32) -> i32 {
    let (long, short) = (x.abs().max(z.abs()), x.abs().min(z.abs()));
    (long + ((short * 5) >> 5)).max((long * 27 + short * 18) >> 5)
}

fn ease(t: i32) -> i32 {
    mul_high(mul_high(t, t) << 2, 0x6000_0000 - t) << 3
}

fn soft_sign(value: i32) -> i32 {
    (value * 6).clamp(-0x8000, 0x8000)
}

pub(super) fn unwarped_slope(field: &FieldConstants, ground: Surface, [warp_x, warp_z]: [Surface; 2]) -> Surface {
    let [x, z] = [ground.dx, ground.dz].map(|slope| mul_high(slope << 6, field.warp_slope));
    Surface {
        value: ground.value,
        dx: ground.dx + mul_high(x, warp_x.dx) + mul_high(z, warp_z.dx),
        dz: ground.dz + mul_high(x, warp_x.dz) + mul_high(z, warp_z.dz),
    }
}

pub(super) fn folded(noise: Surface, octave: &Octave) -> Surface {
    let (value, turn) = match octave.fold {
        0 => (noise.value, 0x8000),
        fold => ((noise.value.abs() - octave.fold_mean) * fold, soft_sign(noise.value >> 14) * fold),
    };
    Surface { value, dx: (noise.dx >> 15) * turn, dz: (noise.dz >> 15) * turn }
}

pub(super) fn eroded(ground: Surface, octave: &Octave, [x, z]: [Lattice; 2]) -> Surface {
    let steepness = rough_length(ground.dx, ground.dz);
    let inverse = i32::MAX / (steepness + GULLY_CALM);
    let (across_x, across_z) = ((-ground.dz * inverse) >> 16, (ground.dx * inverse) >> 16);
    let [u, v] = [x, z].map(|at| (at.fraction >> 5) as i32);
    let stripe = |m: u32, n: u32| {
        let turns = ((u - m as i32 * 0x8000) * across_x + (v - n as i32 * 0x8000) * across_z) << 2;
        let t = turns.wrapping_add(hash(x.cell + m, z.cell + n) as i32) >> 16;
        [(t * (0x8000 - t.abs())) >> 13, 0x4000 - t.abs()]
    };
    let lerp = |a: [i32; 2], b: [i32; 2], t: i32| {
        let fade = (((t * t) >> 15) * (0xc000 - t)) >> 14;
        [0, 1].map(|i| a[i] + (((b[i] - a[i]) * fade) >> 15))
    };
    let [wave, rise] = lerp(lerp(stripe(0, 0), stripe(1, 0), u), lerp(stripe(0, 1), stripe(1, 1), u), v);
    let depth = (steepness.min(GULLY_STEEP) * octave.mantissa) >> 16;
    let side = (((((rise * soft_sign(wave)) >> 14) * depth) >> 15) * octave.slope_gain) >> 15;
    Surface {
        value: ground.value + (((GULLY_MEAN - wave.abs()) * depth) >> octave.shift),
        dx: ground.dx - ((side * across_x) >> 12),
        dz: ground.dz - ((side * across_z) >> 12),
    }
}

pub(super) fn continent_share(field: &FieldConstants, noise: i32) -> i32 {
    ONE - (mul_high(ease(ONE / 2 - noise.clamp(-ONE / 2, ONE / 2)), field.continent_depth) << 2)
}

pub(super) fn island_share(island: &Island, at: I64Vec2) -> i32 {
    let axis = |position: i64, minus_centre: UVec2| {
        let offset = (position + join(minus_centre) as i64).clamp((-island.radius).into(), island.radius.into());
        let radii = mul_high((offset as i32) << island.lift, island.inverse) << 2;
        mul_high(radii, radii)
    };
    ONE - ease((axis(at.x, island.minus_x) + axis(at.y, island.minus_z)).clamp(0, ONE / 4) << 2)
}

pub(super) fn curve_at(field: &FieldConstants, value: i32) -> (i32, i32) {
    const PIECE_BITS: u32 = VALUE_BITS - CURVE_BITS;
    let inside = value.clamp(0, VALUE_ONE - 1);
    let piece = field.curve[(inside >> PIECE_BITS) as usize];
    let t = (inside & ((1 << PIECE_BITS) - 1)) << (28 - PIECE_BITS);
    let bend = mul_high(piece.z << 4, t);
    let rise = mul_high((piece.y + bend) << 4, t);
    (piece.x + rise + value - inside, (piece.y + 2 * bend).abs() << (SLOPE_BITS - PIECE_BITS))
}
