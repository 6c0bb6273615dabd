//! How high roads run on terrain, and what carries them.
//!
//! All roads lie on one smooth surface, so they always meet. On a coarse lattice it blends the two surfaces that
//! touch the terrain from below and from above without passing the grade, and a B-spline rounds that off. The
//! lower counts for most, or every hill would lift the roads round it onto viaducts.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::{
    Cell, CellKind, City, Memo, ROAD_HALF, Side, Structure, parabola,
    plan::{Layout, QUARTER_MIDDLE},
    position, smooth_over,
};
use crate::{field::Field, recipe::Recipe};

/// The knots along a tile's side. The grade spans all heights in this many, so nothing further off matters.
const TILE: i32 = 16;
const MIN_KNOT_SPACING: f64 = 120.0;
/// The share of the grade that is used on the grid. The bend shortens some roads, which steepens them.
const GRADE_SHARE: f64 = 0.68;
/// How far roads stay above the water.
const FREEBOARD: f64 = 4.5;
/// At an underpass, how far the north-south road dips and the other rises.
const PARTING: [f64; 2] = [-4.2, 2.3];
/// A road this far above the ground gets a bridge, and this far below it a tunnel.
const BRIDGE_GAP: f64 = 6.0;
const TUNNEL_COVER: f64 = 10.5;

/// A road surface over one lot: its heights at 3 x 3 points, row after row from the north-west.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Deck(pub [f32; 9]);

impl Deck {
    /// The height at a point of the lot, from -1 to 1 each way.
    pub fn at(&self, within: DVec2) -> f64 {
        let [along_x, along_z] = within.to_array().map(parabola);
        (0..9).map(|i| along_x[i % 3] * along_z[i / 3] * f64::from(self.0[i])).sum()
    }
}

/// Where point `i` of a [`Deck`] lies in its lot.
pub(super) fn deck_point(i: usize) -> DVec2 {
    DVec2::new((i % 3) as f64 - 1.0, (i / 3) as f64 - 1.0)
}

/// The terrain under a city.
pub(super) struct Land {
    pub field: Arc<Field>,
    /// The metres at value 1.
    pub height: f64,
    pub water: f64,
    grade: f64,
    knot_spacing: f64,
    /// Each tile's knots, in millimetres.
    tiles: Memo<Arc<[i32]>>,
}

impl Land {
    pub fn new(recipe: &Recipe, field: Arc<Field>) -> Self {
        let (height, grade) = (recipe.terrain.height, recipe.city.max_grade / 100.0 * GRADE_SHARE);
        let relief = (field.value_bounds[1] - field.value_bounds[0]) * height;
        let water = recipe.water.level.map_or(-1e6, |level| level * height);
        Self {
            field,
            height,
            water,
            grade,
            knot_spacing: (relief / grade / f64::from(TILE - 1)).max(MIN_KNOT_SPACING),
            tiles: Memo::new(256),
        }
    }

    /// The height before any earthworks.
    pub fn natural(&self, point: DVec2) -> f64 {
        self.field.height(self.field.point(position(point)).value).into()
    }

    pub fn is_wet(&self, ground: f64) -> bool {
        ground < self.water + 0.8
    }

    /// The lowest and highest that any road runs.
    pub fn road_heights(&self) -> [f64; 2] {
        let [low, high] = self.field.value_bounds.map(|value| (value * self.height).max(self.water + FREEBOARD));
        [low + PARTING[0] - 1.0, high + PARTING[1] + 1.0]
    }
}

impl City {
    /// On terrain, the lowest cut and the highest fill.
    pub(crate) fn ground_heights(&self) -> Option<[f64; 2]> {
        self.land.as_ref().map(Land::road_heights).map(|[low, high]| [low - 2.0, high + super::earthworks::COVER])
    }

    /// The height of the surface that all roads lie on.
    pub(super) fn road_level(&self, land: &Land, grid: DVec2) -> f64 {
        let mut held: Option<(IVec2, Arc<[i32]>)> = None;
        smooth_over(grid / land.knot_spacing, |knot| {
            let (tile, within) = (knot.div_euclid(IVec2::splat(TILE)), knot.rem_euclid(IVec2::splat(TILE)));
            held.take_if(|(known, _)| *known != tile);
            let (_, knots) = held.get_or_insert_with(|| (tile, land.tiles.get(tile, || self.knots(land, tile))));
            f64::from(knots[(within.y * TILE + within.x) as usize]) / 1000.0
        })
    }

    fn knots(&self, land: &Land, tile: IVec2) -> Arc<[i32]> {
        const SIDE: i32 = 3 * TILE;
        let ground = |i: i32| {
            land.natural(
                self.to_world(((tile - 1) * TILE + IVec2::new(i % SIDE, i / SIDE)).as_dvec2() * land.knot_spacing),
            )
        };
        let ground: Vec<i32> =
            (0..SIDE * SIDE).map(|i| ((ground(i) + 0.5).max(land.water + FREEBOARD) * 1000.0) as i32).collect();
        let rise = (land.grade * land.knot_spacing * 1000.0) as i32;
        // One sweep each way, over all eight neighbours, finds the highest surface below `heights`.
        let lower_envelope = |mut heights: Vec<i32>| {
            for _ in 0..2 {
                for i in 0..SIDE * SIDE {
                    let earlier = [(-1, 0), (-1, -1), (0, -1), (1, -1)].map(|(x, z)| (i % SIDE + x, i / SIDE + z));
                    let inside = earlier.into_iter().filter(|&(x, z)| (0..SIDE).contains(&x) && z >= 0);
                    heights[i as usize] = inside
                        .map(|(x, z)| heights[(z * SIDE + x) as usize] + rise)
                        .fold(heights[i as usize], i32::min);
                }
                heights.reverse();
            }
            heights
        };
        let above = lower_envelope(ground.iter().map(|height| -height).collect());
        let below = lower_envelope(ground);
        (0..TILE * TILE)
            .map(|i| ((TILE + i / TILE) * SIDE + TILE + i % TILE) as usize)
            .map(|i| (15 * below[i] - above[i]) >> 4)
            .collect()
    }

