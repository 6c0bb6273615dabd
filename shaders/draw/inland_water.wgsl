// Draws the culled patches or faces of lakes and rivers, a batch to an instance. The smooth surface's water has the
// ground's own triangles, so it ends exactly where its depth is 0.

import package::shared::chunk::{
    BLOCK_WATER_LIP, CHUNK_CELLS, CORNERS_ACROSS, Corner, Item, PATCH_CELLS, PATCH_CORNERS, SHAPE_PATCHES, UP,
    WaterCorner, sample_index, unpack_item,
};
import package::shared::drainage::water_height;
import package::shared::frame::frame;
import package::shared::sample::fixed_height;
import package::shared::terrain::{
    Draw, FACES_PER_INSTANCE, PATCHES_PER_INSTANCE, SHAPE, Visible, bed_color, cell_size, column_position, draws,
    face_normal, far_sides, item_box, morph_at, overlap, terrain, within_map,
};
import package::shared::water_light::{Water, current, drawn_water, record_water};

// Whether nothing flows, which spares most of the noise.
override STILL: bool;

@group(1) @binding(2) var<storage> list: array<vec2u>;
@group(1) @binding(3) var<uniform> visible: Visible;
@group(1) @binding(4) var<storage> samples: array<u32>;
@group(1) @binding(5) var<storage> waters: array<vec2u>;
@group(1) @binding(6) var<storage> corners: array<Corner>;
@group(1) @binding(7) var<storage> water_corners: array<WaterCorner>;

// The water is drawn this share of the way to the eye, so that its shallows never flicker with their bed.
const NEARER: f32 = 0.001f;
// In metres.
const LEAST_OVER_SEA: f32 = 0.03f;

struct InlandWater {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f,
    // The colour of the bed, and the depth.
    @location(1) bed: vec4f,
    @location(2) flow: vec3f,
}

fn bed_under(draw: Draw, cell: vec2u) -> vec3f {
    return bed_color(samples[sample_index(draw.slot, vec2i(cell))]);
}

fn patch_corner(item: Item, draw: Draw, number: u32) -> InlandWater {
    let at = item.cell + vec2(number % (PATCH_CELLS + 1u), number / (PATCH_CELLS + 1u));
    let index = (draw.slot * CORNERS_ACROSS + at.y) * CORNERS_ACROSS + at.x;
    let words = water_corners[index].waters;
    let grounds = vec2f(corners[index].heights) * terrain.metres_per_unit - terrain.eye.y;
    let levels = vec2f(vec2(water_height(words.x), water_height(words.y))) * terrain.metres_per_unit - terrain.eye.y;
    let place = within_map(column_position(draw.origin, draw.level, vec2f(at)));
    let morph = max(morph_at(vec3(place.x, grounds.x, place.y), draw.level), draw.lateness);
    let level = mix(levels.x, levels.y, morph);
    let bed = vec4(bed_under(draw, at), level - mix(grounds.x, grounds.y, morph));
    var relative = vec3(place.x, level, place.y);
    // Where two levels of chunks meet on a lake, no bed lies behind the gaps.
    let outward = select(vec2(0.0), vec2(1.0), at == vec2(CHUNK_CELLS)) - select(vec2(0.0), vec2(1.0), at == vec2(0u));
    relative += vec3(outward.x, 0.0, outward.y) * select(0.0, overlap(relative, abs(level), frame.pixel_angle), STILL);
    return InlandWater(vec4(0.0), relative, bed, current(words.x));
}

fn face_corner(item: Item, draw: Draw, number: u32) -> InlandWater {
    let bounds = item_box(item, draw.origin, draw.level);
    let far = far_sides(item.kind, number);
    let normal = face_normal(item.kind);
    var relative = select(bounds.low, bounds.high, far);
    relative.y += select(0.03 * cell_size(draw.level), -BLOCK_WATER_LIP, draw.level == 0u);
    let outward = select(vec3(-1.0), vec3(1.0), far) * (1.0 - abs(normal));
    relative += outward * overlap(relative, abs(dot(normal, relative)), frame.pixel_angle);
    let at = sample_index(draw.slot, vec2i(item.cell));
    let depth = f32(water_height(waters[at].x) - fixed_height(terrain.ground.scale, samples[at]))
        * terrain.metres_per_unit;
    var flow = current(waters[at].x);
    flow.z = select(max(flow.z, 0.7), flow.z, item.kind == UP);
    return InlandWater(vec4(0.0), relative, vec4(bed_under(draw, item.cell), max(depth, 0.7)), flow);
}

@vertex
fn vertex(@builtin(instance_index) batch: u32, @builtin(vertex_index) vertex: u32) -> InlandWater {
    let is_smooth = SHAPE == SHAPE_PATCHES;
    let index = select(
        batch * FACES_PER_INSTANCE + vertex / 4u, batch * PATCHES_PER_INSTANCE + vertex / PATCH_CORNERS, is_smooth,
    );
    let item = unpack_item(list[min(index, visible.count - 1u)]);
    var water: InlandWater;
    if is_smooth {
        water = patch_corner(item, draws[item.draw], vertex % PATCH_CORNERS);
    } else {
        water = face_corner(item, draws[item.draw], vertex % 4u);
    }
    water.clip = select(
        vec4(0.0), frame.clip_from_relative * vec4(water.relative * (1.0 - NEARER), 1.0), index < visible.count,
    );
    return water;
}

fn water_of(inland: InlandWater) -> Water {
    return Water(inland.bed.w, inland.bed.rgb, inland.flow, 0.0);
}

// At its own level the sea is drawn instead.
fn is_left_out(inland: InlandWater) -> bool {
    return inland.bed.w <= 0.0 || inland.relative.y + frame.eye.y < frame.water_level + LEAST_OVER_SEA;
}

@fragment
fn fragment(inland: InlandWater) -> @location(0) vec4f {
    if is_left_out(inland) {
        discard;
    }
    return drawn_water(water_of(inland), inland.relative, !STILL);
}

@fragment
fn record(inland: InlandWater) -> @location(0) vec4u {
    if is_left_out(inland) {
        discard;
    }
    return record_water(water_of(inland), !STILL);
}
