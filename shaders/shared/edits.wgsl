// What stamps and strokes do to a sample. The CPU works it out, so no kind of edit is written twice.

// A shift is two words: the share of the value that is taken away, Q30, and the value that is added.
const TAKEN_BITS: u32 = 30u;
// Ground of which more than this is taken away keeps nothing of what water had made of it.
const REMADE: i32 = 1i << (TAKEN_BITS - 1u);

// A cover is a word. From its lowest bit: the plants, from -FULL_PLANTS for none to FULL_PLANTS for a wood; the share
// that is painted at all; the share of the layer that is painted most; that layer; and the one that is painted next most.
const FULL_PLANTS: i32 = 127i;
const PAINTED_SHIFT: u32 = 8u;
const TOP_SHARE_SHIFT: u32 = 16u;
const TOP_LAYER_SHIFT: u32 = 24u;
const NEXT_LAYER_SHIFT: u32 = 28u;
// A sample takes the painted layer from this share on.
const HALF_PAINTED: u32 = 128u;
// In a planted wood, this many sites of 256 have a tree.
const PLANTED_TREES: i32 = 128i;

fn cover_plants(cover: u32) -> i32 {
    return bitcast<i32>(cover << 24u) >> 24u;
}
