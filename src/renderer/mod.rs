//! Assembles the passes, and streams and draws a world on the caller's device.

mod planning;
mod terrain;
#[cfg(test)]
mod tests;

use glam::{Vec2, Vec3Swizzles};
use terrain::StreamedTerrain;

use crate::{
    city::{
        Car, CityViewpoint, MAX_CITY_REACH,
        draw::{CityChunkInfo, StreamedCity},
    },
    draw::{
        Ambience, Blend, Call, DebugView, Deferred, Effects, FrameChange, History, Quality, Scene, Settings, Shadows,
        Sight, SkyPass, Target, TerrainFrame, TerrainPass, Vantage, is_dark, sun_direction,
    },
    error::{Error, Result},
    generate::Shape,
    gpu::{Recorder, Timer, Uploader},
    setters::setters,
    space::Camera,
    stream::{ChunkTree, Pace},
    world::World,
};

/// What to draw in one frame.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Shot<'a> {
    /// The world. The chunks in which it differs from the last frame's are made again, coarse levels first.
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

    setters! {
        with_world => world: &'a World,
        with_camera => camera: Camera,
        with_settings => settings: &'a Settings,
        with_time => time: f64,
        with_car => car: Option<&'a Car>,
        with_frozen => frozen: Option<Camera>,
    }

    fn check(&self) -> Result<()> {
        [self.camera].iter().chain(&self.frozen).try_for_each(Camera::check)?;
        self.settings.check()?;
        if self.size.contains(&0) {
            return Err(Error::Input("the picture's size must be at least 1 x 1".into()));
        }
        Ok(())
    }

    fn effects(&self, target: Target) -> Effects {
        Effects {
            target: Some(target),
            quality: self.settings.quality,
            shape: Shape::of(self.world, self.settings.style),
            holes: self.world.stages().has_modifiers(),
            drained: self.world.is_drained(),
            night: is_dark(self.settings.time_of_day),
            debug: self.settings.debug != DebugView::Off,
            textured: self.world.recipe().files.has_textures(),
            sky: self.settings.sky,
        }
    }

    /// A cell is fine enough at this many times its own width from the eye.
    fn detail_distance(&self) -> f64 {
        self.camera.focal_length(self.size[1]) / self.settings.detail
    }

    fn terrain_frame(&self, terrain: &'a StreamedTerrain, tree: &'a ChunkTree) -> TerrainFrame<'a> {
        TerrainFrame { pool: &terrain.pool, tree, settings: self.settings, detail_distance: self.detail_distance() }
    }

    fn city_viewpoint(&self) -> CityViewpoint {
        let camera = self.frozen.unwrap_or(self.camera);
        let settings = self.settings;
        CityViewpoint {
            frustum: camera.frustum(self.size),
            view_distance: settings.view_distance,
            detail_distance: self.detail_distance(),
            car: self.car.map_or(camera.position, |car| car.position).xz(),
            sun: (settings.quality != Quality::Low).then(|| sun_direction(settings.time_of_day).as_dvec3()),
            culling: settings.culling,
            work: settings.chunks_per_frame as usize,
        }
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
    /// Whether the last frame had every chunk that its detail asked for.
    pub complete: bool,
    /// Whether streaming has finished and the shadows have caught up, so that the picture depends on the camera alone.
    pub settled: bool,
    /// Whether the picture is final too. At high quality, that takes four frames of the very same shot once it has settled.
    pub finished: bool,
}

/// Streams a world's chunks and draws them. It never submits, or waits for the GPU: each frame, call
/// [`Self::prepare`] with an encoder, then [`Self::draw`] in a render pass of your own, and submit both.
pub struct Renderer {
    /// If set, marks where the frame's generation, shadows, culling and drawing start. The caller finishes it.
    pub timer: Option<Timer>,
    uploader: Uploader,
    passes: Passes,
}

struct Passes {
    device: wgpu::Device,
    terrain: Option<StreamedTerrain>,
    terrain_pass: TerrainPass,
    city: Option<StreamedCity>,
    sky: SkyPass,
    ambience: Ambience,
    shadows: Shadows,
    deferred: Deferred,
    history: History,
    /// What is drawn in the host's pass, and for which target.
    scene: Option<(Scene, Target)>,
    /// The figures that are counted as frames go by.
    counted: Stats,
    last: Option<LastShot>,
}

