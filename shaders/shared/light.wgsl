// Sun, sky, shadows and haze, the same for everything that is drawn.

import package::shared::frame::{DETAIL_PERIOD, frame, shadow_map, shadow_sampler, unpack_light};

// 0, 1 or 2 for low, medium and high.
override QUALITY: u32;
// Whether the target takes linear light.
override LINEAR_TARGET: bool;

// The side of each cascade's shadow map.
const MEDIUM_SHADOW_TEXELS: u32 = 1024u;
const HIGH_SHADOW_TEXELS: u32 = 2048u;

fn unpack_color(word: u32) -> vec3f {
    let color = vec3f(vec3(word, word >> 8u, word >> 16u) & vec3(255u)) * (1.0 / 255.0);
    return color * color;
}

// The sky without clouds or the sun's disc: what distant things fade into.
fn clear_sky(direction: vec3f) -> vec3f {
    let low = 1.0 - max(direction.y, 0.0);
    let lower = low * low;
    let toward = max(dot(direction, frame.sun), 0.0);
    let near_sun = toward * toward;
    let halo = unpack_light(frame.glow) * (near_sun * near_sun * near_sun * (0.35 + 0.65 * lower));
    return mix(unpack_light(frame.zenith), unpack_light(frame.horizon), lower * lower * low) + halo;
}

fn in_sun_view(relative: vec3f) -> vec3f {
    let right = vec3(frame.sun_right.x, 0.0, frame.sun_right.y);
    return vec3(dot(relative.xz, frame.sun_right), dot(relative, cross(frame.sun, right)), dot(relative, frame.sun));
}

fn is_in_cascade(seen: vec2f, index: u32) -> bool {
    let offset = abs(seen - frame.cascades[index].xy);
    return max(offset.x, offset.y) * frame.cascades[index].w < 0.49;
}

// The share of the sun that reaches a point.
fn sunlit(relative: vec3f, normal: vec3f) -> f32 {
    if QUALITY == 0u {
        return 1.0;
    }
    let seen = in_sun_view(relative);
    let far_layer = select(3, 2, is_in_cascade(seen.xy, 2u));
    let layer = select(select(far_layer, 1, is_in_cascade(seen.xy, 1u)), 0, is_in_cascade(seen.xy, 0u));
    let cascade = frame.cascades[layer];
    let texels = f32(select(MEDIUM_SHADOW_TEXELS, HIGH_SHADOW_TEXELS, QUALITY == 2u));
    // Stepping off the surface by a texel or two keeps it from shadowing itself.
    let at = (seen - cascade.xyz) * cascade.w + (in_sun_view(normal) * 1.7 + vec3(0.0, 0.0, 1.0)) * (1.0 / texels);
    let uv = 0.5 + vec2(at.x, -at.y);
    let depth = 0.5 + at.z * frame.shadow_depth_scale / cascade.w;
    let spread = vec2(0.55, 0.2) * (1.0 / texels);
    var lit = textureSampleCompareLevel(shadow_map, shadow_sampler, uv + spread, layer, depth);
    if QUALITY == 2u {
        lit = 0.5 * (lit + textureSampleCompareLevel(shadow_map, shadow_sampler, uv - spread, layer, depth));
    }
    return select(1.0, lit, max(abs(at.x), abs(at.y)) < 0.495);
}

// `open` is the share of the sky that the surroundings leave visible, and `sun` that of the sun.
fn lit_color(albedo: vec3f, normal: vec3f, open: f32, sun: f32) -> vec3f {
    let direct = unpack_light(frame.sun_color) * (max(dot(normal, frame.sun), 0.0) * sun * (0.5 + 0.5 * open));
    let ambient = mix(unpack_light(frame.ground_light), unpack_light(frame.sky_light), normal.y * 0.5 + 0.5);
    return albedo * (direct + ambient * open);
}

// Air thins with height, and everything melts into the sky just before the view distance.
fn hazed(color: vec3f, relative: vec3f) -> vec3f {
    let distance = length(relative);
    let thinness = 1.0 + max(frame.eye.y + 0.5 * relative.y, 0.0) * 0.0007;
    let edge = saturate(dot(relative.xz, relative.xz) * frame.reach_scale * 2.2 - 1.2);
    // Blue scatters most, so far hills turn blue before they turn pale.
    let before_edge = 1.0 - edge * edge * (3.0 - 2.0 * edge);
    let clear = before_edge * thinness / (thinness + distance * frame.haze * vec3(0.62, 0.85, 1.08));
    return mix(clear_sky(relative * (1.0 / distance)), color, clear);
}

// Rolls off the highlights, and encodes for the target.
fn to_target(color: vec3f) -> vec4f {
    let encoded = min(sqrt(color * inverseSqrt(1.0 + 0.45 * color * color)), vec3(1.0));
    if LINEAR_TARGET {
        return vec4(select(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, encoded <= vec3(0.04045)), 1.0);
    }
    return vec4(encoded, 1.0);
}

// A number from -0.5 to 0.5 for each of four integers.
fn scatter(bits: vec4u) -> vec4f {
    let mixed = (bits ^ (bits >> vec4(15u))) * 0x2c1b3c6du;
    return vec4f(bitcast<vec4i>(mixed) >> vec4(8u)) * (1.0 / 16777216.0);
}

fn random(cell: vec3i) -> f32 {
    let bits = bitcast<vec3u>(cell) * vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    return scatter(vec4(bits.x ^ bits.y ^ bits.z)).x;
}

// Solid value noise with cells `size` metres wide, a power of two: its gradient per cell, then its value.
fn solid_noise(position: vec3f, size: f32) -> vec4f {
    let scaled = position / size;
    let cell = bitcast<vec3u>(vec3i(floor(scaled)));
    let t = fract(scaled);
    let wrap = u32(DETAIL_PERIOD / size) - 1u;
    let x = ((cell.x + vec4(0u, 1u, 0u, 1u)) & vec4(wrap)) * 0x9e3779b1u;
    let xz = x ^ (((cell.z + vec4(0u, 0u, 1u, 1u)) & vec4(wrap)) * 0xc2b2ae3du);
    let below = scatter(xz ^ vec4(cell.y * 0x85ebca77u));
    let rise = scatter(xz ^ vec4((cell.y + 1u) * 0x85ebca77u)) - below;
    let fade = t * t * (3.0 - 2.0 * t);
    let level = below + rise * fade.y;
    let line = mix(level.xy, level.zw, fade.z);
    let rises = mix(rise.xy, rise.zw, fade.z);
    let slope = vec3(line.y - line.x, mix(rises.x, rises.y, fade.x), mix(level.z - level.x, level.w - level.y, fade.x));
    return vec4(slope * 6.0 * t * (1.0 - t), mix(line.x, line.y, fade.x));
}

fn level_color(level: u32) -> vec3f {
    let hue = 0.55 + 0.45 * cos(f32(level) * 2.4 + vec3(0.0, 2.1, 4.2));
    return hue * hue * 0.7;
}
