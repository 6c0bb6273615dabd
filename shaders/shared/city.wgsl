// What the city's two shaders share: the prefabs' vertices, and where the camera is.

import package::shared::frame::{frame, unpack_light};
import package::shared::surface::{Solid, matte};

// Whether lamps and windows may be lit.
override NIGHT: bool;

// Metres.
const ROAD_HALF: f32 = 10.0f;
const ASPHALT_HALF: f32 = 6.0f;
const STOREY: f32 = 3.3f;
const BAY: f32 = 3.2f;
const MAX_BAYS: u32 = 14u;

// A vertex's material: its own colour, that times the instance's, or a pattern.
const PLAIN: u32 = 0u;
const TINTED: u32 = 1u;
const FACADE: u32 = 2u;
const GLASS: u32 = 3u;
const LAMP: u32 = 4u;
const LEAVES: u32 = 5u;
const LANES: u32 = 6u;
const ASPHALT: u32 = 7u;
const PAVING: u32 = 8u;
const LAWN: u32 = 9u;

// A vertex of a prefab. Its place is within -1..1 on the map, in the instance's own axes.
struct PrefabVertex {
    @location(0) place: vec3f,
    @location(1) normal: vec3f,
    // On a road: metres across it, and -1..1 along it.
    @location(2) pattern: vec2f,
    // Red, green, blue and the material, a byte each.
    @location(3) surface: u32,
}

struct CityView {
    // The camera's place on the map in whole metres, and the rest with its height.
    whole: vec2i,
    padding_0: vec2u,
    rest: vec3f,
    padding_1: f32,
}

@group(1) @binding(0) var<uniform> city: CityView;

// Instances are placed from an anchor in whole metres, which keeps them exact anywhere in the world.
fn from_anchor(anchor: vec2i, offset: vec3f) -> vec3f {
    let whole = vec2f(anchor - city.whole);
    return vec3(whole.x, 0.0, whole.y) + offset - city.rest;
}

// How much of a pixel, `blur` wide, a stripe `half` wide each side of 0 covers.
fn stripe_cover(at: f32, half: f32, blur: f32) -> f32 {
    return max(min(at + 0.5 * blur, half) - max(at - 0.5 * blur, -half), 0.0) / blur;
}

// The same for a stripe in the middle of every whole number, fading to its mean once they crowd a pixel.
fn stripes_cover(at: f32, half: f32, blur: f32) -> f32 {
    return mix(stripe_cover(fract(at) - 0.5, half, blur), min(2.0 * half, 1.0), saturate(blur * 2.0 - 0.6));
}

fn city_solid(albedo: vec3f, normal: vec3f, open: f32, glow: vec3f) -> Solid {
    var solid = matte(albedo * 0.94, normal, open);
    // Sunlit walls throw warm light back into the streets.
    solid.glow = glow + albedo * unpack_light(frame.sun_color) * 0.11;
    return solid;
}
