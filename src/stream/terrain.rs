//! Chooses terrain chunks: a quadtree, split wherever a cell would span too many pixels, worst first.
//!
//! A node splits into all four children or not at all. So the leaves always cover the ground, the siblings
//! outside the frustum are the coarse level that a quick turn finds, and a parent stays until it is replaced.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{DVec3, IVec2};

use super::{
    Cut, Residency,
    cut::{Node, SIDES},
};
use crate::{
    shaders::shared::chunk::CHUNK_CELLS,
    space::{Bounds, Frustum},
};

/// How much coarser the ground outside the frustum may be.
const UNSEEN_COARSENESS: f64 = 6.0;
/// A split node stays split down to this share of the threshold, so that it cannot flicker.
const HYSTERESIS: f64 = 0.85;
/// After this many frames at rest the hysteresis ends, and the chunks depend on the camera alone.
const FRAMES_TO_REST: u32 = 30;
/// The coarsest level's cells are 65,536 columns wide, the generator's longest step.
const MAX_LEVEL: u32 = 16;

/// A square of 32 x 32 cells, each 2^level columns wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ChunkKey {
    pub level: u32,
    pub place: IVec2,
}

impl ChunkKey {
    /// The columns along one side.
    pub fn side(&self) -> i64 {
        i64::from(CHUNK_CELLS) << self.level
    }

    pub fn first_column(&self) -> glam::I64Vec2 {
        self.place.as_i64vec2() * self.side()
    }

    fn child(&self, quadrant: usize) -> Self {
        Self { level: self.level - 1, place: self.place * 2 + IVec2::new(quadrant as i32 & 1, quadrant as i32 >> 1) }
    }
}

/// How columns lie in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    /// Metres from one column to the next.
    pub spacing: f64,
    /// How far a column reaches from its sample: half a block, or nothing for the smooth surface.
    pub overhang: f64,
    /// The cells of a finite map.
    pub size: Option<[u32; 2]>,
    /// No chunk reaches below the first or above the second.
    pub heights: [f64; 2],
}

impl Grid {
    fn holds(&self, key: ChunkKey) -> bool {
        let first = key.first_column();
        self.size.is_none_or(|size| (0..2).all(|axis| (0..i64::from(size[axis])).contains(&first[axis])))
    }

    pub fn bounds(&self, key: ChunkKey, [low, high]: [f64; 2]) -> Bounds {
        let first = key.first_column().as_dvec2() * self.spacing - self.overhang;
        let last = first + key.side() as f64 * self.spacing + self.overhang * 2.0 * (1.0 - self.spacing);
        Bounds { min: DVec3::new(first.x, low, first.y), max: DVec3::new(last.x, high, last.y) }
    }

    /// The level whose chunks reach `distance`, or cover the whole map.
    pub fn root_level(&self, distance: f64) -> u32 {
        let columns = self.size.map_or(f64::MAX, |size| size[0].max(size[1]).into()).min(distance / self.spacing);
        (0..MAX_LEVEL).find(|&level| f64::from(CHUNK_CELLS << level) >= columns).unwrap_or(MAX_LEVEL)
    }
}

/// What the GPU has said of a chunk.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    /// Its lowest and highest point. The first is greater if it is empty.
    pub heights: [f64; 2],
    pub items: u32,
}

/// A chunk to generate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub key: ChunkKey,
    pub slot: u32,
    /// A root's is its own.
    pub parent_slot: u32,
}

/// What the camera needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewpoint {
    pub frustum: Frustum,
    pub view_distance: f64,
    /// A cell is fine enough at this many times its own width from the eye.
    pub detail_distance: f64,
}

#[derive(Default)]
struct Resident {
    summary: Option<Summary>,
    split_in_frame: u64,
}

pub(crate) struct TerrainStreamer {
    grid: Grid,
    slots: Residency<ChunkKey, Resident>,
    frame: u64,
    viewpoint: Option<Viewpoint>,
    frames_until_rest: u32,
}

impl TerrainStreamer {
    /// Enough for the roots and a path from them down to the camera.
    pub const MIN_SLOTS: usize = 96;

    pub fn new(grid: Grid, slots: usize) -> Self {
        Self { grid, slots: Residency::new(slots), frame: 1, viewpoint: None, frames_until_rest: 0 }
    }

    pub fn resident(&self) -> usize {
        self.slots.len()
    }

    pub fn report(&mut self, key: ChunkKey, summary: Summary) {
        if let Some(slot) = self.slots.find(&key) {
            self.slots.value(slot).summary = Some(summary);
        }
    }

