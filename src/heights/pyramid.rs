//! Cuts bands of lines into the tiles of every level.

use std::{collections::BTreeMap, io};

use super::{
    grid::{SIDE, Square},
    shelf::Shelf,
    source::Layout,
};

/// Tools mark no-data with the least or greatest float, rounded in many ways. Sums of numbers below this stay finite.
const HUGE: f32 = 1e30;

/// The lines of one row of tiles, or of one column.
pub(super) struct Band {
    index: usize,
    numbers: Vec<f32>,
    /// A bit for each line that is still to come.
    missing: u128,
}

/// One level's bands that still lack lines.
pub(super) struct Bands {
    length: usize,
    count: usize,
    /// A band that has been taken leaves None, so that a line which comes twice is noticed.
    begun: BTreeMap<usize, Option<Band>>,
}

impl Bands {
    pub fn new([length, count]: [usize; 2]) -> Self {
        Self { length, count, begun: BTreeMap::new() }
    }

    /// The line, for the caller to fill. None if there is no such line, or it has been handed out before.
    pub fn line(&mut self, line: usize) -> Option<&mut [f32]> {
        if line >= self.count {
            return None;
        }
        let (index, bit) = (line / SIDE, 1 << (line % SIDE));
        let lines = SIDE.min(self.count - index * SIDE);
        let begin = || Some(Band { index, numbers: vec![0.0; lines * self.length], missing: !0 >> (SIDE - lines) });
        let band = self.begun.entry(index).or_insert_with(begin).as_mut().filter(|band| band.missing & bit != 0)?;
        band.missing ^= bit;
        band.numbers.chunks_mut(self.length).nth(line % SIDE)
    }

    pub fn take_if_whole(&mut self, line: usize) -> Option<Band> {
        self.begun.get_mut(&(line / SIDE))?.take_if(|band| band.missing == 0)
    }
}

pub(super) struct Pyramid {
    pub layout: Layout,
    pub shelf: Shelf,
    pub range: [f32; 2],
    pub voids: u64,
    /// From level 1 up.
    coarser: Vec<Bands>,
}

impl Pyramid {
    pub fn new(layout: Layout, shelf: Shelf) -> Self {
        let coarser = (1..layout.grid.levels()).map(|level| Bands::new(layout.lines(level))).collect();
        Self { layout, shelf, range: [HUGE, -HUGE], voids: 0, coarser }
    }

    /// Takes a band of the file's own numbers.
    pub fn add(&mut self, mut band: Band) -> io::Result<()> {
        band.numbers.chunks_mut(SIDE * 32).for_each(|numbers| self.survey(numbers));
        self.add_at(0, band)
    }

    /// Turns no-data into NaN, counts it, and widens the range.
    fn survey(&mut self, numbers: &mut [f32]) {
        let marker = self.layout.no_data.unwrap_or(f32::NAN);
        let mut voids = 0_u32;
        for number in &mut *numbers {
            let is_height = (number.abs() < HUGE) & (*number != -9999.0) & (*number != -32768.0) & (*number != marker);
            *number = if is_height { *number } else { f32::NAN };
            voids += u32::from(!is_height);
        }
        self.voids += u64::from(voids);

        // Comparisons pass over NaN, and in separate lanes they are vectorised.
        let lesser = |low: f32, number: f32| if number < low { number } else { low };
        let greater = |high: f32, number: f32| if number > high { number } else { high };
        let (blocks, rest) = numbers.as_chunks::<16>();
        let [mut lows, mut highs] = self.range.map(|end| [end; 16]);
        for block in blocks {
            lows = std::array::from_fn(|lane| lesser(lows[lane], block[lane]));
            highs = std::array::from_fn(|lane| greater(highs[lane], block[lane]));
        }
        self.range = [
            lows.iter().chain(rest).copied().fold(HUGE, lesser),
            highs.iter().chain(rest).copied().fold(-HUGE, greater),
        ];
    }

    fn add_at(&mut self, level: u32, band: Band) -> io::Result<()> {
        let [length, _] = self.layout.lines(level);
        self.cut(level, &band, length)?;
        let Some(coarser) = self.coarser.get_mut(level as usize) else { return Ok(()) };
        let first = band.index * SIDE / 2;
        for (offset, pair) in band.numbers.chunks(2 * length).enumerate() {
            let means = coarser.line(first + offset).expect("each band comes once");
            halve(&pair[..length], &pair[pair.len() - length..], means);
        }
        drop(band);
        coarser.take_if_whole(first).map_or(Ok(()), |band| self.add_at(level + 1, band))
    }

    fn cut(&mut self, level: u32, band: &Band, length: usize) -> io::Result<()> {
        for along in 0..length.div_ceil(SIDE) {
            let span = along * SIDE..length.min((along + 1) * SIDE);
            let mut tile = Square::of(0.0);
            for (index, line) in band.numbers.chunks(length).enumerate() {
                let numbers = &line[span.clone()];
                if self.layout.by_columns {
                    tile.0.iter_mut().zip(numbers).for_each(|(row, number)| row[index] = *number);
                } else {
                    tile.0[index][..numbers.len()].copy_from_slice(numbers);
                }
            }
            let place = if self.layout.by_columns { [band.index, along] } else { [along, band.index] };
            self.shelf.put(self.layout.grid.index(level, place), tile)?;
        }
        Ok(())
    }
}

/// The means of 2 x 2 samples. Diagonals are summed first, so that rows and columns give the same bits.
fn halve(upper: &[f32], lower: &[f32], means: &mut [f32]) {
    let blocks = || upper.as_chunks::<2>().0.iter().zip(lower.as_chunks::<2>().0);
    let mut has_voids = false;
    for (mean, ([a, b], [c, d])) in means.iter_mut().zip(blocks()) {
        *mean = ((a + d) + (b + c)) * 0.25;
        has_voids |= mean.is_nan();
    }
    if has_voids {
        for (mean, (&[a, b], &[c, d])) in means.iter_mut().zip(blocks()).filter(|(mean, _)| mean.is_nan()) {
            *mean = mean_of_heights([a, b, c, d]);
        }
    }
    if upper.len() % 2 == 1 {
        let last = upper.len() - 1;
        means[last / 2] = mean_of_heights([upper[last], upper[last], lower[last], lower[last]]);
    }
}

/// NaN if all four are. In doubles, a mean of three cannot be rounded out of their range.
fn mean_of_heights(block: [f32; 4]) -> f32 {
    let count = block.iter().filter(|number| !number.is_nan()).count();
    let [a, b, c, d] = block.map(|number| if number.is_nan() { 0.0 } else { f64::from(number) });
    (((a + d) + (b + c)) / count as f64) as f32
}
