//! The pool of terrain chunks on the GPU, and the passes that fill its slots.
//!
//! Every slot has room for the worst terrain, so there is no allocator and nothing can overflow.

use std::collections::VecDeque;

use bytemuck::Zeroable;
use glam::{I64Vec2, IVec4};
use wgpu::BufferUsages;

use super::{Generator, Shape, heights::job};
use crate::{
    error::{Error, Result},
    gpu::{self, PipelineCache, PipelineKey, Readback},
    recipe::Style,
    shaders::{
        generate::{mesh, scatter, surface},
        shared::chunk::*,
    },
    space::UNITS_PER_METRE,
    stream::{ChunkKey, Grid, Request, Summary},
    world::World,
};

/// One buffer for each kind of data, with a slot for each chunk.
pub(crate) struct Slots {
    pub samples: wgpu::Buffer,
    /// Blocks' cells, or the smooth surface's corners.
    pub cells: wgpu::Buffer,
    pub items: wgpu::Buffer,
    pub headers: wgpu::Buffer,
    pub props: wgpu::Buffer,
    paint: wgpu::Buffer,
    count: usize,
}

impl Slots {
    fn new(device: &wgpu::Device, shape: Shape, props: bool, count: usize) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let [samples, cells, items, headers, paint, props] = shape
            .slot_bytes(props)
            .map(|bytes| gpu::buffer(device, "chunk pool", (bytes * count as u64).max(16), usage));
        Self { samples, cells, items, headers, paint, props, count }
    }

    fn buffers(&self) -> [&wgpu::Buffer; 6] {
        [&self.samples, &self.cells, &self.items, &self.headers, &self.paint, &self.props]
    }
}

/// Generates terrain chunks into slots.
pub(crate) struct ChunkPool {
    device: wgpu::Device,
    pub generator: Generator,
    pub world: World,
    pub shape: Shape,
    pub ground: Ground,
    pub slots: Slots,
    /// Whether chunks get trees and rocks.
    pub props: bool,
    pipelines: PipelineCache<ChunkKernel>,
    reports: VecDeque<(Vec<ChunkKey>, Readback)>,
}

impl ChunkPool {
    pub fn new(device: &wgpu::Device, world: &World, style: Style) -> Self {
        let shape = Shape::of(world, style);
        Self {
            device: device.clone(),
            generator: Generator::new(device, world),
            world: world.clone(),
            shape,
            ground: shape.ground(world),
            slots: Slots::new(device, shape, false, 1),
            props: false,
            pipelines: PipelineCache::new(device),
            reports: VecDeque::new(),
        }
    }

    /// Forgets every chunk. Keeps the pipelines, and the buffers if they still suit.
    pub fn reset(&mut self, world: &World, style: Style, props: bool, slot_limit: usize) {
        if !world.is(&self.world) {
            self.generator.set_world(world);
        }
        let shape = Shape::of(world, style);
        if (shape, props) != (self.shape, self.props) || self.slots.count > slot_limit {
            self.slots = Slots::new(&self.device, shape, props, 1);
        }
        (self.world, self.shape, self.ground) = (world.clone(), shape, shape.ground(world));
        self.props = props;
        self.reports.clear();
    }

    /// Starts compiling what [`Self::generate`] needs, and says whether it is all ready.
    pub fn compile(&mut self) -> bool {
        let smooth = self.shape == Shape::Patches;
        let kernels =
            [ChunkKernel::Items(self.shape)].into_iter().chain(self.props.then_some(ChunkKernel::Props { smooth }));
        self.pipelines.start(kernels) & self.generator.compile_for_chunks(smooth)
    }

    pub fn grid(&self) -> Grid {
        self.shape.grid(&self.world)
    }

    pub fn reserved_bytes(&self) -> u64 {
        self.slots.buffers().iter().map(|buffer| buffer.size()).sum()
    }

    /// Makes room for `count` slots, keeping what the others hold.
    pub fn reserve(&mut self, encoder: &mut wgpu::CommandEncoder, count: usize, limit: usize) {
        if count > self.slots.count {
            let grown =
                Slots::new(&self.device, self.shape, self.props, (count * 3 / 2).max(256).min(limit).max(count));
            for (old, new) in self.slots.buffers().into_iter().zip(grown.buffers()) {
                encoder.copy_buffer_to_buffer(old, 0, new, 0, old.size());
            }
            self.slots = grown;
        }
    }

