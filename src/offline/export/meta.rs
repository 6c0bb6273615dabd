//! `meta.json`.

use serde_json::{Value, json};

use super::{CheckedExport, Format, instructions::typed};
use crate::recipe::{Choice, FORMAT_VERSION};

impl CheckedExport<'_> {
    /// It depends on nothing but the world and the export, so it also tells two exports apart.
    pub(super) fn meta(&self) -> Value {
        let export = &self.export;
        let recipe = self.world.recipe();
        let [low, high] = self.height_range;
        let mut meta = json!({
            "generator": "farland",
            "version": FORMAT_VERSION,
            "format": export.format.name(),
            "origin": export.region.origin,
            "size": export.region.size,
            "step": export.region.step,
            "spacing_m": self.spacing(),
            "height_min_m": low,
            "height_max_m": high,
            "water_level_m": self.world.water_level().map(typed),
            "first_row": if export.format == Format::Unity { "south in heights, north in pictures" } else { "north" },
            "layers": recipe.layers.iter().map(|layer| &layer.name).collect::<Vec<_>>(),
            "biomes": recipe.biomes.iter().map(|biome| &biome.name).collect::<Vec<_>>(),
            "tile": export.tile,
            "tiles": self.tiles.last().map(|last| last.index.map(|index| index + 1)),
            "tile_overlap": export.overlap(),
        });
        if export.format == Format::Glb {
            meta["style"] = if export.is_smooth() { "smooth" } else { "blocks" }.into();
            meta["max_error_m"] = if export.is_smooth() { export.max_error } else { 0.0 }.into();
            meta["local"] = self.local_origin().is_some().into();
            meta["collision"] = export.collision.into();
        }
        if export.format == Format::Glb || export.format.has_objects() {
            meta["thin"] = export.thin.into();
            meta["without"] = export.without.names().into();
        }
        if export.format.has_height_codes() {
            meta["metres_per_code"] = self.metres_per_code().into();
        }
        if export.format.has_objects() {
            meta["models"] = self
                .model_kinds()
                .into_iter()
                .zip(recipe.models())
                .map(|(kind, path)| (kind, Value::from(path)))
                .collect();
            meta["kinds"] = self.kinds().into();
            meta["layer_colors"] = recipe.layers.iter().map(|layer| recipe.mean_color(layer).to_string()).collect();
            meta["water_color"] = recipe.water.color.to_string().into();
            meta["first_sample_m"] = json!([self.corner(), self.corner()]);
        }
        if self.has_ground_mesh() {
            meta["max_error_m"] = export.max_error.into();
        }
        if export.format == Format::Vox {
            meta["floor_m"] = self.vox_floor_metres().into();
        }
        meta["import"] = self.instructions().into();
        meta["files"] = self.tiles.iter().flat_map(|tile| self.file_names(tile)).chain(self.shared_names()).collect();
        meta["inputs"] = recipe.files.digests().collect();
        meta["world"] = recipe.to_json();
        meta["world_file"] = recipe.to_toml().into();
        meta
    }

    pub(super) fn metres_per_code(&self) -> f64 {
        (self.height_range[1] - self.height_range[0]) / 65535.0
    }

    pub(super) fn vox_floor_metres(&self) -> f64 {
        f64::from(self.vox_floor.unwrap_or(self.depth_level())) * self.export.region.step
    }
}
