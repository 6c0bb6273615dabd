//! Runs the stages up to the layers on the CPU, for a grid or for scattered points.

use std::{borrow::Cow, ops::Range};

use bytemuck::cast_slice;
use glam::I64Vec2;

use super::{Limits, Stages, Stencil};
use crate::{
    field::{BaseOutput, Channels, Field, Judged},
    recipe::{MAX_LAYERS, Slope},
    space::Grid,
};

/// The fewest samples that are worth handing to another core.
const LEAST_TASK: usize = 4096;
/// Each band of a grid finds every column's place on the lattices, which this many rows repay.
const LEAST_BAND_ROWS: usize = 8;
/// Strips are cut at multiples of this many columns, which fill the widest lanes with bytes.
const STRIP_MULTIPLE: u32 = 64;
const CACHE_LINE: usize = 64;
const ROWS_FETCHED_AHEAD: usize = 2;

/// Where the results go, an item for each sample. What has an empty slice is not made.
#[derive(Default)]
pub(crate) struct Products<'a> {
    pub values: &'a mut [i32],
    pub heights: &'a mut [f32],
    pub layers: &'a mut [u8],
    pub weights: &'a mut [[u8; MAX_LAYERS]],
}

impl Products<'_> {
    fn has_paint(&self) -> bool {
        !self.layers.is_empty() || !self.weights.is_empty()
    }

    /// The next `count` samples, which are then no longer part of it.
    fn split_off(&mut self, count: usize) -> Self {
        Self {
            values: self.values.split_off_mut(..count).unwrap_or_default(),
            heights: self.heights.split_off_mut(..count).unwrap_or_default(),
            layers: self.layers.split_off_mut(..count).unwrap_or_default(),
            weights: self.weights.split_off_mut(..count).unwrap_or_default(),
        }
    }

    /// Fetches its memory while the samples are worked out. A plain world would otherwise wait a fifth of its time.
    fn prefetch(&self) {
        let arrays: [&[u8]; 3] = [cast_slice(self.values), cast_slice(self.heights), self.layers];
        for bytes in arrays {
            bytes.chunks_exact(CACHE_LINE).for_each(|line| prefetch(&line[0]));
        }
    }

    fn part(&mut self, first: usize, count: usize) -> Products<'_> {
        let range = first..first + count;
        Products {
            values: self.values.get_mut(range.clone()).unwrap_or_default(),
            heights: self.heights.get_mut(range.clone()).unwrap_or_default(),
            layers: self.layers.get_mut(range.clone()).unwrap_or_default(),
            weights: self.weights.get_mut(range).unwrap_or_default(),
        }
    }
}

#[cfg(target_arch = "x86_64")]
fn prefetch(byte: &u8) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
    // SAFETY: every x86-64 processor has the instruction, and it changes nothing.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(byte).cast()) }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch(_: &u8) {}

/// The channels of a run of samples. Those that are not needed stay empty.
#[derive(Clone, Default)]
struct ChannelRun {
    value: Vec<i32>,
    /// The value before the modifiers, where layers go by that.
    base_value: Vec<i32>,
    border: Vec<i32>,
    slope: Vec<i32>,
}

impl ChannelRun {
    fn channels(&mut self) -> Channels<'_> {
        Channels { value: &mut self.value, border: &mut self.border, slope: &mut self.slope }
    }
}

impl Stages {
    /// Makes a grid's samples, row after row, on all cores.
    pub fn fill(&self, grid: &Grid, mut products: Products) {
        let [width, depth] = grid.size.map(|side| side as usize);
        let mut rows = depth;
        if grid.count() > LEAST_TASK {
            let least_rows = LEAST_TASK.div_ceil(width).max(LEAST_BAND_ROWS);
            rows = depth.div_ceil(4 * self.workers.count()).max(least_rows).min(Field::STRIP[1] as usize);
        }
        let bands = grid.parts([grid.size[0], rows as u32]).map(|(_, band)| (band, products.split_off(band.count())));
        self.workers.map(bands, |(band, products)| self.fill_band(&band, products));
    }

    /// Makes the samples at `positions`, on all cores if there are many.
    pub fn sample(&self, positions: &[I64Vec2], mut products: Products) {
        if positions.len() <= LEAST_TASK {
            return self.sample_few(positions, products);
        }
        let tasks = positions.chunks(LEAST_TASK).map(|positions| (positions, products.split_off(positions.len())));
        self.workers.map(tasks, |(positions, products)| self.sample_few(positions, products));
    }

    /// The finished value at one position.
    pub fn value_at(&self, position: I64Vec2) -> i32 {
        let mut value = [0];
        self.field.base_at(&[position], Channels { value: &mut value, ..Channels::default() });
        if self.has_modifiers() { self.limiter(0.0)(position).apply(value[0]) } else { value[0] }
    }

