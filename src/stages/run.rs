//! Runs the stages up to the layers on the CPU, for a grid or for scattered points.

use glam::I64Vec2;

use super::{Stages, Stencil};
use crate::{
    field::{Channels, Field, Judged, Product},
    recipe::{MAX_LAYERS, Slope},
    space::Grid,
};

/// The fewest samples that are worth handing to another core.
const LEAST_TASK: usize = 4096;
/// Each band of a grid finds every column's place on the lattices, which this many rows repay.
const LEAST_BAND_ROWS: usize = 8;
/// Strips are cut at multiples of this many columns, which fill the widest lanes with bytes.
const STRIP_MULTIPLE: u32 = 64;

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

/// The channels of some samples and of their stencil. Those that are not needed stay empty.
#[derive(Default)]
struct Scratch {
    value: Vec<i32>,
    /// The value before the modifiers, where layers go by that.
    base_value: Vec<i32>,
    border: Vec<i32>,
    estimated_slope: Vec<i32>,
    /// For one run of samples.
    measured_slope: Vec<i32>,
}

impl Scratch {
    /// The base's channels for one of the stencil's grids, of `count` samples. Only the first needs more than values.
    fn channels(&mut self, grid: usize, count: usize) -> Channels<'_> {
        let value = &mut self.value[grid * count..][..count];
        if grid > 0 {
            return Channels { value, ..Channels::default() };
        }
        Channels { value, border: &mut self.border, slope: &mut self.estimated_slope }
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
        self.modify([position].into_iter(), &mut value);
        value[0]
    }

    fn fill_band(&self, band: &Grid, mut products: Products) {
        let [width, depth] = band.size;
        let stencil = if products.has_paint() { self.stencil(band.step) } else { Stencil::Alone };
        let strip_width = width.div_ceil(width.div_ceil(Field::STRIP[0])).next_multiple_of(STRIP_MULTIPLE);
        let mut scratch = Scratch::default();
        for ([first_column, _], strip) in band.parts([strip_width, depth]) {
            let grids = stencil.grids(&strip, 1);
            let count = grids[0].count();
            self.make_room(&mut scratch, &products, grids.len(), count);
            for (index, grid) in grids.iter().enumerate() {
                self.field.base_of_grid(grid, self.field.full_detail, Product::Value, scratch.channels(index, count));
            }
            self.finish(&mut scratch, &products, grids.iter().flat_map(|grid| grid.positions()));

            let stride = grids[0].size[0] as usize;
            let columns = strip.size[0] as usize;
            for row in 0..depth as usize {
                let starts = stencil.starts(stride, count).map(|start| start + row * stride);
                let products = products.part(row * width as usize + first_column as usize, columns);
                self.classify(&mut scratch, stencil, starts, columns, products);
            }
        }
    }

    fn sample_few(&self, positions: &[I64Vec2], products: Products) {
        let count = positions.len();
        let mut scratch = Scratch::default();
        let is_measured = products.has_paint() && self.field.features.slope == Some(Slope::Measured);
        if !is_measured {
            self.make_room(&mut scratch, &products, 1, count);
            self.field.base_at(positions, scratch.channels(0, count));
            self.finish(&mut scratch, &products, positions.iter().copied());
            return self.classify(&mut scratch, Stencil::Alone, [0; 5], count, products);
        }
        // As one run, so that a single sample and its neighbours share their lanes.
        let around: Vec<I64Vec2> = Stencil::OFFSETS
            .iter()
            .flat_map(|offset| positions.iter().map(move |position| position + offset))
            .collect();
        self.make_room(&mut scratch, &products, 1, around.len());
        self.field.base_at(&around, scratch.channels(0, around.len()));
        self.finish(&mut scratch, &products, around.iter().copied());
        self.classify(&mut scratch, Stencil::Apart, Stencil::Apart.starts(count, count), count, products);
    }

    fn make_room(&self, scratch: &mut Scratch, products: &Products, grids: usize, count: usize) {
        let features = self.field.features;
        scratch.value.resize(grids * count, 0);
        if products.has_paint() && features.grain {
            scratch.border.resize(count, 0);
        }
        if products.has_paint() && features.slope == Some(Slope::Estimated) {
            scratch.estimated_slope.resize(count, 0);
        }
    }

    fn finish(&self, scratch: &mut Scratch, products: &Products, positions: impl Iterator<Item = I64Vec2>) {
        if products.has_paint() && self.has_modifiers() && !self.classifies_last() {
            scratch.base_value.clone_from(&scratch.value);
        }
        self.modify(positions, &mut scratch.value);
    }

    /// Makes the products of `count` samples in a row, whose stencil lies at `starts` in the scratch.
    fn classify(&self, scratch: &mut Scratch, stencil: Stencil, starts: [usize; 5], count: usize, products: Products) {
        let [own, neighbours @ ..] = starts.map(|start| start..start + count);
        let values = &scratch.value[own.clone()];
        let mut judged = Judged {
            value: scratch.base_value.get(own.clone()).unwrap_or(values),
            border: scratch.border.get(own.clone()).unwrap_or_default(),
            slope: scratch.estimated_slope.get(own).unwrap_or_default(),
        };
        if stencil != Stencil::Alone {
            scratch.measured_slope.resize(count, 0);
            self.field.measure_slopes(neighbours.map(|range| &scratch.value[range]), &mut scratch.measured_slope);
            judged.slope = &scratch.measured_slope;
        }
        if !products.values.is_empty() {
            products.values.copy_from_slice(values);
        }
        self.field.heights(values, products.heights);
        self.field.choose_layers(judged, products.layers);
        self.field.weigh_layers(judged, products.weights);
    }
}
