//! Grids of samples.

use std::ops::RangeInclusive;

use glam::I64Vec2;

use super::{Grid, UNITS_PER_METRE, WORLD_EDGE, units};
use crate::error::{Error, Result, check_range};

/// A grid of samples: row `k`, column `i` lies at `origin + (i, k) * step`. The origin and the step are
/// rounded to 1/256 m.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    /// The x and z of the north-west sample, in metres.
    pub origin: [f64; 2],
    /// The number of samples along x and z.
    pub size: [u32; 2],
    /// The distance between samples, in metres.
    pub step: f64,
}

impl Region {
    /// The longest side, in samples.
    pub const MAX_SIDE: u32 = 1 << 24;
    /// What [`Self::step`] may be.
    pub const STEP: RangeInclusive<f64> = 1.0 / UNITS_PER_METRE..=65536.0;

    /// Samples one metre apart.
    pub fn new(origin: [f64; 2], size: [u32; 2]) -> Self {
        Self { origin, size, step: 1.0 }
    }

    /// The same region with its origin and step as the generator rounds them, if it lies within the world.
    pub fn checked(&self) -> Result<Self> {
        check_range("step", self.step, *Self::STEP.start(), *Self::STEP.end())?;
        for axis in 0..2 {
            check_range("size", self.size[axis].into(), 1.0, Self::MAX_SIDE.into())?;
            check_range("origin", self.origin[axis], -WORLD_EDGE, WORLD_EDGE)?;
            let end = self.origin[axis] + f64::from(self.size[axis] - 1) * self.step;
            if end > WORLD_EDGE {
                return Err(Error::Input(format!(
                    "the region ends at {end} m, past the world's edge at {WORLD_EDGE} m"
                )));
            }
        }
        Ok(self.part([0, 0], self.size))
    }

    /// The `size` samples that start at this region's column and row `first`, which may lie outside it.
    pub fn part(&self, first: [i64; 2], size: [u32; 2]) -> Self {
        let origin = self.position(first).as_dvec2() / UNITS_PER_METRE;
        Self { origin: origin.into(), size, step: f64::from(self.grid().step) / UNITS_PER_METRE }
    }

    /// Parts of up to `size` samples that cover the region, row by row, each with its column and row among them.
    pub fn tiles(&self, size: [u32; 2]) -> impl Iterator<Item = ([u32; 2], Self)> + use<> {
        let whole = *self;
        self.grid().parts(size).map(move |(first, part)| {
            ([first[0] / size[0], first[1] / size[1]], whole.part(first.map(i64::from), part.size))
        })
    }

    /// The number of samples.
    pub fn count(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    pub(crate) fn grid(&self) -> Grid {
        Grid { origin: self.origin.map(units).into(), size: self.size, step: units(self.step) as u32 }
    }

    /// Where a column and row lie, in the generator's units.
    pub(crate) fn position(&self, sample: [i64; 2]) -> I64Vec2 {
        self.grid().position(sample)
    }
}
