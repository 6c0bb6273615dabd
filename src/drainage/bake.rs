//! Turns a tile's nodes into its sheet: the spline's knots, and the water that each cell lies near.

use glam::IVec2;

use super::{
    Drainage,
    nodes::{Cover, Node, Nodes, OFFSET_CELL, SHORE_CELL},
    numbers::{LOG_ONE, log, log_of},
    pyramid::{MARGIN, TILE},
    rules::FINEST_CELL,
    sheet::{KNOTS_BEFORE, KNOTS_BEYOND, Sheet, Waters},
    twin,
};
use crate::{
    field::channels::{FLOW_STEPS, LEAST_FLOW},
    shaders::shared::drainage::{CELL_BITS, Carving, DIRECTION_BITS, Knot, LIST_COUNT_BITS, REACH, Segment},
};

/// The node that a tile's first knot stands for.
const FIRST_KNOT: IVec2 = IVec2::splat(MARGIN - KNOTS_BEFORE);
/// The furthest from a shore that a knot says it is.
const FURTHEST_SHORE: i32 = 3 * REACH;

/// A lake or sea as one node sees it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct NearestWater {
    /// The square of the distance to its nearest node, in cells.
    distance: i32,
    height: i32,
}

impl NearestWater {
    const NONE: Self = Self { distance: i32::MAX, height: 0 };
}

impl Drainage {
    /// The flow's channel where `catchment` finest cells drain.
    #[inline(always)]
    pub(super) fn flow_byte(&self, catchment: i32) -> i32 {
        let cell = self.rules.scale * FINEST_CELL;
        ((log(catchment) + log_of(cell * cell / (LEAST_FLOW * 1e6))) * FLOW_STEPS / LOG_ONE).clamp(0, 255)
    }

    pub(super) fn bake(&self, nodes: &Nodes) -> Sheet {
        let square = nodes.square;
        let carving = self.units.carving(square.level);
        let first = square.place(IVec2::splat(MARGIN));
        let mut sheet = Sheet::blank(first, first + i64::from(TILE - 1));
        let nearest = nearest_waters(nodes);
        let heights = self.centred_heights(nodes, &carving);
        for z in 0..sheet.size.y {
            for x in 0..sheet.size.x {
                let at = IVec2::new(x, z) + FIRST_KNOT;
                let index = sheet.index(IVec2::new(x, z));
                let water = |step: IVec2| nearest.get(square.index(at + step)).copied().unwrap_or(NearestWater::NONE);
                sheet.knots[index] = self.knot(nodes, &heights, at, water(IVec2::ZERO), &carving);
                let still = water(IVec2::ZERO).min(water(IVec2::X)).min(water(IVec2::Y)).min(water(IVec2::ONE));
                if still != NearestWater::NONE {
                    sheet.waters[index].still = twin::with_any_strata(&carving, self.rules.value_of(still.height));
                }
            }
        }
        let mut reaches = self.reaches(nodes, FIRST_KNOT);
        sheet.segments = reaches.iter().flat_map(|reach| self.segments(reach, square.level, &carving)).collect();
        list_segments(&mut sheet, &carving);
        let is_own = |knot: IVec2| knot.min_element() >= KNOTS_BEFORE && knot.max_element() < KNOTS_BEFORE + TILE;
        reaches.retain(|reach| reach.has_water() && is_own(reach.through));
        reaches.shrink_to_fit();
        Sheet { reaches, ..sheet }
    }

    /// The ground's values at the middles of the cells. Each node's is moved there along the slope, twice over.
    fn centred_heights(&self, nodes: &Nodes, carving: &Carving) -> Vec<i32> {
        let own: Vec<i32> = nodes.all.iter().map(|node| self.rules.value_of(node.height)).collect();
        let side = nodes.square.side as usize;
        let mut heights = own.clone();
        for _ in 0..2 {
            let before = heights.clone();
            for index in side..own.len() - side {
                let offset = nodes.all[index].offset().as_i64vec2();
                let east = i64::from(before[index + 1] - before[index - 1]);
                let south = i64::from(before[index + side] - before[index - side]);
                heights[index] =
                    own[index] - ((offset.x * east + offset.y * south) >> (2 * OFFSET_CELL).ilog2()) as i32;
            }
        }
        for ((height, node), surface) in heights.iter_mut().zip(&nodes.all).zip(own) {
            match node.cover {
                Cover::Land => {}
                Cover::Sea => *height = self.rules.value_of(node.target),
                Cover::Lake => *height = surface - self.lake_depth(node, nodes.square.level, carving),
            }
        }
        heights
    }

    /// A lake's bed falls by 1 in 8 from its shore, for up to eight finest cells.
    fn lake_depth(&self, node: &Node, level: u32, carving: &Carving) -> i32 {
        let inside = (i32::from(node.shore).max(0) * (REACH / SHORE_CELL)).min((8 * REACH) >> level);
        ((i64::from(inside) * i64::from(carving.unit_slope)) >> 7) as i32
    }

