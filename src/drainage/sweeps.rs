//! Grows the land between a level's rivers, on lanes.
//!
//! In each sweep a node sums its donors' catchments, picks the lower neighbour that would leave it lowest, and drops to
//! that. It reads only the sweep before, and so depends on nodes no further off than there are sweeps. A node only
//! drops to above a neighbour that cannot rise, so nothing runs uphill.
//!
//! The slope is that of stream power at rest, k / 1000 x (catchment in km2)^(-3/8), eased into a cap for hillsides.

use std::ops::Range;

use fearless_simd::{Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::IVec2;

use super::{
    nodes::{Cover, METRE, NOWHERE, Node, Nodes, OFFSET_CELL, STEPS, Square, cell_area, opposite},
    numbers::{Chance, Dice, LOG_ONE, WHOLE, eased_least, exp, exps, log, log_of, log_sums, logs, smooth_step},
    rules::Rules,
};
use crate::field::{Lanes, level, rough_length, splat};

/// Distances count 64ths of a cell, and a rise across a cell 64ths of a model metre. Their product is a height.
const CELL: i32 = 64;
/// The height of land that no sweep has reached.
const UNREACHED: i32 = 1 << 30;
/// The least that a node lies above its receiver. The bits below it carry a direction while the lowest is sought.
const LEAST_FALL: i32 = 8;
/// The logarithm of the rise across a finest cell, at a steepness of 1 and a catchment of one such cell.
const UNIT_RISE: i32 = log_of(27.07);
/// Under a guide's heights, the steepness where no climb is left.
const LEAST_STEEPNESS: i32 = log_of(20.0);
/// The widest lanes. Rows are padded to whole groups of them.
const GROUP: usize = 16;

/// How long a level is worked on. Any count is fixed, since going on until done would make seams.
#[derive(Clone, Copy)]
pub(super) struct Passes {
    pub sweeps: i32,
    /// Passes that count catchments afresh, with the receivers as they have ended.
    pub recounts: i32,
    /// The most cells that a new node's catchment counts.
    pub most_cells: i32,
    /// Whether the nodes start at their own heights, as those of the root do.
    pub has_start: bool,
}

impl Passes {
    /// How far the result depends on other nodes.
    pub fn reach(self) -> i32 {
        self.sweeps + self.recounts + 1
    }
}

/// What stays the same through the sweeps, a number for each node.
struct Setting<T> {
    /// To the east, south-east, south and south-west. The other four are the neighbours' own.
    distances: [T; 4],
    /// A bit for each neighbour that it may drain to.
    ways: T,
    /// The catchment that it has inherited, or 0.
    inherited: T,
    /// Logarithms: of the steepness, of what chance and flood plains make of a slope, of the steepest rise across a
    /// cell, and of a flood plain's width where one finest cell drains.
    steepness: T,
    chance: T,
    cap: T,
    plain_gain: T,
    /// It stays above this, so that a lake beside it does not spill.
    floor: T,
    target: T,
    /// The parents' smoothed height, and the share of the way that it is drawn there.
    smoothed: T,
    rounding: T,
}

/// What each sweep makes anew.
struct State<T> {
    height: T,
    catchment: T,
    receiver: T,
    /// How much further its flood plain reaches.
    plain: T,
}

/// Where a node's numbers lie in their arrays.
#[derive(Clone, Copy)]
struct Layout {
    square: Square,
    stride: usize,
}

impl Layout {
    /// With a row to spare before and after, for the lanes that overhang.
    fn length(&self) -> usize {
        (self.square.side as usize + 3) * self.stride
    }

    #[inline(always)]
    fn index(&self, at: IVec2) -> usize {
        (at.y + 1) as usize * self.stride + at.x as usize
    }

    #[inline(always)]
    fn neighbour(&self, index: usize, direction: usize) -> usize {
        index.wrapping_add_signed(STEPS[direction].y as isize * self.stride as isize + STEPS[direction].x as isize)
    }

    /// The indices of one row that lie `inset` from the edge, from the start of a group.
    #[inline(always)]
    fn row(&self, z: i32, inset: i32) -> Range<usize> {
        self.index(IVec2::new(inset, z)) / GROUP * GROUP..self.index(IVec2::new(self.square.side - inset, z))
    }
}

#[inline(always)]
fn read<S: Simd>(simd: S, numbers: &[i32], first: usize) -> Lanes<S> {
    Lanes::<S>::from_slice(simd, &numbers[first..first + Lanes::<S>::LEN])
}

#[inline(always)]
fn write<S: Simd>(lanes: Lanes<S>, numbers: &mut [i32], first: usize) {
    lanes.store_slice(&mut numbers[first..first + Lanes::<S>::LEN]);
}

/// Settles the nodes that lie [`Passes::reach`] further in than `inset`, from which on they must be sound.
pub(super) fn settle(rules: &Rules, nodes: &mut Nodes, inset: i32, passes: Passes) {
    if nodes.all.iter().all(|node| node.is_wet() || node.catchment == 0) {
        return;
    }
    dispatch!(level(), simd => run(simd, rules, nodes, inset, passes));
}

#[simd]
fn run<S: Simd>(simd: S, rules: &Rules, nodes: &mut Nodes, inset: i32, passes: Passes) {
    const ARRAYS: usize = 22;
    let square = nodes.square;
    let layout = Layout { square, stride: (square.side as usize).next_multiple_of(GROUP) };
    // One allocation, which starts on a cache line.
    let mut room = vec![0; ARRAYS * layout.length() + GROUP];
    let start = room.as_ptr().align_offset(GROUP * size_of::<i32>()).min(GROUP);
    let mut arrays = room[start..].chunks_exact_mut(layout.length());
    let mut next = || arrays.next().expect("there is room for each");
    let mut setting = Setting {
        distances: std::array::from_fn(|_| next()),
        ways: next(),
        inherited: next(),
        steepness: next(),
        chance: next(),
        cap: next(),
        plain_gain: next(),
        floor: next(),
        target: next(),
        smoothed: next(),
        rounding: next(),
    };
    let [mut state, mut fresh] =
        [(); 2].map(|()| State { height: next(), catchment: next(), receiver: next(), plain: next() });

    // The second state is not in use yet, and holds the offsets meanwhile.
    spread(rules, nodes, layout, inset, passes, &mut setting, &mut state, [&mut *fresh.height, &mut *fresh.plain]);
    link(simd, layout, inset, &mut setting, state.receiver, [&*fresh.height, &*fresh.plain], fresh.catchment);
    fresh.height.copy_from_slice(state.height);
    fresh.catchment.copy_from_slice(state.catchment);
    fresh.receiver.copy_from_slice(state.receiver);
    fresh.plain.copy_from_slice(state.plain);

    let is_rounded = setting.rounding.iter().any(|&share| share > 0);
    for sweep_number in 1..=passes.sweeps {
        let sweep = Sweep { rules, layout, setting: &setting, before: &state, inset: inset + 1 + sweep_number };
        match (rules.follows_heights, is_rounded) {
            (true, true) => sweep_all::<S, true, true>(simd, &sweep, &mut fresh),
            (true, false) => sweep_all::<S, true, false>(simd, &sweep, &mut fresh),
            (false, true) => sweep_all::<S, false, true>(simd, &sweep, &mut fresh),
            (false, false) => sweep_all::<S, false, false>(simd, &sweep, &mut fresh),
        }
        std::mem::swap(&mut state, &mut fresh);
        if passes.has_start && sweep_number == passes.sweeps / 2 {
            // Basins that are too deep to spill keep their floors.
            for ((height, &receiver), &target) in state.height.iter_mut().zip(&*state.receiver).zip(&*setting.target) {
                if receiver == i32::from(NOWHERE) {
                    *height = (*height).min(target.max(0));
                }
            }
        }
    }

    // Counting down from the most, and not up from nothing, never leaves a node with more than its receiver. So no
    // stream that has started runs dry.
    let most = passes.most_cells * cell_area(square.level);
    state.catchment.fill(most);
    for recount in 1..=passes.recounts {
        let inset = inset + 1 + passes.sweeps + recount;
        for z in square.inner(inset) {
            for index in layout.row(z, inset).step_by(Lanes::<S>::LEN) {
                write::<S>(gathered(simd, layout, &state, index).min(most), fresh.catchment, index);
            }
        }
        std::mem::swap(&mut state.catchment, &mut fresh.catchment);
    }
    take_results(rules, nodes, layout, inset + passes.reach(), &state);
}

/// Puts each node's numbers in the arrays.
#[expect(clippy::too_many_arguments)]
#[inline(always)]
fn spread(
    rules: &Rules,
    nodes: &Nodes,
    layout: Layout,
    inset: i32,
    passes: Passes,
    setting: &mut Setting<&mut [i32]>,
    state: &mut State<&mut [i32]>,
    offsets: [&mut [i32]; 2],
) {
    let square = nodes.square;
    let level = square.level as i32;
    let salt = rules.salt(Chance::Slope, square.level);
    let steepest = if rules.follows_heights { log_of(1.5 * 2048.0) } else { log_of(0.98 * 2048.0) };
    let cap = steepest + level * LOG_ONE - rules.river_gain / 4;
    let [offsets_x, offsets_z] = offsets;
    for z in square.inner(inset) {
        for x in square.inner(inset) {
            let at = IVec2::new(x, z);
            let node = &nodes[at];
            let index = layout.index(at);
            let is_new = !node.is_inherited && !node.is_wet();
            let [alpine, rolling] = rules.styles(node);
            let flatness = i32::from(node.flatness);
            // A new node's slope varies by 40%, and on a flood plain is a tenth. A river's is seldom lowered again.
            let chance = Dice::at(salt, square.place(at)).within(0, 150) - 30 - flatness * flatness / 77;
            setting.chance[index] = if is_new { chance } else { log_of(1.35) };
            setting.steepness[index] = i32::from(node.steepness) + rules.river_gain / 2;
            setting.cap[index] = cap + alpine * 2 / 3;
            setting.plain_gain[index] = plain_gain(rules, node, square.level, alpine);
            setting.inherited[index] = if node.is_inherited { node.catchment } else { 0 };
            setting.target[index] = if node.is_wet() { node.height } else { node.target };
            setting.smoothed[index] = node.height;
            setting.rounding[index] = if is_new && level < 2 { rolling * 238 / WHOLE } else { 0 };
            setting.ways[index] = match (node.is_wet(), node.is_inherited) {
                (true, _) => 0,
                (false, true) => 1 << node.receiver,
                (false, false) => 255,
            };
            state.height[index] = if is_new && !passes.has_start { UNREACHED } else { node.height };
            state.catchment[index] = node.catchment;
            state.receiver[index] = node.receiver.into();
            offsets_x[index] = node.offset[0].into();
            offsets_z[index] = node.offset[1].into();
            if node.is_inherited && !node.is_wet() {
                state.plain[index] = exp(log(node.catchment) / 2 + setting.plain_gain[index]);
            } else if node.is_wet() && node.height == 0 {
                state.plain[index] = beach(rules, square, at);
            } else if node.is_wet() && x > 0 && x + 1 < square.side {
                for neighbour in (0..8).map(|direction| layout.neighbour(index, direction)) {
                    setting.floor[neighbour] = setting.floor[neighbour].max(node.height + METRE / 2);
                }
            }
        }
    }
}

/// A flood plain is 3.6 / (k + 60) of the root of its catchment wide. On coarse levels an alpine trough is wider still.
#[inline(always)]
fn plain_gain(rules: &Rules, node: &Node, level: u32, alpine: i32) -> i32 {
    let steepness = if rules.follows_heights { 50 } else { exp(node.steepness.into()) };
    let trough = if level >= 2 { alpine * 2 } else { 0 };
    log_of(3.6 * CELL as f64) - log(steepness + 60) - level as i32 * LOG_ONE + trough
}

/// A beach is the sea's flood plain. Smooth noise leaves some headlands without one.
fn beach(rules: &Rules, square: Square, at: IVec2) -> i32 {
    const PATCH_BITS: u32 = 7;
    if rules.beach >> square.level < CELL / 4 {
        return 0;
    }
    let place = square.place(at) << square.level;
    let within = (place & ((1 << PATCH_BITS) - 1)).as_ivec2();
    let salt = rules.salt(Chance::Beach, 0);
    let corner = |x: i64, z: i64| Dice::at(salt, (place >> PATCH_BITS) + glam::I64Vec2::new(x, z)).share(0);
    let between = |a: i32, b: i32, t: i32| a + (((b - a) * t) >> PATCH_BITS);
    let [north, south] = [0, 1].map(|z| between(corner(0, z), corner(1, z), within.x));
    (rules.beach >> square.level) * smooth_step(60, 170, between(north, south, within.y)) / WHOLE
}

/// Measures the distances, and closes one diagonal of each square so that rivers never cross. An inherited river's
/// stays open, or else the shorter.
#[simd]
fn link<S: Simd>(
    simd: S,
    layout: Layout,
    inset: i32,
    setting: &mut Setting<&mut [i32]>,
    receivers: &[i32],
    [offsets_x, offsets_z]: [&[i32]; 2],
    is_falling: &mut [i32],
) {
    let groups =
        |inset: i32| layout.square.inner(inset).flat_map(move |z| layout.row(z, inset).step_by(Lanes::<S>::LEN));
    for index in groups(inset) {
        for (direction, distances) in setting.distances.iter_mut().enumerate() {
            let neighbour = layout.neighbour(index, direction);
            let step = STEPS[direction] * OFFSET_CELL;
            let east = read(simd, offsets_x, neighbour) - read(simd, offsets_x, index) + step.x;
            let south = read(simd, offsets_z, neighbour) - read(simd, offsets_z, index) + step.y;
            write::<S>((rough_length::<S>(east, south) >> 1).max(CELL / 8), distances, index);
        }
    }
    // For the square to a node's south-east: -1 if the open diagonal is the one from that node.
    for index in groups(inset) {
        let [east, south_east, south] = [0, 1, 2].map(|direction| layout.neighbour(index, direction));
        let has_falling = read(simd, receivers, index).simd_eq(1) | read(simd, receivers, south_east).simd_eq(5);
        let has_rising = read(simd, receivers, east).simd_eq(3) | read(simd, receivers, south).simd_eq(7);
        let is_shorter = read(simd, setting.distances[1], index).simd_lt(read(simd, setting.distances[3], east));
        write::<S>((has_falling | is_shorter & !has_rising).select(splat(simd, -1), splat(simd, 0)), is_falling, index);
    }
    for index in groups(inset + 1) {
        let [west, north_west, north] = [4, 5, 6].map(|direction| layout.neighbour(index, direction));
        let diagonals = read(simd, is_falling, index) & 2
            | !read(simd, is_falling, west) & 8
            | read(simd, is_falling, north_west) & 32
            | !read(simd, is_falling, north) & 128;
        write::<S>(read(simd, setting.ways, index) & (diagonals | 0b0101_0101), setting.ways, index);
    }
}

/// The nodes' own cells and their donors' catchments.
#[inline(always)]
fn gathered<S: Simd>(simd: S, layout: Layout, state: &State<&mut [i32]>, index: usize) -> Lanes<S> {
    let mut sum = splat(simd, cell_area(layout.square.level));
    for direction in 0..8 {
        let neighbour = layout.neighbour(index, direction);
        let drains_here = read(simd, state.receiver, neighbour).simd_eq(opposite(direction) as i32);
        sum = drains_here.select(sum + read(simd, state.catchment, neighbour), sum);
    }
    sum
}

struct Sweep<'a> {
    rules: &'a Rules,
    layout: Layout,
    setting: &'a Setting<&'a mut [i32]>,
    before: &'a State<&'a mut [i32]>,
    inset: i32,
}

