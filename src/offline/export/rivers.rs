//! `rivers.json`: the rivers' centre lines.

use std::io::{self, Write};

use glam::DVec2;
use serde_json::json;

use super::{CheckedExport, ExportTile};
use crate::drainage::RiverPoint;

impl CheckedExport<'_> {
    /// A river to a line.
    pub(super) fn write_rivers(&self, tile: &ExportTile, file: &mut impl Write) -> io::Result<()> {
        // A tile has the pieces that start from its first sample up to the next tile's.
        let cells = [0, 1]
            .map(|axis| tile.region.size[axis] - if self.is_last(tile, axis) { 1 } else { self.export.overlap() });
        let first = DVec2::from(tile.region.origin);
        let corners = [first, first + DVec2::from(cells.map(f64::from)) * tile.region.step];
        let rounded = |number: f64| (number * 1000.0).round() / 1000.0 + 0.0;
        let length_unit = self.world.recipe().blocks.spacing * self.place_unit();
        write!(file, "{{\"rivers\": [")?;
        for (index, river) in self.world.rivers_between(corners, self.level()).enumerate() {
            let place = |point: &RiverPoint| self.place(point.column.into(), point.height).to_array().map(rounded);
            let line = json!({
                "points": river.points.iter().map(place).collect::<Vec<_>>(),
                "widths": river.points.iter().map(|point| rounded(point.width * length_unit)).collect::<Vec<_>>(),
                "flows_km2": river.points.iter().map(|point| rounded(point.flow)).collect::<Vec<_>>(),
            });
            write!(file, "{}\n{line}", if index == 0 { "" } else { "," })?;
        }
        writeln!(file, "\n]}}")
    }
}
