//! The tiles of smooth chunks: their atlas, and the passes that bake them.

use bytemuck::Zeroable;
use glam::UVec2;
use wgpu::TextureUsages;

use super::{
    ChunkPlans, SlotRoom,
    edit_pass::cover_words,
    kernel::Extra,
    order::{Placed, Purpose, StageOutput},
    slots::Slots,
    stage_passes::StagePasses,
};
use crate::{
    gpu::{self, PipelineCache, PipelineKey, Recorder, Scratch},
    shaders::{
        draw::bake_tiles::{self, BAKE_THREADS, Baking, TileJob},
        shared::chunk::{CHUNK_CELLS, SAMPLE_STRIDE, SAMPLES_PER_SLOT},
    },
    stream::Request,
    world::World,
};

/// The samples in a row of a fine tile. They run from -1, and fill whole groups.
pub(super) const FINE_STRIDE: u32 = 2 * CHUNK_CELLS + 4;
/// The pictures of a tile, and the bytes of a texel.
const PICTURES: u32 = 3;
const TEXEL_BYTES: u32 = 4;
const WIDEST_ATLAS: u32 = 8192;
/// The most tiles that are baked together.
const BATCH: usize = 128;
/// The least width of a border between slopes, in Q16 metres per metre, where the layers have hard edges.
const HARD_SLOPE_BORDER: i32 = 4096;

pub(crate) struct Atlas {
    pub view: wgpu::TextureView,
    /// The tiles in a row.
    pub across: u32,
}

impl Atlas {
    pub(super) fn new(device: &wgpu::Device, room: SlotRoom, count: usize) -> Self {
        let side = room.tile_cells() + 1;
        let across = Self::across(device, room);
        let count = if room.tile_cells() == 0 { 1 } else { count as u32 };
        // Sides that are powers of two leave a place in a tile exact, so no picture depends on which slot a chunk has.
        let [width, height] =
            [across.min(count), count.div_ceil(across)].map(|tiles| (tiles * side).next_power_of_two());
        let size = [width, height, PICTURES];
        let usage = TextureUsages::STORAGE_BINDING
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC
            | TextureUsages::COPY_DST;
        let texture = gpu::texture(device, "chunk pool: tiles", size, wgpu::TextureFormat::Rgba8Unorm, 1, usage);
        Self { view: gpu::array_view(&texture), across }
    }

    fn across(device: &wgpu::Device, room: SlotRoom) -> u32 {
        (1 << device.limits().max_texture_dimension_2d.min(WIDEST_ATLAS).ilog2()) / (room.tile_cells() + 1)
    }

    pub(super) fn most_tiles(device: &wgpu::Device, room: SlotRoom) -> u32 {
        Self::across(device, room).pow(2)
    }

    pub(super) fn tile_bytes(room: SlotRoom) -> u64 {
        if room.tile_cells() == 0 { 0 } else { ((room.tile_cells() + 1).pow(2) * PICTURES * TEXEL_BYTES).into() }
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.view.texture().width(), self.view.texture().height())
    }

    pub(super) fn bytes(&self) -> u64 {
        u64::from(self.size().element_product()) * u64::from(PICTURES * TEXEL_BYTES)
    }

    pub(super) fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, larger: &Self) {
        let own = self.view.texture();
        encoder.copy_texture_to_texture(own.as_image_copy(), larger.view.texture().as_image_copy(), own.size());
    }
}

pub(super) struct TileBaker {
    pipelines: PipelineCache<BakeKernel>,
    uniform: wgpu::Buffer,
    jobs: Scratch,
    mixes: Scratch,
    covers: Scratch,
    /// What the stages make for fine tiles.
    samples: Scratch,
    paint: Scratch,
    waters: Scratch,
}

/// The chunks to bake, and what their samples were made with.
pub(super) struct Bakery<'a> {
    pub room: SlotRoom,
    pub slots: &'a Slots,
    pub stages: &'a mut StagePasses,
    pub plans: &'a ChunkPlans,
}

