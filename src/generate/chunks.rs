//! The pool of terrain chunks on the GPU, and the passes that fill its slots.

use std::collections::VecDeque;

use bytemuck::Zeroable;
use glam::{I64Vec2, IVec4};

use super::{
    ChunkPlans, Shape, SlotRoom,
    edit_pass::cover_words,
    kernel::Extra,
    order::{Mixes, Placed, Purpose, StageOutput},
    slots::Slots,
    stage_passes::StagePasses,
    tiles::{Bakery, TileBaker},
};
use crate::{
    error::{Error, Result},
    gpu::{self, PipelineCache, PipelineKey, Readback, Recorder, Scratch},
    recipe::Style,
    shaders::{
        draw::ribbons::Ribbon,
        generate::{mesh, scatter, surface, waters},
        shared::chunk::*,
    },
    space::Grid,
    stream::{ChunkLayout, Request, Summary},
    world::World,
};

/// The fewest reports that a read-back has room for, so that most can be used again.
const LEAST_REPORTS: usize = 1024;

/// Generates terrain chunks into slots.
pub(crate) struct ChunkPool {
    device: wgpu::Device,
    pub stages: StagePasses,
    pub room: SlotRoom,
    pub ground: Ground,
    pub slots: Slots,
    /// The rivers of each slot's chunk.
    pub ribbons: Vec<Vec<Ribbon>>,
    pipelines: PipelineCache<ChunkKernel>,
    ground_uniform: wgpu::Buffer,
    scatter_uniform: wgpu::Buffer,
    baker: TileBaker,
    jobs: Scratch,
    /// A word for each sample of each job.
    mixes: Scratch,
    covers: Scratch,
    reports: Scratch,
    /// The reports that are on their way back, the oldest first.
    returning: VecDeque<(Vec<Request>, Readback)>,
    spare_readbacks: Vec<Readback>,
}

impl ChunkPool {
    pub fn new(device: &wgpu::Device, world: &World, style: Style) -> Self {
        let room = SlotRoom::new(world, style, false);
        Self {
            device: device.clone(),
            stages: StagePasses::new(device, world),
            room,
            ground: room.shape.ground(world),
            slots: Slots::new(device, room, 1),
            baker: TileBaker::new(device),
            mixes: Scratch::new(device, "chunk pool: mixes"),
            covers: Scratch::new(device, "chunk pool: covers"),
            ribbons: Vec::new(),
            pipelines: PipelineCache::new(device),
            ground_uniform: gpu::uniform::<Ground>(device, "chunk pool: ground"),
            scatter_uniform: gpu::uniform::<scatter::Scatter>(device, "chunk pool: scatter"),
            jobs: Scratch::new(device, "chunk pool: jobs"),
            reports: Scratch::new(device, "chunk pool: reports"),
            returning: VecDeque::new(),
            spare_readbacks: Vec::new(),
        }
    }

    pub fn world(&self) -> &World {
        self.stages.world()
    }

    /// Changes the world that chunks are made of. Those that it holds stay as they are.
    pub fn set_world(&mut self, world: &World) {
        self.stages.set_world(&self.device, world);
        self.ground = self.room.shape.ground(world);
    }

    /// Forgets every chunk. Keeps the pipelines, and the buffers if they still suit.
    pub fn reset(&mut self, world: &World, room: SlotRoom, slot_limit: usize) {
        if room != self.room || self.slots.count > slot_limit {
            self.slots = Slots::new(&self.device, room, 1);
        }
        self.ribbons.clear();
        self.room = room;
        self.set_world(world);
    }

    /// Starts compiling what [`Self::generate`] needs, and says whether it is all ready.
    pub fn compile(&mut self) -> bool {
        let has_baker = self.room.tile_cells() == 0 || self.baker.compile(self.stages.world());
        has_baker & self.pipelines.start(self.kernels()) & self.stages.compile_for_chunks(self.extra())
    }

