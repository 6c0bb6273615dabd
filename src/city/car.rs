//! A car: a bicycle model on a fixed time step, which buildings, walls and water stop.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::{Building, CellKind, City, ROAD_HALF, Side, Structure, earthworks::Surveyor};
use crate::space::{Camera, WORLD_EDGE};

const WHEELBASE: f64 = 2.65;
/// The car is two circles this wide, one over each axle. A step at top speed is far shorter.
const RADIUS: f64 = 1.0;
const ENGINE: f64 = 9.0;
const BRAKES: f64 = 20.0;
const REVERSE_SPEED: f64 = 9.0;
/// The most sideways acceleration, and the tightest turn, as one over its radius.
const GRIP: f64 = 17.0;
const FULL_LOCK: f64 = 0.22;
/// The highest ledge that it climbs.
const LEDGE: f64 = 1.3;
/// How far parapets and tunnel walls are from the middle of the road.
const WALL: f64 = ROAD_HALF - 1.4;

/// What the driver does. Each runs from -1 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// Forward; or, below 0, brake and then reverse.
    pub throttle: f64,
    /// To the right.
    pub steering: f64,
}

/// A car in a city.
#[derive(Clone, Debug, PartialEq)]
pub struct Car {
    /// The ground under its middle.
    pub position: DVec3,
    /// Degrees from north towards east.
    pub heading: f64,
    /// Metres a second, below 0 in reverse.
    pub speed: f64,
    /// How many times it has hit something.
    pub collisions: u64,
    /// How far its nose and its right side rise, per metre.
    pub(super) tilt: [f64; 2],
    /// The heading and height that the camera trails.
    trail: [f64; 2],
    unspent_seconds: f64,
    /// The lot that it is in, and the buildings on and around that.
    nearby: Option<(IVec2, Vec<Building>)>,
}

impl Car {
    /// The seconds in one step.
    pub const STEP: f64 = 1.0 / 120.0;
    /// In metres a second.
    pub const TOP_SPEED: f64 = 45.0;

    /// A car at rest in the right-hand lane of a street near `point`, in the open if there is such a street.
    pub fn near(city: &City, point: DVec2) -> Self {
        let from = city.lot_at(point);
        let mut places: Vec<IVec2> = (0..41 * 41)
            .map(|i| IVec2::new(i % 41 - 20, i / 41 - 20))
            .filter(|step| (from + *step).element_sum() & 1 == 1)
            .collect();
        places.sort_by_key(|step| step.length_squared());
        let streets = places.iter().map(|&step| city.cell(from + step)).filter(|cell| cell.kind == CellKind::Street);
        let street = streets
            .clone()
            .find(|cell| cell.structure == Structure::Ground)
            .or(streets.clone().next())
            .expect("no point is 20 cells from a road");
        let ahead = street.open_sides().next().unwrap_or(Side::North).step().as_dvec2();
        let grid = city.centre(street.place) + ahead.perp() * super::autopilot::LANE;
        let at = city.to_world(grid);
        let to = city.to_world(grid + ahead) - city.to_world(grid);
        Self::at(city, at, to.x.atan2(-to.y).to_degrees())
    }

    /// A car at rest at `point`, on the road if there is one there.
    pub fn at(city: &City, point: DVec2, heading: f64) -> Self {
        let y =
            city.road_height(point, Camera::MAX_ALTITUDE).unwrap_or_else(|| Surveyor::new(city).ground(point).height);
        let position = DVec3::new(point.x, y, point.y);
        Self {
            position,
            heading,
            speed: 0.0,
            collisions: 0,
            tilt: [0.0; 2],
            trail: [heading, y],
            unspent_seconds: 0.0,
            nearby: None,
        }
    }

    /// The unit direction that it faces on the map.
    pub fn forward(&self) -> DVec2 {
        direction(self.heading)
    }

    /// Runs as many whole steps as `seconds` holds, and keeps the rest for next time.
    pub fn drive(&mut self, city: &City, seconds: f64, mut driver: impl FnMut(&Self) -> Controls) {
        self.unspent_seconds += seconds;
        while self.unspent_seconds >= Self::STEP {
            self.unspent_seconds -= Self::STEP;
            self.step(city, driver(self));
        }
    }

    /// The steering that makes a turn of this curvature at the present speed.
    pub(super) fn steering_for(&self, curvature: f64) -> f64 {
        curvature / FULL_LOCK.min(GRIP / (self.speed * self.speed))
    }

