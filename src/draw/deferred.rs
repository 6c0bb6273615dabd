//! The picture above low quality. Surfaces are recorded, shaded once a pixel in compute, anti-aliased at high quality,
//! and only then put into the host's pass.

use glam::UVec4;
use wgpu::{BufferUsages, TextureUsages};

use super::{
    Blend, Effects, Quality, Scene,
    pipeline::{Call, DEPTH_FORMAT, HISTORY_FORMAT, Pipelines, Role, SURFACE_FORMAT, Shader, Work},
};
use crate::{
    generate::Shape,
    gpu::{self, PipelineCache, PipelineKey, Recorder},
    shaders::{
        draw::{
            accumulate::{self, Accumulation},
            list_squares::{self, SORT_THREADS},
            present, shade, shade_ground,
        },
        shared::{
            squares::{SQUARE, SQUARES_ACROSS},
            surface::{KIND_GROUND, KIND_RUNNING_WATER, KIND_SKY, KIND_SOLID, KIND_STILL_WATER, KINDS},
        },
    },
};

/// What the smooth ground is shaded with.
pub(crate) struct GroundShading {
    pub terrain: wgpu::Buffer,
    pub tiles: wgpu::TextureView,
    pub paints: wgpu::TextureView,
    pub textures: wgpu::TextureView,
}

/// The textures of one size of picture.
struct Targets {
    size: [u32; 2],
    surfaces: wgpu::TextureView,
    depths: wgpu::TextureView,
    squares: wgpu::Buffer,
    shaded: wgpu::TextureView,
    /// The newest first. At medium quality they are one texel.
    histories: [wgpu::TextureView; 2],
    /// The bind groups that read each of those: to make the other, and to present it.
    readers: [[wgpu::BindGroup; 2]; 2],
}

impl Targets {
    fn new(device: &wgpu::Device, size: [u32; 2], has_history: bool, accumulation: &wgpu::Buffer) -> Self {
        let texture = |label, [width, height]: [u32; 2], format, usage| {
            gpu::texture(device, label, [width, height, 1], format, 1, usage | TextureUsages::TEXTURE_BINDING)
                .create_view(&Default::default())
        };
        let depths = texture("picture: depths", size, DEPTH_FORMAT, TextureUsages::RENDER_ATTACHMENT);
        let shaded = texture("picture: shaded", size, wgpu::TextureFormat::R32Uint, TextureUsages::STORAGE_BINDING);
        let history_size = if has_history { size } else { [1; 2] };
        let histories = [(); 2]
            .map(|()| texture("picture: history", history_size, HISTORY_FORMAT, TextureUsages::RENDER_ATTACHMENT));
        let readers = histories.each_ref().map(|history| {
            let accumulation = accumulation.as_entire_buffer_binding();
            let blending = accumulate::bind_groups::BindGroupLayout1 {
                accumulation,
                fresh: &shaded,
                fresh_depths: &depths,
                history,
            };
            let presenting = present::bind_groups::BindGroupLayout1 {
                finished: &shaded,
                accumulated: history,
                finished_depths: &depths,
            };
            [
                accumulate::bind_groups::BindGroup1::from_bindings(device, blending).inner().clone(),
                present::bind_groups::BindGroup1::from_bindings(device, presenting).inner().clone(),
            ]
        });
        // The last dispatch may reach past its list by a row.
        let corners = KINDS * size[0].div_ceil(SQUARE) * size[1].div_ceil(SQUARE) + SQUARES_ACROSS;
        let bytes = (u64::from(KINDS) * size_of::<UVec4>() as u64 + u64::from(corners) * 4).next_multiple_of(16);
        let squares = gpu::buffer(
            device,
            "picture: squares",
            bytes,
            BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_DST,
        );
        let surfaces = texture("picture: surfaces", size, SURFACE_FORMAT, TextureUsages::RENDER_ATTACHMENT);
        Self { size, surfaces, depths, squares, shaded, histories, readers }
    }
}

pub(crate) struct Deferred {
    targets: Option<Targets>,
    sorting: PipelineCache<Sorting>,
    /// By kind.
    shading: [Pipelines; KINDS as usize],
    blending: Pipelines,
    presenting: Pipelines,
    accumulation: wgpu::Buffer,
}

impl Deferred {
    pub fn new(device: &wgpu::Device) -> Self {
        let of_kind = |constants| Shader {
            constants,
            ..Shader::new("shade", shade::SOURCE, shade::bind_groups::BindGroup1::get_bind_group_layout)
        };
        let shading = [
            of_kind(&[("KIND", KIND_SKY as f64)]),
            of_kind(&[("KIND", KIND_SOLID as f64)]),
            Shader::new(
                "shade ground",
                shade_ground::SOURCE,
                shade_ground::bind_groups::BindGroup1::get_bind_group_layout,
            ),
            of_kind(&[("KIND", KIND_STILL_WATER as f64)]),
            of_kind(&[("KIND", KIND_RUNNING_WATER as f64)]),
        ];
        let blending =
            Shader::new("accumulate", accumulate::SOURCE, accumulate::bind_groups::BindGroup1::get_bind_group_layout);
        let presenting =
            Shader::new("present", present::SOURCE, present::bind_groups::BindGroup1::get_bind_group_layout);
        Self {
            targets: None,
            sorting: PipelineCache::new(device),
            shading: shading.map(|shader| Pipelines::new(device, Shader { role: Role::Shading, ..shader })),
            blending: Pipelines::new(device, Shader { role: Role::History, ..blending }),
            // The sky lies at the very depth that the target is cleared to.
            presenting: Pipelines::new(
                device,
                Shader { role: Role::Hosted, depth_compare: wgpu::CompareFunction::GreaterEqual, ..presenting },
            ),
            accumulation: gpu::uniform::<Accumulation>(device, "picture: accumulation"),
        }
    }

