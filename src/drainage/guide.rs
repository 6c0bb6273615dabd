//! What the world's own shape says of each node.

use std::sync::Arc;

use glam::{I64Vec2, IVec2};

use super::{
    nodes::{SHORE_CELL, Square},
    numbers::{LOG_ONE, WHOLE, log, log_of, smooth_step},
    rules::{FINEST_CELL, Rules},
};
use crate::{
    edits::Edits,
    error::Result,
    field::{Channels, Field, weather::Weather},
    recipe::{Fold, Recipe, Terrain},
    shaders::shared::fixed::VALUE_BITS,
    space::Grid,
};

/// Ranges that rise by themselves lie about this many cells of the root apart.
const RANGE_CELLS: f64 = 8.0;
/// Such land is raised within this many cells of the root round the origin, so that a world never starts at sea.
const HOMELAND_CELLS: i64 = 5;

pub(super) struct Guide {
    terrain: Arc<Field>,
    /// Those that apply before drainage.
    pub stamps: Option<Arc<Edits>>,
    /// Where ranges rise, unless they are the terrain's own.
    ranges: Option<Field>,
    /// What the terrain and the ranges are raised by at the origin, as values.
    homeland: [i32; 2],
    /// Where biomes wear ranges down: the climate without heights, which would be a circle, and the logarithm of each
    /// biome's erosion.
    wear: Option<(Weather, Vec<i32>)>,
}

impl Guide {
    pub fn new(recipe: &Recipe, terrain: Arc<Field>, stamps: Option<Arc<Edits>>, rules: &Rules) -> Result<Self> {
        if rules.follows_heights {
            return Ok(Self { terrain, stamps, ranges: None, homeland: [0; 2], wear: None });
        }
        let scale = 1.0 / (RANGE_CELLS * FINEST_CELL * rules.scale * f64::from(1 << rules.root));
        let shape =
            Terrain { scale, octaves: 4, gain: 0.55, fold: Fold::Ridged, fold_octaves: 1, ..Terrain::default() };
        let ranges = Field::of_noise(recipe, 1, Terrain { warp: 0.3, ..shape })?;
        let lacking = |field: &Field, wanted: i32| (wanted - field.base_values(&[I64Vec2::ZERO])[0]).max(0);
        let homeland =
            [lacking(&terrain, rules.base + (1 << VALUE_BITS) / 14), lacking(&ranges, (11 << VALUE_BITS) / 16)];
        let erosions: Vec<i32> = recipe.biomes.iter().map(|biome| log_of(biome.erosion)).collect();
        let weather = erosions.iter().any(|&erosion| erosion != 0).then(|| Weather::new(recipe)).transpose()?;
        Ok(Self { terrain, stamps, ranges: Some(ranges), homeland, wear: weather.map(|weather| (weather, erosions)) })
    }

    /// The terrain's model heights, without what is too fine for the level.
    pub fn heights(&self, rules: &Rules, square: Square) -> Vec<i32> {
        self.heights_with(self.stamps.as_deref(), rules, square)
    }

    /// The same without the stamps.
    pub fn bare_heights(&self, rules: &Rules, square: Square) -> Vec<i32> {
        self.heights_with(None, rules, square)
    }

    fn heights_with(&self, stamps: Option<&Edits>, rules: &Rules, square: Square) -> Vec<i32> {
        let mut values = values_of(&self.terrain, self.homeland[0], rules, square);
        stamps.iter().for_each(|stamps| stamps.shape(&middles(rules, square), &mut values));
        values.iter_mut().for_each(|value| *value = rules.height_of(*value));
        values
    }

    /// Each node's steepness, where ranges rise by themselves: from 30 on plains to 550 in mountains.
    pub fn steepnesses(&self, rules: &Rules, square: Square) -> Option<Vec<i32>> {
        let steepness = |value: i32| {
            let share = smooth_step(60, 186, value >> (VALUE_BITS - 8));
            log(share * share + WHOLE * WHOLE / 18) - 16 * LOG_ONE + log_of(520.0)
        };
        let mut all: Vec<i32> =
            values_of(self.ranges.as_ref()?, self.homeland[1], rules, square).into_iter().map(steepness).collect();
        if let Some((weather, erosions)) = &self.wear {
            for (steepness, mix) in all.iter_mut().zip(weather.mixes_at_sea_level(&middles(rules, square))) {
                *steepness -= mix.blended(|biome| erosions[biome]);
            }
        }
        Some(all)
    }
}

/// The middles of a square's cells.
pub(super) fn middles(rules: &Rules, square: Square) -> Grid {
    let cell = rules.cell_units << square.level;
    Grid { origin: square.first * cell + cell / 2, size: [square.side as u32; 2], step: cell as u32 }
}

/// A field at those, raised by `homeland` round the origin.
fn values_of(field: &Field, homeland: i32, rules: &Rules, square: Square) -> Vec<i32> {
    let grid = middles(rules, square);
    let mut values = vec![0; square.count()];
    field.base_of_grid(&grid, field.detail_at(grid.step), Channels { value: &mut values, ..Channels::default() });
    if homeland > 0 {
        let radius = HOMELAND_CELLS * (rules.cell_units << rules.root);
        // By (1 - r^2)^2, where r is the distance in radii. All is Q15.
        let squared = |position: i64| ((position.abs().min(radius) << 15) / radius).pow(2) >> 15;
        let [along_x, along_z] = [0, 1].map(|axis| -> Vec<i64> {
            square.inner(0).map(|index| squared(grid.position([index.into(); 2])[axis])).collect()
        });
        for (value, IVec2 { x, y }) in values.iter_mut().zip(square.within(0)) {
            let nearness = ((1 << 15) - along_x[x as usize] - along_z[y as usize]).max(0);
            *value += ((nearness * nearness * i64::from(homeland)) >> 30) as i32;
        }
    }
    values
}

/// How far inside the sea a node lies, in [`SHORE_CELL`]s: its depth over the slope there.
pub(super) fn inside_sea(heights: &[i32], square: Square, at: IVec2) -> i32 {
    let height =
        |step: IVec2| i64::from(heights[square.index((at + step).clamp(IVec2::ZERO, IVec2::splat(square.side - 1)))]);
    let rise = (height(IVec2::X) - height(IVec2::NEG_X)).abs().max((height(IVec2::Y) - height(IVec2::NEG_Y)).abs());
    let depth = -height(IVec2::ZERO);
    // The rise is across two cells. Most nodes are further than the four cells that count, and need no division.
    if depth.abs() >= 2 * rise {
        depth.signum() as i32 * 4 * SHORE_CELL
    } else {
        (depth * 2 * i64::from(SHORE_CELL) / rise) as i32
    }
}
