//! The classify stage: the twin of `shaders/shared/layers.wgsl`. It also turns values into metres.

use std::ops::Range;

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::IVec2;

use super::{
    Lanes,
    fixed::{fixed_height, mul_high, rough_length, unwrapped_height},
    level, load, splat, store,
};
use crate::{
    field::Field,
    recipe::MAX_LAYERS,
    shaders::shared::layers::{
        CHANNEL_BORDER_INVERSE, CHANNEL_BORDER_WIDTH, LayerRules, MAX_SLOPE, PAINT_SHIFT, SlopeScale, WEIGHT_ONE,
    },
    shaders::shared::sample::HeightScale,
};

/// What layers are chosen by, a number for each sample. An empty slice stands for zeros.
#[derive(Clone, Copy)]
pub(crate) struct Judged<'a> {
    pub value: &'a [i32],
    pub border: &'a [i32],
    pub slope: &'a [i32],
    /// Drainage's four bytes. With an empty slice, no layer goes by them.
    pub channels: &'a [i32],
}

impl Judged<'_> {
    pub fn part(&self, samples: Range<usize>) -> Self {
        let [value, border, slope, channels] = [self.value, self.border, self.slope, self.channels]
            .map(|numbers| numbers.get(samples.clone()).unwrap_or_default());
        Self { value, border, slope, channels }
    }

    /// A group's value with its border noise, and its slope.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, first: usize) -> [Lanes<S>; 2] {
        let mut value = load(simd, self.value, first);
        if !self.border.is_empty() {
            value += load(simd, self.border, first) << PAINT_SHIFT;
        }
        [value, if self.slope.is_empty() { splat(simd, 0) } else { load(simd, self.slope, first) }]
    }
}

impl Field {
    /// The slopes of samples, from the values one column to their west, east, north and south.
    pub fn measure_slopes(&self, neighbours: [&[i32]; 4], slopes: &mut [i32]) {
        dispatch!(level(), simd => measure_slopes(simd, self.constants.slope_scale, neighbours, slopes));
    }

    pub fn choose_layers(&self, biome: u8, judged: Judged, layers: &mut [u8]) {
        let rules = &self.rules[usize::from(biome)];
        dispatch!(level(), simd => match (self.features.layers, judged.slope.is_empty()) {
            _ if !judged.channels.is_empty() => choose_layers::<_, MAX_LAYERS, true, true>(simd, rules, judged, layers),
            (..=4, true) => choose_layers::<_, 4, false, false>(simd, rules, judged, layers),
            (_, true) => choose_layers::<_, MAX_LAYERS, false, false>(simd, rules, judged, layers),
            (_, false) => choose_layers::<_, MAX_LAYERS, true, false>(simd, rules, judged, layers),
        });
    }

    pub fn weigh_layers(&self, biome: u8, judged: Judged, weights: &mut [[u8; MAX_LAYERS]]) {
        dispatch!(level(), simd => weigh_layers(simd, &self.rules[usize::from(biome)], judged, weights));
    }

    /// [`Self::height`] of each value.
    pub fn heights(&self, values: &[i32], heights: &mut [f32]) {
        dispatch!(level(), _ => if self.is_edited {
            to_metres(self, values, heights, fixed_height);
        } else {
            to_metres(self, values, heights, unwrapped_height);
        });
    }

    /// The lowest and the highest of some sums.
    pub(in crate::field) fn extremes(sums: &[i32]) -> [i32; 2] {
        dispatch!(level(), _ => sums.iter().fold([i32::MAX, i32::MIN], |[low, high], &sum| [low.min(sum), high.max(sum)]))
    }
}

#[inline(always)]
fn measure_slopes<S: Simd>(simd: S, scale: SlopeScale, [west, east, north, south]: [&[i32]; 4], slopes: &mut [i32]) {
    for first in (0..slopes.len()).step_by(Lanes::<S>::LEN) {
        let rise_x = (load(simd, east, first) - load(simd, west, first)).abs().min(scale.max_rise);
        let rise_z = (load(simd, south, first) - load(simd, north, first)).abs().min(scale.max_rise);
        let slope = mul_high(rough_length::<S>(rise_x, rise_z) << scale.left_shift, scale.factor);
        store(slope.min(MAX_SLOPE), slopes, first);
    }
}

/// How far inside a layer's limits samples lie, by value and by slope. This is the one rule for a layer.
#[inline(always)]
fn margins<S: Simd>(rules: &LayerRules, layer: usize, [value, slope]: [Lanes<S>; 2]) -> [Lanes<S>; 2] {
    let limits = &rules.limits[layer / 4];
    let by_slope = (slope - limits.min_slope[layer % 4]).min(-slope + limits.max_slope[layer % 4]);
    [-value + limits.up_to[layer % 4], by_slope]
}