    /// The level of a middle road of an interchange, which runs north-south on level 0 and east-west on 1.
    fn parted_level(&self, land: &Land, grid: DVec2, middle: IVec2, level: usize) -> f64 {
        let run = f64::from(QUARTER_MIDDLE) * self.cell_size() - 2.0 * ROAD_HALF;
        let t = (((grid - self.centre(middle))[1 - level].abs() - ROAD_HALF) / run).clamp(0.0, 1.0);
        self.road_level(land, grid) + PARTING[level] * (1.0 - t * t * (3.0 - 2.0 * t))
    }

    /// Whether the two roads through `middle` can part within the grade, in the open and above the water.
    pub(super) fn has_room_to_dip(&self, land: &Land, middle: IVec2) -> bool {
        let stride = self.cell_size() / 4.0;
        let on_road = |level: usize, i: i32| {
            self.parted_level(
                land,
                self.centre(middle) + Side::ALL[level].step().as_dvec2() * stride * f64::from(i),
                middle,
                level,
            )
        };
        let is_gentle = |level: usize| {
            (-4 * QUARTER_MIDDLE..4 * QUARTER_MIDDLE).all(|i| {
                (on_road(level, i + 1) - on_road(level, i)).abs() <= land.grade * stride
                    && on_road(level, i) > land.water + 2.0
            })
        };
        (land.natural(self.to_world(self.centre(middle))) - on_road(0, 0)).abs() < BRIDGE_GAP
            && is_gentle(0)
            && is_gentle(1)
    }

    /// Gives a road cell its decks and its structure.
    pub(super) fn lay_road(&self, land: &Land, cell: &mut Cell) {
        let (centre, half) = (self.centre(cell.place), self.half_lot(cell.place));
        let middle = Self::quarter_corner(cell.place) + QUARTER_MIDDLE;
        let from_middle = (cell.place - middle).abs();
        let is_parted =
            from_middle.max_element() < QUARTER_MIDDLE && self.quarter(cell.place).layout == Layout::Interchange;
        let deck = |level: usize| {
            let height = |grid| {
                if is_parted { self.parted_level(land, grid, middle, level) } else { self.road_level(land, grid) }
            };
            Deck(std::array::from_fn(|i| height(centre + deck_point(i) * half) as f32))
        };
        let is_underpass = is_parted && cell.kind == CellKind::Cross;
        cell.decks = if is_underpass { [deck(0), deck(1)] } else { [deck(usize::from(cell.is_open(Side::East))); 2] };

        let along = if half.x > half.y { DVec2::X } else { DVec2::Y };
        let spots = [-0.9, 0.0, 0.9]
            .map(|t| (land.natural(self.to_world(centre + along * half * t)), cell.decks[0].at(along * t)));
        cell.structure = if is_underpass {
            Structure::Underpass
        } else if spots.iter().any(|(ground, _)| land.is_wet(*ground))
            || spots.iter().map(|(ground, deck)| deck - ground).sum::<f64>() > 3.0 * BRIDGE_GAP
        {
            Structure::Bridge
        } else if is_parted && from_middle.element_sum() == 1 {
            // Beside an underpass, no bank or hill may lean on the other road.
            if from_middle.x == 1 { Structure::Bridge } else { Structure::Ground }
        } else if spots
            .iter()
            .all(|(ground, deck)| ground - deck > TUNNEL_COVER * if cell.kind == CellKind::Street { 1.0 } else { 2.0 })
        {
            Structure::Tunnel
        } else {
            Structure::Ground
        };
    }

    /// Where the road leaves a cell by an open side: the deck's height at the middle of that edge, and the length
    /// of road from there to the cell's centre.
    pub fn road_end(&self, cell: &Cell, side: Side) -> (f64, f64) {
        let (centre, outward) = (self.centre(cell.place), side.step().as_dvec2() * self.cell_size() / 2.0);
        // A street's lot holds the edges at both its ends, so the two cells that share one agree exactly.
        let street = if cell.place & 1 == IVec2::ONE { self.cell(cell.place + side.step()) } else { *cell };
        let reach = self.cell_size() / 2.0 / (self.cell_size() - ROAD_HALF);
        let y = street.deck(side).at(side.step().as_dvec2() * if street.place == cell.place { reach } else { -reach });
        let points: [DVec2; 5] = std::array::from_fn(|i| self.to_world(centre + outward * i as f64 / 4.0));
        (y, points.windows(2).map(|pair| pair[0].distance(pair[1])).sum())
    }

    /// The height of the road at a point of the world, if there is one. At an underpass, that nearest to `near`.
    pub fn road_height(&self, point: DVec2, near: f64) -> Option<f64> {
        let grid = self.to_grid(point);
        let cell = self.cell(self.lot_of(grid));
        let [first, second] =
            cell.decks.map(|deck| deck.at((grid - self.centre(cell.place)) / self.half_lot(cell.place)));
        (cell.kind != CellKind::Town).then_some(if (first - near).abs() <= (second - near).abs() {
            first
        } else {
            second
        })
    }
}
