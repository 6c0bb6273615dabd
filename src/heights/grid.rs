//! How a heightmap's levels are cut into tiles.

use crate::workers::Tile;

/// Samples along a tile's side.
pub(super) const SIDE: usize = 128;
const MAX_SIDE: u64 = 1 << 16;
const MAX_SAMPLES: u64 = 1 << 30;

/// A tile's rows. NaN is no-data, and what lies beyond the map's edge means nothing.
pub(super) struct Square(pub Box<[[f32; SIDE]; SIDE]>);

impl Square {
    pub fn of(number: f32) -> Self {
        Self(vec![[number; SIDE]; SIDE].try_into().expect("it has SIDE rows"))
    }
}

impl Tile for Square {
    fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

/// A size that has been checked.
#[derive(Clone, Copy)]
pub(super) struct Grid([usize; 2]);

impl Grid {
    pub fn new([width, height]: [u64; 2]) -> Result<Self, String> {
        if width == 0 || height == 0 {
            return Err(format!("its size is {width} x {height}, so it holds no heights; export it again"));
        }
        if width.max(height) > MAX_SIDE || width * height > MAX_SAMPLES {
            return Err(format!(
                "its size is {width} x {height}, and the most is 65,536 a side and 2^30 samples; crop or shrink it"
            ));
        }
        Ok(Self([width as usize, height as usize]))
    }

    pub fn samples(self) -> u64 {
        self.0[0] as u64 * self.0[1] as u64
    }

    pub fn levels(self) -> u32 {
        self.0[0].max(self.0[1]).next_power_of_two().ilog2() + 1
    }

    pub fn size(self, level: u32) -> [usize; 2] {
        self.0.map(|side| side.div_ceil(1 << level))
    }

    fn tiles(self, level: u32) -> [usize; 2] {
        self.size(level).map(|side| side.div_ceil(SIDE))
    }

    /// How many tiles the finer levels have in all.
    pub fn tiles_before(self, level: u32) -> usize {
        (0..level).map(|finer| self.tiles(finer).iter().product::<usize>()).sum()
    }

    /// Tiles are counted level by level from the finest, and row by row.
    pub fn index(self, level: u32, [x, z]: [usize; 2]) -> usize {
        self.tiles_before(level) + z * self.tiles(level)[0] + x
    }
}