    fn step(&mut self, city: &City, controls: Controls) {
        let throttle = controls.throttle.clamp(-1.0, 1.0);
        let push = throttle * if throttle * self.speed < 0.0 { BRAKES } else { ENGINE };
        let drag = (0.7 + self.speed.abs() * 0.12).min(self.speed.abs() / Self::STEP) * self.speed.signum();
        self.speed = (self.speed + (push - drag) * Self::STEP).clamp(-REVERSE_SPEED, Self::TOP_SPEED);
        let distance = self.speed * Self::STEP;
        let heading =
            self.heading + (controls.steering.clamp(-1.0, 1.0) / self.steering_for(1.0) * distance).to_degrees();
        let point = self.position.xz() + direction(heading) * distance;
        let y = surface(city, point, self.position.y);
        if y > self.position.y + LEDGE || self.is_blocked(city, point, heading, y) {
            self.collisions += 1;
            self.speed *= -0.25;
        } else {
            self.position = DVec3::new(point.x, y, point.y);
            self.heading = heading;
            let slope = |toward: DVec2| {
                ((surface(city, point + toward, y) - y).clamp(-0.45, 0.45)
                    - (surface(city, point - toward, y) - y).clamp(-0.45, 0.45))
                    / 2.0
            };
            self.tilt = [slope(self.forward()), slope(self.forward().perp())];
        }
        self.trail[0] += (self.heading - self.trail[0]) * 4.0 * Self::STEP;
        self.trail[1] += (self.position.y - self.trail[1]) * 9.0 * Self::STEP;
    }

    fn is_blocked(&mut self, city: &City, point: DVec2, heading: f64, y: f64) -> bool {
        let lot = city.lot_at(point);
        self.nearby.take_if(|(known, _)| *known != lot);
        let (_, buildings) = self.nearby.get_or_insert_with(|| {
            (lot, (0..9).flat_map(|i| city.buildings(lot + IVec2::new(i % 3 - 1, i / 3 - 1))).collect())
        });
        let axles = [-0.5, 0.5].map(|share| point + direction(heading) * WHEELBASE * share);
        let hits = |building: &Building| {
            y > building.foot - 2.0
                && axles
                    .iter()
                    .any(|&axle| (building.local(axle).abs() - building.half).max(DVec2::ZERO).length() < RADIUS)
        };

        let cell = city.cell(lot);
        let offset = city.to_grid(point) - city.centre(lot);
        let is_on_deck = city.road_height(point, y) == Some(y);
        let is_upper = (y - cell.decks[1].at(DVec2::ZERO)).abs() < (y - cell.decks[0].at(DVec2::ZERO)).abs();
        let is_walled = |side: Side| {
            if cell.structure == Structure::Underpass {
                side as usize % 2 != usize::from(is_upper)
            } else {
                !cell.is_open(side)
            }
        };
        let scrapes = cell.structure != Structure::Ground
            && is_on_deck
            && Side::ALL.into_iter().any(|side| is_walled(side) && offset.dot(side.step().as_dvec2()) > WALL - RADIUS);
        let drowns = city.land.as_ref().is_some_and(|land| y < land.water);
        buildings.iter().any(hits) || scrapes || drowns || point.abs().max_element() > WORLD_EDGE - 100.0
    }

    /// A camera that follows from behind, low enough for tunnels.
    pub fn chase_camera(&self, fov: f64) -> Camera {
        let behind = direction(self.trail[0]) * -8.5 * (60.0 / fov).clamp(1.0, 1.5);
        let position = DVec3::new(
            self.position.x + behind.x,
            self.trail[1] + 3.3 - self.tilt[0] * 5.0,
            self.position.z + behind.y,
        );
        Camera::looking_at(position, self.position.with_y(self.trail[1] + 2.4), fov)
    }
}

fn direction(heading: f64) -> DVec2 {
    DVec2::new(heading.to_radians().sin(), -heading.to_radians().cos())
}

/// The road or the ground at a point, whichever is nearer to the height `near`.
fn surface(city: &City, point: DVec2, near: f64) -> f64 {
    match city.road_height(point, near) {
        Some(deck) if (deck - near).abs() < LEDGE => deck,
        deck => {
            let ground = Surveyor::new(city).ground(point).height;
            deck.filter(|deck| (deck - near).abs() < (ground - near).abs()).unwrap_or(ground)
        }
    }
}
