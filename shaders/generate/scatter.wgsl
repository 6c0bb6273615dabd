// Stands trees and rocks on a chunk. Every 4 x 4 columns are a site, whose hash picks one column and decides,
// by that column's layer, what grows there. Coarse chunks keep an even subset of the same sites.

import package::shared::chunk::{CHUNK_CELLS, ChunkHeader, ChunkJob, EMPTY, Ground, column_top, has_mark, sample_index};
import package::shared::climate::{MAX_BIOMES, drawn_biome};
import package::shared::edits::{FULL_PLANTS, PLANTED_TREES, cover_plants};
import package::shared::perlin::{HASH_SECOND, hash};
import package::shared::props::{
    CHOICES, CHOICE_CONIFER, CHOICE_ROCK, CHOICE_SHRUB, CHOICE_TREE, MAX_PROP_LEVEL, PROPS_PER_SLOT, Prop, SITE_BITS,
    pack_prop,
};
import package::shared::sample::{CLEARED, MAX_LAYERS, fixed_height, sample_layer, sample_values};

// The broadest clumps are 2^this sites apart. In their middles trees stand this many 256ths as thickly as in the mean.
const CLUMP_BITS: u32 = 5u;
const THICKEST: i32 = 430i;

// What stands on one layer of one biome.
struct Growth {
    // Out of 256: the sites with each, and how much the plants gather.
    trees: u32,
    rocks: u32,
    shrubs: u32,
    clumps: i32,
    // A tree is a conifer if its value (Q14) is above the first plus a random byte times the second.
    conifers_from: i32,
    conifer_step: i32,
    padding: vec2u,
}

struct Scatter {
    growth: array<Growth, MAX_BIOMES * MAX_LAYERS>,
    seed: vec2u,
    // Nothing stands at or below this fixed-point height.
    dry_above: i32,
    padding: u32,
}

override SMOOTH: bool;
override BIOMES: bool;
override COVERS: bool;

@group(0) @binding(0) var<uniform> ground: Ground;
@group(0) @binding(1) var<uniform> scatter: Scatter;
@group(0) @binding(2) var<storage> jobs: array<ChunkJob>;
@group(0) @binding(3) var<storage> samples: array<u32>;
@group(0) @binding(4) var<storage, read_write> props: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> headers: array<ChunkHeader>;
// Both are laid out as the samples are, but by job.
@group(0) @binding(6) var<storage> mixes: array<u32>;
@group(0) @binding(7) var<storage> covers: array<u32>;

var<workgroup> counts: array<u32, CHUNK_CELLS>;

fn height_at(slot: u32, cell: vec2i) -> i32 {
    return fixed_height(ground.scale, samples[sample_index(slot, cell)]);
}

// Value noise, a byte, whose cells are 2^bits sites wide.
fn clump_noise(key: vec2u, bits: u32) -> i32 {
    let cell = key >> vec2(bits & 31u);
    let corners = bitcast<vec4i>(hash(cell.x + vec4(0u, 1u, 0u, 1u), cell.y + vec4(0u, 0u, 1u, 1u)) >> vec4(24u));
    let t = bitcast<vec2i>(key - (cell << vec2(bits & 31u)));
    let rows = (corners.xz << vec2(bits & 31u)) + (corners.yw - corners.xz) * t.x;
    return ((rows.x << (bits & 31u)) + (rows.y - rows.x) * t.y) >> ((2u * bits) & 31u);
}

// A count of sites, raised in a clump and lowered in a clearing. The mean stays about the same.
fn thinned(sites: u32, growth: Growth, clump: i32) -> u32 {
    let thickness = clamp((clump - 88) * 7, 0, THICKEST);
    return (sites * u32(256 + (((thickness - 256) * growth.clumps) >> 8u))) >> 8u;
}

