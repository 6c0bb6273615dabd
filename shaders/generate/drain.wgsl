// The drainage stage: turns the base's noise into drained land, in place. A thread makes a strip: four columns of some rows
// in one row of cells, which share the spline's work along x. Strips with no water near have a kernel of their own.

import package::shared::drainage::{
    Blend, Carving, EVEN_BYTES, Knot, LIST_COUNT_BITS, Land, MOTION_BITS, NO_WATER, PLACE_BITS, REACH,
    Rivers, Segment, Taps, blended, carved, centred_noise, no_rivers, pack_water, taps, with_segment,
};
import package::shared::field::{FieldConstants, JOBS_PER_DISPATCH};
import package::shared::layers::{Judged, packed_mismatches, ragged_value};
import package::shared::sample::{HeightScale, fixed_heights, made_whole, pack_samples, sample_values};

const DRAIN_THREADS: u32 = 32u;
// A strip is a word: its group of columns, its first row, and its count of rows, this many bits apart.
const STRIP_BITS: u32 = 12u;

// Places and strides in the outputs count groups of four samples.
struct DrainJob {
    carving: Carving,
    scale: HeightScale,
    first: u32,
    stride: u32,
    padding: vec2u,
    // Where its sheet starts in `knots`, `words` and `segments`, and the knots in a row.
    first_knot: u32,
    first_list: u32,
    first_segment: u32,
    knots_across: u32,
    // Where in `words` its cells start, two words each, and its columns' places and its rows'.
    first_cell: u32,
    first_column: u32,
    first_row: u32,
    // How far under ground with no water near the water is kept, in fixed-point metres.
    buried: i32,
    // Where in `words` the dry strips start and end, and then those near water.
    strips: vec4u,
}

override STRATA: bool;
override NEAR_WATER: bool;
// Whether four rows go through each segment together, which repays loading it where the strips are long.
override FOUR_ROWS: bool;
// Whether the samples are a chunk's, which is drawn with its water.
override WATERS: bool;
// Where only the layer is wanted of the border and the channels, this many layers are judged by them here, which saves
// writing and reading both. Otherwise it is 0.
override JUDGED_LAYERS: u32;
override GRAIN: bool;

@group(0) @binding(0) var<uniform> drain_jobs: array<DrainJob, JOBS_PER_DISPATCH>;
@group(0) @binding(1) var<storage> knots: array<Knot>;
@group(0) @binding(2) var<storage> words: array<i32>;
@group(0) @binding(3) var<storage> segments: array<Segment>;
@group(0) @binding(4) var<storage, read_write> grounds: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> borders: array<vec4u>;
@group(0) @binding(6) var<storage, read_write> channels: array<vec4u>;
@group(0) @binding(7) var<storage, read_write> waters: array<vec4u>;
@group(0) @binding(8) var<storage, read_write> mismatches: array<u32>;
@group(0) @binding(9) var<uniform> painted: FieldConstants;

fn four_words(at: vec4u) -> vec4i {
    return vec4(words[at.x], words[at.y], words[at.z], words[at.w]);
}

fn four_knots(at: vec4u) -> Blend {
    let a = knots[at.x];
    let b = knots[at.y];
    let c = knots[at.z];
    let d = knots[at.w];
    let bytes = vec4(a.channels, b.channels, c.channels, d.channels);
    return Blend(
        vec4(a.height, b.height, c.height, d.height),
        vec4(a.shore, b.shore, c.shore, d.shore),
        vec4(a.finish, b.finish, c.finish, d.finish),
        bytes & vec4(EVEN_BYTES),
        (bytes >> vec4(8u)) & vec4(EVEN_BYTES),
    );
}

// The spline along one row of knots. `at` is the second knot of each column.
fn line(at: vec4u, along_x: Taps) -> Blend {
    return blended(four_knots(at - 1u), four_knots(at), four_knots(at + 1u), four_knots(at + 2u), along_x);
}

fn water_words(job: DrainJob, land: Land, still: vec4i) -> vec4u {
    let ground = fixed_heights(job.scale, pack_samples(land.value, vec4(0u)));
    let edge = land.nearest >> vec4(MOTION_BITS);
    let level = select(still, land.level, edge < vec4(REACH));
    let is_known = (edge < vec4(REACH)) | (still != vec4(NO_WATER));
    let height = select(ground - job.buried, fixed_heights(job.scale, pack_samples(level, vec4(0u))), is_known);
    let held = select(min(height, ground - 1), height, edge < vec4(0));
    return pack_water(held, land.nearest & vec4(255));
}

// What four columns share while their rows lie in one row of cells.
struct Cells {
    lines: array<Blend, 4>,
    still: vec4i,
    // The four cells' lists as one: where each part starts in `words` less the turns before it, and those turns.
    starts: vec4u,
    before: vec4u,
    count: u32,
}

