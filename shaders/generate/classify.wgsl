// The classify stage: chooses layers from the finished ground and its slope. A thread does four samples in a row.

import package::shared::drainage::{NO_WATER, pack_water};
import package::shared::field::{HEIGHT_THREADS, JOBS_PER_DISPATCH, field};
import package::shared::layers::{ALL_FIT, measured_slope, packed_fits};
import package::shared::paint::{BY_SLOPE, paint_border, write_samples};
import package::shared::sample::{DUG, sample_values};

// Places and strides count groups of four samples.
struct ClassifyJob {
    // Where in `finished` the ground to the west, east, north and south of the first sample lies.
    neighbours: vec4u,
    size: vec2u,
    // Where the first sample itself lies, and the row length there; then the same for the output.
    source: u32,
    source_stride: u32,
    first: u32,
    stride: u32,
    // Whether the samples at its edge lack neighbours, as a chunk's do. Others have a margin round them.
    is_bare: u32,
    // The neighbours lie 2^level columns away.
    level: u32,
}

override GRAIN: bool;
// Whether the neighbours lie in four grids of their own. Otherwise they are the next samples.
override APART: bool;
override BY_CHANNELS: bool;
// Whether the samples are a drained chunk's, which is drawn with its water.
override WATERS: bool;

@group(0) @binding(5) var<uniform> classify_jobs: array<ClassifyJob, JOBS_PER_DISPATCH>;
@group(0) @binding(6) var<storage> finished: array<vec4u>;
// The paint that the base stage wrote beside it, for its border noise.
@group(0) @binding(7) var<storage> base_paint: array<vec4u>;
@group(0) @binding(8) var<storage> base_channels: array<vec4u>;
@group(0) @binding(9) var<storage> base_waters: array<vec4u>;
// For each sample: its water, and how far inside each layer's limits its channels lie.
@group(0) @binding(10) var<storage, read_write> waters: array<vec4u>;

@compute @workgroup_size(HEIGHT_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let job = classify_jobs[id.y];
    let across = (job.size.x + 3u) / 4u;
    let place = vec2(id.x % across, id.x / across);
    if place.y >= job.size.y {
        return;
    }
    let offset = place.y * job.source_stride + place.x;
    let value = sample_values(finished[job.source + offset]);
    var slope = vec4(0);
    if BY_SLOPE {
        let at_edge = vec4(place.x == 0u, place.x + 1u == across, place.y == 0u, place.y + 1u == job.size.y);
        let missing = at_edge & vec4(job.is_bare != 0u);
        let at = select(job.neighbours, vec4(job.source), missing) + offset;
        var rise_x: vec4i;
        if APART {
            rise_x = sample_values(finished[at.y]) - sample_values(finished[at.x]);
        } else {
            let outer = sample_values(vec2(finished[at.x].w, finished[at.y].x).xyxy);
            let beside = select(outer.xy, value.xw, missing.xy);
            rise_x = vec4(value.yzw, beside.y) - vec4(beside.x, value.xyz);
        }
        let rise_z = sample_values(finished[at.w]) - sample_values(finished[at.z]);
        slope = measured_slope(field.slope_scale, rise_x >> vec4(job.level & 31u), rise_z >> vec4(job.level & 31u));
    }
    var border = vec4(0);
    if GRAIN {
        border = paint_border(base_paint[job.source + offset]);
    }
    var channels = vec4(0u);
    if BY_CHANNELS {
        channels = base_channels[job.source + offset];
    }
    let at = job.first + place.y * job.stride + place.x;
    write_samples(at, value, border, slope, channels, BY_CHANNELS);
    if WATERS {
        let is_dug = (finished[job.source + offset] & vec4(DUG)) != vec4(0u);
        let water = select(base_waters[job.source + offset], pack_water(vec4(NO_WATER), vec4(0)), is_dug);
        let fits = select(vec4(ALL_FIT), packed_fits(field.layers, channels), BY_CHANNELS);
        waters[at * 2u] = vec4(water.x, fits.x, water.y, fits.y);
        waters[at * 2u + 1u] = vec4(water.z, fits.z, water.w, fits.w);
    }
}
