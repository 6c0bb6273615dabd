//! The scatter stage: the constants of `shaders/generate/scatter.wgsl`, and its twin.

use bytemuck::Zeroable;
use glam::{I64Vec2, UVec2};

use super::{Field, lanes, split, weather::Mix};
use crate::{
    recipe::{Layer, MAX_LAYERS, Recipe, Species, mix},
    shaders::{
        generate::scatter::{CLUMP_BITS, Growth, Scatter, THICKEST},
        shared::{
            edits::{FULL_PLANTS, PLANTED_TREES},
            fixed::VALUE_ONE,
            perlin::HASH_SECOND,
            props::{CHOICE_CONIFER, CHOICE_ROCK, CHOICE_SHRUB, CHOICE_TREE, SITE_BITS, YAW_STRIDE},
            sample::HeightScale,
        },
    },
    space::COLUMN,
};

/// Nothing stands less than this far above the water, in metres.
const SHORE_CLEARANCE: f64 = 0.75;

/// What an [`Object`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ObjectKind {
    /// A pointed tree.
    Conifer,
    /// A round tree.
    Broadleaf,
    /// A boulder.
    Rock,
    /// A birch.
    Birch,
    /// A palm.
    Palm,
    /// An acacia.
    Acacia,
    /// A cactus.
    Cactus,
    /// A bush.
    Shrub,
    /// A stand of reeds.
    Reeds,
    /// The user's own: an index into [`Recipe::models`].
    Model(u8),
}

/// Which of a layer's objects one is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Choice {
    Tree = CHOICE_TREE as isize,
    /// Among mixed trees.
    Conifer = CHOICE_CONIFER as isize,
    Rock = CHOICE_ROCK as isize,
    Shrub = CHOICE_SHRUB as isize,
}

impl Choice {
    pub const ALL: [Self; 4] = [Self::Tree, Self::Conifer, Self::Rock, Self::Shrub];

    /// What it is on a layer, if the layer has any. `models` are the recipe's. In a world that `is_planted`, any layer
    /// may have trees.
    pub fn kind(self, layer: &Layer, models: &[String], is_planted: bool) -> Option<ObjectKind> {
        let has_trees = layer.trees > 0.0 || is_planted;
        let species = match self {
            Self::Tree if has_trees => &layer.species,
            Self::Conifer if has_trees && layer.species == Species::Mixed => &Species::Conifer,
            Self::Shrub if layer.shrubs > 0.0 => &layer.shrub_species,
            Self::Rock if layer.rocks > 0.0 => return Some(ObjectKind::Rock),
            _ => return None,
        };
        Some(match species {
            Species::Mixed | Species::Broadleaf => ObjectKind::Broadleaf,
            Species::Conifer => ObjectKind::Conifer,
            Species::Birch => ObjectKind::Birch,
            Species::Palm => ObjectKind::Palm,
            Species::Acacia => ObjectKind::Acacia,
            Species::Cactus => ObjectKind::Cactus,
            Species::Shrub => ObjectKind::Shrub,
            Species::Reeds => ObjectKind::Reeds,
            Species::Model(path) => ObjectKind::Model(models.iter().position(|model| model == path)? as u8),
        })
    }
}

/// A plant or a rock.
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
    /// Its biome's index x [`MAX_LAYERS`] + its layer's, which of that layer's objects it is, and a random byte.
    pub(crate) ground: u8,
    pub(crate) choice: Choice,
    pub(crate) looks: u8,
}

/// A site's random choices.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    /// The one column of it that something may stand on.
    column: I64Vec2,
    /// From 0 to 255: what stands there, whether a tree is a conifer, its size and turn, and which biome's it is.
    roll: u32,
    species: i32,
    looks: u32,
    biome: u8,
    /// From 0 to just under [`FULL_PLANTS`]: how much clearing it survives.
    hardiness: i32,
    /// The noise that gathers trees in clumps, a byte.
    clump: i32,
}

impl Site {
    pub fn position(&self) -> I64Vec2 {
        self.column * i64::from(COLUMN)
    }
}

/// What stands on each biome's layers.
pub(crate) struct Scattering {
    pub constants: Box<Scatter>,
    /// For each entry of `constants.growth`, by [`Choice`].
    kinds: Vec<[Option<ObjectKind>; 4]>,
    /// No site with this roll or a higher one has anything.
    thickest: u32,
    has_clumps: bool,
}

impl Scattering {
    /// None for a world where nothing grows.
    pub(super) fn new(recipe: &Recipe, by_biome: &[Vec<Layer>], scale: HeightScale) -> Option<Self> {
        let layer_of = |index: usize| by_biome.get(index / MAX_LAYERS)?.get(index % MAX_LAYERS);
        let growth = std::array::from_fn(|index| layer_of(index).map_or(Growth::zeroed(), growth_on));
        let thickest =
            |growth: &Growth| thinned(growth.trees, growth, 255) + growth.rocks + thinned(growth.shrubs, growth, 255);
        let is_planted = recipe.is_planted();
        let thickest =
            growth.iter().map(thickest).fold(0, u32::max) + if is_planted { PLANTED_TREES as u32 } else { 0 };
        if thickest == 0 || !recipe.has_terrain() {
            return None;
        }
        let dry = recipe.water.level.map_or(f64::MIN, |level| level * recipe.terrain.height + SHORE_CLEARANCE);
        let models = recipe.models();
        let kinds = |index| Choice::ALL.map(|choice| choice.kind(layer_of(index)?, &models, is_planted));
        let constants = Scatter {
            growth,
            seed: split(mix(recipe.seed.bits() ^ 0x7ee5)),
            dry_above: (dry * f64::from(1 << scale.bits)) as i32,
            padding: 0,
        };
        Some(Self {
            kinds: (0..growth.len()).map(kinds).collect(),
            thickest,
            has_clumps: growth.iter().any(|growth| growth.clumps > 0),
            constants: Box::new(constants),
        })
    }
}

