//! The heights that an export spans, and what must be measured of them before anything is written.

use std::str::FromStr;

use super::{Advance, CheckedExport, ExportTile, Format, Part, limits::UNITY_HIGHEST};
use crate::{
    error::{Error, Remedy, Result, check_range},
    offline::{Sampler, band::Band},
    recipe::Blocks,
    world::World,
};

/// The furthest from 0 that a chosen range reaches, in metres.
const FURTHEST: f64 = 1e6;

/// The heights that the 65,536 codes of a Unity or Unreal heightmap span. All tiles of an export share them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum HeightRange {
    /// All that the world can reach, so that separate exports of it meet.
    #[default]
    World,
    /// From the region's lowest sample to its highest.
    Fit,
    /// From the first to the second, in metres. Ground beyond them is cut off flat.
    Metres([f64; 2]),
}

impl FromStr for HeightRange {
    type Err = String;

    /// `world`, `fit` or `LOW,HIGH`.
    fn from_str(text: &str) -> Result<Self, String> {
        let metres = || {
            let (low, high) = text.split_once(',')?;
            Some([low.trim().parse().ok()?, high.trim().parse().ok()?])
        };
        match text.trim().to_lowercase().as_str() {
            "world" => Ok(Self::World),
            "fit" => Ok(Self::Fit),
            _ => metres().map(Self::Metres).ok_or_else(|| "expected world, fit, or two heights as in 100,350".into()),
        }
    }
}

/// Outward to whole centimetres, which can be typed, and at least one apart.
fn rounded_outward([low, high]: [f64; 2]) -> [f64; 2] {
    let low = (low * 100.0 + 1e-6).floor();
    let high = (high * 100.0 - 1e-6).ceil().max(low + 1.0);
    [low / 100.0 + 0.0, high / 100.0]
}

/// The lowest and highest that a world's ground can be.
pub(super) fn world_range(world: &World) -> [f64; 2] {
    rounded_outward(world.height_bounds())
}

impl HeightRange {
    /// The range as far as it is known without measuring.
    pub(super) fn known(self, world: &World, format: Format) -> Result<[f64; 2]> {
        match self {
            Self::Metres([low, high]) if format.has_height_codes() => {
                check_range("range", low, -FURTHEST, FURTHEST)?;
                check_range("range", high, -FURTHEST, FURTHEST)?;
                if low >= high {
                    return Err(Error::setting(
                        "range",
                        format!("the lower height comes first, and {low} is not below {high}"),
                    ));
                }
                Ok(rounded_outward([low, high]))
            }
            _ => Ok(world_range(world)),
        }
    }
}

impl CheckedExport<'_> {
    pub(super) fn check_height_range(&self) -> Result<()> {
        let [low, high] = self.height_range;
        if self.export.format != Format::Unity || high - low <= UNITY_HIGHEST {
            return Ok(());
        }
        let problem =
            format!("a Unity terrain is at most {UNITY_HIGHEST} m high, and the heights span {low} to {high} m");
        let first = if self.export.range == HeightRange::Fit { Remedy::SmallerSize } else { Remedy::FitRange };
        Err(Error::refused(problem, &[first, Remedy::ChooseRange]))
    }

    /// Measures the region, where the files depend on all of it, and refuses one that would come out empty.
    pub(super) fn survey(&mut self, sampler: &mut Sampler, advance: Advance) -> Result<()> {
        if self.export.format == Format::Glb && !self.export.without.contains(Part::Plants) {
            self.thin_for_a_scene();
        }
        let is_blocks =
            self.export.format == Format::Vox || self.export.format == Format::Glb && !self.export.is_smooth();
        if self.export.format.has_height_codes() && self.export.range == HeightRange::Fit {
            self.height_range = rounded_outward(self.measure(sampler, advance, |_| false)?);
            return self.check_height_range();
        }
        if self.export.format.has_height_codes() && self.export.range != HeightRange::World {
            return self.check_range_meets_ground(sampler, advance);
        }
        if !is_blocks || !self.world.has_terrain() {
            return Ok(());
        }
        let blocks = &self.world.recipe().blocks;
        let has_blocks = |highest: f64| self.column(highest).is_some();
        let needs_floor = self.export.format == Format::Vox && !self.fits_above_depth(self.height_range);
        let measured = self.measure(sampler, advance, |[_, highest]| !needs_floor && has_blocks(highest))?;
        if !has_blocks(measured[1]) {
            return Err(Error::Input(format!(
                "the export would be empty: the ground there reaches {:.1} m, and blocks start at blocks.depth = {}; lower that",
                measured[1], blocks.depth
            )));
        }
        if needs_floor { self.choose_vox_floor(measured) } else { Ok(()) }
    }

    fn check_range_meets_ground(&self, sampler: &mut Sampler, advance: Advance) -> Result<()> {
        let [low, high] = self.height_range;
        let meets = |[lowest, highest]: [f64; 2]| lowest <= high && highest >= low;
        let [lowest, highest] = self.measure(sampler, advance, meets)?;
        if meets([lowest, highest]) {
            return Ok(());
        }
        Err(Error::setting(
            "range",
            format!(
                "the export would be flat: the ground there lies from {lowest:.1} to {highest:.1} m, outside {low} to {high}"
            ),
        ))
    }

    /// How many of a band's samples lie beyond a chosen range. Those that the next tile has too are left to it.
    pub(super) fn count_clipped(&self, tile: &ExportTile, band: &Band) -> u64 {
        if !matches!(self.export.range, HeightRange::Metres(_)) {
            return 0;
        }
        let [low, high] = self.height_range;
        let shared = |axis: usize| if self.is_last(tile, axis) { 0 } else { self.export.overlap() };
        let own = [0, 1].map(|axis| tile.region.size[axis] - shared(axis));
        band.map(own, |at| u64::from(!(low..=high).contains(&band.heights[at].into()))).iter().sum()
    }

    /// The bottom and top of the column on ground of this height, in blocks or voxels.
    pub(super) fn column(&self, metres: f64) -> Option<[f64; 2]> {
        let blocks = &self.world.recipe().blocks;
        if self.export.format != Format::Vox {
            return blocks.column(metres, 1.0);
        }
        Blocks { round: true, depth: self.depth_level(), ..*blocks }.column(metres / self.export.region.step, 1.0)
    }

    /// The region's lowest and highest sample. It stops early once what it has found `is_enough`.
    fn measure(
        &self,
        sampler: &mut Sampler,
        advance: Advance,
        is_enough: impl Fn([f64; 2]) -> bool,
    ) -> Result<[f64; 2]> {
        let mut found = [f32::MAX, f32::MIN];
        let mut has_enough = false;
        let outcome = self.stream(sampler, &self.export.region, |band| {
            found = band.own_heights().fold(found, |[low, high], height| [low.min(height), high.max(height)]);
            has_enough = is_enough(found.map(f64::from));
            if has_enough { Err(Error::Cancelled) } else { advance(0) }
        });
        if has_enough { Ok(()) } else { outcome }.map(|()| found.map(f64::from))
    }
}
