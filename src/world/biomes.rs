//! Questions about the climate and the biomes.

use glam::{DVec2, I64Vec2};

use super::{World, query::position};
use crate::climate::LocalClimate;

/// The points of a long list that one core takes at a time.
const POINTS_PER_TASK: usize = 4096;

impl World {
    /// The temperature, the moisture and the biomes at a point. None in a world with no biome. Where `blocks.spacing`
    /// is not 1, `x` and `z` count columns.
    pub fn climate_at(&self, x: f64, z: f64) -> Option<LocalClimate> {
        Some(self.climate()?.at(&[position(DVec2::new(x, z))])[0].into())
    }

    /// The index of the biome there, in the recipe's list.
    pub fn biome_at(&self, x: f64, z: f64) -> Option<u8> {
        self.climate_at(x, z).map(|climate| climate.biome)
    }

    /// The index of the biome at each `[x, z]`, in metres. It is empty in a world with no biome.
    pub fn biomes_at(&self, points: &[[f64; 2]]) -> Vec<u8> {
        let Some(climate) = self.climate() else { return Vec::new() };
        let spacing = self.recipe().blocks.spacing;
        let of_some = |points: &[[f64; 2]]| -> Vec<u8> {
            let positions: Vec<I64Vec2> = points.iter().map(|&point| position(DVec2::from(point) / spacing)).collect();
            climate.at(&positions).into_iter().map(|mix| mix.biomes()[0]).collect()
        };
        self.workers().map(points.chunks(POINTS_PER_TASK), of_some).concat()
    }
}
