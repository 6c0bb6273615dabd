// Lists each square of the picture under every kind of surface in it. Their order does not change the picture.

import package::shared::squares::{SQUARE, SQUARES_ACROSS, corner_index};
import package::shared::surface::KIND_SHIFT;

const SORT_THREADS: u32 = 8u;

@group(0) @binding(0) var recorded: texture_2d<u32>;
@group(0) @binding(1) var<storage, read_write> sorted: array<atomic<u32>>;

fn kind_bit(place: vec2u, last: vec2u) -> u32 {
    return 1u << ((textureLoad(recorded, min(place, last), 0).x >> KIND_SHIFT) & 31u);
}

@compute @workgroup_size(SORT_THREADS, SORT_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(recorded);
    let corner = id.xy * SQUARE;
    var kinds = 0u;
    var at = 0u;
    loop {
        let first = corner + vec2(at % SQUARE, at / SQUARE);
        kinds |= kind_bit(first, size - 1u) | kind_bit(first + vec2(1u, 0u), size - 1u);
        kinds |= kind_bit(first + vec2(2u, 0u), size - 1u) | kind_bit(first + vec2(3u, 0u), size - 1u);
        continuing {
            at += 4u;
            break if at == SQUARE * SQUARE;
        }
    }
    kinds = select(0u, kinds, all(corner < size));
    while kinds != 0u {
        let kind = firstTrailingBit(kinds);
        kinds &= kinds - 1u;
        let index = atomicAdd(&sorted[4u * kind + 3u], 1u);
        atomicStore(&sorted[corner_index(kind, index, size)], corner.x | (corner.y << 16u));
        if index % SQUARES_ACROSS == 0u {
            atomicAdd(&sorted[4u * kind + 1u], 1u);
        }
    }
}
