// The drainage stage: turns the base's noise into drained land, in place. A thread makes four columns of a few rows,
// which share the spline's work along x.

import package::shared::drainage::{
    Blend, CELL_BITS, Carving, EVEN_BYTES, Knot, LIST_COUNT_BITS, Land, MOTION_BITS, NO_WATER, PLACE_BITS, REACH,
    Segment, Taps, blended, carved, centred_noise, no_rivers, pack_water, taps, with_segment,
};
import package::shared::field::JOBS_PER_DISPATCH;
import package::shared::sample::{HeightScale, fixed_heights, pack_samples, sample_values};

const DRAIN_THREADS: u32 = 32u;

// Places and strides in the outputs count groups of four samples.
struct DrainJob {
    carving: Carving,
    scale: HeightScale,
    size: vec2u,
    first: u32,
    stride: u32,
    // Where its sheet starts in `knots`, `words` and `segments`, and the knots in a row.
    first_knot: u32,
    first_list: u32,
    first_segment: u32,
    knots_across: u32,
    // Where in `words` its cells start, two words each, and its columns' places, which the rows' follow.
    first_cell: u32,
    first_place: u32,
    rows_per_thread: u32,
    // How far under ground with no water near the water is kept, in fixed-point metres.
    buried: i32,
}

override STRATA: bool;
// Whether the samples are a chunk's, which is drawn with its water.
override WATERS: bool;

@group(0) @binding(0) var<uniform> drain_jobs: array<DrainJob, JOBS_PER_DISPATCH>;
@group(0) @binding(1) var<storage> knots: array<Knot>;
@group(0) @binding(2) var<storage> words: array<i32>;
@group(0) @binding(3) var<storage> segments: array<Segment>;
@group(0) @binding(4) var<storage, read_write> grounds: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> borders: array<vec4i>;
@group(0) @binding(6) var<storage, read_write> channels: array<vec4u>;
@group(0) @binding(7) var<storage, read_write> waters: array<vec4u>;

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
        vec4(a.roughness, b.roughness, c.roughness, d.roughness),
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

@compute @workgroup_size(DRAIN_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let job = drain_jobs[id.y];
    let across = (job.size.x + 3u) / 4u;
    let column = id.x % across;
    var row = id.x / across * job.rows_per_thread;
    let end = min(row + job.rows_per_thread, job.size.y);
    if row >= end {
        return;
    }
    let x = four_words(job.first_place + column * 4u + vec4(0u, 1u, 2u, 3u));
    let along_x = taps(x);
    let first_row = job.first_place + across * 4u;
    var z = words[first_row + row];
    loop {
        let cell_row = z >> PLACE_BITS;
        let cell = bitcast<vec4u>(x >> vec4(PLACE_BITS)) + u32(cell_row) * job.knots_across;
        let at = job.first_knot + cell;
        let north = line(at - job.knots_across, along_x);
        let own = line(at, along_x);
        let south = line(at + job.knots_across, along_x);
        let beyond = line(at + 2u * job.knots_across, along_x);
        let still = four_words(job.first_cell + cell * 2u);
        let lists = bitcast<vec4u>(four_words(job.first_cell + cell * 2u + 1u));
        // The four cells' lists as one, in which a cell that repeats the one before is left out.
        let is_new = vec4(true, cell.yzw != cell.xyz);
        let counts = select(vec4(0u), lists & vec4((1u << LIST_COUNT_BITS) - 1u), is_new);
        let before = vec4(0u, counts.x, counts.x + counts.y, counts.x + counts.y + counts.z);
        let starts = job.first_list + (lists >> vec4(LIST_COUNT_BITS)) - before;
        let count = before.w + counts.w;
        loop {
            let offset = row * job.stride + column;
            let noise = centred_noise(sample_values(grounds[job.first + offset]));
            let wobble = (noise * job.carving.wobble) >> vec4(15u);
            var rivers = no_rivers();
            for (var turn = 0u; turn < count; turn++) {
                let early = select(starts.x, starts.y, turn >= before.y);
                let start = select(early, select(starts.z, starts.w, turn >= before.w), turn >= before.z);
                let segment = segments[job.first_segment + u32(words[start + turn])];
                let east = x >> vec4(PLACE_BITS - CELL_BITS);
                rivers = with_segment(rivers, job.carving, segment, east, z >> (PLACE_BITS - CELL_BITS), wobble);
            }
            let spline = blended(north, own, south, beyond, taps(vec4(z)));
            let land = carved(job.carving, spline, still, rivers, noise, STRATA);
            grounds[job.first + offset] = pack_samples(land.value, vec4(0u));
            borders[job.first + offset] = (noise * job.carving.border) >> vec4(15u);
            channels[job.first + offset] = land.channels;
            if WATERS {
                waters[job.first + offset] = water_words(job, land, still);
            }
            continuing {
                row++;
                z = words[first_row + row];
                break if row >= end || (z >> PLACE_BITS) != cell_row;
            }
        }
        continuing {
            break if row >= end;
        }
    }
}
