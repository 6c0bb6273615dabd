//! Temperature, moisture and the biomes that they give. It is all worked out on the CPU, and handed to the GPU.
//!
//! A lattice of points a kilometre apart holds the broad climate. Each site of 4 x 4 columns interpolates that and adds
//! fine noise, so a place has one biome at every step.

mod tile;

use std::{ops::Range, sync::Arc};

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use glam::{I64Vec2, IVec2};

pub(crate) use self::tile::ClimateTile;
use self::tile::{CELL_BITS, Influences, TILE};
use crate::{
    drainage::Drainage,
    edits::Edits,
    error::Result,
    field::{
        Field, level,
        weather::{CHART, COLDEST, DEGREE, Mix, POINTS, Weather},
    },
    recipe::{Recipe, mix},
    shaders::shared::props::SITE_BITS,
    space::{COLUMN, Grid},
    workers::{TileKey, TileStore},
};

/// Each octave of the fine noise: its cells are 2^this sites wide, and it moves the temperature by up to this many steps.
const RAGGED: [(u32, f64); 3] = [(8, 75.0), (6, 48.0), (4, 32.0)];
/// A cell of the lattice is 2^this sites wide.
const CELL_SITE_BITS: u32 = CELL_BITS - SITE_BITS;

/// The climate at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LocalClimate {
    /// In degrees Celsius, to a quarter. It is held between -24 and 40.
    pub temperature: f32,
    /// From 0 to 1.
    pub moisture: f32,
    /// The index of the nearest biome, in the recipe's list.
    pub biome: u8,
    /// That of the biome which it fades into.
    pub neighbour: u8,
    /// The neighbour's share, from 0 to a half.
    pub share: f32,
}

impl From<Mix> for LocalClimate {
    fn from(mix: Mix) -> Self {
        let [temperature, moisture] = mix.point().map(|byte| (f64::from(byte) + 0.5) / 256.0);
        let [biome, neighbour] = mix.biomes();
        let temperature = (COLDEST + temperature * f64::from(CHART) / DEGREE) as f32;
        Self { temperature, moisture: moisture as f32, biome, neighbour, share: mix.share() as f32 / 256.0 }
    }
}

pub(crate) struct Climate {
    weather: Weather,
    influences: Influences,
    ground: Arc<Field>,
    guides: Option<Arc<Edits>>,
    drainage: Option<Arc<Drainage>>,
    /// The amplitude of each octave of the fine noise.
    ragged: [i32; RAGGED.len()],
    salt: u32,
    tiles: Arc<TileStore>,
}

/// The tiles under a grid. Whoever holds them needs no planning.
pub(crate) type ClimateTiles = Vec<(TileKey, Arc<ClimateTile>)>;

/// The mixes of a grid. Samples that share a site share one.
pub(crate) struct GridMixes {
    /// The first column in each column of sites, and then the grid's width.
    starts: Vec<usize>,
    /// Each row's row of sites.
    rows: Vec<usize>,
    sites: Vec<Mix>,
}

/// The mixes of a run of samples: `sites[i]` is that of the samples from `starts[i]` up to the next start.
#[derive(Clone, Copy)]
pub(crate) struct RowMixes<'a> {
    pub starts: &'a [usize],
    pub sites: &'a [Mix],
}

impl GridMixes {
    pub fn row(&self, row: usize) -> RowMixes<'_> {
        let across = self.starts.len() - 1;
        RowMixes { starts: &self.starts, sites: &self.sites[self.rows[row] * across..][..across] }
    }

    /// A bit for each biome that is the nearest anywhere.
    pub fn nearest_biomes(&self) -> u32 {
        self.sites.iter().fold(0, |bits, mix| bits | 1 << mix.biomes()[0])
    }

    /// Puts something of each sample's mix into rows that start `stride` apart.
    pub fn spread<T: Copy>(&self, samples: &mut [T], stride: usize, item: impl Fn(Mix) -> T) {
        let width = self.starts[self.starts.len() - 1];
        for row in 0..self.rows.len() {
            if row > 0 && self.rows[row] == self.rows[row - 1] {
                samples.copy_within((row - 1) * stride..(row - 1) * stride + width, row * stride);
            } else {
                self.row(row).each().for_each(|(range, mix)| samples[row * stride..][range].fill(item(mix)));
            }
        }
    }
}

