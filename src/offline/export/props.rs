//! What an engine's rasters bring with them: meshes of all but the ground, and a script that puts it all together.

use std::{
    io::{self, Write},
    path::Path,
    sync::Arc,
};

use glam::{IVec2, Vec3};
use serde_json::{Value, json};

use super::{
    CheckedExport, ExportTile, Format, Part, Parts, Writer,
    limits::WIDEST_BUILT_MESH,
    scene_file::{Layout, SceneFile},
};
use crate::{
    error::{Error, Result},
    formats::glb::{Glb, Node},
    meshes::{Mesh, Scene, Surface},
    offline::{
        band::Band,
        scene::{kind_name, water_material},
    },
    recipe::Style,
};

/// The most samples along a side of a ground mesh for Unreal: its largest advised landscape.
const WIDEST_GROUND_MESH: u32 = 8129;

impl Format {
    /// The name and the text of each file that builds an export in its editor.
    pub(super) fn scripts(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Unity => &[("FarlandTerrain.cs", include_str!("editors/FarlandTerrain.cs"))],
            Self::Unreal => &[("farland_terrain.py", include_str!("editors/farland_terrain.py"))],
            Self::Godot => &[
                ("terrain.gdshader", include_str!("editors/terrain.gdshader")),
                ("terrain.gd", include_str!("editors/terrain.gd")),
                ("terrain.tscn", include_str!("editors/terrain.tscn")),
            ],
            _ => &[],
        }
    }
}

impl CheckedExport<'_> {
    /// What `objects.csv` may name.
    pub(super) fn kinds(&self) -> Vec<String> {
        let kinds = self.nursery.kinds().filter(|_| !self.export.without.contains(Part::Plants));
        kinds.map(|variety| kind_name(self.world.recipe(), variety.kind)).collect()
    }

    /// The files that all tiles share.
    pub(super) fn shared_names(&self) -> Vec<String> {
        let kinds = self.kinds().into_iter().filter(|_| self.export.format.has_objects()).map(|kind| kind + ".glb");
        kinds.chain(self.export.format.scripts().iter().map(|&(name, _)| name.into())).collect()
    }

    pub(super) fn write_shared(&self, meta: &Value, writer: &mut Writer) -> Result<()> {
        let folder = &mut writer.folder;
        for (variety, kind) in self.nursery.kinds().zip(self.kinds()).filter(|_| self.export.format.has_objects()) {
            let mut glb = Glb::new(&folder.path);
            folder.write(&format!("{kind}.glb"), |file| {
                let mesh = Some(glb.mesh(&kind, &variety.usual(self.world.recipe()))?);
                let node = glb.node(&Node { name: &kind, mesh, ..Node::default() })?;
                glb.write(file, &[node], json!({}))
            })?;
        }
        // Unity compiles all of a project's scripts together, so each export's needs a namespace of its own.
        let id = format!("{:08x}", xxhash_rust::xxh3::xxh3_64(meta.to_string().as_bytes()) as u32);
        let mut scripts = self.export.format.scripts().iter();
        scripts.try_for_each(|(name, text)| {
            folder.write(name, |file| file.write_all(text.replace("EXPORT_ID", &id).as_bytes()))
        })
    }

    /// Whether a tile is small enough for its roads and buildings to be meshes.
    pub(super) fn has_room_for_structures(&self) -> bool {
        let [first, last] = self.edges(&self.tiles[0].region);
        (last - first).element_product() <= WIDEST_BUILT_MESH * WIDEST_BUILT_MESH
    }

    pub(super) fn has_scenery(&self) -> bool {
        let wants = |part: Part| !self.export.without.contains(part);
        let is_built = self.world.structures().is_some() && self.has_room_for_structures();
        self.export.format.has_objects()
            && (self.world.has_water() && wants(Part::Water)
                || is_built && (wants(Part::Roads) || wants(Part::Buildings)))
    }

    /// Unreal's scripts cannot make a landscape, and so need the ground as a mesh.
    pub(super) fn has_ground_mesh(&self) -> bool {
        let fits = self.tiles[0].region.size.iter().all(|side| (2..=WIDEST_GROUND_MESH).contains(side));
        self.export.format == Format::Unreal && fits && !self.export.without.contains(Part::Ground)
    }

    /// A tile's meshes in the frame of its rasters.
    fn flat_file(&self, tile: &ExportTile, folder: &Path, without: Parts) -> SceneFile {
        let origin = self.first_sample(&tile.region) - self.first_sample(&self.export.region) + self.corner();
        let has_collision = self.export.format == Format::Godot;
        SceneFile::new(folder, Layout { without, has_collision, is_flat: true, origin })
    }

    pub(super) fn write_ground_mesh(&self, tile: &ExportTile, writer: &mut Writer) -> Result<()> {
        let name = &self.name(tile, "ground", "glb");
        let all_else = Part::ALL.into_iter().filter(|&part| part != Part::Ground).collect();
        let mut scene = self.flat_file(tile, &writer.folder.path, all_else);
        let added = self.add_smooth_ground(&mut scene, &self.joined_region(tile), writer);
        added.map_err(Error::writing(writer.folder.path.join(name)))?;
        writer.folder.write(name, |file| scene.write(file, None, None))
    }

    pub(super) fn write_scenery(
        &self,
        tile: &ExportTile,
        folder: &Path,
        file: &mut impl Write,
        bands: impl Iterator<Item = Arc<Band>>,
    ) -> io::Result<()> {
        let mut scene = self.flat_file(tile, folder, self.export.without);
        let material = water_material(self.world, false);
        let water = |surface: Surface| Scene { water: Mesh::of([(material.clone(), surface)]), ..Scene::default() };
        let cells = IVec2::from(self.joined_region(tile).size.map(|side| side as i32 - 1));
        let mut rows_seen = 0;
        for (index, band) in (0..).zip(bands) {
            rows_seen += band.rows();
            let end = cells.with_y(cells.y.min(rows_seen as i32));
            scene.add([0, index], &water(band.smooth_water(IVec2::new(0, band.first_row as i32), end)))?;
        }
        if rows_seen < tile.region.size[1] {
            return Err(io::Error::other(Error::Cancelled));
        }
        if let Some(level) = self.world.water_surface(Style::Smooth).filter(|_| !self.world.has_inland_water()) {
            // The ground hides the sea where it is dry.
            let far = cells.as_vec2() * self.spacing() as f32;
            let corners = [(0.0, 0.0), (0.0, far.y), (far.x, far.y), (far.x, 0.0)];
            let mut sea = Surface::default();
            sea.add_quad(corners.map(|(x, z)| Vec3::new(x, level as f32, z)), Vec3::Y);
            scene.add([0, 0], &water(sea))?;
        }
        if self.has_room_for_structures() {
            self.add_structures(&mut scene, tile, &mut || Ok(()))?;
        }
        scene.write(file, None, None)
    }
}
