//! The scatter stage: the constants of `shaders/generate/scatter.wgsl`, and its twin.

use bytemuck::Zeroable;
use glam::I64Vec2;

use super::{Field, lanes, split};
use crate::{
    recipe::{Layer, Recipe, Species, mix},
    shaders::{
        generate::scatter::{Growth, Scatter},
        shared::{
            fixed::VALUE_ONE,
            perlin::HASH_SECOND,
            props::{SITE_BITS, YAW_STRIDE},
            sample::HeightScale,
        },
    },
    space::COLUMN,
};

/// Nothing stands less than this far above the water, in metres.
const SHORE_CLEARANCE: f64 = 0.75;

/// What an [`Object`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObjectKind {
    /// A pointed tree.
    Conifer,
    /// A round tree.
    Broadleaf,
    /// A boulder.
    Rock,
}

/// A tree or a rock.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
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

/// A site's random choices.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    /// The one column of it that something may stand on.
    column: I64Vec2,
    /// From 0 to 255: what stands there, whether a tree is a conifer, and its size and turn.
    roll: u32,
    species: i32,
    looks: u32,
}

impl Site {
    pub fn position(&self) -> I64Vec2 {
        self.column * i64::from(COLUMN)
    }
}

/// None for a world where nothing grows.
pub(super) fn compile(recipe: &Recipe, scale: HeightScale) -> Option<Scatter> {
    let growth = std::array::from_fn(|layer| recipe.layers.get(layer).map_or(Growth::zeroed(), growth_on));
    let dry = recipe.water.level.map_or(f64::MIN, |level| level * recipe.terrain.height + SHORE_CLEARANCE);
    (growth.iter().any(|growth| growth.objects > 0) && recipe.has_terrain()).then(|| Scatter {
        growth,
        seed: split(mix(recipe.seed.bits() ^ 0x7ee5)),
        dry_above: (dry * f64::from(1 << scale.bits)) as i32,
        padding: 0,
    })
}

fn growth_on(layer: &Layer) -> Growth {
    let in_256ths = |share: f64| (share * 256.0).round() as u32;
    let (conifers_from, conifer_step) = match layer.species {
        // The step is a 256th of the line, in Q14.
        Species::Mixed => (0, (layer.conifer_line * f64::from(VALUE_ONE)) as i32 >> 16),
        Species::Conifer => (i32::MIN, 0),
        Species::Broadleaf => (i32::MAX, 0),
    };
    let objects = in_256ths(layer.trees + layer.rocks * (1.0 - layer.trees));
    Growth { trees: in_256ths(layer.trees), objects, conifers_from, conifer_step }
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

    /// Those of the sites at `places` on which something would stand on some layer.
    pub fn sites(&self, places: &[I64Vec2]) -> Vec<Site> {
        let Some(scatter) = &self.scatter else { return Vec::new() };
        let keys = |axis: usize| -> Vec<i32> {
            places.iter().map(|place| (place[axis] as i32).wrapping_add(scatter.seed[axis] as i32)).collect()
        };
        let site = |(place, bits): (&I64Vec2, i32)| {
            let bits = bits as u32;
            let more = (bits ^ (bits >> 16)).wrapping_mul(HASH_SECOND);
            Site {
                column: place * Self::SITE + I64Vec2::new((more >> 30).into(), (more >> 28 & 3).into()),
                roll: bits >> 24,
                species: (more >> 20 & 255) as i32,
                looks: more >> 12 & 255,
            }
        };
        let thickest = scatter.growth.iter().map(|growth| growth.objects).fold(0, u32::max);
        places.iter().zip(lanes::hashes(&keys(0), &keys(1))).map(site).filter(|site| site.roll < thickest).collect()
    }

    /// What stands on a site whose column has this value and layer.
    pub fn object_on(&self, site: &Site, value: i32, layer: u8) -> Option<Object> {
        let scatter = self.scatter.as_ref()?;
        let growth = scatter.growth[usize::from(layer)];
        if site.roll >= growth.objects || lanes::fixed_height(&self.height_scale, value) <= scatter.dry_above {
            return None;
        }
        let kind = if site.roll >= growth.trees {
            ObjectKind::Rock
        } else if value >> 8 > growth.conifers_from + site.species * growth.conifer_step {
            ObjectKind::Conifer
        } else {
            ObjectKind::Broadleaf
        };
        Some(Object {
            kind,
            column: site.column.into(),
            height: self.height(value),
            scale: (70 + (site.looks & 15) * 4) as f32 / 100.0,
            yaw: (site.looks * YAW_STRIDE % 360) as f32,
        })
    }
}
