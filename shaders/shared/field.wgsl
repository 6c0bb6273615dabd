// What the stages' kernels share: the compiled recipe, the jobs, and the step from sum to value.

import package::shared::fixed::{VALUE_ONE, add_64, mul_high, mul_wide};
import package::shared::layers::{LayerRules, SlopeScale};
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
    // The centre, negated, in 1/256 of a column.
    minus_x: vec2u,
    minus_z: vec2u,
    radius: i32,
    // An offset in radii (Q28) is (offset << left_shift) * inverse / 2^32.
    left_shift: u32,
    inverse: i32,
    padding: u32,
}

struct FieldConstants {
    // They come first, so that those of a dispatch's one biome can be written over them.
    layers: LayerRules,
    octaves: array<Octave, MAX_OCTAVES>,
    gullies: array<Octave, MAX_GULLIES>,
    // What moves the land along x, and along z.
    warps: array<Octave, 2>,
    continents: Octave,
    island: Island,
    // The start, slope and curvature of each piece of the height curve.
    curve: array<vec4i, 1u << CURVE_BITS>,
    value_line: ValueLine,
    slope_scale: SlopeScale,
    // Q30.
    continent_depth: i32,
    // What the warp's derivative bends a slope by, Q27.
    warp_slope: i32,
    // From the grain to the border noise, Q11.
    grain: i32,
    padding: u32,
}

// From the sum of the octaves to the value: sum * scale / 2^32 + bias. For a map, the sum is first held between `low`
// and `high`, counted from `low`, and shifted left.
struct ValueLine {
    low: i32,
    high: i32,
    left_shift: u32,
    scale: i32,
    bias: i32,
    // The line's steepness over that of `normalize = "fixed"`, which slopes are summed in, Q16.
    gain: i32,
    padding: vec2u,
}

// A grid of samples to make. Positions count 1/256 of a column.
struct GridJob {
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
// Unity's 256 x 256 gradients: x in the upper half of a word, z in the lower.
@group(0) @binding(1) var<storage> unity_gradients: array<i32>;
@group(0) @binding(2) var<uniform> jobs: array<GridJob, JOBS_PER_DISPATCH>;
@group(0) @binding(3) var<storage, read_write> samples: array<vec4u>;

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

struct Reshaped {
    value: vec4i,
    // The derivative of the step that made it, Q16.
    gain: vec4i,
}

fn normalized(sum: vec4i, mode: u32) -> Reshaped {
    let line = field.value_line;
    if mode == NORMALIZE_MAP {
        let above = (clamp(sum, vec4(line.low), vec4(line.high)) - line.low) << vec4(line.left_shift & 31u);
        return Reshaped(min(mul_high(above, vec4(line.scale)), vec4(VALUE_ONE)), vec4(line.gain));
    }
    let straight = mul_high(sum, vec4(line.scale));
    if mode == NORMALIZE_NONE {
        return Reshaped(straight + line.bias, vec4(line.gain));
    }
    // Linear in the middle half. Beyond, the gain eases to a quarter, so that rare peaks fit and keep their points:
    // eased = |straight| - 3/4 (2 knee^2 + beyond - knee), whose gain is 1 - 3 knee. All but `coarse` (Q17) are Q22.
    let beyond = max(abs(straight) - VALUE_ONE / 4, vec4(0));
    let knee = min(beyond, vec4(VALUE_ONE / 4));
    let coarse = knee >> vec4(5u);
    let excess = ((coarse * coarse) >> vec4(11u)) + beyond - knee;
    let eased = min(abs(straight) - excess + (excess >> vec4(2u)), vec4(VALUE_ONE / 2));
    return Reshaped(VALUE_ONE / 2 + select(eased, -eased, straight < vec4(0)), 0x10000 - ((coarse * 3) >> vec4(1u)));
}