#[simd]
fn sweep_all<S: Simd, const GUIDED: bool, const ROUNDED: bool>(simd: S, sweep: &Sweep, after: &mut State<&mut [i32]>) {
    let &Sweep { layout, setting, before, inset, .. } = sweep;
    for z in layout.square.inner(inset) {
        for index in layout.row(z, inset).step_by(Lanes::<S>::LEN) {
            let ways = read(simd, setting.ways, index);
            if ways.simd_eq(0).all_true() {
                continue;
            }
            let height = read(simd, before.height, index);
            let inherited = read(simd, setting.inherited, index);
            let is_inherited = inherited.simd_gt(0);
            let catchment = is_inherited.select(inherited, gathered(simd, layout, before, index).min(1 << 27));
            let log_catchment = logs::<S>(catchment);
            let own_plain = exps::<S>((log_catchment >> 1) + read(simd, setting.plain_gain, index));
            // A neighbour that it may not drain to is out of reach.
            let mut heights = [height; 8];
            for (direction, height) in heights.iter_mut().enumerate() {
                let neighbour = read(simd, before.height, layout.neighbour(index, direction));
                *height = (ways & (1 << direction)).simd_ne(0).select(neighbour, splat(simd, UNREACHED));
            }
            let rise = sweep.rise::<S, GUIDED>(simd, index, log_catchment, &heights);

            let mut best = splat(simd, i32::MAX);
            let mut plain = splat(simd, 0);
            let mut below = height;
            for (direction, neighbour_height) in heights.into_iter().enumerate() {
                let neighbour = layout.neighbour(index, direction);
                let distance =
                    read(simd, setting.distances[direction % 4], if direction < 4 { index } else { neighbour });
                let plain_left = read(simd, before.plain, neighbour) - distance;
                // What lies on a larger river's flood plain climbs by a 16th.
                let climbed = (own_plain - plain_left).clamp(distance >> 4, distance);
                let reached = (neighbour_height + rise * climbed) & -LEAST_FALL | direction as i32;
                let is_better = neighbour_height.simd_lt(height) & reached.simd_lt(best);
                best = is_better.select(reached, best);
                plain = is_better.select(plain_left, plain);
                if ROUNDED {
                    below = is_better.select(neighbour_height, below);
                }
            }
            let has_receiver = best.simd_ne(i32::MAX);
            let mut reached = (best & -LEAST_FALL) + LEAST_FALL;
            if ROUNDED {
                // Rolling land hugs its parents' smooth surface, but stays above its receiver.
                let pull = ((read(simd, setting.smoothed, index) - reached) >> 8) * read(simd, setting.rounding, index);
                reached = (reached + pull).max(below + ((reached - below) >> 5) + 1);
            }
            let reached = is_inherited.select(reached, reached.max(read(simd, setting.floor, index)));
            let receiver = has_receiver.select(best & (LEAST_FALL - 1), read(simd, before.receiver, index));
            let plain = has_receiver.select(plain.max(own_plain), read(simd, before.plain, index));
            write::<S>(has_receiver.select(height.min(reached), height), after.height, index);
            write::<S>(catchment, after.catchment, index);
            write::<S>(receiver, after.receiver, index);
            write::<S>(plain, after.plain, index);
        }
    }
}

