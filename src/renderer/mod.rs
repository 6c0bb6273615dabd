//! Streams and draws a world on the caller's device.

mod city;
mod terrain;

pub use city::CityChunkInfo;
use city::StreamedCity;
use terrain::StreamedTerrain;

use crate::{
    city::Car,
    draw::{
        Change, DebugView, Look, Quality, Scene, Settings, Shadows, SkyPass, Target, TerrainFrame, TerrainPass, View,
        is_dark,
    },
    error::{Error, Result},
    generate::Shape,
    gpu::Timer,
    space::Camera,
    stream::{Cut, MAX_CITY_REACH},
    world::World,
};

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
    /// A car to draw in the city. The paper's window follows it, and otherwise the camera.
    pub car: Option<&'a Car>,
    /// Streams and culls the city for this camera instead, so that its choices can be looked at from outside.
    pub frozen: Option<Camera>,
}

impl<'a> Shot<'a> {
    /// A shot at time 0, with no car.
    pub fn new(world: &'a World, camera: Camera, size: [u32; 2], settings: &'a Settings) -> Self {
        Self { world, camera, size, settings, time: 0.0, car: None, frozen: None }
    }

    fn check(&self) -> Result<()> {
        [self.camera].iter().chain(&self.frozen).try_for_each(Camera::check)?;
        self.settings.check()?;
        if self.size.contains(&0) {
            return Err(Error::Input("the picture's size must be at least 1 x 1".into()));
        }
        Ok(())
    }

    fn look(&self, target: Target) -> Look {
        Look {
            target: Some(target),
            quality: self.settings.quality,
            shape: Shape::of(self.world, self.settings.style),
            holes: self.world.city().is_some(),
            night: is_dark(self.settings.time_of_day),
            debug: self.settings.debug != DebugView::Off,
        }
    }

    /// A cell is fine enough at this many times its own width from the eye.
    fn detail_distance(&self) -> f64 {
        self.camera.focal_length(self.size[1]) / self.settings.detail
    }
}

/// What the renderer holds, and what it drew.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// Chunks generated or uploaded since the renderer was made.
    pub chunks_uploaded: u64,
    /// City chunks uploaded beside those, from outside the frustum, for their shadows.
    pub casters_uploaded: u64,
    /// Chunks on the GPU.
    pub chunks_resident: usize,
    /// Chunks that the camera drew in the last frame.
    pub chunks_drawn: usize,
    /// Quads of ground and city that the camera drew, after culling. It lags a frame or two behind.
    pub quads: u64,
    /// The camera's draw calls.
    pub draw_calls: usize,
    /// GPU bytes that hold chunks and the lists of what is visible.
    pub gpu_bytes: u64,
    /// GPU bytes set aside for those.
    pub gpu_bytes_reserved: u64,
    /// GPU bytes of the shadow maps.
    pub shadow_bytes: u64,
    /// Whether streaming has finished and the shadows have caught up, so that the picture depends on the camera alone.
    pub settled: bool,
}

/// Streams a world's chunks and draws them. It never submits or waits: each frame, call [`Self::prepare`]
/// with an encoder, then [`Self::draw`] in a render pass of your own, and submit both.
pub struct Renderer {
    /// If set, marks where the frame's generation, shadows, culling and drawing start. The caller finishes it.
    pub timer: Option<Timer>,
    device: wgpu::Device,
    terrain: Option<StreamedTerrain>,
    terrain_pass: TerrainPass,
    city: Option<StreamedCity>,
    sky: SkyPass,
    shadows: Shadows,
    scene: Option<Scene>,
    /// The figures that are counted as frames go by.
    counted: Stats,
    last: Option<LastShot>,
}

/// What the last frame was asked for.
struct LastShot {
    world: World,
    settings: Settings,
    view: (Camera, Option<Camera>, [u32; 2]),
}

