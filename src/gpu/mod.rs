//! wgpu plumbing: opening a device, buffers, pipelines, read-back and timers.

mod device;
mod pictures;
mod pipeline;
mod readback;
mod recorder;
mod scratch;
mod timer;

pub use device::Gpu;
pub(crate) use pictures::array_view;
pub(crate) use pipeline::{PipelineCache, PipelineKey, compute_pipeline, shader_module};
pub(crate) use readback::Readback;
pub(crate) use recorder::{Recorder, Uploader};
pub(crate) use scratch::Scratch;
pub use timer::Timer;
use wgpu::{BufferUsages, util::DeviceExt};

#[cfg(test)]
thread_local! {
    /// How many buffers and bind groups this thread has made.
    pub(crate) static CREATED: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

pub(crate) fn count_creation() {
    #[cfg(test)]
    CREATED.set(CREATED.get() + 1);
}

/// A uniform buffer with room for one `T`, for a [`Recorder`] to write.
pub(crate) fn uniform<T>(device: &wgpu::Device, label: &str) -> wgpu::Buffer {
    buffer(device, label, size_of::<T>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST)
}

pub(crate) fn buffer(device: &wgpu::Device, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    count_creation();
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

pub(crate) fn buffer_with<T: bytemuck::Pod>(
    device: &wgpu::Device,
    label: &str,
    items: &[T],
    usage: BufferUsages,
) -> wgpu::Buffer {
    count_creation();
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some(label),
        contents: bytemuck::cast_slice(items),
        usage,
    })
}

/// The most bytes that one storage buffer can hold and be bound whole.
pub(crate) fn max_storage_bytes(device: &wgpu::Device) -> u64 {
    let limits = device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
}

pub(crate) fn texture(
    device: &wgpu::Device,
    label: &str,
    [width, height, depth_or_array_layers]: [u32; 3],
    format: wgpu::TextureFormat,
    sample_count: u32,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    })
}
