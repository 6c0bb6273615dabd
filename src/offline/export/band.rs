//! Rows of samples on their way into files.

use crate::{offline::Samples, recipe::MAX_LAYERS};

/// Whole rows of a tile, with one more sample on every side.
pub(super) struct Band {
    pub samples: Samples,
    pub heights: Vec<f32>,
    layers: Vec<u8>,
    /// Its first row's number in the tile.
    pub first_row: u32,
}

impl Band {
    pub fn new(samples: Samples, first_row: u32) -> Self {
        Self { heights: samples.heights(), layers: samples.layers(), samples, first_row }
    }

    pub fn stride(&self) -> usize {
        self.samples.region.size[0] as usize
    }

    pub fn rows(&self) -> u32 {
        self.samples.region.size[1] - 2
    }

    /// A value for each sample that lies within the tile's first `size` columns and rows, given its index.
    pub fn map<T>(&self, size: [u32; 2], value: impl Fn(usize) -> T) -> Vec<T> {
        let rows = self.rows().min(size[1].saturating_sub(self.first_row)) as usize;
        let mut values = Vec::with_capacity(rows * size[0] as usize);
        for start in (1..=rows).map(|row| row * self.stride() + 1) {
            values.extend((start..start + size[0] as usize).map(&value));
        }
        values
    }

    pub fn layer(&self, at: usize) -> u8 {
        self.layers[at]
    }

    pub fn weights(&self, at: usize) -> [u8; MAX_LAYERS] {
        self.samples.weights().get(at).copied().unwrap_or_else(|| (255u64 << (8 * self.layers[at])).to_le_bytes())
    }

    pub fn color(&self, at: usize, palette: &[[u8; 3]]) -> [u8; 3] {
        let weights = self.weights(at);
        [0, 1, 2].map(|part| {
            ((palette
                .iter()
                .zip(weights)
                .map(|(color, weight)| u32::from(color[part]) * u32::from(weight))
                .sum::<u32>()
                + 127)
                / 255) as u8
        })
    }

    /// The unit normal, from the neighbours `spacing` metres away.
    pub fn normal(&self, at: usize, spacing: f32) -> glam::Vec3 {
        let (heights, stride) = (&self.heights, self.stride());
        normal(heights[at - 1] - heights[at + 1], heights[at - stride] - heights[at + stride], spacing).into()
    }

    /// A normal map: red to the east, green to the north times `north`, and blue up.
    pub fn normal_map(&self, size: [u32; 2], spacing: f32, north: f32) -> Vec<u8> {
        let (width, stride) = (size[0] as usize, self.stride());
        let mut bytes = vec![[0; 3]; self.rows().min(size[1].saturating_sub(self.first_row)) as usize * width];
        for (row, bytes) in bytes.chunks_mut(width).enumerate() {
            // Whole rows, so that the compiler can work on many samples at once.
            let [above, left, right, below] =
                [1, stride, stride + 2, 2 * stride + 1].map(|shift| &self.heights[row * stride + shift..][..width]);
            for (i, bytes) in bytes.iter_mut().enumerate() {
                let [x, y, z] = normal(left[i] - right[i], above[i] - below[i], spacing);
                // Adding 2^23 leaves the rounded number in the low bits.
                *bytes = [x, -z * north, y].map(|part| (part * 127.5 + 127.5 + 8_388_608.0).to_bits() as u8);
            }
        }
        bytes.into_flattened()
    }
}

fn normal(fall_east: f32, fall_south: f32, spacing: f32) -> [f32; 3] {
    let run = 2.0 * spacing;
    let scale = 1.0 / (fall_east * fall_east + fall_south * fall_south + run * run).sqrt();
    [fall_east * scale, run * scale, fall_south * scale]
}
