//! A stamp's file, laid on the land: heights, or a mask.

use std::sync::Arc;

use glam::{DVec2, UVec2, Vec4};

use super::{Sampling, lattice::Lattice, stamps::area_of};
use crate::{
    error::{Error, Result},
    field::{Channels, Field, sine_and_cosine},
    heights::{Cursor, Heightmap, Numbers},
    recipe::{Recipe, Stamp, StampKind, Terrain},
    shaders::shared::fixed::VALUE_ONE,
};

/// The detail's broadest bumps are this many of the file's samples apart, and its finest about this many metres.
const DETAIL_CELLS: f64 = 1.7;
const FINEST_DETAIL: f64 = 3.0;
/// At full detail, on a slope of 1 in 1, they span this many of the file's steps from the lowest to the highest.
const DETAIL_HEIGHT: f64 = 0.9;
/// Loosening noise has bumps this share of the file's width apart. At its fullest it spans this share of the width
/// sideways, and this share of each height.
const LOOSE_BUMPS: f64 = 0.14;
const LOOSE_BEND: f64 = 0.13;
const LOOSE_HEIGHT: f64 = 1.1;

pub(super) struct Picture {
    map: Arc<Heightmap>,
    /// A point of the land, and the sample that lies there.
    anchor: DVec2,
    anchor_sample: DVec2,
    step: DVec2,
    /// Where the file's east points.
    east: DVec2,
    /// What its number 0 means, and what each step from that adds: metres, or shares of a mask.
    at_zero: f64,
    per_number: f64,
    /// The lowest and highest of its heights.
    pub metres: [f64; 2],
    /// The noise, and its height on a slope of 1 in 1.
    detail: Option<(Field, f64)>,
    /// The noises along x, along z and upward, and how far each reaches.
    loosening: Option<[(Field, f64); 3]>,
}

impl Picture {
    pub fn new(recipe: &Recipe, index: usize) -> Result<Self> {
        let stamp = &recipe.stamps[index];
        let map = recipe.files.heightmap(stamp).expect("a world has checked its files").clone();
        let heights = match (stamp.kind, map.numbers) {
            (StampKind::Heightmap, _) => stamp.heights.or(stamp.height.map(|height| [0.0, height])),
            (_, Numbers::Codes([least, white])) => Some([least / white, 1.0]),
            (_, Numbers::Floats) => None,
        };
        if heights.is_none() && !map.is_in_metres {
            let problem = "the file holds codes; say what they mean, as in heights = [0, 600]";
            return Err(Error::setting(format!("stamps.{index}"), problem));
        }
        let [a, b] = map.range.map(|number| map.metres(number.into(), heights));
        let cells = (UVec2::from(map.size) - 1).as_dvec2();
        let step = stamp.step.map_or_else(|| fitted_step(recipe, stamp, &map), DVec2::from);
        let [first, last] = area_of(stamp);
        let is_centred = !stamp.points().is_empty();
        let [sine, cosine] = sine_and_cosine(stamp.turn);
        let detail = (stamp.detail > 0.0).then(|| detail_noise(recipe, step.max_element())).transpose()?;
        let is_loose = stamp.looseness > 0.0 && stamp.before_drainage && recipe.is_drained();
        let loosening =
            is_loose.then(|| loosening(recipe, (cells * step).max_element(), stamp.looseness)).transpose()?;
        Ok(Self {
            loosening,
            anchor: if is_centred { stamp.at.map_or(first.midpoint(last), DVec2::from) } else { DVec2::ZERO },
            anchor_sample: if is_centred { cells / 2.0 } else { DVec2::ZERO },
            step,
            east: DVec2::new(cosine, sine),
            at_zero: map.metres(0.0, heights),
            per_number: map.metres(1.0, heights) - map.metres(0.0, heights),
            metres: [a.min(b), a.max(b)],
            detail: detail.map(|noise| (noise, stamp.detail * DETAIL_HEIGHT * step.max_element())),
            map,
        })
    }

    fn meaning(&self, number: f64) -> f64 {
        self.at_zero + number * self.per_number
    }

    pub fn reader<'a>(&'a self, lattice: &Lattice) -> Reader<'a> {
        let is_coarse = lattice.sampling == Sampling::Coarse;
        let samples_per_step = if is_coarse { (lattice.step() / self.step.max_element()) as u32 } else { 1 };
        let level = samples_per_step.max(1).ilog2().min(self.map.levels() - 1);
        let noise = |(field, reach): &(Field, f64)| {
            let grid = lattice.grid;
            let detail = if is_coarse { field.detail_at(grid.step) } else { field.full_detail };
            let mut values = vec![0; grid.count()];
            field.base_of_grid(grid, detail, Channels { value: &mut values, ..Channels::default() });
            values.into_iter().map(|value| (f64::from(value) / f64::from(VALUE_ONE) - 0.5) * reach).collect()
        };
        Reader {
            picture: self,
            cursor: self.map.cursor(level),
            shrink: 1.0 / f64::from(1 << level),
            row: Vec4::ZERO,
            row_of: None,
            detail: self.detail.as_ref().filter(|_| level == 0).map(noise),
            loosening: self.loosening.as_ref().map(|noises| noises.each_ref().map(noise)),
        }
    }
}

