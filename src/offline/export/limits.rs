//! What each format, and the program that reads it, cannot hold. Every refusal names its cure.

use std::{collections::BTreeSet, ops::RangeInclusive};

use super::{
    Export, Format,
    layouts::{Landscape, Regions, UNREAL_ADVISED, UNREAL_LARGEST},
    sizes::UNITY_SIDES,
};
use crate::{
    error::{Error, Remedy::*, Result},
    recipe::Choice,
    world::World,
};

/// In metres.
const UNITY_WIDEST: f64 = 100_000.0;
pub(super) const UNITY_HIGHEST: f64 = 10_000.0;
pub(super) const GODOT_SPACINGS: RangeInclusive<f64> = 0.25..=100.0;
/// Of a mesh with roads and buildings.
pub(super) const WIDEST_BUILT_MESH: f64 = 4100.0;
/// The longest side of an image in Godot, and of a texture on most GPUs.
const LONGEST_IMAGE: u32 = 16_384;
/// MagicaVoxel's world, in voxels.
pub(super) const VOX_WIDEST: u32 = 2000;
pub(super) const VOX_HIGHEST: i32 = 1000;

/// The squares among `valid` that are just below and just above each of `sides`.
fn nearest_squares(valid: impl Iterator<Item = u32> + Clone, sides: &[u32]) -> String {
    let below = sides.iter().filter_map(|&side| valid.clone().filter(|&other| other <= side).max());
    let above = sides.iter().filter_map(|&side| valid.clone().filter(|&other| other >= side).min());
    let found: BTreeSet<u32> = below.chain(above).collect();
    found.iter().map(|side| format!("{side}x{side}")).collect::<Vec<_>>().join(" and ")
}

impl Export {
    pub(super) fn check_limits(&self, world: &World) -> Result<()> {
        let spacing = self.region.step * world.recipe().blocks.spacing;
        match self.format {
            Format::Glb => self.check_glb(world)?,
            Format::Cells => {}
            _ if !world.has_terrain() => {
                let problem =
                    format!("this city stands on flat ground, so a {} export would be empty", self.format.name());
                return Err(Error::refused(
                    problem,
                    &[OtherFormat("glb"), OtherFormat("cells"), Set("city.on_terrain=true")],
                ));
            }
            Format::Unity => self.check_unity(spacing)?,
            Format::Unreal => self.check_unreal()?,
            Format::Godot => self.check_godot(spacing)?,
            Format::Vox if self.longest_side() > VOX_WIDEST => {
                let problem = format!("MagicaVoxel shows {VOX_WIDEST} voxels a side");
                return Err(Error::refused(problem, &[LongerStep, SmallerSize, SmallerTiles]));
            }
            Format::Vox | Format::Npy => {}
        }
        self.check_area()
    }

    /// The size of the largest file.
    fn file_size(&self) -> [u32; 2] {
        self.region.size.map(|side| side.min(self.tile.unwrap_or(side)))
    }

    fn longest_side(&self) -> u32 {
        self.file_size().into_iter().fold(0, u32::max)
    }

    fn check_area(&self) -> Result<()> {
        let [width, depth] = self.file_size();
        let most: u64 = match self.format {
            Format::Glb if self.is_smooth() => 4097,
            Format::Glb => 1449,
            Format::Vox | Format::Cells => 2048,
            _ => 46_340,
        };
        if u64::from(width) * u64::from(depth) > most * most {
            let format = self.format.name();
            let problem =
                format!("a size of {width}x{depth} is too large for one {format} file, which holds {most}x{most}");
            return Err(Error::refused(problem, &[SmallerTiles]));
        }
        Ok(())
    }

