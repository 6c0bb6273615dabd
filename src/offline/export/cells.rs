//! `cells.json`: the plan of the roads and blocks.

use std::io::{self, Write};

use glam::IVec2;
use serde_json::json;

use super::{CheckedExport, ExportTile, Writer};
use crate::{
    error::{Error, Remedy, Result, check_range},
    space::{Region, WORLD_EDGE},
    world::World,
};

/// Between two reports of progress.
const CELLS_AT_ONCE: u32 = 1 << 14;
const CELLS_PER_TASK: u32 = 1 << 10;

pub(super) fn check(world: &World, region: &Region) -> Result<()> {
    let Some(structures) = world.structures() else {
        return Err(Error::refused("this world has no city, so it has no cells", &[Remedy::Set("city.enabled=true")]));
    };
    if region.step != 1.0 || region.origin.iter().any(|origin| origin.fract() != 0.0) {
        return Err(Error::Input("for cells, the origin counts whole cells and the step is 1".into()));
    }
    let edge = (WORLD_EDGE / structures.cell_size()).floor();
    (0..2).try_for_each(|axis| {
        check_range("origin (in cells)", region.origin[axis], -edge, edge - f64::from(region.size[axis]))
    })
}

impl CheckedExport<'_> {
    pub(super) fn write_cells(&self, tile: &ExportTile, Writer { folder, advance, .. }: &mut Writer) -> Result<()> {
        let structures = self.world.structures().expect("the export was checked");
        let [width, depth] = tile.region.size;
        let first = IVec2::from(tile.region.origin.map(|origin| origin as i32));
        let line = |index: u32| {
            let place = first + IVec2::new((index % width) as i32, (index / width) as i32);
            format!("{}\n{}", if index == 0 { "" } else { "," }, structures.describe_cell(place))
        };
        folder.write(&self.file_names(tile)[0], |file| {
            write!(file, "{{\"cell_m\": {}, \"cells\": [", json!(structures.cell_size()))?;
            for start in (0..width * depth).step_by(CELLS_AT_ONCE as usize) {
                let indices = start..(start + CELLS_AT_ONCE).min(width * depth);
                let lines = |first: u32| (first..indices.end.min(first + CELLS_PER_TASK)).map(line).collect::<String>();
                let texts = self.world.workers().map(indices.clone().step_by(CELLS_PER_TASK as usize), lines);
                file.write_all(texts.concat().as_bytes())?;
                advance(indices.len() as u64).map_err(io::Error::other)?;
            }
            writeln!(file, "\n]}}")
        })
    }
}