impl<'a> RowMixes<'a> {
    /// Each site's samples and mix.
    pub fn each(self) -> impl Iterator<Item = (Range<usize>, Mix)> + 'a {
        self.starts.windows(2).map(|ends| ends[0]..ends[1]).zip(self.sites.iter().copied())
    }

    /// Its parts in which the two biomes stay the same.
    pub fn runs(mut self) -> impl Iterator<Item = Self> {
        self.sites.chunk_by(|a, b| a.biomes() == b.biomes()).map(move |sites| {
            let starts = &self.starts[..=sites.len()];
            self.starts = &self.starts[sites.len()..];
            Self { starts, sites }
        })
    }

    pub fn samples(&self) -> Range<usize> {
        self.starts[0]..self.starts[self.sites.len()]
    }
}

/// The world's edge is within 2^30 columns.
fn site_of(position: i64) -> i32 {
    (position >> (COLUMN.ilog2() + SITE_BITS)) as i32
}

fn tile_of(site: IVec2) -> IVec2 {
    ((site >> CELL_SITE_BITS) + TILE / 2) >> TILE.ilog2()
}

impl Climate {
    /// The furthest apart that a region's samples may be, in metres. Each kilometre between them must be planned.
    pub const LONGEST_STEP: f64 = 8192.0;

    pub fn new(
        recipe: &Recipe,
        ground: &Arc<Field>,
        guides: Option<Arc<Edits>>,
        drainage: Option<Arc<Drainage>>,
        tiles: &Arc<TileStore>,
    ) -> Result<Self> {
        Ok(Self {
            weather: Weather::new(recipe)?,
            influences: Influences::new(recipe),
            ground: ground.clone(),
            guides,
            drainage,
            ragged: RAGGED.map(|(_, amplitude)| (amplitude * recipe.climate.raggedness) as i32),
            salt: mix(recipe.seed.bits() ^ 0xb10e) as u32,
            tiles: tiles.clone(),
        })
    }

    /// A tile, planned on this thread if need be.
    pub fn tile(&self, key: TileKey) -> Arc<ClimateTile> {
        self.tiles.get_once(key, || self.make_tile(key))
    }

    pub fn keys_under(grid: &Grid) -> impl Iterator<Item = TileKey> + use<> {
        let corners = [[0; 2], grid.size.map(|side| i64::from(side) - 1)];
        let [first, last] = corners.map(|sample| tile_of(grid.position(sample).to_array().map(site_of).into()));
        (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z).into()))
    }

    /// The tiles under a grid, if they are all at hand.
    pub fn find_tiles(&self, grid: &Grid) -> Option<ClimateTiles> {
        Self::keys_under(grid).map(|key| Some((key, self.tiles.find(key)?))).collect()
    }

    /// The same, planned on this thread if need be.
    pub fn tiles(&self, grid: &Grid) -> ClimateTiles {
        Self::keys_under(grid).map(|key| (key, self.tile(key))).collect()
    }

    /// The mix at each position. It is quickest when those of one tile follow each other.
    pub fn at(&self, positions: &[I64Vec2]) -> Vec<Mix> {
        let [xs, zs] = [0, 1].map(|axis| positions.iter().map(|position| site_of(position[axis])).collect::<Vec<_>>());
        let mut mixes = Vec::with_capacity(positions.len());
        self.extend(&mut mixes, [&xs, &zs], &[]);
        mixes
    }

    /// The mixes of a grid. It plans what `held` lacks.
    pub fn over(&self, grid: &Grid, held: &[(TileKey, Arc<ClimateTile>)]) -> GridMixes {
        let [mut xs, zs] = [0, 1].map(|axis| -> Vec<i32> {
            (0..grid.size[axis]).map(|index| site_of(grid.position([index.into(); 2])[axis])).collect()
        });
        let starts = (0..=xs.len()).filter(|&index| index == 0 || xs.get(index) != xs.get(index - 1)).collect();
        xs.dedup();
        let mut rows = Vec::with_capacity(zs.len());
        let mut sites = Vec::new();
        for (number, run) in zs.chunk_by(|a, b| a == b).enumerate() {
            rows.extend(run.iter().map(|_| number));
            self.extend(&mut sites, [&xs, &vec![run[0]; xs.len()]], held);
        }
        GridMixes { starts, rows, sites }
    }

    fn extend(&self, mixes: &mut Vec<Mix>, [xs, zs]: [&[i32]; 2], held: &[(TileKey, Arc<ClimateTile>)]) {
        let mut last_tile: Option<(IVec2, Arc<ClimateTile>)> = None;
        let mut last_cell = None;
        let mut corners = [[0; 2]; 4];
        for (xs, zs) in xs.chunks(POINTS).zip(zs.chunks(POINTS)) {
            let mut block = Block::default();
            block.xs[..xs.len()].copy_from_slice(xs);
            block.zs[..zs.len()].copy_from_slice(zs);
            for lane in 0..xs.len() {
                let site = IVec2::new(xs[lane], zs[lane]);
                let cell = site >> CELL_SITE_BITS;
                if last_cell.replace(cell) != Some(cell) {
                    let place = tile_of(site);
                    last_tile.take_if(|(known, _)| *known != place);
                    let (_, tile) = last_tile.get_or_insert_with(|| {
                        let found = held.iter().find(|(key, _)| *key == place.into());
                        (place, found.map_or_else(|| self.tile(place.into()), |(_, tile)| tile.clone()))
                    });
                    let within = (cell + TILE / 2) & (TILE - 1);
                    let first = (within.y * (TILE + 1) + within.x) as usize;
                    corners = [0, 1, TILE + 1, TILE + 2].map(|offset| tile.0[first + offset as usize]);
                }
                for (lanes, corner) in block.corners.iter_mut().zip(corners) {
                    lanes[lane] = bytemuck::cast(corner);
                }
            }
            mixes.extend_from_slice(&dispatch!(level(), simd => mixes_of(simd, self, &block))[..xs.len()]);
        }
    }
}

