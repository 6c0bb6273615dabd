//! The height field in integer fixed point: a recipe compiled to constants, and the scalar reference that
//! equals the shaders bit for bit. Compiling uses only exactly rounded arithmetic, so every platform agrees.

mod curve;
mod landforms;
mod layers;
mod octaves;
mod perlin;
mod reference;
mod scatter;
#[cfg(test)]
mod tests;
mod unity;

use std::sync::OnceLock;

use bytemuck::Zeroable;
use glam::UVec2;

pub use self::scatter::{Object, ObjectKind};
pub(crate) use self::{
    reference::{Detail, Point},
    unity::gradient_table,
};
use crate::{
    error::{Error, Result},
    recipe::{Fold, Noise, Normalize, Recipe},
    shaders::generate::scatter::Scatter,
    shaders::shared::{
        field::{FieldConstants, Island, Job, Range},
        fixed::{VALUE_BITS, VALUE_ONE},
        perlin::{Octave, PHASE_BITS},
        sample::HeightScale,
    },
    space::{UNITS_PER_METRE, units},
};

/// The furthest from 0 that a value fits in a sample.
const MAX_VALUE: f64 = 60.0;
/// The furthest from 0 that a height fits in a drawn face.
const MAX_HEIGHT: f64 = 30_000.0;

/// Which parts of the generator a recipe uses. The shaders are compiled without the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Features {
    pub unity: bool,
    pub swap_axes: bool,
    pub normalize: Normalize,
    pub layers: u32,
    pub fold: bool,
    pub warp: bool,
    pub erode: bool,
    pub continents: bool,
    pub island: bool,
    pub curve: bool,
    pub slope_layers: bool,
    pub grain: bool,
}

impl Features {
    /// Whether the sum is octaves and nothing else.
    pub fn has_plain_sum(&self) -> bool {
        !(self.fold || self.warp || self.erode)
    }

    /// Whether a sample follows from the sum alone.
    pub fn has_plain_finish(&self) -> bool {
        !(self.continents || self.island || self.curve || self.slope_layers || self.grain)
    }
}

/// A compiled recipe.
pub(crate) struct Field {
    pub constants: Box<FieldConstants>,
    pub features: Features,
    pub height_scale: HeightScale,
    pub scatter: Option<Scatter>,
    pub full_detail: Detail,
    /// The lowest and highest value that any sample can have.
    pub value_bounds: [f64; 2],
    /// A generous guess at the steepest ground, in metres per column.
    pub steepest: f64,
    pub size: Option<[u32; 2]>,
    /// Known from the start, except for `normalize = "map"`, where whoever measures first fills it in.
    pub range: OnceLock<Range>,
}

impl Field {
    /// Compiles a recipe that has passed [`Recipe::check`].
    pub fn new(recipe: &Recipe) -> Result<Self> {
        let terrain = &recipe.terrain;
        let mut constants = Box::new(FieldConstants::zeroed());
        let sum = octaves::compile(recipe, &mut constants);
        let to_scale = |value_per_sum: f64| (value_per_sum * power_of_two(VALUE_BITS as i32 + 32)).round() as i32;
        let line = |value_per_sum: f64, bias: f64| Range {
            scale: to_scale(value_per_sum),
            bias: (bias * f64::from(VALUE_ONE)).round() as i32,
            slope: (value_per_sum / sum.fixed_value * 65536.0).min(f64::from(1 << 24)) as i32,
            ..Range::zeroed()
        };
        let (range, mut value_bounds) = match terrain.normalize {
            Normalize::Fixed => (OnceLock::from(line(sum.fixed_value, 0.0)), [0.0, 1.0]),
            Normalize::Map => (OnceLock::new(), [0.0, 1.0]),
            Normalize::None => {
                let reach = sum.bound * sum.raw_value;
                (OnceLock::from(line(sum.raw_value, sum.raw_bias)), [sum.raw_bias - reach, sum.raw_bias + reach])
            }
        };
        let features = Features {
            unity: terrain.noise == Noise::Unity,
            swap_axes: terrain.swap_axes,
            normalize: terrain.normalize,
            layers: recipe.layers.len() as u32,
            fold: terrain.fold != Fold::None,
            warp: terrain.warp > 0.0,
            erode: terrain.erosion > 0.0,
            continents: terrain.continents > 0.0,
            island: terrain.island.is_some(),
            curve: !terrain.curve.is_empty() || terrain.terraces > 0,
            slope_layers: recipe
                .layers
                .iter()
                .rev()
                .skip(1)
                .any(|layer| layer.min_slope > 0.0 || layer.max_slope < 90.0),
            grain: terrain.blend > 0.0,
        };
        if features.curve && terrain.normalize == Normalize::None {
            value_bounds = [value_bounds[0] - 1.0, value_bounds[1] + 1.0];
        }
        let furthest = value_bounds[1].max(-value_bounds[0]).max(1.0);
        if furthest > MAX_VALUE || furthest * terrain.height > MAX_HEIGHT {
            let problem = format!(
                "with \"none\", these octaves and gain could reach {furthest:.1} times the height, {:.0} m; \
                 the limits are {MAX_VALUE} times and {MAX_HEIGHT} m. Use \"fixed\", or lower the gain or the height",
                furthest * terrain.height
            );
            return Err(Error::setting("terrain.normalize", problem));
        }

        let slope_unit = sum.typical_slope * sum.fixed_value * terrain.height;
        constants.slope_per_scale = (power_of_two(48) / f64::from(to_scale(sum.fixed_value))) as i32;
        constants.layers = layers::compile(recipe, slope_unit);
        constants.continent_depth = (terrain.continents * power_of_two(30)) as i32;
        if features.curve {
            constants.curve = curve::compile(&terrain.curve, terrain.terraces);
        }
        if let Some(radius) = terrain.island {
            let centre = terrain.size.map_or([0.0; 2], |size| size.map(|side| f64::from(side - 1) / 2.0));
            constants.island = island(centre, radius);
        }
        let gullies = if features.erode { terrain.erosion_octaves as u32 } else { 0 };
        let height_scale = height_scale(terrain.height, furthest);
        Ok(Self {
            constants,
            features,
            height_scale,
            scatter: scatter::compile(recipe, height_scale),
            full_detail: Detail { octaves: terrain.octaves as u32, gullies },
            value_bounds,
            steepest: slope_unit
                * 4.0
                * if features.curve { 3.0 + f64::from(terrain.terraces.min(3)) } else { 1.0 }
                * (1.0 + terrain.erosion)
                + 1.0,
            size: terrain.size,
            range,
        })
    }