impl Renderer {
    /// A renderer with nothing loaded. It needs no optional feature, and no more than wgpu's default limits.
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            timer: None,
            device: device.clone(),
            terrain: None,
            terrain_pass: TerrainPass::new(device),
            city: None,
            sky: SkyPass::new(device),
            shadows: Shadows::new(device),
            scene: None,
            counted: Stats::default(),
            last: None,
        }
    }

    /// Starts compiling, on other threads, the shaders that `shot` needs, and says whether they are all ready.
    ///
    /// [`Self::prepare`] compiles what is missing itself, which with some compilers takes seconds. To keep frames
    /// coming, call this first and skip `prepare` until it is true: [`Self::draw`] then repeats the last frame.
    pub fn compile(&mut self, shot: &Shot, target: Target) -> Result<bool> {
        shot.check()?;
        let look = shot.look(target);
        let looks = if look.quality == Quality::Low { vec![look] } else { vec![look, look.for_shadows()] };
        let mut is_ready = !shot.settings.sky || self.sky.compile(look);
        if shot.world.has_terrain() {
            let pool = &mut StreamedTerrain::fit(&mut self.terrain, &self.device, shot)?.pool;
            is_ready &= pool.compile() & self.terrain_pass.compile(pool, &looks);
        }
        if shot.world.city().is_some() {
            is_ready &= StreamedCity::fit(&mut self.city, &self.device, shot.world).pass.compile(&looks);
        }
        Ok(is_ready)
    }

    /// Records one frame's streaming, culling and shadows. `encoder` must be submitted, even on an error.
    pub fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder, shot: &Shot, target: Target) -> Result<()> {
        self.timer.iter_mut().for_each(|timer| timer.mark(encoder, "generate"));
        let cut = self.stream_chunks(encoder, shot)?;
        self.timer.iter_mut().for_each(|timer| timer.mark(encoder, "shadows"));
        let (device, settings, eye) = (&self.device, shot.settings, shot.camera.position);
        let look = shot.look(target);
        let reach =
            if self.terrain.is_some() { settings.view_distance } else { settings.view_distance.min(MAX_CITY_REACH) };
        let mut camera = View::of_camera(
            shot.world,
            &shot.camera,
            shot.size,
            &Settings { view_distance: reach, ..*settings },
            shot.time,
            look,
        );
        let terrain = self.terrain.as_ref().zip(cut.as_ref());
        let frame = terrain.map(|(terrain, cut)| TerrainFrame {
            pool: &terrain.pool,
            cut,
            settings,
            detail_distance: shot.detail_distance(),
        });
        let distances =
            cut.as_ref().map(|cut| cut.distances(eye)).or(self.city.as_ref().map(|city| city.distances(eye)));
        let distances = distances.unwrap_or_default().map(|metres| metres.min(reach));
        let casters = |views: &_| self.city.as_mut().map_or(Default::default(), |city| city.cast.fingerprints(views));
        let cascades = self.shadows.cascades(device, &mut camera, distances, casters);
        self.counted.settled &= self.shadows.schedule.is_exact();

        for view in cascades.iter().chain([&camera]) {
            self.timer.iter_mut().filter(|_| view.texel.is_none()).for_each(|timer| timer.mark(encoder, "cull"));
            let mut scene = self.shadows.scene(device, view);
            self.counted.quads = 0;
            if let Some(city) = &mut self.city {
                let (calls, quads) = city.prepare(device, view);
                scene.calls.extend(calls);
                self.counted.quads = quads;
            }
            if let Some(frame) = &frame {
                scene.calls.extend(self.terrain_pass.prepare(device, encoder, frame, view)?);
            }
            if view.texel.is_some() {
                self.shadows.draw(encoder, view, &scene);
            } else {
                scene.calls.extend(settings.sky.then(|| self.sky.prepare(look)));
                self.counted.draw_calls = scene.calls.iter().map(|call| call.draws()).sum();
                self.scene = Some(scene);
            }
        }
        self.timer.iter_mut().for_each(|timer| timer.mark(encoder, "draw"));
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
        self.stream_chunks(encoder, shot).map(drop)
    }

    /// The figures of the last frame.
    pub fn stats(&mut self) -> Result<Stats> {
        self.terrain_pass.collect()?;
        let mut stats = Stats { shadow_bytes: self.shadows.bytes(), ..self.counted };
        if let Some(terrain) = &self.terrain {
            let (pass, pool) = (&self.terrain_pass, &terrain.pool);
            (stats.chunks_resident, stats.chunks_drawn) = (terrain.resident(), pass.chunks);
            stats.quads += pass.quads;
            stats.gpu_bytes = terrain.resident() as u64 * pool.shape.bytes_per_slot(pool.props) + pass.bytes();
            stats.gpu_bytes_reserved = pool.reserved_bytes() + pass.bytes();
        }
        self.city.iter().for_each(|city| city.add_to(&mut stats));
        Ok(stats)
    }

    /// The city's chunks that are on the GPU.
    pub fn city_chunks(&self) -> Vec<CityChunkInfo> {
        self.city.as_ref().map_or(Vec::new(), StreamedCity::chunks)
    }

    /// Returns the terrain's chunks, if it has any to draw.
    fn stream_chunks(&mut self, encoder: &mut wgpu::CommandEncoder, shot: &Shot) -> Result<Option<Cut>> {
        self.scene = None;
        shot.check()?;
        self.terrain_pass.collect()?;
        let (mut cut, mut new_share) = (None, 0.0);
        if shot.world.has_terrain() {
            let terrain = StreamedTerrain::fit(&mut self.terrain, &self.device, shot)?;
            let generated;
            (cut, generated) = terrain.stream(encoder, shot)?.unzip();
            self.counted.chunks_uploaded += generated.unwrap_or(0) as u64;
            new_share = generated.map_or(1.0, |count| count as f64 / terrain.resident().max(1) as f64);
            self.counted.settled = cut.as_ref().is_some_and(|cut| cut.settled);
        } else {
            (self.terrain, self.counted.settled) = (None, true);
        }
        match shot.world.city() {
            Some(city) => StreamedCity::fit(&mut self.city, &self.device, shot.world).stream(
                &self.device,
                city,
                shot,
                &mut self.counted,
            ),
            None => self.city = None,
        }
        self.age_shadows(shot, new_share);
        Ok(cut)
    }

    fn age_shadows(&mut self, shot: &Shot, streamed: f64) {
        let view = (shot.camera, shot.frozen, shot.size);
        let last = self.last.replace(LastShot { world: shot.world.clone(), settings: *shot.settings, view });
        let last = last.filter(|last| last.world.is(shot.world) && last.settings == *shot.settings);
        if last.is_none() {
            self.shadows.schedule = Default::default();
        }
        let camera_moved = last.is_none_or(|last| last.view != view);
        self.shadows.schedule.age(Change { camera_moved, streamed, settled: self.counted.settled });
    }
}
