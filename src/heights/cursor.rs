//! Quick reads of one level's samples.

use std::sync::Arc;

use super::{
    Heightmap,
    grid::{SIDE, Square},
};

/// A cursor holds a block of this many tiles a side.
const HELD: usize = 4;

/// Reads one level of a heightmap, and keeps its recent tiles at hand.
pub(crate) struct Cursor<'a> {
    map: &'a Heightmap,
    level: u32,
    /// The last column and row.
    last: [i64; 2],
    held: [Option<([usize; 2], Arc<Square>)>; HELD * HELD],
}

impl<'a> Cursor<'a> {
    pub(super) fn new(map: &'a Heightmap, level: u32) -> Self {
        let last = map.grid.size(level).map(|side| side as i64 - 1);
        Self { map, level, last, held: [const { None }; _] }
    }

    /// Row 0 is north. Places off the map take the nearest sample on its edge.
    #[inline]
    pub fn at(&mut self, x: i64, z: i64) -> f32 {
        let x = x.min(self.last[0]).max(0) as usize;
        let z = z.min(self.last[1]).max(0) as usize;
        self.tile([x / SIDE, z / SIDE]).0[z % SIDE][x % SIDE]
    }

    /// Rows `z - 1..=z + 2` of columns `x - 1..=x + 2`.
    #[inline]
    pub fn around(&mut self, x: i64, z: i64) -> [[f32; 4]; 4] {
        if (1..self.last[0] - 1).contains(&x) && (1..self.last[1] - 1).contains(&z) {
            let (left, top) = (x as usize - 1, z as usize - 1);
            let (column, row) = (left % SIDE, top % SIDE);
            if column <= SIDE - 4 && row <= SIDE - 4 {
                let rows = &self.tile([left / SIDE, top / SIDE]).0;
                return std::array::from_fn(|down| {
                    *rows[row + down][column..].first_chunk().expect("it is in the tile")
                });
            }
        }
        self.around_an_edge(x, z)
    }

    #[inline(never)]
    fn around_an_edge(&mut self, x: i64, z: i64) -> [[f32; 4]; 4] {
        const STEPS: [i64; 4] = [-1, 0, 1, 2];
        STEPS.map(|down| STEPS.map(|across| self.at(x.saturating_add(across), z.saturating_add(down))))
    }

    #[inline]
    fn tile(&mut self, place: [usize; 2]) -> &Square {
        let slot = place[1] % HELD * HELD + place[0] % HELD;
        if !matches!(&self.held[slot], Some(([x, z], _)) if *x == place[0] && *z == place[1]) {
            self.fetch(slot, place[0], place[1]);
        }
        &self.held[slot].as_ref().expect("it has been fetched").1
    }

    #[cold]
    fn fetch(&mut self, slot: usize, x: usize, z: usize) {
        self.held[slot] = Some(([x, z], self.map.finished_tile(self.level, [x, z])));
    }
}
