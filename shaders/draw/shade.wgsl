// Shades the recorded sky, solids and water. Water comes last, and mirrors the rest.

import package::shared::frame::{NEAR, dither, frame};
import package::shared::light::{clear_sky, undisplayed};
import package::shared::screen::{Pixel, depths, pixel_of, shaded, store_shaded, surfaces};
import package::shared::sky::{whole_sky, with_soft_clouds};
import package::shared::squares::{SQUARE, unpack_shaded};
import package::shared::surface::{
    KIND_RUNNING_WATER, KIND_SHIFT, KIND_SKY, KIND_SOLID, KIND_STILL_WATER, lit_solid, recorded_solid,
};
import package::shared::water_light::{lit_water, mirrored_ray, recorded_water, water_look};

override KIND: u32;

const MIRROR_STEPS: u32 = 10u;
const MIRROR_HALVINGS: u32 = 4u;

// The x and y in pixels, and the depth, of a point or (with w = 0) of a direction. A line in space is one in these.
fn on_screen(point: vec4f) -> vec3f {
    let clip = frame.clip_from_relative * point;
    return vec3((vec2(clip.x, -clip.y) / clip.w * 0.5 + 0.5) * frame.size, clip.z / clip.w);
}

fn depth_at(place: vec2f) -> f32 {
    return textureLoad(depths, vec2i(clamp(place, vec2(0.0), frame.size - 1.0)), 0);
}

// Whether a ray at this place has run into what the picture shows there, and not far behind it.
fn has_met(place: vec3f, start_depth: f32) -> bool {
    let depth = depth_at(place.xy);
    return depth > place.z * 1.002 && depth < start_depth * 1.05;
}

// What the picture shows along a mirrored ray, and how far that can be trusted.
fn mirrored_land(pixel: Pixel, ray: vec3f) -> vec4f {
    let ahead = dot(ray, frame.ray_forward);
    let start = vec3(vec2f(pixel.place) + 0.5, NEAR / dot(pixel.relative, frame.ray_forward));
    var span = on_screen(vec4(ray + frame.ray_forward * max(0.05 - ahead, 0.0), 0.0)) - start;
    // Up to the top of the picture. Beyond its sides, their last columns stand in.
    span *= min(1.0, start.y / max(-span.y, 1e-3));
    // The last share of the span that was clear, and the first that was not.
    var clear = 0.0;
    var met = 2.0;
    var step = 0.55;
    loop {
        let share = step * (step + 4.0) / f32(MIRROR_STEPS * (MIRROR_STEPS + 4u));
        met = select(met, min(met, share), has_met(start + span * share, start.z));
        clear = select(clear, share, share < met);
        continuing {
            step += 1.0;
            break if step > f32(MIRROR_STEPS);
        }
    }
    let has_hit = met <= 1.0;
    met = min(met, 1.0);
    var halvings = 0u;
    loop {
        let middle = 0.5 * (clear + met);
        let is_met = has_met(start + span * middle, start.z);
        met = select(met, middle, is_met);
        clear = select(middle, clear, is_met);
        continuing {
            halvings++;
            break if halvings == MIRROR_HALVINGS;
        }
    }
    let end = (start + span * met).xy;
    let word = textureLoad(shaded, vec2i(clamp(end, vec2(0.0), frame.size - 1.0))).x;
    // Other water may or may not have been shaded yet.
    let is_land = textureLoad(surfaces, vec2i(clamp(end, vec2(0.0), frame.size - 1.0)),
        0).x >> KIND_SHIFT < KIND_STILL_WATER;
    let trust = f32(has_hit && is_land) * saturate(ahead * 6.0 - 0.3) * saturate(end.y / frame.size.y * 14.0);
    return vec4(undisplayed(min(unpack_shaded(word), vec3(1.0))), trust);
}

fn shade_water(pixel: Pixel) -> vec3f {
    let look = water_look(recorded_water(pixel.words), pixel.relative, KIND == KIND_RUNNING_WATER);
    let ray = mirrored_ray(look, pixel.relative);
    let land = mirrored_land(pixel, ray);
    let sky = with_soft_clouds(clear_sky(ray), ray, length(pixel.relative) * frame.pixel_angle);
    return lit_water(look, pixel.relative, mix(sky, land.rgb, land.a * frame.open_sky));
}

@compute @workgroup_size(SQUARE, SQUARE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) within: vec3u) {
    let pixel = pixel_of(KIND, group, within);
    if KIND == KIND_SKY {
        store_shaded(pixel, whole_sky(normalize(pixel.ray), dither(vec2f(pixel.place))));
    } else if KIND == KIND_SOLID {
        let solid = recorded_solid(pixel.words);
        store_shaded(pixel, lit_solid(solid, solid.normal, pixel.relative));
    } else {
        store_shaded(pixel, shade_water(pixel));
    }
}
