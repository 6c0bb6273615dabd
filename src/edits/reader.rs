//! Reads a stamp's file at the samples of a lattice.

use glam::{DVec2, UVec2, Vec4};

use super::{
    Sampling,
    lattice::{Lattice, Sample},
    picture::Picture,
};
use crate::{
    field::{Channels, Field},
    heights::Cursor,
    shaders::shared::fixed::VALUE_ONE,
};

/// Where a point lies along one axis of a level: in which cell, and how far across it.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    cell: i64,
    within: f32,
}

impl Place {
    /// `shrink` is the level's samples to one of the file's.
    fn of(among_samples: f64, shrink: f64) -> Self {
        let place = if shrink == 1.0 { among_samples } else { (among_samples + 0.5) * shrink - 0.5 };
        let cell = place.floor();
        Self { cell: cell as i64, within: (place - cell) as f32 }
    }
}

pub(super) struct Reader<'a> {
    picture: &'a Picture,
    cursor: Cursor<'a>,
    shrink: f64,
    /// Of each column and each row, where the picture is neither turned nor loosened.
    places: Option<[Vec<Place>; 2]>,
    /// The four numbers round the last place along its row, and that place's cell along x and its place along z.
    row: Vec4,
    row_of: Option<(i64, Place)>,
    /// The picture's noises at each sample of the lattice.
    detail: Option<Vec<f64>>,
    loosening: Option<[Vec<f64>; 3]>,
}

impl<'a> Reader<'a> {
    pub fn new(picture: &'a Picture, lattice: &Lattice) -> Self {
        let is_coarse = lattice.sampling == Sampling::Coarse;
        let samples_per_step = if is_coarse { (lattice.step() / picture.step.max_element()) as u32 } else { 1 };
        let level = samples_per_step.max(1).ilog2().min(picture.map.levels() - 1);
        let noise = |(field, reach): &(Field, f64)| {
            let grid = lattice.grid;
            let detail = if is_coarse { field.detail_at(grid.step) } else { field.full_detail };
            let mut values = vec![0; grid.count()];
            field.base_of_grid(grid, detail, Channels { value: &mut values, ..Channels::default() });
            values.into_iter().map(|value| (f64::from(value) / f64::from(VALUE_ONE) - 0.5) * reach).collect()
        };
        let shrink = 1.0 / f64::from(1 << level);
        let along = |axis: usize| {
            (0..lattice.grid.size[axis])
                .map(|index| Place::of(picture.among_samples(lattice.point([index; 2]))[axis], shrink))
                .collect()
        };
        let is_straight = picture.east == DVec2::X && picture.loosening.is_none();
        Self {
            places: is_straight.then(|| [0, 1].map(along)),
            picture,
            cursor: picture.map.cursor(level),
            shrink,
            row: Vec4::ZERO,
            row_of: None,
            detail: picture.detail.as_ref().filter(|_| level == 0).map(noise),
            loosening: picture.loosening.as_ref().map(|noises| noises.each_ref().map(noise)),
        }
    }

    #[inline(always)]
    fn place(&self, sample: Sample) -> [Place; 2] {
        if let Some([columns, rows]) = &self.places {
            return [columns[sample.column as usize], rows[sample.row as usize]];
        }
        let bend =
            self.loosening.as_ref().map_or(DVec2::ZERO, |[x, z, _]| DVec2::new(x[sample.index], z[sample.index]));
        self.picture.among_samples(sample.point + bend).to_array().map(|along| Place::of(along, self.shrink))
    }

    /// What the file's number at a place means.
    #[inline(always)]
    fn read(&mut self, [x, z]: [Place; 2]) -> f64 {
        if x.within == 0.0 && z.within == 0.0 {
            return self.picture.meaning(self.cursor.at(x.cell, z.cell).into());
        }
        // Down the columns first: the samples of a row that lie in one cell share that.
        if self.row_of != Some((x.cell, z)) {
            self.row = between(self.cursor.around(x.cell, z.cell).map(Vec4::from), z.within);
            self.row_of = Some((x.cell, z));
        }
        self.picture.meaning(between(self.row.to_array().map(Vec4::splat), x.within).x.into())
    }

    /// A mask's share at a sample. Off its edge there is none.
    pub fn share(&mut self, sample: Sample) -> f64 {
        let place = self.picture.among_samples(sample.point);
        let is_on = (place + 0.5).min(UVec2::from(self.picture.map.size).as_dvec2() - 0.5 - place).min_element() >= 0.0;
        if is_on { self.read(self.place(sample)).clamp(0.0, 1.0) } else { 0.0 }
    }

    /// The height at a sample. The file's edges run on outward.
    #[inline(always)]
    pub fn metres(&mut self, sample: Sample) -> f64 {
        let place = self.place(sample);
        let mut metres = self.read(place);
        let [low, high] = self.picture.metres;
        if let Some([_, _, upward]) = self.loosening.as_ref().filter(|_| high > low) {
            // The highest ground varies least, so that none passes the summit.
            metres += upward[sample.index] * (metres - low) * (high - metres) / (high - low);
        }
        if let Some(roughness) = self.detail.as_ref().map(|all| all[sample.index]) {
            metres += roughness * self.slope(place).min(1.0);
        }
        metres.clamp(low, high)
    }

    /// In metres per metre, blended from that at the cell's four corners.
    fn slope(&mut self, [x, z]: [Place; 2]) -> f64 {
        let rows = self.cursor.around(x.cell, z.cell);
        let rise = |x: usize, z: usize| {
            DVec2::new((rows[z][x + 1] - rows[z][x - 1]).into(), (rows[z + 1][x] - rows[z - 1][x]).into())
        };
        let [north, south] = [1, 2].map(|row| rise(1, row) + (rise(2, row) - rise(1, row)) * f64::from(x.within));
        let rise = north + (south - north) * f64::from(z.within);
        (rise / (2.0 * self.picture.step)).length() * self.picture.per_number.abs()
    }
}

/// The cubic from `b` to `c` that never passes either, so that cliffs and coasts do not ring. It makes four at once.
#[inline(always)]
fn between([a, b, c, d]: [Vec4; 4], t: f32) -> Vec4 {
    // The mean of two rises, held to three times the lesser, and 0 at a turn.
    let tangent = |first: Vec4, second: Vec4| {
        let steepest =
            Vec4::select((first * second).cmpgt(Vec4::ZERO), 3.0 * first.abs().min(second.abs()), Vec4::ZERO);
        (0.5 * (first + second)).min(steepest).max(-steepest)
    };
    let rise = c - b;
    let start = tangent(b - a, rise);
    let end = tangent(rise, d - c);
    b + t * (start + t * (3.0 * rise - 2.0 * start - end + t * (start + end - 2.0 * rise)))
}
