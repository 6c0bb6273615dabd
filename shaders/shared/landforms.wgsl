// Shapes beyond plain octaves. Each is a pure function of position, for four samples at once.

import package::shared::field::{CURVE_BITS, Island, field};
import package::shared::fixed::{VALUE_BITS, VALUE_ONE, add_64, ease, mul_high, rough_length};
import package::shared::perlin::{Lattice, Octave, hash};

// Slopes are Q16, in units of the terrain's typical slope.
const SLOPE_BITS: u32 = 16u;
// Gullies lose their direction on ground flatter than this, and stop deepening on ground steeper than that.
const GULLY_CALM: i32 = 3000i;
const GULLY_STEEP: i32 = 65535i;
// The mean of a gully wave's absolute value, Q15.
const GULLY_MEAN: i32 = 13500i;

// Only the broad octaves are warped. Warped fine ones would look combed.
const WARPED_OCTAVES: u32 = 3u;
// The warp along z is the warp along x, this many cells away.
const WARP_SECOND_CELLS: u32 = 0x5555u;

// A height with its derivatives.
struct Surface {
    value: vec4i,
    dx: vec4i,
    dz: vec4i,
}

// The slope on the map, from the slope in warped coordinates.
fn unwarped_slope(ground: Surface, warp_x: Surface, warp_z: Surface) -> Surface {
    let x = mul_high(ground.dx << vec4(6u), vec4(field.warp_slope));
    let z = mul_high(ground.dz << vec4(6u), vec4(field.warp_slope));
    return Surface(ground.value, ground.dx + mul_high(x, warp_x.dx) + mul_high(z, warp_z.dx), ground.dz + mul_high(x, warp_x.dz) + mul_high(z, warp_z.dz));
}

// The sign of a Q15 number, eased through zero. A slope that flipped at a crest would tear the gullies there.
fn soft_sign(value: vec4i) -> vec4i {
    return clamp(value * 6, vec4(-0x8000), vec4(0x8000));
}

// A ridged or billow octave.
fn folded(noise: Surface, octave: Octave) -> Surface {
    let plain = octave.fold == 0;
    let turn = select(soft_sign(noise.value >> vec4(14u)) * octave.fold, vec4(0x8000), plain);
    let value = select((abs(noise.value) - octave.fold_mean) * octave.fold, noise.value, plain);
    return Surface(value, (noise.dx >> vec4(15u)) * turn, (noise.dz >> vec4(15u)) * turn);
}

fn lerp_15(a: vec4i, b: vec4i, t: vec4i) -> vec4i {
    return a + (((b - a) * t) >> vec4(15u));
}

// One stripe a turn: a parabolic wave and its derivative, Q15.
fn stripe(turns: vec4u) -> array<vec4i, 2> {
    let t = bitcast<vec4i>(turns) >> vec4(16u);
    return array((t * (0x8000 - abs(t))) >> vec4(13u), 0x4000 - abs(t));
}

// Cuts one octave of gullies. Each corner of the cell lays stripes down the slope, and the fold of their
// blend has sharp ridges and round floors. The sides add to the slope, so that the next octave branches off.
fn eroded(ground: Surface, octave: Octave, x: Lattice, z: Lattice) -> Surface {
    let steepness = rough_length(ground.dx, ground.dz);
    let inverse = bitcast<vec4i>(vec4(0x7fffffffu) / bitcast<vec4u>(steepness + GULLY_CALM));
    let across_x = (-ground.dz * inverse) >> vec4(16u);
    let across_z = (ground.dx * inverse) >> vec4(16u);
    let u = bitcast<vec4i>(x.fraction >> vec4(5u));
    let v = bitcast<vec4i>(z.fraction >> vec4(5u));
    let turns = bitcast<vec4u>(u * across_x + v * across_z) << vec4(2u);
    let east = bitcast<vec4u>(across_x) << vec4(17u);
    let south = bitcast<vec4u>(across_z) << vec4(17u);
    let a = stripe(turns + hash(x.cell, z.cell));
    let b = stripe(turns + hash(x.cell + 1u, z.cell) - east);
    let c = stripe(turns + hash(x.cell, z.cell + 1u) - south);
    let d = stripe(turns + hash(x.cell + 1u, z.cell + 1u) - east - south);
    let fade_x = (((u * u) >> vec4(15u)) * (0xc000 - u)) >> vec4(14u);
    let fade_z = (((v * v) >> vec4(15u)) * (0xc000 - v)) >> vec4(14u);
    let wave = lerp_15(lerp_15(a[0], b[0], fade_x), lerp_15(c[0], d[0], fade_x), fade_z);
    let rise = lerp_15(lerp_15(a[1], b[1], fade_x), lerp_15(c[1], d[1], fade_x), fade_z);

    let depth = (min(steepness, vec4(GULLY_STEEP)) * octave.mantissa) >> vec4(16u);
    let side = (((((rise * soft_sign(wave)) >> vec4(14u)) * depth) >> vec4(15u)) * octave.slope_gain) >> vec4(15u);
    let value = ground.value + (((GULLY_MEAN - abs(wave)) * depth) >> vec4(octave.shift & 31u));
    return Surface(value, ground.dx - ((side * across_x) >> vec4(12u)), ground.dz - ((side * across_z) >> vec4(12u)));
}

// What is left of the height (Q30) where the continent noise has this value.
fn continent_share(noise: vec4i) -> vec4i {
    let sea = ease(0x20000000 - clamp(noise, vec4(-0x20000000), vec4(0x20000000)));
    return 0x40000000 - (mul_high(sea, vec4(field.continent_depth)) << vec4(2u));
}

// The distance from the island's centre along one axis, in radii (Q30), squared (Q28).
fn island_axis(island: Island, minus_centre: vec2u, position: vec2u, lanes: vec4i) -> vec4i {
    let offset = bitcast<vec2i>(add_64(position, minus_centre));
    let near = select(select(0x40000000, -0x40000000, offset.y < 0), offset.x, offset.y == offset.x >> 31u);
    let clamped = clamp(clamp(near, -0x40000000, 0x40000000) + lanes, vec4(-island.radius), vec4(island.radius));
    let radii = mul_high(clamped << vec4(island.lift & 31u), vec4(island.inverse)) << vec4(2u);
    return mul_high(radii, radii);
}

fn island_share(position_x: vec2u, position_z: vec2u, lanes: vec4i) -> vec4i {
    let island = field.island;
    let square = island_axis(island, island.minus_x, position_x, lanes) + island_axis(island, island.minus_z, position_z, vec4(0));
    return 0x40000000 - ease(clamp(square, vec4(0), vec4(0x10000000)) << vec4(2u));
}

// The height curve at one value, and its derivative (Q16).
fn curve_at(value: i32) -> vec2i {
    const PIECE_BITS = VALUE_BITS - CURVE_BITS;
    let inside = clamp(value, 0, VALUE_ONE - 1);
    let piece = field.curve[inside >> PIECE_BITS];
    let t = vec4((inside & ((1 << PIECE_BITS) - 1)) << (28u - PIECE_BITS));
    let bend = mul_high(vec4(piece.z << 4u), t).x;
    let rise = mul_high(vec4((piece.y + bend) << 4u), t).x;
    return vec2(piece.x + rise + value - inside, abs(piece.y + 2 * bend) << (SLOPE_BITS - PIECE_BITS));
}
