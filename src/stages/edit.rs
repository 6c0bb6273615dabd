//! Applies stamps and strokes on the CPU: the twin of `shaders/generate/edit.wgsl` and `repaint.wgsl`.

use glam::I64Vec2;

use super::{Products, Stages};
use crate::{
    drainage::Drained,
    edits::{Edits, Sampling, Shaping, point_grid},
    field::Runoff,
    shaders::shared::{drainage::NO_WATER, edits::REMADE},
    space::Grid,
};

/// The rows whose edits are worked out together. They share the search for stamps, and each column's place in a file.
const ROWS_AT_ONCE: u32 = 16;

/// Edits a grid's ground, one row at a time.
pub(super) struct EditedRows<'a> {
    edits: &'a Edits,
    marks: i32,
    grid: Grid,
    row: u32,
    /// Of the rows from the last multiple of [`ROWS_AT_ONCE`] on.
    shaping: Option<Shaping>,
}

impl EditedRows<'_> {
    pub fn next_row(&mut self, ground: Drained) {
        let within = self.row % ROWS_AT_ONCE;
        if within == 0 {
            let rows = self.grid.rows(self.row..self.grid.size[1].min(self.row + ROWS_AT_ONCE));
            self.shaping = self.edits.shaping(&rows, Sampling::Exact);
        }
        if let Some(shaping) = &self.shaping {
            shift(shaping, (within * self.grid.size[0]) as usize, self.marks, ground);
        }
        self.row += 1;
    }
}

impl Stages {
    pub(super) fn edited_rows(&self, grid: &Grid) -> Option<EditedRows<'_>> {
        Some(EditedRows {
            edits: self.edits.as_ref()?,
            marks: self.drained_marks(),
            grid: *grid,
            row: 0,
            shaping: None,
        })
    }

    pub(super) fn edit(&self, position: I64Vec2, ground: Drained) {
        if let Some(edits) = &self.edits {
            edit(edits, position, self.drained_marks(), ground);
        }
    }

    /// Lays the paint over the layers and weights of a grid.
    pub(super) fn repaint(&self, grid: &Grid, products: Products) {
        let edits = self.covering_edits().filter(|_| products.has_paint());
        let covers = edits.and_then(|edits| edits.covers(grid, Sampling::Exact)).unwrap_or_default();
        products.layers.iter_mut().zip(&covers).for_each(|(layer, cover)| *layer = cover.layer().unwrap_or(*layer));
        products.weights.iter_mut().zip(&covers).for_each(|(weights, cover)| *weights = cover.weights(*weights));
    }
}

/// Edits the ground at one position. `marks` are the bits of its value that drainage has set.
pub(crate) fn edit(edits: &Edits, position: I64Vec2, marks: i32, ground: Drained) {
    if let Some(shaping) = edits.shaping(&point_grid(position), Sampling::Exact) {
        shift(&shaping, 0, marks, ground);
    }
}

/// Shifts some ground and the water on it, by a shaping's samples from `first` on.
fn shift(shaping: &Shaping, first: usize, marks: i32, ground: Drained) {
    for (index, (value, shift)) in ground.value.iter_mut().zip(&shaping.shifts[first..]).enumerate() {
        let is_remade = shift.taken > REMADE;
        *value = shift.apply(*value) & !marks | if is_remade { 0 } else { *value & marks };
        if let Some(channels) = ground.channels.get_mut(index).filter(|_| is_remade) {
            *channels = i32::from_le_bytes(Runoff::NONE);
        }
        if let Some(water) = ground.water.get_mut(index) {
            // It sinks with the ground, and never rises.
            let sunk = if *water == NO_WATER { NO_WATER } else { shift.apply(*water).min(*water) };
            let own = if sunk > *value | marks { sunk } else { NO_WATER };
            *water = Some(shaping.lake(first + index)).filter(|&lake| lake != NO_WATER).unwrap_or(own);
        }
    }
}