impl Sweep<'_> {
    /// How far a group's land rises across a cell.
    #[inline(always)]
    fn rise<S: Simd, const GUIDED: bool>(
        &self,
        simd: S,
        index: usize,
        log_catchment: Lanes<S>,
        heights: &[Lanes<S>; 8],
    ) -> Lanes<S> {
        let level = self.layout.square.level as i32 * LOG_ONE;
        let mut steepness = read(simd, self.setting.steepness, index);
        let mut climb = splat(simd, 0);
        if GUIDED {
            // The steepness follows the climb that is left, from the lowest neighbour to the target.
            let mut lowest = heights[0];
            for &height in &heights[1..] {
                lowest = lowest.min(height);
            }
            climb = logs::<S>((read(simd, self.setting.target, index) - lowest).max(1)) - log(METRE);
            steepness = log_sums::<S>(climb + self.rules.climb_gain, splat(simd, LEAST_STEEPNESS));
        }
        let river = steepness + (UNIT_RISE + level) - ((log_catchment * 3) >> 3);
        // The cap is k / (k + 130) of the steepest.
        let hillside =
            read(simd, self.setting.cap, index) + steepness - log_sums::<S>(steepness, splat(simd, log_of(130.0)));
        let mut rise = eased_least::<S>(river, hillside) + read(simd, self.setting.chance, index);
        if GUIDED {
            // One step must not overshoot the target by much.
            let longest_step = log_sums::<S>(climb, splat(simd, log_of(2.56) + level)) + log(CELL);
            rise = eased_least::<S>(rise, longest_step);
        }
        exps::<S>(rise)
    }
}

#[inline(always)]
fn take_results(rules: &Rules, nodes: &mut Nodes, layout: Layout, inset: i32, state: &State<&mut [i32]>) {
    for z in layout.square.inner(inset) {
        for x in layout.square.inner(inset) {
            let index = layout.index(IVec2::new(x, z));
            let node = &mut nodes[IVec2::new(x, z)];
            // A flood plain counts from half a cell wide, and in full from one and a half.
            let flatness = (state.plain[index] * (WHOLE / CELL) - WHOLE / 2).clamp(0, 255);
            node.flatness = node.flatness.max(flatness as u8);
            if node.is_wet() {
                continue;
            }
            if state.height[index] == UNREACHED {
                // A flat that has only just risen from the sea can be wider than the sweeps reach.
                node.cover = Cover::Lake;
                continue;
            }
            node.height = state.height[index];
            node.receiver = state.receiver[index] as u8;
            if !node.is_inherited {
                node.catchment = state.catchment[index];
            }
            if rules.follows_heights {
                let climb = log(node.target - node.height) - log(METRE) + rules.climb_gain;
                node.steepness = log(exp(climb) + exp(LEAST_STEEPNESS)) as i16;
            }
        }
    }
}
