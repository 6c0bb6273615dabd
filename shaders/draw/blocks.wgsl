// Draws the culled faces, boxes or cubes: an instance is a batch of them, and each vertex fetches its item.
// Colour, block edges and ambient occlusion come from the cell under each pixel, so they never stop a merge.

import package::shared::chunk::{
    CHUNK_CELLS, DOWN, EAST, SHAPE_COLUMNS, SHAPE_FACES, SOUTH, UP, WEST, exact_column_top, sample_index, step_bits,
    unpack_item,
};
import package::shared::frame::{DEBUG_LAYERS, DEBUG_LEVELS, DEBUG_WIREFRAME, frame};
import package::shared::light::{QUALITY, level_color, unpack_color};
import package::shared::looks::{MATERIALS, TEXTURED, material_of, palette, texture_of, textured};
import package::shared::noise::random;
import package::shared::sample::sample_layer;
import package::shared::surface::{Solid, drawn_solid, matte, record_solid};
import package::shared::terrain::{
    FACES_PER_INSTANCE, SHAPE, Visible, cell_size, draws, face_normal, far_sides, item_box, item_cells, overlap,
    terrain,
};

const_assert SHAPE_COLUMNS == 1u;

// Whether the debug views are compiled in.
override DEBUG: bool;

@group(1) @binding(2) var<storage> list: array<vec2u>;
@group(1) @binding(3) var<uniform> visible: Visible;
@group(1) @binding(4) var<storage> samples: array<u32>;
@group(1) @binding(5) var<storage> cells: array<vec2u>;
// Each material's top, and then each one's side. Its colour is multiplied by twice the texel's, and is the top's where
// the alpha is 1.
@group(1) @binding(6) var faces: texture_2d_array<f32>;

const FACE_TEXELS: u32 = 16u;

struct Face {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f,
    // Within the chunk, in cells. On a wall it stays in the middle of the wall's cells.
    @location(1) cell: vec2f,
    // The slot, the level and the kind of face.
    @location(2) @interpolate(flat) key: u32,
    // The relative y of the column's top.
    @location(3) @interpolate(flat) top: f32,
    // Across the face, from 0 to 1, for the wireframe.
    @location(4) corner: vec2f,
}

@vertex
fn vertex(@builtin(instance_index) batch: u32, @builtin(vertex_index) vertex: u32) -> Face {
    let face = batch * FACES_PER_INSTANCE + vertex / 4u;
    let index = select(face / 6u, face, SHAPE == SHAPE_FACES);
    let item = unpack_item(list[min(index, visible.count - 1u)]);
    let kind = select(face % 6u, item.kind, SHAPE == SHAPE_FACES);
    let origin = draws[item.draw].origin;
    let level = draws[item.draw].level;
    let slot = draws[item.draw].slot;
    var bounds = item_box(item, origin, level);
    var top = bounds.high.y;
    if SHAPE != SHAPE_FACES {
        let ground = terrain.ground;
        let word = samples[sample_index(slot, vec2i(item.cell))];
        top = exact_column_top(ground, word, level, terrain.metres_per_unit) - terrain.eye.y;
        bounds.low.y = select(top - cell_size(level), bounds.low.y, ground.filled != 0u);
        bounds.high.y = min(bounds.high.y, top);
    }

    let far = far_sides(kind, vertex % 4u);
    let normal = face_normal(kind);
    var relative = select(bounds.low, bounds.high, far);
    if SHAPE == SHAPE_FACES {
        let outward = select(vec3(-1.0), vec3(1.0), far) * (1.0 - abs(normal));
        relative += outward * overlap(relative, abs(dot(normal, relative)), frame.pixel_angle);
    }
    // Just inside the item, so that a pixel on its edge never takes the next cell's colour.
    let cell = vec2f(item.cell) + select(vec2(0.001), vec2f(item_cells(item)) - 0.001, far.xz) - normal.xz * 0.5;
    let clip = select(vec4(0.0), frame.clip_from_relative * vec4(relative, 1.0), index < visible.count);
    let corner = select(vec2(0.0), vec2f(vec2((vertex + 1u) >> 1u, vertex >> 1u) & vec2(1u)), DEBUG);
    return Face(clip, relative, cell, (slot << 8u) | (level << 3u) | kind, top, corner);
}

fn nibbles(word: u32, shifts: vec4u) -> vec4f {
    return vec4f(bitcast<vec4i>((vec4(word) >> (shifts & vec4(31u))) & vec4(15u)) - 8);
}

// How much sky a top sees, from which of its eight neighbours stand higher.
fn top_openness(around: u32, within: vec2f) -> f32 {
    let sides = saturate(nibbles(around, vec4(0u, 8u, 16u, 24u)));
    let diagonals = saturate(nibbles(around, vec4(4u, 12u, 20u, 28u)));
    let near = vec4(within, 1.0 - within);
    let reach = near * near * near;
    let shade = 1.0 - 0.42 * max(sides * reach, diagonals * (1.0 - sides.yzwx) * reach * reach.yzwx);
    return shade.x * shade.y * shade.z * shade.w;
}

// The same for a wall, `down` steps below its top: it darkens near the ground and in inside corners.
fn wall_openness(around: u32, kind: u32, across: f32, down: f32) -> f32 {
    let below = nibbles(around, vec4(0u, 28u, 4u, 0u) + kind * 8u).xyz;
    let buried = select(saturate(below + down + 1.0), vec3(0.0), below < vec3(-7.5));
    let near = vec3(buried.x, 1.0 - across, across);
    let shade = 1.0 - vec3(0.45, 0.35, 0.35) * near * near * vec3(1.0, near.yz * buried.yz * buried.yz);
    return shade.x * shade.y * shade.z;
}

