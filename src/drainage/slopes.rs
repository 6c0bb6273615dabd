//! What stays the same through a level's sweeps: where each node may drain, and how steep its land is.
//!
//! The slope is that of stream power at rest, k / 1000 x (catchment in km2)^(-7/16), eased into a cap for hillsides.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::IVec2;

use super::{
    nodes::{METRE, Node, Nodes, OFFSET_CELL, STEPS, Square},
    numbers::{BLOCK, Chance, Columns, Dice, LOG_ONE, WHOLE, exp, log, log_of, smooth_step},
    rules::Rules,
};
use crate::field::{Lanes, rough_length, splat};

/// Distances count 64ths of a cell, and a rise across a cell 64ths of a model metre. Their product is a height.
pub(super) const CELL: i32 = 64;
/// The height of land that no sweep has reached.
pub(super) const UNREACHED: i32 = 1 << 30;
/// The logarithm of the rise across a finest cell, at a steepness of 1 and a catchment of one such cell.
const UNIT_RISE: i32 = log_of(41.6);
/// The steepest hillside is k / (k + this) of the cap.
pub(super) const HALF_CAP_STEEPNESS: i32 = 130;
/// The bit of [`Setting::ways`] that marks an inherited node.
pub(super) const INHERITED: i32 = 1 << 8;
/// A receiver takes the lowest bits of [`State::outflow`].
pub(super) const RECEIVER_BITS: u32 = 4;

/// A word for each node. They are packed, because the sweeps would otherwise wait for memory.
pub(super) struct Setting<'a> {
    /// A byte each to the east, south-east, south and south-west. The other four are the neighbours' own.
    pub distances: &'a mut [i32],
    /// A bit for each neighbour that it may drain to; [`INHERITED`]; and from bit 16, the logarithm of a flood plain's
    /// width where one finest cell drains.
    pub ways: &'a mut [i32],
    /// The logarithms of a river's rise across a cell where one finest cell drains, below that of a hillside's.
    /// Under a guide's heights both lack the steepness, which the sweeps work out.
    pub rises: &'a mut [i32],
    /// It stays above this, so that a lake beside it does not spill.
    pub floor: &'a mut [i32],
    pub target: &'a mut [i32],
    /// The parents' smoothed height. Its lowest byte is the share of the way that the node is drawn there.
    pub smoothed: &'a mut [i32],
}

/// What each sweep makes anew.
pub(super) struct State<'a> {
    pub height: &'a mut [i32],
    pub catchment: &'a mut [i32],
    /// How much further its flood plain reaches, above its receiver.
    pub outflow: &'a mut [i32],
}

/// Where a node's words lie in their arrays.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub square: Square,
    stride: usize,
}

impl Layout {
    pub fn of(square: Square) -> Self {
        Self { square, stride: (square.side as usize).next_multiple_of(BLOCK) }
    }

    /// With rows to spare before and after, for the lanes that overhang.
    pub fn length(&self) -> usize {
        (self.square.side as usize + 3) * self.stride
    }

    #[inline(always)]
    pub fn index(&self, at: IVec2) -> usize {
        (at.y + 1) as usize * self.stride + at.x as usize
    }

    #[inline(always)]
    pub fn neighbour(&self, index: usize, direction: usize) -> usize {
        index.wrapping_add_signed(STEPS[direction].y as isize * self.stride as isize + STEPS[direction].x as isize)
    }

    /// The columns that lie `inset` from the edge, from the start of a block.
    #[inline(always)]
    pub fn columns(&self, inset: i32) -> Range<i32> {
        inset / BLOCK as i32 * BLOCK as i32..self.square.side - inset
    }

    /// The same as the indices of one row.
    #[inline(always)]
    pub fn row(&self, z: i32, inset: i32) -> Range<usize> {
        let columns = self.columns(inset);
        self.index(IVec2::new(columns.start, z))..self.index(IVec2::new(columns.end, z))
    }
}

#[inline(always)]
pub(super) fn read<S: Simd>(simd: S, numbers: &[i32], first: usize) -> Lanes<S> {
    Lanes::<S>::from_slice(simd, &numbers[first..first + Lanes::<S>::LEN])
}

#[inline(always)]
pub(super) fn write<S: Simd>(lanes: Lanes<S>, numbers: &mut [i32], first: usize) {
    lanes.store_slice(&mut numbers[first..first + Lanes::<S>::LEN]);
}

/// One node's words, before [`link`].
struct Words {
    ways: i32,
    rises: i32,
    smoothed: i32,
    height: i32,
    outflow: i32,
}

