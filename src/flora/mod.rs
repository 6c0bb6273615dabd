//! The models of plants and rocks and the pictures that they wear, all made by code.

mod blocks;
mod builder;
mod faces;
mod mips;
mod portrait;
mod skins;
mod trees;

use glam::Vec3;

pub(crate) use self::{
    faces::{block_faces, value_noise},
    mips::mip_chain,
    portrait::portraits,
    skins::{SharedSkin, shared_skins},
};
use crate::{assets::Model, field::ObjectKind, recipe::mix};

/// The models of a species or of rocks, which differ in shape. The user's own kinds have none here.
pub(crate) fn models(kind: ObjectKind, is_smooth: bool) -> Vec<Model> {
    let variants = match kind {
        ObjectKind::Model(_) => 0,
        ObjectKind::Conifer | ObjectKind::Broadleaf | ObjectKind::Rock => 3,
        _ => 2,
    };
    let make = if is_smooth { trees::model } else { blocks::model };
    (0..variants).map(|variant| make(kind, variant)).collect()
}

/// The colour of a kind's leaves, or of its stone, in light.
pub(crate) fn own_color(kind: ObjectKind) -> Vec3 {
    match kind {
        ObjectKind::Conifer => Vec3::new(0.1, 0.18, 0.06),
        ObjectKind::Broadleaf => Vec3::new(0.155, 0.27, 0.055),
        ObjectKind::Birch => Vec3::new(0.22, 0.35, 0.07),
        ObjectKind::Palm => Vec3::new(0.14, 0.28, 0.05),
        ObjectKind::Acacia => Vec3::new(0.18, 0.26, 0.06),
        ObjectKind::Cactus => Vec3::new(0.16, 0.27, 0.11),
        ObjectKind::Shrub => Vec3::new(0.14, 0.24, 0.06),
        ObjectKind::Reeds => Vec3::new(0.3, 0.38, 0.11),
        ObjectKind::Rock | ObjectKind::Model(_) => Vec3::splat(0.25),
    }
}

/// A stream of random numbers.
struct Dice(u64);

impl Dice {
    fn between(&mut self, least: f32, most: f32) -> f32 {
        self.0 += 1;
        least + (most - least) * (mix(self.0) >> 40) as f32 / (1 << 24) as f32
    }

    /// A random unit vector.
    fn direction(&mut self) -> Vec3 {
        let y = self.between(-1.0, 1.0);
        heading(self.between(0.0, 1.0)) * (1.0 - y * y).sqrt() + Vec3::Y * y
    }
}

/// The level unit vector at some share of a turn.
fn heading(turns: f32) -> Vec3 {
    let (z, x) = (turns * std::f32::consts::TAU).sin_cos();
    Vec3::new(x, 0.0, z)
}

impl Model {
    /// The radius and the height of the upright cylinder that holds all of it above its foot.
    pub fn extent(&self) -> [f32; 2] {
        let positions = self.quads.iter().flat_map(|quad| quad.corners).map(|corner| corner.position);
        positions.fold([0.01; 2], |[radius, height], at| [radius.max(at.x.hypot(at.z)), height.max(at.y)])
    }
}
