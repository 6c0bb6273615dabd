//! A host draws its own red pillar in farland's terrain: its own targets, its own pass, one depth buffer.

use farland::{
    Camera, Gpu, Image, Recipe, Renderer, Settings, Shot, Target, World,
    glam::{DVec3, Mat4},
    wgpu::{self, util::DeviceExt},
};

const SIZE: [u32; 2] = [640, 360];
const SHADER: &str = "
    @group(0) @binding(0) var<uniform> clip_from_pillar: mat4x4f;

    @vertex
    fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        let angle = f32(i / 2u) * 0.7853982;
        return clip_from_pillar * vec4(cos(angle) * 2.0, f32(i % 2u) * 60.0 - 40.0, sin(angle) * 2.0, 1.0);
    }

    @fragment
    fn fragment() -> @location(0) vec4f {
        return vec4(230.0, 41.0, 26.0, 255.0) / 255.0;
    }";

fn main() -> farland::Result<()> {
    // Any wgpu device will do. `Gpu` only opens one.
    let gpu = Gpu::new()?;
    let (device, world) = (&gpu.device, World::new(Recipe::preset("hills")?)?);
    let target = Target::new(wgpu::TextureFormat::Rgba8Unorm);
    let foot = DVec3::new(-3440.0, world.height_at(-3440.0, 1810.0).into(), 1810.0);
    let camera = Camera::looking_at(foot + DVec3::new(-45.0, 25.0, -45.0), foot + DVec3::Y * 6.0, 60.0);

    // Subtracting the camera's position in f64 keeps the host's objects as steady as the terrain, however far out.
    let clip_from_pillar = camera.clip_from_relative(f64::from(SIZE[0]) / f64::from(SIZE[1]))
        * Mat4::from_translation((foot - camera.position).as_vec3());
    let (pillar, bindings) = pillar(device, target, clip_from_pillar);
    let [color, depth] = [target.format, target.depth_format].map(|format| attachment(device, format));

    let (mut renderer, settings) = (Renderer::new(device), Settings::new(world.recipe()));
    let shot = Shot::new(&world, camera, SIZE, &settings);
    // A game draws every frame and lets the detail arrive. A still picture loads first.
    while !renderer.stats()?.settled {
        gpu.run(|encoder| renderer.stream(encoder, &shot))?;
    }
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC;
    let pixels = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (SIZE[0] * SIZE[1] * 4).into(),
        usage,
        mapped_at_creation: false,
    });
    gpu.run(|encoder| {
        renderer.prepare(encoder, &shot, target)?;
        // Depth is reversed: it is cleared to 0, and nearer is greater.
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &color,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        });
        renderer.draw(&mut pass);
        pass.set_pipeline(&pillar);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..18, 0..1);
        drop(pass);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIZE[0] * 4), ..Default::default() };
        encoder.copy_texture_to_buffer(
            color.texture().as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &pixels, layout },
            color.texture().size(),
        );
        Ok(())
    })?;
    Image { size: SIZE, pixels: gpu.read::<[u8; 4]>(&pixels)?.into_iter().map(|[r, g, b, _]| [r, g, b]).collect() }
        .save("host_draw.png")?;
    println!("wrote host_draw.png");
    Ok(())
}

fn attachment(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let size = wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 };
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

fn pillar(device: &wgpu::Device, target: Target, clip_from_pillar: Mat4) -> (wgpu::RenderPipeline, wgpu::BindGroup) {
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(SHADER.into()),
    });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(target.format.into())],
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: target.depth_format,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let matrix = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::bytes_of(&clip_from_pillar),
        usage: wgpu::BufferUsages::UNIFORM,
    });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: matrix.as_entire_binding() }];
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });
    (pipeline, bindings)
}