    /// What makes a chunk's items from its samples, in order.
    fn kernels(&self) -> Vec<ChunkKernel> {
        let smooth = self.room.shape == Shape::Patches;
        let biomes = self.world().climate().is_some();
        let items = ChunkKernel::Items { shape: self.room.shape, biomes: biomes && !smooth };
        let covers = self.world().stages().covering_edits().is_some();
        let props = self.room.props.then_some(ChunkKernel::Props { smooth, biomes, covers });
        [Some(items), props, self.room.waters.then_some(ChunkKernel::Waters { smooth })].into_iter().flatten().collect()
    }

    /// The smooth surface's tiles need more than each sample's layer.
    fn extra(&self) -> Extra {
        if self.room.shape == Shape::Patches { Extra::Paint } else { Extra::None }
    }

    pub fn layout(&self) -> ChunkLayout {
        self.room.shape.layout(self.world())
    }

    pub fn reserved_bytes(&self) -> u64 {
        self.slots.bytes()
    }

    /// Makes room for `count` slots, keeping what the others hold.
    pub fn reserve(&mut self, encoder: &mut wgpu::CommandEncoder, count: usize, limit: usize) {
        if count > self.slots.count {
            self.slots = self.slots.grown(&self.device, encoder, self.room, [count, limit]);
        }
    }

    /// Plans what some chunks need on all cores, and waits.
    pub fn plan(&self, requests: &[Request]) -> ChunkPlans {
        ChunkPlans::make(self.world(), self.room, requests.iter().map(|request| request.key))
    }

    /// Records the work from the seed to drawable items. Parents must come no later than their children.
    pub fn generate(&mut self, recorder: &mut Recorder, requests: &[Request], plans: &ChunkPlans) {
        if requests.is_empty() {
            return;
        }
        self.stages.upload_constants(recorder);
        self.record_samples(recorder, requests, plans);
        if self.room.tile_cells() > 0 {
            let bakery = &mut Bakery { room: self.room, slots: &self.slots, stages: &mut self.stages, plans };
            self.baker.bake(recorder, bakery, requests);
        }
        self.keep_ribbons(requests, plans);

        let size = self.layout().size;
        self.jobs.write(
            recorder,
            &(0..).zip(requests).map(|(number, request)| chunk_job(number, request, size)).collect::<Vec<_>>(),
        );
        recorder.write(&self.ground_uniform, &[self.ground]);
        let report_bytes = (requests.len().max(LEAST_REPORTS) * size_of::<ChunkReport>()) as u64;
        // A report that is still 0 when it comes back shows that the work was lost.
        recorder.encoder.clear_buffer(self.reports.grow(&self.device, report_bytes), 0, Some(report_bytes));
        if let Some(scatter) = self.world().field().scatter.as_ref().filter(|_| self.room.props) {
            recorder.write(&self.scatter_uniform, std::slice::from_ref(&*scatter.constants));
        }
        let with_bindings = |kernel| match kernel {
            ChunkKernel::Items { .. } => (kernel, self.item_bindings(recorder)),
            ChunkKernel::Props { .. } => (kernel, self.prop_bindings(recorder)),
            ChunkKernel::Waters { .. } => (kernel, self.water_bindings(recorder)),
        };
        let steps: Vec<_> = self.kernels().into_iter().map(with_bindings).collect();
        let mut pass = recorder.compute("mesh");
        for (kernel, bindings) in steps {
            pass.set_pipeline(self.pipelines.get(kernel));
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(requests.len() as u32, 1, 1);
        }
        drop(pass);

        let spare = self.spare_readbacks.pop().filter(|spare| spare.buffer.size() >= report_bytes);
        let readback = spare.unwrap_or_else(|| Readback::new(&self.device, report_bytes));
        self.returning.push_back((requests.into(), readback.copy(recorder.encoder, &self.reports.buffer)));
    }

