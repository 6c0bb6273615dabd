//! Reads the patches of brush strokes at any point, as a quadratic B-spline of their nodes.

use std::{cmp::Reverse, sync::Arc};

use glam::{DVec2, IVec2};

use super::lattice::{Area, Lattice};
use crate::recipe::{
    Strokes,
    strokes::{COARSEST_PATCH, Channel, Ink, PATCH_CELLS, PATCH_SIDE, Patch, PatchKey, Patches, Plane},
};

/// The three by three nodes round a point, and their weights.
pub(super) struct Taps {
    first: usize,
    along_x: [f32; 3],
    along_z: [f32; 3],
}

impl Taps {
    /// None for a point that lies in another patch.
    pub fn at(key: &PatchKey, point: DVec2) -> Option<Self> {
        let place = (point - area(key)[0]) / key.cell();
        if place.min_element() < 0.0 || place.max_element() >= PATCH_CELLS as f64 {
            return None;
        }
        let cell = place.as_uvec2();
        let [along_x, along_z] = (place - cell.as_dvec2())
            .as_vec2()
            .to_array()
            .map(|t| [0.5 * (1.0 - t) * (1.0 - t), 0.5 + t * (1.0 - t), 0.5 * t * t]);
        Some(Self { first: cell.y as usize * PATCH_SIDE + cell.x as usize, along_x, along_z })
    }

    pub fn of(&self, plane: &Plane) -> f64 {
        // From the middle one, so that equal nodes give exactly their own number.
        let blend = |[a, b, c]: [f32; 3], weights: [f32; 3]| b + (a - b) * weights[0] + (c - b) * weights[2];
        let row =
            |row: usize| *plane[self.first + row * PATCH_SIDE..].first_chunk().expect("a cell has a node on each side");
        blend([0, 1, 2].map(|z| blend(row(z), self.along_x)), self.along_z).into()
    }
}

pub(super) fn area(key: &PatchKey) -> Area {
    let first = IVec2::new(key.x, key.z).as_dvec2();
    [first, first + 1.0].map(|corner| corner * key.cell() * PATCH_CELLS as f64)
}

/// Where each of a patch's nodes stands, row after row.
pub(super) fn nodes(key: &PatchKey) -> impl Iterator<Item = DVec2> + use<> {
    let first = area(key)[0];
    let cell = key.cell();
    let place = |node: usize| DVec2::new((node % PATCH_SIDE) as f64, (node / PATCH_SIDE) as f64) - 0.5;
    (0..PATCH_SIDE * PATCH_SIDE).map(move |node| first + place(node) * cell)
}

/// The keys at the corners of an area, on one level.
pub(super) fn corner_keys(channel: Channel, level: u8, area: Area) -> [PatchKey; 2] {
    area.map(|corner| {
        let IVec2 { x, y: z } = (corner / (PATCH_CELLS << level) as f64).floor().as_ivec2();
        PatchKey { channel, level: Reverse(level), z, x }
    })
}

/// The patches of one level that meet an area.
pub(super) fn meeting(
    patches: &Patches,
    channel: Channel,
    level: u8,
    area: Area,
) -> impl Iterator<Item = (&PatchKey, &Arc<Patch>)> {
    let [first, last] = corner_keys(channel, level, area);
    patches.range(first..=last).filter(move |(key, _)| (first.x..=last.x).contains(&key.x))
}

/// Gives `take` the index of each sample that a patch of a channel covers, that patch, and where in it the sample lies.
/// Coarse patches come first.
pub(super) fn each_sample(
    patches: &Patches,
    channel: Channel,
    lattice: &Lattice,
    mut take: impl FnMut(usize, &Patch, Taps),
) {
    let levels = (0..=COARSEST_PATCH).rev().filter(|_| !patches.is_empty());
    for (key, patch) in levels.flat_map(|level| meeting(patches, channel, level, lattice.area())) {
        lattice.each_of(lattice.within(area(key)), |sample| {
            if let Some(taps) = Taps::at(key, sample.point) {
                take(sample.index, patch, taps);
            }
        });
    }
}

/// The areas in which two worlds' strokes differ, in metres.
pub(crate) fn changed_patches([before, after]: [&Strokes; 2]) -> Vec<[DVec2; 2]> {
    let [before, after] = [before, after].map(Strokes::patches);
    let keys = after.keys().chain(before.keys().filter(|key| !after.contains_key(key)));
    keys.filter_map(|key| changed_area(key, [before.get(key), after.get(key)])).collect()
}

fn changed_area(key: &PatchKey, patches: [Option<&Arc<Patch>>; 2]) -> Option<Area> {
    static BLANK: Patch = Patch::BLANK;
    let [old, new] = patches.map(|patch| patch.map_or(&BLANK, |patch| &**patch));
    if std::ptr::eq(old, new) {
        return None;
    }
    let added = |patch: &Patch, ink: &Ink, node: usize| {
        patch.added.iter().find(|(own, _)| own == ink).map_or(0.0, |(_, plane)| plane[node])
    };
    let is_changed = |&(node, _): &(usize, DVec2)| {
        let mut inks = old.added.iter().chain(&new.added).map(|(ink, _)| ink);
        old.taken[node] != new.taken[node] || inks.any(|ink| added(old, ink, node) != added(new, ink, node))
    };
    // A node shows up to a cell and a half from where it stands.
    let reached = |(_, point): (usize, DVec2)| [point - 1.5 * key.cell(), point + 1.5 * key.cell()];
    nodes(key).enumerate().filter(is_changed).map(reached).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}
