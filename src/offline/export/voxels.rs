//! The formats that are built whole in memory, a tile at a time: `glb` and `vox`.

use glam::DVec3;

use super::{Job, Tile, Writer, band::Band};
use crate::{
    error::{Error, Result},
    formats::{glb, vox, write_whole},
    offline::Sampler,
};

/// The most voxels in one file: 512 MiB of them.
const MAX_VOXELS: u64 = 1 << 27;

impl Job<'_> {
    /// All of a tile as one band.
    fn whole(&self, sampler: &mut Sampler, tile: &Tile) -> Result<Band> {
        Ok(Band::new(sampler.gather(&tile.region.part([-1; 2], tile.region.size.map(|side| side + 2)))?, 0))
    }

    pub(super) fn write_glb(&self, tile: &Tile, Writer { sampler, folder, advance }: &mut Writer) -> Result<()> {
        let [x, z] = tile.region.origin.map(|origin| origin * self.world.recipe().blocks.spacing);
        let origin = DVec3::new(x, 0.0, z);
        let mut primitives = self.world.city().map_or(Vec::new(), |city| self.city_mesh(city, tile, origin));
        if self.world.has_terrain() && self.export.is_smooth() {
            sampler.weights = self.world.recipe().terrain.blend > 0.0;
            primitives.insert(0, self.smooth_mesh(&self.whole(sampler, tile)?, advance)?);
        } else {
            if self.world.has_terrain() {
                primitives.splice(0..0, self.block_mesh(&self.whole(sampler, tile)?, tile));
            }
            advance(tile.region.count())?;
        }
        write_whole(&folder.file(&self.file_names(tile)[0]), |file| glb::write(file, origin, &primitives))
    }

    /// A voxel is a sample wide, and as high. The scene's y runs north, and its z = 0 is `blocks.depth`.
    pub(super) fn write_vox(&self, tile: &Tile, Writer { sampler, folder, advance }: &mut Writer) -> Result<()> {
        let (band, size, recipe) = (self.whole(sampler, tile)?, tile.region.size, self.world.recipe());
        let level = |metres: f64| (metres / tile.region.step).round_ties_even() as i32;
        let mut columns = band.map(size, |at| {
            let (top, layer) = (level(band.heights[at].into()) - level(recipe.blocks.depth.into()), band.layer(at));
            vox::Column {
                span: if recipe.blocks.fill { 0..top } else { top..top + 1 },
                colors: [layer, layer + recipe.layers.len() as u8],
            }
        });
        let voxels: u64 = columns.iter().map(|column| column.span.len() as u64).sum();
        if voxels > MAX_VOXELS {
            return Err(Error::Input(format!(
                "that is {voxels} voxels, and one vox file holds {MAX_VOXELS}; use a smaller size or --tile, or raise blocks.depth"
            )));
        }
        columns.reverse();
        columns.chunks_mut(size[0] as usize).for_each(<[_]>::reverse);
        let whole = self.export.region.size.map(|side| side as i32);
        let corner = [tile.first[0] as i32 - whole[0] / 2, whole[1] - (tile.first[1] + size[1]) as i32 - whole[1] / 2];
        let colors: Vec<_> = recipe
            .layers
            .iter()
            .map(|layer| layer.color)
            .chain(recipe.layers.iter().map(|layer| layer.side_color.unwrap_or(layer.color)))
            .collect();
        advance(tile.region.count())?;
        write_whole(&folder.file(&self.file_names(tile)[0]), |file| vox::write(file, corner, size, &columns, &colors))
    }
}
