// Chooses the items that can be seen, and packs them into one list for one draw call. Chunks are culled on
// the CPU; here each face is tested against the frustum, its direction, the water and the horizon.
//
// The list's order depends on the chunks alone, never on which thread ran first, so pictures repeat exactly.

import package::shared::chunk::{
    BOX, CHUNK_CELLS, ChunkHeader, DOWN, EAST, EMPTY, Item, MAX_DRAWS, NORTH, PATCHES, PATCHES_ACROSS, PATCH_CELLS,
    SHAPE_CUBES, SHAPE_PATCHES, SOUTH, STILL_BOX, UP, WEST, column_top, pack_item, sample_index, step_bits, unpack_item,
    wall_step,
};
import package::shared::culling::culling;
import package::shared::horizon::{MAX_DIRECTIONS, RINGS, footprint, horizon, is_behind_horizon, ring, slope_code};
import package::shared::plants::{HANDOVER, planted};
import package::shared::props::{PROPS_PER_SLOT, unpack_prop};
import package::shared::sample::HOLE;
import package::shared::terrain::{Box, Draw, NO_SKIRT, SHAPE, Visible, draws, item_box, terrain};

const CULL_THREADS: u32 = PATCHES;
const_assert MAX_DIRECTIONS % CULL_THREADS == 0u;

// What the items are: the ground, its props as pictures or as meshes, its lakes and rivers, or the patches of those
// that are still.
const LIST_GROUND: u32 = 0u;
const LIST_PICTURES: u32 = 1u;
const LIST_MESHES: u32 = 2u;
const LIST_WATERS: u32 = 3u;
const LIST_STILL_WATERS: u32 = 4u;
override LIST: u32;

// Which of a thread's candidates are visible, and how many items earlier threads of its chunk found.
struct Marks {
    bits: vec2u,
    before: u32,
    padding: u32,
}

struct Totals {
    visible: Visible,
    // Each chunk's count, and then its start in the list.
    draws: array<u32, MAX_DRAWS>,
}

@group(0) @binding(1) var<storage> headers: array<ChunkHeader>;
@group(0) @binding(2) var<storage> items: array<vec2u>;
@group(0) @binding(3) var<storage> samples: array<u32>;
@group(0) @binding(5) var<storage, read_write> marks: array<Marks>;
@group(0) @binding(6) var<storage, read_write> totals: Totals;
@group(0) @binding(7) var<storage, read_write> list: array<vec2u>;

var<workgroup> shares: array<u32, CULL_THREADS>;

// What the workgroup's earlier threads hold.
fn sum_before(own: u32, thread: u32) -> u32 {
    shares[thread] = own;
    workgroupBarrier();
    var sum = 0u;
    for (var other = 0u; other < thread; other++) {
        sum += shares[other];
    }
    return sum;
}

// Each patch blocks the rays that pass below its lowest top.
@compute @workgroup_size(CULL_THREADS)
fn occlude(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let draw = draws[group.x];
    let floor = headers[draw.slot].spans[thread].x;
    let cell = vec2(thread % PATCHES_ACROSS, thread / PATCHES_ACROSS) * PATCH_CELLS;
    let bounds = item_box(Item(cell, BOX, PATCH_CELLS, floor, 0u, 0u), draw.origin, draw.level);
    let seen = footprint(bounds);
    let slope = min(bounds.low.y / seen.ahead.x, bounds.low.y / seen.ahead.y);
    if floor == EMPTY || seen.ahead.x < 1.0 || slope < -30.0 {
        return;
    }
    let span = clamp(vec2(ceil(seen.directions.x), seen.directions.y), vec2(0.0), vec2(f32(culling.directions)));
    let row = ring(seen.ahead.y) * culling.directions;
    for (var direction = u32(span.x); direction < u32(span.y); direction++) {
        atomicMax(&horizon[row + direction], slope_code(slope));
    }
}

