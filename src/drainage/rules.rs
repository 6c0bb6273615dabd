//! A recipe's drainage, compiled to the integers that planning goes by.
//!
//! The model always sees land of one size and steepness. Scaling it to the world on the way in and out is what lets
//! one set of constants suit every terrain.

use super::{
    nodes::{METRE, Node},
    numbers::{Chance, LOG_ONE, WHOLE, log, log_of},
};
use crate::{
    field::Field,
    recipe::{Follow, Recipe, mix},
    shaders::shared::fixed::VALUE_ONE,
    space::UNITS_PER_METRE,
};

/// The side of a finest cell, in model metres.
pub(super) const FINEST_CELL: f64 = 32.0;
/// A guide's features span this many cells of the root, which is this level unless `drainage.scale` is given.
const HEIGHTS_ROOT: (f64, u32) = (12.0, 4);
const COASTS_ROOT: (f64, u32) = (20.0, 8);
/// The height of a guide over the width of its features, as the model sees it.
const MODEL_STEEPNESS: f64 = 0.39;
/// In model metres, the highest that ranges rise by themselves under a root of level 8.
const MODEL_SUMMIT: f64 = 3600.0;
/// No model height is further from 0, so that sums of them fit.
const FURTHEST_HEIGHT: i32 = 100_000 * METRE;
/// With no sea, outlets stay this many metres above the lowest value, to leave room for their beds.
const BED_ROOM: f64 = 5.0;
/// A stream starts where this many finest cells drain, at `rain = 1`: a square kilometre of the model.
const STREAM_CATCHMENT: f64 = 1000.0;

pub(super) struct Rules {
    seed: u64,
    pub follows_heights: bool,
    /// The coarsest level that is drained. Those above it are the bare guide.
    pub root: u32,
    /// The level at which lakes are made along rivers.
    pub lake_level: u32,
    /// World metres to a model metre along the ground.
    pub scale: f64,
    /// The side of a finest cell, in the generator's units.
    pub cell_units: i64,
    pub has_sea: bool,
    /// The value at model height 0.
    pub base: i32,
    /// The model height of the terrain's highest value, and of the highest that stamps can make.
    summit: i32,
    ceiling: i32,
    /// Each is Q16.
    values_per_height: i64,
    heights_per_value: i64,
    /// The logarithm of the steepness that each model metre of the climb to the target adds.
    pub climb_gain: i32,
    /// The logarithm of what `cut` makes of the rivers' fall. Hillsides get the inverse of its root.
    pub river_gain: i32,
    pub stream_catchment: i32,
    /// Shares.
    pub lakes: i32,
    alpine: i32,
    rolling: i32,
    /// In 64ths of a finest cell.
    pub beach: i32,
    pub beach_salt: u32,
    /// The logarithm of a river's half width in 4096ths of a finest cell, where one cell drains.
    width_gain: i32,
    /// The logarithm of the rain.
    pub rain: i32,
}

