//! `vox`: a voxel is a sample wide, and as high. The scene's y runs north, and its z up from the floor.

use super::{
    CheckedExport, ExportTile, Writer,
    limits::{VOX_HIGHEST, VOX_WIDEST},
};
use crate::{
    error::{Error, Remedy, Result},
    formats::vox,
    recipe::Color,
};

const MAX_COLORS: usize = 255;
/// The most voxels in one file: 512 MiB of them.
const MAX_VOXELS: u64 = 1 << 27;

impl CheckedExport<'_> {
    /// The level that `blocks.depth` is on: the floor, unless the ground is too far from it.
    pub(super) fn depth_level(&self) -> i32 {
        (f64::from(self.world.recipe().blocks.depth) / self.export.region.step).round_ties_even() as i32
    }

    /// The levels from the lowest voxel that must show, a column's top one, to just above the highest.
    fn surface_levels(&self, heights: [f64; 2]) -> [i32; 2] {
        let [lowest_top, highest_top] = heights.map(|height| self.column(height).map(|[_, top]| top as i32));
        [lowest_top.map_or(self.depth_level(), |top| top - 1), highest_top.unwrap_or(self.depth_level())]
    }

    /// Whether ground between these heights fits MagicaVoxel's world with the floor at `blocks.depth`.
    pub(super) fn fits_above_depth(&self, heights: [f64; 2]) -> bool {
        let [bottom, top] = self.surface_levels(heights);
        bottom >= self.depth_level() && top - self.depth_level() <= VOX_HIGHEST
    }

    /// Moves the floor to the lowest ground, if that is what it takes to fit.
    pub(super) fn choose_vox_floor(&mut self, heights: [f64; 2]) -> Result<()> {
        let [bottom, top] = self.surface_levels(heights);
        if top - bottom > VOX_HIGHEST {
            let problem =
                format!("the ground there rises by {} voxels, and MagicaVoxel shows {VOX_HIGHEST}", top - bottom);
            return Err(Error::refused(problem, &[Remedy::LongerStep, Remedy::SmallerSize]));
        }
        self.vox_floor = (!self.fits_above_depth(heights)).then_some(bottom);
        Ok(())
    }

    /// Whether the tiles fit one scene together. If not, each is centred in a scene of its own.
    pub(super) fn is_one_vox_scene(&self) -> bool {
        self.export.region.size.iter().all(|&side| side <= VOX_WIDEST)
    }

    /// The file's colours, and for each of [`Self::block_layers`] the entries of its top, its sides and its water.
    fn vox_palette(&self) -> (Vec<Color>, Vec<[u8; 3]>) {
        let layers = self.block_layers();
        let count = layers.len();
        // Only sixteen biomes of eight layers outgrow the palette. The last layers' sides then take their tops' colours.
        let sides = count.min(MAX_COLORS - 1 - count);
        let mut colors: Vec<Color> = layers.iter().map(|(_, [top, _])| *top).collect();
        colors.extend(layers[..sides].iter().map(|(_, [_, side])| side));
        colors.extend(self.world.has_inland_water().then_some(self.world.recipe().water.color));
        let entries = (0..count).map(|top| [top, if top < sides { count + top } else { top }, count + sides]);
        (colors, entries.map(|entries| entries.map(|entry| entry as u8)).collect())
    }

    pub(super) fn write_vox(
        &self,
        tile: &ExportTile,
        Writer { sampler, folder, advance, .. }: &mut Writer,
    ) -> Result<()> {
        let size = tile.region.size;
        let floor = self.vox_floor.unwrap_or(self.depth_level());
        let (colors, entries) = self.vox_palette();
        let mut columns = Vec::new();
        self.stream(sampler, &tile.region, |band| {
            columns.extend(band.map(size, |at| {
                let [bottom, top] = self.column(band.heights[at].into()).unwrap_or_default().map(|level| level as i32);
                let ground = top.max(floor) - floor;
                let water =
                    band.waters.get(at).filter(|level| !level.is_nan()).and_then(|&level| self.column(level.into()));
                let surface = water.map_or(ground, |[_, top]| (top as i32 - floor).min(VOX_HIGHEST).max(ground));
                vox::Column { span: bottom.max(floor) - floor..surface, ground, colors: entries[band.block_layer(at)] }
            }));
            advance(u64::from(band.rows() * size[0]))
        })?;
        let voxels: u64 = columns.iter().map(|column| column.span.len() as u64).sum();
        if voxels > MAX_VOXELS {
            let problem = format!("that is {voxels} voxels above blocks.depth, and one vox file holds {MAX_VOXELS}");
            return Err(Error::refused(problem, &[Remedy::SmallerSize, Remedy::SmallerTiles]));
        }
        // The southernmost row comes first.
        columns.reverse();
        columns.chunks_mut(size[0] as usize).for_each(<[_]>::reverse);

        let (first, whole) =
            if self.is_one_vox_scene() { (tile.first, self.export.region.size) } else { ([0; 2], size) };
        let from_south_west = [first[0], whole[1] - first[1] - size[1]];
        let corner = [0, 1].map(|axis| from_south_west[axis] as i32 - whole[axis] as i32 / 2);
        folder.write(&self.file_names(tile)[0], |file| vox::write(file, corner, size, &columns, &colors))
    }
}
