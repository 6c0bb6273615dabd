//! Gives each node four children, which have its shores and its steepness. They have no rivers yet.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use glam::IVec2;

use super::{
    guide::{Guide, inside_sea},
    nodes::{Cover, FURTHEST_SHORE, Node, Nodes, Run, SHORE_CELL, cell_area},
    numbers::{BLOCK, Chance, Dice, WHOLE},
    rules::Rules,
};
use crate::field::level;

/// The guide is read afresh on this many levels below the root. Finer ones interpolate it.
const GUIDED_LEVELS: u32 = 2;
/// The furthest that a new node lies from the middle of its cell: 0.36 cells.
const JITTER: i32 = 46;
/// Land is at least this far from a shore.
const LEAST_INLAND: i32 = SHORE_CELL / 16;

/// A number of the four parents nearest to a child, its own first, weighed 9 to 3 to 3 to 1.
#[inline(always)]
fn mixed([own, across, along, diagonal]: [i32; 4]) -> i32 {
    (own * 9 + (across + along) * 3 + diagonal + 8) >> 4
}

/// The same for heights, which would overflow.
#[inline(always)]
fn mixed_heights([own, across, along, diagonal]: [i32; 4]) -> i32 {
    mixed([own >> 3, across >> 3, along >> 3, diagonal >> 3]) << 3
}

fn parents_of(child: IVec2) -> [IVec2; 4] {
    let own: IVec2 = child >> 1;
    let other = own + (child & 1) * 2 - 1;
    [own, own.with_x(other.x), own.with_y(other.y), other]
}

/// Each child's height is its parents', smoothed. Those of the outermost parents are of no use.
pub(super) fn children_of(rules: &Rules, guide: &Guide, parents: &Nodes) -> Nodes {
    let square = parents.square.children();
    let mut children = Nodes::unset(square);
    dispatch!(level(), simd => interpolate(simd, rules, parents, &mut children));

    let is_near_root = square.level + GUIDED_LEVELS >= rules.root;
    let has_targets = is_near_root && rules.follows_heights;
    let has_sea = parents.has(Cover::Sea);
    let heights = if has_targets || has_sea { guide.heights(rules, square) } else { Vec::new() };
    if has_targets {
        let shortfalls = shortfalls(parents);
        for at in square.within(2) {
            // What the rivers have taken is given back, by 1.2 times.
            let shortfall = mixed_heights(parents_of(at).map(|at| shortfalls[parents.square.index(at)]));
            children.set(at, Node { target: heights[square.index(at)] + shortfall / 5 * 6, ..children.get(at) });
        }
    } else if let Some(steepnesses) = is_near_root.then(|| guide.steepnesses(rules, square)).flatten() {
        for at in square.within(2) {
            children.set(at, Node { steepness: steepnesses[square.index(at)], ..children.get(at) });
        }
    }
    if has_sea || parents.has(Cover::Lake) {
        flood_shores(rules, parents, &heights, &mut children);
    }
    children
}

#[simd]
fn interpolate<S: Simd>(_: S, rules: &Rules, parents: &Nodes, children: &mut Nodes) {
    let square = children.square;
    let salt = rules.salt(Chance::Node, square.level);
    let calms = i32::from(square.level < 2);
    for z in square.inner(2) {
        let [own_row, _, other_row, _] = parents_of(IVec2::new(0, z)).map(|at| at.y);
        for first in parents.square.inner(1).step_by(BLOCK) {
            let own = parents.run(IVec2::new(first, own_row));
            let along = parents.run(IVec2::new(first, other_row));
            let mut runs = [Run::default(); 2];
            for (side, run) in (0..).zip(&mut runs) {
                let across = parents.run(IVec2::new(first + 2 * side - 1, own_row));
                let diagonal = parents.run(IVec2::new(first + 2 * side - 1, other_row));
                for column in 0..BLOCK {
                    let [a, b, c, d] = [own.at(column), across.at(column), along.at(column), diagonal.at(column)];
                    let dice = Dice::at(salt, square.place(IVec2::new(2 * (first + column as i32) + side, z)));
                    let child = Node {
                        height: mixed_heights([a.height, b.height, c.height, d.height]),
                        catchment: cell_area(square.level),
                        target: mixed_heights([a.target, b.target, c.target, d.target]),
                        shore: shore_among([a.shore, b.shore, c.shore, d.shore], dice).min(-LEAST_INLAND),
                        steepness: mixed([a.steepness, b.steepness, c.steepness, d.steepness]) + dice.within(2, 30),
                        flatness: mixed([a.flatness, b.flatness, c.flatness, d.flatness]),
                        ..Node::BLANK
                    };
                    // Rolling land keeps nearer to the grid on the finest levels, or it would be dimpled.
                    let [_, rolling] = rules.styles(&child);
                    let jitter = JITTER - calms * JITTER * rolling * 3 / (4 * WHOLE);
                    run.set(
                        column,
                        Node { offset: IVec2::new(dice.within(0, jitter), dice.within(1, jitter)), ..child },
                    );
                }
            }
            children.interleave_runs(IVec2::new(2 * first, z), &runs);
        }
    }
}

