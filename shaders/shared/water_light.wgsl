// The look of water, the same for the sea, lakes and rivers. It is opaque, and shades its bed from its depth.

import package::shared::drainage::{MOTION_BITS, PACE_BITS};
import package::shared::frame::frame;
import package::shared::light::{
    QUALITY, ambient_light, clear_sky, displayed, hazed, sun_color_at, sunlit, unpack_color,
};
import package::shared::noise::{solid_noise, stones};
import package::shared::output::to_target;
import package::shared::surface::{KIND_RUNNING_WATER, KIND_SHIFT, KIND_STILL_WATER, pack_bytes, unpack_bytes};

struct Water {
    // In metres.
    depth: f32,
    bed: vec3f,
    // As `current` gives it.
    flow: vec3f,
    // The depth at which its shore lies: blocks stand in water.
    shore: f32,
}

// In metres a second.
const FASTEST_FLOW: f32 = 4.0f;

fn record_water(water: Water, is_running: bool) -> vec4u {
    let kind = select(KIND_STILL_WATER, KIND_RUNNING_WATER, is_running);
    // 128 is still.
    let flow = pack_bytes(vec4(water.flow.xy * (0.5 / FASTEST_FLOW) + 128.0 / 255.0, water.flow.z, water.shore));
    return vec4(pack_bytes(vec4(sqrt(water.bed), 0.0)) | (kind << KIND_SHIFT), bitcast<u32>(water.depth), flow, 0u);
}

