// Turns a chunk's heights into merged faces, or into one box a column, and notes each cell's surroundings
// for shading. A thread sweeps one row into bit masks, four cells at a time; the masks then say where faces
// start and how far they run.

import package::shared::chunk::{
    BOX, CHUNK_CELLS, ChunkHeader, ChunkJob, ChunkReport, DOWN, EAST, EMPTY, Ground, Item, MAX_FACES, NORTH,
    PATCHES_ACROSS, PATCH_CELLS, SHAPE_CUBES, SHAPE_FACES, SOUTH, UP, WEST, column_feet, column_tops, have_mark,
    pack_item, sample_index, step_bits,
};
import package::shared::climate::drawn_biome;
import package::shared::fixed::{greatest, least};
import package::shared::perlin::hash;
import package::shared::sample::{HOLE, LAYER_BITS, MAX_LAYERS, TUNNEL_BELOW, fixed_heights};

const_assert MAX_FACES < 0x10000u && PATCH_CELLS == 4u;

// The top of a column that is left out for a tunnel's mouth: so high that no wall faces it.
const OPEN: i32 = 0x7fffi;

override SHAPE: u32;
override BIOMES: bool;

@group(0) @binding(0) var<uniform> ground: Ground;
@group(0) @binding(1) var<storage> jobs: array<ChunkJob>;
@group(0) @binding(2) var<storage> samples: array<vec4u>;
// Two words for each cell: its layer below its biome, a random tint and its two slopes, a byte each; then its eight
// neighbours'
// tops less its own, clockwise from the east.
@group(0) @binding(3) var<storage, read_write> cells: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> items: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> headers: array<ChunkHeader>;
@group(0) @binding(6) var<storage, read_write> reports: array<ChunkReport>;
// Laid out as the samples are, but by job.
@group(0) @binding(7) var<storage> mixes: array<u32>;

// For each kind of face and each row, the cells whose face continues that of the row before.
var<workgroup> continued: array<array<u32, CHUNK_CELLS>, 6>;
// Each cell's top paired with that to its north, and after those with that to its west. One more row and
// column give the last cells their southern and eastern neighbours.
var<workgroup> pairs: array<array<vec4u, 2u * PATCHES_ACROSS + 1u>, CHUNK_CELLS + 1u>;
// Each row's count of each kind of face, two to a word.
var<workgroup> counts: array<vec3u, CHUNK_CELLS>;
var<workgroup> row_reports: array<vec3i, CHUNK_CELLS>;
var<workgroup> row_floors: array<array<i32, PATCHES_ACROSS>, CHUNK_CELLS>;

// Four columns in a row.
struct Four {
    words: vec4u,
    heights: vec4i,
    tops: vec4i,
}

// Samples start at -1, so an aligned four starts one column west of a patch.
fn load(job: ChunkJob, patch_x: u32, z: i32) -> Four {
    let first = i32(patch_x * PATCH_CELLS) - 1;
    let words = samples[sample_index(job.slot, vec2(first, z)) / 4u];
    let heights = fixed_heights(ground.scale, words);
    let tops = select(column_tops(ground, heights, job.level), vec4(OPEN), have_mark(ground, words, HOLE));
    let x = first + vec4(0, 1, 2, 3);
    let inside = (x >= job.inside.xxxx) & (x < job.inside.zzzz) & vec4(z >= job.inside.y && z < job.inside.w);
    return Four(words, heights, select(vec4(EMPTY), tops, inside));
}

// Four cells, and the same moved one to the west and one to the east.
struct Strip {
    west: Four,
    middle: Four,
    east: Four,
}

fn strip(a: Four, b: Four) -> Strip {
    let middle = Four(vec4(a.words.yzw, b.words.x), vec4(a.heights.yzw, b.heights.x), vec4(a.tops.yzw, b.tops.x));
    let moved_on = Four(vec4(a.words.zw, b.words.xy), vec4(a.heights.zw, b.heights.xy), vec4(a.tops.zw, b.tops.xy));
    return Strip(a, middle, moved_on);
}

// Metres per metre between samples two cells apart, Q5, in one byte.
fn slope_bytes(before: Four, after: Four, level: u32) -> vec4u {
    let slopes = (after.heights - before.heights) >> vec4(min(ground.scale.bits + level - 4u, 31u));
    return bitcast<vec4u>(clamp(slopes, vec4(-127), vec4(127))) & vec4(0xffu);
}

fn step_nibbles(neighbour: Four, own: Four, level: u32, place: u32) -> vec4u {
    let steps = (neighbour.tops - own.tops) >> vec4(step_bits(ground, level) & 31u);
    return bitcast<vec4u>(clamp(steps, vec4(-8), vec4(7)) + 8) << vec4((place * 4u) & 31u);
}

