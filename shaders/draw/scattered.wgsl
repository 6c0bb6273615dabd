// Draws the culled trees and rocks, a batch to an instance. Each is a lathe: rings of corners round a trunk,
// whose radii and heights come from a profile. Four square sides make it a block tree.

import package::shared::chunk::{SHAPE_PATCHES, unpack_item};
import package::shared::frame::frame;
import package::shared::light::{hazed, lit_color, random, solid_noise, sunlit, to_target};
import package::shared::props::{BROADLEAF, ROCK, SITE_BITS, YAW_STRIDE, unpack_prop};
import package::shared::terrain::{SHAPE, Visible, cell_size, column_position, draws, terrain};

const PROPS_PER_INSTANCE: u32 = 16u;
const MAX_RINGS: u32 = 10u;

struct Lathe {
    // For each ring of each kind: radius and height in metres, whether it is foliage, and its share of the height.
    profiles: array<vec4f, 3u * MAX_RINGS>,
    sides: u32,
    padding_0: u32,
    padding_1: vec2u,
}

@group(1) @binding(2) var<storage> list: array<vec2u>;
@group(1) @binding(3) var<uniform> visible: Visible;
@group(1) @binding(4) var<uniform> lathe: Lathe;

struct Skin {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f,
    // The colour of its foliage or stone, and how much of that there is and not bark.
    @location(1) color: vec4f,
    // Out of the crown, and how much sky reaches here.
    @location(2) outward: vec4f,
}

@vertex
fn vertex(@builtin(instance_index) batch: u32, @builtin(vertex_index) vertex: u32) -> Skin {
    // The indices hold the prop, the ring and the side in fields of their own, which spares dividing.
    let index = batch * PROPS_PER_INSTANCE + (vertex >> 7u);
    let ring = (vertex >> 3u) & 15u;
    let side = vertex & 7u;
    let item = unpack_item(list[min(index, visible.count - 1u)]);
    let level = draws[item.draw].level;
    let prop = unpack_prop(item, level);
    let profile = lathe.profiles[prop.kind * MAX_RINGS + ring];
    let is_smooth = SHAPE == SHAPE_PATCHES;
    let is_rock = prop.kind == ROCK;
    let looks = i32(prop.looks);
    let size = 0.7 + f32(prop.looks & 15u) * 0.04;
    // Where sites are thinned out, trees spread to keep the wood closed.
    let spread = select(1.0 + 0.55 * f32(max(level, SITE_BITS) - SITE_BITS), 1.0, is_rock);

    // Every second ring of a smooth prop is twisted by half a side.
    let sides_round = f32(side) + 0.5 + select(0.0, f32(ring / 2u) * 0.5, is_smooth);
    let yaw = select(0u, prop.looks * YAW_STRIDE % 360u, is_smooth);
    let angle = radians(sides_round * 360.0 / f32(lathe.sides) + f32(yaw));
    let around = vec2(cos(angle), sin(angle));
    var place = vec3(around.x * profile.x, profile.y, around.y * profile.x) * vec3(spread, 1.0, spread);
    if is_smooth {
        let lump = random(vec3(looks, i32(ring), i32(side))) * profile.z;
        let lumpy = place * vec3(1.0 + lump * 0.55, 1.0, 1.0 + lump * 0.55) + vec3(0.0, lump * profile.x * 0.35, 0.0);
        place = lumpy * select(size, size * size * 1.3, is_rock);
    } else {
        // Whole blocks taller, never scaled.
        let extra_blocks = f32(prop.looks % 3u) * f32(ring > 0u && !is_rock);
        place = vec3(place.x * 1.4142135, place.y + extra_blocks, place.z * 1.4142135);
    }
    // The foot goes well into the ground, which slopes and morphs.
    place.y -= select(0.0, 0.5 + cell_size(level), ring == 0u);
    let foot = column_position(draws[item.draw].origin, 0u, vec2f(prop.column));
    let relative = place + vec3(foot.x, f32(prop.y) + f32(prop.sixteenths) / 16.0 - terrain.eye.y, foot.y);

    let shade = f32(prop.looks >> 4u) / 15.0;
    let needles = mix(vec3(0.028, 0.085, 0.04), vec3(0.06, 0.14, 0.04), shade);
    let leaves = mix(vec3(0.055, 0.17, 0.03), vec3(0.2, 0.28, 0.04), shade * shade);
    let stone = vec3(0.22, 0.21, 0.19) * (0.8 + 0.5 * shade);
    let color = select(select(needles, leaves, prop.kind == BROADLEAF), stone, is_rock);
    let clip = select(vec4(0.0), frame.clip_from_relative * vec4(relative, 1.0), index < visible.count);
    let normal_and_openness = vec4(around.x, profile.w * 1.6 - 0.6, around.y, 0.45 + 0.55 * profile.w);
    return Skin(clip, relative, vec4(color, profile.z), normal_and_openness);
}

@fragment
fn fragment(skin: Skin) -> @location(0) vec4f {
    let facet = normalize(cross(dpdy(skin.relative), dpdx(skin.relative)));
    let pixel = length(skin.relative) * frame.pixel_angle;
    let position = skin.relative + frame.eye;
    var speckle = 0.0;
    var normal = normalize(mix(facet, normalize(skin.outward.xyz), 0.25 + 0.5 * saturate(pixel)));
    if SHAPE == SHAPE_PATCHES {
        let leaf = solid_noise(position, 0.5) * saturate(1.3 - pixel * 3.0);
        speckle = leaf.w * 0.9;
        normal = normalize(normal + normalize(skin.outward.xyz) * 0.6 - leaf.xyz * 0.5);
    } else {
        let inside = position - facet * 0.05 + vec3(0.5, 0.0, 0.5);
        let coarse_speckle = random(vec3i(floor(inside))) * 0.3 * saturate(1.5 - pixel);
        speckle = coarse_speckle + random(vec3i(floor(inside * 4.0))) * 0.5 * saturate(1.0 - pixel * 6.0);
    }
    let albedo = select(vec3(0.09, 0.055, 0.03), skin.color.rgb, skin.color.w > 0.02) * (1.0 + speckle);
    // Light filters through leaves, so their own shadow is never black.
    let sun = 0.15 + 0.85 * sunlit(skin.relative, facet);
    return to_target(hazed(lit_color(albedo, normal, skin.outward.w, sun), skin.relative));
}
