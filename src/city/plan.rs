//! Which cells are roads, and how they join.
//!
//! Blocks merge in stars round a host, which leaves the roads connected and free of dead ends with no stored
//! state. On terrain a town quarter is ringed by roads, and every second line between quarters always carries one,
//! so each ring touches that network.

use glam::{DVec2, IVec2};

use super::{
    City, ROAD_HALF, Salt,
    cell::{COUNTRY_ROAD, Cell, CellKind, Side, Structure, Town},
    quarter::{QUARTER, QUARTER_MIDDLE, Use},
};
use crate::workers::Tile;

/// The cells along the side of a stored tile. On flat ground a cell is quicker to plan than to find.
const TILE: i32 = 4;

struct CellTile([Cell; (TILE * TILE) as usize]);

impl Tile for CellTile {}

impl City {
    /// The cell at `place`.
    pub fn cell(&self, place: IVec2) -> Cell {
        if self.land.is_none() {
            return self.plan(place);
        }
        let tile = place.div_euclid(IVec2::splat(TILE));
        let within = place - tile * TILE;
        let plan = |i: usize| self.plan(tile * TILE + IVec2::new(i as i32 % TILE, i as i32 / TILE));
        self.tiles.get(tile.into(), || CellTile(std::array::from_fn(plan))).0[(within.y * TILE + within.x) as usize]
    }

    /// Whether all the cells between two corners can be had without planning a road.
    pub(super) fn is_planned(&self, first: IVec2, last: IVec2) -> bool {
        let [first, last] = [first, last].map(|corner| corner.div_euclid(IVec2::splat(TILE)));
        let mut tiles = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z)));
        self.land.is_none() || tiles.all(|tile| self.tiles.find::<CellTile>(tile.into()).is_some())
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
                || [place - across, place + across].iter().any(|&block| self.quarter(block).used_for != Use::Country);
        }
        match self.quarter(place).used_for {
            Use::Country => false,
            Use::Streets => !is_merged(),
            Use::Interchange => line.rem_euclid(QUARTER) == QUARTER_MIDDLE,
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

    fn variant(&self, place: IVec2, kind: CellKind) -> u8 {
        let mut dice = self.dice(Salt::Variant, place);
        let is_country = |place| self.quarter(place).used_for == Use::Country;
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

    /// Where the road leaves a cell by an open side: the deck's height at the middle of that edge, and the length
    /// of road from there to the cell's centre.
    pub fn road_end(&self, cell: &Cell, side: Side) -> (f64, f64) {
        let centre = self.centre(cell.place);
        let outward = side.step().as_dvec2() * self.cell_size() / 2.0;
        // A street's lot holds the edges at both its ends, so the two cells that share one agree exactly.
        let street = if cell.place & 1 == IVec2::ONE { self.cell(cell.place + side.step()) } else { *cell };
        let reach = self.cell_size() / 2.0 / (self.cell_size() - ROAD_HALF);
        let y = street.deck(side).at(side.step().as_dvec2() * if street.place == cell.place { reach } else { -reach });
        let points: [DVec2; 5] = std::array::from_fn(|i| self.to_world(centre + outward * i as f64 / 4.0));
        (y, points.windows(2).map(|pair| pair[0].distance(pair[1])).sum())
    }

    /// The height of the road at a point of the world, if there is one. At an underpass, that nearest to `near`.
    pub fn road_height(&self, point: DVec2, near: f64) -> Option<f64> {
        let grid = self.to_grid(point);
        let cell = self.cell(self.lot_of(grid));
        let [first, second] =
            cell.decks.map(|deck| deck.at((grid - self.centre(cell.place)) / self.half_lot(cell.place)));
        (cell.kind != CellKind::Town).then_some(if (first - near).abs() <= (second - near).abs() {
            first
        } else {
            second
        })
    }
}
