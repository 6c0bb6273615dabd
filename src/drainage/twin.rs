//! The twin of `shaders/shared/drainage.wgsl`, where the formulas stand.
//!
//! It is written for one sample and has no branch that matters, so that the compiler makes lanes of a loop over it.

use glam::IVec2;

use crate::shaders::shared::{
    drainage::*,
    layers::{MAX_BORDER, PAINT_SHIFT},
    sample::{CLEARED, MARKS},
};

#[inline(always)]
fn scaled(number: i32, share: i32) -> i32 {
    (number >> 15) * share + (((number & 0x7fff) * share) >> 15)
}

#[inline(always)]
fn clamp(number: i32, least: i32, most: i32) -> i32 {
    number.max(least).min(most)
}

#[inline(always)]
pub(super) fn rough_length(x: i32, z: i32) -> i32 {
    let long = x.abs().max(z.abs());
    let short = x.abs().min(z.abs());
    (long + (short.wrapping_mul(5) >> 5)).max(long.wrapping_mul(27).wrapping_add(short.wrapping_mul(18)) >> 5)
}

#[derive(Clone, Copy)]
pub(super) struct Taps {
    first: i32,
    third: i32,
    fourth: i32,
}

impl Taps {
    #[inline(always)]
    pub fn at(place: i32) -> Self {
        const SIXTH_Q16: i32 = 10923;
        let t = place & (Q15_ONE - 1);
        let s = Q15_ONE - t;
        let square = (s * s) >> 15;
        let first = (((square * s) >> 15) * SIXTH_Q16) >> 16;
        let fourth = (((((t * t) >> 15) * t) >> 15) * SIXTH_Q16) >> 16;
        Self { first, third: first * 3 - square + Q15_ONE * 2 / 3, fourth }
    }

    #[inline(always)]
    fn blend_small(self, [a, b, c, d]: [i32; 4]) -> i32 {
        b + (((a - b) * self.first + (c - b) * self.third + (d - b) * self.fourth) >> 15)
    }

    #[inline(always)]
    fn blend_bytes(self, [a, b, c, d]: [u32; 4]) -> u32 {
        let first = (self.first >> 7) as u32;
        let third = (self.third >> 7) as u32;
        let fourth = (self.fourth >> 7) as u32;
        let sum = a * first + b * (256 - first - third - fourth) + c * third + d * fourth;
        (sum + 0x0080_0080) >> 8 & EVEN_BYTES
    }

    #[inline(always)]
    pub fn blend(self, [a, b, c, d]: [Blend; 4]) -> Blend {
        Blend {
            height: b.height
                + scaled(a.height - b.height, self.first)
                + scaled(c.height - b.height, self.third)
                + scaled(d.height - b.height, self.fourth),
            shore: self.blend_small([a.shore, b.shore, c.shore, d.shore]),
            finish: self.blend_bytes([a.finish, b.finish, c.finish, d.finish]),
            even: self.blend_bytes([a.even, b.even, c.even, d.even]),
            odd: self.blend_bytes([a.odd, b.odd, c.odd, d.odd]),
        }
    }

    /// The spline along one row, from the four knots that `knots` starts with.
    #[inline(always)]
    pub fn line(self, knots: &[Knot]) -> Blend {
        let [a, b, c, d] = knots.first_chunk().expect("a cell has its knots");
        self.blend([a.into(), b.into(), c.into(), d.into()])
    }
}

#[derive(Clone, Copy)]
pub(super) struct Blend {
    pub height: i32,
    pub shore: i32,
    pub finish: u32,
    pub even: u32,
    pub odd: u32,
}

