//! One frame's tree of terrain chunks, and the leaves of it that a vantage draws.

use glam::{DVec3, IVec2};

use super::{ChunkKey, ChunkLayout};
use crate::space::{Bounds, Frustum};

/// East, south, west and north, in the shaders' order.
pub(super) const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// What the GPU has said of a chunk.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    /// Its lowest and highest point. The first is greater if it is empty.
    pub heights: [f64; 2],
    pub items: u32,
    /// Its items of lake and river.
    pub waters: u32,
}

pub(super) struct Node {
    pub key: ChunkKey,
    pub slot: u32,
    pub summary: Option<Summary>,
    /// Its heights if they are known, else those of its nearest known ancestor.
    pub guess: [f64; 2],
    /// From 1 to 0 while it morphs in from its parent.
    pub lateness: f32,
    /// On each side, the node of its own level, or else the coarser leaf.
    pub neighbours: [Option<usize>; 4],
    parent: Option<usize>,
    children: [Option<usize>; 4],
    /// Nothing in it or below it in the tree is lower.
    lowest: f64,
}

impl Node {
    pub fn new(key: ChunkKey, slot: u32, parent: Option<usize>, summary: Option<Summary>, guess: [f64; 2]) -> Self {
        Self {
            key,
            slot,
            summary,
            guess,
            lateness: 0.0,
            neighbours: [None; 4],
            parent,
            children: [None; 4],
            lowest: f64::MAX,
        }
    }

    fn is_split(&self) -> bool {
        self.children[0].is_some()
    }
}

fn quadrant(place: IVec2) -> usize {
    (place.x & 1 | (place.y & 1) << 1) as usize
}

/// A chunk to draw.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    pub key: ChunkKey,
    pub slot: u32,
    /// A root has none.
    pub parent_slot: Option<u32>,
    pub bounds: Bounds,
    pub summary: Option<Summary>,
    pub lateness: f32,
    /// On each side that meets another level, how low a skirt must hang.
    pub skirts: [Option<f64>; 4],
}

/// The chunks chosen for a frame. Parents come before their children.
pub(crate) struct ChunkTree {
    pub(super) layout: ChunkLayout,
    pub(super) nodes: Vec<Node>,
    /// Whether no chunk waits for its turn or its plans.
    pub is_complete: bool,
    /// Whether the next frame would choose the same chunks for the same camera.
    pub settled: bool,
}

impl ChunkTree {
    pub(super) fn push(&mut self, node: Node) {
        if let Some(parent) = node.parent {
            self.nodes[parent].children[quadrant(node.key.place)] = Some(self.nodes.len());
        }
        self.nodes.push(node);
    }

    /// The slots of a node, of its parent, and so on. Past the root, the root's is repeated.
    pub(super) fn lineage<const N: usize>(&self, mut index: usize) -> [u32; N] {
        [(); N].map(|()| {
            let node = &self.nodes[index];
            index = node.parent.unwrap_or(index);
            node.slot
        })
    }

    /// Finds each node's neighbours and lowest point, once the tree is whole.
    pub(super) fn link(&mut self) {
        for index in 0..self.nodes.len() {
            let Node { parent: Some(parent), key, .. } = self.nodes[index] else { continue };
            self.nodes[index].neighbours = std::array::from_fn(|side| {
                let place = key.place + SIDES[side];
                let is_sibling = place >> 1 == key.place >> 1;
                let uncle = if is_sibling { parent } else { self.nodes[parent].neighbours[side]? };
                if self.nodes[uncle].is_split() { self.nodes[uncle].children[quadrant(place)] } else { Some(uncle) }
            });
        }
        for index in (0..self.nodes.len()).rev() {
            let lowest = self.nodes[index].lowest.min(self.heights(&self.nodes[index])[0]);
            self.nodes[index].lowest = lowest;
            if let Some(parent) = self.nodes[index].parent {
                self.nodes[parent].lowest = self.nodes[parent].lowest.min(lowest);
            }
        }
    }