/// What a level's nodes have in common.
#[derive(Clone, Copy)]
struct Common {
    level: i32,
    /// Whether the nodes start at their own heights.
    has_start: bool,
    /// A new node's slope varies by chance, by up to this logarithm. Fine levels vary less, or slopes would be lumpy.
    chance: i32,
    cap: i32,
}

#[inline(always)]
fn words_of(rules: &Rules, common: Common, node: &Node, dice: Dice) -> Words {
    let level = common.level * LOG_ONE;
    let is_new = !node.is_inherited & !node.is_wet();
    let [alpine, rolling] = rules.styles(node);
    // On a flood plain a slope is a tenth. A river's is seldom lowered again.
    let by_chance = dice.within(0, common.chance) - common.chance / 5 - node.flatness * node.flatness / 77;
    let gain = if is_new { by_chance } else { log_of(1.35) };
    let mut river = UNIT_RISE + level + gain;
    let mut hillside = common.cap + level + gain + alpine / 4;
    let mut steepness = 50;
    if !rules.follows_heights {
        steepness = exp(node.steepness);
        river += node.steepness + rules.river_gain / 2;
        hillside += node.steepness - log(steepness + HALF_CAP_STEEPNESS);
    }
    // A flood plain is 3.6 / (k + 60) of the root of its catchment wide. Coarse levels widen it to an alpine trough.
    let trough = if common.level >= 2 { alpine * 2 } else { 0 };
    let plain_gain = log_of(3.6 * CELL as f64) - log(steepness + 60) - level + trough;
    let is_river = node.is_inherited & !node.is_wet();
    let plain = if is_river { exp(log(node.catchment) / 2 + plain_gain) } else { 0 };
    let ways = if is_river { 1 << node.receiver | INHERITED } else { 255 * i32::from(is_new) };
    let rounding = if is_new & (common.level < 2) { rolling * 238 / WHOLE } else { 0 };
    Words {
        ways: ways | plain_gain << 16,
        rises: river & 0xffff | hillside << 16,
        smoothed: node.height & !255 | rounding,
        height: if is_new & !common.has_start { UNREACHED } else { node.height },
        outflow: plain << RECEIVER_BITS | node.receiver,
    }
}

/// Fills the arrays from the nodes that lie `inset` from the edge. `spare` is overwritten.
#[expect(clippy::too_many_arguments)]
#[simd]
pub(super) fn spread<S: Simd>(
    simd: S,
    rules: &Rules,
    nodes: &Nodes,
    inset: i32,
    has_start: bool,
    setting: &mut Setting,
    state: &mut State,
    spare: &mut State,
) {
    let square = nodes.square;
    let layout = Layout::of(square);
    let salt = rules.salt(Chance::Slope, square.level);
    let steepest = if rules.follows_heights { log_of(1.5 * 2048.0) } else { log_of(1.05 * 2048.0) };
    let chance = if square.level == 0 { 80 } else { 110 };
    let common = Common { level: square.level as i32, has_start, chance, cap: steepest - rules.river_gain / 4 };
    for z in square.inner(inset) {
        for first in layout.columns(inset).step_by(BLOCK).map(|x| IVec2::new(x, z)) {
            let run = nodes.run(first);
            let mut all = [Columns::default(); 9];
            let [ways, rises, smoothed, height, outflow, catchment, target, east, south] = &mut all;
            for column in 0..BLOCK {
                let node = run.at(column);
                let words =
                    words_of(rules, common, &node, Dice::at(salt, square.place(first + IVec2::X * column as i32)));
                ways[column] = words.ways;
                rises[column] = words.rises;
                smoothed[column] = words.smoothed;
                height[column] = words.height;
                outflow[column] = words.outflow;
                catchment[column] = node.catchment;
                target[column] = if node.is_wet() { node.height } else { node.target };
                east[column] = node.offset.x;
                south[column] = node.offset.y;
            }
            let arrays = [
                &mut *setting.ways,
                setting.rises,
                setting.smoothed,
                state.height,
                state.outflow,
                state.catchment,
                setting.target,
                spare.height,
                spare.outflow,
            ];
            for (array, columns) in arrays.into_iter().zip(&all) {
                array[layout.index(first)..][..BLOCK].copy_from_slice(columns);
            }
            if run.has_water() {
                spread_water(rules, nodes, first, setting, state);
            }
        }
    }
    link(simd, layout, inset, setting, state.outflow, spare);
}

