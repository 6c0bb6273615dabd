// Puts the finished picture and its depth into the host's pass.

import package::shared::frame::frame;
import package::shared::light::QUALITY;
import package::shared::output::to_target;
import package::shared::squares::unpack_shaded;

// Without the sky, the host's clear colour shows.
override SKY: bool;

@group(1) @binding(0) var finished: texture_2d<u32>;
@group(1) @binding(1) var accumulated: texture_2d<f32>;
@group(1) @binding(2) var finished_depths: texture_depth_2d;

struct Cover {
    @builtin(position) clip: vec4f,
    // In our pixels, wherever the host's viewport lies.
    @location(0) place: vec2f,
}

struct Presented {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Cover {
    let at = vec2f(vec2(corner & 1u, corner >> 1u)) * 2.0;
    return Cover(vec4(at * 2.0 - 1.0, 0.0, 1.0), vec2(at.x, 1.0 - at.y) * frame.size);
}

@fragment
fn fragment(cover: Cover) -> Presented {
    let place = vec2i(cover.place);
    let depth = textureLoad(finished_depths, place, 0);
    var color: vec3f;
    if QUALITY == 2u {
        color = textureLoad(accumulated, place, 0).rgb;
    } else {
        color = min(unpack_shaded(textureLoad(finished, place, 0).x), vec3(1.0));
    }
    if !SKY && depth == 0.0 {
        discard;
    }
    return Presented(to_target(color), depth);
}
