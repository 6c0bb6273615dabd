// Anti-aliasing. Each frame is drawn a fraction of a pixel aside, and blended into those before it.

import package::shared::frame::{NEAR, clamping, frame, ray_through};
import package::shared::squares::unpack_shaded;

struct Accumulation {
    // The last frame's, without its jitter, for points relative to this frame's camera.
    last_clip_from_relative: mat4x4f,
    // The share that this frame gets.
    share: f32,
    // 1 if nothing has changed since the last frame, and otherwise 0.
    is_still: f32,
    padding: vec2u,
}

@group(1) @binding(0) var<uniform> accumulation: Accumulation;
@group(1) @binding(1) var fresh: texture_2d<u32>;
@group(1) @binding(2) var fresh_depths: texture_depth_2d;
@group(1) @binding(3) var history: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4(vec2f(vec2(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn fresh_at(place: vec2i) -> vec3f {
    return unpack_shaded(textureLoad(fresh, clamp(place, vec2(0), vec2i(frame.size) - 1), 0).x);
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let place = vec2i(at.xy);
    let own = fresh_at(place);
    let west = fresh_at(place - vec2(1, 0));
    let east = fresh_at(place + vec2(1, 0));
    let north = fresh_at(place - vec2(0, 1));
    let south = fresh_at(place + vec2(0, 1));

    // A point at depth d is (ray, d / NEAR), which holds for the sky too.
    let ray = ray_through(at.xy + frame.jitter * frame.size * vec2(0.5, -0.5));
    let last_clip = accumulation.last_clip_from_relative * vec4(ray, textureLoad(fresh_depths, place, 0) / NEAR);
    let moved_from = (vec2(last_clip.x, -last_clip.y) / last_clip.w * 0.5 + 0.5) * frame.size;
    let last_place = select(moved_from, at.xy, accumulation.is_still > 0.0);
    var last = textureSampleLevel(history, clamping, last_place / frame.size, 0.0).rgb;
    // Reading between pixels blurs by t (1 - t) / 2 times the second difference. This frame's stands in for the last's.
    let t = fract(last_place - 0.5);
    let blur = 0.4 * t * (1.0 - t);
    last -= blur.x * (west + east - 2.0 * own) + blur.y * (north + south - 2.0 * own);

    // What no neighbour resembles has been uncovered, or has moved.
    let least = min(min(min(west, east), min(north, south)), own);
    let most = max(max(max(west, east), max(north, south)), own);
    let slack = (most - least) * 0.2 + 0.006 + accumulation.is_still;
    let was_seen = last_clip.w > 0.0 && all(last_place >= vec2(0.0)) && all(last_place <= frame.size);
    let share = select(1.0, accumulation.share, was_seen);
    return vec4(select(mix(clamp(last, least - slack, most + slack), own, share), own, share == 1.0), 1.0);
}
