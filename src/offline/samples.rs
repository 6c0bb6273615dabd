//! Heights and layers in memory.

use glam::I64Vec2;

use crate::{recipe::MAX_LAYERS, shaders::shared::sample::LAYER_BITS, space::Region, world::World};

/// A region's samples in memory, row after row from the north-west.
#[derive(Clone)]
pub struct Samples {
    /// Where they lie.
    pub region: Region,
    pub(super) world: World,
    pub(super) words: Vec<u32>,
    /// Each layer's share at each sample, if they were asked for.
    pub(super) weights: Vec<[u8; MAX_LAYERS]>,
}

impl Samples {
    fn values(&self) -> impl ExactSizeIterator<Item = i32> {
        self.words.iter().map(|&word| word as i32 >> LAYER_BITS)
    }

    /// The value and layer at a position in the generator's units, if that is one of the samples.
    pub(crate) fn at(&self, position: I64Vec2) -> Option<(i32, u8)> {
        let (offset, step) = (position - self.region.position([0, 0]), i64::from(self.region.step_units()));
        let word = self.words[(offset.y / step * i64::from(self.region.size[0]) + offset.x / step) as usize];
        (offset % step == I64Vec2::ZERO).then_some((word as i32 >> LAYER_BITS, word as u8 % MAX_LAYERS as u8))
    }

    /// The unrounded heights, in metres.
    pub fn heights(&self) -> Vec<f32> {
        let field = self.world.field();
        self.values().map(|value| field.height(value)).collect()
    }

    /// The heights in whole metres, ties to even.
    pub fn block_heights(&self) -> Vec<i32> {
        let field = self.world.field();
        self.values().map(|value| field.block_height(value)).collect()
    }

    /// The layer indices.
    pub fn layers(&self) -> Vec<u8> {
        self.words.iter().map(|&word| word as u8 % MAX_LAYERS as u8).collect()
    }

    /// Each layer's share of each sample, summing to 255. Empty unless [`Sampler::weights`](crate::Sampler::weights) was set.
    pub fn weights(&self) -> &[[u8; MAX_LAYERS]] {
        &self.weights
    }
}
