//! Turns cells into instances of prefabs.

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{
    ASPHALT_HALF, Building, Car, Cell, CellKind, City, Dice, KERB, Prefab, Salt, Side, Structure, Surveyor,
    deck::{Deck, deck_point},
    parabola,
    plan::{COUNTRY_ROAD, Town},
    prefabs::Glazing,
    roads::turned,
};
use crate::{
    recipe::Color,
    shaders::{
        draw::{
            city_bent::{BUS_LANES, Bent, CROSSWALK_AFTER, CROSSWALK_BEFORE, INDOORS, LAMP_SPACING, STREET_LAMPS},
            city_rigid::Rigid,
        },
        shared::city::{BAY, MAX_BAYS, STOREY},
    },
    space::Bounds,
};

const STONE: Color = Color::hex(0x9a968e);
const LEAVES: &[u32] = &[0x3f6e2c, 0x4f7f30, 0x5d8a35, 0x376238, 0x74903a];
const ROOF_TILES: &[u32] = &[0xa2513a, 0x8a4634, 0x5b5f66, 0x6d5446, 0xb46a48];

/// How much of a cell is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Refinement {
    /// Flat roads and bare buildings.
    Far,
    /// Kerbs, lamps, trees and roofs.
    Middle,
    /// Glass as geometry, for files.
    Exported,
    /// Window frames.
    Near,
}

/// Prefabs in their places.
#[derive(Default)]
pub(crate) struct Instances {
    pub rigid: Vec<(Prefab, Rigid)>,
    pub bent: Vec<(Prefab, Bent)>,
}

fn with_y(point: DVec2, y: f64) -> DVec3 {
    DVec3::new(point.x, y, point.y)
}

impl Instances {
    fn add(&mut self, prefab: Prefab, at: DVec3, axis: DVec2, size: Vec3, color: Color) -> &mut Rigid {
        let (anchor, [r, g, b]) = (at.xz().floor(), color.0);
        let offset = (at - with_y(anchor, 0.0)).as_vec3();
        &mut self
            .rigid
            .push_mut((
                prefab,
                Rigid {
                    anchor: anchor.as_ivec2(),
                    axis: axis.as_vec2(),
                    offset,
                    tint: u32::from_le_bytes([r, g, b, 0]),
                    size,
                    shape: 0,
                },
            ))
            .1
    }

    pub fn of_car(car: &Car) -> Self {
        let mut instances = Self::default();
        let [pitch, roll] = car.tilt.map(|slope| (slope * 256.0).round() as i8 as u8);
        instances.add(Prefab::Car, car.position, car.forward(), Vec3::ONE, Color::hex(0xd4382c)).shape =
            u32::from_le_bytes([0, 0, pitch, roll]);
        instances
    }

    /// Where a rigid prefab's vertex and its normal go, as `city_rigid.wgsl` puts them.
    pub fn place_rigid(instance: &Rigid, place: Vec3, normal: Vec3) -> (DVec3, Vec3) {
        let turn = |v: Vec3| instance.axis.rotate(v.xz()).extend(v.y).xzy();
        (
            with_y(instance.anchor.as_dvec2(), 0.0) + (instance.offset + turn(place * instance.size)).as_dvec3(),
            turn(normal / instance.size).normalize(),
        )
    }

    /// The same for a bent prefab, as `city_bent.wgsl` puts them.
    pub fn place_bent(lot: &Bent, place: Vec3, normal: Vec3) -> (DVec3, Vec3) {
        let points = [
            lot.point_0,
            lot.point_1,
            lot.point_2,
            lot.point_3,
            lot.point_4,
            lot.point_5,
            lot.point_6,
            lot.point_7,
            lot.point_8,
        ];
        let [x, z] = [place.x, place.z].map(|t| parabola(t.into()));
        let offset: DVec3 = (0..9).map(|i| points[i].as_dvec3() * x[i % 3] * z[i / 3]).sum();
        let normal = (points[5] - points[3]).normalize() * normal.x
            + Vec3::Y * normal.y
            + (points[7] - points[1]).normalize() * normal.z;
        (with_y(lot.anchor.as_dvec2(), place.y.into()) + offset, normal.normalize())
    }
}

impl City {
    /// A box that holds everything on the `side` x `side` cells from `first`.
    pub(crate) fn bounds(&self, first: IVec2, side: i32) -> Bounds {
        let last = first + side - 1;
        // Crowns, eaves and portals hang over their lots.
        let margin = 4.0 + self.bend_reach();
        let (min, max) =
            (self.centre(first) - self.half_lot(first) - margin, self.centre(last) + self.half_lot(last) + margin);
        let [low, high] = self
            .land
            .as_ref()
            .map_or([-1.5, 0.0], |land| [land.field.value_bounds[0] * land.height - 20.0, land.road_heights()[1]]);
        Bounds { min: with_y(min, low), max: with_y(max, high + self.tallest((side == 1).then_some(first))) }
    }

