//! Runs `shaders/draw/cull.wgsl`, which turns a vantage's chunks into one list of visible items.

use wgpu::BufferUsages;

use crate::{
    generate::{ChunkPool, Shape},
    gpu::{self, PipelineCache, PipelineKey, Recorder, Scratch},
    shaders::{
        draw::cull::{
            self, CULL_THREADS, LIST_GROUND, LIST_MESHES, LIST_PICTURES, LIST_STILL_WATERS, LIST_WATERS, Marks, Totals,
            bind_groups,
        },
        shared::{
            culling::Culling,
            horizon::{MAX_DIRECTIONS, RINGS},
            plants::Flora,
            props::PROPS_PER_SLOT,
            terrain::Draw,
        },
    },
};

/// A vantage's visible items, and the indirect arguments that draw them.
pub(super) struct List {
    pub items: Scratch,
    pub totals: wgpu::Buffer,
    /// The table of the chunks that the items come from.
    pub draws: Scratch,
    marks: Scratch,
    culling: wgpu::Buffer,
}

impl List {
    pub fn new(device: &wgpu::Device) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::UNIFORM | BufferUsages::COPY_SRC;
        Self {
            items: Scratch::new(device, "list: items"),
            totals: gpu::buffer(device, "list: totals", size_of::<Totals>() as u64, usage),
            draws: Scratch::new(device, "list: chunks"),
            marks: Scratch::new(device, "list: marks"),
            culling: gpu::uniform::<Culling>(device, "list: culling"),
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

/// How an instance's items become triangles.
#[derive(Clone)]
pub(super) struct Batch {
    pub indices: wgpu::Buffer,
    pub items: u32,
    pub quads_per_item: u32,
}

/// Which of the chunks' items are listed. The ground makes the horizon, and the others are tested against the last made.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Items {
    Ground = LIST_GROUND as isize,
    /// Plants and rocks that are far, and near.
    Pictures = LIST_PICTURES as isize,
    Meshes = LIST_MESHES as isize,
    Waters = LIST_WATERS as isize,
    StillWaters = LIST_STILL_WATERS as isize,
}

impl Items {
    /// The lists that a pool's lakes and rivers are drawn from.
    pub fn of_water(pool: &ChunkPool) -> &'static [Self] {
        match (pool.room.waters, pool.room.shape) {
            (false, _) => &[],
            (true, Shape::Patches) => &[Self::Waters, Self::StillWaters],
            (true, _) => &[Self::Waters],
        }
    }
}

/// What a list is chosen from.
pub(super) struct Candidates<'a> {
    pub pool: &'a ChunkPool,
    pub items: Items,
    pub terrain: &'a wgpu::Buffer,
    /// That of the world's plants, if it has any.
    pub flora: Option<&'a wgpu::Buffer>,
    pub draws: &'a [Draw],
    pub batch: &'a Batch,
    /// The most that can be visible.
    pub count: u64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct CullKernel {
    shape: Shape,
    items: Items,
    entry: &'static str,
}

impl PipelineKey for CullKernel {
    type Pipeline = wgpu::ComputePipeline;

    fn compile(&self, device: &wgpu::Device) -> Self::Pipeline {
        let shader = (gpu::shader_module(device, "cull", cull::SOURCE), cull::create_pipeline_layout(device));
        let constants = cull::OverrideConstants { SHAPE: self.shape as u32, LIST: self.items as u32 }.constants();
        gpu::compute_pipeline(device, &shader, self.entry, &constants)
    }
}

/// The entry points that build the horizon, and those that make a list.
const HORIZON_STEPS: [&str; 2] = ["occlude", "spread"];
const LIST_STEPS: [&str; 3] = ["mark", "place", "gather"];

pub(super) struct Culler {
    pipelines: PipelineCache<CullKernel>,
    horizon: wgpu::Buffer,
    no_flora: wgpu::Buffer,
}

impl Culler {
    pub fn new(device: &wgpu::Device) -> Self {
        let bytes = u64::from(MAX_DIRECTIONS * RINGS * 4).min(gpu::max_storage_bytes(device));
        Self {
            pipelines: PipelineCache::new(device),
            no_flora: gpu::uniform::<Flora>(device, "cull: no flora"),
            horizon: gpu::buffer(device, "horizon", bytes, BufferUsages::STORAGE | BufferUsages::COPY_DST),
        }
    }

