//! Recording into the caller's encoder with buffers and bind groups that last from frame to frame.

use rustc_hash::FxHashMap;
use wgpu::util::StagingBelt;

/// The size of each staging buffer. Larger writes go in pieces, so that any free one will do.
const STAGING_BYTES: usize = 1 << 18;
/// A write larger than this is not a frame's, and gets a buffer that is not kept.
const LARGEST_STAGED: usize = 1 << 22;
/// A bind group keeps its buffers alive, so it is dropped after this many recordings without a use.
const RECORDINGS_KEPT: u64 = 64;

/// What a [`Recorder`] keeps between recordings.
pub(crate) struct Uploader {
    device: wgpu::Device,
    belt: StagingBelt,
    /// By what they are for and their first buffer.
    bind_groups: FxHashMap<(&'static str, wgpu::Buffer), KeptBindGroup>,
    recordings: u64,
}

struct KeptBindGroup {
    buffers: Vec<wgpu::Buffer>,
    views: Vec<wgpu::TextureView>,
    group: wgpu::BindGroup,
    last_use: u64,
}

impl Uploader {
    pub fn new(device: &wgpu::Device) -> Self {
        let belt = StagingBelt::new(device.clone(), (STAGING_BYTES as u64).min(device.limits().max_buffer_size));
        Self { device: device.clone(), belt, bind_groups: FxHashMap::default(), recordings: 0 }
    }

    /// Runs `record`, whose writes take effect in their turn among the commands of `encoder`.
    pub fn record<T>(&mut self, encoder: &mut wgpu::CommandEncoder, record: impl FnOnce(&mut Recorder) -> T) -> T {
        self.recordings += 1;
        self.bind_groups.retain(|_, kept| kept.last_use + RECORDINGS_KEPT > self.recordings);
        let recorded = record(&mut Recorder { device: self.device.clone(), encoder, uploader: self });
        self.belt.finish_and_recall_on_submit(encoder);
        recorded
    }
}

pub(crate) struct Recorder<'a> {
    pub device: wgpu::Device,
    pub encoder: &'a mut wgpu::CommandEncoder,
    uploader: &'a mut Uploader,
}

impl Recorder<'_> {
    /// Puts `items` at the start of `buffer`.
    pub fn write<T: bytemuck::Pod>(&mut self, buffer: &wgpu::Buffer, items: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        if bytes.len() > LARGEST_STAGED {
            let staging = super::buffer_with(&self.device, "large upload", bytes, wgpu::BufferUsages::COPY_SRC);
            return self.encoder.copy_buffer_to_buffer(&staging, 0, buffer, 0, staging.size());
        }
        for (offset, piece) in (0..).step_by(STAGING_BYTES).zip(bytes.chunks(STAGING_BYTES)) {
            let size = wgpu::BufferSize::new(piece.len() as u64).expect("a chunk is not empty");
            self.uploader.belt.write_buffer(self.encoder, buffer, offset, size).copy_from_slice(piece);
        }
    }

    /// The bind group of `buffers`. `make` is called only when they are not the last ones with this purpose and
    /// this first buffer.
    pub fn bind<'b, const N: usize>(
        &mut self,
        purpose: &'static str,
        buffers: [&'b wgpu::Buffer; N],
        make: impl FnOnce(&wgpu::Device, [wgpu::BufferBinding<'b>; N]) -> wgpu::BindGroup,
    ) -> wgpu::BindGroup {
        self.bind_with_views(purpose, buffers, &[], make)
    }

    /// The same for a bind group that has textures too.
    pub fn bind_with_views<'b, const N: usize>(
        &mut self,
        purpose: &'static str,
        buffers: [&'b wgpu::Buffer; N],
        views: &[&wgpu::TextureView],
        make: impl FnOnce(&wgpu::Device, [wgpu::BufferBinding<'b>; N]) -> wgpu::BindGroup,
    ) -> wgpu::BindGroup {
        let is_same =
            |kept: &KeptBindGroup| kept.buffers.iter().eq(buffers) && kept.views.iter().eq(views.iter().copied());
        let Uploader { device, bind_groups, recordings, .. } = &mut *self.uploader;
        let key = (purpose, buffers[0].clone());
        if let Some(kept) = bind_groups.get_mut(&key).filter(|kept| is_same(kept)) {
            kept.last_use = *recordings;
            return kept.group.clone();
        }
        super::count_creation();
        let group = make(device, buffers.map(wgpu::Buffer::as_entire_buffer_binding));
        let buffers = buffers.into_iter().cloned().collect();
        let views = views.iter().copied().cloned().collect();
        bind_groups.insert(key, KeptBindGroup { buffers, views, group: group.clone(), last_use: *recordings });
        group
    }

    /// Starts a compute pass.
    pub fn compute(&mut self, label: &str) -> wgpu::ComputePass<'_> {
        self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None })
    }
}
