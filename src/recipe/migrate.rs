//! Version 1's choices, spelled out as ordinary settings. Nothing outside `recipe` knows of older versions.

use super::{Color, Layer, Recipe, Slope};

/// The keys of a layer that version 1 lacks, and works out from the others.
pub(super) const IMPLIED_IN_VERSION_1: [&str; 2] = ["conifer_line", "stoniness"];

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
            if !is_given(&format!("layers.{index}.stoniness")) {
                layer.stoniness = version_1_stoniness(layer.color);
            }
        }
    }

    /// Whether version 1's keys are enough to describe it.
    pub(super) fn fits_version_1(&self) -> bool {
        let mut migrated = self.clone();
        for layer in &mut migrated.layers {
            let Layer { above_water, species, flow, sediment, wetness, curvature, .. } = Layer::default();
            *layer = Layer { above_water, species, flow, sediment, wetness, curvature, ..layer.clone() };
        }
        migrated.drainage = Default::default();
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

/// Grey, darker layers are stony; colourful and white ones are soft.
fn version_1_stoniness(Color([red, green, blue]): Color) -> f64 {
    let darkest = f32::from(red.min(green).min(blue));
    let lightest = f32::from(red.max(green).max(blue));
    let greyness = (1.6 - 5.0 * (lightest - darkest) / lightest.max(1.0)).clamp(0.0, 1.0);
    let darkness = ((235.0 - lightest) / 60.0).clamp(0.15, 1.0);
    let in_255ths = f64::from((greyness * darkness * 255.0).floor());
    // Three decimals tell every 255th apart.
    (in_255ths / 255.0 * 1000.0).round() / 1000.0
}
