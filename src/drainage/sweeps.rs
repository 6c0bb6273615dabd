//! Grows the land between a level's rivers, on lanes.
//!
//! In each sweep a node sums its donors' catchments, picks the lower neighbour that would leave it lowest, and drops to
//! that. It reads only the sweep before, and so depends on nodes no further off than there are sweeps. A node only
//! drops to above a neighbour that cannot rise, so nothing runs uphill.

use fearless_simd::{Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::IVec2;

use super::{
    nodes::{Cover, METRE, NOWHERE, Node, Nodes, STEPS, cell_area, opposite},
    numbers::{BLOCK, LOG_ONE, WHOLE, columns_at, eased_least, exp, exps, log, log_of, log_sums, logs},
    rules::Rules,
    slopes::{
        CELL, HALF_CAP_STEEPNESS, INHERITED, Layout, RECEIVER_BITS, Setting, State, UNREACHED, distance, read,
        receivers, spread, write,
    },
    stamped::Intrusions,
};
use crate::field::{Lanes, level, splat};

/// The least that a node lies above its receiver. The bits below it carry a direction while the lowest is sought.
const LEAST_FALL: i32 = 8;
/// Under a guide's heights, the steepness where no climb is left.
const LEAST_STEEPNESS: i32 = log_of(20.0);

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

/// Settles the nodes that lie [`Passes::reach`] further in than `inset`, from which on they must be sound.
pub(super) fn settle(rules: &Rules, nodes: &mut Nodes, stamped: &Intrusions, inset: i32, passes: Passes) {
    dispatch!(level(), simd => run(simd, rules, nodes, stamped, inset, passes));
}

#[inline(always)]
fn run<S: Simd>(simd: S, rules: &Rules, nodes: &mut Nodes, stamped: &Intrusions, inset: i32, passes: Passes) {
    const ARRAYS: usize = 12;
    let layout = Layout::of(nodes.square);
    // One allocation, which starts on a cache line.
    let mut room = vec![0; ARRAYS * layout.length() + BLOCK];
    let start = room.as_ptr().align_offset(BLOCK * size_of::<i32>()).min(BLOCK);
    let mut arrays = room[start..].chunks_exact_mut(layout.length());
    let mut next = || arrays.next().expect("there is room for each");
    let mut setting =
        Setting { distances: next(), ways: next(), rises: next(), floor: next(), target: next(), smoothed: next() };
    let [mut state, mut fresh] = [(); 2].map(|()| State { height: next(), catchment: next(), outflow: next() });
    spread(simd, rules, nodes, inset, passes.has_start, &mut setting, &mut state, &mut fresh);
    close_ways_into_stamps(layout, stamped, setting.ways);

    let is_rounded = layout.square.level < 2 && setting.smoothed.iter().fold(0, |all, word| all | word) & 255 != 0;
    for number in 1..=passes.sweeps {
        let sweep = Sweep { rules, layout, setting: &setting, before: &state, inset: inset + 1 + number };
        match (rules.follows_heights, is_rounded) {
            (true, true) => sweep_all::<S, true, true>(simd, &sweep, &mut fresh),
            (true, false) => sweep_all::<S, true, false>(simd, &sweep, &mut fresh),
            (false, true) => sweep_all::<S, false, true>(simd, &sweep, &mut fresh),
            (false, false) => sweep_all::<S, false, false>(simd, &sweep, &mut fresh),
        }
        std::mem::swap(&mut state, &mut fresh);
        if passes.has_start && number == passes.sweeps / 2 {
            // Basins that are too deep to spill keep their floors.
            for ((height, &outflow), &target) in state.height.iter_mut().zip(&*state.outflow).zip(&*setting.target) {
                let is_sink = outflow & ((1 << RECEIVER_BITS) - 1) == NOWHERE;
                *height = if is_sink { (*height).min(target.max(0)) } else { *height };
            }
        }
    }

    // Counting down from the most, and not up from nothing, never leaves a node with more than its receiver. So no
    // stream that has started runs dry.
    let most = passes.most_cells * cell_area(layout.square.level);
    state.catchment.fill(most);
    for number in 1..=passes.recounts {
        recount(simd, layout, inset + 1 + passes.sweeps + number, most, &state, fresh.catchment);
        std::mem::swap(&mut state.catchment, &mut fresh.catchment);
    }
    take_results(simd, rules, nodes, inset + passes.reach(), &state);
}

#[inline(never)]
fn close_ways_into_stamps(layout: Layout, stamped: &Intrusions, all_ways: &mut [i32]) {
    let square = layout.square;
    for at in (!stamped.is_empty()).then(|| square.within(1)).into_iter().flatten() {
        let ways = &mut all_ways[layout.index(at)];
        for (direction, step) in STEPS.into_iter().enumerate() {
            let leads_in = stamped.at(square, at + step) > stamped.at(square, at) && *ways & INHERITED == 0;
            *ways &= !(i32::from(leads_in) << direction);
        }
    }
}

/// The nodes' own cells and their donors' catchments.
#[inline(always)]
fn gathered<S: Simd>(simd: S, layout: Layout, catchments: &[i32], outflow: &[i32], index: usize) -> Lanes<S> {
    let mut sum = splat(simd, cell_area(layout.square.level));
    for direction in 0..8 {
        let neighbour = layout.neighbour(index, direction);
        let drains_here = receivers(simd, outflow, neighbour).simd_eq(opposite(direction) as i32);
        sum = drains_here.select(sum + read(simd, catchments, neighbour), sum);
    }
    sum
}

#[simd]
fn recount<S: Simd>(simd: S, layout: Layout, inset: i32, most: i32, state: &State, counts: &mut [i32]) {
    let [catchments, outflow] = [&state.catchment[..layout.length()], &state.outflow[..layout.length()]];
    for z in layout.square.inner(inset) {
        for index in layout.row(z, inset).step_by(Lanes::<S>::LEN) {
            write::<S>(gathered(simd, layout, catchments, outflow, index).min(most), counts, index);
        }
    }
}

struct Sweep<'a> {
    rules: &'a Rules,
    layout: Layout,
    setting: &'a Setting<'a>,
    before: &'a State<'a>,
    inset: i32,
}

