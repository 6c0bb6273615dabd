//! What each format, and the program that reads it, cannot hold. Every refusal names its cure.

use std::{collections::BTreeSet, ops::RangeInclusive};

use super::{
    Export, Format,
    layouts::{Landscape, Regions, UNREAL_ADVISED, UNREAL_LARGEST},
    sizes::UNITY_SIDES,
};
use crate::{
    error::{Error, Result},
    recipe::Choice,
    world::World,
};

/// In metres.
const UNITY_WIDEST: f64 = 100_000.0;
pub(super) const UNITY_HIGHEST: f64 = 10_000.0;
pub(super) const GODOT_SPACINGS: RangeInclusive<f64> = 0.25..=100.0;
const WIDEST_CITY_MESH: f64 = 4100.0;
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
        let problem = match self.format {
            Format::Glb => self.glb_problem(world),
            Format::Cells => None,
            _ if !world.has_terrain() => Some(format!(
                "this city stands on flat ground, so a {} export would be empty; \
                 use --format glb or cells, or put it on land with --set city.on_terrain=true",
                self.format.name()
            )),
            Format::Unity => self.unity_problem(spacing),
            Format::Unreal => self.unreal_problem(),
            Format::Godot => self.godot_problem(spacing),
            Format::Vox => (self.longest_side() > VOX_WIDEST).then(|| {
                format!(
                    "MagicaVoxel shows {VOX_WIDEST} voxels a side; use a longer --step, a smaller --size, or --tile"
                )
            }),
            Format::Npy => None,
        };
        problem.or_else(|| self.area_problem()).map_or(Ok(()), |problem| Err(Error::Input(problem)))
    }

    /// The size of the largest file.
    fn file_size(&self) -> [u32; 2] {
        self.region.size.map(|side| side.min(self.tile.unwrap_or(side)))
    }

    fn longest_side(&self) -> u32 {
        self.file_size().into_iter().fold(0, u32::max)
    }

    fn area_problem(&self) -> Option<String> {
        let [width, depth] = self.file_size();
        let most: u64 = match self.format {
            Format::Glb if self.is_smooth() => 4097,
            Format::Glb => 1449,
            Format::Vox | Format::Cells => 2048,
            _ => 46_340,
        };
        (u64::from(width) * u64::from(depth) > most * most).then(|| {
            format!(
                "a size of {width}x{depth} is too large for one {} file, which holds {most}x{most}; use --tile",
                self.format.name()
            )
        })
    }

    fn glb_problem(&self, world: &World) -> Option<String> {
        let area = self.file_size().map(|side| f64::from(side) * self.region.step).into_iter().product::<f64>();
        if world.city().is_some() && area > WIDEST_CITY_MESH * WIDEST_CITY_MESH {
            return Some(format!(
                "one glb file holds {WIDEST_CITY_MESH} m of city a side; use a smaller size, or --tile"
            ));
        }
        (self.longest_side() > LONGEST_IMAGE)
            .then(|| format!("one glb file holds {LONGEST_IMAGE} samples a side; use --tile"))
    }

    fn unity_problem(&self, spacing: f64) -> Option<String> {
        let [width, depth] = self.tile.map_or(self.region.size, |tile| [tile; 2]);
        if width != depth || !UNITY_SIDES.contains(&width) {
            let needs_tiles = self.tile.is_none() && (width != depth || width > 4097);
            return Some(format!(
                "a Unity terrain is square, with 2^n + 1 samples a side up to 4097, not {width}x{depth}. \
                 The nearest valid sizes: {}{}",
                nearest_squares(UNITY_SIDES.into_iter(), &[width, depth]),
                if needs_tiles { "; other areas need --tile" } else { "" }
            ));
        }
        let span = f64::from(width - 1) * spacing;
        (span > UNITY_WIDEST).then(|| {
            format!(
                "a Unity terrain is at most {UNITY_WIDEST} m wide, not {span}; \
                 use a shorter --step, or split it with a smaller --tile"
            )
        })
    }

    fn unreal_problem(&self) -> Option<String> {
        let size @ [width, depth] = self.region.size;
        let longest = [width.max(depth)];
        if self.tile.is_none() && Landscape::exactly(size).is_none() {
            return Some(format!(
                "Unreal would resample a landscape of {width}x{depth}. \
                 The nearest valid sizes: {}; the nearest recommended: {}",
                nearest_squares(Landscape::sides(), &longest),
                nearest_squares(UNREAL_ADVISED.into_iter(), &longest),
            ));
        }
        Landscape::padded(size).is_none().then(|| {
            format!(
                "an Unreal landscape holds {UNREAL_LARGEST} samples a side; use a longer --step or a smaller --size"
            )
        })
    }

    fn godot_problem(&self, spacing: f64) -> Option<String> {
        if !GODOT_SPACINGS.contains(&spacing) {
            return Some(format!(
                "Terrain3D's vertices are {} to {} m apart, not {spacing}; use another --step",
                GODOT_SPACINGS.start(),
                GODOT_SPACINGS.end()
            ));
        }
        if let Some(tile) = self.tile.filter(|tile| tile % Regions::SMALLEST != 0) {
            let above = tile.next_multiple_of(Regions::SMALLEST);
            return Some(format!(
                "tiles of {tile} would overwrite each other in Terrain3D, which replaces whole regions; \
                 use a --tile that is a multiple of {}, such as {above} or {}",
                Regions::SMALLEST,
                (above + 1).next_power_of_two().min(LONGEST_IMAGE)
            ));
        }
        if self.longest_side() > LONGEST_IMAGE {
            return Some(format!(
                "Godot loads images of up to {LONGEST_IMAGE} pixels a side; use a longer --step, or --tile {LONGEST_IMAGE}"
            ));
        }
        let [width, depth] = self.region.size;
        Regions::holding(self.region.size, self.tile).is_none().then(|| {
            format!(
                "one Terrain3D node cannot take {width}x{depth} samples in these tiles; \
                 use a longer --step, or --tile {LONGEST_IMAGE}, which reaches {} samples a side",
                2 * LONGEST_IMAGE
            )
        })
    }
}
