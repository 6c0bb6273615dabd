// Turns a chunk's heights into merged faces, or into one box a column, and notes each cell's surroundings
// for shading. A thread sweeps one row into bit masks; the masks then say where faces start and how far they run.

import package::shared::chunk::{BOX, CHUNK_CELLS, ChunkHeader, ChunkJob, ChunkReport, DOWN, EAST, EMPTY, Ground, Item, MAX_FACES, NORTH, PATCHES_ACROSS, PATCH_CELLS, SHAPE_CUBES, SHAPE_FACES, SOUTH, UP, WEST, column_top, has_mark, pack_item, sample_index, step_bits};
import package::shared::perlin::hash;
import package::shared::sample::{HOLE, TUNNEL_BELOW, fixed_height, sample_layer, sample_value};

const_assert MAX_FACES < 0x10000u;

// The top of a column that is left out for a tunnel's mouth: so high that no wall faces it.
const OPEN: i32 = 0x7fffi;

override SHAPE: u32;

@group(0) @binding(0) var<uniform> ground: Ground;
@group(0) @binding(1) var<storage> jobs: array<ChunkJob>;
@group(0) @binding(2) var<storage> samples: array<u32>;
// For each cell: its layer, a random tint and its two slopes, a byte each; then its eight neighbours' tops less its own, clockwise from the east.
@group(0) @binding(3) var<storage, read_write> cells: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> items: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> headers: array<ChunkHeader>;
@group(0) @binding(6) var<storage, read_write> reports: array<ChunkReport>;

// For each kind of face and each row, the cells whose face continues that of the row before.
var<workgroup> continued: array<array<u32, CHUNK_CELLS>, 6>;
// For each cell, and one more to the east: its top and that to the west, then those to the north and south.
var<workgroup> swept: array<array<vec2u, CHUNK_CELLS + 1u>, CHUNK_CELLS>;
// Each row's count of each kind of face, two to a word.
var<workgroup> counts: array<vec3u, CHUNK_CELLS>;
var<workgroup> row_reports: array<vec3i, CHUNK_CELLS>;
var<workgroup> row_floors: array<array<i32, PATCHES_ACROSS>, CHUNK_CELLS>;

fn top_of(job: ChunkJob, cell: vec2i, word: u32) -> i32 {
    let top = select(column_top(ground, word, job.level), OPEN, has_mark(ground, word, HOLE));
    return select(EMPTY, top, all(cell >= job.inside.xy) && all(cell < job.inside.zw));
}

// A cell with its northern and southern neighbours.
struct Strip {
    tops: vec3i,
    words: vec3u,
}

fn load_strip(job: ChunkJob, cell: vec2i) -> Strip {
    let north = cell - vec2(0, 1);
    let south = cell + vec2(0, 1);
    let words = vec3(samples[sample_index(job.slot, north)], samples[sample_index(job.slot, cell)], samples[sample_index(job.slot, south)]);
    return Strip(vec3(top_of(job, north, words.x), top_of(job, cell, words.y), top_of(job, south, words.z)), words);
}

// Metres per metre between two samples two cells apart, Q5, in one byte.
fn slope_byte(before: u32, after: u32, level: u32) -> u32 {
    let rise = fixed_height(ground.scale, sample_value(after)) - fixed_height(ground.scale, sample_value(before));
    return bitcast<u32>(clamp(rise >> (min(ground.scale.bits + level - 4u, 31u)), -127, 127)) & 0xffu;
}

fn describe_cell(west: Strip, here: Strip, east: Strip, level: u32, place: vec2u) -> vec2u {
    let tint = (hash(place.xxxx, place.yyyy).x >> 24u) << 8u;
    let slopes = (slope_byte(west.words.y, east.words.y, level) << 16u) | (slope_byte(here.words.x, here.words.z, level) << 24u);
    let bits = vec4(step_bits(ground, level) & 31u);
    let sides = clamp((vec4(east.tops.y, here.tops.z, west.tops.y, here.tops.x) - here.tops.y) >> bits, vec4(-8), vec4(7));
    let corners = clamp((vec4(east.tops.z, west.tops.z, west.tops.x, east.tops.x) - here.tops.y) >> bits, vec4(-8), vec4(7));
    let pairs = bitcast<vec4u>((sides + 8) | ((corners + 8) << vec4(4u))) << vec4(0u, 8u, 16u, 24u);
    return vec2(sample_layer(here.words.y) | tint | slopes, select(0u, pairs.x | pairs.y | pairs.z | pairs.w, ground.flush != 0u));
}

