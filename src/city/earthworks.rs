//! Cuts and fills: the limits that roads set on the height of the ground. They depend on the plan alone, so
//! the CPU works them out once, and the GPU and the reference both only clamp.

use glam::{DVec2, I64Vec2, IVec2};

use super::{Cell, CellKind, City, ROAD_HALF, Side, Structure, bend::Knots, plan::Town, position};
use crate::{
    shaders::shared::{
        fixed::VALUE_ONE,
        sample::{CLEARED, HOLE, MARKS, TUNNEL_BELOW},
    },
    space::UNITS_PER_METRE,
};

/// How far the ground lies below a deck, so that it stays there when rounded to blocks.
const SUBGRADE: f64 = 0.8;
/// The level strip beside a road.
const SHOULDER: f64 = 1.6;
/// Banks steepen without bound towards this distance, so that only neighbouring lots matter.
const REACH: f64 = 2.0 * ROAD_HALF;
/// The least height of the ground over a tunnel's deck.
pub(super) const COVER: f64 = 8.0;
/// The ground is left open this far on each side of a portal, inside the portal's masonry.
const PORTAL_GAP: f64 = 1.1;
const NO_LIMIT: i32 = 1 << 28;
const LOTS_KEPT: usize = 64;

/// What the roads do to one sample. The lowest bits of `low` carry the marks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub low: i32,
    pub high: i32,
}

impl Limits {
    pub const NONE: Self = Self { low: -NO_LIMIT, high: NO_LIMIT - 1 };

    /// The scalar twin of `shaders/generate/earthworks.wgsl`.
    pub fn apply(self, value: i32) -> i32 {
        value.max(self.low).min(self.high) & !MARKS | self.low & MARKS
    }
}

/// Finds limits, quickly for one sample after another nearby.
pub(crate) struct Surveyor<'a> {
    city: &'a City,
    /// Recent lots, by their x: the next row of samples meets the same ones.
    lots: [Option<Box<Lot>>; LOTS_KEPT],
    knots: Knots,
}

/// A cell, and the roads among it and its neighbours.
struct Lot {
    cell: Cell,
    roads: Vec<Road>,
}

/// A road cell, with the middle and half the size of its lot.
struct Road {
    cell: Cell,
    centre: DVec2,
    half: DVec2,
}

impl Lot {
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
        let Lot { cell: lot, roads } = &**kept.get_or_insert_with(|| Box::new(Lot::new(city, place)));

        let (mut low, mut high, mut cover) = (f64::MIN, f64::MAX, f64::MIN);
        let mut marks = if matches!(lot.town(), Some(Town::Country)) { 0 } else { CLEARED };
        for Road { cell: road, centre, half } in roads {
            let (offset, half) = (grid - *centre, *half);
            let beyond = (offset.abs() - half).max(DVec2::ZERO);
            if beyond.max_element() >= REACH {
                continue;
            }
            let distance = beyond.length();
            if distance >= REACH {
                continue;
            }
            let deck = road.decks[0].at((offset / half).clamp(DVec2::NEG_ONE, DVec2::ONE));
            let bank = (distance - SHOULDER - coarseness).max(0.0) * (0.55 + 0.25 * REACH / (REACH - distance));
            let bed = deck - SUBGRADE - 0.45 * coarseness;
            marks |= if distance < 7.0 { CLEARED } else { 0 };
            match road.structure {
                Structure::Ground | Structure::Underpass => (low, high) = (low.max(bed - bank), high.min(bed + bank)),
                Structure::Bridge => high = high.min(bed - 1.0 + bank),
                Structure::Tunnel => {
                    let is_portal = |side: &Side| {
                        roads.iter().any(|Road { cell: next, .. }| {
                            next.place == road.place + side.step() && next.structure != Structure::Tunnel
                        })
                    };
                    let past =
                        |side: &Side| offset.dot(side.step().as_dvec2()) - half.dot(side.step().abs().as_dvec2());
                    let mut portals = road
                        .open_sides()
                        .filter(is_portal)
                        .map(|side| (past(&side), offset.perp_dot(side.step().as_dvec2()).abs()));
                    if distance < 2.0 && road.open_sides().filter(is_portal).all(|side| past(&side) <= 0.0) {
                        cover = cover.max(deck + COVER);
                        marks |= TUNNEL_BELOW;
                    }
                    if coarseness <= 1.0
                        && portals
                            .any(|(past, across)| past.abs() < PORTAL_GAP + coarseness && across < ROAD_HALF - 0.5)
                    {
                        marks |= HOLE;
                    }
                }
            }
        }
        let value = |metres: f64| ((metres / land.height * f64::from(VALUE_ONE)) as i32).clamp(-NO_LIMIT, NO_LIMIT - 1);
        Limits { low: value(low.max(cover)) & !MARKS | marks, high: value(high.max(cover)) }
    }

    /// The height of the ground at a point of the world, earthworks included.
    pub fn ground(&mut self, point: DVec2) -> f64 {
        let Some(land) = &self.city.land else { return 0.0 };
        let at = position(point);
        land.field.height(self.limits(at, 0.0).apply(land.field.point(at).value)).into()
    }
}