/// Gives the sea in a run of nodes its beach, and the land round a lake its floor.
#[inline(never)]
fn spread_water(rules: &Rules, nodes: &Nodes, first: IVec2, setting: &mut Setting, state: &mut State) {
    let square = nodes.square;
    let layout = Layout::of(square);
    for at in (first.x.max(1)..(first.x + BLOCK as i32).min(square.side - 1)).map(|x| first.with_x(x)) {
        let node = nodes.get(at);
        let index = layout.index(at);
        if node.is_wet() && node.height == 0 {
            state.outflow[index] |= beach(rules, square, at) << RECEIVER_BITS;
        } else if node.is_wet() {
            for neighbour in (0..8).map(|direction| layout.neighbour(index, direction)) {
                setting.floor[neighbour] = setting.floor[neighbour].max(node.height + METRE / 2);
            }
        }
    }
}

/// A beach is the sea's flood plain. Smooth noise leaves some headlands without one.
fn beach(rules: &Rules, square: Square, at: IVec2) -> i32 {
    const PATCH_BITS: u32 = 7;
    if rules.beach >> square.level < CELL / 4 {
        return 0;
    }
    let place = square.place(at) << square.level;
    let within = place & ((1 << PATCH_BITS) - 1);
    let corner = |x: i32, z: i32| Dice::at(rules.beach_salt, (place >> PATCH_BITS) + IVec2::new(x, z)).share(0);
    let between = |a: i32, b: i32, t: i32| a + (((b - a) * t) >> PATCH_BITS);
    let [north, south] = [0, 1].map(|z| between(corner(0, z), corner(1, z), within.x));
    (rules.beach >> square.level) * smooth_step(60, 170, between(north, south, within.y)) / WHOLE
}

/// The distance to a neighbour.
#[inline(always)]
pub(super) fn distance<S: Simd>(
    simd: S,
    layout: Layout,
    distances: &[i32],
    index: usize,
    direction: usize,
) -> Lanes<S> {
    let holder = if direction < 4 { index } else { layout.neighbour(index, direction) };
    (read(simd, distances, holder) >> (direction as u32 % 4 * 8)) & 255
}

#[inline(always)]
pub(super) fn receivers<S: Simd>(simd: S, outflow: &[i32], index: usize) -> Lanes<S> {
    read(simd, outflow, index) & ((1 << RECEIVER_BITS) - 1)
}

/// Measures the distances, and closes one diagonal of each square so that rivers never cross. An inherited river's
/// stays open, or else the shorter. `spare` comes with the nodes' offsets.
#[simd]
fn link<S: Simd>(simd: S, layout: Layout, inset: i32, setting: &mut Setting, outflow: &[i32], spare: &mut State) {
    let State { height: offsets_x, outflow: offsets_z, catchment: is_falling } = spare;
    let groups =
        |inset: i32| layout.square.inner(inset).flat_map(move |z| layout.row(z, inset).step_by(Lanes::<S>::LEN));
    for index in groups(inset) {
        let mut distances = splat(simd, 0);
        for (direction, step) in STEPS[..4].iter().enumerate() {
            let neighbour = layout.neighbour(index, direction);
            let east = read(simd, offsets_x, neighbour) - read(simd, offsets_x, index) + step.x * OFFSET_CELL;
            let south = read(simd, offsets_z, neighbour) - read(simd, offsets_z, index) + step.y * OFFSET_CELL;
            distances |= (rough_length::<S>(east, south) >> 1).clamp(CELL / 4, 255) << (direction as u32 * 8);
        }
        write::<S>(distances, setting.distances, index);
    }
    // For the square to a node's south-east: -1 if the open diagonal is the one from that node.
    for index in groups(inset) {
        let east = layout.neighbour(index, 0);
        let south_east = layout.neighbour(index, 1);
        let south = layout.neighbour(index, 2);
        let has_falling = receivers(simd, outflow, index).simd_eq(1) | receivers(simd, outflow, south_east).simd_eq(5);
        let has_rising = receivers(simd, outflow, east).simd_eq(3) | receivers(simd, outflow, south).simd_eq(7);
        let falling = distance(simd, layout, setting.distances, index, 1);
        let is_shorter = falling.simd_lt(distance(simd, layout, setting.distances, east, 3));
        write::<S>((has_falling | is_shorter & !has_rising).select(splat(simd, -1), splat(simd, 0)), is_falling, index);
    }
    for index in groups(inset + 1) {
        let closed = !read(simd, is_falling, index) & 2
            | read(simd, is_falling, layout.neighbour(index, 4)) & 8
            | !read(simd, is_falling, layout.neighbour(index, 5)) & 32
            | read(simd, is_falling, layout.neighbour(index, 6)) & 128;
        write::<S>(read(simd, setting.ways, index) & !closed, setting.ways, index);
    }
}
