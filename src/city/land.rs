//! The terrain under a city, and the one smooth surface that all its roads lie on, so that they always meet.
//!
//! On a coarse lattice that surface blends the two that touch the terrain from below and from above without passing
//! the grade, and a B-spline rounds it off. The lower counts for most, or every hill would raise the roads round it
//! onto viaducts.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, IVec2};

use super::{City, position, smooth_over};
use crate::{
    drainage::{Drainage, Drained},
    edits::Edits,
    field::Field,
    recipe::Recipe,
    shaders::shared::{drainage::NO_WATER, sample::CLEARED},
    space::units,
    stages::{Stages, edit},
    workers::Tile,
};

/// The knots along a tile's side. The grade spans all heights in this many, so nothing further off matters.
const TILE: i32 = 16;
const MIN_KNOT_SPACING: f64 = 120.0;
/// The share of the grade that is used on the grid. The bend shortens some roads, which steepens them.
const GRADE_SHARE: f64 = 0.68;
/// How far roads stay above the water.
const FREEBOARD: f64 = 4.5;
/// At an underpass, how far the north-south road dips and the other rises.
pub(super) const PARTING: [f64; 2] = [-4.2, 2.3];
/// A road this far above the ground gets a bridge.
pub(super) const BRIDGE_GAP: f64 = 6.0;
/// The least height of the ground over a tunnel's deck.
pub(super) const COVER: f64 = 8.0;
/// A tile's knots are found on a square of this side, with the tile in its middle.
const WIDER: i32 = 3 * TILE;

pub(super) struct Land {
    pub field: Arc<Field>,
    drainage: Option<Arc<Drainage>>,
    edits: Option<Arc<Edits>>,
    /// The lowest and highest value that it can have before any earthworks.
    pub value_bounds: [f64; 2],
    /// The metres at value 1.
    pub height: f64,
    pub water: f64,
    /// In metres per metre.
    pub grade: f64,
    knot_spacing: f64,
}

/// The ground at a point, and the water that stands or may stand there, in metres.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub height: f64,
    pub water: f64,
}

impl Spot {
    pub fn is_wet(self) -> bool {
        self.height < self.water + 0.8
    }
}

/// The heights of a tile's knots in millimetres, row after row.
struct KnotTile([i32; (TILE * TILE) as usize]);

impl Tile for KnotTile {}

impl Land {
    pub fn new(recipe: &Recipe, stages: &Stages) -> Self {
        let field = stages.field.clone();
        let height = recipe.terrain.height;
        let grade = recipe.city.max_grade / 100.0 * GRADE_SHARE;
        // Not the edits' bounds, or a stamp would move every road in the world.
        let relief = (field.value_bounds[1] - field.value_bounds[0]) * height;
        let water = recipe.water.level.map_or(-1e6, |level| level * height);
        let knot_spacing = (relief / grade / f64::from(TILE - 1)).max(MIN_KNOT_SPACING);
        Self {
            field,
            drainage: stages.drainage.clone(),
            edits: stages.edits.clone(),
            value_bounds: stages.value_bounds(),
            height,
            water,
            grade,
            knot_spacing,
        }
    }

    /// The value at each position before any earthworks, and the level of drained land's water there.
    pub fn base(&self, positions: &[I64Vec2], level: u32) -> impl Iterator<Item = (i32, i32)> + use<> {
        let [mut values, mut waters] = match &self.drainage {
            Some(drainage) => drainage.ground_at(positions, level),
            None => [self.field.base_values(positions), vec![NO_WATER; positions.len()]],
        };
        if let Some(edits) = &self.edits {
            let marks = if self.drainage.is_some() { CLEARED } else { 0 };
            for ((&at, value), water) in positions.iter().zip(values.chunks_mut(1)).zip(waters.chunks_mut(1)) {
                edit(edits, at, marks, Drained { value, water, ..Drained::default() });
            }
        }
        values.into_iter().zip(waters)
    }

