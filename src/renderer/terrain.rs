//! Joins the terrain streamer to the chunk pool and the workers.

use super::Shot;
use crate::{
    draw::Quality,
    error::{Error, Result},
    generate::{ChunkLimits, ChunkPool, Shape},
    gpu::Recorder,
    recipe::Style,
    space::Grid,
    stream::{ChunkKey, ChunkTree, Pace, Request, TerrainStreamer, Viewpoint},
    workers::Background,
    world::Touched,
};

/// The share of the memory budget that goes to chunk slots. The rest is for the lists of what is visible.
const SLOT_SHARE: f64 = 0.75;
/// A changed world has nothing to show where it has changed, so its first frame does this many frames' work.
const FIRST_FRAME_WORK: usize = 4;

/// What the resident chunks were made for. When any of it changes, they are of no use.
#[derive(PartialEq)]
struct Fitting {
    style: Style,
    props: bool,
    root_level: u32,
    slots: usize,
}

pub(super) struct StreamedTerrain {
    pub pool: ChunkPool,
    streamer: TerrainStreamer,
    fitting: Fitting,
    /// Plans the modifiers' limits for chunks, into the world's tile store.
    planner: Background<Grid, ()>,
    has_changed: bool,
}

impl StreamedTerrain {
    /// Keeps as much of the terrain in `held` as suits the shot.
    pub fn fit<'a>(held: &'a mut Option<Self>, device: &wgpu::Device, shot: &Shot) -> Result<&'a mut Self> {
        let world = shot.world;
        let style = shot.settings.style;
        let shape = Shape::of(world, style);
        let props = world.field().scatter.is_some() && shot.settings.quality != Quality::Low;
        let budget = (f64::from(shot.settings.memory_mib) * 1048576.0 * SLOT_SHARE) as u64;
        let least_budget = shape.bytes_per_slot(props) * TerrainStreamer::MIN_SLOTS as u64;
        let slots = shape.slot_limit(device, props, budget.max(least_budget));
        if slots < TerrainStreamer::MIN_SLOTS {
            return Err(Error::Gpu(
                "this device's buffers are too small to draw terrain; it needs 4 MiB in one".into(),
            ));
        }
        let layout = shape.layout(world);
        let fitting = Fitting { style, props, root_level: layout.root_level(shot.settings.view_distance), slots };
        let Some(terrain) = held else {
            let mut pool = ChunkPool::new(device, world, style);
            pool.reset(world, style, props, slots);
            let streamer = TerrainStreamer::new(layout, slots);
            return Ok(held.insert(Self { pool, streamer, fitting, planner: Background::new(), has_changed: true }));
        };
        match world.touched_since(terrain.pool.world()) {
            Touched::Areas(areas) if terrain.fitting == fitting => {
                terrain.pool.set_world(world);
                terrain.streamer.forget(layout, &areas);
                terrain.has_changed |= !areas.is_empty();
            }
            _ => {
                terrain.pool.reset(world, style, props, slots);
                terrain.streamer.reset(layout, slots);
                terrain.fitting = fitting;
                terrain.has_changed = true;
            }
        }
        Ok(terrain)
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
        let frames = if std::mem::take(&mut self.has_changed) { FIRST_FRAME_WORK } else { 1 };
        let work = shot.settings.chunks_per_frame as usize;
        let (tree, requests, limits) = match pace {
            Pace::Frame => self.choose_among_planned(&viewpoint, work * frames, work),
            Pace::Loading => {
                let (tree, requests) = self.streamer.update(&viewpoint, work * frames, &mut |_| true);
                let limits = self.pool.plan(&requests);
                (tree, requests, limits)
            }
        };
        self.pool.reserve(recorder.encoder, self.streamer.resident(), self.fitting.slots);
        self.pool.generate(recorder, &requests, &limits);
        Ok((tree, requests.len()))
    }

    /// Uses the plans that are ready, and asks the workers for up to `most_plans` of those that are not.
    fn choose_among_planned(
        &mut self,
        viewpoint: &Viewpoint,
        work: usize,
        most_plans: usize,
    ) -> (ChunkTree, Vec<Request>, ChunkLimits) {
        self.planner.take_done();
        let world = self.pool.world();
        // These are held, since the store may drop a tile at any moment.
        let mut limits = ChunkLimits::default();
        let mut unplanned: Vec<Grid> = Vec::new();
        let mut is_planned = |key: ChunkKey| {
            let grid = self.pool.shape.sample_grid(key);
            if !world.stages().modifies_drawn(&grid) || limits.contains_key(&grid) {
                return true;
            }
            if let Some(found) = world.stages().find_drawn_limits(&grid) {
                limits.insert(grid, found);
                return true;
            }
            if unplanned.len() < most_plans && !unplanned.contains(&grid) {
                unplanned.push(grid);
            }
            false
        };
        let (tree, requests) = self.streamer.update(viewpoint, work, &mut is_planned);
        self.planner.ask(unplanned.into_iter().map(|grid| {
            let world = world.clone();
            (grid, move || drop(world.stages().drawn_limits(&grid)))
        }));
        (tree, requests, limits)
    }
}
