// The last step for four samples: choosing their layers, and writing them out.

import package::shared::field::{field, samples};
import package::shared::layers::{Judged, PAINT_SHIFT, first_layers, layer_weights, ragged_value};
import package::shared::sample::pack_samples;

// What goes into `extras` for each sample: nothing, a word of paint, or two words of layer weights.
const EXTRA_NONE: u32 = 0u;
const EXTRA_PAINT: u32 = 1u;
const EXTRA_WEIGHTS: u32 = 2u;
const_assert EXTRA_NONE == 0u;

override LAYERS: u32;
override BY_SLOPE: bool;
override EXTRA: u32;

@group(0) @binding(4) var<storage, read_write> extras: array<vec4u>;

// Paint is the slope above the border noise, 16 bits each.
fn pack_paint(border: vec4i, slope: vec4i) -> vec4u {
    return bitcast<vec4u>(((slope >> vec4(PAINT_SHIFT)) << vec4(16u)) | (border & vec4(0xffff)));
}

fn paint_border(paint: vec4u) -> vec4i {
    return bitcast<vec4i>(paint << vec4(16u)) >> vec4(16u);
}

fn write_paint(at: u32, border: vec4i, slope: vec4i) {
    if EXTRA == EXTRA_PAINT {
        extras[at] = pack_paint(border, slope);
    }
}

// `at` counts groups of four samples. Only drained land has channels.
fn write_samples(at: u32, value: vec4i, border: vec4i, slope: vec4i, channels: vec4u, by_channels: bool) {
    let rules = field.layers;
    let ragged = ragged_value(value, border);
    let judged = Judged(ragged, slope, channels, vec4(0u), LAYERS, BY_SLOPE, by_channels);
    samples[at] = pack_samples(value, first_layers(rules, judged));
    write_paint(at, border, slope);
    if EXTRA == EXTRA_WEIGHTS {
        extras[at * 2u] = vec4(
            layer_weights(rules, ragged.x, slope.x, channels.x, by_channels),
            layer_weights(rules, ragged.y, slope.y, channels.y, by_channels),
        );
        extras[at * 2u + 1u] = vec4(
            layer_weights(rules, ragged.z, slope.z, channels.z, by_channels),
            layer_weights(rules, ragged.w, slope.w, channels.w, by_channels),
        );
    }
}
