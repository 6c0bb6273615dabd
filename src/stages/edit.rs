//! Applies stamps and strokes on the CPU: the twin of `shaders/generate/edit.wgsl` and `repaint.wgsl`.

use super::{Products, Stages};
use crate::{
    drainage::Drained,
    edits::{Edits, Sampling},
    field::Runoff,
    shaders::shared::{drainage::NO_WATER, edits::REMADE},
    space::Grid,
};

impl Stages {
    /// Shifts the ground of a grid, and the water on it.
    pub(super) fn edit(&self, grid: &Grid, ground: Drained) {
        if let Some(edits) = &self.edits {
            edit(edits, grid, self.drained_marks(), ground);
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

/// `marks` are the bits of the values that drainage has set.
pub(crate) fn edit(edits: &Edits, grid: &Grid, marks: i32, ground: Drained) {
    let Some(shaping) = edits.shaping(grid, Sampling::Exact) else { return };
    for (index, (value, shift)) in ground.value.iter_mut().zip(&shaping.shifts).enumerate() {
        let is_remade = shift.taken > REMADE;
        *value = shift.apply(*value) & !marks | if is_remade { 0 } else { *value & marks };
        if let Some(channels) = ground.channels.get_mut(index).filter(|_| is_remade) {
            *channels = i32::from_le_bytes(Runoff::NONE);
        }
        if let Some(water) = ground.water.get_mut(index) {
            // It sinks with the ground, and never rises.
            let sunk = if *water == NO_WATER { NO_WATER } else { shift.apply(*water).min(*water) };
            let own = if sunk > *value | marks { sunk } else { NO_WATER };
            *water = Some(shaping.lake(index)).filter(|&lake| lake != NO_WATER).unwrap_or(own);
        }
    }
}
