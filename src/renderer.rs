//! Streams and draws a world on the caller's device.

use crate::{
    draw::{DebugView, Look, Quality, Scene, Settings, Shadows, SkyPass, Target, TerrainFrame, TerrainPass, View},
    error::{Error, Result},
    generate::{ChunkPool, Shape},
    recipe::Style,
    space::Camera,
    stream::{Cut, TerrainStreamer, Viewpoint},
    world::World,
};

/// The share of the memory budget that goes to chunk slots. The rest is for the lists of what is visible.
const SLOT_SHARE: f64 = 0.8;
/// A changed world starts from nothing, so its first frame does this many frames' work.
const FIRST_FRAME_WORK: usize = 4;

/// What to draw in one frame.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    /// The world. Changing it starts streaming afresh, coarse levels first.
    pub world: &'a World,
    /// Where it is seen from.
    pub camera: Camera,
    /// The width and height of the target, in pixels.
    pub size: [u32; 2],
    /// How it is drawn.
    pub settings: &'a Settings,
    /// Seconds, for the waves and the clouds.
    pub time: f64,
}

impl<'a> Shot<'a> {
    /// A shot at time 0.
    pub fn new(world: &'a World, camera: Camera, size: [u32; 2], settings: &'a Settings) -> Self {
        Self { world, camera, size, settings, time: 0.0 }
    }
}

/// What the renderer holds, and what it drew.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// Chunks generated or uploaded since the renderer was made.
    pub chunks_uploaded: u64,
    /// Chunks on the GPU.
    pub chunks_resident: usize,
    /// Chunks that the camera drew in the last frame.
    pub chunks_drawn: usize,
    /// Quads that the camera drew, after culling. It lags a frame or two behind.
    pub quads: u64,
    /// The camera's draw calls.
    pub draw_calls: usize,
    /// GPU bytes that hold chunks and the lists of what is visible.
    pub gpu_bytes: u64,
    /// GPU bytes set aside for those.
    pub gpu_bytes_reserved: u64,
    /// GPU bytes of the shadow maps.
    pub shadow_bytes: u64,
    /// Whether streaming has finished, so that the picture depends on the camera alone.
    pub settled: bool,
}

/// What the resident chunks were made for. When any of it changes, they are of no use.
#[derive(PartialEq)]
struct Layout {
    style: Style,
    props: bool,
    root_level: u32,
    slots: usize,
}

struct Streaming {
    pool: ChunkPool,
    streamer: TerrainStreamer,
    layout: Layout,
}

/// Streams a world's chunks and draws them. It never submits or waits: each frame, call [`Self::prepare`]
/// with an encoder, then [`Self::draw`] in a render pass of your own, and submit both.
pub struct Renderer {
    device: wgpu::Device,
    streaming: Option<Streaming>,
    terrain: TerrainPass,
    sky: SkyPass,
    shadows: Shadows,
    scene: Option<Scene>,
    stats: Stats,
}

