//! Rivers as curves, and the straight segments that are carved along them.
//!
//! A reach is the parabola from the middle of one edge to the middle of the next, drawn by the node between them. So
//! rivers have no corners, tributaries join at a slant, and the curve is the one that the level above has.

use glam::IVec2;

use super::{
    Drainage,
    nodes::{NOWHERE, Node, Nodes, OFFSET_CELL, cell_area},
    numbers::{LOG_ONE, exp, log},
    twin,
};
use crate::shaders::shared::drainage::{
    CELL_BITS, Carving, DIRECTION_BITS, MOTION_BITS, PACE_BITS, REACH, Segment, TORRENT,
};

/// A gully is carved where this many finest cells drain, or as many cells of its own level.
const GULLY_CATCHMENT: i32 = 300;
const GULLY_CELLS: i32 = 6;
/// In metres. A narrower or shallower stream would not be whole in blocks.
const LEAST_HALF_WIDTH: f64 = 1.3;
const LEAST_DEPTH: f64 = 1.1;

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
    /// The mean of three points by weights that sum to 16.
    #[inline(always)]
    fn blend([a, b, c]: [Self; 3], [first, second, third]: [i32; 3]) -> Self {
        let level = i64::from(a.level) * i64::from(first) + i64::from(b.level) * i64::from(second);
        Self {
            place: (a.place * first + b.place * second + c.place * third) >> 4,
            moved: (a.moved * first + b.moved * second + c.moved * third) >> 4,
            level: ((level + i64::from(c.level) * i64::from(third)) >> 4) as i32,
            half_width: (a.half_width * first + b.half_width * second + c.half_width * third) >> 4,
        }
    }

    fn midway(self, other: Self) -> Self {
        Self::blend([self, other, other], [8, 8, 0])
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
        // Only water on the finest level is seen from near enough to need four.
        let quarters_per_piece = if level == 0 && self.has_water() { 1 } else { 2 };
        let [start, corner, end] = self.controls.map(|point| point.place);
        (0..=4).step_by(quarters_per_piece).map(move |done| {
            let left = 4 - done;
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
    (fall / LOG_ONE + 7).clamp(1, TORRENT)
}

/// The nearest 32nd of a turn, clockwise on the map from the east. The turn is taken along a diamond.
fn heading(direction: IVec2) -> i32 {
    let sum = direction.abs().element_sum().max(1);
    let from_east = 8 - (direction.x * 16 + sum).div_euclid(2 * sum);
    (if direction.y < 0 { -from_east } else { from_east }).rem_euclid(32)
}

impl Drainage {
    /// Half the width of what drains a catchment. A dry gully's is negative, and nears 0 as it nears being a stream.
    fn half_width(&self, catchment: i32, level: u32, carving: &Carving) -> i32 {
        if catchment >= self.rules.stream_catchment {
            return (exp(self.rules.log_half_width(catchment)) >> level)
                .max(self.units.length(LEAST_HALF_WIDTH, level))
                .max(1);
        }
        let growth = (log(catchment) - log(GULLY_CATCHMENT)) * REACH / (2 * LOG_ONE);
        (growth - REACH * 7 / 8).min(-carving.wobble - 1)
    }

    /// The least catchment that a level carves.
    pub(super) fn least_carved(&self, level: u32) -> i32 {
        GULLY_CATCHMENT.min(self.rules.stream_catchment).max(GULLY_CELLS * cell_area(level))
    }

    /// The reaches of a tile and its margin. `first_knot` is the node that the tile's sheet starts at.
    pub(super) fn reaches(&self, nodes: &Nodes, first_knot: IVec2, carving: &Carving) -> Vec<Reach> {
        let level = nodes.square.level;
        let least = self.least_carved(level);
        let is_carved = |node: &Node| (node.catchment >= least) & (node.receiver != NOWHERE);
        let point = |at: IVec2, half_width: i32| {
            let node = &nodes.get(at);
            Point {
                place: ((at - first_knot) << CELL_BITS) + node.offset * (REACH / OFFSET_CELL),
                moved: node.bend * (2 * REACH / OFFSET_CELL),
                level: self.rules.value_of(node.height),
                half_width,
            }
        };
        let mut reaches = Vec::new();
        for at in nodes.find_all(2, is_carved) {
            let catchment = nodes.get(at).catchment;
            let half_width = self.half_width(catchment, level, carving);
            let through = at + nodes.get(at).outflow().expect("it drains");
            let start = point(at, half_width).midway(point(through, half_width));
            if !nodes.donors(at).any(|donor| is_carved(&nodes.get(donor))) {
                let source = point(at, half_width);
                let controls = [source, source.midway(start), start];
                let from = at - first_knot;
                reaches.push(Reach {
                    from,
                    through: from,
                    is_main: true,
                    is_submerged: nodes.get(at).is_wet(),
                    catchment,
                    controls,
                });
            }
            let is_main = nodes.donors(through).max_by_key(|&donor| nodes.get(donor).catchment) == Some(at);
            let is_submerged = nodes.get(at).is_wet() && nodes.get(through).is_wet();
            let controls = match nodes.get(through).outflow() {
                Some(step) => {
                    let below = if is_main {
                        self.half_width(nodes.get(through).catchment, level, carving)
                    } else {
                        half_width
                    };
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
