//! Joins the terrain streamer to the chunk pool and the workers.

use super::{Shot, planning::Planning};
use crate::{
    draw::Quality,
    error::{Error, Result},
    generate::{ChunkPool, SlotRoom},
    gpu::Recorder,
    recipe::Style,
    stream::{ChunkTree, Pace, Readiness, TerrainStreamer, Viewpoint},
    world::{Touched, World},
};

/// The share of the memory budget that goes to chunk slots. The rest is for the lists of what is visible.
const SLOT_SHARE: f64 = 0.75;
/// A changed world has nothing to show where it has changed, so its first frame does this many frames' work.
const FIRST_FRAME_WORK: usize = 4;

/// What the resident chunks were made for. When any of it changes, they are of no use.
#[derive(PartialEq)]
struct Fitting {
    style: Style,
    room: SlotRoom,
    root_level: u32,
    slots: usize,
}

pub(super) struct StreamedTerrain {
    pub pool: ChunkPool,
    streamer: TerrainStreamer,
    fitting: Fitting,
    planning: Planning,
    /// A planned world that takes the pool's place once its first view is planned. Those that the caller asks for
    /// meanwhile wait their turn, or a slider that keeps moving would never show any.
    next: Option<World>,
    has_changed: bool,
}

impl StreamedTerrain {
    /// Keeps as much of the terrain in `held` as suits the shot.
    pub fn fit<'a>(held: &'a mut Option<Self>, device: &wgpu::Device, shot: &Shot, pace: Pace) -> Result<&'a mut Self> {
        let world = shot.world;
        let style = shot.settings.style;
        let budget = (f64::from(shot.settings.memory_mib) * 1048576.0 * SLOT_SHARE) as u64;
        let room = SlotRoom::new(world, style, shot.settings.quality != Quality::Low);
        let least_budget = room.total_bytes() * TerrainStreamer::MIN_SLOTS as u64;
        let slots = room.slot_limit(device, budget.max(least_budget));
        if slots < TerrainStreamer::MIN_SLOTS {
            return Err(Error::Gpu(
                "this device's buffers are too small to draw terrain; it needs 4 MiB in one".into(),
            ));
        }
        let layout = room.shape.layout(world);
        let fitting = Fitting { style, room, root_level: layout.root_level(shot.settings.view_distance), slots };
        let Some(terrain) = held else {
            let mut pool = ChunkPool::new(device, world, style);
            pool.reset(world, room, slots);
            let streamer = TerrainStreamer::new(layout, slots);
            return Ok(held.insert(Self {
                pool,
                streamer,
                fitting,
                planning: Planning::new(),
                next: None,
                has_changed: true,
            }));
        };
        let next = terrain.next.take();
        match world.touched_since(terrain.pool.world()) {
            Touched::Areas(areas) if terrain.fitting == fitting => {
                terrain.pool.set_world(world);
                terrain.streamer.forget(layout, &areas);
                terrain.has_changed |= !areas.is_empty();
            }
            Touched::Everything if pace == Pace::Frame && terrain.fitting == fitting && terrain.can_wait_for(world) => {
                terrain.next = next.or_else(|| Some(world.clone()));
            }
            _ => {
                terrain.pool.reset(world, room, slots);
                terrain.streamer.reset(layout, slots);
                terrain.fitting = fitting;
                terrain.has_changed = true;
            }
        }
        Ok(terrain)
    }

    /// Whether its own world may go on showing in the pipelines of `world`, until that is planned.
    fn can_wait_for(&self, world: &World) -> bool {
        world.is_planned() && world.stages().has_modifiers() == self.pool.world().stages().has_modifiers()
    }

    /// Whether it shows the world that it was last asked for.
    fn is_current(&self, shot: &Shot) -> bool {
        shot.world.touched_since(self.pool.world()) != Touched::Everything
    }

    pub fn resident(&self) -> usize {
        self.streamer.resident()
    }

    /// Chooses and generates a frame's chunks, and counts the new ones.
    pub fn stream(&mut self, recorder: &mut Recorder, shot: &Shot, pace: Pace) -> Result<(ChunkTree, usize)> {
        for (request, summary) in self.pool.take_summaries()? {
            self.streamer.report(&request, summary);
        }
        let viewpoint = Viewpoint {
            frustum: shot.camera.frustum(shot.size),
            view_distance: shot.settings.view_distance,
            detail_distance: shot.detail_distance(),
        };
        let room = self.pool.room;
        if let Some(next) = self.next.take_if(|next| self.planning.has_first_view(next, room, &viewpoint)) {
            self.pool.reset(&next, room, self.fitting.slots);
            self.streamer.reset(room.shape.layout(&next), self.fitting.slots);
            self.has_changed = true;
        }
        let frames = if std::mem::take(&mut self.has_changed) { FIRST_FRAME_WORK } else { 1 };
        let work = shot.settings.chunks_per_frame as usize;
        let world = self.pool.world();
        let mut readiness =
            |key| if pace == Pace::Frame { self.planning.readiness(world, room, key) } else { Readiness::All };
        let (mut tree, requests) = self.streamer.update(&viewpoint, work * frames, &mut readiness);
        let plans = if pace == Pace::Frame {
            // A world that is on its way out is not worth refining.
            if self.next.is_none() {
                self.planning.look_ahead(world, room, &viewpoint, &tree);
            }
            self.planning.finish_frame(work)
        } else {
            self.pool.plan(&requests)
        };
        tree.is_complete &= self.is_current(shot);
        tree.settled &= tree.is_complete;
        self.pool.reserve(recorder.encoder, self.streamer.resident(), self.fitting.slots);
        self.pool.generate(recorder, &requests, &plans);
        Ok((tree, requests.len()))
    }
}