// The runs of equal cells in a row. A run that repeats the one to its north continues that face.
struct Runs {
    starts: u32,
    ends: u32,
    repeats: u32,
    // The bit at which the current run began, or 0 once it differs from the north.
    candidate: u32,
}

fn extend_runs(runs: Runs, bit: u32, row: vec3i, north: vec3i) -> Runs {
    let starts = bit == 1u || row.x != row.y;
    let ends = bit == 0x80000000u || row.z != row.y;
    let begun = select(runs.candidate, select(0u, bit, bit == 1u || north.x != north.y), starts);
    let candidate = select(0u, begun, north.y == row.y);
    let repeats = select(0u, candidate, ends && (bit == 0x80000000u || north.z != north.y));
    return Runs(runs.starts | select(0u, bit, starts), runs.ends | select(0u, bit, ends), runs.repeats | repeats, candidate);
}

fn pack_tops(west: Strip, here: Strip) -> vec2u {
    return (bitcast<vec2u>(here.tops.yx) & vec2(0xffffu)) | (bitcast<vec2u>(vec2(west.tops.y, here.tops.z)) << vec2(16u));
}

// A cell's top, and the top that its wall of this kind faces.
fn tops_across(row: u32, x: u32, kind: u32) -> vec2i {
    let words = swept[row][x + u32(kind == EAST)];
    let low = bitcast<vec2i>(words << vec2(16u)) >> vec2(16u);
    let high = bitcast<vec2i>(words) >> vec2(16u);
    let faced = select(select(high.x, high.y, kind == SOUTH), low.y, kind == NORTH);
    return select(vec2(low.x, faced), vec2(high.x, low.x), kind == EAST);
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
    return 1u + dot((counts.low >> vec4(x & 31u)) & vec4(1u), vec4(1u, 2u, 4u, 8u)) + ((counts.sixteens >> (x & 31u)) & 1u) * 16u;
}

