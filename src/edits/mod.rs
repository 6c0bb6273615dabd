//! Stamps and brush strokes, worked out on the CPU for any grid.
//!
//! Every edit has one form: after = (1 - taken) x before + added. So all that lie on a sample add up to one rule, which
//! is all that the GPU and the twin apply. A sample's rule depends on its own place alone, and is made with exactly
//! rounded arithmetic, so every tiling and every platform agree.

mod bounds;
mod brush;
mod cover;
mod lattice;
mod patches;
mod picture;
mod reader;
mod stamps;

use glam::I64Vec2;

pub use self::brush::{Brush, Dab};
pub(crate) use self::{cover::Cover, patches::changed_patches, stamps::area_of};
use self::{
    lattice::Lattice,
    patches::each_sample,
    stamps::{Placed, StampIndex},
};
use crate::{
    error::Result,
    field::mul_high,
    recipe::{Layer, Recipe, Stamp, Strokes, strokes::Channel},
    shaders::shared::{drainage::NO_WATER, edits::TAKEN_BITS, fixed::VALUE_ONE},
    space::{COLUMN, Grid},
};

/// How far under a later stamp's ground a lake's level ends, in metres.
const DRIED_DEPTH: f64 = 0.5;

/// What is done to one sample's value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Shift {
    /// Q30.
    pub taken: i32,
    pub added: i32,
}

impl Shift {
    pub fn apply(self, value: i32) -> i32 {
        value - mul_high(value << (32 - TAKEN_BITS), self.taken) + self.added
    }
}

/// The same in metres, while edits are added up.
#[derive(Clone, Copy, Default)]
struct Blend {
    taken: f64,
    added: f64,
}

impl Blend {
    fn then(self, next: Self) -> Self {
        Self { taken: self.taken + next.taken * (1.0 - self.taken), added: next.apply(self.added) }
    }

    fn apply(self, before: f64) -> f64 {
        before * (1.0 - self.taken) + self.added
    }
}

/// What is done to a grid's ground, row after row.
pub(crate) struct Shaping {
    pub shifts: Vec<Shift>,
    /// The level of a stamped lake as a value, or [`NO_WATER`]. It is empty where there is no lake near.
    pub lakes: Vec<i32>,
}

impl Shaping {
    pub fn lake(&self, index: usize) -> i32 {
        self.lakes.get(index).copied().unwrap_or(NO_WATER)
    }
}

/// How a heightmap is read for samples that lie further apart than its own.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sampling {
    /// Each has what a query of its place gives.
    Exact,
    /// Each has the mean of the land round it, without what is too fine to show.
    Coarse,
}

pub(crate) struct Edits {
    /// The stamps that move the ground, and those that change what covers it.
    shaping: StampIndex,
    covering: StampIndex,
    strokes: Strokes,
    layers: Vec<Layer>,
    /// The metres from one column to the next.
    spacing: f64,
    values_per_metre: f64,
    /// The lowest and highest value that the edited ground can have.
    pub value_bounds: [f64; 2],
}

impl Edits {
    /// The stamps that guide the drainage and the climate, on ground that lies within some values.
    pub fn guiding(recipe: &Recipe, bounds: [f64; 2]) -> Result<Option<Self>> {
        Self::new(recipe, |stamp| stamp.before_drainage, Strokes::default(), bounds)
    }

    /// The strokes, and the stamps that drainage has not taken.
    pub fn finishing(recipe: &Recipe, bounds: [f64; 2]) -> Result<Option<Self>> {
        Self::new(recipe, |stamp| !(stamp.before_drainage && recipe.is_drained()), recipe.strokes.clone(), bounds)
    }

    fn new(
        recipe: &Recipe,
        is_own: impl Fn(&Stamp) -> bool,
        strokes: Strokes,
        bounds: [f64; 2],
    ) -> Result<Option<Self>> {
        let own = recipe.stamps.iter().enumerate().filter(|(_, stamp)| is_own(stamp));
        let placed = own.map(|(index, _)| Placed::new(recipe, index)).collect::<Result<Vec<_>>>()?;
        if placed.is_empty() && strokes.is_empty() || !recipe.has_terrain() {
            return Ok(None);
        }
        let covering = StampIndex::new(placed.iter().filter(|placed| placed.changes_cover()).cloned().collect());
        let shaping = StampIndex::new(placed.into_iter().filter(Placed::moves_ground).collect());
        let height = recipe.terrain.height;
        let metres = bounds::after_edits(&shaping, &strokes, bounds.map(|value| value * height), height)?;
        Ok(Some(Self {
            shaping,
            covering,
            strokes,
            layers: recipe.layers.clone(),
            spacing: recipe.blocks.spacing,
            values_per_metre: f64::from(VALUE_ONE) / height,
            value_bounds: metres.map(|metres| metres / height),
        }))
    }

