//! The trees and rocks of a tile, as a table in the engine's own axes and units.

use std::{
    fmt::Write as _,
    io::{self, Write},
    sync::Arc,
};

use glam::{DVec2, I64Vec2};

use super::{CheckedExport, ExportTile, Format};
use crate::{
    error::{Error, Remedy, Result},
    field::{Field, Object, ObjectKind},
    offline::{
        band::{Band, on_triangles},
        scene::kind_name,
    },
    space::UNITS_PER_METRE,
};

/// The most objects in one file, and the most sites that are searched for them: 65 km a side.
const MAX_OBJECTS: f64 = 5e6;
const MAX_SITES: f64 = (1 << 28) as f64;
/// The most in a scene.
const MAX_NODES: f64 = 200_000.0;
/// The sites along a side of the export that are tried, to count its objects to within a few percent.
const PROBES_ACROSS: f64 = 64.0;
/// The parts that a band's ground is searched in, side by side.
const STRIPS: i64 = 32;

/// Keeps Godot from importing the table as translations.
pub(super) const GODOT_KEEP: &str = "[remap]\n\nimporter=\"keep\"\n";

impl CheckedExport<'_> {
    /// About how many objects each file has, and the least thinning that leaves no more than `most`.
    fn objects_and_least_thin(&self, most: f64) -> (f64, u32) {
        let whole = &self.export.region;
        let span = DVec2::from(whole.size.map(|side| f64::from(side - 1))) * whole.step;
        let sites = (span / Field::SITE as f64).element_product();
        let sites_per_file = sites / self.tiles.len() as f64;
        if self.world.field().scatter.is_none() || sites_per_file <= most {
            return (0.0, 1);
        }
        let thin = (sites.sqrt() / PROBES_ACROSS) as u32;
        let stages = self.world.stages();
        let level = stages.level_of_step((f64::from(thin) * UNITS_PER_METRE).min(u32::MAX.into()) as u32);
        let probed = stages.objects([whole.position([0, 0]), self.objects_end()], thin, level, |_| None).count();
        let objects = probed as f64 * f64::from(thin).powi(2) / self.tiles.len() as f64;
        (objects, (objects / most).max(sites_per_file / MAX_SITES).sqrt().ceil() as u32)
    }

    /// Thins a scene's plants until an importer can take them, each as a node.
    pub(super) fn thin_for_a_scene(&mut self) {
        self.export.thin = self.export.thin.max(self.objects_and_least_thin(MAX_NODES).1);
    }

    /// Refuses an export whose tables would each hold too many objects.
    pub(super) fn check_objects(&self) -> Result<()> {
        let (objects, least_thin) = self.objects_and_least_thin(MAX_OBJECTS);
        if self.export.thin >= least_thin || self.kinds().is_empty() {
            return Ok(());
        }
        let problem = if objects > MAX_OBJECTS {
            format!(
                "that is about {:.1} million trees and rocks, and a file holds {} million",
                objects / 1e6,
                MAX_OBJECTS / 1e6
            )
        } else {
            format!(
                "a file holds the trees and rocks of {:.0} km a side",
                MAX_SITES.sqrt() * Field::SITE as f64 / 1000.0 - 0.5
            )
        };
        Err(Error::refused(problem, &[Remedy::Thin(least_thin), Remedy::SmallerTiles]))
    }

    /// Just past the last sample: no object lies beyond the exported surface.
    fn objects_end(&self) -> I64Vec2 {
        let whole = &self.export.region;
        whole.position(whole.size.map(|side| i64::from(side) - 1)) + 1
    }

    /// What the table calls each of the user's models.
    pub(super) fn model_kinds(&self) -> Vec<String> {
        let recipe = self.world.recipe();
        (0..recipe.models().len()).map(|index| kind_name(recipe, ObjectKind::Model(index as u8))).collect()
    }

    pub(super) fn write_objects(
        &self,
        tile: &ExportTile,
        file: &mut impl Write,
        bands: impl Iterator<Item = Arc<Band>>,
    ) -> io::Result<()> {
        writeln!(file, "kind,x,y,z,yaw,scale")?;
        let names: Vec<(ObjectKind, String)> =
            self.nursery.kinds().map(|variety| variety.kind).zip(self.kinds()).collect();
        // A tile has the objects from its first sample up to the next tile's.
        let pitch = tile.region.size.map(|side| i64::from(side - self.export.overlap()));
        let is_last = [0, 1].map(|axis| self.is_last(tile, axis));
        let tile_end = I64Vec2::select(is_last.into(), self.objects_end(), tile.region.position(pitch));
        for band in bands.filter(|_| !names.is_empty()) {
            let start = tile.region.position([0, band.first_row.into()]);
            let end = tile.region.position([0, (band.first_row + band.rows()).into()]).with_x(tile_end.x).min(tile_end);
            // Cut at whole sites, so that the order of the lines does not depend on the strips.
            let site = Field::SITE * UNITS_PER_METRE as i64 * i64::from(self.export.thin);
            let strip = ((end.y - start.y) / STRIPS / site + 1) * site;
            let strips = start.y.div_euclid(strip)..end.y.div_euclid(strip) + 1;
            let lines = |index: i64| {
                let from = start.with_y(start.y.max(index * strip));
                let to = end.with_y(end.y.min((index + 1) * strip));
                let mut text = String::new();
                for object in
                    self.world.stages().objects([from, to], self.export.thin, self.level(), |at| band.samples.at(at))
                {
                    self.describe_object(&object, &band, &names, &mut text);
                }
                text
            };
            let texts: Vec<String> = self.world.workers().map(strips, lines);
            texts.iter().try_for_each(|text| file.write_all(text.as_bytes()))?;
        }
        Ok(())
    }

    fn describe_object(&self, object: &Object, band: &Band, names: &[(ObjectKind, String)], text: &mut String) {
        let column = I64Vec2::from(object.column).as_dvec2();
        let spacing = self.world.recipe().blocks.spacing;
        let (corners, within) = band.cell_at(column);
        if !self.world.covers(column.x * spacing, column.y * spacing) || self.is_left_out(band, corners) {
            return;
        }
        let place = self.place(column, self.surface_height(band, corners, within));
        // Unity and Unreal are left-handed, so their yaw is clockwise from above, as ours is.
        let yaw = if self.export.format == Format::Godot { (360.0 - object.yaw) % 360.0 } else { object.yaw };
        let (_, kind) = names.iter().find(|(kind, _)| *kind == object.kind).expect("a layer has it");
        let [x, y, z] = place.to_array().map(|length| (length * 1000.0).round() / 1000.0 + 0.0);
        writeln!(text, "{kind},{x},{y},{z},{yaw},{}", object.scale).expect("a string takes any text");
    }

    /// Whether the engine cuts any of a cell away for a tunnel's mouth.
    fn is_left_out(&self, band: &Band, corners: [usize; 4]) -> bool {
        let corners = if self.export.format == Format::Unity { &corners[..1] } else { &corners };
        corners.iter().any(|&at| self.is_hole(band, at))
    }

    /// The height at a point of the two triangles that the engine makes of a cell.
    fn surface_height(&self, band: &Band, corners: [usize; 4], within: DVec2) -> f64 {
        let [low, high] = self.height_range;
        let [north_west, north_east, south_west, south_east] =
            corners.map(|at| f64::from(band.heights[at]).clamp(low, high));
        let DVec2 { x: east, y: south } = within;
        if self.export.format == Format::Unreal {
            on_triangles([north_west, north_east, south_west, south_east], east, south)
        } else {
            on_triangles([south_west, south_east, north_west, north_east], east, 1.0 - south)
        }
    }
}
