// Draws the culled plants and rocks that are near, a cluster of quads to an entry.

import package::shared::chunk::SHAPE_PATCHES;
import package::shared::foliage::{SHADOW, is_hole, listed, own_tint, pictured_share, skins, visible};
import package::shared::frame::{dither, frame, repeating};
import package::shared::light::unpack_color;
import package::shared::plants::{CLUSTER_QUADS, SKIN_SIDE};
import package::shared::props::YAW_STRIDE;
import package::shared::surface::{matte, record_solid};
import package::shared::terrain::{FACES_PER_INSTANCE, SHAPE};

// A corner's place counts this many to a metre, and its place on its skin this many to the skin's width.
const PLACE_STEPS: f32 = 256.0f;
const UV_STEPS: f32 = 1024.0f;

// Four words: x and y; z below the normal, in five bits each; the place on the skin; and the colour below the skin
// (7 bits) and whether it is tinted.
@group(1) @binding(6) var<storage> model_corners: array<vec4u>;

struct MeshCorner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    // Its colour, and how much light comes through it.
    @location(1) color: vec4f,
    // The normal, and the share of its pixels that its picture draws.
    @location(2) normal: vec4f,
    @location(3) @interpolate(flat) skin: u32,
}

fn signed_halves(word: u32) -> vec2f {
    return vec2f(bitcast<vec2i>(vec2(word << 16u, word)) >> vec2(16u));
}

fn turned(v: vec3f, heading: vec2f) -> vec3f {
    return vec3(v.x * heading.x - v.z * heading.y, v.y, v.x * heading.y + v.z * heading.x);
}

@vertex
fn vertex(@builtin(instance_index) batch: u32, @builtin(vertex_index) vertex: u32) -> MeshCorner {
    let index = batch * (FACES_PER_INSTANCE / CLUSTER_QUADS) + vertex / (4u * CLUSTER_QUADS);
    let found = listed(index);
    let plant = found.plant;
    let words = model_corners[((plant.shape.quads >> 10u) + found.cluster * CLUSTER_QUADS) * 4u
        + vertex % (4u * CLUSTER_QUADS)];
    let is_smooth = SHAPE == SHAPE_PATCHES;
    let yaw = radians(f32(select(found.looks * 90u, found.looks * YAW_STRIDE, is_smooth) % 360u));
    let heading = vec2(cos(yaw), sin(yaw));
    var place = turned(vec3(signed_halves(words.x), signed_halves(words.y).x) / PLACE_STEPS, heading) * plant.scale.xyx;
    let is_tinted = words.w >> 31u != 0u;
    let leafiness = plant.shape.leafiness * f32(is_tinted);
    if is_smooth && !SHADOW {
        // The wind stirs the leaves. A whole number of sways fits the period of the time.
        let sway = sin(frame.time * (6.2831853 / 4.0) + yaw + dot(place, vec3(0.9, 0.5, 0.7)));
        place += vec3(0.05, 0.02, 0.03) * (sway * leafiness * saturate(place.y * 0.5));
    }
    let normal = vec3f((vec3(words.y) >> vec3(16u, 21u, 26u)) & vec3(31u)) - 15.0;
    let color = unpack_color(words.w) * select(vec3(1.0), own_tint(found), is_tinted);
    let clip = select(vec4(0.0), frame.clip_from_relative * vec4(plant.foot + place, 1.0), index < visible.count);
    let facing = vec4(turned(normal, heading), pictured_share(plant));
    return MeshCorner(clip, signed_halves(words.z) / UV_STEPS, vec4(color, leafiness), facing, (words.w >> 24u) & 127u);
}

@fragment
fn record(corner: MeshCorner) -> @location(0) vec4u {
    let texel = textureSample(skins, repeating, corner.uv, corner.skin);
    if texel.a < 0.5 || dither(corner.clip.xy) < corner.normal.w {
        discard;
    }
    var solid = matte(corner.color.rgb * texel.rgb * texel.rgb, normalize(corner.normal.xyz), 0.9);
    solid.translucence = corner.color.w;
    solid.shadow_offset.y = 0.1 + corner.color.w * 0.9;
    return record_solid(solid);
}

@fragment
fn cut_out(corner: MeshCorner) {
    // Meshes cast shadows only into the finest cascade, whose texels suit this level.
    if is_hole(corner.uv, corner.skin, SKIN_SIDE, 2u) {
        discard;
    }
}
