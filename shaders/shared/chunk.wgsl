// The layout of a terrain chunk: 32 x 32 cells of 2^level columns each, in one slot of each pool buffer.

import package::shared::sample::{HeightScale, LAYER_BITS, fixed_height, whole_metres};

const CHUNK_CELLS: u32 = 32u;
// Samples run from -1 to 34 on each axis: every cell and corner has neighbours, and tiles of four fit.
const SAMPLE_STRIDE: u32 = 36u;
const SAMPLES_PER_SLOT: u32 = SAMPLE_STRIDE * SAMPLE_STRIDE;
// A patch is 4 x 4 cells: the unit of the smooth surface, and of what hides things behind it.
const PATCH_CELLS: u32 = 4u;
const PATCHES_ACROSS: u32 = CHUNK_CELLS / PATCH_CELLS;
const PATCHES: u32 = PATCHES_ACROSS * PATCHES_ACROSS;
const PATCH_CORNERS: u32 = (PATCH_CELLS + 1u) * (PATCH_CELLS + 1u);
const CORNERS_ACROSS: u32 = CHUNK_CELLS + 1u;
// The faces of the worst terrain, so a slot never overflows: each row has 33 tops and bottoms, and each line 33 walls.
const MAX_FACES: u32 = 3u * 33u * 32u;
const MAX_DRAWS: u32 = 1u << 14u;
// The top of a column with no blocks.
const EMPTY: i32 = -0x8000i;

// In blocks, water stands this many metres under its whole level.
const BLOCK_WATER_LIP: f32 = 0.15f;

// What a chunk's items are: merged faces, one box a column, one cube a block, or smooth patches.
const SHAPE_FACES: u32 = 0u;
const SHAPE_COLUMNS: u32 = 1u;
const SHAPE_CUBES: u32 = 2u;
const SHAPE_PATCHES: u32 = 3u;

// An item is a face that looks one of six ways, or a box. The walls go clockwise on the map.
const EAST: u32 = 0u;
const SOUTH: u32 = 1u;
const WEST: u32 = 2u;
const NORTH: u32 = 3u;
const UP: u32 = 4u;
const DOWN: u32 = 5u;
const BOX: u32 = 6u;
// The box round a patch of water in which nothing flows.
const STILL_BOX: u32 = 7u;

// How samples become blocks.
struct Ground {
    scale: HeightScale,
    depth: i32,
    // The lowest top that is above the water.
    shore: i32,
    // Coarse blocks are at most 2^this metres high.
    max_step_bits: u32,
    filled: u32,
    rounded: u32,
    // Whether columns stand flush, and so shade each other.
    flush: u32,
    items_per_slot: u32,
    // The bits of a value that are marks.
    marks: i32,
    // Water above this fixed-point height is a lake or a river.
    sea: i32,
    padding_0: u32,
    padding_1: vec2u,
}

struct ChunkJob {
    // The cells inside the map: from x and z, up to but not including z and w.
    inside: vec4i,
    // The chunk's place in the grid of its level.
    place: vec2i,
    slot: u32,
    parent_slot: u32,
    level: u32,
    // Its place among the jobs.
    number: u32,
    padding: vec2u,
}

const NO_LAKE: i32 = 0x7fffffffi;

struct ChunkHeader {
    // Where the items of each of the six kinds of face end. Boxes count as facing up.
    ends: array<u32, 6>,
    props: u32,
    // Its items of lake and river.
    waters: u32,
    // The lowest top in each patch and, for the smooth surface, the highest.
    spans: array<vec2i, PATCHES>,
    // For the smooth surface: the metre from above which a lake hides each patch, or NO_LAKE.
    lakes: array<i32, PATCHES>,
}

// What the CPU learns of a chunk some frames later. Heights are in metres.
struct ChunkReport {
    low: i32,
    high: i32,
    // The most items that it can put on screen.
    count: u32,
    waters: u32,
    // Never 0 once written, so lost work is noticed.
    done: u32,
}

// Eight bytes when packed. A top or bottom lies at `y` and covers `length` cells along x and `extent` along z.
// A wall or box rises `extent` metres from `y`, and is `length` cells long.
struct Item {
    cell: vec2u,
    kind: u32,
    length: u32,
    y: i32,
    extent: u32,
    // Which drawn chunk it belongs to; 0 until culling fills it in.
    draw: u32,
}

// The first word holds the cell's x and z (5 bits each), the kind (3), the length less one (5) and the draw (14).
// The second holds the extent and y, 16 bits each.
const ITEM_Z_SHIFT: u32 = 5u;
const ITEM_KIND_SHIFT: u32 = 10u;
const ITEM_LENGTH_SHIFT: u32 = 13u;
const ITEM_DRAW_SHIFT: u32 = 18u;
const ITEM_Y_SHIFT: u32 = 16u;

