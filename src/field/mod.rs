//! The base ground and the layers' rules: a recipe compiled to integer constants, and the CPU twin of the shaders
//! that read them. Compiling uses only exactly rounded arithmetic, so every platform agrees.

pub(crate) mod channels;
mod curve;
#[cfg(test)]
mod float_model;
mod lanes;
mod layers;
mod octaves;
mod range;
mod scatter;
#[cfg(test)]
mod tests;
mod unity;
pub(crate) mod weather;

use bytemuck::Zeroable;
use glam::{I64Vec2, UVec2};

pub use self::{
    channels::Runoff,
    scatter::{Object, ObjectKind},
};
pub(crate) use self::{
    lanes::{BaseOutput, BaseRows, Channels, Judged, Lanes, level, mul_high, rough_length, splat},
    layers::sine_and_cosine,
    scatter::{Choice, Scattering},
    unity::gradient_table,
};
use crate::{
    error::{Error, Result},
    recipe::{Fold, MAX_VALUE, Noise, Normalize, Recipe, Seed, Slope, Terrain, mix},
    shaders::shared::{
        field::{FieldConstants, Island, ValueLine},
        fixed::{VALUE_BITS, VALUE_ONE},
        layers::{LayerRules, SLOPE_BITS},
        perlin::{Octave, PHASE_BITS},
        sample::HeightScale,
    },
    space::{Grid, UNITS_PER_METRE, units},
    workers::Workers,
};

/// The furthest from 0 that a height fits in a drawn face.
pub(crate) const MAX_HEIGHT: f64 = 30_000.0;
/// What rays allow for in edited land, in metres per column.
const STEEPEST_EDIT: f64 = 12.0;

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
    /// The slope that layers go by, if any does.
    pub slope: Option<Slope>,
    /// Whether the layers' borders are ragged.
    pub grain: bool,
    /// Whether any layer goes by drainage's channels.
    pub channels: bool,
}

impl Features {
    /// Whether a sample follows from the sum of plain octaves, and nothing else.
    pub fn is_plain(&self) -> bool {
        let shapes = [self.fold, self.warp, self.erode, self.continents, self.island, self.curve];
        !shapes.contains(&true) && self.slope.is_none() && !self.grain
    }
}

/// How many octaves of noise and of gullies are summed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Detail {
    pub octaves: u32,
    pub gullies: u32,
}

/// A compiled recipe.
pub(crate) struct Field {
    pub constants: Box<FieldConstants>,
    pub features: Features,
    /// What the recipe asks for, even if no layer goes by its slope.
    pub slope: Slope,
    pub height_scale: HeightScale,
    /// Each biome's. A world with none has one, which is also that of `constants`.
    pub rules: Vec<LayerRules>,
    pub scatter: Option<Scattering>,
    pub full_detail: Detail,
    /// The lowest and highest value that any sample can have.
    pub value_bounds: [f64; 2],
    /// A generous guess at the steepest ground, in metres per column.
    pub steepest: f64,
    pub size: Option<[u32; 2]>,
    /// Whether stamps or strokes may take values beyond their bounds.
    is_edited: bool,
}

impl Field {
    /// The columns and rows that the CPU usually makes at once. Their work fits one core's caches.
    pub const STRIP: [u32; 2] = [512, 512];

    /// Compiles a recipe that has passed [`Recipe::check`]. A map's range is measured, unless `earlier` has it.
    pub fn new(recipe: &Recipe, earlier: Option<&Self>, workers: &Workers) -> Result<Self> {
        let mut field = Self::unmeasured(recipe)?;
        if let (Normalize::Map, Some(size)) = (field.features.normalize, field.size) {
            let known =
                earlier.filter(|earlier| earlier.has_sums_of(&field)).map(|earlier| earlier.constants.value_line);
            let range = known.map_or_else(|| field.measure_range(size, workers), |line| [line.low, line.high]);
            field.constants.value_line = Self::line_through(range, field.constants.value_line.scale);
        }
        Ok(field)
    }

