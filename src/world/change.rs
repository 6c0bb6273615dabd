//! What differs between two worlds, and where.

use std::sync::Arc;

use glam::DVec2;

use super::World;
use crate::{
    edits::{area_of, changed_patches},
    recipe::{Normalize, Recipe, Stamp},
};

/// The terrain that a change of world has touched.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Touched {
    /// Each area is its north-west and its south-east column. With none, the terrain is the same.
    Areas(Vec<[DVec2; 2]>),
    Everything,
}

impl World {
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether the two differ at most in their colours, names and view.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        self.is(other) || self.recipe().shape() == other.recipe().shape()
    }

    /// Where the terrain's heights, layers or objects may differ from those of `earlier`.
    pub(crate) fn touched_since(&self, earlier: &Self) -> Touched {
        if self.is(earlier) {
            return Touched::Areas(Vec::new());
        }
        let [before, after] = [earlier, self].map(|world| world.recipe().terrain_shape());
        if before == after {
            return Touched::Areas(Vec::new());
        }
        if let Some(areas) = self.edits_since(earlier).filter(|_| before.unedited() == after.unedited()) {
            return Touched::Areas(areas);
        }
        // Plans depend on ground that lies far from them.
        if self.stages().has_modifiers() || self.is_planned() {
            return Touched::Everything;
        }
        let areas = island_change(&before, &after).or_else(|| size_change(&before, &after));
        areas.map_or(Touched::Everything, Touched::Areas)
    }

    /// Where the stamps and strokes differ, in columns. None if the difference may show anywhere.
    fn edits_since(&self, earlier: &Self) -> Option<Vec<[DVec2; 2]>> {
        let worlds = [earlier, self];
        let [before, after] = worlds.map(Self::recipe);
        let [old, new] = worlds.map(|world| (world.field().height_scale, world.field().features));
        let moves_plans = self.is_planned() && before.ground_shape() != after.ground_shape();
        if old != new || moves_plans || self.stages().has_modifiers() {
            return None;
        }
        let is_kept = |(old, new): &(&Stamp, &Stamp)| {
            let [old_file, new_file] =
                [(before, old), (after, new)].map(|(recipe, stamp)| recipe.files.digest_of(stamp));
            old == new && old_file == new_file
        };
        let first = before.stamps.iter().zip(after.stamps.iter()).take_while(is_kept).count();
        let [old, new] = [&before.stamps[first..], &after.stamps[first..]];
        let kept_at_end = old.iter().rev().zip(new.iter().rev()).take_while(is_kept).count();
        let stamps = [old, new].into_iter().flat_map(|stamps| &stamps[..stamps.len() - kept_at_end]).map(area_of);
        let areas = stamps.chain(changed_patches([&before.strokes, &after.strokes]));
        Some(areas.map(|area| area.map(|corner| corner / after.blocks.spacing)).collect())
    }
}

/// Beyond both radii, the land has sunk to the same level.
fn island_change(before: &Recipe, after: &Recipe) -> Option<Vec<[DVec2; 2]>> {
    let radius = before.terrain.island?.max(after.terrain.island?);
    let mut alike = before.clone();
    alike.terrain.island = after.terrain.island;
    let centre = DVec2::from(after.terrain.island_centre());
    (alike == *after).then(|| vec![[centre - radius, centre + radius]])
}

/// Unless the land is fitted to the map, only its eastern and southern edges move.
fn size_change(before: &Recipe, after: &Recipe) -> Option<Vec<[DVec2; 2]>> {
    let [old, new] = [before.terrain.size?, after.terrain.size?].map(|size| DVec2::from(size.map(f64::from)));
    let mut alike = before.clone();
    alike.terrain.size = after.terrain.size;
    let is_fitted = after.terrain.normalize == Normalize::Map || after.terrain.island.is_some();
    let moved_edges = (0..2).filter(|&axis| old[axis] != new[axis]);
    let beyond = moved_edges.map(|axis| [old.min(new) * DVec2::AXES[axis], old.max(new)]);
    (alike == *after && !is_fitted).then(|| beyond.collect())
}
