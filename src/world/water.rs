//! Questions about water: the sea, lakes and rivers.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{World, query::position};
use crate::{
    drainage::{River, RiverPoint},
    edits::{Sampling, point_grid},
    error::Result,
    field::Runoff,
    recipe::{Blocks, Style},
    shaders::shared::{chunk::BLOCK_WATER_LIP, drainage::NO_WATER, edits::REMADE, fixed::VALUE_ONE},
    space::{COLUMN, Grid, Region},
    stages::Products,
};

impl World {
    /// The height of the sea in metres, if there is one.
    pub fn water_level(&self) -> Option<f64> {
        Some(self.recipe().water.level.filter(|_| self.has_terrain())? * self.recipe().terrain.height)
    }

    /// Where the sea's surface is drawn in a style. It is a little under its level, so that ground which lies exactly
    /// at that level is dry all over, however its heights were rounded.
    pub fn water_surface(&self, style: Style) -> Option<f64> {
        Some(self.drawn_level(self.water_level()?, style))
    }

    /// The same for water at any level.
    pub(crate) fn drawn_level(&self, level: f64, style: Style) -> f64 {
        const SMOOTH_LIP: f64 = 0.01;
        let rounding = 4.0 * f64::from(self.metres_per_unit());
        if style == Style::Smooth { level - SMOOTH_LIP - rounding } else { level.round() - f64::from(BLOCK_WATER_LIP) }
    }

    /// Whether `[drainage]` shapes its land.
    pub fn is_drained(&self) -> bool {
        self.drainage().is_some()
    }

    /// Whether it may have lakes or rivers: it is drained, or a stamp makes a lake.
    pub fn has_inland_water(&self) -> bool {
        self.is_drained() || self.0.has_lakes
    }

    /// Whether it has a sea, or inland water.
    pub(crate) fn has_water(&self) -> bool {
        self.has_inland_water() || self.water_level().is_some()
    }

    /// Gives the water's surface over ground of some height, or NaN, from the level that drainage has planned there.
    pub(crate) fn flooder(&self) -> impl Fn(f32, i32) -> f32 {
        let sea = self.water_level().map_or(f32::NAN, |level| level as f32);
        let shore = self.water_surface(Style::Smooth).map_or(f32::MIN, |level| level as f32);
        let own_sea = self.recipe().water.level.map_or(NO_WATER, |level| (level * f64::from(VALUE_ONE)) as i32);
        let sea_value = self.drainage().map_or(own_sea, |drainage| drainage.sea());
        move |ground, planned| {
            let own = if planned > sea_value { self.field().height(planned) } else { sea };
            // Roads may have filled what was planned, or dug below the sea.
            if planned != NO_WATER && ground < own {
                own
            } else if ground < shore {
                sea
            } else {
                f32::NAN
            }
        }
    }

    /// The height of the river, lake or sea that stands at a point, in metres. None where it is dry. Where
    /// `blocks.spacing` is not 1, `x` and `z` count columns.
    pub fn water_at(&self, x: f64, z: f64) -> Option<f32> {
        self.columns_water([DVec2::new(x, z)])[0].1
    }

    /// The same at each `[x, z]`, all in metres. Many at once are far quicker than one by one.
    pub fn waters_at(&self, points: &[[f64; 2]]) -> Vec<Option<f32>> {
        let columns = points.iter().map(|&point| DVec2::from(point) / self.recipe().blocks.spacing);
        self.columns_water(columns).into_iter().map(|(_, water)| water).collect()
    }

    /// The height of each column, and of its water.
    pub(super) fn columns_water(&self, columns: impl IntoIterator<Item = DVec2>) -> Vec<(f32, Option<f32>)> {
        let positions: Vec<_> = columns.into_iter().map(position).collect();
        let mut heights = vec![0.0; positions.len()];
        let mut planned = vec![NO_WATER; positions.len()];
        let waters = if self.has_inland_water() { &mut *planned } else { &mut [] };
        self.stages().sample(&positions, Products { heights: &mut heights, waters, ..Products::default() });
        let flood = self.flooder();
        let water = |(height, planned)| (height, Some(flood(height, planned)).filter(|level| !level.is_nan()));
        heights.into_iter().zip(planned).map(water).collect()
    }

