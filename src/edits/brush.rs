//! One touch of a brush, added to the strokes.

use std::sync::Arc;

use glam::DVec2;

use super::{
    patches::{Taps, area, corner_keys, meeting, nodes},
    stamps::soft_edge,
};
use crate::{
    error::{Error, Result, check_range},
    field::MAX_HEIGHT,
    recipe::{
        Layer, Strokes, choice,
        strokes::{COARSEST_PATCH, Channel, Ink, PATCH_SIDE, Patch, PatchKey, Patches, Plane},
    },
    setters::setters,
    space::WORLD_EDGE,
};

/// A brush's radius spans from this many of its patches' cells to twice as many.
const LEAST_CELLS: f64 = 12.0;
/// Smoothing draws the ground towards its mean within this many cells each way.
const BLUR: usize = 4;

choice! {
    /// What a brush does.
    Brush {
        /// Lifts the ground.
        Raise = "raise",
        /// Lowers it.
        Lower = "lower",
        /// Draws it towards the mean of the ground round it.
        Smooth = "smooth",
        /// Draws it towards a height.
        Flatten = "flatten",
        /// Paints a layer.
        Paint = "paint",
        /// Plants trees.
        Plant = "plant",
        /// Takes away plants and rocks.
        Clear = "clear",
    }
}

/// One touch of a brush. A stroke is many. Lengths are metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dab {
    /// What it does.
    pub brush: Brush,
    /// The x and z of its middle.
    pub at: [f64; 2],
    /// It has no effect further out than this.
    pub radius: f64,
    /// The share of the radius in which it has its full effect.
    pub hardness: f64,
    /// The share of the way that it takes the land, from 0 to 1.
    pub strength: f64,
    /// Raise and lower: by this much. Flatten: to here.
    pub height: f64,
    /// The index of the layer that it paints.
    pub layer: usize,
}

impl Dab {
    /// What [`Self::radius`] may be.
    pub const RADIUS: std::ops::RangeInclusive<f64> = 2.0..=4000.0;

    /// A dab at full strength, half of whose radius is its soft edge.
    pub fn new(brush: Brush, at: [f64; 2], radius: f64) -> Self {
        Self { brush, at, radius, hardness: 0.5, strength: 1.0, height: 0.0, layer: 0 }
    }

    setters! {
        with_hardness => hardness: f64,
        with_strength => strength: f64,
        with_height => height: f64,
        with_layer => layer: usize,
    }

    fn check(&self) -> Result<()> {
        self.at.iter().try_for_each(|&along| check_range("at", along, -WORLD_EDGE, WORLD_EDGE))?;
        check_range("radius", self.radius, *Self::RADIUS.start(), *Self::RADIUS.end())?;
        check_range("hardness", self.hardness, 0.0, 1.0)?;
        check_range("strength", self.strength, 0.0, 1.0)?;
        check_range("height", self.height, -MAX_HEIGHT, MAX_HEIGHT)
    }

    /// Adds it to `strokes`. `ground` gives the heights at some points, as they are before it.
    pub(crate) fn apply(
        &self,
        strokes: &mut Strokes,
        layers: &[Layer],
        ground: impl Fn(&[[f64; 2]]) -> Vec<f32>,
    ) -> Result<()> {
        self.check()?;
        let mut ink = Ink::default();
        if self.brush == Brush::Paint {
            let layer = layers.get(self.layer).ok_or_else(|| Error::setting("layer", "the world has no such layer"))?;
            ink = Ink { name: layer.name.clone(), index: self.layer as u8, count: layers.len() as u8 };
        }
        let channel = match self.brush {
            Brush::Paint => Channel::Paint,
            Brush::Plant | Brush::Clear => Channel::Plants,
            _ => Channel::Height,
        };
        let level = (((self.radius / LEAST_CELLS) as u32).max(1).ilog2() as u8).min(COARSEST_PATCH);
        // A patch has nodes half a cell beyond its edge, and a node shows a cell and a half from where it stands.
        let reach = self.radius + f64::from(2 << level);
        let around = [DVec2::from(self.at) - reach, DVec2::from(self.at) + reach];
        let [first, last] = corner_keys(channel, level, around);
        let keys = (first.z..=last.z).flat_map(|z| (first.x..=last.x).map(move |x| PatchKey { z, x, ..first }));
        let own: Patches = keys.filter_map(|key| Some((key, Arc::new(self.patch(&key, &ink, &ground)?)))).collect();

        let patches = strokes.patches_mut();
        for (key, dab) in &own {
            let patch = Arc::make_mut(patches.entry(*key).or_insert_with(|| Arc::new(Patch::BLANK)));
            patch
                .taken
                .iter_mut()
                .zip(dab.taken)
                .for_each(|(taken, more)| *taken = (*taken + more * (1.0 - *taken)).min(1.0));
            add(patch, &ink, &dab.taken, &dab.added[0].1);
        }
        let finer = (0..level).flat_map(|finer| meeting(patches, channel, finer, around));
        for key in finer.map(|(key, _)| *key).collect::<Vec<_>>() {
            pass_under(Arc::make_mut(patches.get_mut(&key).expect("it was just found")), &key, &own, level, &ink);
        }
        Ok(())
    }

