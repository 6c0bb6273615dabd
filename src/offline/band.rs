//! Rows of samples on their way into files and meshes.

use glam::{DVec2, Vec3, Vec4};

use super::{Samples, palette::Palette};
use crate::{recipe::MAX_LAYERS, stages::Clearance};

/// Whole rows of a tile, with one more sample on every side.
pub(super) struct Band {
    pub samples: Samples,
    /// In metres, and kept clear of the roads.
    pub heights: Vec<f32>,
    /// The water's surface, or NaN. Empty where no water was asked for.
    pub waters: Vec<f32>,
    /// Empty where no roads are to be kept clear.
    clearances: Vec<Clearance>,
    /// Its first row's number in the tile.
    pub first_row: u32,
}

impl Band {
    /// Ground that `is_joined` up into a surface keeps clear of the roads. Point samples do not.
    pub fn new(samples: Samples, first_row: u32, is_joined: bool, has_water: bool) -> Self {
        let world = &samples.world;
        let structures = world.structures().filter(|_| is_joined);
        let clearances = structures.map_or(Vec::new(), |roads| roads.clearances(&samples.region, world.workers()));
        let mut heights = samples.heights();
        let waters = if has_water { samples.water_over(&heights) } else { Vec::new() };
        for (height, clearance) in heights.iter_mut().zip(&clearances) {
            *height = clearance.hold.apply(*height);
        }
        Self { heights, waters, clearances, samples, first_row }
    }

    /// Metres between samples.
    pub fn spacing(&self) -> f64 {
        self.samples.region.step * self.samples.world.recipe().blocks.spacing
    }

    pub fn stride(&self) -> usize {
        self.samples.region.size[0] as usize
    }

    pub fn rows(&self) -> u32 {
        self.samples.region.size[1] - 2
    }

    /// The index of a sample, by its column and its row in the tile.
    pub fn index(&self, column: i32, row: i32) -> usize {
        (row - self.first_row as i32 + 1) as usize * self.stride() + (column + 1) as usize
    }

    /// The samples round a point, from north-west to south-east, and the point's place among them from 0 to 1.
    pub fn cell_at(&self, column: DVec2) -> ([usize; 4], DVec2) {
        let region = &self.samples.region;
        let in_samples = (column - DVec2::from(region.origin)) / region.step;
        let cell = in_samples.floor();
        let first = cell.y as usize * self.stride() + cell.x as usize;
        ([first, first + 1, first + self.stride(), first + self.stride() + 1], in_samples - cell)
    }

    /// The index of the first sample of each of its rows that is among the tile's first `depth`.
    fn row_starts(&self, depth: u32) -> impl ExactSizeIterator<Item = usize> {
        (self.first_row..depth.min(self.first_row + self.rows())).map(|row| self.index(0, row as i32))
    }

    /// A value for each sample that lies within the tile's first `size` columns and rows, given its index.
    pub fn map<T>(&self, size: [u32; 2], value: impl Fn(usize) -> T) -> Vec<T> {
        let starts = self.row_starts(size[1]);
        let mut values = Vec::with_capacity(starts.len() * size[0] as usize);
        for start in starts {
            values.extend((start..start + size[0] as usize).map(&value));
        }
        values
    }

    /// A value for each texel of a texture that is one smaller than the tile, and has its outermost texels on the
    /// tile's edges, as Unity's have. Texel `i` of `side` lies `i / (side - 1)` of the way from sample `i` to the
    /// next. `value` is given the indices of the four samples round it, and the share of each.
    pub fn map_stretched<T>(&self, side: u32, value: impl Fn([usize; 4], Vec4) -> T) -> Vec<T> {
        let stride = self.stride();
        let along: Vec<f32> = (0..side).map(|texel| texel as f32 / (side - 1) as f32).collect();
        let starts = self.row_starts(side);
        let mut values = Vec::with_capacity(starts.len() * side as usize);
        for (start, &south) in starts.zip(&along[self.first_row.min(side) as usize..]) {
            let by_row = Vec4::new(1.0 - south, 1.0 - south, south, south);
            values.extend((start..).zip(&along).map(|(at, &east)| {
                value(
                    [at, at + 1, at + stride, at + stride + 1],
                    Vec4::new(1.0 - east, east, 1.0 - east, east) * by_row,
                )
            }));
        }
        values
    }

    /// The heights of its own samples.
    pub fn own_heights(&self) -> impl Iterator<Item = f32> {
        self.row_starts(u32::MAX).flat_map(|start| &self.heights[start..start + self.stride() - 2]).copied()
    }

    pub fn layer(&self, at: usize) -> u8 {
        self.samples.layers[at]
    }

    /// The bytes of drainage's channels.
    pub fn channels(&self, at: usize) -> [u8; 4] {
        self.samples.channels[at].to_le_bytes()
    }

    pub fn clearance(&self, at: usize) -> Clearance {
        self.clearances.get(at).copied().unwrap_or_default()
    }

    pub fn weights(&self, at: usize) -> [u8; MAX_LAYERS] {
        self.samples
            .weights()
            .get(at)
            .copied()
            .unwrap_or_else(|| (255u64 << (8 * self.samples.layers[at])).to_le_bytes())
    }

    /// The weights between four samples. They sum to 255 too.
    pub fn blended_weights(&self, corners: [usize; 4], shares: Vec4) -> [u8; MAX_LAYERS] {
        let weights = corners.map(|at| self.weights(at));
        if weights[1..].iter().all(|other| *other == weights[0]) {
            return weights[0];
        }
        // Rounding the running total, and not each weight, keeps the sum.
        let mut total = 0.0;
        let mut given = 0;
        std::array::from_fn(|layer| {
            total += shares.dot(weights.map(|weights| f32::from(weights[layer])).into());
            let weight = (total + 0.5) as u8 - given;
            given += weight;
            weight
        })
    }

    pub fn color(&self, at: usize, palette: &Palette) -> [u8; 3] {
        palette.weighed_color(self.samples.mix(at), self.weights(at))
    }

    /// A block's layer among those of every biome, one biome after another.
    pub fn block_layer(&self, at: usize) -> usize {
        self.samples.block_biome(at) * self.samples.world.recipe().layers.len() + usize::from(self.layer(at))
    }

    pub fn biome(&self, at: usize) -> u8 {
        self.samples.mix(at).biomes()[0]
    }

    /// The unit normal, from the neighbours `spacing` metres away.
    pub fn normal(&self, at: usize, spacing: f32) -> Vec3 {
        let heights = &self.heights;
        let stride = self.stride();
        normal(heights[at - 1] - heights[at + 1], heights[at - stride] - heights[at + stride], spacing).into()
    }
}

/// The unit normal of ground that falls by this much over two `spacing`s.
pub(super) fn normal(fall_east: f32, fall_south: f32, spacing: f32) -> [f32; 3] {
    let run = 2.0 * spacing;
    let scale = 1.0 / (fall_east * fall_east + fall_south * fall_south + run * run).sqrt();
    [fall_east * scale, run * scale, fall_south * scale]
}

/// The height within a cell that is split along the diagonal from `start` to `end`, whose other corners lie at u = 1
/// and at v = 1.
pub(super) fn on_triangles([start, along_u, along_v, end]: [f64; 4], u: f64, v: f64) -> f64 {
    if u > v {
        start + (along_u - start) * u + (end - along_u) * v
    } else {
        start + (along_v - start) * v + (end - along_v) * u
    }
}
