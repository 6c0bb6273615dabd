// The edits' stage: shifts the ground, and the water on it. Its twin is `Stages::edit` in `src/stages/run.rs`.

import package::shared::drainage::{MOTION_BITS, NO_WATER, pack_water};
import package::shared::edits::{REMADE, TAKEN_BITS};
import package::shared::field::HEIGHT_THREADS;
import package::shared::fixed::mul_high;
import package::shared::sample::{CLEARED, HeightScale, fixed_heights, pack_samples, sample_values};

// The channels of land that no water has shaped.
const NO_RUNOFF: u32 = 0x80000000u;

// Places and strides count groups of four samples.
struct EditJob {
    scale: HeightScale,
    size: vec2u,
    // Where its ground starts, and the row length there.
    first: u32,
    stride: u32,
    // Where its edits start. Their rows follow each other with no gap.
    source: u32,
    // How far under dry ground the water is kept, in fixed-point metres.
    buried: i32,
    padding: vec2u,
}

// What is done to four samples.
struct Edit {
    taken: vec4i,
    added: vec4i,
    // The level of a stamped lake, or NO_WATER.
    lake: vec4i,
}

override DRAINED: bool;
// Whether the samples are a chunk's, which is drawn with its lakes and rivers.
override WATERS: bool;

@group(0) @binding(0) var<storage> edit_jobs: array<EditJob>;
@group(0) @binding(1) var<storage> edits: array<Edit>;
@group(0) @binding(2) var<storage, read_write> grounds: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> channels: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> waters: array<vec4u>;

// value x (1 - taken) + added.
fn shifted(edit: Edit, value: vec4i) -> vec4i {
    return value - mul_high(value << vec4(32u - TAKEN_BITS), edit.taken) + edit.added;
}

fn heights(job: EditJob, value: vec4i) -> vec4i {
    return fixed_heights(job.scale, pack_samples(value, vec4(0u)));
}

fn edited_waters(job: EditJob, edit: Edit, at: u32, before: vec4i, after: vec4i) -> vec4u {
    const HIGHEST = (1i << (31u - MOTION_BITS)) - 1i;
    let ground = heights(job, after);
    var water = ground - job.buried;
    var motion = vec4(0);
    if DRAINED {
        // It sinks with the ground, and never rises.
        let own = bitcast<vec4i>(waters[at]) >> vec4(MOTION_BITS);
        let depth = own - heights(job, before);
        // Up to 16 less, so that rounding leaves no film on ground that is all replaced.
        let kept = depth - mul_high(depth << vec4(32u - TAKEN_BITS), edit.taken) - (edit.taken >> vec4(TAKEN_BITS - 4u));
        water = min(own, ground + min(depth, kept));
        motion = bitcast<vec4i>(waters[at] & vec4((1u << MOTION_BITS) - 1u));
    }
    let is_lake = edit.lake != vec4(NO_WATER);
    water = select(water, heights(job, edit.lake), is_lake);
    return pack_water(min(water, vec4(HIGHEST)), select(motion, vec4(0), is_lake));
}

@compute @workgroup_size(HEIGHT_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let job = edit_jobs[id.y];
    let across = (job.size.x + 3u) / 4u;
    if id.x / across >= job.size.y {
        return;
    }
    let edit = edits[job.source + id.x];
    let at = job.first + id.x / across * job.stride + id.x % across;
    let before = sample_values(grounds[at]);
    var after = shifted(edit, before);
    if DRAINED {
        let is_remade = edit.taken > vec4(REMADE);
        after = (after & vec4(~CLEARED)) | select(before & vec4(CLEARED), vec4(0), is_remade);
        channels[at] = select(channels[at], vec4(NO_RUNOFF), is_remade);
    }
    if WATERS {
        waters[at] = edited_waters(job, edit, at, before, after);
    }
    grounds[at] = pack_samples(after, vec4(0u));
}