    /// What it alone does to a patch. None if that is nothing.
    fn patch(&self, key: &PatchKey, ink: &Ink, ground: impl Fn(&[[f64; 2]]) -> Vec<f32>) -> Option<Patch> {
        let core = self.radius * self.hardness;
        let weight = |node: DVec2| soft_edge(node.distance(self.at.into()), core, self.radius - core) * self.strength;
        let weights = plane_of(nodes(key).map(|node| weight(node) as f32));
        if weights.iter().all(|&weight| weight == 0.0) {
            return None;
        }
        let targets: Plane = match self.brush {
            Brush::Raise | Brush::Flatten => [self.height as f32; _],
            Brush::Lower => [-self.height as f32; _],
            Brush::Smooth => mean_heights(key, ground),
            Brush::Paint | Brush::Plant => [1.0; _],
            Brush::Clear => [-1.0; _],
        };
        let taken = if matches!(self.brush, Brush::Raise | Brush::Lower) { [0.0; _] } else { weights };
        Some(Patch { taken, added: vec![(ink.clone(), std::array::from_fn(|node| weights[node] * targets[node]))] })
    }
}

fn plane_of(mut numbers: impl Iterator<Item = f32>) -> Plane {
    std::array::from_fn(|_| numbers.next().expect("there is one for each node"))
}

/// Takes `taken` of all that a patch adds, and then adds `added` in some ink.
fn add(patch: &mut Patch, ink: &Ink, taken: &Plane, added: &Plane) {
    if !patch.added.iter().any(|(own, _)| own == ink) {
        patch.added.push((ink.clone(), [0.0; _]));
    }
    for (own, plane) in &mut patch.added {
        for (node, number) in plane.iter_mut().enumerate() {
            *number = *number * (1.0 - taken[node]) + if own == ink { added[node] } else { 0.0 };
        }
    }
}

/// A finer patch applies after the dab's own, and yet the dab is the later. So the patch gets what it would have let
/// through: with the dab (T, A) and the patch (t, a), a becomes (1 - T) a + t A.
fn pass_under(patch: &mut Patch, key: &PatchKey, dab: &Patches, level: u8, ink: &Ink) {
    let mut taken: Plane = [0.0; _];
    let mut added: Plane = [0.0; _];
    for (node, point) in nodes(key).enumerate() {
        let [holder, _] = corner_keys(key.channel, level, [point; 2]);
        if let Some((dab, taps)) = dab.get(&holder).zip(Taps::at(&holder, point)) {
            taken[node] = taps.of(&dab.taken) as f32;
            added[node] = taps.of(&dab.added[0].1) as f32 * patch.taken[node];
        }
    }
    add(patch, ink, &taken, &added);
}

/// The mean of the ground round each of a patch's nodes.
fn mean_heights(key: &PatchKey, ground: impl Fn(&[[f64; 2]]) -> Vec<f32>) -> Plane {
    const WIDER: usize = PATCH_SIDE + 2 * BLUR;
    const TAPS: usize = 2 * BLUR + 1;
    let first = area(key)[0] - (BLUR as f64 + 0.5) * key.cell();
    let point = |index: usize| first + DVec2::new((index % WIDER) as f64, (index / WIDER) as f64) * key.cell();
    let heights = ground(&(0..WIDER * WIDER).map(|index| point(index).into()).collect::<Vec<_>>());
    let sums: Vec<f64> = heights.windows(TAPS).map(|run| run.iter().copied().map(f64::from).sum::<f64>()).collect();
    std::array::from_fn(|node| {
        let column = sums[node / PATCH_SIDE * WIDER + node % PATCH_SIDE..].iter().step_by(WIDER).take(TAPS);
        (column.sum::<f64>() / (TAPS * TAPS) as f64) as f32
    })
}
