//! Turns a tile's nodes into its sheet: the spline's knots, and the water that each cell lies near.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use glam::IVec2;

use super::{
    Drainage,
    nodes::{Cover, Node, Nodes, OFFSET_CELL, SHORE_CELL, STEPS},
    numbers::{BLOCK, LOG_ONE, columns_at, log, log_of},
    pyramid::{MARGIN, TILE},
    rules::FINEST_CELL,
    sheet::{KNOTS_BEFORE, KNOTS_BEYOND, Sheet, Span, Waters},
    twin,
};
use crate::{
    field::{
        channels::{FLOW_STEPS, LEAST_FLOW},
        level,
    },
    shaders::shared::drainage::{CELL_BITS, Carving, Knot, LIST_COUNT_BITS, REACH},
};

/// The node that a tile's first knot stands for.
const FIRST_KNOT: IVec2 = IVec2::splat(MARGIN - KNOTS_BEFORE);
/// The furthest from a shore that a knot says it is.
const FURTHEST_SHORE: i32 = 3 * REACH;
/// And the nearest that a wet one does.
const LEAST_AFLOAT: i32 = REACH / 4;
/// A node's nearest water is the square of its distance in cells, above the index of that wet node.
const INDEX_BITS: u32 = 16;
const NO_WATER_NEAR: i32 = 64 << INDEX_BITS;

/// The heights round a node, as values.
struct Neighbourhood {
    level: i32,
    own: i32,
    /// The rises across two cells, and southward across four.
    east: i32,
    south: i32,
    far_south: i32,
    /// How far it stands above the mean of its four neighbours.
    crest: i32,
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
        let first = square.grown(-MARGIN).first;
        let mut sheet = Sheet::blank(first, first + i64::from(TILE - 1));
        let has_water = nodes.has(Cover::Sea) || nodes.has(Cover::Lake);
        let surfaces: Vec<i32> = nodes.heights().iter().map(|&height| self.rules.value_of(height)).collect();
        let mut heights = dispatch!(level(), simd => centred(simd, nodes, &surfaces));
        let mut nearest = vec![NO_WATER_NEAR; surfaces.len()];
        if has_water {
            for at in nodes.find_all(0, Node::is_wet) {
                let index = square.index(at);
                heights[index] = self.bed(&nodes.get(at), surfaces[index], square.level, &carving);
                nearest[index] = index as i32;
            }
            dispatch!(level(), _ => spread_nearest(&mut nearest, square.side as usize));
            for at in (0..sheet.size.y).flat_map(|z| (0..sheet.size.x).map(move |x| IVec2::new(x, z))) {
                let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
                    .map(|step| nearest[square.index(at + FIRST_KNOT + step)]);
                let water = corners.into_iter().fold(NO_WATER_NEAR, i32::min);
                if water < NO_WATER_NEAR {
                    let index = (at.y * sheet.size.x + at.x) as usize;
                    sheet.waters[index].still =
                        twin::with_any_strata(&carving, surfaces[(water % (1 << INDEX_BITS)) as usize]);
                }
            }
        }
        dispatch!(level(), simd => tie_knots(simd, self, nodes, [&surfaces, &heights], &nearest, &mut sheet));
        if has_water {
            self.keep_shores_off_rivers(nodes, &nearest, &mut sheet);
        }

