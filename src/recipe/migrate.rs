//! Version 1's choices, spelled out as ordinary settings. Nothing outside `recipe` knows of older versions.

use super::{Color, Layer, Material, Recipe, Slope};

/// The keys of a layer that version 1 lacks, and works out from the others.
pub(super) const IMPLIED_IN_VERSION_1: [&str; 2] = ["conifer_line", "material"];

impl Recipe {
    /// Sets each setting that version 1 lacks to what version 1 did, unless its dotted key `is_given`.
    pub(super) fn migrate_from_version_1(&mut self, is_given: impl Fn(&str) -> bool) {
        if !is_given("terrain.slope") {
            self.terrain.slope = Slope::Estimated;
        }
        let conifer_line = self.version_1_conifer_line();
        for (index, layer) in self.layers.iter_mut().enumerate() {
            if !is_given(&format!("layers.{index}.conifer_line")) {
                layer.conifer_line = conifer_line;
            }
            if !is_given(&format!("layers.{index}.material")) {
                layer.material = version_1_material(layer.color);
            }
        }
    }

    /// Whether version 1's keys are enough to describe it.
    pub(super) fn fits_version_1(&self) -> bool {
        let mut migrated = self.clone();
        for layer in &mut migrated.layers {
            let Layer { name, color, side_color, up_to, min_slope, max_slope, trees, rocks, .. } = layer.clone();
            *layer = Layer { name, color, side_color, up_to, min_slope, max_slope, trees, rocks, ..Layer::default() };
        }
        migrated.drainage = Default::default();
        migrated.climate = Default::default();
        migrated.biomes.clear();
        migrated.stamps = Default::default();
        migrated.strokes = Default::default();
        migrated.migrate_from_version_1(|_| false);
        migrated == *self
    }

    /// A world with a white layer is a cold one, whose trees are all conifers below the top of its woods.
    fn version_1_conifer_line(&self) -> f64 {
        let wooded = self.layers.iter().filter(|layer| layer.trees > 0.0);
        let tree_line = wooded.map(|layer| layer.up_to.unwrap_or(1.0)).fold(0.0, f64::max);
        let has_snow = self.layers.iter().any(|layer| layer.color.0.iter().all(|&part| part > 225));
        tree_line * if has_snow { 0.8 } else { 3.0 }
    }
}

/// White layers are snow, grey ones rock, green ones grass, and pale ones sand.
fn version_1_material(Color([red, green, blue]): Color) -> Material {
    let darkest = red.min(green).min(blue);
    let lightest = red.max(green).max(blue);
    if darkest > 225 {
        Material::Snow
    } else if lightest - darkest < lightest / 5 {
        Material::Rock
    } else if green == lightest {
        Material::Grass
    } else if lightest > 180 {
        Material::Sand
    } else {
        Material::Soil
    }
}
