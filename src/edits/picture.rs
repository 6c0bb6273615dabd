//! A stamp's file, laid on the land: heights, or a mask.

use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::stamps::area_of;
use crate::{
    error::{Error, Result},
    field::{Field, sine_and_cosine},
    heights::{Heightmap, Numbers},
    recipe::{Recipe, Stamp, StampKind, Terrain},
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
    pub map: Arc<Heightmap>,
    /// A point of the land, and the sample that lies there.
    anchor: DVec2,
    anchor_sample: DVec2,
    pub step: DVec2,
    /// Where the file's east points.
    pub east: DVec2,
    /// What its number 0 means, and what each step from that adds: metres, or shares of a mask.
    at_zero: f64,
    pub per_number: f64,
    /// The lowest and highest of its heights.
    pub metres: [f64; 2],
    /// The noise, and its height on a slope of 1 in 1.
    pub detail: Option<(Field, f64)>,
    /// The noises along x, along z and upward, and how far each reaches.
    pub loosening: Option<[(Field, f64); 3]>,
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

    pub fn meaning(&self, number: f64) -> f64 {
        self.at_zero + number * self.per_number
    }

    /// Where a point lies among the file's own samples.
    pub fn among_samples(&self, point: DVec2) -> DVec2 {
        let offset = point - self.anchor;
        DVec2::new(offset.dot(self.east), self.east.perp_dot(offset)) / self.step + self.anchor_sample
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