    /// Chooses this frame's chunks. Those requested, about `work` at most, must be generated before any is drawn.
    pub fn update(&mut self, viewpoint: &Viewpoint, work: usize) -> (Cut, Vec<Request>) {
        let moved = self.viewpoint.replace(*viewpoint).is_some_and(|before| before != *viewpoint);
        self.frames_until_rest = if moved { FRAMES_TO_REST } else { self.frames_until_rest.saturating_sub(1) };
        self.frame += 1;
        self.slots.begin_frame();
        let mut cut = Cut { grid: self.grid, nodes: Vec::new(), settled: true };
        let mut requests = Vec::new();
        let roots = self.roots(viewpoint);
        self.add_nodes(&mut cut, &mut requests, &roots, None);
        for (index, root) in roots.iter().enumerate() {
            cut.nodes[index].neighbours =
                SIDES.map(|step| roots.iter().position(|other| other.place == root.place + step));
        }

        let mut queue = BinaryHeap::new();
        let mut judged = 0;
        loop {
            for index in judged..cut.nodes.len() {
                let error = self.error(&cut.nodes[index], viewpoint);
                let was_split = self.slots.value(cut.nodes[index].slot).split_in_frame + 1 == self.frame;
                if error > 1.0 || (error > HYSTERESIS && was_split && self.frames_until_rest > 0) {
                    cut.settled &= error > 1.0;
                    queue.push((error.to_bits(), Reverse(index)));
                }
            }
            judged = cut.nodes.len();
            let Some((_, Reverse(index))) = queue.pop().filter(|_| self.slots.room() >= 4) else { break };
            let node = &cut.nodes[index];
            let children: Vec<ChunkKey> =
                (0..4).map(|quadrant| node.key.child(quadrant)).filter(|&key| self.grid.holds(key)).collect();
            let is_new = children.iter().any(|key| self.slots.find(key).is_none());
            // Never leave the camera inside a coarse hill, whatever the work.
            let underfoot = self.grid.bounds(node.key, node.guess).ground_distance(viewpoint.frustum.eye) < 1.0;
            // With little room, splitting on guessed heights could evict what turns out to matter, over and over.
            let is_rash = node.summary.is_none() && self.slots.room() < cut.nodes.len();
            if is_new && !underfoot && (requests.len() >= work || is_rash) {
                cut.settled = false;
                continue;
            }
            self.slots.value(node.slot).split_in_frame = self.frame;
            self.add_nodes(&mut cut, &mut requests, &children, Some(index));
        }
        cut.link();
        (cut, requests)
    }

    fn roots(&self, viewpoint: &Viewpoint) -> Vec<ChunkKey> {
        let (eye, reach) = (viewpoint.frustum.eye, viewpoint.view_distance);
        let level = self.grid.root_level(reach);
        let side = f64::from(CHUNK_CELLS << level) * self.grid.spacing;
        let span = |axis: usize, at: f64| {
            let [first, last] = [at - reach, at + reach + 1.0].map(|metres| (metres / side).floor() as i32);
            self.grid
                .size
                .map_or(first..=last, |size| first.max(0)..=last.min((size[axis] / (CHUNK_CELLS << level)) as i32))
        };
        let keys =
            span(1, eye.z).flat_map(|z| span(0, eye.x).map(move |x| ChunkKey { level, place: IVec2::new(x, z) }));
        keys.filter(|&key| self.grid.holds(key) && self.grid.bounds(key, [0.0; 2]).ground_distance(eye) <= reach)
            .collect()
    }

    fn add_nodes(&mut self, cut: &mut Cut, requests: &mut Vec<Request>, keys: &[ChunkKey], parent: Option<usize>) {
        // All of them first, so that making room for one never evicts its sibling.
        let found: Vec<Option<u32>> =
            keys.iter().map(|key| self.slots.find(key).inspect(|&slot| self.slots.touch(slot))).collect();
        for (&key, slot) in keys.iter().zip(found) {
            let slot = slot.unwrap_or_else(|| {
                let slot = self.slots.insert(key, Resident::default());
                requests.push(Request { key, slot, parent_slot: parent.map_or(slot, |parent| cut.nodes[parent].slot) });
                slot
            });
            let summary = self.slots.value(slot).summary;
            let inherited = parent.map_or(self.grid.heights, |parent| cut.nodes[parent].guess);
            let guess = summary.map(|summary| summary.heights).filter(|[low, high]| low <= high).unwrap_or(inherited);
            cut.settled &= summary.is_some();
            cut.push(Node::new(key, slot, parent, summary, guess));
        }
    }

    /// How many times too large the node's cells look.
    fn error(&self, node: &Node, viewpoint: &Viewpoint) -> f64 {
        let eye = viewpoint.frustum.eye;
        let cell = f64::from(1 << node.key.level) * self.grid.spacing.max(self.grid.overhang * 2.0);
        let bounds = self.grid.bounds(node.key, node.guess);
        if node.key.level == 0 || bounds.ground_distance(eye) > viewpoint.view_distance {
            return 0.0;
        }
        // Finer chunks add octaves, and so reach a little further up and down.
        let seen =
            viewpoint.frustum.may_meet(&self.grid.bounds(node.key, [node.guess[0] - cell, node.guess[1] + cell]));
        let distance = bounds.offset_from(eye).length().max(0.01);
        let error = cell * viewpoint.detail_distance / distance;
        if seen { error } else { (error / UNSEEN_COARSENESS).max(cell * 4.0 / distance) }
    }
}
