//! What the CPU plans for a chunk: the modifiers' limits, and the drained land under it with its rivers' lines.

use std::sync::Arc;

use glam::{DVec2, Vec2};
use rustc_hash::FxHashMap;

use super::Shape;
use crate::{
    drainage::{Drainage, Sheet, Stretch},
    shaders::draw::ribbons::{Ribbon, RibbonEnd},
    space::{Grid, UNITS_PER_METRE},
    stages::GridLimits,
    stream::ChunkKey,
    world::World,
};

/// By each chunk's grid of samples.
pub(crate) type ChunkPlans = FxHashMap<Grid, ChunkPlan>;

/// It holds its tiles, since the store may drop one at any moment.
pub(crate) struct ChunkPlan {
    /// A chunk that has none is made without them.
    pub limits: Option<Arc<GridLimits>>,
    /// Those of its footing, in a drained world.
    pub sheets: Vec<Arc<Sheet>>,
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

impl ChunkPlan {
    /// Plans the chunks with these grids on all cores, and waits.
    pub fn make_all(world: &World, grids: &[Grid]) -> ChunkPlans {
        let stages = world.stages();
        if let Some(drainage) = world.drainage() {
            let mut footings: Vec<Footing> = grids.iter().map(|grid| Footing::of(drainage, grid)).collect();
            footings.sort_by_key(|footing| std::cmp::Reverse(footing.level));
            for footings in footings.chunk_by(|a, b| a.level == b.level) {
                let grids: Vec<Grid> = footings.iter().map(|footing| footing.grid).collect();
                drainage.plan(&grids, footings[0].level, &stages.workers);
            }
        }
        let plan = |grid: &Grid| {
            let sheets = world.drainage().map_or(Vec::new(), |drainage| {
                let Footing { grid, level } = Footing::of(drainage, grid);
                drainage.sheets(&grid, level)
            });
            (*grid, Self { limits: stages.modifies_drawn(grid).then(|| stages.drawn_limits(grid)), sheets })
        };
        let planned = grids.iter().filter(|grid| world.is_drained() || stages.modifies_drawn(grid));
        stages.workers.map(planned, plan).into_iter().collect()
    }

    /// The chunk's rivers, each still to be given its draw.
    pub(super) fn ribbons(&self, drainage: &Drainage, shape: Shape, key: ChunkKey) -> Vec<Ribbon> {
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
        drainage.stretches(&self.sheets, [first, first + key.side() as f64], level).into_iter().map(ribbon).collect()
    }
}
