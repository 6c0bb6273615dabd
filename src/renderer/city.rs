//! Joins the city streamer to the city's render pass.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Shot, Stats};
use crate::{
    city::{City, Instances},
    draw::{Call, CityChunk, CityPass, MAX_DRIFT, Quality, View, sun_direction},
    recipe::CityStreaming,
    stream::{CityStreamer, CityViewpoint, Wanted},
    world::World,
};

/// No part of the car is further from its position, in metres.
const CAR_REACH: f64 = 3.0;

/// A city chunk that is on the GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CityChunkInfo {
    /// Its north-west cell.
    pub first_cell: [i32; 2],
    /// Its side, in cells.
    pub cells: u32,
    /// The lowest and highest corner of a box that holds all of it.
    pub bounds: [DVec3; 2],
    /// Whether the camera drew it in the last frame.
    pub drawn: bool,
    /// Whether it was uploaded only for its shadow.
    pub caster: bool,
}

pub(super) struct StreamedCity {
    world: World,
    pub pass: CityPass,
    /// Each chunk, and whether it came as a shadow caster.
    streamer: CityStreamer<(CityChunk, bool)>,
    pub cast: Cast,
    /// Whether unseen parts of the drawn chunks are left out.
    culling: bool,
}

/// What a frame's views are drawn from.
#[derive(Default)]
pub(super) struct Cast {
    wanted: Vec<Wanted>,
    /// The car, its place and its direction.
    car: Option<(CityChunk, DVec3, DVec2)>,
    /// The last view that the car casts its shadow into.
    car_shadow_view: usize,
}

impl Cast {
    /// For each cascade, a fingerprint of what it would be drawn from. The car is left out of those that finer
    /// ones hide it in, so that they need not follow it.
    pub fn fingerprints<const N: usize>(&mut self, cascades: &[View; N]) -> [u64; N] {
        let is_well_inside = |view: &&View| {
            let (eye, planes) = (view.frustum.eye, view.frustum.planes);
            let margin = (planes[0].w + planes[1].w) * MAX_DRIFT + CAR_REACH;
            self.car
                .as_ref()
                .is_some_and(|(_, at, _)| planes.iter().all(|plane| plane.dot((at - eye).extend(1.0)) > margin))
        };
        self.car_shadow_view = cascades.iter().find(is_well_inside).map_or(N, |view| view.index);
        cascades.each_ref().map(|view| {
            let car = self.car_in(view).map(|(_, at, facing)| [at.x, at.y, at.z, facing.x, facing.y].map(f64::to_bits));
            self.chunks_in(view).map(|chunk| fingerprint(chunk.key)).fold(fingerprint(car), u64::wrapping_add)
        })
    }

    fn car_in(&self, view: &View) -> Option<&(CityChunk, DVec3, DVec2)> {
        self.car.as_ref().filter(|_| view.index <= self.car_shadow_view)
    }

    fn chunks_in(&self, view: &View) -> impl Iterator<Item = &Wanted> {
        self.wanted
            .iter()
            .filter(|chunk| if view.texel.is_some() { view.frustum.may_meet(&chunk.bounds) } else { chunk.seen })
    }
}

impl StreamedCity {
    pub fn fit<'a>(held: &'a mut Option<Self>, device: &wgpu::Device, world: &World) -> &'a mut Self {
        let city = match held.take() {
            Some(old) if old.world.is(world) => old,
            old => {
                let pass = old.map_or_else(|| CityPass::new(device), |old| old.pass);
                Self {
                    world: world.clone(),
                    pass,
                    streamer: CityStreamer::new(),
                    cast: Cast::default(),
                    culling: false,
                }
            }
        };
        held.insert(city)
    }

    pub fn stream(&mut self, device: &wgpu::Device, city: &City, shot: &Shot, stats: &mut Stats) {
        let (camera, settings) = (shot.frozen.unwrap_or(shot.camera), shot.settings);
        let viewpoint = CityViewpoint {
            frustum: camera.frustum(shot.size),
            view_distance: settings.view_distance,
            detail_distance: shot.detail_distance(),
            car: shot.car.map_or(camera.position, |car| car.position).xz(),
            sun: (settings.quality != Quality::Low).then(|| sun_direction(settings.time_of_day).as_dvec3()),
            culling: settings.culling,
        };
        let upload = |chunk: &Wanted| {
            *if chunk.seen { &mut stats.chunks_uploaded } else { &mut stats.casters_uploaded } += 1;
            (CityChunk::upload(device, city.instances(chunk.key.cells(), chunk.key.refinement)), !chunk.seen)
        };
        let mode = shot.world.recipe().city.streaming;
        // The paper's two baselines draw all that they hold.
        self.culling = settings.culling && matches!(mode, CityStreaming::Frustum | CityStreaming::Far);
        let (wanted, is_complete) =
            self.streamer.update(city, mode, &viewpoint, settings.chunks_per_frame as usize, upload);
        self.cast.wanted = wanted;
        self.cast.car =
            shot.car.map(|car| (CityChunk::upload(device, Instances::of_car(car)), car.position, car.forward()));
        stats.settled &= is_complete;
    }

    /// From `eye` to the nearest and the furthest chunk in use.
    pub fn distances(&self, eye: DVec3) -> [f64; 2] {
        crate::space::Bounds::distances(self.cast.wanted.iter().map(|chunk| chunk.bounds), eye)
    }

    /// A view's calls, and the quads in them.
    pub fn prepare(&mut self, device: &wgpu::Device, view: &View) -> (Vec<Call>, u64) {
        let shown = self.cast.chunks_in(view).filter_map(|chunk| Some(&self.streamer.get(&chunk.key)?.0));
        let chunks: Vec<&CityChunk> = self.cast.car_in(view).map(|(car, ..)| car).into_iter().chain(shown).collect();
        self.pass.prepare(device, view, &chunks, self.culling)
    }

    pub fn add_to(&self, stats: &mut Stats) {
        let bytes = self.pass.bytes() + self.streamer.resident().map(|(_, _, (chunk, _))| chunk.bytes()).sum::<u64>();
        stats.chunks_resident += self.streamer.resident().count();
        stats.chunks_drawn += self.cast.wanted.iter().filter(|chunk| chunk.seen).count();
        stats.gpu_bytes += bytes;
        stats.gpu_bytes_reserved += bytes;
    }

    pub fn chunks(&self) -> Vec<CityChunkInfo> {
        let drawn: std::collections::HashSet<_> =
            self.cast.wanted.iter().filter(|chunk| chunk.seen).map(|chunk| chunk.key).collect();
        let chunks = self.streamer.resident().map(|(key, bounds, &(_, caster))| CityChunkInfo {
            first_cell: key.first.into(),
            cells: key.side as u32,
            bounds: [bounds.min, bounds.max],
            drawn: drawn.contains(key),
            caster,
        });
        chunks.collect()
    }
}

fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
