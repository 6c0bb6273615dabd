// A smooth chunk's tile: its normals, its share of the sky and its layers, baked finer than its triangles.
//
// It has three pictures. The first holds the normal's x and z, the sky and the temperature. The others hold how far
// inside each of seven layers' limits the ground lies, and the moisture.

import package::shared::frame::clamping;
import package::shared::looks::paints;
import package::shared::terrain::{SLOT_BITS, terrain};

// A soft border between layers is 1 wide. A byte spans this many of them, with the border's middle at 128.
const FIT_RANGE: f32 = 12.0f;

@group(1) @binding(11) var tiles: texture_2d_array<f32>;

struct Texel {
    shape: vec4f,
    early_fits: vec4f,
    late_fits: vec4f,
}

// `place` runs from 0 to 1 across the chunk.
fn tile_texel(slot: u32, place: vec2f) -> Texel {
    let row = floor((f32(slot) + 0.5) / f32(terrain.tiles_across));
    let corner = vec2(f32(slot) - row * f32(terrain.tiles_across), row) * (terrain.tile_cells + 1.0);
    // In 256ths of a texel, so that the sum is exact in any slot.
    let uv = (corner + floor(place * terrain.tile_cells * 256.0 + 128.5) * (1.0 / 256.0)) * terrain.atlas_texel;
    return Texel(
        textureSampleLevel(tiles, clamping, uv, 0, 0.0),
        textureSampleLevel(tiles, clamping, uv, 1, 0.0),
        textureSampleLevel(tiles, clamping, uv, 2, 0.0),
    );
}

// The same, slid to the parent's as the triangles are. `parent` is as a `Draw` has it.
fn morphed_texel(slot: u32, parent: u32, place: vec2f, morph: f32) -> Texel {
    let own = tile_texel(slot, place);
    let quarter = vec2f(vec2(parent >> SLOT_BITS, parent >> (SLOT_BITS + 1u)) & vec2(1u));
    let within = select(place, (place + quarter) * 0.5, parent >> (SLOT_BITS + 2u) != 0u);
    let coarse = tile_texel(parent & ((1u << SLOT_BITS) - 1u), within);
    return Texel(
        mix(own.shape, coarse.shape, morph),
        mix(own.early_fits, coarse.early_fits, morph),
        mix(own.late_fits, coarse.late_fits, morph),
    );
}

// The bytes hold the roots of x and z, which leaves gentle slopes more steps.
fn texel_normal(texel: Texel) -> vec3f {
    let roots = (texel.shape.xy - 128.0 / 255.0) * (255.0 / 127.0);
    let level = roots * abs(roots);
    return normalize(vec3(level.x, sqrt(max(1.0 - dot(level, level), 0.004)), level.y));
}

// The two layers that show at a point, and the first one's share.
struct Painting {
    layers: vec2u,
    share: f32,
}

fn fit_bits(early: vec4f, late: vec4f, least: f32) -> u32 {
    let bits = select(vec4(0u), vec4(1u, 2u, 4u, 8u), early > vec4(least))
        | select(vec4(0u), vec4(16u, 32u, 64u, 0u), late > vec4(least));
    return bits.x | bits.y | bits.z | bits.w;
}

// Where `hollow` is positive the earlier layers reach further, by that many borders. A border is `width` wide.
fn painting(texel: Texel, hollow: f32, width: f32) -> Painting {
    let middle = 128.0 / 255.0 - hollow / FIT_RANGE;
    let half = 0.5 * width / FIT_RANGE;
    let first = firstTrailingBit(fit_bits(texel.early_fits, texel.late_fits, middle - half) | 128u);
    let second = firstTrailingBit((fit_bits(texel.early_fits, texel.late_fits, middle) & (~1u << (first & 31u)))
        | 128u);
    let fits = select(texel.early_fits, vec4(texel.late_fits.xyz, 1.0), first >= 4u);
    let pair = select(fits.xy, fits.zw, (first & 2u) != 0u);
    let fit = select(pair.x, pair.y, (first & 1u) != 0u);
    return Painting(vec2(first, second), saturate(0.5 + (fit - middle) / (2.0 * half)));
}

// `nudge` moves the climate by up to a texel of the paints, which hides their steps.
fn paint_at(texel: Texel, layer: u32, nudge: vec2f) -> vec4u {
    let place = clamp(
        vec2(texel.shape.w, texel.late_fits.w) * terrain.last_paint + 0.5 + nudge, vec2(0.0), vec2(terrain.last_paint),
    );
    return textureLoad(paints, vec2i(place), layer, 0);
}
