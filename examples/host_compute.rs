//! A host's own compute shader reads farland's heights where they are made, with no copy in between.

use farland::{Generator, Gpu, Recipe, Region, SampleBuffer, World, wgpu};

const SIDE: u32 = 256;
const SHADER: &str = "
    override STRIDE: u32;
    override METRES_PER_UNIT: f32;
    @group(0) @binding(0) var<storage> samples: array<u32>;
    @group(0) @binding(1) var<storage, read_write> high_ground: atomic<u32>;

    @compute @workgroup_size(8, 8)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        let height = f32(bitcast<i32>(samples[id.y * STRIDE + id.x]) >> 3u) * METRES_PER_UNIT;
        if height > 400.0 {
            atomicAdd(&high_ground, 1u);
        }
    }";

fn main() -> farland::Result<()> {
    // Any wgpu device will do. `Gpu` only opens one.
    let gpu = Gpu::new()?;
    let (device, world) = (&gpu.device, World::new(Recipe::preset("hills")?)?);
    let (mut generator, samples) = (Generator::new(device, &world), SampleBuffer::new(device, [SIDE; 2])?);

    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let count =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: false });
    let constants = &[("STRIDE", samples.stride.into()), ("METRES_PER_UNIT", world.metres_per_unit().into())];
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(SHADER.into()),
        }),
        entry_point: None,
        compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
        cache: None,
    });
    let entries = &[(0, &samples.buffer), (1, &count)]
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });

    gpu.run(|encoder| {
        generator.generate(encoder, &Region { origin: [0.0; 2], size: [SIDE; 2], step: 50.0 }, &samples)?;
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(SIDE / 8, SIDE / 8, 1);
        Ok(())
    })?;

    let on_gpu = gpu.read::<u32>(&count)?[0] as usize;
    let on_cpu = (0..SIDE * SIDE)
        .filter(|i| world.height_at(f64::from(i % SIDE) * 50.0, f64::from(i / SIDE) * 50.0) > 400.0)
        .count();
    assert_eq!(on_gpu, on_cpu);
    println!("the shader and the CPU agree: {on_gpu} samples lie above 400 m");
    Ok(())
}
