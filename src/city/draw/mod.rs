//! Joins the city streamer to the city's render pass.

mod pass;

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    sync::Arc,
};

use glam::{DVec2, DVec3};
use pass::{CityChunk, CityPass};
use rustc_hash::FxHashSet;

use super::{
    Car, City, CityViewpoint,
    scene::Instances,
    streamer::{CityStreamer, Wanted},
};
use crate::{
    draw::{Call, Effects, MAX_DRIFT, Vantage},
    gpu::Recorder,
    recipe::CityStreaming,
    space::Bounds,
    stream::Pace,
};

/// No part of the car is further from its position, in metres.
const CAR_REACH: f64 = 3.0;

/// A city chunk that is on the GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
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

/// What one frame's streaming did.
#[derive(Default)]
pub(crate) struct Progress {
    pub seen_uploaded: u64,
    pub casters_uploaded: u64,
    pub is_complete: bool,
}

struct Uploaded {
    chunk: CityChunk,
    /// Whether it came only for its shadow.
    is_caster: bool,
}

struct DrawnCar {
    chunk: CityChunk,
    position: DVec3,
    facing: DVec2,
}

pub(crate) struct StreamedCity {
    pass: CityPass,
    streamer: CityStreamer<Uploaded>,
    car: Option<DrawnCar>,
    /// The index of the last vantage that the car is drawn for.
    last_with_car: usize,
    /// Whether unseen parts of the drawn chunks are left out.
    culling: bool,
}

impl StreamedCity {
    /// Keeps as much of what is in `held` as suits `city`.
    pub fn fit<'a>(held: &'a mut Option<Self>, device: &wgpu::Device, city: &Arc<City>) -> &'a mut Self {
        let streamed = held.get_or_insert_with(|| Self {
            pass: CityPass::new(device),
            streamer: CityStreamer::new(city),
            car: None,
            last_with_car: 0,
            culling: false,
        });
        streamed.streamer.set_city(city);
        streamed
    }

    pub fn compile(&mut self, all_effects: &[Effects]) -> bool {
        self.pass.compile(all_effects)
    }

    pub fn stream(
        &mut self,
        recorder: &mut Recorder,
        viewpoint: &CityViewpoint,
        car: Option<&Car>,
        pace: Pace,
    ) -> Progress {
        let mut progress = Progress::default();
        progress.is_complete = self.streamer.update(viewpoint, pace, |wanted, instances| {
            if wanted.seen {
                progress.seen_uploaded += 1;
            } else {
                progress.casters_uploaded += 1;
            }
            Uploaded { chunk: CityChunk::upload(&recorder.device, instances), is_caster: !wanted.seen }
        });
        // The paper's two baselines draw all that they hold.
        let mode = self.streamer.city().settings.streaming;
        self.culling = viewpoint.culling && matches!(mode, CityStreaming::Frustum | CityStreaming::Far);
        let earlier = self.car.take();
        self.car = car.map(|car| {
            let chunk = earlier
                .map_or_else(|| CityChunk::upload(&recorder.device, Instances::of_car(car)), |drawn| drawn.chunk);
            chunk.move_car(recorder, car);
            DrawnCar { chunk, position: car.position, facing: car.forward() }
        });
        progress
    }

    /// For each cascade, a fingerprint of what it would be drawn from. The car is left out of those that finer
    /// ones hide it in, so that they need not follow it.
    pub fn fingerprints<const N: usize>(&mut self, cascades: &[Vantage; N]) -> [u64; N] {
        let holds_car = |vantage: &&Vantage| {
            let planes = vantage.frustum.planes;
            let margin = (planes[0].w + planes[1].w) * MAX_DRIFT + CAR_REACH;
            let offset = self.car.as_ref().map(|car| (car.position - vantage.frustum.eye).extend(1.0));
            offset.is_some_and(|offset| planes.iter().all(|plane| plane.dot(offset) > margin))
        };
        self.last_with_car = cascades.iter().find(holds_car).map_or(N, Vantage::index);
        cascades.each_ref().map(|vantage| {
            let car = self
                .car_in(vantage)
                .map(|car| (car.position.to_array().map(f64::to_bits), car.facing.to_array().map(f64::to_bits)));
            let of_chunk =
                |chunk: &Wanted| fingerprint((chunk.key, self.streamer.get(&chunk.key).map(|built| built.revision)));
            self.chunks_in(vantage).map(of_chunk).fold(fingerprint(car), u64::wrapping_add)
        })
    }

    fn car_in(&self, vantage: &Vantage) -> Option<&DrawnCar> {
        self.car.as_ref().filter(|_| vantage.index() <= self.last_with_car)
    }

    fn chunks_in(&self, vantage: &Vantage) -> impl Iterator<Item = &Wanted> {
        let shows =
            |chunk: &&Wanted| if vantage.is_camera() { chunk.seen } else { vantage.frustum.may_meet(&chunk.bounds) };
        self.streamer.shown.iter().filter(shows)
    }

    /// From `eye` to the nearest and the furthest chunk in use.
    pub fn distances(&self, eye: DVec3) -> [f64; 2] {
        Bounds::distances(self.streamer.shown.iter().map(|chunk| chunk.bounds), eye)
    }

    /// A vantage's calls, and the quads in them.
    pub fn prepare(&mut self, recorder: &mut Recorder, vantage: &Vantage) -> (Vec<Call>, u64) {
        let keys: Vec<_> = self.chunks_in(vantage).map(|chunk| chunk.key).collect();
        let has_car = self.car_in(vantage).is_some();
        let car = self.car.iter().filter(|_| has_car).map(|car| &car.chunk);
        let shown = keys.iter().filter_map(|key| Some(&self.streamer.get(key)?.uploaded.chunk));
        self.pass.prepare(recorder, vantage, &car.chain(shown).collect::<Vec<_>>(), self.culling)
    }

    pub fn bytes(&self) -> u64 {
        self.pass.bytes() + self.streamer.resident().map(|(_, built)| built.uploaded.chunk.bytes()).sum::<u64>()
    }

    pub fn resident(&self) -> usize {
        self.streamer.resident().count()
    }

    /// How many chunks the camera draws.
    pub fn drawn(&self) -> usize {
        self.streamer.shown.iter().filter(|chunk| chunk.seen).count()
    }

    pub fn chunks(&self) -> Vec<CityChunkInfo> {
        let drawn: FxHashSet<_> =
            self.streamer.shown.iter().filter(|chunk| chunk.seen).map(|chunk| chunk.key).collect();
        let chunks = self.streamer.resident().map(|(key, built)| CityChunkInfo {
            first_cell: key.first.into(),
            cells: key.side as u32,
            bounds: [built.bounds.min, built.bounds.max],
            drawn: drawn.contains(key),
            caster: built.uploaded.is_caster,
        });
        chunks.collect()
    }
}

fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
