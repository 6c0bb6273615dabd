// A sample is one word: the terrain's value (Q22, signed) above three bits of layer index.

import package::shared::fixed::mul_high;

const LAYER_BITS: u32 = 3u;
const MAX_LAYERS: u32 = 1u << LAYER_BITS;

// In a world with modifiers or drainage, the value's lowest bits are marks: nothing grows here; the ground is open for a
// tunnel's mouth; a tunnel runs below.
const CLEARED: i32 = 1i;
const HOLE: i32 = 2i;
const TUNNEL_BELOW: i32 = 4i;
const MARKS: i32 = CLEARED | HOLE | TUNNEL_BELOW;
// Until drained land has its layer, this in its place says that a modifier has lowered it. It then has no water.
const DUG: u32 = 1u;

// Turns a value into metres with `bits` fraction bits, as many as an f32 holds exactly:
// height = (value << left_shift) * factor / 2^36, rounded.
struct HeightScale {
    left_shift: u32,
    factor: i32,
    bits: u32,
    padding: u32,
}

fn pack_samples(value: vec4i, layer: vec4u) -> vec4u {
    return (bitcast<vec4u>(value) << vec4(LAYER_BITS)) | layer;
}

fn sample_values(words: vec4u) -> vec4i {
    return bitcast<vec4i>(words) >> vec4(LAYER_BITS);
}

fn sample_layer(word: u32) -> u32 {
    return word & (MAX_LAYERS - 1u);
}

fn fixed_heights(scale: HeightScale, words: vec4u) -> vec4i {
    let value = sample_values(words);
    let within = (mul_high(value << vec4(scale.left_shift & 31u), vec4(scale.factor)) + 8) >> vec4(4u);
    // Only edited ground lies so far out that the shift wraps. Each time that it does is worth 2^32 x factor / 2^36.
    let wraps = ((value >> vec4((31u - scale.left_shift) & 31u)) + 1) >> vec4(1u);
    return within + wraps * (scale.factor >> 4u);
}

fn fixed_height(scale: HeightScale, word: u32) -> i32 {
    return fixed_heights(scale, vec4(word)).x;
}

// Fixed-point heights to whole metres, ties to even.
fn whole_metres(scale: HeightScale, heights: vec4i) -> vec4i {
    let bits = scale.bits & 31u;
    return (heights + ((1i << bits) >> 1u) - 1 + ((heights >> vec4(bits)) & vec4(1))) >> vec4(bits);
}

// The words as they are, for storing. Lavapipe stores lane by lane, and LLVM would move all that makes the words into
// that loop, to be done once for each lane. It does not move a `max`.
fn made_whole(words: vec4u) -> vec4u {
    return max(words, words & vec4(255u));
}
