// The rules that choose a layer. Exports, blocks and the smooth surface all use them.

// Four layers' limits. An unused limit is out of every sample's reach.
struct LayerLimits {
    up_to: vec4i,
    min_slope: vec4i,
    max_slope: vec4i,
}

struct LayerRules {
    limits: array<LayerLimits, 2>,
    // The width of a soft border, and 2^24 over that, for the value and for the slope.
    value_border: vec2i,
    slope_border: vec2i,
}

const WEIGHT_ONE: i32 = 256i;
// The low bits that the border noise and the slope drop, to fit 16 each.
const PAINT_SHIFT: u32 = 5u;

fn layer_matches(limits: LayerLimits, value: i32, slope: i32) -> vec4<bool> {
    return (vec4(value) <= limits.up_to) & (vec4(slope) >= limits.min_slope) & (vec4(slope) <= limits.max_slope);
}

// How well each of four layers matches, from 0 to WEIGHT_ONE.
fn layer_fits(limits: LayerLimits, value: i32, slope: i32, value_border: vec2i, slope_border: vec2i) -> vec4i {
    let by_slope = ramp(min(slope - limits.min_slope, limits.max_slope - slope), slope_border);
    return min(ramp(limits.up_to - value, value_border), by_slope);
}

fn ramp(inside: vec4i, border: vec2i) -> vec4i {
    return ((clamp(inside * 2 + 1, vec4(-border.x), vec4(border.x)) * border.y + 0x10000) >> vec4(17u)) + WEIGHT_ONE / 2;
}
