//! Where samples lie. Scattered points and the rows of a grid go through the same stages.

use fearless_simd::{Simd, prelude::*};
use glam::I64Vec2;

use super::{
    Lanes,
    perlin::{Lattice, OctaveNoise, Positions, Surface},
};

/// The weights of this many octaves fit the registers of any processor.
pub(super) const OCTAVES_AT_ONCE: usize = 3;

/// The places of a short run of samples, in groups that each fill the lanes.
pub(super) trait Places<S: Simd> {
    /// A group's x and z.
    fn positions(&self, group: usize) -> [Positions<S>; 2];

    /// Hands `take` each group's state and its place on an octave's lattice.
    fn each_lattice<T>(&mut self, noise: &OctaveNoise, states: &mut [T], take: impl FnMut(&mut T, [Lattice<S>; 2]));

    /// Adds the values of some plain octaves to the number in each group's state that `sum` picks, in one pass.
    /// Returns false, and adds nothing, where that is no quicker than one by one.
    #[inline(always)]
    fn add_values<T>(
        &mut self,
        _: &[OctaveNoise; OCTAVES_AT_ONCE],
        _: &mut [T],
        _sum: impl Fn(&mut T) -> &mut Lanes<S>,
    ) -> bool {
        false
    }

    /// Hands `take` each group's state and an octave's noise there. Without `SLOPES` it may lack its derivatives.
    fn each_noise<const SLOPES: bool, T>(
        &mut self,
        noise: &OctaveNoise,
        states: &mut [T],
        take: impl FnMut(&mut T, Surface<S>),
    );
}

/// Points that have nothing in common.
pub(super) struct Scattered<'a, S: Simd>(pub &'a [[Positions<S>; 2]]);

/// The x and z of a group of points. Spare lanes repeat the last point.
#[inline(always)]
pub(super) fn positions_of<S: Simd>(simd: S, points: &[I64Vec2]) -> [Positions<S>; 2] {
    let last = points[points.len() - 1];
    let mut x = [S::u64s::splat(simd, last.x as u64); 2];
    let mut z = [S::u64s::splat(simd, last.y as u64); 2];
    for (lane, point) in points[..points.len() - 1].iter().enumerate().take(Lanes::<S>::LEN) {
        x[lane / S::u64s::LEN][lane % S::u64s::LEN] = point.x as u64;
        z[lane / S::u64s::LEN][lane % S::u64s::LEN] = point.y as u64;
    }
    [x, z]
}

impl<S: Simd> Places<S> for Scattered<'_, S> {
    #[inline(always)]
    fn positions(&self, group: usize) -> [Positions<S>; 2] {
        self.0[group]
    }

    #[inline(always)]
    fn each_lattice<T>(
        &mut self,
        noise: &OctaveNoise,
        states: &mut [T],
        mut take: impl FnMut(&mut T, [Lattice<S>; 2]),
    ) {
        let octave = noise.octave;
        for (state, &[x, z]) in states.iter_mut().zip(self.0) {
            take(state, [Lattice::new(octave, octave.offset_x, x), Lattice::new(octave, octave.offset_z, z)]);
        }
    }

    #[inline(always)]
    fn each_noise<const SLOPES: bool, T>(
        &mut self,
        noise: &OctaveNoise,
        states: &mut [T],
        mut take: impl FnMut(&mut T, Surface<S>),
    ) {
        self.each_lattice(
            noise,
            states,
            #[inline(always)]
            |state, at| take(state, noise.at(at)),
        );
    }
}
