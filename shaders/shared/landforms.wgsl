// Shapes beyond plain octaves. Each is a pure function of position, for four samples at once.

import package::shared::field::{CURVE_BITS, Island, field};
import package::shared::fixed::{Q30_ONE, VALUE_BITS, VALUE_ONE, add_64, ease, mul_high, rough_length};
import package::shared::layers::{MAX_SLOPE, SLOPE_BITS};
import package::shared::perlin::{Lattice, Octave, hash};

// Gullies lose their direction on ground flatter than this, and stop deepening on ground steeper than that.
const GULLY_CALM: i32 = 3000i;
const GULLY_STEEP: i32 = 65535i;
// The mean of a gully wave's absolute value, Q15.
const GULLY_MEAN: i32 = 13500i;

// Only the broad octaves are warped. Warped fine ones would look combed.
const WARPED_OCTAVES: u32 = 3u;
// The warp along z is the warp along x, this many cells away.
const WARP_SECOND_CELLS: u32 = 0x5555u;

// This octave and the finer ones, with equal weights, are the grain that makes the layers' borders ragged.
const FIRST_GRAIN_OCTAVE: u32 = 2u;

// A height with its derivatives. In a sum, those are Q16 in units of the terrain's typical slope.
struct Surface {
    value: vec4i,
    dx: vec4i,
    dz: vec4i,
}

// The slope on the map, from the slope in warped coordinates, by the chain rule: slope (1 + the warp's derivatives).
fn unwarped_slope(ground: Surface, warp_x: Surface, warp_z: Surface) -> Surface {
    // Q22 x Q27 gives Q17, and that times a Q31 derivative gives Q16.
    let x = mul_high(ground.dx << vec4(6u), vec4(field.warp_slope));
    let z = mul_high(ground.dz << vec4(6u), vec4(field.warp_slope));
    let dx = ground.dx + mul_high(x, warp_x.dx) + mul_high(z, warp_z.dx);
    let dz = ground.dz + mul_high(x, warp_x.dz) + mul_high(z, warp_z.dz);
    return Surface(ground.value, dx, dz);
}

// The sign of a Q15 number, eased through zero. A slope that flipped at a crest would tear the gullies there.
fn soft_sign(value: vec4i) -> vec4i {
    return clamp(value * 6, vec4(-0x8000), vec4(0x8000));
}

// A ridged or billow octave: fold (|noise| - its mean).
fn folded(noise: Surface, octave: Octave) -> Surface {
    let plain = octave.fold == 0;
    // Q15, so the derivatives stay Q31.
    let turn = select(soft_sign(noise.value >> vec4(14u)) * octave.fold, vec4(0x8000), plain);
    let value = select((abs(noise.value) - octave.fold_mean) * octave.fold, noise.value, plain);
    return Surface(value, (noise.dx >> vec4(15u)) * turn, (noise.dz >> vec4(15u)) * turn);
}

// A wave from -1 to 1 (Q15), and its derivative per turn over 8 (Q14).
struct Stripe {
    wave: vec4i,
    rise: vec4i,
}

// One stripe a turn (Q32). With t from -1 to 1 over the turn (Q15), wave = 4t (1 - |t|).
fn stripe(turns: vec4u) -> Stripe {
    let t = bitcast<vec4i>(turns) >> vec4(16u);
    return Stripe((t * (0x8000 - abs(t))) >> vec4(13u), 0x4000 - abs(t));
}

// `share` is Q15.
fn toward(start: Stripe, end: Stripe, share: vec4i) -> Stripe {
    let wave = start.wave + (((end.wave - start.wave) * share) >> vec4(15u));
    let rise = start.rise + (((end.rise - start.rise) * share) >> vec4(15u));
    return Stripe(wave, rise);
}

// 3t^2 - 2t^3 = 2 t^2 (3/2 - t), Q15 in and out.
fn ease_15(t: vec4i) -> vec4i {
    return (((t * t) >> vec4(15u)) * (0xc000 - t)) >> vec4(14u);
}