impl Rules {
    /// `stamped` is what the values lie within once stamps have changed the terrain.
    pub fn new(recipe: &Recipe, field: &Field, stamped: [f64; 2]) -> Self {
        let drainage = &recipe.drainage;
        let terrain = &recipe.terrain;
        let follows_heights = drainage.follow == Follow::Heights;
        let (cells_per_feature, usual_root) = if follows_heights { HEIGHTS_ROOT } else { COASTS_ROOT };
        let feature = (1.0 / terrain.scale).min(terrain.island.unwrap_or(f64::MAX));
        let root_cell = feature / cells_per_feature;
        // In 32nds, so that a cell is whole metres.
        let fitted = (root_cell / f64::from(1 << usual_root)).round().clamp(2.0, FINEST_CELL) / FINEST_CELL;
        let cell_units = (drainage.scale.unwrap_or(fitted) * FINEST_CELL * UNITS_PER_METRE / 2.0).round() as i64 * 2;
        let scale = cell_units as f64 / (FINEST_CELL * UNITS_PER_METRE);
        let root = ((log_of(root_cell / (scale * FINEST_CELL)) + LOG_ONE / 2) / LOG_ONE).clamp(2, 8) as u32;
        let model_root_cell = FINEST_CELL * f64::from(1 << root);

        let [lowest, highest] = field.value_bounds;
        let lowest = lowest.min(stamped[0]);
        let sea = recipe.water.level.filter(|&level| level > lowest);
        let base = sea.unwrap_or(lowest + (BED_ROOM / terrain.height).min(0.05));
        let model_metres_per_value = if follows_heights {
            MODEL_STEEPNESS * cells_per_feature * model_root_cell
        } else {
            MODEL_SUMMIT * (f64::from(1 << root) / 256.0).sqrt().sqrt() / (highest - base).max(0.05)
        };
        let heights_per_value = model_metres_per_value * f64::from(METRE) / f64::from(VALUE_ONE);
        let share = |setting: f64| (setting * f64::from(WHOLE)) as i32;
        // Half a river is 0.0013 x the root of its catchment. Small worlds get wider ones, or all would be trickles.
        let half_width = 0.0013 * 4096.0 * drainage.river_width * (drainage.rain / scale).sqrt();
        let river_gain = share(1.0 - 2.0 * drainage.cut);
        let mut rules = Self {
            seed: mix(recipe.seed.bits() ^ 0xd7a1),
            follows_heights,
            root,
            lake_level: (root - 1).min(3),
            scale,
            cell_units,
            has_sea: sea.is_some(),
            base: (base * f64::from(VALUE_ONE)).round() as i32,
            summit: 0,
            ceiling: 0,
            values_per_height: (65536.0 / heights_per_value) as i64,
            heights_per_value: (65536.0 * heights_per_value) as i64,
            climb_gain: log_of(768.0 / model_root_cell) + river_gain,
            river_gain,
            stream_catchment: (STREAM_CATCHMENT / drainage.rain) as i32,
            lakes: share(drainage.lakes),
            alpine: share(drainage.alpine),
            rolling: share(drainage.rolling),
            beach: (drainage.beaches / (scale * FINEST_CELL) * 64.0) as i32,
            beach_salt: 0,
            width_gain: log_of(half_width),
            rain: log_of(drainage.rain),
        };
        [rules.summit, rules.ceiling] =
            [highest, stamped[1]].map(|value| rules.height_of((value * f64::from(VALUE_ONE)) as i32).max(METRE));
        rules.beach_salt = rules.salt(Chance::Beach, 0);
        rules
    }

    pub fn salt(&self, chance: Chance, level: u32) -> u32 {
        mix(self.seed ^ u64::from(level) << 8 ^ chance as u64) as u32
    }

    /// The model height of a value.
    #[inline(always)]
    pub fn height_of(&self, value: i32) -> i32 {
        let height = (i64::from(value - self.base) * self.heights_per_value) >> 16;
        height.clamp((-FURTHEST_HEIGHT).into(), FURTHEST_HEIGHT.into()) as i32
    }

    /// The value of a model height. The top eighth is squeezed, so that no peak is cut off flat.
    #[inline(always)]
    pub fn value_of(&self, height: i32) -> i32 {
        let room = i64::from(self.summit / 8);
        let excess = i64::from(height) - i64::from(self.ceiling) + room;
        let squeezed = i64::from(height) - if excess > 0 { excess * excess / (excess + room) } else { 0 };
        self.unsqueezed_value_of(squeezed as i32)
    }

    #[inline(always)]
    pub fn unsqueezed_value_of(&self, height: i32) -> i32 {
        self.base + ((i64::from(height) * self.values_per_height) >> 16) as i32
    }

    /// The logarithm of half the width of a river, in 4096ths of a finest cell.
    #[inline(always)]
    pub fn log_half_width(&self, catchment: i32) -> i32 {
        /// A wider river would outgrow a tile's margin.
        const WIDEST: i32 = log_of(4096.0 * 1.5);
        (self.width_gain + log(catchment) / 2).min(WIDEST)
    }

    /// How far a node is from the gentlest land to the most mountainous, as a share.
    #[inline(always)]
    fn loftiness(&self, node: &Node) -> i32 {
        const PLAINS: i32 = log_of(40.0);
        let share = if self.follows_heights {
            (log(node.target) - log(self.summit)) / 3 + WHOLE * 5 / 4
        } else {
            (node.steepness - PLAINS) / 3
        };
        share.clamp(0, WHOLE)
    }

    /// A node's shares of the alpine and of the rolling style.
    #[inline(always)]
    pub fn styles(&self, node: &Node) -> [i32; 2] {
        let loftiness = self.loftiness(node);
        [(2 * self.alpine - (WHOLE - loftiness)).clamp(0, WHOLE), (2 * self.rolling - loftiness).clamp(0, WHOLE)]
    }
}
