//! The rows of a grid, which share most of their work.
//!
//! Perlin noise is separable. All rows have the same weights along x, and all rows within one cell the same lines to
//! their north and south. What is left for a sample and an octave is two multiply-adds of pairs.

use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;

use super::{
    Lanes,
    fixed::Pair,
    perlin::{Axis, Lattice, Lines, OctaveNoise, Positions, Surface, Weights},
    places::{OCTAVES_AT_ONCE, Places},
    splat,
};
use crate::space::Grid;

pub(super) struct Rows<S: Simd> {
    simd: S,
    columns: Vec<Positions<S>>,
    rows: Vec<Positions<S>>,
    /// The row that is being made.
    pub row: usize,
    /// By [`OctaveNoise::index`]. Each is filled in when it is first used.
    lattices: Vec<Lattices<S>>,
    separated: Vec<Separated<S>>,
}

/// Where the columns and the rows lie on one octave's lattice.
struct Lattices<S: Simd> {
    columns: Vec<Lattice<S>>,
    rows: Vec<Lattice<S>>,
}

/// One octave's work on each axis.
struct Separated<S: Simd> {
    columns: Vec<Axis<S>>,
    rows: Vec<Axis<S>>,
    /// The row of the lattice that the lines are for.
    cell: Option<i32>,
    lines: Vec<Lines<S>>,
    line_slopes: Vec<Lines<S>>,
}

#[simd]
fn positions<S: Simd>(simd: S, first: i64, step: u32, count: u32) -> Vec<Positions<S>> {
    let steps = S::u64s::from_fn(simd, |lane| lane as u64 * u64::from(step));
    let half = S::u64s::LEN as u64 * u64::from(step);
    let mut positions = Vec::with_capacity(count as usize / Lanes::<S>::LEN + 1);
    for index in (0..count).step_by(Lanes::<S>::LEN) {
        let lower = steps + (first + i64::from(index) * i64::from(step)) as u64;
        positions.push([lower, lower + half]);
    }
    positions
}

impl<S: Simd> Rows<S> {
    pub fn new(simd: S, grid: &Grid, noises: usize) -> Self {
        let lattices = || Lattices { columns: Vec::new(), rows: Vec::new() };
        let separated = || Separated {
            columns: Vec::new(),
            rows: Vec::new(),
            cell: None,
            lines: Vec::new(),
            line_slopes: Vec::new(),
        };
        Self {
            simd,
            columns: positions(simd, grid.origin.x, grid.step, grid.size[0]),
            rows: positions(simd, grid.origin.y, grid.step, grid.size[1]),
            row: 0,
            lattices: std::iter::repeat_with(lattices).take(noises).collect(),
            separated: std::iter::repeat_with(separated).take(noises).collect(),
        }
    }

    /// Brings an octave's lines up to the current row, and returns the row's axis.
    #[inline(always)]
    fn prepare<const SLOPES: bool>(&mut self, noise: &OctaveNoise) -> Axis<S> {
        if self.separated[noise.index].columns.is_empty() {
            separate::<S, SLOPES>(self.simd, self, noise);
        }
        let rows = &self.separated[noise.index].rows[self.row / Lanes::<S>::LEN];
        let cell = rows.cell[self.row % Lanes::<S>::LEN];
        let z = Axis {
            cell: splat(self.simd, cell),
            weights: self.weights_of_row(&rows.weights),
            weight_slopes: self.weights_of_row(&rows.weight_slopes),
            direction: self.of_row(&rows.direction),
        };
        let separated = &mut self.separated[noise.index];
        if separated.cell != Some(cell) {
            fold_lines::<S, SLOPES>(self.simd, separated, noise, cell);
        }
        z
    }

    /// The current row's lane of a group of rows, in every lane.
    #[inline(always)]
    fn of_row(&self, rows: &Lanes<S>) -> Lanes<S> {
        splat(self.simd, rows[self.row % Lanes::<S>::LEN])
    }

    #[inline(always)]
    fn weights_of_row<const RATES: bool>(&self, rows: &Weights<S, RATES>) -> Weights<S, RATES> {
        Weights { leans: Pair(self.of_row(&rows.leans.0)), moments: Pair(self.of_row(&rows.moments.0)) }
    }
}

#[simd]
fn locate<S: Simd>(_: S, grid: &mut Rows<S>, noise: &OctaveNoise) {
    let octave = noise.octave;
    let Lattices { columns, rows } = &mut grid.lattices[noise.index];
    for (lattices, positions, offset) in
        [(columns, &grid.columns, octave.offset_x), (rows, &grid.rows, octave.offset_z)]
    {
        lattices.reserve_exact(positions.len());
        for &group in positions {
            lattices.push(Lattice::new(octave, offset, group));
        }
    }
}

