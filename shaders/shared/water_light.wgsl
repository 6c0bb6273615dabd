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

// Waves that the current carries. Each of two copies is let drift for a second and a half, while the other starts over.
fn carried_waves(position: vec3f, velocity: vec2f, pixel: f32) -> vec3f {
    let phases = fract(frame.time / 1.5 + vec2(0.0, 0.5));
    let drift = vec3(velocity.x, 0.0, velocity.y) * 1.5;
    let first = position - drift * (phases.x - 0.5);
    let second = position - drift * (phases.y - 0.5) + 37.3;
    let share = abs(2.0 * phases.x - 1.0);
    var waves = mix(solid_noise(first, 1.0), solid_noise(second, 1.0), share).xzw * saturate(0.5 / pixel - 0.3);
    if QUALITY > 0u {
        waves += mix(solid_noise(first, 0.25), solid_noise(second, 0.25), share).xzw * saturate(0.1 / pixel - 0.3);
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

// `flow` is what `current` gives.
fn lit_inland_water(relative: vec3f, depth: f32, bed: vec3f, flow: vec3f) -> vec3f {
    let pixel = length(relative) * frame.pixel_angle;
    let position = relative + frame.eye;
    let running = saturate(length(flow.xy) * 1.5);
    let carried = carried_waves(position, flow.xy, pixel);
    let waves = mix(wind_waves(position.xz, pixel) * 0.6, carried * (1.3 + 2.0 * flow.z), running);
    // Far off, the flecks of foam merge.
    let flecks = saturate((flow.z * 1.3 - 0.55 + carried.z * 1.8) * 2.5) * saturate(flow.z * 6.0);
    let foam = mix(flecks, flow.z * 0.75, saturate(pixel * 1.2 - 0.2)) * 0.9;
    return lit_water(relative, depth * INLAND_MURK, bed * 0.7, waves, foam);
}