/// A shore wanders by up to half a cell on each level.
#[inline(always)]
fn shore_among(parents: [i32; 4], dice: Dice) -> i32 {
    (2 * mixed(parents) + dice.within(3, SHORE_CELL / 2)).clamp(-FURTHEST_SHORE, FURTHEST_SHORE)
}

/// Beside the sea, the guide's `heights` draw the coast. A lake keeps its own.
fn flood_shores(rules: &Rules, parents: &Nodes, heights: &[i32], children: &mut Nodes) {
    let square = children.square;
    let salt = rules.salt(Chance::Node, square.level);
    // Four children share their four nearest parents.
    let is_by_water = |&first: &IVec2| {
        [0, 1].iter().any(|&z| [0, 1].iter().any(|&x| parents.run(first + IVec2::new(x, z)).has_water()))
    };
    let inner = parents.square.inner(1);
    let runs =
        inner.clone().flat_map(|z| inner.clone().step_by(BLOCK).map(move |x| IVec2::new(x, z))).filter(is_by_water);
    for corner in runs.flat_map(|first| (first.x..inner.end.min(first.x + BLOCK as i32)).map(move |x| first.with_x(x)))
    {
        let [north, south] = [corner, corner + IVec2::Y].map(|at| [parents.get(at), parents.get(at + IVec2::X)]);
        let four = [north[0], north[1], south[0], south[1]];
        let is_by_sea = four.iter().any(|parent| parent.cover == Cover::Sea);
        // It spreads only where no parent is lower, or it would spill.
        let lowest = four.iter().fold(i32::MAX, |lowest, parent| lowest.min(parent.height));
        let is_by_lake = four.iter().any(|parent| parent.cover == Cover::Lake && parent.height == lowest);
        if !is_by_sea && !is_by_lake {
            continue;
        }
        for (own, step) in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].into_iter().enumerate() {
            let at = corner * 2 + 1 + step;
            let child = children.get(at);
            let shores = [own, own ^ 1, own ^ 2, own ^ 3].map(|index| four[index].shore);
            let shore = shore_among(shores, Dice::at(salt, square.place(at)));
            if is_by_sea && heights[square.index(at)] <= 0 {
                let shore = inside_sea(heights, square, at);
                children
                    .set(at, Node { height: 0, target: heights[square.index(at)], shore, cover: Cover::Sea, ..child });
            } else if is_by_lake && shore > 0 {
                children.set(at, Node { height: lowest, shore, cover: Cover::Lake, ..child });
            } else if !is_by_lake {
                children.set(at, Node { shore: inside_sea(heights, square, at).min(-LEAST_INLAND), ..child });
            }
        }
    }
}

/// How far each node has ended below its target, blurred over 5 x 5. The outermost two are of no use.
fn shortfalls(nodes: &Nodes) -> Vec<i32> {
    let shortfall = |node: Node| if node.is_wet() { 0 } else { (node.target - node.height).max(0) };
    let mut shortfalls: Vec<i32> = nodes.square.within(0).map(|at| shortfall(nodes.get(at))).collect();
    let side = nodes.square.side as usize;
    for stride in [1, side, 1, side] {
        let before = shortfalls.clone();
        for index in stride..before.len() - stride {
            shortfalls[index] = before[index - stride] / 3 + before[index] / 3 + before[index + stride] / 3;
        }
    }
    shortfalls
}
