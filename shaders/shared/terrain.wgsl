// Where a terrain chunk's items lie, for culling and for drawing.

import package::shared::chunk::{BOX, DOWN, EAST, Ground, Item, SHAPE_PATCHES, UP, WEST, wall_step};
import package::shared::light::unpack_color;
import package::shared::sample::{MAX_LAYERS, sample_layer};

override SHAPE: u32;

// An instance draws a batch of items.
const FACES_PER_INSTANCE: u32 = 192u;
const PATCHES_PER_INSTANCE: u32 = 32u;
// A side of a chunk that needs no skirt.
const NO_SKIRT: i32 = 0x7fffi;

// One chunk to draw.
struct Draw {
    // Its north-west corner, in columns from the camera's column. Whole numbers, so that neighbours meet exactly.
    origin: vec2f,
    level: u32,
    slot: u32,
    // For each wall direction, the y that a skirt hangs down to, to close the gap to a chunk of another level.
    skirts: vec4i,
    // From 1 to 0 while a chunk that came late morphs in from its parent.
    lateness: f32,
    // Its parent's slot, below two bits for its own quarter of that, below a bit that a root lacks.
    parent: u32,
    padding: vec2u,
}

const SLOT_BITS: u32 = 14u;

struct Terrain {
    ground: Ground,
    // Each layer's colour under water.
    beds: array<vec4u, MAX_LAYERS>,
    // The edges of a finite map, relative: west, north, east, south.
    map: vec4f,
    // The camera's place within its column, and its height.
    eye: vec3f,
    spacing: f32,
    // One over the tile atlas's size in texels.
    atlas_texel: vec2f,
    // The smooth surface starts to morph at this many cells' distance, and does so at this rate.
    morph_start: f32,
    morph_rate: f32,
    metres_per_unit: f32,
    values_per_metre: f32,
    // A cell is drawn from this many to twice this many of its own widths away.
    detail_distance: f32,
    // The cells along a tile's side, and the tiles in a row of the atlas.
    tile_cells: f32,
    tiles_across: u32,
    // 1 if the layers' borders are ragged, and otherwise 0.
    raggedness: f32,
    // The last texel along a side of the paints.
    last_paint: f32,
    padding: u32,
}

@group(1) @binding(0) var<uniform> terrain: Terrain;
@group(1) @binding(1) var<storage> draws: array<Draw>;

fn bed_color(sample: u32) -> vec3f {
    return unpack_color(terrain.beds[sample_layer(sample)].x);
}

fn cell_size(level: u32) -> f32 {
    return f32(1u << (level & 31u));
}

fn column_position(origin: vec2f, level: u32, cell: vec2f) -> vec2f {
    return (origin + cell * cell_size(level)) * terrain.spacing - terrain.eye.xz;
}

// How far a point of the smooth surface has slid to its parent's.
fn morph_at(relative: vec3f, level: u32) -> f32 {
    let cells_away = length(relative) / (cell_size(level) * terrain.spacing);
    return saturate((cells_away - terrain.morph_start) * terrain.morph_rate);
}

fn within_map(position: vec2f) -> vec2f {
    return min(max(position, terrain.map.xy), terrain.map.zw);
}

// How many cells an item covers along x and z.
fn item_cells(item: Item) -> vec2u {
    let along_z = item.kind == EAST || item.kind == WEST;
    let wall = select(vec2(item.length, 1u), vec2(1u, item.length), along_z);
    return select(wall, vec2(item.length, select(item.extent, item.length, item.kind >= BOX)), item.kind >= UP);
}

struct Box {
    low: vec3f,
    high: vec3f,
}

// The relative box of an item's cells. A face is one side of it.
fn item_box(item: Item, origin: vec2f, level: u32) -> Box {
    var first = column_position(origin, level, vec2f(item.cell));
    var last = column_position(origin, level, vec2f(item.cell + item_cells(item)));
    if SHAPE != SHAPE_PATCHES {
        // A block is centred on its sample.
        first -= 0.5;
        last += 0.5 - terrain.spacing;
    }
    first = within_map(first);
    last = within_map(last);
    let height = select(i32(item.extent), 0, item.kind >= UP && item.kind < BOX);
    let low_corner = vec3(first.x, f32(item.y) - terrain.eye.y, first.y);
    return Box(low_corner, vec3(last.x, f32(item.y + height) - terrain.eye.y, last.y));
}

fn face_normal(kind: u32) -> vec3f {
    let step = vec2f(wall_step(kind));
    return vec3(step.x, f32(kind == UP) - f32(kind == DOWN), step.y);
}

// Along which axes a face's corner lies on its box's far side. The corners go anticlockwise from outside.
fn far_sides(kind: u32, corner: u32) -> vec3<bool> {
    // A nibble for each kind of face.
    return ((vec3(0x6cc06fu, 0x0f6cc6u, 0xc606fcu) >> vec3((kind * 4u + corner) & 31u)) & vec3(1u)) != vec3(0u);
}

// How far to stretch a face in its plane so that it overlaps its neighbours by a sliver of a pixel. Faces of
// different sizes meet mid-edge, and would otherwise leave single pixels open.
// The sliver allows for the coarsest rasteriser, which snaps corners to a sixteenth of a pixel.
fn overlap(relative: vec3f, plane_distance: f32, pixel_angle: f32) -> f32 {
    let distance = length(relative);
    return 0.08 * pixel_angle * distance * min(distance / max(plane_distance, 1e-6), 9.0);
}

// The indirect draw, then how many items it holds.
struct Visible {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
    count: u32,
    // How many items there would be with room for all.
    wanted: u32,
    padding: u32,
}
