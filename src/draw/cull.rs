//! Runs `shaders/draw/cull.wgsl`, which turns a view's chunks into one list of visible items.

use std::collections::HashMap;

use wgpu::BufferUsages;

use crate::{
    generate::Shape,
    gpu::{self, Scratch},
    shaders::draw::cull::{self, CULL_THREADS, Culling, MAX_DIRECTIONS, Marks, RINGS, Totals, bind_groups},
};

/// A view's visible items, and the indirect arguments that draw them.
pub(super) struct List {
    pub items: Scratch,
    pub totals: wgpu::Buffer,
    marks: Scratch,
}

impl List {
    pub fn new(device: &wgpu::Device) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::UNIFORM | BufferUsages::COPY_SRC;
        Self {
            items: Scratch::new(device, "visible items", BufferUsages::STORAGE),
            totals: gpu::buffer(device, "visible totals", size_of::<Totals>() as u64, usage),
            marks: Scratch::new(device, "visible marks", BufferUsages::STORAGE),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.items.buffer.size() + self.totals.size() + self.marks.buffer.size()
    }

    /// The part of the totals that the vertex stage reads.
    pub fn visible(&self) -> wgpu::BufferBinding<'_> {
        wgpu::BufferBinding {
            buffer: &self.totals,
            offset: 0,
            size: wgpu::BufferSize::new(std::mem::offset_of!(Totals, draws) as u64),
        }
    }
}

/// What a list is chosen from.
pub(super) struct Candidates<'a> {
    pub shape: Shape,
    pub terrain: &'a wgpu::Buffer,
    pub draws: &'a wgpu::Buffer,
    pub headers: &'a wgpu::Buffer,
    pub items: &'a wgpu::Buffer,
    pub samples: &'a wgpu::Buffer,
    /// The most that can be visible.
    pub count: u64,
    /// Whether these chunks make the horizon, or are tested against the last one made.
    pub occludes: bool,
}

pub(super) struct Culler {
    pipelines: HashMap<(Shape, &'static str), wgpu::ComputePipeline>,
    horizon: wgpu::Buffer,
}

impl Culler {
    pub fn new(device: &wgpu::Device) -> Self {
        let bytes = u64::from(MAX_DIRECTIONS * RINGS * 4).min(gpu::max_storage_bytes(device));
        Self {
            pipelines: HashMap::new(),
            horizon: gpu::buffer(device, "horizon", bytes, BufferUsages::STORAGE | BufferUsages::COPY_DST),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.horizon.size()
    }

    /// The horizon's directions that there is room for, nearest to `wanted`.
    pub fn directions(&self, wanted: f64) -> u32 {
        let room = self.horizon.size() as u32 / (RINGS * 4) / CULL_THREADS * CULL_THREADS;
        (wanted.min(MAX_DIRECTIONS.into()) as u32).next_multiple_of(CULL_THREADS).min(room)
    }

    pub fn record(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        mut culling: Culling,
        from: &Candidates,
        list: &mut List,
    ) {
        culling.capacity = (list.items.fit(device, from.count * 8).size() / 8) as u32;
        list.marks.fit(device, u64::from(culling.draws * CULL_THREADS) * size_of::<Marks>() as u64);
        let mut steps = vec![("mark", culling.draws), ("place", 1), ("gather", culling.draws)];
        if from.occludes && culling.directions > 0 {
            encoder.clear_buffer(&self.horizon, 0, Some((culling.directions * RINGS * 4).into()));
            steps.splice(0..0, [("occlude", culling.draws), ("spread", culling.directions / CULL_THREADS)]);
        }
        let uniform = gpu::buffer_with(device, "culling", &[culling], BufferUsages::UNIFORM);
        let buffers = [
            &uniform,
            from.headers,
            from.items,
            from.samples,
            &self.horizon,
            &list.marks.buffer,
            &list.totals,
            &list.items.buffer,
        ];
        let [culling, headers, items, samples, horizon, marks, totals, list] =
            buffers.map(wgpu::Buffer::as_entire_buffer_binding);
        let [terrain, draws] = [from.terrain, from.draws].map(wgpu::Buffer::as_entire_buffer_binding);

        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("cull"), timestamp_writes: None });
        bind_groups::BindGroup0::from_bindings(
            device,
            bind_groups::BindGroupLayout0 { culling, headers, items, samples, horizon, marks, totals, list },
        )
        .set(&mut pass);
        bind_groups::BindGroup1::from_bindings(device, bind_groups::BindGroupLayout1 { terrain, draws }).set(&mut pass);
        for (entry, workgroups) in steps {
            pass.set_pipeline(self.pipelines.entry((from.shape, entry)).or_insert_with(|| {
                let shader = (gpu::shader_module(device, "cull", cull::SOURCE), cull::create_pipeline_layout(device));
                gpu::compute_pipeline(
                    device,
                    &shader,
                    entry,
                    &cull::OverrideConstants { SHAPE: from.shape as u32 }.constants(),
                )
            }));
            pass.dispatch_workgroups(workgroups, 1, 1);
        }
    }
}
