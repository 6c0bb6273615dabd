// What every drawing shader knows of its vantage. Positions are metres from the camera ("relative").
// Colours are squared sRGB, which is near enough to linear and costs one square root to undo.

const CASCADES: u32 = 4u;
// Surface detail repeats after this many metres, so that it can be placed in f32 anywhere.
const DETAIL_PERIOD: f32 = 4096.0f;
// The same for detail whose cells are many metres wide, and for the clouds.
const BROAD_PERIOD: f32 = 262144.0f;
const CLOUD_PERIOD: f32 = 65536.0f;
// The distance to the near plane. Depth is this over the distance ahead.
const NEAR: f32 = 0.002f;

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
    // The camera's place within BROAD_PERIOD.
    broad_eye: vec2f,
    // The place in the cloud map that is over the camera, once the wind has moved it.
    cloud_origin: vec2f,
    // What anti-aliasing has moved the picture by, in clip space. The matrix and the rays include it.
    jitter: vec2f,
    // In pixels.
    size: vec2f,
    // The relative y of the clouds, and the density at which they start.
    cloud_height: f32,
    cloud_threshold: f32,
    // The y at which air and mist are thickest, and the mist's density there, per metre.
    haze_floor: f32,
    mist: f32,
    // The y of the sea's surface, and the colour of deep water.
    water_level: f32,
    water_color: u32,
    // What `dither` adds in this frame.
    dither: f32,
    // How much of `far_land` shows beyond the view distance: none round a finite map.
    has_far_land: f32,
    // Lights, for `unpack_light`. On a software driver each word read costs a pixel more than unpacking does.
    sun_color: u32,
    zenith: u32,
    horizon: u32,
    glow: u32,
    sky_light: u32,
    ground_light: u32,
    // The sun as it reaches a peak HIGH_SUN metres up.
    high_sun_color: u32,
    far_land: u32,
    debug: u32,
    // In metres, where a shadow map is being drawn.
    shadow_texel: f32,
    padding: vec2u,
}

// A light is three counts of this, ten bits each, to be squared. It is a third of a step of the picture.
const LIGHT_STEP: f32 = 0.00125f;

fn unpack_light(word: u32) -> vec3f {
    let root = vec3f(vec3i(vec3(word, word >> 10u, word >> 20u) & vec3(1023u))) * LIGHT_STEP;
    return root * root;
}

const HIGH_SUN: f32 = 3000.0f;

// The sky map holds lights too. Its x is the sine of half the angle from the sun's heading, and its y the root of the
// sine of the elevation.
const SKY_MAP_WIDTH: u32 = 64u;
const SKY_MAP_HEIGHT: u32 = 32u;

// The ray through a pixel. Its length ahead is 1.
fn ray_through(pixel: vec2f) -> vec3f {
    let at = pixel / frame.size * 2.0 - 1.0;
    return frame.ray_forward + frame.ray_right * at.x - frame.ray_up * at.y;
}

// From 0 to 1, and different in neighbouring pixels and in following frames.
fn dither(pixel: vec2f) -> f32 {
    return fract(dot(pixel, vec2(0.7548777, 0.5698403)) + frame.dither);
}

const DEBUG_LEVELS: u32 = 1u;
const DEBUG_LAYERS: u32 = 2u;
const DEBUG_WIREFRAME: u32 = 3u;

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_map: texture_depth_2d_array;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
@group(0) @binding(3) var sky_map: texture_2d<f32>;
// Where clouds lie, and their billows.
@group(0) @binding(4) var cloud_map: texture_2d<f32>;
@group(0) @binding(5) var clamping: sampler;
@group(0) @binding(6) var repeating: sampler;
