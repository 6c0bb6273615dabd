//! A world as stages over channels, each of which is a number for every sample.
//!
//! | Stage | Reads | Writes |
//! |---|---|---|
//! | base | the seed | value, border |
//! | modifiers | value | value, marks |
//! | classify | value, its neighbours, border | slope, layer, weights |
//! | scatter | value, marks, layer | objects |
//!
//! This module says which stages a world has, and runs them on the CPU. `generate` runs the same on the GPU.

mod modifier;
mod objects;
mod run;
mod stencil;
mod structures;

use std::sync::Arc;

pub(crate) use modifier::{GridLimits, Limits, Modifier};
pub(crate) use run::Products;
pub(crate) use stencil::Stencil;
pub(crate) use structures::{Clearance, Hold, MeshArea, Painter, Structures};

use crate::{
    field::Field,
    recipe::Slope,
    space::COLUMN,
    workers::{TileStore, Workers},
};

/// The memory for one world's plans. It holds several times what a view of a city on terrain needs.
pub(crate) const TILE_BUDGET: usize = 32 << 20;

pub(crate) struct Stages {
    /// The base, and the rules of the classify and scatter stages.
    pub field: Arc<Field>,
    /// In the order in which they apply.
    pub modifiers: Vec<Arc<dyn Modifier>>,
    pub tiles: Arc<TileStore>,
    pub workers: Workers,
}

impl Stages {
    /// Whether the values carry marks.
    pub fn has_modifiers(&self) -> bool {
        !self.modifiers.is_empty()
    }

    /// Whether layers wait for the finished ground. If not, the base stage knows enough to choose them.
    pub fn classifies_last(&self) -> bool {
        self.field.slope == Slope::Measured && (self.field.features.slope.is_some() || self.has_modifiers())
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
