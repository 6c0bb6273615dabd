// Drained land at one sample: a spline through the planned knots, roughened, stepped by strata and carved by water.
//
// Lengths along the ground count 1/4096 of a cell of the level that is read. Heights are values.

import package::shared::fixed::{mul_high, rough_length};
import package::shared::layers::{MAX_BORDER, PAINT_SHIFT};
import package::shared::sample::{CLEARED, MARKS};

const CELL_BITS: u32 = 12u;
// Water shapes the ground up to one cell from its edge.
const REACH: i32 = 1i << CELL_BITS;
// A place on a sheet has this many fraction bits, and so have the spline's weights.
const PLACE_BITS: u32 = 15u;
const Q15_ONE: i32 = 1i << PLACE_BITS;
// The level where there is no water: below all ground.
const NO_WATER: i32 = -(1i << 28u);
// A segment's direction is Q14. Offsets from it are held within 8 cells, which is out of its reach.
const DIRECTION_BITS: u32 = 14u;
const FURTHEST_OFFSET: i32 = 0x7fffi;
// A cell's segments are listed from (word >> LIST_COUNT_BITS) on, and the lowest bits count them.
const LIST_COUNT_BITS: u32 = 8u;
// Water's motion is its heading in 32nds of a turn, above three bits of pace. A pace of 0 is still water.
const PACE_BITS: u32 = 3u;
// The fastest pace.
const TORRENT: i32 = 7;
const MOTION_BITS: u32 = 8u;

// One control point of the spline.
struct Knot {
    height: i32,
    // From the nearest lake or sea. It is negative in them.
    shore: i32,
    // In the lowest byte, the detail's share of `Carving.detail`. In the third, the chill: from 128 it rises on faces
    // that look north and in gullies, where the layers' borders lie lower.
    finish: u32,
    // Flow, sediment, wetness and curvature, a byte each from the lowest.
    channels: u32,
}

// A straight piece of a river, or of a dry gully.
struct Segment {
    start: vec2i,
    direction: vec2i,
    length: i32,
    // It is negative in a gully, which then never has water and cuts less deep.
    half_width: i32,
    // The water's level at the start, and its fall per unit of length in Q8.
    level: i32,
    fall: i32,
    // The bed falls from the edge by this per unit, in Q4, down to `depth`.
    bed_slope: i32,
    depth: i32,
    // Towards the inside of a bend, Q8. Gravel gathers there.
    bend: i32,
    // The flow's byte above the motion's.
    traits: i32,
}

// Beds of rock: phase (Q16) = (rise << left_shift) * inverse / 2^32.
struct Strata {
    thickness: i32,
    left_shift: u32,
    inverse: i32,
    seed: u32,
}

// What turns the knots and segments of one level into ground.
struct Carving {
    // The thick beds, and the ledges within them. They count from `base`.
    beds: Strata,
    ledges: Strata,
    base: i32,
    // NO_WATER in a world with no sea.
    sea: i32,
    lowest: i32,
    highest: i32,
    // The rise of one metre per metre, per unit of length, Q4.
    unit_slope: i32,
    // How high a bank stands over its water.
    lip: i32,
    // What the noise does at its greatest: to the roughest ground, to a river's edge, and to the layers' borders.
    detail: i32,
    wobble: i32,
    border: i32,
    // Nothing grows nearer to water than this.
    clearance: i32,
    // The share of its height above the base by which one step of chill moves a border, Q15.
    chill: i32,
    padding: u32,
}

// number x share / 2^15, for any number and a share from -1 to 1.
fn scaled(number: vec4i, share: vec4i) -> vec4i {
    return (number >> vec4(15u)) * share + (((number & vec4(0x7fff)) * share) >> vec4(15u));
}

// The cubic B-spline's weights, Q15. The second knot has what the others leave.
struct Taps {
    first: vec4i,
    third: vec4i,
    fourth: vec4i,
}

// first = s^3 / 6, third = (3 s^3 - 6 s^2 + 4) / 6 and fourth = t^3 / 6, where s = 1 - t.
fn taps(place: vec4i) -> Taps {
    const SIXTH_Q16 = 10923i;
    let t = place & vec4(Q15_ONE - 1);
    let s = Q15_ONE - t;
    let square = (s * s) >> vec4(15u);
    let first = (((square * s) >> vec4(15u)) * SIXTH_Q16) >> vec4(16u);
    let fourth = (((((t * t) >> vec4(15u)) * t) >> vec4(15u)) * SIXTH_Q16) >> vec4(16u);
    return Taps(first, first * 3 - square + Q15_ONE * 2 / 3, fourth);
}

