//! Chooses terrain chunks: a quadtree, split wherever a cell would span too many pixels, worst first.
//!
//! A node splits into all four children or not at all. So the leaves always cover the ground, the siblings
//! outside the frustum are the coarse level that a quick turn finds, and a parent stays until it is replaced.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{DVec2, IVec2};

use super::{
    ChunkKey, ChunkLayout, ChunkTree, Residency, Summary,
    tree::{Node, SIDES},
};
use crate::{shaders::shared::chunk::CHUNK_CELLS, space::Frustum};

/// How much coarser the ground outside the frustum may be.
const UNSEEN_COARSENESS: f64 = 6.0;
/// A split node stays split down to this share of the threshold, so that it cannot flicker.
const HYSTERESIS: f64 = 0.85;
/// After this many frames at rest the hysteresis ends, and the chunks depend on the camera alone.
const FRAMES_TO_REST: u32 = 30;

/// A chunk to generate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub key: ChunkKey,
    pub slot: u32,
    /// A root's is its own.
    pub parent_slot: u32,
    /// The frame that asked for it. A report on an earlier request for the same chunk is out of date.
    pub frame: u64,
}

/// What the camera needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewpoint {
    pub frustum: Frustum,
    pub view_distance: f64,
    /// A cell is fine enough at this many times its own width from the eye.
    pub detail_distance: f64,
}

/// What a slot holds of its chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Contents {
    /// Nothing, or the chunk as it was before the world changed.
    #[default]
    Missing,
    /// The chunk, made before its plans or its parent's were ready. It is drawn until it can be made again.
    Provisional,
    Final,
}

#[derive(Default)]
struct Resident {
    contents: Contents,
    made_in_frame: u64,
    summary: Option<Summary>,
    split_in_frame: u64,
}

pub(crate) struct TerrainStreamer {
    layout: ChunkLayout,
    slots: Residency<ChunkKey, Resident>,
    frame: u64,
    viewpoint: Option<Viewpoint>,
    frames_until_rest: u32,
}

/// One frame's choices so far.
struct Choices<'a> {
    tree: ChunkTree,
    requests: Vec<Request>,
    work: usize,
    is_planned: &'a mut dyn FnMut(ChunkKey) -> bool,
}

impl TerrainStreamer {
    /// Enough for the roots and a path from them down to the camera.
    pub const MIN_SLOTS: usize = 96;

    pub fn new(layout: ChunkLayout, slots: usize) -> Self {
        Self { layout, slots: Residency::new(slots), frame: 1, viewpoint: None, frames_until_rest: 0 }
    }

    /// Forgets every chunk.
    pub fn reset(&mut self, layout: ChunkLayout, slots: usize) {
        *self = Self { frame: self.frame, ..Self::new(layout, slots) };
    }

    /// Forgets the chunks that are made from any of some areas, each given by two corner columns.
    pub fn forget(&mut self, layout: ChunkLayout, areas: &[[DVec2; 2]]) {
        self.layout = layout;
        for (_, resident) in self.slots.iter_mut().filter(|(key, _)| areas.iter().any(|&area| key.depends_on(area))) {
            *resident = Resident::default();
        }
    }

    pub fn resident(&self) -> usize {
        self.slots.len()
    }

    pub fn report(&mut self, request: &Request, summary: Summary) {
        let resident = self.slots.find(&request.key).map(|slot| self.slots.value(slot));
        if let Some(resident) = resident.filter(|resident| resident.made_in_frame == request.frame) {
            resident.summary = Some(summary);
        }
    }

    /// Chooses this frame's chunks. Those requested, about `work` at most, must be generated before any is drawn.
    ///
    /// `is_planned` says whether the CPU's plans for a chunk are ready, and is asked about the most urgent first.
    pub fn update(
        &mut self,
        viewpoint: &Viewpoint,
        work: usize,
        is_planned: &mut dyn FnMut(ChunkKey) -> bool,
    ) -> (ChunkTree, Vec<Request>) {
        let last_viewpoint = self.viewpoint.replace(*viewpoint);
        let has_moved = last_viewpoint.is_some_and(|before| before != *viewpoint);
        self.frames_until_rest = if has_moved { FRAMES_TO_REST } else { self.frames_until_rest.saturating_sub(1) };
        self.frame += 1;
        self.slots.begin_frame();
        let tree = ChunkTree { layout: self.layout, nodes: Vec::new(), is_complete: true, settled: true };
        let mut choices = Choices { tree, requests: Vec::new(), work, is_planned };
        let roots = self.roots(viewpoint);
        self.add_nodes(&mut choices, &roots, None);
        for (index, root) in roots.iter().enumerate() {
            choices.tree.nodes[index].neighbours =
                SIDES.map(|step| roots.iter().position(|other| other.place == root.place + step));
        }

        let mut queue = BinaryHeap::new();
        let mut judged = 0;
        loop {
            for (index, node) in choices.tree.nodes.iter().enumerate().skip(judged) {
                let error = self.error(node, viewpoint);
                let was_split = self.slots.value(node.slot).split_in_frame + 1 == self.frame;
                if error > 1.0 || (error > HYSTERESIS && was_split && self.frames_until_rest > 0) {
                    choices.tree.settled &= error > 1.0;
                    queue.push((error.to_bits(), Reverse(index)));
                }
            }
            judged = choices.tree.nodes.len();
            if self.slots.room() < 4 {
                break;
            }
            let Some((_, Reverse(index))) = queue.pop() else { break };
            let Node { key, slot, .. } = choices.tree.nodes[index];
            let children: Vec<ChunkKey> =
                (0..4).map(|quadrant| key.child(quadrant)).filter(|&key| self.layout.holds(key)).collect();
            if self.may_split(&mut choices, index, &children, viewpoint, last_viewpoint.is_none()) {
                self.slots.value(slot).split_in_frame = self.frame;
                self.add_nodes(&mut choices, &children, Some(index));
            } else {
                choices.tree.is_complete = false;
            }
        }
        choices.tree.settled &= choices.tree.is_complete;
        choices.tree.link();
        (choices.tree, choices.requests)
    }

