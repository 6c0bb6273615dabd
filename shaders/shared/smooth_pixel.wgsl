// A pixel of the smooth surface, as its triangle knows it.

import package::shared::chunk::{CHUNK_CELLS, wall_step};
import package::shared::frame::{DEBUG_LEVELS, DEBUG_WIREFRAME, frame};
import package::shared::light::level_color;
import package::shared::tiles::Texel;

// The `edge` of all that is not a wall round a finite map. A wall's is the way that it faces.
const NO_EDGE: u32 = 4u;

// A wall has the tile's layers, and its own normal.
fn facing_out(texel: Texel, edge: u32) -> Texel {
    let roots = select(vec2f(wall_step(edge)) * 0.495 + 128.0 / 255.0, texel.shape.xy, edge == NO_EDGE);
    return Texel(vec4(roots, texel.shape.zw), texel.early_fits, texel.late_fits);
}

// 0 on the edge of a triangle, and 1 from a pixel away. `place` runs from 0 to 1 across the chunk.
fn off_wire(place: vec2f) -> f32 {
    let grid = vec3(place, place.x - place.y) * f32(CHUNK_CELLS);
    let wire = abs(fract(grid + 0.5) - 0.5) / fwidth(grid);
    return saturate(min(wire.x, min(wire.y, wire.z)));
}

fn debug_albedo(albedo: vec3f, level: u32, wire: f32) -> vec3f {
    return select(albedo, level_color(level), frame.debug == DEBUG_LEVELS)
        * select(1.0, wire, frame.debug == DEBUG_WIREFRAME);
}
