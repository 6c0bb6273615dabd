//! The compute passes of the stages from the base to the layers.
//!
//! Where the base knows enough to choose the layers, it writes straight to the output. Otherwise it writes the
//! samples and their stencil to scratch, drainage, the edits and the modifiers finish them there, and the classify stage writes the output.

use wgpu::BufferUsages;

use super::{
    drain_pass::DrainPass,
    edit_pass::EditPass,
    kernel::{Base, Extra, Kernel},
    order::{GROUP, Placed, Planner, Purpose, StageOutput},
    scratch_room::{ScratchRoom, largest_tile, most_samples, room_for},
};
use crate::{
    field::{Features, gradient_table, split},
    gpu::{self, PipelineCache, Recorder, Scratch},
    shaders::{
        generate::{
            classify::{self, ClassifyJob},
            modify, pointwise,
        },
        shared::{
            climate::BiomeRules,
            field::{FieldConstants, GridJob, HEIGHT_THREADS, JOBS_PER_DISPATCH},
        },
    },
    space::{COLUMN, Grid},
    stages::{Limits, Stencil},
    world::World,
};

pub(crate) struct StagePasses {
    world: World,
    pipelines: PipelineCache<Kernel>,
    /// The compiled recipe, as of the last [`Self::upload_constants`].
    pub constants: wgpu::Buffer,
    /// The same for a drained world's base.
    detail_constants: wgpu::Buffer,
    pub biome_rules: wgpu::Buffer,
    /// Whether the samples that are being made may lie in more than one biome.
    is_mixed: bool,
    drain: DrainPass,
    edit: EditPass,
    gradients: wgpu::Buffer,
    grid_jobs: wgpu::Buffer,
    classify_jobs: wgpu::Buffer,
    finished: Scratch,
    base_paint: Scratch,
    limits: Scratch,
    /// Bound where a kernel has outputs that it does not write.
    unused: [wgpu::Buffer; 2],
    scratch_samples: u32,
}

impl StagePasses {
    pub fn new(device: &wgpu::Device, world: &World) -> Self {
        let mut passes = Self {
            world: world.clone(),
            pipelines: PipelineCache::new(device),
            constants: gpu::uniform::<FieldConstants>(device, "stages: constants"),
            detail_constants: gpu::uniform::<FieldConstants>(device, "stages: detail constants"),
            biome_rules: gpu::uniform::<BiomeRules>(device, "stages: biomes' rules"),
            is_mixed: false,
            drain: DrainPass::new(device),
            edit: EditPass::new(device),
            gradients: gpu::buffer(device, "stages: no gradients", 4, BufferUsages::STORAGE),
            grid_jobs: gpu::uniform::<[GridJob; JOBS_PER_DISPATCH as usize]>(device, "stages: grid jobs"),
            classify_jobs: gpu::uniform::<[ClassifyJob; JOBS_PER_DISPATCH as usize]>(device, "stages: classify jobs"),
            finished: Scratch::new(device, "stages: finished ground"),
            base_paint: Scratch::new(device, "stages: base paint"),
            limits: Scratch::new(device, "stages: limits"),
            unused: [(); 2].map(|()| gpu::buffer(device, "stages: unused", 16, BufferUsages::STORAGE)),
            scratch_samples: most_samples(device),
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
        recorder.write(&self.biome_rules, &self.world.field().rules);
        if let Some(drainage) = self.world.drainage() {
            recorder.write(&self.detail_constants, std::slice::from_ref(&*drainage.detail.constants));
        }
    }

    /// Starts compiling what chunks need, and says whether it is all ready.
    pub(super) fn compile_for_chunks(&mut self, extra: Extra) -> bool {
        self.is_mixed = self.world.climate().is_some();
        let stages = self.world.stages();
        let mut kernels = self.base(Purpose::Chunks, extra).all_kernels();
        kernels
            .extend(self.drain_kernels(Purpose::Chunks, COLUMN, extra).into_iter().filter(|_| self.world.is_drained()));
        kernels.extend(stages.edits.is_some().then_some(self.edit_kernel(Purpose::Chunks)));
        kernels.extend(stages.covering_edits().map(|_| Kernel::Repaint));
        kernels.extend(stages.has_modifiers().then_some(self.modify_kernel()));
        kernels.extend(stages.classifies_last().then(|| self.classify_kernel(Purpose::Chunks, Stencil::Alone, extra)));
        self.pipelines.start(kernels)
    }

    pub(super) fn room(&self) -> ScratchRoom<'_> {
        ScratchRoom { world: &self.world, samples: self.scratch_samples }
    }

