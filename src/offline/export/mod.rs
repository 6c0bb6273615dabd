//! Exports: a region of a world as files for an engine or another tool.

mod bands;
mod block_mesh;
mod cells;
mod delaunay;
mod folder;
mod glb;
mod instructions;
mod layouts;
mod limits;
mod lock;
mod meta;
mod normal_map;
mod objects;
mod parts;
mod props;
mod rasters;
mod rivers;
mod scene_file;
mod simplify;
mod sizes;
mod smooth_mesh;
mod streaming;
mod survey;
mod voxels;

use std::path::Path;

use folder::{Claim, Folder};
use glam::{DVec2, DVec3};
use layouts::Regions;
pub use parts::{Part, Parts};
pub use survey::HeightRange;

use super::{Framing, Sampler, scene::Nursery};
use crate::{
    error::{Error, Result, check_range},
    gpu::Gpu,
    recipe::{Style, choice},
    setters::setters,
    space::Region,
    world::World,
};

choice! {
    /// What an export is for.
    Format {
        /// NumPy arrays of heights, block heights, layers and water.
        Npy = "npy",
        /// A Unity terrain.
        Unity = "unity",
        /// An Unreal landscape.
        Unreal = "unreal",
        /// A Godot scene, and Terrain3D's maps.
        Godot = "godot",
        /// A binary glTF scene, for Blender and most engines.
        Glb = "glb",
        /// MagicaVoxel.
        Vox = "vox",
        /// The plan of the roads and blocks, as JSON. The region counts cells.
        Cells = "cells",
    }
}

impl Format {
    /// Whether its heights are 16-bit codes, and so have a [`HeightRange`].
    pub fn has_height_codes(self) -> bool {
        matches!(self, Self::Unity | Self::Unreal)
    }

    /// Whether it lists the trees and rocks.
    pub fn has_objects(self) -> bool {
        matches!(self, Self::Unity | Self::Unreal | Self::Godot)
    }
}

/// What to export. Any tile is a pure function of the world and these settings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Export {
    /// The kind of files.
    pub format: Format,
    /// The samples.
    pub region: Region,
    /// Split into tiles of this many samples a side.
    pub tile: Option<u32>,
    /// Write only this tile: its column and row from the north-west.
    pub only_tile: Option<[u32; 2]>,
    /// For `glb`: blocks or a smooth surface.
    pub style: Style,
    /// For smooth `glb`: the most metres that the mesh may lie above or below a sample.
    pub max_error: f64,
    /// For `glb`: count coordinates from the region's corner. That is done anyway where an `f32` would be over 1 cm out.
    pub local: bool,
    /// For `unity` and `unreal`: the heights that the codes span.
    pub range: HeightRange,
    /// Keep the trees and rocks of one site in every this many each way: 1 keeps all, and 2 a quarter. A `glb` that
    /// would have too many keeps fewer.
    pub thin: u32,
    /// What its meshes leave out.
    pub without: Parts,
    /// For `glb`: end the names of the ground, the roads and the buildings in `-col`, so that Godot makes them solid.
    pub collision: bool,
    /// Replace a different export in the folder, or files of this one that have been changed.
    pub force: bool,
}

/// What an export wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// The files' names, `meta.json` last.
    pub files: Vec<String>,
    /// The tiles that an interrupted run had already finished.
    pub tiles_kept: usize,
    /// The samples that lay beyond a chosen [`HeightRange`], and were cut off.
    pub samples_clipped: u64,
    /// The steps to import it, with the values to type.
    pub instructions: Vec<String>,
    /// What `meta.json` holds.
    pub meta: serde_json::Value,
}

/// One tile of an export, or all of an untiled one.
#[derive(Clone, Copy)]
struct ExportTile {
    index: [u32; 2],
    /// Its first sample's column and row in the whole.
    first: [u32; 2],
    region: Region,
}

/// An export of one world, checked.
struct CheckedExport<'a> {
    world: &'a World,
    export: Export,
    tiles: Vec<ExportTile>,
    /// The heights of the lowest and the highest code.
    height_range: [f64; 2],
    /// The level of a voxel scene's floor, where that is not `blocks.depth`.
    vox_floor: Option<i32>,
    nursery: Nursery,
}

/// Told of samples as they are done; an error stops the export.
type Advance<'a> = &'a mut dyn FnMut(u64) -> Result<()>;

