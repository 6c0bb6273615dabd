// What the shading kernels share: the recorded surfaces, the squares of the picture that hold each kind, and the
// result.

import package::shared::frame::{NEAR, dither, ray_through};
import package::shared::light::displayed;
import package::shared::squares::{SQUARES_ACROSS, corner_index};
import package::shared::surface::KIND_SHIFT;

@group(1) @binding(16) var surfaces: texture_2d<u32>;
@group(1) @binding(17) var depths: texture_depth_2d;
@group(1) @binding(18) var<storage> squares: array<u32>;
// As `displayed` gives it, ten bits each.
@group(1) @binding(19) var shaded: texture_storage_2d<r32uint, read_write>;

struct Pixel {
    place: vec2u,
    words: vec4u,
    // Its ray is 1 long ahead. The sky has no relative place.
    ray: vec3f,
    relative: vec3f,
    // Whether it is of the kind that is being shaded.
    is_wanted: bool,
}

fn pixel_of(kind: u32, group: vec3u, within: vec3u) -> Pixel {
    let index = group.y * SQUARES_ACROSS + group.x;
    let size = textureDimensions(surfaces);
    let corner = squares[corner_index(kind, index, size)];
    let place = vec2(corner & 0xffffu, corner >> 16u) + within.xy;
    let read = min(place, size - 1u);
    let words = textureLoad(surfaces, read, 0);
    let ray = ray_through(vec2f(place) + 0.5);
    let is_wanted = index < squares[4u * kind + 3u] && all(place == read) && words.x >> KIND_SHIFT == kind;
    return Pixel(place, words, ray, ray * (NEAR / max(textureLoad(depths, read, 0), 1e-12)), is_wanted);
}

fn store_shaded(pixel: Pixel, color: vec3f) {
    // Dithered by a step of the picture, or gradients would band.
    let counts = bitcast<vec3u>(vec3i(displayed(color) * 1019.0 + dither(vec2f(pixel.place)) * 4.0));
    if pixel.is_wanted {
        textureStore(shaded, pixel.place, vec4(counts.r | (counts.g << 10u) | (counts.b << 20u)));
    }
}
