//! The ground round samples that their slope is measured on: one column to each side, whatever their step.

use glam::I64Vec2;

use crate::space::{COLUMN, Grid};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stencil {
    /// No layer goes by a measured slope.
    Alone,
    /// The samples are a column apart, and so are each other's neighbours.
    Adjacent,
    /// Each sample needs four more of its own.
    Apart,
}

impl Stencil {
    /// The steps to a sample itself, and to its west, east, north and south.
    pub const OFFSETS: [I64Vec2; 5] = {
        const REACH: i64 = COLUMN as i64;
        [
            I64Vec2::ZERO,
            I64Vec2::new(-REACH, 0),
            I64Vec2::new(REACH, 0),
            I64Vec2::new(0, -REACH),
            I64Vec2::new(0, REACH),
        ]
    };

    /// The grids of ground that `grid` needs. An adjacent one has a row more at each end, and `margin` columns.
    pub fn grids(self, grid: &Grid, margin: u32) -> Vec<Grid> {
        match self {
            Self::Alone => vec![*grid],
            Self::Adjacent => {
                let origin = grid.position([-i64::from(margin), -1]);
                vec![Grid { origin, size: [grid.size[0] + 2 * margin, grid.size[1] + 2], ..*grid }]
            }
            Self::Apart => Self::OFFSETS.map(|offset| Grid { origin: grid.origin + offset, ..*grid }).into(),
        }
    }

    /// The row and the column where each of [`Self::OFFSETS`] from a row's first sample lies. The rows are one of each
    /// grid, or the three of an adjacent grid round the sample's.
    pub fn in_rows(self) -> [(usize, usize); 5] {
        match self {
            Self::Alone => [(0, 0); 5],
            Self::Adjacent => [(1, 1), (1, 0), (1, 2), (0, 1), (2, 1)],
            Self::Apart => [0, 1, 2, 3, 4].map(|grid| (grid, 0)),
        }
    }

    /// Where each of [`Self::OFFSETS`] from the first sample lies, when those grids are stored one after another.
    /// A row takes `stride` places and a grid `room`, and the margin is one place.
    pub fn starts(self, stride: usize, room: usize) -> [usize; 5] {
        match self {
            Self::Alone => [0; 5],
            Self::Adjacent => [stride + 1, stride, stride + 2, 1, 2 * stride + 1],
            Self::Apart => [0, 1, 2, 3, 4].map(|grid| grid * room),
        }
    }
}
