//! The twin of `shaders/shared/fixed.wgsl`, and of the heights in `sample.wgsl`.

use std::ops::{Add, BitAnd, Mul, Shl, Shr};

use fearless_simd::{Simd, prelude::*};

use super::Lanes;
use crate::shaders::shared::{fixed::Q30_ONE, sample::HeightScale};

/// An `i32`, or lanes of them.
pub(crate) trait Integer:
    Copy
    + Add<Output = Self>
    + Add<i32, Output = Self>
    + Mul<i32, Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + BitAnd<i32, Output = Self>
{
}

impl<T> Integer for T where
    T: Copy
        + Add<Output = T>
        + Add<i32, Output = T>
        + Mul<i32, Output = T>
        + Shl<u32, Output = T>
        + Shr<u32, Output = T>
        + BitAnd<i32, Output = T>
{
}

#[inline(always)]
pub(crate) fn mul_high<A: Integer + Mul<B, Output = A>, B: Integer>(a: A, b: B) -> A {
    let a_high = a >> 16;
    let b_high = b >> 16;
    a_high * b_high + ((a_high * (b & 0xffff)) >> 16) + (((a & 0xffff) * b_high) >> 16)
}

#[inline(always)]
pub(crate) fn fixed_height(scale: &HeightScale, value: i32) -> i32 {
    let wraps = ((value >> (31 - scale.left_shift)) + 1) >> 1;
    unwrapped_height(scale, value) + wraps * (scale.factor >> 4)
}

/// The same for ground that no edit has moved.
#[inline(always)]
pub(super) fn unwrapped_height(scale: &HeightScale, value: i32) -> i32 {
    (mul_high(value << scale.left_shift, scale.factor) + 8) >> 4
}

#[inline(always)]
pub(crate) fn rough_length<S: Simd>(x: Lanes<S>, z: Lanes<S>) -> Lanes<S> {
    let long = x.abs().max(z.abs());
    let short = x.abs().min(z.abs());
    (long + ((short * 5) >> 5)).max((long * 27 + short * 18) >> 5)
}

#[inline(always)]
pub(super) fn ease<S: Simd>(t: Lanes<S>) -> Lanes<S> {
    mul_high(mul_high(t, t) << 2, -t + Q30_ONE / 2 * 3) << 3
}

/// `i32::MAX / divisor`, for divisors from 2^11 to 2^30. Lanes cannot divide integers, but for those divisors the
/// quotient of floats is within one of the answer, and the remainder says which way.
#[inline(always)]
pub(super) fn reciprocal<S: Simd>(divisor: Lanes<S>) -> Lanes<S> {
    let dividend = S::f32s::splat(divisor.token(), i32::MAX as f32);
    let guess: Lanes<S> = (dividend / divisor.to_float::<S::f32s>()).to_int();
    let remainder = -(guess * divisor) + i32::MAX;
    remainder.simd_ge(divisor).select(guess + 1, guess + (remainder >> 31))
}

/// Two numbers that each fit 16 bits, in one lane, so that one instruction can multiply and add both.
#[derive(Clone, Copy)]
pub(super) struct Pair<S: Simd>(pub Lanes<S>);

impl<S: Simd> Pair<S> {
    #[inline(always)]
    pub fn new(first: Lanes<S>, second: Lanes<S>) -> Self {
        Self((first & 0xffff) | (second << 16))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Lanes<S> {
        self.0.bitcast::<S::i16s>().pairwise_dot_product(other.0.bitcast::<S::i16s>())
    }
}
