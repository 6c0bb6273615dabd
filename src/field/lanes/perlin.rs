//! The twin of `shaders/shared/perlin.wgsl`.

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::UVec2;

use super::{
    Lanes,
    fixed::{Pair, mul_high},
    level, load, splat, store,
};
use crate::{
    field::{join, unity},
    shaders::shared::perlin::*,
};

/// Positions on one axis, in the generator's units: the lower lanes, then the upper.
pub(super) type Positions<S> = [<S as Simd>::u64s; 2];

/// Points on one axis of an octave's lattice.
#[derive(Clone, Copy)]
pub(super) struct Lattice<S: Simd> {
    pub cell: Lanes<S>,
    pub fraction: Lanes<S>,
}

impl<S: Simd> Lattice<S> {
    #[inline(always)]
    pub fn new(octave: &Octave, offset: UVec2, [lower, upper]: Positions<S>) -> Self {
        let lower = lower * join(octave.frequency) + join(offset);
        let upper = upper * join(octave.frequency) + join(offset);
        let dropped = PHASE_BITS - FRACTION_BITS;
        Self {
            cell: (lower >> PHASE_BITS).narrow(upper >> PHASE_BITS).cast_signed(),
            fraction: ((lower >> dropped).narrow(upper >> dropped) & FRACTION_MASK).cast_signed(),
        }
    }

    #[inline(always)]
    pub fn warped(self, octave: &Octave, warp: Lanes<S>) -> Self {
        Self { fraction: self.fraction + mul_high(warp, octave.warp_gain), ..self }.carried()
    }

    #[inline(always)]
    fn carried(self) -> Self {
        Self { cell: self.cell + (self.fraction >> FRACTION_BITS), fraction: self.fraction & FRACTION_MASK as i32 }
    }

    /// The points that Unity's mirror shows here, and 1 or -1 for the direction in which each moves.
    #[inline(always)]
    fn mirrored(self) -> (Self, Lanes<S>) {
        let simd = self.cell.token();
        let below = (self.cell & CELL_SIGN as i32).simd_ne(0);
        let fraction = -self.fraction + (FRACTION_MASK + 2 * FRACTION_ROUNDING) as i32;
        let image = Self { cell: !self.cell, fraction }.carried();
        let seen =
            Self { cell: below.select(image.cell, self.cell), fraction: below.select(image.fraction, self.fraction) };
        (seen, below.select(splat(simd, -1), splat(simd, 1)))
    }
}

#[inline(always)]
pub(super) fn hash<S: Simd>(i: Lanes<S>, j: Lanes<S>) -> Lanes<S> {
    let mixed = ((i.cast_unsigned() & CELL_MASK) * HASH_X) ^ ((j.cast_unsigned() & CELL_MASK) * HASH_Z);
    ((mixed ^ (mixed >> 15)) * HASH_MIX).cast_signed()
}

/// The lattice's hash of each pair.
pub(crate) fn hashes(i: &[i32], j: &[i32]) -> Vec<i32> {
    #[inline(always)]
    fn each<S: Simd>(simd: S, i: &[i32], j: &[i32], hashes: &mut [i32]) {
        for first in (0..hashes.len()).step_by(Lanes::<S>::LEN) {
            store(hash::<S>(load(simd, i, first), load(simd, j, first)), hashes, first);
        }
    }
    let mut hashes = vec![0; i.len()];
    dispatch!(level(), simd => each(simd, i, j, &mut hashes));
    hashes
}

/// The weights of a cell's two corners, or with `RATES` their derivatives.
#[derive(Clone, Copy)]
pub(super) struct Weights<S: Simd, const RATES: bool> {
    /// Each corner's share less a half. The shares themselves, which rounding can take past 2^15, would not fit.
    pub leans: Pair<S>,
    /// Each corner's share times the signed distance from it.
    pub moments: Pair<S>,
}

impl<S: Simd, const RATES: bool> Weights<S, RATES> {
    /// The sum of each corner's number times its share.
    #[inline(always)]
    fn mix(self, corners: Pair<S>) -> Lanes<S> {
        let halves = Pair(splat(corners.0.token(), 0x4000_4000));
        if RATES { corners.dot(self.leans) } else { corners.dot(self.leans) + corners.dot(halves) }
    }
}

