//! `glb`: a tile as one scene, and where it lies.

use std::io;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::{
    CheckedExport, ExportTile, Format, Part, Writer,
    scene_file::{Layout, SceneFile},
};
use crate::{
    draw::sun_direction,
    error::{Error, Result},
    meshes::Instance,
    offline::{
        band::Band,
        scene::{Form, Planting},
    },
    space::{Camera, Region},
    stages::{Detail, MeshArea},
};

/// From here on an `f32` steps by 1/32 m, and so can be over 1 cm out.
const F32_REACH: f64 = (1 << 18) as f64;
/// The side of a square of roads, in metres.
const BUILT_SQUARE: f64 = 256.0;

impl CheckedExport<'_> {
    /// The world's x and z, in metres, that a mesh's coordinates count from, unless that is the world's origin.
    pub(super) fn local_origin(&self) -> Option<DVec2> {
        let region = &self.export.region;
        let first = self.first_sample(region);
        let last = first + DVec2::from(region.size.map(f64::from)) * self.spacing();
        let is_far = first.abs().max(last.abs()).max_element() >= F32_REACH;
        (self.export.local || is_far).then_some(first)
    }

    /// In the world, in metres.
    pub(super) fn first_sample(&self, region: &Region) -> DVec2 {
        DVec2::from(region.origin) * self.world.recipe().blocks.spacing
    }

    /// The north-west and south-east corners of the ground that some samples make, in the world.
    pub(super) fn edges(&self, region: &Region) -> [DVec2; 2] {
        let is_blocks = self.export.format == Format::Glb && !self.export.is_smooth();
        let rim = if is_blocks { self.spacing() / 2.0 } else { 0.0 };
        let first = self.first_sample(region);
        [first - rim, first + DVec2::from(region.size.map(|side| f64::from(side - 1))) * self.spacing() + rim]
    }

    /// A tile's samples, up to the first of the next tile if the two are joined up into one surface.
    pub(super) fn joined_region(&self, tile: &ExportTile) -> Region {
        let has_gap = self.export.format != Format::Glb && self.export.overlap() == 0;
        let size = [0, 1].map(|axis| tile.region.size[axis] + u32::from(has_gap && !self.is_last(tile, axis)));
        Region { size, ..tile.region }
    }

    pub(super) fn write_glb(&self, tile: &ExportTile, writer: &mut Writer) -> Result<()> {
        let name = &self.file_names(tile)[0];
        let scene = self.build_glb(tile, writer).map_err(Error::writing(writer.folder.path.join(name)))?;
        let camera = scene.wants(Part::Camera).then(|| self.camera(tile, scene.heights));
        writer.folder.write(name, |file| scene.write(file, Some(sun_direction(self.world.recipe().view.time)), camera))
    }

    fn build_glb(&self, tile: &ExportTile, writer: &mut Writer) -> io::Result<SceneFile> {
        let layout = Layout {
            without: self.export.without,
            has_collision: self.export.collision,
            is_flat: false,
            origin: self.first_sample(&tile.region) - self.local_origin().unwrap_or_default(),
        };
        let mut scene = SceneFile::new(&writer.folder.path, layout);
        if !self.world.has_terrain() {
            (writer.advance)(tile.region.count()).map_err(io::Error::other)?;
        } else if self.export.is_smooth() {
            self.add_smooth_ground(&mut scene, &tile.region, writer)?;
        } else {
            self.add_blocks(&mut scene, tile, writer)?;
        }
        self.add_structures(&mut scene, tile, &mut || (writer.advance)(0))?;
        Ok(scene)
    }

    /// The plants on some of a band's cells or blocks, without those that would hang over the export's edge.
    pub(super) fn plants(&self, band: &Band, region: &Region, cells: [IVec2; 2]) -> Vec<Instance> {
        let form = if self.export.is_smooth() { Form::Smooth } else { Form::Blocks };
        let edges = self.edges(&self.export.region).map(|corner| (corner - self.first_sample(region)).as_vec2());
        let mut plants = self.nursery.plants(band, Planting { cells, thin: self.export.thin, form });
        plants.retain(|plant| plant.is_within(edges));
        plants
    }

    /// `go_on` is asked now and then, and its error stops it.
    pub(super) fn add_structures(
        &self,
        scene: &mut SceneFile,
        tile: &ExportTile,
        go_on: &mut dyn FnMut() -> Result<()>,
    ) -> io::Result<()> {
        let Some(structures) = self.world.structures() else { return Ok(()) };
        let [first, end] = self.edges(&self.joined_region(tile));
        let whole = self.edges(&self.export.region);
        let build = |&square: &[u32; 2]| {
            let [near, far] = [0.0, 1.0].map(|more| first + (DVec2::from(square.map(f64::from)) + more) * BUILT_SQUARE);
            let origin = self.first_sample(&tile.region);
            (square, structures.scene(&MeshArea { whole, part: [near, far.min(end)], origin, detail: Detail::Near }))
        };
        let count = ((end - first) / BUILT_SQUARE).ceil().as_uvec2();
        let squares: Vec<[u32; 2]> =
            (0..count.y).flat_map(|row| (0..count.x).map(move |column| [column, row])).collect();
        let workers = self.world.workers();
        let mut batches = squares.chunks(workers.count() * 2);
        scene.add_all(|add| batches.try_for_each(|batch| go_on().and_then(|()| add(workers.map(batch, build)))))
    }

    /// The window's first view if that is from over the tile, and otherwise one from above its south-west. It counts from the
    /// tile's first sample, and comes with how far it must see.
    fn camera(&self, tile: &ExportTile, [low, high]: [f32; 2]) -> (Camera, f64) {
        let [low, high] = if low <= high { [low, high].map(f64::from) } else { [0.0; 2] };
        let [first, last] = self.edges(&tile.region);
        let span = (last - first).max_element().max(1.0);
        let terrain = &self.world.recipe().terrain;
        // Finding an endless land's takes longer than a small export does.
        let has_own_view = self.world.structures().is_some() || terrain.island.is_some() || terrain.size.is_some();
        let is_inside = |camera: &Camera| camera.position.xz().clamp(first, last) == camera.position.xz();
        let mut camera = has_own_view.then(|| self.world.start_camera()).filter(is_inside).unwrap_or_else(|| {
            let over = |share: DVec2, y: f64| (first + (last - first) * share).extend(y).xzy();
            let eye = over(DVec2::new(0.08, 0.92), high + 0.15 * span);
            Camera::looking_at(eye, over(DVec2::splat(0.5), low.midpoint(high)), self.world.recipe().view.fov)
        });
        let origin = self.first_sample(&tile.region);
        camera.position -= DVec3::new(origin.x, 0.0, origin.y);
        (camera, 2.0 * (span + (camera.position.y - low).abs()))
    }
}