    fn record_samples(&mut self, recorder: &mut Recorder, requests: &[Request], plans: &ChunkPlans) {
        let grids: Vec<Grid> = requests.iter().map(|request| self.room.shape.sample_grid(request.key)).collect();
        let place = |(&grid, request): (&Grid, &Request)| {
            Placed::for_chunk(self.world(), grid, request.slot * SAMPLES_PER_SLOT)
        };
        let placed: Vec<Placed> = grids.iter().zip(requests).map(place).collect();
        let mut mixes = Mixes::default();
        if let Some(climate) = self.stages.world().climate() {
            mixes = plans.mixes(climate, &grids);
            self.mixes.write(recorder, &mixes.words(&grids));
        }
        if let Some(edits) = self.stages.world().stages().covering_edits().filter(|_| self.room.props) {
            self.covers.write(recorder, &cover_words(edits, &grids));
        }
        let extra = self.extra();
        let extras = (extra == Extra::Paint).then_some(&self.slots.paint);
        let waters = self.room.waters.then_some(&self.slots.waters);
        let output = StageOutput {
            purpose: Purpose::Chunks,
            samples: &self.slots.samples,
            extra,
            extras,
            waters,
            has_layers: true,
        };
        self.stages.record(recorder, &placed, &output, &plans.planner(mixes));
    }

    fn keep_ribbons(&mut self, requests: &[Request], plans: &ChunkPlans) {
        let world = self.stages.world();
        self.ribbons.resize(if self.room.waters { self.slots.count } else { 0 }, Vec::new());
        let Some(drainage) = world.drainage() else { return };
        for &Request { key, slot, .. } in requests {
            self.ribbons[slot as usize] =
                plans.0[&self.room.shape.sample_grid(key)].ribbons(world, drainage, self.room.shape, key);
        }
    }

    fn water_bindings(&self, recorder: &mut Recorder) -> wgpu::BindGroup {
        let Slots { samples, waters, water_corners, water_items, headers, .. } = &self.slots;
        let buffers = [
            &self.ground_uniform,
            &self.jobs.buffer,
            samples,
            waters,
            water_corners,
            water_items,
            headers,
            &self.reports.buffer,
        ];
        recorder.bind(
            "waters",
            buffers,
            |device, [ground, jobs, samples, waters, water_corners, items, headers, reports]| {
                use crate::shaders::generate::waters::bind_groups::{BindGroup0, BindGroupLayout0};
                let layout = BindGroupLayout0 { ground, jobs, samples, waters, water_corners, items, headers, reports };
                BindGroup0::from_bindings(device, layout).inner().clone()
            },
        )
    }

    fn item_bindings(&self, recorder: &mut Recorder) -> wgpu::BindGroup {
        let Slots { samples, cells, items, headers, .. } = &self.slots;
        let buffers = [
            &self.ground_uniform,
            &self.jobs.buffer,
            samples,
            cells,
            items,
            headers,
            &self.reports.buffer,
            &self.mixes.buffer,
        ];
        // Each shape has slots of its own, so one's bind group is never taken for another's.
        recorder.bind("items", buffers, |device, [ground, jobs, samples, cells, items, headers, reports, mixes]| {
            if self.room.shape == Shape::Patches {
                use surface::bind_groups::{BindGroup0, BindGroupLayout0};
                let layout = BindGroupLayout0 { ground, jobs, samples, corners: cells, items, headers, reports };
                BindGroup0::from_bindings(device, layout).inner().clone()
            } else {
                use mesh::bind_groups::{BindGroup0, BindGroupLayout0};
                let layout = BindGroupLayout0 { ground, jobs, samples, cells, items, headers, reports, mixes };
                BindGroup0::from_bindings(device, layout).inner().clone()
            }
        })
    }