        let mut reaches = self.reaches(nodes, FIRST_KNOT, &carving);
        sheet.segments = reaches.iter().flat_map(|reach| self.segments(reach, square.level, &carving)).collect();
        list_segments(&mut sheet, &carving);
        let is_own = |knot: IVec2| knot.min_element() >= KNOTS_BEFORE && knot.max_element() < KNOTS_BEFORE + TILE;
        reaches.retain(|reach| reach.has_water() && is_own(reach.through));
        reaches.shrink_to_fit();
        Sheet { reaches, ..sheet }
    }

    /// A river that passes a shore is higher than the water there, so the shore must not cut into it.
    fn keep_shores_off_rivers(&self, nodes: &Nodes, nearest: &[i32], sheet: &mut Sheet) {
        let mut raise_shore = |at: IVec2, least: i32| {
            let knot = at - FIRST_KNOT;
            if knot.min_element() >= 0 && knot.cmplt(sheet.size).all() {
                let shore = &mut sheet.knots[(knot.y * sheet.size.x + knot.x) as usize].shore;
                *shore = least.max(*shore);
            }
        };
        for at in nodes.find_all(2, |node| !node.is_wet() & (node.catchment >= self.rules.stream_catchment)) {
            let is_by_water = nearest[nodes.square.index(at)] >> INDEX_BITS <= 2;
            if is_by_water && nodes.get(at).outflow().is_some_and(|step| !nodes.get(at + step).is_wet()) {
                raise_shore(at, REACH);
                STEPS.into_iter().for_each(|step| raise_shore(at + step, -LEAST_AFLOAT));
            }
        }
    }

    /// The sea's floor is the guide's. A lake's bed falls by 1 in 8 from its shore, for up to eight finest cells.
    fn bed(&self, node: &Node, surface: i32, level: u32, carving: &Carving) -> i32 {
        if node.cover == Cover::Sea {
            return self.rules.value_of(node.target);
        }
        let inside = (node.shore.max(0) * (REACH / SHORE_CELL)).min((8 * REACH) >> level);
        surface - ((i64::from(inside) * i64::from(carving.unit_slope)) >> 7) as i32
    }

    /// `slope_of` turns a rise across one cell into metres per metre, Q8.
    #[inline(always)]
    fn knot(&self, node: &Node, around: &Neighbourhood, nearest_water: i32, slope_of: impl Fn(i32) -> i32) -> Knot {
        let slope = twin::rough_length(slope_of(around.east >> 1), slope_of(around.south >> 1));
        let crest = slope_of(around.crest);
        // The topographic wetness index, log(catchment / (width x slope)), over about eight doublings.
        // The width is the level's cell.
        let soaking =
            log(node.catchment) / 2 - around.level * LOG_ONE - log(slope + 4) + self.rules.rain / 2 + 7 * LOG_ONE;
        // The detail is gentler than the slope that it lies on, and so digs no pit.
        let roughness = if node.is_wet() { 0 } else { slope * 9 / 16 };
        let sediment = if node.is_wet() { 255 } else { node.flatness * 5 / 8 };
        let chill = 128 + slope_of(around.far_south) / 12 - crest;
        let bytes = |a: i32, b: i32, c: i32, d: i32| {
            (a.clamp(0, 255) | b.clamp(0, 255) << 8 | c.clamp(0, 255) << 16 | d.clamp(0, 255) << 24) as u32
        };
        let ashore = -node.shore * (REACH / SHORE_CELL);
        let distance = nearest_water >> INDEX_BITS;
        let away = if distance <= 8 { REACH * 3 / 2 } else { FURTHEST_SHORE };
        let dry_shore = if distance <= 2 { ashore.clamp(REACH / 8, REACH) } else { away };
        Knot {
            // The spline would round every crest off. Raising only them digs no pit.
            height: around.own + if node.is_wet() { 0 } else { (around.crest.max(0) >> 3) * 5 },
            shore: if distance == 0 { ashore.clamp(-FURTHEST_SHORE, -LEAST_AFLOAT) } else { dry_shore },
            finish: bytes(roughness, 0, chill, 0),
            channels: bytes(self.flow_byte(node.catchment), sediment, (soaking / 9).min(200), 128 + crest * 2),
        }
    }
}

/// The ground at the middles of the cells. Each node's is moved there along the slope, twice over.
#[simd]
fn centred<S: Simd>(_: S, nodes: &Nodes, surfaces: &[i32]) -> Vec<i32> {
    let square = nodes.square;
    let side = square.side as usize;
    let mut heights = surfaces.to_vec();
    for _ in 0..2 {
        let before = heights.clone();
        for first in square.inner(1).flat_map(|z| square.inner(0).step_by(BLOCK).map(move |x| IVec2::new(x, z))) {
            let index = square.index(first);
            let run = nodes.run(first);
            let [west, east] = [columns_at(&before, index - 1), columns_at(&before, index + 1)];
            let [north, south] = [columns_at(&before, index - side), columns_at(&before, index + side)];
            let mut moved = columns_at(surfaces, index);
            for column in 0..BLOCK {
                // rise across two cells x offset / (2 x OFFSET_CELL), where the rise has the spare bits.
                let rise =
                    IVec2::new(east[column] - west[column], south[column] - north[column]) >> (2 * OFFSET_CELL).ilog2();
                moved[column] -= rise.dot(run.at(column).offset);
            }
            heights[index..][..BLOCK].copy_from_slice(&moved);
        }
    }
    heights
}

