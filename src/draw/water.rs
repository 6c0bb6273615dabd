//! The water: one instance for each flooded chunk.

use wgpu::BufferUsages;

use super::{
    Look,
    pipeline::{Call, Pipelines, Shader, Work},
};
use crate::{
    gpu,
    shaders::{draw::water, shared::terrain::Draw},
};

pub(super) struct WaterPass(Pipelines);

impl WaterPass {
    pub fn new(device: &wgpu::Device) -> Self {
        // Seen from below too.
        let primitive = wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() };
        let shader = Shader::new("water", water::SOURCE, water::create_pipeline_layout);
        // Far off, rasterising moves depth by more than the surface lies under level ground, which must still win.
        let depth_bias = wgpu::DepthBiasState { constant: -16, slope_scale: -0.125, clamp: 0.0 };
        Self(Pipelines::new(device, Shader { primitive, depth_bias, ..shader }))
    }

    pub fn compile(&mut self, look: Look) -> bool {
        self.0.start(&[look])
    }

    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        look: Look,
        chunks: &[Draw],
        terrain: &wgpu::Buffer,
        samples: &wgpu::Buffer,
    ) -> Call {
        let draws = gpu::buffer_with(device, "flooded chunks", chunks, BufferUsages::STORAGE);
        let [terrain, draws, samples] = [terrain, &draws, samples].map(wgpu::Buffer::as_entire_buffer_binding);
        let bindings = water::bind_groups::BindGroup1::from_bindings(
            device,
            water::bind_groups::BindGroupLayout1 { terrain, draws, samples },
        );
        Call {
            pipeline: self.0.get(look),
            bindings: Some(bindings.inner().clone()),
            work: Work::Direct { vertices: 4, instances: chunks.len() as u32 },
        }
    }
}
