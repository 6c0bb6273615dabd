//! Joins the city streamer to the city's render pass.

use glam::{DVec3, Vec3Swizzles};

use super::{Shot, Stats};
use crate::{
    city::{City, Instances},
    draw::{Call, CityChunk, CityPass, Quality, View, sun_direction},
    stream::{CityStreamer, CityViewpoint, Wanted},
    world::World,
};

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
    pass: CityPass,
    /// Each chunk, and whether it came as a shadow caster.
    streamer: CityStreamer<(CityChunk, bool)>,
    wanted: Vec<Wanted>,
    car: Option<CityChunk>,
}

impl StreamedCity {
    pub fn fit<'a>(held: &'a mut Option<Self>, device: &wgpu::Device, world: &World) -> &'a mut Self {
        let city = match held.take() {
            Some(old) if old.world.is(world) => old,
            old => {
                let pass = old.map_or_else(|| CityPass::new(device), |old| old.pass);
                Self { world: world.clone(), pass, streamer: CityStreamer::new(), wanted: Vec::new(), car: None }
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
        let (wanted, is_complete) = self.streamer.update(
            city,
            shot.world.recipe().city.streaming,
            &viewpoint,
            settings.chunks_per_frame as usize,
            upload,
        );
        self.wanted = wanted;
        self.car = shot.car.map(|car| CityChunk::upload(device, Instances::of_car(car)));
        stats.settled &= is_complete;
    }

    /// From `eye` to the nearest and the furthest chunk in use.
    pub fn distances(&self, eye: DVec3) -> [f64; 2] {
        crate::space::Bounds::distances(self.wanted.iter().map(|chunk| chunk.bounds), eye)
    }

    /// A view's calls, and the quads in them.
    pub fn prepare(&mut self, device: &wgpu::Device, view: &View) -> ([Call; 2], u64) {
        let shown = self
            .wanted
            .iter()
            .filter(|chunk| if view.texel.is_some() { view.frustum.may_meet(&chunk.bounds) } else { chunk.seen });
        let chunks: Vec<&CityChunk> =
            self.car.iter().chain(shown.filter_map(|chunk| Some(&self.streamer.get(&chunk.key)?.0))).collect();
        self.pass.prepare(device, view, &chunks)
    }

    pub fn add_to(&self, stats: &mut Stats) {
        let bytes = self.pass.bytes() + self.streamer.resident().map(|(_, _, (chunk, _))| chunk.bytes()).sum::<u64>();
        stats.chunks_resident += self.streamer.resident().count();
        stats.chunks_drawn += self.wanted.iter().filter(|chunk| chunk.seen).count();
        stats.gpu_bytes += bytes;
        stats.gpu_bytes_reserved += bytes;
    }

    pub fn chunks(&self) -> Vec<CityChunkInfo> {
        let drawn: std::collections::HashSet<_> =
            self.wanted.iter().filter(|chunk| chunk.seen).map(|chunk| chunk.key).collect();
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
