//! The water: one instance for each flooded chunk.

use super::{
    Effects,
    pipeline::{Call, Pipelines, Shader, Work},
};
use crate::{
    gpu::{Recorder, Scratch},
    shaders::{draw::water, shared::terrain::Draw},
};

pub(super) struct WaterPass {
    pipelines: Pipelines,
    draws: Scratch,
}

impl WaterPass {
    pub fn new(device: &wgpu::Device) -> Self {
        // Seen from below too.
        let primitive = wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() };
        let shader = Shader::new("water", water::SOURCE, water::create_pipeline_layout);
        // Far off, rasterising moves depth by more than the surface lies under level ground, which must still win.
        let depth_bias = wgpu::DepthBiasState { constant: -16, slope_scale: -0.125, clamp: 0.0 };
        let pipelines = Pipelines::new(device, Shader { primitive, depth_bias, ..shader });
        Self { pipelines, draws: Scratch::new(device, "water: chunks") }
    }

    pub fn compile(&mut self, effects: Effects) -> bool {
        self.pipelines.start(&[effects])
    }

    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        effects: Effects,
        chunks: &[Draw],
        terrain: &wgpu::Buffer,
        samples: &wgpu::Buffer,
    ) -> Call {
        let buffers = [terrain, self.draws.write(recorder, chunks), samples];
        let bindings = recorder.bind("water", buffers, |device, [terrain, draws, samples]| {
            let layout = water::bind_groups::BindGroupLayout1 { terrain, draws, samples };
            water::bind_groups::BindGroup1::from_bindings(device, layout).inner().clone()
        });
        Call {
            pipeline: self.pipelines.get(effects),
            bindings: Some(bindings),
            work: Work::Direct { vertices: 4, instances: chunks.len() as u32 },
        }
    }
}
