// Draws the culled patches of the smooth surface, a batch to an instance. Corners slide to the parent chunk's
// surface with distance, so levels meet and change unseen. The normals and the layers come from the chunks' tiles.

import package::shared::chunk::{
    BOX, CHUNK_CELLS, CORNERS_ACROSS, Corner, EAST, NORTH, PATCH_CELLS, PATCH_CORNERS, SOUTH, WEST, unpack_item,
    wall_step,
};
import package::shared::frame::frame;
import package::shared::materials::{DEBUG, plain_ground};
import package::shared::smooth_pixel::{NO_EDGE, debug_albedo, facing_out, off_wire};
import package::shared::surface::{KIND_GROUND, KIND_SHIFT, drawn_solid, pack_halves};
import package::shared::terrain::{
    PATCHES_PER_INSTANCE, SLOT_BITS, Visible, column_position, draws, morph_at, terrain, within_map,
};
import package::shared::tiles::{Texel, morphed_texel};

override HOLES: bool;
override DRAINED: bool;

@group(1) @binding(2) var<storage> list: array<vec2u>;
@group(1) @binding(3) var<uniform> visible: Visible;
@group(1) @binding(4) var<storage> corners: array<Corner>;

struct GroundCorner {
    @builtin(position) clip: vec4f,
    // Its place in the chunk from 0 to 1, its morph, and a number above 0 in every triangle that touches a tunnel's
    // mouth.
    @location(0) place: vec4f,
    // The slot, below the edge (3 bits) and the level; then the parent, as a `Draw` has it.
    @location(1) @interpolate(flat) keys: vec2u,
}

// At low quality each corner reads the tiles, and not each pixel.
struct PaintedCorner {
    @builtin(position) clip: vec4f,
    // Above it, whether a tunnel's mouth is near.
    @location(0) relative: vec4f,
    @location(1) shape: vec4f,
    @location(2) early_fits: vec4f,
    @location(3) late_fits: vec4f,
    // For the debug views: the place in the chunk, and the level.
    @location(4) grid: vec3f,
}

fn ground_corner(batch: u32, vertex: u32, placed: ptr<function, vec3f>) -> GroundCorner {
    let index = batch * PATCHES_PER_INSTANCE + vertex / PATCH_CORNERS;
    let item = unpack_item(list[min(index, visible.count - 1u)]);
    let origin = draws[item.draw].origin;
    let level = draws[item.draw].level;
    let grid = vec2(vertex % (PATCH_CELLS + 1u), vertex % PATCH_CORNERS / (PATCH_CELLS + 1u));
    // A wall is a patch whose first row follows the edge, and whose other rows lie at its foot.
    let is_wall = item.kind != BOX;
    let along = select(grid.x, PATCH_CELLS - grid.x, item.kind == EAST || item.kind == NORTH);
    let runs_along_z = item.kind == EAST || item.kind == WEST;
    let on_wall = select(vec2(along, u32(item.kind == SOUTH)), vec2(u32(item.kind == EAST), along), runs_along_z);
    let at = item.cell + select(grid, on_wall, is_wall);
    let slot = draws[item.draw].slot;
    let corner = corners[(slot * CORNERS_ACROSS + at.y) * CORNERS_ACROSS + at.x];

    let place = within_map(column_position(origin, level, vec2f(at)));
    let heights = vec2f(corner.heights) * terrain.metres_per_unit - terrain.eye.y;
    var morph = morph_at(vec3(place.x, heights.x, place.y), level);
    if DRAINED {
        morph = max(morph, draws[item.draw].lateness);
    }
    var relative = vec3(place.x, mix(heights.x, heights.y, morph), place.y);
    var edge = NO_EDGE;
    if is_wall {
        // Tucked a little under the neighbour at the top, which closes the pixel gaps along the seam.
        let outward = vec2f(wall_step(item.kind));
        let skirt_top = relative.y + 0.1 * frame.pixel_angle * length(relative);
        relative.y = select(skirt_top, f32(item.y) - terrain.eye.y, grid.y > 0u);
        let edges = select(terrain.map.xy, terrain.map.zw, outward > vec2(0.0));
        edge = select(NO_EDGE, item.kind, any((outward != vec2(0.0)) & (place == edges)));
    }
    *placed = relative;
    let clip = select(vec4(0.0), frame.clip_from_relative * vec4(relative, 1.0), index < visible.count);
    let hole = f32(HOLES && (corner.heights.x & 1) != 0);
    let keys = vec2(slot | (edge << SLOT_BITS) | (level << (SLOT_BITS + 3u)), draws[item.draw].parent);
    return GroundCorner(clip, vec4(vec2f(at) / f32(CHUNK_CELLS), morph, hole), keys);
}

@vertex
fn vertex(@builtin(instance_index) batch: u32, @builtin(vertex_index) vertex: u32) -> GroundCorner {
    var relative: vec3f;
    return ground_corner(batch, vertex, &relative);
}

@fragment
fn record(ground: GroundCorner) -> @location(0) vec4u {
    let wire = select(1.0, off_wire(ground.place.xy), DEBUG);
    if HOLES && ground.place.w > 0.0 {
        discard;
    }
    let first = ground.keys.x | (KIND_GROUND << KIND_SHIFT);
    return vec4(first, pack_halves(ground.place.xy), ground.keys.y, pack_halves(vec2(ground.place.z, wire)));
}

@vertex
fn painted_vertex(@builtin(instance_index) batch: u32, @builtin(vertex_index) vertex: u32) -> PaintedCorner {
    var relative: vec3f;
    let corner = ground_corner(batch, vertex, &relative);
    let own = morphed_texel(corner.keys.x & ((1u << SLOT_BITS) - 1u), corner.keys.y, corner.place.xy, corner.place.z);
    let texel = facing_out(own, (corner.keys.x >> SLOT_BITS) & 7u);
    let grid = select(vec3(0.0), vec3(corner.place.xy, f32(corner.keys.x >> (SLOT_BITS + 3u))), DEBUG);
    return PaintedCorner(
        corner.clip, vec4(relative, corner.place.w), texel.shape, texel.early_fits, texel.late_fits, grid,
    );
}

@fragment
fn fragment(ground: PaintedCorner) -> @location(0) vec4f {
    var solid = plain_ground(Texel(ground.shape, ground.early_fits, ground.late_fits), ground.relative.xyz);
    if DEBUG {
        solid.albedo = debug_albedo(solid.albedo, u32(ground.grid.z + 0.5), off_wire(ground.grid.xy));
    }
    if HOLES && ground.relative.w > 0.0 {
        discard;
    }
    return drawn_solid(solid, ground.relative.xyz);
}
