//! Cuts and fills: the roads as a modifier of the ground. The limits that they set depend on the plan alone.

use glam::{DVec2, I64Vec2, IVec2};

use super::{
    City, ROAD_HALF,
    bend::Knots,
    cell::{Cell, CellKind, Side, Structure, Town},
    land::{COVER, Land, Spot},
    position,
};
use crate::{
    shaders::shared::{
        fixed::VALUE_ONE,
        sample::{CLEARED, HOLE, MARKS, TUNNEL_BELOW},
    },
    space::UNITS_PER_METRE,
    stages::{Limits, Modifier},
};

/// How far the ground lies below a deck, so that it stays there when rounded to blocks.
const SUBGRADE: f64 = 0.8;
/// The level strip beside a road.
const SHOULDER: f64 = 1.6;
/// Banks steepen without bound towards this distance, so that only neighbouring lots matter.
const REACH: f64 = 2.0 * ROAD_HALF;
/// The ground is left open this far on each side of a portal, inside the portal's masonry.
const PORTAL_GAP: f64 = 1.1;
/// Nothing grows this near to a road.
const CLEAR_STRIP: f64 = 7.0;
/// The longest step at which a city on terrain is sampled. Each sample would otherwise plan its own roads.
const LONGEST_STEP: f64 = 64.0;
const LOTS_KEPT: usize = 64;

impl Modifier for City {
    fn limits(&self, coarseness: f64) -> Box<dyn FnMut(I64Vec2) -> Limits + '_> {
        let mut surveyor = Surveyor::new(self);
        Box::new(move |at| surveyor.limits(at, coarseness))
    }

    fn heights(&self) -> Option<[f64; 2]> {
        self.land.as_ref().map(Land::ground_heights)
    }

    fn longest_step(&self) -> f64 {
        if self.is_on_terrain() { LONGEST_STEP } else { f64::MAX }
    }
}

/// Finds limits, quickly for one sample after another nearby.
pub(super) struct Surveyor<'a> {
    city: &'a City,
    /// Recent lots, by their x: the next row of samples meets the same ones.
    lots: [Option<Box<RoadsAround>>; LOTS_KEPT],
    knots: Knots,
}

/// A cell, and the roads among it and its neighbours.
struct RoadsAround {
    cell: Cell,
    roads: Vec<Road>,
}

/// A road cell, with the middle and half the size of its lot.
struct Road {
    cell: Cell,
    centre: DVec2,
    half: DVec2,
}

impl Road {
    /// For each end of a tunnel at which one of `roads` comes into the open: how far a point, `offset` from the
    /// cell's centre, is past that end, and how far to the side.
    fn portals<'a>(&'a self, roads: &'a [Road], offset: DVec2) -> impl Iterator<Item = DVec2> + 'a {
        let is_portal = |side: &Side| {
            let next = self.cell.place + side.step();
            roads.iter().any(|road| road.cell.place == next && road.cell.structure != Structure::Tunnel)
        };
        self.cell.open_sides().filter(is_portal).map(move |side| {
            let outward = side.step().as_dvec2();
            DVec2::new(offset.dot(outward) - self.half.dot(outward.abs()), offset.perp_dot(outward))
        })
    }
}

impl RoadsAround {
    fn new(city: &City, place: IVec2) -> Self {
        let around = (0..9).map(|i| city.cell(place + IVec2::new(i % 3 - 1, i / 3 - 1)));
        let road = |cell: Cell| Road { cell, centre: city.centre(cell.place), half: city.half_lot(cell.place) };
        Self { cell: city.cell(place), roads: around.filter(|cell| cell.kind != CellKind::Town).map(road).collect() }
    }
}

impl<'a> Surveyor<'a> {
    pub fn new(city: &'a City) -> Self {
        Self { city, lots: [const { None }; LOTS_KEPT], knots: Knots::default() }
    }

    /// The limits at a position. Ground that is drawn from samples `coarseness` metres apart keeps further
    /// from the roads, or its triangles and blocks would cut through them.
    pub fn limits(&mut self, at: I64Vec2, coarseness: f64) -> Limits {
        let city = self.city;
        let Some(land) = &city.land else { return Limits { low: 0, high: 0 } };
        let grid = city.to_grid_near(at.as_dvec2() / UNITS_PER_METRE, &mut self.knots);
        let place = city.lot_of(grid);
        let kept = &mut self.lots[place.x.rem_euclid(LOTS_KEPT as i32) as usize];
        kept.take_if(|lot| lot.cell.place != place);
        let RoadsAround { cell: lot, roads } = &**kept.get_or_insert_with(|| Box::new(RoadsAround::new(city, place)));

        let mut low = f64::MIN;
        let mut high = f64::MAX;
        let mut cover = f64::MIN;
        let mut marks = if matches!(lot.town(), Some(Town::Country)) { 0 } else { CLEARED };
        for road in roads {
            let offset = grid - road.centre;
            let beyond = (offset.abs() - road.half).max(DVec2::ZERO);
            // Most are ruled out without a square root.
            if beyond.max_element() >= REACH {
                continue;
            }
            let distance = beyond.length();
            if distance >= REACH {
                continue;
            }
            let deck = road.cell.decks[0].at((offset / road.half).clamp(DVec2::NEG_ONE, DVec2::ONE));
            let bank = (distance - SHOULDER - coarseness).max(0.0) * (0.55 + 0.25 * REACH / (REACH - distance));
            let bed = deck - SUBGRADE - 0.45 * coarseness;
            if distance < CLEAR_STRIP {
                marks |= CLEARED;
            }
            match road.cell.structure {
                Structure::Ground | Structure::Underpass => {
                    low = low.max(bed - bank);
                    high = high.min(bed + bank);
                }
                Structure::Bridge => high = high.min(bed - 1.0 + bank),
                Structure::Tunnel => {
                    if distance < 2.0 && road.portals(roads, offset).all(|from_portal| from_portal.x <= 0.0) {
                        cover = cover.max(deck + COVER);
                        marks |= TUNNEL_BELOW;
                    }
                    let gap = DVec2::new(PORTAL_GAP + coarseness, ROAD_HALF - 0.5);
                    if coarseness <= 1.0
                        && road.portals(roads, offset).any(|from_portal| from_portal.abs().cmplt(gap).all())
                    {
                        marks |= HOLE;
                    }
                }
            }
        }
        let value = |metres: f64| {
            ((metres / land.height * f64::from(VALUE_ONE)) as i32).clamp(Limits::NONE.low, Limits::NONE.high)
        };
        Limits { low: value(low.max(cover)) & !MARKS | marks, high: value(high.max(cover)) }
    }

    /// The ground at a point of the world, earthworks included.
    pub fn ground(&mut self, point: DVec2) -> Spot {
        self.grounds([point])[0]
    }

    /// The same for several.
    pub fn grounds(&mut self, points: impl IntoIterator<Item = DVec2>) -> Vec<Spot> {
        let positions: Vec<I64Vec2> = points.into_iter().map(position).collect();
        let Some(land) = &self.city.land else { return vec![Spot { height: 0.0, water: f64::MIN }; positions.len()] };
        let natural = land.base(&positions, 0);
        let finished = |(at, (value, water))| land.spot(self.limits(at, 0.0).apply(value), water);
        positions.into_iter().zip(natural).map(finished).collect()
    }
}
