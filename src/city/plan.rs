//! Which cells are roads, and how they join.
//!
//! Blocks merge in stars round a host, which leaves the roads connected and free of dead ends with no stored
//! state. On terrain the grid is also cut into quarters of 8 x 8 cells: a town quarter is ringed by roads,
//! and every second line between quarters always carries one, so each ring touches that network.

use glam::{DVec2, IVec2};

use super::{City, Salt, deck::Deck};

const QUARTER: i32 = 8;
/// The cell of a quarter, on each axis, where its two middle roads cross.
pub(super) const QUARTER_MIDDLE: i32 = 4;

/// A side of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Side {
    North,
    East,
    South,
    West,
}

impl Side {
    /// Clockwise from the north.
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    /// The step to the cell on this side.
    pub fn step(self) -> IVec2 {
        [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X][self as usize]
    }

    /// The side that many quarter turns clockwise.
    pub fn turned(self, turns: usize) -> Self {
        Self::ALL[(self as usize + turns) % 4]
    }

    /// `N`, `E`, `S` or `W`.
    pub fn letter(self) -> char {
        ['N', 'E', 'S', 'W'][self as usize]
    }
}

/// What a cell is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CellKind {
    /// No road.
    Town,
    /// A road straight through.
    Street,
    /// Roads on all four sides.
    Cross,
    /// Roads on three sides.
    Tee,
    /// Roads on two sides that touch.
    Turn,
}

/// What carries a road.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Structure {
    /// The ground, cut or filled.
    Ground,
    /// Piers.
    Bridge,
    /// It runs under the ground.
    Tunnel,
    /// The north-south road dips under the east-west one, and they do not meet.
    Underpass,
}

/// A town cell's variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Town {
    Towers,
    MidRises,
    Houses,
    Park,
    Country,
}

/// One cell of the plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// Its x and z.
    pub place: IVec2,
    /// What it is.
    pub kind: CellKind,
    /// For a town: 0 towers, 1 mid-rises, 2 houses, 3 a park, 4 open country. For a road: 0 plain,
    /// 1 lined with trees, 2 with a bus lane and shelter, 3 a country road.
    pub variant: u8,
    /// What carries its road.
    pub structure: Structure,
    open: [bool; 4],
    /// The road's surface: for traffic running north-south, and east-west. They differ only at an underpass.
    pub(super) decks: [Deck; 2],
}

pub(super) const COUNTRY_ROAD: u8 = 3;

impl Cell {
    /// Whether a road leaves by this side.
    pub fn is_open(&self, side: Side) -> bool {
        self.open[side as usize]
    }

    /// The sides that roads leave by, clockwise from the north.
    pub fn open_sides(&self) -> impl Iterator<Item = Side> + use<> {
        let open = self.open;
        Side::ALL.into_iter().filter(move |&side| open[side as usize])
    }

    pub(super) fn town(&self) -> Option<Town> {
        (self.kind == CellKind::Town)
            .then(|| [Town::Towers, Town::MidRises, Town::Houses, Town::Park, Town::Country][usize::from(self.variant)])
    }

    pub(super) fn deck(&self, side: Side) -> &Deck {
        &self.decks[side as usize % 2]
    }
}

/// What fills a quarter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Quarter {
    pub layout: Layout,
    /// From 0 to 1: how well the ground suits building.
    pub ease: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Layout {
    Country,
    Streets,
    /// Only the two middle roads, one under the other. They need the whole quarter to part and meet again.
    Interchange,
}

impl City {
    /// The cell at `place`.
    pub fn cell(&self, place: IVec2) -> Cell {
        if self.land.is_some() { self.cells.get(place, || self.plan(place)) } else { self.plan(place) }
    }

    fn plan(&self, place: IVec2) -> Cell {
        let open = Side::ALL.map(|side| match (place & 1).to_array() {
            [0, 0] => false,
            [1, 1] => self.has_street(place + side.step()),
            odd => odd[side as usize % 2] == 1 && self.has_street(place),
        });
        let kind = match open.iter().filter(|&&open| open).count() {
            0 => CellKind::Town,
            2 if open[0] == open[2] => CellKind::Street,
            2 => CellKind::Turn,
            3 => CellKind::Tee,
            _ => CellKind::Cross,
        };
        let mut cell = Cell {
            place,
            kind,
            variant: self.variant(place, kind),
            structure: Structure::Ground,
            open,
            decks: Default::default(),
        };
        if let Some(land) = self.land.as_ref().filter(|_| kind != CellKind::Town) {
            self.lay_road(land, &mut cell);
        }
        cell
    }

