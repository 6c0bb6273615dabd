//! The pieces that plants are put together from.

use glam::{Vec2, Vec3};

use super::{Dice, SharedSkin};
use crate::assets::{Model, ModelCorner, Quad, Skin};

/// The corners of a whole skin, anticlockwise from its bottom left.
const WHOLE_SKIN: [Vec2; 4] = [Vec2::new(0.0, 1.0), Vec2::ONE, Vec2::X, Vec2::ZERO];
/// A trunk goes this far into the ground, which slopes and morphs.
pub(super) const ROOT_DEPTH: f32 = 2.0;

/// What a piece is covered with.
#[derive(Clone, Copy)]
pub(super) struct Cover {
    pub skin: SharedSkin,
    pub color: Vec3,
    pub is_tinted: bool,
}

/// An ellipsoid of foliage. Its leaves take their normals from it, so that it is lit as one soft shape.
#[derive(Clone, Copy)]
pub(super) struct Crown {
    pub middle: Vec3,
    pub radii: Vec3,
}

impl Crown {
    fn outward(&self, position: Vec3) -> Vec3 {
        (position - self.middle) / self.radii
    }
}

pub(super) struct Builder {
    pub model: Model,
    pub dice: Dice,
}

impl Builder {
    pub fn new(seed: u64) -> Self {
        Self { model: Model::default(), dice: Dice(seed << 32) }
    }

    /// `shade` gives a corner's normal, and the share of the light that reaches it.
    pub fn quad(&mut self, cover: Cover, positions: [Vec3; 4], uvs: [Vec2; 4], shade: impl Fn(Vec3) -> (Vec3, f32)) {
        let corners = std::array::from_fn(|index| {
            let (normal, light) = shade(positions[index]);
            let normal = normal.normalize_or(Vec3::Y);
            ModelCorner { position: positions[index], normal, uv: uvs[index], color: cover.color * light }
        });
        self.model.quads.push(Quad { corners, skin: Skin::Shared(cover.skin as u8), is_tinted: cover.is_tinted });
    }

    /// A whole skin from `foot` to `tip`, reaching `aside` each way.
    pub fn card(&mut self, cover: Cover, [foot, tip]: [Vec3; 2], aside: Vec3, shade: impl Fn(Vec3) -> (Vec3, f32)) {
        self.quad(cover, [foot - aside, foot + aside, tip + aside, tip - aside], WHOLE_SKIN, shade);
    }

    /// A trunk or a limb through some points, each with its radius.
    pub fn tube(&mut self, cover: Cover, sides: u32, points: &[(Vec3, f32)]) {
        let whole = points[points.len() - 1].0 - points[0].0;
        // One side for all rings, so that they do not twist.
        let across = whole.cross(Vec3::Y).try_normalize().filter(|_| whole.x.hypot(whole.z) > 0.05).unwrap_or(Vec3::X);
        let ring = |index: usize, side: u32| {
            let along = (points[(index + 1).min(points.len() - 1)].0 - points[index.saturating_sub(1)].0).normalize();
            let (sine, cosine) = (side as f32 / sides as f32 * std::f32::consts::TAU).sin_cos();
            let outward = across * cosine + along.cross(across) * sine;
            (points[index].0 + outward * points[index].1, outward)
        };
        let mut run = 0.0;
        for index in 0..points.len() - 1 {
            let next_run = run + points[index].0.distance(points[index + 1].0) / 2.0;
            for side in 0..sides {
                let corners = [(index, side), (index, side + 1), (index + 1, side + 1), (index + 1, side)];
                let uvs = corners
                    .map(|(at, side)| Vec2::new(side as f32 / sides as f32, if at == index { run } else { next_run }));
                let corners = corners.map(|(at, side)| ring(at, side));
                let outward =
                    |position: Vec3| corners.iter().find(|(own, _)| *own == position).map_or(Vec3::Y, |found| found.1);
                self.quad(cover, corners.map(|(position, _)| position), uvs, |position| (outward(position), 1.0));
            }
            run = next_run;
        }
    }

    /// Sprays of leaves, about `size` long, all over one lobe of a crown.
    pub fn foliage(&mut self, cover: Cover, [lobe, crown]: [Crown; 2], count: u32, size: f32) {
        for _ in 0..count {
            let mut outward = self.dice.direction();
            // Few leaves hang under a crown.
            outward.y = outward.y.max(outward.y * -0.4 - 0.6);
            let middle = lobe.middle + outward * lobe.radii * self.dice.between(0.55, 0.9);
            let flatness = Vec3::new(1.0, (lobe.radii.y / lobe.radii.x).min(1.0), 1.0);
            let along = ((outward + self.dice.direction() * 0.9) * flatness).normalize();
            let aside = (along.cross(self.dice.direction() + outward) * flatness).normalize();
            let half = size * self.dice.between(0.42, 0.58);
            let tone = self.dice.between(0.82, 1.15);
            self.card(cover, [middle - along * half, middle + along * half], aside * half, |position| {
                let of_crown = crown.outward(position);
                let depth = (of_crown.length() * 0.75 + of_crown.y * 0.22).clamp(0.3, 1.0);
                (of_crown.normalize() + lobe.outward(position) * 0.55 + Vec3::Y * 0.35, tone * depth)
            });
        }
    }

    /// A box of blocks, whose skin repeats every metre. Its underside is left out if it stands on the ground.
    pub fn blocks(&mut self, cover: Cover, low: Vec3, high: Vec3) {
        for (axis, is_far) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
            if axis == 1 && !is_far && low.y <= 0.0 {
                continue;
            }
            let [across, up] = if axis == 1 { [0, 2] } else { [2 - axis, 1] };
            let positions = [[false, false], [true, false], [true, true], [false, true]].map(|[is_right, is_top]| {
                let mut are_high = [is_far; 3];
                are_high[across] = is_right;
                are_high[up] = is_top;
                Vec3::select(are_high.into(), high, low)
            });
            let uvs = positions.map(|at| Vec2::new(at[across] - low[across], high[up] - at[up]));
            let normal = Vec3::AXES[axis] * if is_far { 1.0 } else { -1.0 };
            self.quad(cover, positions, uvs, |_| (normal, 0.9 + 0.1 * normal.y));
        }
    }
}
