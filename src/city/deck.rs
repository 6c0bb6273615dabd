//! How high a road cell on terrain runs, and what carries it.

use glam::DVec2;

use super::{
    City,
    cell::{Cell, CellKind, Deck, Side, Structure, deck_point},
    land::{BRIDGE_GAP, Land},
    quarter::{QUARTER_MIDDLE, Use},
};

/// A street this far below the ground gets a tunnel, and a junction twice as far.
const TUNNEL_COVER: f64 = 10.5;

impl City {
    /// Gives a road cell its decks and its structure.
    pub(super) fn lay_road(&self, land: &Land, cell: &mut Cell) {
        let centre = self.centre(cell.place);
        let half = self.half_lot(cell.place);
        let middle = Self::quarter_corner(cell.place) + QUARTER_MIDDLE;
        let from_middle = (cell.place - middle).abs();
        let is_parted =
            from_middle.max_element() < QUARTER_MIDDLE && self.quarter(cell.place).used_for == Use::Interchange;
        let deck = |level: usize| {
            let height = |grid| {
                if is_parted { self.parted_level(land, grid, middle, level) } else { self.road_level(land, grid) }
            };
            Deck(std::array::from_fn(|i| height(centre + deck_point(i) * half) as f32))
        };
        let is_underpass = is_parted && cell.kind == CellKind::Cross;
        cell.decks = if is_underpass { [deck(0), deck(1)] } else { [deck(usize::from(cell.is_open(Side::East))); 2] };

        let along = if half.x > half.y { DVec2::X } else { DVec2::Y };
        let offsets = [-0.9, 0.0, 0.9];
        let grounds = land.natural(offsets.map(|t| self.to_world(centre + along * half * t)));
        let spots = [0, 1, 2].map(|i| (grounds[i].height, cell.decks[0].at(along * offsets[i])));
        cell.structure = if is_underpass {
            Structure::Underpass
        } else if grounds.iter().any(|ground| ground.is_wet())
            || spots.iter().map(|(ground, deck)| deck - ground).sum::<f64>() > 3.0 * BRIDGE_GAP
        {
            Structure::Bridge
        } else if is_parted && from_middle.element_sum() == 1 {
            // Beside an underpass, no bank or hill may lean on the other road.
            if from_middle.x == 1 { Structure::Bridge } else { Structure::Ground }
        } else if spots
            .iter()
            .all(|(ground, deck)| ground - deck > TUNNEL_COVER * if cell.kind == CellKind::Street { 1.0 } else { 2.0 })
        {
            Structure::Tunnel
        } else {
            Structure::Ground
        };
    }
}
