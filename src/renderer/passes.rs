//! A frame's passes in their order, and what they keep from one frame to the next.

use glam::Vec2;

use super::{Shot, Stats, terrain::StreamedTerrain};
use crate::{
    city::{Car, MAX_CITY_REACH, draw::StreamedCity},
    draw::{
        Ambience, Blend, Call, Deferred, Effects, FrameChange, History, Quality, Scene, Settings, Shadows, Sight,
        SkyPass, Target, TerrainPass, Vantage,
    },
    error::Result,
    gpu::Recorder,
    space::Camera,
    stream::{ChunkTree, Pace},
    world::World,
};

pub(super) struct Passes {
    pub device: wgpu::Device,
    pub terrain: Option<StreamedTerrain>,
    pub terrain_pass: TerrainPass,
    pub city: Option<StreamedCity>,
    pub sky: SkyPass,
    ambience: Ambience,
    pub shadows: Shadows,
    pub deferred: Deferred,
    history: History,
    /// What is drawn in the host's pass, and for which target.
    pub scene: Option<(Scene, Target)>,
    /// The figures that are counted as frames go by.
    pub counted: Stats,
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

impl Passes {
    pub fn new(device: &wgpu::Device) -> Self {
        let ambience = Ambience::new(device);
        Self {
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
        }
    }

    /// `mark` is told where each part of the frame starts.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        shot: &Shot,
        target: Target,
        mark: &mut impl FnMut(&mut Recorder, &'static str),
    ) -> Result<()> {
        mark(recorder, "generate");
        let last_scene = self.scene.take().filter(|&(_, last_target)| last_target == target);
        let tree = self.stream(recorder, shot, Pace::Frame)?;
        if self.history.is_finished() && last_scene.is_some() {
            self.scene = last_scene;
            return Ok(());
        }
        mark(recorder, "shadows");
        let blend = self.next_blend(shot);
        let (camera, cascades) = self.vantages(recorder, shot, target, tree.as_ref(), blend.as_ref());
        for cascade in &cascades {
            let (scene, _) = self.scene_from(recorder, shot, tree.as_ref(), cascade)?;
            self.shadows.draw(recorder.encoder, cascade, &scene);
        }
        mark(recorder, "cull");
        let (scene, overlay) = self.scene_from(recorder, shot, tree.as_ref(), &camera)?;
        mark(recorder, "draw");
        let mut scene = self.finish(recorder, shot, camera.effects, scene, blend.as_ref());
        scene.calls.extend(overlay);
        self.scene = Some((scene, target));
        Ok(())
    }

    /// Returns the terrain's chunks, if it has any.
    pub fn stream(&mut self, recorder: &mut Recorder, shot: &Shot, pace: Pace) -> Result<Option<ChunkTree>> {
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
