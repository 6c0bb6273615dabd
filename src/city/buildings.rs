//! What stands on a town cell's lot.

use glam::{DVec2, IVec2};

use super::{Cell, City, Dice, KERB, Salt, cell::Town, earthworks::Surveyor, land::Spot};
use crate::{recipe::Color, shaders::shared::city::STOREY};

/// No building stands where the ground under it rises by more than this.
const MAX_RISE: f64 = 7.0;
/// A house's roof, or a flat roof's machinery and mast, rises at most this far.
pub(super) const ROOF_ROOM: f64 = 16.0;

/// Wall colours. A district draws on a few neighbours in its list, so that each has its own look.
const TOWER_WALLS: &[u32] =
    &[0x5d7f96, 0x8fa5b4, 0x46606f, 0xc9ccce, 0xd8d0c0, 0x7d9a94, 0x3f4a57, 0xa89a88, 0x9db7cc, 0xe2e2de];
const MID_RISE_WALLS: &[u32] =
    &[0x9b5a45, 0xb4745a, 0x84503f, 0xcdb391, 0xe0d3b6, 0xd9d6cd, 0xa9aaa6, 0xc9a06f, 0x8f9c9a, 0xc48f7c];
const HOUSE_WALLS: &[u32] = &[0xeee6d6, 0xe6d3a5, 0xd9b59a, 0xb66f57, 0xf0eee8, 0xbfd0d6, 0xc9d3b4, 0xe9c9b8];

/// A building: a box on a foundation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Building {
    /// Its middle on the map.
    pub centre: DVec2,
    /// Half its width along `axis`, and across it.
    pub half: DVec2,
    /// The unit direction of its own x on the map.
    pub axis: DVec2,
    /// The y of the bottom of its foundation.
    pub foot: f64,
    /// The y of its ground floor.
    pub floor: f64,
    /// The y of the top of its walls.
    pub top: f64,
    /// The colour of its walls.
    pub color: Color,
    pub(super) town: Town,
    pub(super) seed: u64,
}

impl Building {
    /// A point of the map in the building's own axes.
    pub fn local(&self, point: DVec2) -> DVec2 {
        DVec2::new(self.axis.dot(point - self.centre), self.axis.perp_dot(point - self.centre))
    }

    /// Where on the map a point of its outline lies, from -1 to 1 each way.
    pub fn outline(&self, at: DVec2) -> DVec2 {
        self.centre + self.axis.rotate(at * self.half)
    }
}

/// A lot's buildings, and the grid coordinates of its trees.
#[derive(Default)]
pub(super) struct Plots {
    pub buildings: Vec<Building>,
    pub trees: Vec<DVec2>,
}

impl City {
    /// The buildings on a cell's lot.
    pub fn buildings(&self, place: IVec2) -> Vec<Building> {
        self.plots(&self.cell(place), &mut Surveyor::new(self)).buildings
    }

    pub(super) fn plots(&self, cell: &Cell, surveyor: &mut Surveyor) -> Plots {
        let mut plots = Plots::default();
        let mut dice = self.dice(Salt::Plots, cell.place);
        let (town, width) = match cell.town() {
            None | Some(Town::Country) => return plots,
            Some(town @ Town::Towers) => (town, dice.pick(&[30.0, 30.0, 44.0])),
            Some(town @ Town::MidRises) => (town, dice.pick(&[20.0, 20.0, 27.0])),
            Some(town @ Town::Houses) => (town, 18.0),
            Some(town @ Town::Park) => (town, 11.0),
        };
        let lot = self.half_lot(cell.place) * 2.0;
        let count = (lot / width).round().max(DVec2::ONE).as_ivec2();
        let size = lot / count.as_dvec2();
        for plot in (0..count.x * count.y).map(|i| IVec2::new(i % count.x, i / count.x)) {
            let middle = self.centre(cell.place) - lot / 2.0 + (plot.as_dvec2() + 0.5) * size;
            let is_inner = plot.cmpgt(IVec2::ZERO).all() && plot.cmplt(count - 1).all();
            let mut dice = Dice(dice.roll().to_bits());
            let jitter = DVec2::new(dice.between(-1.0, 1.0), dice.between(-1.0, 1.0));
            let is_green = town == Town::Park || is_inner && town != Town::Towers;
            let building =
                if is_green { None } else { self.building(cell.place, town, middle, size / 2.0, &mut dice, surveyor) };
            if building.is_none() && dice.roll() < 0.75 {
                plots.trees.push(middle + jitter * size * 0.27);
            } else if town == Town::Houses && dice.roll() < 0.7 {
                plots.trees.push(middle + jitter.signum() * size * 0.42);
            }
            plots.buildings.extend(building);
        }
        plots
    }

