//! Copies from the GPU that nobody has to wait for.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// How long a finished copy may go unreported before it counts as lost.
const PATIENCE: Duration = Duration::from_secs(10);

/// A buffer that is mapped once the commands that fill it have run.
pub(crate) struct Readback {
    pub buffer: wgpu::Buffer,
    outcome: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

impl Readback {
    pub fn new(device: &wgpu::Device, size: u64) -> Self {
        let buffer =
            super::buffer(device, "readback", size, wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
        Self { buffer, outcome: Arc::default() }
    }

    /// Starts reading as much of the start of `source` as it has room for.
    pub fn copy(mut self, encoder: &mut wgpu::CommandEncoder, source: &wgpu::Buffer) -> Self {
        encoder.copy_buffer_to_buffer(source, 0, &self.buffer, 0, self.buffer.size().min(source.size()));
        self.map_after(encoder);
        self
    }

    /// Asks for the buffer once `encoder`, which has filled it, is submitted.
    pub fn map_after(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.outcome = Arc::default();
        let outcome = self.outcome.clone();
        encoder.map_buffer_on_submit(&self.buffer, wgpu::MapMode::Read, .., move |result| drop(outcome.set(result)));
    }

    pub fn has_arrived(&self) -> bool {
        self.outcome.get().is_some()
    }

    /// Hands the contents of a finished copy to `read`, and leaves the buffer ready to be filled again.
    pub fn read<T: bytemuck::Pod, R>(&self, read: impl FnOnce(&[T]) -> R) -> Result<R> {
        let failed = |cause: &dyn std::fmt::Display| Error::Gpu(format!("cannot read from the GPU: {cause}"));
        // On a shared device, another thread's poll may have taken the callback and not yet run it.
        let asked = Instant::now();
        while !self.has_arrived() && asked.elapsed() < PATIENCE {
            std::thread::yield_now();
        }
        self.outcome
            .get()
            .ok_or_else(|| failed(&"the copy has not finished"))?
            .as_ref()
            .map_err(|error| failed(error))?;
        let result = read(bytemuck::cast_slice(&self.buffer.get_mapped_range(..).map_err(|error| failed(&error))?));
        self.buffer.unmap();
        Ok(result)
    }
}