// A prop with no size stands for none.
fn prop_at(job: ChunkJob, site: vec2u, site_bits: u32) -> Prop {
    let first = ((bitcast<vec2u>(job.place) * CHUNK_CELLS) << vec2(job.level & 31u)) + (site << vec2(site_bits & 31u));
    let key = (first >> vec2(SITE_BITS)) + scatter.seed;
    let bits = hash(key.xxxx, key.yyyy).x;
    let more = (bits ^ (bits >> 16u)) * HASH_SECOND;
    let column = (site << vec2(site_bits & 31u)) + (vec2(more >> 30u, more >> 28u) & vec2(3u));
    let cell = vec2i(column >> vec2(job.level & 31u));
    let word = samples[sample_index(job.slot, cell)];
    var biome = 0u;
    if BIOMES {
        biome = drawn_biome(mixes[sample_index(job.number, cell)], (more >> 4u) & 255u);
    }
    let layer = biome * MAX_LAYERS + sample_layer(word);
    let growth = scatter.growth[layer];
    let roll = bits >> 24u;
    let clump = (clump_noise(key, CLUMP_BITS) * 5 + clump_noise(key, CLUMP_BITS - 2u) * 3) >> 3u;
    // The rolls below each of these give it. Shrubs gather where the trees do not.
    var trees = thinned(growth.trees, growth, clump);
    var is_spared = true;
    if COVERS {
        let plants = cover_plants(covers[sample_index(job.number, cell)]);
        trees += u32(max(PLANTED_TREES - i32(trees), 0) * max(plants, 0) / FULL_PLANTS);
        is_spared = ((i32((bits >> 12u) & 255u) * FULL_PLANTS) >> 8u) >= -plants;
    }
    let rocks = trees + growth.rocks;
    let shrubs = rocks + thinned(growth.shrubs, growth, 255 - clump);
    let conifers_from = growth.conifers_from + i32((more >> 20u) & 255u) * growth.conifer_step;
    let is_conifer = (sample_values(vec4(word)).x >> 8u) > conifers_from;

    var height = fixed_height(ground.scale, word);
    var y = column_top(ground, word, job.level);
    var stands = roll < shrubs && y != EMPTY && all(cell >= job.inside.xy) && all(cell < job.inside.zw);
    y *= 16;
    if SMOOTH {
        // The column's place in its cell, Q4.
        let t = vec2i(column << vec2((4u - job.level) & 31u)) & vec2(15);
        let east = height_at(job.slot, cell + vec2(1, 0));
        let south = height_at(job.slot, cell + vec2(0, 1));
        let across = height_at(job.slot, cell + 1);
        // On the cell's two triangles, as drawn.
        let on_south_west = (south - height) * t.y + (across - south) * t.x;
        let on_north_east = (east - height) * t.x + (across - east) * t.y;
        height += select(on_south_west, on_north_east, t.x > t.y) >> 4u;
        y = height >> ((ground.scale.bits - 4u) & 31u);
        stands = roll < shrubs && all(cell < job.inside.zw);
    }
    let choice = select(
        select(CHOICE_SHRUB, CHOICE_ROCK, roll < rocks), select(CHOICE_TREE, CHOICE_CONIFER, is_conifer), roll < trees,
    );
    stands = stands && is_spared && height > scatter.dry_above && !has_mark(ground, word, CLEARED);
    let looks = select(0u, ((more >> 12u) & 255u) | 0x100u, stands);
    return Prop(column, layer * CHOICES + choice, y, looks);
}

@compute @workgroup_size(CHUNK_CELLS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) row: u32) {
    let job = jobs[group.x];
    let site_bits = max(job.level, SITE_BITS);
    let across = select(0u, CHUNK_CELLS >> ((site_bits - job.level) & 31u), job.level <= MAX_PROP_LEVEL);
    var found = 0u;
    for (var x = 0u; x < select(0u, across, row < across); x++) {
        found |= u32(prop_at(job, vec2(x, row), site_bits).looks != 0u) << (x & 31u);
    }
    counts[row] = countOneBits(found);
    workgroupBarrier();
    var at = 0u;
    for (var other = 0u; other < row; other++) {
        at += counts[other];
    }
    while found != 0u {
        props[job.slot * PROPS_PER_SLOT + at] = pack_prop(prop_at(job, vec2(firstTrailingBit(found), row), site_bits));
        found &= found - 1u;
        at++;
    }
    if row == CHUNK_CELLS - 1u {
        headers[job.slot].props = at;
    }
}
