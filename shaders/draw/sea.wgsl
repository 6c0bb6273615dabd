// The sea: one opaque square over each chunk that dips below it. The bed is shaded from the chunk's
// heights, so the ground beneath need not be drawn and nothing is blended.

import package::shared::chunk::{BOX, CHUNK_CELLS, Item, SHAPE_PATCHES, sample_index};
import package::shared::fixed::least;
import package::shared::frame::frame;
import package::shared::light::{to_target, unpack_color};
import package::shared::sample::{sample_layer, sample_values};
import package::shared::terrain::{SHAPE, column_position, cell_size, draws, item_box, overlap, terrain};
import package::shared::water_light::{lit_water, wind_waves};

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

    let pixel = length(water.relative) * frame.pixel_angle;
    let waves = wind_waves(water.relative.xz + frame.eye.xz, pixel);
    let shore = saturate(1.0 - (depth - select(0.35, 0.0, SHAPE == SHAPE_PATCHES)) * 2.5 + waves.z * 0.9);
    let foam = shore * shore * saturate(1.2 - pixel * 0.5) * 0.6;
    return to_target(lit_water(water.relative, depth, bed, waves, foam));
}
