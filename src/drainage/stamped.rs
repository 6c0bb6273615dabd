//! Stamps in land whose ranges rise by themselves, where the guide gives only the coasts.
//!
//! The root's cells are far wider than most stamps. So on every level, water may only run away from a stamp's middle,
//! in each cell that touches it. No river is then handed down across it, and the land is lifted once the rivers are known.

use glam::IVec2;

use super::{
    Drainage,
    guide::middles,
    nodes::{METRE, Node, Nodes, OFFSET_CELL, Square},
    numbers::log,
};
use crate::{
    edits::{Edits, Sampling},
    space::{Grid, UNITS_PER_METRE},
};

/// Half the diagonal of a cell.
const CORNER: f64 = 0.71;
/// A stamp sets the steepness of the nodes that lie this many cells inside it.
const STEEPENED_CELLS: f64 = 0.5;
/// The least and the most that it sets, and the model metres of lift that add 1.
const STEEPNESSES: [i32; 2] = [30, 160];
const LIFT_PER_STEEPNESS: i32 = 10;

/// How far inside a stamp each node's cell reaches. Water runs only to a node that has no more.
#[derive(Default)]
pub(super) struct Intrusions(Vec<f32>);

impl Intrusions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn at(&self, square: Square, at: IVec2) -> f32 {
        self.0.get(square.index(at)).copied().unwrap_or(0.0)
    }
}

impl Drainage {
    fn lifting_stamps(&self) -> Option<&Edits> {
        self.guide.stamps.as_deref().filter(|_| !self.rules.follows_heights)
    }

    /// With the stamps `margin` cells wider.
    fn intrusions_with(&self, square: Square, margin: f64) -> Intrusions {
        let grid = middles(&self.rules, square);
        let depths = |stamps: &Edits| stamps.depths_inside(&grid, margin * f64::from(grid.step) / UNITS_PER_METRE);
        Intrusions(self.lifting_stamps().and_then(depths).unwrap_or_default())
    }

    pub(super) fn intrusions(&self, square: Square) -> Intrusions {
        self.intrusions_with(square, CORNER)
    }

    /// Each dry node within the stamps, and the height that they give it.
    fn lifts(&self, nodes: &Nodes, margin: f64) -> Vec<(IVec2, i32)> {
        let rules = &self.rules;
        let square = nodes.square;
        let inside = self.intrusions_with(square, margin);
        let Some(stamps) = self.lifting_stamps().filter(|_| !inside.is_empty()) else { return Vec::new() };
        let grid = middles(rules, square);
        let bare = self.guide.bare_heights(rules, square);
        let lifted = |at: IVec2| {
            let node = nodes.get(at);
            let offset = node.offset.as_i64vec2() * i64::from(grid.step) / i64::from(OFFSET_CELL);
            let own = Grid { origin: grid.position(at.as_i64vec2().into()) + offset, size: [1; 2], ..grid };
            let shift = stamps.shaping(&own, Sampling::Coarse)?.shifts[0];
            // Land that a stamp has brought out of the sea starts from the sea's floor.
            let before = node.height + bare[square.index(at)].min(0);
            Some((at, rules.height_of(shift.apply(rules.unsqueezed_value_of(before))).max(METRE / 4)))
        };
        square
            .within(0)
            .filter(|&at| inside.at(square, at) > 0.0 && !nodes.get(at).is_wet())
            .filter_map(lifted)
            .collect()
    }

    /// Gives lifted land enough steepness for valleys to cut into it. With that of a range, it would tower over its lift.
    pub(super) fn steepen(&self, nodes: &mut Nodes) {
        for (at, height) in self.lifts(nodes, -STEEPENED_CELLS) {
            let node = nodes.get(at);
            let steepness = ((height - node.height) / METRE / LIFT_PER_STEEPNESS).clamp(STEEPNESSES[0], STEEPNESSES[1]);
            nodes.set(at, Node { steepness: log(steepness), ..node });
        }
    }

    /// The nodes as they are baked, if the stamps change any.
    pub(super) fn lifted(&self, nodes: &Nodes) -> Option<Nodes> {
        let lifts = self.lifts(nodes, CORNER);
        let mut lifted = (!lifts.is_empty()).then(|| nodes.clone())?;
        lifts.into_iter().for_each(|(at, height)| lifted.set(at, Node { height, ..nodes.get(at) }));
        Some(lifted)
    }
}
