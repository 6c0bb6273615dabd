//! The rivers' centre lines, for exports, maps, and drawing those that are narrower than the ground's cells.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, Vec2};
use rustc_hash::FxHashMap;

use super::{
    Drainage, Sheet,
    pyramid::TILE,
    reaches::{Point, Reach, pace},
};
use crate::{
    shaders::shared::drainage::REACH,
    space::{Grid, UNITS_PER_METRE},
    workers::Workers,
};

/// Rivers are joined up within squares of this many tiles a side, which bounds their memory.
const TILES_JOINED: u32 = 4;
/// A reach lies within this many cells of the node that draws it, and its water within as many more.
const REACH_CELLS: f64 = 2.0;

/// A point on a river's centre line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RiverPoint {
    /// Its x and z, in columns. That is metres, unless `blocks.spacing` stretches the world.
    pub column: [f64; 2],
    /// The height of the water, in metres.
    pub height: f64,
    /// From bank to bank, in columns.
    pub width: f64,
    /// The land that drains through it, in km2.
    pub flow: f64,
}

/// A run of one river, from upstream. It ends on another's line, in a lake or the sea, or where it is cut off.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct River {
    /// At least two.
    pub points: Vec<RiverPoint>,
}

/// A straight piece of a river, as it is drawn. Lengths are columns.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub ends: [RiverPoint; 2],
    /// At each end: the way that it runs, and the way from where the level above has it.
    pub headings: [Vec2; 2],
    pub moved: [Vec2; 2],
    pub pace: i32,
}

impl Drainage {
    /// The grid whose sheets hold every river that touches the area between two corners, given in columns.
    pub fn grid_around(&self, [first, last]: [DVec2; 2], level: u32) -> Grid {
        let cell = self.cell(level);
        let origin = ((first - 2.0 * REACH_CELLS * cell) * UNITS_PER_METRE).as_i64vec2();
        let size = (((last - first) / cell).ceil() + 4.0 * REACH_CELLS + 1.0).as_uvec2();
        Grid { origin, size: size.into(), step: (self.rules.cell_units << level) as u32 }
    }

    fn river_point(&self, sheet: &Sheet, reach: &Reach, point: Point, level: u32) -> RiverPoint {
        let cell = self.cell(level);
        let cells = sheet.first.as_dvec2() + 0.5 + point.place.as_dvec2() / f64::from(REACH);
        RiverPoint {
            column: (cells * cell).into(),
            height: f64::from(point.level) / self.units.values_per_metre,
            width: 2.0 * f64::from(point.half_width) / f64::from(REACH) * cell,
            flow: f64::from(reach.catchment) * self.cell(0) * self.cell(0) / 1e6,
        }
    }

    /// The pieces of river in some sheets whose middles lie from the first corner up to the second.
    pub fn stretches(&self, sheets: &[Arc<Sheet>], [first, end]: [DVec2; 2], level: u32) -> Vec<Stretch> {
        let carving = self.units.carving(level);
        let cell = self.cell(level);
        let mut stretches = Vec::new();
        for sheet in sheets {
            let knot_at = |column: DVec2| (column / cell - 0.5 - sheet.first.as_dvec2()).as_ivec2();
            let [least, most] = [first - REACH_CELLS * cell, end + (REACH_CELLS + 1.0) * cell].map(knot_at);
            for reach in sheet.reaches.iter().filter(|reach| {
                !reach.is_submerged && reach.through.cmpge(least).all() && reach.through.cmple(most).all()
            }) {
                let mut points = reach.points(level, &carving);
                let mut last = points.next().expect("a reach has a start");
                for point in points {
                    let both = [std::mem::replace(&mut last, point), point];
                    let ends = both.map(|(point, _)| self.river_point(sheet, reach, point, level));
                    let middle = DVec2::from(ends[0].column).midpoint(ends[1].column.into());
                    if ends[1].width > 0.0 && middle.cmpge(first).all() && middle.cmplt(end).all() {
                        let [(upper, _), (lower, _)] = both;
                        stretches.push(Stretch {
                            ends: ends.map(|end| RiverPoint { width: end.width.max(0.0), ..end }),
                            headings: both.map(|(_, heading)| heading.as_vec2().normalize_or_zero()),
                            moved: both.map(|(point, _)| point.moved.as_vec2() * (cell as f32 / REACH as f32)),
                            pace: pace(
                                &carving,
                                upper.level - lower.level,
                                (lower.place - upper.place).length_squared().isqrt(),
                            ),
                        });
                    }
                }
            }
        }
        stretches
    }