impl<S: Simd> Weights<S, false> {
    /// The shares, negated, so that a whole one fits. None at the four places in a cell where one is more than whole.
    #[inline(always)]
    pub fn minus_shares(self) -> Option<Pair<S>> {
        let lean = self.leans.0 >> 16;
        if lean.abs().simd_gt(0x4000).any_true() { None } else { Some(Pair::new(lean - 0x4000, -lean - 0x4000)) }
    }
}

/// All that noise needs to know of points on one axis.
#[derive(Clone, Copy)]
pub(super) struct Axis<S: Simd> {
    pub cell: Lanes<S>,
    pub weights: Weights<S, false>,
    pub weight_slopes: Weights<S, true>,
    /// -1 in Unity's mirror, and otherwise 1.
    pub direction: Lanes<S>,
}

impl<S: Simd> Axis<S> {
    #[inline(always)]
    pub fn new(at: Lattice<S>, is_unity: bool) -> Self {
        let (at, direction) = if is_unity { at.mirrored() } else { (at, splat(at.cell.token(), 1)) };
        // `centred` and `weights` in the shader.
        let s = (at.fraction >> 4) - 0x8000;
        let square = (s * s).cast_unsigned() >> 14;
        let bend = square * (S::u32s::splat(s.token(), FIVE_Q13) - ((square * 3 + 8) >> 4));
        let excess = s * ((S::u32s::splat(s.token(), FIFTEEN_EIGHTHS_Q31) - bend) >> 16).cast_signed();
        let odd = (s << 15) - excess + 0x8000;
        let even = -(s * (excess >> 15)) + QUARTER_Q32;
        let lean = (excess + 0x8000) >> 16;
        let weights =
            Weights { leans: Pair::new(-lean, lean), moments: Pair::new((odd + even) >> 16, (odd - even) >> 16) };

        // `weight_slopes` in the shader.
        let bump = (-(s * s) + QUARTER_Q32) >> 15;
        let rate = (((bump * bump) >> 15) * 15) >> 5;
        let moment = (s * rate) >> 15;
        let share = (lean + 0x4000) >> 1;
        let weight_slopes = Weights {
            leans: Pair::new(-rate, rate),
            moments: Pair::new(-share - rate - moment + 0x4000, share - rate + moment),
        };
        Self { cell: at.cell, weights, weight_slopes, direction }
    }
}

/// One octave of noise, and how its gradients are found.
#[derive(Clone, Copy)]
pub(super) struct OctaveNoise<'a> {
    /// A number of its own among the field's octaves of every kind.
    pub index: usize,
    pub octave: &'a Octave,
    pub is_unity: bool,
    pub swap_axes: bool,
}

/// The gradients of two lattice points that lie side by side along x.
#[derive(Clone, Copy)]
struct Gradients<S: Simd> {
    x: Pair<S>,
    z: Pair<S>,
}

