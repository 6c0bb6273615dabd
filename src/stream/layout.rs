//! Where terrain chunks lie.

use glam::{DVec2, DVec3, IVec2};

use crate::{shaders::shared::chunk::CHUNK_CELLS, space::Bounds};

/// The coarsest level's cells are 65,536 columns wide, the generator's longest step.
const MAX_LEVEL: u32 = 16;
/// A chunk is made from ground up to this many of its cells beyond it: its own margin, and its parent's.
const MARGIN_CELLS: f64 = 4.0;

/// A square of 32 x 32 cells, each 2^level columns wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ChunkKey {
    pub level: u32,
    pub place: IVec2,
}

impl ChunkKey {
    /// The columns along one side.
    pub fn side(&self) -> i64 {
        i64::from(CHUNK_CELLS) << self.level
    }

    pub fn first_column(&self) -> glam::I64Vec2 {
        self.place.as_i64vec2() * self.side()
    }

    /// Whether it is made from any of the columns between two corners.
    pub(super) fn depends_on(&self, [first, last]: [DVec2; 2]) -> bool {
        let margin = MARGIN_CELLS * f64::from(1 << self.level);
        let own_first = self.first_column().as_dvec2();
        (own_first - margin).cmple(last).all() && (own_first + self.side() as f64 + margin).cmpge(first).all()
    }

    pub fn child(&self, quadrant: usize) -> Self {
        Self { level: self.level - 1, place: self.place * 2 + IVec2::new(quadrant as i32 & 1, quadrant as i32 >> 1) }
    }
}

/// How columns lie in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ChunkLayout {
    /// Metres from one column to the next.
    pub spacing: f64,
    /// How far a column reaches from its sample: half a block, or nothing for the smooth surface.
    pub overhang: f64,
    /// The cells of a finite map.
    pub size: Option<[u32; 2]>,
    /// No chunk reaches below the first or above the second.
    pub heights: [f64; 2],
    /// From this level up a chunk differs so much from its children that they fade in, should they come late.
    pub fades_from: Option<u32>,
}

impl ChunkLayout {
    pub fn holds(&self, key: ChunkKey) -> bool {
        let first = key.first_column();
        self.size.is_none_or(|size| (0..2).all(|axis| (0..i64::from(size[axis])).contains(&first[axis])))
    }

    pub fn bounds(&self, key: ChunkKey, [low, high]: [f64; 2]) -> Bounds {
        let first = key.first_column().as_dvec2() * self.spacing - self.overhang;
        let last = first + key.side() as f64 * self.spacing + self.overhang * 2.0 * (1.0 - self.spacing);
        Bounds { min: DVec3::new(first.x, low, first.y), max: DVec3::new(last.x, high, last.y) }
    }

    /// The level whose chunks reach `distance`, or cover the whole map.
    pub fn root_level(&self, distance: f64) -> u32 {
        let columns = self.size.map_or(f64::MAX, |size| size[0].max(size[1]).into()).min(distance / self.spacing);
        (0..MAX_LEVEL).find(|&level| f64::from(CHUNK_CELLS << level) >= columns).unwrap_or(MAX_LEVEL)
    }

    /// The chunks of that level within `reach` of `eye`.
    pub fn roots(&self, eye: DVec3, reach: f64) -> Vec<ChunkKey> {
        let level = self.root_level(reach);
        let side = f64::from(CHUNK_CELLS << level) * self.spacing;
        let span = |axis: usize, at: f64| {
            let [first, last] = [at - reach, at + reach + 1.0].map(|metres| (metres / side).floor() as i32);
            self.size.map_or(first..=last, |size| first.max(0)..=last.min((size[axis] / (CHUNK_CELLS << level)) as i32))
        };
        let keys =
            span(1, eye.z).flat_map(|z| span(0, eye.x).map(move |x| ChunkKey { level, place: IVec2::new(x, z) }));
        keys.filter(|&key| self.holds(key) && self.bounds(key, [0.0; 2]).ground_distance(eye) <= reach).collect()
    }
}
