//! The sky: one triangle over the whole target, behind everything.

use super::{
    Look,
    pipeline::{Call, Pipelines, Shader, Work},
};
use crate::shaders::draw::sky;

pub(crate) struct SkyPass(Pipelines);

impl SkyPass {
    pub fn new(device: &wgpu::Device) -> Self {
        let shader = Shader::new("sky", sky::SOURCE, sky::create_pipeline_layout);
        // It lies at the very depth that the target is cleared to.
        Self(Pipelines::new(device, Shader { depth_compare: wgpu::CompareFunction::GreaterEqual, ..shader }))
    }

    pub fn compile(&mut self, look: Look) -> bool {
        self.0.start(&[look])
    }

    pub fn prepare(&mut self, look: Look) -> Call {
        Call { pipeline: self.0.get(look), bindings: None, work: Work::Direct { vertices: 3, instances: 1 } }
    }
}