    fn heights(&self, node: &Node) -> [f64; 2] {
        node.summary.map_or(self.layout.heights, |summary| summary.heights)
    }

    /// The leaves within `reach` of `eye` that may show in `frustum`, nearest first. Nodes of `finest_level`
    /// stand in for their children. `headroom` is how far anything rises above the ground.
    pub fn leaves(
        &self,
        eye: DVec3,
        reach: f64,
        frustum: Option<&Frustum>,
        finest_level: u32,
        headroom: f64,
    ) -> Vec<Leaf> {
        let is_leaf = |node: &Node| !node.is_split() || node.key.level <= finest_level;
        let drawn = self
            .nodes
            .iter()
            .filter(|node| is_leaf(node) && node.parent.is_none_or(|parent| !is_leaf(&self.nodes[parent])));
        let mut leaves: Vec<Leaf> = drawn
            .filter(|node| node.key.level >= finest_level || node.parent.is_none())
            .filter_map(|node| {
                let [low, high] = self.heights(node);
                let skirts = node.neighbours.map(|neighbour| {
                    let other = neighbour.map(|index| &self.nodes[index]).filter(|other| {
                        other.key.level != node.key.level || !is_leaf(other) || other.lateness != node.lateness
                    })?;
                    Some((other.lowest.min(low) - 1.0).max(self.layout.heights[0]))
                });
                let bounds = self
                    .layout
                    .bounds(node.key, [skirts.iter().flatten().fold(low, |low, &skirt| low.min(skirt)), high]);
                let with_cover =
                    Bounds { min: bounds.min - DVec3::new(headroom, 0.0, headroom) / 2.0, max: bounds.max + headroom };
                let seen =
                    bounds.ground_distance(eye) <= reach && frustum.is_none_or(|frustum| frustum.may_meet(&with_cover));
                (seen && low <= high).then_some(Leaf {
                    key: node.key,
                    slot: node.slot,
                    parent_slot: node.parent.map(|parent| self.nodes[parent].slot),
                    bounds,
                    summary: node.summary,
                    lateness: node.lateness,
                    skirts,
                })
            })
            .collect();
        leaves.sort_by_cached_key(|leaf| {
            (leaf.bounds.ground_distance(eye).to_bits(), leaf.key.level, leaf.key.place.to_array())
        });
        leaves
    }

    /// The leaves within `reach` that dip below `level`, and whose water may show in `frustum`.
    pub fn flooded(&self, level: f64, reach: f64, frustum: &Frustum) -> impl Iterator<Item = (ChunkKey, u32)> {
        self.nodes.iter().filter(|node| !node.is_split()).filter_map(move |node| {
            let [low, high] = self.heights(node);
            let surface = self.layout.bounds(node.key, [level; 2]);
            let shows = (low < level || low > high)
                && surface.ground_distance(frustum.eye) <= reach
                && frustum.may_meet(&surface);
            shows.then_some((node.key, node.slot))
        })
    }

    /// From `eye` to the nearest and the furthest ground, roughly.
    pub fn distances(&self, eye: DVec3) -> [f64; 2] {
        Bounds::distances(
            self.nodes.iter().filter(|node| !node.is_split()).map(|node| self.layout.bounds(node.key, node.guess)),
            eye,
        )
    }

    /// Of the leaves that `point` is over: the coarsest, and the highest point of any.
    pub fn leaf_under(&self, point: DVec3) -> Option<(ChunkKey, f64)> {
        let leaves = self.nodes.iter().filter(|node| !node.is_split());
        let under = leaves.filter(|node| self.layout.bounds(node.key, [0.0; 2]).ground_distance(point) == 0.0);
        let coarsest = under.clone().map(|node| node.key).max_by_key(|key| key.level)?;
        Some((coarsest, under.map(|node| self.heights(node)[1]).fold(f64::MIN, f64::max)))
    }
}
