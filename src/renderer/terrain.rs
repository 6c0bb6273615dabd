//! Joins the terrain streamer to the chunk pool.

use super::Shot;
use crate::{
    draw::Quality,
    error::{Error, Result},
    generate::{ChunkPool, Shape},
    recipe::Style,
    stream::{Cut, TerrainStreamer, Viewpoint},
};

/// The share of the memory budget that goes to chunk slots. The rest is for the lists of what is visible.
const SLOT_SHARE: f64 = 0.75;
/// A changed world starts from nothing, so its first frame does this many frames' work.
const FIRST_FRAME_WORK: usize = 4;

/// Nothing is drawn until a map's range is known, so a frame measures for far longer than it would generate.
const CHUNKS_PER_MEASURING_STEP: u32 = 8;

/// What the resident chunks were made for. When any of it changes, they are of no use.
#[derive(PartialEq)]
struct Layout {
    style: Style,
    props: bool,
    root_level: u32,
    slots: usize,
}

pub(super) struct StreamedTerrain {
    pub pool: ChunkPool,
    streamer: TerrainStreamer,
    layout: Layout,
}

impl StreamedTerrain {
    /// Keeps the terrain in `held` if it suits the shot, and starts afresh if not.
    pub fn fit<'a>(held: &'a mut Option<Self>, device: &wgpu::Device, shot: &Shot) -> Result<&'a mut Self> {
        let (world, style) = (shot.world, shot.settings.style);
        let shape = Shape::of(world, style);
        let props = world.field().scatter.is_some() && shot.settings.quality != Quality::Low;
        let budget = (f64::from(shot.settings.memory_mib) * 1048576.0 * SLOT_SHARE) as u64;
        let slots = shape.slot_limit(
            device,
            props,
            budget.max(shape.bytes_per_slot(props) * TerrainStreamer::MIN_SLOTS as u64),
        );
        if slots < TerrainStreamer::MIN_SLOTS {
            return Err(Error::Gpu(
                "this device's buffers are too small to draw terrain; it needs 4 MiB in one".into(),
            ));
        }
        let grid = shape.grid(world);
        let layout = Layout { style, props, root_level: grid.root_level(shot.settings.view_distance), slots };
        let terrain = match held.take() {
            Some(old) if old.layout == layout && old.pool.world.is(world) => old,
            old => {
                let mut pool = old.map_or_else(|| ChunkPool::new(device, world, style), |old| old.pool);
                pool.reset(world, style, props, slots);
                Self { pool, streamer: TerrainStreamer::new(grid, slots), layout }
            }
        };
        Ok(held.insert(terrain))
    }

    pub fn resident(&self) -> usize {
        self.streamer.resident()
    }

    /// Chooses and generates a frame's chunks, and counts the new ones. None while a map's range is being measured.
    pub fn stream(&mut self, encoder: &mut wgpu::CommandEncoder, shot: &Shot) -> Result<Option<(Cut, usize)>> {
        let steps = shot.settings.chunks_per_frame.div_ceil(CHUNKS_PER_MEASURING_STEP);
        if !(0..steps).any(|_| self.pool.generator.measure(encoder)) {
            return Ok(None);
        }
        for (key, summary) in self.pool.take_summaries()? {
            self.streamer.report(key, summary);
        }
        let viewpoint = Viewpoint {
            frustum: shot.camera.frustum(shot.size),
            view_distance: shot.settings.view_distance,
            detail_distance: shot.detail_distance(),
        };
        let work = shot.settings.chunks_per_frame as usize * if self.resident() == 0 { FIRST_FRAME_WORK } else { 1 };
        let (cut, requests) = self.streamer.update(&viewpoint, work);
        self.pool.reserve(encoder, self.streamer.resident(), self.layout.slots);
        self.pool.generate(encoder, &requests);
        Ok(Some((cut, requests.len())))
    }
}
