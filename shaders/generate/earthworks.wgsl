// Cuts and fills the ground for a city: clamps each sample between the limits that the CPU has worked out.

import package::shared::field::{HEIGHT_THREADS, JOBS_PER_DISPATCH, Job};
import package::shared::sample::{LAYER_BITS, MARKS, MAX_LAYERS, pack_samples};

// Four samples' lowest and highest values. The lowest bits of `low` carry the marks.
struct FourLimits {
    low: vec4i,
    high: vec4i,
}

@group(0) @binding(0) var<uniform> grids: array<Job, JOBS_PER_DISPATCH>;
// Each job's, one after the other, in the same room.
@group(0) @binding(1) var<storage> limits: array<FourLimits>;
@group(0) @binding(2) var<storage, read_write> words: array<vec4u>;

@compute @workgroup_size(HEIGHT_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let job = grids[id.y];
    let across = (job.size.x + 3u) / 4u;
    if id.x / across < job.size.y {
        let at = job.first + id.x / across * job.stride + id.x % across;
        let own = limits[id.y * groups.x * HEIGHT_THREADS + id.x];
        let value = min(max(bitcast<vec4i>(words[at]) >> vec4(LAYER_BITS), own.low), own.high);
        words[at] = pack_samples((value & vec4(~MARKS)) | (own.low & vec4(MARKS)), words[at] & vec4(MAX_LAYERS - 1u));
    }
}
