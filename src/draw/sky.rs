//! The sky: one triangle over the whole target, behind everything.

use super::{
    Look,
    pipeline::{Call, Pipelines, Work},
};
use crate::shaders::draw::sky;

pub(crate) struct SkyPass(Pipelines);

impl SkyPass {
    pub fn new() -> Self {
        let pipelines = Pipelines::new("sky", sky::SOURCE, sky::create_pipeline_layout);
        // It lies at the very depth that the target is cleared to.
        Self(Pipelines { depth_compare: wgpu::CompareFunction::GreaterEqual, ..pipelines })
    }

    pub fn prepare(&mut self, device: &wgpu::Device, look: Look) -> Call {
        let pipeline = self.0.get(device, look);
        Call { pipeline, bindings: None, work: Work::Direct { vertices: 3, instances: 1 } }
    }
}
