//! The GPU memory of the chunk pool. Every slot has room for the worst terrain, so there is no allocator and nothing can
//! overflow.

use wgpu::BufferUsages;

use super::{SlotRoom, tiles::Atlas};
use crate::gpu;

const FEWEST_SLOTS: usize = 256;

/// One buffer for each kind of data, with a slot for each chunk.
pub(crate) struct Slots {
    pub samples: wgpu::Buffer,
    /// Blocks' cells, or the smooth surface's corners.
    pub cells: wgpu::Buffer,
    pub items: wgpu::Buffer,
    pub headers: wgpu::Buffer,
    pub props: wgpu::Buffer,
    pub(super) paint: wgpu::Buffer,
    pub tiles: Atlas,
    /// Drained land's: two words for each sample, the smooth surface's corners, and the items.
    pub waters: wgpu::Buffer,
    pub water_corners: wgpu::Buffer,
    pub water_items: wgpu::Buffer,
    pub(super) count: usize,
}

impl Slots {
    pub(super) fn new(device: &wgpu::Device, room: SlotRoom, count: usize) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let labels =
            ["samples", "cells", "items", "headers", "paint", "props", "waters", "water corners", "water items"];
        let bytes = room.bytes();
        let [samples, cells, items, headers, paint, props, waters, water_corners, water_items] =
            std::array::from_fn(|kind| {
                gpu::buffer(
                    device,
                    &format!("chunk pool: {}", labels[kind]),
                    (bytes[kind] * count as u64).max(32),
                    usage,
                )
            });
        let tiles = Atlas::new(device, room, count);
        Self { samples, cells, items, headers, paint, tiles, props, waters, water_corners, water_items, count }
    }

    fn buffers(&self) -> [&wgpu::Buffer; 9] {
        let Self { samples, cells, items, headers, paint, props, waters, water_corners, water_items, .. } = self;
        [samples, cells, items, headers, paint, props, waters, water_corners, water_items]
    }

    pub(super) fn bytes(&self) -> u64 {
        self.buffers().iter().map(|buffer| buffer.size()).sum::<u64>() + self.tiles.bytes()
    }

    /// A copy with room for `count` slots. Its size is from a fixed series, so memory depends on what the views
    /// needed and not on when their chunks came.
    pub(super) fn grown(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        room: SlotRoom,
        [count, limit]: [usize; 2],
    ) -> Self {
        let mut size = FEWEST_SLOTS;
        while size < count {
            size += size / 2;
        }
        let grown = Self::new(device, room, size.min(limit).max(count));
        for (old, new) in self.buffers().into_iter().zip(grown.buffers()) {
            encoder.copy_buffer_to_buffer(old, 0, new, 0, old.size());
        }
        self.tiles.copy_to(encoder, &grown.tiles);
        grown
    }
}
