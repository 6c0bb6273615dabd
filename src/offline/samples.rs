//! Heights and layers in memory.

use glam::I64Vec2;

use crate::{
    field::{Runoff, weather::Mix},
    recipe::{Blocks, MAX_LAYERS, mix},
    shaders::shared::drainage::NO_WATER,
    space::Region,
    stages::Products,
    world::World,
};

/// A region's samples in memory, row after row from the north-west.
#[derive(Clone)]
pub struct Samples {
    /// Where they lie.
    pub region: Region,
    pub(super) world: World,
    pub(super) values: Vec<i32>,
    pub(super) layers: Vec<u8>,
    /// Each layer's share at each sample, if they were asked for.
    pub(super) weights: Vec<[u8; MAX_LAYERS]>,
    /// The levels of lakes and rivers, and drained land's channels' bytes, if they were asked for.
    pub(super) waters: Vec<i32>,
    pub(super) channels: Vec<i32>,
    /// Empty in a world with no biome.
    pub(super) mixes: Vec<Mix>,
}

impl Samples {
    /// Room for a region's samples.
    pub(super) fn blank(world: &World, region: Region, weights: bool, water: bool) -> Self {
        let count = region.count() as usize;
        let weights = vec![[0; MAX_LAYERS]; if weights { count } else { 0 }];
        let [waters, channels] =
            [water, water && world.is_drained()].map(|is_made| vec![0; if is_made { count } else { 0 }]);
        let mixes = vec![Mix::default(); if world.climate().is_some() { count } else { 0 }];
        Self {
            region,
            world: world.clone(),
            values: vec![0; count],
            layers: vec![0; count],
            weights,
            waters,
            channels,
            mixes,
        }
    }

    /// With every sample made, on the CPU.
    pub(super) fn filled(mut self) -> Self {
        let Self { world, region, values, layers, weights, waters, channels, mixes } = &mut self;
        let products = Products { values, layers, weights, waters, channels, mixes, heights: &mut [] };
        world.stages().fill(&region.grid(), products);
        self
    }

    /// The value and layer at a position in the generator's units, if that is one of the samples.
    pub(crate) fn at(&self, position: I64Vec2) -> Option<(i32, u8)> {
        let grid = self.region.grid();
        let offset = position - grid.origin;
        let sample = offset / i64::from(grid.step);
        let index = (sample.y * i64::from(grid.size[0]) + sample.x) as usize;
        (sample * i64::from(grid.step) == offset).then(|| (self.values[index], self.layers[index]))
    }

    /// The unrounded heights, in metres.
    pub fn heights(&self) -> Vec<f32> {
        let mut heights = vec![0.0; self.values.len()];
        self.world.field().heights(&self.values, &mut heights);
        heights
    }

    /// The heights in whole metres, ties to even.
    pub fn block_heights(&self) -> Vec<i32> {
        self.heights().into_iter().map(|height| Blocks::whole_metres(height.into())).collect()
    }

    /// The water's surface in metres, and NaN where it is dry. With lakes or rivers, empty unless
    /// [`Sampler::water`](crate::Sampler::water) was set.
    pub fn water(&self) -> Vec<f32> {
        self.water_over(&self.heights())
    }

    pub(crate) fn water_over(&self, heights: &[f32]) -> Vec<f32> {
        let flood = self.world.flooder();
        if self.world.has_inland_water() {
            heights.iter().zip(&self.waters).map(|(&height, &planned)| flood(height, planned)).collect()
        } else {
            heights.iter().map(|&height| flood(height, NO_WATER)).collect()
        }
    }

    /// What water has made of the ground. Empty unless the land is drained and
    /// [`Sampler::water`](crate::Sampler::water) was set.
    pub fn runoff(&self) -> Vec<Runoff> {
        self.channels.iter().map(|bytes| Runoff::from_bytes(bytes.to_le_bytes())).collect()
    }

    /// The layer indices.
    pub fn layers(&self) -> Vec<u8> {
        self.layers.clone()
    }

    /// The biomes' indices. Empty in a world with none.
    pub fn biomes(&self) -> Vec<u8> {
        self.mixes.iter().map(|mix| mix.biomes()[0]).collect()
    }

    pub(super) fn mix(&self, at: usize) -> Mix {
        self.mixes.get(at).copied().unwrap_or_default()
    }

    /// The biome whose colours a block has: near a border, either, by the toss of a coin that depends on its place.
    pub(super) fn block_biome(&self, at: usize) -> usize {
        let width = self.region.size[0] as usize;
        let position = self.region.position([(at % width) as i64, (at / width) as i64]);
        self.mix(at).drawn(mix(mix(position.x as u64) ^ position.y as u64) as u8).into()
    }

    /// Each layer's share of each sample, summing to 255. Empty unless [`Sampler::weights`](crate::Sampler::weights) was set.
    pub fn weights(&self) -> &[[u8; MAX_LAYERS]] {
        &self.weights
    }
}