// The knots' numbers for four samples. The channels are spread over two words, so that each has room for a product.
struct Blend {
    height: vec4i,
    shore: vec4i,
    finish: vec4u,
    even: vec4u,
    odd: vec4u,
}

const EVEN_BYTES: u32 = 0x00ff00ffu;

fn blend_small(a: vec4i, b: vec4i, c: vec4i, d: vec4i, taps: Taps) -> vec4i {
    return b + (((a - b) * taps.first + (c - b) * taps.third + (d - b) * taps.fourth) >> vec4(15u));
}

fn blend_bytes(a: vec4u, b: vec4u, c: vec4u, d: vec4u, taps: Taps) -> vec4u {
    let first = bitcast<vec4u>(taps.first >> vec4(7u));
    let third = bitcast<vec4u>(taps.third >> vec4(7u));
    let fourth = bitcast<vec4u>(taps.fourth >> vec4(7u));
    let sum = a * first + b * (256u - first - third - fourth) + c * third + d * fourth;
    return ((sum + 0x00800080u) >> vec4(8u)) & vec4(EVEN_BYTES);
}

fn blended(a: Blend, b: Blend, c: Blend, d: Blend, taps: Taps) -> Blend {
    let height = b.height + scaled(a.height - b.height, taps.first) + scaled(c.height - b.height, taps.third)
        + scaled(d.height - b.height, taps.fourth);
    return Blend(
        height,
        blend_small(a.shore, b.shore, c.shore, d.shore, taps),
        blend_bytes(a.finish, b.finish, c.finish, d.finish, taps),
        blend_bytes(a.even, b.even, c.even, d.even, taps),
        blend_bytes(a.odd, b.odd, c.odd, d.odd, taps),
    );
}

// What four samples know of the rivers near them. Each is a least or a greatest, so the order of the segments does
// not matter, and one that is out of reach changes nothing.
struct Rivers {
    // The least of each segment's level plus `cone` of the distance from its edge.
    lowest: vec4i,
    // The same with `sheer_cone`.
    own: vec4i,
    // The distance from the nearest edge, above that segment's motion.
    nearest: vec4i,
    depth: vec4i,
    flow: vec4i,
    // The distance from the nearest gravel.
    bar: vec4i,
}

const NO_CONE: i32 = 1i << 30u;

fn no_rivers() -> Rivers {
    return Rivers(vec4(NO_CONE), vec4(NO_CONE), vec4(REACH << MOTION_BITS), vec4(0), vec4(0), vec4(REACH / 2));
}

// A rise of 2 in 1 from the water's edge. It is steeper than any bank, so the nearest water decides the level, and
// yet the level never jumps where two waters meet.
fn cone(carving: Carving, edge: vec4i) -> vec4i {
    return (clamp(edge, vec4(0), vec4(REACH)) * carving.unit_slope) >> vec4(3u);
}

// At and in the water, the rise is 16 in 1 instead, so that a stream keeps its level as it passes lower water. Over this
// width of bank the one gives way to the other.
const SHEER_BITS: u32 = CELL_BITS - 2u;
const SHEER_REACH: i32 = 1i << SHEER_BITS;

fn sheer_cone(carving: Carving, edge: vec4i) -> vec4i {
    return clamp(edge, vec4(0), vec4(SHEER_REACH)) * carving.unit_slope;
}

