//! A region in the generator's own units.

use std::ops::Range;

use glam::I64Vec2;

/// Samples `step` apart. Unlike a [`Region`](super::Region), it counts whole 1/256ths of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Grid {
    pub origin: I64Vec2,
    pub size: [u32; 2],
    pub step: u32,
}

impl Grid {
    pub fn count(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    /// Where a column and row lie. They may be outside the grid.
    pub fn position(&self, sample: [i64; 2]) -> I64Vec2 {
        self.origin + I64Vec2::from(sample) * i64::from(self.step)
    }

    pub fn row(self, row: u32) -> Self {
        self.rows(row..row + 1)
    }

    pub fn rows(self, rows: Range<u32>) -> Self {
        Self { origin: self.position([0, rows.start.into()]), size: [self.size[0], rows.end - rows.start], ..self }
    }

    pub fn columns(self, columns: Range<u32>) -> Self {
        Self {
            origin: self.position([columns.start.into(), 0]),
            size: [columns.end - columns.start, self.size[1]],
            ..self
        }
    }

    /// Every sample's position, row by row.
    pub fn positions(self) -> impl Iterator<Item = I64Vec2> {
        let [width, depth] = self.size.map(i64::from);
        (0..depth).flat_map(move |z| (0..width).map(move |x| self.position([x, z])))
    }

    /// Parts of up to `size` samples that cover it, row by row, each with the column and row of its first sample.
    pub fn parts(self, size: [u32; 2]) -> impl Iterator<Item = ([u32; 2], Self)> {
        let firsts = move |axis: usize| (0..self.size[axis]).step_by(size[axis] as usize);
        firsts(1).flat_map(move |z| firsts(0).map(move |x| [x, z])).map(move |first| {
            let size = [0, 1].map(|axis| size[axis].min(self.size[axis] - first[axis]));
            (first, Self { origin: self.position(first.map(i64::from)), size, ..self })
        })
    }
}