// Leaves in each ring what the nearer rings block.
@compute @workgroup_size(CULL_THREADS)
fn spread(@builtin(global_invocation_id) id: vec3u) {
    var steepest = 0u;
    for (var at = id.x; at < RINGS * culling.directions; at += culling.directions) {
        steepest = max(steepest, atomicExchange(&horizon[at], steepest));
    }
}

// For each wall direction, whether a wall of that kind on the box's near side looks towards the viewer.
fn faces_viewer(near: vec4f) -> vec4<bool> {
    return vec4(culling.viewer.xz >= near.xy, culling.viewer.xz <= near.zw);
}

fn may_be_seen(bounds: Box, is_facing: bool) -> bool {
    let middle = 0.5 * (bounds.low + bounds.high);
    let half = bounds.high - middle + culling.margin * dot(abs(middle), vec3(1.0)) * f32(culling.viewer.y == 0.0);
    let planes = culling.planes;
    let depth = vec4(
        dot(planes[0].xyz, middle) + dot(abs(planes[0].xyz), half) + planes[0].w,
        dot(planes[1].xyz, middle) + dot(abs(planes[1].xyz), half) + planes[1].w,
        dot(planes[2].xyz, middle) + dot(abs(planes[2].xyz), half) + planes[2].w,
        dot(planes[3].xyz, middle) + dot(abs(planes[3].xyz), half) + planes[3].w,
    );
    var visible = is_facing && all(depth >= vec4(0.0));
    if visible && culling.directions > 0u {
        visible = !is_behind_horizon(bounds);
    }
    return visible || culling.enabled == 0u;
}

fn is_visible(item: Item, draw: Draw) -> bool {
    let bounds = item_box(item, draw.origin, draw.level);
    let walls = faces_viewer(vec4(bounds.high.xz, bounds.low.xz)) & (vec4(EAST, SOUTH, WEST, NORTH) == vec4(item.kind));
    let facing = any(walls) || item.kind >= DOWN || (item.kind == UP && culling.viewer.y >= bounds.low.y);
    // Water is seen from below too. The bed is never drawn under water, where the overlap of its faces could reach
    // through the surface.
    return may_be_seen(bounds, facing || LIST >= LIST_WATERS) && bounds.high.y >= culling.surface
        && is_listed(item, draw);
}

fn lists_props() -> bool {
    return LIST == LIST_PICTURES || LIST == LIST_MESHES;
}

// How many entries a prop has in this list: one for its picture, or one for each cluster of its mesh.
fn prop_entries(draw: Draw, index: u32, is_tested: bool) -> u32 {
    let plant = planted(unpack_prop(items[draw.slot * PROPS_PER_SLOT + index]), draw.origin, draw.level);
    let count = select(1u, plant.shape.quads & 1023u, LIST == LIST_MESHES);
    if !is_tested {
        return count;
    }
    let size = vec2(plant.shape.radius, plant.shape.height) * plant.scale;
    let is_pictured = plant.remoteness > HANDOVER || culling.has_meshes == 0u;
    let is_large = max(size.x, size.y) > culling.grain + culling.least_angle * length(plant.foot);
    // A picture leans back as it turns to the viewer.
    let reach = vec3(size.x * 1.5 + 0.3 * size.y, 0.4 * size.x + 1.0, size.x * 1.5 + 0.3 * size.y);
    let bounds = Box(plant.foot - reach, plant.foot + reach + vec3(0.0, size.y, 0.0));
    let is_wanted = select(is_pictured && is_large, plant.remoteness < 1.0, LIST == LIST_MESHES);
    return select(0u, count, may_be_seen(bounds, true) && is_wanted);
}

// Whether an item belongs in this list, wherever it lies in the picture.
fn is_listed(item: Item, draw: Draw) -> bool {
    if LIST == LIST_GROUND && SHAPE == SHAPE_PATCHES {
        let lake = headers[draw.slot].lakes[patch_index(item.cell)];
        return f32(lake) > culling.above_lakes;
    }
    return LIST < LIST_WATERS || (item.kind == STILL_BOX) == (LIST == LIST_STILL_WATERS);
}

