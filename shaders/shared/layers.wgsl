// The rules that choose a layer. Exports, blocks and the smooth surface all use them.

import package::shared::fixed::{mul_high, rough_length};

// A slope is Q16. A measured one is in metres per metre, and an estimated one in the terrain's typical slopes.
const SLOPE_BITS: u32 = 16u;
const MAX_SLOPE: i32 = (1i << 21u) - 1i;
const WEIGHT_ONE: i32 = 256i;
// The low bits that the border noise and the slope drop, to fit 16 each.
const PAINT_SHIFT: u32 = 5u;
const MAX_BORDER: i32 = 0x7fffi;

// Four layers' limits. An unused limit is out of every sample's reach.
struct LayerLimits {
    up_to: vec4i,
    min_slope: vec4i,
    max_slope: vec4i,
}

// Four layers' least and greatest flow, sediment, wetness and curvature, a byte each.
struct ChannelLimits {
    least: vec4u,
    most: vec4u,
}

// The width of a soft border between channels, in steps of their bytes, and 2^24 over that.
const CHANNEL_BORDER_WIDTH: i32 = 16i;
const CHANNEL_BORDER_INVERSE: i32 = (1i << 24u) / CHANNEL_BORDER_WIDTH;

struct LayerRules {
    limits: array<LayerLimits, 2>,
    channels: array<ChannelLimits, 2>,
    // The width of a soft border, and 2^24 over that, for the value and for the slope.
    value_border: vec2i,
    slope_border: vec2i,
}

// slope = (rise << left_shift) * factor / 2^32, where the rise is the value's across two columns.
struct SlopeScale {
    max_rise: i32,
    left_shift: u32,
    factor: i32,
    padding: u32,
}

fn measured_slope(scale: SlopeScale, rise_x: vec4i, rise_z: vec4i) -> vec4i {
    let rise = rough_length(min(abs(rise_x), vec4(scale.max_rise)), min(abs(rise_z), vec4(scale.max_rise)));
    return min(mul_high(rise << vec4(scale.left_shift & 31u), vec4(scale.factor)), vec4(MAX_SLOPE));
}

// How far inside its limits a sample lies. It is outside where either is below 0.
struct Margins {
    by_value: vec4i,
    by_slope: vec4i,
}

// The one rule for a layer. The lanes are four layers of one sample, or one layer of four samples.
fn margins(limits: LayerLimits, value: vec4i, slope: vec4i) -> Margins {
    return Margins(limits.up_to - value, min(slope - limits.min_slope, limits.max_slope - slope));
}

// A limit at the end of a byte's range is none, and so has no soft border.
fn byte_margin(limits: ChannelLimits, channels: vec4u, shift: u32) -> vec4i {
    let found = bitcast<vec4i>((channels >> vec4(shift & 31u)) & vec4(255u));
    let least = bitcast<vec4i>((limits.least >> vec4(shift & 31u)) & vec4(255u));
    let most = bitcast<vec4i>((limits.most >> vec4(shift & 31u)) & vec4(255u));
    return min(select(found - least, vec4(255), least == vec4(0)), select(most - found, vec4(255), most == vec4(255)));
}

// The same for drainage's channels, in steps of their bytes.
fn channel_margins(limits: ChannelLimits, channels: vec4u) -> vec4i {
    let first_two = min(byte_margin(limits, channels, 0u), byte_margin(limits, channels, 8u));
    return min(first_two, min(byte_margin(limits, channels, 16u), byte_margin(limits, channels, 24u)));
}

// Below 0 just where `channel_margins` is, in fewer steps. It compares two bytes at a time, each below a ninth bit
// that a borrow clears.
fn channel_signs(least: u32, most: u32, channels: vec4u) -> vec4i {
    const BYTES = 0x00ff00ffu;
    const NINTHS = 0x01000100u;
    let even = channels & vec4(BYTES);
    let odd = (channels >> vec4(8u)) & vec4(BYTES);
    let above = (even + (NINTHS - (least & BYTES))) & (odd + (NINTHS - ((least >> 8u) & BYTES)));
    let below = (((most & BYTES) | NINTHS) - even) & ((((most >> 8u) & BYTES) | NINTHS) - odd);
    return bitcast<vec4i>((above & below & vec4(NINTHS)) - NINTHS);
}

// Four samples as the layers see them.
struct Judged {
    value: vec4i,
    slope: vec4i,
    channels: vec4u,
    // A bit for each layer that an earlier look has ruled out.
    ruled_out: vec4u,
    // The caller's overrides, so that the tests for other layers, for slopes and for channels are compiled out.
    layers: u32,
    by_slope: bool,
    by_channels: bool,
}

// Below 0 where the samples do not match `layer`.
fn match_sign(four: LayerLimits, channels: ChannelLimits, layer: u32, judged: Judged) -> vec4i {
    let lane = layer % 4u;
    let limits = LayerLimits(vec4(four.up_to[lane]), vec4(four.min_slope[lane]), vec4(four.max_slope[lane]));
    let found = margins(limits, judged.value, judged.slope);
    let by_channels = channel_signs(channels.least[lane], channels.most[lane], judged.channels);
    let by_earlier_look = bitcast<vec4i>(judged.ruled_out << vec4((31u - layer) & 31u));
    let sign = found.by_value | by_earlier_look | select(vec4(0), found.by_slope, judged.by_slope)
        | select(vec4(0), by_channels, judged.by_channels);
    return select(vec4(-1), sign, layer + 1u < judged.layers);
}

