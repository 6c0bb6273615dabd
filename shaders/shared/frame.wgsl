// What every drawing shader knows of its vantage. Positions are metres from the camera ("relative").
// Colours are squared sRGB, which is near enough to linear and costs one square root to undo.

const CASCADES: u32 = 4u;
// Surface detail repeats after this many metres, so that it can be placed in f32 anywhere.
const DETAIL_PERIOD: f32 = 4096.0f;

struct Frame {
    clip_from_relative: mat4x4f,
    // Each one's middle along the axes of the sun's view, and one over its width.
    cascades: array<vec4f, CASCADES>,
    // The first of those axes, which is level. The third is `sun`.
    sun_right: vec2f,
    // Shadow-map depth per metre.
    shadow_depth_scale: f32,
    // Seconds.
    time: f32,
    // The ray through the middle of the picture, and what its right and top edges add.
    ray_forward: vec3f,
    // Radians per pixel.
    pixel_angle: f32,
    ray_right: vec3f,
    // One over the square of the view distance.
    reach_scale: f32,
    ray_up: vec3f,
    // Per metre.
    haze: f32,
    sun: vec3f,
    night: f32,
    // The camera's place within DETAIL_PERIOD along x and z, and its height.
    eye: vec3f,
    // How much of the sky's clouds, sun and stars show: none under water.
    open_sky: f32,
    // Lights, for `unpack_light`. On a software driver each word read costs a pixel more than unpacking does.
    sun_color: u32,
    zenith: u32,
    horizon: u32,
    glow: u32,
    sky_light: u32,
    ground_light: u32,
    debug: u32,
    padding: u32,
}

// A light is three counts of this, ten bits each, to be squared. It is a third of a step of the picture.
const LIGHT_STEP: f32 = 0.00125f;

fn unpack_light(word: u32) -> vec3f {
    let root = vec3f(vec3i(vec3(word, word >> 10u, word >> 20u) & vec3(1023u))) * LIGHT_STEP;
    return root * root;
}

const DEBUG_LEVELS: u32 = 1u;
const DEBUG_LAYERS: u32 = 2u;
const DEBUG_WIREFRAME: u32 = 3u;

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_map: texture_depth_2d_array;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
