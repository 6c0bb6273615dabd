// The sea: one opaque square over each chunk that dips below it. The bed is shaded from the chunk's
// heights, so the ground beneath need not be drawn and nothing is blended.

import package::shared::chunk::{BOX, CHUNK_CELLS, Item, SHAPE_PATCHES, sample_index};
import package::shared::fixed::least;
import package::shared::frame::frame;
import package::shared::light::QUALITY;
import package::shared::sample::sample_values;
import package::shared::terrain::{SHAPE, bed_color, column_position, cell_size, draws, item_box, overlap, terrain};
import package::shared::water_light::{Water, drawn_water, record_water};

// In metres. Deeper water has no surf.
const SURF_DEPTH: f32 = 1.75f;

@group(1) @binding(2) var<storage> samples: array<u32>;

struct Sea {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f,
    // Within the chunk, in samples.
    @location(1) cell: vec2f,
    @location(2) @interpolate(flat) slot: u32,
}

@vertex
fn vertex(@builtin(instance_index) index: u32, @builtin(vertex_index) corner: u32) -> Sea {
    let draw = draws[index];
    let bounds = item_box(Item(vec2(0u), BOX, CHUNK_CELLS, 0, 0u, 0u), draw.origin, draw.level);
    let far = vec2(corner & 1u, corner & 2u) != vec2(0u);
    let height = frame.water_level - terrain.eye.y;
    var place = select(bounds.low.xz, bounds.high.xz, far);
    let margin = overlap(vec3(place.x, height, place.y), abs(height), frame.pixel_angle);
    place += select(vec2(-1.0), vec2(1.0), far) * margin;
    let size = cell_size(draw.level);
    let within_cell = vec2(select(0.5 - 0.5 / size, 0.0, SHAPE == SHAPE_PATCHES));
    let first_sample = column_position(draw.origin, draw.level, within_cell);
    let relative = vec3(place.x, height, place.y);
    let in_samples = (place - first_sample) / (size * terrain.spacing);
    return Sea(frame.clip_from_relative * vec4(relative, 1.0), relative, in_samples, draw.slot);
}

fn water_of(sea: Sea) -> Water {
    let at = clamp(sea.cell, vec2(-0.999), vec2(f32(CHUNK_CELLS) + 0.999));
    let first = sample_index(sea.slot, vec2i(floor(at)));
    let second = sample_index(sea.slot, vec2i(floor(at)) + vec2(0, 1));
    let words = vec4(samples[first], samples[first + 1u], samples[second], samples[second + 1u]);
    let values = vec4f(sample_values(words));
    let t = fract(at);
    let line = mix(values.xy, values.zw, t.y);
    // A survey's sea has a level bed just under its surface, which would all be surf.
    let least_depth = select(0.0, SURF_DEPTH, all(values == values.xxxx));
    let depth = max(frame.water_level - mix(line.x, line.y, t.x) / terrain.values_per_metre, least_depth);
    // Each corner's colour, or the bed would show its cells.
    let north = mix(bed_color(words.x), bed_color(words.y), t.x);
    let bed = mix(north, mix(bed_color(words.z), bed_color(words.w), t.x), t.y);
    let lowest = bed_color(bitcast<u32>(least(bitcast<vec4i>(words))));
    return Water(depth, select(lowest, bed, QUALITY > 0u), vec3(0.0), select(0.35, 0.0, SHAPE == SHAPE_PATCHES));
}

@fragment
fn fragment(sea: Sea) -> @location(0) vec4f {
    return drawn_water(water_of(sea), sea.relative, false);
}

@fragment
fn record(sea: Sea) -> @location(0) vec4u {
    return record_water(water_of(sea), false);
}
