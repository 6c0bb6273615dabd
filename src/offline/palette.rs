//! The layers' colours in each biome, for maps and exports.

use crate::{
    field::weather::Mix,
    recipe::{Color, Layer, MAX_LAYERS, Recipe},
};

pub(super) struct Palette(Vec<Vec<[u8; 3]>>);

impl Palette {
    pub fn new(recipe: &Recipe) -> Self {
        Self::with(recipe, |layer| recipe.mean_color(layer))
    }

    pub fn with(recipe: &Recipe, color_of: impl Fn(&Layer) -> Color) -> Self {
        let by_biome = recipe.layers_by_biome();
        Self(by_biome.iter().map(|layers| layers.iter().map(|layer| color_of(layer).0).collect()).collect())
    }

    pub fn color(&self, mix: Mix, layer: u8) -> [u8; 3] {
        if let [only] = &self.0[..] {
            return only[usize::from(layer)];
        }
        [0, 1, 2].map(|part| mix.blended(|biome| self.0[biome][usize::from(layer)][part].into()) as u8)
    }

    pub fn weighed_color(&self, mix: Mix, weights: [u8; MAX_LAYERS]) -> [u8; 3] {
        if let Some(layer) = weights.iter().position(|&weight| weight == 255) {
            return self.color(mix, layer as u8);
        }
        let mut sums = [127; 3];
        for (layer, weight) in (0..).zip(weights).filter(|&(_, weight)| weight > 0) {
            for (sum, part) in sums.iter_mut().zip(self.color(mix, layer)) {
                *sum += u32::from(part) * u32::from(weight);
            }
        }
        sums.map(|sum| (sum / 255) as u8)
    }
}
