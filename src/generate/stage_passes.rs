//! The compute passes of the base, drainage, modifiers and classify stages.
//!
//! Where the base knows enough to choose the layers, it writes straight to the output. Otherwise it writes the
//! samples and their stencil to scratch, drainage and the modifiers finish them there, and the classify stage writes the output.

use glam::UVec4;
use wgpu::BufferUsages;

use super::{
    drain_pass::DrainPass,
    kernel::{Base, Extra, Kernel, SMALLEST_TILE},
};
use crate::{
    drainage::{Cutting, Drainage},
    field::{Detail, Features, gradient_table, split},
    gpu::{self, PipelineCache, Recorder, Scratch},
    shaders::{
        generate::{
            classify::{self, ClassifyJob},
            modify, pointwise,
        },
        shared::field::{FieldConstants, GridJob, HEIGHT_THREADS, JOBS_PER_DISPATCH},
    },
    space::{COLUMN, Grid},
    stages::{Limits, Stencil},
    world::World,
};

/// The samples that the kernels read and write as one.
pub(super) const GROUP: u32 = 4;
/// A job's limits are padded to whole workgroups, by up to this many samples.
const LIMITS_PADDING: u32 = HEIGHT_THREADS * GROUP;

/// About the most bytes that a cutting takes for a cell, in any one buffer.
const CUTTING_BYTES: u32 = 64;

/// A grid to make, and where it goes.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub grid: Grid,
    pub detail: Detail,
    /// The index of its first sample in the buffer, and the samples from one row's start to the next.
    pub first: u32,
    pub stride: u32,
}

/// What samples are made for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Slopes are the true ones, at any step.
    Region,
    /// Slopes are between the chunk's own samples, as it is drawn.
    Chunks,
}

pub(super) struct StageOutput<'a> {
    pub purpose: Purpose,
    pub samples: &'a wgpu::Buffer,
    pub extra: Extra,
    pub extras: Option<&'a wgpu::Buffer>,
    /// For drained chunks.
    pub waters: Option<&'a wgpu::Buffer>,
}

/// Gives what the CPU has planned for some grids.
#[derive(Clone, Copy)]
pub(super) struct Planner<'a> {
    /// The modifiers' limits for each, row after row.
    pub limits: &'a dyn Fn(&[Grid]) -> Vec<Vec<Limits>>,
    pub cuttings: &'a dyn Fn(&Drainage, &[Grid]) -> Vec<Cutting>,
}

pub(crate) struct StagePasses {
    world: World,
    pipelines: PipelineCache<Kernel>,
    /// The compiled recipe, as of the last [`Self::upload_constants`].
    pub constants: wgpu::Buffer,
    /// The same for a drained world's base.
    detail_constants: wgpu::Buffer,
    drain: DrainPass,
    gradients: wgpu::Buffer,
    grid_jobs: wgpu::Buffer,
    classify_jobs: wgpu::Buffer,
    finished: Scratch,
    base_paint: Scratch,
    limits: Scratch,
    /// Bound where a kernel has outputs that it does not write.
    unused: [wgpu::Buffer; 2],
    /// The most samples that one dispatch may put in scratch, or need limits for.
    scratch_samples: u32,
}