fn growth_on(layer: &Layer) -> Growth {
    let in_256ths = |share: f64| (share * 256.0).round() as u32;
    let (conifers_from, conifer_step) = match layer.species {
        // The step is a 256th of the line, in Q14.
        Species::Mixed => (0, (layer.conifer_line * f64::from(VALUE_ONE)) as i32 >> 16),
        _ => (i32::MAX, 0),
    };
    let trees = in_256ths(layer.trees);
    let with_rocks = layer.trees + layer.rocks * (1.0 - layer.trees);
    let rocks = in_256ths(with_rocks) - trees;
    let shrubs = in_256ths(layer.shrubs * (1.0 - with_rocks));
    Growth {
        trees,
        rocks,
        shrubs,
        clumps: in_256ths(layer.clumps) as i32,
        conifers_from,
        conifer_step,
        ..Growth::zeroed()
    }
}

fn thinned(sites: u32, growth: &Growth, clump: i32) -> u32 {
    let thickness = ((clump - 88) * 7).clamp(0, THICKEST);
    (sites * (256 + (((thickness - 256) * growth.clumps) >> 8)) as u32) >> 8
}

/// The noise that gathers trees in clumps, at some sites.
fn clumps(keys: &[UVec2]) -> Vec<i32> {
    let octave = |bits: u32| -> Vec<i32> {
        let [a, b, c, d] = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| {
            let [xs, zs] =
                [0, 1].map(|axis| keys.iter().map(|key| ((key[axis] >> bits) + step[axis]) as i32).collect::<Vec<_>>());
            lanes::hashes(&xs, &zs)
        });
        let noise = |(index, key): (usize, &UVec2)| {
            let [a, b, c, d] = [a[index], b[index], c[index], d[index]].map(|bits| (bits as u32 >> 24) as i32);
            let t = (key & ((1 << bits) - 1)).as_ivec2();
            let north = (a << bits) + (b - a) * t.x;
            let south = (c << bits) + (d - c) * t.x;
            ((north << bits) + (south - north) * t.y) >> (2 * bits)
        };
        keys.iter().enumerate().map(noise).collect()
    };
    octave(CLUMP_BITS)
        .into_iter()
        .zip(octave(CLUMP_BITS - 2))
        .map(|(broad, fine)| (broad * 5 + fine * 3) >> 3)
        .collect()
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
        let keys: Vec<UVec2> =
            places.iter().map(|place| place.as_uvec2().wrapping_add(scatter.constants.seed)).collect();
        let [xs, zs] = [0, 1].map(|axis| keys.iter().map(|key| key[axis] as i32).collect::<Vec<_>>());
        let clumps = if scatter.has_clumps { clumps(&keys) } else { vec![0; keys.len()] };
        let site = |((place, bits), clump): ((&I64Vec2, i32), i32)| {
            let bits = bits as u32;
            let more = (bits ^ (bits >> 16)).wrapping_mul(HASH_SECOND);
            Site {
                column: place * Self::SITE + I64Vec2::new((more >> 30).into(), (more >> 28 & 3).into()),
                roll: bits >> 24,
                species: (more >> 20 & 255) as i32,
                looks: more >> 12 & 255,
                biome: (more >> 4) as u8,
                hardiness: ((bits >> 12 & 255) as i32 * FULL_PLANTS) >> 8,
                clump,
            }
        };
        places
            .iter()
            .zip(lanes::hashes(&xs, &zs))
            .zip(clumps)
            .map(site)
            .filter(|site| site.roll < scatter.thickest)
            .collect()
    }

    /// What stands on a site whose column has this value, layer and climate, and whose `plants` are as a cover has them.
    pub fn object_on(&self, site: &Site, value: i32, layer: u8, mix: Mix, plants: i32) -> Option<Object> {
        let scatter = self.scatter.as_ref()?;
        let index = usize::from(mix.drawn(site.biome)) * MAX_LAYERS + usize::from(layer);
        let growth = &scatter.constants.growth[index];
        let wild_trees = thinned(growth.trees, growth, site.clump);
        let trees = wild_trees + ((PLANTED_TREES - wild_trees as i32).max(0) * plants.max(0) / FULL_PLANTS) as u32;
        let rocks = trees + growth.rocks;
        let shrubs = rocks + thinned(growth.shrubs, growth, 255 - site.clump);
        let is_dry = lanes::fixed_height(&self.height_scale, value) > scatter.constants.dry_above;
        if site.roll >= shrubs || site.hardiness < -plants || !is_dry {
            return None;
        }
        let choice = if site.roll >= rocks {
            Choice::Shrub
        } else if site.roll >= trees {
            Choice::Rock
        } else if value >> 8 > growth.conifers_from + site.species * growth.conifer_step {
            Choice::Conifer
        } else {
            Choice::Tree
        };
        let kind = scatter.kinds[index][choice as usize]?;
        Some(Object {
            kind,
            column: site.column.into(),
            height: self.height(value),
            scale: (70 + (site.looks & 15) * 4) as f32 / 100.0,
            yaw: (site.looks * YAW_STRIDE % 360) as f32,
            ground: index as u8,
            choice,
            looks: site.looks as u8,
        })
    }
}
