//! `cells.json`: the city's plan.

use std::io::{self, Write};

use glam::IVec2;
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::{Job, Tile, Writer};
use crate::{
    city::{Cell, CellKind, City, Side},
    error::{Error, Result, check_range},
    space::{Region, WORLD_EDGE},
    world::World,
};

/// Between two reports of progress.
const CELLS_AT_ONCE: u32 = 1 << 14;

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
        let [width, depth] = tile.region.size;
        let first = IVec2::from(tile.region.origin.map(|origin| origin as i32));
        let line = |index: u32| {
            let place = first + IVec2::new((index % width) as i32, (index / width) as i32);
            format!("{}\n{}", if index == 0 { "" } else { "," }, describe(city, &city.cell(place)))
        };
        folder.write(&self.file_names(tile)[0], |file| {
            write!(file, "{{\"cell_m\": {}, \"cells\": [", json!(city.cell_size()))?;
            for start in (0..width * depth).step_by(CELLS_AT_ONCE as usize) {
                let indices = start..(start + CELLS_AT_ONCE).min(width * depth);
                file.write_all(indices.clone().into_par_iter().map(line).collect::<String>().as_bytes())?;
                advance(indices.len() as u64).map_err(io::Error::other)?;
            }
            writeln!(file, "\n]}}")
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
