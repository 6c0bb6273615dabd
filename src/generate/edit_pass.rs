//! The passes that apply stamps and strokes. The CPU has worked out what they do, so each reads one item a sample.

use bytemuck::Zeroable;
use glam::IVec4;

use super::order::{GROUP, Placed, Purpose};
use crate::{
    edits::{Cover, Edits, Sampling, Shaping},
    field::Field,
    gpu::{Recorder, Scratch},
    shaders::{
        generate::{
            edit::{self, Edit, EditJob},
            repaint::{self, RepaintJob},
        },
        shared::drainage::NO_WATER,
    },
    space::{COLUMN, Grid},
    world::World,
};

/// About how many samples' edits one core works out at a time.
const SAMPLES_PER_TASK: u32 = 1 << 14;

pub(super) struct EditPass {
    edit_jobs: Scratch,
    edits: Scratch,
    repaint_jobs: Scratch,
    covers: Scratch,
}

/// What `make` gives for each part of some grids that it gives anything for. The parts' rows are whole groups.
///
/// A region is shared out among the workers. Chunks are not, because a frame must not wait behind their plans.
fn planned<T: Send>(
    world: &World,
    purpose: Purpose,
    grids: &[Placed],
    make: impl Fn(&Grid, Sampling) -> Option<T> + Sync,
) -> Vec<(Placed, T)> {
    let in_groups = |placed: &Placed| Grid {
        size: [placed.grid.size[0].next_multiple_of(GROUP), placed.grid.size[1]],
        ..placed.grid
    };
    if purpose == Purpose::Chunks {
        return grids
            .iter()
            .filter_map(|placed| Some((*placed, make(&in_groups(placed), chunk_sampling(&placed.grid))?)))
            .collect();
    }
    let bands = grids.iter().flat_map(|placed| {
        let grid = in_groups(placed);
        let band = move |([_, row], grid): ([u32; 2], Grid)| Placed {
            grid,
            first: placed.first + row * placed.stride,
            ..*placed
        };
        grid.parts([grid.size[0], SAMPLES_PER_TASK.div_ceil(grid.size[0])]).map(band)
    });
    world.workers().map(bands, |band| Some((band, make(&band.grid, Sampling::Exact)?))).into_iter().flatten().collect()
}

/// The finest chunks are what queries give.
fn chunk_sampling(grid: &Grid) -> Sampling {
    if grid.step > COLUMN { Sampling::Coarse } else { Sampling::Exact }
}

fn words(edits: &Edits, grid: &Grid, sampling: Sampling) -> Option<Vec<u32>> {
    edits.covers(grid, sampling).map(|covers| covers.iter().map(Cover::word).collect())
}

/// A word for each sample of each of some chunks' grids in turn.
pub(super) fn cover_words(edits: &Edits, grids: &[Grid]) -> Vec<u32> {
    let of_grid = |grid: &Grid| words(edits, grid, chunk_sampling(grid)).unwrap_or_else(|| vec![0; grid.count()]);
    grids.iter().map(of_grid).collect::<Vec<_>>().concat()
}

impl EditPass {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            edit_jobs: Scratch::new(device, "edits: jobs"),
            edits: Scratch::new(device, "edits: shifts"),
            repaint_jobs: Scratch::new(device, "edits: repainting jobs"),
            covers: Scratch::new(device, "edits: covers"),
        }
    }

    /// Uploads the edits of the ground. Returns the kernel's bindings and the parts that it works on, if there are any.
    pub fn prepare_ground(
        &mut self,
        recorder: &mut Recorder,
        world: &World,
        purpose: Purpose,
        grids: &[Placed],
        [grounds, channels, waters]: [&wgpu::Buffer; 3],
    ) -> Option<(wgpu::BindGroup, Vec<Placed>)> {
        let edits = world.stages().edits.as_ref()?;
        // With no drainage to do it, this pass gives every chunk its water.
        let needs_all = purpose == Purpose::Chunks && world.has_inland_water() && !world.is_drained();
        let unedited = |grid: &Grid| Shaping { shifts: vec![Default::default(); grid.count()], lakes: Vec::new() };
        let parts = planned(world, purpose, grids, |grid, sampling| {
            edits.shaping(grid, sampling).or_else(|| needs_all.then(|| unedited(grid)))
        });
        let mut jobs = Vec::new();
        let mut groups = Vec::new();
        for (placed, shaping) in &parts {
            jobs.push(edit_job(world.field(), placed, groups.len() as u32));
            groups.extend(shaping.shifts.as_chunks::<4>().0.iter().enumerate().map(|(group, shifts)| Edit {
                taken: shifts.map(|shift| shift.taken).into(),
                added: shifts.map(|shift| shift.added).into(),
                lake: shaping.lakes.get(group * 4..group * 4 + 4).map_or(IVec4::splat(NO_WATER), IVec4::from_slice),
            }));
        }
        jobs.first()?;
        let buffers =
            [self.edit_jobs.write(recorder, &jobs), self.edits.write(recorder, &groups), grounds, channels, waters];
        let bindings = recorder.bind("edit", buffers, |device, [edit_jobs, edits, grounds, channels, waters]| {
            let layout = edit::bind_groups::BindGroupLayout0 { edit_jobs, edits, grounds, channels, waters };
            edit::bind_groups::BindGroup0::from_bindings(device, layout).inner().clone()
        });
        Some((bindings, parts.into_iter().map(|(placed, _)| placed).collect()))
    }

    /// The same for the paint on finished samples.
    pub fn prepare_paint(
        &mut self,
        recorder: &mut Recorder,
        world: &World,
        purpose: Purpose,
        grids: &[Placed],
        samples: &wgpu::Buffer,
    ) -> Option<(wgpu::BindGroup, Vec<Placed>)> {
        let edits = world.stages().covering_edits()?;
        let parts = planned(world, purpose, grids, |grid, sampling| words(edits, grid, sampling));
        let mut jobs = Vec::new();
        let mut covers: Vec<u32> = Vec::new();
        for (Placed { grid, first, stride, .. }, words) in &parts {
            let source = covers.len() as u32 / GROUP;
            jobs.push(RepaintJob {
                size: grid.size.into(),
                first: first / GROUP,
                stride: stride / GROUP,
                source,
                padding: 0,
            });
            covers.extend(words);
        }
        jobs.first()?;
        let buffers = [samples, self.repaint_jobs.write(recorder, &jobs), self.covers.write(recorder, &covers)];
        let bindings = recorder.bind("repaint", buffers, |device, [samples, repaint_jobs, covers]| {
            let layout = repaint::bind_groups::BindGroupLayout0 { repaint_jobs, covers, samples };
            repaint::bind_groups::BindGroup0::from_bindings(device, layout).inner().clone()
        });
        Some((bindings, parts.into_iter().map(|(placed, _)| placed).collect()))
    }
}

fn edit_job(field: &Field, placed: &Placed, source: u32) -> EditJob {
    EditJob {
        scale: field.height_scale,
        size: placed.grid.size.into(),
        first: placed.first / GROUP,
        stride: placed.stride / GROUP,
        source,
        buried: placed.buried_water(field).max(1),
        ..EditJob::zeroed()
    }
}
