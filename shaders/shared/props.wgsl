// Trees and rocks, packed as chunk items so that they are culled as faces are.

import package::shared::chunk::{BOX, CHUNK_CELLS, Item, pack_item};

// A site is 2^this columns a side, and holds one prop at most.
const SITE_BITS: u32 = 2u;
const PROPS_PER_SLOT: u32 = CHUNK_CELLS * CHUNK_CELLS;
// On coarser chunks a tree would be a pixel or so, and the layer's colour stands for it.
const MAX_PROP_LEVEL: u32 = 4u;
// No prop reaches further from its foot, in metres.
const PROP_REACH: f32 = 20.0f;

// A prop is turned clockwise by its random bits times this many degrees.
const YAW_STRIDE: u32 = 133u;

const CONIFER: u32 = 0u;
const BROADLEAF: u32 = 1u;
const ROCK: u32 = 2u;

struct Prop {
    // Within the chunk.
    column: vec2u,
    level: u32,
    kind: u32,
    // The height of its foot, in metres and sixteenths.
    y: i32,
    sixteenths: u32,
    // Eight random bits for its size, turn and shade, below a bit that is always set.
    looks: u32,
    draw: u32,
}

// Where a prop's kind and sixteenths lie in its item's extent, above its looks.
const KIND_SHIFT: u32 = 9u;
const SIXTEENTHS_SHIFT: u32 = 11u;

// A site's column is at most three past a multiple of four, so two bits place it in a cell of any level.
fn pack_prop(prop: Prop) -> vec2u {
    let within = prop.column & vec2(3u);
    let cell = prop.column >> vec2(prop.level & 31u);
    let traits = prop.looks | (prop.kind << KIND_SHIFT) | (prop.sixteenths << SIXTEENTHS_SHIFT);
    return pack_item(Item(cell, BOX, (within.x | (within.y << 2u)) + 1u, prop.y, traits, 0u));
}

fn unpack_prop(item: Item, level: u32) -> Prop {
    let column = (item.cell << vec2(level & 31u)) | (vec2(item.length - 1u, (item.length - 1u) >> 2u) & vec2(3u));
    let kind = (item.extent >> KIND_SHIFT) & 3u;
    return Prop(column, level, kind, item.y, item.extent >> SIXTEENTHS_SHIFT, item.extent & 255u, item.draw);
}
