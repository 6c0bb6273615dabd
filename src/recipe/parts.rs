//! The parts of a recipe that each product depends on. Where two recipes agree in a part, its product is kept.

use super::{Biome, Blocks, City, Layer, LayerChanges, Recipe, Water, normal_key};

impl Recipe {
    /// Without its colours, names, materials and view: all that decides any shape in the world.
    pub(crate) fn shape(&self) -> Self {
        let shape_of = |(index, layer): (usize, &Layer)| {
            let Layer { color, side_color, leaf_color, material, flowers, texture, texture_size, .. } =
                Layer::default();
            let name = index.to_string();
            Layer { name, color, side_color, leaf_color, material, flowers, texture, texture_size, ..layer.clone() }
        };
        let biome_shape = |biome: &Biome| {
            let changes = self.layers.iter().enumerate().map(|(index, layer)| {
                let mut changes = biome.layers.0.get(&normal_key(&layer.name)).cloned().unwrap_or_default();
                changes.retain(|key, _| !Layer::LOOKS.contains(key));
                (index.to_string(), changes)
            });
            Biome { name: String::new(), layers: LayerChanges(changes.collect()), ..*biome }
        };
        Self {
            layers: self.layers.iter().enumerate().map(shape_of).collect(),
            climate: if self.has_biomes() { self.climate.clone() } else { Default::default() },
            biomes: self.biomes.iter().map(biome_shape).collect(),
            files: self.files.heightmaps_alone(),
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

    /// Without its layers and blocks either: all that decides the heights, the climate and the plans of roads.
    pub(crate) fn ground_shape(&self) -> Self {
        let mut shape = Self { layers: Vec::new(), blocks: Blocks::default(), ..self.terrain_shape() };
        shape.biomes.iter_mut().for_each(|biome| biome.layers = LayerChanges::default());
        if !self.city.enabled {
            // Roads are planned on the edited land. Rivers and the climate see only the stamps that guide them.
            let guides = self.stamps.iter().filter(|stamp| stamp.before_drainage).cloned().collect();
            shape = Self { stamps: guides, strokes: Default::default(), ..shape };
            shape.forget_unnamed_heightmaps();
        }
        if !shape.stamps.is_empty() || !shape.strokes.is_empty() {
            // Edits are placed in metres.
            shape.blocks.spacing = self.blocks.spacing;
        }
        shape
    }

    /// Without its roads and buildings.
    pub(crate) fn unbuilt(&self) -> Self {
        Self { city: City { enabled: false, ..self.city }, ..self.clone() }
    }

    /// Without its stamps and strokes.
    pub(crate) fn unedited(&self) -> Self {
        let mut recipe = Self { stamps: Default::default(), strokes: Default::default(), ..self.clone() };
        recipe.forget_unnamed_heightmaps();
        recipe
    }
}
