//! The constants that turn a level's sheets into ground, and the world's units that they are in.

use bytemuck::Zeroable;

use super::rules::{FINEST_CELL, Rules};
use crate::{
    recipe::{Recipe, mix},
    shaders::shared::{
        drainage::{Carving, NO_WATER, REACH, Strata},
        fixed::VALUE_ONE,
        layers::{MAX_BORDER, PAINT_SHIFT},
    },
};

/// The detail's broadest bumps are this many finest cells apart.
pub(super) const DETAIL_CELLS: f64 = 1.3;
/// In metres: how high a bank stands, how far its edge wanders, and how near to it anything grows.
const LIP: f64 = 0.45;
const WOBBLE: f64 = 0.9;
const CLEARANCE: f64 = 1.5;
/// A bed of rock holds about this many ledges.
const LEDGES: f64 = 4.37;

/// What the recipe says of the world's own units.
pub(super) struct Units {
    pub values_per_metre: f64,
    /// The side of a finest cell, in metres.
    cell: f64,
    /// With the constants that are the same on every level.
    carving: Carving,
}

impl Units {
    pub fn new(recipe: &Recipe, value_bounds: [f64; 2], rules: &Rules) -> Self {
        let values_per_metre = f64::from(VALUE_ONE) / recipe.terrain.height;
        let [lowest, highest] = value_bounds.map(|value| (value * f64::from(VALUE_ONE)) as i32);
        let thickness = recipe.drainage.strata.map(|metres| metres * values_per_metre);
        let strata = |thickness: f64, stream: u64| {
            // Thinner beds would overflow the phase, and thicker ones hold all the land anyway.
            let span = f64::from(highest - lowest);
            let thickness = thickness.clamp(span / 16384.0, span) as i32;
            let left_shift = (highest - lowest).leading_zeros() - 2;
            let inverse = ((1_i64 << 48 >> left_shift) / i64::from(thickness)) as i32;
            Strata { thickness, left_shift, inverse, seed: mix(recipe.seed.bits() ^ stream) as u32 }
        };
        let carving = Carving {
            beds: thickness.map_or(Strata::zeroed(), |thickness| strata(thickness, 1)),
            ledges: thickness.map_or(Strata::zeroed(), |thickness| strata(thickness / LEDGES, 2)),
            base: rules.base,
            sea: if rules.has_sea { rules.base } else { NO_WATER },
            lowest,
            // The marks may add to it.
            highest: highest - 8,
            // The noise's spread is a third of its greatest, and a border wanders by about its own half width.
            border: ((3.0 * recipe.terrain.blend * f64::from(VALUE_ONE >> PAINT_SHIFT)) as i32).min(MAX_BORDER),
            // Beds of rock lie level, and so do their colours.
            chill: if thickness.is_none() && recipe.terrain.blend > 0.0 { 72 } else { 0 },
            ..Carving::zeroed()
        };
        Self { values_per_metre, cell: rules.scale * FINEST_CELL, carving }
    }

    /// The side of a level's cells, in metres.
    pub fn cell(&self, level: u32) -> f64 {
        self.cell * f64::from(1 << level)
    }

    /// Metres along the ground, in a level's lengths.
    pub fn length(&self, metres: f64, level: u32) -> i32 {
        (metres / self.cell(level) * f64::from(REACH)) as i32
    }

    pub fn carving(&self, level: u32) -> Carving {
        /// So that its product with a length within reach fits.
        const STEEPEST: f64 = (1 << 18) as f64;
        let values_per_cell = self.cell(level) * self.values_per_metre;
        let is_finest = level == 0;
        Carving {
            unit_slope: (values_per_cell * 16.0 / f64::from(REACH)).clamp(1.0, STEEPEST) as i32,
            lip: (LIP.min(self.cell / 10.0) * self.values_per_metre).min(f64::from(VALUE_ONE / 64)) as i32,
            detail: if is_finest { (values_per_cell / 2.0).min(f64::from(VALUE_ONE)) as i32 } else { 0 },
            wobble: if is_finest { self.length(WOBBLE, 0).min(REACH / 4) } else { 0 },
            clearance: self.length(CLEARANCE, level).min(REACH),
            ..self.carving
        }
    }
}
