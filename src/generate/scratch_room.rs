//! How grids are laid out in the scratch buffers between stages, and how many fit.

use bytemuck::Zeroable;
use glam::UVec4;

use super::{
    kernel::SMALLEST_TILE,
    order::{GROUP, Placed, Purpose},
};
use crate::{
    drainage::Drainage,
    gpu,
    shaders::{
        generate::{classify::ClassifyJob, edit::Edit},
        shared::field::{HEIGHT_THREADS, JOBS_PER_DISPATCH},
    },
    space::{COLUMN, Grid},
    stages::{Limits, Stencil},
    world::World,
};

/// A job's limits are padded to whole workgroups, by up to this many samples.
const LIMITS_PADDING: u32 = HEIGHT_THREADS * GROUP;

/// About the most bytes that a cutting takes for a cell, in any one buffer.
const CUTTING_BYTES: u32 = 64;

/// The most samples that one dispatch may put in scratch, or need edits for.
pub(super) fn most_samples(device: &wgpu::Device) -> u32 {
    // A software driver's should stay in the processor's cache from stage to stage.
    let wanted = if device.adapter_info().device_type == wgpu::DeviceType::Cpu { 1 << 19 } else { 1 << 22 };
    (gpu::max_storage_bytes(device) / (size_of::<Edit>() as u64 / u64::from(GROUP))).min(wanted) as u32
}

pub(super) struct ScratchRoom<'a> {
    pub world: &'a World,
    /// What [`most_samples`] gives.
    pub samples: u32,
}

impl ScratchRoom<'_> {
    /// The longest side that one grid of a region may have, with samples `step` apart.
    pub fn longest_side(&self, step: u32) -> u32 {
        /// It keeps a dispatch within every device's limit on workgroups.
        const LONGEST: u32 = 2048;
        /// What a stencil's margin and the padding to whole tiles add to a side.
        const ADDED: u32 = 16;
        let grids = if self.world.stages().stencil(step) == Stencil::Apart { Stencil::OFFSETS.len() as u32 } else { 1 };
        let fitting = (self.samples / grids - LIMITS_PADDING).isqrt() - ADDED;
        let fitting = fitting
            .min(((f64::from((self.most_cells() / grids).isqrt() - ADDED)) / self.cells_per_sample(step)) as u32);
        if self.needs_scratch() { LONGEST.min(fitting / 8 * 8).max(8) } else { LONGEST }
    }

    /// The most cells in the cuttings of one dispatch.
    fn most_cells(&self) -> u32 {
        self.samples * size_of::<Limits>() as u32 / CUTTING_BYTES
    }

    /// How many of drainage's cells lie from one of a region's samples to the next.
    pub fn cells_per_sample(&self, step: u32) -> f64 {
        let cell = |drainage: &Drainage| drainage.cell(drainage.level_of_step(step)) * f64::from(COLUMN);
        self.world.drainage().map_or(0.0, |drainage| f64::from(step) / cell(drainage))
    }

    fn needs_scratch(&self) -> bool {
        self.world.stages().classifies_last() || self.world.stages().has_modifiers()
    }

    /// How many grids fit one dispatch, where `first` is the largest.
    pub fn grids_at_once(&self, first: &Placed, purpose: Purpose) -> usize {
        let mut at_once = JOBS_PER_DISPATCH as usize;
        if self.needs_scratch() {
            let sources = self.sources(first, purpose, 0);
            let samples = sources.len() * (room_for(&sources[0], purpose) + LIMITS_PADDING) as usize;
            at_once = (at_once / sources.len()).min(self.samples as usize / samples);
            let per_sample = if purpose == Purpose::Chunks { 1.5 } else { self.cells_per_sample(first.grid.step) };
            let cells: f64 = sources[0].grid.size.iter().map(|&side| f64::from(side) * per_sample + 4.0).product();
            if self.world.is_drained() {
                at_once = at_once.min((f64::from(self.most_cells()) / cells) as usize / sources.len()).max(1);
            }
        }
        at_once
    }

    pub fn stencil(&self, grid: &Grid, purpose: Purpose) -> Stencil {
        if purpose == Purpose::Chunks { Stencil::Alone } else { self.world.stages().stencil(grid.step) }
    }

    /// The ground that a grid needs, placed in scratch from sample `first` on.
    pub fn sources(&self, placed: &Placed, purpose: Purpose, first: u32) -> Vec<Placed> {
        let grids = self.stencil(&placed.grid, purpose).grids(&placed.grid, GROUP);
        let stride = grids[0].size[0].next_multiple_of(largest_tile(purpose));
        let source = Placed { grid: grids[0], detail: placed.detail, first, stride };
        let room = room_for(&source, purpose);
        (0..).zip(grids).map(|(index, grid)| Placed { grid, first: first + index * room, ..source }).collect()
    }

    /// The job that makes `placed` from the ground whose first grid is `source`.
    pub fn classify_job(&self, placed: &Placed, source: &Placed, purpose: Purpose) -> ClassifyJob {
        let stencil = self.stencil(&placed.grid, purpose);
        let first = source.first / GROUP;
        let stride = source.stride / GROUP;
        let starts = stencil.starts(stride as usize, (room_for(source, purpose) / GROUP) as usize);
        let [own, neighbours @ ..] = starts.map(|start| first + start as u32);
        let mut job = ClassifyJob {
            neighbours: neighbours.into(),
            size: placed.grid.size.into(),
            source: own,
            source_stride: stride,
            first: placed.first / GROUP,
            stride: placed.stride / GROUP,
            level: 1,
            ..ClassifyJob::zeroed()
        };
        if purpose == Purpose::Chunks {
            job.neighbours = UVec4::new(own.wrapping_sub(1), own + 1, own.wrapping_sub(stride), own + stride);
            job.is_bare = 1;
            job.level = (placed.grid.step / (COLUMN / 2)).ilog2();
        }
        job
    }
}

/// Regions have room for the largest tiles, and chunks only for the smallest.
pub(super) fn largest_tile(purpose: Purpose) -> u32 {
    if purpose == Purpose::Region { crate::shaders::generate::tiled::MAX_TILE } else { SMALLEST_TILE }
}

/// The samples that a grid takes in scratch.
pub(super) fn room_for(source: &Placed, purpose: Purpose) -> u32 {
    source.stride * source.grid.size[1].next_multiple_of(largest_tile(purpose))
}