    pub fn spot(&self, value: i32, water: i32) -> Spot {
        let inland = if water == NO_WATER { f64::MIN } else { self.field.height(water).into() };
        Spot { height: self.field.height(value).into(), water: self.water.max(inland) }
    }

    /// Each point before any earthworks.
    pub fn natural(&self, points: impl IntoIterator<Item = DVec2>) -> Vec<Spot> {
        self.natural_at_level(points, 0)
    }

    fn natural_at_level(&self, points: impl IntoIterator<Item = DVec2>, level: u32) -> Vec<Spot> {
        let positions: Vec<_> = points.into_iter().map(position).collect();
        self.base(&positions, level).map(|(value, water)| self.spot(value, water)).collect()
    }

    /// The lowest and highest that any road runs.
    pub fn road_heights(&self) -> [f64; 2] {
        let [low, high] = self.value_bounds.map(|value| (value * self.height).max(self.water + FREEBOARD));
        [low + PARTING[0] - 1.0, high + PARTING[1] + 1.0]
    }

    /// The lowest cut and the highest fill.
    pub fn ground_heights(&self) -> [f64; 2] {
        let [low, high] = self.road_heights();
        [low - 2.0, high + COVER]
    }
}

impl City {
    /// The height of the surface that all roads lie on.
    pub(super) fn road_level(&self, land: &Land, grid: DVec2) -> f64 {
        let mut held: Option<(IVec2, Arc<KnotTile>)> = None;
        smooth_over(grid / land.knot_spacing, |knot| {
            let tile = knot.div_euclid(IVec2::splat(TILE));
            let within = knot.rem_euclid(IVec2::splat(TILE));
            held.take_if(|(known, _)| *known != tile);
            let (_, knots) = held.get_or_insert_with(|| (tile, self.tiles.get(tile.into(), || self.knots(land, tile))));
            f64::from(knots.0[(within.y * TILE + within.x) as usize]) / 1000.0
        })
    }

    fn knots(&self, land: &Land, tile: IVec2) -> KnotTile {
        let knots = (0..WIDER * WIDER).map(|i| (tile - 1) * TILE + IVec2::new(i % WIDER, i / WIDER));
        let level = land.drainage.as_ref().map_or(0, |drainage| drainage.level_within(units(land.knot_spacing) as u32));
        let natural =
            land.natural_at_level(knots.map(|knot| self.to_world(knot.as_dvec2() * land.knot_spacing)), level);
        let in_millimetres = |ground: Spot| ((ground.height + 0.5).max(ground.water + FREEBOARD) * 1000.0) as i32;
        let ground: Vec<i32> = natural.into_iter().map(in_millimetres).collect();
        let rise = (land.grade * land.knot_spacing * 1000.0) as i32;
        let minus_above = lower_envelope(ground.iter().map(|height| -height).collect(), rise);
        let below = lower_envelope(ground, rise);
        KnotTile(std::array::from_fn(|i| {
            let at = ((TILE + i as i32 / TILE) * WIDER + TILE + i as i32 % TILE) as usize;
            // 15/16 below + 1/16 above.
            (15 * below[at] - minus_above[at]) >> 4
        }))
    }
}

/// The highest surface below `heights` that climbs at most `rise` from a knot to any of its eight neighbours.
fn lower_envelope(mut heights: Vec<i32>, rise: i32) -> Vec<i32> {
    // One sweep each way finds it.
    for _ in 0..2 {
        for i in 0..WIDER * WIDER {
            let earlier = [(-1, 0), (-1, -1), (0, -1), (1, -1)].map(|(x, z)| (i % WIDER + x, i / WIDER + z));
            let inside = earlier.into_iter().filter(|&(x, z)| (0..WIDER).contains(&x) && z >= 0);
            let reachable = inside.map(|(x, z)| heights[(z * WIDER + x) as usize] + rise);
            heights[i as usize] = reachable.fold(heights[i as usize], i32::min);
        }
        heights.reverse();
    }
    heights
}