fn recorded_water(words: vec4u) -> Water {
    let flow = unpack_bytes(words.z);
    let velocity = (flow.xy - 128.0 / 255.0) * (2.0 * FASTEST_FLOW);
    return Water(bitcast<f32>(words.y), unpack_color(words.x), vec3(velocity, flow.z), flow.w);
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

// The tilt and the height of ripples of one size. They fade before they crowd a pixel.
fn ripples(relative: vec3f, size: f32, drift: vec2f, pixel: f32) -> vec3f {
    let moved = relative.xz + drift * frame.time;
    // Time runs up through the noise.
    let found = solid_noise(vec3(moved.x, frame.time * 0.5 * sqrt(size) - frame.eye.y, moved.y), size, 1.0);
    return found.xzw * saturate(size / pixel * 0.2 - 0.25);
}

// The tilt and the height of the waves that the wind raises.
fn wind_waves(relative: vec3f, pixel: f32) -> vec3f {
    var waves = ripples(relative, 2.0, vec2(0.5, 0.25), pixel);
    if QUALITY > 0u {
        let swell = ripples(relative, 16.0, vec2(1.25, -0.5), pixel);
        waves += 0.9 * ripples(relative + vec3(waves.x, 0.0, waves.y) * 0.15, 0.5, vec2(-0.25, 0.25), pixel)
            + 0.35 * swell;
        // Gusts ruffle some reaches, and leave others glassy.
        waves *= 0.2 + 1.1 * saturate(0.35 + 2.4 * ripples(relative, 128.0, vec2(2.0, 1.0), pixel).z);
    }
    return waves;
}

// Noise that is drawn out along the current, as its two taps blur it that way.
fn streaks(relative: vec3f, along: vec3f, size: f32, pixel: f32) -> vec3f {
    let both = solid_noise(relative, size, 2.0) + solid_noise(relative + along * (0.7 * size), size, 2.0);
    return both.xzw * saturate(0.4 * size / pixel - 0.2) * 0.7;
}

// Waves that the current carries. Each of two copies is let drift for a second and a half, while the other starts over.
fn carried_waves(relative: vec3f, velocity: vec2f, pixel: f32) -> vec3f {
    let phases = fract(frame.time / 1.5 + vec2(0.0, 0.5));
    let drift = vec3(velocity.x, 0.0, velocity.y) * 1.5;
    let along = drift / max(length(drift), 0.1);
    let first = relative - drift * (phases.x - 0.5);
    let second = relative - drift * (phases.y - 0.5) + 37.3;
    let share = abs(2.0 * phases.x - 1.0);
    var waves = mix(streaks(first, along, 1.0, pixel), streaks(second, along, 1.0, pixel), share);
    if QUALITY > 0u {
        waves = 0.6 * waves + 0.8 * mix(streaks(first, along, 0.125, pixel), streaks(second, along, 0.125, pixel),
            share);
    }
    return waves;
}

struct WaterLook {
    normal: vec3f,
    // The albedo of all that lies under the surface, and the share of the surface that is white.
    body: vec3f,
    foam: f32,
}

// Lakes and rivers are less clear than the sea: a metre of them hides as much as this many of it.
const INLAND_MURK: f32 = 3.0f;
// In metres above the sea.
const ESTUARY_HEIGHT: f32 = 3.0f;

// The bed as it is seen through the waves: pebbles in fresh water, and the net of light that the waves focus.
fn seen_bed(water: Water, relative: vec3f, waves: vec3f, inland: f32, pixel: f32) -> vec3f {
    let bed = water.bed * mix(0.72, 0.55, inland);
    if QUALITY == 0u {
        return bed * (1.0 + waves.z * 0.3);
    }
    // Refraction bends every ray to about this.
    let sink = min(water.depth, 4.0);
    let aside = (normalize(relative).xz * 0.9 + waves.xy * 0.08) * sink;
    let at = relative + vec3(aside.x, -sink, aside.y);
    let pebble = stones(at, 0.25, 1.0, vec3(0.0));
    let pebbled = (pebble.dice.x * 0.7 + saturate(pebble.inset * 7.0) * 0.7 - 0.45) * saturate(1.2 - pixel * 9.0);
    let weed = solid_noise(at, 8.0, 1.0).w * saturate(4.0 / pixel);
    let focus = saturate(1.0 - abs(ripples(at + vec3(waves.x, 0.0, waves.y) * 0.1, 0.5, vec2(0.25, 0.0), pixel).z)
        * 9.0);
    let net = (focus * focus - 0.3) * saturate(sink * 3.0) * saturate(1.0 - pixel * 8.0);
    return bed * (1.0 + pebbled * (0.15 + 0.85 * inland) + weed * saturate(sink) * vec3(1.0, 0.7, 0.8) + net * 0.45);
}

// Surf runs up a shore in lines, and breaks into lace. A lake has only a fringe.
fn shore_foam(water: Water, relative: vec3f, waves: vec3f, inland: f32, pixel: f32) -> f32 {
    let depth = (water.depth - water.shore) * mix(1.0, 5.0, inland);
    let fringe = saturate(1.0 - depth * 3.5 + waves.z * 0.7);
    if QUALITY == 0u {
        return fringe * fringe * saturate(1.2 - pixel * 0.5) * mix(0.6, 0.2, inland);
    }
    let phase = fract(depth * 1.3 + frame.time * 0.125 + solid_noise(relative, 16.0, 1.0).w * 1.3);
    let line = saturate(phase * 14.0) * (1.0 - phase) * (1.0 - phase) * saturate(1.25 - depth * 0.9) * (1.0 - inland);
    let froth = max(fringe * 0.85, line * 0.9);
    let lace = ripples(relative, 0.125, vec2(0.0), pixel).z + waves.z * 0.5;
    return mix(smoothstep(0.25, 0.75, froth + lace * saturate(froth * 4.0) * 0.8), froth * 0.7, saturate(pixel * 3.0))
        * mix(0.9, 0.4, inland);
}

fn water_look(water: Water, relative: vec3f, is_running: bool) -> WaterLook {
    let pixel = length(relative) * frame.pixel_angle;
    // A river clears as it comes down to the sea, so that its mouth has no edge.
    let inland = saturate((relative.y + frame.eye.y - frame.water_level) / ESTUARY_HEIGHT);
    var waves = wind_waves(relative, pixel) * mix(1.0, 0.4, inland);
    var foam = shore_foam(water, relative, waves, inland, pixel);
    if is_running {
        let white = water.flow.z;
        let carried = carried_waves(relative, water.flow.xy, pixel);
        waves = mix(waves, carried * (1.3 + 2.0 * white), saturate(length(water.flow.xy) * 1.5));
        // Far off, the flecks of foam merge.
        let flecks = smoothstep(0.0, 1.0, white * 0.75 + carried.z * 1.5) * saturate(white * 5.0);
        foam = max(
            foam, mix(flecks, white * 0.7, saturate(pixel * 1.2 - 0.2)) * 0.85 * saturate(water.depth * 6.0 + 0.3),
        );
    }
    // Red dies first, so shallows are turquoise.
    let through = exp2(-water.depth * mix(vec3(0.7, 0.24, 0.2), vec3(0.42, 0.27, 0.33) * INLAND_MURK, inland));
    let body = mix(unpack_color(frame.water_color) * 0.8, seen_bed(water, relative, waves, inland, pixel), through);
    return WaterLook(normalize(vec3(waves.x * 0.06, 1.0, waves.y * 0.06)), body, foam);
}

// It never points into the water.
fn mirrored_ray(look: WaterLook, relative: vec3f) -> vec3f {
    let bounced = reflect(normalize(relative), look.normal);
    return vec3(bounced.x, abs(bounced.y) + 0.004, bounced.z);
}

// `mirrored` is the light that comes along `mirrored_ray`.
fn lit_water(look: WaterLook, relative: vec3f, mirrored: vec3f) -> vec3f {
    const UP = vec3(0.0, 1.0, 0.0);
    let distance = length(relative);
    let sun = sunlit(relative, UP);
    let sun_color = sun_color_at(relative);
    let light = sun_color * (max(frame.sun.y, 0.0) * (0.3 + 0.7 * sun)) + ambient_light(UP);
    // Schlick's approximation, with a lower power since the sky is drawn dimmer than it is. Waves that are finer than a
    // pixel tilt towards the eye, and so mirror less.
    let glance = 1.0 - abs(dot(relative, look.normal)) / distance;
    let mirror = (0.06 + 0.76 * glance * glance * glance) * (1.0 - look.foam) * saturate(frame.open_sky + 0.5);
    let sharpness = mix(900.0, 120.0, saturate(distance * frame.pixel_angle * 0.4));
    let glint = exp2((dot(mirrored_ray(look, relative), frame.sun) - 1.0) * sharpness) * sun * frame.open_sky;
    let surface = mix(mix(look.body, vec3(0.8), look.foam) * light, mirrored, mirror);
    return hazed(surface + sun_color * glint * (0.25 + mirror * 2.0), relative);
}

// Water that mirrors the clear sky alone.
fn drawn_water(water: Water, relative: vec3f, is_running: bool) -> vec4f {
    let look = water_look(water, relative, is_running);
    let sky = clear_sky(mirrored_ray(look, relative) + vec3(0.0, 0.06, 0.0));
    return to_target(displayed(lit_water(look, relative, sky * 0.85)));
}