@compute @workgroup_size(CHUNK_CELLS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) row: u32) {
    let job = jobs[group.x];
    let z = i32(row);
    let step = step_bits(ground, job.level) & 31u;
    let thickness = 1i << (job.level & 31u);
    var tops: Runs;
    var bottoms: Runs;
    var solid = 0u;
    var walls = vec4(0u);
    var joined = vec4(0u);
    var report = vec3(0x7fff, EMPTY, 0);
    var floor = 0;

    var west = load_strip(job, vec2(-1, z));
    var here = load_strip(job, vec2(0, z));
    for (var x = 0u; x < CHUNK_CELLS; x++) {
        let east = load_strip(job, vec2(i32(x) + 1, z));
        let bit = 1u << (x & 31u);
        let top = here.tops.y;
        let is_solid = top != EMPTY && top != OPEN;
        cells[(job.slot * CHUNK_CELLS + row) * CHUNK_CELLS + x] = describe_cell(west, here, east, job.level, bitcast<vec2u>(job.place) * CHUNK_CELLS + vec2(x, row));

        let line = vec3(west.tops.y, top, east.tops.y);
        let line_north = vec3(west.tops.x, here.tops.x, east.tops.x);
        tops = extend_runs(tops, bit, line, line_north);
        bottoms = extend_runs(bottoms, bit, vec3i(line != vec3(EMPTY)), vec3i(line_north != vec3(EMPTY)));
        solid |= select(0u, bit, is_solid);
        // A wall joins the one before it, to the north or the west, if both have the same top and foot.
        let facing = vec4(east.tops.y, here.tops.z, west.tops.y, here.tops.x);
        let facing_before = vec4(east.tops.x, west.tops.z, west.tops.x, west.tops.x);
        let same_top = vec2(row > 0u && here.tops.x == top, x > 0u && west.tops.y == top).xyxy;
        let has_wall = (facing < vec4(top)) & vec4(is_solid);
        walls |= select(vec4(0u), vec4(bit), has_wall);
        joined |= select(vec4(0u), vec4(bit), has_wall & same_top & (facing == facing_before));

        let lowest_seen = max(min(min(min(facing.x, facing.y), min(facing.z, facing.w)), top), ground.depth);
        let low = select(top - thickness - 1, select(ground.depth, lowest_seen, ground.flush != 0u), ground.filled != 0u);
        let cubes = select(1, (top - ground.depth + (1i << step) - 1) >> step, ground.filled != 0u);
        report = select(report, vec3(min(report.x, low), max(report.y, top), report.z + cubes), is_solid);
        let solid_to = select(top, EMPTY, has_mark(ground, here.words.y, HOLE | TUNNEL_BELOW));
        floor = select(min(floor, solid_to), solid_to, x % PATCH_CELLS == 0u);
        row_floors[row][x / PATCH_CELLS] = floor;
        swept[row][x] = pack_tops(west, here);
        west = here;
        here = east;
    }
    swept[row][CHUNK_CELLS] = pack_tops(west, here);

    let repeats = select(vec2(tops.repeats, bottoms.repeats), vec2(0u), row == 0u);
    var starts = array(0u, 0u, 0u, 0u, solid, 0u);
    if SHAPE == SHAPE_FACES {
        let fresh = walls & ~joined;
        starts = array(fresh.x, fresh.y, fresh.z, fresh.w, tops.starts & solid & ~repeats.x, bottoms.starts & solid & ~repeats.y);
    }
    continued[EAST][row] = joined.x;
    continued[WEST][row] = joined.z;
    continued[UP][row] = repeats.x;
    continued[DOWN][row] = repeats.y;
    counts[row] = countOneBits(vec3(starts[0], starts[2], starts[4])) | (countOneBits(vec3(starts[1], starts[3], starts[5])) << vec3(16u));
    row_reports[row] = report;
    workgroupBarrier();

    var before = vec3(0u);
    var total = vec3(0u);
    for (var other = 0u; other < CHUNK_CELLS; other++) {
        before = select(before, total, other == row);
        total += counts[other];
        let theirs = row_reports[other];
        report = select(vec3(min(report.x, theirs.x), max(report.y, theirs.y), report.z + theirs.z), report, other == row);
    }
    for (var i = row; i < PATCHES_ACROSS * PATCHES_ACROSS; i += CHUNK_CELLS) {
        let first = i / PATCHES_ACROSS * PATCH_CELLS;
        let x = i % PATCHES_ACROSS;
        headers[job.slot].spans[i].x = min(min(row_floors[first][x], row_floors[first + 1u][x]), min(row_floors[first + 2u][x], row_floors[first + 3u][x]));
    }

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
        let stops = select(select(tops.ends, bottoms.ends, kind == DOWN), ~(select(joined.y, joined.w, kind == NORTH) >> 1u), along_row);
        var left = starts[kind];
        let row_counts = count_rows(kind, row, select(left, 0u, along_row || SHAPE != SHAPE_FACES));
        while left != 0u {
            let x = firstTrailingBit(left) & 31u;
            left &= left - 1u;
            let across = tops_across(row, x, kind);
            let top = across.x;
            let foot = select(top - thickness - 1, ground.depth, ground.filled != 0u);
            var item = Item(vec2(x, row), BOX, 1u, foot, u32(top - foot), 0u);
            if SHAPE == SHAPE_FACES {
                let cells_along = firstTrailingBit(stops >> x) + 1u;
                let rows = rows_at(row_counts, x);
                let flat = kind >= UP;
                let base = max(select(across.y, top, flat), ground.depth);
                let length = select(rows, cells_along, flat || along_row);
                item = Item(item.cell, kind, length, select(base, ground.depth, kind == DOWN), select(u32(top - base), rows, flat), 0u);
            }
            items[at] = pack_item(item);
            at++;
        }
    }
    if row == 0u {
        reports[group.x] = ChunkReport(report.x, report.y, select(end, u32(report.z), SHAPE == SHAPE_CUBES), 1u);
    }
}