    /// Starts compiling what a pool's chunks are culled with, and says whether it is all ready.
    pub fn compile(&mut self, pool: &ChunkPool) -> bool {
        let kernel = |items: Items| move |entry| CullKernel { shape: pool.room.shape, items, entry };
        let of_ground = HORIZON_STEPS.into_iter().chain(LIST_STEPS).map(kernel(Items::Ground));
        let others = [Items::Pictures, Items::Meshes].iter().filter(|_| pool.room.props).chain(Items::of_water(pool));
        self.pipelines.start(of_ground.chain(others.flat_map(|&items| LIST_STEPS.map(kernel(items)))))
    }

    pub fn bytes(&self) -> u64 {
        self.horizon.size()
    }

    /// The horizon's directions that there is room for, nearest to `wanted`.
    pub fn directions(&self, wanted: f64) -> u32 {
        let room = self.horizon.size() as u32 / (RINGS * 4) / CULL_THREADS * CULL_THREADS;
        (wanted.min(MAX_DIRECTIONS.into()) as u32).next_multiple_of(CULL_THREADS).min(room)
    }

    pub fn record(&mut self, recorder: &mut Recorder, mut culling: Culling, from: &Candidates, list: &mut List) {
        let shape = from.pool.room.shape;
        let slots = &from.pool.slots;
        let items;
        (items, culling.items_per_slot) = match from.items {
            Items::Ground => (&slots.items, shape.items_per_slot()),
            Items::Pictures | Items::Meshes => (&slots.props, PROPS_PER_SLOT),
            Items::Waters | Items::StillWaters => (&slots.water_items, shape.water_items_per_slot()),
        };
        culling.draws = from.draws.len() as u32;
        culling.items_per_instance = from.batch.items;
        culling.indices_per_instance = from.batch.items * from.batch.quads_per_item * 6;
        culling.capacity = (list.items.fit(&recorder.device, from.count * 8).size() / 8) as u32;
        list.marks.fit(&recorder.device, u64::from(culling.draws * CULL_THREADS) * size_of::<Marks>() as u64);
        list.draws.write(recorder, from.draws);
        recorder.write(&list.culling, &[culling]);

        let mut steps = Vec::new();
        if from.items == Items::Ground && culling.directions > 0 {
            recorder.encoder.clear_buffer(&self.horizon, 0, Some((culling.directions * RINGS * 4).into()));
            steps.extend(HORIZON_STEPS.into_iter().zip([culling.draws, culling.directions / CULL_THREADS]));
        }
        steps.extend(LIST_STEPS.into_iter().zip([culling.draws, 1, culling.draws]));
        let buffers = [
            &list.culling,
            &slots.headers,
            items,
            &slots.samples,
            &self.horizon,
            &list.marks.buffer,
            &list.totals,
            &list.items.buffer,
        ];
        let lists = recorder.bind("cull", buffers, |device, bindings| {
            let [culling, headers, items, samples, horizon, marks, totals, list] = bindings;
            let layout =
                bind_groups::BindGroupLayout0 { culling, headers, items, samples, horizon, marks, totals, list };
            bind_groups::BindGroup0::from_bindings(device, layout).inner().clone()
        });
        let chunks = recorder.bind(
            "cull chunks",
            [&list.draws.buffer, from.terrain, from.flora.unwrap_or(&self.no_flora)],
            |device, [draws, terrain, flora]| {
                bind_groups::BindGroup1::from_bindings(device, bind_groups::BindGroupLayout1 { terrain, draws, flora })
                    .inner()
                    .clone()
            },
        );
        let mut pass = recorder.compute("cull");
        pass.set_bind_group(0, &lists, &[]);
        pass.set_bind_group(1, &chunks, &[]);
        for (entry, workgroups) in steps {
            pass.set_pipeline(self.pipelines.get(CullKernel { shape, items: from.items, entry }));
            pass.dispatch_workgroups(workgroups, 1, 1);
        }
    }
}
