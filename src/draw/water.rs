//! The water: the sea as a square for each flooded chunk, lakes and rivers as culled items, and thin rivers as ribbons.

use super::{
    Effects,
    cull::{Batch, Items, List},
    pipeline::{Call, Pipelines, Role, Shader, Work},
};
use crate::{
    generate::ChunkPool,
    gpu::{Recorder, Scratch},
    shaders::{
        draw::{
            inland_water,
            ribbons::{self, Ribbon},
            sea,
        },
        shared::terrain::Draw,
    },
};

pub(super) struct WaterPass {
    sea: Pipelines,
    /// For running water, and for still.
    inland: [Pipelines; 2],
    ribbons: Pipelines,
    sea_chunks: Scratch,
    ribbon_chunks: Scratch,
    ribbon_list: Scratch,
}

impl WaterPass {
    pub fn new(device: &wgpu::Device) -> Self {
        // All are seen from below too.
        let strip = wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() };
        let sea = Shader::new("sea", sea::SOURCE, sea::bind_groups::BindGroup1::get_bind_group_layout);
        let inland = |constants| {
            let shader = Shader::new(
                "inland water",
                inland_water::SOURCE,
                inland_water::bind_groups::BindGroup1::get_bind_group_layout,
            );
            Pipelines::new(device, Shader { primitive: Default::default(), constants, ..shader })
        };
        let ribbons = Shader::new("ribbons", ribbons::SOURCE, ribbons::bind_groups::BindGroup1::get_bind_group_layout);
        // Far off, rasterising moves depth by more than the surface lies under level ground, which must still win.
        let depth_bias = wgpu::DepthBiasState { constant: -16, slope_scale: -0.125, clamp: 0.0 };
        Self {
            sea: Pipelines::new(device, Shader { primitive: strip, depth_bias, ..sea }),
            inland: [inland(&[("STILL", 0.0)]), inland(&[("STILL", 1.0)])],
            ribbons: Pipelines::new(device, Shader { primitive: Default::default(), role: Role::Overlay, ..ribbons }),
            sea_chunks: Scratch::new(device, "water: the sea's chunks"),
            ribbon_chunks: Scratch::new(device, "water: the ribbons' chunks"),
            ribbon_list: Scratch::new(device, "water: ribbons"),
        }
    }

    pub fn compile(&mut self, pool: &ChunkPool, effects: Effects) -> bool {
        let mut wanted: Vec<_> = self.inland.iter_mut().take(Items::of_water(pool).len()).collect();
        wanted.extend(pool.room.waters.then_some(&mut self.ribbons));
        wanted.extend(pool.world().water_level().map(|_| &mut self.sea));
        wanted.into_iter().fold(true, |is_ready, pipelines| is_ready & pipelines.start(&[effects]))
    }

    pub fn sea(
        &mut self,
        recorder: &mut Recorder,
        effects: Effects,
        chunks: &[Draw],
        terrain: &wgpu::Buffer,
        samples: &wgpu::Buffer,
    ) -> Call {
        let buffers = [terrain, self.sea_chunks.write(recorder, chunks), samples];
        let bindings = recorder.bind("sea", buffers, |device, [terrain, draws, samples]| {
            let layout = sea::bind_groups::BindGroupLayout1 { terrain, draws, samples };
            sea::bind_groups::BindGroup1::from_bindings(device, layout).inner().clone()
        });
        let work = Work::Direct { vertices: 4, instances: chunks.len() as u32 };
        Call { pipeline: self.sea.get(effects), bindings: Some(bindings), work }
    }

    pub fn inland(
        &mut self,
        recorder: &mut Recorder,
        effects: Effects,
        (items, list, batch): (Items, &List, Batch),
        terrain: &wgpu::Buffer,
        pool: &ChunkPool,
    ) -> Call {
        let slots = &pool.slots;
        let visible = list.visible();
        let buffers = [
            &list.totals,
            terrain,
            &list.draws.buffer,
            &list.items.buffer,
            &slots.samples,
            &slots.waters,
            &slots.cells,
            &slots.water_corners,
        ];
        let bindings = recorder.bind("inland water", buffers, |device, bindings| {
            use inland_water::bind_groups::{BindGroup1, BindGroupLayout1};
            let [_, terrain, draws, list, samples, waters, corners, water_corners] = bindings;
            let layout = BindGroupLayout1 { terrain, draws, list, visible, samples, waters, corners, water_corners };
            BindGroup1::from_bindings(device, layout).inner().clone()
        });
        let work = Work::Indirect { indices: batch.indices, arguments: list.totals.clone() };
        Call {
            pipeline: self.inland[usize::from(items == Items::StillWaters)].get(effects),
            bindings: Some(bindings),
            work,
        }
    }

    /// Each ribbon's draw is its place in `chunks`.
    pub fn ribbons(
        &mut self,
        recorder: &mut Recorder,
        effects: Effects,
        chunks: &[Draw],
        list: &[Ribbon],
        terrain: &wgpu::Buffer,
    ) -> Call {
        let list =
            &list[..list.len().min(crate::gpu::max_storage_bytes(&recorder.device) as usize / size_of::<Ribbon>() - 1)];
        let buffers = [terrain, self.ribbon_chunks.write(recorder, chunks), self.ribbon_list.write(recorder, list)];
        let bindings = recorder.bind("ribbons", buffers, |device, [terrain, draws, ribbons]| {
            let layout = ribbons::bind_groups::BindGroupLayout1 { terrain, draws, ribbons };
            ribbons::bind_groups::BindGroup1::from_bindings(device, layout).inner().clone()
        });
        let work = Work::Direct { vertices: ribbons::RIBBON_VERTICES * list.len() as u32, instances: 1 };
        Call { pipeline: self.ribbons.get(effects), bindings: Some(bindings), work }
    }
}