    fn prop_bindings(&self, recorder: &mut Recorder) -> wgpu::BindGroup {
        let Slots { samples, props, headers, .. } = &self.slots;
        let buffers = [
            &self.ground_uniform,
            &self.scatter_uniform,
            &self.jobs.buffer,
            samples,
            props,
            headers,
            &self.mixes.buffer,
            &self.covers.buffer,
        ];
        recorder.bind("scatter", buffers, |device, [ground, scatter, jobs, samples, props, headers, mixes, covers]| {
            let layout = scatter::bind_groups::BindGroupLayout0 {
                ground,
                scatter,
                jobs,
                samples,
                props,
                headers,
                mixes,
                covers,
            };
            scatter::bind_groups::BindGroup0::from_bindings(device, layout).inner().clone()
        })
    }

    /// What the GPU has said of earlier requests since the last call. It never waits.
    pub fn take_summaries(&mut self) -> Result<Vec<(Request, Summary)>> {
        self.take_summaries_while(Readback::has_arrived)
    }

    /// The same for every request, once the GPU has finished. Another thread's poll may still hold their callbacks.
    pub fn take_all_summaries(&mut self) -> Result<Vec<(Request, Summary)>> {
        self.take_summaries_while(|_| true)
    }

    fn take_summaries_while(&mut self, is_due: fn(&Readback) -> bool) -> Result<Vec<(Request, Summary)>> {
        let mut summaries = Vec::new();
        while let Some((requests, readback)) = self.returning.pop_front_if(|(_, readback)| is_due(readback)) {
            let reports = readback.read(|reports: &[ChunkReport]| reports[..requests.len()].to_vec())?;
            self.spare_readbacks.push(readback);
            for (request, report) in requests.into_iter().zip(reports) {
                if report.done == 0 {
                    return Err(Error::dropped_work());
                }
                let heights = [report.low, report.high].map(f64::from);
                summaries.push((request, Summary { heights, items: report.count, waters: report.waters }));
            }
        }
        Ok(summaries)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ChunkKernel {
    Items { shape: Shape, biomes: bool },
    Props { smooth: bool, biomes: bool, covers: bool },
    Waters { smooth: bool },
}

impl PipelineKey for ChunkKernel {
    type Pipeline = wgpu::ComputePipeline;

    fn compile(&self, device: &wgpu::Device) -> Self::Pipeline {
        let (source, layout, constants) = match *self {
            Self::Props { smooth, biomes, covers } => (
                scatter::SOURCE,
                scatter::create_pipeline_layout(device),
                scatter::OverrideConstants { SMOOTH: smooth, BIOMES: biomes, COVERS: covers }.constants(),
            ),
            Self::Waters { smooth } => (
                waters::SOURCE,
                waters::create_pipeline_layout(device),
                waters::OverrideConstants { SMOOTH: smooth }.constants(),
            ),
            Self::Items { shape: Shape::Patches, .. } => {
                (surface::SOURCE, surface::create_pipeline_layout(device), Vec::new())
            }
            Self::Items { shape, biomes } => (
                mesh::SOURCE,
                mesh::create_pipeline_layout(device),
                mesh::OverrideConstants { SHAPE: shape as u32, BIOMES: biomes }.constants(),
            ),
        };
        gpu::compute_pipeline(device, &(gpu::shader_module(device, "chunks", source), layout), "main", &constants)
    }
}

fn chunk_job(number: u32, request: &Request, size: Option<[u32; 2]>) -> ChunkJob {
    let level = request.key.level;
    let place = request.key.place;
    let before = I64Vec2::NEG_ONE;
    let beyond = I64Vec2::splat(SAMPLE_STRIDE.into());
    let cell_at =
        |column: I64Vec2| ((column - request.key.first_column() + (1 << level) - 1) >> level).clamp(before, beyond);
    let [first, end] = size.map_or([before, beyond], |size| [I64Vec2::ZERO, size.map(i64::from).into()].map(cell_at));
    let inside = IVec4::from((first.as_ivec2(), end.as_ivec2()));
    ChunkJob {
        inside,
        place,
        slot: request.slot,
        parent_slot: request.ancestors[0],
        level,
        number,
        ..ChunkJob::zeroed()
    }
}