// `x` and `z` are the samples' places, as the spline takes them.
fn with_segment(rivers: Rivers, carving: Carving, segment: Segment, x: vec4i, z: i32, noise: vec4i) -> Rivers {
    // It moves the edge, so that banks are not parallel.
    let wobble = (noise * carving.wobble) >> vec4(15u);
    let east = clamp((x >> vec4(PLACE_BITS - CELL_BITS)) - segment.start.x, vec4(-FURTHEST_OFFSET), vec4(FURTHEST_OFFSET));
    let south = clamp((z >> (PLACE_BITS - CELL_BITS)) - segment.start.y, -FURTHEST_OFFSET, FURTHEST_OFFSET);
    let along = (east * segment.direction.x + south * segment.direction.y) >> vec4(DIRECTION_BITS);
    let across = (south * segment.direction.x - east * segment.direction.y) >> vec4(DIRECTION_BITS);
    let within = clamp(along, vec4(0), vec4(segment.length));
    let edge = min(rough_length(along - within, across) - segment.half_width + wobble, vec4(REACH));
    let level = segment.level - ((within * segment.fall) >> vec4(8u));
    let inside_bend = clamp((across * segment.bend) >> vec4(8u), vec4(-REACH / 4), vec4(REACH / 4));
    return Rivers(
        min(rivers.lowest, select(vec4(NO_CONE), level + cone(carving, edge), edge < vec4(REACH))),
        min(rivers.own, select(vec4(NO_CONE), level + sheer_cone(carving, edge), edge < vec4(SHEER_REACH))),
        min(rivers.nearest, (edge << vec4(MOTION_BITS)) | vec4(segment.traits & 255)),
        max(rivers.depth, min((max(-edge, vec4(0)) * segment.bed_slope) >> vec4(4u), vec4(segment.depth))),
        max(rivers.flow, (segment.traits >> MOTION_BITS) - (max(edge, vec4(0)) >> vec4(4u))),
        min(rivers.bar, edge - inside_bend),
    );
}

// One rising curve for the whole world, so no two heights change order. With t the place in its bed, a bed is
// 0.08 t of bench, 0.37 ((t - 0.35) / 0.55)^2 of talus and 0.55 (t - 0.88) / 0.12 of cliff. A hash says how hard it is.
fn stepped(strata: Strata, rise: vec4i, least_hardness: i32) -> vec4i {
    let phase = mul_high(max(rise, vec4(0)) << vec4(strata.left_shift & 31u), vec4(strata.inverse));
    let bed = phase >> vec4(16u);
    let t = (phase & vec4(0xffff)) >> vec4(1u); // Q15
    let talus = clamp(((t - 11469) * 465) >> vec4(8u), vec4(0), vec4(Q15_ONE));
    let cliff = clamp(((t - 28836) * 2134) >> vec4(8u), vec4(0), vec4(Q15_ONE));
    let shaped = (t * 20 + ((talus * talus) >> vec4(15u)) * 95 + cliff * 141) >> vec4(8u);
    let dice = (bitcast<vec4u>(bed) + strata.seed) * 0x9e3779b1u;
    let hardness = least_hardness + bitcast<vec4i>(dice >> vec4(26u)); // Q8
    let share = (t * (256 - hardness) + shaped * hardness) >> vec4(8u);
    return bed * strata.thickness + scaled(vec4(strata.thickness), share) + min(rise, vec4(0));
}

const BED_HARDNESS: i32 = 190i;
const LEDGE_HARDNESS: i32 = 60i;

fn with_strata(carving: Carving, height: vec4i) -> vec4i {
    let ledged = stepped(carving.ledges, height - carving.base, LEDGE_HARDNESS);
    return stepped(carving.beds, ledged, BED_HARDNESS) + carving.base;
}

// The detail noise from its value: Q15, from -1 to 1.
fn centred_noise(value: vec4i) -> vec4i {
    return (value >> vec4(6u)) - Q15_ONE;
}

struct Land {
    // With its marks.
    value: vec4i,
    border: vec4i,
    channels: vec4u,
    // The level of the nearest water, and the distance from its edge above its motion.
    level: vec4i,
    nearest: vec4i,
}

