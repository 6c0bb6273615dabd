//! The buffer that a region's samples are generated into.

use wgpu::BufferUsages;

use crate::{
    error::{Error, Result},
    gpu,
    shaders::generate::tiled,
};

/// A region's samples in a GPU buffer, one `u32` each, row after row from the north-west.
///
/// A sample's low three bits are its layer. `f32(bitcast<i32>(sample) >> 3u) * metres_per_unit` is its height.
pub struct SampleBuffer {
    /// A storage buffer that can also be copied from.
    pub buffer: wgpu::Buffer,
    /// The samples from one row's start to the next: the width, rounded up to a multiple of 8.
    pub stride: u32,
    pub(super) size: [u32; 2],
}

impl SampleBuffer {
    /// Room for a region of up to `size` samples.
    pub fn new(device: &wgpu::Device, size: [u32; 2]) -> Result<Self> {
        let [stride, rows] = size.map(|side| u64::from(side.max(1)).next_multiple_of(tiled::MAX_TILE.into()));
        let limit = gpu::max_storage_bytes(device);
        if stride.saturating_mul(rows) > limit / 4 {
            return Err(Error::Input(format!(
                "{} x {} samples do not fit one buffer of this device, {limit} bytes; use tiles",
                size[0], size[1]
            )));
        }
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Ok(Self { buffer: gpu::buffer(device, "samples", stride * rows * 4, usage), stride: stride as u32, size })
    }
}
