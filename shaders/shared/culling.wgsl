// What a vantage's items are culled by.

struct Culling {
    // Relative, with normals pointing inward.
    planes: array<vec4f, 4>,
    // Faces must look towards this relative point.
    viewer: vec3f,
    // Items wholly below this relative y are under water.
    surface: f32,
    // The level direction that the horizon is built around, and directions per unit of side over forward.
    forward: vec2f,
    direction_scale: f32,
    // 0 for no horizon.
    directions: u32,
    draws: u32,
    capacity: u32,
    items_per_instance: u32,
    indices_per_instance: u32,
    // Radians to allow for rounding and for the overlap of faces.
    margin: f32,
    enabled: u32,
    items_per_slot: u32,
    // Lakes whose y is below this hide their beds.
    above_lakes: f32,
    // A prop is left out if it is smaller than this many metres, and this many radians.
    grain: f32,
    least_angle: f32,
    // Whether near props are drawn as meshes.
    has_meshes: u32,
    padding: u32,
}

@group(0) @binding(0) var<uniform> culling: Culling;
