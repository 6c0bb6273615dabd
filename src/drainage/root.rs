//! The top of the pyramid, where the nodes come from the guide alone.

use glam::IVec2;

use super::{
    guide::{Guide, inside_sea},
    nodes::{Cover, FURTHEST_SHORE, METRE, Node, Nodes, SHORE_CELL, Square, cell_area},
    numbers::{Chance, Dice, exp, log_of},
    rules::Rules,
};

/// Under a guide's heights, a node that is the lowest within this many cells is an outlet.
pub(super) const OUTLET_REACH: i32 = 16;

/// The guide's own land and sea. The levels above the root are no more than this.
pub(super) fn bare(rules: &Rules, guide: &Guide, square: Square) -> Nodes {
    Nodes::from_fn(square, guided_node(rules, guide, square))
}

fn guided_node(rules: &Rules, guide: &Guide, square: Square) -> impl Fn(IVec2) -> Node {
    let heights = guide.heights(rules, square);
    let steepnesses = guide.steepnesses(rules, square);
    let salt = rules.salt(Chance::Node, square.level);
    // The root's nodes lie up to 0.45 cells from their middles.
    let jitter = if square.level > rules.root { 0 } else { 57 };
    move |at| {
        let target = heights[square.index(at)];
        let is_sea = rules.has_sea && target <= 0;
        let steepness = steepnesses.as_ref().map(|all| all[square.index(at)]);
        // Ranges that rise by themselves stand about 3 m high for each unit of steepness.
        let height = steepness.map_or(target, |steepness| exp(steepness) * 3 * METRE);
        let dice = Dice::at(salt, square.place(at));
        Node {
            height: if is_sea { 0 } else { height.max(0) },
            catchment: cell_area(square.level),
            target,
            shore: if rules.has_sea { inside_sea(&heights, square, at) } else { -FURTHEST_SHORE },
            steepness: steepness.unwrap_or(log_of(200.0)),
            offset: IVec2::new(dice.within(0, jitter), dice.within(1, jitter)),
            cover: if is_sea { Cover::Sea } else { Cover::Land },
            ..Node::BLANK
        }
    }
}

/// The root before its sweeps. The land starts well above where it will end, so that basins fill, spill, and then cut
/// their own way out.
pub(super) fn raised(rules: &Rules, guide: &Guide, square: Square) -> Nodes {
    if !rules.follows_heights {
        let node = guided_node(rules, guide, square);
        return Nodes::from_fn(square, |at| Node { height: node(at).target.max(0) * 4, ..node(at) });
    }
    let mut nodes = bare(rules, guide, square);
    // The dice settle ties, or every node of a flat would be an outlet.
    let salt = rules.salt(Chance::Tie, square.level);
    let rank = |at: IVec2| i64::from(nodes.get(at).target) << 32 | i64::from(Dice::at(salt, square.place(at)).0);
    let ranks: Vec<i64> = square.within(0).map(rank).collect();
    let lowest = least_within(least_within(ranks.clone(), 1), square.side as usize);
    let fill = (56 * METRE) << square.level;
    for ((at, rank), lowest) in square.within(0).zip(ranks).zip(lowest) {
        match nodes.get(at) {
            node if node.is_wet() => {}
            node if rank == lowest => nodes.set(at, Node { cover: Cover::Lake, shore: SHORE_CELL / 2, ..node }),
            node => nodes.set(at, Node { height: node.height + fill, ..node }),
        }
    }
    nodes
}

/// The least of the numbers up to [`OUTLET_REACH`] strides either side of each. Those near the ends are of no use.
fn least_within(mut numbers: Vec<i64>, stride: usize) -> Vec<i64> {
    // Each pass doubles the run that a number stands for. The last makes it odd, so that it has a middle.
    for span in [1, 2, 4, 8, 16, 1] {
        for index in 0..numbers.len() - span * stride {
            numbers[index] = numbers[index].min(numbers[index + span * stride]);
        }
    }
    numbers.rotate_right(OUTLET_REACH as usize * stride);
    numbers
}
