//! What the stages' passes are asked for: the grids, where their samples go, and what the CPU has planned for them.

use rustc_hash::FxHashMap;

use super::kernel::Extra;
use crate::{
    climate::GridMixes,
    drainage::{Cutting, Drainage},
    field::{Detail, Field, weather::Mix},
    space::{COLUMN, Grid},
    stages::Limits,
    world::World,
};

/// The samples that the kernels read and write as one.
pub(super) const GROUP: u32 = 4;

/// A grid to make, and where it goes.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub grid: Grid,
    pub detail: Detail,
    /// The index of its first sample in the buffer, and the samples from one row's start to the next.
    pub first: u32,
    pub stride: u32,
}

impl Placed {
    /// A chunk's grid, without the octaves that it cannot show.
    pub fn for_chunk(world: &World, grid: Grid, first: u32) -> Self {
        let field = world.stages().base();
        let detail = if grid.step <= COLUMN { field.full_detail } else { field.detail_at(grid.step) };
        Self { grid, detail, first, stride: grid.size[0] }
    }

    /// How far under ground with no water near the water is kept, in fixed-point metres.
    pub fn buried_water(&self, field: &Field) -> i32 {
        (i64::from(self.grid.step / COLUMN) << field.height_scale.bits).min(1 << 22) as i32
    }
}

/// What samples are made for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Slopes are the true ones, at any step.
    Region,
    /// Slopes are between the chunk's own samples, as it is drawn.
    Chunks,
}

pub(super) struct StageOutput<'a> {
    pub purpose: Purpose,
    pub samples: &'a wgpu::Buffer,
    pub extra: Extra,
    pub extras: Option<&'a wgpu::Buffer>,
    /// For chunks of a world with lakes or rivers.
    pub waters: Option<&'a wgpu::Buffer>,
    /// Whether the samples' layers are used, and so need the edits' paint.
    pub has_layers: bool,
}

/// Gives what the CPU has planned for some grids.
pub(super) trait Planner {
    /// The modifiers' limits for each, row after row.
    fn limits(&self, grids: &[Grid]) -> Vec<Vec<Limits>>;
    fn cuttings(&self, drainage: &Drainage, grids: &[Grid]) -> Vec<Cutting>;
    fn mixes(&self) -> &Mixes;
}

/// The climate of some grids. One that is missing lies in the first biome.
#[derive(Default)]
pub(super) struct Mixes(pub FxHashMap<Grid, GridMixes>);

impl Mixes {
    /// A bit for each biome whose rules a grid needs.
    pub fn biomes(&self, grid: &Grid) -> u32 {
        self.0.get(grid).map_or(1, GridMixes::nearest_biomes)
    }

    /// A word for each sample of each grid in turn.
    pub fn words(&self, grids: &[Grid]) -> Vec<Mix> {
        let mut words = vec![Mix::default(); grids.iter().map(Grid::count).sum()];
        for (grid, words) in grids.iter().zip(words.chunks_mut(grids[0].count())) {
            self.0[grid].spread(words, grid.size[0] as usize, |mix| mix);
        }
        words
    }
}
