//! Heights and layers, from the seed into GPU buffers.

use bytemuck::Zeroable;
use glam::I64Vec2;
use wgpu::BufferUsages;

use super::{
    SampleBuffer,
    earthworks::{Earthworks, Generated},
    kernel::{Extra, Kernel, SMALLEST_TILE},
};
use crate::{
    error::{Error, Result},
    field::{Detail, gradient_table, split},
    gpu::{self, PipelineCache, Readback},
    shaders::{
        generate::{pointwise, range, tiled},
        shared::field::{HEIGHT_THREADS, JOBS_PER_DISPATCH, Job, Range},
    },
    space::Region,
    world::World,
};

/// The longest side of one job. It keeps a dispatch within every device's limit on workgroups.
const JOB_SIDE: u32 = 2048;
/// The octave-samples measured in one step: about 50 ms on a software driver.
const MEASURE_STEP: u64 = 1 << 25;

/// Where a kernel writes.
#[derive(Default)]
struct Output<'a> {
    samples: Option<&'a wgpu::Buffer>,
    extras: Option<&'a wgpu::Buffer>,
    drawn: bool,
}

/// Records the compute passes that make a world's heights and layers. It never submits or waits.
pub struct Generator {
    device: wgpu::Device,
    world: World,
    pipelines: PipelineCache<Kernel>,
    range_pipeline: Option<wgpu::ComputePipeline>,
    earthworks: Earthworks,
    pub(crate) constants: wgpu::Buffer,
    range: wgpu::Buffer,
    extremes: wgpu::Buffer,
    gradients: wgpu::Buffer,
    /// Bound where a kernel has an output that it does not write.
    unused: [wgpu::Buffer; 2],
    /// The parts of a finite map that are still to be measured.
    unmeasured: Vec<Region>,
    measured_range: Option<Readback>,
}

impl Generator {
    /// A generator for `world` on the caller's device.
    pub fn new(device: &wgpu::Device, world: &World) -> Self {
        let field = world.field();
        let unmeasured = match (field.range.get(), field.size) {
            (None, Some(size)) => {
                let rows = MEASURE_STEP / u64::from(size[0] * (field.full_detail.octaves + field.full_detail.gullies));
                Region::new([0.0; 2], size).tiles([size[0], (rows as u32).max(1)]).map(|(_, part)| part).collect()
            }
            _ => Vec::new(),
        };
        let storage = BufferUsages::STORAGE;
        let range = field.range.get().copied().unwrap_or(Range::zeroed());
        Self {
            device: device.clone(),
            world: world.clone(),
            pipelines: PipelineCache::new(device),
            range_pipeline: None,
            earthworks: Earthworks::new(device),
            constants: gpu::buffer_with(
                device,
                "field",
                std::slice::from_ref(&*field.constants),
                BufferUsages::UNIFORM,
            ),
            range: gpu::buffer_with(
                device,
                "range",
                &[range],
                BufferUsages::UNIFORM | storage | BufferUsages::COPY_SRC,
            ),
            extremes: gpu::buffer_with(device, "extremes", &[i32::MAX, i32::MIN], storage),
            gradients: gpu::buffer_with(
                device,
                "unity gradients",
                &if field.features.unity { gradient_table() } else { vec![0] },
                storage,
            ),
            unused: [(); 2].map(|()| gpu::buffer(device, "unused", 16, storage)),
            unmeasured,
            measured_range: None,
        }
    }

    /// Changes the world, and keeps the compiled kernels.
    pub fn set_world(&mut self, world: &World) {
        let old = std::mem::replace(self, Self::new(&self.device, world));
        self.pipelines = old.pipelines;
        self.range_pipeline = old.range_pipeline;
        self.earthworks = old.earthworks;
    }

    /// Starts compiling what chunks need, with or without their paint, and says whether it is all ready.
    pub(crate) fn compile_for_chunks(&mut self, paint: bool) -> bool {
        let field = self.world.field();
        let mut kernels = Kernel::all_for_chunks(field, if paint { Extra::Paint } else { Extra::None });
        let measuring = |part| Kernel::choose(field, &self.jobs_for(part, 0), tiled::MAX_TILE, true, Extra::None);
        kernels.extend(self.unmeasured.iter().map(measuring));
        self.pipelines.start(kernels) & (self.world.city().is_none() || self.earthworks.compile())
    }

    /// Records one short step of finding the range of a world with `normalize = "map"`, and says whether the
    /// range is now known. [`Self::generate`] records any steps that are left; call this first, with a submit
    /// after each step, to keep a large map from tripping the system's GPU watchdog.
    pub fn measure(&mut self, encoder: &mut wgpu::CommandEncoder) -> bool {
        // Sharing the result spares CPU queries from measuring the map again.
        if let Some(Ok(range)) =
            self.measured_range.take_if(|range| range.has_arrived()).map(|range| range.read(|range: &[Range]| range[0]))
            && range.scale != 0
        {
            self.world.field().range.get_or_init(|| range);
        }
        let Some(part) = self.unmeasured.pop() else { return true };
        let jobs = self.jobs_for(&part, 0);
        self.dispatch(
            encoder,
            Kernel::choose(self.world.field(), &jobs, tiled::MAX_TILE, true, Extra::None),
            &jobs,
            Output::default(),
        );
        if self.unmeasured.is_empty() {
            self.finish_range(encoder);
        }
        self.unmeasured.is_empty()
    }

