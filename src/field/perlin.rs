//! The scalar twin of `shaders/shared/perlin.wgsl` and `fixed.wgsl`, where the formats are explained.

use glam::UVec2;

use super::{join, unity};
use crate::shaders::shared::perlin::*;

pub(super) fn mul_high(a: i32, b: i32) -> i32 {
    (a >> 16) * (b >> 16) + (((a >> 16) * (b & 0xffff)) >> 16) + (((a & 0xffff) * (b >> 16)) >> 16)
}

/// A point on one axis of an octave's lattice.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub cell: u32,
    pub fraction: u32,
}

impl Lattice {
    pub fn new(octave: &Octave, offset: UVec2, position: i64, warp: i32) -> Self {
        let phase = (position as u64).wrapping_mul(join(octave.frequency)).wrapping_add(join(offset));
        Self::from_bits((phase >> (PHASE_BITS - FRACTION_BITS)) as i64 + i64::from(mul_high(warp, octave.warp_gain)))
    }

    fn from_bits(bits: i64) -> Self {
        Self { cell: (bits >> FRACTION_BITS) as u32 & CELL_MASK, fraction: bits as u32 & FRACTION_MASK }
    }

    /// The point that Unity's mirror shows here, and the direction in which it moves.
    fn mirrored(self) -> (Self, i32) {
        let bits = i64::from(self.cell) << FRACTION_BITS | i64::from(self.fraction);
        if self.cell > CELL_MASK / 2 {
            (Self::from_bits(!bits + i64::from(2 * FRACTION_ROUNDING)), -1)
        } else {
            (self, 1)
        }
    }
}

pub(super) fn hash(i: u32, j: u32) -> u32 {
    let mixed = (i & CELL_MASK).wrapping_mul(HASH_X) ^ (j & CELL_MASK).wrapping_mul(HASH_Z);
    (mixed ^ (mixed >> 15)).wrapping_mul(HASH_MIX)
}

#[derive(Clone, Copy)]
struct Weights {
    fade: i32,
    total: i32,
    first: i32,
    second: i32,
}

impl Weights {
    /// The weights of a point, and a quarter of their derivatives.
    fn new(fraction: u32) -> [Self; 2] {
        let s = (fraction >> 4) as i32 - 0x8000;
        let square = (s * s) as u32 >> 14;
        let bend = square * (40960 - ((square * 3 + 8) >> 4));
        let fade = s * ((0xf000_8000 - bend) >> 16) as i32;
        let odd = (s << 15) - fade + 0x8000;
        let even = 0x4000_0000 - s * (fade >> 15);
        let at = Self {
            fade: ((fade + 0x8000) >> 16) + 0x4000,
            total: 0x8000,
            first: (odd + even) >> 16,
            second: (odd - even) >> 16,
        };

        let bump = (0x4000_0000 - s * s) >> 15;
        let fade = (((bump * bump) >> 15) * 15) >> 5;
        let (moment, share) = ((s * fade) >> 15, at.fade >> 1);
        [at, Self { fade, total: 0, first: 0x4000 - share - fade - moment, second: share - fade + moment }]
    }

    fn fold(self, [first, second]: [[i32; 2]; 2]) -> [i32; 2] {
        let value = first[0] * self.first + second[0] * self.second + 0x4000;
        let tilt = first[1] * (self.total - self.fade) + second[1] * self.fade + 0x4000;
        [value >> 15, tilt >> 15]
    }

    fn blend(self, [first, second]: [[i32; 2]; 2]) -> i32 {
        first[0] * (self.total - self.fade) + second[0] * self.fade + first[1] * self.first + second[1] * self.second
    }
}

/// A height with its derivatives.
#[derive(Clone, Copy, Default)]
pub(super) struct Surface {
    pub value: i32,
    pub dx: i32,
    pub dz: i32,
}

#[inline(always)]
fn gradient(i: u32, j: u32, mantissa: i32, is_unity: bool, swap_axes: bool) -> [i32; 2] {
    let (i, j) = if swap_axes { (j, i) } else { (i, j) };
    let scaled = |bits: u32| ((bits as i32 >> 16) * mantissa) >> 15;
    let [a, b] = if is_unity {
        unity::gradient(i, j).map(|part| part * mantissa)
    } else {
        [scaled(hash(i, j)), scaled(hash(i, j).wrapping_mul(HASH_SECOND))]
    };
    if swap_axes { [b, a] } else { [a, b] }
}

#[inline(always)]
pub(super) fn noise([x, z]: [Lattice; 2], mantissa: i32, is_unity: bool, swap_axes: bool) -> Surface {
    let ((x, x_sign), (z, z_sign)) = if is_unity { (x.mirrored(), z.mirrored()) } else { ((x, 1), (z, 1)) };
    let corner = |east: u32, south: u32| gradient(x.cell + east, z.cell + south, mantissa, is_unity, swap_axes);
    let (north, south) = ([corner(0, 0), corner(1, 0)], [corner(0, 1), corner(1, 1)]);
    let ([along_x, slopes_x], [along_z, slopes_z]) = (Weights::new(x.fraction), Weights::new(z.fraction));
    let folded = [along_x.fold(north), along_x.fold(south)];
    Surface {
        value: along_z.blend(folded),
        dx: along_z.blend([slopes_x.fold(north), slopes_x.fold(south)]) * x_sign,
        dz: slopes_z.blend(folded) * z_sign,
    }
}
