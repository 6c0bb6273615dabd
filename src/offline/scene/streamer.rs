//! Keeps an engine supplied with the chunks round its camera, as the window's own streamer chooses them.

use std::collections::BTreeSet;

use glam::DVec3;

use super::{Chunk, Scenery};
use crate::{
    error::{Result, check_range},
    shaders::shared::chunk::CHUNK_CELLS,
    space::{Camera, Frustum, WORLD_EDGE},
    stream::{ChunkLayout, Readiness, Summary, TerrainStreamer, Viewpoint},
};

/// The most chunks that are held, shown or not. With more in view, the detail is lowered.
const SLOTS: usize = 4096;
/// The chunks that each core makes in one update.
const WORK_PER_CORE: usize = 4;
/// A chunk here has this many cells along each of those that the streamer counts.
const SUBDIVISION: u32 = Scenery::CHUNK_CELLS / CHUNK_CELLS;

/// No two chunks of one streamer have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkId(u64);

/// What an engine must do, in this order. If it shows and hides in one frame, the ground never has a gap.
#[derive(Default)]
#[non_exhaustive]
pub struct Update {
    /// Take these, hidden.
    pub made: Vec<(ChunkId, Chunk)>,
    /// Show these.
    pub shown: Vec<ChunkId>,
    /// Hide these.
    pub hidden: Vec<ChunkId>,
    /// Free these.
    pub dropped: Vec<ChunkId>,
    /// Whether the view has all its detail. If not, ask again at once.
    pub is_complete: bool,
}

/// Chooses and makes chunks in every direction from a camera, the most needed first.
pub struct Streamer {
    scenery: Scenery,
    chooser: TerrainStreamer,
    view_distance: f64,
    detail: f64,
    /// What each of the chooser's slots holds.
    held: Vec<Option<ChunkId>>,
    shown: BTreeSet<ChunkId>,
    made: u64,
}

impl Streamer {
    /// The land reaches `view_distance` metres. A cell is fine enough at `detail` times its own width from the eye.
    pub fn new(scenery: &Scenery, view_distance: f64, detail: f64) -> Result<Self> {
        check_range("view distance", view_distance, 1.0, 65_536.0)?;
        check_range("detail", detail, 8.0, 256.0)?;
        let world = scenery.world();
        let spacing = world.recipe().blocks.spacing;
        let layout = ChunkLayout {
            spacing: spacing * f64::from(SUBDIVISION),
            overhang: 0.0,
            size: world
                .field()
                .size
                .filter(|_| world.has_terrain())
                .map(|size| size.map(|side| (side - 1).div_ceil(SUBDIVISION).max(1))),
            heights: if world.has_terrain() { world.height_bounds() } else { [0.0; 2] },
            fades_from: None,
        };
        Ok(Self {
            scenery: scenery.clone(),
            chooser: TerrainStreamer::new(layout, SLOTS),
            // Small columns would otherwise need longer steps than biomes allow.
            view_distance: view_distance.min(262_144.0 * spacing),
            detail,
            held: vec![None; SLOTS],
            shown: BTreeSet::new(),
            made: 0,
        })
    }

    /// Makes a few chunks, on all cores, for a camera at `eye`.
    pub fn update(&mut self, eye: DVec3) -> Update {
        let world = self.scenery.world();
        let edge = WORLD_EDGE * world.recipe().blocks.spacing.min(1.0) - 4.0 * self.view_distance;
        let furthest = DVec3::new(edge, Camera::MAX_ALTITUDE, edge);
        let eye = eye.max(-furthest).min(furthest);
        let viewpoint = Viewpoint {
            frustum: Frustum::all_round(eye),
            view_distance: self.view_distance,
            detail_distance: self.detail / f64::from(SUBDIVISION),
        };
        let work = WORK_PER_CORE * world.workers().count();
        let (tree, requests) = self.chooser.update(&viewpoint, work, &mut |_| Readiness::All);
        let chunks = world.workers().map(&requests, |request| self.scenery.chunk(request.key.level, request.key.place));

        let mut update = Update { is_complete: tree.is_complete && requests.is_empty(), ..Update::default() };
        for (request, chunk) in requests.iter().zip(chunks) {
            self.chooser.report(request, Summary { heights: chunk.heights, items: 0, waters: 0 });
            self.made += 1;
            update.dropped.extend(self.held[request.slot as usize].replace(ChunkId(self.made)));
            update.made.push((ChunkId(self.made), chunk));
        }
        let leaves = tree.leaves(eye, self.view_distance, None, 0, 0.0);
        let shown: BTreeSet<ChunkId> = leaves.iter().filter_map(|leaf| self.held[leaf.slot as usize]).collect();
        update.shown = shown.difference(&self.shown).copied().collect();
        update.hidden = self.shown.difference(&shown).copied().collect();
        self.shown = shown;
        update
    }
}
