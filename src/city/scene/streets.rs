//! Dresses road cells: decks, bridges, tunnels and street furniture.

use glam::{DVec2, IVec2, Vec3};

use super::{Builder, LEAVES, Refinement, STONE};
use crate::{
    city::{ASPHALT_HALF, Cell, CellKind, Prefab, Salt, Side, Structure, cell::COUNTRY_ROAD},
    recipe::Color,
    shaders::draw::city_bent::{BUS_LANES, CROSSWALK_AFTER, CROSSWALK_BEFORE, INDOORS, LAMP_SPACING, STREET_LAMPS},
};

impl Builder<'_> {
    pub(super) fn road(&mut self, cell: &Cell) {
        let turns_until = |fits: &dyn Fn(usize) -> bool| (0..4).find(|&turns| fits(turns)).unwrap_or(0);
        let (prefab, turns) = match cell.kind {
            _ if cell.structure == Structure::Underpass => (Prefab::Street, 0),
            CellKind::Cross => (Prefab::Cross, 0),
            CellKind::Tee => (Prefab::Tee, turns_until(&|turns| !cell.is_open(Side::North.turned(turns)))),
            CellKind::Turn => (
                Prefab::Turn,
                turns_until(&|turns| cell.is_open(Side::South.turned(turns)) && cell.is_open(Side::East.turned(turns))),
            ),
            _ => (Prefab::Street, usize::from(cell.is_open(Side::East))),
        };
        let is_far = self.refinement == Refinement::Far;
        let is_tunnel = cell.structure == Structure::Tunnel;
        let is_long = cell.place & 1 != IVec2::ONE;
        let is_furnished = cell.variant != COUNTRY_ROAD && !is_tunnel && cell.structure != Structure::Underpass;
        let has_crosswalk = |side: Side| {
            let next = self.city.cell(cell.place + side.turned(turns).step());
            let is_junction = matches!(next.kind, CellKind::Cross | CellKind::Tee);
            is_long && is_furnished && is_junction && next.structure != Structure::Underpass
        };
        let mark = |bit: u32, is_set: bool| if is_set { bit } else { 0 };
        let marks = mark(CROSSWALK_BEFORE, has_crosswalk(Side::North))
            | mark(CROSSWALK_AFTER, has_crosswalk(Side::South))
            | mark(BUS_LANES, is_long && cell.variant == 2)
            | mark(STREET_LAMPS, is_furnished)
            | mark(INDOORS, is_tunnel);
        let shown = match prefab {
            _ if !is_far => prefab,
            Prefab::Street if is_long && (self.city.land.is_some() || self.city.bend_reach() > 0.0) => Prefab::FarCurve,
            Prefab::Street => Prefab::FarStreet,
            _ => Prefab::FarJunction,
        };
        if !(is_far && is_tunnel) {
            self.bend(shown, cell, &cell.decks[0], turns, marks);
        }
        self.structure(cell, shown, turns);
        if is_furnished && !is_far {
            self.furniture(cell, turns, is_long);
        }
    }

    fn structure(&mut self, cell: &Cell, road: Prefab, turns: usize) {
        let deck = &cell.decks[1];
        let is_far = self.refinement == Refinement::Far;
        let closed = Side::ALL.into_iter().filter(|&side| !cell.is_open(side));
        // These prefabs stand on the east side.
        let onto = |side: Side| side as usize + 3;
        match cell.structure {
            Structure::Ground => {}
            Structure::Underpass => {
                self.bend(road, cell, deck, 1, 0);
                self.bend(Prefab::Soffit, cell, deck, 1, 0);
                [Side::North, Side::South]
                    .into_iter()
                    .for_each(|side| self.bend(Prefab::Parapet, cell, deck, onto(side), 0));
                for x in [-1.0, 1.0] {
                    let height = deck.at(DVec2::X * x) - cell.decks[0].at(DVec2::X * x);
                    let wall = self.stand(
                        Prefab::Block,
                        cell,
                        DVec2::X * x * 9.6,
                        DVec2::X,
                        Vec3::new(0.6, height as f32 + 0.9, 9.0),
                        STONE,
                    );
                    wall.offset.y -= 2.0;
                }
            }
            Structure::Bridge => {
                if !is_far {
                    self.bend(Prefab::Soffit, cell, deck, turns, 0);
                    closed.for_each(|side| self.bend(Prefab::Parapet, cell, deck, onto(side), 0));
                }
                let along = Side::South.turned(turns).step().as_dvec2();
                let reach = self.city.half_lot(cell.place).dot(along.abs());
                for offset in if reach > 20.0 { vec![-0.42, 0.42] } else { vec![0.0] }
                    .into_iter()
                    .map(|share| along * reach * share)
                {
                    let ground = self.surveyor.ground(self.city.to_world(self.city.centre(cell.place) + offset)).height
                        as f32
                        - 8.0;
                    let pier = self.stand(Prefab::Block, cell, offset, along, Vec3::ONE, STONE);
                    pier.size = Vec3::new(1.0, (pier.offset.y - 1.0 - ground).max(0.1), 5.5);
                    pier.offset.y = ground;
                }
            }
            Structure::Tunnel => {
                if !is_far {
                    self.bend(Prefab::TunnelRoof, cell, deck, turns, INDOORS);
                    closed.for_each(|side| self.bend(Prefab::TunnelWall, cell, deck, onto(side), INDOORS));
                }
                for side in cell
                    .open_sides()
                    .filter(|side| self.city.cell(cell.place + side.step()).structure != Structure::Tunnel)
                {
                    let outward = side.step().as_dvec2();
                    self.stand(
                        Prefab::Portal,
                        cell,
                        outward * self.city.half_lot(cell.place),
                        outward.perp(),
                        Vec3::ONE,
                        STONE,
                    );
                }
            }
        }
    }

    fn furniture(&mut self, cell: &Cell, turns: usize, is_long: bool) {
        if matches!(cell.kind, CellKind::Cross | CellKind::Tee) {
            for side in cell.open_sides() {
                let outward = side.step().as_dvec2();
                self.stand(
                    Prefab::Signal,
                    cell,
                    outward * 9.3 - outward.perp() * 7.0,
                    outward.perp(),
                    Vec3::ONE,
                    STONE,
                );
            }
        }
        let along = Side::South.turned(turns).step().as_dvec2();
        let reach = self.city.half_lot(cell.place).dot(along.abs()) - 4.0;
        let spacing = f64::from(LAMP_SPACING);
        let spots = if is_long { (2.0 * reach / spacing) as i32 } else { -1 };
        let mut dice = self.city.dice(Salt::Plots, cell.place);
        for (spot, inward) in (-spots..=spots).flat_map(|spot| [(spot, along.perp()), (spot, -along.perp())]) {
            let beside =
                |kerb_distance: f64| along * f64::from(spot) * spacing / 2.0 - inward * (ASPHALT_HALF + kerb_distance);
            match (spot % 2, cell.variant, cell.structure) {
                (0, ..) => _ = self.stand(Prefab::Lamp, cell, beside(0.6), inward, Vec3::ONE, STONE),
                (_, 1, Structure::Ground) => {
                    let size = Vec3::splat(dice.between(0.75, 1.0) as f32);
                    let leaves = Color::hex(dice.pick(LEAVES));
                    self.stand(Prefab::Tree, cell, beside(1.4), inward, size, leaves);
                }
                (_, 2, Structure::Ground) if spot == 1 => {
                    _ = self.stand(Prefab::Shelter, cell, beside(2.6), inward, Vec3::ONE, STONE)
                }
                _ => {}
            }
        }
    }
}
