//! Runs the stages up to the layers on the CPU, for a grid or for scattered points.

use std::{borrow::Cow, ops::Range};

use glam::I64Vec2;

use super::{Limits, Products, Stages, Stencil, edit::EditedRows};
use crate::{
    climate::{Climate, RowMixes},
    drainage::{Drained, DrainedRows},
    edits::point_grid,
    field::{BaseOutput, BaseRows, Channels, Field, Judged},
    recipe::Slope,
    shaders::shared::{drainage::NO_WATER, sample::MARKS},
    space::Grid,
};

/// The fewest samples that are worth handing to another core.
const LEAST_TASK: usize = 4096;
/// Each band of a grid finds every column's place on the lattices, which this many rows repay.
const LEAST_BAND_ROWS: usize = 8;
/// Strips are cut at multiples of this many columns, which fill the widest lanes with bytes.
const STRIP_MULTIPLE: u32 = 64;
/// Up to this many points of drained land are sampled in the order that they come.
const FEW_UNSORTED: usize = 16;
const ROWS_FETCHED_AHEAD: usize = 2;

/// The channels of a run of samples. Those that are not needed stay empty.
#[derive(Clone, Default)]
struct ChannelRun {
    value: Vec<i32>,
    /// The value before the modifiers, where layers go by that.
    base_value: Vec<i32>,
    border: Vec<i32>,
    slope: Vec<i32>,
    water: Vec<i32>,
    /// Drainage's four, a byte each.
    bytes: Vec<i32>,
}

impl ChannelRun {
    /// Where the base stage writes. Drained land takes only noise from it.
    fn of_base(&mut self, is_drained: bool) -> Channels<'_> {
        let border = if is_drained { &mut [] } else { &mut *self.border };
        Channels { value: &mut self.value, border, slope: &mut self.slope }
    }

    fn of_drainage(&mut self) -> Drained<'_> {
        Drained { value: &mut self.value, border: &mut self.border, channels: &mut self.bytes, water: &mut self.water }
    }

    fn one_sample(&mut self, index: usize) -> Drained<'_> {
        let [value, channels, water] = [&mut self.value, &mut self.bytes, &mut self.water]
            .map(|all| all.get_mut(index..=index).unwrap_or_default());
        Drained { value, channels, water, border: &mut [] }
    }
}

/// Makes a grid's ground before the modifiers, one row at a time.
struct GroundRows<'a> {
    base: Box<dyn BaseRows + 'a>,
    drained: Option<DrainedRows>,
    edited: Option<EditedRows<'a>>,
}

impl GroundRows<'_> {
    fn next_row(&mut self, run: &mut ChannelRun) {
        self.base.next_row(run.of_base(self.drained.is_some()));
        match &mut self.drained {
            Some(drained) => drained.next_row(run.of_drainage()),
            None => run.water.fill(NO_WATER),
        }
        if let Some(edited) = &mut self.edited {
            edited.next_row(run.of_drainage());
        }
    }
}

impl Stages {
    /// Makes a grid's samples, row after row, on all cores.
    pub fn fill(&self, grid: &Grid, mut products: Products) {
        let Some(drainage) = &self.drainage else { return self.fill_columns(grid, 0..grid.size[0], products) };
        // Square by square, so that the store need not hold the plans of a whole row.
        let level = drainage.level_of_step(grid.step);
        for rows in drainage.runs(grid, level, 1) {
            let swathe = grid.rows(rows);
            let mut products = products.split_off(swathe.count());
            for columns in drainage.runs(grid, level, 0) {
                drainage.plan(&[swathe.columns(columns.clone())], level, &self.workers);
                self.fill_columns(&swathe, columns, products.part(0, swathe.count()));
            }
        }
    }

    fn fill_columns(&self, grid: &Grid, columns: Range<u32>, mut products: Products) {
        let depth = grid.size[1] as usize;
        let mut rows = depth;
        if columns.len() * depth > LEAST_TASK {
            let least_rows = LEAST_TASK.div_ceil(columns.len()).max(LEAST_BAND_ROWS);
            rows = depth.div_ceil(4 * self.workers.count()).max(least_rows).min(Field::STRIP[1] as usize);
        }
        let bands = grid.parts([grid.size[0], rows as u32]).map(|(_, band)| (band, products.split_off(band.count())));
        self.workers.map(bands, |(band, products)| self.fill_band(&band, columns.clone(), products));
    }

    /// Makes the samples at `positions`, on all cores if there are many.
    pub fn sample(&self, positions: &[I64Vec2], products: Products) {
        self.sample_level(positions, 0, products);
    }

