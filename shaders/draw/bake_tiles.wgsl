// Bakes chunks' tiles, as `shared/tiles.wgsl` reads them, from samples that the stages have made for it.

import package::shared::chunk::{CHUNK_CELLS, SAMPLE_STRIDE, sample_index};
import package::shared::climate::{BiomeRules, nearest_biome, second_biome, second_share};
import package::shared::edits::{NEXT_LAYER_SHIFT, PAINTED_SHIFT, TOP_LAYER_SHIFT, TOP_SHARE_SHIFT};
import package::shared::layers::{
    CHANNEL_BORDER_WIDTH, ChannelLimits, LayerLimits, PAINT_SHIFT, channel_margins, margins,
};
import package::shared::sample::sample_values;
import package::shared::tiles::FIT_RANGE;

const BAKE_THREADS: u32 = 64u;
// The sky is measured on this many of a chunk's ancestors too, which see wider valleys.
const ANCESTORS: u32 = 3u;

struct Baking {
    // The cells along a tile's side, and the samples in a row. They start one before its first.
    cells: u32,
    stride: u32,
    metres_per_value: f32,
    // The least width of a border between slopes.
    slope_border: f32,
}

struct TileJob {
    // The slots of its parent and those before. Past the root, each repeats the one before it.
    ancestors: vec3u,
    slot: u32,
    // The chunk's place in the grid of its level, and its tile's in the atlas.
    place: vec2i,
    corner: vec2u,
    // Where its samples start, and its mixes and covers.
    first: u32,
    first_mix: u32,
    // The width of one of the chunk's own cells, in metres.
    cell: f32,
    padding: u32,
}

override DRAINED: bool;
override BIOMES: bool;
override COVERS: bool;

@group(0) @binding(0) var<uniform> baking: Baking;
@group(0) @binding(1) var<uniform> biome_rules: BiomeRules;
@group(0) @binding(2) var<storage> tile_jobs: array<TileJob>;
@group(0) @binding(3) var<storage> chunk_samples: array<u32>;
@group(0) @binding(4) var<storage> tile_samples: array<u32>;
// As `pack_paint` wrote it.
@group(0) @binding(5) var<storage> tile_paint: array<u32>;
@group(0) @binding(6) var<storage> tile_waters: array<vec2u>;
@group(0) @binding(7) var<storage> mixes: array<u32>;
@group(0) @binding(8) var atlas: texture_storage_2d_array<rgba8unorm, write>;
@group(0) @binding(9) var<storage> covers: array<u32>;

fn heights(words: vec4u, from_value: i32) -> vec4f {
    return vec4f(sample_values(words) - from_value) * baking.metres_per_value;
}

fn row_of_four(at: u32, from_value: i32) -> vec4f {
    return heights(
        vec4(chunk_samples[at], chunk_samples[at + 1u], chunk_samples[at + 2u], chunk_samples[at + 3u]), from_value,
    );
}

// How steeply the ground rises all round a point of a chunk, in the mean, as an ancestor `up` levels above has it.
fn rise_around(job: TileJob, slot: u32, up: u32, place: vec2f, value: i32) -> f32 {
    let chunks = 1u << (up & 31u);
    let at = (vec2f(job.place & vec2(i32(chunks) - 1)) + place) * f32(CHUNK_CELLS) / f32(chunks);
    let cell = floor(at);
    let t = at - cell;
    let first = sample_index(slot, vec2i(cell) - 1);
    let a = row_of_four(first, value);
    let b = row_of_four(first + SAMPLE_STRIDE, value);
    let c = row_of_four(first + 2u * SAMPLE_STRIDE, value);
    let d = row_of_four(first + 3u * SAMPLE_STRIDE, value);
    let middle = mix(b, c, t.y);
    let beside = mix(a, b, t.y).yz + mix(c, d, t.y).yz + middle.xy + middle.zw - 4.0 * middle.yz;
    return mix(beside.x, beside.y, t.x) / (4.0 * job.cell * f32(chunks));
}

// What the layers go by at one texel, and the width of a border for each.
struct Judging {
    value: i32,
    slope: i32,
    channels: u32,
    value_border: f32,
    // The other borders are this many times as wide as the layers have them.
    widening: f32,
}

fn four_fits(limits: LayerLimits, channels: ChannelLimits, judging: Judging) -> vec4f {
    let found = margins(limits, vec4(judging.value), vec4(judging.slope));
    var fits = min(
        vec4f(found.by_value) / judging.value_border, vec4f(found.by_slope) / (baking.slope_border * judging.widening),
    );
    if DRAINED {
        fits = min(
            fits,
            (vec4f(channel_margins(channels, vec4(judging.channels)))
                + 0.5) / (f32(CHANNEL_BORDER_WIDTH) * judging.widening),
        );
    }
    return saturate(fits / FIT_RANGE + 128.0 / 255.0);
}