    /// Records the work for some grids of one region, or for some chunks. Upload the constants first.
    pub(super) fn record(
        &mut self,
        recorder: &mut Recorder,
        grids: &[Placed],
        output: &StageOutput,
        planner: &dyn Planner,
    ) {
        let Some(first) = grids.first() else { return };
        for grids in grids.chunks(self.room().grids_at_once(first, output.purpose)) {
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
        let has_long_strips = purpose == Purpose::Region && self.room().cells_per_sample(step) <= 0.25;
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
            && self.world.stages().edits.is_none()
            && purpose == Purpose::Region
            && extra == Extra::None
            && !self.is_mixed
    }

    fn has_waters(&self, purpose: Purpose) -> bool {
        purpose == Purpose::Chunks && self.world.has_inland_water()
    }

    fn edit_kernel(&self, purpose: Purpose) -> Kernel {
        Kernel::Edit { drained: self.world.is_drained(), waters: self.has_waters(purpose) }
    }

    fn modify_kernel(&self) -> Kernel {
        Kernel::Modify { drained: self.world.is_drained() }
    }

    fn classify_kernel(&self, purpose: Purpose, stencil: Stencil, extra: Extra) -> Kernel {
        let Features { layers, slope, grain, channels, .. } = self.world.field().features;
        let waters = self.has_waters(purpose);
        Kernel::Classify {
            layers,
            by_slope: slope.is_some(),
            by_channels: channels,
            grain,
            apart: stencil == Stencil::Apart,
            prejudged: self.drainage_judges(purpose, extra),
            mixed: self.is_mixed,
            waters,
            extra,
        }
    }

    fn record_through_scratch(
        &mut self,
        recorder: &mut Recorder,
        grids: &[Placed],
        output: &StageOutput,
        planner: &dyn Planner,
    ) {
        let purpose = output.purpose;
        let mut all_sources = Vec::new();
        let mut jobs = Vec::new();
        let mut used = 0;
        for placed in grids {
            let sources = self.room().sources(placed, purpose, used);
            used += sources.len() as u32 * room_for(&sources[0], purpose);
            let job = self.room().classify_job(placed, &sources[0], purpose);
            jobs.push(ClassifyJob { biomes: planner.mixes().biomes(&placed.grid), ..job });
            all_sources.extend(sources);
        }
        let bytes = u64::from(used) * 4;
        let finished = self.finished.grow(&recorder.device, bytes).clone();
        let paint_bytes = if self.world.field().features.grain || self.world.is_drained() { bytes } else { 0 };
        let base_paint = self.base_paint.grow(&recorder.device, paint_bytes).clone();
        let scratch = StageOutput { samples: &finished, extras: Some(&base_paint), ..*output };
        let biomes = jobs.iter().fold(0, |biomes, job| biomes | job.biomes);
        // Chunks always take the one kernel, which is then all that a view must compile.
        self.is_mixed = self.world.climate().is_some() && (purpose == Purpose::Chunks || !biomes.is_power_of_two());
        if self.world.climate().is_some() && !self.is_mixed {
            recorder.write(&self.constants, &[self.world.field().rules[biomes.ilog2() as usize]]);
        }
        self.record_ground(recorder, &all_sources, &scratch, planner);
        if self.is_mixed {
            let mut nearest = vec![0_u8; used as usize];
            for (mixes, job) in
                grids.iter().zip(&jobs).filter_map(|(placed, job)| Some((planner.mixes().0.get(&placed.grid)?, job)))
            {
                let [first, stride] = [job.source, job.source_stride].map(|groups| (groups * GROUP) as usize);
                mixes.spread(&mut nearest[first..], stride, |mix| mix.biomes()[0]);
            }
            self.drain.hints.write(recorder, &nearest);
        }

        recorder.write(&self.classify_jobs, &jobs);
        let extras = output.extras.unwrap_or(&self.unused[0]);
        let buffers = [
            // First, so that chunks and their tiles each keep a bind group.
            output.samples,
            &self.constants,
            extras,
            &self.classify_jobs,
            &finished,
            &base_paint,
            &self.drain.channels.buffer,
            &self.drain.waters.buffer,
            output.waters.unwrap_or(&self.unused[1]),
            &self.drain.hints.buffer,
            &self.biome_rules,
        ];
        let bindings = recorder.bind("classify", buffers, |device, bindings| {
            let [
                samples,
                field,
                extras,
                classify_jobs,
                finished,
                base_paint,
                base_channels,
                base_waters,
                waters,
                hints,
                biome_rules,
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
                hints,
                biome_rules,
            };
            classify::bind_groups::BindGroup0::from_bindings(device, layout).inner().clone()
        });
        let kernel = self.classify_kernel(purpose, self.room().stencil(&grids[0].grid, purpose), output.extra);
        self.dispatch(recorder, "classify", kernel, &bindings, [workgroups(kernel, grids), grids.len() as u32]);
        if output.has_layers
            && let Some((bindings, parts)) =
                self.edit.prepare_paint(recorder, &self.world, purpose, grids, output.samples)
        {
            let kernel = Kernel::Repaint;
            self.dispatch(recorder, "repaint", kernel, &bindings, [workgroups(kernel, &parts), parts.len() as u32]);
        }
    }

    /// Records the base, drainage, the edits and the modifiers.
    fn record_ground(
        &mut self,
        recorder: &mut Recorder,
        grids: &[Placed],
        output: &StageOutput,
        planner: &dyn Planner,
    ) {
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
        let buffers = [output.samples, constants, &self.gradients, &self.grid_jobs, extras];
        let bindings = recorder.bind("base", buffers, |device, [samples, field, unity_gradients, jobs, extras]| {
            let layout = pointwise::bind_groups::BindGroupLayout0 { field, unity_gradients, jobs, samples, extras };
            pointwise::bind_groups::BindGroup0::from_bindings(device, layout).inner().clone()
        });
        let jobs = grids.len() as u32;
        self.dispatch(recorder, "base", kernel, &bindings, [workgroups(kernel, grids), jobs]);
        if let (Some(drainage), Some(borders)) = (world.drainage(), output.extras) {
            let cuttings = planner.cuttings(drainage, &grids.iter().map(|placed| placed.grid).collect::<Vec<_>>());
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
        let water_bytes = if self.has_waters(output.purpose) { output.samples.size() } else { 0 };
        let buffers =
            [output.samples, &self.drain.channels.buffer, self.drain.waters.grow(&recorder.device, water_bytes)];
        if let Some((bindings, parts)) = self.edit.prepare_ground(recorder, &world, output.purpose, grids, buffers) {
            let kernel = self.edit_kernel(output.purpose);
            self.dispatch(recorder, "edit", kernel, &bindings, [workgroups(kernel, &parts), parts.len() as u32]);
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
        planner: &dyn Planner,
    ) {
        let in_groups = |grid: Grid| Grid { size: [grid.size[0].next_multiple_of(GROUP), grid.size[1]], ..grid };
        let planned = planner.limits(&grids.iter().map(|placed| in_groups(placed.grid)).collect::<Vec<_>>());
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

/// The workgroups that each job gets: enough for the largest.
fn workgroups(kernel: Kernel, grids: &[Placed]) -> u32 {
    let [columns, rows] = kernel.thread_size();
    let threads = grids.iter().map(|placed| placed.grid.size[0].div_ceil(columns) * placed.grid.size[1].div_ceil(rows));
    threads.fold(0, u32::max).div_ceil(HEIGHT_THREADS)
}