/// What tiles are written with.
struct Writer<'a> {
    sampler: Sampler,
    folder: Folder<'a>,
    advance: Advance<'a>,
    clipped: u64,
}

impl Export {
    /// An untiled export in the world's own style, over the default region of [`Self::framed`].
    pub fn new(world: &World, format: Format) -> Self {
        let export = Self {
            format,
            region: Region::new([0.0; 2], [1; 2]),
            tile: None,
            only_tile: None,
            style: world.recipe().view.style,
            max_error: 0.25,
            local: false,
            range: HeightRange::World,
            thin: 1,
            without: Parts::default(),
            collision: false,
            force: false,
        };
        export.framed(world, Framing::default())
    }

    setters! {
        with_region => region: Region,
        with_tile => tile: Option<u32>,
        with_only_tile => only_tile: Option<[u32; 2]>,
        with_style => style: Style,
        with_max_error => max_error: f64,
        with_local => local: bool,
        with_range => range: HeightRange,
        with_thin => thin: u32,
        with_parts_left_out => without: Parts,
        with_collision => collision: bool,
        with_force => force: bool,
    }

    /// Refuses what cannot be exported, as far as that is known without touching the GPU or the disk.
    pub fn check(&self, world: &World) -> Result<()> {
        self.checked(world).map(drop)
    }

    /// Writes the files into `folder`. `progress` is told the share that is done, and returns false to cancel.
    ///
    /// Each file appears whole or not at all, and `meta.json` last. A tiled export that was interrupted carries on.
    /// Files that have been changed since an earlier run are left as they are, and named in an error.
    pub fn write(
        &self,
        gpu: &Gpu,
        world: &World,
        folder: impl AsRef<Path>,
        progress: impl FnMut(f64) -> bool,
    ) -> Result<Exported> {
        self.write_with(Sampler::new(gpu, world)?, folder, progress)
    }

    /// The same for a sampler's world, on the GPU or the CPU. Both give the same bytes.
    pub fn write_with(
        &self,
        mut sampler: Sampler,
        folder: impl AsRef<Path>,
        mut progress: impl FnMut(f64) -> bool,
    ) -> Result<Exported> {
        let world = &sampler.world.clone();
        let mut checked = self.checked(world)?;
        sampler.weights = false;
        sampler.water = true;
        let mut report = |share: f64| if progress(share) { Ok(()) } else { Err(Error::Cancelled) };
        checked.survey(&mut sampler, &mut |_| report(0.0))?;
        let meta = checked.meta();
        let claim = Claim { path: folder.as_ref(), meta: &meta, force: self.force, shared: self.only_tile.is_some() };
        let folder = claim.take(|| report(0.0))?;
        let chosen: Vec<&ExportTile> =
            checked.tiles.iter().filter(|tile| self.only_tile.is_none_or(|only| only == tile.index)).collect();
        let mut missing = chosen.clone();
        missing.retain(|tile| !folder.holds(&checked.file_names(tile)));
        // Asking again for a finished export checks it.
        let due = if missing.is_empty() { &chosen } else { &missing };

        let has_rasters = !checked.rasters().is_empty();
        // A mesh or a scene goes over its samples once more for the masks beside it.
        let has_model = matches!(self.format, Format::Glb | Format::Vox) || checked.has_ground_mesh();
        let passes = 1 + u64::from(has_rasters && has_model);
        let total = passes * due.iter().map(|tile| tile.region.count()).sum::<u64>();
        let mut done = 0;
        let mut advance = |samples: u64| {
            done += samples;
            report((done as f64 / total as f64).min(1.0))
        };
        let writer = &mut Writer { sampler, folder, advance: &mut advance, clipped: 0 };
        for tile in due {
            (writer.advance)(0)?;
            match self.format {
                Format::Glb => checked.write_glb(tile, writer),
                Format::Vox => checked.write_vox(tile, writer),
                Format::Cells => checked.write_cells(tile, writer),
                _ if checked.has_ground_mesh() => checked.write_ground_mesh(tile, writer),
                _ => Ok(()),
            }?;
            if has_rasters {
                checked.write_rasters(tile, writer)?;
            }
        }
        checked.write_shared(&meta, writer)?;
        writer.folder.finish()?;
        let files = chosen.iter().flat_map(|tile| checked.file_names(tile)).chain(checked.shared_names());
        let files = files.chain([folder::META.into()]).collect();
        Ok(Exported {
            files,
            tiles_kept: chosen.len() - due.len(),
            samples_clipped: writer.clipped,
            instructions: checked.instructions(),
            meta: meta.clone(),
        })
    }

