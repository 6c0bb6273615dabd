//! `cells.json`: the city's plan.

use std::io::Write;

use glam::IVec2;
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::{Job, Tile, Writer};
use crate::{
    city::{Cell, CellKind, City, Side},
    error::{Error, Result, check_range},
    formats::write_whole,
    space::{Region, WORLD_EDGE},
    world::World,
};

/// Between two reports of progress.
const ROWS_AT_ONCE: usize = 64;

pub(super) fn check(world: &World, region: &Region) -> Result<()> {
    let city = world.city().ok_or_else(|| {
        Error::Input("this world has no city, so it has no cells; try `city`, or --set city.enabled=true".into())
    })?;
    if region.step != 1.0 || region.origin.iter().any(|origin| origin.fract() != 0.0) {
        return Err(Error::Input("for cells, the origin counts whole cells and the step is 1".into()));
    }
    let edge = (WORLD_EDGE / city.cell_size()).floor();
    (0..2).try_for_each(|axis| {
        check_range("origin (in cells)", region.origin[axis], -edge, edge - f64::from(region.size[axis]))
    })
}

impl Job<'_> {
    pub(super) fn write_cells(&self, tile: &Tile, Writer { folder, advance, .. }: &mut Writer) -> Result<()> {
        let city = self.world.city().expect("the export was checked");
        let ([width, depth], first) = (tile.region.size, IVec2::from(tile.region.origin.map(|origin| origin as i32)));
        let row =
            |z: i32| (0..width as i32).map(move |x| describe(city, &city.cell(first + IVec2::new(x, z))).to_string());
        let mut lines: Vec<String> = Vec::new();
        for rows in Vec::from_iter(0..depth as i32).chunks(ROWS_AT_ONCE) {
            lines.par_extend(rows.par_iter().map(|&z| row(z).collect::<Vec<_>>().join(",\n")));
            advance(u64::from(width) * rows.len() as u64)?;
        }
        write_whole(&folder.file(&self.file_names(tile)[0]), |file| {
            writeln!(file, "{{\"cell_m\": {}, \"cells\": [\n{}\n]}}", json!(city.cell_size()), lines.join(",\n"))
        })
    }
}

fn describe(city: &City, cell: &Cell) -> Value {
    let open: String = cell.open_sides().map(Side::letter).collect();
    let mut described =
        json!({ "x": cell.place.x, "z": cell.place.y, "kind": cell.kind, "variant": cell.variant, "open": open });
    if city.is_on_terrain() && cell.kind != CellKind::Town {
        let deck = |side: Side| {
            let (y, run) = city.road_end(cell, side);
            (
                side.letter().to_string(),
                json!({ "y": (y * 1000.0).round() / 1000.0, "run": (run * 1000.0).round() / 1000.0 }),
            )
        };
        (described["decks"], described["structure"]) =
            (cell.open_sides().map(deck).collect::<Map<_, _>>().into(), json!(cell.structure));
    }
    described
}