    fn contents(&self, key: &ChunkKey) -> Contents {
        self.slots.get(key).map_or(Contents::Missing, |resident| resident.contents)
    }

    fn may_split(
        &self,
        choices: &mut Choices,
        index: usize,
        children: &[ChunkKey],
        viewpoint: &Viewpoint,
        is_first_frame: bool,
    ) -> bool {
        let node = &choices.tree.nodes[index];
        let missing: Vec<&ChunkKey> = children.iter().filter(|key| self.contents(key) == Contents::Missing).collect();
        // Never leave the camera inside a coarse hill, whatever the work.
        let is_underfoot = self.layout.bounds(node.key, node.guess).ground_distance(viewpoint.frustum.eye) < 1.0;
        if missing.is_empty() || is_underfoot {
            return true;
        }
        // With little room, splitting on guessed heights could evict what turns out to matter, over and over.
        let is_rash = node.summary.is_none() && self.slots.room() < choices.tree.nodes.len();
        if choices.requests.len() >= choices.work || is_rash {
            return false;
        }
        // Ground with its roads is never swapped for finer ground without them. A new world has none to lose.
        let unplanned = missing.into_iter().filter(|&&key| !(choices.is_planned)(key)).count();
        unplanned == 0 || is_first_frame || self.contents(&node.key) == Contents::Provisional
    }

    fn roots(&self, viewpoint: &Viewpoint) -> Vec<ChunkKey> {
        let eye = viewpoint.frustum.eye;
        let reach = viewpoint.view_distance;
        let level = self.layout.root_level(reach);
        let side = f64::from(CHUNK_CELLS << level) * self.layout.spacing;
        let span = |axis: usize, at: f64| {
            let [first, last] = [at - reach, at + reach + 1.0].map(|metres| (metres / side).floor() as i32);
            self.layout
                .size
                .map_or(first..=last, |size| first.max(0)..=last.min((size[axis] / (CHUNK_CELLS << level)) as i32))
        };
        let keys =
            span(1, eye.z).flat_map(|z| span(0, eye.x).map(move |x| ChunkKey { level, place: IVec2::new(x, z) }));
        keys.filter(|&key| self.layout.holds(key) && self.layout.bounds(key, [0.0; 2]).ground_distance(eye) <= reach)
            .collect()
    }

    fn add_nodes(&mut self, choices: &mut Choices, keys: &[ChunkKey], parent: Option<usize>) {
        let parent_node = parent.map(|parent| &choices.tree.nodes[parent]);
        let parent_slot = parent_node.map(|parent| parent.slot);
        let inherited = parent_node.map_or(self.layout.heights, |parent| parent.guess);
        // The smooth surface holds a copy of its parent's, to morph to.
        let has_final_parent = parent_node.is_none_or(|parent| self.contents(&parent.key) == Contents::Final);
        // All of them first, so that making room for one never evicts its sibling.
        let found: Vec<Option<u32>> =
            keys.iter().map(|key| self.slots.find(key).inspect(|&slot| self.slots.touch(slot))).collect();
        for (&key, slot) in keys.iter().zip(found) {
            let slot = slot.unwrap_or_else(|| self.slots.insert(key, Resident::default()));
            let resident = self.slots.value(slot);
            let guess = resident.summary.map(|summary| summary.heights).filter(|[low, high]| low <= high);
            if resident.contents != Contents::Final {
                let can_be_final = (choices.is_planned)(key) && has_final_parent;
                if resident.contents == Contents::Missing || can_be_final && choices.requests.len() < choices.work {
                    resident.contents = if can_be_final { Contents::Final } else { Contents::Provisional };
                    resident.made_in_frame = self.frame;
                    resident.summary = None;
                    let parent_slot = parent_slot.unwrap_or(slot);
                    choices.requests.push(Request { key, slot, parent_slot, frame: self.frame });
                }
            }
            choices.tree.is_complete &= resident.contents == Contents::Final;
            choices.tree.settled &= resident.summary.is_some();
            choices.tree.push(Node::new(key, slot, parent, resident.summary, guess.unwrap_or(inherited)));
        }
    }

    /// How many times too large the node's cells look.
    fn error(&self, node: &Node, viewpoint: &Viewpoint) -> f64 {
        let eye = viewpoint.frustum.eye;
        let cell = f64::from(1 << node.key.level) * self.layout.spacing.max(self.layout.overhang * 2.0);
        let bounds = self.layout.bounds(node.key, node.guess);
        if node.key.level == 0 || bounds.ground_distance(eye) > viewpoint.view_distance {
            return 0.0;
        }
        // Finer chunks add octaves, and so reach a little further up and down.
        let seen =
            viewpoint.frustum.may_meet(&self.layout.bounds(node.key, [node.guess[0] - cell, node.guess[1] + cell]));
        let distance = bounds.offset_from(eye).length().max(0.01);
        let error = cell * viewpoint.detail_distance / distance;
        if seen { error } else { (error / UNSEEN_COARSENESS).max(cell * 4.0 / distance) }
    }
}