    /// The same from one level of drainage.
    pub fn sample_level(&self, positions: &[I64Vec2], level: u32, products: Products) {
        let Some(drainage) = self.drainage.as_ref().filter(|_| positions.len() > FEW_UNSORTED) else {
            return self.sample_runs(positions.chunks(LEAST_TASK), level, products);
        };
        // Tile by tile, or points that are scattered widely would have each tile planned over and over.
        let mut ranked: Vec<(u64, usize)> = positions.iter().map(|&at| drainage.order_of(at, level)).zip(0..).collect();
        ranked.sort_unstable();
        let order: Vec<usize> = ranked.iter().map(|&(_, index)| index).collect();
        let sorted: Vec<I64Vec2> = order.iter().map(|&index| positions[index]).collect();
        let mut rest = &sorted[..];
        let tiles = ranked.chunk_by(|a, b| a.0 == b.0).filter_map(|tile| rest.split_off(..tile.len()));
        products.reordered(&order, |products| {
            self.sample_runs(tiles.flat_map(|tile| tile.chunks(LEAST_TASK)), level, products)
        });
    }

    fn sample_runs<'a>(&self, mut runs: impl Iterator<Item = &'a [I64Vec2]>, level: u32, mut products: Products) {
        if runs.size_hint().1 == Some(1) {
            return self.sample_few(runs.next().unwrap_or_default(), level, products);
        }
        let tasks = runs.map(|positions| (positions, products.split_off(positions.len())));
        self.workers.map(tasks, |(positions, products)| self.sample_few(positions, level, products));
    }

    /// The finished value at one position.
    pub fn value_at(&self, position: I64Vec2) -> i32 {
        let value = self.edited_at(position, &mut []);
        if self.has_modifiers() { self.held(value, self.limiter(0.0)(position)) } else { value }
    }

    /// The level of the water at one position. It plans no road.
    pub fn water_before_modifiers(&self, position: I64Vec2) -> i32 {
        let mut water = [NO_WATER];
        self.edited_at(position, &mut water);
        water[0]
    }

    /// The value at one position before the modifiers.
    fn edited_at(&self, position: I64Vec2, water: &mut [i32]) -> i32 {
        let mut value = [0];
        self.base().base_at(&[position], Channels { value: &mut value, ..Channels::default() });
        if let Some(drainage) = &self.drainage {
            drainage.drain_points(&[position], 0, Drained { value: &mut value, water, ..Drained::default() });
        }
        self.edit(position, Drained { value: &mut value, water, ..Drained::default() });
        value[0]
    }

    fn ground_rows(&self, grid: &Grid) -> GroundRows<'_> {
        let drained = self.drainage.as_ref().map(|drainage| {
            let level = drainage.level_of_step(grid.step);
            DrainedRows::new(drainage.cut(grid, level, &drainage.sheets(grid, level)))
        });
        GroundRows {
            base: self.base().base_rows(grid, self.base().full_detail, BaseOutput::Value),
            drained,
            edited: self.edited_rows(grid),
        }
    }

    /// Makes some columns of a band. `products` has all of them.
    fn fill_band(&self, band: &Grid, columns: Range<u32>, mut products: Products) {
        let [stride, depth] = band.size;
        let width = columns.end - columns.start;
        let stencil = if products.has_paint() { self.stencil(band.step) } else { Stencil::Alone };
        let strip_width = width.div_ceil(width.div_ceil(self.strip_width())).next_multiple_of(STRIP_MULTIPLE);
        let mut slopes = Vec::new();
        let mut limiter = self.limiter(0.0);
        for ([first_column, _], strip) in band.columns(columns.clone()).parts([strip_width, depth]) {
            let start_of = |row: usize| row * stride as usize + (columns.start + first_column) as usize;
            let columns = strip.size[0] as usize;
            let grids = stencil.grids(&strip, 1);
            let mut makers: Vec<_> = grids.iter().map(|grid| self.ground_rows(grid)).collect();
            let mixes = self.climate_for(&products).map(|climate| climate.over(&strip, &[]));
            // The newest row of each grid, or the newest three of an adjacent one.
            let extra_rows = (grids[0].size[1] - depth) as usize;
            let mut rows =
                vec![self.empty_run(&Products::default(), grids[0].size[0] as usize); grids.len() + extra_rows];
            rows[..=extra_rows].fill(self.empty_run(&products, grids[0].size[0] as usize));
            for row in 0..grids[0].size[1] as usize {
                // The processor fetches ahead along a long row by itself.
                if strip_width <= Field::STRIP[0] {
                    products.part(start_of(row + ROWS_FETCHED_AHEAD), columns).prefetch();
                }
                rows[..=extra_rows].rotate_left(1);
                for ((grid, maker), run) in grids.iter().zip(&mut makers).zip(&mut rows[extra_rows..]) {
                    maker.next_row(run);
                    self.modify(run, grid.row(row as u32).positions().map(&mut limiter));
                }
                if let Some(row) = row.checked_sub(extra_rows) {
                    let places = stencil.in_rows().map(|(row, first)| (&rows[row], first..first + columns));
                    let mixes = mixes.as_ref().map(|mixes| mixes.row(row));
                    self.classify(stencil, places, mixes, &mut slopes, products.part(start_of(row), columns));
                    self.repaint(&strip.row(row as u32), products.part(start_of(row), columns));
                }
            }
        }
    }

    fn strip_width(&self) -> u32 {
        if self.drainage.is_some() { Field::STRIP[0] } else { self.field.strip_width() }
    }

    fn sample_few(&self, positions: &[I64Vec2], level: u32, mut products: Products) {
        let count = positions.len();
        let is_measured = products.has_paint() && self.field.features.slope == Some(Slope::Measured);
        let stencil = if is_measured { Stencil::Apart } else { Stencil::Alone };
        // As one run, so that a single sample and its neighbours share their lanes.
        let moved = |offset| positions.iter().map(move |position| position + offset);
        let around: Cow<[I64Vec2]> =
            if is_measured { Stencil::OFFSETS.into_iter().flat_map(moved).collect() } else { positions.into() };
        let mut run = self.empty_run(&products, around.len());
        self.base().base_at(&around, run.of_base(self.drainage.is_some()));
        if let Some(drainage) = &self.drainage {
            drainage.drain_points(&around, level, run.of_drainage());
        }
        for (index, &position) in around.iter().enumerate().take_while(|_| self.edits.is_some()) {
            self.edit(position, run.one_sample(index));
        }
        self.modify(&mut run, around.iter().copied().map(self.limiter(0.0)));
        let places = stencil.starts(count, count).map(|first| (&run, first..first + count));
        let sites = self.climate_for(&products).map(|climate| (climate.at(positions), Vec::from_iter(0..=count)));
        let mixes = sites.as_ref().map(|(sites, starts)| RowMixes { starts, sites });
        self.classify(stencil, places, mixes, &mut Vec::new(), products.part(0, count));
        for (index, &position) in positions.iter().enumerate().take_while(|_| self.edits.is_some()) {
            self.repaint(&point_grid(position), products.part(index, 1));
        }
    }

    fn climate_for(&self, products: &Products) -> Option<&Climate> {
        self.climate.as_ref().filter(|_| products.has_paint() || !products.mixes.is_empty())
    }

    /// Room for the channels that `products` are made from.
    fn empty_run(&self, products: &Products, count: usize) -> ChannelRun {
        let features = self.field.features;
        let for_paint = products.has_paint();
        let channel = |is_needed: bool| vec![0; if is_needed { count } else { 0 }];
        ChannelRun {
            value: vec![0; count],
            base_value: channel(for_paint && self.has_modifiers() && !self.classifies_last()),
            border: channel(for_paint && features.grain),
            slope: channel(for_paint && features.slope == Some(Slope::Estimated)),
            water: vec![NO_WATER; if products.waters.is_empty() { 0 } else { count }],
            bytes: channel(for_paint && features.channels || !products.channels.is_empty()),
        }
    }

    /// The twin of `shaders/generate/modify.wgsl`.
    fn held(&self, value: i32, limits: Limits) -> i32 {
        limits.apply(value) | value & self.drained_marks()
    }

    /// Turns the base's values into finished ones. `limits` is not asked in a world with no modifier.
    fn modify(&self, run: &mut ChannelRun, limits: impl Iterator<Item = Limits>) {
        if !self.has_modifiers() {
            return;
        }
        if !run.base_value.is_empty() {
            run.base_value.copy_from_slice(&run.value);
        }
        for (index, (value, limits)) in run.value.iter_mut().zip(limits).enumerate() {
            let before = std::mem::replace(value, self.held(*value, limits));
            // Water would hang over ground that has been dug away.
            if let Some(water) = run.water.get_mut(index).filter(|_| *value | MARKS < before) {
                *water = NO_WATER;
            }
        }
    }

    /// Makes the products of a run of samples. `places` says where each of [`Stencil::OFFSETS`] from them lies.
    fn classify(
        &self,
        stencil: Stencil,
        places: [(&ChannelRun, Range<usize>); 5],
        mixes: Option<RowMixes>,
        slopes: &mut Vec<i32>,
        products: Products,
    ) {
        let [(run, own), neighbours @ ..] = places;
        let values = &run.value[own.clone()];
        let mut judged = Judged {
            value: run.base_value.get(own.clone()).unwrap_or(values),
            border: run.border.get(own.clone()).unwrap_or_default(),
            slope: run.slope.get(own.clone()).unwrap_or_default(),
            channels: run.bytes.get(own.clone()).filter(|_| self.field.features.channels).unwrap_or_default(),
        };
        if stencil != Stencil::Alone {
            slopes.resize(values.len(), 0);
            self.field.measure_slopes(neighbours.map(|(run, range)| &run.value[range]), slopes);
            judged.slope = slopes;
        }
        for (product, channel) in
            [(&mut *products.values, &run.value), (products.waters, &run.water), (products.channels, &run.bytes)]
        {
            if !product.is_empty() {
                product.copy_from_slice(&channel[own.clone()]);
            }
        }
        self.field.heights(values, products.heights);
        self.paint(judged, mixes, products);
    }
}