    /// Whether the cell between two blocks is a road.
    fn has_street(&self, place: IVec2) -> bool {
        let across = place & 1;
        let is_merged =
            || self.is_guest_of(place - across, place + across) || self.is_guest_of(place + across, place - across);
        if self.land.is_none() {
            return !is_merged();
        }
        let line = place.dot(across) - 1;
        if line % QUARTER == 0 {
            return line % (2 * QUARTER) == 0
                || [place - across, place + across].iter().any(|&block| self.quarter(block).layout != Layout::Country);
        }
        match self.quarter(place).layout {
            Layout::Country => false,
            Layout::Streets => !is_merged(),
            Layout::Interchange => line.rem_euclid(QUARTER) == QUARTER_MIDDLE,
        }
    }

    fn is_guest_of(&self, block: IVec2, other: IVec2) -> bool {
        let is_host = |block| self.random(Salt::Host, block) < 1.0 / 3.0;
        let mut dice = self.dice(Salt::Guest, block);
        block + dice.pick(&Side::ALL).step() * 2 == other
            && dice.roll() < self.settings.merge
            && is_host(other)
            && !is_host(block)
    }

    /// The north-west junction of the quarter that a cell is in.
    pub(super) fn quarter_corner(place: IVec2) -> IVec2 {
        (place - 1).div_euclid(IVec2::splat(QUARTER)) * QUARTER + 1
    }

    pub(super) fn quarter(&self, place: IVec2) -> Quarter {
        let Some(land) = &self.land else { return Quarter { layout: Layout::Streets, ease: 1.0 } };
        let corner = Self::quarter_corner(place);
        self.quarters.get(corner, || {
            let misfit = |i: i32| {
                let grid = self.centre(corner + IVec2::new(1 + i % 3 * 3, 1 + i / 3 * 3));
                let ground = land.natural(self.to_world(grid));
                (ground - self.road_level(land, grid)).abs().min(30.0) + if land.is_wet(ground) { 22.0 } else { 0.0 }
            };
            let ease = (1.25 - (0..9).map(misfit).sum::<f64>() / 9.0 / 9.0).clamp(0.0, 1.0);
            let middle = corner + QUARTER_MIDDLE;
            let layout = match ease * self.district(middle) {
                density if density < 0.2 => Layout::Country,
                _ if self.random(Salt::Interchange, corner) < 0.25 && self.has_room_to_dip(land, middle) => {
                    Layout::Interchange
                }
                _ => Layout::Streets,
            };
            Quarter { layout, ease }
        })
    }

    /// From 0 in the outskirts to 1 in a centre. There is always a centre near the origin.
    fn district(&self, place: IVec2) -> f64 {
        let from_origin = (place.as_dvec2() - DVec2::new(6.0, -14.0)).length_squared() / 500.0;
        (self.drift(Salt::District, place, 17.0) * 2.3 - 0.72).max(1.0 - from_origin).clamp(0.0, 1.0)
    }

    pub(super) fn density(&self, place: IVec2) -> f64 {
        self.district(place) * self.quarter(place).ease
    }

    fn variant(&self, place: IVec2, kind: CellKind) -> u8 {
        let mut dice = self.dice(Salt::Variant, place);
        let is_country = |place| self.quarter(place).layout == Layout::Country;
        if kind != CellKind::Town {
            let corners = [IVec2::ZERO, IVec2::NEG_X, IVec2::NEG_Y, IVec2::NEG_ONE];
            return if corners.iter().all(|&step| is_country(place + step * (place & 1))) {
                COUNTRY_ROAD
            } else {
                dice.pick(&[0, 0, 1, 1, 2])
            };
        }
        let town = match self.density(place) + dice.between(-0.17, 0.17) {
            _ if is_country(place) => Town::Country,
            _ if dice.roll() < 0.09 => Town::Park,
            0.7.. => Town::Towers,
            0.34.. => Town::MidRises,
            _ => Town::Houses,
        };
        town as u8
    }
}