fn patch_index(cell: vec2u) -> u32 {
    return cell.y / PATCH_CELLS * PATCHES_ACROSS + cell.x / PATCH_CELLS;
}

// A chunk's candidates: its items, less whole groups that face away, and then its skirts.
struct Candidates {
    starts: vec4u,
    skipped: vec4u,
    stored: u32,
    count: u32,
    // Each thread takes a run of this many, so that the list keeps their order whatever is culled.
    each: u32,
}

fn skirt_length() -> u32 {
    return select(1u, PATCH_CELLS, SHAPE == SHAPE_PATCHES);
}

fn candidates(draw: Draw) -> Candidates {
    if LIST != LIST_GROUND {
        let count = select(headers[draw.slot].props, headers[draw.slot].waters, LIST >= LIST_WATERS);
        return Candidates(vec4(0u), vec4(0u), count, count, (count + CULL_THREADS - 1u) / CULL_THREADS);
    }
    let ends = headers[draw.slot].ends;
    let walls = vec4(ends[0], ends[1], ends[2], ends[3]);
    let starts = vec4(0u, walls.xyz);
    let whole = item_box(Item(vec2(0u), BOX, CHUNK_CELLS, terrain.ground.depth, 0u, 0u), draw.origin, draw.level);
    let all_wanted = culling.enabled == 0u;
    let skipped = select(walls - starts, vec4(0u), faces_viewer(vec4(whole.low.xz, whole.high.xz)) | vec4(all_wanted));
    let last_end = select(ends[UP], ends[DOWN], culling.viewer.y <= whole.low.y || all_wanted);
    let stored = last_end - skipped.x - skipped.y - skipped.z - skipped.w;
    let count = stored + select(0u, 4u * CHUNK_CELLS / skirt_length(), any(draw.skirts != vec4(NO_SKIRT)));
    return Candidates(starts, skipped, stored, count, (count + CULL_THREADS - 1u) / CULL_THREADS);
}

// An item with no extent stands for none.
fn candidate(draw: Draw, found: Candidates, index: u32) -> Item {
    var at = index;
    at += select(0u, found.skipped.x, at >= found.starts.x);
    at += select(0u, found.skipped.y, at >= found.starts.y);
    at += select(0u, found.skipped.z, at >= found.starts.z);
    at += select(0u, found.skipped.w, at >= found.starts.w);
    if index < found.stored {
        return unpack_item(items[draw.slot * culling.items_per_slot + at]);
    }
    let along = (index - found.stored) * skirt_length() % CHUNK_CELLS;
    let kind = (index - found.stored) * skirt_length() / CHUNK_CELLS % 4u;
    let edge = select(0u, CHUNK_CELLS - 1u, kind <= SOUTH);
    let cell = select(vec2(along, edge), vec2(edge, along), kind == EAST || kind == WEST);
    let east_or_south = select(draw.skirts.x, draw.skirts.y, kind == SOUTH);
    var foot = select(east_or_south, select(draw.skirts.z, draw.skirts.w, kind == NORTH), kind >= WEST);
    let span = headers[draw.slot].spans[patch_index(cell)];
    var top = span.y;
    if SHAPE != SHAPE_PATCHES {
        // From where the chunk's own wall ends.
        let own = column_top(terrain.ground, samples[sample_index(draw.slot, vec2i(cell))], draw.level);
        let faced_sample = samples[sample_index(draw.slot, vec2i(cell) + wall_step(kind))];
        let faced = column_top(terrain.ground, faced_sample, draw.level);
        top = min(own, faced);
    }
    // A full skirt would hang across a tunnel.
    if (terrain.ground.marks & HOLE) != 0 && span.x == EMPTY {
        foot = max(foot, top - select(2i << (draw.level & 31u), 0, SHAPE == SHAPE_PATCHES));
    }
    let item = Item(cell, kind, skirt_length(), foot, u32(max(top - foot, 0)), 0u);
    let bounds = item_box(item, draw.origin, draw.level);
    let in_map = all(bounds.low.xz < bounds.high.xz);
    return Item(cell, kind, item.length, foot, select(0u, item.extent, in_map), 0u);
}

