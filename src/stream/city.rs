//! Chooses city chunks: only those whose bounds meet the frustum, and simpler ones with distance.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::Residency;
use crate::{
    city::{City, Refinement},
    recipe::CityStreaming,
    space::{Bounds, Frustum},
};

/// The paper's window and its prebuilt map, in cells a side.
const WINDOW: i32 = 5;
const PREBUILT: i32 = 40;
/// The city is drawn no further than this. Beyond, a building is a pixel.
pub(crate) const MAX_REACH: f64 = 8192.0;
/// Shadow casters outside the frustum are made only within this distance.
const CASTER_REACH: f64 = 350.0;
/// Each refinement's chunk side in cells, and the size in metres of what the next finer one would add.
const LEVELS: [(Refinement, i32, f64); 3] =
    [(Refinement::Far, 16, 6.0), (Refinement::Middle, 4, 1.1), (Refinement::Near, 1, 0.0)];
/// The most far chunks made in a frame, for each chunk of the terrain's budget.
const FAR_CHUNK_COST: usize = 12;
const MAX_CHUNKS: usize = 1 << 16;

/// A square of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CityKey {
    pub first: IVec2,
    pub side: i32,
    pub refinement: Refinement,
}

impl CityKey {
    pub fn cells(self) -> impl Iterator<Item = IVec2> {
        (0..self.side * self.side).map(move |i| self.first + IVec2::new(i % self.side, i / self.side))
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
}

/// A chunk that a frame uses.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    pub key: CityKey,
    pub bounds: Bounds,
    /// Whether the camera draws it; if not, it only casts shadows.
    pub seen: bool,
}

/// Keeps a `T` for each resident chunk.
pub(crate) struct CityStreamer<T> {
    chunks: Residency<CityKey, (Bounds, T)>,
}

impl<T> CityStreamer<T> {
    pub fn new() -> Self {
        Self { chunks: Residency::new(MAX_CHUNKS) }
    }

    pub fn get(&self, key: &CityKey) -> Option<&T> {
        self.chunks.get(key).map(|(_, chunk)| chunk)
    }

    pub fn resident(&self) -> impl Iterator<Item = (&CityKey, &Bounds, &T)> {
        self.chunks.iter().map(|(key, (bounds, chunk))| (key, bounds, chunk))
    }

    /// Returns the frame's chunks, nearest first, and whether those are all. `make` is called for each that is new.
    pub fn update(
        &mut self,
        city: &City,
        mode: CityStreaming,
        view: &CityViewpoint,
        work: usize,
        mut make: impl FnMut(&Wanted) -> T,
    ) -> (Vec<Wanted>, bool) {
        let (eye, reach) = (view.frustum.eye, view.view_distance.min(MAX_REACH));
        let window = (city.to_grid(view.car) / city.cell_size()).floor().as_ivec2() - WINDOW / 2;
        let area = match mode {
            CityStreaming::Prebuilt => Some((IVec2::splat(-PREBUILT / 2), PREBUILT)),
            CityStreaming::Window | CityStreaming::Frustum => Some((window, WINDOW)),
            CityStreaming::Far => None,
        };
        let mut wanted = Vec::new();
        if let Some((first, side)) = area {
            let cells = CityKey { first, side, refinement: Refinement::Near }.split(1, Refinement::Near);
            wanted.extend(cells.map(|key| Wanted { key, bounds: city.bounds(key.first, 1), seen: true }));
            wanted.retain(|chunk| mode != CityStreaming::Frustum || !view.culling || view.frustum.meets(&chunk.bounds));
        } else {
            let (refinement, side, _) = LEVELS[0];
            let margin = reach + city.bend_reach() + city.cell_size();
            let [low, high] = [-margin, margin]
                .map(|shift| ((eye.xz() + shift) / city.cell_size() / f64::from(side)).floor().as_ivec2());
            for place in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z))) {
                choose(city, view, CityKey { first: place * side, side, refinement }, 0, &mut wanted);
            }
        }
        wanted.sort_by_cached_key(|chunk| (chunk.bounds.ground_distance(eye).to_bits(), chunk.key.first.to_array()));

        self.chunks.retain(|key, (bounds, _)| match area {
            Some((first, side)) => key.first.cmpge(first).all() && key.first.cmplt(first + side).all(),
            None => bounds.ground_distance(eye) <= reach * 1.1,
        });
        self.chunks.begin_frame();
        let missing: Vec<bool> = wanted
            .iter()
            .map(|chunk| self.chunks.find(&chunk.key).inspect(|&slot| self.chunks.touch(slot)).is_none())
            .collect();
        // Only far chunks wait their turn: the others replace something, which would leave a hole.
        let (mut missing, mut far_left, asked) = (missing.into_iter(), (work / FAR_CHUNK_COST).max(1), wanted.len());
        wanted.retain(|chunk| {
            let is_new = missing.next() == Some(true);
            let cost = usize::from(is_new && chunk.key.refinement == Refinement::Far);
            let is_ready = !is_new || far_left >= cost && self.chunks.room() > 0;
            if is_new && is_ready {
                far_left -= cost;
                self.chunks.insert(chunk.key, (chunk.bounds, make(chunk)));
            }
            is_ready
        });
        let is_complete = wanted.len() == asked;
        (wanted, is_complete)
    }
}

fn choose(city: &City, view: &CityViewpoint, key: CityKey, level: usize, wanted: &mut Vec<Wanted>) {
    let (bounds, eye) = (city.bounds(key.first, key.side), view.frustum.eye);
    let distance = bounds.ground_distance(eye);
    if distance > view.view_distance.min(MAX_REACH) {
        return;
    }
    let seen = !view.culling || view.frustum.meets(&bounds);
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
