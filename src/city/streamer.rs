//! Chooses city chunks: only those whose bounds meet the frustum, and simpler ones with distance.
//!
//! Workers build them. A frame builds a few near ones itself, where their roads are already planned, so that a
//! turn shows no gap. Until a chunk is ready, whatever covered its cells in the last frame stays.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    City,
    scene::{Instances, Refinement},
};
use crate::{
    recipe::CityStreaming,
    space::{Bounds, Frustum},
    stream::{Pace, Residency},
    workers::{Background, Workers},
};

/// The paper's window and its prebuilt map, in cells a side.
const WINDOW: i32 = 5;
const PREBUILT: i32 = 40;
/// The city is drawn no further than this. Beyond, a building is a pixel.
pub(crate) const MAX_CITY_REACH: f64 = 8192.0;
/// Shadow casters outside the frustum are made only within this distance.
const CASTER_REACH: f64 = 350.0;
/// Each refinement's chunk side in cells, and the size in metres of what the next finer one would add.
const LEVELS: [(Refinement, i32, f64); 3] =
    [(Refinement::Far, 16, 6.0), (Refinement::Middle, 4, 1.1), (Refinement::Near, 1, 0.0)];
/// A far chunk is as much work as this many chunks of terrain.
const FAR_CHUNK_COST: usize = 12;
/// The least that a frame may build of nearer chunks, however little work it is given: all of the paper's window.
const LEAST_NEAR_WORK: usize = 32;
/// A cell's buildings depend on roads up to this many cells away.
const SURVEY_REACH: i32 = 2;
const MAX_CHUNKS: usize = 1 << 16;

/// A square of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct CityKey {
    pub first: IVec2,
    pub side: i32,
    pub refinement: Refinement,
}

impl CityKey {
    pub fn cells(self) -> impl Iterator<Item = IVec2> {
        (0..self.side * self.side).map(move |i| self.first + IVec2::new(i % self.side, i / self.side))
    }

    /// The chunks of the coarser levels that hold it.
    fn ancestors(self) -> impl Iterator<Item = Self> {
        let coarser = LEVELS.into_iter().filter(move |&(_, side, _)| side > self.side);
        coarser.map(move |(refinement, side, _)| Self {
            first: self.first.div_euclid(IVec2::splat(side)) * side,
            side,
            refinement,
        })
    }

    fn split(self, side: i32, refinement: Refinement) -> impl Iterator<Item = Self> {
        let across = self.side / side;
        (0..across * across).map(move |i| Self {
            first: self.first + IVec2::new(i % across, i / across) * side,
            side,
            refinement,
        })
    }
}

/// What a frame needs of the city.
pub(crate) struct CityViewpoint {
    pub frustum: Frustum,
    pub view_distance: f64,
    pub detail_distance: f64,
    /// What the paper's window is centred on.
    pub car: DVec2,
    /// Towards the sun, if shadows are drawn.
    pub sun: Option<DVec3>,
    pub culling: bool,
    /// How many chunks of terrain a frame may make, as a measure of its work.
    pub work: usize,
}

/// A chunk that a frame uses.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub key: CityKey,
    pub bounds: Bounds,
    /// Whether the camera draws it; if not, it only casts shadows.
    pub seen: bool,
}

/// A chunk that has been built, and the caller's `T` for it.
pub(super) struct Built<T> {
    pub bounds: Bounds,
    /// That of the city that it was built for.
    pub revision: u64,
    pub uploaded: T,
}

pub(super) struct CityStreamer<T> {
    city: Arc<City>,
    /// Counts the changes to the city. A chunk of an earlier revision is drawn until it has been built again.
    revision: u64,
    /// Chunks from before this revision lay on another grid, and are of no use.
    first_revision: u64,
    chunks: Residency<CityKey, Built<T>>,
    builder: Background<(CityKey, u64), Instances>,
    workers: Workers,
    /// What the last frame used, nearest first.
    pub shown: Vec<Wanted>,
}

impl<T> CityStreamer<T> {
    pub fn new(city: &Arc<City>) -> Self {
        Self {
            city: city.clone(),
            revision: 0,
            first_revision: 0,
            chunks: Residency::new(MAX_CHUNKS),
            builder: Background::new(),
            workers: Workers::shared(),
            shown: Vec::new(),
        }
    }

    pub fn city(&self) -> &City {
        &self.city
    }

    pub fn set_city(&mut self, city: &Arc<City>) {
        if !city.is_like(&self.city) {
            self.revision += 1;
        }
        if !city.has_grid_of(&self.city) {
            self.first_revision = self.revision;
            self.chunks = Residency::new(MAX_CHUNKS);
            self.shown.clear();
        }
        self.city = city.clone();
    }

