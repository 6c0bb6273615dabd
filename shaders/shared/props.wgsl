// Plants and rocks, in eight bytes each.

import package::shared::chunk::CHUNK_CELLS;

// A site is 2^this columns a side, and holds one prop at most.
const SITE_BITS: u32 = 2u;
const PROPS_PER_SLOT: u32 = CHUNK_CELLS * CHUNK_CELLS;
// On coarser chunks a tree would be a pixel or so, and the ground takes its colour.
const MAX_PROP_LEVEL: u32 = 4u;

// A prop is turned clockwise by its random bits times this many degrees.
const YAW_STRIDE: u32 = 133u;

// Which of a layer's objects it is. Only mixed trees have the second.
const CHOICE_TREE: u32 = 0u;
const CHOICE_CONIFER: u32 = 1u;
const CHOICE_ROCK: u32 = 2u;
const CHOICE_SHRUB: u32 = 3u;
const CHOICES: u32 = 4u;

struct Prop {
    // Within the chunk.
    column: vec2u,
    // Its biome, its layer and its choice, as the digits of one number.
    kind: u32,
    // The height of its foot, in sixteenths of a metre.
    y: i32,
    // Eight random bits for its size, turn and shade, below a bit that is always set.
    looks: u32,
}

// The first word holds the column's x and z and the looks. The second holds the kind below y.
const PROP_FIELD_BITS: u32 = 9u;
const_assert CHUNK_CELLS << MAX_PROP_LEVEL <= 1u << PROP_FIELD_BITS;

fn pack_prop(prop: Prop) -> vec2u {
    let first = prop.column.x | (prop.column.y << PROP_FIELD_BITS) | (prop.looks << (2u * PROP_FIELD_BITS));
    return vec2(first, prop.kind | (bitcast<u32>(prop.y) << PROP_FIELD_BITS));
}

fn unpack_prop(words: vec2u) -> Prop {
    let fields = vec3(words.x, words.x >> PROP_FIELD_BITS, words.y) & vec3((1u << PROP_FIELD_BITS) - 1u);
    return Prop(
        fields.xy, fields.z, bitcast<i32>(words.y) >> PROP_FIELD_BITS, (words.x >> (2u * PROP_FIELD_BITS)) & 255u,
    );
}