    /// Bare noise of some shape, from a seed of its own that `stream` draws from the recipe's.
    pub fn of_noise(recipe: &Recipe, stream: u64, terrain: Terrain) -> Result<Self> {
        let seed = Seed::Integer(mix(recipe.seed.bits() ^ mix(stream)).into());
        Self::unmeasured(&Recipe { seed, terrain, ..Recipe::bare() })
    }

    /// Refuses what [`Self::new`] would, and gives its [`Self::value_bounds`].
    pub fn checked_bounds(recipe: &Recipe) -> Result<[f64; 2]> {
        Self::unmeasured(recipe).map(|field| field.value_bounds)
    }

    /// With `normalize = "map"`, its line is still that of `fixed`.
    fn unmeasured(recipe: &Recipe) -> Result<Self> {
        let terrain = &recipe.terrain;
        let mut constants = Box::new(FieldConstants::zeroed());
        let sum = octaves::compile(recipe, &mut constants);
        let line = |value_per_sum: f64, bias: f64| ValueLine {
            scale: (value_per_sum * power_of_two(VALUE_BITS as i32 + 32)).round() as i32,
            bias: (bias * f64::from(VALUE_ONE)).round() as i32,
            gain: (value_per_sum / sum.fixed_value * f64::from(1 << SLOPE_BITS)).min(f64::from(1 << 24)) as i32,
            ..ValueLine::zeroed()
        };
        let mut value_bounds = [0.0, 1.0];
        constants.value_line = line(sum.fixed_value, 0.0);
        if terrain.normalize == Normalize::None {
            let reach = sum.bound * sum.raw_value;
            value_bounds = [sum.raw_bias - reach, sum.raw_bias + reach];
            constants.value_line = line(sum.raw_value, sum.raw_bias);
        }
        // The last layer takes the rest, whatever its slopes.
        let by_biome = recipe.layers_by_biome();
        let limited_layers = || by_biome.iter().flat_map(|layers| &layers[..layers.len() - 1]);
        let has_slope_limits = limited_layers().any(|layer| layer.min_slope > 0.0 || layer.max_slope < 90.0);
        // Drained and edited land have no derivatives to estimate a slope from, and biomes' layers are chosen after the base.
        let slope = if recipe.is_drained() || recipe.is_edited() || recipe.has_biomes() {
            Slope::Measured
        } else {
            terrain.slope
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
            slope: has_slope_limits.then_some(slope),
            grain: terrain.blend > 0.0,
            channels: recipe.is_drained() && limited_layers().any(layers::goes_by_channels),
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

        let typical_slope = sum.typical_slope * sum.fixed_value * terrain.height;
        let slope_unit = if slope == Slope::Estimated { typical_slope } else { 1.0 };
        let rules: Vec<LayerRules> =
            by_biome.iter().map(|layers| layers::compile(recipe, layers, slope_unit)).collect();
        constants.layers = rules[0];
        constants.slope_scale = layers::slope_scale(recipe);
        constants.continent_depth = (terrain.continents * power_of_two(30)) as i32;
        if features.curve {
            constants.curve = curve::compile(&terrain.curve, terrain.terraces);
        }
        if let Some(radius) = terrain.island {
            constants.island = island(terrain.island_centre(), radius);
        }
        let gullies = if features.erode { terrain.erosion_octaves as u32 } else { 0 };
        // Drawn water has no room for levels beyond the scale's.
        let with_lakes = recipe.lake_levels().map(|level| level.abs() / terrain.height).fold(furthest, f64::max);
        let height_scale = height_scale(terrain.height, with_lakes.min(MAX_VALUE));
        let curve_gain = if features.curve { 3.0 + f64::from(terrain.terraces.min(3)) } else { 1.0 };
        let mut steepest = typical_slope * 4.0 * curve_gain * (1.0 + terrain.erosion) + 1.0;
        if recipe.is_drained() {
            let cliffs = if recipe.drainage.strata.is_some() { 4.0 } else { 1.0 };
            steepest = steepest.max(3.0) * cliffs;
        }
        if recipe.is_edited() {
            steepest = steepest.max(STEEPEST_EDIT);
        }
        Ok(Self {
            constants,
            features,
            slope,
            height_scale,
            rules,
            scatter: Scattering::new(recipe, &by_biome, height_scale),
            full_detail: Detail { octaves: terrain.octaves as u32, gullies },
            value_bounds,
            steepest,
            size: terrain.size,
            is_edited: recipe.is_edited(),
        })
    }

    /// The height of a value in metres. The conversion to `f32` is exact, up to twice the world's height.
    #[inline(always)]
    pub fn height(&self, value: i32) -> f32 {
        lanes::fixed_height(&self.height_scale, value) as f32 * self.metres_per_fixed_height()
    }

    /// The values of the base ground at some positions.
    pub fn base_values(&self, positions: &[I64Vec2]) -> Vec<i32> {
        let mut values = vec![0; positions.len()];
        self.base_at(positions, Channels { value: &mut values, ..Channels::default() });
        values
    }

    pub fn metres_per_fixed_height(&self) -> f32 {
        1.0 / (1 << self.height_scale.bits) as f32
    }

    /// The octaves that samples `step` apart can show: those with two samples or more to a cell, or four for a gully.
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

    /// For how many of the first octaves any square of `side` samples, `step` apart, lies within two cells each way.
    pub fn broad_octaves(&self, step: u32, detail: Detail, side: u32) -> u32 {
        let is_broad =
            |octave: &&Octave| u128::from(join(octave.frequency)) * u128::from(step * (side - 1)) < 1 << PHASE_BITS;
        self.constants.octaves[..detail.octaves as usize].iter().take_while(is_broad).count() as u32
    }

    /// Whether a grid, in tiles of `side`, may reach the mirror image that Unity's noise is below zero.
    pub fn may_be_mirrored(&self, grid: &Grid, detail: Detail, side: u32) -> bool {
        let is_mirrored = |octave: &Octave, axis: usize| {
            let frequency = i128::from(join(octave.frequency));
            let offset = join([octave.offset_x, octave.offset_z][axis]) as i64;
            let first = i128::from(grid.origin[axis]) * frequency + i128::from(offset);
            let span = i128::from(grid.size[axis] + side) * i128::from(grid.step) * frequency;
            first < 0 || first + span >= i64::MAX.into()
        };
        let octaves = &self.constants.octaves[..detail.octaves as usize];
        self.features.unity && octaves.iter().any(|octave| is_mirrored(octave, 0) || is_mirrored(octave, 1))
    }
}

fn island(centre: [f64; 2], radius: f64) -> Island {
    let radius = (radius * UNITS_PER_METRE) as i32;
    let left_shift = radius.leading_zeros() - 2;
    // offset / radius in Q28, once `mul_high` has dropped 32 bits.
    let inverse = ((1i64 << 60) / i64::from(radius << left_shift)).min(i32::MAX.into()) as i32;
    let [minus_x, minus_z] = centre.map(|metres| split(-units(metres) as u64));
    Island { minus_x, minus_z, radius, left_shift, inverse, padding: 0 }
}

fn height_scale(height: f64, furthest_value: f64) -> HeightScale {
    let left_shift = 8 - bits_for(furthest_value);
    // An f32 has 24 bits.
    let bits = 23 - bits_for(furthest_value * height);
    // `mul_high` drops 32 bits, and rounding 4 more.
    let factor = (height * power_of_two(bits + 36 - VALUE_BITS as i32 - left_shift)).round() as i32;
    HeightScale { left_shift: left_shift as u32, factor, bits: bits as u32, padding: 0 }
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

fn join(halves: UVec2) -> u64 {
    u64::from(halves.y) << 32 | u64::from(halves.x)
}
