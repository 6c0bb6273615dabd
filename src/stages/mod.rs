//! A world as stages over channels, each of which is a number for every sample.
//!
//! | Stage | Reads | Writes |
//! |---|---|---|
//! | base | the seed | value, border |
//! | drainage | the base's noise, the planned land | value, marks, border, water, flow, sediment, wetness, curvature |
//! | edits | value, water | value, marks, water, drainage's channels |
//! | modifiers | value | value, marks |
//! | climate | the seed, the coarse ground | the mix of biomes |
//! | classify | value, its neighbours, border, drainage's channels, mix | slope, layer, weights |
//! | covers | layer, weights | layer, weights |
//! | scatter | value, marks, layer, mix, covers | objects |
//!
//! This module says which stages a world has, and runs them on the CPU. `generate` runs the same on the GPU.

mod classify;
mod edit;
mod modifier;
mod objects;
mod products;
mod run;
mod stencil;
mod structures;

use std::sync::Arc;

pub(crate) use edit::edit;
pub(crate) use modifier::{GridLimits, Limits, Modifier};
pub(crate) use products::Products;
pub(crate) use stencil::Stencil;
pub(crate) use structures::{Clearance, Detail, Hold, MeshArea, Painter, Structures};

use crate::{
    climate::Climate,
    drainage::Drainage,
    edits::Edits,
    field::Field,
    recipe::Slope,
    shaders::shared::sample::{CLEARED, MARKS},
    space::COLUMN,
    workers::{TileStore, Workers},
};

/// The memory for one world's plans. It holds several times what a view of a city on terrain needs.
pub(crate) const TILE_BUDGET: usize = 32 << 20;
/// The same for a drained world. A view may raise it.
pub(crate) const DRAINED_TILE_BUDGET: usize = 64 << 20;

pub(crate) struct Stages {
    /// The terrain, and the rules of the classify and scatter stages.
    pub field: Arc<Field>,
    /// With it, the terrain only guides the plans.
    pub drainage: Option<Arc<Drainage>>,
    /// Only a world with biomes has one.
    pub climate: Option<Climate>,
    /// The stamps and strokes that apply after drainage.
    pub edits: Option<Arc<Edits>>,
    /// In the order in which they apply.
    pub modifiers: Vec<Arc<dyn Modifier>>,
    pub tiles: Arc<TileStore>,
    pub workers: Workers,
}

impl Stages {
    /// The noise that the base stage sums.
    pub fn base(&self) -> &Field {
        self.drainage.as_ref().map_or(&self.field, |drainage| &drainage.detail)
    }

    /// The lowest and highest value that the ground can have before the modifiers.
    pub fn value_bounds(&self) -> [f64; 2] {
        let drained = self.drainage.as_ref().map_or(self.field.value_bounds, |drainage| drainage.value_bounds);
        self.edits.as_ref().map_or(drained, |edits| edits.value_bounds)
    }

    pub fn has_modifiers(&self) -> bool {
        !self.modifiers.is_empty()
    }

    /// Its edits, if they may change a layer or a plant.
    pub fn covering_edits(&self) -> Option<&Edits> {
        self.edits.as_deref().filter(|edits| edits.has_covers())
    }

    /// The bits of a value that are marks.
    pub fn marks(&self) -> i32 {
        if self.has_modifiers() { MARKS } else { self.drained_marks() }
    }

    /// Those that drainage sets, and the modifiers keep.
    pub fn drained_marks(&self) -> i32 {
        if self.drainage.is_some() { CLEARED } else { 0 }
    }

    /// The level of drainage that a region's samples read, when they are `step` apart.
    pub fn level_of_step(&self, step: u32) -> u32 {
        self.drainage.as_ref().map_or(0, |drainage| drainage.level_of_step(step))
    }

    /// Whether layers wait for the finished ground. If not, the base stage knows enough to choose them.
    pub fn classifies_last(&self) -> bool {
        let needs_more =
            self.field.features.slope.is_some() || self.marks() != 0 || self.climate.is_some() || self.edits.is_some();
        self.field.slope == Slope::Measured && needs_more
    }

    /// The ground that the layers of samples `step` apart depend on.
    pub fn stencil(&self, step: u32) -> Stencil {
        match self.field.features.slope {
            Some(Slope::Measured) if step == COLUMN => Stencil::Adjacent,
            Some(Slope::Measured) => Stencil::Apart,
            _ => Stencil::Alone,
        }
    }
}