    /// The tallest that anything on a cell can rise above its ground; with no place, on any cell.
    pub(super) fn tallest(&self, place: Option<IVec2>) -> f64 {
        let walls = match place.map(|place| (place, self.cell(place).town())) {
            Some((_, None | Some(Town::Park | Town::Country))) => 0.0,
            Some((place, Some(town))) => self.height_range(town, place)[1],
            None => self.settings.max_height,
        };
        let rise = if self.land.is_some() { MAX_RISE } else { 0.0 };
        walls.max(STOREY.into()) + rise + ROOF_ROOM
    }

    fn height_range(&self, town: Town, place: IVec2) -> [f64; 2] {
        let low = self.settings.min_height;
        let high = self.settings.max_height;
        let density = self.density(place);
        let shares = match town {
            Town::Towers => [0.17, 0.2 + 0.8 * density * density * density],
            Town::MidRises => [0.025, 0.07 + 0.14 * density],
            _ => [0.0, 0.0],
        };
        shares.map(|share| low + (high - low) * share)
    }

    fn building(
        &self,
        place: IVec2,
        town: Town,
        middle: DVec2,
        room: DVec2,
        dice: &mut Dice,
        surveyor: &mut Surveyor,
    ) -> Option<Building> {
        let (walls, margin) = match town {
            Town::Towers => (TOWER_WALLS, [1.5, 4.5]),
            Town::MidRises => (MID_RISE_WALLS, [0.4, 1.3]),
            _ => (HOUSE_WALLS, [3.5, 6.0]),
        };
        let half = (room - DVec2::new(dice.between(margin[0], margin[1]), dice.between(margin[0], margin[1])))
            .max(DVec2::splat(3.2));
        let shade = (self.drift(Salt::Palette, place, 9.0) * 2.0 + dice.between(0.0, 0.42)) * walls.len() as f64;
        let [east, south] =
            [DVec2::X, DVec2::Y].map(|step| self.to_world(middle + step * room) - self.to_world(middle - step * room));
        let mut building = Building {
            centre: self.to_world(middle),
            half,
            axis: (east.normalize() - south.normalize().perp()).normalize(),
            foot: 0.0,
            floor: KERB,
            top: 0.0,
            color: Color::hex(walls[shade as usize % walls.len()]),
            town,
            seed: dice.roll().to_bits(),
        };
        // The bend skews a plot, and a building stays square.
        let corners = [DVec2::ONE, DVec2::NEG_ONE, DVec2::new(1.0, -1.0), DVec2::new(-1.0, 1.0)];
        while corners
            .iter()
            .any(|&corner| (self.to_grid(building.outline(corner)) - middle).abs().cmpgt(room - 0.3).any())
        {
            building.half *= 0.96;
        }
        if self.is_on_terrain() {
            let mut is_wet = false;
            let mut survey = |side: i32| {
                let spot = |i: i32| {
                    building.outline(DVec2::new((i % side).into(), (i / side).into()) * 2.0 / f64::from(side - 1) - 1.0)
                };
                let grounds = surveyor.grounds((0..side * side).map(spot));
                is_wet = grounds.iter().any(|ground| Spot { height: ground.height - 0.5, ..*ground }.is_wet());
                grounds
                    .iter()
                    .fold((f64::MAX, f64::MIN), |(low, high), ground| (low.min(ground.height), high.max(ground.height)))
            };
            // A bank's crest can hide between a few samples.
            let (low, high) = Some(survey(3))
                .filter(|(low, high)| !(1.5..MAX_RISE).contains(&(high - low)))
                .unwrap_or_else(|| survey(8));
            if is_wet || high - low > MAX_RISE {
                return None;
            }
            // Deep, because distant ground is drawn coarsely.
            building.foot = low - 10.0;
            building.floor = high + 0.7;
        }
        let [low, high] = self.height_range(town, place);
        let roll = dice.roll();
        let storeys = ((low + (high - low) * roll * roll) / f64::from(STOREY)).floor().max(1.0);
        building.top = building.floor + storeys * f64::from(STOREY);
        Some(building)
    }
}