    pub fn get(&self, key: &CityKey) -> Option<&Built<T>> {
        self.chunks.get(key)
    }

    pub fn resident(&self) -> impl Iterator<Item = (&CityKey, &Built<T>)> {
        self.chunks.iter()
    }

    /// Chooses the frame's chunks, and says whether they are all there. `upload` is called for each that is new.
    pub fn update(
        &mut self,
        view: &CityViewpoint,
        pace: Pace,
        mut upload: impl FnMut(&Wanted, Instances) -> T,
    ) -> bool {
        let area = self.fixed_area(view);
        let wanted = self.wanted(view, area);
        let reach = view.view_distance.min(MAX_CITY_REACH);
        self.chunks.retain(|key, built| match area {
            Some(area) => key.first.cmpge(area.first).all() && key.first.cmplt(area.first + area.side).all(),
            None => built.bounds.ground_distance(view.frustum.eye) <= reach * 1.1,
        });
        self.chunks.begin_frame();
        for chunk in wanted.iter().chain(&self.shown) {
            if let Some(slot) = self.chunks.find(&chunk.key) {
                self.chunks.touch(slot);
            }
        }

        // What the camera has left behind meanwhile is never uploaded.
        let mut built = self.build(&wanted, view.work, pace);
        for chunk in &wanted {
            let Some((revision, instances)) = built.remove(&chunk.key) else { continue };
            let new = || Built { bounds: chunk.bounds, revision, uploaded: upload(chunk, instances) };
            match self.chunks.find(&chunk.key) {
                Some(slot) if self.chunks.value(slot).revision < revision => *self.chunks.value(slot) = new(),
                None if self.chunks.room() > 0 => drop(self.chunks.insert(chunk.key, new())),
                _ => {}
            }
        }
        let is_complete = wanted.iter().all(|chunk| self.is_current(&chunk.key));
        self.shown = self.with_stand_ins(wanted, view);
        is_complete
    }

    fn is_current(&self, key: &CityKey) -> bool {
        self.get(key).is_some_and(|built| built.revision == self.revision)
    }

    /// The cells that one of the paper's modes is held to.
    fn fixed_area(&self, view: &CityViewpoint) -> Option<CityKey> {
        let city = &self.city;
        let car_cell = (city.to_grid(view.car) / city.cell_size()).floor().as_ivec2();
        let (middle, side) = match city.settings.streaming {
            CityStreaming::Prebuilt => (IVec2::ZERO, PREBUILT),
            CityStreaming::Window | CityStreaming::Frustum => (car_cell, WINDOW),
            CityStreaming::Far => return None,
        };
        Some(CityKey { first: middle - side / 2, side, refinement: Refinement::Near })
    }

