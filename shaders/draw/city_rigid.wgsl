// Draws the city's rigid prefabs: buildings, their trim, street furniture, trees and the car.
// Windows are a pattern on the walls, so a distant building is five quads and still has them.

import package::shared::city::{
    BAY, FACADE, GLASS, LAMP, LEAVES, MAX_BAYS, NIGHT, PLAIN, PrefabVertex, STOREY, TINTED, city_solid, from_anchor,
    stripes_cover,
};
import package::shared::frame::frame;
import package::shared::light::{clear_sky, unpack_color};
import package::shared::noise::random;
import package::shared::surface::{Solid, drawn_solid, record_solid};

const_assert PLAIN == 0u && TINTED == 1u;

struct Rigid {
    @location(4) anchor: vec2i,
    // The unit direction of its x on the map.
    @location(5) axis: vec2f,
    @location(6) offset: vec3f,
    // The colour's three bytes, and a random one.
    @location(7) tint: u32,
    @location(8) size: vec3f,
    // The share of a bay that a window fills, across and up, in 255ths; then how far its x and z rise per
    // metre, in signed 256ths.
    @location(9) shape: u32,
}

struct Wall {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f,
    // In bays and storeys.
    @location(1) grid: vec2f,
    @location(2) @interpolate(flat) normal: vec3f,
    @location(3) @interpolate(flat) color: vec3f,
    // The material, the random byte and the window's two shares.
    @location(4) @interpolate(flat) key: u32,
}

fn turned(axis: vec2f, v: vec3f) -> vec3f {
    return vec3(axis.x * v.x - axis.y * v.z, v.y, axis.y * v.x + axis.x * v.z);
}

@vertex
fn vertex(corner: PrefabVertex, instance: Rigid) -> Wall {
    var place = corner.place * instance.size;
    let tilt = vec2f(bitcast<vec2i>(vec2(instance.shape << 8u, instance.shape)) >> vec2(24u)) / 256.0;
    let material = corner.surface >> 24u;
    let width = select(instance.size.x, instance.size.z, abs(corner.normal.x) > 0.5);
    let bays = clamp(floor(width * 2.0 / BAY + 0.5), 1.0, f32(MAX_BAYS));
    let grid = vec2((corner.pattern.x * 0.5 + 0.5) * bays + corner.pattern.y * 16.0, place.y / STOREY);
    place += vec3(-tilt.x * place.y, dot(tilt, place.xz), -tilt.y * place.y);
    let relative = from_anchor(instance.anchor, instance.offset + turned(instance.axis, place));
    let is_tinted = material == TINTED || material == FACADE || material == LEAVES;
    let tint = select(vec3(1.0), unpack_color(instance.tint), is_tinted);
    let key = material | ((instance.tint >> 24u) << 8u) | (instance.shape << 16u);
    let normal = normalize(turned(instance.axis, corner.normal / instance.size));
    let clip = frame.clip_from_relative * vec4(relative, 1.0);
    return Wall(clip, relative, grid, normal, unpack_color(corner.surface) * tint, key);
}

// How brightly a group of 2^bits bays and storeys is lit. A group has dark rooms too.
fn rooms_lit(grid: vec2f, bits: vec2u, seed: i32) -> f32 {
    let group = random(vec3(vec2i(grid) >> (bits & vec2(31u)), seed + 256 * i32(bits.x + bits.y)));
    return f32(group > 0.2) * group * select(2.0, 1.4, bits.x + bits.y > 0u);
}

fn solid_of(wall: Wall) -> Solid {
    let material = wall.key & 255u;
    let blur = max(fwidth(wall.grid), vec2(1e-4));
    let shares = vec2f(vec2(wall.key >> 16u, wall.key >> 24u) & vec2(255u)) * (0.5 / 255.0);
    let is_facade = material == FACADE;
    let window = stripes_cover(wall.grid.x, shares.x, blur.x) * stripes_cover(wall.grid.y, shares.y, blur.y);
    let pane = select(f32(material == GLASS), window, is_facade);
    let room = random(vec3(vec2i(wall.grid), i32((wall.key >> 8u) & 255u))) * f32(is_facade);
    let distinct = saturate(1.5 - 2.0 * min(blur.x, blur.y));

    let direction = wall.relative * (1.0 / length(wall.relative));
    let bounced = reflect(direction, wall.normal);
    let glance = 1.0 - abs(dot(direction, wall.normal));
    // Below the horizon a pane shows the street, which is darker than the sky.
    let reflectance = 0.2 + 0.14 * room * distinct + 0.5 * glance * glance * glance;
    let mirrored = clear_sky(bounced) * (0.45 + 0.55 * saturate(bounced.y * 5.0 + 0.7)) * reflectance;
    var is_lit = 0.0;
    if NIGHT {
        // Where rooms are finer than pixels, a group of them is lit or dark together.
        let groups = max(log2(blur * 1.5), vec2(0.0));
        let finer = vec2u(groups);
        let seed = i32((wall.key >> 8u) & 255u);
        let t = fract(groups);
        let low = mix(rooms_lit(wall.grid, finer, seed), rooms_lit(wall.grid, finer + vec2(1u, 0u), seed), t.x);
        let tall = mix(rooms_lit(wall.grid, finer + vec2(0u, 1u), seed), rooms_lit(wall.grid, finer + 1u, seed), t.x);
        is_lit = mix(low, tall, t.y) * f32(is_facade);
    }
    let lamplight = vec3(1.0, 0.68, 0.3) * pane * is_lit + wall.color * 3.0 * f32(material == LAMP);
    let lights = select(vec3(0.0), frame.night * lamplight, NIGHT);
    let blinds = vec3(0.02, 0.025, 0.03) + 0.14 * f32(room < -0.36) * distinct;
    // Streets shade the lowest storeys.
    let open = select(1.0, 0.72 + 0.28 * saturate(wall.grid.y * 0.25), is_facade);
    return city_solid(mix(wall.color, blinds, pane), wall.normal, open, mirrored * pane + lights);
}

@fragment
fn fragment(wall: Wall) -> @location(0) vec4f {
    return drawn_solid(solid_of(wall), wall.relative);
}

@fragment
fn record(wall: Wall) -> @location(0) vec4u {
    return record_solid(solid_of(wall));
}
