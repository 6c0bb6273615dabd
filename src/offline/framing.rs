//! The region that a map or an export covers when its user has chosen only part of it, or nothing.

use crate::{space::Region, world::World};

/// The side of a map of an endless world, and the most that a map of a bounded one is given, in pixels.
const MAP_SIDE: u32 = 1024;
const LARGEST_MAP_SIDE: u32 = 4097;

/// What has been chosen of a [`Region`]. The rest is filled in so that it holds the whole of an island or a finite
/// map, at the finest step that fits, doubling from 1 m or from an imported map's own. With a size or on an endless world, the step is 1 m.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Framing {
    /// The north-west sample. By default an island is in the middle, and any other region starts at 0, 0.
    pub origin: Option<[f64; 2]>,
    /// The samples along x and z.
    pub size: Option<[u32; 2]>,
    /// The distance between samples.
    pub step: Option<f64>,
}

impl Framing {
    /// The region of a map of `world`.
    pub fn map_region(&self, world: &World) -> Region {
        self.region(world, MAP_SIDE, LARGEST_MAP_SIDE, 0.0, |size| size)
    }

    /// `endless` is the side to give an endless world. The step grows to `least_step`, and on until no side is over
    /// `largest`. `valid` gives the least size that can be used and holds another.
    pub(super) fn region(
        &self,
        world: &World,
        endless: u32,
        largest: u32,
        least_step: f64,
        valid: impl Fn([u32; 2]) -> [u32; 2],
    ) -> Region {
        let terrain = world.has_terrain().then_some(&world.recipe().terrain);
        let map = terrain.and_then(|terrain| terrain.size).map(|size| size.map(|samples| f64::from(samples - 1)));
        let imported = map.and(world.recipe().imported_samples()).filter(|_| self.size.is_none());
        let map = map.map(|map| imported.map_or(map, |(_, extent)| [0, 1].map(|axis| map[axis].min(extent[axis]))));
        let island = terrain.and_then(|terrain| terrain.island).filter(|_| map.is_none());
        let span = map.or(island.map(|radius| [2.0 * radius; 2]));
        let whole = |step: f64| span.map(|span| span.map(|length| ((length / step) as u32).saturating_add(1)));

        let fits = |step: &f64| whole(*step).is_none_or(|size| size[0].max(size[1]) <= largest);
        let longest = world.longest_step();
        let first_step = imported.map_or(1.0, |(step, _)| step);
        let mut steps =
            (0..16).map(|doublings| first_step * f64::from(1 << doublings)).filter(|&step| step >= least_step);
        let finest = steps.find(|step| self.size.is_some() || fits(step)).unwrap_or(longest).min(longest);
        let step = self.step.unwrap_or(finest);
        let size = self.size.unwrap_or_else(|| valid(whole(step).unwrap_or([endless; 2])));
        Region { origin: self.origin.unwrap_or(Self::default_origin(world, size, step)), size, step }
    }

    pub(super) fn default_origin(world: &World, size: [u32; 2], step: f64) -> [f64; 2] {
        let terrain = &world.recipe().terrain;
        let is_island = world.has_terrain() && terrain.island.is_some() && terrain.size.is_none();
        size.map(|side| if is_island { 0.0 - f64::from(side / 2) * step } else { 0.0 })
    }
}

impl From<Region> for Framing {
    fn from(region: Region) -> Self {
        Self { origin: Some(region.origin), size: Some(region.size), step: Some(region.step) }
    }
}
