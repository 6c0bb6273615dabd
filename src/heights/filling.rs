//! Fills voids and smooths 8-bit terraces, a tile at a time.
//!
//! One rule does both. A sample starts from the finished coarser level and is blurred a few times, while it is held
//! within a tolerance of its own number. A void has no number to be held to. Each tile is worked with a margin as wide
//! as the blurring reaches, so tiles meet without seams, whichever is made first.

use std::{ops::Range, sync::Arc};

use super::{
    Heightmap,
    grid::{SIDE, Square},
};
use crate::workers::{Tile, TileKey};

/// How often a level is blurred. Each time reaches two samples further.
const PASSES: usize = 6;
const MARGIN: usize = 2 * PASSES;
/// Just under half a code, so that a smoothed sample still rounds to its code.
const SMOOTHING: f32 = 0.5 - 1.0 / 256.0;
/// Coarser levels are not smoothed. So a step's ramp fades within about 100 samples, and a wider flat stays flat.
const SMOOTHED_LEVELS: u32 = 5;

/// The store tells kinds of tile apart by their types.
struct Finished(Arc<Square>);

impl Tile for Finished {
    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

pub(super) fn key(level: u32, place: [usize; 2]) -> TileKey {
    TileKey { level, place: place.map(|along| along as i64).into() }
}

/// The columns and rows of a part of a level.
type Window = [Range<usize>; 2];

impl Heightmap {
    /// The tile as a cursor gives it.
    #[inline(never)]
    pub(super) fn finished_tile(&self, level: u32, place: [usize; 2]) -> Arc<Square> {
        let tolerance = if self.is_smoothed && level < SMOOTHED_LEVELS { SMOOTHING } else { 0.0 };
        if let Some(Finished(tile)) = self.store.find(key(level, place)).as_deref() {
            return tile.clone();
        }
        let own = self.own_tile(level, place);
        // A tile that a damaged cache has lost is all void, whatever the file holds.
        if tolerance == 0.0 && !self.has_voids && !own.0[0][0].is_nan() {
            return own;
        }
        let is_whole = || !own.0.as_flattened().iter().fold(false, |has_voids, number| has_voids | number.is_nan());
        let tile = if tolerance == 0.0 && is_whole() { own } else { Arc::new(self.relaxed(level, place, tolerance)) };
        self.store.get(key(level, place), || Finished(tile)).0.clone()
    }

    fn relaxed(&self, level: u32, place: [usize; 2], tolerance: f32) -> Square {
        let [low, high] = self.range;
        if level + 1 == self.levels() {
            let only = self.own_tile(level, place).0[0][0];
            return Square::of(if only.is_nan() { low } else { only });
        }
        let size = self.grid.size(level);
        let inner: Window = [0, 1].map(|axis| place[axis] * SIDE..size[axis].min((place[axis] + 1) * SIDE));
        let window =
            [0, 1].map(|axis| inner[axis].start.saturating_sub(MARGIN)..size[axis].min(inner[axis].end + MARGIN));
        let width = window[0].len();

        let own = gather(&window, |place| self.own_tile(level, place));
        // Comparisons with a void's NaN are false, so they leave it free.
        let hold = |numbers: &mut [f32]| {
            for (number, own) in numbers.iter_mut().zip(&own) {
                *number = at_most(at_least(*number, own - tolerance), own + tolerance);
                *number = at_most(at_least(*number, low), high);
            }
        };
        let mut numbers = self.upsampled(level, &window);
        let [mut spare, mut blurred] = [(); 2].map(|()| numbers.clone());
        hold(&mut numbers);
        for _ in 0..PASSES {
            blurred.copy_from_slice(&numbers);
            blur(&mut blurred, &mut spare, width);
            // Blurring alone would shave hills and fill valleys as far as the tolerance lets it. Adding first what it
            // takes away keeps their curves. A void has no curve to keep, and would only overshoot.
            for ((number, blurred), own) in numbers.iter_mut().zip(&blurred).zip(&own) {
                *number = if own.is_nan() { *blurred } else { *number + (*number - blurred) };
            }
            if tolerance == 0.0 {
                hold(&mut numbers);
            }
            blur(&mut numbers, &mut spare, width);
            hold(&mut numbers);
        }

        let mut tile = Square::of(0.0);
        let [left, top] = [0, 1].map(|axis| inner[axis].start - window[axis].start);
        for (row, numbers) in tile.0.iter_mut().zip(numbers.chunks(width).skip(top)) {
            row[..inner[0].len()].copy_from_slice(&numbers[left..][..inner[0].len()]);
        }
        tile
    }

