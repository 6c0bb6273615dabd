//! The sizes that each format takes, and how its tiles meet.

use super::{Export, Format, Tile};
use crate::{
    error::{Error, Result},
    recipe::{Choice, Style},
    space::Region,
    world::World,
};

const MAX_TILES: u64 = 1 << 16;
const UNITY_SIDES: [u32; 8] = [33, 65, 129, 257, 513, 1025, 2049, 4097];
/// The quads along a section of an Unreal landscape. A component is one or two sections, and 32 span a side.
const UNREAL_SECTIONS: [u32; 6] = [7, 15, 31, 63, 127, 255];
const UNREAL_COMPONENTS: u32 = 32;
const UNREAL_ADVISED: [u32; 7] = [127, 253, 505, 1009, 2017, 4033, 8129];

/// The quads along a section and the sections along a component that make an Unreal landscape of this size.
pub(super) fn unreal_layout(size: [u32; 2]) -> Option<(u32, u32)> {
    let fits = |&(quads, sections): &(u32, u32)| {
        size.iter().all(|side| {
            (side - 1) % (quads * sections) == 0 && (1..=UNREAL_COMPONENTS).contains(&((side - 1) / (quads * sections)))
        })
    };
    [63, 127, 255, 31, 15, 7].into_iter().flat_map(|quads| [(quads, 2), (quads, 1)]).find(fits)
}

/// The sizes in `valid`, which is in order, just below and just above `side`.
fn nearest(valid: impl Iterator<Item = u32> + Clone, side: u32) -> Vec<u32> {
    let mut found: Vec<u32> = valid
        .clone()
        .filter(|&other| other <= side)
        .max()
        .into_iter()
        .chain(valid.filter(|&other| other >= side).min())
        .collect();
    found.dedup();
    found
}

fn squares(sides: Vec<u32>) -> String {
    sides.iter().map(|side| format!("{side}x{side}")).collect::<Vec<_>>().join(" and ")
}

impl Export {
    /// The same export with the default size for its format, style, step and tiles: a finite map whole, as
    /// nearly as the format allows, and of an endless world about a thousand samples a side.
    pub fn with_default_size(self, world: &World) -> Self {
        let whole = world
            .recipe()
            .terrain
            .size
            .map(|size| size.map(|samples| ((f64::from(samples - 1) / self.region.step) as u32).saturating_add(1)));
        let wanted = |endless: u32, most: u32| {
            whole.unwrap_or([endless; 2]).map(|side| if self.tile.is_some() { side } else { side.min(most) })
        };
        let square = |valid: &[u32], endless: u32| {
            let side = wanted(endless, u32::MAX).into_iter().max().unwrap_or(endless);
            [valid.iter().copied().min_by_key(|other| other.abs_diff(side)).unwrap_or(endless); 2]
        };
        let size = match self.format {
            Format::Npy => wanted(1024, 16384),
            Format::Unity => square(&UNITY_SIDES, 1025),
            Format::Unreal => square(&UNREAL_ADVISED, 1009),
            Format::Godot => wanted(1024, 8192).map(|side| side.div_ceil(64).saturating_mul(64)),
            Format::Glb if self.is_smooth() && world.has_terrain() => wanted(513, 4097),
            Format::Glb => wanted(256, 1024),
            Format::Vox => wanted(128, 256),
            Format::Cells => [64; 2],
        };
        let size =
            match self.tile.filter(|_| self.has_equal_tiles()).map(|tile| tile.saturating_sub(self.overlap()).max(1)) {
                Some(pitch) => size.map(|side| {
                    (side - self.overlap()).div_ceil(pitch).saturating_mul(pitch).saturating_add(self.overlap())
                }),
                None => size,
            };
        Self { region: Region { size, ..self.region }, ..self }
    }

    pub(super) fn is_smooth(&self) -> bool {
        self.style == Style::Smooth
    }

    /// The rows that neighbouring tiles share.
    pub(super) fn overlap(&self) -> u32 {
        u32::from(self.format == Format::Unity || self.format == Format::Glb && self.is_smooth())
    }

