//! The arrays that the stages fill.

use bytemuck::cast_slice;

use crate::{field::weather::Mix, recipe::MAX_LAYERS};

const CACHE_LINE: usize = 64;

/// Where the results go, an item for each sample. What has an empty slice is not made.
#[derive(Default)]
pub(crate) struct Products<'a> {
    pub values: &'a mut [i32],
    pub heights: &'a mut [f32],
    pub layers: &'a mut [u8],
    pub weights: &'a mut [[u8; MAX_LAYERS]],
    /// The level of the river, lake or sea that was planned or stamped there.
    pub waters: &'a mut [i32],
    /// Of drained land alone: the channels' bytes.
    pub channels: &'a mut [i32],
    /// Of a world with biomes alone.
    pub mixes: &'a mut [Mix],
}

impl Products<'_> {
    pub(super) fn has_paint(&self) -> bool {
        !self.layers.is_empty() || !self.weights.is_empty()
    }

    /// The next `count` samples, which are then no longer part of it.
    pub(super) fn split_off(&mut self, count: usize) -> Self {
        Self {
            values: self.values.split_off_mut(..count).unwrap_or_default(),
            heights: self.heights.split_off_mut(..count).unwrap_or_default(),
            layers: self.layers.split_off_mut(..count).unwrap_or_default(),
            weights: self.weights.split_off_mut(..count).unwrap_or_default(),
            waters: self.waters.split_off_mut(..count).unwrap_or_default(),
            mixes: self.mixes.split_off_mut(..count).unwrap_or_default(),
            channels: self.channels.split_off_mut(..count).unwrap_or_default(),
        }
    }

    /// Fetches its memory while the samples are worked out. A plain world would otherwise wait a fifth of its time.
    pub(super) fn prefetch(&self) {
        let arrays: [&[u8]; 3] = [cast_slice(self.values), cast_slice(self.heights), self.layers];
        for bytes in arrays {
            bytes.as_chunks::<CACHE_LINE>().0.iter().for_each(|line| prefetch(&line[0]));
        }
    }

    pub(super) fn part(&mut self, first: usize, count: usize) -> Products<'_> {
        let range = first..first + count;
        Products {
            values: self.values.get_mut(range.clone()).unwrap_or_default(),
            heights: self.heights.get_mut(range.clone()).unwrap_or_default(),
            layers: self.layers.get_mut(range.clone()).unwrap_or_default(),
            weights: self.weights.get_mut(range.clone()).unwrap_or_default(),
            waters: self.waters.get_mut(range.clone()).unwrap_or_default(),
            mixes: self.mixes.get_mut(range.clone()).unwrap_or_default(),
            channels: self.channels.get_mut(range).unwrap_or_default(),
        }
    }

    /// Has `make` fill arrays like these, and puts its sample `i` at `order[i]`.
    pub(super) fn reordered(self, order: &[usize], make: impl FnOnce(Products)) {
        fn put<T: Copy>(made: Vec<T>, order: &[usize], own: &mut [T]) {
            made.into_iter().zip(order).for_each(|(item, &index)| own[index] = item);
        }
        let mut values = self.values.to_vec();
        let mut heights = self.heights.to_vec();
        let mut layers = self.layers.to_vec();
        let mut weights = self.weights.to_vec();
        let mut waters = self.waters.to_vec();
        let mut channels = self.channels.to_vec();
        let mut mixes = self.mixes.to_vec();
        make(Products {
            mixes: &mut mixes,
            values: &mut values,
            heights: &mut heights,
            layers: &mut layers,
            weights: &mut weights,
            waters: &mut waters,
            channels: &mut channels,
        });
        put(values, order, self.values);
        put(heights, order, self.heights);
        put(layers, order, self.layers);
        put(weights, order, self.weights);
        put(waters, order, self.waters);
        put(channels, order, self.channels);
        put(mixes, order, self.mixes);
    }
}

#[cfg(target_arch = "x86_64")]
fn prefetch(byte: &u8) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
    // SAFETY: every x86-64 processor has the instruction, and it changes nothing.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(byte).cast()) }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch(_: &u8) {}
