//! Chooses terrain chunks: a quadtree, split wherever a cell would span too many pixels, worst first.
//!
//! A node splits into all four children or not at all. So the leaves always cover the ground, the siblings
//! outside the frustum are the coarse level that a quick turn finds, and a parent stays until it is replaced.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::DVec2;

use super::{
    ChunkKey, ChunkLayout, ChunkTree, Residency, Summary,
    tree::{Node, SIDES},
};
use crate::space::Frustum;

/// How much coarser the ground outside the frustum may be.
pub(crate) const UNSEEN_COARSENESS: f64 = 6.0;
/// A split node stays split down to this share of the threshold, so that it cannot flicker.
const HYSTERESIS: f64 = 0.85;
/// After this many frames at rest the hysteresis ends, and the chunks depend on the camera alone.
const FRAMES_TO_REST: u32 = 30;

/// Children that come when their parent's cells look this many times too large fade in, over this many frames.
const LATE_ERROR: f64 = 1.1;
const FADE_FRAMES: u64 = 8;

/// How much of what the CPU plans for a chunk is at hand.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord)]
pub(crate) enum Readiness {
    /// Not even its ground, so it cannot be made.
    Nothing,
    /// Its ground, without the modifiers.
    Ground,
    All,
}

/// A chunk to generate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub key: ChunkKey,
    pub slot: u32,
    /// The slots of its parent, and of those before. Past the root, the root's is repeated.
    pub ancestors: [u32; 3],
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
    /// The last frame in which it was too coarse and yet was not split.
    waited_in_frame: u64,
    /// The frame by which its children have faded in.
    faded_by_frame: u64,
}

pub(crate) struct TerrainStreamer {
    layout: ChunkLayout,
    slots: Residency<ChunkKey, Resident>,
    frame: u64,
    viewpoint: Option<Viewpoint>,
    frames_until_rest: u32,
    /// Whether the view has been whole since its roots last changed all at once. Until then there is nothing to fade from.
    has_loaded: bool,
}

/// One frame's choices so far.
struct Choices<'a> {
    tree: ChunkTree,
    requests: Vec<Request>,
    work: usize,
    readiness: &'a mut dyn FnMut(ChunkKey) -> Readiness,
}

impl TerrainStreamer {
    /// Enough for the roots and a path from them down to the camera.
    pub const MIN_SLOTS: usize = 96;

    pub fn new(layout: ChunkLayout, slots: usize) -> Self {
        Self {
            layout,
            slots: Residency::new(slots),
            frame: 1,
            viewpoint: None,
            frames_until_rest: 0,
            has_loaded: false,
        }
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
    /// `readiness` is asked about the most urgent first.
    pub fn update(
        &mut self,
        viewpoint: &Viewpoint,
        work: usize,
        readiness: &mut dyn FnMut(ChunkKey) -> Readiness,
    ) -> (ChunkTree, Vec<Request>) {
        let last_viewpoint = self.viewpoint.replace(*viewpoint);
        let has_moved = last_viewpoint.is_some_and(|before| before != *viewpoint);
        self.frames_until_rest = if has_moved { FRAMES_TO_REST } else { self.frames_until_rest.saturating_sub(1) };
        self.frame += 1;
        self.slots.begin_frame();
        let tree = ChunkTree { layout: self.layout, nodes: Vec::new(), is_complete: true, settled: true };
        let mut choices = Choices { tree, requests: Vec::new(), work, readiness };
        let mut roots = self.layout.roots(viewpoint.frustum.eye, viewpoint.view_distance);
        self.has_loaded &= roots.iter().any(|root| self.contents(root) != Contents::Missing);
        let wanted_roots = roots.len();
        roots.retain(|&root| {
            self.contents(&root) != Contents::Missing || (choices.readiness)(root) > Readiness::Nothing
        });
        choices.tree.is_complete = roots.len() == wanted_roots;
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
            let Some((error, Reverse(index))) = queue.pop() else { break };
            let Node { key, slot, .. } = choices.tree.nodes[index];
            let children: Vec<ChunkKey> =
                (0..4).map(|quadrant| key.child(quadrant)).filter(|&key| self.layout.holds(key)).collect();
            if self.may_split(&mut choices, index, &children, viewpoint, last_viewpoint.is_none()) {
                let lateness = self.split(key, slot, f64::from_bits(error));
                let first_child = choices.tree.nodes.len();
                self.add_nodes(&mut choices, &children, Some(index));
                choices.tree.nodes[first_child..].iter_mut().for_each(|child| child.lateness = lateness);
                choices.tree.settled &= lateness == 0.0;
            } else {
                self.slots.value(slot).waited_in_frame = self.frame;
                choices.tree.is_complete = false;
            }
        }
        choices.tree.settled &= choices.tree.is_complete;
        self.has_loaded |= choices.tree.is_complete;
        choices.tree.link();
        (choices.tree, choices.requests)
    }

    /// Notes that a node is split, and returns its children's lateness.
    fn split(&mut self, key: ChunkKey, slot: u32, error: f64) -> f32 {
        let resident = self.slots.value(slot);
        let fades = self.has_loaded && self.layout.fades_from.is_some_and(|level| key.level >= level);
        // One that a turn has only just brought into view has not been seen coarse.
        if fades && error > LATE_ERROR && resident.waited_in_frame + 1 == self.frame {
            resident.faded_by_frame = self.frame + FADE_FRAMES;
        }
        resident.split_in_frame = self.frame;
        resident.faded_by_frame.saturating_sub(self.frame + 1) as f32 / FADE_FRAMES as f32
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
        let mut readiness = || missing.iter().map(|&&key| (choices.readiness)(key)).min().unwrap_or(Readiness::All);
        if is_underfoot {
            return readiness() > Readiness::Nothing;
        }
        if node.lateness > 0.0 {
            return false;
        }
        if missing.is_empty() {
            return true;
        }
        // With little room, splitting on guessed heights could evict what turns out to matter, over and over.
        let is_rash = node.summary.is_none() && self.slots.room() < choices.tree.nodes.len();
        if choices.requests.len() >= choices.work || is_rash {
            return false;
        }
        // Ground with its roads is never swapped for finer ground without them. A new world has none to lose.
        match readiness() {
            Readiness::Nothing => false,
            Readiness::Ground => is_first_frame || self.contents(&node.key) == Contents::Provisional,
            Readiness::All => true,
        }
    }

    fn add_nodes(&mut self, choices: &mut Choices, keys: &[ChunkKey], parent: Option<usize>) {
        let parent_node = parent.map(|parent| &choices.tree.nodes[parent]);
        let ancestors = parent.map(|parent| choices.tree.lineage(parent));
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
                let can_be_final = (choices.readiness)(key) == Readiness::All && has_final_parent;
                if resident.contents == Contents::Missing || can_be_final && choices.requests.len() < choices.work {
                    resident.contents = if can_be_final { Contents::Final } else { Contents::Provisional };
                    resident.made_in_frame = self.frame;
                    resident.summary = None;
                    let ancestors = ancestors.unwrap_or([slot; _]);
                    choices.requests.push(Request { key, slot, ancestors, frame: self.frame });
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
