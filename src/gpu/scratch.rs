//! Buffers whose contents last one frame.

use wgpu::BufferUsages;

use super::Recorder;

/// A buffer that is replaced when a frame needs more room.
pub(crate) struct Scratch {
    pub buffer: wgpu::Buffer,
    label: &'static str,
    /// How many fits in a row have found it far too large.
    loose_fits: u32,
}

impl Scratch {
    const SMALLEST: u64 = 1 << 16;
    /// The need swings from frame to frame: a new chunk counts as full until the GPU has reported on it.
    const LOOSE_FITS_KEPT: u32 = 300;

    /// A storage buffer that can be copied to and from.
    pub fn new(device: &wgpu::Device, label: &'static str) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
        Self { buffer: super::buffer(device, label, 16, usage), label, loose_fits: 0 }
    }

    /// Makes room for `bytes`, or for as many as the device allows.
    pub fn grow(&mut self, device: &wgpu::Device, bytes: u64) -> &wgpu::Buffer {
        let limit = super::max_storage_bytes(device) / 16 * 16;
        let bytes = bytes.max(Self::SMALLEST).min(limit);
        if self.buffer.size() < bytes {
            let size = (bytes * 3 / 2).next_multiple_of(16).min(limit);
            self.buffer = super::buffer(device, self.label, size, self.buffer.usage());
        }
        &self.buffer
    }

    /// The same, and gives back room that has long been far more than enough.
    pub fn fit(&mut self, device: &wgpu::Device, bytes: u64) -> &wgpu::Buffer {
        let is_loose = self.buffer.size() > bytes.max(Self::SMALLEST) * 4;
        self.loose_fits = if is_loose { self.loose_fits + 1 } else { 0 };
        if self.loose_fits > Self::LOOSE_FITS_KEPT {
            *self = Self::new(device, self.label);
        }
        self.grow(device, bytes)
    }

    /// Puts `items` at its start.
    pub fn write<T: bytemuck::Pod>(&mut self, recorder: &mut Recorder, items: &[T]) -> &wgpu::Buffer {
        let buffer = self.grow(&recorder.device, size_of_val(items) as u64);
        recorder.write(buffer, items);
        buffer
    }
}
