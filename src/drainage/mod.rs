//! Endless rivers, lakes and valleys: a pyramid of grids, planned on the CPU and sampled on either processor.
//!
//! Each level has cells half as wide as the one above. It inherits that level's rivers, and grows tributaries and
//! slopes between them. A node depends only on nodes near it, so any tile gives the same bits and there are no seams.
//!
//! | Step | In |
//! |---|---|
//! | the root's nodes, from the world's own shape | `guide`, `root` |
//! | a level's nodes, from their parents | `refine`, `inherit`, `slopes`, `sweeps`, `lakes`, `stamped` |
//! | a tile's sheet, from its nodes | `bake`, `reaches` |
//! | samples, from a sheet and the detail noise | `twin`, `sampling`, and `shaders/generate/drain.wgsl` |

mod bake;
mod carving;
mod guide;
mod inherit;
mod lakes;
mod lines;
mod nodes;
mod numbers;
mod pyramid;
mod reaches;
mod refine;
mod root;
mod rules;
mod sampling;
mod sheet;
mod slopes;
mod spacing;
mod stamped;
mod sweeps;
#[cfg(test)]
mod tests;
mod twin;

use std::{ops::Range, sync::Arc};

use glam::{DVec2, I64Vec2};

pub use self::lines::{River, RiverPoint};
use self::{
    carving::{DETAIL_CELLS, Units},
    guide::Guide,
    pyramid::{TILE, square_of, tile_of, tiles_between},
    rules::Rules,
};
pub(crate) use self::{
    lines::Stretch,
    pyramid::{Relief, Task},
    sampling::{Drained, DrainedRows},
    sheet::Sheet,
};
use crate::{
    edits::Edits,
    error::Result,
    field::Field,
    recipe::{Recipe, Terrain},
    shaders::shared::drainage::{Carving, PLACE_BITS},
    space::{COLUMN, Grid, UNITS_PER_METRE},
    workers::{TileKey, TileStore, Workers},
};

/// Samples up to this far apart read the finest level, whatever the scale.
const LONGEST_FINE_STEP: u32 = 32 * COLUMN;
/// A large grid is planned in squares of this many tiles a side.
const TILES_AT_ONCE: i64 = 4;
/// The detail's finest bumps are about this many metres apart.
const FINEST_DETAIL: f64 = 4.0;

pub(crate) struct Drainage {
    rules: Rules,
    units: Units,
    guide: Guide,
    /// The noise that roughens the ground, the banks and the layers' borders. It is the base stage of a drained world.
    pub detail: Field,
    /// The lowest and highest value that its land can have.
    pub value_bounds: [f64; 2],
    tiles: Arc<TileStore>,
}

/// All that the samples of one grid are drained with.
pub(crate) struct Cutting {
    pub sheet: Sheet,
    pub carving: Carving,
    /// The place on the sheet of each column, and of each row.
    pub columns: Vec<i32>,
    pub rows: Vec<i32>,
}

impl Drainage {
    pub fn new(
        recipe: &Recipe,
        field: &Arc<Field>,
        stamps: Option<Arc<Edits>>,
        tiles: &Arc<TileStore>,
    ) -> Result<Self> {
        let bounds = stamps.as_ref().map_or(field.value_bounds, |stamps| Self::bounds_with(field.value_bounds, stamps));
        let rules = Rules::new(recipe, field, bounds);
        let units = Units::new(recipe, bounds, &rules);
        let broadest = DETAIL_CELLS * units.cell(0);
        let octaves = ((broadest / FINEST_DETAIL) as u32).max(2).ilog2() as i32 + 1;
        let noise = Terrain { scale: 1.0 / broadest, octaves, gain: 0.55, lacunarity: 1.93, ..Terrain::default() };
        let detail = Field::of_noise(recipe, 2, noise)?;
        Ok(Self {
            guide: Guide::new(recipe, field.clone(), stamps, &rules)?,
            value_bounds: bounds,
            rules,
            units,
            detail,
            tiles: tiles.clone(),
        })
    }

    /// The values that drained land lies within, given those of the terrain and the stamps that guide it.
    pub fn bounds_with([low, high]: [f64; 2], stamps: &Edits) -> [f64; 2] {
        [low.min(stamps.value_bounds[0]), high.max(stamps.value_bounds[1])]
    }

    /// The level that a region's samples read, when they are `step` apart.
    pub fn level_of_step(&self, step: u32) -> u32 {
        if step <= LONGEST_FINE_STEP { 0 } else { self.level_within(step) }
    }

    /// The coarsest level whose cells are no wider than `step`, or else the finest.
    pub fn level_within(&self, step: u32) -> u32 {
        (i64::from(step) / self.rules.cell_units).max(1).ilog2()
    }

    /// The level that a chunk is drawn from: that with the cells nearest to its own.
    pub fn level_of_chunk(&self, step: u32) -> u32 {
        self.level_within(step.saturating_add(step / 2))
    }

    /// The value of the sea's level, or `NO_WATER`.
    pub fn sea(&self) -> i32 {
        self.units.carving(0).sea
    }

