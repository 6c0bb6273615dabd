// Turns a chunk's heights into the corners and patches of the smooth surface. Each corner also holds what
// the parent chunk has at that spot, so that the surface can morph between levels. A thread makes one patch.

import package::shared::chunk::{
    BOX, CHUNK_CELLS, CORNERS_ACROSS, ChunkHeader, ChunkJob, ChunkReport, Corner, EAST, EMPTY, Ground, Item, NORTH,
    NO_LAKE, PATCHES, PATCHES_ACROSS, PATCH_CELLS, PATCH_CORNERS, SOUTH, has_mark, pack_item, parent_corners,
    sample_index,
};
import package::shared::sample::{HOLE, TUNNEL_BELOW, fixed_height};

// The patches, and walls round the edge of a finite map.
const MAX_PATCH_ITEMS: u32 = PATCHES + 4u * PATCHES_ACROSS;
const_assert MAX_PATCH_ITEMS < 256u;

@group(0) @binding(0) var<uniform> ground: Ground;
@group(0) @binding(1) var<storage> jobs: array<ChunkJob>;
@group(0) @binding(2) var<storage> samples: array<u32>;
@group(0) @binding(3) var<storage, read_write> corners: array<Corner>;
@group(0) @binding(4) var<storage, read_write> items: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> headers: array<ChunkHeader>;
@group(0) @binding(6) var<storage, read_write> reports: array<ChunkReport>;

// Each patch's lowest and highest metre.
var<workgroup> spans: array<vec2i, PATCHES>;

fn height_at(slot: u32, corner: vec2i) -> i32 {
    return fixed_height(ground.scale, samples[sample_index(slot, corner)]);
}

fn corner_at(job: ChunkJob, corner: vec2i) -> Corner {
    let between = parent_corners(job, corner);
    let of_parent = (height_at(job.parent_slot, between[0]) + height_at(job.parent_slot, between[1])) >> 1u;
    let is_hole = has_mark(ground, samples[sample_index(job.slot, corner)], HOLE);
    // In a world with marks, the lowest bit opens a hole.
    return Corner(vec2((height_at(job.slot, corner) & ~(ground.marks & 1)) | i32(is_hole), of_parent));
}

@compute @workgroup_size(PATCHES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    let job = jobs[group.x];
    let place = vec2(index % PATCHES_ACROSS, index / PATCHES_ACROSS);
    let first = place * PATCH_CELLS;
    var span = vec2(0x7fffffff, -0x7fffffff);
    var is_solid = all(first + PATCH_CELLS < vec2u(job.inside.zw));
    for (var i = 0u; i < PATCH_CORNERS; i++) {
        let within = vec2(i % (PATCH_CELLS + 1u), i / (PATCH_CELLS + 1u));
        let at = first + within;
        let corner = corner_at(job, vec2i(at));
        if all((within < vec2(PATCH_CELLS)) | (at == vec2(CHUNK_CELLS))) {
            corners[(job.slot * CORNERS_ACROSS + at.y) * CORNERS_ACROSS + at.x] = corner;
        }
        is_solid &= !has_mark(ground, samples[sample_index(job.slot, vec2i(at))], HOLE | TUNNEL_BELOW);
        span.x = min(span.x, min(corner.heights.x, corner.heights.y));
        span.y = max(span.y, max(corner.heights.x, corner.heights.y));
    }
    span = (span >> vec2(ground.scale.bits & 31u)) + vec2(0, 1);
    spans[index] = span;
    workgroupBarrier();

    // The map's patches form a rectangle at the chunk's north-west corner, so each item's place is known.
    let cells = vec2u(clamp(job.inside.zw, vec2(1), vec2(i32(CHUNK_CELLS))));
    let size = (cells + PATCH_CELLS - 1u) / PATCH_CELLS;
    let edges = vec4(job.inside.zw <= vec2(i32(CHUNK_CELLS)), job.inside.xy == vec2(0));
    let walls = select(vec4(0u), size.yxyx, edges);
    let ends = vec4(walls.x, walls.x + walls.y, walls.x + walls.y + walls.z, walls.x + walls.y + walls.z + walls.w);
    let base = job.slot * ground.items_per_slot;
    if all(place < size) {
        let whole_patch = Item(first, BOX, PATCH_CELLS, span.x, u32(span.y - span.x), 0u);
        items[base + ends.w + place.y * size.x + place.x] = pack_item(whole_patch);
        let at_edge = edges & vec4(place + 1u == size, place == vec2(0u));
        let foot = min(ground.depth, span.x);
        for (var kind = EAST; kind <= NORTH; kind++) {
            if at_edge[kind] {
                let cell = first + vec2(u32(kind == EAST), u32(kind == SOUTH)) * (PATCH_CELLS - 1u);
                let skirt = Item(cell, kind, PATCH_CELLS, foot, u32(span.y - foot), 0u);
                // This wall's first item, plus the patch's place along it.
                items[base + (ends - walls + place.yxyx)[kind]] = pack_item(skirt);
            }
        }
    }
    headers[job.slot].spans[index] = vec2(select(EMPTY, span.x, is_solid), span.y);
    headers[job.slot].lakes[index] = NO_LAKE;
    if index == 0u {
        for (var other = 1u; other < PATCHES; other++) {
            span = vec2(min(span.x, spans[other].x), max(span.y, spans[other].y));
        }
        let count = ends.w + size.x * size.y;
        headers[job.slot].ends = array(ends.x, ends.y, ends.z, ends.w, count, count);
        reports[group.x] = ChunkReport(select(span.x, min(span.x, ground.depth), any(edges)), span.y, count, 0u, 1u);
    }
}
