// The look of water, the same for the sea, lakes and rivers. It is opaque, and shades its bed from its depth.

import package::shared::drainage::{MOTION_BITS, PACE_BITS};
import package::shared::frame::{frame, unpack_light};
import package::shared::light::{QUALITY, clear_sky, hazed, lit_color, solid_noise, sunlit, unpack_color};
import package::shared::terrain::terrain;

fn ripples(position: vec2f, size: f32, drift: vec2f, pixel: f32) -> vec3f {
    let moved = position + drift * frame.time;
    let found = solid_noise(vec3(moved.x + moved.y, frame.time * 0.4 * sqrt(size), moved.y * 2.0), size);
    return found.xzw * saturate(size / pixel * 0.12 - 0.2);
}

// The tilt and the height of the waves that the wind raises.
fn wind_waves(position: vec2f, pixel: f32) -> vec3f {
    var waves = ripples(position, 4.0, vec2(0.5, 0.3), pixel);
    if QUALITY > 0u {
        let swell = ripples(position.yx, 32.0, vec2(1.2, -0.6), pixel);
        waves += 0.7 * ripples(position.yx, 1.0, vec2(-0.25, 0.2), pixel) + 0.5 * swell;
    }
    return waves;
}

// The water's velocity in metres a second, and the share of it that is white.
fn current(motion: u32) -> vec3f {
    let pace = f32(motion & ((1u << PACE_BITS) - 1u));
    // The heading is taken round a diamond.
    let turn = f32((motion & ((1u << MOTION_BITS) - 1u)) >> PACE_BITS);
    let east = abs(turn - 16.0) / 8.0 - 1.0;
    let heading = normalize(vec2(east, (1.0 - abs(east)) * select(-1.0, 1.0, turn < 16.0)));
    return vec3(heading * (min(pace, 1.0) * 0.5 + pace * 0.35), whiteness(pace));
}

// Water breaks at a fall of about 1 in 20, and is all white at 1 in 2.
fn whiteness(pace: f32) -> f32 {
    return saturate((pace - 2.5) / 4.5);
}

// Noise that is drawn out along the current, as its two taps blur it that way.
fn streaks(position: vec3f, along: vec3f, size: f32, pixel: f32) -> vec3f {
    let both = solid_noise(position, size) + solid_noise(position + along * (0.6 * size), size);
    return both.xzw * saturate(0.4 * size / pixel - 0.2) * 0.7;
}

// Waves that the current carries. Each of two copies is let drift for a second and a half, while the other starts over.
fn carried_waves(position: vec3f, velocity: vec2f, pixel: f32) -> vec3f {
    let phases = fract(frame.time / 1.5 + vec2(0.0, 0.5));
    let drift = vec3(velocity.x, 0.0, velocity.y) * 1.5;
    let along = drift / max(length(drift), 0.1);
    // Skewed, so that the noise's cells do not line up.
    let skewed = position + vec3(0.0, 0.43 * position.x + 0.31 * position.z, 0.0);
    let first = skewed - drift * (phases.x - 0.5);
    let second = skewed - drift * (phases.y - 0.5) + 37.3;
    let share = abs(2.0 * phases.x - 1.0);
    var waves = mix(streaks(first, along, 1.0, pixel), streaks(second, along, 1.0, pixel), share);
    if QUALITY > 0u {
        waves = 0.7 * waves + 0.8 * mix(streaks(first, along, 0.25, pixel), streaks(second, along, 0.25, pixel), share);
        waves += 0.5 * solid_noise(mix(first, second, round(share)), 0.0625).xzw * saturate(0.03 / pixel - 0.3);
    }
    return waves;
}

// `foam` is the share of it that is white.
fn lit_water(relative: vec3f, depth: f32, bed: vec3f, waves: vec3f, foam: f32) -> vec3f {
    let distance = length(relative);
    let direction = relative / distance;
    let pixel = distance * frame.pixel_angle;
    let up = vec3(0.0, 1.0, 0.0);
    let normal = normalize(vec3(waves.x * 0.05, 1.0, (waves.x + waves.y * 2.0) * 0.05));
    let sun = sunlit(relative, up);

    // Red dies first, so shallows are turquoise.
    let through = exp2(-depth * vec3(0.75, 0.24, 0.17));
    let seen_bed = bed * 0.75 * (1.0 + waves.z * 0.3);
    let body = mix(mix(unpack_color(terrain.water_color), seen_bed, through), vec3(0.85), foam);
    let bounced = reflect(direction, normal);
    let glance = 1.0 - abs(dot(direction, normal));
    let mirror = (0.03 + 0.62 * glance * glance * glance * glance * glance) * (1.0 - foam);
    let glint = exp2((dot(bounced, frame.sun) - 1.0) * mix(500.0, 90.0, saturate(pixel * 0.3))) * sun * frame.open_sky;
    let sky = clear_sky(vec3(bounced.x, abs(bounced.y) + 0.06, bounced.z));
    let sparkle = unpack_light(frame.sun_color) * glint * (0.25 + mirror * 2.0);
    return hazed(mix(lit_color(body, up, 1.0, 0.35 + 0.65 * sun), sky, mirror) + sparkle, relative);
}

// Lakes and rivers are less clear than the sea: a metre of them hides as much as this many of it.
const INLAND_MURK: f32 = 4.0f;
// In metres above the sea.
const ESTUARY_HEIGHT: f32 = 3.0f;

fn lit_fresh_water(relative: vec3f, depth: f32, bed: vec3f, waves: vec3f, foam: f32) -> vec3f {
    // A river clears as it comes down to the sea, so that its mouth has no edge.
    let inland = saturate((relative.y + frame.eye.y - terrain.water_level) / ESTUARY_HEIGHT);
    return lit_water(relative, depth * mix(1.0, INLAND_MURK, inland), bed * mix(1.0, 0.7, inland), waves, foam);
}

fn lake_waves(relative: vec3f) -> vec3f {
    return wind_waves(relative.xz + frame.eye.xz, length(relative) * frame.pixel_angle) * 0.6;
}

// `flow` is what `current` gives.
fn lit_running_water(relative: vec3f, depth: f32, bed: vec3f, flow: vec3f) -> vec3f {
    let pixel = length(relative) * frame.pixel_angle;
    let running = saturate(length(flow.xy) * 1.5);
    let carried = carried_waves(relative + frame.eye, flow.xy, pixel);
    let waves = mix(lake_waves(relative), carried * (1.3 + 2.0 * flow.z), running);
    // Far off, the flecks of foam merge.
    let flecks = smoothstep(0.0, 1.0, flow.z * 0.75 + carried.z * 1.5) * saturate(flow.z * 5.0);
    let foam = mix(flecks, flow.z * 0.7, saturate(pixel * 1.2 - 0.2)) * 0.85;
    return lit_fresh_water(relative, depth, bed, waves, foam);
}
