//! A grid's samples in metres, as edits are placed.

use std::ops::Range;

use glam::DVec2;

use super::Sampling;
use crate::space::{Grid, UNITS_PER_METRE};

/// The north-west and the south-east corner of a rectangle, in metres.
pub(super) type Area = [DVec2; 2];

/// One of a lattice's samples.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub index: usize,
    pub column: u32,
    pub row: u32,
    pub point: DVec2,
}

pub(super) struct Lattice<'a> {
    pub grid: &'a Grid,
    pub sampling: Sampling,
    metres_per_unit: f64,
}

impl<'a> Lattice<'a> {
    pub fn new(grid: &'a Grid, spacing: f64, sampling: Sampling) -> Self {
        Self { grid, sampling, metres_per_unit: spacing / UNITS_PER_METRE }
    }

    /// The metres between samples.
    pub fn step(&self) -> f64 {
        f64::from(self.grid.step) * self.metres_per_unit
    }

    /// It depends on the sample's position alone, and not on where the grid starts.
    pub fn point(&self, sample: [u32; 2]) -> DVec2 {
        self.grid.position(sample.map(i64::from)).as_dvec2() * self.metres_per_unit
    }

    pub fn area(&self) -> Area {
        [self.point([0; 2]), self.point(self.grid.size.map(|side| side - 1))]
    }

    /// The columns and the rows that may lie in an area.
    pub fn within(&self, [first, last]: Area) -> [Range<u32>; 2] {
        /// Of a step: more than rounding can lose.
        const SLACK: f64 = 1e-3;
        let [first, last] = [first, last].map(|corner| (corner - self.point([0; 2])) / self.step());
        [0, 1].map(|axis| {
            let end = ((last[axis] + SLACK).floor() + 1.0) as u32;
            (first[axis] - SLACK).ceil() as u32..end.min(self.grid.size[axis])
        })
    }

    /// Each sample among some columns and rows.
    pub fn each_of(&self, [columns, rows]: [Range<u32>; 2], mut take: impl FnMut(Sample)) {
        for row in rows {
            for column in columns.clone() {
                let index = row as usize * self.grid.size[0] as usize + column as usize;
                take(Sample { index, column, row, point: self.point([column, row]) });
            }
        }
    }

    /// A sample's item in `all`, which stays empty until one is needed.
    pub fn slot<'v, T: Clone>(&self, all: &'v mut Vec<T>, index: usize, blank: T) -> &'v mut T {
        if all.is_empty() {
            all.resize(self.grid.count(), blank);
        }
        &mut all[index]
    }
}
