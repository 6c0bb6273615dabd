//! The CPU twin of the generator: the shaders' arithmetic, bit for bit, on as many lanes as the processor has.
//!
//! The shaders explain each formula and its fixed-point format. Each file names the shader that it mirrors.
//!
//! Code gets a processor's wider instructions only inside a `#[simd]` function. So whatever such a function calls,
//! closures included, is `#[inline(always)]` or `#[simd]` itself.

mod base;
mod classify;
mod fixed;
mod landforms;
mod perlin;
mod places;
mod rows;
mod steps;

pub(crate) use base::BaseRows;
pub(crate) use classify::Judged;
use fearless_simd::{Level, Simd, prelude::*};
pub(super) use fixed::fixed_height;
pub(crate) use fixed::{mul_high, rough_length};
pub(super) use perlin::hashes;
pub(crate) use steps::{BaseOutput, Channels};

/// One number for each of several samples. Its arithmetic wraps, as a shader's does.
pub(crate) type Lanes<S> = <S as Simd>::i32s;

/// The widest instructions that this processor has.
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = super::tests::FORCED_LEVEL.get() {
        return level;
    }
    Level::new()
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, number: i32) -> Lanes<S> {
    Lanes::<S>::splat(simd, number)
}

/// The most lanes of any kind. The ends of slices pass through arrays this long, so whole groups stay in registers.
const MOST_LANES: usize = 64;

/// The numbers from `first` on. Lanes past the end of the slice are 0.
#[inline(always)]
fn load<S: Simd>(simd: S, numbers: &[i32], first: usize) -> Lanes<S> {
    if let Some(whole) = numbers.get(first..first + Lanes::<S>::LEN) {
        return Lanes::<S>::from_slice(simd, whole);
    }
    let mut padded = [0; MOST_LANES];
    copy_what_fits(numbers.get(first..).unwrap_or_default(), &mut padded);
    Lanes::<S>::from_slice(simd, &padded[..Lanes::<S>::LEN])
}

/// Writes the lanes from `first` on, as far as the slice goes.
#[inline(always)]
fn store<S: Simd, V: SimdBase<S, Element: Default>>(lanes: V, numbers: &mut [V::Element], first: usize) {
    if let Some(whole) = numbers.get_mut(first..first + V::LEN) {
        return lanes.store_slice(whole);
    }
    let mut padded = [V::Element::default(); MOST_LANES];
    lanes.store_slice(&mut padded[..V::LEN]);
    copy_what_fits(&padded, numbers.get_mut(first..).unwrap_or_default());
}

#[cold]
#[inline(never)]
fn copy_what_fits<T: Copy>(from: &[T], to: &mut [T]) {
    let count = from.len().min(to.len());
    to[..count].copy_from_slice(&from[..count]);
}
