//! The parts of a recipe that each product depends on. Where two recipes agree in a part, its product is kept.

use super::{Blocks, City, Layer, Recipe, Water};

impl Recipe {
    /// Without its colours, names, stoniness and view: all that decides any shape in the world.
    pub(crate) fn shape(&self) -> Self {
        let shape_of = |layer: &Layer| {
            let Layer { name, color, side_color, stoniness, .. } = Layer::default();
            Layer { name, color, side_color, stoniness, ..*layer }
        };
        Self {
            layers: self.layers.iter().map(shape_of).collect(),
            drainage: if self.is_drained() { self.drainage.clone() } else { Default::default() },
            water: Water { level: self.water.level, ..Water::default() },
            view: Default::default(),
            ..self.clone()
        }
    }

    /// Without its buildings either: all that decides a chunk of terrain.
    pub(crate) fn terrain_shape(&self) -> Self {
        let City { min_height, max_height, streaming, .. } = City::default();
        Self { city: City { min_height, max_height, streaming, ..self.city }, ..self.shape() }
    }

    /// Without its layers and blocks either: all that decides the heights and the plans of roads.
    pub(crate) fn ground_shape(&self) -> Self {
        Self { layers: Vec::new(), blocks: Blocks::default(), ..self.terrain_shape() }
    }
}