// Cuts one octave of gullies. Each corner of the cell lays stripes down the slope, and the fold of their
// blend has sharp ridges and round floors. The sides add to the slope, so that the next octave branches off.
fn eroded(ground: Surface, octave: Octave, x: Lattice, z: Lattice) -> Surface {
    // across = (-dz, dx) / (steepness + GULLY_CALM), Q15: along the contour, and shorter on flat ground.
    let steepness = rough_length(ground.dx, ground.dz);
    let inverse = bitcast<vec4i>(vec4(0x7fffffffu) / bitcast<vec4u>(steepness + GULLY_CALM));
    let across_x = (-ground.dz * inverse) >> vec4(16u);
    let across_z = (ground.dx * inverse) >> vec4(16u);
    // A corner's turns are its hash plus across . (the point less the corner), Q32. The point is (u, v), Q15.
    let u = bitcast<vec4i>(x.fraction >> vec4(5u));
    let v = bitcast<vec4i>(z.fraction >> vec4(5u));
    let turns = bitcast<vec4u>(u * across_x + v * across_z) << vec4(2u);
    let east = bitcast<vec4u>(across_x) << vec4(17u);
    let south = bitcast<vec4u>(across_z) << vec4(17u);
    let north_west = stripe(turns + hash(x.cell, z.cell));
    let north_east = stripe(turns + hash(x.cell + 1u, z.cell) - east);
    let south_west = stripe(turns + hash(x.cell, z.cell + 1u) - south);
    let south_east = stripe(turns + hash(x.cell + 1u, z.cell + 1u) - east - south);
    let along_x = ease_15(u);
    let blend = toward(toward(north_west, north_east, along_x), toward(south_west, south_east, along_x), ease_15(v));

    // The ground gains depth (GULLY_MEAN - |wave|), and its slope the derivative of that across the stripes.
    let depth = (min(steepness, vec4(GULLY_STEEP)) * octave.mantissa) >> vec4(16u); // As the mantissa.
    let folded_rise = (blend.rise * soft_sign(blend.wave)) >> vec4(14u); // Q15
    let side = (((folded_rise * depth) >> vec4(15u)) * octave.slope_gain) >> vec4(15u); // Q13
    let value = ground.value + (((GULLY_MEAN - abs(blend.wave)) * depth) >> vec4(octave.shift & 31u));
    return Surface(value, ground.dx - ((side * across_x) >> vec4(12u)), ground.dz - ((side * across_z) >> vec4(12u)));
}

// What is left of the height where the continent noise has this value: 1 - depth ease(1/2 - noise), Q30.
fn continent_share(noise: vec4i) -> vec4i {
    let sea = ease(Q30_ONE / 2 - clamp(noise, vec4(-Q30_ONE / 2), vec4(Q30_ONE / 2)));
    return Q30_ONE - (mul_high(sea, vec4(field.continent_depth)) << vec4(2u));
}

// The distance from the island's centre along one axis, in radii (Q30), squared (Q28).
fn island_axis(island: Island, minus_centre: vec2u, position: vec2u, lanes: vec4i) -> vec4i {
    // Further than any radius.
    const FAR = 1i << 30u;
    let offset = bitcast<vec2i>(add_64(position, minus_centre));
    let fits_a_word = offset.y == offset.x >> 31u;
    let near = select(select(FAR, -FAR, offset.y < 0), offset.x, fits_a_word);
    let clamped = clamp(clamp(near, -FAR, FAR) + lanes, vec4(-island.radius), vec4(island.radius));
    let radii = mul_high(clamped << vec4(island.left_shift & 31u), vec4(island.inverse)) << vec4(2u);
    return mul_high(radii, radii);
}

// What is left of the height: 1 - ease(radii^2), Q30.
fn island_share(position_x: vec2u, position_z: vec2u, lanes: vec4i) -> vec4i {
    let island = field.island;
    let square_x = island_axis(island, island.minus_x, position_x, lanes);
    let square_z = island_axis(island, island.minus_z, position_z, vec4(0));
    return Q30_ONE - ease(clamp(square_x + square_z, vec4(0), vec4(Q30_ONE / 4)) << vec4(2u));
}

// The height curve at one value, and its derivative (Q16). Each piece is start + slope t + curvature t^2, where t
// runs from 0 to 1 (Q28). Below 0 and above 1 the value carries on in a straight line.
fn curve_at(value: i32) -> vec2i {
    const PIECE_BITS = VALUE_BITS - CURVE_BITS;
    let inside = clamp(value, 0, VALUE_ONE - 1);
    let piece = field.curve[inside >> PIECE_BITS];
    let t = vec4((inside & ((1 << PIECE_BITS) - 1)) << (28u - PIECE_BITS));
    let bend = mul_high(vec4(piece.z << 4u), t).x;
    let rise = mul_high(vec4((piece.y + bend) << 4u), t).x;
    return vec2(piece.x + rise + value - inside, abs(piece.y + 2 * bend) << (SLOPE_BITS - PIECE_BITS));
}

// Times a Q16 gain, held where it would overflow. The two shifts and `mul_high` drop 16 bits between them.
fn scaled_slope(slope: vec4i, gain: vec4i) -> vec4i {
    let scaled = mul_high(min(slope, vec4(MAX_SLOPE)) << vec4(9u), min(gain, vec4(0xffffff)) << vec4(7u));
    return min(scaled, vec4(MAX_SLOPE));
}