    pub(crate) fn instances(&self, places: impl Iterator<Item = IVec2>, refinement: Refinement) -> Instances {
        let mut builder = Builder { city: self, surveyor: Surveyor::new(self), refinement, out: Instances::default() };
        for cell in places.map(|place| self.cell(place)) {
            match cell.town() {
                Some(town) => builder.town(&cell, town),
                None => builder.road(&cell),
            }
        }
        builder.out
    }
}

struct Builder<'a> {
    city: &'a City,
    surveyor: Surveyor<'a>,
    refinement: Refinement,
    out: Instances,
}

impl Builder<'_> {
    /// Stretches a prefab over a cell's lot, turned clockwise.
    fn bend(&mut self, prefab: Prefab, cell: &Cell, deck: &Deck, turns: usize, marks: u32) {
        let (centre, half) = (self.city.centre(cell.place), self.city.half_lot(cell.place));
        let anchor = self.city.to_world(centre).floor();
        let [point_0, point_1, point_2, point_3, point_4, point_5, point_6, point_7, point_8] =
            std::array::from_fn(|i| {
                let within = turned(deck_point(i).as_vec2(), turns).as_dvec2();
                with_y(self.city.to_world(centre + within * half) - anchor, deck.at(within)).as_vec3()
            });
        let (anchor, half_length) = (anchor.as_ivec2(), half[(turns + 1) % 2] as f32);
        self.out.bent.push((
            prefab,
            Bent {
                anchor,
                half_length,
                marks,
                point_0,
                point_1,
                point_2,
                point_3,
                point_4,
                point_5,
                point_6,
                point_7,
                point_8,
            },
        ));
    }

    /// Stands a prefab on a road's deck, `offset` metres from the cell's centre, with its x towards `facing`.
    fn stand(
        &mut self,
        prefab: Prefab,
        cell: &Cell,
        offset: DVec2,
        facing: DVec2,
        size: Vec3,
        color: Color,
    ) -> &mut Rigid {
        let (city, grid) = (self.city, self.city.centre(cell.place) + offset);
        let (at, y) = (city.to_world(grid), cell.decks[0].at(offset / city.half_lot(cell.place)));
        self.out.add(prefab, with_y(at, y + KERB), (city.to_world(grid + facing) - at).normalize(), size, color)
    }

    fn road(&mut self, cell: &Cell) {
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
        let (is_far, is_tunnel) = (self.refinement == Refinement::Far, cell.structure == Structure::Tunnel);
        let is_long = cell.place & 1 != IVec2::ONE;
        let is_furnished = cell.variant != COUNTRY_ROAD && !is_tunnel && cell.structure != Structure::Underpass;
        let crosswalk = |side: Side, mark: u32| {
            let next = self.city.cell(cell.place + side.turned(turns).step());
            mark * u32::from(
                is_long
                    && is_furnished
                    && matches!(next.kind, CellKind::Cross | CellKind::Tee)
                    && next.structure != Structure::Underpass,
            )
        };
        let marks = crosswalk(Side::North, CROSSWALK_BEFORE)
            | crosswalk(Side::South, CROSSWALK_AFTER)
            | (BUS_LANES * u32::from(is_long && cell.variant == 2))
            | (STREET_LAMPS * u32::from(is_furnished))
            | (INDOORS * u32::from(is_tunnel));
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
        let (deck, is_far) = (&cell.decks[1], self.refinement == Refinement::Far);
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
                    let ground =
                        self.surveyor.ground(self.city.to_world(self.city.centre(cell.place) + offset)) as f32 - 8.0;
                    let pier = self.stand(Prefab::Block, cell, offset, along, Vec3::ONE, STONE);
                    (pier.size, pier.offset.y) = (Vec3::new(1.0, (pier.offset.y - 1.0 - ground).max(0.1), 5.5), ground);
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
        let (reach, spacing) = (self.city.half_lot(cell.place).dot(along.abs()) - 4.0, f64::from(LAMP_SPACING));
        let spots = if is_long { (2.0 * reach / spacing) as i32 } else { -1 };
        let mut dice = self.city.dice(Salt::Plots, cell.place);
        for (spot, inward) in (-spots..=spots).flat_map(|spot| [(spot, along.perp()), (spot, -along.perp())]) {
            let beside =
                |kerb_distance: f64| along * f64::from(spot) * spacing / 2.0 - inward * (ASPHALT_HALF + kerb_distance);
            match (spot % 2, cell.variant, cell.structure) {
                (0, ..) => _ = self.stand(Prefab::Lamp, cell, beside(0.6), inward, Vec3::ONE, STONE),
                (_, 1, Structure::Ground) => {
                    let (size, leaves) = (Vec3::splat(dice.between(0.75, 1.0) as f32), Color::hex(dice.pick(LEAVES)));
                    self.stand(Prefab::Tree, cell, beside(1.4), inward, size, leaves);
                }
                (_, 2, Structure::Ground) if spot == 1 => {
                    _ = self.stand(Prefab::Shelter, cell, beside(2.6), inward, Vec3::ONE, STONE)
                }
                _ => {}
            }
        }
    }

    fn town(&mut self, cell: &Cell, town: Town) {
        if self.city.land.is_none() {
            self.bend(
                if matches!(town, Town::Houses | Town::Park) { Prefab::Lawn } else { Prefab::Plaza },
                cell,
                &Deck::default(),
                0,
                0,
            );
        }
        let plots = self.city.plots(cell, &mut self.surveyor);
        plots.buildings.iter().for_each(|building| self.building(building));
        let is_far = self.refinement == Refinement::Far;
        let mut dice = self.city.dice(Salt::Palette, cell.place);
        for (i, grid) in plots.trees.into_iter().enumerate() {
            let (size, leaves, turn) = (
                dice.between(0.8, 1.35) as f32,
                Color::hex(dice.pick(LEAVES)),
                DVec2::new(dice.between(-1.0, 1.0), 0.5).normalize(),
            );
            if is_far && (town != Town::Park || i % 2 == 1) {
                continue;
            }
            let at = self.city.to_world(grid);
            let ground = self.surveyor.ground(at);
            if self.city.land.as_ref().is_none_or(|land| !land.is_wet(ground)) {
                self.out.add(
                    if is_far { Prefab::FarTree } else { Prefab::Tree },
                    with_y(at, ground),
                    turn,
                    Vec3::splat(size),
                    leaves,
                );
            }
        }
    }

    fn building(&mut self, building: &Building) {
        let Building { centre, axis, foot, floor, top, color, town, .. } = *building;
        let mut dice = Dice(building.seed);
        let size = |half: DVec2, height: f64| Vec3::new(half.x as f32, height as f32, half.y as f32);
        let glazing = dice.pick(match town {
            Town::Towers => &[Glazing::Curtain, Glazing::Curtain, Glazing::Ribbon, Glazing::Punched],
            Town::MidRises => &[Glazing::Punched, Glazing::Punched, Glazing::Ribbon][..],
            _ => &[Glazing::Punched],
        });
        if self.city.land.is_some() {
            self.out.add(Prefab::Block, with_y(centre, foot), axis, size(building.half + 0.2, floor - foot), STONE);
        }
        let storeys = ((top - floor) / f64::from(STOREY)).round();
        // A tall tower may step back, once or twice.
        let steps: &[f64] =
            if storeys > 14.0 { dice.pick(&[&[1.0][..], &[0.22, 1.0], &[0.7, 1.0], &[0.5, 0.8, 1.0]]) } else { &[1.0] };
        let (mut half, mut below) = (building.half / 0.8, 0.0);
        let rooms = (dice.roll() * 256.0) as u32;
        for share in steps {
            half *= 0.8;
            let (y, count) = (floor + below * f64::from(STOREY), (storeys * share).round() - below);
            let walls =
                self.out.add(Prefab::Storeys, with_y(centre, y), axis, size(half, count * f64::from(STOREY)), color);
            (walls.shape, walls.tint) = (u16::from_le_bytes(glazing.shares()).into(), walls.tint | rooms << 24);
            self.windows(building, half, y, count as u32, glazing);
            below += count;
            if self.refinement > Refinement::Far && town != Town::Houses {
                self.out.add(
                    Prefab::Cornice,
                    with_y(centre, floor + below * f64::from(STOREY) - 0.15),
                    axis,
                    size(half + 0.25, 0.95),
                    color,
                );
            }
        }
        let (roof, turn, roll) = (with_y(centre, top), dice.pick(&[axis, axis.perp(), -axis]), dice.roll());
        if town == Town::Houses {
            let (ridge, half) = if half.x < half.y { (axis, half) } else { (axis.perp(), DVec2::new(half.y, half.x)) };
            self.out.add(
                Prefab::Gable,
                roof,
                ridge,
                size(half + 0.45, half.x * 0.65),
                Color::hex(dice.pick(ROOF_TILES)),
            );
        } else if storeys > 28.0 && roll < 0.5 {
            self.out.add(Prefab::Mast, roof, axis, Vec3::ONE, color);
        } else if self.refinement > Refinement::Far && half.min_element() > 4.5 {
            self.out.add(
                Prefab::RoofGear,
                roof,
                turn,
                Vec3::splat((half.min_element() / 8.0).clamp(0.8, 1.6) as f32),
                color,
            );
        }
    }

    fn windows(&mut self, building: &Building, half: DVec2, floor: f64, storeys: u32, glazing: Glazing) {
        let prefab = match self.refinement {
            Refinement::Near => Prefab::Frames,
            Refinement::Exported => Prefab::Panes,
            _ => return,
        };
        for turns in 0..4 {
            let axis = building.axis.rotate(turned(Vec2::X, turns).as_dvec2());
            let (width, depth) = (half[turns % 2] as f32, half[(turns + 1) % 2]);
            let bays = (width * 2.0 / BAY + 0.5).floor().clamp(1.0, MAX_BAYS as f32) as u8;
            for storey in 0..storeys {
                let at = with_y(building.centre + axis.perp() * depth, floor + f64::from(storey as f32 * STOREY));
                self.out.add(prefab(glazing, bays), at, axis, Vec3::new(width, STOREY, 1.0), building.color);
            }
        }
    }
}
