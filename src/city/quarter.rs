//! On terrain the grid is cut into quarters of 8 x 8 cells. Each is town, open country or an interchange.

use glam::{DVec2, IVec2};

use super::{
    City, ROAD_HALF, Salt,
    cell::Side,
    land::{BRIDGE_GAP, Land, PARTING, Spot},
};
use crate::workers::Tile;

pub(super) const QUARTER: i32 = 8;
/// The cell of a quarter, on each axis, where its two middle roads cross.
pub(super) const QUARTER_MIDDLE: i32 = 4;

/// What fills a quarter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Quarter {
    pub used_for: Use,
    /// From 0 to 1: how well the ground suits building.
    pub ease: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Use {
    Country,
    Streets,
    /// Only the two middle roads, one under the other. They need the whole quarter to part and meet again.
    Interchange,
}

impl Tile for Quarter {}

impl City {
    /// The north-west junction of the quarter that a cell is in.
    pub(super) fn quarter_corner(place: IVec2) -> IVec2 {
        (place - 1).div_euclid(IVec2::splat(QUARTER)) * QUARTER + 1
    }

    pub(super) fn quarter(&self, place: IVec2) -> Quarter {
        let Some(land) = &self.land else { return Quarter { used_for: Use::Streets, ease: 1.0 } };
        let corner = Self::quarter_corner(place);
        *self.tiles.get(corner.into(), || self.survey_quarter(land, corner))
    }

    fn survey_quarter(&self, land: &Land, corner: IVec2) -> Quarter {
        let spots: [DVec2; 9] =
            std::array::from_fn(|i| self.centre(corner + 1 + IVec2::new(i as i32 % 3, i as i32 / 3) * 3));
        let grounds = land.natural(spots.map(|grid| self.to_world(grid)));
        // In metres of cut or fill. Water counts as 22 more.
        let misfit = |(grid, ground): (DVec2, Spot)| {
            (ground.height - self.road_level(land, grid)).abs().min(30.0) + if ground.is_wet() { 22.0 } else { 0.0 }
        };
        let mean_misfit = spots.into_iter().zip(grounds).map(misfit).sum::<f64>() / 9.0;
        let ease = (1.25 - mean_misfit / 9.0).clamp(0.0, 1.0);
        let middle = corner + QUARTER_MIDDLE;
        let used_for = if ease * self.district(middle) < 0.2 {
            Use::Country
        } else if self.random(Salt::Interchange, corner) < 0.25 && self.has_room_to_dip(land, middle) {
            Use::Interchange
        } else {
            Use::Streets
        };
        Quarter { used_for, ease }
    }

    /// From 0 in the outskirts to 1 in a centre. There is always a centre near the origin.
    fn district(&self, place: IVec2) -> f64 {
        let from_origin = (place.as_dvec2() - DVec2::new(6.0, -14.0)).length_squared() / 500.0;
        (self.drift(Salt::District, place, 17.0) * 2.3 - 0.72).max(1.0 - from_origin).clamp(0.0, 1.0)
    }

    pub(super) fn density(&self, place: IVec2) -> f64 {
        self.district(place) * self.quarter(place).ease
    }

    /// The level of a middle road of an interchange, which runs north-south on level 0 and east-west on 1.
    pub(super) fn parted_level(&self, land: &Land, grid: DVec2, middle: IVec2, level: usize) -> f64 {
        let run = f64::from(QUARTER_MIDDLE) * self.cell_size() - 2.0 * ROAD_HALF;
        let t = (((grid - self.centre(middle))[1 - level].abs() - ROAD_HALF) / run).clamp(0.0, 1.0);
        self.road_level(land, grid) + PARTING[level] * (1.0 - t * t * (3.0 - 2.0 * t))
    }

    /// Whether the two roads through `middle` can part within the grade, in the open and above the water.
    fn has_room_to_dip(&self, land: &Land, middle: IVec2) -> bool {
        let stride = self.cell_size() / 4.0;
        let on_road = |level: usize, i: i32| {
            self.parted_level(
                land,
                self.centre(middle) + Side::ALL[level].step().as_dvec2() * stride * f64::from(i),
                middle,
                level,
            )
        };
        let is_gentle = |level: usize| {
            (-4 * QUARTER_MIDDLE..4 * QUARTER_MIDDLE).all(|i| {
                (on_road(level, i + 1) - on_road(level, i)).abs() <= land.grade * stride
                    && on_road(level, i) > land.water + 2.0
            })
        };
        (land.natural([self.to_world(self.centre(middle))])[0].height - on_road(0, 0)).abs() < BRIDGE_GAP
            && is_gentle(0)
            && is_gentle(1)
    }
}
