// Sun, sky, shadows and haze, the same for everything that is drawn.

import package::shared::frame::{
    CLOUD_PERIOD, HIGH_SUN, LIGHT_STEP, SKY_MAP_HEIGHT, SKY_MAP_WIDTH, clamping, cloud_map, frame, repeating,
    shadow_map, shadow_sampler, sky_map, unpack_light,
};

// 0, 1 or 2 for low, medium and high.
override QUALITY: u32;

// The side of each cascade's shadow map.
const MEDIUM_SHADOW_TEXELS: u32 = 1024u;
const HIGH_SHADOW_TEXELS: u32 = 2048u;

fn unpack_color(word: u32) -> vec3f {
    let color = vec3f(vec3(word, word >> 8u, word >> 16u) & vec3(255u)) * (1.0 / 255.0);
    return color * color;
}

// The sky without clouds or the sun's disc: what distant things fade into.
fn clear_sky(direction: vec3f) -> vec3f {
    if QUALITY > 0u {
        const TEXELS = vec2f(vec2(SKY_MAP_WIDTH, SKY_MAP_HEIGHT));
        let sunward = direction.z * frame.sun_right.x - direction.x * frame.sun_right.y;
        // Under the horizon the sun's glow dies away.
        let place = sqrt(saturate(vec2(0.5 - 0.5 * sunward * saturate(1.0 + 1.8 * direction.y), direction.y)));
        let root = textureSampleLevel(sky_map, clamping, (place * (TEXELS - 1.0) + 0.5) / TEXELS, 0.0).rgb
            * (1023.0 * LIGHT_STEP);
        return root * root;
    }
    // Three colours that are fitted to the map cost a software driver less than reading it.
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
    // The frames of anti-aliasing soften the edge.
    let nudge = frame.jitter * frame.size * (0.7 / texels);
    let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, uv + nudge, layer, depth);
    return select(1.0, lit, max(abs(at.x), abs(at.y)) < 0.495) * (1.0 - 0.56 * cloud_shade(relative));
}

// The clouds' place in their map, at a relative x and z.
fn cloud_place(relative: vec2f) -> vec2f {
    return frame.cloud_origin + relative * (1.0 / CLOUD_PERIOD);
}

fn cloud_shade(relative: vec3f) -> f32 {
    let along_ray = (frame.cloud_height - relative.y) / max(frame.sun.y, 0.1);
    let density = textureSampleLevel(cloud_map, repeating, cloud_place(relative.xz + frame.sun.xz * along_ray), 0.0).r;
    // A low sun shines in under them.
    return smoothstep(0.0, 0.07, density - frame.cloud_threshold) * saturate(frame.sun.y * 5.0 - 0.5);
}

// Less air lies before the sun on a peak, which matters most when it is low.
fn sun_color_at(relative: vec3f) -> vec3f {
    let low = unpack_light(frame.sun_color);
    if QUALITY == 0u {
        return low;
    }
    return mix(
        low, unpack_light(frame.high_sun_color), saturate((frame.eye.y + relative.y - frame.haze_floor) / HIGH_SUN),
    );
}

fn ambient_light(normal: vec3f) -> vec3f {
    return mix(unpack_light(frame.ground_light), unpack_light(frame.sky_light), normal.y * 0.5 + 0.5);
}

// The share of each colour that passes through the air and the mist between the eye and a point.
fn clearness(rise: f32, distance: f32) -> vec3f {
    // One over the heights in which each thins by half.
    const THINNING = vec2(1.0 / 3500.0, 1.0 / 330.0);
    let above = frame.eye.y - frame.haze_floor;
    let ends = max(vec2(above, above + rise), vec2(0.0));
    // The mean of e^-h over a span s from the lower end is (1 - e^-s) / s, or nearly 1 / sqrt(1 + s + s^2).
    let span = abs(ends.y - ends.x) * THINNING * 0.693;
    let means = exp2(-min(ends.x, ends.y) * THINNING) * inverseSqrt(1.0 + span + span * span);
    // Air scatters blue most, so far hills turn blue before they turn pale.
    return exp2(-distance * (means.x * frame.haze * vec3(0.3, 0.46, 0.76) + means.y * frame.mist));
}

// What lies beyond the view distance: the sky, and under the horizon a hazy plain.
fn beyond(sky: vec3f, direction: vec3f) -> vec3f {
    let drop = max(frame.eye.y - frame.haze_floor, 1.0);
    let distance = max(drop / max(-direction.y, 1e-6), inverseSqrt(frame.reach_scale));
    let is_ground = saturate(-direction.y * 60.0) * frame.has_far_land;
    return mix(sky, unpack_light(frame.far_land), clearness(-drop, distance) * is_ground);
}

// Air thins with height, and everything melts into what lies beyond just before the view distance.
fn hazed(color: vec3f, relative: vec3f) -> vec3f {
    let distance = length(relative);
    let direction = relative * (1.0 / distance);
    let remoteness = dot(relative.xz, relative.xz) * frame.reach_scale;
    let edge = saturate(remoteness * 2.2 - 1.2);
    let before_edge = 1.0 - edge * edge * (3.0 - 2.0 * edge);
    if QUALITY > 0u {
        // The horizon's colour takes a long way through the air. A shorter one has that of the sky above it.
        let up = max(direction.y, 0.0);
        let air = clear_sky(vec3(direction.x, up
            + 0.06 * saturate(1.0 - remoteness) * saturate(1.0 - up * 4.0), direction.z));
        return mix(beyond(air, direction), mix(air, color, clearness(relative.y, distance)), before_edge);
    }
    let sky = clear_sky(direction);
    let thinness = 1.0 + max(frame.eye.y + 0.5 * relative.y, 0.0) * 0.0007;
    return mix(sky, color, before_edge * thinness / (thinness + distance * frame.haze * vec3(0.62, 0.85, 1.08)));
}

// Rolls off the highlights, and encodes as sRGB.
fn displayed(color: vec3f) -> vec3f {
    return min(sqrt(color * inverseSqrt(1.0 + 0.45 * color * color)), vec3(1.0));
}

// The light that `displayed` was given.
fn undisplayed(encoded: vec3f) -> vec3f {
    let light = encoded * encoded;
    return light * inverseSqrt(1.0 - 0.45 * light * light);
}

fn level_color(level: u32) -> vec3f {
    let hue = 0.55 + 0.45 * cos(f32(level) * 2.4 + vec3(0.0, 2.1, 4.2));
    return hue * hue * 0.7;
}
