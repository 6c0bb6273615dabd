// The picture in squares, listed by the kinds of surface that they hold. A software driver runs both sides of every
// branch, so each kind has a kernel of its own that visits only its squares.

import package::shared::surface::KINDS;

const SQUARE: u32 = 8u;
// A dispatch is this many squares wide, so that no picture outgrows the limit on its sides.
const SQUARES_ACROSS: u32 = 16u;

// The list starts with four words for each kind: its workgroups along x, y and z, and its count of squares.
const HEADER_WORDS: u32 = 4u * KINDS;

// After those, each kind has room for every square's corner: its x below its y.
fn corner_index(kind: u32, index: u32, size: vec2u) -> u32 {
    let across = (size + SQUARE - 1u) / SQUARE;
    return HEADER_WORDS + kind * across.x * across.y + index;
}

// A shaded pixel's colour, as `displayed` gave it.
fn unpack_shaded(word: u32) -> vec3f {
    return vec3f(vec3i(vec3(word, word >> 10u, word >> 20u) & vec3(1023u))) * (1.0 / 1021.0);
}
