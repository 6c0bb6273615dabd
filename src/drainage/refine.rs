//! Gives each node four children, which have its shores and its steepness. They have no rivers yet.

use glam::IVec2;

use super::{
    guide::{Guide, inside_sea},
    nodes::{Cover, Node, Nodes, SHORE_CELL, cell_area},
    numbers::{Chance, Dice, WHOLE},
    rules::Rules,
};

/// The guide is read afresh on this many levels below the root. Finer ones interpolate it.
const GUIDED_LEVELS: u32 = 2;
/// The furthest that a new node lies from the middle of its cell: 0.36 cells.
const JITTER: i32 = 46;

/// The four parents nearest to a child, its own first, and their weights in 16ths.
const WEIGHTS: [i32; 4] = [9, 3, 3, 1];

#[inline(always)]
fn mixed(four: [i32; 4]) -> i32 {
    // Each is shifted first, so that heights do not overflow.
    (four[0] >> 2) * 9 / 4 + ((four[1] >> 2) + (four[2] >> 2)) * 3 / 4 + (four[3] >> 4)
}

#[inline(always)]
fn mixed_small(four: [i32; 4]) -> i32 {
    (four.into_iter().zip(WEIGHTS).map(|(number, weight)| number * weight).sum::<i32>() + 8) >> 4
}

/// Each child's height is its parents', smoothed. The outermost children are blank.
pub(super) fn children_of(rules: &Rules, guide: &Guide, parents: &Nodes) -> Nodes {
    let square = parents.square.children();
    let is_near_root = square.level + GUIDED_LEVELS >= rules.root;
    let has_targets = is_near_root && rules.follows_heights;
    let has_coast = parents.all.iter().any(|parent| parent.cover == Cover::Sea);
    let heights = if has_targets || has_coast { guide.heights(rules, square) } else { Vec::new() };
    let shortfalls = if has_targets { shortfalls(parents) } else { Vec::new() };
    let steepnesses = is_near_root.then(|| guide.steepnesses(rules, square)).flatten();
    let salt = rules.salt(Chance::Node, square.level);

    let mut children = Nodes::blank(square);
    for z in square.inner(1) {
        for x in square.inner(1) {
            let at = IVec2::new(x, z);
            let own: IVec2 = at >> 1;
            let other = own + (at & 1) * 2 - 1;
            let indices = [own, own.with_x(other.x), own.with_y(other.y), other].map(|at| parents.square.index(at));
            let four = indices.map(|index| &parents.all[index]);
            let index = square.index(at);
            let dice = Dice::at(salt, square.place(at));
            let mut child = Node {
                height: mixed(four.map(|parent| parent.height)),
                catchment: cell_area(square.level),
                target: mixed(four.map(|parent| parent.target)),
                steepness: (mixed_small(four.map(|parent| parent.steepness.into())) + dice.within(2, 36)) as i16,
                flatness: mixed_small(four.map(|parent| parent.flatness.into())) as u8,
                ..Node::BLANK
            };
            if let Some(steepnesses) = &steepnesses {
                child.steepness = steepnesses[index];
            }
            if has_targets {
                // What the rivers have taken is given back, by 1.2 times.
                child.target = heights[index] + mixed(indices.map(|index| shortfalls[index])) / 5 * 6;
            }
            let [_, rolling] = rules.styles(&child);
            let jitter = if square.level < 2 { JITTER - JITTER * rolling * 3 / (4 * WHOLE) } else { JITTER };
            child.offset = [0, 1].map(|die| dice.within(die, jitter) as i8);
            let shore = 2 * mixed_small(four.map(|parent| parent.shore.into())) + dice.within(3, SHORE_CELL / 2);
            child.shore = shore.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
            if four.iter().any(|parent| parent.is_wet()) {
                let sea = four.iter().any(|parent| parent.cover == Cover::Sea);
                flood(&mut child, four, sea.then(|| (heights[index], inside_sea(&heights, square, at))));
            }
            if !child.is_wet() {
                child.shore = child.shore.min(-SHORE_CELL as i16 / 16);
            }
            children.all[index] = child;
        }
    }
    children
}

/// Beside the sea, the guide draws the coast: `sea` is its height and its shore. A lake keeps its own.
fn flood(child: &mut Node, parents: [&Node; 4], sea: Option<(i32, i16)>) {
    let lake = parents.iter().find(|parent| parent.cover == Cover::Lake);
    match (sea, lake) {
        (Some((floor, shore)), _) if floor <= 0 => {
            *child = Node { height: 0, target: floor, shore, cover: Cover::Sea, ..*child };
        }
        // It spreads only where no parent is lower, or it would spill.
        (_, Some(lake)) if child.shore > 0 && parents.iter().all(|parent| parent.height >= lake.height) => {
            *child = Node { height: lake.height, cover: Cover::Lake, ..*child };
        }
        (Some((_, shore)), None) => child.shore = shore,
        _ => {}
    }
}

/// How far each node has ended below its target, blurred over 5 x 5. The outermost two are of no use.
fn shortfalls(nodes: &Nodes) -> Vec<i32> {
    let shortfall = |node: &Node| if node.is_wet() { 0 } else { (node.target - node.height).max(0) };
    let mut shortfalls: Vec<i32> = nodes.all.iter().map(shortfall).collect();
    let side = nodes.square.side as usize;
    for stride in [1, side, 1, side] {
        let before = shortfalls.clone();
        for index in stride..before.len() - stride {
            shortfalls[index] = before[index - stride] / 3 + before[index] / 3 + before[index + stride] / 3;
        }
    }
    shortfalls
}
