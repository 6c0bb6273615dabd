//! The layer rules in fixed point, and their scalar reference.

use glam::{IVec2, IVec4};

use crate::{
    recipe::{Layer, MAX_LAYERS, Recipe},
    shaders::shared::{
        fixed::VALUE_ONE,
        layers::{LayerLimits, LayerRules, WEIGHT_ONE},
    },
};

const OUT_OF_REACH: i32 = 1 << 29;
/// Half the width of a soft border between slopes, in metres per metre.
const SLOPE_BLEND: f64 = 0.08;

pub(super) fn compile(recipe: &Recipe, slope_unit: f64) -> LayerRules {
    let slope = |rise: f64| (rise / slope_unit * 65536.0).min(f64::from(OUT_OF_REACH / 2)) as i32;
    let limited = &recipe.layers[..recipe.layers.len() - 1];
    let limits = [0, 4].map(|first| {
        let each = |unused: i32, limit: &dyn Fn(&Layer) -> Option<i32>| {
            IVec4::from(std::array::from_fn(|i| limited.get(first + i).and_then(limit).unwrap_or(unused)))
        };
        LayerLimits {
            up_to: each(OUT_OF_REACH, &|layer| Some((layer.up_to? * f64::from(VALUE_ONE)).floor() as i32)),
            min_slope: each(-OUT_OF_REACH, &|layer| (layer.min_slope > 0.0).then(|| slope(tangent(layer.min_slope)))),
            max_slope: each(OUT_OF_REACH, &|layer| (layer.max_slope < 90.0).then(|| slope(tangent(layer.max_slope)))),
        }
    });
    let blend = recipe.terrain.blend;
    LayerRules {
        limits,
        value_border: border(blend * f64::from(VALUE_ONE)),
        slope_border: border(if blend > 0.0 { slope(SLOPE_BLEND).into() } else { 0.0 }),
    }
}

fn border(half_width: f64) -> IVec2 {
    let whole = f64::from(1 << 24);
    let inverse = (whole / (2.0 * half_width).round().clamp(1.0, whole)).round();
    IVec2::new((whole / inverse).round() as i32, inverse as i32)
}

/// By Lambert's continued fraction, because the platforms' `tan` differ in the last bit.
fn tangent(degrees: f64) -> f64 {
    let x = degrees.min(89.999) * (std::f64::consts::PI / 180.0);
    x / (0..12).rev().fold(25.0, |tail, k| f64::from(2 * k + 1) - x * x / tail)
}

/// How far inside a layer's limits a sample lies, by value and by slope.
fn margins(rules: &LayerRules, layer: usize, value: i32, slope: i32) -> (i32, i32) {
    let (limits, i) = (&rules.limits[layer / 4], layer % 4);
    (limits.up_to[i] - value, (slope - limits.min_slope[i]).min(limits.max_slope[i] - slope))
}

pub(super) fn first_layer(rules: &LayerRules, value: i32, slope: i32) -> u8 {
    (0..MAX_LAYERS).find(|&layer| matches!(margins(rules, layer, value, slope), (0.., 0..))).unwrap_or(MAX_LAYERS - 1)
        as u8
}

pub(super) fn weights(rules: &LayerRules, value: i32, slope: i32) -> [u8; MAX_LAYERS] {
    let ramp = |inside: i32, border: IVec2| {
        (((inside * 2 + 1).clamp(-border.x, border.x) * border.y + 0x10000) >> 17) + WEIGHT_ONE / 2
    };
    let mut left = 255;
    std::array::from_fn(|layer| {
        let (by_value, by_slope) = margins(rules, layer, value, slope);
        let weight =
            (left * ramp(by_value, rules.value_border).min(ramp(by_slope, rules.slope_border)) + WEIGHT_ONE / 2) >> 8;
        left -= weight;
        weight as u8
    })
}
