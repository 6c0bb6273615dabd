// How the layers look in each biome.

import package::shared::climate::MAX_BIOMES;
import package::shared::frame::repeating;
import package::shared::sample::MAX_LAYERS;

// Whether any layer has a texture of the user's.
override TEXTURED: bool;

// Soil is 0.
const MATERIAL_GRASS: u32 = 1u;
const MATERIAL_SAND: u32 = 2u;
const MATERIAL_SCREE: u32 = 3u;
const MATERIAL_ROCK: u32 = 4u;
const MATERIAL_SNOW: u32 = 5u;
const MATERIALS: u32 = 6u;

// A paint is four words:
// - its colour, below its material (3 bits) and its texture, counted from 1 (5 bits);
// - on blocks the colour of its sides, and on the smooth surface that of its plants from afar, below how much they
// hide;
// - its share of flowers, a byte;
// - how many times its texture fits into a metre, as a float.
fn material_of(paint: vec4u) -> u32 {
    return (paint.x >> 24u) & 7u;
}

fn texture_of(paint: vec4u) -> u32 {
    return paint.x >> 27u;
}

// Blocks have the paint of one biome.
struct Palette {
    paints: array<vec4u, MAX_BIOMES * MAX_LAYERS>,
}

@group(1) @binding(8) var<uniform> palette: Palette;
// The smooth surface's are blended: a picture for each layer, over temperature and moisture.
@group(1) @binding(9) var paints: texture_2d_array<u32>;
@group(1) @binding(10) var textures: texture_2d_array<f32>;

// A paint's texture, where a pixel covers `blur` of its width.
fn textured(paint: vec4u, uv: vec2f, blur: f32) -> vec3f {
    let level = log2(blur * f32(textureDimensions(textures).x));
    let color = textureSampleLevel(textures, repeating, uv, max(texture_of(paint), 1u) - 1u, level).rgb;
    return color * color;
}
