//! Render pipelines, compiled when first needed.

use std::{
    hash::{Hash, Hasher},
    ops::Range,
    sync::Arc,
};

use super::{Quality, Target};
use crate::{
    generate::Shape,
    gpu::{self, PipelineCache, PipelineKey},
};

pub(super) const SHADOW_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

const OVERRIDES: usize = 7;

/// What a pipeline is specialised for. Software drivers run both sides of every branch, so unused effects
/// are compiled out and not skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Effects {
    /// None for a shadow map.
    pub target: Option<Target>,
    pub quality: Quality,
    pub shape: Shape,
    /// Whether the ground may have openings for tunnels.
    pub holes: bool,
    pub drained: bool,
    /// Whether lamps may be lit.
    pub night: bool,
    pub debug: bool,
}

impl Effects {
    pub fn for_shadows(self) -> Self {
        Self { target: None, quality: Quality::Low, night: false, debug: false, ..self }
    }

    /// The shaders' overrides. Each shader declares some of them.
    fn overrides(self) -> [(&'static str, u32); OVERRIDES] {
        [
            ("QUALITY", self.quality as u32),
            ("SHAPE", self.shape as u32),
            ("LINEAR_TARGET", self.target.is_some_and(|target| target.is_linear()).into()),
            ("DEBUG", self.debug.into()),
            ("HOLES", self.holes.into()),
            ("DRAINED", self.drained.into()),
            ("NIGHT", self.night.into()),
        ]
    }
}

/// A shader, and how its triangles are drawn. Its entry points are `vertex` and `fragment`.
pub(crate) struct Shader {
    pub label: &'static str,
    pub source: &'static str,
    pub layout: fn(&wgpu::Device) -> wgpu::PipelineLayout,
    pub buffers: Vec<wgpu::VertexBufferLayout<'static>>,
    pub primitive: wgpu::PrimitiveState,
    pub depth_compare: wgpu::CompareFunction,
    pub depth_bias: wgpu::DepthBiasState,
    /// Whether it is laid over what is drawn, by its alpha, and writes no depth.
    pub is_overlay: bool,
    /// Overrides that are the same for all effects.
    pub constants: &'static [(&'static str, f64)],
}

impl Shader {
    /// For lists of triangles that are seen from the front, with no vertex buffer.
    pub fn new(label: &'static str, source: &'static str, layout: fn(&wgpu::Device) -> wgpu::PipelineLayout) -> Self {
        let primitive = wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() };
        Self {
            label,
            source,
            layout,
            buffers: Vec::new(),
            primitive,
            depth_compare: wgpu::CompareFunction::Greater,
            depth_bias: Default::default(),
            is_overlay: false,
            constants: &[],
        }
    }
}

/// One shader's pipelines.
pub(crate) struct Pipelines {
    shader: Arc<Shader>,
    /// The overrides that the shader declares. Effects that differ only in others share a pipeline.
    declared: Vec<&'static str>,
    cache: PipelineCache<Variant>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, shader: Shader) -> Self {
        let declarations = shader.source.split("override ").skip(1);
        let declared = declarations.filter_map(|rest| rest.split(':').next()).collect();
        Self { shader: Arc::new(shader), declared, cache: PipelineCache::new(device) }
    }

    pub fn get(&mut self, effects: Effects) -> wgpu::RenderPipeline {
        self.cache.get(self.variant(effects)).clone()
    }

    /// Starts compiling for `all_effects`, and says whether they are all ready.
    pub fn start(&mut self, all_effects: &[Effects]) -> bool {
        let variants: Vec<Variant> = all_effects.iter().map(|&effects| self.variant(effects)).collect();
        self.cache.start(variants)
    }

    fn variant(&self, effects: Effects) -> Variant {
        let overrides = effects.overrides().map(|(name, value)| self.declared.contains(&name).then_some((name, value)));
        Variant { shader: self.shader.clone(), target: effects.target, overrides }
    }
}

/// A shader with one set of effects. Only variants of one shader are ever compared.
#[derive(Clone)]
struct Variant {
    shader: Arc<Shader>,
    target: Option<Target>,
    overrides: [Option<(&'static str, u32)>; OVERRIDES],
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        self.target == other.target && self.overrides == other.overrides
    }
}

impl Eq for Variant {}

impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.target, self.overrides).hash(state);
    }
}

impl PipelineKey for Variant {
    type Pipeline = wgpu::RenderPipeline;

    fn compile(&self, device: &wgpu::Device) -> Self::Pipeline {
        let Self { shader, target, overrides } = self;
        let module = &gpu::shader_module(device, shader.label, shader.source);
        let mut constants = shader.constants.to_vec();
        constants.extend(overrides.iter().flatten().map(|&(name, value)| (name, value.into())));
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let buffers: Vec<_> = shader.buffers.iter().cloned().map(Some).collect();
        let blend = shader.is_overlay.then_some(wgpu::BlendState::ALPHA_BLENDING);
        let targets = [target.map(|target| wgpu::ColorTargetState { blend, ..target.format.into() })];
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(shader.label),
            layout: Some(&(shader.layout)(device)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: options.clone(),
                buffers: &buffers,
            },
            primitive: shader.primitive,
            depth_stencil: Some(wgpu::DepthStencilState {
                format: target.map_or(SHADOW_FORMAT, |target| target.depth_format),
                depth_write_enabled: Some(!shader.is_overlay),
                depth_compare: Some(shader.depth_compare),
                stencil: Default::default(),
                bias: shader.depth_bias,
            }),
            multisample: wgpu::MultisampleState {
                count: target.map_or(1, |target| target.samples),
                ..Default::default()
            },
            fragment: target.map(|_| wgpu::FragmentState {
                module,
                entry_point: Some("fragment"),
                compilation_options: options,
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// A draw call with all that it binds, prepared so that drawing needs no mutable state.
pub(crate) struct Call {
    pub pipeline: wgpu::RenderPipeline,
    /// Group 1; the frame is group 0.
    pub bindings: Option<wgpu::BindGroup>,
    pub work: Work,
}

pub(crate) enum Work {
    Direct {
        vertices: u32,
        instances: u32,
    },
    /// The indices are 16-bit, here and below.
    Indirect {
        indices: wgpu::Buffer,
        arguments: wgpu::Buffer,
    },
    /// Each batch is a buffer of instances, and the meshes to draw from it.
    Meshes {
        vertices: wgpu::Buffer,
        indices: wgpu::Buffer,
        batches: Vec<(wgpu::Buffer, Vec<MeshDraw>)>,
    },
}

pub(crate) struct MeshDraw {
    pub indices: Range<u32>,
    pub first_vertex: i32,
    pub instances: Range<u32>,
}

impl Call {
    pub fn draws(&self) -> usize {
        match &self.work {
            Work::Meshes { batches, .. } => batches.iter().map(|(_, draws)| draws.len()).sum(),
            _ => 1,
        }
    }

    pub fn record(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(1, self.bindings.as_ref(), &[]);
        match &self.work {
            Work::Direct { vertices, instances } => pass.draw(0..*vertices, 0..*instances),
            Work::Indirect { indices, arguments } => {
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
                pass.draw_indexed_indirect(arguments, 0);
            }
            Work::Meshes { vertices, indices, batches } => {
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
                pass.set_vertex_buffer(0, vertices.slice(..));
                for (instances, draws) in batches {
                    pass.set_vertex_buffer(1, instances.slice(..));
                    draws.iter().for_each(|draw| {
                        pass.draw_indexed(draw.indices.clone(), draw.first_vertex, draw.instances.clone())
                    });
                }
            }
        }
    }
}
