//! The sky at low quality: one triangle over the whole target, behind everything.

use super::{
    Effects,
    ambience::frame_layout,
    pipeline::{Call, Pipelines, Role, Shader, Work},
};
use crate::shaders::draw::sky;

pub(crate) struct SkyPass(Pipelines);

impl SkyPass {
    pub fn new(device: &wgpu::Device) -> Self {
        let shader = Shader { layout: None, role: Role::Hosted, ..Shader::new("sky", sky::SOURCE, frame_layout) };
        // It lies at the very depth that the target is cleared to.
        Self(Pipelines::new(device, Shader { depth_compare: wgpu::CompareFunction::GreaterEqual, ..shader }))
    }

    pub fn compile(&mut self, effects: Effects) -> bool {
        self.0.start(&[effects])
    }

    pub fn prepare(&mut self, effects: Effects) -> Call {
        Call { pipeline: self.0.get(effects), bindings: None, work: Work::Direct { vertices: 3, instances: 1 } }
    }
}
