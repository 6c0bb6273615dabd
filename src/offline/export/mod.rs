//! Exports: a region of a world as files for an engine or another tool.

mod band;
mod block_mesh;
mod cells;
mod city_mesh;
mod folder;
mod meta;
mod models;
mod objects;
mod rasters;
mod sizes;
mod smooth_mesh;
mod streaming;

use std::path::Path;

use folder::Folder;

use super::Sampler;
use crate::{
    error::{Error, Result, check_range},
    gpu::Gpu,
    recipe::{Style, choice},
    space::Region,
    world::World,
};

choice! {
    /// What an export is for.
    Format {
        /// NumPy arrays of heights, block heights and layers.
        Npy = "npy",
        /// A Unity terrain.
        Unity = "unity",
        /// An Unreal landscape.
        Unreal = "unreal",
        /// Godot's Terrain3D.
        Godot = "godot",
        /// A binary glTF mesh, for Blender and most engines.
        Glb = "glb",
        /// MagicaVoxel.
        Vox = "vox",
        /// The city's plan, as JSON. The region counts cells.
        Cells = "cells",
    }
}

/// What to export. Any tile is a pure function of the world and these settings.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// Replace a different export in the folder.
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
    /// The steps to import it, with the values to type.
    pub instructions: Vec<String>,
    /// What `meta.json` holds.
    pub meta: serde_json::Value,
}

/// One tile of an export, or all of an untiled one.
#[derive(Clone, Copy)]
struct Tile {
    index: [u32; 2],
    /// Its first sample's column and row in the whole.
    first: [u32; 2],
    region: Region,
}

/// An export of one world, checked.
struct Job<'a> {
    world: &'a World,
    export: Export,
    tiles: Vec<Tile>,
}

/// Told of samples as they are done; an error stops the export.
type Advance<'a> = &'a mut dyn FnMut(u64) -> Result<()>;

/// What tiles are written with.
struct Writer<'a> {
    sampler: Sampler,
    folder: &'a Folder<'a>,
    advance: Advance<'a>,
}

impl Export {
    /// An untiled export in the world's own style, of a size that the format takes, from the origin.
    pub fn new(world: &World, format: Format) -> Self {
        let export = Self {
            format,
            region: Region::new([0.0; 2], [1; 2]),
            tile: None,
            only_tile: None,
            style: world.recipe().view.style,
            max_error: 0.25,
            force: false,
        };
        export.with_default_size(world)
    }

    /// Refuses what cannot be exported, without touching the GPU or the disk.
    pub fn check(&self, world: &World) -> Result<()> {
        self.job(world).map(drop)
    }

    /// Writes the files into `folder`. `progress` is told the share that is done, and returns false to cancel.
    ///
    /// Each file appears whole or not at all, and `meta.json` last. A tiled export that was interrupted carries on.
    pub fn write(
        &self,
        gpu: &Gpu,
        world: &World,
        folder: impl AsRef<Path>,
        mut progress: impl FnMut(f64) -> bool,
    ) -> Result<Exported> {
        let job = self.job(world)?;
        let meta = job.meta();
        let folder = Folder::claim(folder.as_ref(), &meta, self.force, self.only_tile.is_some())?;
        let chosen: Vec<&Tile> =
            job.tiles.iter().filter(|tile| self.only_tile.is_none_or(|only| only == tile.index)).collect();
        let mut missing = chosen.clone();
        missing.retain(|tile| !folder.holds(&job.file_names(tile)));
        // Asking again for a finished export mends it.
        let due = if missing.is_empty() { &chosen } else { &missing };

        let (total, mut done) = (due.iter().map(|tile| tile.region.count()).sum::<u64>(), 0);
        let mut advance = |samples: u64| {
            done += samples;
            if progress(done as f64 / total as f64) { Ok(()) } else { Err(Error::Cancelled) }
        };
        let writer = &mut Writer { sampler: Sampler::new(gpu, world)?, folder: &folder, advance: &mut advance };
        for tile in due {
            (writer.advance)(0)?;
            match self.format {
                Format::Glb => job.write_glb(tile, writer),
                Format::Vox => job.write_vox(tile, writer),
                Format::Cells => job.write_cells(tile, writer),
                _ => job.write_rasters(tile, writer),
            }?;
        }
        folder.finish()?;
        let files = chosen.iter().flat_map(|tile| job.file_names(tile)).chain([folder::META.into()]).collect();
        Ok(Exported {
            files,
            tiles_kept: chosen.len() - due.len(),
            instructions: job.instructions(),
            meta: meta.clone(),
        })
    }

    fn job<'a>(&self, world: &'a World) -> Result<Job<'a>> {
        check_range("max error", self.max_error, 0.0, 1000.0)?;
        let export = Self { region: world.checked_region(&self.region)?, ..*self };
        if self.format == Format::Cells {
            cells::check(world, &self.region)?;
        }
        let tiles = export.tiles(world)?;
        match (self.only_tile, self.tile, tiles.last()) {
            (Some(_), None, _) => Err(Error::Input("--only-tile needs --tile".into())),
            (Some([x, y]), _, Some(last)) if x > last.index[0] || y > last.index[1] => Err(Error::Input(format!(
                "there is no tile {x},{y}; they run from 0,0 to {},{}",
                last.index[0], last.index[1]
            ))),
            _ => Ok(Job { world, export, tiles }),
        }
    }
}

impl Job<'_> {
    /// A file's name in a tile.
    fn name(&self, tile: &Tile, stem: &str, extension: &str) -> String {
        let [x, y] = tile.index;
        if self.export.tile.is_some() { format!("{stem}_x{x}_y{y}.{extension}") } else { format!("{stem}.{extension}") }
    }

    fn file_names(&self, tile: &Tile) -> Vec<String> {
        match self.export.format {
            Format::Glb => vec![self.name(tile, "world", "glb")],
            Format::Vox => vec![self.name(tile, "world", "vox")],
            Format::Cells => vec![self.name(tile, "cells", "json")],
            _ => self.rasters().iter().map(|raster| self.raster_name(tile, *raster)).collect(),
        }
    }

    /// Metres between samples.
    fn spacing(&self) -> f64 {
        self.export.region.step * self.world.recipe().blocks.spacing
    }

    /// The heights that integer codes span. They depend on the world alone, so that all its exports fit together.
    fn height_range(&self) -> [f64; 2] {
        let height = self.world.recipe().terrain.height;
        // Cuts and fills may pass the terrain's own extremes.
        let earthworks = self.world.city().and_then(|city| city.ground_heights()).unwrap_or([f64::MAX, f64::MIN]);
        let [low, high] = self.world.field().value_bounds.map(|value| value * height);
        let [low, high] = [low.min(earthworks[0]), high.max(earthworks[1])];
        [(low * 100.0 + 1e-6).floor() / 100.0 + 0.0, (high * 100.0 - 1e-6).ceil() / 100.0]
    }
}
