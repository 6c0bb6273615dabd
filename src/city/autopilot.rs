//! A driver that keeps to the right-hand lane and picks its turns at random.

use std::collections::VecDeque;

use glam::{DVec2, IVec2, Vec3Swizzles};

use super::{Car, CellKind, City, Controls, Dice, ROAD_HALF, Side, Structure};

/// How far right of the middle of the road it drives.
pub(super) const LANE: f64 = 1.6;
/// Metres a second.
const CRUISING: f64 = 19.0;
const CORNERING: f64 = 8.5;
/// The braking that it plans for, in metres a second each second.
const BRAKING: f64 = 6.0;
/// Waypoints lie about this far apart, and it knows this many.
const STRIDE: f64 = 2.0;
const HORIZON: usize = 24;

/// Drives a [`Car`] along the roads for ever.
#[derive(Clone, Debug)]
pub struct Autopilot {
    /// Points of the lane ahead, each with the speed to pass it at.
    path: VecDeque<(DVec2, f64)>,
    /// The cell that the path has reached, and the side that it leaves by.
    end: (IVec2, Side),
    dice: Dice,
}

impl Autopilot {
    /// Takes over a car. One that is not on a street, heading along it, is first put on the nearest.
    pub fn new(city: &City, car: &mut Car, seed: u64) -> Self {
        let leaving = |car: &Car| {
            let grid = city.to_grid(car.position.xz());
            let cell = city.cell(city.lot_at(car.position.xz()));
            let is_on_street =
                cell.kind == CellKind::Street && cell.distance_from_centre_line(grid - city.centre(cell.place)) < 5.0;
            cell.open_sides()
                .find(|side| is_on_street && side.step().as_dvec2().dot(car.forward()) > 0.8)
                .map(|side| (cell.place, side))
        };
        if leaving(car).is_none() || car.speed > CRUISING {
            *car = Car::near(city, car.position.xz());
        }
        let (place, side) = leaving(car).unwrap_or((city.lot_at(car.position.xz()), Side::North));
        let mut pilot = Self { path: VecDeque::new(), end: (place - side.step(), side), dice: Dice(seed) };
        pilot.extend(city);
        pilot.path.retain(|(point, _)| (*point - car.position.xz()).dot(car.forward()) > 0.0);
        pilot
    }

    /// What to do in the car's next step.
    pub fn controls(&mut self, city: &City, car: &Car) -> Controls {
        let here = car.position.xz();
        let look_ahead = 3.5 + car.speed * 0.22;
        while self.path.pop_front_if(|(point, _)| point.distance(here) < look_ahead).is_some() {}
        while self.path.len() < HORIZON {
            self.extend(city);
        }
        // Pure pursuit: the circle that reaches the first point beyond the look-ahead.
        let to = self.path[0].0 - here;
        let allowed =
            |(i, (_, speed)): (usize, &(DVec2, f64))| (speed * speed + 2.0 * BRAKING * STRIDE * i as f64).sqrt();
        let wanted = self.path.iter().enumerate().map(allowed).fold(CRUISING, f64::min);
        Controls {
            throttle: (wanted - car.speed) * 0.8,
            steering: car.steering_for(2.0 * car.forward().perp_dot(to) / to.length_squared()),
        }
    }

    /// Adds the lane through the next cell.
    fn extend(&mut self, city: &City) {
        let (from, heading) = self.end;
        let cell = city.cell(from + heading.step());
        let ways = [heading, heading, heading.turned(1), heading.turned(3)];
        let ways: Vec<Side> = ways
            .into_iter()
            .filter(|&way| cell.is_open(way) && (way == heading || cell.structure != Structure::Underpass))
            .collect();
        let way = self.dice.pick(&ways);
        let centre = city.centre(cell.place);
        let [inward, outward] = [heading, way].map(|side| side.step().as_dvec2());
        let reach = city.half_lot(cell.place).dot(inward.abs());
        let count = (2.0 * reach / STRIDE) as u32;
        for t in (1..=count).map(|i| f64::from(i) / f64::from(count)) {
            let (offset, speed) = if way == heading {
                (inward * reach * (2.0 * t - 1.0) + inward.perp() * LANE, CRUISING)
            } else {
                let (sin, cos) = (t * std::f64::consts::FRAC_PI_2).sin_cos();
                (
                    (outward - inward) * ROAD_HALF
                        + (inward * sin - outward * cos) * (ROAD_HALF - LANE * inward.perp_dot(outward)),
                    CORNERING,
                )
            };
            self.path.push_back((city.to_world(centre + offset), speed));
        }
        self.end = (cell.place, way);
    }
}
