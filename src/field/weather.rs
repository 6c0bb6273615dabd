//! The climate at the level of the sea, and the chart that says which biome a climate has.

use fearless_simd::dispatch;

use super::{Channels, Field, level};
use crate::{
    error::Result,
    recipe::{Recipe, Terrain},
    shaders::shared::fixed::{VALUE_BITS, VALUE_ONE},
    space::Grid,
};

/// A climate is a point of a square chart with this side. Temperature runs along x, and moisture along y.
pub(crate) const CHART: i32 = 4096;
/// The temperature at x = 0, and the steps to a degree.
pub(crate) const COLDEST: f64 = -24.0;
pub(crate) const DEGREE: f64 = 64.0;
/// At `blend = 1`, a biome shows where it is up to this much further off on the chart than the nearest.
const BLEND_WIDTH: f64 = 110.0;
/// The points that a loop takes together, so that the compiler can make lanes of it.
pub(crate) const POINTS: usize = 16;

/// The climate at a sample. `shaders/shared/climate.wgsl` reads it as a word.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Mix(u32);

impl Mix {
    /// Its point of the chart, to a 256th.
    pub fn point(self) -> [u8; 2] {
        [self.0 as u8, (self.0 >> 8) as u8]
    }

    /// The nearest biome, and the next. They are the same where that has no share.
    #[inline(always)]
    pub fn biomes(self) -> [u8; 2] {
        [(self.0 >> 16) as u8 & 15, (self.0 >> 20) as u8 & 15]
    }

    /// The second's share, in 256ths.
    pub fn share(self) -> u32 {
        self.0 >> 24
    }

    /// One of the two, each as often as its share.
    pub fn drawn(self, die: u8) -> u8 {
        self.biomes()[usize::from(u32::from(die) < self.share())]
    }

    /// A number of each biome's, blended.
    pub fn blended(self, of_biome: impl Fn(usize) -> i32) -> i32 {
        let [first, second] = self.biomes().map(|biome| of_biome(biome.into()));
        first + (((second - first) * self.share() as i32 + 128) >> 8)
    }
}

pub(crate) struct Chart {
    /// Each biome's own point.
    points: Vec<[i32; 2]>,
    blend_width: f32,
}

impl Chart {
    pub fn new(recipe: &Recipe) -> Self {
        let points = recipe.biomes.iter().map(|biome| point_of(biome.temperature, biome.moisture)).collect();
        Self { points, blend_width: (recipe.climate.blend * BLEND_WIDTH).max(1e-3) as f32 }
    }

    /// The mixes at some points. The floats are exactly rounded, so every processor agrees.
    #[inline(always)]
    pub fn mixes(&self, temperatures: [i32; POINTS], moistures: [i32; POINTS]) -> [Mix; POINTS] {
        let mut points = [[0; POINTS]; 2];
        for lane in 0..POINTS {
            points[0][lane] = temperatures[lane].clamp(0, CHART - 1);
            points[1][lane] = moistures[lane].clamp(0, CHART - 1);
        }
        // Each is the square of a distance, above the biome's index.
        let mut nearest = [i32::MAX; POINTS];
        let mut second = [i32::MAX; POINTS];
        for (index, &own) in (0..).zip(&self.points) {
            for lane in 0..POINTS {
                let rank = squared_distance([points[0][lane], points[1][lane]], own) << 4 | index;
                second[lane] = second[lane].min(nearest[lane].max(rank));
                nearest[lane] = nearest[lane].min(rank);
            }
        }
        let mut mixes = [Mix(0); POINTS];
        for lane in 0..POINTS {
            let gap = ((second[lane] >> 4) as f32).sqrt() - ((nearest[lane] >> 4) as f32).sqrt();
            // Adding 2^23 leaves the rounded number in the lowest bits.
            let share = (weight(gap, self.blend_width) * 128.0 + 8_388_608.0).to_bits() as i32 & 255;
            let other = if share > 0 { second[lane] } else { nearest[lane] };
            let point = points[0][lane] >> 4 | (points[1][lane] >> 4) << 8;
            mixes[lane] = Mix((point | (nearest[lane] & 15) << 16 | (other & 15) << 20 | share << 24) as u32);
        }
        mixes
    }

