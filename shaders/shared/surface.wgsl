// What a pixel shows, before it is lit. At low quality it is lit at once. Otherwise it is recorded in four words, and
// each kind is shaded in compute, once a pixel.

import package::shared::frame::frame;
import package::shared::light::{QUALITY, ambient_light, displayed, hazed, sun_color_at, sunlit, unpack_color};
import package::shared::output::to_target;

// The kinds, in the order in which they are shaded. A cleared pixel is sky.
const KIND_SKY: u32 = 0u;
const KIND_SOLID: u32 = 1u;
const KIND_GROUND: u32 = 2u;
const KIND_STILL_WATER: u32 = 3u;
const KIND_RUNNING_WATER: u32 = 4u;
const KINDS: u32 = 5u;
// The first word's highest bits hold it.
const KIND_SHIFT: u32 = 29u;

struct Solid {
    albedo: vec3f,
    normal: vec3f,
    // The share of the sky that the surroundings leave visible.
    open: f32,
    // The share of the light that comes through from behind, as it does through leaves.
    translucence: f32,
    // Light of its own.
    glow: vec3f,
    // Its shadow is looked up this many metres higher, and this many nearer to the sun.
    shadow_offset: vec2f,
}

fn matte(albedo: vec3f, normal: vec3f, open: f32) -> Solid {
    return Solid(albedo, normal, open, 0.0, vec3(0.0), vec2(0.0));
}

// `facing` is the normal of the triangles that its shadow is cast on.
fn lit_solid(solid: Solid, facing: vec3f, relative: vec3f) -> vec3f {
    let shadowed_at = relative + frame.sun * solid.shadow_offset.y + vec3(0.0, solid.shadow_offset.x, 0.0);
    let sun = sunlit(shadowed_at, facing);
    let incidence = dot(solid.normal, frame.sun);
    var direct = vec3(max(incidence, 0.0) * sun * (0.5 + 0.5 * solid.open));
    if QUALITY > 0u {
        // Leaves glow yellow-green against the sun, and some light gets through a whole crown.
        let against = saturate(dot(normalize(relative), frame.sun) * 0.6 + 0.4);
        let through = (0.22 + 0.75 * against * against) * (0.25 + 0.75 * sun) * (1.0 - max(incidence, 0.0));
        direct += vec3(1.1, 1.15, 0.6) * (solid.translucence * through);
    }
    // The sky reaches a leaf from both sides.
    let light = sun_color_at(relative) * direct
        + ambient_light(solid.normal) * (solid.open + 0.55 * solid.translucence);
    return hazed(solid.albedo * light + solid.glow, relative);
}

fn drawn_solid(solid: Solid, relative: vec3f) -> vec4f {
    return to_target(displayed(lit_solid(solid, solid.normal, relative)));
}

// Three numbers from 0 to 1, and a fourth, as bytes.
fn pack_bytes(numbers: vec4f) -> u32 {
    let bytes = bitcast<vec4u>(vec4i(saturate(numbers) * 255.0 + 0.5));
    return bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | (bytes.w << 24u);
}

fn unpack_bytes(word: u32) -> vec4f {
    return vec4f(vec4i((vec4(word) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u))) * (1.0 / 255.0);
}

// Two numbers from 0 to 1, in 16 bits each.
fn pack_halves(numbers: vec2f) -> u32 {
    let halves = bitcast<vec2u>(vec2i(saturate(numbers) * 65535.0 + 0.5));
    return halves.x | (halves.y << 16u);
}

fn unpack_halves(word: u32) -> vec2f {
    return vec2f(vec2i(vec2(word & 0xffffu, word >> 16u))) * (1.0 / 65535.0);
}

// The longest shadow offset that a record holds, and the brightest glow.
const LONGEST_OFFSET: f32 = 512.0f;
const BRIGHTEST_GLOW: f32 = 2.0f;

fn record_solid(solid: Solid) -> vec4u {
    return vec4(
        pack_bytes(vec4(sqrt(solid.albedo), 0.0)) | (KIND_SOLID << KIND_SHIFT),
        pack_bytes(vec4(solid.normal * 0.5 + 0.5, solid.open)),
        pack_bytes(vec4(sqrt(solid.glow / BRIGHTEST_GLOW), solid.translucence)),
        pack_halves(solid.shadow_offset / LONGEST_OFFSET),
    );
}

fn recorded_solid(words: vec4u) -> Solid {
    let facing = unpack_bytes(words.y);
    let light = unpack_bytes(words.z);
    let offset = unpack_halves(words.w) * LONGEST_OFFSET;
    return Solid(
        unpack_color(words.x),
        normalize(facing.xyz - 0.5),
        facing.w,
        light.w,
        light.rgb * light.rgb * BRIGHTEST_GLOW,
        offset,
    );
}