fn describe_cells(job: ChunkJob, first: vec2u, north: Strip, here: Strip, south: Strip) {
    let level = job.level;
    let own = here.middle;
    let place = bitcast<vec2u>(job.place) * CHUNK_CELLS + first;
    let dice = hash(place.x + vec4(0u, 1u, 2u, 3u), place.yyyy);
    let tints = (dice >> vec4(24u)) << vec4(8u);
    var biomes = vec4(0u);
    if BIOMES {
        let at = sample_index(job.number, vec2i(first));
        let die = (dice >> vec4(16u)) & vec4(255u);
        let western = vec2(drawn_biome(mixes[at], die.x), drawn_biome(mixes[at + 1u], die.y));
        biomes = vec4(western, drawn_biome(mixes[at + 2u], die.z), drawn_biome(mixes[at + 3u], die.w));
    }
    let slopes_x = slope_bytes(here.west, here.east, level);
    let slopes_z = slope_bytes(north.middle, south.middle, level);
    let slopes = (slopes_x << vec4(16u)) | (slopes_z << vec4(24u));
    // A byte each: the layer with the biome, the tint, and the slopes along x and z.
    let looks = (own.words & vec4(MAX_LAYERS - 1u)) | (biomes << vec4(LAYER_BITS)) | tints | slopes;
    let steps = step_nibbles(here.east, own, level, 0u) | step_nibbles(south.east, own, level, 1u)
        | step_nibbles(south.middle, own, level, 2u) | step_nibbles(south.west, own, level, 3u)
        | step_nibbles(here.west, own, level, 4u) | step_nibbles(north.west, own, level, 5u)
        | step_nibbles(north.middle, own, level, 6u) | step_nibbles(north.east, own, level, 7u);
    let around = select(vec4(0u), steps, ground.flush != 0u);
    let at = ((job.slot * CHUNK_CELLS + first.y) * CHUNK_CELLS + first.x) / 2u;
    cells[at] = vec4(looks.x, around.x, looks.y, around.y);
    cells[at + 1u] = vec4(looks.z, around.z, looks.w, around.w);
}

fn paired(own: vec4i, before: vec4i) -> vec4u {
    return bitcast<vec4u>((own & vec4(0xffff)) | (before << vec4(16u)));
}

// A cell's top, and the top that its wall of this kind faces.
fn tops_across(cell: vec2u, kind: u32) -> vec2i {
    let at = cell + vec2(u32(kind == EAST), u32(kind == SOUTH));
    let word = pairs[at.y][at.x / 4u + select(0u, PATCHES_ACROSS, kind == EAST || kind == WEST)][at.x % 4u];
    let both = bitcast<vec2i>(vec2(word << 16u, word)) >> vec2(16u);
    return select(both, both.yx, kind <= SOUTH);
}

// A row as masks, with a bit for each cell.
struct Masks {
    // Whether there is a column, here and to the north.
    present: vec2u,
    solid: u32,
    // Whether the top differs from that to the west, here and to the north.
    changes: vec2u,
    as_north: u32,
    // For each direction: whether there is a wall, and whether it has the top and foot of the wall before it.
    walls: vec4u,
    joined: vec4u,
}

fn bits(flags: vec4<bool>) -> u32 {
    let each = select(vec4(0u), vec4(1u, 2u, 4u, 8u), flags);
    return each.x | each.y | each.z | each.w;
}

fn with_cells(masks: Masks, x: u32, north: Strip, here: Strip, south: Strip) -> Masks {
    let top = here.middle.tops;
    let present = vec2(bits(top != vec4(EMPTY)), bits(north.middle.tops != vec4(EMPTY)));
    let solid = present.x & bits(top != vec4(OPEN));
    let changes = vec2(bits(top != here.west.tops), bits(north.middle.tops != north.west.tops));
    let as_north = bits(top == north.middle.tops);
    let walls = vec4(solid) & vec4(
        bits(here.east.tops < top),
        bits(south.middle.tops < top),
        bits(here.west.tops < top),
        bits(north.middle.tops < top),
    );
    let same_foot = vec4(
        bits(here.east.tops == north.east.tops),
        bits(south.middle.tops == south.west.tops),
        bits(here.west.tops == north.west.tops),
        ~changes.y,
    );
    let joined = walls & same_foot & vec2(as_north, ~changes.x).xyxy;
    let shift = x & 31u;
    return Masks(
        masks.present | (present << vec2(shift)),
        masks.solid | (solid << shift),
        masks.changes | (changes << vec2(shift)),
        masks.as_north | (as_north << shift),
        masks.walls | (walls << vec4(shift)),
        masks.joined | (joined << vec4(shift)),
    );
}