    /// Records the work that fills `target` with the samples of `region`.
    pub fn generate(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        region: &Region,
        target: &SampleBuffer,
    ) -> Result<()> {
        if region.size[0] > target.size[0] || region.size[1] > target.size[1] {
            return Err(Error::Input(format!(
                "a region of {:?} samples does not fit a buffer of {:?}",
                region.size, target.size
            )));
        }
        self.generate_with_weights(encoder, &self.world.checked_region(region)?, target, None);
        Ok(())
    }

    /// `weights` gets eight bytes a sample, laid out as `target` is.
    pub(crate) fn generate_with_weights(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        region: &Region,
        target: &SampleBuffer,
        weights: Option<&wgpu::Buffer>,
    ) {
        while !self.measure(encoder) {}
        let jobs = self.jobs_for(region, target.stride);
        let kernel = Kernel::choose(
            self.world.field(),
            &jobs,
            tiled::MAX_TILE,
            false,
            if weights.is_some() { Extra::Weights } else { Extra::None },
        );
        self.dispatch(encoder, kernel, &jobs, Output { samples: Some(&target.buffer), extras: weights, drawn: false });
    }

    /// Runs jobs whose rows are padded to multiples of four, and no further.
    pub(crate) fn generate_chunks(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        jobs: &[Job],
        samples: &wgpu::Buffer,
        paint: Option<&wgpu::Buffer>,
    ) {
        let kernel = Kernel::choose(
            self.world.field(),
            jobs,
            SMALLEST_TILE,
            false,
            if paint.is_some() { Extra::Paint } else { Extra::None },
        );
        self.dispatch(encoder, kernel, jobs, Output { samples: Some(samples), extras: paint, drawn: true });
    }

    fn jobs_for(&self, region: &Region, stride: u32) -> Vec<Job> {
        let detail = self.world.field().full_detail;
        // Evenly, because every job of a dispatch gets as many threads as the largest.
        let size = region.size.map(|side| side.div_ceil(side.div_ceil(JOB_SIDE)).next_multiple_of(tiled::MAX_TILE));
        let job = |([x, z], part): ([u32; 2], Region)| {
            let first = z * size[1] * stride + x * size[0];
            job(part.position([0, 0]), part.size, part.step_units(), detail, first, stride)
        };
        region.tiles(size).map(job).collect()
    }

    fn dispatch(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        kernel: Kernel,
        jobs: &[Job],
        Output { samples, extras, drawn }: Output,
    ) {
        let device = &self.device;
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("heights"), timestamp_writes: None });
        let [width, height] = kernel.tile.map_or([4, 1], |side| [side; 2]);
        // A city's earthworks take eight bytes a sample, in one buffer for each dispatch.
        let largest = jobs.iter().map(|job| u64::from(job.size.x + 4) * u64::from(job.size.y) + 256).max().unwrap_or(1);
        let room = if self.world.city().is_some() { gpu::max_storage_bytes(device) / 8 / largest } else { u64::MAX };
        for jobs in jobs.chunks(room.clamp(1, JOBS_PER_DISPATCH.into()) as usize) {
            pass.set_pipeline(self.pipelines.get(kernel));
            let mut padded: Vec<Job> = jobs
                .iter()
                .map(|job| Job { broad_octaves: self.world.field().broad_octaves(job, width), ..*job })
                .collect();
            padded.resize(JOBS_PER_DISPATCH as usize, Job::zeroed());
            let job_buffer = gpu::buffer_with(device, "height jobs", &padded, BufferUsages::UNIFORM);
            let bindings = pointwise::bind_groups::BindGroupLayout0 {
                field: self.constants.as_entire_buffer_binding(),
                range: self.range.as_entire_buffer_binding(),
                unity_gradients: self.gradients.as_entire_buffer_binding(),
                jobs: job_buffer.as_entire_buffer_binding(),
                samples: samples.unwrap_or(&self.unused[0]).as_entire_buffer_binding(),
                extremes: self.extremes.as_entire_buffer_binding(),
                extras: extras.unwrap_or(&self.unused[1]).as_entire_buffer_binding(),
            };
            pointwise::bind_groups::BindGroup0::from_bindings(device, bindings).set(&mut pass);
            let threads =
                jobs.iter().map(|job| job.size.x.div_ceil(width) * job.size.y.div_ceil(height)).max().unwrap_or(0);
            pass.dispatch_workgroups(threads.div_ceil(HEIGHT_THREADS), jobs.len() as u32, 1);
            if let Some((city, samples)) = self.world.city().zip(samples) {
                self.earthworks.record(
                    device,
                    &mut pass,
                    city,
                    &Generated { jobs, uniform: &job_buffer, samples, drawn },
                );
            }
        }
    }

    fn finish_range(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let device = &self.device;
        let bindings = range::bind_groups::BindGroupLayout0 {
            field: self.constants.as_entire_buffer_binding(),
            extremes: self.extremes.as_entire_buffer_binding(),
            range: self.range.as_entire_buffer_binding(),
        };
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(self.range_pipeline.get_or_insert_with(|| range::compute::create_main_pipeline(device)));
        range::bind_groups::BindGroup0::from_bindings(device, bindings).set(&mut pass);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        self.measured_range = Some(Readback::of(device, encoder, &self.range, self.range.size()));
    }
}

/// A grid whose first sample lands at index `first` of the output, with `stride` samples to a row.
pub(crate) fn job(origin: I64Vec2, size: [u32; 2], step: u32, detail: Detail, first: u32, stride: u32) -> Job {
    let Detail { octaves, gullies } = detail;
    let (origin_x, origin_z) = (split(origin.x as u64), split(origin.y as u64));
    Job {
        origin_x,
        origin_z,
        size: size.into(),
        step,
        octaves,
        gullies,
        first: first / 4,
        stride: stride / 4,
        broad_octaves: 0,
    }
}
