//! Compiles the layers' limits, and the scale that slopes are measured on.

use glam::{IVec2, IVec4, UVec4};

use super::{Runoff, power_of_two};
use crate::{
    recipe::{Layer, Recipe},
    shaders::shared::{
        fixed::{VALUE_BITS, VALUE_ONE},
        layers::{ChannelLimits, LayerLimits, LayerRules, MAX_SLOPE, SLOPE_BITS, SlopeScale},
    },
};

const OUT_OF_REACH: i32 = 1 << 29;
/// Half the width of a soft border between slopes, in metres per metre.
const SLOPE_BLEND: f64 = 0.08;
/// The most that `rough_length` can take without overflowing.
const LONGEST_RISE: f64 = (1 << 25) as f64;

/// `slope_unit` is the metres per metre that a slope of 1 stands for.
pub(super) fn compile(recipe: &Recipe, layers: &[Layer], slope_unit: f64) -> LayerRules {
    let slope = |rise: f64| (rise / slope_unit * f64::from(1 << SLOPE_BITS)).min(f64::from(OUT_OF_REACH / 2)) as i32;
    let value = |top: f64| ((top * f64::from(VALUE_ONE)).floor() as i32).clamp(-OUT_OF_REACH, OUT_OF_REACH);
    // The last layer takes the rest.
    let limited = &layers[..layers.len() - 1];
    // Without drainage the channels are the same everywhere, so a layer that they rule out never shows.
    let is_ruled_out = |layer: &Layer| {
        let mut ranges = channel_bytes(layer).into_iter().zip(Runoff::NONE);
        !recipe.is_drained() && ranges.any(|([least, most], byte)| !(least..=most).contains(&byte))
    };
    let top = |layer: &Layer| if is_ruled_out(layer) { Some(f64::MIN) } else { recipe.layer_top(layer) };
    let channels = [0, 4].map(|first| {
        let each = |end: usize| {
            let bytes = |layer: &Layer| u32::from_le_bytes(channel_bytes(layer).map(|range| range[end]));
            UVec4::from(std::array::from_fn(|i| limited.get(first + i).map_or([0, u32::MAX][end], bytes)))
        };
        ChannelLimits { least: each(0), most: each(1) }
    });
    let limits = [0, 4].map(|first| {
        let each = |unused: i32, limit: &dyn Fn(&Layer) -> Option<i32>| {
            IVec4::from(std::array::from_fn(|i| limited.get(first + i).and_then(limit).unwrap_or(unused)))
        };
        LayerLimits {
            up_to: each(OUT_OF_REACH, &|layer| top(layer).map(value)),
            min_slope: each(-OUT_OF_REACH, &|layer| (layer.min_slope > 0.0).then(|| slope(tangent(layer.min_slope)))),
            max_slope: each(OUT_OF_REACH, &|layer| (layer.max_slope < 90.0).then(|| slope(tangent(layer.max_slope)))),
        }
    });
    let blend = recipe.terrain.blend;
    LayerRules {
        limits,
        channels,
        value_border: border(blend * f64::from(VALUE_ONE)),
        slope_border: border(if blend > 0.0 { slope(SLOPE_BLEND).into() } else { 0.0 }),
    }
}

/// The least and the greatest byte of each channel that a layer covers.
fn channel_bytes(layer: &Layer) -> [[u8; 2]; 4] {
    let [ranges, widest] = [layer, &Layer::default()].map(Layer::channel_ranges);
    std::array::from_fn(|channel| match ranges[channel].1 {
        range if range == widest[channel].1 => [0, 255],
        range => Runoff::bytes_within(channel, range),
    })
}

pub(super) fn goes_by_channels(layer: &Layer) -> bool {
    channel_bytes(layer) != [[0, 255]; 4]
}

/// slope = rise x height / (2 x spacing), from a rise of Q22 values across two columns to Q16 metres per metre.
pub(super) fn slope_scale(recipe: &Recipe) -> SlopeScale {
    let metres_per_metre = recipe.terrain.height / (2.0 * recipe.blocks.spacing);
    let slope_per_rise = metres_per_metre * power_of_two(SLOPE_BITS as i32 - VALUE_BITS as i32);
    let max_rise = (f64::from(MAX_SLOPE) / slope_per_rise).ceil().min(LONGEST_RISE) as i32;
    // As far left as leaves room for the diagonal, so that `mul_high` keeps the most digits.
    let left_shift = max_rise.leading_zeros() - 3;
    let factor = (slope_per_rise * power_of_two(32 - left_shift as i32)).round() as i32;
    SlopeScale { max_rise, left_shift, factor, padding: 0 }
}

/// A border's whole width and 2^24 over that, rounded so that their product is as near to 2^24 as can be.
fn border(half_width: f64) -> IVec2 {
    let whole = f64::from(1 << 24);
    let inverse = (whole / (2.0 * half_width).round().clamp(1.0, whole)).round();
    IVec2::new((whole / inverse).round() as i32, inverse as i32)
}

/// tan x = x / (1 - x^2 / (3 - x^2 / (5 - ...))), because the platforms' own `tan` differ in the last bit.
pub(super) fn tangent(degrees: f64) -> f64 {
    let x = degrees.min(89.999) * (std::f64::consts::PI / 180.0);
    x / (0..12).rev().fold(25.0, |tail, k| f64::from(2 * k + 1) - x * x / tail)
}

/// By the tangent of a quarter of the angle, which is always finite.
pub(crate) fn sine_and_cosine(degrees: f64) -> [f64; 2] {
    let quarter = tangent(degrees % 360.0 / 4.0);
    let [sine, cosine] = [2.0 * quarter, 1.0 - quarter * quarter].map(|part| part / (1.0 + quarter * quarter));
    [2.0 * sine * cosine, cosine * cosine - sine * sine]
}