impl Renderer {
    /// A renderer with nothing loaded. It needs no optional feature, and no more than wgpu's default limits.
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            streaming: None,
            terrain: TerrainPass::new(device),
            sky: SkyPass::new(),
            shadows: Shadows::new(device),
            scene: None,
            stats: Stats::default(),
        }
    }

    /// Records one frame's streaming, culling and shadows. `encoder` must be submitted, even on an error.
    pub fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder, shot: &Shot, target: Target) -> Result<()> {
        self.scene = None;
        let cut = self.stream_chunks(encoder, shot)?;
        let (device, settings) = (&self.device, shot.settings);
        let pool = &self.streaming.as_ref().expect("streaming has started").pool;
        let look = Look {
            target: Some(target),
            quality: settings.quality,
            shape: pool.shape,
            debug: settings.debug != DebugView::Off,
        };
        let mut camera = View::of_camera(shot.world, &shot.camera, shot.size, settings, shot.time, look);
        let frame =
            cut.as_ref().map(|cut| TerrainFrame { pool, cut, settings, detail_distance: detail_distance(shot) });

        let distances = cut.as_ref().map_or([0.0; 2], |cut| cut.distances(shot.camera.position));
        for cascade in
            self.shadows.cascades(device, &mut camera, distances.map(|metres| metres.min(settings.view_distance)))
        {
            let mut scene = self.shadows.scene(device, &cascade);
            if let Some(frame) = &frame {
                scene.calls = self.terrain.prepare(device, encoder, frame, &cascade)?;
            }
            self.shadows.draw(encoder, &cascade, &scene);
        }
        let mut scene = self.shadows.scene(device, &camera);
        if let Some(frame) = &frame {
            scene.calls = self.terrain.prepare(device, encoder, frame, &camera)?;
        }
        scene.calls.extend(settings.sky.then(|| self.sky.prepare(device, look)));
        self.stats.draw_calls = scene.calls.len();
        self.scene = Some(scene);
        Ok(())
    }

    /// Draws the prepared frame. The pass must match the [`Target`] given to [`Self::prepare`].
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        if let Some(scene) = &self.scene {
            scene.record(pass);
        }
    }

    /// Records one frame's streaming alone, to load a view without drawing it.
    pub fn stream(&mut self, encoder: &mut wgpu::CommandEncoder, shot: &Shot) -> Result<()> {
        self.scene = None;
        self.stream_chunks(encoder, shot).map(drop)
    }

    /// The figures of the last frame.
    pub fn stats(&mut self) -> Result<Stats> {
        self.terrain.collect()?;
        let (resident, slot_bytes, reserved) = match &self.streaming {
            Some(Streaming { pool, streamer, .. }) => {
                (streamer.resident(), pool.shape.bytes_per_slot(pool.props), pool.reserved_bytes())
            }
            None => (0, 0, 0),
        };
        Ok(Stats {
            chunks_resident: resident,
            chunks_drawn: self.terrain.chunks,
            quads: self.terrain.quads,
            gpu_bytes: resident as u64 * slot_bytes + self.terrain.bytes(),
            gpu_bytes_reserved: reserved + self.terrain.bytes(),
            shadow_bytes: self.shadows.bytes(),
            ..self.stats
        })
    }

    /// None while a finite map's range is being measured.
    fn stream_chunks(&mut self, encoder: &mut wgpu::CommandEncoder, shot: &Shot) -> Result<Option<Cut>> {
        shot.camera.check()?;
        shot.settings.check()?;
        if shot.size.contains(&0) {
            return Err(Error::Input("the picture's size must be at least 1 x 1".into()));
        }
        self.terrain.collect()?;
        self.stats.settled = false;
        let Streaming { pool, streamer, layout } = Streaming::for_shot(&mut self.streaming, &self.device, shot)?;
        if !pool.generator.measure(encoder) {
            return Ok(None);
        }
        for (key, summary) in pool.take_summaries()? {
            streamer.report(key, summary);
        }
        let viewpoint = Viewpoint {
            frustum: shot.camera.frustum(shot.size),
            view_distance: shot.settings.view_distance,
            detail_distance: detail_distance(shot),
        };
        let work =
            shot.settings.chunks_per_frame as usize * if streamer.resident() == 0 { FIRST_FRAME_WORK } else { 1 };
        let (cut, requests) = streamer.update(&viewpoint, work);
        pool.reserve(encoder, streamer.resident(), layout.slots);
        pool.generate(encoder, &requests);
        self.stats.chunks_uploaded += requests.len() as u64;
        self.stats.settled = cut.settled;
        Ok(Some(cut))
    }
}

impl Streaming {
    fn for_shot<'a>(current: &'a mut Option<Self>, device: &wgpu::Device, shot: &Shot) -> Result<&'a mut Self> {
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
        let streaming = match current.take() {
            Some(old) if old.layout == layout && old.pool.world.is(world) => old,
            old => {
                let mut pool = old.map_or_else(|| ChunkPool::new(device, world, style), |old| old.pool);
                pool.reset(world, style, props, slots);
                Self { pool, streamer: TerrainStreamer::new(grid, slots), layout }
            }
        };
        Ok(current.insert(streaming))
    }
}

fn detail_distance(shot: &Shot) -> f64 {
    shot.camera.focal_length(shot.size[1]) / shot.settings.detail
}