#[simd]
fn tie_knots<S: Simd>(
    _: S,
    drainage: &Drainage,
    nodes: &Nodes,
    [surfaces, heights]: [&[i32]; 2],
    nearest: &[i32],
    sheet: &mut Sheet,
) {
    const STEEPEST_BITS: u32 = 12;
    let side = nodes.square.side as usize;
    // slope = rise / unit_slope, with both cut to what lets a product by the inverse fit.
    let unit_slope = drainage.units.carving(nodes.square.level).unit_slope;
    let dropped = unit_slope.ilog2().saturating_sub(2);
    let inverse = ((1_i64 << (16 + dropped)) / i64::from(unit_slope)) as i32;
    let longest = (unit_slope << STEEPEST_BITS) >> dropped;
    let slope_of = |rise: i32| ((rise >> dropped).max(-longest).min(longest) * inverse) >> 16;
    let across = sheet.size.x as usize;
    for (z, row) in (0..).zip(sheet.knots.chunks_mut(across)) {
        for (x, knots) in (0..).step_by(BLOCK).zip(row.chunks_mut(BLOCK)) {
            let first = FIRST_KNOT + IVec2::new(x, z);
            let index = nodes.square.index(first);
            let run = nodes.run(first);
            let nearest = columns_at(nearest, index);
            let own = columns_at(heights, index);
            let [west, east] = [columns_at(heights, index - 1), columns_at(heights, index + 1)];
            let [north, south] = [columns_at(heights, index - side), columns_at(heights, index + side)];
            // So far out, the centred heights would depend on nodes whose places are unsound.
            let [far_north, far_south] =
                [columns_at(surfaces, index - 2 * side), columns_at(surfaces, index + 2 * side)];
            let mut tied = [bytemuck::Zeroable::zeroed(); BLOCK];
            for (column, knot) in tied.iter_mut().enumerate() {
                let around = Neighbourhood {
                    level: nodes.square.level as i32,
                    own: own[column],
                    east: east[column] - west[column],
                    south: south[column] - north[column],
                    far_south: far_south[column] - far_north[column],
                    crest: own[column] - ((west[column] + east[column] + north[column] + south[column]) >> 2),
                };
                *knot = drainage.knot(&run.at(column), &around, nearest[column], slope_of);
            }
            knots.copy_from_slice(&tied[..knots.len()]);
        }
    }
}

/// Gives each node the nearest of the wet nodes within two of it.
#[inline(always)]
fn spread_nearest(nearest: &mut [i32], side: usize) {
    for stride in [1, side] {
        let before = nearest.to_vec();
        for steps in [1, 2] {
            let further = ((steps * steps) as i32) << INDEX_BITS;
            for (own, other) in nearest.iter_mut().zip(&before[steps * stride..]) {
                *own = (*own).min(other + further);
            }
            for (own, other) in nearest[steps * stride..].iter_mut().zip(&before) {
                *own = (*own).min(other + further);
            }
        }
    }
}

/// Lists for each cell the segments that may reach it.
fn list_segments(sheet: &mut Sheet, carving: &Carving) {
    let last_cell = sheet.size - KNOTS_BEYOND;
    let across = sheet.size.x;
    let each_cell = |visit: &mut dyn FnMut(usize, u32)| {
        for (number, segment) in (0..).zip(&sheet.segments) {
            let span = Span::of(segment, carving);
            let [first, last] = [span.least.x - span.reach, span.most.x + span.reach].map(|x| x >> CELL_BITS);
            for x in first.max(KNOTS_BEFORE)..=last.min(last_cell.x) {
                let Some(rows) = span.rows_reached([x << CELL_BITS, (x + 1) << CELL_BITS]) else { continue };
                for z in (rows.start() >> CELL_BITS).max(KNOTS_BEFORE)..=(rows.end() >> CELL_BITS).min(last_cell.y) {
                    visit((z * across + x) as usize, number);
                }
            }
        }
    };
    let mut ends = vec![0_u32; sheet.waters.len()];
    each_cell(&mut |cell, _| ends[cell] += 1);
    let mut listed = 0;
    for (waters, end) in sheet.waters.iter_mut().zip(&mut ends) {
        let count = std::mem::replace(end, listed);
        *waters = Waters { list: listed << LIST_COUNT_BITS | count.min((1 << LIST_COUNT_BITS) - 1), ..*waters };
        listed += count;
    }
    sheet.lists = vec![0; listed as usize];
    each_cell(&mut |cell, number| {
        sheet.lists[ends[cell] as usize] = number;
        ends[cell] += 1;
    });
}
