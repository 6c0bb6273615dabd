//! Stamps made ready to apply, and the index that finds those on a grid.

use std::sync::Arc;

use glam::DVec2;
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};

use super::{
    Blend,
    lattice::{Area, Lattice, Sample},
    picture::Picture,
    reader::Reader,
};
use crate::{
    error::Result,
    recipe::{Layer, Recipe, Stamp, StampKind, mix},
};

/// A lake's shore wanders between these shares of its radius, and its bays are this many radii apart. The rest is its bank.
const SHORE: [f64; 2] = [0.72, 0.95];
const BAYS: f64 = 0.6;
/// A bank rises by this share of the radius, between these metres.
const BANK_RISE: f64 = 0.018;
const BANK_HEIGHTS: [f64; 2] = [0.6, 3.0];
/// Further than any sample lies from the origin, in metres.
const EVERYWHERE: f64 = 1e12;

/// All that a stamp may change.
pub(crate) fn area_of(stamp: &Stamp) -> [DVec2; 2] {
    let points = stamp.points().iter().map(|&point| [DVec2::from(point); 2]);
    let around = points.reduce(|[first, last], [point, _]| [first.min(point), last.max(point)]);
    grown(around.unwrap_or([DVec2::splat(-EVERYWHERE), DVec2::splat(EVERYWHERE)]), stamp.radius + stamp.falloff)
}

fn grown([first, last]: Area, margin: f64) -> Area {
    [first - margin, last + margin]
}

/// 1 up to `radius`, and from there down to 0 over `falloff` by 1 - (3t^2 - 2t^3).
pub(super) fn soft_edge(distance: f64, radius: f64, falloff: f64) -> f64 {
    if distance <= radius {
        return 1.0;
    }
    let t = ((distance - radius) / falloff).min(1.0);
    1.0 - t * t * (3.0 - 2.0 * t)
}

#[derive(Clone)]
pub(super) struct Placed {
    /// Its place in the recipe's list.
    pub index: usize,
    pub kind: StampKind,
    area: Area,
    /// A disc has one of no length, and a stamp that covers the whole world none.
    segments: Vec<[DVec2; 2]>,
    radius: f64,
    falloff: f64,
    height: f64,
    strength: f64,
    depth: f64,
    adds: bool,
    /// The layer that it paints.
    pub layer: Option<usize>,
    picture: Option<Arc<Picture>>,
}

impl Placed {
    pub fn new(recipe: &Recipe, index: usize) -> Result<Self> {
        let stamp = &recipe.stamps[index];
        let segments = match stamp.points() {
            &[middle] => vec![[middle.into(); 2]],
            path => path.array_windows().map(|ends| ends.map(DVec2::from)).collect(),
        };
        let is_painted = |layer: &Layer| stamp.kind == StampKind::Paint && layer.is_named(&stamp.layer);
        Ok(Self {
            index,
            kind: stamp.kind,
            area: area_of(stamp),
            segments,
            radius: stamp.radius,
            falloff: stamp.falloff,
            height: stamp.height.unwrap_or(0.0),
            strength: stamp.strength,
            depth: stamp.depth,
            adds: stamp.add || stamp.kind == StampKind::Raise,
            layer: recipe.layers.iter().position(is_painted),
            picture: stamp.file.is_some().then(|| Picture::new(recipe, index).map(Arc::new)).transpose()?,
        })
    }

    pub fn moves_ground(&self) -> bool {
        matches!(self.kind, StampKind::Flatten | StampKind::Raise | StampKind::Lake | StampKind::Heightmap)
    }

    pub fn changes_cover(&self) -> bool {
        self.layer.is_some() || self.plants().is_some()
    }

    /// What it makes of the plants, from -1 for none to 1 for a wood.
    pub fn plants(&self) -> Option<f64> {
        match self.kind {
            StampKind::Clear | StampKind::Lake => Some(-1.0),
            StampKind::Plant => Some(1.0),
            _ => None,
        }
    }

    /// It has no effect further than this from its middle or its path.
    pub fn reach(&self) -> f64 {
        self.radius + self.falloff
    }

    /// Gives `take` each sample within its reach and `margin` more, and its distance.
    pub fn each_distance(&self, lattice: &Lattice, margin: f64, mut take: impl FnMut(Sample, f64)) {
        let reach = self.reach() + margin;
        let samples = lattice.within(grown(self.area, margin));
        if self.segments.is_empty() {
            return lattice.each_of(samples, |sample| take(sample, 0.0));
        }
        let [first, last] = grown(lattice.area(), reach + 1.0);
        let is_near = |[a, b]: &&[DVec2; 2]| a.min(*b).cmple(last).all() && a.max(*b).cmpge(first).all();
        let near: Vec<&[DVec2; 2]> = self.segments.iter().filter(is_near).collect();
        lattice.each_of(samples, |sample| {
            let distance =
                near.iter().map(|&&ends| squared_distance(sample.point, ends)).fold(f64::MAX, f64::min).sqrt();
            if distance <= reach {
                take(sample, distance);
            }
        });
    }

    /// The same within its reach, and with the share of its effect that the sample gets.
    pub fn each_weight(&self, lattice: &Lattice, mut take: impl FnMut(Sample, f64, f64)) {
        let mask = self.picture.as_ref().filter(|_| self.kind != StampKind::Heightmap);
        let mut mask = mask.map(|picture| Reader::new(picture, lattice));
        self.each_distance(lattice, 0.0, |sample, distance| {
            let masked = mask.as_mut().map_or(1.0, |mask| mask.share(sample));
            take(sample, distance, soft_edge(distance, self.radius, self.falloff) * self.strength * masked);
        });
    }

