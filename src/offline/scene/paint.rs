//! The colour and the roughness of smooth ground.

use glam::Vec3;

use crate::{
    flora,
    offline::{band::Band, palette::Palette},
    recipe::{Color, Layer, MAX_LAYERS, Material, Recipe},
};

/// At this depth in metres, a bed has taken three quarters of the water's colour.
const CLEAR_DEPTH: f32 = 4.0;
/// The wettest ground loses this share of its roughness.
const WET_GLOSS: f32 = 0.3;
/// Among drainage's channels.
const WETNESS: usize = 2;

pub(in crate::offline) struct Paint {
    palette: Palette,
    /// For each biome, in hundredths.
    roughnesses: Vec<[u16; MAX_LAYERS]>,
    /// None where beds keep their own colour.
    water: Option<Vec3>,
}

impl Paint {
    /// With `is_flooded`, the ground under water takes its colour with depth, since the water's own surface is clear.
    pub fn new(recipe: &Recipe, is_flooded: bool) -> Self {
        let of_biome = |layers: Vec<Layer>| std::array::from_fn(|index| layers.get(index).map_or(0, roughness));
        Self {
            palette: Palette::new(recipe),
            roughnesses: recipe.layers_by_biome().into_iter().map(of_biome).collect(),
            water: is_flooded.then(|| recipe.water.color.0.map(f32::from).into()),
        }
    }

    /// For land that is too far away to have its trees: woods have their colour.
    pub fn of_far_land(recipe: &Recipe) -> Self {
        let models = recipe.models();
        let wooded = |layer: &Layer| {
            let (canopy, cover) = flora::canopy(recipe, layer, &models);
            Color::of_light(recipe.mean_color(layer).light().lerp(canopy, cover))
        };
        Self { palette: Palette::with(recipe, wooded), ..Self::new(recipe, true) }
    }

    /// A sample's colour, and its roughness in 255ths.
    pub fn at(&self, band: &Band, at: usize) -> [u8; 4] {
        let mut color = band.color(at, &self.palette);
        let depth = band.waters.get(at).map_or(0.0, |level| level - band.heights[at]);
        if let Some(water) = self.water.filter(|_| depth > 0.0) {
            // What is left of the bed is 1 / (1 + depth / CLEAR_DEPTH)^2.
            let clear = CLEAR_DEPTH / (CLEAR_DEPTH + depth);
            color = water.lerp(color.map(f32::from).into(), clear * clear).as_u8vec3().into();
        }
        let shares = self.roughnesses[usize::from(band.biome(at))].iter().zip(band.weights(at));
        let roughness = f32::from(shares.map(|(roughness, weight)| roughness * u16::from(weight)).sum::<u16>() / 100);
        let wetness =
            band.samples.channels.get(at).map_or(0.0, |bytes| f32::from(bytes.to_le_bytes()[WETNESS]) / 255.0);
        let [red, green, blue] = color;
        [red, green, blue, (roughness * (1.0 - WET_GLOSS * wetness * wetness)) as u8]
    }
}

fn roughness(layer: &Layer) -> u16 {
    match layer.material {
        Material::Soil | Material::Grass => 100,
        Material::Sand | Material::Scree => 90,
        Material::Rock => 80,
        Material::Snow => 60,
    }
}
