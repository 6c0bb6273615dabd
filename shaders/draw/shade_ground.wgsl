// Shades the recorded smooth ground, from its tiles and the materials.

import package::shared::materials::{DEBUG, detailed_ground};
import package::shared::screen::{pixel_of, store_shaded};
import package::shared::smooth_pixel::{debug_albedo, facing_out};
import package::shared::squares::SQUARE;
import package::shared::surface::{KIND_GROUND, lit_solid, unpack_halves};
import package::shared::terrain::SLOT_BITS;
import package::shared::tiles::{morphed_texel, texel_normal};

@compute @workgroup_size(SQUARE, SQUARE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) within: vec3u) {
    let pixel = pixel_of(KIND_GROUND, group, within);
    // As `smooth_terrain.wgsl` recorded them.
    let words = pixel.words;
    let morph_and_wire = unpack_halves(words.w);
    let own = morphed_texel(words.x & ((1u << SLOT_BITS) - 1u), words.z, unpack_halves(words.y), morph_and_wire.x);
    let texel = facing_out(own, (words.x >> SLOT_BITS) & 7u);
    var solid = detailed_ground(texel, pixel.relative);
    if DEBUG {
        solid.albedo = debug_albedo(solid.albedo, (words.x >> (SLOT_BITS + 3u)) & 31u, morph_and_wire.y);
    }
    store_shaded(pixel, lit_solid(solid, texel_normal(texel), pixel.relative));
}