/// What the last frame was asked for.
struct LastShot {
    world: World,
    settings: Settings,
    view: (Camera, Option<Camera>, [u32; 2]),
    moment: (f64, Option<Car>),
    /// Whether the one before it was the very same, and nothing has been streamed since.
    is_repeated: bool,
}

impl Renderer {
    /// A renderer with nothing loaded. It needs no optional feature, and no more than wgpu's default limits.
    pub fn new(device: &wgpu::Device) -> Self {
        let ambience = Ambience::new(device);
        let passes = Passes {
            device: device.clone(),
            terrain: None,
            terrain_pass: TerrainPass::new(device),
            city: None,
            sky: SkyPass::new(device),
            shadows: Shadows::new(device, &ambience),
            ambience,
            deferred: Deferred::new(device),
            history: History::default(),
            scene: None,
            counted: Stats::default(),
            last: None,
        };
        Self { timer: None, uploader: Uploader::new(device), passes }
    }

    /// Starts compiling, on other threads, the shaders that `shot` needs, and says whether they are all ready.
    ///
    /// [`Self::prepare`] compiles what is missing itself, which with some compilers takes seconds. To keep frames
    /// coming, call this first and skip `prepare` until it is true: [`Self::draw`] then repeats the last frame.
    pub fn compile(&mut self, shot: &Shot, target: Target) -> Result<bool> {
        shot.check()?;
        let passes = &mut self.passes;
        let effects = shot.effects(target);
        let all_effects =
            if effects.quality == Quality::Low { vec![effects] } else { vec![effects, effects.for_shadows()] };
        let mut is_ready = if effects.is_deferred() {
            passes.deferred.compile(effects)
        } else {
            !effects.sky || passes.sky.compile(effects)
        };
        if shot.world.has_terrain() {
            let pool = &mut StreamedTerrain::fit(&mut passes.terrain, &passes.device, shot, Pace::Frame)?.pool;
            is_ready &= pool.compile() & passes.terrain_pass.compile(pool, &all_effects);
        }
        if let Some(city) = shot.world.shared_city() {
            is_ready &= StreamedCity::fit(&mut passes.city, &passes.device, city).compile(&all_effects);
        }
        Ok(is_ready)
    }

    /// Records one frame's streaming, culling and shadows, and above low quality all of its picture. `encoder` must be submitted, even on an error.
    ///
    /// It plans nothing itself: worker threads do, and later frames show what they have finished.
    pub fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder, shot: &Shot, target: Target) -> Result<()> {
        let mut mark =
            |recorder: &mut Recorder, name| self.timer.iter_mut().for_each(|timer| timer.mark(recorder.encoder, name));
        let passes = &mut self.passes;
        self.uploader.record(encoder, |recorder| {
            mark(recorder, "generate");
            let last_scene = passes.scene.take().filter(|&(_, last_target)| last_target == target);
            let tree = passes.stream(recorder, shot, Pace::Frame)?;
            if passes.history.is_finished() && last_scene.is_some() {
                passes.scene = last_scene;
                return Ok(());
            }
            mark(recorder, "shadows");
            let blend = passes.next_blend(shot);
            let (camera, cascades) = passes.vantages(recorder, shot, target, tree.as_ref(), blend.as_ref());
            for cascade in &cascades {
                let (scene, _) = passes.scene_from(recorder, shot, tree.as_ref(), cascade)?;
                passes.shadows.draw(recorder.encoder, cascade, &scene);
            }
            mark(recorder, "cull");
            let (scene, overlay) = passes.scene_from(recorder, shot, tree.as_ref(), &camera)?;
            mark(recorder, "draw");
            let mut scene = passes.finish(recorder, shot, camera.effects, scene, blend.as_ref());
            scene.calls.extend(overlay);
            passes.scene = Some((scene, target));
            Ok(())
        })
    }

    /// Draws the prepared frame. The pass must match the [`Target`] given to [`Self::prepare`].
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        if let Some((scene, _)) = &self.passes.scene {
            scene.record(pass);
        }
    }

    /// Records one frame's streaming alone, to load a view without drawing it. It waits for the worker threads.
    pub fn stream(&mut self, encoder: &mut wgpu::CommandEncoder, shot: &Shot) -> Result<()> {
        self.uploader.record(encoder, |recorder| self.passes.stream(recorder, shot, Pace::Loading).map(drop))
    }

    /// The figures of the last frame.
    pub fn stats(&mut self) -> Result<Stats> {
        let Passes { terrain, terrain_pass, city, shadows, counted, .. } = &mut self.passes;
        terrain_pass.collect()?;
        let mut stats = Stats { shadow_bytes: shadows.bytes(), ..*counted };
        if let Some(terrain) = terrain {
            let pool = &terrain.pool;
            stats.chunks_resident = terrain.resident();
            stats.chunks_drawn = terrain_pass.chunks;
            stats.quads += terrain_pass.quads;
            stats.gpu_bytes = terrain.resident() as u64 * pool.room.total_bytes() + terrain_pass.bytes();
            stats.gpu_bytes_reserved = pool.reserved_bytes() + terrain_pass.bytes();
        }
        if let Some(city) = city {
            let bytes = city.bytes();
            stats.chunks_resident += city.resident();
            stats.chunks_drawn += city.drawn();
            stats.gpu_bytes += bytes;
            stats.gpu_bytes_reserved += bytes;
        }
        Ok(stats)
    }

    /// The city's chunks that are on the GPU.
    pub fn city_chunks(&self) -> Vec<CityChunkInfo> {
        self.passes.city.as_ref().map_or(Vec::new(), StreamedCity::chunks)
    }
}

