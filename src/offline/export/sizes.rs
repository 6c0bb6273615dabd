//! Each format's default region, and how its tiles meet.

use super::{
    Export, ExportTile, Format,
    layouts::{Landscape, Regions, UNREAL_ADVISED},
    limits::{GODOT_SPACINGS, VOX_HIGHEST},
    survey::world_range,
};
use crate::{
    error::{Error, Result},
    offline::Framing,
    recipe::{Choice, Style},
    space::Region,
    world::World,
};

const MAX_TILES: u64 = 1 << 16;
pub(super) const UNITY_SIDES: [u32; 8] = [33, 65, 129, 257, 513, 1025, 2049, 4097];
const DEFAULT_CELLS: u32 = 64;

impl Export {
    /// The same export over the region that `framing` chooses. Where that is silent, the region has a size that the
    /// format takes: the whole of an island or a finite map, or about a thousand samples a side of an endless world.
    pub fn framed(self, world: &World, framing: Framing) -> Self {
        // The side for an endless world, and the most that one file is given.
        let (endless, largest) = match self.format {
            Format::Npy => (1024, 16384),
            Format::Unity => (1025, 4097),
            Format::Unreal => (1009, 8129),
            Format::Godot => (1024, 8192),
            Format::Glb if self.is_smooth() && world.has_terrain() => (513, 4097),
            Format::Glb => (256, 1024),
            Format::Vox => (128, 256),
            Format::Cells => {
                let size = framing.size.unwrap_or([DEFAULT_CELLS; 2]);
                let origin = framing.origin.unwrap_or(Framing::default_origin(world, size, 1.0));
                return Self { region: Region { origin, size, step: framing.step.unwrap_or(1.0) }, ..self };
            }
        };
        let largest = if self.tile.is_some() { Region::MAX_SIDE } else { largest };
        let least_step = if framing.size.is_some() { 1.0 } else { self.least_step(world) };
        Self { region: framing.region(world, endless, largest, least_step, |size| self.valid_size(size)), ..self }
    }

    /// The same export with the default size for its format, style, step and tiles, from the same origin.
    pub fn with_default_size(self, world: &World) -> Self {
        self.framed(world, Framing { size: None, ..self.region.into() })
    }

    /// The shortest default step that the format can hold.
    fn least_step(&self, world: &World) -> f64 {
        let terrain = &world.recipe().terrain;
        match self.format {
            Format::Godot => GODOT_SPACINGS.start() / world.recipe().blocks.spacing,
            // All of a bounded world may span all of its heights.
            Format::Vox if terrain.size.is_some() || terrain.island.is_some() => {
                let [low, high] = world_range(world);
                (high - low) / f64::from(VOX_HIGHEST - 1)
            }
            _ => 0.0,
        }
    }

    /// The least size that the format takes and that holds `size`. If there is none, checking it says so.
    fn valid_size(&self, size: [u32; 2]) -> [u32; 2] {
        let longest = size[0].max(size[1]);
        let rounded_up = |side: u32, multiple: u32| side.div_ceil(multiple).saturating_mul(multiple);
        match (self.format, self.tile) {
            (Format::Unity | Format::Unreal, Some(tile)) => {
                let pitch = tile.saturating_sub(self.overlap()).max(1);
                size.map(|side| rounded_up((side - self.overlap()).max(1), pitch).saturating_add(self.overlap()))
            }
            (Format::Unity, None) => [UNITY_SIDES.into_iter().find(|&side| side >= longest).unwrap_or(longest); 2],
            (Format::Unreal, None) => {
                let advised = UNREAL_ADVISED.into_iter().find(|&side| side >= longest && side - longest <= longest / 8);
                let least = Landscape::padded([longest.max(2); 2]).map(|landscape| landscape.size()[0]);
                [advised.or(least).unwrap_or(longest); 2]
            }
            (Format::Godot, _) => {
                let region = Regions::holding(size, self.tile).filter(|_| longest > 256);
                size.map(|side| rounded_up(side, region.map_or(Regions::SMALLEST, |regions| regions.side)))
            }
            _ => size,
        }
    }

    pub(super) fn is_smooth(&self) -> bool {
        self.style == Style::Smooth
    }

    /// The rows that neighbouring tiles share.
    pub(super) fn overlap(&self) -> u32 {
        u32::from(self.format == Format::Unity || self.format == Format::Glb && self.is_smooth())
    }

    pub(super) fn tiles(&self) -> Result<Vec<ExportTile>> {
        let size = self.region.size;
        let overlap = self.overlap();
        let side = self.tile.map_or(size, |tile| [tile; 2]);
        if side.iter().chain(&size).any(|&side| side <= overlap) {
            return Err(Error::Input(format!("the size and the tile must be at least {} samples a side", overlap + 1)));
        }
        let pitch = side.map(|side| side - overlap);
        let count = [0, 1].map(|axis| (size[axis] - overlap).div_ceil(pitch[axis]));
        let has_equal_tiles = matches!(self.format, Format::Unity | Format::Unreal);
        if has_equal_tiles && (0..2).any(|axis| !(size[axis] - overlap).is_multiple_of(pitch[axis])) {
            let valid =
                |tiles: [u32; 2]| format!("{}x{}", tiles[0] * pitch[0] + overlap, tiles[1] * pitch[1] + overlap);
            let fewer = [0, 1].map(|axis| ((size[axis] - overlap) / pitch[axis]).max(1));
            return Err(Error::Input(format!(
                "{}'s tiles are all of one size; with tiles of {} the nearest valid sizes are {} and {}",
                self.format.name(),
                side[0],
                valid(fewer),
                valid(count)
            )));
        }
        if u64::from(count[0]) * u64::from(count[1]) > MAX_TILES {
            return Err(Error::Input(format!(
                "that size makes {} x {} tiles; the most is {MAX_TILES}",
                count[0], count[1]
            )));
        }
        let tile = |index: [u32; 2]| {
            let first = [0, 1].map(|axis| index[axis] * pitch[axis]);
            let own_size = [0, 1].map(|axis| side[axis].min(size[axis] - first[axis]));
            ExportTile { index, first, region: self.region.part(first.map(i64::from), own_size) }
        };
        Ok((0..count[1]).flat_map(|y| (0..count[0]).map(move |x| [x, y])).map(tile).collect())
    }
}
