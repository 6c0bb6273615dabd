//! Regions of a world as arrays, from the GPU or the CPU.

use super::{Samples, gpu_sampler::GpuSampler};
use crate::{
    error::{Error, Result},
    gpu::Gpu,
    space::Region,
    world::World,
};

/// The samples in a band: one submit, which takes 50 ms on a software driver with every landform on.
pub(super) const BAND_SAMPLES: u64 = 1 << 20;
/// The most samples that are returned as arrays.
const MAX_ARRAY_SAMPLES: u64 = 1 << 30;

/// Generates regions of a world. The GPU and the CPU give the same bits.
pub struct Sampler {
    pub(super) world: World,
    /// None on the CPU.
    gpu: Option<GpuSampler>,
    /// Whether to make the layers' weights too. In a world with biomes or paint, the CPU then makes all the samples.
    pub weights: bool,
    /// Whether to make lakes, rivers and runoff too. The CPU, which plans them, then makes all the samples:
    /// that is quicker than reading so much back.
    pub water: bool,
}

impl Sampler {
    /// A sampler that generates `world` on a GPU, and brings the samples back.
    pub fn new(gpu: &Gpu, world: &World) -> Result<Self> {
        Ok(Self { gpu: Some(GpuSampler::new(gpu, world)?), ..Self::on_cpu(world) })
    }

    /// A sampler that needs no driver. It uses all cores, and is several times quicker than a software driver.
    pub fn on_cpu(world: &World) -> Self {
        Self { world: world.clone(), gpu: None, weights: false, water: false }
    }

    /// Changes the world, and keeps the compiled kernels.
    pub fn set_world(&mut self, world: &World) -> Result<()> {
        self.world = world.clone();
        self.gpu.iter_mut().try_for_each(|gpu| gpu.set_world(world))
    }

    /// A whole region, of up to 2^30 samples.
    pub fn sample(&mut self, region: &Region) -> Result<Samples> {
        let region = self.world.checked_region(region)?;
        if region.count() > MAX_ARRAY_SAMPLES {
            return Err(Error::Input(format!(
                "{} samples are too many to hold at once; the most is {MAX_ARRAY_SAMPLES}",
                region.count()
            )));
        }
        let mut whole = None;
        self.stream([region].into_iter(), |samples| {
            whole = Some(samples);
            Ok(())
        })?;
        Ok(whole.expect("each region is handed over"))
    }

    /// Hands each region's samples to `take`, in order. A GPU meanwhile works on those that follow.
    pub(crate) fn stream(
        &mut self,
        mut regions: impl Iterator<Item = Region>,
        mut take: impl FnMut(Samples) -> Result<()>,
    ) -> Result<()> {
        let has_water = self.water && self.world.has_inland_water();
        let blank = |region| Samples::blank(&self.world, region, self.weights, has_water);
        let climate = self.world.climate();
        let blends_weights = climate.is_some() || self.world.stages().covering_edits().is_some();
        match self.gpu.as_mut().filter(|_| !has_water && !(self.weights && blends_weights)) {
            Some(gpu) => gpu.stream(regions, self.weights, blank, |mut samples| {
                if let Some(climate) = climate {
                    let grid = samples.region.grid();
                    climate.over(&grid, &[]).spread(&mut samples.mixes, grid.size[0] as usize, |mix| mix);
                }
                take(samples)
            }),
            None => regions.try_for_each(|region| take(blank(region).filled())),
        }
    }
}