impl Passes {
    /// Returns the terrain's chunks, if it has any.
    fn stream(&mut self, recorder: &mut Recorder, shot: &Shot, pace: Pace) -> Result<Option<ChunkTree>> {
        self.scene = None;
        shot.check()?;
        self.terrain_pass.collect()?;
        let mut tree = None;
        let mut new_share = 0.0;
        if shot.world.has_terrain() {
            let terrain = StreamedTerrain::fit(&mut self.terrain, &self.device, shot, pace)?;
            let (chosen, generated) = terrain.stream(recorder, shot, pace)?;
            self.counted.chunks_uploaded += generated as u64;
            new_share = generated as f64 / terrain.resident().max(1) as f64;
            tree = Some(chosen);
        } else {
            self.terrain = None;
        }
        self.counted.settled = tree.as_ref().is_none_or(|tree| tree.settled);
        self.counted.complete = tree.as_ref().is_none_or(|tree| tree.is_complete);
        if let Some(city) = shot.world.shared_city() {
            let city = StreamedCity::fit(&mut self.city, &self.device, city);
            let progress = city.stream(recorder, &shot.city_viewpoint(), shot.car, pace);
            self.counted.chunks_uploaded += progress.seen_uploaded;
            self.counted.casters_uploaded += progress.casters_uploaded;
            self.counted.settled &= progress.is_complete;
            self.counted.complete &= progress.is_complete;
        } else {
            self.city = None;
        }
        self.note_change(shot, new_share);
        Ok(tree)
    }

    /// Ages the shadows and the anti-aliasing by what has changed since the last frame.
    fn note_change(&mut self, shot: &Shot, streamed: f64) {
        let view = (shot.camera, shot.frozen, shot.size);
        let moment = (shot.time, shot.car.cloned());
        let last =
            self.last.take().filter(|last| last.world.has_shape_of(shot.world) && last.settings == *shot.settings);
        if last.is_none() {
            self.shadows.schedule = Default::default();
        }
        let camera_moved = last.as_ref().is_none_or(|last| last.view != view);
        self.shadows.schedule.age(FrameChange { camera_moved, streamed, settled: self.counted.settled });
        let is_same = |last: LastShot| {
            last.moment == moment && (last.world.is(shot.world) || last.world.recipe() == shot.world.recipe())
        };
        let is_repeated = !camera_moved && self.counted.settled && last.is_some_and(is_same);
        if !is_repeated {
            self.history.disturb();
            self.counted.finished = false;
        }
        self.last = Some(LastShot { world: shot.world.clone(), settings: *shot.settings, view, moment, is_repeated });
    }