fn cells_at(job: DrainJob, x: vec4i, cell_row: i32) -> Cells {
    let cell = bitcast<vec4u>(x >> vec4(PLACE_BITS)) + u32(cell_row) * job.knots_across;
    let at = job.first_knot + cell;
    let along_x = taps(x);
    let lines = array(
        line(at - job.knots_across, along_x),
        line(at, along_x),
        line(at + job.knots_across, along_x),
        line(at + 2u * job.knots_across, along_x),
    );
    if !NEAR_WATER {
        return Cells(lines, vec4(NO_WATER), vec4(0u), vec4(0u), 0u);
    }
    let lists = bitcast<vec4u>(four_words(job.first_cell + cell * 2u + 1u));
    // A cell that repeats the one before is left out.
    let counts = select(vec4(0u), lists & vec4((1u << LIST_COUNT_BITS) - 1u), vec4(true, cell.yzw != cell.xyz));
    let before = vec4(0u, counts.x, counts.x + counts.y, counts.x + counts.y + counts.z);
    let starts = job.first_list + (lists >> vec4(LIST_COUNT_BITS)) - before;
    return Cells(lines, four_words(job.first_cell + cell * 2u), starts, before, before.w + counts.w);
}

fn listed_segment(job: DrainJob, cells: Cells, turn: u32) -> Segment {
    let early = select(cells.starts.x, cells.starts.y, turn >= cells.before.y);
    let start = select(early, select(cells.starts.z, cells.starts.w, turn >= cells.before.w), turn >= cells.before.z);
    return segments[job.first_segment + u32(words[start + turn])];
}

// Four samples in a row, on their way through the segments.
struct Row {
    // In the outputs.
    at: u32,
    z: i32,
    noise: vec4i,
    rivers: Rivers,
}

fn start_row(at: u32, z: i32) -> Row {
    return Row(at, z, centred_noise(sample_values(grounds[at])), no_rivers());
}

fn row_with(row: Row, job: DrainJob, x: vec4i, segment: Segment) -> Row {
    return Row(row.at, row.z, row.noise, with_segment(row.rivers, job.carving, segment, x, row.z, row.noise));
}

fn finish_row(job: DrainJob, cells: Cells, row: Row) {
    let spline = blended(cells.lines[0], cells.lines[1], cells.lines[2], cells.lines[3], taps(vec4(row.z)));
    let land = carved(job.carving, spline, cells.still, row.rivers, row.noise, STRATA);
    grounds[row.at] = made_whole(pack_samples(land.value, vec4(0u)));
    if JUDGED_LAYERS > 0u {
        let ragged = ragged_value(land.value, select(vec4(0), land.border, GRAIN));
        let judged = Judged(ragged, vec4(0), land.channels, vec4(0u), JUDGED_LAYERS, false, true);
        mismatches[row.at] = made_whole(vec4(packed_mismatches(painted.layers, judged))).x;
    } else {
        borders[row.at] = made_whole(bitcast<vec4u>(land.border));
        channels[row.at] = made_whole(land.channels);
    }
    if WATERS {
        waters[row.at] = made_whole(water_words(job, land, cells.still));
    }
}

@compute @workgroup_size(DRAIN_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let job = drain_jobs[id.y];
    let strips = select(job.strips.xy, job.strips.zw, NEAR_WATER);
    if strips.x + id.x >= strips.y {
        return;
    }
    let strip = (vec3(u32(words[strips.x + id.x])) >> vec3(0u, STRIP_BITS, 2u * STRIP_BITS)) & vec3((1u << STRIP_BITS) - 1u);
    let column = strip.x;
    var row = strip.y;
    let end = strip.y + strip.z;
    let x = four_words(job.first_column + column * 4u + vec4(0u, 1u, 2u, 3u));
    let cells = cells_at(job, x, words[job.first_row + row] >> PLACE_BITS);
    loop {
        // Rows past the end repeat the last, and write what it does.
        let rows = min(row + vec4(0u, 1u, 2u, 3u), vec4(end - 1u));
        let z = four_words(job.first_row + rows);
        let at = job.first + rows * job.stride + column;
        var first = start_row(at.x, z.x);
        var second: Row;
        var third: Row;
        var fourth: Row;
        if FOUR_ROWS {
            second = start_row(at.y, z.y);
            third = start_row(at.z, z.z);
            fourth = start_row(at.w, z.w);
        }
        // It must test at its start: SwiftShader spoils the results of lanes that leave early by a test at the end.
        for (var turn = 0u; NEAR_WATER && turn < cells.count; turn++) {
            let segment = listed_segment(job, cells, turn);
            first = row_with(first, job, x, segment);
            if FOUR_ROWS {
                second = row_with(second, job, x, segment);
                third = row_with(third, job, x, segment);
                fourth = row_with(fourth, job, x, segment);
            }
        }
        finish_row(job, cells, first);
        if FOUR_ROWS {
            finish_row(job, cells, second);
            finish_row(job, cells, third);
            finish_row(job, cells, fourth);
        }
        continuing {
            row += select(1u, 4u, FOUR_ROWS);
            break if row >= end;
        }
    }
}