    fn fill_band(&self, band: &Grid, mut products: Products) {
        let [width, depth] = band.size;
        let stencil = if products.has_paint() { self.stencil(band.step) } else { Stencil::Alone };
        let strip_width = width.div_ceil(width.div_ceil(self.field.strip_width())).next_multiple_of(STRIP_MULTIPLE);
        let mut slopes = Vec::new();
        let mut limiter = self.limiter(0.0);
        for ([first_column, _], strip) in band.parts([strip_width, depth]) {
            let columns = strip.size[0] as usize;
            let grids = stencil.grids(&strip, 1);
            let mut makers: Vec<_> = grids
                .iter()
                .map(|grid| self.field.base_rows(grid, self.field.full_detail, BaseOutput::Value))
                .collect();
            // The newest row of each grid, or the newest three of an adjacent one.
            let extra_rows = (grids[0].size[1] - depth) as usize;
            let mut rows = vec![self.empty_run(false, grids[0].size[0] as usize); grids.len() + extra_rows];
            rows[..=extra_rows].fill(self.empty_run(products.has_paint(), grids[0].size[0] as usize));
            for row in 0..grids[0].size[1] as usize {
                let start_of = |row: usize| row * width as usize + first_column as usize;
                // The processor fetches ahead along a long row by itself.
                if strip_width <= Field::STRIP[0] {
                    products.part(start_of(row + ROWS_FETCHED_AHEAD), columns).prefetch();
                }
                rows[..=extra_rows].rotate_left(1);
                for ((grid, maker), run) in grids.iter().zip(&mut makers).zip(&mut rows[extra_rows..]) {
                    maker.next_row(run.channels());
                    self.modify(run, grid.row(row as u32).positions().map(&mut limiter));
                }
                if let Some(row) = row.checked_sub(extra_rows) {
                    let places = stencil.in_rows().map(|(row, first)| (&rows[row], first..first + columns));
                    self.classify(stencil, places, &mut slopes, products.part(start_of(row), columns));
                }
            }
        }
    }

    fn sample_few(&self, positions: &[I64Vec2], products: Products) {
        let count = positions.len();
        let is_measured = products.has_paint() && self.field.features.slope == Some(Slope::Measured);
        let stencil = if is_measured { Stencil::Apart } else { Stencil::Alone };
        // As one run, so that a single sample and its neighbours share their lanes.
        let moved = |offset| positions.iter().map(move |position| position + offset);
        let around: Cow<[I64Vec2]> =
            if is_measured { Stencil::OFFSETS.into_iter().flat_map(moved).collect() } else { positions.into() };
        let mut run = self.empty_run(products.has_paint(), around.len());
        self.field.base_at(&around, run.channels());
        self.modify(&mut run, around.iter().copied().map(self.limiter(0.0)));
        let places = stencil.starts(count, count).map(|first| (&run, first..first + count));
        self.classify(stencil, places, &mut Vec::new(), products);
    }

    fn empty_run(&self, for_paint: bool, count: usize) -> ChannelRun {
        let features = self.field.features;
        let channel = |is_needed: bool| vec![0; if for_paint && is_needed { count } else { 0 }];
        ChannelRun {
            value: vec![0; count],
            base_value: channel(self.has_modifiers() && !self.classifies_last()),
            border: channel(features.grain),
            slope: channel(features.slope == Some(Slope::Estimated)),
        }
    }

    /// Turns the base's values into finished ones. `limits` is not asked in a world with no modifier.
    fn modify(&self, run: &mut ChannelRun, limits: impl Iterator<Item = Limits>) {
        if !self.has_modifiers() {
            return;
        }
        if !run.base_value.is_empty() {
            run.base_value.copy_from_slice(&run.value);
        }
        for (value, limits) in run.value.iter_mut().zip(limits) {
            *value = limits.apply(*value);
        }
    }

    /// Makes the products of a run of samples. `places` says where each of [`Stencil::OFFSETS`] from them lies.
    fn classify(
        &self,
        stencil: Stencil,
        places: [(&ChannelRun, Range<usize>); 5],
        slopes: &mut Vec<i32>,
        products: Products,
    ) {
        let [(run, own), neighbours @ ..] = places;
        let values = &run.value[own.clone()];
        let mut judged = Judged {
            value: run.base_value.get(own.clone()).unwrap_or(values),
            border: run.border.get(own.clone()).unwrap_or_default(),
            slope: run.slope.get(own).unwrap_or_default(),
        };
        if stencil != Stencil::Alone {
            slopes.resize(values.len(), 0);
            self.field.measure_slopes(neighbours.map(|(run, range)| &run.value[range]), slopes);
            judged.slope = slopes;
        }
        if !products.values.is_empty() {
            products.values.copy_from_slice(values);
        }
        self.field.heights(values, products.heights);
        if !products.layers.is_empty() {
            self.field.choose_layers(judged, products.layers);
        }
        if !products.weights.is_empty() {
            self.field.weigh_layers(judged, products.weights);
        }
    }
}