    /// This frame's part in an anti-aliased picture.
    fn next_blend(&mut self, shot: &Shot) -> Option<Blend> {
        if shot.settings.quality != Quality::High {
            self.history = History::default();
            return None;
        }
        // At rest, any shadows that are not exact are drawn anew in this very frame.
        Some(self.history.next(shot.camera, shot.size, self.last.as_ref().is_some_and(|last| last.is_repeated)))
    }

    /// Turns the camera's surfaces into what is drawn in the host's pass.
    fn finish(
        &mut self,
        recorder: &mut Recorder,
        shot: &Shot,
        effects: Effects,
        mut scene: Scene,
        blend: Option<&Blend>,
    ) -> Scene {
        self.counted.finished = self.counted.settled && (blend.is_none() || self.history.is_finished());
        if !effects.is_deferred() {
            self.deferred.release();
            scene.calls.extend(effects.sky.then(|| self.sky.prepare(effects)));
            return scene;
        }
        let ground = self.terrain.as_ref().and_then(|terrain| self.terrain_pass.ground_shading(&terrain.pool));
        self.deferred.draw(recorder, &scene, (effects, shot.size), ground, blend);
        scene.with_calls(self.deferred.present(effects).into_iter().collect())
    }

    /// The camera's vantage, and those of the shadow cascades that this frame draws.
    fn vantages(
        &mut self,
        recorder: &mut Recorder,
        shot: &Shot,
        target: Target,
        tree: Option<&ChunkTree>,
        blend: Option<&Blend>,
    ) -> (Vantage, Vec<Vantage>) {
        let mut reach = shot.settings.view_distance;
        if tree.is_none() {
            reach = reach.min(MAX_CITY_REACH);
        }
        let sight = Sight {
            world: shot.world,
            camera: shot.camera,
            size: shot.size,
            settings: &shot.settings.with_view_distance(reach),
            time: shot.time,
            effects: shot.effects(target),
            jitter: blend.map_or(Vec2::ZERO, |blend| blend.jitter),
            dither: blend.map_or(0.0, |blend| blend.dither),
        };
        let mut camera = Vantage::of_camera(recorder, &mut self.ambience, &sight);
        if let Some((terrain, tree)) = self.terrain.as_ref().zip(tree) {
            self.terrain_pass.begin_frame(recorder, &shot.terrain_frame(terrain, tree), &camera);
        }
        let eye = shot.camera.position;
        let distances = tree.map(|tree| tree.distances(eye)).or(self.city.as_ref().map(|city| city.distances(eye)));
        let distances = distances.unwrap_or_default().map(|metres| metres.min(reach));
        let casters = |vantages: &_| self.city.as_mut().map_or(Default::default(), |city| city.fingerprints(vantages));
        let cascades = self.shadows.cascades(&self.device, &self.ambience, &mut camera, distances, casters);
        self.counted.settled &= self.shadows.schedule.is_exact();
        (camera, cascades)
    }

    /// Records the culling for one vantage, and returns its surfaces, and what is laid over them.
    fn scene_from(
        &mut self,
        recorder: &mut Recorder,
        shot: &Shot,
        tree: Option<&ChunkTree>,
        vantage: &Vantage,
    ) -> Result<(Scene, Option<Call>)> {
        let mut scene = self.shadows.scene(recorder, vantage);
        let mut city_quads = 0;
        if let Some(city) = &mut self.city {
            let (calls, quads) = city.prepare(recorder, vantage);
            scene.calls.extend(calls);
            city_quads = quads;
        }
        let mut overlay = None;
        if let Some((terrain, tree)) = self.terrain.as_ref().zip(tree) {
            let calls = self.terrain_pass.prepare(recorder, &shot.terrain_frame(terrain, tree), vantage)?;
            scene.calls.extend(calls.surfaces);
            overlay = calls.overlay;
        }
        if vantage.is_camera() {
            self.counted.quads = city_quads;
            // One more draws the sky, or the finished picture.
            let last = usize::from(vantage.effects.sky || vantage.effects.is_deferred());
            self.counted.draw_calls = scene.calls.iter().chain(&overlay).map(Call::draws).sum::<usize>() + last;
        }
        Ok((scene, overlay))
    }
}
