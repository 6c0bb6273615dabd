// Where a prop stands and which model it has, for culling and for drawing. Near ones are meshes, and far ones pictures.

import package::shared::chunk::SHAPE_PATCHES;
import package::shared::climate::MAX_BIOMES;
import package::shared::props::{CHOICES, MAX_PROP_LEVEL, Prop, SITE_BITS};
import package::shared::sample::MAX_LAYERS;
import package::shared::terrain::{SHAPE, column_position, morph_at, terrain};

const MAX_MODELS: u32 = 48u;
// A mesh is listed once for each cluster of this many quads.
const CLUSTER_QUADS: u32 = 32u;
// A model is pictured from this many heights, from level to straight above.
const VIEWS: u32 = 4u;
// The texels along the side of each of those pictures, and of each skin that a mesh wears.
const PORTRAIT_SIDE: u32 = 128u;
const SKIN_SIDE: u32 = 256u;
// A mesh gives way to its picture from this share of its reach on.
const HANDOVER: f32 = 0.88f;

struct ModelShape {
    // Its first quad, above its count of clusters (10 bits).
    quads: u32,
    // In metres, from its foot.
    radius: f32,
    height: f32,
    // 1 for a plant, and 0 for a rock.
    leafiness: f32,
}

struct Flora {
    // For each kind of prop, two to an entry: its first model below its count of them, and its tint.
    kinds: array<vec4u, MAX_BIOMES * MAX_LAYERS * CHOICES / 2u>,
    models: array<ModelShape, MAX_MODELS>,
}

@group(1) @binding(12) var<uniform> flora: Flora;

struct Plant {
    foot: vec3f,
    model: u32,
    shape: ModelShape,
    // Across and up.
    scale: vec2f,
    // As `unpack_color` takes it. A quarter leaves the model's colour as it is.
    tint: u32,
    // Its distance over that up to which it is a mesh.
    remoteness: f32,
}

// A prop's random byte times this picks its model, apart from its size.
const SHAPE_STRIDE: u32 = 157u;
// A rock's scale is this times the square of a plant's.
const ROCK_GROWTH: f32 = 1.3f;
// A tree is this much wider each time that three in four are left out.
const THINNED_SPREAD: f32 = 0.42f;

// A prop of a chunk with this `origin` and `level`.
fn planted(prop: Prop, origin: vec2f, level: u32) -> Plant {
    let entry = flora.kinds[prop.kind / 2u];
    let kind = select(entry.xy, entry.zw, (prop.kind & 1u) != 0u);
    let model = (kind.x & 255u) + ((((prop.looks * SHAPE_STRIDE) & 255u) * (kind.x >> 8u)) >> 8u);
    let shape = flora.models[model];
    let place = column_position(origin, 0u, vec2f(prop.column));
    let foot = vec3(place.x, f32(prop.y) / 16.0 - terrain.eye.y, place.y);
    let size = 0.7 + f32(prop.looks & 15u) * 0.04;
    // Blocks are never scaled.
    var scale = vec2(select(1.0, mix(size * size * ROCK_GROWTH, size, shape.leafiness), SHAPE == SHAPE_PATCHES));

    // A coarser chunk keeps a quarter of the sites. The others shrink away before it takes over, and those that stay
    // spread to keep the wood closed.
    let morph = select(0.0, morph_at(foot, level), level >= SITE_BITS);
    let stays = level < MAX_PROP_LEVEL && (((prop.column.x | prop.column.y) >> (level & 31u)) & 1u) == 0u;
    let thinnings = f32(max(level, SITE_BITS) - SITE_BITS) + morph;
    scale *= vec2(1.0 + THINNED_SPREAD * thinnings * shape.leafiness, 1.0 + 0.06 * thinnings)
        * select(1.0 - morph * morph, 1.0, stays);
    let reach = mesh_reach(terrain.detail_distance) * clamp(shape.height / 12.0, 0.5, 1.0);
    return Plant(foot, model, shape, scale, kind.y, length(foot) / reach);
}

// In metres, for a tall tree.
const LEAST_MESH_REACH: f32 = 36.0f;
const MESH_REACH_PER_DETAIL: f32 = 0.55f;

fn mesh_reach(detail_distance: f32) -> f32 {
    return max(detail_distance * MESH_REACH_PER_DETAIL, LEAST_MESH_REACH);
}
