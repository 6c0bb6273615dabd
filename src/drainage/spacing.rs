//! Keeps the finest level's channels from touching themselves and each other.
//!
//! Each node lies anywhere in its cell, so a channel can double back, or brush against its neighbour. The higher water
//! would then dip to the lower, and rise again.

use glam::IVec2;

use super::{
    Drainage,
    nodes::{METRE, Node, Nodes, OFFSET_CELL, STEPS},
    numbers::exp,
    rules::FINEST_CELL,
};
use crate::shaders::shared::drainage::REACH;

/// How far from the middle of its cell a node backs away.
const BACKED_AWAY: i32 = OFFSET_CELL * 3 / 8;
/// The curves between two nodes may come this much nearer than they do.
const CURVE_ROOM: i32 = OFFSET_CELL / 2;

impl Drainage {
    /// The outermost two rings of nodes are then unsound. No sheet depends on their places.
    pub(super) fn with_channels_spaced(&self, mut nodes: Nodes) -> Nodes {
        let least = self.least_carved(0);
        let is_channel = |node: &Node| (node.catchment >= least) & !node.is_wet();
        let channels = nodes.find_all(1, is_channel);
        move_nodes(&mut nodes, &channels, |nodes, at| {
            let crowding =
                STEPS.into_iter().filter(|&step| is_channel(&nodes.get(at + step)) && self.crowds(nodes, at, step));
            Some(-crowding.reduce(|a, b| a + b)?.signum() * BACKED_AWAY)
        });
        move_nodes(&mut nodes, &channels, eased_hairpin);
        nodes
    }

    /// Whether a node must make way for the one a step from it: the land between their waters would be steeper than 1 in 1.
    fn crowds(&self, nodes: &Nodes, at: IVec2, step: IVec2) -> bool {
        let [own, other] = [nodes.get(at), nodes.get(at + step)];
        let are_linked = own.outflow() == Some(step) || other.outflow() == Some(-step);
        if are_linked || own.catchment.max(other.catchment) < self.rules.stream_catchment {
            return false;
        }
        let leads_round_to = |from: IVec2, node: &Node, to: IVec2| {
            let next = node.outflow().map(|step| from + step).filter(|next| (next - to).abs().max_element() == 1);
            next.is_some_and(|next| nodes.get(next).outflow() == Some(to - next))
        };
        let is_one_bend = leads_round_to(at, &own, at + step) || leads_round_to(at + step, &other, at);
        let [own_half, other_half] =
            [own, other].map(|node| exp(self.rules.log_half_width(node.catchment)) / (REACH / OFFSET_CELL));
        let distance = (step * OFFSET_CELL + other.offset - own.offset).length_squared().isqrt();
        let gap = distance - own_half - other_half - if is_one_bend { 0 } else { CURVE_ROOM };
        // A wide river would show the kink, and so bears more.
        let borne = if own_half < OFFSET_CELL / 4 { 0 } else { 4 * METRE };
        (own.height - other.height).abs() > borne + gap.max(0) * (FINEST_CELL as i32 * METRE / OFFSET_CELL)
    }
}

/// Gives some nodes the offsets that `moved` finds before any has moved.
fn move_nodes(nodes: &mut Nodes, places: &[IVec2], moved: impl Fn(&Nodes, IVec2) -> Option<IVec2>) {
    let offsets: Vec<_> = places.iter().filter_map(|&at| Some((at, moved(nodes, at)?))).collect();
    for (at, offset) in offsets {
        let node = nodes.get(at);
        let bend = (node.bend + (offset - node.offset) / 2).clamp(IVec2::splat(-127), IVec2::splat(127));
        nodes.set(at, Node { offset, bend, ..node });
    }
}

/// Where a channel turns by more than 105 degrees, its node's offset three quarters of the way to a straight course.
fn eased_hairpin(nodes: &Nodes, at: IVec2) -> Option<IVec2> {
    let node = nodes.get(at);
    let donor = nodes.donors(at).max_by_key(|&donor| nodes.get(donor).catchment)?;
    let [back, ahead] =
        [donor - at, node.outflow()?].map(|step| step * OFFSET_CELL + nodes.get(at + step).offset - node.offset);
    let is_hairpin = 4 * back.dot(ahead) > back.length_squared().isqrt() * ahead.length_squared().isqrt();
    is_hairpin.then(|| (node.offset + (back + ahead) * 3 / 8).clamp(IVec2::splat(-127), IVec2::splat(127)))
}
