//! The steps to import an export, with the values to type.

use super::{
    CheckedExport, Format,
    layouts::Landscape,
    limits::WIDEST_BUILT_MESH,
    rasters::{Raster, Surface},
};

/// A number as one would type it.
pub(super) fn typed(number: f64) -> f64 {
    (number * 1e6).round() / 1e6 + 0.0
}

fn numbered<'a>(names: impl Iterator<Item = &'a String>) -> String {
    names.enumerate().map(|(index, name)| format!("{index} {name:?}")).collect::<Vec<_>>().join(", ")
}

impl CheckedExport<'_> {
    pub(super) fn instructions(&self) -> Vec<String> {
        let mut steps = match self.export.format {
            Format::Unity => self.unity_steps(),
            Format::Unreal => self.unreal_steps(),
            Format::Godot => self.godot_steps(),
            Format::Glb => self.glb_steps(),
            Format::Vox => self.vox_steps(),
            Format::Npy => {
                vec![format!("NumPy: numpy.load; arrays are [z, x], north first. Layers: {}", self.layer_list())]
            }
            Format::Cells => Vec::new(),
        };
        if self.export.format.has_objects() && self.world.structures().is_some() {
            steps.push(format!("Roads: {} is white on them", self.first_name(Raster::Roads)));
        }
        if self.world.has_inland_water() && self.export.format != Format::Cells {
            let surface = self.heightmap(Surface::Water).map(|raster| self.first_name(raster));
            steps.extend(surface.map(|name| {
                format!("By hand, lakes and rivers: {name} is their surface; import it as the heights are")
            }));
        }
        if self.world.is_drained() && self.export.format != Format::Cells {
            steps.push(format!("Rivers: {} has their centre lines and widths", self.first_name(Raster::Rivers)));
        }
        steps.extend(self.biome_rasters().into_iter().map(|raster| {
            let name = self.first_name(raster);
            match raster {
                Raster::Color => format!("Colours: {name} has each biome's own; use it to tint the layers"),
                _ => format!(
                    "Biomes: {name} holds {}",
                    numbered(self.world.recipe().biomes.iter().map(|biome| &biome.name))
                ),
            }
        }));
        if self.export.format.has_objects() && self.world.structures().is_some() && !self.has_room_for_structures() {
            steps.push(format!("Roads and buildings are left out: they come in tiles of up to {WIDEST_BUILT_MESH} m"));
        }
        if let Some(level) = self.world.water_level() {
            match self.export.format {
                Format::Unity | Format::Godot => {
                    steps.push(format!("By hand, the sea: a plane at Y = {}", typed(level)))
                }
                Format::Unreal => steps.push(format!("By hand, the sea: a plane at Z = {}", typed(level * 100.0))),
                _ => {}
            }
        }
        if self.export.format.has_height_codes() {
            let [low, high] = self.height_range;
            steps.push(format!("Heights: {low} to {high} m, {:.6} m a code", self.metres_per_code()));
        }
        steps
    }

    /// A file's name in the first tile.
    fn first_name(&self, raster: Raster) -> String {
        self.raster_name(&self.tiles[0], raster)
    }

    fn layer_list(&self) -> String {
        numbered(self.world.recipe().layers.iter().map(|layer| &layer.name))
    }

    /// The step for the tunnels' mouths, if the world has roads.
    fn holes_step(&self, how: &str) -> Option<String> {
        self.world
            .structures()
            .map(|_| format!("Tunnel mouths: {} is white on them; {how}", self.first_name(Raster::Holes)))
    }

    fn unity_steps(&self) -> Vec<String> {
        let [low, high] = self.height_range;
        let side = self.tiles[0].region.size[0];
        let span = typed(f64::from(side - 1) * self.spacing());
        let mut steps = vec![
            "Unity 6: put the folder in Assets, add the package com.unity.cloud.gltfast, and choose Tools > Farland"
                .into(),
            format!(
                "Or by hand: Terrain Settings > Import Raw, {}",
                self.first_name(Raster::RawHeights(Surface::Ground))
            ),
            format!("  Depth: 16 bit; Resolution: {side}; Byte Order: Windows; Flip Vertically: off"),
            format!("  Terrain Size: X {span}, Y {}, Z {span}", typed(high - low)),
            if self.export.tile.is_some() {
                format!("  Position of tile xI_yJ: X I * {span}, Y {low}, Z -(J + 1) * {span}")
            } else {
                format!("  Position: X 0, Y {low}, Z -{span}")
            },
            format!("Add Terrain Layers in this order: {}", self.layer_list()),
            format!(
                "Then Terrain Toolbox > Terrain Utilities > Terrain Splatmaps, from {}",
                self.first_name(Raster::Splat(0))
            ),
            format!(
                "  Texture: Read/Write on; sRGB off; Alpha Is Transparency off; Format RGBA32; Max Size {} or more",
                side - 1
            ),
        ];
        steps.extend(self.holes_step("a pixel is a cell of TerrainData.SetHoles"));
        steps
    }

    fn unreal_steps(&self) -> Vec<String> {
        let [low, high] = self.height_range;
        let size = self.export.region.size;
        let landscape = Landscape::padded(size).expect("the export was checked");
        let Landscape { quads_per_section: quads, sections, components: [across, down] } = landscape;
        let centimetres = typed(self.spacing() * 100.0);
        let [x, y] = landscape.location(size).map(|samples| typed(samples * centimetres));
        let mut steps = vec![
            if self.has_ground_mesh() {
                "Unreal 5.6: Tools > Execute Python Script, farland_terrain.py. It makes the ground a mesh".into()
            } else {
                "Unreal 5.6: select the Landscape, then Tools > Execute Python Script, farland_terrain.py".into()
            },
            format!(
                "For a Landscape: Landscape mode > Import from File, {}{}",
                self.first_name(Raster::PngHeights(Surface::Ground)),
                if self.export.tile.is_some() { ", as a tiled image" } else { "" }
            ),
            // 65,536 codes span 512 cm for each unit of the scale, and the middle one is at the location.
            format!("  Scale: X {centimetres}, Y {centimetres}, Z {}", typed((high - low) * 100.0 / 512.0)),
            format!("  Location: X {x}, Y {y}, Z {}; Flip Y Axis: off", typed((low + high) * 50.0)),
            format!(
                "  Section Size: {quads}x{quads} Quads; Sections Per Component: {sections}x{sections}; \
                 Number of Components: {across} x {down}"
            ),
        ];
        if landscape.size() != size {
            let [width, depth] = landscape.size();
            steps.push(format!("  Unreal pads the heightmap to {width} x {depth}; the location allows for that"));
        }
        steps.push(format!(
            "Give each paint layer a weight-blended Layer Info and its weight_ file: {}",
            self.layer_list()
        ));
        steps.extend(self.holes_step("import it into the visibility layer"));
        steps
    }

    fn godot_steps(&self) -> Vec<String> {
        let regions = self.regions().expect("the export was checked");
        let side = regions.side;
        let corner = regions.corner;
        let [heights, control, color] =
            [Raster::ExrHeights(Surface::Ground), Raster::Control, Raster::Color].map(|raster| self.first_name(raster));
        let mut steps = vec![
            "Godot 4: put the folder in a project, and open terrain.tscn".into(),
            // The position is in metres in some releases and in samples in others. At a spacing of 1 they agree.
            format!("Or for Terrain3D: importer.tscn, with Region Size {side} and Vertex Spacing 1"),
            format!("  Height File: {heights}; Control File: {control}; Color File: {color}"),
            match self.export.tile {
                None => format!("  Import Position: {corner}, {corner}"),
                Some(tile) if corner == 0 => format!("  Import Position of tile xI_yJ: I * {tile}, J * {tile}"),
                Some(tile) => format!("  Import Position of tile xI_yJ: I * {tile} - {0}, J * {tile} - {0}", -corner),
            },
            "  Import Scale: 1; Height Offset: 0; then Run Import, and Save to Disk".into(),
            format!(
                "On your own Terrain3D node: that folder as Data Directory, and Vertex Spacing {}",
                typed(self.spacing())
            ),
            format!("Texture ids: {}", self.layer_list()),
        ];
        if !regions.are_filled_by(self.export.region.size) {
            steps.push(format!("The size is not a multiple of {side}, so the last regions are partly empty"));
        }
        steps.extend(self.holes_step("the control map already has them"));
        steps
    }

    fn glb_steps(&self) -> Vec<String> {
        let frame = self.local_origin().map_or("in world coordinates".into(), |origin| {
            format!(
                "from the region's corner, which is at x = {}, z = {} in the world",
                typed(origin.x),
                typed(origin.y)
            )
        });
        let mut step = format!(
            "Godot: put it in a project. Blender: File > Import > glTF 2.0, with Unitless lighting. Metres, {frame}"
        );
        if self.export.is_smooth() && self.world.has_terrain() {
            step += &format!("; within {} m of every sample", self.export.max_error);
        }
        let thinned = format!("Plants and rocks: one in {0} x {0}; smaller tiles hold more", self.export.thin);
        [step].into_iter().chain((self.export.thin > 1).then_some(thinned)).collect()
    }

    fn vox_steps(&self) -> Vec<String> {
        let mut steps = vec![format!(
            "MagicaVoxel: open the file. A voxel is {} m; z is up from y = {}, and +y is north",
            typed(self.export.region.step),
            typed(self.vox_floor_metres())
        )];
        if !self.is_one_vox_scene() {
            steps.push("The tiles do not fit one scene together, so each is centred in its own".into());
        }
        steps
    }
}
