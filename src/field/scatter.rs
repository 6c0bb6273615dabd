//! Where trees and rocks stand: the constants of `shaders/generate/scatter.wgsl`, and its scalar twin.

use glam::{I64Vec2, UVec4};

use super::{Field, perlin::hash, split};
use crate::{
    recipe::{Recipe, mix},
    shaders::{
        generate::scatter::Scatter,
        shared::{
            fixed::VALUE_ONE,
            perlin::HASH_SECOND,
            props::{SITE_BITS, YAW_STRIDE},
            sample::HeightScale,
        },
    },
};

/// Nothing stands less than this far above the water, in metres.
const SHORE_CLEARANCE: f64 = 0.75;

/// What an [`Object`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    /// A pointed tree, more common higher up.
    Conifer,
    /// A round tree.
    Broadleaf,
    /// A boulder.
    Rock,
}

/// A tree or a rock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object {
    /// What it is.
    pub kind: ObjectKind,
    /// The x and z of the column that it stands on.
    pub column: [i64; 2],
    /// The unrounded height of the ground there, in metres.
    pub height: f32,
    /// Its size, about 1.
    pub scale: f32,
    /// Its turn in degrees, clockwise from above. Block trees are square, and are drawn unturned.
    pub yaw: f32,
}

/// None for a world where nothing grows.
pub(super) fn compile(recipe: &Recipe, scale: HeightScale) -> Option<Scatter> {
    let share = |layer: usize| {
        recipe
            .layers
            .get(layer)
            .map_or([0.0; 2], |layer| [layer.trees, layer.trees + layer.rocks * (1.0 - layer.trees)])
    };
    let shares: [UVec4; 8] = std::array::from_fn(|layer| share(layer).map(|share| (share * 256.0).round() as u32))
        .map(|[trees, all]| UVec4::new(trees, all, 0, 0));
    let tree_line = recipe
        .layers
        .iter()
        .filter(|layer| layer.trees > 0.0)
        .map(|layer| layer.up_to.unwrap_or(1.0))
        .fold(0.0, f64::max);
    let dry = recipe.water.level.map_or(f64::MIN, |level| level * recipe.terrain.height + SHORE_CLEARANCE);
    let is_paved = recipe.city.enabled && !recipe.city.on_terrain;
    (shares.iter().any(|share| share.y > 0) && !is_paved).then(|| Scatter {
        shares,
        seed: split(mix(recipe.seed.bits() ^ 0x7ee5)),
        dry_above: (dry * f64::from(1 << scale.bits)) as i32,
        // A wood that reaches the summits is a warm one.
        all_conifers: (tree_line
            * f64::from(VALUE_ONE)
            * if recipe.layers.iter().any(|layer| layer.color.0.iter().all(|&part| part > 225)) { 0.8 } else { 3.0 })
            as i32,
    })
}

impl Field {
    /// The columns along a site's side.
    pub const SITE: i64 = 1 << SITE_BITS;

    /// The site that stands for a square of `thin` x `thin` sites. It is picked at random, so that no rows show.
    pub fn kept_site(square: I64Vec2, thin: u32) -> I64Vec2 {
        if thin == 1 {
            return square;
        }
        let within = split(mix(mix(square.x as u64) ^ square.y as u64)) % thin;
        square * i64::from(thin) + within.as_i64vec2()
    }

    /// What stands on a site. `ground` gives a column's value and layer, or none to pass it over.
    pub fn object_at(&self, site: I64Vec2, ground: impl FnOnce(I64Vec2) -> Option<(i32, u8)>) -> Option<Object> {
        let scatter = self.scatter.as_ref()?;
        let key = site.as_uvec2().wrapping_add(scatter.seed);
        let bits = hash(key.x, key.y);
        let (roll, more) = (bits >> 24, (bits ^ (bits >> 16)).wrapping_mul(HASH_SECOND));
        let column = site * Self::SITE + I64Vec2::new((more >> 30).into(), (more >> 28 & 3).into());
        let (value, layer) = scatter.shares.iter().any(|shares| roll < shares.y).then(|| ground(column))??;
        let shares = scatter.shares[usize::from(layer)];
        let kind = match value >> 8 > (more >> 20 & 255) as i32 * (scatter.all_conifers >> 16) {
            _ if roll >= shares.x => ObjectKind::Rock,
            true => ObjectKind::Conifer,
            false => ObjectKind::Broadleaf,
        };
        let looks = more >> 12 & 255;
        let object = || Object {
            kind,
            column: column.into(),
            height: self.height(value),
            scale: (70 + (looks & 15) * 4) as f32 / 100.0,
            yaw: (looks * YAW_STRIDE % 360) as f32,
        };
        (roll < shares.y && self.fixed_height(value) > scatter.dry_above).then(object)
    }
}
