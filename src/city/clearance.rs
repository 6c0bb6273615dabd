//! What the roads ask of ground that is joined up from a grid of samples, as an engine or a mesh joins it.
//!
//! Earthworks are right at every point, but a triangle between two points on opposite banks would bury the road
//! between them. So each corner of a cell that an open road crosses is held below that road, and each corner of
//! a cell over a tunnel above it. A cell with corners of both kinds stands across a tunnel's mouth, and is left out.

use glam::{DVec2, IVec2};

use super::{Cell, CellKind, City, Side, Structure, bend::Knots, land::COVER};
use crate::{
    space::Region,
    stages::{Clearance, Hold},
    workers::Workers,
};

/// How far below a deck the ground is held: enough for blocks, which round up by half a metre.
const HEADROOM: f64 = 0.55;
/// A hole need not reach the last part of a road's width, which at a mouth is inside the masonry.
const VERGE: f64 = 1.4;
const LOTS_KEPT: usize = 256;
const ROWS_PER_TASK: usize = 32;

/// A road cell and its lot, in grid coordinates.
#[derive(Clone, Copy)]
struct RoadLot {
    cell: Cell,
    centre: DVec2,
    half: DVec2,
}

impl RoadLot {
    fn is_tunnel(&self) -> bool {
        self.cell.structure == Structure::Tunnel
    }

    fn distance_squared(&self, grid: DVec2) -> f64 {
        ((grid - self.centre).abs() - self.half).max(DVec2::ZERO).length_squared()
    }

    /// The area that it shares with a box.
    fn overlap(&self, low: DVec2, high: DVec2) -> f64 {
        (high.min(self.centre + self.half) - low.max(self.centre - self.half)).max(DVec2::ZERO).element_product()
    }

    /// Whether a box meets the part that traffic can use.
    fn way_meets(&self, low: DVec2, high: DVec2) -> bool {
        let verge = |side: Side| if self.cell.is_open(side) { 0.0 } else { VERGE };
        let first = self.centre - self.half + DVec2::new(verge(Side::West), verge(Side::North));
        let last = self.centre + self.half - DVec2::new(verge(Side::East), verge(Side::South));
        low.cmplt(last).all() && high.cmpgt(first).all()
    }

    /// The lowest and highest point of its lower deck within a box. A deck bends too little to peak between corners.
    fn deck_span(&self, low: DVec2, high: DVec2) -> [f64; 2] {
        let corners = [low, low.with_x(high.x), high.with_x(low.x), high];
        let within = corners.map(|corner| ((corner - self.centre) / self.half).clamp(DVec2::NEG_ONE, DVec2::ONE));
        let heights = within.map(|within| self.cell.decks[0].at(within));
        [heights.into_iter().fold(f64::MAX, f64::min), heights.into_iter().fold(f64::MIN, f64::max)]
    }
}

/// Finds the roads in one box after another nearby.
struct RoadFinder<'a> {
    city: &'a City,
    /// Recent lots, by a hash of their place.
    kept: Vec<Option<(IVec2, Option<RoadLot>)>>,
    /// The first and last lot of the last box, and the roads among them.
    span: Option<[IVec2; 2]>,
    roads: Vec<RoadLot>,
}

impl<'a> RoadFinder<'a> {
    fn new(city: &'a City) -> Self {
        Self { city, kept: vec![None; LOTS_KEPT], span: None, roads: Vec::new() }
    }