fn pack_item(item: Item) -> vec2u {
    let cell = item.cell.x | (item.cell.y << ITEM_Z_SHIFT);
    let shape = (item.kind << ITEM_KIND_SHIFT) | ((item.length - 1u) << ITEM_LENGTH_SHIFT);
    return vec2(cell | shape | (item.draw << ITEM_DRAW_SHIFT), (bitcast<u32>(item.y) << ITEM_Y_SHIFT) | item.extent);
}

fn unpack_item(words: vec2u) -> Item {
    let cell = vec2(words.x, words.x >> ITEM_Z_SHIFT) & vec2(31u);
    let kind = (words.x >> ITEM_KIND_SHIFT) & 7u;
    let length = ((words.x >> ITEM_LENGTH_SHIFT) & 31u) + 1u;
    let y = bitcast<i32>(words.y) >> ITEM_Y_SHIFT;
    return Item(cell, kind, length, y, words.y & 0xffffu, words.x >> ITEM_DRAW_SHIFT);
}

// The step on the map from a wall's cell to the one that it faces.
fn wall_step(kind: u32) -> vec2i {
    return vec2(i32(kind == EAST) - i32(kind == WEST), i32(kind == SOUTH) - i32(kind == NORTH));
}

fn have_mark(ground: Ground, words: vec4u, mark: i32) -> vec4<bool> {
    return (words & vec4(u32(ground.marks & mark) << LAYER_BITS)) != vec4(0u);
}

fn has_mark(ground: Ground, word: u32, mark: i32) -> bool {
    return have_mark(ground, vec4(word), mark).x;
}

fn sample_index(slot: u32, cell: vec2i) -> u32 {
    return slot * SAMPLES_PER_SLOT + u32((cell.y + 1) * i32(SAMPLE_STRIDE) + cell.x + 1);
}

// Coarse blocks are half as high as wide, up to a limit that keeps distant outlines.
fn step_bits(ground: Ground, level: u32) -> u32 {
    return min(max(level, 1u) - 1u, ground.max_step_bits);
}

fn is_rounded(ground: Ground, level: u32) -> bool {
    return ground.rounded != 0u || level > 0u;
}

// An unfilled column is one cube, which stands on the ground's height.
fn top_over_height(ground: Ground) -> i32 {
    return i32(ground.filled == 0u);
}

// The y of four columns' top faces, from their fixed-point heights. It is rounded up if it has a fraction.
fn column_tops(ground: Ground, heights: vec4i, level: u32) -> vec4i {
    let bits = ground.scale.bits & 31u;
    let ceilings = (heights + (1i << bits) - 1) >> vec4(bits);
    let whole = select(ceilings, whole_metres(ground.scale, heights), is_rounded(ground, level));
    let tops = whole + top_over_height(ground);
    // Steps count from the shore, so land stays land at every level.
    let step = 1i << (step_bits(ground, level) & 31u);
    let stepped = ground.shore + ((tops - ground.shore) & vec4(-step)) + (step >> 1u);
    let filled = select(vec4(EMPTY), max(stepped, vec4(ground.depth + 1)), tops > vec4(ground.depth));
    return select(stepped, filled, ground.filled != 0u);
}

fn column_top(ground: Ground, word: u32, level: u32) -> i32 {
    return column_tops(ground, vec4(fixed_height(ground.scale, word)), level).x;
}

// The same with its fraction, for drawing.
fn exact_column_top(ground: Ground, word: u32, level: u32, metres_per_unit: f32) -> f32 {
    let exact = f32(fixed_height(ground.scale, word)) * metres_per_unit + f32(top_over_height(ground));
    return select(exact, f32(column_top(ground, word, level)), is_rounded(ground, level));
}

// A y that no column with these tops reaches below. An unfilled one is as thick as it is wide.
fn column_feet(ground: Ground, tops: vec4i, level: u32) -> vec4i {
    return select(tops - (1i << (level & 31u)) - 1, vec4(ground.depth), ground.filled != 0u);
}

// A corner of the smooth surface: its own height, then its parent's.
struct Corner {
    // Fixed-point metres. In a world with modifiers, the first's lowest bit opens a hole.
    heights: vec2i,
}

// What drained land adds to a corner, likewise.
struct WaterCorner {
    // As `pack_water` writes it.
    waters: vec2u,
}

// The two corners of the parent chunk that one of a chunk's lies between: along an edge, or the diagonal that splits
// the parent's cell. A root is its own parent.
fn parent_corners(job: ChunkJob, corner: vec2i) -> array<vec2i, 2> {
    let up = u32(job.parent_slot != job.slot);
    let within = corner + (job.place & vec2(i32(up))) * i32(CHUNK_CELLS);
    return array(within >> vec2(up & 31u), (within + i32(up)) >> vec2(up & 31u));
}