// The runs of equal cells in a row, by their first and last cells.
struct Runs {
    starts: u32,
    ends: u32,
    // The starts of those that repeat the run to their north, and so continue its face.
    repeats: u32,
}

// `changes` is for the row and that to its north.
fn runs(changes: vec2u, as_north: u32) -> Runs {
    let starts = changes | vec2(1u);
    let ends = (changes >> vec2(1u)) | vec2(0x80000000u);
    let fits = reverseBits(as_north & (starts.y | ~starts.x) & (ends.y | ~ends.x));
    // A carry sets out from each run's end, and reaches its start only through cells that fit.
    let goal = reverseBits(starts.x);
    let reached = ((fits & ~goal) + (fits & reverseBits(ends.x))) & goal & fits;
    return Runs(starts.x, ends.x, reverseBits(reached));
}

// Adds four cells to a row's lowest and highest point and its count of cubes.
fn reported(report: vec3i, level: u32, north: Strip, here: Strip, south: Strip) -> vec3i {
    let top = here.middle.tops;
    let is_solid = (top != vec4(EMPTY)) & (top != vec4(OPEN));
    let step = step_bits(ground, level) & 31u;
    let depth = vec4(ground.depth);
    let lowest_neighbour = min(min(here.east.tops, here.west.tops), min(north.middle.tops, south.middle.tops));
    let lowest_seen = max(min(lowest_neighbour, top), depth);
    let low = select(column_feet(ground, top, level), lowest_seen, ground.flush != 0u);
    let cubes = select(vec4(1), (top - depth + (1i << step) - 1) >> vec4(step), ground.filled != 0u);
    let lowest = least(select(vec4(OPEN), low, is_solid));
    let highest = greatest(select(vec4(EMPTY), top, is_solid));
    return merged(report, vec3(lowest, highest, i32(dot(vec4u(cubes), vec4u(is_solid)))));
}

fn merged(a: vec3i, b: vec3i) -> vec3i {
    return vec3(min(a.x, b.x), max(a.y, b.y), a.z + b.z);
}

// How many more rows each face of a row covers, as five bit masks, so that all are counted at once.
struct RowCounts {
    low: vec4u,
    sixteens: u32,
}

fn count_rows(kind: u32, row: u32, faces: u32) -> RowCounts {
    var found: RowCounts;
    var going = faces;
    var more = 1u;
    loop {
        going &= select(0u, continued[kind][(row + more) % CHUNK_CELLS], row + more < CHUNK_CELLS);
        let flipped = more ^ (more - 1u);
        found.low ^= select(vec4(0u), vec4(going), (vec4(flipped) & vec4(1u, 2u, 4u, 8u)) != vec4(0u));
        found.sixteens ^= select(0u, going, (flipped & 16u) != 0u);
        continuing {
            more++;
            break if going == 0u;
        }
    }
    return found;
}

fn rows_at(counts: RowCounts, x: u32) -> u32 {
    let under_sixteen = dot((counts.low >> vec4(x & 31u)) & vec4(1u), vec4(1u, 2u, 4u, 8u));
    return 1u + under_sixteen + ((counts.sixteens >> (x & 31u)) & 1u) * 16u;
}

fn sweep(job: ChunkJob, row: u32) -> Masks {
    let z = i32(row);
    var masks: Masks;
    var report = vec3(OPEN, EMPTY, 0);
    var held = array(load(job, 0u, z - 1), load(job, 0u, z), load(job, 0u, z + 1));
    var patch_x = 0u;
    loop {
        let next = array(load(job, patch_x + 1u, z - 1), load(job, patch_x + 1u, z), load(job, patch_x + 1u, z + 1));
        let north = strip(held[0], next[0]);
        let here = strip(held[1], next[1]);
        let south = strip(held[2], next[2]);
        let tops = here.middle.tops;
        describe_cells(job, vec2(patch_x * PATCH_CELLS, row), north, here, south);
        masks = with_cells(masks, patch_x * PATCH_CELLS, north, here, south);
        report = reported(report, job.level, north, here, south);
        let is_hollow = have_mark(ground, here.middle.words, HOLE | TUNNEL_BELOW);
        row_floors[row][patch_x] = least(select(tops, vec4(EMPTY), is_hollow));
        pairs[row][patch_x] = paired(tops, north.middle.tops);
        pairs[row][patch_x + PATCHES_ACROSS] = paired(tops, here.west.tops);
        if row == CHUNK_CELLS - 1u {
            pairs[CHUNK_CELLS][patch_x] = paired(south.middle.tops, tops);
        }
        held = next;
        continuing {
            patch_x++;
            break if patch_x == PATCHES_ACROSS;
        }
    }
    pairs[row][2u * PATCHES_ACROSS] = paired(held[1].tops.yyyy, held[1].tops.xxxx);
    row_reports[row] = report;
    return masks;
}