/// Some sites, and the four points of the lattice round each: a temperature below a moisture.
#[derive(Default)]
struct Block {
    xs: [i32; POINTS],
    zs: [i32; POINTS],
    corners: [[i32; POINTS]; 4],
}

/// Between the corners of a cell, from north-west to south-east. `t` and the result are Q8.
#[inline(always)]
fn bilinear([a, b, c, d]: [i32; 4], t: [i32; 2]) -> i32 {
    let north = (a << 8) + (b - a) * t[0];
    let south = (c << 8) + (d - c) * t[0];
    north + (((south - north) * t[1]) >> 8)
}

#[simd]
fn mixes_of<S: Simd>(_: S, climate: &Climate, block: &Block) -> [Mix; POINTS] {
    let mut temperatures = [0; POINTS];
    let mut moistures = [0; POINTS];
    let [a, b, c, d] = &block.corners;
    for lane in 0..POINTS {
        let [a, b, c, d] = [a[lane], b[lane], c[lane], d[lane]];
        let t = [block.xs[lane] & 255, block.zs[lane] & 255];
        temperatures[lane] = bilinear([a << 16 >> 16, b << 16 >> 16, c << 16 >> 16, d << 16 >> 16], t) >> 8;
        moistures[lane] = bilinear([a >> 16, b >> 16, c >> 16, d >> 16], t) >> 8;
    }
    for ((bits, _), amplitude) in RAGGED.into_iter().zip(climate.ragged) {
        let salt = climate.salt.wrapping_mul(bits);
        for lane in 0..POINTS {
            // Turned by a third of a right angle or so, so that no border follows the axes. It wraps with the hash.
            let x = block.xs[lane].wrapping_mul(7).wrapping_add(block.zs[lane].wrapping_mul(4));
            let z = block.zs[lane].wrapping_mul(7).wrapping_sub(block.xs[lane].wrapping_mul(4));
            let [i, j] = [x >> (bits + 3), z >> (bits + 3)];
            let t = [(x << 5 >> bits) & 255, (z << 5 >> bits) & 255];
            let [a, b, c, d] = [dice(salt, i, j), dice(salt, i + 1, j), dice(salt, i, j + 1), dice(salt, i + 1, j + 1)];
            temperatures[lane] += (bilinear([a >> 24, b >> 24, c >> 24, d >> 24], t) * amplitude) >> 15;
            let others = [a << 8 >> 24, b << 8 >> 24, c << 8 >> 24, d << 8 >> 24];
            moistures[lane] += (bilinear(others, t) * (amplitude * 8 / 5)) >> 15;
        }
    }
    climate.weather.chart.mixes(temperatures, moistures)
}

/// Its upper two bytes are random.
#[inline(always)]
fn dice(salt: u32, i: i32, j: i32) -> i32 {
    let mixed = (i as u32).wrapping_mul(0x9e37_79b1) ^ (j as u32).wrapping_mul(0x85eb_ca77) ^ salt;
    (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) as i32
}

const _: () = assert!(CELL_SITE_BITS == 8, "a site's place in its cell is used as Q8");