// `still` is the level of the lake or sea that the shore belongs to.
fn carved(carving: Carving, spline: Blend, still: vec4i, rivers: Rivers, noise: vec4i, has_strata: bool) -> Land {
    let bump = (bitcast<vec4i>(spline.finish & vec4(255u)) * noise) >> vec4(8u);
    var uncarved = spline.height + scaled(vec4(carving.detail), bump);
    if has_strata {
        uncarved = with_strata(carving, uncarved);
    }
    let shore = select(min(spline.shore + (noise >> vec4(5u)), vec4(REACH)), vec4(REACH), still == vec4(NO_WATER));
    let nearest = min(rivers.nearest, shore << vec4(MOTION_BITS));
    let edge = nearest >> vec4(MOTION_BITS);
    let is_near = edge < vec4(REACH);
    let lowest = min(rivers.lowest, select(vec4(NO_CONE), still + cone(carving, shore), shore < vec4(REACH)));
    let own = min(rivers.own, select(vec4(NO_CONE), still + sheer_cone(carving, shore), shore < vec4(SHEER_REACH)));
    let blended_level = lowest - cone(carving, edge);
    let own_share = Q15_ONE - (clamp(edge, vec4(0), vec4(SHEER_REACH)) << vec4(PLACE_BITS - SHEER_BITS));
    let level = select(uncarved, blended_level + scaled(own - sheer_cone(carving, edge) - blended_level, own_share), is_near);

    // The ground leaves the water's edge at its level, and eases into the spline: by 1 - near^2 where that is higher,
    // and by the cube of that where it is lower, which leaves a levee.
    let near = Q15_ONE - (min(abs(edge), vec4(REACH)) << vec4(PLACE_BITS - CELL_BITS));
    let held = (near * near) >> vec4(15u);
    let eased = Q15_ONE - held;
    let late = (((eased * eased) >> vec4(15u)) * eased) >> vec4(15u);
    let rise = uncarved - level;
    let ramp = min((max(edge, vec4(0)) * carving.unit_slope) >> vec4(4u), vec4(carving.lip));
    // A torrent's bank is sheer, so that it stands above the water just upstream too.
    let bank = select(ramp, vec4(carving.lip), (rivers.nearest & vec4(TORRENT)) == vec4(TORRENT));
    let dry = max(level + scaled(rise, select(late, eased, rise > vec4(0))) + scaled(bank, held), vec4(carving.sea));
    let shallows = ((max(-shore, vec4(0)) >> vec4(2u)) * carving.unit_slope) >> vec4(7u); // 1 in 32
    let bed = level - max(max(rivers.depth, shallows), scaled(-rise, eased));
    // The marks take the lowest bits, so dry ground is rounded up and a bed down.
    let ground = select(dry + MARKS + 1, bed - MARKS - 1, edge < vec4(0));
    let marks = select(vec4(0), vec4(CLEARED), edge < vec4(carving.clearance));
    let value = (clamp(ground, vec4(carving.lowest), vec4(carving.highest)) & vec4(~MARKS)) | marks;

    // Borders wander more the higher they lie, so that a beach keeps to the shore.
    let above = max(value - carving.base, vec4(0));
    let wander = scaled((noise * carving.border) >> vec4(15u), min(above >> vec4(4u), vec4(Q15_ONE)));
    let chill = (bitcast<vec4i>(spline.finish >> vec4(16u)) - 128) * carving.chill;
    let border = clamp(wander + scaled(above >> vec4(PAINT_SHIFT), chill), vec4(-MAX_BORDER), vec4(MAX_BORDER));

    let ragged = noise >> vec4(9u);
    let flow = max(bitcast<vec4i>(spline.even & vec4(255u)), rivers.flow);
    let gravel = 255 - (max(rivers.bar, vec4(0)) >> vec4(3u));
    let sediment = max(bitcast<vec4i>(spline.odd & vec4(255u)), gravel) + ragged;
    let soaked = select(held >> vec4(7u), vec4(255), edge < vec4(0));
    let wetness = max(bitcast<vec4i>(spline.even >> vec4(16u)), soaked) + ragged;
    let curvature = bitcast<vec4i>(spline.odd >> vec4(16u)) + (bump >> vec4(9u));
    let channels = byte(flow) | (byte(sediment) << vec4(8u)) | (byte(wetness) << vec4(16u)) | (byte(curvature) << vec4(24u));
    return Land(value, border, channels, level, nearest);
}

fn byte(number: vec4i) -> vec4u {
    return bitcast<vec4u>(clamp(number, vec4(0), vec4(255)));
}

// A drawn sample's water: its fixed-point height, above its motion. It lies under the ground wherever that is dry.
fn pack_water(height: vec4i, motion: vec4i) -> vec4u {
    return bitcast<vec4u>((max(height, vec4(-(1i << 23u))) << vec4(MOTION_BITS)) | motion);
}

fn water_height(word: u32) -> i32 {
    return bitcast<i32>(word) >> MOTION_BITS;
}
