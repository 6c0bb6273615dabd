//! A region's heights and layers, from the seed into a GPU buffer.

use super::{
    SampleBuffer,
    kernel::Extra,
    order::{Mixes, Placed, Planner, Purpose, StageOutput},
    stage_passes::StagePasses,
};
use crate::{
    drainage::{Cutting, Drainage},
    error::{Error, Result},
    gpu::Uploader,
    shaders::generate::tiled::MAX_TILE,
    space::{Grid, Region},
    stages::{Limits, Stages},
    world::World,
};

/// About how many samples' limits one core plans at a time.
const SAMPLES_PER_TASK: u32 = 1 << 14;

/// Records the compute passes that make a world's heights and layers. It never submits, or waits for the GPU.
pub struct Generator {
    device: wgpu::Device,
    uploader: Uploader,
    passes: StagePasses,
}

impl Generator {
    /// A generator for `world` on the caller's device.
    pub fn new(device: &wgpu::Device, world: &World) -> Self {
        Self { device: device.clone(), uploader: Uploader::new(device), passes: StagePasses::new(device, world) }
    }

    /// Changes the world, and keeps the compiled kernels.
    pub fn set_world(&mut self, world: &World) {
        self.passes.set_world(&self.device, world);
    }

    /// Records the work that fills `target` with the samples of `region`. Any drainage and roads there are planned
    /// first, on all cores.
    pub fn generate(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        region: &Region,
        target: &SampleBuffer,
    ) -> Result<()> {
        if region.size[0] > target.size[0] || region.size[1] > target.size[1] {
            return Err(Error::Input(format!(
                "a region of {:?} samples does not fit a buffer of {:?}",
                region.size, target.size
            )));
        }
        self.generate_with_weights(encoder, &self.passes.world().checked_region(region)?.grid(), target, None);
        Ok(())
    }

    /// `weights` gets eight bytes a sample, laid out as `target` is.
    pub(crate) fn generate_with_weights(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        grid: &Grid,
        target: &SampleBuffer,
        weights: Option<&wgpu::Buffer>,
    ) {
        let world = self.passes.world().clone();
        let longest = self.passes.room().longest_side(grid.step);
        // Evenly, because every job of a dispatch gets as many threads as the largest.
        let size = grid.size.map(|side| side.div_ceil(side.div_ceil(longest)).next_multiple_of(MAX_TILE));
        let place = |([column, row], grid): ([u32; 2], Grid)| Placed {
            grid,
            detail: world.stages().base().full_detail,
            first: row * target.stride + column,
            stride: target.stride,
        };
        let parts: Vec<Placed> = grid.parts(size).map(place).collect();
        let extra = if weights.is_some() { Extra::Weights } else { Extra::None };
        let output = StageOutput {
            purpose: Purpose::Region,
            samples: &target.buffer,
            extra,
            extras: weights,
            waters: None,
            has_layers: true,
        };
        let mixes = world.climate().map_or(Vec::new(), |climate| {
            world.workers().map(&parts, |part| (part.grid, climate.over(&part.grid, &[])))
        });
        let planner =
            RegionPlanner { stages: world.stages(), step: grid.step, mixes: Mixes(mixes.into_iter().collect()) };
        self.uploader.record(encoder, |recorder| {
            self.passes.upload_constants(recorder);
            self.passes.record(recorder, &parts, &output, &planner);
        });
    }
}

/// Plans a region's grids as they are asked for, on all cores.
struct RegionPlanner<'a> {
    stages: &'a Stages,
    step: u32,
    mixes: Mixes,
}

impl Planner for RegionPlanner<'_> {
    fn limits(&self, grids: &[Grid]) -> Vec<Vec<Limits>> {
        let stages = self.stages;
        let plan = |grid: &Grid| {
            let bands = grid.parts([grid.size[0], SAMPLES_PER_TASK.div_ceil(grid.size[0])]);
            stages
                .workers
                .map(bands, |(_, band)| band.positions().map(stages.limiter(0.0)).collect::<Vec<_>>())
                .concat()
        };
        grids.iter().map(plan).collect()
    }

    fn cuttings(&self, drainage: &Drainage, grids: &[Grid]) -> Vec<Cutting> {
        let level = drainage.level_of_step(self.step);
        drainage.plan(grids, level, &self.stages.workers);
        self.stages.workers.map(grids, |grid| drainage.cut(grid, level, &drainage.sheets(grid, level)))
    }

    fn mixes(&self) -> &Mixes {
        &self.mixes
    }
}