#[simd]
fn separate<S: Simd, const SLOPES: bool>(simd: S, grid: &mut Rows<S>, noise: &OctaveNoise) {
    let octave = noise.octave;
    let Separated { columns, rows, lines, line_slopes, .. } = &mut grid.separated[noise.index];
    let unused = Weights { leans: Pair(splat(simd, 0)), moments: Pair(splat(simd, 0)) };
    for (axes, positions, offset) in [(columns, &grid.columns, octave.offset_x), (rows, &grid.rows, octave.offset_z)] {
        axes.reserve_exact(positions.len());
        for &group in positions {
            let axis = Axis::new(Lattice::new(octave, offset, group), noise.is_unity);
            axes.push(if SLOPES { axis } else { Axis { weight_slopes: unused, ..axis } });
        }
    }
    *lines = vec![Lines::zero(simd); grid.columns.len()];
    *line_slopes = lines.clone();
}

#[simd]
fn fold_lines<S: Simd, const SLOPES: bool>(simd: S, separated: &mut Separated<S>, noise: &OctaveNoise, cell: i32) {
    let Separated { columns, lines, line_slopes, cell: last_cell, .. } = separated;
    // Each turn moves the lines one row south, so the next row of the lattice takes one turn and any other two.
    let first = if *last_cell == Some(cell - 1) { cell + 1 } else { cell };
    for j in first..cell + 2 {
        for ((x, lines), line_slopes) in columns.iter().zip(&mut *lines).zip(&mut *line_slopes) {
            let [line, slope] = noise.line(x, splat(simd, j));
            *lines = Lines::new(lines.south(), line);
            if SLOPES {
                *line_slopes = Lines::new(line_slopes.south(), slope);
            }
        }
    }
    *last_cell = Some(cell);
}

impl<S: Simd> Places<S> for Rows<S> {
    #[inline(always)]
    fn positions(&self, group: usize) -> [Positions<S>; 2] {
        let lane = self.row % Lanes::<S>::LEN;
        let z = self.rows[self.row / Lanes::<S>::LEN][lane / S::u64s::LEN][lane % S::u64s::LEN];
        [self.columns[group], [S::u64s::splat(self.simd, z); 2]]
    }

    #[inline(always)]
    fn each_lattice<T>(
        &mut self,
        noise: &OctaveNoise,
        states: &mut [T],
        mut take: impl FnMut(&mut T, [Lattice<S>; 2]),
    ) {
        if self.lattices[noise.index].columns.is_empty() {
            locate(self.simd, self, noise);
        }
        let Lattices { columns, rows } = &self.lattices[noise.index];
        let rows = &rows[self.row / Lanes::<S>::LEN];
        let z = Lattice { cell: self.of_row(&rows.cell), fraction: self.of_row(&rows.fraction) };
        for (state, &x) in states.iter_mut().zip(columns) {
            take(state, [x, z]);
        }
    }

    #[inline(always)]
    fn each_noise<const SLOPES: bool, T>(
        &mut self,
        noise: &OctaveNoise,
        states: &mut [T],
        mut take: impl FnMut(&mut T, Surface<S>),
    ) {
        let z = self.prepare::<SLOPES>(noise);
        let Separated { columns, lines, line_slopes, .. } = &self.separated[noise.index];
        for (((state, x), &lines), &line_slopes) in states.iter_mut().zip(columns).zip(lines).zip(line_slopes) {
            take(state, noise.surface(lines, line_slopes, x.direction, &z));
        }
    }

    #[inline(always)]
    fn add_values<T>(
        &mut self,
        noises: &[OctaveNoise; OCTAVES_AT_ONCE],
        states: &mut [T],
        sum: impl Fn(&mut T) -> &mut Lanes<S>,
    ) -> bool {
        let mut weights = [[Pair(splat(self.simd, 0)); 2]; OCTAVES_AT_ONCE];
        for (weights, noise) in weights.iter_mut().zip(noises) {
            let z = self.prepare::<false>(noise).weights;
            let Some(minus_shares) = z.minus_shares() else { return false };
            *weights = [z.moments, minus_shares];
        }
        let lines = noises.map(|noise| &self.separated[noise.index].lines[..states.len()]);
        let shifts = noises.map(|noise| noise.octave.shift);
        for (group, state) in states.iter_mut().enumerate() {
            let mut total = *sum(state);
            for (octave, [moments, minus_shares]) in weights.into_iter().enumerate() {
                total += lines[octave][group].blend_shares(moments, minus_shares) >> shifts[octave];
            }
            *sum(state) = total;
        }
        true
    }
}