    /// Whether any of them may change a layer or a plant.
    pub fn has_covers(&self) -> bool {
        let last_channel = self.strokes.patches().last_key_value().map(|(key, _)| key.channel);
        !self.covering.is_empty() || last_channel > Some(Channel::Height)
    }

    /// None where the ground is left as it is.
    pub fn shaping(&self, grid: &Grid, sampling: Sampling) -> Option<Shaping> {
        let lattice = Lattice::new(grid, self.spacing, sampling);
        let value = |metres: f64| (metres * self.values_per_metre + 0.5_f64.copysign(metres)) as i32;
        let mut blends = Vec::new();
        let mut lakes: Vec<Option<f64>> = Vec::new();
        let mut add = |index: usize, blend: Blend| {
            let sum: &mut Blend = lattice.slot(&mut blends, index, Blend::default());
            *sum = sum.then(blend);
        };
        for placed in self.shaping.on(&lattice) {
            placed.each_blend(&lattice, |index, blend, lake| {
                add(index, blend);
                if let Some(level) = lake {
                    *lattice.slot(&mut lakes, index, None) = Some(level);
                } else if let Some(Some(level)) = lakes.get_mut(index) {
                    // An earlier lake sinks with its banks, and dries where the ground is replaced.
                    *level = level.min(blend.apply(*level) - DRIED_DEPTH * blend.taken);
                }
            });
        }
        each_sample(self.strokes.patches(), Channel::Height, &lattice, |index, patch, taps| {
            let added = patch.added.iter().map(|(_, plane)| taps.of(plane)).sum();
            add(index, Blend { taken: taps.of(&patch.taken), added });
        });
        let shift = |blend: &Blend| Shift {
            taken: (blend.taken * f64::from(1 << TAKEN_BITS) + 0.5) as i32,
            added: value(blend.added),
        };
        let lakes = lakes.into_iter().map(|level| level.map_or(NO_WATER, value)).collect();
        (!blends.is_empty()).then(|| Shaping { shifts: blends.iter().map(shift).collect(), lakes })
    }

    /// Edits the values of a grid that is far coarser than the columns.
    pub fn shape(&self, grid: &Grid, values: &mut [i32]) {
        let shifts = self.shaping(grid, Sampling::Coarse).map(|shaping| shaping.shifts).unwrap_or_default();
        values.iter_mut().zip(shifts).for_each(|(value, shift)| *value = shift.apply(*value));
    }

    /// Each sample's paint and plants, row after row. None where they are left as they are.
    pub fn covers(&self, grid: &Grid, sampling: Sampling) -> Option<Vec<Cover>> {
        let lattice = Lattice::new(grid, self.spacing, sampling);
        let mut covers = Vec::new();
        for placed in self.covering.on(&lattice) {
            placed.each_weight(&lattice, |sample, _, weight| {
                let cover = lattice.slot(&mut covers, sample.index, Cover::default());
                placed.layer.iter().for_each(|&layer| cover.paint(weight, [(layer, weight)]));
                placed.plants().iter().for_each(|plants| cover.plant(weight, plants * weight));
            });
        }
        each_sample(self.strokes.patches(), Channel::Paint, &lattice, |index, patch, taps| {
            let added =
                patch.added.iter().filter_map(|(ink, plane)| Some((ink.layer_among(&self.layers)?, taps.of(plane))));
            lattice.slot(&mut covers, index, Cover::default()).paint(taps.of(&patch.taken), added);
        });
        each_sample(self.strokes.patches(), Channel::Plants, &lattice, |index, patch, taps| {
            let added = patch.added.iter().map(|(_, plane)| taps.of(plane)).sum();
            lattice.slot(&mut covers, index, Cover::default()).plant(taps.of(&patch.taken), added);
        });
        (!covers.is_empty()).then_some(covers)
    }

    /// How far inside a stamp that moves the ground each sample lies, in metres, if the stamp were `margin` columns wider. None
    /// where all are outside.
    pub fn depths_inside(&self, grid: &Grid, margin: f64) -> Option<Vec<f32>> {
        let lattice = Lattice::new(grid, self.spacing, Sampling::Coarse);
        let margin = margin * self.spacing;
        let mut depths = Vec::new();
        for placed in self.shaping.within(&lattice, margin) {
            placed.each_distance(&lattice, margin, |sample, distance| {
                let depth = lattice.slot(&mut depths, sample.index, 0.0_f32);
                *depth = depth.max((placed.reach() + margin - distance) as f32);
            });
        }
        (!depths.is_empty()).then_some(depths)
    }
}

/// The grid of one sample.
pub(crate) fn point_grid(position: I64Vec2) -> Grid {
    Grid { origin: position, size: [1; 2], step: COLUMN }
}