    /// The side of a level's cells, in columns.
    pub fn cell(&self, level: u32) -> f64 {
        self.units.cell(level)
    }

    /// Splits a grid's columns or rows at the borders of tiles, into runs whose plans all fit the store at once.
    pub fn runs(&self, grid: &Grid, level: u32, axis: usize) -> Vec<Range<u32>> {
        let tile = |index: u32| tile_of(self.cell_at(grid.position([index.into(); 2]), level))[axis];
        let cell = self.rules.cell_units << level;
        let mut runs = Vec::new();
        let mut start = 0;
        while start < grid.size[axis] {
            let first_beyond =
                ((tile(start) + TILES_AT_ONCE) * i64::from(TILE) - i64::from(TILE / 2)) * cell + cell / 2;
            let before = (first_beyond - grid.origin[axis] - 1) / i64::from(grid.step) + 1;
            let end = before.min(grid.size[axis].into()) as u32;
            runs.push(start..end);
            start = end;
        }
        runs
    }

    /// Where a position lies among a level's nodes, which stand in the middles of their cells.
    fn place(&self, position: i64, level: u32) -> i64 {
        (position << PLACE_BITS).div_euclid(self.rules.cell_units << level) - (1 << (PLACE_BITS - 1))
    }

    fn cell_at(&self, position: I64Vec2, level: u32) -> I64Vec2 {
        position.map(|along| self.place(along, level) >> PLACE_BITS)
    }

    fn corner_cells(&self, grid: &Grid, level: u32) -> [I64Vec2; 2] {
        [[0; 2], grid.size.map(|side| i64::from(side) - 1)].map(|sample| self.cell_at(grid.position(sample), level))
    }

    fn tiles_under(&self, grid: &Grid, level: u32) -> impl Iterator<Item = TileKey> + use<> {
        let [first, last] = self.corner_cells(grid, level);
        tiles_between(level, first, last)
    }

    /// A number by which positions sort tile by tile, with the tiles that share parents together.
    pub fn order_of(&self, position: I64Vec2, level: u32) -> u64 {
        let tile = tile_of(self.cell_at(position, level));
        (0..24).fold(0, |order, bit| {
            order | ((tile.x >> bit & 1) << (2 * bit) | (tile.y >> bit & 1) << (2 * bit + 1)) as u64
        })
    }

    /// The tiles between two corners, given in columns. Each is a grid that lies in it alone, and its own corners.
    pub fn tiles_between(&self, corners: [DVec2; 2], level: u32) -> impl Iterator<Item = (Grid, [DVec2; 2])> {
        let [first, last] = corners.map(|column| self.cell_at((column * UNITS_PER_METRE).as_i64vec2(), level));
        let cell = self.rules.cell_units << level;
        tiles_between(level, first, last).map(move |key| {
            let origin = (square_of(key).first + 1) * cell;
            let corners = [origin, origin + i64::from(TILE) * cell].map(|corner| corner.as_dvec2() / UNITS_PER_METRE);
            (Grid { origin, size: [1; 2], step: COLUMN }, corners)
        })
    }

    /// What must still be planned for a grid, coarsest first.
    pub fn lacking(&self, grid: &Grid, level: u32) -> Vec<Task> {
        self.tasks_for(self.tiles_under(grid, level)).concat()
    }

    /// Plans what some grids of one level lack, on all cores.
    pub fn plan(&self, grids: &[Grid], level: u32, workers: &Workers) {
        let mut keys: Vec<TileKey> = grids.iter().flat_map(|grid| self.tiles_under(grid, level)).collect();
        keys.sort_unstable_by_key(|key| key.place.to_array());
        keys.dedup();
        self.plan_sheets(keys.into_iter(), workers);
    }

    /// The sheets under a grid, if they are all at hand.
    pub fn find_sheets(&self, grid: &Grid, level: u32) -> Option<Vec<Arc<Sheet>>> {
        self.tiles_under(grid, level).map(|key| self.tiles.find(key)).collect()
    }

    /// The same, planned on this thread if need be.
    pub fn sheets(&self, grid: &Grid, level: u32) -> Vec<Arc<Sheet>> {
        self.tiles_under(grid, level).map(|key| self.sheet(key)).collect()
    }

    /// Cuts what a grid needs out of the sheets under it.
    pub fn cut(&self, grid: &Grid, level: u32, sheets: &[Arc<Sheet>]) -> Cutting {
        let [first, last] = self.corner_cells(grid, level);
        let mut sheet = Sheet::blank(first, last);
        sheets.iter().for_each(|tile| sheet.copy_from(tile));
        let [columns, rows] = [0, 1].map(|axis| {
            let place = |index: u32| self.place(grid.position([index.into(); 2])[axis], level);
            (0..grid.size[axis]).map(|index| (place(index) - (sheet.first[axis] << PLACE_BITS)) as i32).collect()
        });
        Cutting { sheet, carving: self.units.carving(level), columns, rows }
    }
}
