// The sky at low quality, drawn last at infinite depth, so that it costs only the pixels that nothing else covers.

import package::shared::frame::{dither, frame};
import package::shared::light::displayed;
import package::shared::output::to_target;
import package::shared::sky::whole_sky;

struct Sky {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Sky {
    let at = vec2f(vec2(corner & 1u, corner >> 1u)) * 4.0 - 1.0;
    return Sky(vec4(at, 0.0, 1.0), frame.ray_forward + frame.ray_right * at.x + frame.ray_up * at.y);
}

@fragment
fn fragment(sky: Sky) -> @location(0) vec4f {
    // Dither, or the gradient would band.
    let chance = dither(sky.clip.xy);
    return to_target(displayed(whole_sky(normalize(sky.ray), chance) * (0.995 + chance * 0.01)));
}
