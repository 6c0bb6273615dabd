//! The drainage stage's buffers: the cuttings of a dispatch's grids, and what the kernel makes of them.

use bytemuck::{Zeroable, cast_slice};
use glam::{IVec2, UVec4};

use super::order::{GROUP, Placed, Purpose};
use crate::{
    drainage::{Cutting, Sheet},
    field::Field,
    gpu::{self, Recorder, Scratch},
    shaders::{
        generate::drain::{self, DRAIN_THREADS, DrainJob, STRIP_BITS},
        shared::{drainage::PLACE_BITS, field::JOBS_PER_DISPATCH},
    },
};

pub(super) struct DrainPass {
    jobs: wgpu::Buffer,
    knots: Scratch,
    words: Scratch,
    segments: Scratch,
    /// A word for each sample, laid out as the ground is in scratch.
    pub channels: Scratch,
    pub waters: Scratch,
    /// A byte for each sample, for the classify stage. The kernel writes it where it judges the layers.
    pub hints: Scratch,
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
            hints: Scratch::new(device, "drainage: hints"),
        }
    }

    /// Uploads each grid's cutting. Returns the kernel's bindings, and the workgroups that each job needs for its dry strips
    /// and for those near water.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        field: &Field,
        purpose: Purpose,
        grids: impl Iterator<Item = (Placed, Cutting)>,
        [grounds, borders, constants]: [&wgpu::Buffer; 3],
    ) -> (wgpu::BindGroup, [u32; 2]) {
        // A chunk's 36 rows are few, so its threads take fewer each.
        let longest_strip = if purpose == Purpose::Chunks { 6 } else { 32 };
        let mut jobs = Vec::new();
        let mut knots = Vec::new();
        let mut segments = Vec::new();
        let mut words: Vec<i32> = Vec::new();
        let mut threads = [0; 2];
        for (placed @ Placed { first, stride, .. }, Cutting { sheet, carving, mut columns, rows }) in grids {
            // The kernel reads whole groups of columns.
            columns.resize(columns.len().next_multiple_of(GROUP as usize), columns[columns.len() - 1]);
            let [dry, near_water] = strips(&sheet, &columns, &rows, longest_strip);
            let mut append = |more: &[i32]| {
                words.extend_from_slice(more);
                (words.len() - more.len()) as u32
            };
            let [dry_start, wet_start] = [append(&dry), append(&near_water)];
            jobs.push(DrainJob {
                carving,
                scale: field.height_scale,
                first: first / GROUP,
                stride: stride / GROUP,
                first_knot: knots.len() as u32,
                first_segment: segments.len() as u32,
                knots_across: sheet.size.x as u32,
                first_list: append(cast_slice(&sheet.lists)),
                first_cell: append(cast_slice(&sheet.waters)),
                first_column: append(&columns),
                first_row: append(&rows),
                strips: UVec4::new(dry_start, wet_start, wet_start, wet_start + near_water.len() as u32),
                buried: placed.buried_water(field),
                ..DrainJob::zeroed()
            });
            knots.extend(sheet.knots);
            segments.extend(sheet.segments);
            threads = [threads[0].max(dry.len() as u32), threads[1].max(near_water.len() as u32)];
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
            self.hints.grow(&recorder.device, grounds.size() / 4),
            constants,
        ];
        let bindings = recorder.bind("drain", buffers, |device, bindings| {
            let [drain_jobs, knots, words, segments, grounds, borders, channels, waters, mismatches, painted] =
                bindings;
            let layout = drain::bind_groups::BindGroupLayout0 {
                drain_jobs,
                knots,
                words,
                segments,
                grounds,
                borders,
                channels,
                waters,
                mismatches,
                painted,
            };
            drain::bind_groups::BindGroup0::from_bindings(device, layout).inner().clone()
        });
        (bindings, threads.map(|threads| threads.div_ceil(DRAIN_THREADS)))
    }
}

/// A grid's strips of at most `longest` rows: the dry ones, and those near water. The latter are in order of their
/// segments, so that threads which run together loop equally long.
fn strips(sheet: &Sheet, columns: &[i32], rows: &[i32], longest: usize) -> [Vec<i32>; 2] {
    let mut dry = Vec::new();
    let mut near_water = Vec::new();
    let mut first_row = 0;
    for run in rows.chunk_by(|a, b| a >> PLACE_BITS == b >> PLACE_BITS).flat_map(|run| run.chunks(longest)) {
        for (group, places) in (0..).zip(columns.chunks(GROUP as usize)) {
            let strip = group | first_row << STRIP_BITS | (run.len() as i32) << (2 * STRIP_BITS);
            let cells = places.chunk_by(|a, b| a >> PLACE_BITS == b >> PLACE_BITS);
            let segments =
                cells.filter_map(|cell| sheet.segments_near_water(IVec2::new(cell[0], run[0]) >> PLACE_BITS));
            match segments.reduce(|a, b| a + b) {
                Some(segments) => near_water.push((segments, strip)),
                None => dry.push(strip),
            }
        }
        first_row += run.len() as i32;
    }
    near_water.sort_by_key(|&(segments, _)| segments);
    [dry, near_water.into_iter().map(|(_, strip)| strip).collect()]
}
