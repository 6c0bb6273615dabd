//! Logarithms, easing and dice in integers, so that every processor plans the same land.

use fearless_simd::{Simd, prelude::*};
use glam::IVec2;

use crate::field::{Lanes, splat};

/// A logarithm is to base 2, in Q8, and runs straight between powers of two. It is up to 0.09 low, and [`exp`] undoes it.
pub(super) const LOG_ONE: i32 = 256;
/// The whole of a share, which is Q8 too.
pub(super) const WHOLE: i32 = 256;

/// The columns that a loop takes together, so that the compiler can make lanes of it. They fill the widest.
pub(super) const BLOCK: usize = 16;

pub(super) type Columns<T> = [T; BLOCK];

#[inline(always)]
pub(super) fn columns_at(numbers: &[i32], first: usize) -> Columns<i32> {
    *numbers[first..].first_chunk().expect("there is room to overhang")
}

// Such a logarithm is the exponent and the first mantissa bits of a float, so a conversion finds it in one step.
const DROPPED_BITS: u32 = 15;
const EXPONENT_BIAS: i32 = 127 * LOG_ONE;

pub(super) const fn log_of(number: f64) -> i32 {
    ((number as f32).to_bits() >> DROPPED_BITS) as i32 - EXPONENT_BIAS
}

#[inline(always)]
pub(super) fn log(number: i32) -> i32 {
    ((number.max(1) as f32).to_bits() >> DROPPED_BITS) as i32 - EXPONENT_BIAS
}

#[inline(always)]
pub(super) fn exp(log: i32) -> i32 {
    // (1 + fraction) x 2^whole, from the top of a word down.
    let log = log.clamp(-1, 30 * LOG_ONE);
    (((log & (LOG_ONE - 1)) + LOG_ONE) << 22) >> (30 - (log >> 8))
}

/// For numbers from 1 on.
#[inline(always)]
pub(super) fn logs<S: Simd>(numbers: Lanes<S>) -> Lanes<S> {
    (numbers.to_float::<S::f32s>().bitcast::<Lanes<S>>() >> DROPPED_BITS) - EXPONENT_BIAS
}

/// Up to 2^22, so that a product with a short distance fits.
#[inline(always)]
pub(super) fn exps<S: Simd>(logs: Lanes<S>) -> Lanes<S> {
    ((logs.clamp(-LOG_ONE, 22 * LOG_ONE) + EXPONENT_BIAS) << DROPPED_BITS).bitcast::<S::f32s>().to_int()
}

/// log(a + b) from log a and log b: the greater, plus (4 - their difference)^2 / 16.
#[inline(always)]
pub(super) fn log_sums<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    let nearness = (splat(a.token(), 4 * LOG_ONE) - (a - b).abs()).max(0);
    a.max(b) + ((nearness * nearness) >> 12)
}

/// The lesser of two logarithms, eased where they are near: that of 1 / sqrt(1 / a^2 + 1 / b^2).
#[inline(always)]
pub(super) fn eased_least<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    -(log_sums::<S>(-(a << 1), -(b << 1)) >> 1)
}

/// The share that rises smoothly from 0 at `from` to the whole at `to`.
#[inline(always)]
pub(super) fn smooth_step(from: i32, to: i32, number: i32) -> i32 {
    let t = ((number - from) * WHOLE / (to - from)).clamp(0, WHOLE);
    (t * t * (3 * WHOLE - 2 * t)) >> 16
}

/// What dice are thrown for. Each has its own.
#[derive(Clone, Copy)]
pub(super) enum Chance {
    Node,
    Slope,
    Bend,
    Lake,
    Beach,
    Tie,
}

/// Four random bytes for a place. Places repeat after 2^32.
#[derive(Clone, Copy)]
pub(super) struct Dice(pub u32);

impl Dice {
    #[inline(always)]
    pub fn at(salt: u32, place: IVec2) -> Self {
        let mut bits = (place.x as u32).wrapping_mul(0x9e37_79b1)
            ^ (place.y as u32).wrapping_mul(0x85eb_ca77).rotate_left(13)
            ^ salt;
        bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
        bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
        Self(bits ^ bits >> 16)
    }

    /// From 0 to 255.
    #[inline(always)]
    pub fn share(self, die: u32) -> i32 {
        (self.0 >> (8 * die) & 255) as i32
    }

    /// From `-reach` to `reach`.
    #[inline(always)]
    pub fn within(self, die: u32, reach: i32) -> i32 {
        ((2 * self.share(die) - 255) * reach + 128) >> 8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logarithms_are_near_the_true_ones_and_never_fall() {
        let mut last = 0;
        for number in std::iter::successors(Some(1), |n: &i32| Some(n + 1 + n / 50)).take_while(|&n| n < 1 << 29) {
            let error = f64::from(log(number)) / 256.0 - f64::from(number).log2();
            assert!((-0.1..=0.0).contains(&error) && log(number) >= last);
            assert!((number - exp(log(number))).abs() <= number / 256);
            last = log(number);
        }
    }
}
