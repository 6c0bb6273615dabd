//! Rivers as curves, and the straight segments that are carved along them.
//!
//! A reach is the parabola from the middle of one edge to the middle of the next, drawn by the node between them. So
//! rivers have no corners, tributaries join at a slant, and the curve is the one that the level above has.

use glam::IVec2;

use super::{
    Drainage,
    nodes::{Node, Nodes, OFFSET_CELL, cell_area},
    numbers::{LOG_ONE, log},
    twin,
};
use crate::shaders::shared::drainage::{CELL_BITS, Carving, DIRECTION_BITS, MOTION_BITS, PACE_BITS, REACH, Segment};

/// A gully is carved where this many finest cells drain, or as many cells of its own level.
const GULLY_CATCHMENT: i32 = 300;
const GULLY_CELLS: i32 = 6;
/// In metres. A narrower or shallower stream would not be whole in blocks.
const LEAST_HALF_WIDTH: f64 = 1.3;
const LEAST_DEPTH: f64 = 1.1;
/// The straight pieces of a reach on the finest level, and on the others.
const PIECES: [i32; 2] = [4, 2];

/// A point on a river. Lengths are those of the shaders, and count from the first knot of its tile's sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Point {
    pub place: IVec2,
    /// From where the level above has it.
    pub moved: IVec2,
    /// A value, before the strata.
    pub level: i32,
    pub half_width: i32,
}

impl Point {
    /// The sum of three points, each times its weight, over the sum of the weights.
    fn blend(points: [Self; 3], weights: [i32; 3]) -> Self {
        let total: i32 = weights.iter().sum();
        let mean = |number: &dyn Fn(&Self) -> i32| {
            let sum: i64 =
                points.iter().zip(weights).map(|(point, weight)| i64::from(number(point)) * i64::from(weight)).sum();
            sum.div_euclid(total.into()) as i32
        };
        Self {
            place: IVec2::new(mean(&|point| point.place.x), mean(&|point| point.place.y)),
            moved: IVec2::new(mean(&|point| point.moved.x), mean(&|point| point.moved.y)),
            level: mean(&|point| point.level),
            half_width: mean(&|point| point.half_width),
        }
    }