    /// The y at which water is drawn over a point, in a style. None where there is none.
    pub fn water_surface_at(&self, x: f64, z: f64, style: Style) -> Option<f64> {
        let column = self.column_under(DVec2::new(x, z), style);
        let (height, water) = self.columns_water([column])[0];
        let surface = self.drawn_level(water.filter(|_| self.covers(x, z))?.into(), style);
        let is_over_blocks = style == Style::Smooth || f64::from(Blocks::whole_metres(height.into())) < surface;
        is_over_blocks.then_some(surface)
    }

    /// Whether asking about a column and its neighbours would plan no drained land.
    pub(crate) fn has_land_at_hand(&self, column: DVec2) -> bool {
        let grid = Grid { origin: position(column - 1.0), size: [3; 2], step: COLUMN };
        self.drainage().is_none_or(|drainage| drainage.find_sheets(&grid, 0).is_some())
    }

    /// Whether a point lies under water as it is drawn. It plans nothing, and so misses a lake that is not planned yet.
    pub(crate) fn is_under_water(&self, point: DVec3, style: Style) -> bool {
        let column = self.column_under(point.xz(), style);
        let may_ask = self.has_inland_water() && self.has_land_at_hand(column);
        let level =
            may_ask.then(|| self.stages().water_before_modifiers(position(column))).filter(|&level| level != NO_WATER);
        let inland = level.map(|level| self.drawn_level(self.field().height(level).into(), style));
        inland.or(self.water_surface(style)).is_some_and(|level| point.y < level) && self.covers(point.x, point.z)
    }

    /// What water has made of the ground at a point. Where `blocks.spacing` is not 1, `x` and `z` count columns.
    pub fn runoff_at(&self, x: f64, z: f64) -> Runoff {
        let mut bytes = [i32::from_le_bytes(Runoff::NONE)];
        if self.is_drained() {
            self.stages()
                .sample(&[position(DVec2::new(x, z))], Products { channels: &mut bytes, ..Products::default() });
        }
        Runoff::from_bytes(bytes[0].to_le_bytes())
    }

    /// The centre lines of the rivers in a region, as its step shows them. Each runs on to its first point outside.
    pub fn rivers(&self, region: &Region) -> Result<impl Iterator<Item = River>> {
        let region = self.checked_region(region)?;
        let first = DVec2::from(region.origin);
        let last = first + (DVec2::from(region.size.map(f64::from)) - 1.0) * region.step;
        Ok(self.rivers_between([first, last], self.stages().level_of_step(region.grid().step)))
    }

    pub(crate) fn rivers_between(&self, corners: [DVec2; 2], level: u32) -> impl Iterator<Item = River> + use<'_> {
        let rivers =
            self.drainage().into_iter().flat_map(move |drainage| drainage.rivers(corners, level, self.workers()));
        rivers.flat_map(|river| self.edited_river(river))
    }

    /// The stretches of a river that edits have left.
    fn edited_river(&self, mut river: River) -> Vec<River> {
        let kept: Vec<bool> = river.points.iter_mut().map(|point| self.follow_edits(point)).collect();
        if !kept.contains(&false) {
            return vec![river];
        }
        let points: Vec<(RiverPoint, bool)> = river.points.into_iter().zip(kept).collect();
        let stretches = points.split(|(_, is_kept)| !is_kept).filter(|stretch| stretch.len() > 1);
        stretches.map(|stretch| River { points: stretch.iter().map(|(point, _)| *point).collect() }).collect()
    }

    /// Lowers a point of a river as edits have lowered its bed. False where they have buried it, or levelled it away.
    pub(crate) fn follow_edits(&self, point: &mut RiverPoint) -> bool {
        /// Few rivers are deeper, in metres.
        const BURIED: f64 = 1.0;
        let grid = point_grid(position(point.column.into()));
        let shaping = self.stages().edits.as_ref().and_then(|edits| edits.shaping(&grid, Sampling::Exact));
        let Some(shift) = shaping.map(|shaping| shaping.shifts[0]) else { return true };
        let metres_per_value = self.recipe().terrain.height / f64::from(VALUE_ONE);
        let level = (point.height / metres_per_value) as i32;
        let rise = f64::from(shift.apply(level) - level) * metres_per_value;
        point.height += rise.min(0.0);
        shift.taken <= REMADE && rise < BURIED
    }
}
