//! What the CPU plans for a chunk: the modifiers' limits, the climate, and the drained land under it with its rivers' lines.

use std::sync::Arc;

use glam::{DVec2, Vec2};
use rustc_hash::FxHashMap;

use super::{
    Shape, SlotRoom,
    order::{Mixes, Planner},
};
use crate::{
    climate::{Climate, ClimateTiles},
    drainage::{Cutting, Drainage, Sheet, Stretch},
    shaders::{
        draw::ribbons::{Ribbon, RibbonEnd},
        shared::chunk::SAMPLE_STRIDE,
    },
    space::{Grid, UNITS_PER_METRE},
    stages::{GridLimits, Limits},
    stream::ChunkKey,
    world::World,
};

/// By each grid that a chunk is made from. One that needs no plan is missing.
#[derive(Default)]
pub(crate) struct ChunkPlans(pub FxHashMap<Grid, ChunkPlan>);

/// It holds its tiles, since the store may drop one at any moment.
pub(crate) struct ChunkPlan {
    /// Those of the chunk's own grid. A chunk that has none is made without them.
    pub limits: Option<Arc<GridLimits>>,
    /// Those of the grid's footing, in a drained world.
    pub sheets: Vec<Arc<Sheet>>,
    pub climate: ClimateTiles,
}

/// Gives the stages what has been planned for chunks.
pub(super) struct ChunkPlanner<'a> {
    plans: &'a ChunkPlans,
    pub mixes: Mixes,
}

impl Planner for ChunkPlanner<'_> {
    fn limits(&self, grids: &[Grid]) -> Vec<Vec<Limits>> {
        let planned = |grid: &Grid| {
            let own = &self.plans.0.get(grid)?.limits.as_ref()?.0;
            Some(if grid.size[0] == SAMPLE_STRIDE { own.clone() } else { between(own, grid.size[0]) })
        };
        grids.iter().map(|grid| planned(grid).unwrap_or_default()).collect()
    }

    fn cuttings(&self, drainage: &Drainage, grids: &[Grid]) -> Vec<Cutting> {
        grids
            .iter()
            .map(|grid| drainage.cut(grid, drainage.level_of_chunk(grid.step), &self.plans.0[grid].sheets))
            .collect()
    }

    fn mixes(&self) -> &Mixes {
        &self.mixes
    }
}

/// A chunk's limits at the samples of its fine tile. They are banks, and so run straight between its own.
fn between(own: &[Limits], side: u32) -> Vec<Limits> {
    let nearest = |fine: u32| [fine.div_ceil(2), fine / 2 + 1];
    let limits_at = |x: u32, z: u32| {
        let four = nearest(z).map(|z| nearest(x).map(|x| own[(z * SAMPLE_STRIDE + x) as usize]));
        let mean = |end: fn(&Limits) -> i32| four.as_flattened().iter().map(end).sum::<i32>() >> 2;
        Limits { low: mean(|limits| limits.low), high: mean(|limits| limits.high) }
    };
    (0..side * side).map(|index| limits_at(index % side, index / side)).collect()
}

/// The part of the pyramid that a chunk is made from.
pub(crate) struct Footing {
    pub grid: Grid,
    pub level: u32,
}

impl Footing {
    pub fn of(drainage: &Drainage, samples: &Grid) -> Self {
        let level = drainage.level_of_chunk(samples.step);
        let corners = [[0; 2], samples.size.map(i64::from)].map(|at| samples.position(at).as_dvec2() / UNITS_PER_METRE);
        Self { grid: drainage.grid_around(corners, level), level }
    }
}

impl ChunkPlans {
    /// Plans some chunks on all cores, and waits.
    pub fn make(world: &World, room: SlotRoom, keys: impl Iterator<Item = ChunkKey>) -> Self {
        let stages = world.stages();
        // Each grid, and the chunk's own.
        let mut grids: Vec<[Grid; 2]> =
            keys.flat_map(|key| room.grids(key).map(move |grid| [grid, room.shape.sample_grid(key)])).collect();
        grids.retain(|[_, own]| world.is_planned() || stages.modifies_drawn(own));
        if let Some(drainage) = world.drainage() {
            let mut footings: Vec<Footing> = grids.iter().map(|[grid, _]| Footing::of(drainage, grid)).collect();
            footings.sort_by_key(|footing| std::cmp::Reverse(footing.level));
            for footings in footings.chunk_by(|a, b| a.level == b.level) {
                let grids: Vec<Grid> = footings.iter().map(|footing| footing.grid).collect();
                drainage.plan(&grids, footings[0].level, &stages.workers);
            }
        }
        let plan = |[grid, own]: [Grid; 2]| {
            let sheets = world.drainage().map_or(Vec::new(), |drainage| {
                let Footing { grid, level } = Footing::of(drainage, &grid);
                drainage.sheets(&grid, level)
            });
            let climate = world.climate().map_or(Vec::new(), |climate| climate.tiles(&grid));
            (
                grid,
                ChunkPlan { limits: stages.modifies_drawn(&own).then(|| stages.drawn_limits(&own)), sheets, climate },
            )
        };
        Self(stages.workers.map(grids, plan).into_iter().collect())
    }

    pub(super) fn mixes(&self, climate: &Climate, grids: &[Grid]) -> Mixes {
        Mixes(grids.iter().map(|grid| (*grid, climate.over(grid, &self.0[grid].climate))).collect())
    }

    pub(super) fn planner(&self, mixes: Mixes) -> ChunkPlanner<'_> {
        ChunkPlanner { plans: self, mixes }
    }
}

impl ChunkPlan {
    /// The chunk's rivers, each still to be given its draw.
    pub(super) fn ribbons(&self, world: &World, drainage: &Drainage, shape: Shape, key: ChunkKey) -> Vec<Ribbon> {
        let step = shape.sample_grid(key).step;
        let level = drainage.level_of_chunk(step);
        let moves = f32::from(drainage.level_of_chunk(step.saturating_mul(2)) != level);
        let first = key.first_column().as_dvec2();
        let ribbon = |Stretch { ends, headings, moved, pace }| Ribbon {
            ends: [0, 1].map(|end: usize| RibbonEnd {
                place: (DVec2::from(ends[end].column) - first).as_vec2(),
                moved: moved[end] * moves,
                heading: headings[end].normalize_or(Vec2::X),
                y: ends[end].height as f32,
                half_width: ends[end].width as f32 / 2.0,
            }),
            draw: 0,
            pace: pace as f32,
        };
        let mut stretches = drainage.stretches(&self.sheets, [first, first + key.side() as f64], level);
        stretches.retain_mut(|stretch| stretch.ends.iter_mut().all(|end| world.follow_edits(end)));
        stretches.into_iter().map(ribbon).collect()
    }
}