/// The step that lays a file over its stamp or over a finite map. Failing both, it is the file's own.
fn fitted_step(recipe: &Recipe, stamp: &Stamp, map: &Heightmap) -> DVec2 {
    let cells = (UVec2::from(map.size) - 1).max(UVec2::ONE).as_dvec2();
    let own = map.cell.map_or(DVec2::ONE, DVec2::from);
    let [first, last] = area_of(stamp);
    let step = match recipe.terrain.size {
        _ if !stamp.points().is_empty() => own * ((last - first).max_element() / (cells * own).max_element()),
        Some(size) => (UVec2::from(size) - 1).as_dvec2() * recipe.blocks.spacing / cells,
        None => own,
    };
    step.max(DVec2::splat(1e-6))
}

fn detail_noise(recipe: &Recipe, step: f64) -> Result<Field> {
    let broadest = (DETAIL_CELLS * step / recipe.blocks.spacing).max(1.0);
    let octaves = ((broadest / FINEST_DETAIL) as u32).max(1).ilog2() as i32 + 1;
    Field::of_noise(recipe, 3, Terrain { scale: 1.0 / broadest, octaves, lacunarity: 1.97, ..Terrain::default() })
}

/// For a file that is `width` metres wide.
fn loosening(recipe: &Recipe, width: f64, looseness: f64) -> Result<[(Field, f64); 3]> {
    let scale = recipe.blocks.spacing / (width * LOOSE_BUMPS).max(1.0);
    let noise =
        |stream| Field::of_noise(recipe, stream, Terrain { scale, octaves: 7, gain: 0.56, ..Terrain::default() });
    let bend = looseness * LOOSE_BEND * width;
    Ok([(noise(4)?, bend), (noise(5)?, bend), (noise(6)?, looseness * LOOSE_HEIGHT)])
}

/// Reads a picture at the samples of one lattice.
pub(super) struct Reader<'a> {
    picture: &'a Picture,
    cursor: Cursor<'a>,
    /// The samples of its level to one of the file's.
    shrink: f64,
    /// The four numbers round the last place along its row, and that place's cell along x and its z.
    row: Vec4,
    row_of: Option<(i64, f64)>,
    /// The picture's noises at each sample of the lattice.
    detail: Option<Vec<f64>>,
    loosening: Option<[Vec<f64>; 3]>,
}

impl Reader<'_> {
    /// Where a point lies among the file's own samples.
    #[inline(always)]
    fn place(&self, point: DVec2) -> DVec2 {
        let Picture { anchor, anchor_sample, step, east, .. } = self.picture;
        let offset = point - anchor;
        DVec2::new(offset.dot(*east), east.perp_dot(offset)) / step + anchor_sample
    }

    /// The cell of its level that holds a place, and how far across that it lies.
    #[inline(always)]
    fn cell(&self, place: DVec2) -> ([i64; 2], DVec2) {
        let place = if self.shrink == 1.0 { place } else { (place + 0.5) * self.shrink - 0.5 };
        // `floor` is a call to the C library on processors of the baseline.
        let floor = |along: f64| along as i64 - i64::from(along < along as i64 as f64 && along > i64::MIN as f64);
        let cell = [floor(place.x), floor(place.y)];
        (cell, place - DVec2::new(cell[0] as f64, cell[1] as f64))
    }

    #[inline(always)]
    fn number(&mut self, place: DVec2) -> f64 {
        let ([x, z], within) = self.cell(place);
        if within == DVec2::ZERO {
            return self.cursor.at(x, z).into();
        }
        // Down the columns first: the samples of a row that lie in one cell share that.
        let key = Some((x, place.y));
        if self.row_of != key {
            let [a, b, c, d] = self.cursor.around(x, z).map(Vec4::from);
            self.row = between([a, b, c, d], within.y as f32);
            self.row_of = key;
        }
        between(self.row.to_array().map(Vec4::splat), within.x as f32).x.into()
    }

    /// A mask's share at a point. Off its edge there is none.
    pub fn share(&mut self, point: DVec2) -> f64 {
        let place = self.place(point);
        let is_on = (place + 0.5).min(UVec2::from(self.picture.map.size).as_dvec2() - 0.5 - place).min_element() >= 0.0;
        if is_on { self.picture.meaning(self.number(place)).clamp(0.0, 1.0) } else { 0.0 }
    }

    /// The height at the lattice's sample `index`, which lies at `point`. The file's edges run on outward.
    #[inline(always)]
    pub fn metres(&mut self, index: usize, point: DVec2) -> f64 {
        let picture = self.picture;
        let (east, south, up) =
            self.loosening.as_ref().map_or((0.0, 0.0, 0.0), |[x, z, y]| (x[index], z[index], y[index]));
        let place = self.place(point + DVec2::new(east, south));
        let mut metres = picture.meaning(self.number(place));
        // The highest ground varies least, so that none passes the summit.
        let [low, high] = picture.metres;
        if up != 0.0 && high > low {
            metres += up * (metres - low) * (high - metres) / (high - low);
        }
        if let Some(roughness) = self.detail.as_ref().map(|all| all[index]) {
            metres += roughness * self.slope(place).min(1.0);
        }
        metres.clamp(low, high)
    }

    /// In metres per metre, blended from that at the cell's four corners.
    fn slope(&mut self, place: DVec2) -> f64 {
        let ([x, z], within) = self.cell(place);
        let rows = self.cursor.around(x, z);
        let rise = |x: usize, z: usize| {
            DVec2::new((rows[z][x + 1] - rows[z][x - 1]).into(), (rows[z + 1][x] - rows[z - 1][x]).into())
        };
        let [north, south] = [1, 2].map(|z| rise(1, z) + (rise(2, z) - rise(1, z)) * within.x);
        ((north + (south - north) * within.y) / (2.0 * self.picture.step)).length() * self.picture.per_number.abs()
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
