//! Cuts and fills generated ground for a city's roads.

use bytemuck::Zeroable;
use glam::I64Vec2;
use rayon::prelude::*;
use wgpu::BufferUsages;

use crate::{
    city::{City, Limits, Surveyor},
    field::join,
    gpu::{self, PipelineCache, PipelineKey},
    shaders::{
        generate::earthworks::{self, FourLimits, bind_groups},
        shared::field::{HEIGHT_THREADS, Job},
    },
    space::UNITS_PER_METRE,
};

/// Ground that is drawn more coarsely than this, in metres, is left as it is.
const COARSEST_DRAWN: f64 = 16.0;
/// How many of the GPU's threads one CPU task surveys for.
const TASK: usize = 2048;

pub(super) struct Earthworks {
    pipeline: PipelineCache<Clamp>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Clamp;

impl PipelineKey for Clamp {
    type Pipeline = wgpu::ComputePipeline;

    fn compile(&self, device: &wgpu::Device) -> Self::Pipeline {
        earthworks::compute::create_main_pipeline(device)
    }
}

/// Jobs that have just been run, in a uniform buffer too, and where their samples went.
pub(super) struct Generated<'a> {
    pub jobs: &'a [Job],
    pub uniform: &'a wgpu::Buffer,
    pub samples: &'a wgpu::Buffer,
    /// Whether they are for drawing, where coarse ground keeps further from the roads.
    pub drawn: bool,
}

impl Earthworks {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { pipeline: PipelineCache::new(device) }
    }

    pub fn compile(&mut self) -> bool {
        self.pipeline.start([Clamp])
    }

    pub fn record(&mut self, device: &wgpu::Device, pass: &mut wgpu::ComputePass, city: &City, generated: &Generated) {
        let threads = generated
            .jobs
            .iter()
            .map(|job| job.size.x.div_ceil(4) * job.size.y)
            .max()
            .unwrap_or(0)
            .next_multiple_of(HEIGHT_THREADS);
        let mut limits = vec![FourLimits::zeroed(); generated.jobs.len() * threads as usize];
        generated.jobs.par_iter().zip(limits.par_chunks_mut(threads as usize)).for_each(|(job, limits)| {
            let used = (job.size.x.div_ceil(4) * job.size.y) as usize;
            limits[..used].par_chunks_mut(TASK).enumerate().for_each(|(task, limits)| {
                survey(city, job, generated.drawn, (task * TASK) as u32, limits);
            });
        });
        let limits = gpu::buffer_with(device, "earthworks", &limits, BufferUsages::STORAGE);
        let [grids, limits, words] =
            [generated.uniform, &limits, generated.samples].map(wgpu::Buffer::as_entire_buffer_binding);
        pass.set_pipeline(self.pipeline.get(Clamp));
        bind_groups::BindGroup0::from_bindings(device, bind_groups::BindGroupLayout0 { grids, limits, words })
            .set(pass);
        pass.dispatch_workgroups(threads / HEIGHT_THREADS, generated.jobs.len() as u32, 1);
    }
}

/// Fills in the limits for a job's threads from `first` on.
fn survey(city: &City, job: &Job, drawn: bool, first: u32, limits: &mut [FourLimits]) {
    let origin = I64Vec2::new(join(job.origin_x) as i64, join(job.origin_z) as i64);
    let (metres, across) = (f64::from(job.step) / UNITS_PER_METRE, job.size.x.div_ceil(4));
    let mut surveyor = Surveyor::new(city);
    for (i, four) in (first..).zip(limits) {
        let found: [Limits; 4] = std::array::from_fn(|lane| {
            let sample = I64Vec2::new(i64::from(i % across) * 4 + lane as i64, (i / across).into());
            match drawn {
                true if metres > COARSEST_DRAWN => Limits::NONE,
                _ => surveyor.limits(origin + sample * i64::from(job.step), if drawn { metres - 1.0 } else { 0.0 }),
            }
        });
        *four = FourLimits { low: found.map(|limits| limits.low).into(), high: found.map(|limits| limits.high).into() };
    }
}