    /// Records the work from the seed to drawable items. Parents must come no later than their children.
    pub fn generate(&mut self, encoder: &mut wgpu::CommandEncoder, requests: &[Request]) {
        if requests.is_empty() {
            return;
        }
        let (field, smooth) = (self.world.field(), self.shape == Shape::Patches);
        let height_job = |request: &Request| {
            let step = (UNITS_PER_METRE as u32) << request.key.level;
            // A coarse block is sampled at its middle; the smooth surface at its corners.
            let centring = if smooth { 0 } else { (step - UNITS_PER_METRE as u32) / 2 };
            let origin = request.key.first_column() * UNITS_PER_METRE as i64 + i64::from(centring) - i64::from(step);
            let detail = if request.key.level == 0 { field.full_detail } else { field.detail_at(step) };
            job(origin, [SAMPLE_STRIDE; 2], step, detail, request.slot * SAMPLES_PER_SLOT, SAMPLE_STRIDE)
        };
        let height_jobs: Vec<_> = requests.iter().map(height_job).collect();
        self.generator.generate_chunks(encoder, &height_jobs, &self.slots.samples, smooth.then_some(&self.slots.paint));

        let size = self.grid().size;
        let jobs: Vec<ChunkJob> = requests.iter().map(|request| chunk_job(request, size)).collect();
        let device = &self.device;
        let jobs = gpu::buffer_with(device, "chunk jobs", &jobs, BufferUsages::STORAGE);
        let ground = gpu::buffer_with(device, "ground", &[self.ground], BufferUsages::UNIFORM);
        let report_bytes = (requests.len() * size_of::<ChunkReport>()) as u64;
        let reports =
            gpu::buffer(device, "chunk reports", report_bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("mesh"), timestamp_writes: None });
        pass.set_pipeline(self.pipelines.get(ChunkKernel::Items(self.shape)));
        let Slots { samples, cells, items, headers, paint, .. } = &self.slots;
        let [ground, jobs, samples, cells, items, headers, paint, written] =
            [&ground, &jobs, samples, cells, items, headers, paint, &reports]
                .map(wgpu::Buffer::as_entire_buffer_binding);
        let scatter_bindings = field.scatter.filter(|_| self.props).map(|scatter| {
            let scatter = gpu::buffer_with(device, "scatter", &[scatter], BufferUsages::UNIFORM);
            let [ground, jobs, samples, headers] = [&ground, &jobs, &samples, &headers].map(Clone::clone);
            let [scatter, props] = [&scatter, &self.slots.props].map(wgpu::Buffer::as_entire_buffer_binding);
            scatter::bind_groups::BindGroup0::from_bindings(
                device,
                scatter::bind_groups::BindGroupLayout0 { ground, scatter, jobs, samples, props, headers },
            )
        });
        if smooth {
            let bindings = surface::bind_groups::BindGroupLayout0 {
                ground,
                jobs,
                samples,
                corners: cells,
                items,
                headers,
                reports: written,
                paint,
            };
            surface::bind_groups::BindGroup0::from_bindings(device, bindings).set(&mut pass);
        } else {
            let bindings =
                mesh::bind_groups::BindGroupLayout0 { ground, jobs, samples, cells, items, headers, reports: written };
            mesh::bind_groups::BindGroup0::from_bindings(device, bindings).set(&mut pass);
        }
        pass.dispatch_workgroups(requests.len() as u32, 1, 1);
        if let Some(bindings) = scatter_bindings {
            pass.set_pipeline(self.pipelines.get(ChunkKernel::Props { smooth }));
            bindings.set(&mut pass);
            pass.dispatch_workgroups(requests.len() as u32, 1, 1);
        }
        drop(pass);
        self.reports.push_back((
            requests.iter().map(|request| request.key).collect(),
            Readback::of(device, encoder, &reports, report_bytes),
        ));
    }

    /// What the GPU has said of earlier chunks since the last call. It never waits.
    pub fn take_summaries(&mut self) -> Result<Vec<(ChunkKey, Summary)>> {
        let mut summaries = Vec::new();
        while let Some((keys, readback)) = self.reports.pop_front_if(|(_, readback)| readback.has_arrived()) {
            for (key, report) in keys.into_iter().zip(readback.read(<[ChunkReport]>::to_vec)?) {
                if report.done == 0 {
                    return Err(Error::dropped_work());
                }
                summaries
                    .push((key, Summary { heights: [report.low, report.high].map(f64::from), items: report.count }));
            }
        }
        Ok(summaries)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ChunkKernel {
    Items(Shape),
    Props { smooth: bool },
}

impl PipelineKey for ChunkKernel {
    type Pipeline = wgpu::ComputePipeline;

    fn compile(&self, device: &wgpu::Device) -> Self::Pipeline {
        let (source, layout, constants) = match *self {
            Self::Props { smooth } => (
                scatter::SOURCE,
                scatter::create_pipeline_layout(device),
                scatter::OverrideConstants { SMOOTH: smooth }.constants(),
            ),
            Self::Items(Shape::Patches) => (surface::SOURCE, surface::create_pipeline_layout(device), Vec::new()),
            Self::Items(shape) => (
                mesh::SOURCE,
                mesh::create_pipeline_layout(device),
                mesh::OverrideConstants { SHAPE: shape as u32 }.constants(),
            ),
        };
        gpu::compute_pipeline(device, &(gpu::shader_module(device, "chunks", source), layout), "main", &constants)
    }
}

fn chunk_job(request: &Request, size: Option<[u32; 2]>) -> ChunkJob {
    let ChunkKey { level, place } = request.key;
    let (before, beyond) = (I64Vec2::NEG_ONE, I64Vec2::splat(SAMPLE_STRIDE.into()));
    let cell_at =
        |column: I64Vec2| ((column - request.key.first_column() + (1 << level) - 1) >> level).clamp(before, beyond);
    let [first, end] = size.map_or([before, beyond], |size| [I64Vec2::ZERO, size.map(i64::from).into()].map(cell_at));
    let inside = IVec4::from((first.as_ivec2(), end.as_ivec2()));
    ChunkJob { inside, place, slot: request.slot, parent_slot: request.parent_slot, level, ..ChunkJob::zeroed() }
}