    /// The chunks that the frame would use if all were there, nearest first.
    fn wanted(&self, view: &CityViewpoint, area: Option<CityKey>) -> Vec<Wanted> {
        let city = &*self.city;
        let eye = view.frustum.eye;
        let mut wanted = Vec::new();
        if let Some(area) = area {
            let cells = area.split(1, Refinement::Near);
            wanted.extend(cells.map(|key| Wanted { key, bounds: city.bounds(key.first, 1), seen: true }));
            if city.settings.streaming == CityStreaming::Frustum && view.culling {
                wanted.retain(|chunk| view.frustum.meets(&chunk.bounds));
            }
        } else {
            let (refinement, side, _) = LEVELS[0];
            let margin = view.view_distance.min(MAX_CITY_REACH) + city.bend_reach() + city.cell_size();
            let [low, high] = [-margin, margin]
                .map(|shift| ((eye.xz() + shift) / city.cell_size() / f64::from(side)).floor().as_ivec2());
            for place in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z))) {
                choose(city, view, CityKey { first: place * side, side, refinement }, 0, &mut wanted);
            }
        }
        sort_nearest_first(&mut wanted, eye);
        wanted
    }

    /// The chunks that are ready to upload, each with its revision. It asks the workers for the next.
    fn build(&self, wanted: &[Wanted], work: usize, pace: Pace) -> FxHashMap<CityKey, (u64, Instances)> {
        let mut done = self.builder.take_done();
        done.retain(|((_, revision), _)| *revision >= self.first_revision);
        done.sort_by_key(|((_, revision), _)| *revision);
        let mut built: FxHashMap<_, _> =
            done.into_iter().map(|((key, revision), instances)| (key, (revision, instances))).collect();

        let is_built = |key: &CityKey| built.get(key).is_some_and(|(revision, _)| *revision == self.revision);
        let due = wanted.iter().map(|chunk| chunk.key).filter(|key| !self.is_current(key) && !is_built(key));
        let (far, near): (Vec<CityKey>, Vec<CityKey>) = due.partition(|key| key.refinement == Refinement::Far);
        let city = &self.city;
        let instances = |key: CityKey| (key, city.instances(key.cells(), key.refinement));
        let mut made = Vec::new();
        let mut for_workers = Vec::new();
        if pace == Pace::Loading {
            made = self.workers.map(near.into_iter().chain(far), instances);
        } else {
            let near_work = work.max(LEAST_NEAR_WORK);
            let mut cells_left = near_work;
            for key in near {
                let cells = (key.side * key.side) as usize;
                if cells <= cells_left
                    && city.is_planned(key.first - SURVEY_REACH, key.first + key.side - 1 + SURVEY_REACH)
                {
                    cells_left -= cells;
                    made.push(instances(key));
                } else if for_workers.len() < near_work {
                    for_workers.push(key);
                }
            }
            for_workers.extend(far.into_iter().take((work / FAR_CHUNK_COST).max(1)));
        }
        built.extend(made.into_iter().map(|(key, instances)| (key, (self.revision, instances))));
        self.builder.ask(for_workers.into_iter().map(|key| {
            let city = city.clone();
            ((key, self.revision), move || city.instances(key.cells(), key.refinement))
        }));
        built
    }

    /// `wanted`, with the last frame's chunks over the cells of those that are missing.
    fn with_stand_ins(&self, mut wanted: Vec<Wanted>, view: &CityViewpoint) -> Vec<Wanted> {
        let missing: FxHashSet<CityKey> =
            wanted.iter().map(|chunk| chunk.key).filter(|key| self.get(key).is_none()).collect();
        if missing.is_empty() {
            return wanted;
        }
        let holding_missing: FxHashSet<CityKey> = missing.iter().flat_map(|key| key.ancestors()).collect();
        let covers_missing =
            |key: CityKey| holding_missing.contains(&key) || key.ancestors().any(|other| missing.contains(&other));
        let stand_ins = self.shown.iter().filter(|old| covers_missing(old.key) && self.get(&old.key).is_some());
        let stand_ins: Vec<Wanted> = stand_ins.map(|old| Wanted { seen: view.sees(&old.bounds), ..*old }).collect();
        // A coarse chunk gives way to all of its parts at once.
        let standing: FxHashSet<CityKey> = stand_ins.iter().map(|chunk| chunk.key).collect();
        wanted.retain(|chunk| {
            !missing.contains(&chunk.key) && !chunk.key.ancestors().any(|other| standing.contains(&other))
        });
        wanted.extend(stand_ins);
        sort_nearest_first(&mut wanted, view.frustum.eye);
        wanted
    }
}

impl CityViewpoint {
    fn sees(&self, bounds: &Bounds) -> bool {
        !self.culling || self.frustum.meets(bounds)
    }
}

fn sort_nearest_first(chunks: &mut [Wanted], eye: DVec3) {
    chunks.sort_by_cached_key(|chunk| (chunk.bounds.ground_distance(eye).to_bits(), chunk.key.first.to_array()));
}

fn choose(city: &City, view: &CityViewpoint, key: CityKey, level: usize, wanted: &mut Vec<Wanted>) {
    let bounds = city.bounds(key.first, key.side);
    let eye = view.frustum.eye;
    let distance = bounds.ground_distance(eye);
    if distance > view.view_distance.min(MAX_CITY_REACH) {
        return;
    }
    let seen = view.sees(&bounds);
    let shades = |sun: DVec3| {
        let fall = (-sun * (bounds.max.y - bounds.min.y) / sun.y.max(0.05)).with_y(0.0).clamp_length_max(CASTER_REACH);
        view.frustum.meets(&Bounds { min: bounds.min + fall.min(DVec3::ZERO), max: bounds.max + fall.max(DVec3::ZERO) })
    };
    if !(seen || distance < CASTER_REACH && view.sun.is_some_and(shades)) {
        return;
    }
    // Finer levels hold a few times the shapes, so their reach is capped however fine the detail.
    let finer_reach = LEVELS[level].2 * view.detail_distance.min(300.0);
    match LEVELS.get(level + 1).filter(|_| bounds.offset_from(eye).length() < finer_reach) {
        Some(&(refinement, side, _)) => {
            key.split(side, refinement).for_each(|part| choose(city, view, part, level + 1, wanted))
        }
        None => wanted.push(Wanted { key, bounds, seen }),
    }
}
