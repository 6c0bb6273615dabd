//! The trees and rocks of a tile, as a table in the engine's own axes and units.

use std::{
    io::{self, Write},
    sync::Arc,
};

use glam::DVec3;

use super::{Format, Job, Tile, band::Band};
use crate::field::ObjectKind;

impl Job<'_> {
    pub(super) fn write_objects(
        &self,
        tile: &Tile,
        file: &mut impl Write,
        bands: impl Iterator<Item = Arc<Band>>,
    ) -> io::Result<()> {
        writeln!(file, "kind,x,y,z,yaw,scale")?;
        let (field, whole) = (self.world.field(), &self.export.region);
        // Widely spaced samples keep an even subset, so that there are never more objects than samples.
        let thinning = i64::from((whole.step.ceil() as u32).next_power_of_two());
        // A tile has the objects from its first sample up to the next tile's, and none lies beyond the last sample.
        let owned = tile.region.size.map(|side| i64::from(side - self.export.overlap()));
        let last = whole.position(whole.size.map(|side| i64::from(side) - 1));
        for band in bands.filter(|_| field.scatter.is_some()) {
            let rows = [band.first_row, band.first_row + band.rows()].map(|row| i64::from(row).min(owned[1]));
            let (start, end) =
                (tile.region.position([0, rows[0]]), tile.region.position([owned[0], rows[1]]).min(last + 1));
            for object in self.world.objects_between(start, end, thinning, |at| band.samples.at(at)) {
                let [x, z] = [0, 1]
                    .map(|axis| (object.column[axis] as f64 - whole.origin[axis]) * self.world.recipe().blocks.spacing);
                let place = match self.export.format {
                    Format::Unity => DVec3::new(x, object.height.into(), -z),
                    Format::Unreal => DVec3::new(x, z, object.height.into()) * 100.0,
                    _ => DVec3::new(x, object.height.into(), z),
                };
                let kind = match object.kind {
                    ObjectKind::Conifer => "conifer",
                    ObjectKind::Broadleaf => "broadleaf",
                    ObjectKind::Rock => "rock",
                };
                let [x, y, z] = place.to_array().map(|length| (length * 1000.0).round() / 1000.0 + 0.0);
                writeln!(file, "{kind},{x},{y},{z},{},{}", object.yaw, object.scale)?;
            }
        }
        Ok(())
    }
}