    /// The octaves that samples `step` apart can show: those with two samples or more to a cell.
    pub fn detail_at(&self, step: u32) -> Detail {
        let shown = |frequency: UVec2, samples: u128| {
            u128::from(join(frequency)) * u128::from(step) * samples <= 1 << PHASE_BITS
        };
        let octaves = &self.constants.octaves[..self.full_detail.octaves as usize];
        let gullies = &self.constants.gullies[..self.full_detail.gullies as usize];
        Detail {
            octaves: octaves.iter().rposition(|octave| shown(octave.frequency, 2)).map_or(1, |last| last as u32 + 1),
            gullies: gullies.iter().take_while(|gully| shown(gully.frequency, 4)).count() as u32,
        }
    }

    /// For how many of a job's first octaves any square of `side` samples lies within two cells each way.
    pub fn broad_octaves(&self, job: &Job, side: u32) -> u32 {
        let is_broad =
            |octave: &&Octave| u128::from(join(octave.frequency)) * u128::from(job.step * (side - 1)) < 1 << PHASE_BITS;
        self.constants.octaves[..job.octaves as usize].iter().take_while(is_broad).count() as u32
    }

    /// Whether a job, in tiles of `side`, may reach the mirror image that Unity's noise is below zero.
    pub fn may_be_mirrored(&self, job: &Job, side: u32) -> bool {
        let is_mirrored = |octave: &Octave| {
            let frequency = i128::from(join(octave.frequency));
            [(job.origin_x, job.size.x, octave.offset_x), (job.origin_z, job.size.y, octave.offset_z)].into_iter().any(
                |(origin, samples, offset)| {
                    let first = i128::from(join(origin) as i64) * frequency + i128::from(join(offset) as i64);
                    first < 0
                        || first + i128::from(samples + side) * i128::from(job.step) * frequency >= i64::MAX.into()
                },
            )
        };
        self.features.unity && self.constants.octaves[..job.octaves as usize].iter().any(is_mirrored)
    }
}

fn island(centre: [f64; 2], radius: f64) -> Island {
    let radius = (radius * UNITS_PER_METRE) as i32;
    let lift = radius.leading_zeros() - 2;
    let inverse = ((1i64 << 60) / i64::from(radius << lift)).min(i32::MAX.into()) as i32;
    let [minus_x, minus_z] = centre.map(|metres| split(-units(metres) as u64));
    Island { minus_x, minus_z, radius, lift, inverse, padding: 0 }
}

fn height_scale(height: f64, furthest_value: f64) -> HeightScale {
    let lift = 8 - bits_for(furthest_value);
    let bits = 23 - bits_for(furthest_value * height);
    let factor = (height * power_of_two(bits + 36 - VALUE_BITS as i32 - lift)).round() as i32;
    HeightScale { lift: lift as u32, factor, bits: bits as u32, padding: 0 }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// The least exponent whose power of two is `number` or more.
fn bits_for(number: f64) -> i32 {
    (-64..128).find(|&exponent| power_of_two(exponent) >= number).unwrap_or(128)
}

/// A 64-bit number as the shaders hold it.
pub(crate) fn split(number: u64) -> UVec2 {
    UVec2::new(number as u32, (number >> 32) as u32)
}

pub(crate) fn join(halves: UVec2) -> u64 {
    u64::from(halves.y) << 32 | u64::from(halves.x)
}
