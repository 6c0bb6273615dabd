//! `glb`: the ground of a tile and what stands on it, and where they lie.

use std::io;

use glam::{DVec2, DVec3};

use super::{CheckedExport, ExportTile, Writer};
use crate::{
    error::{Error, Result},
    formats::glb::Glb,
    space::Region,
    stages::MeshArea,
};

/// From here on an `f32` steps by 1/32 m, and so can be over 1 cm out.
const F32_REACH: f64 = (1 << 18) as f64;

impl CheckedExport<'_> {
    /// The world's x and z, in metres, that a mesh's coordinates count from, unless that is the world's origin.
    pub(super) fn local_origin(&self) -> Option<DVec2> {
        let region = &self.export.region;
        let first = DVec2::from(region.origin) * self.world.recipe().blocks.spacing;
        let last = first + DVec2::from(region.size.map(f64::from)) * self.spacing();
        let is_far = first.abs().max(last.abs()).max_element() >= F32_REACH;
        (self.export.local || is_far).then_some(first)
    }

    pub(super) fn write_glb(&self, tile: &ExportTile, writer: &mut Writer) -> Result<()> {
        let corner = DVec2::from(tile.region.origin) * self.world.recipe().blocks.spacing;
        let name = &self.file_names(tile)[0];
        let glb = self.build_glb(tile, corner, writer).map_err(Error::writing(writer.folder.path.join(name)))?;
        let translation = corner - self.local_origin().unwrap_or_default();
        writer.folder.write(name, |file| glb.write(file, DVec3::new(translation.x, 0.0, translation.y)))
    }

    fn build_glb(&self, tile: &ExportTile, corner: DVec2, writer: &mut Writer) -> io::Result<Glb> {
        let mut glb = Glb::new(&writer.folder.path)?;
        if !self.world.has_terrain() {
            (writer.advance)(tile.region.count()).map_err(io::Error::other)?;
        } else if self.export.is_smooth() {
            self.add_smooth_ground(&mut glb, tile, writer)?;
        } else {
            self.add_blocks(&mut glb, tile, writer)?;
        }
        if let Some(structures) = self.world.structures() {
            let corners = |region: &Region| {
                let first = DVec2::from(region.origin);
                let cells = DVec2::from(region.size.map(f64::from)) - f64::from(self.export.overlap());
                [first, first + cells * region.step]
            };
            let origin = DVec3::new(corner.x, 0.0, corner.y);
            let area = MeshArea { whole: corners(&self.export.region), tile: corners(&tile.region), origin };
            structures.mesh(&area, &mut |material, piece| {
                (writer.advance)(0).map_err(io::Error::other)?;
                glb.add(material, piece)
            })?;
        }
        Ok(glb)
    }
}