    /// Starts compiling what some effects need, and says whether it is all ready.
    pub fn compile(&mut self, effects: Effects) -> bool {
        let mut is_ready = self.sorting.start([Sorting]) & self.presenting.start(&[effects]);
        is_ready &= effects.quality != Quality::High || self.blending.start(&[effects]);
        kinds(effects).fold(is_ready, |is_ready, kind| is_ready & self.shading[kind as usize].start(&[effects]))
    }

    /// Gives back the textures.
    pub fn release(&mut self) {
        self.targets = None;
    }

    /// Records and shades the camera's scene. With a `blend`, it is anti-aliased.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder,
        scene: &Scene,
        (effects, size): (Effects, [u32; 2]),
        ground: Option<GroundShading>,
        blend: Option<&Blend>,
    ) {
        self.targets.take_if(|targets| {
            targets.size != size
                || blend.is_some() && targets.histories[0].texture().size() != targets.shaded.texture().size()
        });
        let targets = self
            .targets
            .get_or_insert_with(|| Targets::new(&recorder.device, size, blend.is_some(), &self.accumulation));
        scene.record(&mut begin(recorder.encoder, "surfaces", &targets.surfaces, Some(&targets.depths)));

        let Targets { surfaces, depths, squares, shaded, .. } = &*targets;
        recorder.write(squares, &[UVec4::new(SQUARES_ACROSS, 0, 1, 0); KINDS as usize]);
        let sorting = recorder.bind("list squares", [squares], |device, [sorted]| {
            let layout = list_squares::bind_groups::BindGroupLayout0 { recorded: surfaces, sorted };
            list_squares::bind_groups::BindGroup0::from_bindings(device, layout).inner().clone()
        });
        let for_most = recorder.bind("shade", [squares], |device, [squares]| {
            let layout = shade::bind_groups::BindGroupLayout1 { surfaces, depths, squares, shaded };
            shade::bind_groups::BindGroup1::from_bindings(device, layout).inner().clone()
        });
        let for_ground = ground.as_ref().map(|GroundShading { terrain, tiles, paints, textures }| {
            recorder.bind_with_views(
                "shade ground",
                [squares, terrain],
                &[tiles, paints, textures],
                |device, [squares, terrain]| {
                    let layout = shade_ground::bind_groups::BindGroupLayout1 {
                        surfaces,
                        depths,
                        squares,
                        shaded,
                        terrain,
                        tiles,
                        paints,
                        textures,
                    };
                    shade_ground::bind_groups::BindGroup1::from_bindings(device, layout).inner().clone()
                },
            )
        });
        let mut pass = recorder.compute("shade");
        pass.set_pipeline(self.sorting.get(Sorting));
        pass.set_bind_group(0, &sorting, &[]);
        pass.dispatch_workgroups(size[0].div_ceil(SQUARE * SORT_THREADS), size[1].div_ceil(SQUARE * SORT_THREADS), 1);
        for kind in kinds(effects) {
            let Some(bindings) = (if kind == KIND_GROUND { for_ground.as_ref() } else { Some(&for_most) }) else {
                continue;
            };
            pass.set_pipeline(self.shading[kind as usize].kernel(effects));
            pass.set_bind_group(0, &scene.frame, &[]);
            pass.set_bind_group(1, bindings, &[]);
            pass.dispatch_workgroups_indirect(squares, u64::from(kind) * size_of::<UVec4>() as u64);
        }
        drop(pass);

        if let Some(blend) = blend {
            recorder.write(&self.accumulation, &[blend.accumulation]);
            let call = cover(self.blending.get(effects), &targets.readers[0][0]);
            scene.with_calls(vec![call]).record(&mut begin(
                recorder.encoder,
                "anti-aliasing",
                &targets.histories[1],
                None,
            ));
            targets.histories.swap(0, 1);
            targets.readers.swap(0, 1);
        }
    }

    /// The call that puts the last picture into the host's pass.
    pub fn present(&mut self, effects: Effects) -> Option<Call> {
        Some(cover(self.presenting.get(effects), &self.targets.as_ref()?.readers[0][1]))
    }
}

/// The kinds of surface that a picture may have, in order.
fn kinds(effects: Effects) -> impl Iterator<Item = u32> {
    (0..KINDS).filter(move |&kind| match kind {
        KIND_GROUND => effects.shape == Shape::Patches,
        KIND_RUNNING_WATER => effects.drained,
        _ => true,
    })
}

/// One triangle over the whole picture.
fn cover(pipeline: wgpu::RenderPipeline, bindings: &wgpu::BindGroup) -> Call {
    Call { pipeline, bindings: Some(bindings.clone()), work: Work::Direct { vertices: 3, instances: 1 } }
}

/// A pass that clears its attachments to 0.
fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    view: &wgpu::TextureView,
    depths: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        depth_stencil_attachment: depths.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sorting;

impl PipelineKey for Sorting {
    type Pipeline = wgpu::ComputePipeline;

    fn compile(&self, device: &wgpu::Device) -> Self::Pipeline {
        let shader = (
            gpu::shader_module(device, "list squares", list_squares::SOURCE),
            list_squares::create_pipeline_layout(device),
        );
        gpu::compute_pipeline(device, &shader, "main", &[])
    }
}
