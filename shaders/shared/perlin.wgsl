// Perlin noise in separable form. Along each axis a point has three weights; `fold` applies those of x
// to the two gradients on a lattice line, and `blend` applies those of z to two folded lines.

import package::shared::fixed::{add_64, mul_64, mul_wide};

// A phase is a 64-bit noise coordinate: 24 bits of cell, which wrap, and 40 of fraction.
const PHASE_BITS: u32 = 40u;
const FRACTION_BITS: u32 = 20u;
const FRACTION_MASK: u32 = (1u << FRACTION_BITS) - 1u;
// Part of every offset, so that dropping the last four bits of the fraction rounds it.
const FRACTION_ROUNDING: u32 = 8u;
const CELL_MASK: u32 = 0xffffffu;
const CELL_SIGN: u32 = 0x800000u;
const HASH_X: u32 = 0x9e3779b1u;
const HASH_Z: u32 = 0x85ebca77u;
const HASH_MIX: u32 = 0x7feb352du;
const HASH_SECOND: u32 = 0x846ca68bu;

struct Octave {
    // Cells per 1/256 of a column, as a phase.
    frequency: vec2u,
    // The amplitude is `mantissa` (Q15), which scales the gradients, shifted right by `shift`.
    mantissa: i32,
    shift: u32,
    offset_x: vec2u,
    offset_z: vec2u,
    // What the octave's own derivative adds to the terrain's slope: Q12 for an octave of the sum.
    slope_gain: i32,
    // What the warp field moves this octave by, in cells: Q21.
    warp_gain: i32,
    // -1 for ridged, 1 for billow, 0 for plain.
    fold: i32,
    // The mean of the absolute value, which a folded octave gives back.
    fold_mean: i32,
}

// Four points on one axis. `fraction` is Q20 and may run past one; `carried` moves that into `cell`.
struct Lattice {
    cell: vec4u,
    fraction: vec4u,
}

// The points `index` steps on from `position`, exactly, in limbs small enough not to overflow.
fn lattice(octave: Octave, offset: vec2u, position: vec2u, step: u32, index: vec4u) -> Lattice {
    let start = add_64(mul_64(position, octave.frequency), offset);
    let delta = mul_wide(step, octave.frequency.x) + vec2(0u, step * octave.frequency.y);
    let low = (start.x & FRACTION_MASK) + index * (delta.x & FRACTION_MASK);
    let fraction = upper_fraction(start) + index * upper_fraction(delta) + (low >> vec4(FRACTION_BITS));
    return Lattice((start.y >> 8u) + index * (delta.y >> 8u), fraction);
}

fn upper_fraction(phase: vec2u) -> u32 {
    return ((phase.y << 12u) | (phase.x >> FRACTION_BITS)) & FRACTION_MASK;
}

fn carried(at: Lattice) -> Lattice {
    let carry = bitcast<vec4u>(bitcast<vec4i>(at.fraction) >> vec4(FRACTION_BITS));
    return Lattice(at.cell + carry, at.fraction & vec4(FRACTION_MASK));
}

fn hash(i: vec4u, j: vec4u) -> vec4u {
    let mixed = ((i & vec4(CELL_MASK)) * HASH_X) ^ ((j & vec4(CELL_MASK)) * HASH_Z);
    return (mixed ^ (mixed >> vec4(15u))) * HASH_MIX;
}

struct Gradient {
    x: vec4i,
    z: vec4i,
}

// Any vector in a square, so that no direction is favoured by a short list.
fn hashed_gradient(bits: vec4u, mantissa: i32) -> Gradient {
    let x = bitcast<vec4i>(bits) >> vec4(16u);
    let z = bitcast<vec4i>(bits * HASH_SECOND) >> vec4(16u);
    return Gradient((x * mantissa) >> vec4(15u), (z * mantissa) >> vec4(15u));
}

struct Weights {
    // The second corner's share, Q15. The first has `total` less that.
    fade: vec4i,
    total: i32,
    // Each corner's share times the signed distance from it, Q16.
    first: vec4i,
    second: vec4i,
}

// The distance from the middle of the cell, Q16. The fade is odd about it, which halves the rounding error.
fn centred(fraction: vec4u) -> vec4i {
    return bitcast<vec4i>((fraction << vec4(12u)) ^ vec4(0x80000000u)) >> vec4(16u);
}

const FIVE_Q13: u32 = 5u << 13u;
// With half of Q15's last place, which rounds what is taken from it.
const FIFTEEN_EIGHTHS_Q31: u32 = (15u << 28u) + 0x8000u;
const QUARTER_Q32: i32 = 1i << 30u;

// The quintic fade f = 6t^5 - 15t^4 + 10t^3 is 1/2 + excess, where s = t - 1/2 and excess = s (15/8 - s^2 (5 - 6s^2)).
// Then first = t (1 - f) = odd + even and second = (t - 1) f = odd - even,
// where odd = (s - excess) / 2 and even = 1/4 - s excess.
fn weights(fraction: vec4u) -> Weights {
    let s = centred(fraction); // Q16
    let square = bitcast<vec4u>(s * s) >> vec4(14u); // Q18
    let bend = square * (FIVE_Q13 - ((square * 3u + 8u) >> vec4(4u))); // Q31
    let excess = s * bitcast<vec4i>((FIFTEEN_EIGHTHS_Q31 - bend) >> vec4(16u)); // Q31
    let odd = (s << vec4(15u)) - excess + 0x8000; // Q32, with what rounds it to Q16
    let even = QUARTER_Q32 - s * (excess >> vec4(15u)); // Q32
    let fade = ((excess + 0x8000) >> vec4(16u)) + 0x4000; // Q15
    return Weights(fade, 0x8000, (odd + even) >> vec4(16u), (odd - even) >> vec4(16u));
}

// A quarter of the derivative of each weight, so that `fold` and `blend` give a quarter of the slope.
// f' = 30 (1/4 - s^2)^2, first' = 1 - f - (1/2 + s) f' and second' = f - (1/2 - s) f'.
fn weight_slopes(fraction: vec4u, at: Weights) -> Weights {
    let s = centred(fraction); // Q16
    let bump = (QUARTER_Q32 - s * s) >> vec4(15u); // Q17
    let rate = (((bump * bump) >> vec4(15u)) * 15) >> vec4(5u); // f' / 4 in Q15, and so f' / 8 in Q16
    let moment = (s * rate) >> vec4(15u); // s f' / 4 in Q16
    let share = at.fade >> vec4(1u); // f / 4 in Q16
    return Weights(rate, 0, 0x4000 - share - rate - moment, share - rate + moment);
}

// The noise along one lattice line is `value` (Q16) plus `tilt` (Q15) times the distance from it.
struct Line {
    value: vec4i,
    tilt: vec4i,
}

fn fold(first: Gradient, second: Gradient, x: Weights) -> Line {
    let value = first.x * x.first + second.x * x.second + 0x4000;
    let tilt = first.z * x.total + (second.z - first.z) * x.fade + 0x4000;
    return Line(value >> vec4(15u), tilt >> vec4(15u));
}

// Q31. Partial sums may wrap; the total cannot.
fn blend(first: Line, second: Line, z: Weights) -> vec4i {
    let values = first.value * z.total + (second.value - first.value) * z.fade;
    return values + first.tilt * z.first + second.tilt * z.second;
}
