// The classify stage: chooses layers from the finished ground and its slope. A thread does four columns of a few rows.

import package::shared::climate::BiomeRules;
import package::shared::drainage::{NO_WATER, pack_water};
import package::shared::field::{HEIGHT_THREADS, JOBS_PER_DISPATCH, field, samples};
import package::shared::layers::{Judged, first_layers, first_layers_left, measured_slope, ragged_value};
import package::shared::paint::{BY_SLOPE, LAYERS, paint_border, write_paint, write_samples};
import package::shared::sample::{DUG, made_whole, pack_samples, sample_values};

const CLASSIFY_ROWS: u32 = 12u;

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
    // The neighbours lie 2^level half columns away.
    level: u32,
    // A bit for each biome that it has.
    biomes: u32,
    padding_0: u32,
    padding_1: vec2u,
}

override GRAIN: bool;
// Whether the neighbours lie in four grids of their own. Otherwise they are the next samples.
override APART: bool;
override BY_CHANNELS: bool;
// Whether the samples are a chunk's, which is drawn with its lakes and rivers.
override WATERS: bool;
// Whether the drainage stage has judged all but the slope.
override PREJUDGED: bool;
// Whether the samples lie in more than one biome. Otherwise `field` has the rules of theirs.
override MIXED: bool;

@group(0) @binding(5) var<uniform> classify_jobs: array<ClassifyJob, JOBS_PER_DISPATCH>;
@group(0) @binding(6) var<storage> finished: array<vec4u>;
// The paint that the base stage wrote beside it, for its border noise.
@group(0) @binding(7) var<storage> base_paint: array<vec4u>;
@group(0) @binding(8) var<storage> base_channels: array<vec4u>;
@group(0) @binding(9) var<storage> base_waters: array<vec4u>;
// For each sample: its water, and its channels.
@group(0) @binding(10) var<storage, read_write> waters: array<vec4u>;
// A byte for each sample: the layers that drainage has ruled out, or where they are mixed, its biome.
@group(0) @binding(11) var<storage> hints: array<u32>;
@group(0) @binding(12) var<uniform> biome_rules: BiomeRules;

// The ground at four samples, and at those to their north and south.
struct Column {
    north: vec4u,
    own: vec4u,
    south: vec4u,
}

// `offset` is the samples' from the job's first. Where there is no neighbour they stand in for it.
fn neighbour(job: ClassifyJob, start: u32, offset: u32, is_at_edge: bool) -> u32 {
    return select(start, job.source, is_at_edge && job.is_bare != 0u) + offset;
}

fn slope_at(job: ClassifyJob, column: Column, offset: u32, at_sides: vec2<bool>) -> vec4i {
    let west = neighbour(job, job.neighbours.x, offset, at_sides.x);
    let east = neighbour(job, job.neighbours.y, offset, at_sides.y);
    var rise_x: vec4i;
    if APART {
        rise_x = sample_values(finished[east]) - sample_values(finished[west]);
    } else {
        let value = sample_values(column.own);
        let outer = sample_values(vec2(finished[west].w, finished[east].x).xyxy);
        let beside = select(outer.xy, value.xw, at_sides & vec2(job.is_bare != 0u));
        rise_x = vec4(value.yzw, beside.y) - vec4(beside.x, value.xyz);
    }
    let rise_z = sample_values(column.south) - sample_values(column.north);
    return measured_slope(
        field.slope_scale, (rise_x * 2) >> vec4(job.level & 31u), (rise_z * 2) >> vec4(job.level & 31u),
    );
}

// Each sample's layer by the rules of its own biome. Every thread of a job takes as many turns.
fn mixed_layers(judged: Judged, biomes: vec4u, present: u32) -> vec4u {
    var layers = vec4(0u);
    var left = present;
    loop {
        let biome = firstTrailingBit(left);
        layers = select(layers, first_layers(biome_rules.layers[biome], judged), biomes == vec4(biome));
        continuing {
            left &= left - 1u;
            break if left == 0u;
        }
    }
    return layers;
}

// `source` is the samples' place in `finished`, and `at` in the output.
fn classify(ground: vec4u, slope: vec4i, source: u32, at: u32, biomes: u32) {
    if PREJUDGED {
        let layers = first_layers_left(field.layers, hints[source], slope, LAYERS, BY_SLOPE);
        samples[at] = made_whole(pack_samples(sample_values(ground), layers));
        return;
    }
    var border = vec4(0);
    if GRAIN {
        border = paint_border(base_paint[source]);
    }
    var channels = vec4(0u);
    if BY_CHANNELS {
        channels = base_channels[source];
    }
    let value = sample_values(ground);
    if MIXED {
        let judged = Judged(ragged_value(value, border), slope, channels, vec4(0u), LAYERS, BY_SLOPE, BY_CHANNELS);
        let own_biomes = (vec4(hints[source]) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
        samples[at] = made_whole(pack_samples(value, mixed_layers(judged, own_biomes, biomes)));
        write_paint(at, border, slope);
    } else {
        write_samples(at, value, border, slope, channels, BY_CHANNELS);
    }
    if WATERS {
        let is_dug = (ground & vec4(DUG)) != vec4(0u);
        let water = select(base_waters[source], pack_water(vec4(NO_WATER), vec4(0)), is_dug);
        waters[at * 2u] = vec4(water.x, channels.x, water.y, channels.y);
        waters[at * 2u + 1u] = vec4(water.z, channels.z, water.w, channels.w);
    }
}

@compute @workgroup_size(HEIGHT_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let job = classify_jobs[id.y];
    let across = (job.size.x + 3u) / 4u;
    let x = id.x % across;
    var row = id.x / across * CLASSIFY_ROWS;
    let end = min(row + CLASSIFY_ROWS, job.size.y);
    if row >= end {
        return;
    }
    // Rows that follow each other hand on what they have read.
    let is_rolling = BY_SLOPE && !APART;
    var offset = row * job.source_stride + x;
    var column: Column;
    if is_rolling {
        column.own = finished[neighbour(job, job.neighbours.z, offset, row == 0u)];
        column.south = finished[job.source + offset];
    }
    loop {
        if is_rolling {
            column = Column(
                column.own, column.south, finished[neighbour(job, job.neighbours.w, offset, row + 1u == job.size.y)],
            );
        } else if BY_SLOPE {
            column = Column(
                finished[job.neighbours.z + offset], finished[job.source + offset], finished[job.neighbours.w + offset],
            );
        } else {
            column.own = finished[job.source + offset];
        }
        var slope = vec4(0);
        if BY_SLOPE {
            slope = slope_at(job, column, offset, vec2(x == 0u, x + 1u == across));
        }
        classify(column.own, slope, job.source + offset, job.first + row * job.stride + x, job.biomes);
        continuing {
            row++;
            offset += job.source_stride;
            break if row >= end;
        }
    }
}