    fn within(&mut self, low: DVec2, high: DVec2) -> &[RoadLot] {
        let city = self.city;
        let [first, last] = [low, high].map(|corner| city.lot_of(corner));
        if self.span.replace([first, last]) != Some([first, last]) {
            self.roads.clear();
            for place in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z))) {
                let kept = &mut self.kept[place.x.wrapping_mul(4).wrapping_add(place.y) as usize % LOTS_KEPT];
                kept.take_if(|(known, _)| *known != place);
                let (_, road) = kept.get_or_insert_with(|| {
                    let lot =
                        RoadLot { cell: city.cell(place), centre: city.centre(place), half: city.half_lot(place) };
                    (place, (lot.cell.kind != CellKind::Town).then_some(lot))
                });
                self.roads.extend(*road);
            }
        }
        &self.roads
    }

    /// The hold and the paving of the sample at `grid`, among samples `step` apart.
    fn clearance(&mut self, grid: DVec2, step: f64) -> Clearance {
        let reach = step * self.city.bend_stretch();
        let low = grid - reach;
        let high = grid + reach;
        let mut ceiling = f64::MAX;
        let mut floor = f64::MIN;
        let mut to_open_road = f64::MAX;
        let mut to_tunnel = f64::MAX;
        let mut paved_area = 0.0;
        for road in self.within(low, high) {
            // Up to a metre, the shoulders and the cover that earthworks leave are enough.
            let [lowest, highest] = if step > 1.0 { road.deck_span(low, high) } else { [f64::MAX, f64::MIN] };
            if road.is_tunnel() {
                floor = floor.max(highest + COVER - HEADROOM);
                to_tunnel = to_tunnel.min(road.distance_squared(grid));
            } else {
                ceiling = ceiling.min(lowest - HEADROOM);
                to_open_road = to_open_road.min(road.distance_squared(grid));
                paved_area += road.overlap(grid - step / 2.0, grid + step / 2.0);
            }
        }
        let hold = if to_open_road < to_tunnel {
            Hold::UnderRoad(ceiling as f32)
        } else if to_tunnel < f64::MAX {
            Hold::OverTunnel(floor as f32)
        } else {
            Hold::Free
        };
        Clearance { hold, paved: (paved_area / (step * step) * 255.0 + 0.5) as u8, ..Clearance::default() }
    }

    /// Whether the cell with these corners, some of them over a tunnel, is in the way of traffic.
    fn is_in_the_way(&mut self, corners: [DVec2; 4], holds: [Hold; 4]) -> bool {
        let corners = corners.map(|corner| self.city.to_grid(corner));
        let low = corners.into_iter().fold(DVec2::MAX, DVec2::min);
        let high = corners.into_iter().fold(DVec2::MIN, DVec2::max);
        let is_wall = holds.iter().any(|hold| matches!(hold, Hold::UnderRoad(_)));
        self.within(low, high).iter().any(|road| (is_wall || !road.is_tunnel()) && road.way_meets(low, high))
    }
}

impl City {
    /// What the roads ask of each sample of `region`, row after row.
    pub(super) fn find_clearances(&self, region: &Region, workers: &Workers) -> Vec<Clearance> {
        // One more sample on every side gives the outermost their four cells.
        let wider = region.part([-1; 2], region.size.map(|side| side + 2));
        let width = wider.size[0] as usize;
        let point = |index: usize| {
            DVec2::from(wider.origin) + DVec2::new((index % width) as f64, (index / width) as f64) * wider.step
        };
        let mut found = vec![Clearance::default(); wider.count() as usize];
        workers.map(found.chunks_mut(width * ROWS_PER_TASK).enumerate(), |(task, rows)| {
            let mut finder = RoadFinder::new(self);
            let mut knots = Knots::default();
            for (row, samples) in (task * ROWS_PER_TASK..).zip(rows.chunks_mut(width)) {
                let first = point(row * width);
                for (column, sample) in samples.iter_mut().enumerate() {
                    let grid = self.to_grid_near(first + DVec2::X * (column as f64 * wider.step), &mut knots);
                    *sample = finder.clearance(grid, wider.step);
                }
            }
        });

        let mut finder = RoadFinder::new(self);
        for first in 0..found.len() - width - 1 {
            let corners = [first, first + 1, first + width, first + width + 1];
            let holds = corners.map(|corner| found[corner].hold);
            if holds.iter().any(|hold| hold.is_over_tunnel())
                && first % width + 1 < width
                && finder.is_in_the_way(corners.map(point), holds)
            {
                found[first].cell_is_hole = true;
                corners.into_iter().for_each(|corner| found[corner].touches_hole = true);
            }
        }
        let rows = found.chunks(width).skip(1).take(region.size[1] as usize);
        rows.flat_map(|row| &row[1..width - 1]).copied().collect()
    }
}