// A face's texel. Each block has it mirrored or turned, by its random bits, so that no pattern shows.
fn face_texel(material: u32, is_top: bool, on_block: vec2f, bits: u32, pixel: f32) -> vec4f {
    let mirrored = select(on_block, 1.0 - on_block, vec2((bits & 1u) != 0u, is_top && (bits & 2u) != 0u));
    let place = select(mirrored, mirrored.yx, is_top && (bits & 4u) != 0u);
    let level = u32(clamp(log2(pixel * f32(FACE_TEXELS)) + 0.7, 0.0, 4.0));
    let texel = vec2u(clamp(place, vec2(0.0), vec2(0.999)) * f32(FACE_TEXELS)) >> vec2(level & 31u);
    return textureLoad(faces, texel, material + select(MATERIALS, 0u, is_top), level);
}

fn solid_of(face: Face) -> Solid {
    let kind = face.key & 7u;
    let level = (face.key >> 3u) & 31u;
    let at = clamp(face.cell, vec2(0.0), vec2(f32(CHUNK_CELLS) - 0.001));
    let whole = vec2u(vec2i(at));
    let cell = cells[((face.key >> 8u) * CHUNK_CELLS + whole.y) * CHUNK_CELLS + whole.x];
    let within = at - vec2f(vec2i(at));
    let is_wall = kind < UP;
    let step = cell_size(step_bits(terrain.ground, level));
    let down = max(face.top - face.relative.y, 0.0) / step;
    let forward = select(within.x, within.y, kind == EAST || kind == WEST);
    let across = select(forward, 1.0 - select(within.x, within.y, kind == WEST), kind == SOUTH || kind == WEST);
    let on_block = select(within, vec2(across, fract(down)), is_wall);

    // What is finer than a pixel fades out, by distance and not by level, so that levels look alike.
    let flat_normal = face_normal(kind);
    let pixel = length(face.relative) * frame.pixel_angle;
    let close = saturate(1.25 - pixel * 9.0);
    let distant = saturate(pixel * 1.6 - 0.15);

    // The lowest byte is the biome above the layer.
    let paint = palette.paints[cell.x & 255u];
    let tint = i32((cell.x >> 8u) & 255u);
    let block = tint + 256 * select(0, i32(down), is_wall);
    let to_edge = min(min(on_block.x, 1.0 - on_block.x), min(on_block.y, 1.0 - on_block.y));
    let edge = saturate(1.0 - to_edge / max(0.03, pixel));
    let own_tone = random(vec3(block, 0, 0));
    var grain = vec3(1.0 + own_tone * (0.16 - 0.1 * distant) - edge * 0.17 * close);
    // The share of the sides' colour. The top's hangs over the edge in a ragged fringe.
    var side = f32(is_wall || kind == DOWN);
    if QUALITY == 0u {
        let texel = vec2i(on_block * 8.0);
        let fringe = 0.25 + 0.125 * f32((bitcast<u32>((tint * 37 + texel.x * 91) * (texel.x + 5)) >> 4u) & 1u);
        side *= f32(down > fringe || kind == DOWN);
        grain += random(vec3(block, texel + 1)) * saturate(1.0 - pixel * 14.0) * 0.17 * close;
    } else {
        // Under the top block, a wall repeats its lower half, which has no fringe.
        let is_deep = is_wall && down > 1.0;
        let on_face = vec2(on_block.x, select(on_block.y, 0.5 + fract(on_block.y * 2.0) * 0.5, is_deep));
        let texel = face_texel(material_of(paint), !is_wall, on_face, u32(own_tone * 4096.0 + 2048.0), pixel);
        side *= select(1.0 - texel.a, 1.0, is_deep || kind == DOWN);
        grain *= texel.rgb * 2.0;
    }
    var albedo = mix(unpack_color(paint.x), unpack_color(paint.y), side * (1.0 - 0.8 * distant)) * grain;
    if TEXTURED {
        // A side colour of its own stays, under the fringe.
        let is_plain_side = side > 0.5 && (paint.x ^ paint.y) << 8u != 0u;
        albedo = select(albedo, textured(paint, on_block, pixel), texture_of(paint) != 0u && !is_plain_side);
    }

    let nearby = select(top_openness(cell.y, within), wall_openness(cell.y, kind, across, down), is_wall);
    let slope = vec2f(bitcast<vec2i>(vec2(cell.x << 8u, cell.x)) >> vec2(24u)) * (-1.0 / 32.0);
    let hillside = normalize(vec3(slope.x, 1.0, slope.y));
    let normal = normalize(mix(flat_normal, hillside, select(0.15 + 0.6 * distant, 0.0, kind == DOWN)));
    if DEBUG {
        let wire = min(face.corner, 1.0 - face.corner) / fwidth(face.corner);
        albedo = select(albedo, level_color(level), frame.debug == DEBUG_LEVELS);
        albedo = select(albedo, level_color(sample_layer(cell.x)), frame.debug == DEBUG_LAYERS);
        albedo *= select(1.0, saturate(min(wire.x, wire.y)), frame.debug == DEBUG_WIREFRAME);
    }
    var solid = matte(albedo, normal, mix(nearby, 0.92, distant * 0.7));
    // Shadows are looked up above the step, so that a far hillside is not striped by its own terraces.
    solid.shadow_offset.x = step * distant * 1.5;
    return solid;
}

@fragment
fn fragment(face: Face) -> @location(0) vec4f {
    return drawn_solid(solid_of(face), face.relative);
}

@fragment
fn record(face: Face) -> @location(0) vec4u {
    return record_solid(solid_of(face));
}
