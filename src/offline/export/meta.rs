//! `meta.json`, and the steps to import an export.

use serde_json::{Value, json};

use super::{Format, Job, rasters::Raster, sizes::unreal_layout};
use crate::recipe::{Choice, FORMAT_VERSION};

/// A number as one would type it.
fn typed(number: f64) -> f64 {
    (number * 1e6).round() / 1e6 + 0.0
}

impl Job<'_> {
    /// It depends on nothing but the world and the export, so it also tells two exports apart.
    pub(super) fn meta(&self) -> Value {
        let (export, recipe, [low, high]) = (&self.export, self.world.recipe(), self.height_range());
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
            "tile": export.tile,
            "tiles": self.tiles.last().map(|last| last.index.map(|index| index + 1)),
            "tile_overlap": export.overlap(),
        });
        if export.format == Format::Glb {
            meta["style"] = if export.is_smooth() { "smooth" } else { "blocks" }.into();
            meta["max_error_m"] = if export.is_smooth() { export.max_error } else { 0.0 }.into();
        }
        meta["import"] = self.instructions().into();
        meta["files"] = self.tiles.iter().flat_map(|tile| self.file_names(tile)).collect();
        (meta["world"], meta["world_file"]) = (recipe.to_json(), recipe.to_toml().into());
        meta
    }

    pub(super) fn instructions(&self) -> Vec<String> {
        let (tile, is_tiled, spacing) = (&self.tiles[0], self.export.tile.is_some(), typed(self.spacing()));
        let ([width, depth], [low, high]) = (self.export.region.size, self.height_range());
        let name = |raster: Raster| self.raster_name(tile, raster);
        let layers = self
            .world
            .recipe()
            .layers
            .iter()
            .enumerate()
            .map(|(i, layer)| format!("{i} {:?}", layer.name))
            .collect::<Vec<_>>()
            .join(", ");
        let water = |unit: f64, axis: &str| {
            self.world.water_level().map(|level| format!("Water: a plane at {axis} = {}", typed(level * unit)))
        };
        let mut steps = match self.export.format {
            Format::Unity => {
                let (side, span) = (tile.region.size[0], typed(f64::from(tile.region.size[0] - 1) * self.spacing()));
                vec![
                    format!("Unity: Terrain Settings > Import Raw, {}", name(Raster::RawHeights)),
                    format!("  Depth: 16 bit; Resolution: {side}; Byte Order: Windows; Flip Vertically: off"),
                    format!("  Terrain Size: X {span}, Y {}, Z {span}", typed(high - low)),
                    if is_tiled {
                        format!("  Position of tile xI_yJ: X I * {span}, Y {low}, Z -(J + 1) * {span}")
                    } else {
                        format!("  Position: X 0, Y {low}, Z -{span}")
                    },
                    format!("Add Terrain Layers in this order: {layers}"),
                    format!(
                        "Then Terrain Toolbox > Terrain Utilities > Terrain Splatmaps, from {}",
                        name(Raster::Splat(0))
                    ),
                    "  Texture: Read/Write on; sRGB off; Alpha Is Transparency off; Format RGBA32".into(),
                ]
            }
            Format::Unreal => {
                let layout = unreal_layout([width, depth]).map(|(quads, sections)| {
                    format!("  Section Size: {quads}x{quads} Quads; Sections Per Component: {sections}x{sections}; Number of Components: {} x {}", (width - 1) / (quads * sections), (depth - 1) / (quads * sections))
                });
                vec![
                    format!(
                        "Unreal 5: Landscape mode > Import from File, {}{}",
                        name(Raster::PngHeights),
                        if is_tiled { ", as a tiled image" } else { "" }
                    ),
                    format!(
                        "  Scale: X {0}, Y {0}, Z {1}",
                        typed(spacing * 100.0),
                        typed((high - low) * 100.0 / 512.0)
                    ),
                    format!(
                        "  Location: X {}, Y {}, Z {}; Flip Y Axis: off",
                        typed(f64::from(width - 1) * spacing * 50.0),
                        typed(f64::from(depth - 1) * spacing * 50.0),
                        typed((low + high) * 50.0)
                    ),
                    layout.unwrap_or(format!("  Resolution: {width} x {depth}, which Unreal pads to whole components")),
                    format!("Give each paint layer a weight-blended Layer Info and its weight_ file: {layers}"),
                ]
            }
            Format::Godot => {
                // Terrain3D has 16 regions each side of the origin.
                let fits = |region: &u32| width.max(depth) <= 16 * region;
                let divides =
                    |region: &u32| [width, depth, self.export.tile.unwrap_or(0)].iter().all(|side| side % region == 0);
                let regions = [256, 512, 1024, 2048, 128, 64].into_iter().filter(fits);
                let region = regions.clone().find(divides).or(regions.clone().next()).unwrap_or(2048);
                let mut steps = vec![
                    format!(
                        "Godot 4, Terrain3D: importer.tscn, with Region Size {region} and Vertex Spacing {spacing}"
                    ),
                    format!(
                        "  Height File: {}; Control File: {}; Color File: {}",
                        name(Raster::ExrHeights),
                        name(Raster::Control),
                        name(Raster::Color)
                    ),
                    self.export.tile.map_or("  Import Position: 0, 0".into(), |side| {
                        format!("  Import Position of tile xI_yJ: I * {side}, J * {side}")
                    }),
                    "  Import Scale: 1; Height Offset: 0; then Run Import, and Save to Disk".into(),
                    format!("Texture ids: {layers}"),
                ];
                steps.extend(
                    (!divides(&region)).then(|| {
                        format!("The size is not a multiple of {region}, so the last regions are partly empty")
                    }),
                );
                steps.extend(
                    (!fits(&region)).then(|| {
                        "One Terrain3D node reaches 32768 samples from its origin, so this needs several".into()
                    }),
                );
                steps
            }
            Format::Glb if self.export.is_smooth() && self.world.has_terrain() => {
                vec![format!(
                    "Blender: File > Import > glTF 2.0. Metres, in world coordinates; within {} m of every sample",
                    self.export.max_error
                )]
            }
            Format::Glb => vec!["Blender: File > Import > glTF 2.0. Metres, in world coordinates".into()],
            Format::Vox => vec![format!(
                "MagicaVoxel: open the file. A voxel is {} m; z is up from y = {}, and +y is north",
                typed(self.export.region.step),
                self.world.recipe().blocks.depth
            )],
            Format::Npy => vec![format!("NumPy: numpy.load; arrays are [z, x], north first. Layers: {layers}")],
            Format::Cells => Vec::new(),
        };
        steps.extend(match self.export.format {
            Format::Unity | Format::Godot | Format::Glb => water(1.0, "Y"),
            Format::Unreal => water(100.0, "Z"),
            _ => None,
        });
        steps
    }
}