    fn check_glb(&self, world: &World) -> Result<()> {
        let area = self.file_size().map(|side| f64::from(side) * self.region.step).into_iter().product::<f64>();
        if world.structures().is_some() && area > WIDEST_BUILT_MESH * WIDEST_BUILT_MESH {
            let problem = format!("one glb file holds {WIDEST_BUILT_MESH} m of roads and buildings a side");
            return Err(Error::refused(problem, &[SmallerSize, SmallerTiles]));
        }
        if self.longest_side() > LONGEST_IMAGE {
            return Err(Error::refused(format!("one glb file holds {LONGEST_IMAGE} samples a side"), &[SmallerTiles]));
        }
        Ok(())
    }

    fn check_unity(&self, spacing: f64) -> Result<()> {
        let [width, depth] = self.tile.map_or(self.region.size, |tile| [tile; 2]);
        if width != depth || !UNITY_SIDES.contains(&width) {
            let problem = format!(
                "a Unity terrain is square, with 2^n + 1 samples a side up to 4097, not {width}x{depth}. \
                 The nearest valid sizes: {}",
                nearest_squares(UNITY_SIDES.into_iter(), &[width, depth]),
            );
            let needs_tiles = self.tile.is_none() && (width != depth || width > 4097);
            return Err(Error::refused(problem, if needs_tiles { &[SmallerTiles] } else { &[] }));
        }
        let span = f64::from(width - 1) * spacing;
        if span > UNITY_WIDEST {
            let problem = format!("a Unity terrain is at most {UNITY_WIDEST} m wide, not {span}");
            return Err(Error::refused(problem, &[ShorterStep, SmallerTiles]));
        }
        Ok(())
    }

    fn check_unreal(&self) -> Result<()> {
        let size @ [width, depth] = self.region.size;
        let longest = [width.max(depth)];
        if self.tile.is_none() && Landscape::exactly(size).is_none() {
            let problem = format!(
                "Unreal would resample a landscape of {width}x{depth}. \
                 The nearest valid sizes: {}; the nearest recommended: {}",
                nearest_squares(Landscape::sides(), &longest),
                nearest_squares(UNREAL_ADVISED.into_iter(), &longest),
            );
            return Err(Error::refused(problem, &[]));
        }
        if Landscape::padded(size).is_none() {
            let problem = format!("an Unreal landscape holds {UNREAL_LARGEST} samples a side");
            return Err(Error::refused(problem, &[LongerStep, SmallerSize]));
        }
        Ok(())
    }

    fn check_godot(&self, spacing: f64) -> Result<()> {
        let (nearest, furthest) = GODOT_SPACINGS.into_inner();
        if !GODOT_SPACINGS.contains(&spacing) {
            let problem = format!("Terrain3D's vertices are {nearest} to {furthest} m apart, not {spacing}");
            return Err(Error::refused(problem, &[if spacing < nearest { LongerStep } else { ShorterStep }]));
        }
        if let Some(tile) = self.tile.filter(|tile| tile % Regions::SMALLEST != 0) {
            let problem = format!(
                "tiles of {tile} would overwrite each other in Terrain3D, which replaces whole regions; \
                 a tile must be a multiple of {}",
                Regions::SMALLEST,
            );
            let above = tile.next_multiple_of(Regions::SMALLEST);
            let rounder = (above + 1).next_power_of_two().min(LONGEST_IMAGE);
            return Err(Error::refused(problem, &[TilesOf(above), TilesOf(rounder)]));
        }
        if self.longest_side() > LONGEST_IMAGE {
            let problem = format!("Godot loads images of up to {LONGEST_IMAGE} pixels a side");
            return Err(Error::refused(problem, &[LongerStep, TilesOf(LONGEST_IMAGE)]));
        }
        if Regions::holding(self.region.size, self.tile).is_none() {
            let [width, depth] = self.region.size;
            let problem = format!(
                "one Terrain3D node cannot take {width}x{depth} samples in these tiles; the largest reach {} a side",
                2 * LONGEST_IMAGE
            );
            return Err(Error::refused(problem, &[LongerStep, TilesOf(LONGEST_IMAGE)]));
        }
        Ok(())
    }
}
