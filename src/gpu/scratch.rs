//! Buffers whose contents last one frame.

/// A buffer that is replaced when a frame needs more room, or far less.
pub(crate) struct Scratch {
    pub buffer: wgpu::Buffer,
    label: &'static str,
}

impl Scratch {
    const SMALLEST: u64 = 1 << 16;

    pub fn new(device: &wgpu::Device, label: &'static str, usage: wgpu::BufferUsages) -> Self {
        Self { buffer: super::buffer(device, label, 16, usage), label }
    }

    /// Makes room for `bytes`, or for as many as the device allows.
    pub fn fit(&mut self, device: &wgpu::Device, bytes: u64) -> &wgpu::Buffer {
        let limit = super::max_storage_bytes(device) / 16 * 16;
        let (bytes, size) = (bytes.max(Self::SMALLEST).min(limit), self.buffer.size());
        if size < bytes || size > bytes * 4 {
            self.buffer =
                super::buffer(device, self.label, (bytes * 3 / 2).next_multiple_of(16).min(limit), self.buffer.usage());
        }
        &self.buffer
    }
}
