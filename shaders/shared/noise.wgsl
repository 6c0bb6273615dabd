// Noise for surfaces. All of it is solid, so that no slope stretches it, and wraps with the camera's place.

import package::shared::frame::{BROAD_PERIOD, DETAIL_PERIOD, frame};

// A number from -0.5 to 0.5 for each of four integers.
fn scatter(bits: vec4u) -> vec4f {
    return vec4f(bitcast<vec4i>(scrambled(bits)) >> vec4(8u)) * (1.0 / 16777216.0);
}

fn scrambled(bits: vec4u) -> vec4u {
    return (bits ^ (bits >> vec4(15u))) * 0x2c1b3c6du;
}

fn random(cell: vec3i) -> f32 {
    let bits = bitcast<vec3u>(cell) * vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    return scatter(vec4(bits.x ^ bits.y ^ bits.z)).x;
}

// What is hashed for the four lower corners of a cell, and for the four upper. `wrap` is a mask.
fn corner_keys(cell: vec3f, wrap: u32) -> array<vec4u, 2> {
    let first = bitcast<vec3u>(vec3i(cell)) & vec3(wrap);
    let last = (first + 1u) & vec3(wrap);
    let x = vec2(first.x, last.x) * 0x9e3779b1u;
    let y = vec2(first.y, last.y) * 0x85ebca77u;
    let level = x.xyxy ^ (vec2(first.z, last.z) * 0xc2b2ae3du).xxyy;
    return array(level ^ y.xxxx, level ^ y.yyyy);
}

// Value noise with cells of 1: its gradient, then its value.
fn lattice_noise(scaled: vec3f, wrap: u32) -> vec4f {
    let cell = floor(scaled);
    let keys = corner_keys(cell, wrap);
    let t = scaled - cell;
    let below = scatter(keys[0]);
    let rise = scatter(keys[1]) - below;
    let fade = t * t * (3.0 - 2.0 * t);
    let level = below + rise * fade.y;
    let line = mix(level.xy, level.zw, fade.z);
    let rises = mix(rise.xy, rise.zw, fade.z);
    let slope = vec3(line.y - line.x, mix(rises.x, rises.y, fade.x), mix(level.z - level.x, level.w - level.y, fade.x));
    return vec4(slope * 6.0 * t * (1.0 - t), mix(line.x, line.y, fade.x));
}

// A point's place for noise of some size, and how many cells of that size there are before it wraps.
fn wrapped(relative: vec3f, size: f32) -> vec4f {
    let is_broad = size >= 8.0;
    let eye = select(frame.eye.xz, frame.broad_eye, is_broad);
    let place = relative + vec3(eye.x, frame.eye.y, eye.y);
    return vec4(place, select(DETAIL_PERIOD, BROAD_PERIOD, is_broad)) / size;
}

// From -0.5 to 0.5, in specks about `width` wide: those of two powers of two, mixed. Unlike the rest, it is flat.
fn speckle(relative: vec3f, width: f32) -> f32 {
    let level = log2(width);
    let place = wrapped(relative, exp2(floor(level)));
    let cell = bitcast<vec2u>(vec2i(floor(place.xz))) & vec2(u32(place.w) - 1u);
    let x = vec2(cell.x, cell.x >> 1u) * 0x9e3779b1u;
    let z = vec2(cell.y, cell.y >> 1u) * 0xc2b2ae3du;
    let sizes = (u32(level) + vec2(0u, 1u)) * 0x85ebca77u;
    let found = scatter((x ^ z ^ sizes).xyxy);
    return mix(found.x, found.y, fract(level));
}

// Three times a rotation. Whole numbers keep the period, and no face of the lattice is then level or upright.
const TILT = mat3x3f(2.0, 1.0, 2.0, 1.0, 2.0, -2.0, -2.0, 2.0, 1.0);

// Noise with cells about `size` wide, which is a power of two. They are `tallness` times as high.
fn solid_noise(relative: vec3f, size: f32, tallness: f32) -> vec4f {
    let place = wrapped(relative, size) * 0.25;
    let found = lattice_noise(TILT * vec3(place.x, place.y / tallness, place.z), u32(place.w) - 1u);
    return vec4(found.xyz * TILT * vec3(1.0, 1.0 / tallness, 1.0) * (1.0 / 3.0), found.w);
}

// A point among stones that lie packed together.
struct Stone {
    // From the nearest joint, in stones' widths.
    inset: f32,
    // Random for each stone, from -0.5 to 0.5.
    dice: vec4f,
}

// For four corners of a cell: the square of the distance to the stone there, above eight bits that tell it apart.
fn stone_ranks(keys: vec4u, t: vec3f) -> vec4u {
    let bits = scrambled(keys);
    const SPREAD = 0.72 / 256.0;
    let x = t.x + vec4(0.36, -0.64, 0.36, -0.64) - vec4f(vec4i(bits >> vec4(24u))) * SPREAD;
    let y = t.y + 0.36 - vec4f(vec4i((bits >> vec4(16u)) & vec4(255u))) * SPREAD;
    let z = t.z + vec4(0.36, 0.36, -0.64, -0.64) - vec4f(vec4i((bits >> vec4(8u)) & vec4(255u))) * SPREAD;
    return (bitcast<vec4u>(x * x + y * y + z * z) & vec4(~255u)) | ((bits >> vec4(20u)) & vec4(255u));
}

// Stones about `size` wide, which is a power of two, and `tallness` times as high. `warp` is in stones.
fn stones(relative: vec3f, size: f32, tallness: f32, warp: vec3f) -> Stone {
    let place = wrapped(relative, size) * 0.25;
    // Turned by 3 in 4, which keeps the period.
    let scaled = vec3(4.0 * place.x + 3.0 * place.z, 5.0 * place.y / tallness, 4.0 * place.z - 3.0 * place.x) + warp;
    let cell = floor(scaled);
    let keys = corner_keys(cell, u32(place.w) - 1u);
    let below = stone_ranks(keys[0], scaled - cell);
    let above = stone_ranks(keys[1], scaled - cell - vec3(0.0, 1.0, 0.0));
    // The least two of eight, by halves.
    let first_of_2 = min(below, above);
    let second_of_2 = max(below, above);
    let first_of_4 = min(first_of_2.xy, first_of_2.zw);
    let second_of_4 = min(max(first_of_2.xy, first_of_2.zw), min(second_of_2.xy, second_of_2.zw));
    let nearest = min(first_of_4.x, first_of_4.y);
    let second = min(max(first_of_4.x, first_of_4.y), min(second_of_4.x, second_of_4.y));
    let dice = scatter(vec4(nearest & 255u) * vec4(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du, 0x27d4eb2fu) + 0x165667b1u);
    return Stone(0.5 * (sqrt(bitcast<f32>(second)) - sqrt(bitcast<f32>(nearest))), dice);
}