@compute @workgroup_size(CHUNK_CELLS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) row: u32) {
    let job = jobs[group.x];
    let masks = sweep(job, row);
    // Nothing continues from another chunk.
    let from_north = select(0xffffffffu, 0u, row == 0u);
    let joined = masks.joined & vec2(from_north, ~1u).xyxy;
    let tops = runs(masks.changes, masks.as_north & from_north);
    let bottoms = runs(masks.present ^ (masks.present << vec2(1u)), ~(masks.present.x ^ masks.present.y) & from_north);
    var starts = array(0u, 0u, 0u, 0u, masks.solid, 0u);
    if SHAPE == SHAPE_FACES {
        let fresh = masks.walls & ~joined;
        let fresh_tops = tops.starts & masks.solid & ~tops.repeats;
        let fresh_bottoms = bottoms.starts & masks.solid & ~bottoms.repeats;
        starts = array(fresh.x, fresh.y, fresh.z, fresh.w, fresh_tops, fresh_bottoms);
    }
    continued[EAST][row] = joined.x;
    continued[WEST][row] = joined.z;
    continued[UP][row] = tops.repeats;
    continued[DOWN][row] = bottoms.repeats;
    let odd_counts = countOneBits(vec3(starts[1], starts[3], starts[5]));
    counts[row] = countOneBits(vec3(starts[0], starts[2], starts[4])) | (odd_counts << vec3(16u));
    workgroupBarrier();

    var before = vec3(0u);
    var total = vec3(0u);
    var report = vec3(OPEN, EMPTY, 0);
    for (var other = 0u; other < CHUNK_CELLS; other++) {
        before = select(before, total, other == row);
        total += counts[other];
        report = merged(report, row_reports[other]);
    }
    for (var i = row; i < PATCHES_ACROSS * PATCHES_ACROSS; i += CHUNK_CELLS) {
        let first = i / PATCHES_ACROSS * PATCH_CELLS;
        let x = i % PATCHES_ACROSS;
        let northern = min(row_floors[first][x], row_floors[first + 1u][x]);
        let southern = min(row_floors[first + 2u][x], row_floors[first + 3u][x]);
        headers[job.slot].spans[i].x = min(northern, southern);
    }

    let depth = ground.depth;
    var end = 0u;
    for (var kind = 0u; kind <= DOWN; kind++) {
        let half = (kind % 2u * 16u) & 31u;
        var at = job.slot * ground.items_per_slot + end + ((before[kind / 2u] >> half) & 0xffffu);
        end += (total[kind / 2u] >> half) & 0xffffu;
        if row == 0u {
            headers[job.slot].ends[kind] = end;
        }
        let along_row = kind == SOUTH || kind == NORTH;
        // The cells at which a face that runs along the row stops.
        let wall_stops = ~(select(joined.y, joined.w, kind == NORTH) >> 1u);
        let stops = select(select(tops.ends, bottoms.ends, kind == DOWN), wall_stops, along_row);
        var left = starts[kind];
        let row_counts = count_rows(kind, row, select(left, 0u, along_row || SHAPE != SHAPE_FACES));
        while left != 0u {
            let cell = vec2(firstTrailingBit(left) & 31u, row);
            left &= left - 1u;
            let across = tops_across(cell, kind);
            let top = across.x;
            let foot = column_feet(ground, vec4(top), job.level).x;
            var item = Item(cell, BOX, 1u, foot, u32(top - foot), 0u);
            if SHAPE == SHAPE_FACES {
                let rows = rows_at(row_counts, cell.x);
                let flat = kind >= UP;
                let base = max(select(across.y, top, flat), depth);
                let length = select(rows, firstTrailingBit(stops >> (cell.x & 31u)) + 1u, flat || along_row);
                let extent = select(u32(top - base), rows, flat);
                item = Item(cell, kind, length, select(base, depth, kind == DOWN), extent, 0u);
            }
            items[at] = pack_item(item);
            at++;
        }
    }
    if row == 0u {
        reports[group.x] = ChunkReport(report.x, report.y, select(end, u32(report.z), SHAPE == SHAPE_CUBES), 0u, 1u);
    }
}
