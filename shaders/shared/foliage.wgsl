// What the shaders of meshes and of their pictures share.

import package::shared::chunk::MAX_DRAWS;
import package::shared::light::unpack_color;
import package::shared::plants::{HANDOVER, Plant, planted};
import package::shared::props::{PROPS_PER_SLOT, unpack_prop};
import package::shared::terrain::{Visible, draws};

// Whether it is drawn into a shadow map.
override SHADOW: bool;

// An entry is a prop's index in its chunk, below the draw; and its cluster.
@group(1) @binding(2) var<storage> list: array<vec2u>;
@group(1) @binding(3) var<uniform> visible: Visible;
@group(1) @binding(4) var<storage> props: array<vec2u>;
// Of leaves and bark for a mesh, and of whole models for a picture.
@group(1) @binding(5) var skins: texture_2d_array<f32>;

struct Listed {
    plant: Plant,
    looks: u32,
    cluster: u32,
}

fn listed(index: u32) -> Listed {
    let entry = list[min(index, visible.count - 1u)];
    let draw = entry.x / PROPS_PER_SLOT % MAX_DRAWS;
    let prop = unpack_prop(props[draws[draw].slot * PROPS_PER_SLOT + entry.x % PROPS_PER_SLOT]);
    return Listed(planted(prop, draws[draw].origin, draws[draw].level), prop.looks, entry.y);
}

// What a prop's leaves or stone are multiplied by. No two neighbours are quite alike.
fn own_tint(found: Listed) -> vec3f {
    let shade = f32(found.looks >> 4u) / 15.0 - 0.5;
    return unpack_color(found.plant.tint) * 4.0
        * (1.0 + shade * mix(vec3(0.35), vec3(0.7, 0.4, 0.1), found.plant.shape.leafiness));
}

// The share of a prop's pixels that its picture draws. Its mesh draws the others.
fn pictured_share(plant: Plant) -> f32 {
    return saturate((plant.remoteness - HANDOVER) / (1.0 - HANDOVER));
}

// Whether light passes a place of a skin. A shadow map is filtered later, so the nearest texel will do.
fn is_hole(uv: vec2f, skin: u32, side: u32, level: u32) -> bool {
    let last = (side >> (level & 31u)) - 1u;
    return textureLoad(skins, bitcast<vec2u>(vec2i(uv * f32(last + 1u))) & vec2(last), skin, level).a < 0.5;
}