    /// [`Self::stretches`] for an area of any size. It plans on this thread what is lacking.
    pub fn all_stretches(&self, corners: [DVec2; 2], level: u32) -> impl Iterator<Item = Stretch> {
        // A piece may reach into the area from a middle that lies outside.
        let margin = REACH_CELLS * self.cell(level);
        let squares = self.squares([corners[0] - margin, corners[1] + margin], level);
        squares.flat_map(move |corners| {
            self.stretches(&self.sheets(&self.grid_around(corners, level), level), corners, level)
        })
    }

    /// Splits an area into squares of a few tiles.
    fn squares(&self, [first, last]: [DVec2; 2], level: u32) -> impl Iterator<Item = [DVec2; 2]> + use<> {
        let side = self.cell(level) * f64::from(TILES_JOINED * TILE as u32);
        let counts = ((last - first) / side).ceil().max(DVec2::ONE).as_uvec2();
        let squares = (0..counts.y).flat_map(move |z| (0..counts.x).map(move |x| DVec2::new(x.into(), z.into())));
        squares.map(move |square| [first + square * side, (first + (square + 1.0) * side).min(last)])
    }

    /// The rivers between two corners, given in columns. Each runs on to its first point outside.
    pub fn rivers(&self, corners: [DVec2; 2], level: u32, workers: &Workers) -> impl Iterator<Item = River> {
        self.squares(corners, level).flat_map(move |corners| {
            let grid = self.grid_around(corners, level);
            self.plan(&[grid], level, workers);
            self.joined(&self.sheets(&grid, level), level)
                .into_iter()
                .flat_map(move |line| parts_within(&line, corners))
        })
    }

    /// The lines of some sheets' reaches. The largest through each node goes on, and the others end on it.
    fn joined(&self, sheets: &[Arc<Sheet>], level: u32) -> Vec<Vec<RiverPoint>> {
        let carving = self.units.carving(level);
        let all = || sheets.iter().flat_map(|sheet| sheet.reaches.iter().map(move |reach| (&**sheet, reach)));
        let node = |sheet: &Sheet, knot: glam::IVec2| sheet.first + knot.as_i64vec2();
        let onward = all().filter(|(_, reach)| reach.from != reach.through);
        let leaving: FxHashMap<I64Vec2, _> =
            onward.map(|(sheet, reach)| (node(sheet, reach.from), (sheet, reach))).collect();
        let mains = all().filter(|(_, reach)| reach.is_main);
        let fed: rustc_hash::FxHashSet<I64Vec2> = mains.map(|(sheet, reach)| node(sheet, reach.through)).collect();
        let starts =
            all().filter(|(sheet, reach)| reach.from == reach.through || !fed.contains(&node(sheet, reach.from)));
        let line = |start: (&Sheet, &Reach)| {
            let next = |&(sheet, reach): &(&Sheet, &Reach)| {
                leaving.get(&node(sheet, reach.through)).filter(|_| reach.is_main).copied()
            };
            let mut points: Vec<RiverPoint> = Vec::new();
            for (sheet, reach) in std::iter::successors(Some(start), next) {
                // Its first point is the last one's last.
                points.pop();
                points.extend(
                    reach.points(level, &carving).map(|(point, _)| self.river_point(sheet, reach, point, level)),
                );
            }
            points.retain(|point| point.width > 0.0);
            points
        };
        starts.map(line).collect()
    }
}

/// The runs of a line whose pieces start between two corners.
fn parts_within(line: &[RiverPoint], [first, last]: [DVec2; 2]) -> Vec<River> {
    let is_within = |point: &RiverPoint| {
        DVec2::from(point.column).cmpge(first).all() && DVec2::from(point.column).cmplt(last).all()
    };
    let runs = line.split_inclusive(|point| !is_within(point));
    runs.filter(|run| run.len() > 1).map(|run| River { points: run.into() }).collect()
}
