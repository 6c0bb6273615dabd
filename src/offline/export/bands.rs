//! An export's samples, band by band.

use super::{CheckedExport, Format};
use crate::{
    error::Result,
    offline::{Sampler, band::Band, sampler::BAND_SAMPLES},
    recipe::Color,
    space::Region,
};

/// The most ground in one band, in square metres. Its objects take about a second.
const BAND_AREA: f64 = 64e6;

impl CheckedExport<'_> {
    /// Every biome's layers, one after another: each one's name, and the colours of its top and of its sides.
    pub(super) fn block_layers(&self) -> Vec<(String, [Color; 2])> {
        let recipe = self.world.recipe();
        let mut all = Vec::new();
        for (index, layers) in recipe.layers_by_biome().into_iter().enumerate() {
            let biome = recipe.biomes.get(index).map_or(String::new(), |biome| format!("{} ", biome.name));
            for layer in layers {
                let top = recipe.mean_color(&layer);
                all.push((format!("{biome}{}", layer.name), [top, layer.side_color.unwrap_or(top)]));
            }
        }
        all
    }

    /// Hands all of `region` to `take`, in bands of a size to stream.
    pub(super) fn stream(
        &self,
        sampler: &mut Sampler,
        region: &Region,
        take: impl FnMut(Band) -> Result<()>,
    ) -> Result<()> {
        let samples = (BAND_SAMPLES as f64).min(BAND_AREA / (region.step * region.step));
        let rows = (samples as u32 / region.size[0]).max(4);
        self.stream_rows(sampler, region, rows, 0, take)
    }

    /// The same in bands that start `pitch` rows apart, and share `shared` rows with the next.
    pub(super) fn stream_rows(
        &self,
        sampler: &mut Sampler,
        region: &Region,
        pitch: u32,
        shared: u32,
        mut take: impl FnMut(Band) -> Result<()>,
    ) -> Result<()> {
        let [width, depth] = region.size;
        let band =
            |first: u32| region.part([-1, i64::from(first) - 1], [width + 2, (pitch + shared).min(depth - first) + 2]);
        let format = self.export.format;
        let is_joined = !matches!(format, Format::Npy | Format::Vox);
        let has_water = match format {
            Format::Npy => true,
            Format::Glb => self.world.has_water(),
            _ => self.world.has_inland_water(),
        };
        let mut first_row = 0;
        sampler.stream((0..depth - shared).step_by(pitch as usize).map(band), |samples| {
            take(Band::new(samples, first_row, is_joined, has_water))?;
            first_row += pitch;
            Ok(())
        })
    }
}