impl TileBaker {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            pipelines: PipelineCache::new(device),
            uniform: gpu::uniform::<Baking>(device, "tiles: baking"),
            jobs: Scratch::new(device, "tiles: jobs"),
            mixes: Scratch::new(device, "tiles: mixes"),
            covers: Scratch::new(device, "tiles: covers"),
            samples: Scratch::new(device, "tiles: samples"),
            paint: Scratch::new(device, "tiles: paint"),
            waters: Scratch::new(device, "tiles: waters"),
        }
    }

    pub fn compile(&mut self, world: &World) -> bool {
        self.pipelines.start([BakeKernel::of(world)])
    }

    /// The chunks' own samples, and their ancestors', must have been recorded.
    pub fn bake(&mut self, recorder: &mut Recorder, bakery: &mut Bakery, requests: &[Request]) {
        let fitting = gpu::max_storage_bytes(&recorder.device) / u64::from(FINE_STRIDE.pow(2) * 8);
        requests.chunks(BATCH.min(fitting as usize)).for_each(|batch| self.bake_batch(recorder, bakery, batch));
    }

    fn bake_batch(
        &mut self,
        recorder: &mut Recorder,
        Bakery { room, slots, stages, plans }: &mut Bakery,
        requests: &[Request],
    ) {
        let world = stages.world().clone();
        let recipe = world.recipe();
        let stride = if room.fine_tiles { FINE_STRIDE } else { SAMPLE_STRIDE };
        let grids: Vec<_> = requests.iter().filter_map(|request| room.grids(request.key).last()).collect();
        if room.fine_tiles {
            let place = |(number, &grid)| Placed::for_chunk(&world, grid, number * stride * stride);
            let placed: Vec<Placed> = (0..).zip(&grids).map(place).collect();
            let bytes = requests.len() as u64 * u64::from(stride * stride) * 4;
            let samples = self.samples.grow(&recorder.device, bytes);
            let extras = Some(self.paint.grow(&recorder.device, bytes));
            let waters = room.waters.then(|| self.waters.grow(&recorder.device, 2 * bytes));
            let output = StageOutput {
                purpose: Purpose::Chunks,
                samples,
                extra: Extra::Paint,
                extras,
                waters,
                has_layers: false,
            };
            // The layers of these samples are not used, so they need no biomes.
            stages.record(recorder, &placed, &output, &plans.planner(Default::default()));
        }
        if let Some(climate) = world.climate() {
            self.mixes.write(recorder, &plans.mixes(climate, &grids).words(&grids));
        }
        if let Some(edits) = world.stages().covering_edits() {
            self.covers.write(recorder, &cover_words(edits, &grids));
        }
        let side = room.tile_cells() + 1;
        let job = |(number, request): (u32, &Request)| TileJob {
            ancestors: request.ancestors.into(),
            slot: request.slot,
            place: request.key.place,
            corner: UVec2::new(request.slot % slots.tiles.across, request.slot / slots.tiles.across) * side,
            first: if room.fine_tiles { number * stride * stride } else { request.slot * SAMPLES_PER_SLOT },
            first_mix: number * stride * stride,
            cell: (f64::from(1 << request.key.level) * recipe.blocks.spacing) as f32,
            ..TileJob::zeroed()
        };
        self.jobs.write(recorder, &(0..).zip(requests).map(job).collect::<Vec<_>>());
        let slope_border = world.field().rules[0].slope_border.x;
        let slope_border = if slope_border > 1 { slope_border } else { HARD_SLOPE_BORDER } as f32;
        recorder.write(
            &self.uniform,
            &[Baking { cells: side - 1, stride, metres_per_value: world.metres_per_unit(), slope_border }],
        );

        let [samples, paint, waters] = if room.fine_tiles {
            [&self.samples.buffer, &self.paint.buffer, &self.waters.buffer]
        } else {
            [&slots.samples, &slots.paint, &slots.waters]
        };
        let buffers = [
            &self.uniform,
            &stages.biome_rules,
            &self.jobs.buffer,
            &slots.samples,
            samples,
            paint,
            waters,
            &self.mixes.buffer,
            &self.covers.buffer,
        ];
        let atlas = &slots.tiles.view;
        let bindings = recorder.bind_with_views("tiles", buffers, &[atlas], |device, bindings| {
            use bake_tiles::bind_groups::{BindGroup0, BindGroupLayout0};
            let [baking, biome_rules, tile_jobs, chunk_samples, tile_samples, tile_paint, tile_waters, mixes, covers] =
                bindings;
            let layout = BindGroupLayout0 {
                baking,
                biome_rules,
                tile_jobs,
                chunk_samples,
                tile_samples,
                tile_paint,
                tile_waters,
                mixes,
                covers,
                atlas,
            };
            BindGroup0::from_bindings(device, layout).inner().clone()
        });
        let mut pass = recorder.compute("tiles");
        pass.set_pipeline(self.pipelines.get(BakeKernel::of(&world)));
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups((side * side).div_ceil(BAKE_THREADS), requests.len() as u32, 1);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BakeKernel {
    drained: bool,
    biomes: bool,
    covers: bool,
}

impl BakeKernel {
    fn of(world: &World) -> Self {
        Self {
            drained: world.is_drained(),
            biomes: world.climate().is_some(),
            covers: world.stages().covering_edits().is_some(),
        }
    }
}

impl PipelineKey for BakeKernel {
    type Pipeline = wgpu::ComputePipeline;

    fn compile(&self, device: &wgpu::Device) -> Self::Pipeline {
        let shader =
            (gpu::shader_module(device, "tiles", bake_tiles::SOURCE), bake_tiles::create_pipeline_layout(device));
        let constants =
            bake_tiles::OverrideConstants { DRAINED: self.drained, BIOMES: self.biomes, COVERS: self.covers }
                .constants();
        gpu::compute_pipeline(device, &shader, "main", &constants)
    }
}
