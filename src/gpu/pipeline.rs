//! Shader modules, compute pipelines, and compiling pipelines ahead of their use.

use std::{
    collections::HashMap,
    hash::Hash,
    panic,
    thread::{self, JoinHandle},
};

/// All that is needed to compile one pipeline.
pub(crate) trait PipelineKey: Clone + Eq + Hash + Send + 'static {
    type Pipeline: Send + 'static;

    fn compile(&self, device: &wgpu::Device) -> Self::Pipeline;
}

/// Pipelines, each compiled when it is first needed, or before that on a thread of its own.
pub(crate) struct PipelineCache<K: PipelineKey> {
    device: wgpu::Device,
    ready: HashMap<K, K::Pipeline>,
    compiling: HashMap<K, JoinHandle<K::Pipeline>>,
}

impl<K: PipelineKey> PipelineCache<K> {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), ready: HashMap::new(), compiling: HashMap::new() }
    }

    pub fn get(&mut self, key: K) -> &K::Pipeline {
        self.ready.entry(key).or_insert_with_key(|key| match self.compiling.remove(key) {
            Some(thread) => thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
            None => key.compile(&self.device),
        })
    }

    /// Starts on those of `keys` that are missing, and says whether [`Self::get`] has them all without waiting.
    pub fn start(&mut self, keys: impl IntoIterator<Item = K>) -> bool {
        let mut are_ready = true;
        for key in keys.into_iter().filter(|key| !self.ready.contains_key(key)) {
            let thread = self.compiling.entry(key).or_insert_with_key(|key| {
                let key = key.clone();
                let device = self.device.clone();
                thread::spawn(move || key.compile(&device))
            });
            are_ready &= thread.is_finished();
        }
        are_ready
    }
}

impl<K: PipelineKey> Drop for PipelineCache<K> {
    /// No thread may hold the device, or be inside the driver, once its owner has gone.
    fn drop(&mut self) {
        self.compiling.drain().for_each(|(_, thread)| drop(thread.join()));
    }
}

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
