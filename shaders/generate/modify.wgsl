// The modifiers' stage: holds each sample between the limits that the CPU has planned, and sets its marks.

import package::shared::field::{GridJob, HEIGHT_THREADS, JOBS_PER_DISPATCH};
import package::shared::sample::{CLEARED, DUG, MARKS, MAX_LAYERS, pack_samples, sample_values};

override DRAINED: bool;

@group(0) @binding(0) var<uniform> grids: array<GridJob, JOBS_PER_DISPATCH>;
// Each sample's lowest and highest value, and each job's samples in the same room. The lowest carries the marks.
@group(0) @binding(1) var<storage> limits: array<vec4i>;
@group(0) @binding(2) var<storage, read_write> words: array<vec4u>;

@compute @workgroup_size(HEIGHT_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let job = grids[id.y];
    let across = (job.size.x + 3u) / 4u;
    if id.x / across >= job.size.y {
        return;
    }
    let thread = id.y * groups.x * HEIGHT_THREADS + id.x;
    let first_two = limits[thread * 2u];
    let last_two = limits[thread * 2u + 1u];
    let low = vec4(first_two.xz, last_two.xz);
    let high = vec4(first_two.yw, last_two.yw);
    let at = job.first + id.x / across * job.stride + id.x % across;
    let before = sample_values(words[at]);
    let held = min(max(before, low), high);
    var marks = low & vec4(MARKS);
    var layers = words[at] & vec4(MAX_LAYERS - 1u);
    if DRAINED {
        marks |= before & vec4(CLEARED);
        layers = select(vec4(0u), vec4(DUG), (held | vec4(MARKS)) < before);
    }
    words[at] = pack_samples((held & vec4(~MARKS)) | marks, layers);
}