/// How far outside a layer's limits each channel lies, a byte each.
#[inline(always)]
fn channel_excess<S: Simd>(rules: &LayerRules, layer: usize, channels: Lanes<S>) -> Lanes<S> {
    let limits = &rules.channels[layer / 4];
    let least: S::u8s = splat(channels.token(), limits.least[layer % 4] as i32).bitcast();
    let most: S::u8s = splat(channels.token(), limits.most[layer % 4] as i32).bitcast();
    let found: S::u8s = channels.bitcast();
    (least.saturating_sub(found) | found.saturating_sub(most)).bitcast()
}

#[inline(always)]
fn channel_margin<S: Simd>(rules: &LayerRules, layer: usize, channels: Lanes<S>) -> Lanes<S> {
    let limits = &rules.channels[layer / 4];
    let mut margin = splat(channels.token(), 255);
    for shift in [0, 8, 16, 24] {
        let found = (channels >> shift) & 255;
        let least = (limits.least[layer % 4] >> shift & 255) as i32;
        let most = (limits.most[layer % 4] >> shift & 255) as i32;
        if least > 0 {
            margin = margin.min(found - least);
        }
        if most < 255 {
            margin = margin.min(-found + most);
        }
    }
    margin
}

/// Layers past a world's last one are never reached, so `LAYERS` may be more than it has.
#[inline(always)]
fn choose_layers<S: Simd, const LAYERS: usize, const BY_SLOPE: bool, const BY_CHANNELS: bool>(
    simd: S,
    rules: &LayerRules,
    judged: Judged,
    layers: &mut [u8],
) {
    // Four groups of lanes narrow to one of bytes.
    for first in (0..layers.len()).step_by(4 * Lanes::<S>::LEN) {
        let mut chosen = [splat(simd, 0); 4];
        for (group, chosen) in chosen.iter_mut().enumerate() {
            let samples = judged.load(simd, first + group * Lanes::<S>::LEN);
            let channels =
                if BY_CHANNELS { load(simd, judged.channels, first + group * Lanes::<S>::LEN) } else { samples[0] };
            *chosen = splat(simd, LAYERS as i32 - 1);
            for layer in (0..LAYERS - 1).rev() {
                let [by_value, by_slope] = margins::<S>(rules, layer, samples);
                let margin = if BY_SLOPE { by_value | by_slope } else { by_value };
                let mut matches = margin.simd_ge(0);
                if BY_CHANNELS {
                    matches &= channel_excess::<S>(rules, layer, channels).simd_eq(0);
                }
                *chosen = matches.select(splat(simd, layer as i32), *chosen);
            }
        }
        let bytes = chosen[0].relaxed_narrow(chosen[1]).relaxed_narrow(chosen[2].relaxed_narrow(chosen[3]));
        store(bytes.bitcast::<S::u8s>(), layers, first);
    }
}

#[inline(always)]
fn ramp<S: Simd>(margin: Lanes<S>, border: IVec2) -> Lanes<S> {
    (((margin * 2 + 1).clamp(-border.x, border.x) * border.y + 0x10000) >> 17) + WEIGHT_ONE / 2
}

#[inline(always)]
fn weigh_layers<S: Simd>(simd: S, rules: &LayerRules, judged: Judged, weights: &mut [[u8; MAX_LAYERS]]) {
    for (group, weights) in weights.chunks_mut(Lanes::<S>::LEN).enumerate() {
        let samples = judged.load(simd, group * Lanes::<S>::LEN);
        let mut left = splat(simd, 255);
        let mut words = [splat(simd, 0); 2];
        for layer in 0..MAX_LAYERS {
            let [by_value, by_slope] = margins::<S>(rules, layer, samples);
            let mut fit = ramp::<S>(by_value, rules.value_border).min(ramp::<S>(by_slope, rules.slope_border));
            if !judged.channels.is_empty() {
                let margin = channel_margin::<S>(rules, layer, load(simd, judged.channels, group * Lanes::<S>::LEN));
                fit = fit.min(ramp::<S>(margin, IVec2::new(CHANNEL_BORDER_WIDTH, CHANNEL_BORDER_INVERSE)));
            }
            let weight = (left * fit + WEIGHT_ONE / 2) >> 8;
            left -= weight;
            words[layer / 4] |= weight << (layer as u32 % 4 * 8);
        }
        let (lower, upper) = words[0].interleave(words[1]);
        store(lower.bitcast::<S::u8s>(), weights.as_flattened_mut(), 0);
        store(upper.bitcast::<S::u8s>(), weights.as_flattened_mut(), S::u8s::LEN);
    }
}

#[inline(always)]
fn to_metres(field: &Field, values: &[i32], heights: &mut [f32], fixed: impl Fn(&HeightScale, i32) -> i32) {
    // The compiler makes lanes of this by itself.
    for (height, &value) in heights.iter_mut().zip(values) {
        *height = fixed(&field.height_scale, value) as f32 * field.metres_per_fixed_height();
    }
}
