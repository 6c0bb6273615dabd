// Lists a drained chunk's lakes and rivers as items: the patches that have any, or a face for each side of a column's
// water that shows. The sea is drawn apart.

import package::shared::chunk::{
    BOX, CHUNK_CELLS, CORNERS_ACROSS, ChunkHeader, ChunkJob, ChunkReport, EAST, EMPTY, Ground, Item, MAX_FACES, PATCHES,
    PATCHES_ACROSS, PATCH_CELLS, PATCH_CORNERS, STILL_BOX, UP, WaterCorner, column_tops, pack_item, parent_corners,
    sample_index, wall_step,
};
import package::shared::drainage::{MOTION_BITS, PACE_BITS, water_height};
import package::shared::sample::fixed_height;

override SMOOTH: bool;

@group(0) @binding(0) var<uniform> ground: Ground;
@group(0) @binding(1) var<storage> jobs: array<ChunkJob>;
@group(0) @binding(2) var<storage> samples: array<u32>;
@group(0) @binding(3) var<storage> waters: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> water_corners: array<WaterCorner>;
@group(0) @binding(5) var<storage, read_write> items: array<vec2u>;
@group(0) @binding(6) var<storage, read_write> headers: array<ChunkHeader>;
@group(0) @binding(7) var<storage, read_write> reports: array<ChunkReport>;

// Each thread's count of items, and the highest metre of its water.
var<workgroup> findings: array<vec2i, PATCHES>;

fn is_inland(water: i32, height: i32) -> bool {
    return water > height && water > ground.sea;
}

struct PatchWater {
    shows: bool,
    // Its lowest and highest metre.
    span: vec2i,
    is_still: bool,
    // Whether it is level, and lies over all of the patch.
    hides_bed: bool,
}

// Writes a patch's corners.
fn patch_water(job: ChunkJob, first: vec2u) -> PatchWater {
    var span = vec2(0x7fffffff, -0x7fffffff);
    var has_water = false;
    var has_land = false;
    var motions = 0u;
    for (var i = 0u; i < PATCH_CORNERS; i++) {
        let within = vec2(i % (PATCH_CELLS + 1u), i / (PATCH_CELLS + 1u));
        let at = first + within;
        let between = parent_corners(job, vec2i(at));
        let indices = vec3(
            sample_index(job.slot, vec2i(at)),
            sample_index(job.parent_slot, between[0]),
            sample_index(job.parent_slot, between[1]),
        );
        let own = waters[indices.x];
        let a = waters[indices.y];
        let b = waters[indices.z];
        let level = water_height(own.x);
        let parent_level = (water_height(a.x) + water_height(b.x)) >> 1u;
        if all((within < vec2(PATCH_CELLS)) | (at == vec2(CHUNK_CELLS))) {
            let corner = WaterCorner(vec2(own.x, bitcast<u32>(parent_level << MOTION_BITS)));
            water_corners[(job.slot * CORNERS_ACROSS + at.y) * CORNERS_ACROSS + at.x] = corner;
        }
        let parent_height = fixed_height(ground.scale, samples[indices.y])
            + fixed_height(ground.scale, samples[indices.z]);
        let are_wet = vec2(
            is_inland(level, fixed_height(ground.scale, samples[indices.x])),
            is_inland(parent_level, parent_height >> 1u),
        );
        has_water |= any(are_wet);
        has_land |= !all(are_wet);
        motions |= own.x;
        span = vec2(min(span.x, min(level, parent_level)), max(span.y, max(level, parent_level)));
    }
    let is_on_map = all(vec2i(first) < job.inside.zw);
    let is_still = (motions & ((1u << PACE_BITS) - 1u)) == 0u;
    // Just above the sea, that is drawn instead.
    let is_lake = is_still && !has_land && span.x == span.y && span.x > ground.sea + (1i << (ground.scale.bits & 31u));
    return PatchWater(has_water && is_on_map, (span >> vec2(ground.scale.bits & 31u)) + vec2(0, 1), is_still, is_lake);
}

// The y of a column's water, or EMPTY, and that of whatever its top is.
fn column_water(job: ChunkJob, cell: vec2i) -> vec2i {
    let at = sample_index(job.slot, cell);
    let heights = vec2(water_height(waters[at].x), fixed_height(ground.scale, samples[at]));
    let tops = column_tops(ground, heights.xyxy, job.level).xy;
    // On coarse blocks water that is less than a step deep still shows, as a film on their tops.
    let is_on_map = all(cell >= job.inside.xy) && all(cell < job.inside.zw);
    let shows = is_inland(heights.x, heights.y) && (tops.x > tops.y || job.level > 0u) && is_on_map;
    return vec2(select(EMPTY, tops.x, shows), select(tops.y, tops.x, heights.x > heights.y));
}

// Counts the faces of half a row's water and finds the highest. If `writes`, they go in the list from `first` on.
fn half_row_water(job: ChunkJob, thread: u32, first: u32, writes: bool) -> vec2i {
    var count = 0u;
    var highest = EMPTY;
    for (var x = 0u; x < CHUNK_CELLS / 2u; x++) {
        let cell = vec2(thread % 2u * CHUNK_CELLS / 2u + x, thread / 2u);
        let top = column_water(job, vec2i(cell)).x;
        highest = max(highest, top);
        for (var kind = EAST; kind <= UP && top != EMPTY; kind++) {
            let foot = select(column_water(job, vec2i(cell) + wall_step(kind)).y, top, kind == UP);
            if kind == UP || foot < top {
                if writes {
                    let item = Item(cell, kind, 1u, foot, select(u32(top - foot), 1u, kind == UP), 0u);
                    items[job.slot * MAX_FACES + first + count] = pack_item(item);
                }
                count++;
            }
        }
    }
    return vec2(i32(count), highest + 1);
}

@compute @workgroup_size(PATCHES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = jobs[group.x];
    let first = vec2(thread % PATCHES_ACROSS, thread / PATCHES_ACROSS) * PATCH_CELLS;
    var water: PatchWater;
    var found: vec2i;
    if SMOOTH {
        water = patch_water(job, first);
        found = select(vec2(0, EMPTY), vec2(1, water.span.y), water.shows);
        if water.hides_bed {
            headers[job.slot].lakes[thread] = water.span.y;
        }
    } else {
        found = half_row_water(job, thread, 0u, false);
    }
    findings[thread] = found;
    workgroupBarrier();
    var before = 0u;
    var highest = found.y;
    for (var other = 0u; other < thread; other++) {
        before += u32(findings[other].x);
        highest = max(highest, findings[other].y);
    }
    if found.x > 0 {
        if SMOOTH {
            let kind = select(BOX, STILL_BOX, water.is_still);
            let item = Item(first, kind, PATCH_CELLS, water.span.x, u32(water.span.y - water.span.x), 0u);
            items[job.slot * PATCHES + before] = pack_item(item);
        } else {
            _ = half_row_water(job, thread, before, true);
        }
    }
    if thread == PATCHES - 1u {
        let count = before + u32(found.x);
        headers[job.slot].waters = count;
        reports[group.x].waters = count;
        reports[group.x].high = max(reports[group.x].high, highest);
    }
}