    fn midway(self, other: Self) -> Self {
        Self::blend([self, other, other], [1, 1, 0])
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Reach {
    /// The knots of the node that it comes from, and of the one that draws it. At a source they are the same.
    pub from: IVec2,
    pub through: IVec2,
    /// Whether it is the largest of those through its node, and so the one that goes on.
    pub is_main: bool,
    /// Whether it runs under a lake from end to end.
    pub is_submerged: bool,
    pub catchment: i32,
    /// The parabola's start, the corner that it cuts, and its end.
    pub controls: [Point; 3],
}

impl Reach {
    pub fn has_water(&self) -> bool {
        self.controls[2].half_width > 0
    }

    /// The ends of its pieces, from upstream, each with the way that it runs there. Their levels have the strata.
    pub fn points(&self, level: u32, carving: &Carving) -> impl Iterator<Item = (Point, IVec2)> {
        let pieces = PIECES[usize::from(level > 0)];
        let [start, corner, end] = self.controls.map(|point| point.place);
        (0..=pieces).map(move |done| {
            let left = pieces - done;
            let mut point = Point::blend(self.controls, [left * left, 2 * left * done, done * done]);
            point.level = twin::with_any_strata(carving, point.level);
            let heading = (corner - start) * left + (end - corner) * done;
            (point, if heading == IVec2::ZERO { end - start } else { heading })
        })
    }
}

/// How fast water runs that falls by `drop` values over `length`: from 1 on the level to 7 at a fall of 1 in 2.
pub(super) fn pace(carving: &Carving, drop: i32, length: i32) -> i32 {
    let fall = log(drop) - log(length) - log(carving.unit_slope) + 4 * LOG_ONE;
    (fall / LOG_ONE + 7).clamp(1, (1 << PACE_BITS) - 1)
}

/// The nearest 32nd of a turn, clockwise on the map from the east. The turn is taken along a diamond.
fn heading(direction: IVec2) -> i32 {
    let sum = direction.abs().element_sum().max(1);
    let from_east = 8 - (direction.x * 16 + sum).div_euclid(2 * sum);
    (if direction.y < 0 { -from_east } else { from_east }).rem_euclid(32)
}

impl Drainage {
    /// Half the width of what drains a catchment. A dry gully's is negative, and nears 0 as it nears being a stream.
    fn half_width(&self, catchment: i32, level: u32) -> i32 {
        if catchment >= self.rules.stream_catchment {
            return (self.rules.half_width(catchment) >> level).max(self.units.length(LEAST_HALF_WIDTH, level)).max(1);
        }
        let growth = (log(catchment) - log(GULLY_CATCHMENT)) * REACH / (2 * LOG_ONE);
        (growth - REACH * 7 / 8).min(-self.units.carving(level).wobble - 1)
    }

    /// The reaches of a tile and its margin. `first_knot` is the node that the tile's sheet starts at.
    pub(super) fn reaches(&self, nodes: &Nodes, first_knot: IVec2) -> Vec<Reach> {
        let level = nodes.square.level;
        let least = GULLY_CATCHMENT.min(self.rules.stream_catchment).max(GULLY_CELLS * cell_area(level));
        let is_carved = |node: &Node| node.catchment >= least && node.outflow().is_some();
        let point = |at: IVec2, half_width: i32| {
            let node = &nodes[at];
            Point {
                place: ((at - first_knot) << CELL_BITS) + node.offset() * (REACH / OFFSET_CELL),
                moved: IVec2::from(node.bend.map(i32::from)) * (2 * REACH / OFFSET_CELL),
                level: self.rules.value_of(node.height),
                half_width,
            }
        };
        let mut reaches = Vec::new();
        for at in nodes.square.within(2).filter(|&at| is_carved(&nodes[at])) {
            let catchment = nodes[at].catchment;
            let half_width = self.half_width(catchment, level);
            let through = at + nodes[at].outflow().expect("it drains");
            let start = point(at, half_width).midway(point(through, half_width));
            if !nodes.donors(at).any(|donor| is_carved(&nodes[donor])) {
                let source = point(at, half_width);
                let controls = [source, source.midway(start), start];
                let from = at - first_knot;
                reaches.push(Reach {
                    from,
                    through: from,
                    is_main: true,
                    is_submerged: nodes[at].is_wet(),
                    catchment,
                    controls,
                });
            }
            let is_main = nodes.donors(through).max_by_key(|&donor| nodes[donor].catchment) == Some(at);
            let is_submerged = nodes[at].is_wet() && nodes[through].is_wet();
            let controls = match nodes[through].outflow() {
                Some(step) => {
                    let below = if is_main { self.half_width(nodes[through].catchment, level) } else { half_width };
                    let end = point(through, below).midway(point(through + step, below));
                    [start, point(through, half_width.midpoint(below)), end]
                }
                None => [start, start.midway(point(through, half_width)), point(through, half_width)],
            };
            reaches.push(Reach {
                from: at - first_knot,
                through: through - first_knot,
                is_main,
                is_submerged,
                catchment,
                controls,
            });
        }
        reaches
    }

    pub(super) fn segments(&self, reach: &Reach, level: u32, carving: &Carving) -> impl Iterator<Item = Segment> {
        let [start, corner, end] = reach.controls.map(|point| point.place.as_i64vec2());
        let [before, after] = [corner - start, end - corner];
        // The sine of its turn, Q8. A wide river has wide bars.
        let turn =
            before.perp_dot(after) * 256 / (before.length_squared().isqrt() * after.length_squared().isqrt()).max(1);
        let flow = self.flow_byte(reach.catchment);
        let metres_per_length = self.units.cell(level) / f64::from(REACH);
        let mut points = reach.points(level, carving).map(|(point, _)| point);
        let mut last = points.next().expect("a reach has a start");
        points.map(move |point| {
            let first = std::mem::replace(&mut last, point);
            let span = point.place - first.place;
            let length = span.length_squared().isqrt().max(1);
            let direction =
                if span == IVec2::ZERO { IVec2::X << DIRECTION_BITS } else { (span << DIRECTION_BITS) / length };
            let half_width = first.half_width.midpoint(point.half_width);
            let drop = (first.level - point.level).clamp(0, (1 << 22) - 1);
            let metres = LEAST_DEPTH + 0.06 * f64::from(half_width.max(0)) * metres_per_length;
            let depth = (metres * self.units.values_per_metre).min(f64::from(1 << 22)) as i32;
            let motion = heading(span) << PACE_BITS | pace(carving, drop, length);
            Segment {
                start: first.place,
                direction,
                length,
                half_width,
                level: first.level,
                fall: (drop << 8) / length,
                // The bed is level in the middle half of a brook, and in the middle tenth of a river.
                bed_slope: (depth * 16 / (half_width - self.units.length(LEAST_HALF_WIDTH, level) / 2).max(1))
                    .min(1 << 17),
                depth,
                bend: (turn as i32 * half_width.clamp(0, REACH / 4) / (REACH / 4)).clamp(-200, 200),
                traits: flow << MOTION_BITS | motion,
            }
        })
    }
}
