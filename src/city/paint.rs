//! The city seen from above, for maps.

use std::{collections::HashMap, rc::Rc};

use glam::{DVec2, IVec2};

use super::{ASPHALT_HALF, Building, Cell, City, Structure, bend::Knots, cell::Town};
use crate::recipe::Color;

/// A row of a large map crosses no more lots than this.
const REMEMBERED_LOTS: usize = 1 << 15;

type Lot = (Cell, Vec<Building>);

/// Colours points of the map, quickly for one after another nearby.
pub(super) struct LotPainter<'a> {
    city: &'a City,
    lots: HashMap<IVec2, Rc<Lot>>,
    last: Option<Rc<Lot>>,
    knots: Knots,
}

impl<'a> LotPainter<'a> {
    pub fn new(city: &'a City) -> Self {
        Self { city, lots: HashMap::new(), last: None, knots: Knots::default() }
    }

    /// The colour at a point, and how much of the ground it hides.
    pub fn color(&mut self, point: DVec2) -> Option<(Color, f32)> {
        let city = self.city;
        let grid = self.city.to_grid_near(point, &mut self.knots);
        if self.lots.len() > REMEMBERED_LOTS {
            self.lots.clear();
        }
        let place = city.lot_of(grid);
        self.last.take_if(|lot| lot.0.place != place);
        let find =
            || self.lots.entry(place).or_insert_with(|| Rc::new((city.cell(place), city.buildings(place)))).clone();
        let (cell, buildings) = &**self.last.get_or_insert_with(find);
        if let Some(town) = cell.town() {
            let roof = buildings
                .iter()
                .find(|building| building.local(point).abs().cmple(building.half).all())
                .map(|building| building.color);
            let ground = city
                .land
                .is_none()
                .then(|| Color::hex(if matches!(town, Town::Houses | Town::Park) { 0x6f9c4a } else { 0xb9b5ab }));
            return roof.or(ground).map(|color| (color, 1.0));
        }
        let offset = grid - city.centre(place);
        let is_asphalt = cell.distance_from_centre_line(offset) < ASPHALT_HALF;
        Some(match cell.structure {
            Structure::Tunnel => (
                Color::hex(0x2a2b2f),
                if is_asphalt && (offset.x + offset.y).rem_euclid(10.0) < 6.0 { 0.55 } else { 0.0 },
            ),
            Structure::Underpass if offset.y.abs() >= ASPHALT_HALF => (Color::hex(0xf2eee2), 1.0),
            _ if is_asphalt => (Color::hex(0x3f4045), 1.0),
            Structure::Bridge => (Color::hex(0xf2eee2), 1.0),
            _ => (Color::hex(0xa8a49b), 1.0),
        })
    }
}