    fn has_equal_tiles(&self) -> bool {
        matches!(self.format, Format::Unity | Format::Unreal)
    }

    pub(super) fn tiles(&self, world: &World) -> Result<Vec<Tile>> {
        let (size, overlap) = (self.region.size, self.overlap());
        let side = self.tile.map_or(size, |tile| [tile; 2]);
        self.check_engine(side)?;
        if side.iter().chain(&size).any(|&side| side <= overlap) {
            return Err(Error::Input(format!("the size and the tile must be at least {} samples a side", overlap + 1)));
        }
        let pitch = side.map(|side| side - overlap);
        let count = [0, 1].map(|axis| (size[axis] - overlap).div_ceil(pitch[axis]));
        if self.has_equal_tiles() && (0..2).any(|axis| (size[axis] - overlap) % pitch[axis] != 0) {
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
        self.check_file_size(world, [0, 1].map(|axis| side[axis].min(size[axis])))?;
        let tile = |index: [u32; 2]| {
            let first = [0, 1].map(|axis| index[axis] * pitch[axis]);
            Tile {
                index,
                first,
                region: self
                    .region
                    .part(first.map(i64::from), [0, 1].map(|axis| side[axis].min(size[axis] - first[axis]))),
            }
        };
        Ok((0..count[1]).flat_map(|y| (0..count[0]).map(move |x| [x, y])).map(tile).collect())
    }

    fn check_engine(&self, [width, depth]: [u32; 2]) -> Result<()> {
        let problem = match self.format {
            Format::Unity if width != depth || !UNITY_SIDES.contains(&width) => {
                let advice = if self.tile.is_none() && (width != depth || width > 4097) {
                    "; other areas need --tile"
                } else {
                    ""
                };
                let sides = [width.min(depth), width.max(depth)]
                    .into_iter()
                    .flat_map(|side| nearest(UNITY_SIDES.into_iter(), side));
                let sides = squares(sides.collect::<std::collections::BTreeSet<_>>().into_iter().collect());
                format!(
                    "a Unity terrain is square, with 2^n + 1 samples a side up to 4097, not {width}x{depth}. The nearest valid sizes: {sides}{advice}"
                )
            }
            Format::Unreal if self.tile.is_none() && unreal_layout([width, depth]).is_none() => {
                let valid = UNREAL_SECTIONS.into_iter().flat_map(|quads| {
                    (1..=UNREAL_COMPONENTS).flat_map(move |count| [1, 2].map(|sections| count * sections * quads + 1))
                });
                let (any, advised) = (
                    squares(nearest(valid, width.max(depth))),
                    squares(nearest(UNREAL_ADVISED.into_iter(), width.max(depth))),
                );
                format!(
                    "Unreal would resample a landscape of {width}x{depth}. The nearest valid sizes: {any}; the nearest recommended: {advised}"
                )
            }
            _ => return Ok(()),
        };
        Err(Error::Input(problem))
    }

    fn check_file_size(&self, world: &World, [width, depth]: [u32; 2]) -> Result<()> {
        let most: u64 = match self.format {
            Format::Glb if self.is_smooth() => 4097,
            Format::Glb => 1449,
            Format::Vox | Format::Cells => 2048,
            _ => 46_340,
        };
        if u64::from(width) * u64::from(depth) > most * most {
            return Err(Error::Input(format!(
                "a size of {width}x{depth} is too large for one {} file, which holds {most}x{most}; use --tile",
                self.format.name()
            )));
        }
        const MAX_CITY_METRES: f64 = 4100.0;
        if self.format == Format::Glb
            && world.city().is_some()
            && f64::from(width) * f64::from(depth) * self.region.step.powi(2) > MAX_CITY_METRES.powi(2)
        {
            return Err(Error::Input(format!(
                "one glb file holds {MAX_CITY_METRES} m of city a side; use a smaller size, or --tile"
            )));
        }
        Ok(())
    }
}
