//! Runs the base stage's steps over the rows of a grid, or over scattered points.

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::I64Vec2;

use super::{
    Lanes, level,
    places::{Scattered, positions_of},
    rows::Rows,
    steps::{BaseOutput, BaseRun, Channels, GroupState, NOISES, all_steps},
};
use crate::{
    field::{Detail, Field},
    space::Grid,
};

/// The groups of scattered points that go through a step together.
const GROUPS_AT_ONCE: usize = 8;
/// Up to this many points go one group at a time. Setting up room for more would take a tenth of a single query.
const FEW_POINTS: usize = 8;

/// Makes the base ground of a grid, one row at a time, so that the later stages find each row in the cache.
pub(crate) trait BaseRows {
    fn next_row(&mut self, channels: Channels);
}

struct GridRun<'a, S: Simd> {
    simd: S,
    run: BaseRun<'a>,
    rows: Rows<S>,
    states: Vec<GroupState<S>>,
}

impl<'a, S: Simd> GridRun<'a, S> {
    #[inline(always)]
    fn start(simd: S, run: BaseRun<'a>, grid: &Grid) -> Box<dyn BaseRows + 'a> {
        let states = vec![GroupState::new(simd); (grid.size[0] as usize).div_ceil(Lanes::<S>::LEN)];
        Box::new(Self { simd, run, rows: Rows::new(simd, grid, NOISES), states })
    }
}

impl<S: Simd> BaseRows for GridRun<'_, S> {
    fn next_row(&mut self, channels: Channels) {
        all_steps(self.simd, &self.run, &mut self.rows, &mut self.states, channels);
        self.rows.row += 1;
    }
}

impl Field {
    /// The columns to make at once. Narrow lanes use a plain world's lines slowly enough for the second cache to keep
    /// up, and long rows are then quicker to write.
    pub fn strip_width(&self) -> u32 {
        #[inline(always)]
        fn count_lanes<S: Simd>(_: S) -> usize {
            Lanes::<S>::LEN
        }
        let has_narrow_lanes = dispatch!(level(), simd => count_lanes(simd)) < 16;
        if self.features.is_plain() && has_narrow_lanes { 8 * Self::STRIP[0] } else { Self::STRIP[0] }
    }

    pub fn base_rows(&self, grid: &Grid, detail: Detail, product: BaseOutput) -> Box<dyn BaseRows + '_> {
        let run = BaseRun { field: self, detail, product };
        dispatch!(level(), simd => GridRun::start(simd, run, grid))
    }

    /// The base ground of a whole grid, row after row.
    pub fn base_of_grid(&self, grid: &Grid, detail: Detail, mut channels: Channels) {
        let mut rows = self.base_rows(grid, detail, BaseOutput::Value);
        for _ in 0..grid.size[1] {
            rows.next_row(channels.split_off(grid.size[0] as usize));
        }
    }

    /// The base ground at points, in the generator's units.
    pub fn base_at(&self, points: &[I64Vec2], mut channels: Channels) {
        let run = BaseRun { field: self, detail: self.full_detail, product: BaseOutput::Value };
        if points.len() <= FEW_POINTS {
            dispatch!(level(), simd => at_points::<_, 1>(simd, &run, points, &mut channels));
        } else {
            dispatch!(level(), simd => at_points::<_, GROUPS_AT_ONCE>(simd, &run, points, &mut channels));
        }
    }
}

impl Channels<'_> {
    /// The next `count` samples, which are then no longer part of it.
    fn split_off(&mut self, count: usize) -> Self {
        let [value, border, slope] = [&mut self.value, &mut self.border, &mut self.slope]
            .map(|channel| channel.split_off_mut(..count).unwrap_or_default());
        Self { value, border, slope }
    }
}

#[inline(always)]
fn at_points<S: Simd, const GROUPS: usize>(simd: S, run: &BaseRun, points: &[I64Vec2], channels: &mut Channels) {
    let mut positions = [[[S::u64s::splat(simd, 0); 2]; 2]; GROUPS];
    let mut states = [GroupState::new(simd); GROUPS];
    for points in points.chunks(GROUPS * Lanes::<S>::LEN) {
        for (positions, group) in positions.iter_mut().zip(points.chunks(Lanes::<S>::LEN)) {
            *positions = positions_of(simd, group);
        }
        let groups = points.len().div_ceil(Lanes::<S>::LEN);
        let mut places = Scattered(&positions[..groups]);
        all_steps(simd, run, &mut places, &mut states[..groups], channels.split_off(points.len()));
    }
}
