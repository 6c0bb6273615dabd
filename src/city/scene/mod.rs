//! Turns cells into instances of prefabs.

mod facade;
mod instances;
mod streets;
mod towns;

use glam::{DVec2, DVec3, IVec2, Vec3};

pub(crate) use self::{facade::Facade, instances::Instances};
use crate::{
    city::{
        Cell, City, KERB, Prefab,
        cell::{Deck, deck_point},
        earthworks::Surveyor,
        roads::turned,
    },
    recipe::Color,
    shaders::draw::city_bent::Bent,
    shaders::draw::city_rigid::Rigid,
    space::Bounds,
};

const STONE: Color = Color::hex(0x9a968e);
const LEAVES: &[u32] = &[0x3f6e2c, 0x4f7f30, 0x5d8a35, 0x376238, 0x74903a];

/// How much of a cell is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Refinement {
    /// Flat roads and bare buildings.
    Far,
    /// Kerbs, lamps, trees and roofs.
    Middle,
    /// Window frames.
    Near,
}

fn with_y(point: DVec2, y: f64) -> DVec3 {
    DVec3::new(point.x, y, point.y)
}

impl City {
    /// A box that holds everything on the `side` x `side` cells from `first`. It plans no road.
    pub(crate) fn bounds(&self, first: IVec2, side: i32) -> Bounds {
        let last = first + side - 1;
        // Crowns, eaves and portals hang over their lots.
        let margin = 4.0 + self.bend_reach();
        let min = self.centre(first) - self.half_lot(first) - margin;
        let max = self.centre(last) + self.half_lot(last) + margin;
        let [low, high] = self
            .land
            .as_ref()
            .map_or([-1.5, 0.0], |land| [land.value_bounds[0] * land.height - 20.0, land.road_heights()[1]]);
        Bounds {
            min: with_y(min, low),
            max: with_y(max, high + self.tallest((side == 1 && self.land.is_none()).then_some(first))),
        }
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
        let centre = self.city.centre(cell.place);
        let half = self.city.half_lot(cell.place);
        let anchor = self.city.to_world(centre).floor();
        let [point_0, point_1, point_2, point_3, point_4, point_5, point_6, point_7, point_8] =
            std::array::from_fn(|i| {
                let within = turned(deck_point(i).as_vec2(), turns).as_dvec2();
                with_y(self.city.to_world(centre + within * half) - anchor, deck.at(within)).as_vec3()
            });
        let anchor = anchor.as_ivec2();
        let half_length = half[(turns + 1) % 2] as f32;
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
        let city = self.city;
        let grid = self.city.centre(cell.place) + offset;
        let at = city.to_world(grid);
        let y = cell.decks[0].at(offset / city.half_lot(cell.place));
        self.out.add(prefab, with_y(at, y + KERB), (city.to_world(grid + facing) - at).normalize(), size, color)
    }
}
