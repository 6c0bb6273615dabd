//! The plants and rocks of block worlds.

use glam::Vec3;

use super::{
    SharedSkin,
    builder::{Builder, Cover, ROOT_DEPTH},
    own_color,
};
use crate::{assets::Model, field::ObjectKind};

/// A slab of leaves: its lowest block above the top of the trunk, its height, and how many blocks it reaches out along
/// x and along z.
type Slab = [i32; 4];

const CONIFER: &[Slab] = &[
    [-5, 1, 3, 2],
    [-5, 1, 2, 3],
    [-4, 1, 1, 1],
    [-3, 1, 2, 2],
    [-2, 1, 1, 1],
    [-1, 1, 2, 1],
    [-1, 1, 1, 2],
    [0, 2, 1, 0],
    [0, 2, 0, 1],
    [2, 1, 0, 0],
];
const BROADLEAF: &[Slab] = &[[-2, 2, 3, 1], [-2, 2, 1, 3], [-2, 3, 2, 2], [1, 1, 1, 1]];
const BIRCH: &[Slab] = &[[-3, 2, 2, 1], [-3, 2, 1, 2], [-1, 2, 1, 1], [1, 1, 1, 0], [1, 1, 0, 1]];
const ACACIA: &[Slab] = &[[0, 1, 4, 2], [0, 1, 2, 4], [0, 1, 3, 3], [1, 1, 2, 2]];
const PALM: &[Slab] = &[[0, 1, 3, 0], [0, 1, 0, 3], [0, 1, 1, 1], [1, 1, 1, 0], [1, 1, 0, 1]];

pub(super) fn model(kind: ObjectKind, variant: u32) -> Model {
    let mut builder = Builder::new(0);
    let tinted = |skin| Cover { skin, color: own_color(kind), is_tinted: true };
    let bark = |color: Vec3| Cover { skin: SharedSkin::BlockBark, color, is_tinted: false };
    let leaves = tinted(SharedSkin::BlockLeaves);
    let brown = bark(Vec3::new(0.22, 0.14, 0.07));
    let extra = variant as f32;
    let mut tree = |trunk: Cover, height: f32, slabs: &[Slab]| {
        builder.blocks(trunk, Vec3::new(-0.49, -ROOT_DEPTH, -0.49), Vec3::new(0.49, height + 0.4, 0.49));
        for (index, &[lowest, count, east, south]) in slabs.iter().enumerate() {
            // Each is a little smaller than the last, so that no two faces share a plane.
            let inset = 0.004 * index as f32;
            let reach = Vec3::new(east as f32 + 0.5 - inset, 0.0, south as f32 + 0.5 - inset);
            let bottom = height + lowest as f32;
            builder.blocks(leaves, (-reach).with_y(bottom + inset), reach.with_y(bottom + count as f32 - inset));
        }
    };
    match kind {
        ObjectKind::Conifer => tree(brown, 7.0 + extra, CONIFER),
        ObjectKind::Broadleaf => tree(brown, 5.0 + extra, BROADLEAF),
        ObjectKind::Birch => tree(bark(Vec3::new(0.8, 0.78, 0.7)), 6.0 + 2.0 * extra, BIRCH),
        ObjectKind::Acacia => tree(brown, 5.0 + extra, ACACIA),
        ObjectKind::Palm => {
            let height = 7.0 + 2.0 * extra;
            tree(bark(Vec3::new(0.4, 0.3, 0.17)), height, PALM);
            for tip in
                [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|outward| outward * 4.0 + Vec3::Y * (height - 0.5))
            {
                builder.blocks(leaves, tip - 0.5, tip + 0.5);
            }
        }
        ObjectKind::Cactus => {
            builder.blocks(
                tinted(SharedSkin::BlockBark),
                Vec3::new(-0.44, -ROOT_DEPTH, -0.44),
                Vec3::new(0.44, 2.0 + extra, 0.44),
            );
        }
        ObjectKind::Shrub => builder.blocks(leaves, Vec3::new(-0.49, -1.0, -0.49), Vec3::new(0.49 + extra, 1.0, 0.49)),
        ObjectKind::Reeds => {
            for stem in [Vec3::new(-0.3, 2.0, -0.2), Vec3::new(0.25, 2.0 + extra, -0.3), Vec3::new(0.0, 1.5, 0.3)] {
                builder.blocks(tinted(SharedSkin::BlockBark), (stem - 0.07).with_y(-1.0), stem + 0.07);
            }
        }
        ObjectKind::Rock | ObjectKind::Model(_) => {
            let high = Vec3::new(0.49 + f32::from(variant == 2), 1.0, 0.49);
            builder.blocks(tinted(SharedSkin::BlockStone), Vec3::new(-0.49, -1.0, -0.49), high);
        }
    }
    builder.model
}