    #[inline(always)]
    fn knot(&self, nodes: &Nodes, heights: &[i32], at: IVec2, water: NearestWater, carving: &Carving) -> Knot {
        let node = &nodes[at];
        let index = nodes.square.index(at);
        let side = nodes.square.side as usize;
        let own = heights[index];
        let [west, east, north, south] = [index - 1, index + 1, index - side, index + side].map(|index| heights[index]);
        // Metres per metre, Q8, from a rise across one cell.
        let slope_of = |rise: i32| (rise / carving.unit_slope).clamp(-4096, 4096);
        let slope = slope_of(twin::rough_length(east - west, south - north) / 2);
        let crest = own - ((west + east + north + south) >> 2);
        let flatness = i32::from(node.flatness);

        // The topographic wetness index, log(catchment / (width x slope)), over about eight doublings.
        let soaking = log(node.catchment) / 2 - log(slope + 4) + self.rules.rain / 2 + 7 * LOG_ONE;
        let channels =
            [self.flow_byte(node.catchment), flatness * 5 / 8, (soaking / 9).min(200), 128 + slope_of(crest) * 2];
        let shore = i32::from(node.shore) * (REACH / SHORE_CELL);
        Knot {
            // The spline would round every crest off. Raising only them digs no pit.
            height: own + if node.is_wet() { 0 } else { crest.max(0) },
            shore: match water.distance {
                0 => (-shore).clamp(-FURTHEST_SHORE, -REACH / 4),
                1 | 2 => (-shore).clamp(REACH / 8, REACH),
                3..=8 => REACH * 3 / 2,
                _ => FURTHEST_SHORE,
            },
            // The detail is gentler than the slope that it lies on, and so digs no pit either.
            roughness: if node.is_wet() { 0 } else { (slope * 56).min(1 << 14) },
            channels: u32::from_le_bytes(channels.map(|channel| channel.clamp(0, 255) as u8)),
        }
    }
}

/// For each node, the water within two nodes of it. Empty if there is none at all.
fn nearest_waters(nodes: &Nodes) -> Vec<NearestWater> {
    if !nodes.all.iter().any(Node::is_wet) {
        return Vec::new();
    }
    let own = |node: &Node| {
        if node.is_wet() { NearestWater { distance: 0, height: node.height } } else { NearestWater::NONE }
    };
    let mut nearest: Vec<NearestWater> = nodes.all.iter().map(own).collect();
    for stride in [1, nodes.square.side as usize] {
        let before = nearest.clone();
        for index in (2 * stride..before.len() - 2 * stride).filter(|&index| before[index].distance > 0) {
            for (other, square) in
                [(index - 2 * stride, 4), (index - stride, 1), (index + stride, 1), (index + 2 * stride, 4)]
            {
                if before[other] != NearestWater::NONE {
                    nearest[index] =
                        nearest[index].min(NearestWater { distance: before[other].distance + square, ..before[other] });
                }
            }
        }
    }
    nearest
}

/// Lists for each cell the segments that may reach it.
fn list_segments(sheet: &mut Sheet, carving: &Carving) {
    let mut touched: Vec<(u32, u32)> = Vec::new();
    let mut ends = vec![0_u32; sheet.waters.len()];
    let last_cell = sheet.size - KNOTS_BEYOND;
    for (number, segment) in (0..).zip(&sheet.segments) {
        // A 32nd more, for the error of a rough length.
        let reach = (segment.half_width + REACH + carving.wobble) * 33 / 32 + 4;
        let end = segment.start + ((segment.direction * segment.length) >> DIRECTION_BITS);
        let first = ((segment.start.min(end) - reach) >> CELL_BITS).max(IVec2::splat(KNOTS_BEFORE));
        let last = ((segment.start.max(end) + reach) >> CELL_BITS).min(last_cell);
        for cell in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z))) {
            if may_reach(segment, end, cell, reach) {
                touched.push((sheet.index(cell) as u32, number));
                ends[sheet.index(cell)] += 1;
            }
        }
    }
    let mut listed = 0;
    for (waters, end) in sheet.waters.iter_mut().zip(&mut ends) {
        let count = std::mem::replace(end, listed);
        *waters = Waters { list: listed << LIST_COUNT_BITS | count.min((1 << LIST_COUNT_BITS) - 1), ..*waters };
        listed += count;
    }
    sheet.lists = vec![0; touched.len()];
    for (cell, number) in touched {
        sheet.lists[ends[cell as usize] as usize] = number;
        ends[cell as usize] += 1;
    }
}

/// Whether the box round a segment comes within `reach` of a cell.
fn may_reach(segment: &Segment, end: IVec2, cell: IVec2, reach: i32) -> bool {
    let corner = cell << CELL_BITS;
    let gap = (segment.start.min(end) - corner - REACH).max(corner - segment.start.max(end)).max(IVec2::ZERO);
    gap.length_squared() < reach * reach
}
