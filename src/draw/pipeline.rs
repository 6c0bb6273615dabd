//! Render pipelines, compiled when first needed.

use std::{
    hash::{Hash, Hasher},
    ops::Range,
    sync::Arc,
};

use super::{Quality, Target, ambience::frame_layout};
use crate::{
    generate::Shape,
    gpu::{self, PipelineCache, PipelineKey},
};

/// Of the shadow maps, and of the recorded surfaces.
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub(super) const SURFACE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
pub(super) const HISTORY_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgb10a2Unorm;

const OVERRIDES: usize = 10;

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
    /// Whether any layer has a texture of the user's.
    pub textured: bool,
    pub sky: bool,
}

impl Effects {
    pub fn for_shadows(self) -> Self {
        Self { target: None, quality: Quality::Low, night: false, debug: false, textured: false, ..self }
    }

    /// Whether surfaces are recorded and then shaded. Otherwise they are lit as they are drawn, in the host's pass.
    pub fn is_deferred(self) -> bool {
        self.quality != Quality::Low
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
            ("TEXTURED", self.textured.into()),
            ("SKY", self.sky.into()),
            ("SHADOW", self.target.is_none().into()),
        ]
    }
}

/// What a shader makes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Surfaces, which its `fragment` lights and its `record` records. They cast shadows.
    Surface,
    /// The same with holes, which its `cut_out` leaves in their shadows too.
    CutOut,
    /// Colours in the host's pass, at any quality.
    Hosted,
    /// The same, laid over what is drawn by its alpha. It writes no depth.
    Overlay,
    /// The anti-aliased picture.
    History,
    /// The colours of recorded surfaces, by its compute entry `main`.
    Shading,
}

/// A shader, and how its triangles are drawn.
pub(crate) struct Shader {
    pub label: &'static str,
    pub source: &'static str,
    /// Of group 1, if it has one.
    pub layout: Option<fn(&wgpu::Device) -> wgpu::BindGroupLayout>,
    pub role: Role,
    /// The vertex entry that goes with `fragment`. The others' is `vertex`.
    pub lit_vertex: &'static str,
    pub buffers: Vec<wgpu::VertexBufferLayout<'static>>,
    pub primitive: wgpu::PrimitiveState,
    pub depth_compare: wgpu::CompareFunction,
    pub depth_bias: wgpu::DepthBiasState,
    /// Overrides that are the same for all effects.
    pub constants: &'static [(&'static str, f64)],
}

impl Shader {
    /// For lists of triangles that are seen from the front, with no vertex buffer.
    pub fn new(label: &'static str, source: &'static str, layout: fn(&wgpu::Device) -> wgpu::BindGroupLayout) -> Self {
        let primitive = wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() };
        Self {
            label,
            source,
            layout: Some(layout),
            role: Role::Surface,
            lit_vertex: "vertex",
            buffers: Vec::new(),
            primitive,
            depth_compare: wgpu::CompareFunction::Greater,
            depth_bias: Default::default(),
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
        match self.cache.get(self.variant(effects)) {
            Pipeline::Render(pipeline) => pipeline.clone(),
            Pipeline::Compute(_) => unreachable!("shading is dispatched, not drawn"),
        }
    }

    pub fn kernel(&mut self, effects: Effects) -> &wgpu::ComputePipeline {
        match self.cache.get(self.variant(effects)) {
            Pipeline::Compute(pipeline) => pipeline,
            Pipeline::Render(_) => unreachable!("only shading is dispatched"),
        }
    }

    /// Starts compiling for `all_effects`, and says whether they are all ready.
    pub fn start(&mut self, all_effects: &[Effects]) -> bool {
        let variants: Vec<Variant> = all_effects.iter().map(|&effects| self.variant(effects)).collect();
        self.cache.start(variants)
    }

    fn variant(&self, effects: Effects) -> Variant {
        let output = match (self.shader.role, effects.target) {
            (Role::Shading, _) => Output::Shaded,
            (Role::History, _) => Output::History,
            (_, None) => Output::Shadow,
            (Role::Surface | Role::CutOut, _) if effects.is_deferred() => Output::Surfaces,
            (_, Some(target)) => Output::Host(target),
        };
        // What does not go to the host is the same for every target, and at medium and high quality.
        let effects = match output {
            Output::Surfaces => {
                Effects { target: Some(Target::new(SURFACE_FORMAT)), quality: Quality::Medium, ..effects }
            }
            _ => effects,
        };
        let overrides = effects.overrides().map(|(name, value)| self.declared.contains(&name).then_some((name, value)));
        Variant { shader: self.shader.clone(), output, overrides }
    }
}

/// What a pipeline writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Output {
    Host(Target),
    Shadow,
    Surfaces,
    Shaded,
    History,
}

enum Pipeline {
    Render(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

/// A shader with one set of effects. Only variants of one shader are ever compared.
#[derive(Clone)]
struct Variant {
    shader: Arc<Shader>,
    output: Output,
    overrides: [Option<(&'static str, u32)>; OVERRIDES],
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        self.output == other.output && self.overrides == other.overrides
    }
}

impl Eq for Variant {}

impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.output, self.overrides).hash(state);
    }
}

impl PipelineKey for Variant {
    type Pipeline = Pipeline;

    fn compile(&self, device: &wgpu::Device) -> Pipeline {
        let Self { shader, output, overrides } = self;
        let module = gpu::shader_module(device, shader.label, shader.source);
        let mut constants = shader.constants.to_vec();
        constants.extend(overrides.iter().flatten().map(|&(name, value)| (name, value.into())));
        let groups: Vec<_> =
            [frame_layout(device)].into_iter().chain(shader.layout.map(|layout| layout(device))).collect();
        let bind_group_layouts: &Vec<_> = &groups.iter().map(Some).collect();
        let layout =
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
        let (vertex, fragment, format, depth_format) = match *output {
            Output::Shaded => {
                return Pipeline::Compute(gpu::compute_pipeline(device, &(module, layout), "main", &constants));
            }
            Output::Host(target) => {
                (shader.lit_vertex, Some("fragment"), Some(target.format), Some(target.depth_format))
            }
            Output::Shadow => ("vertex", (shader.role == Role::CutOut).then_some("cut_out"), None, Some(DEPTH_FORMAT)),
            Output::Surfaces => ("vertex", Some("record"), Some(SURFACE_FORMAT), Some(DEPTH_FORMAT)),
            Output::History => ("vertex", Some("fragment"), Some(HISTORY_FORMAT), None),
        };
        let module = &module;
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let buffers: Vec<_> = shader.buffers.iter().cloned().map(Some).collect();
        let blend = (shader.role == Role::Overlay).then_some(wgpu::BlendState::ALPHA_BLENDING);
        let targets: Vec<_> =
            format.iter().map(|&format| Some(wgpu::ColorTargetState { blend, ..format.into() })).collect();
        let count = if let Output::Host(target) = output { target.samples } else { 1 };
        Pipeline::Render(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(shader.label),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: options.clone(),
                buffers: &buffers,
            },
            primitive: shader.primitive,
            depth_stencil: depth_format.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(shader.role != Role::Overlay),
                depth_compare: Some(shader.depth_compare),
                stencil: Default::default(),
                bias: shader.depth_bias,
            }),
            multisample: wgpu::MultisampleState { count, ..Default::default() },
            fragment: fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: options,
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        }))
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
    Indexed {
        indices: wgpu::Buffer,
        instances: u32,
    },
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
            Work::Indexed { indices, instances } => {
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
                pass.draw_indexed(0..indices.size() as u32 / 2, 0, 0..*instances);
            }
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