#[simd]
fn sweep_all<S: Simd, const GUIDED: bool, const ROUNDED: bool>(simd: S, sweep: &Sweep, after: &mut State) {
    let &Sweep { layout, setting, before, inset, .. } = sweep;
    // All of one length, so that a place is checked against it once.
    let [all_heights, catchments, outflow, distances, all_ways, floors] =
        [&*before.height, before.catchment, before.outflow, setting.distances, setting.ways, setting.floor]
            .map(|array| &array[..layout.length()]);
    for z in layout.square.inner(inset) {
        for index in layout.row(z, inset).step_by(Lanes::<S>::LEN) {
            let ways = read(simd, all_ways, index);
            let height = read(simd, all_heights, index);
            let own_outflow = read(simd, outflow, index);
            if (ways & 255).simd_eq(0).all_true() {
                write::<S>(height, after.height, index);
                write::<S>(read(simd, catchments, index), after.catchment, index);
                write::<S>(own_outflow, after.outflow, index);
                continue;
            }
            let is_inherited = (ways & INHERITED).simd_ne(0);
            let counted = gathered(simd, layout, catchments, outflow, index).min(1 << 27);
            let catchment = is_inherited.select(read(simd, catchments, index), counted);
            let log_catchment = logs::<S>(catchment);
            let own_plain = exps::<S>((log_catchment >> 1) + (ways >> 16));
            // A neighbour that it may not drain to is out of reach.
            let mut heights = [height; 8];
            for (direction, height) in heights.iter_mut().enumerate() {
                let neighbour = read(simd, all_heights, layout.neighbour(index, direction));
                *height = (ways & (1 << direction)).simd_ne(0).select(neighbour, splat(simd, UNREACHED));
            }
            let rise = sweep.rise::<S, GUIDED>(simd, index, log_catchment, &heights);

            let mut best = splat(simd, i32::MAX);
            let mut plain = splat(simd, 0);
            let mut below = height;
            for (direction, neighbour_height) in heights.into_iter().enumerate() {
                let distance = distance(simd, layout, distances, index, direction);
                let plain_left = (read(simd, outflow, layout.neighbour(index, direction)) >> RECEIVER_BITS) - distance;
                // What lies on a larger river's flood plain climbs by a 16th.
                let climbed = (own_plain - plain_left).max(distance >> 4).min(distance);
                let reached = (neighbour_height + rise * climbed) & -LEAST_FALL | direction as i32;
                let reached = neighbour_height.simd_lt(height).select(reached, splat(simd, i32::MAX));
                let is_better = reached.simd_lt(best);
                best = best.min(reached);
                plain = is_better.select(plain_left, plain);
                if ROUNDED {
                    below = is_better.select(neighbour_height, below);
                }
            }
            let has_receiver = best.simd_ne(i32::MAX);
            let mut reached = (best & -LEAST_FALL) + LEAST_FALL;
            if ROUNDED {
                // Rolling land hugs its parents' smooth surface, but stays above its receiver.
                let smoothed = read(simd, setting.smoothed, index);
                let pull = ((smoothed - reached) >> 8) * (smoothed & 255);
                reached = (reached + pull).max(below + ((reached - below) >> 5) + 1);
            }
            let reached = is_inherited.select(reached, reached.max(read(simd, floors, index)));
            let new_outflow = plain.max(own_plain) << RECEIVER_BITS | best & (LEAST_FALL - 1);
            write::<S>(has_receiver.select(height.min(reached), height), after.height, index);
            write::<S>(catchment, after.catchment, index);
            write::<S>(has_receiver.select(new_outflow, own_outflow), after.outflow, index);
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
        let rises = read(simd, self.setting.rises, index);
        let river = ((rises << 16) >> 16) - ((log_catchment * 7) >> 4);
        let hillside = rises >> 16;
        if !GUIDED {
            return exps::<S>(eased_least::<S>(river, hillside));
        }
        // The steepness follows the climb that is left, from the lowest neighbour to the target.
        let mut lowest = heights[0];
        for &height in &heights[1..] {
            lowest = lowest.min(height);
        }
        let climb = logs::<S>((read(simd, self.setting.target, index) - lowest).max(1)) - log(METRE);
        let steepness = log_sums::<S>(climb + self.rules.climb_gain, splat(simd, LEAST_STEEPNESS));
        let cap_share = steepness - log_sums::<S>(steepness, splat(simd, log(HALF_CAP_STEEPNESS)));
        // One step must not overshoot the target by more than a gentle slope would.
        let gentle = splat(simd, log_of(2.56) + self.layout.square.level as i32 * LOG_ONE);
        let longest_step = log_sums::<S>(climb, gentle) + log(CELL);
        exps::<S>(eased_least::<S>(eased_least::<S>(river + steepness, hillside + cap_share), longest_step))
    }
}

#[simd]
fn take_results<S: Simd>(_: S, rules: &Rules, nodes: &mut Nodes, inset: i32, state: &State) {
    let layout = Layout::of(nodes.square);
    for z in layout.square.inner(inset) {
        for first in layout.square.inner(inset).step_by(BLOCK).map(|x| IVec2::new(x, z)) {
            let heights = columns_at(state.height, layout.index(first));
            let catchments = columns_at(state.catchment, layout.index(first));
            let outflows = columns_at(state.outflow, layout.index(first));
            let mut run = nodes.run(first);
            for column in 0..BLOCK {
                run.set(column, settled(rules, run.at(column), heights[column], catchments[column], outflows[column]));
            }
            nodes.set_run(first, &run);
        }
    }
}

#[inline(always)]
fn settled(rules: &Rules, node: Node, height: i32, catchment: i32, outflow: i32) -> Node {
    // A flood plain counts from half a cell wide, and in full from one and a half.
    let flatness = ((outflow >> RECEIVER_BITS).clamp(0, 2 * CELL) * (WHOLE / CELL) - WHOLE / 2).min(255);
    // A flat that has only just risen from the sea can be wider than the sweeps reach. It stays water.
    let is_unreached = height == UNREACHED;
    let height = if is_unreached { node.height } else { height };
    let climb = log(node.target.wrapping_sub(height)) - log(METRE) + rules.climb_gain;
    Node {
        height,
        catchment: if node.is_inherited { node.catchment } else { catchment },
        receiver: outflow & ((1 << RECEIVER_BITS) - 1),
        steepness: if rules.follows_heights { log(exp(climb) + exp(LEAST_STEEPNESS)) } else { node.steepness },
        cover: if is_unreached { Cover::Lake } else { node.cover },
        flatness: node.flatness.max(flatness),
        ..node
    }
}
