// The climate at a sample, as the CPU hands it over.

import package::shared::layers::LayerRules;

const MAX_BIOMES: u32 = 16u;

// A mix is a word of four bytes: temperature and moisture, the nearest biome below the next nearest, and the share of
// that one in 256ths, up to 128.
fn nearest_biome(mix: u32) -> u32 {
    return (mix >> 16u) & 15u;
}

fn second_biome(mix: u32) -> u32 {
    return (mix >> 20u) & 15u;
}

fn second_share(mix: u32) -> u32 {
    return mix >> 24u;
}

// One of the two, each as often as its share. `die` is a random byte.
fn drawn_biome(mix: u32, die: u32) -> u32 {
    return select(nearest_biome(mix), second_biome(mix), die < second_share(mix));
}

struct BiomeRules {
    layers: array<LayerRules, MAX_BIOMES>,
}