impl StagePasses {
    pub fn new(device: &wgpu::Device, world: &World) -> Self {
        let mut passes = Self {
            world: world.clone(),
            pipelines: PipelineCache::new(device),
            constants: gpu::uniform::<FieldConstants>(device, "stages: constants"),
            detail_constants: gpu::uniform::<FieldConstants>(device, "stages: detail constants"),
            drain: DrainPass::new(device),
            gradients: gpu::buffer(device, "stages: no gradients", 4, BufferUsages::STORAGE),
            grid_jobs: gpu::uniform::<[GridJob; JOBS_PER_DISPATCH as usize]>(device, "stages: grid jobs"),
            classify_jobs: gpu::uniform::<[ClassifyJob; JOBS_PER_DISPATCH as usize]>(device, "stages: classify jobs"),
            finished: Scratch::new(device, "stages: finished ground"),
            base_paint: Scratch::new(device, "stages: base paint"),
            limits: Scratch::new(device, "stages: limits"),
            unused: [(); 2].map(|()| gpu::buffer(device, "stages: unused", 16, BufferUsages::STORAGE)),
            scratch_samples: (gpu::max_storage_bytes(device) / size_of::<Limits>() as u64)
                .min(most_scratch_samples(device)) as u32,
        };
        passes.set_world(device, world);
        passes
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn set_world(&mut self, device: &wgpu::Device, world: &World) {
        self.world = world.clone();
        let has_gradients = self.gradients.size() > 4;
        if world.field().features.unity && !has_gradients {
            self.gradients = gpu::buffer_with(device, "stages: gradients", &gradient_table(), BufferUsages::STORAGE);
        }
    }

    pub fn upload_constants(&self, recorder: &mut Recorder) {
        recorder.write(&self.constants, std::slice::from_ref(&*self.world.field().constants));
        if let Some(drainage) = self.world.drainage() {
            recorder.write(&self.detail_constants, std::slice::from_ref(&*drainage.detail.constants));
        }
    }

    /// Starts compiling what chunks need, and says whether it is all ready.
    pub(super) fn compile_for_chunks(&mut self, extra: Extra) -> bool {
        let stages = self.world.stages();
        let mut kernels = self.base(Purpose::Chunks, extra).all_kernels();
        kernels
            .extend(self.drain_kernels(Purpose::Chunks, COLUMN, extra).into_iter().filter(|_| self.world.is_drained()));
        kernels.extend(stages.has_modifiers().then_some(self.modify_kernel()));
        kernels.extend(stages.classifies_last().then(|| self.classify_kernel(Purpose::Chunks, Stencil::Alone, extra)));
        self.pipelines.start(kernels)
    }

    /// The longest side that one grid of a region may have, with samples `step` apart.
    pub(super) fn longest_side(&self, step: u32) -> u32 {
        /// It keeps a dispatch within every device's limit on workgroups.
        const LONGEST: u32 = 2048;
        /// What a stencil's margin and the padding to whole tiles add to a side.
        const ADDED: u32 = 16;
        let grids = if self.world.stages().stencil(step) == Stencil::Apart { Stencil::OFFSETS.len() as u32 } else { 1 };
        let fitting = (self.scratch_samples / grids - LIMITS_PADDING).isqrt() - ADDED;
        let fitting = fitting
            .min(((f64::from((self.most_cells() / grids).isqrt() - ADDED)) / self.cells_per_sample(step)) as u32);
        if self.needs_scratch() { LONGEST.min(fitting / 8 * 8).max(8) } else { LONGEST }
    }

    /// The most cells in the cuttings of one dispatch.
    fn most_cells(&self) -> u32 {
        self.scratch_samples * size_of::<Limits>() as u32 / CUTTING_BYTES
    }

    /// How many of drainage's cells lie from one of a region's samples to the next.
    fn cells_per_sample(&self, step: u32) -> f64 {
        let cell = |drainage: &Drainage| drainage.cell(drainage.level_of_step(step)) * f64::from(COLUMN);
        self.world.drainage().map_or(0.0, |drainage| f64::from(step) / cell(drainage))
    }

    fn needs_scratch(&self) -> bool {
        self.world.stages().classifies_last() || self.world.stages().has_modifiers()
    }

    /// Records the work for some grids of one region, or for some chunks. Upload the constants first.
    pub(super) fn record(&mut self, recorder: &mut Recorder, grids: &[Placed], output: &StageOutput, planner: Planner) {
        let Some(first) = grids.first() else { return };
        let mut at_once = JOBS_PER_DISPATCH as usize;
        if self.needs_scratch() {
            // The first grid is the largest.
            let sources = self.sources(first, output.purpose, 0);
            let samples = sources.len() * (room_for(&sources[0], output.purpose) + LIMITS_PADDING) as usize;
            at_once = (at_once / sources.len()).min(self.scratch_samples as usize / samples);
            let per_sample =
                if output.purpose == Purpose::Chunks { 1.5 } else { self.cells_per_sample(first.grid.step) };
            let cells: f64 = sources[0].grid.size.iter().map(|&side| f64::from(side) * per_sample + 4.0).product();
            if self.world.is_drained() {
                at_once = at_once.min((f64::from(self.most_cells()) / cells) as usize / sources.len()).max(1);
            }
        }
        for grids in grids.chunks(at_once) {
            if self.world.stages().classifies_last() {
                self.record_through_scratch(recorder, grids, output, planner);
            } else {
                self.record_ground(recorder, grids, output, planner);
            }
        }
    }

    fn base(&self, purpose: Purpose, extra: Extra) -> Base {
        let features = self.world.stages().base().features;
        let largest_tile = largest_tile(purpose);
        if !self.world.stages().classifies_last() {
            return Base { features, extra, largest_tile };
        }
        // Of the paint, the base then makes only the border noise.
        let extra = if features.grain { Extra::Paint } else { Extra::None };
        Base { features: Features { layers: 1, slope: None, ..features }, extra, largest_tile }
    }

    /// For dry strips, and for those near water.
    fn drain_kernels(&self, purpose: Purpose, step: u32, extra: Extra) -> [Kernel; 2] {
        let strata = self.world.recipe().drainage.strata.is_some();
        let has_long_strips = purpose == Purpose::Region && self.cells_per_sample(step) <= 0.25;
        let waters = purpose == Purpose::Chunks;
        let Features { layers, grain, .. } = self.world.field().features;
        let judged_layers = if self.drainage_judges(purpose, extra) { layers } else { 0 };
        [false, true].map(|near_water| Kernel::Drain {
            strata,
            near_water,
            four_rows: near_water && has_long_strips,
            waters,
            judged_layers,
            grain,
        })
    }

    /// Whether the drainage stage can judge the layers by all but the slope: its ground is final, and nothing else needs
    /// its border and channels.
    fn drainage_judges(&self, purpose: Purpose, extra: Extra) -> bool {
        self.world.is_drained()
            && !self.world.stages().has_modifiers()
            && purpose == Purpose::Region
            && extra == Extra::None
    }

    fn modify_kernel(&self) -> Kernel {
        Kernel::Modify { drained: self.world.is_drained() }
    }

    fn classify_kernel(&self, purpose: Purpose, stencil: Stencil, extra: Extra) -> Kernel {
        let Features { layers, slope, grain, channels, .. } = self.world.field().features;
        let waters = purpose == Purpose::Chunks && self.world.is_drained();
        Kernel::Classify {
            layers,
            by_slope: slope.is_some(),
            by_channels: channels,
            grain,
            apart: stencil == Stencil::Apart,
            prejudged: self.drainage_judges(purpose, extra),
            waters,
            extra,
        }
    }

    fn stencil(&self, grid: &Grid, purpose: Purpose) -> Stencil {
        if purpose == Purpose::Chunks { Stencil::Alone } else { self.world.stages().stencil(grid.step) }
    }

    /// The ground that a grid needs, placed in scratch from sample `first` on.
    fn sources(&self, placed: &Placed, purpose: Purpose, first: u32) -> Vec<Placed> {
        let grids = self.stencil(&placed.grid, purpose).grids(&placed.grid, GROUP);
        let stride = grids[0].size[0].next_multiple_of(largest_tile(purpose));
        let source = Placed { grid: grids[0], detail: placed.detail, first, stride };
        let room = room_for(&source, purpose);
        (0..).zip(grids).map(|(index, grid)| Placed { grid, first: first + index * room, ..source }).collect()
    }

    fn record_through_scratch(
        &mut self,
        recorder: &mut Recorder,
        grids: &[Placed],
        output: &StageOutput,
        planner: Planner,
    ) {
        let purpose = output.purpose;
        let mut all_sources = Vec::new();
        let mut jobs = Vec::new();
        let mut used = 0;
        for placed in grids {
            let sources = self.sources(placed, purpose, used);
            used += sources.len() as u32 * room_for(&sources[0], purpose);
            jobs.push(self.classify_job(placed, &sources[0], purpose));
            all_sources.extend(sources);
        }
        let bytes = u64::from(used) * 4;
        let finished = self.finished.grow(&recorder.device, bytes).clone();
        let paint_bytes = if self.world.field().features.grain || self.world.is_drained() { bytes } else { 0 };
        let base_paint = self.base_paint.grow(&recorder.device, paint_bytes).clone();
        let scratch = StageOutput { samples: &finished, extras: Some(&base_paint), ..*output };
        self.record_ground(recorder, &all_sources, &scratch, planner);

        recorder.write(&self.classify_jobs, &jobs);
        let extras = output.extras.unwrap_or(&self.unused[0]);
        let buffers = [
            &self.constants,
            output.samples,
            extras,
            &self.classify_jobs,
            &finished,
            &base_paint,
            &self.drain.channels.buffer,
            &self.drain.waters.buffer,
            output.waters.unwrap_or(&self.unused[1]),
            &self.drain.mismatches.buffer,
        ];
        let bindings = recorder.bind("classify", buffers, |device, bindings| {
            let [
                field,
                samples,
                extras,
                classify_jobs,
                finished,
                base_paint,
                base_channels,
                base_waters,
                waters,
                mismatches,
            ] = bindings;
            let layout = classify::bind_groups::BindGroupLayout0 {
                field,
                samples,
                extras,
                classify_jobs,
                finished,
                base_paint,
                base_channels,
                base_waters,
                waters,
                mismatches,
            };
            classify::bind_groups::BindGroup0::from_bindings(device, layout).inner().clone()
        });
        let kernel = self.classify_kernel(purpose, self.stencil(&grids[0].grid, purpose), output.extra);
        self.dispatch(recorder, "classify", kernel, &bindings, [workgroups(kernel, grids), grids.len() as u32]);
    }

    /// The job that makes `placed` from the ground whose first grid is `source`.
    fn classify_job(&self, placed: &Placed, source: &Placed, purpose: Purpose) -> ClassifyJob {
        let stencil = self.stencil(&placed.grid, purpose);
        let first = source.first / GROUP;
        let stride = source.stride / GROUP;
        let starts = stencil.starts(stride as usize, (room_for(source, purpose) / GROUP) as usize);
        let [own, neighbours @ ..] = starts.map(|start| first + start as u32);
        let mut job = ClassifyJob {
            neighbours: neighbours.into(),
            size: placed.grid.size.into(),
            source: own,
            source_stride: stride,
            first: placed.first / GROUP,
            stride: placed.stride / GROUP,
            is_bare: 0,
            level: 0,
        };
        if purpose == Purpose::Chunks {
            job.neighbours = UVec4::new(own.wrapping_sub(1), own + 1, own.wrapping_sub(stride), own + stride);
            job.is_bare = 1;
            job.level = (placed.grid.step / COLUMN).ilog2();
        }
        job
    }

    /// Records the base, drainage and the modifiers.
    fn record_ground(&mut self, recorder: &mut Recorder, grids: &[Placed], output: &StageOutput, planner: Planner) {
        let world = self.world.clone();
        let field = world.stages().base();
        let base = self.base(output.purpose, output.extra);
        let kernel = base.kernel(field, grids.iter().map(|placed| (placed.grid, placed.detail)));
        let job = |&Placed { grid, detail, first, stride }: &Placed| GridJob {
            origin_x: split(grid.origin.x as u64),
            origin_z: split(grid.origin.y as u64),
            size: grid.size.into(),
            step: grid.step,
            octaves: detail.octaves,
            gullies: detail.gullies,
            first: first / GROUP,
            stride: stride / GROUP,
            broad_octaves: field.broad_octaves(grid.step, detail, kernel.thread_size()[0]),
        };
        recorder.write(&self.grid_jobs, &grids.iter().map(job).collect::<Vec<_>>());
        let extras = output.extras.unwrap_or(&self.unused[0]);
        let constants = if world.is_drained() { &self.detail_constants } else { &self.constants };
        let buffers = [constants, &self.gradients, &self.grid_jobs, output.samples, extras];
        let bindings = recorder.bind("base", buffers, |device, [field, unity_gradients, jobs, samples, extras]| {
            let layout = pointwise::bind_groups::BindGroupLayout0 { field, unity_gradients, jobs, samples, extras };
            pointwise::bind_groups::BindGroup0::from_bindings(device, layout).inner().clone()
        });
        let jobs = grids.len() as u32;
        self.dispatch(recorder, "base", kernel, &bindings, [workgroups(kernel, grids), jobs]);
        if let (Some(drainage), Some(borders)) = (world.drainage(), output.extras) {
            let cuttings = (planner.cuttings)(drainage, &grids.iter().map(|placed| placed.grid).collect::<Vec<_>>());
            let cut = grids.iter().copied().zip(cuttings);
            let (bindings, workgroups) = self.drain.prepare(
                recorder,
                world.field(),
                output.purpose,
                cut,
                [output.samples, borders, &self.constants],
            );
            for (kernel, workgroups) in
                self.drain_kernels(output.purpose, grids[0].grid.step, output.extra).into_iter().zip(workgroups)
            {
                self.dispatch(recorder, "drain", kernel, &bindings, [workgroups, jobs]);
            }
        }
        if self.world.stages().has_modifiers() {
            self.record_modifiers(recorder, grids, output.samples, planner);
        }
    }

    fn record_modifiers(
        &mut self,
        recorder: &mut Recorder,
        grids: &[Placed],
        samples: &wgpu::Buffer,
        planner: Planner,
    ) {
        let in_groups = |grid: Grid| Grid { size: [grid.size[0].next_multiple_of(GROUP), grid.size[1]], ..grid };
        let planned = (planner.limits)(&grids.iter().map(|placed| in_groups(placed.grid)).collect::<Vec<_>>());
        // Every job has the room of the largest.
        let kernel = self.modify_kernel();
        let room = (workgroups(kernel, grids) * HEIGHT_THREADS * GROUP) as usize;
        let mut limits = vec![Limits::NONE; grids.len() * room];
        for (limits, planned) in limits.chunks_mut(room).zip(planned) {
            limits[..planned.len()].copy_from_slice(&planned);
        }
        let buffers = [&self.grid_jobs, self.limits.write(recorder, &limits), samples];
        let bindings = recorder.bind("modify", buffers, |device, [grids, limits, words]| {
            let layout = modify::bind_groups::BindGroupLayout0 { grids, limits, words };
            modify::bind_groups::BindGroup0::from_bindings(device, layout).inner().clone()
        });
        self.dispatch(recorder, "modify", kernel, &bindings, [workgroups(kernel, grids), grids.len() as u32]);
    }

    fn dispatch(
        &mut self,
        recorder: &mut Recorder,
        label: &str,
        kernel: Kernel,
        bindings: &wgpu::BindGroup,
        [workgroups, jobs]: [u32; 2],
    ) {
        let mut pass = recorder.compute(label);
        pass.set_pipeline(self.pipelines.get(kernel));
        pass.set_bind_group(0, bindings, &[]);
        pass.dispatch_workgroups(workgroups, jobs, 1);
    }
}

/// Regions have room for the largest tiles, and chunks only for the smallest.
fn largest_tile(purpose: Purpose) -> u32 {
    if purpose == Purpose::Region { crate::shaders::generate::tiled::MAX_TILE } else { SMALLEST_TILE }
}

/// The samples that a grid takes in scratch.
fn room_for(source: &Placed, purpose: Purpose) -> u32 {
    source.stride * source.grid.size[1].next_multiple_of(largest_tile(purpose))
}

/// The workgroups that each job gets: enough for the largest.
fn workgroups(kernel: Kernel, grids: &[Placed]) -> u32 {
    let [columns, rows] = kernel.thread_size();
    let threads = grids.iter().map(|placed| placed.grid.size[0].div_ceil(columns) * placed.grid.size[1].div_ceil(rows));
    threads.fold(0, u32::max).div_ceil(HEIGHT_THREADS)
}

/// The most samples in scratch at once. A software driver's should stay in the processor's cache from stage to stage.
fn most_scratch_samples(device: &wgpu::Device) -> u64 {
    if device.adapter_info().device_type == wgpu::DeviceType::Cpu { 1 << 19 } else { 1 << 22 }
}
