// What every drawing shader knows of the view. Positions are metres from the camera ("relative").
// Colours are squared sRGB, which is near enough to linear and costs one square root to undo.

const CASCADES: u32 = 4u;
// Surface detail repeats after this many metres, so that it can be placed in f32 anywhere.
const DETAIL_PERIOD: f32 = 4096.0f;

struct Frame {
    clip_from_relative: mat4x4f,
    // The sun's view, in metres across it and in shadow-map depth.
    sun_from_relative: mat4x4f,
    // For each cascade: its centre in the sun's view, and one over its width.
    cascade_x: vec4f,
    cascade_y: vec4f,
    cascade_scale: vec4f,
    // The ray through the middle of the picture, and what its right and top edges add.
    ray_forward: vec3f,
    // Radians per pixel.
    pixel_angle: f32,
    ray_right: vec3f,
    view_distance: f32,
    ray_up: vec3f,
    // Per metre.
    haze: f32,
    sun: vec3f,
    // Seconds.
    time: f32,
    sun_color: vec3f,
    shadow_size: f32,
    zenith: vec3f,
    // How much of the sky's clouds, sun and stars show: none under water.
    open_sky: f32,
    horizon: vec3f,
    night: f32,
    glow: vec3f,
    debug: u32,
    sky_light: vec3f,
    padding_0: f32,
    ground_light: vec3f,
    padding_1: f32,
    // The camera's place within DETAIL_PERIOD along x and z, and its height.
    eye: vec3f,
    padding_2: f32,
}

const DEBUG_LEVELS: u32 = 1u;
const DEBUG_LAYERS: u32 = 2u;
const DEBUG_WIREFRAME: u32 = 3u;

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_map: texture_depth_2d_array;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