    /// Every biome's share at a point, the greatest first. Unlike a [`Mix`], they never jump where three biomes meet.
    pub fn shares(&self, point: [i32; 2]) -> Vec<(usize, f32)> {
        let distances = self.points.iter().map(|&own| (squared_distance(point, own) as f32).sqrt());
        let least = distances.clone().fold(f32::MAX, f32::min);
        let mut shares: Vec<(usize, f32)> = (0..)
            .zip(distances.map(|distance| weight(distance - least, self.blend_width)))
            .filter(|&(_, weight)| weight > 0.0)
            // Against the nearest biome's 1, this gives the share that a mix has.
            .map(|(biome, weight)| (biome, weight / (2.0 - weight)))
            .collect();
        let sum: f32 = shares.iter().map(|(_, weight)| weight).sum();
        shares.iter_mut().for_each(|(_, weight)| *weight /= sum);
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }
}

/// From 1 where a biome is as near as the nearest, to 0 where it is `width` further.
#[inline(always)]
fn weight(gap: f32, width: f32) -> f32 {
    if gap < width { 1.0 - gap / width } else { 0.0 }
}

/// A fifth of the moisture counts as much as 8 degrees.
#[inline(always)]
fn squared_distance(a: [i32; 2], b: [i32; 2]) -> i32 {
    let warmer = a[0] - b[0];
    let wetter = ((a[1] - b[1]) * 5) >> 3;
    warmer * warmer + wetter * wetter
}

fn point_of(temperature: f64, moisture: f64) -> [i32; 2] {
    [((temperature - COLDEST) * DEGREE) as i32, (moisture * f64::from(CHART)) as i32]
}

/// The slow noise of a world with biomes.
pub(crate) struct Weather {
    pub chart: Chart,
    /// For temperature and for moisture: the noise, the mean, and what the noise's whole range adds.
    parts: [(Field, i32, i32); 2],
}

impl Weather {
    pub fn new(recipe: &Recipe) -> Result<Self> {
        let climate = &recipe.climate;
        let shape =
            Terrain { scale: 1.0 / climate.size, octaves: 4, gain: 0.45, lacunarity: 2.17, ..Terrain::default() };
        let means = point_of(climate.temperature, climate.moisture);
        let ranges = [climate.temperature_range * DEGREE, climate.moisture_range * f64::from(CHART)];
        let part = |axis: usize| {
            Field::of_noise(recipe, 3 + axis as u64, shape.clone())
                .map(|noise| (noise, means[axis], 2 * ranges[axis] as i32))
        };
        Ok(Self { chart: Chart::new(recipe), parts: [part(0)?, part(1)?] })
    }

    /// The temperatures and the moistures of a grid, on the chart.
    pub fn at_sea_level(&self, grid: &Grid) -> [Vec<i32>; 2] {
        self.parts.each_ref().map(|(noise, mean, range)| {
            let mut values = vec![0; grid.count()];
            noise.base_of_grid(grid, noise.full_detail, Channels { value: &mut values, ..Channels::default() });
            for value in &mut values {
                *value = mean + ((((*value - VALUE_ONE / 2) >> (VALUE_BITS - 14)) * range) >> 14);
            }
            values
        })
    }

    pub fn mixes_at_sea_level(&self, grid: &Grid) -> Vec<Mix> {
        let [temperatures, moistures] = self.at_sea_level(grid).map(|mut numbers| {
            numbers.resize(grid.count().next_multiple_of(POINTS), 0);
            numbers
        });
        let mut mixes = Vec::with_capacity(temperatures.len());
        for (&temperatures, &moistures) in temperatures.as_chunks().0.iter().zip(moistures.as_chunks().0) {
            mixes.extend(dispatch!(level(), _ => self.chart.mixes(temperatures, moistures)));
        }
        mixes.truncate(grid.count());
        mixes
    }
}