// A column of cubes is listed cube by cube.
fn copies(item: Item, draw: Draw) -> u32 {
    let bits = step_bits(terrain.ground, draw.level) & 31u;
    let is_stack = SHAPE == SHAPE_CUBES && LIST == LIST_GROUND && terrain.ground.filled != 0u;
    return select(1u, (item.extent + (1u << bits) - 1u) >> bits, is_stack);
}

@compute @workgroup_size(CULL_THREADS)
fn mark(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let draw = draws[group.x];
    let found = candidates(draw);
    var bits = vec2(0u);
    var count = 0u;
    let first = thread * found.each;
    for (var turn = 0u; turn < found.each && first + turn < found.count; turn++) {
        var entries: u32;
        if lists_props() {
            entries = prop_entries(draw, first + turn, true);
        } else {
            let item = candidate(draw, found, first + turn);
            entries = select(0u, copies(item, draw), item.extent > 0u && is_visible(item, draw));
        }
        if entries > 0u {
            // Bit `turn` of 64.
            bits |= select(vec2(0u), vec2(1u << (turn & 31u)), vec2((turn < 32u), (turn >= 32u)));
            count += entries;
        }
    }
    let before = sum_before(count, thread);
    marks[group.x * CULL_THREADS + thread] = Marks(bits, before, 0u);
    if thread == CULL_THREADS - 1u {
        totals.draws[group.x] = before + count;
    }
}

@compute @workgroup_size(CULL_THREADS)
fn place(@builtin(local_invocation_index) thread: u32) {
    let each = (culling.draws + CULL_THREADS - 1u) / CULL_THREADS;
    let end = min((thread + 1u) * each, culling.draws);
    var own = 0u;
    for (var draw = thread * each; draw < end; draw++) {
        own += totals.draws[draw];
    }
    var start = sum_before(own, thread);
    for (var draw = thread * each; draw < end; draw++) {
        let count = totals.draws[draw];
        totals.draws[draw] = start;
        start += count;
    }
    if thread == CULL_THREADS - 1u {
        let count = min(start, culling.capacity);
        let instances = (count + culling.items_per_instance - 1u) / culling.items_per_instance;
        totals.visible = Visible(culling.indices_per_instance, instances, 0u, 0, 0u, count, start, 0u);
    }
}

@compute @workgroup_size(CULL_THREADS)
fn gather(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let draw = draws[group.x];
    let found = candidates(draw);
    let own = marks[group.x * CULL_THREADS + thread];
    var at = totals.draws[group.x] + own.before;
    var left = own.bits;
    while any(left != vec2(0u)) {
        let turn = select(32u + firstTrailingBit(left.y), firstTrailingBit(left.x), left.x != 0u);
        left &= left - select(vec2(0u, 1u), vec2(1u, 0u), left.x != 0u);
        let index = thread * found.each + turn;
        var item: Item;
        var count: u32;
        if lists_props() {
            count = prop_entries(draw, index, false);
        } else {
            item = candidate(draw, found, index);
            item.draw = group.x;
            count = copies(item, draw);
        }
        if count > 1u {
            item.extent = 1u << (step_bits(terrain.ground, draw.level) & 31u);
        }
        var copy = 0u;
        loop {
            if at < culling.capacity {
                list[at] = select(pack_item(item), vec2(group.x * PROPS_PER_SLOT + index, copy), lists_props());
            }
            continuing {
                at++;
                copy++;
                item.y += i32(item.extent);
                break if copy >= count;
            }
        }
    }
}
