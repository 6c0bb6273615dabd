//! `cells.json`: the city's plan.

use std::io::Write;

use glam::IVec2;
use serde_json::{Map, Value, json};

use super::{Advance, Folder, Job, Tile};
use crate::{
    city::{Cell, CellKind, City, Side},
    error::{Error, Result, check_range},
    formats::write_whole,
    space::{Region, WORLD_EDGE},
    world::World,
};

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
    pub(super) fn write_cells(&self, tile: &Tile, folder: &Folder, advance: Advance) -> Result<()> {
        let city = self.world.city().expect("the export was checked");
        let ([width, depth], first) = (tile.region.size, IVec2::from(tile.region.origin.map(|origin| origin as i32)));
        let mut text = format!("{{\"cell_m\": {}, \"cells\": [", json!(city.cell_size()));
        for z in 0..depth as i32 {
            for x in 0..width as i32 {
                text += if (x, z) == (0, 0) { "\n" } else { ",\n" };
                text += &describe(city, &city.cell(first + IVec2::new(x, z))).to_string();
            }
            advance(width.into())?;
        }
        write_whole(&folder.file(&self.file_names(tile)[0]), |file| writeln!(file, "{text}\n]}}"))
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