    /// Gives `take` the index of each sample within its reach, what it does there, and the level of any lake.
    pub fn each_blend(&self, lattice: &Lattice, mut take: impl FnMut(usize, Blend, Option<f64>)) {
        let heightmap = self.picture.as_ref().filter(|_| self.kind == StampKind::Heightmap);
        let mut heightmap = heightmap.map(|picture| Reader::new(picture, lattice));
        let is_lake = self.kind == StampKind::Lake;
        self.each_weight(lattice, |sample, distance, weight| {
            let height = match &mut heightmap {
                Some(heightmap) => heightmap.metres(sample),
                None if is_lake => self.height + self.basin(sample.point, distance),
                None => self.height,
            };
            let blend = Blend { taken: if self.adds { 0.0 } else { weight }, added: height * weight };
            take(sample.index, blend, (is_lake && distance <= self.radius).then_some(self.height));
        });
    }

    /// A lake's ground over its water: a bowl, and a bank that holds the water whatever lies beyond.
    fn basin(&self, point: DVec2, distance: f64) -> f64 {
        // From the lake's own place, so that it keeps its shape when it is moved.
        let bay = smooth_noise((point - self.area[0]) / (self.radius * BAYS).max(1.0), self.radius.to_bits());
        let shore = self.radius * (SHORE[0] + (SHORE[1] - SHORE[0]) * bay);
        if distance < shore {
            let inside = 1.0 - (distance / shore) * (distance / shore);
            return -self.depth * inside;
        }
        // It rises by 1 - (1 - t)^2.
        let left = 1.0 - ((distance - shore) / (self.radius - shore)).min(1.0);
        self.bank_height() * (1.0 - left * left)
    }

    fn bank_height(&self) -> f64 {
        (self.radius * BANK_RISE).clamp(BANK_HEIGHTS[0], BANK_HEIGHTS[1])
    }

    /// The lowest and highest that ground can be afterwards, given what it can be before.
    pub fn heights_after(&self, [low, high]: [f64; 2]) -> [f64; 2] {
        let [least, most] = match (self.kind, &self.picture) {
            (StampKind::Heightmap, Some(picture)) => picture.metres,
            (StampKind::Lake, _) => [self.height - self.depth, self.height + self.bank_height()],
            _ => [self.height; 2],
        };
        let is_total = self.kind == StampKind::Heightmap && self.segments.is_empty() && self.strength == 1.0;
        match (self.adds, is_total) {
            (true, _) => [low + least.min(0.0) * self.strength, high + most.max(0.0) * self.strength],
            (false, true) => [least, most],
            (false, false) => [low.min(least), high.max(most)],
        }
    }

    pub fn covers_the_world(&self) -> bool {
        self.segments.is_empty()
    }
}

/// From 0 to 1, with a random value at each whole point. A [`Field`](crate::field::Field) for each lake would cost more
/// than all the rest of it.
fn smooth_noise(point: DVec2, seed: u64) -> f64 {
    let cell = point.floor();
    let corner = |x: i64, z: i64| {
        let bits = mix(mix(seed ^ (cell.x as i64 + x) as u64) ^ (cell.y as i64 + z) as u64);
        f64::from(bits as u16) / f64::from(u16::MAX)
    };
    let [west, north] = (point - cell).to_array().map(|t| soft_edge(t, 0.0, 1.0));
    let [first, second] = [0, 1].map(|z| corner(0, z) * west + corner(1, z) * (1.0 - west));
    first * north + second * (1.0 - north)
}

fn squared_distance(point: DVec2, [start, end]: [DVec2; 2]) -> f64 {
    let along = end - start;
    let offset = point - start;
    if along == DVec2::ZERO {
        return offset.length_squared();
    }
    (offset - along * (offset.dot(along) / along.length_squared()).clamp(0.0, 1.0)).length_squared()
}

/// Stamps in their order, found by place.
pub(super) struct StampIndex {
    pub all: Vec<Placed>,
    tree: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
}

impl StampIndex {
    pub fn new(all: Vec<Placed>) -> Self {
        let entry = |(order, placed): (usize, &Placed)| {
            GeomWithData::new(Rectangle::from_corners(placed.area[0].into(), placed.area[1].into()), order)
        };
        Self { tree: RTree::bulk_load(all.iter().enumerate().map(entry).collect()), all }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Those that meet an area and are wanted, in order.
    fn meeting(&self, [first, last]: Area, is_wanted: impl Fn(&Placed) -> bool) -> Vec<&Placed> {
        let found = self.tree.locate_in_envelope_intersecting(AABB::from_corners(first.into(), last.into()));
        let mut found: Vec<&Placed> =
            found.map(|entry| &self.all[entry.data]).filter(|placed| is_wanted(placed)).collect();
        found.sort_unstable_by_key(|placed| placed.index);
        found
    }

    /// Those that may reach a sample of a lattice.
    pub fn on(&self, lattice: &Lattice) -> Vec<&Placed> {
        self.within(lattice, 0.0)
    }

    /// The same if each were `margin` wider.
    pub fn within(&self, lattice: &Lattice, margin: f64) -> Vec<&Placed> {
        // On a coarse lattice, most lie between the samples.
        let has_samples =
            move |placed: &Placed| lattice.within(grown(placed.area, margin)).iter().all(|run| !run.is_empty());
        self.meeting(grown(lattice.area(), margin), has_samples)
    }

    /// Those that may have changed the ground under one, and then that one.
    pub fn under(&self, placed: &Placed) -> Vec<&Placed> {
        self.meeting(placed.area, |other| other.index <= placed.index)
    }
}
