//! World files: the settings, their presets, and their text form.

mod biome;
mod check;
mod choice;
mod color;
mod files;
mod import;
mod layer;
mod migrate;
mod parse;
mod parts;
mod presets;
mod save;
mod schema;
mod seed;
mod setting;
mod species;
mod stamp;
pub(crate) mod strokes;
mod write;

pub use biome::{Biome, Climate, LayerChanges};
pub use choice::Choice;
pub(crate) use choice::choice;
pub use color::Color;
pub use files::{Files, relative_path};
pub use import::{Import, Imported};
pub use layer::{Layer, Material};
pub use presets::PRESETS;
pub use schema::{
    Blocks, City, CityStreaming, Drainage, Fold, Follow, Noise, Normalize, Recipe, Slope, Style, Terrain, View, Water,
};
pub use seed::Seed;
pub(crate) use seed::mix;
pub use setting::{Setting, Slot};
pub use species::Species;
pub use stamp::{Rows, Stamp, StampKind, Stamps};
pub use strokes::Strokes;

/// The newest version of the world file and the presets. A file that states its version always gives one world.
pub const FORMAT_VERSION: u32 = 2;

/// The most layers that a world can have.
pub const MAX_LAYERS: usize = crate::shaders::shared::sample::MAX_LAYERS as usize;
/// The furthest from 0 that a value fits in a sample.
pub(crate) const MAX_VALUE: f64 = 60.0;

/// The most biomes that a world can have.
pub const MAX_BIOMES: usize = crate::shaders::shared::climate::MAX_BIOMES as usize;

impl Recipe {
    /// Every setting but those of the stamps, with its dotted key, as in `terrain.scale` and `layers.0.color`.
    pub fn keyed_settings(&mut self) -> Vec<(String, Setting<'_>)> {
        let (tables, layers, biomes) = self.split();
        let tables = tables.into_iter().map(|(name, settings)| (name.to_owned(), settings));
        let layers = layers.iter_mut().enumerate().map(|(i, layer)| (format!("layers.{i}"), layer.settings()));
        let biomes = biomes.iter_mut().enumerate().map(|(i, biome)| (format!("biomes.{i}"), biome.settings()));
        tables
            .chain(layers)
            .chain(biomes)
            .flat_map(|(table, settings)| settings.into_iter().map(move |s| (dotted(&table, s.name), s)))
            .collect()
    }
}

fn dotted(table: &str, name: &str) -> String {
    if table.is_empty() { name.into() } else { format!("{table}.{name}") }
}

/// The one spelling of a key, however it was typed.
fn normal_key(typed: &str) -> String {
    typed.to_lowercase().replace('-', "_")
}
