//! A lake is a reach made level: the nodes upstream of a seed are lowered to it. Finer land regrows from that shore,
//! so no dam is needed.

use glam::IVec2;

use super::{
    nodes::{Cover, METRE, NOWHERE, Node, Nodes, SHORE_CELL, STEPS, cell_area},
    numbers::{Chance, Dice, exp},
    rules::Rules,
    stamped::Intrusions,
};

/// A lake reaches at most this many nodes upstream, or this many of the root's in a closed basin.
const LONGEST: i32 = 10;
const LONGEST_IN_BASIN: i32 = 4;
/// Each block of nodes may have one, on the largest river in a small square of it.
const BLOCK: i32 = 36;
const SQUARE: i32 = 8;
/// The fewest cells that drain into one.
const LEAST_CELLS: i32 = 40;
/// Lakes depend on nodes up to this far away.
pub(super) const LAKE_REACH: i32 = LONGEST + SQUARE + 2;

/// A node of a lake, and the most that the lake lowers the land by.
#[derive(Clone, Copy)]
struct Front {
    at: IVec2,
    depth: i32,
}

/// Fills the basins that the root has left closed.
pub(super) fn fill_sinks(nodes: &mut Nodes) {
    let level = nodes.square.level;
    let sinks =
        nodes.square.within(2).filter(|&at| nodes.get(at).receiver == NOWHERE && nodes.get(at).cover != Cover::Sea);
    let fronts = sinks.map(|at| Front { at, depth: (METRE << level.min(5)) * 2 }).collect();
    flood(nodes, fronts, LONGEST_IN_BASIN, &Intrusions::default());
}

/// Makes lakes along rivers. Where the guide gives no heights, the sea also drowns its valleys.
pub(super) fn dam_rivers(rules: &Rules, nodes: &mut Nodes, stamped: &Intrusions) {
    let square = nodes.square;
    let depth = |steepness: i32, share: i32| (steepness.min(220) * share * (METRE / 256) / 8) << square.level;
    let block_of = |place: IVec2| (place + BLOCK / 2).div_euclid(IVec2::splat(BLOCK));
    let [first, last] = [IVec2::ZERO, IVec2::splat(square.side)].map(|at| block_of(square.place(at)));
    let blocks = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z)));
    let seed = |block: IVec2| {
        let dice = Dice::at(rules.salt(Chance::Lake, square.level), block);
        // The origin has the first, so that an island gets one.
        let roll = if block == IVec2::ZERO { 0 } else { dice.share(0) };
        let wander = IVec2::new(dice.within(1, SQUARE - 2), dice.within(2, SQUARE - 2));
        let corner = block * BLOCK - square.place(IVec2::ZERO) + wander - SQUARE / 2;
        if roll >= rules.lakes || corner.min_element() < 2 || corner.max_element() + SQUARE > square.side - 2 {
            return None;
        }
        let candidates = (0..SQUARE * SQUARE).map(|index| corner + IVec2::new(index % SQUARE, index / SQUARE));
        let inland = candidates.filter(|&at| !nodes.get(at).is_wet() && nodes.get(at).height > 10 * METRE);
        let at = inland.max_by_key(|&at| nodes.get(at).catchment)?;
        let is_fed = nodes.get(at).catchment >= LEAST_CELLS * cell_area(square.level) || block == IVec2::ZERO;
        let steepness = exp(nodes.get(at).steepness);
        let steepness = if rules.follows_heights { steepness.max(120) } else { steepness };
        is_fed.then(|| Front { at, depth: depth(steepness, 170 + dice.within(3, 70)) })
    };
    let mut fronts: Vec<Front> = blocks.filter_map(seed).collect();
    if !rules.follows_heights {
        let sea = square.within(2).filter(|&at| nodes.get(at).cover == Cover::Sea);
        fronts.extend(sea.map(|at| Front { at, depth: depth(exp(nodes.get(at).steepness), 115) }));
    }
    flood(nodes, fronts, LONGEST, stamped);
}

/// Grows lakes upstream by up to `longest` nodes, but not into stamps.
fn flood(nodes: &mut Nodes, mut fronts: Vec<Front>, longest: i32, stamped: &Intrusions) {
    let square = nodes.square;
    fronts.retain(|front| stamped.at(square, front.at) == 0.0);
    let heights: Vec<i32> = square.within(0).map(|at| nodes.get(at).height).collect();
    for &Front { at, .. } in &fronts {
        if !nodes.get(at).is_wet() {
            nodes.set(at, Node { cover: Cover::Lake, shore: SHORE_CELL / 3, ..nodes.get(at) });
        }
    }
    for step in 1..=longest {
        let mut next = Vec::new();
        for Front { at, depth } in fronts {
            let level = nodes.get(at).height;
            // It grows shallower upstream, by 1 - (step / longest)^2.
            let reach = depth - depth / (longest * longest) * step * step;
            for neighbour in STEPS.map(|step| at + step) {
                let node = nodes.get(neighbour);
                if node.is_wet() || stamped.at(square, neighbour) > 0.0 {
                    continue;
                }
                let is_held = || step == 1 || STEPS.iter().all(|step| heights[square.index(neighbour + step)] >= level);
                // What is left of the depth, over the rise of a hillside across one cell, is the distance to the shore.
                let room = reach - (node.height - level);
                let inside = (room / ((METRE * 12 / SHORE_CELL) << square.level)).clamp(-SHORE_CELL, SHORE_CELL);
                if room > 0 && node.outflow() == Some(at - neighbour) && is_held() {
                    nodes.set(neighbour, Node { cover: Cover::Lake, shore: inside.max(1), height: level, ..node });
                    if square.inner(2).contains(&neighbour.x) && square.inner(2).contains(&neighbour.y) {
                        next.push(Front { at: neighbour, depth });
                    }
                } else {
                    nodes.set(neighbour, Node { shore: node.shore.max(inside.min(-SHORE_CELL / 5)), ..node });
                }
            }
        }
        fronts = next;
    }
}