impl From<&Knot> for Blend {
    #[inline(always)]
    fn from(&Knot { height, shore, finish, channels }: &Knot) -> Self {
        Self { height, shore, finish, even: channels & EVEN_BYTES, odd: channels >> 8 & EVEN_BYTES }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rivers {
    pub lowest: i32,
    pub own: i32,
    pub nearest: i32,
    pub depth: i32,
    pub flow: i32,
    pub bar: i32,
}

#[inline(always)]
fn cone(carving: &Carving, edge: i32) -> i32 {
    (clamp(edge, 0, REACH) * carving.unit_slope) >> 3
}

#[inline(always)]
fn sheer_cone(carving: &Carving, edge: i32) -> i32 {
    clamp(edge, 0, SHEER_REACH) * carving.unit_slope
}

impl Rivers {
    pub const NONE: Self =
        Self { lowest: NO_CONE, own: NO_CONE, nearest: REACH << MOTION_BITS, depth: 0, flow: 0, bar: REACH / 2 };

    /// `place` is the sample's on the sheet, as the spline takes it.
    #[inline(always)]
    pub fn with_segment(self, carving: &Carving, segment: &Segment, place: IVec2, noise: i32) -> Self {
        let wobble = (noise * carving.wobble) >> 15;
        let east = clamp((place.x >> (PLACE_BITS - CELL_BITS)) - segment.start.x, -FURTHEST_OFFSET, FURTHEST_OFFSET);
        let south = clamp((place.y >> (PLACE_BITS - CELL_BITS)) - segment.start.y, -FURTHEST_OFFSET, FURTHEST_OFFSET);
        let along = (east * segment.direction.x + south * segment.direction.y) >> DIRECTION_BITS;
        let across = (south * segment.direction.x - east * segment.direction.y) >> DIRECTION_BITS;
        let within = clamp(along, 0, segment.length);
        let edge = (rough_length(along - within, across) - segment.half_width + wobble).min(REACH);
        let level = segment.level - ((within * segment.fall) >> 8);
        let inside_bend = clamp((across * segment.bend) >> 8, -REACH / 4, REACH / 4);
        Self {
            lowest: self.lowest.min(if edge < REACH { level + cone(carving, edge) } else { NO_CONE }),
            own: self.own.min(if edge < SHEER_REACH { level + sheer_cone(carving, edge) } else { NO_CONE }),
            nearest: self.nearest.min(edge << MOTION_BITS | segment.traits & 255),
            depth: self.depth.max((((-edge).max(0) * segment.bed_slope) >> 4).min(segment.depth)),
            flow: self.flow.max((segment.traits >> MOTION_BITS) - (edge.max(0) >> 4)),
            bar: self.bar.min(edge - inside_bend),
        }
    }
}

#[inline(always)]
fn stepped(strata: &Strata, rise: i32, least_hardness: i32) -> i32 {
    let phase = crate::field::mul_high::<i32, i32>(rise.max(0) << strata.left_shift, strata.inverse);
    let bed = phase >> 16;
    let t = (phase & 0xffff) >> 1;
    let talus = clamp(((t - 11469) * 465) >> 8, 0, Q15_ONE);
    let cliff = clamp(((t - 28836) * 2134) >> 8, 0, Q15_ONE);
    let shaped = (t * 20 + ((talus * talus) >> 15) * 95 + cliff * 141) >> 8;
    let dice = (bed as u32).wrapping_add(strata.seed).wrapping_mul(0x9e37_79b1);
    let hardness = least_hardness + (dice >> 26) as i32;
    let share = (t * (256 - hardness) + shaped * hardness) >> 8;
    bed * strata.thickness + scaled(strata.thickness, share) + rise.min(0)
}

#[inline(always)]
fn with_strata(carving: &Carving, height: i32) -> i32 {
    let ledged = stepped(&carving.ledges, height - carving.base, LEDGE_HARDNESS);
    stepped(&carving.beds, ledged, BED_HARDNESS) + carving.base
}

#[inline(always)]
pub(super) fn has_strata(carving: &Carving) -> bool {
    carving.beds.thickness > 0
}

/// A height with the strata, in a world that has them.
pub(super) fn with_any_strata(carving: &Carving, height: i32) -> i32 {
    if has_strata(carving) { with_strata(carving, height) } else { height }
}

#[inline(always)]
pub(super) fn centred_noise(value: i32) -> i32 {
    (value >> 6) - Q15_ONE
}

pub(super) struct Land {
    pub value: i32,
    pub border: i32,
    pub channels: i32,
    /// The level of the water that stands on it, or [`NO_WATER`].
    pub water: i32,
}

#[inline(always)]
pub(super) fn carved(
    carving: &Carving,
    spline: Blend,
    still: i32,
    rivers: Rivers,
    noise: i32,
    has_strata: bool,
) -> Land {
    let bump = ((spline.finish as i32 & 255) * noise) >> 8;
    let mut uncarved = spline.height + scaled(carving.detail, bump);
    if has_strata {
        uncarved = with_strata(carving, uncarved);
    }
    let shore = if still == NO_WATER { REACH } else { (spline.shore + (noise >> 5)).min(REACH) };
    let edge = (rivers.nearest >> MOTION_BITS).min(shore);
    let lowest = rivers.lowest.min(if shore < REACH { still + cone(carving, shore) } else { NO_CONE });
    let own = rivers.own.min(if shore < SHEER_REACH { still + sheer_cone(carving, shore) } else { NO_CONE });
    let blended_level = lowest - cone(carving, edge);
    let own_share = Q15_ONE - (clamp(edge, 0, SHEER_REACH) << (PLACE_BITS - SHEER_BITS));
    let level = if edge < REACH {
        blended_level + scaled(own - sheer_cone(carving, edge) - blended_level, own_share)
    } else {
        uncarved
    };

    let near = Q15_ONE - (edge.abs().min(REACH) << (PLACE_BITS - CELL_BITS));
    let held = (near * near) >> 15;
    let eased = Q15_ONE - held;
    let late = (((eased * eased) >> 15) * eased) >> 15;
    let rise = uncarved - level;
    let ramp = ((edge.max(0) * carving.unit_slope) >> 4).min(carving.lip);
    let bank = if rivers.nearest & TORRENT == TORRENT { carving.lip } else { ramp };
    let dry = (level + scaled(rise, if rise > 0 { eased } else { late }) + scaled(bank, held)).max(carving.sea);
    let shallows = (((-shore).max(0) >> 2) * carving.unit_slope) >> 7;
    let bed = level - rivers.depth.max(shallows).max(scaled(-rise, eased));
    let ground = if edge < 0 { bed - MARKS - 1 } else { dry + MARKS + 1 };
    let marks = if edge < carving.clearance { CLEARED } else { 0 };
    let value = clamp(ground, carving.lowest, carving.highest) & !MARKS | marks;

    let above = (value - carving.base).max(0);
    let wander = scaled((noise * carving.border) >> 15, (above >> 4).min(Q15_ONE));
    let chill = ((spline.finish >> 16) as i32 - 128) * carving.chill;

    let ragged = noise >> 9;
    let flow = (spline.even as i32 & 255).max(rivers.flow);
    let sediment = (spline.odd as i32 & 255).max(255 - (rivers.bar.max(0) >> 3)) + ragged;
    let wetness = ((spline.even >> 16) as i32).max(if edge < 0 { 255 } else { held >> 7 }) + ragged;
    let curvature = (spline.odd >> 16) as i32 + (bump >> 9);
    Land {
        value,
        border: clamp(wander + scaled(above >> PAINT_SHIFT, chill), -MAX_BORDER, MAX_BORDER),
        channels: flow | clamp(sediment, 0, 255) << 8 | clamp(wetness, 0, 255) << 16 | clamp(curvature, 0, 255) << 24,
        water: if edge < 0 { level } else { NO_WATER },
    }
}
