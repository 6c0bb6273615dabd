//! The drainage stage's buffers: the cuttings of a dispatch's grids, and what the kernel makes of them.

use bytemuck::{Zeroable, cast_slice};
use glam::UVec2;

use super::stage_passes::{GROUP, Placed, Purpose};
use crate::{
    drainage::Cutting,
    field::Field,
    gpu::{self, Recorder, Scratch},
    shaders::{
        generate::drain::{self, DRAIN_THREADS, DrainJob},
        shared::{drainage::PLACE_BITS, field::JOBS_PER_DISPATCH},
    },
    space::COLUMN,
};

pub(super) struct DrainPass {
    jobs: wgpu::Buffer,
    knots: Scratch,
    words: Scratch,
    segments: Scratch,
    /// A word for each sample, laid out as the ground is in scratch.
    pub channels: Scratch,
    pub waters: Scratch,
}

impl DrainPass {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            jobs: gpu::uniform::<[DrainJob; JOBS_PER_DISPATCH as usize]>(device, "drainage: jobs"),
            knots: Scratch::new(device, "drainage: knots"),
            words: Scratch::new(device, "drainage: cells, lists and places"),
            segments: Scratch::new(device, "drainage: segments"),
            channels: Scratch::new(device, "drainage: channels"),
            waters: Scratch::new(device, "drainage: waters"),
        }
    }

    /// Uploads each grid's cutting. Returns the kernel's bindings, and the workgroups that each job needs.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        field: &Field,
        purpose: Purpose,
        grids: impl Iterator<Item = (Placed, Cutting)>,
        [grounds, borders]: [&wgpu::Buffer; 2],
    ) -> (wgpu::BindGroup, u32) {
        // A chunk's 36 rows are few, so its threads take fewer each.
        let longest_run = if purpose == Purpose::Chunks { 6 } else { 32 };
        let mut jobs = Vec::new();
        let mut knots = Vec::new();
        let mut segments = Vec::new();
        let mut words: Vec<i32> = Vec::new();
        let mut threads = 0;
        for (Placed { grid, first, stride, .. }, Cutting { sheet, carving, mut columns, rows }) in grids {
            // The kernel reads whole groups of columns.
            columns.resize(columns.len().next_multiple_of(GROUP as usize), columns[columns.len() - 1]);
            let runs = rows.chunk_by(|a, b| a >> PLACE_BITS == b >> PLACE_BITS).flat_map(|run| run.chunks(longest_run));
            let mut run_starts = vec![0];
            runs.for_each(|run| run_starts.push(run_starts[run_starts.len() - 1] + run.len() as i32));
            let runs = run_starts.len() as u32 - 1;
            let mut append = |more: &[i32]| {
                words.extend_from_slice(more);
                (words.len() - more.len()) as u32
            };
            jobs.push(DrainJob {
                carving,
                scale: field.height_scale,
                size: UVec2::from(grid.size),
                first: first / GROUP,
                stride: stride / GROUP,
                first_knot: knots.len() as u32,
                first_segment: segments.len() as u32,
                knots_across: sheet.size.x as u32,
                first_list: append(cast_slice(&sheet.lists)),
                first_cell: append(cast_slice(&sheet.waters)),
                first_place: append(&[columns, rows].concat()),
                first_run: append(&run_starts),
                runs,
                buried: (i64::from(grid.step / COLUMN) << field.height_scale.bits).min(1 << 22) as i32,
                ..DrainJob::zeroed()
            });
            knots.extend(sheet.knots);
            segments.extend(sheet.segments);
            threads = threads.max(grid.size[0].div_ceil(GROUP) * runs);
        }
        // A bound array must have an element, even where there is no river.
        segments.push(Zeroable::zeroed());
        recorder.write(&self.jobs, &jobs);
        let water_bytes = if purpose == Purpose::Chunks { grounds.size() } else { 0 };
        let buffers = [
            &self.jobs,
            self.knots.write(recorder, &knots),
            self.words.write(recorder, &words),
            self.segments.write(recorder, &segments),
            grounds,
            borders,
            self.channels.grow(&recorder.device, grounds.size()),
            self.waters.grow(&recorder.device, water_bytes),
        ];
        let bindings = recorder.bind("drain", buffers, |device, bindings| {
            let [drain_jobs, knots, words, segments, grounds, borders, channels, waters] = bindings;
            let layout = drain::bind_groups::BindGroupLayout0 {
                drain_jobs,
                knots,
                words,
                segments,
                grounds,
                borders,
                channels,
                waters,
            };
            drain::bind_groups::BindGroup0::from_bindings(device, layout).inner().clone()
        });
        (bindings, threads.div_ceil(DRAIN_THREADS))
    }
}