fn fits_in(biome: u32, judging: Judging) -> mat2x4f {
    let rules = &biome_rules.layers[biome];
    return mat2x4(
        four_fits(rules.limits[0], rules.channels[0], judging), four_fits(rules.limits[1], rules.channels[1], judging),
    );
}

// Lays one layer over the fits: it fits at least as well as its share says, and those before it no better than the rest.
fn overlaid(fits: mat2x4f, layer: u32, share: u32) -> mat2x4f {
    // From -1/2 to 1/2, steeply only at the ends, so that the border is soft.
    let centred = f32(share) / 255.0 - 0.5;
    let fit = centred * (0.25 + 3.0 * centred * centred);
    let early = vec4(0u, 1u, 2u, 3u);
    return mat2x4(overlaid_four(fits[0], early, layer, fit), overlaid_four(fits[1], early + 4u, layer, fit));
}

fn overlaid_four(fits: vec4f, layers: vec4u, layer: u32, fit: f32) -> vec4f {
    let held_back = select(fits, min(fits, vec4(0.5 - fit)), layers < vec4(layer));
    return select(held_back, max(fits, vec4(0.5 + fit)), layers == vec4(layer));
}

@compute @workgroup_size(BAKE_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let job = tile_jobs[id.y];
    let side = baking.cells + 1u;
    let texel = vec2(id.x % side, min(id.x / side, baking.cells));
    let offset = (texel.y + 1u) * baking.stride + texel.x + 1u;
    let at = job.first + offset;
    let value = sample_values(vec4(tile_samples[at])).x;
    let words = vec4(
        tile_samples[at - 1u],
        tile_samples[at + 1u],
        tile_samples[at - baking.stride],
        tile_samples[at + baking.stride],
    );
    let around = heights(words, value);
    let step = job.cell * f32(CHUNK_CELLS) / f32(baking.cells);
    let fall = around.xz - around.yw;
    let normal = normalize(vec3(fall.x, 2.0 * step, fall.y));

    let place = vec2f(texel) / f32(baking.cells);
    var rise = dot(around, vec4(0.25)) / step;
    let later = vec3(job.slot, job.ancestors.xy);
    var up = 0u;
    loop {
        let slot = job.ancestors[up];
        rise += select(rise_around(job, slot, up + 1u, place, value), 0.0, slot == later[up]);
        continuing {
            up++;
            break if up == ANCESTORS;
        }
    }
    // A half is level ground. Crests have more.
    let sky = 0.5 - 0.5 * rise * inverseSqrt(0.12 + rise * rise);

    let paint = tile_paint[at];
    let border = bitcast<i32>(paint << 16u) >> 16u;
    // No border is narrower than a quarter of a texel, or it would show their grid.
    let value_border = max(f32(biome_rules.layers[0].value_border.x), 0.2 * length(fall) / baking.metres_per_value);
    // Slopes and crests change from texel to texel. Noise frays wider borders further, so far patches are not blobs.
    let widening = 1.0 + min(sqrt(step) * 0.3, 1.2);
    var judging = Judging(
        value + (border << PAINT_SHIFT), i32(paint >> 16u) << PAINT_SHIFT, 0u, value_border, widening,
    );
    if DRAINED {
        judging.channels = tile_waters[at].y;
    }
    var climate = 0u;
    if BIOMES {
        climate = mixes[job.first_mix + offset];
    }
    var fits = fits_in(nearest_biome(climate), judging);
    if BIOMES {
        fits += (fits_in(second_biome(climate), judging) - fits) * (f32(second_share(climate)) / 256.0);
    }
    if COVERS {
        let cover = covers[job.first_mix + offset];
        fits = overlaid(fits, (cover >> NEXT_LAYER_SHIFT) & 7u, (cover >> PAINTED_SHIFT) & 255u);
        fits = overlaid(fits, (cover >> TOP_LAYER_SHIFT) & 7u, (cover >> TOP_SHARE_SHIFT) & 255u);
    }
    let point = vec2f(vec2(climate, climate >> 8u) & vec2(255u)) / 255.0;
    let roots = sign(normal.xz) * sqrt(abs(normal.xz)) * (127.0 / 255.0) + 128.0 / 255.0;
    if id.x < side * side {
        textureStore(atlas, job.corner + texel, 0, vec4(roots, sky, point.x));
        textureStore(atlas, job.corner + texel, 1, fits[0]);
        textureStore(atlas, job.corner + texel, 2, vec4(fits[1].xyz, point.y));
    }
}
