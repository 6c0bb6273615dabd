//! Shader modules and compute pipelines.

/// Compiles one of our shaders.
pub(crate) fn shader_module(device: &wgpu::Device, label: &str, source: &'static str) -> wgpu::ShaderModule {
    let descriptor =
        wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(source.into()) };
    // The counter that wgpu adds to every loop stops drivers from unrolling, which leaves arrays out of registers.
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the source is our own, and each of its loops counts up to a bound.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}

pub(crate) fn compute_pipeline(
    device: &wgpu::Device,
    (module, layout): &(wgpu::ShaderModule, wgpu::PipelineLayout),
    entry: &str,
    constants: &[(&str, f64)],
) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(entry),
        layout: Some(layout),
        module,
        entry_point: Some(entry),
        // Every shader writes its workgroup memory before reading it.
        compilation_options: wgpu::PipelineCompilationOptions { constants, zero_initialize_workgroup_memory: false },
        cache: None,
    })
}
