//! The climate's settings, and the biomes that change the layers by it.

use std::collections::BTreeMap;

use toml_edit::{InlineTable, Value};

use super::{Layer, Recipe, Setting, Slot, normal_key, schema::table};

table! {
    /// The temperature and moisture that biomes go by: `[climate]`.
    Climate {
        /// The mean temperature at the level of the sea.
        temperature: f64 = 15.0, Number(-24, 40, "°C");
        /// How much warmer or colder whole regions get.
        temperature_range: f64 = 22.0, Number(0, 60, "°C");
        /// The mean moisture.
        moisture: f64 = 0.45, Number(0, 1, "");
        /// How much wetter or drier whole regions get.
        moisture_range: f64 = 0.55, Number(0, 2, "");
        /// The width of such a region.
        size: f64 = 60_000.0, Number(2000, 2_000_000, "m");
        /// How much colder each kilometre of height is.
        lapse: f64 = 6.5, Number(0, 100, "°C");
        /// Where the wind comes from, clockwise from the north.
        wind: f64 = 270.0, Number(0, 360, "degrees");
        /// The moisture that land loses behind a range 1 km higher. Slopes that face the wind gain half as much.
        rain_shadow: f64 = 0.25, Number(0, 1, "");
        /// The moisture that the sea and large rivers add to the land beside them.
        water: f64 = 0.2, Number(0, 1, "");
        /// How ragged the borders between biomes are.
        raggedness: f64 = 1.0, Number(0, 4, "");
        /// How widely biomes fade into each other; 0 for hard edges.
        blend: f64 = 1.0, Number(0, 4, "");
    }
}

table! {
    /// A kind of country: one of the `[[biomes]]`. Each place has the one that is nearest to its climate.
    Biome {
        /// The name, used in exports.
        name: String = "biome".into(), Text;
        /// The temperature that suits it.
        temperature: f64 = 15.0, Number(-24, 40, "°C");
        /// The moisture that suits it.
        moisture: f64 = 0.5, Number(0, 1, "");
        /// How worn its land is, where drainage follows the coasts. At 2 it is half as steep, and its plains are wider.
        erosion: f64 = 1.0, Number(0.5, 4, "");
        /// The settings that it gives the layers in place of their own, by each layer's name.
        layers: LayerChanges = LayerChanges::default(), Changes;
    }
}

/// The settings in which a biome's layers differ from the world's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LayerChanges(
    /// By the layer's name as a key spells it, and then the setting's. The values are TOML.
    pub(super) BTreeMap<String, BTreeMap<&'static str, String>>,
);

impl LayerChanges {
    /// One of the world's layers, as the biome has it.
    pub fn apply(&self, layer: &Layer) -> Layer {
        let mut changed = layer.clone();
        let Some(changes) = self.0.get(&normal_key(&layer.name)) else { return changed };
        for mut setting in changed.settings() {
            if let Some(text) = changes.get(setting.name) {
                // Only a value that `set` was given, and that is invalid itself, can fail. `check` reports that.
                _ = setting.assign(&value_of(text));
            }
        }
        changed
    }

    /// Makes [`Self::apply`] turn `layer` into `wanted`, but for its name.
    pub fn set(&mut self, layer: &Layer, wanted: &Layer) {
        let [mut layer, mut wanted] = [layer.clone(), wanted.clone()];
        let key = normal_key(&layer.name);
        let pairs = layer.settings().into_iter().zip(wanted.settings());
        let differing = pairs.filter(|(own, new)| own.name != "name" && own.text() != new.text());
        self.0.insert(key, differing.map(|(_, new)| (new.name, new.text())).collect());
        self.0.retain(|_, changes| !changes.is_empty());
    }

    /// Follows a layer that has been given a new name, or with `None`, one that has been removed.
    pub fn rename(&mut self, old: &str, new: Option<&str>) {
        let changes = self.0.remove(&normal_key(old));
        self.0.extend(new.map(normal_key).zip(changes));
    }

    pub(super) fn insert(&mut self, layer: &str, setting: &Setting) {
        self.0.entry(layer.into()).or_default().insert(setting.name, setting.text());
    }

    /// The first setting of a layer that cannot take its value, and why.
    pub(super) fn fault(&self, layer: &Layer) -> Option<(&'static str, String)> {
        let changes = self.0.get(&normal_key(&layer.name))?;
        let fault =
            |mut setting: Setting| Some((setting.name, setting.assign(&value_of(changes.get(setting.name)?)).err()?));
        layer.clone().settings().into_iter().find_map(fault)
    }

    pub(super) fn to_table(&self) -> InlineTable {
        let of_layer = |changes: &BTreeMap<&str, String>| -> InlineTable {
            changes.iter().map(|(&name, text)| (name, value_of(text))).collect()
        };
        self.0.iter().map(|(layer, changes)| (layer, of_layer(changes))).collect()
    }
}

fn value_of(text: &str) -> Value {
    text.parse().expect("the setting wrote it")
}

impl Recipe {
    /// The layers as each biome has them. A world with no biome has one such list: its own.
    pub fn layers_by_biome(&self) -> Vec<Vec<Layer>> {
        let of_biome = |biome: &Biome| self.layers.iter().map(|layer| biome.layers.apply(layer)).collect();
        if self.has_biomes() { self.biomes.iter().map(of_biome).collect() } else { vec![self.layers.clone()] }
    }

    /// Makes one change to every layer, and to what each biome makes of it.
    pub(super) fn change_layers(&mut self, change: impl Fn(&mut Layer)) {
        let changed = |mut layer: Layer| {
            change(&mut layer);
            layer
        };
        for biome in &mut self.biomes {
            for layer in &self.layers {
                let own = biome.layers.apply(layer);
                if changed(own.clone()) != own || changed(layer.clone()) != *layer {
                    biome.layers.set(&changed(layer.clone()), &changed(own));
                }
            }
        }
        self.layers.iter_mut().for_each(change);
    }

    pub(crate) fn has_biomes(&self) -> bool {
        !self.biomes.is_empty() && self.has_terrain()
    }
}
