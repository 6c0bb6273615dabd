//! One cell of the city's plan.

use glam::{DVec2, IVec2};

use super::{ROAD_HALF, parabola};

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
#[non_exhaustive]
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
#[non_exhaustive]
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
    pub(super) open: [bool; 4],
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

    /// How far a point of the lot, in metres from the cell's centre, is from the middle of the nearest road.
    pub fn distance_from_centre_line(&self, offset: DVec2) -> f64 {
        if self.kind == CellKind::Turn {
            let corner: DVec2 = self.open_sides().map(|side| side.step().as_dvec2() * ROAD_HALF).sum();
            return (offset.distance(corner) - ROAD_HALF).abs();
        }
        let to_arm = |side: Side| offset.distance(side.step().as_dvec2() * offset.dot(side.step().as_dvec2()).max(0.0));
        // Kerbs are rounded between two roads, as those of a turn are.
        let corner = offset.signum() * ROAD_HALF;
        let is_rounded = self.is_open(if offset.x < 0.0 { Side::West } else { Side::East })
            && self.is_open(if offset.y < 0.0 { Side::North } else { Side::South });
        self.open_sides()
            .map(to_arm)
            .fold(if is_rounded { (ROAD_HALF - offset.distance(corner)).abs() } else { f64::MAX }, f64::min)
    }
}

/// A road surface over one lot: its heights at 3 x 3 points, row after row from the north-west.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Deck(pub [f32; 9]);

impl Deck {
    /// The height at a point of the lot, from -1 to 1 each way.
    pub fn at(&self, within: DVec2) -> f64 {
        let [along_x, along_z] = within.to_array().map(parabola);
        (0..9).map(|i| along_x[i % 3] * along_z[i / 3] * f64::from(self.0[i])).sum()
    }
}

/// Where point `i` of a [`Deck`] lies in its lot.
pub(super) fn deck_point(i: usize) -> DVec2 {
    DVec2::new((i % 3) as f64 - 1.0, (i / 3) as f64 - 1.0)
}