// `layer` where the samples match it, and `later` elsewhere.
fn preferred(four: LayerLimits, channels: ChannelLimits, layer: u32, judged: Judged, later: vec4u) -> vec4u {
    return select(later, vec4(layer), match_sign(four, channels, layer, judged) >= vec4(0));
}

fn mismatch_bit(rules: LayerRules, layer: u32, judged: Judged) -> vec4u {
    let sign = match_sign(rules.limits[layer / 4u], rules.channels[layer / 4u], layer, judged);
    return (bitcast<vec4u>(sign) >> vec4(31u)) << vec4(layer & 31u);
}

// `Judged.ruled_out` for a later look, as one word with a byte for each sample.
fn packed_mismatches(rules: LayerRules, judged: Judged) -> u32 {
    let bits = mismatch_bit(rules, 0u, judged) | mismatch_bit(rules, 1u, judged) | mismatch_bit(rules, 2u, judged)
        | mismatch_bit(rules, 3u, judged) | mismatch_bit(rules, 4u, judged) | mismatch_bit(rules, 5u, judged)
        | mismatch_bit(rules, 6u, judged);
    return bits.x | (bits.y << 8u) | (bits.z << 16u) | (bits.w << 24u);
}

// The layers of samples whose values and channels have been looked at already.
fn first_layers_left(rules: LayerRules, mismatches: u32, slope: vec4i, layers: u32, by_slope: bool) -> vec4u {
    const UNDER_EVERY_TOP = -(1i << 30u);
    let ruled_out = vec4(mismatches) >> vec4(0u, 8u, 16u, 24u);
    return first_layers(rules, Judged(vec4(UNDER_EVERY_TOP), slope, vec4(0u), ruled_out, layers, by_slope, false));
}

// The value that the layers go by.
fn ragged_value(value: vec4i, border: vec4i) -> vec4i {
    return value + (border << vec4(PAINT_SHIFT));
}

// The first layer that each sample matches. The last takes the rest.
fn first_layers(rules: LayerRules, judged: Judged) -> vec4u {
    var layers = vec4(judged.layers - 1u);
    layers = preferred(rules.limits[1], rules.channels[1], 6u, judged, layers);
    layers = preferred(rules.limits[1], rules.channels[1], 5u, judged, layers);
    layers = preferred(rules.limits[1], rules.channels[1], 4u, judged, layers);
    layers = preferred(rules.limits[0], rules.channels[0], 3u, judged, layers);
    layers = preferred(rules.limits[0], rules.channels[0], 2u, judged, layers);
    layers = preferred(rules.limits[0], rules.channels[0], 1u, judged, layers);
    return preferred(rules.limits[0], rules.channels[0], 0u, judged, layers);
}

// WEIGHT_ONE * (1/2 + (margin + 1/2) / width), held between 0 and WEIGHT_ONE.
fn ramp(margin: vec4i, border: vec2i) -> vec4i {
    let doubled = clamp(margin * 2 + 1, vec4(-border.x), vec4(border.x));
    // border.y is 2^24 / width, and 0x10000 rounds.
    return ((doubled * border.y + 0x10000) >> vec4(17u)) + WEIGHT_ONE / 2;
}

// How well each of four layers matches one sample, from 0 to WEIGHT_ONE.
fn layer_fits(limits: LayerLimits, value: i32, slope: i32, value_border: vec2i, slope_border: vec2i) -> vec4i {
    let found = margins(limits, vec4(value), vec4(slope));
    return min(ramp(found.by_value, value_border), ramp(found.by_slope, slope_border));
}

fn share_left(left: i32, fit: i32) -> i32 {
    return left - ((left * fit + WEIGHT_ONE / 2) >> 8u);
}

// What is left of `start` after each of four layers has taken its share.
fn shares_left(start: i32, fits: vec4i) -> vec4i {
    let first = share_left(start, fits.x);
    let second = share_left(first, fits.y);
    let third = share_left(second, fits.z);
    return vec4(first, second, third, share_left(third, fits.w));
}

// Eight bytes that sum to 255: each layer takes its share of what the earlier ones left.
fn layer_weights(rules: LayerRules, value: i32, slope: i32, channels: u32, by_channels: bool) -> vec2u {
    // Unsigned, because the top byte overflows a signed sum, which Metal leaves undefined.
    const BYTES = vec4u(1u, 1u << 8u, 1u << 16u, 1u << 24u);
    var early_fits = layer_fits(rules.limits[0], value, slope, rules.value_border, rules.slope_border);
    var late_fits = layer_fits(rules.limits[1], value, slope, rules.value_border, rules.slope_border);
    if by_channels {
        let border = vec2(CHANNEL_BORDER_WIDTH, CHANNEL_BORDER_INVERSE);
        early_fits = min(early_fits, ramp(channel_margins(rules.channels[0], vec4(channels)), border));
        late_fits = min(late_fits, ramp(channel_margins(rules.channels[1], vec4(channels)), border));
    }
    let early = shares_left(255, early_fits);
    let late = shares_left(early.w, late_fits);
    return vec2(dot(vec4u(vec4(255, early.xyz) - early), BYTES), dot(vec4u(vec4(early.w, late.xyz) - late), BYTES));
}
