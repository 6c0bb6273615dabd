// The sky, drawn last at infinite depth, so that it costs only the pixels that nothing else covers.

import package::shared::frame::{frame, shadow_map, shadow_sampler, unpack_light};
import package::shared::light::{QUALITY, clear_sky, random, solid_noise, to_target};

struct Sky {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Sky {
    let at = vec2f(vec2(corner & 1u, corner >> 1u)) * 4.0 - 1.0;
    return Sky(vec4(at, 0.0, 1.0), frame.ray_forward + frame.ray_right * at.x + frame.ray_up * at.y);
}

fn with_clouds(sky: vec3f, direction: vec3f) -> vec3f {
    let place = direction.xz / (max(direction.y, 0.0) + 0.12) * 14.0 + frame.time * 0.03;
    let broad = solid_noise(vec3(place.x, 3.0, place.y), 16.0);
    let turned = vec3(place.x * 0.8 + place.y * 0.6, 0.0, place.y * 0.8 - place.x * 0.6) + broad.xyz * 1.5;
    let middle = solid_noise(turned, 4.0);
    let fine = solid_noise(turned.zyx + middle.xyz * 0.4, 1.0).w;
    let thickness = broad.w + 0.42 * middle.w + 0.13 * fine - 0.06;
    let cover = smoothstep(0.0, 0.28, thickness) * smoothstep(0.02, 0.22, direction.y) * frame.open_sky;
    let lit = saturate(0.95 - thickness * 1.1 - 0.25 * dot(broad.xz, frame.sun.xz));
    let shaded_cloud = unpack_light(frame.horizon) * 0.7 + unpack_light(frame.sky_light) * 0.2;
    return mix(sky, shaded_cloud + unpack_light(frame.sun_color) * 0.5 * lit, cover * 0.9);
}

@fragment
fn fragment(sky: Sky) -> @location(0) vec4f {
    // Named, so that this shader's bindings are those of all the others.
    _ = shadow_map;
    _ = shadow_sampler;
    let direction = normalize(sky.ray);
    let from_sun = 1.0 - dot(direction, frame.sun);
    let disc = saturate(2.0 - from_sun * 9000.0) * 6.0 + 0.5 / (1.0 + from_sun * 900.0);
    let above = saturate(direction.y * 40.0) * frame.open_sky;
    var color = clear_sky(direction) + unpack_light(frame.sun_color) * disc * above;
    if QUALITY > 0u {
        let star = saturate((random(vec3i(floor(direction * 420.0))) - 0.4985) * 600.0);
        // Lamps are lit while the sun is still up. Stars wait until it has set, when `night` is 0.64.
        let darkness = saturate((frame.night - 0.64) / 0.36);
        color = with_clouds(color + star * darkness * above, direction);
    }
    // Dither, or the gradient would band.
    let grain = fract(dot(sky.clip.xy, vec2(0.7548777, 0.5698403))) - 0.5;
    return to_target(color * (1.0 + grain * 0.01));
}
