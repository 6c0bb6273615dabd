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
use crate::{
    assets::{Asset, Model},
    field::{Choice, ObjectKind},
    recipe::{Color, Layer, Material, Recipe, mix},
};

/// A wood from afar, with the shade between its trees, has this share of its leaves' colour.
const CANOPY_SHADE: f32 = 0.58;
/// Trees hide all the ground once they stand this thickly.
const CLOSED_WOOD: f64 = 0.3;

/// The models of a kind, which differ in shape.
pub(crate) fn models(recipe: &Recipe, kind: ObjectKind, is_smooth: bool) -> Vec<Model> {
    let variants = match kind {
        ObjectKind::Model(index) => match recipe.files.get(&recipe.models()[usize::from(index)]) {
            Some(Asset::Model(model)) => return vec![model.clone()],
            _ => unreachable!("a world has checked its files"),
        },
        ObjectKind::Conifer | ObjectKind::Broadleaf | ObjectKind::Rock => 3,
        _ => 2,
    };
    let make = if is_smooth { trees::model } else { blocks::model };
    (0..variants).map(|variant| make(kind, variant)).collect()
}

/// What the tinted parts of a kind are multiplied by on a layer, which is one of a biome's `layers`.
pub(crate) fn tint(recipe: &Recipe, layers: &[Layer], layer: &Layer, kind: ObjectKind) -> Vec3 {
    let is_stone = |layer: &&Layer| matches!(layer.material, Material::Rock | Material::Scree);
    // Boulders on soft ground have broken off the last rock in the list, which is that of the cliffs.
    let bedrock = layers.iter().rfind(|layer| layer.material == Material::Rock).or(layers.iter().rfind(is_stone));
    let color = match kind {
        ObjectKind::Rock => Some(layer).filter(is_stone).or(bedrock).map(|rock| recipe.mean_color(rock)),
        ObjectKind::Model(_) => None,
        _ => layer.leaf_color,
    };
    color.map_or(Vec3::ONE, |color| color.light() / own_color(kind))
}

/// The light of a layer's trees from afar, and the share of the ground that they hide. `models` are the recipe's.
pub(crate) fn canopy(recipe: &Recipe, layer: &Layer, models: &[String]) -> (Vec3, f32) {
    let kinds = [Choice::Tree, Choice::Conifer].into_iter().filter_map(|choice| choice.kind(layer, models, false));
    let trees: Vec<Vec3> = kinds.map(own_color).collect();
    let leaves = layer.leaf_color.map_or(trees.iter().sum::<Vec3>() / trees.len().max(1) as f32, Color::light);
    // The user's own models may have any colour, so the layer's stands for them.
    let is_known = !trees.is_empty() && layer.species.path().is_none();
    let light = if is_known { leaves * CANOPY_SHADE } else { recipe.mean_color(layer).light() };
    (light, (layer.trees / CLOSED_WOOD).min(1.0).powf(0.8) as f32)
}

/// The colour of a kind's leaves, or of its stone, in light.
fn own_color(kind: ObjectKind) -> Vec3 {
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