    fn checked<'a>(&self, world: &'a World) -> Result<CheckedExport<'a>> {
        check_range("max error", self.max_error, 0.0, 1000.0)?;
        check_range("thin", self.thin.into(), 1.0, Region::MAX_SIDE.into())?;
        let export = Self { region: world.checked_region(&self.region)?, ..*self };
        if self.format == Format::Cells {
            cells::check(world, &self.region)?;
        }
        export.check_limits(world)?;
        let tiles = export.tiles()?;
        if let (Some([x, y]), Some(last)) = (self.only_tile, tiles.last()) {
            let [last_x, last_y] = last.index;
            if self.tile.is_none() {
                return Err(Error::Input("a single tile can be written only of an export in tiles".into()));
            } else if x > last_x || y > last_y {
                return Err(Error::Input(format!("there is no tile {x},{y}; they run from 0,0 to {last_x},{last_y}")));
            }
        }
        let checked = CheckedExport {
            world,
            export,
            tiles,
            height_range: self.range.known(world, self.format)?,
            vox_floor: None,
            nursery: Nursery::new(world.recipe()),
        };
        if self.range != HeightRange::Fit {
            checked.check_height_range()?;
        }
        if self.format.has_objects() {
            checked.check_objects()?;
        }
        Ok(checked)
    }
}

impl CheckedExport<'_> {
    /// A file's name in a tile.
    fn name(&self, tile: &ExportTile, stem: &str, extension: &str) -> String {
        let [x, y] = tile.index;
        if self.export.tile.is_some() { format!("{stem}_x{x}_y{y}.{extension}") } else { format!("{stem}.{extension}") }
    }

    fn file_names(&self, tile: &ExportTile) -> Vec<String> {
        let whole = match self.export.format {
            Format::Glb => Some(self.name(tile, "world", "glb")),
            Format::Vox => Some(self.name(tile, "world", "vox")),
            Format::Cells => Some(self.name(tile, "cells", "json")),
            _ => self.has_ground_mesh().then(|| self.name(tile, "ground", "glb")),
        };
        whole.into_iter().chain(self.rasters().into_iter().map(|raster| self.raster_name(tile, raster))).collect()
    }

    /// Whether no tile follows this one along an axis.
    fn is_last(&self, tile: &ExportTile, axis: usize) -> bool {
        tile.first[axis] + tile.region.size[axis] == self.export.region.size[axis]
    }

    /// Metres between samples.
    fn spacing(&self) -> f64 {
        self.export.region.step * self.world.recipe().blocks.spacing
    }

    /// The level of drainage that its samples read.
    fn level(&self) -> u32 {
        self.world.stages().level_of_step(self.export.region.grid().step)
    }

    /// A point over a column, in the axes and units of the export's other files.
    fn place(&self, column: DVec2, up: f64) -> DVec3 {
        let spacing = self.world.recipe().blocks.spacing;
        let [east, south] = match self.export.format {
            Format::Npy | Format::Vox => column * spacing,
            Format::Glb => column * spacing - self.local_origin().unwrap_or_default(),
            _ => (column - DVec2::from(self.export.region.origin)) * spacing + self.corner(),
        }
        .to_array();
        match self.export.format {
            Format::Unity => DVec3::new(east, up, -south),
            Format::Unreal => DVec3::new(east, south, up) * self.place_unit(),
            _ => DVec3::new(east, up, south),
        }
    }

    /// Those units to a metre.
    fn place_unit(&self) -> f64 {
        if self.export.format == Format::Unreal { 100.0 } else { 1.0 }
    }

    /// Terrain3D's regions, for a Godot export.
    fn regions(&self) -> Option<Regions> {
        Regions::holding(self.export.region.size, self.export.tile).filter(|_| self.export.format == Format::Godot)
    }

    /// How far east and south of the engine's origin the first sample lies, in metres.
    fn corner(&self) -> f64 {
        self.regions().map_or(0.0, |regions| f64::from(regions.corner) * self.spacing())
    }
}
