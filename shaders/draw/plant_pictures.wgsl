// Draws each culled plant or rock that is far as one quad that faces the viewer, with a picture of its model.

import package::shared::foliage::{SHADOW, is_hole, listed, own_tint, pictured_share, skins, visible};
import package::shared::frame::{clamping, dither, frame};
import package::shared::plants::{PORTRAIT_SIDE, VIEWS};
import package::shared::surface::{matte, record_solid};
import package::shared::terrain::FACES_PER_INSTANCE;

struct PictureCorner {
    @builtin(position) clip: vec4f,
    // Its place in the picture, and the normal of a round crown there.
    @location(0) uv: vec2f,
    @location(1) normal: vec3f,
    // The tint, and whether it is a plant.
    @location(2) @interpolate(flat) tint: vec4f,
    // Its picture, with a fraction for the share of the next; the share of its pixels that it draws; and its radius.
    // In a shadow map the last is the mip level to read.
    @location(3) @interpolate(flat) traits: vec3f,
}

@vertex
fn vertex(@builtin(instance_index) batch: u32, @builtin(vertex_index) vertex: u32) -> PictureCorner {
    let index = batch * FACES_PER_INSTANCE + vertex / 4u;
    let found = listed(index);
    let plant = found.plant;
    let half = vec2(plant.shape.radius, plant.shape.height * 0.5) * plant.scale;
    // A boulder's picture is sunk, or a slope would leave one end of it in the air.
    let middle = plant.foot + vec3(0.0, half.y * (0.4 + 0.6 * plant.shape.leafiness), 0.0);
    let to_viewer = select(normalize(-middle), frame.sun, SHADOW);
    let level = length(to_viewer.xz);
    let right = select(vec3(1.0, 0.0, 0.0), vec3(to_viewer.z, 0.0, -to_viewer.x) / level, level > 1e-4);
    let up = cross(to_viewer, right);
    // Each picture just holds the cylinder round its model.
    let rise = max(to_viewer.y, 0.0);
    let corner = vec2f(vec2((vertex + 1u) >> 1u, vertex >> 1u) & vec2(1u)) * 2.0 - 1.0;
    let aside = right * (corner.x * half.x) + up * (corner.y * (half.y * level + half.x * rise));
    // It is drawn nearer than its middle, or the slope that it stands on would cut it.
    let nearer = select(1.0 - min(0.7 * half.x * plant.shape.leafiness / length(middle), 0.5), 1.0, SHADOW);
    let clip = select(
        vec4(0.0), frame.clip_from_relative * vec4((middle + aside) * nearer, 1.0), index < visible.count,
    );

    let mirror = select(0.5, -0.5, (found.looks & 16u) != 0u);
    let view = atan2(rise, level) * (f32(VIEWS - 1u) / 1.5708);
    // Most of each view's range is its own alone.
    let picture = f32(plant.model * VIEWS) + floor(view) + saturate(fract(view) * 3.0 - 1.0);
    let normal = right * (corner.x * 1.25) + up * (corner.y * 0.9) + to_viewer * 0.6 + vec3(0.0, 0.45, 0.0);
    let mip_level = clamp(log2(f32(PORTRAIT_SIDE) * frame.shadow_texel / half.x) - 0.5, 0.0, 5.0);
    let traits = vec3(picture, pictured_share(plant), select(half.x, mip_level, SHADOW));
    return PictureCorner(
        clip, 0.5 + corner * vec2(mirror, -0.5), normal, vec4(own_tint(found), plant.shape.leafiness), traits,
    );
}

@fragment
fn record(corner: PictureCorner) -> @location(0) vec4u {
    let chance = dither(corner.clip.xy);
    let texel = textureSample(skins, clamping, corner.uv, i32(corner.traits.x + chance * 0.999));
    if texel.a < 0.5 || chance >= corner.traits.y {
        discard;
    }
    let color = texel.rgb * texel.rgb;
    // Of a plant, what is green is leaves.
    let leafiness = saturate((texel.g / max(texel.r, 0.01) - 1.0) * 12.0) * corner.tint.w;
    var solid = matte(
        color * mix(vec3(1.0), corner.tint.rgb, max(leafiness, 1.0 - corner.tint.w)), normalize(corner.normal), 0.9,
    );
    solid.translucence = leafiness;
    // Its own shadow is a flat cut-out through its middle.
    solid.shadow_offset.y = corner.traits.z * 0.9;
    return record_solid(solid);
}

@fragment
fn cut_out(corner: PictureCorner) {
    if is_hole(corner.uv, u32(corner.traits.x + 0.5), PORTRAIT_SIDE, u32(corner.traits.z)) {
        discard;
    }
}
