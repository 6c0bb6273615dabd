// What the two height kernels share: the compiled recipe, the jobs, and the step from sum to value.

import package::shared::fixed::{VALUE_ONE, add_64, greatest, least, mul_high, mul_wide};
import package::shared::layers::LayerRules;
import package::shared::perlin::{Gradient, Octave, hash, hashed_gradient};

const MAX_OCTAVES: u32 = 16u;
const MAX_GULLIES: u32 = 8u;
const CURVE_BITS: u32 = 8u;
const JOBS_PER_DISPATCH: u32 = 256u;
// A chunk is 81 tiles, which nearly fill one group.
const HEIGHT_THREADS: u32 = 96u;
const NORMALIZE_FIXED: u32 = 0u;
const NORMALIZE_MAP: u32 = 1u;
const NORMALIZE_NONE: u32 = 2u;

struct Island {
    // The centre, negated, in 1/256 m.
    minus_x: vec2u,
    minus_z: vec2u,
    radius: i32,
    lift: u32,
    inverse: i32,
    padding: u32,
}

struct FieldConstants {
    octaves: array<Octave, MAX_OCTAVES>,
    gullies: array<Octave, MAX_GULLIES>,
    warp: Octave,
    continents: Octave,
    island: Island,
    // Value, slope and bend of each piece of the height curve.
    curve: array<vec4i, 1u << CURVE_BITS>,
    layers: LayerRules,
    continent_depth: i32,
    warp_slope: i32,
    // Slopes are summed as if the range were `fixed`; this turns the real scale into their correction.
    slope_per_scale: i32,
    grain: i32,
}

// The linear map from the sum of the octaves to the value.
struct Range {
    low: i32,
    high: i32,
    lift: u32,
    scale: i32,
    bias: i32,
    // The true slope over the summed one, Q16.
    slope: i32,
    padding: vec2u,
}

// A grid of samples to make. Positions count 1/256 m.
struct Job {
    origin_x: vec2u,
    origin_z: vec2u,
    size: vec2u,
    step: u32,
    octaves: u32,
    gullies: u32,
    // Where the grid starts in the output, and its row length, both in groups of four samples.
    first: u32,
    stride: u32,
    // How many of the first octaves have cells wider than the fast kernel's tile.
    broad_octaves: u32,
}

@group(0) @binding(0) var<uniform> field: FieldConstants;
@group(0) @binding(1) var<uniform> range: Range;
// Unity's 256 x 256 gradients: x in the upper half of a word, z in the lower.
@group(0) @binding(2) var<storage> unity_gradients: array<i32>;
@group(0) @binding(3) var<uniform> jobs: array<Job, JOBS_PER_DISPATCH>;
@group(0) @binding(4) var<storage, read_write> samples: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> extremes: array<atomic<i32>>;

fn advance(origin: vec2u, steps: u32, step: u32) -> vec2u {
    return add_64(origin, mul_wide(steps, step));
}

fn gradient(i: vec4u, j: vec4u, mantissa: i32, unity: bool, swap_axes: bool) -> Gradient {
    let a = select(i, j, swap_axes);
    let b = select(j, i, swap_axes);
    var found: Gradient;
    if unity {
        let at = ((b & vec4(255u)) << vec4(8u)) | (a & vec4(255u));
        let both = vec4(unity_gradients[at.x], unity_gradients[at.y], unity_gradients[at.z], unity_gradients[at.w]);
        found = Gradient((both >> vec4(16u)) * mantissa, ((both << vec4(16u)) >> vec4(16u)) * mantissa);
    } else {
        found = hashed_gradient(hash(a, b), mantissa);
    }
    return Gradient(select(found.x, found.z, swap_axes), select(found.z, found.x, swap_axes));
}

// The gradients of four cells: north-west, north-east, south-west and south-east.
fn cell_gradients(i: vec4u, j: vec4u, mantissa: i32, unity: bool, swap_axes: bool) -> array<Gradient, 4> {
    return array(
        gradient(i, j, mantissa, unity, swap_axes),
        gradient(i + 1u, j, mantissa, unity, swap_axes),
        gradient(i, j + 1u, mantissa, unity, swap_axes),
        gradient(i + 1u, j + 1u, mantissa, unity, swap_axes),
    );
}

struct Normalized {
    value: vec4i,
    // The derivative of the step, Q16.
    slope: vec4i,
}

fn normalized(sum: vec4i, mode: u32) -> Normalized {
    if mode == NORMALIZE_MAP {
        let above = (clamp(sum, vec4(range.low), vec4(range.high)) - range.low) << vec4(range.lift & 31u);
        return Normalized(min(mul_high(above, vec4(range.scale)), vec4(VALUE_ONE)), vec4(range.slope));
    }
    let line = mul_high(sum, vec4(range.scale));
    if mode == NORMALIZE_NONE {
        return Normalized(line + range.bias, vec4(range.slope));
    }
    // Linear in the middle half. Beyond, the slope eases to a quarter, so that rare peaks fit and keep their points.
    let beyond = max(abs(line) - VALUE_ONE / 4, vec4(0));
    let knee = min(beyond, vec4(VALUE_ONE / 4));
    let coarse = knee >> vec4(5u);
    let excess = ((coarse * coarse) >> vec4(11u)) + beyond - knee;
    let eased = min(abs(line) - excess + (excess >> vec4(2u)), vec4(VALUE_ONE / 2));
    return Normalized(VALUE_ONE / 2 + select(eased, -eased, line < vec4(0)), 0x10000 - ((coarse * 3) >> vec4(1u)));
}

struct Extent {
    low: vec4i,
    high: vec4i,
}

fn empty_extent() -> Extent {
    return Extent(vec4(0x7fffffff), vec4(-0x7fffffff));
}

fn extended(extent: Extent, sum: vec4i, x: vec4u, z: u32, size: vec2u) -> Extent {
    let inside = (x < vec4(size.x)) & vec4(z < size.y);
    return Extent(select(extent.low, min(extent.low, sum), inside), select(extent.high, max(extent.high, sum), inside));
}

// Reading first spares nearly every thread the contended write.
fn record_extent(extent: Extent) {
    let low = least(extent.low);
    let high = greatest(extent.high);
    if low < atomicLoad(&extremes[0]) {
        atomicMin(&extremes[0], low);
    }
    if high > atomicLoad(&extremes[1]) {
        atomicMax(&extremes[1], high);
    }
}