    /// The finished coarser level, interpolated at the window's samples.
    fn upsampled(&self, level: u32, window: &Window) -> Vec<f32> {
        let size = self.grid.size(level + 1);
        // A sample's parent, and the parent's neighbours on its own side and on the other.
        let parents = |axis: usize, at: usize| {
            let [before, after] = [(at / 2).saturating_sub(1), (at / 2 + 1).min(size[axis] - 1)];
            if at.is_multiple_of(2) { [at / 2, before, after] } else { [at / 2, after, before] }
        };
        // It is exact for a parabola, and two children keep their parent's mean.
        let blend = |parent: f32, near: f32, far: f32, share: f32| parent + (near - far) * share;
        // On an edge the parent stands in for one neighbour, so the two are half as far apart.
        let share = |near: usize, far: usize| if near.abs_diff(far) == 2 { 0.125 } else { 0.25 };
        let coarse: Window =
            [0, 1].map(|axis| (window[axis].start / 2).saturating_sub(1)..size[axis].min(window[axis].end / 2 + 2));
        let coarse_numbers = gather(&coarse, |place| self.finished_tile(level + 1, place));

        let columns: Vec<_> = window[0].clone().map(|x| parents(0, x).map(|x| x - coarse[0].start)).collect();
        let widen = |row: &[f32]| {
            columns
                .iter()
                .map(|&[parent, near, far]| blend(row[parent], row[near], row[far], share(near, far)))
                .collect()
        };
        let rows: Vec<Vec<f32>> = coarse_numbers.chunks(coarse[0].len()).map(widen).collect();
        let mut numbers = Vec::with_capacity(window[0].len() * window[1].len());
        for z in window[1].clone() {
            let three = parents(1, z);
            let share = share(three[1], three[2]);
            let [parent, near, far] = three.map(|z| &rows[z - coarse[1].start]);
            numbers.extend(
                parent.iter().zip(near).zip(far).map(|((parent, near), far)| blend(*parent, *near, *far, share)),
            );
        }
        numbers
    }
}

fn at_least(number: f32, low: f32) -> f32 {
    if number < low { low } else { number }
}

fn at_most(number: f32, high: f32) -> f32 {
    if number > high { high } else { number }
}

/// The window's samples, row by row.
fn gather([columns, rows]: &Window, tile_at: impl Fn([usize; 2]) -> Arc<Square>) -> Vec<f32> {
    let tiles = |span: &Range<usize>| span.start / SIDE..span.end.div_ceil(SIDE);
    let part = |span: &Range<usize>, tile: usize| span.start.max(tile * SIDE)..span.end.min((tile + 1) * SIDE);
    let mut numbers = Vec::with_capacity(columns.len() * rows.len());
    for down in tiles(rows) {
        let band: Vec<_> = tiles(columns).map(|across| (tile_at([across, down]), part(columns, across))).collect();
        for z in part(rows, down) {
            for (tile, span) in &band {
                numbers.extend_from_slice(&tile.0[z % SIDE][span.start % SIDE..][..span.len()]);
            }
        }
    }
    numbers
}

/// Weights of 1, 2, 1 along each axis. Nothing is blurred across an edge, which would bend a slope that meets it.
fn blur(numbers: &mut [f32], spare: &mut [f32], width: usize) {
    let mix = |before: f32, own: f32, after: f32| ((before + after) + (own + own)) * 0.25;
    let last = width - 1;
    for (row, blurred) in numbers.chunks(width).zip(spare.chunks_mut(width)) {
        for (blurred, three) in blurred[1..].iter_mut().zip(row.windows(3)) {
            *blurred = mix(three[0], three[1], three[2]);
        }
        blurred[0] = row[0];
        blurred[last] = row[last];
    }
    let last = numbers.len() / width - 1;
    for (z, blurred) in numbers.chunks_mut(width).enumerate() {
        let rows = if z == 0 || z == last { [z; 3] } else { [z - 1, z, z + 1] };
        let [above, row, below] = rows.map(|z| &spare[z * width..][..width]);
        for (blurred, ((above, own), below)) in blurred.iter_mut().zip(above.iter().zip(row).zip(below)) {
            *blurred = mix(*above, *own, *below);
        }
    }
}
