// Gives finished samples the layers that stamps and strokes have painted.

import package::shared::edits::{HALF_PAINTED, PAINTED_SHIFT, TOP_LAYER_SHIFT};
import package::shared::field::HEIGHT_THREADS;
import package::shared::sample::MAX_LAYERS;

// Places and strides count groups of four samples.
struct RepaintJob {
    size: vec2u,
    first: u32,
    stride: u32,
    // Where its covers start. Their rows follow each other with no gap.
    source: u32,
    padding: u32,
}

@group(0) @binding(0) var<storage> repaint_jobs: array<RepaintJob>;
@group(0) @binding(1) var<storage> covers: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> samples: array<vec4u>;

@compute @workgroup_size(HEIGHT_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    const LAYER = vec4(MAX_LAYERS - 1u);
    let job = repaint_jobs[id.y];
    let across = (job.size.x + 3u) / 4u;
    if id.x / across >= job.size.y {
        return;
    }
    let cover = covers[job.source + id.x];
    let at = job.first + id.x / across * job.stride + id.x % across;
    let is_painted = ((cover >> vec4(PAINTED_SHIFT)) & vec4(255u)) >= vec4(HALF_PAINTED);
    samples[at] = select(samples[at], (samples[at] & ~LAYER) | ((cover >> vec4(TOP_LAYER_SHIFT)) & LAYER), is_painted);
}
