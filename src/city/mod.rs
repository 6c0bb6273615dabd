//! The endless city: its plan, what stands on it, and a car. All of it is a pure function of the seed and the
//! place, in arithmetic that every platform rounds alike. Only `draw` has GPU types.
//!
//! Cells form a square grid. A road is 20 m wide whatever the cell size, so each cell has a *lot*: a town's
//! reaches into the streets' cells around it, and a street's into the junctions' at its ends. *Grid
//! coordinates* are metres on that grid, before the bend that curves the streets.

mod autopilot;
mod baking;
mod bend;
mod buildings;
mod car;
mod cell;
mod clearance;
mod deck;
pub(crate) mod draw;
mod earthworks;
mod land;
mod materials;
mod mesh;
mod paint;
mod plan;
mod prefabs;
mod quarter;
mod roads;
mod scene;
mod streamer;
mod structures;

use std::sync::Arc;

pub use autopilot::Autopilot;
pub use buildings::Building;
pub use car::{Car, Controls};
pub use cell::{Cell, CellKind, Side, Structure};
use glam::{DVec2, IVec2};
use prefabs::Prefab;
pub(crate) use streamer::{CityViewpoint, MAX_CITY_REACH};

use crate::{
    recipe::{self, Recipe, mix},
    space::units,
    stages::Stages,
    workers::TileStore,
};

/// Half the width of a road with its pavements, and of its asphalt, in metres.
const ROAD_HALF: f64 = crate::shaders::shared::city::ROAD_HALF as f64;
const ASPHALT_HALF: f64 = crate::shaders::shared::city::ASPHALT_HALF as f64;
/// The height of pavements and paved lots above the asphalt.
const KERB: f64 = 0.15;

/// A world's city. Get it from [`World::city`](crate::World::city).
pub struct City {
    settings: recipe::City,
    seed: u64,
    /// None on flat ground.
    land: Option<land::Land>,
    /// The part of the recipe that its plans depend on.
    ground_shape: Recipe,
    tiles: Arc<TileStore>,
    lanes: materials::Lanes,
}

/// What a hash is for, so that no two choices at one place go together.
#[derive(Clone, Copy)]
enum Salt {
    Host,
    Guest,
    Variant,
    District,
    Palette,
    Bend,
    Interchange,
    Plots,
}

impl City {
    /// `stages` make the ground that it stands on.
    pub(crate) fn new(recipe: &Recipe, stages: &Stages) -> Self {
        let land = recipe.city.on_terrain.then(|| land::Land::new(recipe, stages));
        let seed = mix(recipe.seed.bits() ^ 0xc17e);
        Self {
            settings: recipe.city.clone(),
            seed,
            land,
            ground_shape: recipe.ground_shape(),
            tiles: stages.tiles.clone(),
            lanes: Default::default(),
        }
    }

    /// Whether their cells lie in the same places, and are streamed alike.
    fn has_grid_of(&self, other: &Self) -> bool {
        let grid = |city: &Self| (city.seed, city.settings.cell_size, city.settings.streaming, city.is_on_terrain());
        grid(self) == grid(other)
    }

    /// Whether the same things stand on every cell of both.
    fn is_like(&self, other: &Self) -> bool {
        self.has_grid_of(other)
            && self.settings == other.settings
            && (self.land.is_none() || self.ground_shape == other.ground_shape)
    }

    /// The side of a cell, in metres.
    pub fn cell_size(&self) -> f64 {
        self.settings.cell_size
    }

    /// Whether it stands on the terrain, and not on flat ground at y = 0.
    pub fn is_on_terrain(&self) -> bool {
        self.land.is_some()
    }

    /// The cell whose lot holds a point of the world.
    pub fn lot_at(&self, point: DVec2) -> IVec2 {
        self.lot_of(self.to_grid(point))
    }

    fn lot_of(&self, grid: DVec2) -> IVec2 {
        let period = 2.0 * self.cell_size();
        let from_junction = grid - 0.75 * period + ROAD_HALF;
        let pair = (from_junction / period).floor();
        pair.as_ivec2() * 2
            + IVec2::select(
                (from_junction - pair * period).cmplt(DVec2::splat(2.0 * ROAD_HALF)),
                IVec2::ONE,
                IVec2::splat(2),
            )
    }

    /// The middle of a cell, in grid coordinates.
    fn centre(&self, place: IVec2) -> DVec2 {
        (place.as_dvec2() + 0.5) * self.cell_size()
    }

    /// Half the size of a cell's lot.
    fn half_lot(&self, place: IVec2) -> DVec2 {
        DVec2::select(
            (place & 1).cmpeq(IVec2::ONE),
            DVec2::splat(ROAD_HALF),
            DVec2::splat(self.cell_size() - ROAD_HALF),
        )
    }

    fn dice(&self, salt: Salt, place: IVec2) -> Dice {
        Dice(mix(self.seed ^ salt as u64) ^ mix((place.x as u64) << 32 | u64::from(place.y as u32)))
    }

    /// From 0 up to 1.
    fn random(&self, salt: Salt, place: IVec2) -> f64 {
        self.dice(salt, place).roll()
    }

    /// Smooth noise from 0 to 1, with knots `cells` apart.
    fn drift(&self, salt: Salt, place: IVec2, cells: f64) -> f64 {
        smooth_over(place.as_dvec2() / cells, |knot| self.random(salt, knot))
    }
}

/// The first of the three knots that a quadratic B-spline blends at `t`, and their weights.
fn spline(t: f64) -> (i32, [f64; 3]) {
    let nearest = (t + 0.5).floor();
    let s = t - nearest;
    (nearest as i32 - 1, [(0.5 - s) * (0.5 - s) / 2.0, 0.75 - s * s, (0.5 + s) * (0.5 + s) / 2.0])
}

fn smooth_over(at: DVec2, mut knot: impl FnMut(IVec2) -> f64) -> f64 {
    let [(x, along_x), (z, along_z)] = at.to_array().map(spline);
    (0..9).map(|i| along_x[i % 3] * along_z[i / 3] * knot(IVec2::new(x + i as i32 % 3, z + i as i32 / 3))).sum()
}

/// The weights of three points, at -1, 0 and 1, in the parabola through them.
fn parabola(t: f64) -> [f64; 3] {
    [t * (t - 1.0) / 2.0, 1.0 - t * t, t * (t + 1.0) / 2.0]
}

/// A stream of random numbers.
#[derive(Clone, Debug)]
struct Dice(u64);

impl Dice {
    /// From 0 up to 1.
    fn roll(&mut self) -> f64 {
        self.0 = mix(self.0);
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.roll()
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[(self.roll() * options.len() as f64) as usize]
    }
}

fn position(point: DVec2) -> glam::I64Vec2 {
    point.to_array().map(units).into()
}
