// The water: one opaque square over each chunk that dips below it. The bed is shaded from the chunk's
// heights, so the ground beneath need not be drawn and nothing is blended.

import package::shared::chunk::{BOX, CHUNK_CELLS, Item, SHAPE_PATCHES, sample_index};
import package::shared::fixed::least;
import package::shared::frame::{frame, unpack_light};
import package::shared::light::{QUALITY, clear_sky, hazed, lit_color, solid_noise, sunlit, to_target, unpack_color};
import package::shared::sample::{sample_layer, sample_values};
import package::shared::terrain::{SHAPE, column_position, cell_size, draws, item_box, overlap, terrain};

@group(1) @binding(2) var<storage> samples: array<u32>;

struct Water {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f,
    // Within the chunk, in samples.
    @location(1) cell: vec2f,
    @location(2) @interpolate(flat) slot: u32,
}

@vertex
fn vertex(@builtin(instance_index) index: u32, @builtin(vertex_index) corner: u32) -> Water {
    let draw = draws[index];
    let bounds = item_box(Item(vec2(0u), BOX, CHUNK_CELLS, 0, 0u, 0u), draw.origin, draw.level);
    let far = vec2(corner & 1u, corner & 2u) != vec2(0u);
    let height = terrain.water_level - terrain.eye.y;
    var place = select(bounds.low.xz, bounds.high.xz, far);
    let margin = overlap(vec3(place.x, height, place.y), abs(height), frame.pixel_angle);
    place += select(vec2(-1.0), vec2(1.0), far) * margin;
    let size = cell_size(draw.level);
    let within_cell = vec2(select(0.5 - 0.5 / size, 0.0, SHAPE == SHAPE_PATCHES));
    let first_sample = column_position(draw.origin, draw.level, within_cell);
    let relative = vec3(place.x, height, place.y);
    let in_samples = (place - first_sample) / (size * terrain.spacing);
    return Water(frame.clip_from_relative * vec4(relative, 1.0), relative, in_samples, draw.slot);
}

fn ripples(position: vec2f, size: f32, drift: vec2f, pixel: f32) -> vec3f {
    let moved = position + drift * frame.time;
    let found = solid_noise(vec3(moved.x + moved.y, frame.time * 0.4 * sqrt(size), moved.y * 2.0), size);
    return found.xzw * saturate(size / pixel * 0.12 - 0.2);
}

@fragment
fn fragment(water: Water) -> @location(0) vec4f {
    let at = clamp(water.cell, vec2(-0.999), vec2(f32(CHUNK_CELLS) + 0.999));
    let first = sample_index(water.slot, vec2i(floor(at)));
    let second = sample_index(water.slot, vec2i(floor(at)) + vec2(0, 1));
    let words = vec4(samples[first], samples[first + 1u], samples[second], samples[second + 1u]);
    let values = vec4f(sample_values(words));
    let t = fract(at);
    let line = mix(values.xy, values.zw, t.y);
    let depth = max(terrain.water_level - mix(line.x, line.y, t.x) / terrain.values_per_metre, 0.0);
    let lowest = least(bitcast<vec4i>(words));
    let bed = unpack_color(terrain.palette[sample_layer(bitcast<u32>(lowest))].x);

    let distance = length(water.relative);
    let direction = water.relative / distance;
    let pixel = distance * frame.pixel_angle;
    let position = water.relative.xz + frame.eye.xz;
    var waves = ripples(position, 4.0, vec2(0.5, 0.3), pixel);
    if QUALITY > 0u {
        let swell = ripples(position.yx, 32.0, vec2(1.2, -0.6), pixel);
        waves += 0.7 * ripples(position.yx, 1.0, vec2(-0.25, 0.2), pixel) + 0.5 * swell;
    }
    let up = vec3(0.0, 1.0, 0.0);
    let normal = normalize(vec3(waves.x * 0.05, 1.0, (waves.x + waves.y * 2.0) * 0.05));
    let sun = sunlit(water.relative, up);

    // Red dies first, so shallows are turquoise.
    let through = exp2(-depth * vec3(0.75, 0.24, 0.17));
    let shore = saturate(1.0 - (depth - select(0.35, 0.0, SHAPE == SHAPE_PATCHES)) * 2.5 + waves.z * 0.9);
    let foam = shore * shore * saturate(1.2 - pixel * 0.5) * 0.6;
    let seen_bed = bed * 0.75 * (1.0 + waves.z * 0.3);
    let body = mix(mix(unpack_color(terrain.water_color), seen_bed, through), vec3(0.85), foam);
    let bounced = reflect(direction, normal);
    let glance = 1.0 - abs(dot(direction, normal));
    let mirror = (0.03 + 0.62 * glance * glance * glance * glance * glance) * (1.0 - foam);
    let glint = exp2((dot(bounced, frame.sun) - 1.0) * mix(500.0, 90.0, saturate(pixel * 0.3))) * sun * frame.open_sky;
    let sky = clear_sky(vec3(bounced.x, abs(bounced.y) + 0.06, bounced.z));
    let sparkle = unpack_light(frame.sun_color) * glint * (0.25 + mirror * 2.0);
    let color = mix(lit_color(body, up, 1.0, 0.35 + 0.65 * sun), sky, mirror) + sparkle;
    return to_target(hazed(color, water.relative));
}
