//! The top of the pyramid, where the nodes come from the guide alone.

use glam::IVec2;

use super::{
    guide::{Guide, inside_sea},
    nodes::{Cover, METRE, Node, Nodes, SHORE_CELL, Square, cell_area},
    numbers::{Chance, Dice, exp, log_of},
    rules::Rules,
};

/// Under a guide's heights, a node that is the lowest within this many cells is an outlet.
pub(super) const OUTLET_REACH: i32 = 16;

/// The guide's own land and sea. The levels above the root are no more than this.
pub(super) fn bare(rules: &Rules, guide: &Guide, square: Square) -> Nodes {
    let heights = guide.heights(rules, square);
    let steepnesses = guide.steepnesses(rules, square);
    let salt = rules.salt(Chance::Node, square.level);
    let node = |at: IVec2| {
        let target = heights[square.index(at)];
        let is_sea = rules.has_sea && target <= 0;
        let steepness = steepnesses.as_ref().map(|all| all[square.index(at)]);
        // Ranges that rise by themselves stand about 5 m high for each unit of steepness.
        let height = steepness.map_or(target, |steepness| exp(steepness.into()) * 5 * METRE);
        let dice = Dice::at(salt, square.place(at));
        Node {
            height: if is_sea { 0 } else { height.max(0) },
            catchment: cell_area(square.level),
            target,
            shore: if rules.has_sea { inside_sea(&heights, square, at) } else { i16::MIN },
            steepness: steepness.unwrap_or(log_of(200.0) as i16),
            offset: [0, 1].map(|die| if square.level > rules.root { 0 } else { dice.within(die, 57) as i8 }),
            cover: if is_sea { Cover::Sea } else { Cover::Land },
            ..Node::BLANK
        }
    };
    Nodes { square, all: square.within(0).map(node).collect() }
}

/// The root before its sweeps. The land starts well above where it will end, so that basins fill, spill, and then cut
/// their own way out.
pub(super) fn raised(rules: &Rules, guide: &Guide, square: Square) -> Nodes {
    let mut nodes = bare(rules, guide, square);
    if !rules.follows_heights {
        nodes.all.iter_mut().filter(|node| !node.is_wet()).for_each(|node| node.height = node.target.max(0) * 4);
        return nodes;
    }
    // The dice settle ties, or every node of a flat would be an outlet.
    let salt = rules.salt(Chance::Tie, square.level);
    let rank = |at: IVec2| i64::from(nodes[at].target) << 32 | i64::from(Dice::at(salt, square.place(at)).0);
    let ranks: Vec<i64> = square.within(0).map(rank).collect();
    let lowest = least_within(least_within(ranks.clone(), 1), square.side as usize);
    let fill = (56 * METRE) << square.level;
    for ((node, rank), lowest) in nodes.all.iter_mut().zip(ranks).zip(lowest).filter(|((node, _), _)| !node.is_wet()) {
        if rank == lowest {
            node.cover = Cover::Lake;
            node.shore = (SHORE_CELL / 2) as i16;
        } else {
            node.height += fill;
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