impl OctaveNoise<'_> {
    #[inline(always)]
    fn gradient<S: Simd>(&self, i: Lanes<S>, j: Lanes<S>) -> [Lanes<S>; 2] {
        let (i, j) = if self.swap_axes { (j, i) } else { (i, j) };
        let mantissa = self.octave.mantissa;
        let [x, z] = if self.is_unity {
            let both = unity_gradients::<S>(i, j);
            [(both >> 16) * mantissa, ((both << 16) >> 16) * mantissa]
        } else {
            let bits = hash::<S>(i, j);
            let upper_half = Pair::<S>(splat(i.token(), mantissa << 16));
            [Pair(bits).dot(upper_half) >> 15, Pair(bits * HASH_SECOND as i32).dot(upper_half) >> 15]
        };
        if self.swap_axes { [z, x] } else { [x, z] }
    }

    #[inline(always)]
    fn gradients<S: Simd>(&self, i: Lanes<S>, j: Lanes<S>) -> Gradients<S> {
        let [west_x, west_z] = self.gradient::<S>(i, j);
        let [east_x, east_z] = self.gradient::<S>(i + 1, j);
        Gradients { x: Pair::new(west_x, east_x), z: Pair::new(west_z, east_z) }
    }

    /// The noise along line `j` of the lattice, and its derivative along x.
    #[inline(always)]
    pub fn line<S: Simd>(&self, x: &Axis<S>, j: Lanes<S>) -> [Line<S>; 2] {
        let gradients = self.gradients::<S>(x.cell, j);
        [Line::fold(gradients, x.weights), Line::fold(gradients, x.weight_slopes)]
    }

    #[inline(always)]
    pub fn at<S: Simd>(&self, [x, z]: [Lattice<S>; 2]) -> Surface<S> {
        let x = Axis::new(x, self.is_unity);
        let z = Axis::new(z, self.is_unity);
        let [north, north_slope] = self.line(&x, z.cell);
        let [south, south_slope] = self.line(&x, z.cell + 1);
        self.surface(Lines::new(north, south), Lines::new(north_slope, south_slope), x.direction, &z)
    }

    #[inline(always)]
    pub fn surface<S: Simd>(
        &self,
        lines: Lines<S>,
        line_slopes: Lines<S>,
        x_direction: Lanes<S>,
        z: &Axis<S>,
    ) -> Surface<S> {
        let value = lines.blend(z.weights);
        let dx = line_slopes.blend(z.weights);
        let dz = lines.blend(z.weight_slopes);
        if self.is_unity {
            Surface { value, dx: dx * x_direction, dz: dz * z.direction }
        } else {
            Surface { value, dx, dz }
        }
    }
}

#[inline(always)]
fn unity_gradients<S: Simd>(i: Lanes<S>, j: Lanes<S>) -> Lanes<S> {
    let mut gradients = i;
    unity::look_up(gradients.as_mut_slice(), j.as_slice());
    gradients
}

#[derive(Clone, Copy)]
pub(super) struct Line<S: Simd> {
    value: Lanes<S>,
    tilt: Lanes<S>,
}

impl<S: Simd> Line<S> {
    #[inline(always)]
    fn fold<const RATES: bool>(gradients: Gradients<S>, x: Weights<S, RATES>) -> Self {
        Self { value: (gradients.x.dot(x.moments) + 0x4000) >> 15, tilt: (x.mix(gradients.z) + 0x4000) >> 15 }
    }
}

/// The noise along the lattice lines to the north and to the south.
#[derive(Clone, Copy)]
pub(super) struct Lines<S: Simd> {
    values: Pair<S>,
    tilts: Pair<S>,
}

impl<S: Simd> Lines<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        let zero = splat(simd, 0);
        Self { values: Pair(zero), tilts: Pair(zero) }
    }

    #[inline(always)]
    pub fn new(north: Line<S>, south: Line<S>) -> Self {
        Self { values: Pair::new(north.value, south.value), tilts: Pair::new(north.tilt, south.tilt) }
    }

    #[inline(always)]
    pub fn south(self) -> Line<S> {
        Line { value: self.values.0 >> 16, tilt: self.tilts.0 >> 16 }
    }

    /// [`Self::blend`] with a multiplication less. `minus_shares` is [`Weights::minus_shares`].
    #[inline(always)]
    pub fn blend_shares(self, moments: Pair<S>, minus_shares: Pair<S>) -> Lanes<S> {
        self.tilts.dot(moments) - self.values.dot(minus_shares)
    }

    #[inline(always)]
    fn blend<const RATES: bool>(self, z: Weights<S, RATES>) -> Lanes<S> {
        self.tilts.dot(z.moments) + z.mix(self.values)
    }
}

/// A height with its derivatives.
#[derive(Clone, Copy)]
pub(super) struct Surface<S: Simd> {
    pub value: Lanes<S>,
    pub dx: Lanes<S>,
    pub dz: Lanes<S>,
}

impl<S: Simd> Surface<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { value: splat(simd, 0), dx: splat(simd, 0), dz: splat(simd, 0) }
    }
}
