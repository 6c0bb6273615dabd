//! Flying, walking and driving, and the choice between those and orbiting.

#[cfg(test)]
mod tests;

use std::f64::consts::TAU;

use farland::{
    Camera, Style, WORLD_EDGE, World,
    city::{Autopilot, Car, Controls},
    glam::{DVec2, DVec3, Vec3Swizzles},
};

use super::{
    input::Intent,
    orbit::{Orbit, Picture},
};

pub const SPEEDS: std::ops::RangeInclusive<f64> = 1.0..=20_000.0;
const DEGREES_PER_PIXEL: f64 = 0.13;
const ARROW_DEGREES_PER_SECOND: f64 = 70.0;

const FLYING_CLEARANCE: f64 = 0.5;
const TUNNEL_HEADROOM: f64 = 5.5;

/// How far under the surface a swimmer's feet are.
const SWIMMING_DEPTH: f64 = 1.15;
const EYE_HEIGHT: f64 = 1.7;
const WALKING: f64 = 4.5;
const GRAVITY: f64 = 22.0;
const JUMP: f64 = 7.5;
/// A walker climbs one block, or ground that rises this much per metre.
const STEP_UP: f64 = 1.05;
const STEEPEST: f64 = 1.6;
const SHOULDERS: f64 = 0.3;
const WALK_STEP: f64 = 1.0 / 120.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Fly,
    Walk,
    Drive,
    Orbit,
}

impl Mode {
    pub fn name(self) -> &'static str {
        ["fly", "walk", "drive", "orbit"][self as usize]
    }
}

pub struct Motion {
    pub camera: Camera,
    pub mode: Mode,
    /// Of flying, in metres a second.
    pub speed: f64,
    pub car: Option<Car>,
    pub autopilot: Option<Autopilot>,
    /// Only in that mode.
    pub orbit: Option<Orbit>,
    pub picture: Picture,
    feet: f64,
    climb: f64,
}

impl Motion {
    pub fn new(camera: Camera, world: &World) -> Self {
        let speed =
            world.recipe().terrain.size.map_or(60.0, |size| (f64::from(size[0].max(size[1])) / 8.0).clamp(10.0, 300.0));
        Self {
            camera,
            mode: Mode::Fly,
            speed,
            car: None,
            autopilot: None,
            orbit: None,
            picture: Picture::default(),
            feet: 0.0,
            climb: 0.0,
        }
    }

    pub fn set_mode(&mut self, mode: Mode, world: &World, style: Style) {
        let here = self.camera.position;
        match (mode, world.city()) {
            (Mode::Drive, None) => return,
            (Mode::Drive, Some(city))
                if self.car.as_ref().is_none_or(|car| car.position.xz().distance(here.xz()) > 60.0) =>
            {
                self.car = Some(Car::near(city, here.xz()));
                self.autopilot = None;
            }
            (Mode::Walk, _) => {
                let Some(mut at) = nearest_land(world, style, here) else { return };
                if let Some(city) = world.city().filter(|_| is_indoors(world, at)) {
                    at = Car::near(city, at).position.xz();
                }
                self.feet = floor(world, style, at, here.y).unwrap_or(here.y);
                self.climb = 0.0;
                self.camera.position = DVec3::new(at.x, self.feet + EYE_HEIGHT, at.y);
            }
            (Mode::Orbit, _) if self.orbit.is_none() => {
                self.orbit = Some(Orbit::new(&self.camera, self.picture, world, style))
            }
            _ => {}
        }
        self.orbit.take_if(|_| mode != Mode::Orbit);
        self.mode = mode;
    }

    /// Where the user is: the point that is orbited, or the camera.
    pub fn focus(&self) -> DVec2 {
        self.orbit.map_or(self.camera.position, |orbit| orbit.pivot).xz()
    }

    pub fn frame_world(&mut self, world: &World, style: Style) {
        self.orbit = Some(Orbit::framing(self.focus(), &self.camera, self.picture, world, style));
        self.mode = Mode::Orbit;
    }

    pub fn toggle_autopilot(&mut self, world: &World, style: Style) {
        self.set_mode(Mode::Drive, world, style);
        if let (Some(city), Some(car), None) = (world.city(), &mut self.car, self.autopilot.take()) {
            self.autopilot = Some(Autopilot::new(city, car, 1));
        }
    }

    /// Puts the car back on a road and the camera above the ground, after the world has changed under them.
    pub fn resettle(&mut self, world: &World, style: Style) {
        self.car = world.city().zip(self.car.as_ref()).map(|(city, car)| Car::near(city, car.position.xz()));
        self.autopilot = None;
        let position = &mut self.camera.position;
        if let Some(ground) = world.ground_at(position.x, position.z, style) {
            position.y = position.y.max(ground + 8.0);
        }
        let mode = std::mem::replace(&mut self.mode, Mode::Fly);
        self.set_mode(mode, world, style);
    }

    pub fn advance(&mut self, world: &World, style: Style, intent: Intent, seconds: f64) {
        if let (Mode::Drive, Some(city), Some(car)) = (self.mode, world.city(), &mut self.car) {
            let keys = (intent.walk + intent.arrows).clamp(DVec2::NEG_ONE, DVec2::ONE);
            self.autopilot.take_if(|_| keys != DVec2::ZERO);
            let by_hand = Controls { throttle: keys.y, steering: keys.x };
            car.drive(city, seconds, |car| self.autopilot.as_mut().map_or(by_hand, |pilot| pilot.controls(city, car)));
            self.camera = car.chase_camera(self.camera.fov);
        } else if let Some(orbit) = &mut self.orbit {
            orbit.advance(&mut self.camera, self.picture, world, style, intent, seconds);
        } else {
            let turn = intent.look * DVec2::new(1.0, -1.0) * DEGREES_PER_PIXEL
                + intent.arrows * ARROW_DEGREES_PER_SECOND * seconds;
            self.camera.yaw = (self.camera.yaw + turn.x).rem_euclid(360.0);
            self.camera.pitch = (self.camera.pitch + turn.y).clamp(-90.0, 90.0);
            self.speed = (self.speed * 1.25_f64.powf(intent.wheel)).clamp(*SPEEDS.start(), *SPEEDS.end());
            if self.mode == Mode::Walk {
                let steps = (seconds / WALK_STEP).ceil();
                (0..steps as u32).for_each(|_| self.walk(world, style, intent, seconds / steps));
            } else {
                let [right, _, ahead] = self.camera.axes();
                let direction =
                    (right * intent.walk.x + ahead * intent.walk.y + DVec3::Y * intent.rise).normalize_or_zero();
                self.camera.position += direction * self.speed * if intent.hurry { 5.0 } else { 1.0 } * seconds;
                self.camera.position.y = self.camera.position.y.max(lowest_flight(world, style, self.camera.position));
            }
        }
        let edge = DVec3::new(WORLD_EDGE, Camera::MAX_ALTITUDE, WORLD_EDGE);
        self.camera.position = self.camera.position.clamp(-edge, edge);
    }

    fn walk(&mut self, world: &World, style: Style, intent: Intent, seconds: f64) {
        let [right, _, ahead] = Camera { pitch: 0.0, ..self.camera }.axes().map(|axis| axis.xz());
        let stride = (right * intent.walk.x + ahead * intent.walk.y).normalize_or_zero()
            * WALKING
            * if intent.hurry { 2.2 } else { 1.0 }
            * seconds;
        let mut at = self.camera.position.xz();
        // Each axis alone, so that a wall stops only the part of the stride that goes into it.
        for step in [stride.with_y(0.0), stride.with_x(0.0)].into_iter().filter(|step| *step != DVec2::ZERO) {
            let toes = at + step + step.normalize() * SHOULDERS;
            let allowed = if style == Style::Smooth { (step.length() + SHOULDERS) * STEEPEST } else { STEP_UP };
            if world.covers(toes.x, toes.y)
                && !is_indoors(world, toes)
                && floor(world, style, toes, self.feet).is_none_or(|floor| floor - self.feet <= allowed)
            {
                at += step;
            }
        }
        let floor = floor(world, style, at, self.feet).unwrap_or(world.recipe().blocks.depth.into());
        self.climb -= GRAVITY * seconds;
        self.feet += self.climb * seconds;
        if self.feet <= floor {
            self.feet = floor;
            self.climb = if intent.rise > 0.0 { JUMP } else { 0.0 };
        }
        // The eyes follow a step up smoothly.
        let eyes = (self.camera.position.y + 9.0 * seconds).clamp(self.feet + 0.6, self.feet + EYE_HEIGHT);
        self.camera.position = DVec3::new(at.x, eyes, at.y);
    }
}

/// The nearest place to `here` that is on the map and not under water, if there is one within sight.
fn nearest_land(world: &World, style: Style, here: DVec3) -> Option<DVec2> {
    const DIRECTIONS: u32 = 64;
    const WIDENING: f64 = 1.12;
    let recipe = world.recipe();
    let last =
        recipe.terrain.size.map(|size| DVec2::from(size.map(|side| f64::from(side - 1))) * recipe.blocks.spacing);
    let on_map = |at: DVec2| last.map_or(at, |last| at.clamp(DVec2::ZERO, last));
    let start = on_map(here.xz());
    if world.water_level().is_none() && !world.has_inland_water() {
        return Some(start);
    }
    let radii = std::iter::successors(Some(2.0), |radius| Some(radius * WIDENING));
    let rings = radii.take_while(|&radius| radius <= recipe.view.distance).flat_map(|radius| {
        (0..DIRECTIONS).map(move |turn| DVec2::from_angle(f64::from(turn) / f64::from(DIRECTIONS) * TAU) * radius)
    });
    let mut places = [start].into_iter().chain(rings.map(|offset| on_map((start + offset).round())));
    let is_dry = |at: DVec2, floor: f64| world.water_surface_at(at.x, at.y, style).is_none_or(|water| floor >= water);
    places.find(|&at| floor(world, style, at, here.y).is_some_and(|floor| is_dry(at, floor)))
}

/// The lowest that a flying camera can be: just over the ground round it, or over the road of a tunnel that it is in.
fn lowest_flight(world: &World, style: Style, position: DVec3) -> f64 {
    let deck = world.city().and_then(|city| city.road_height(position.xz(), position.y));
    if let Some(deck) = deck.filter(|deck| (deck - 1.0..deck + TUNNEL_HEADROOM).contains(&position.y)) {
        return deck + FLYING_CLEARANCE;
    }
    clear_of_ground(world, style, position.xz())
}

/// The height that is just over the ground round a place.
pub fn clear_of_ground(world: &World, style: Style, place: DVec2) -> f64 {
    let around = [DVec2::ZERO, DVec2::ONE, DVec2::NEG_ONE, DVec2::new(1.0, -1.0), DVec2::new(-1.0, 1.0)];
    let grounds = around.map(|toward| place + toward * SHOULDERS).map(|at| world.ground_at(at.x, at.y, style));
    grounds.into_iter().flatten().fold(f64::MIN, f64::max) + FLYING_CLEARANCE
}

/// What a walker at about height `near` stands on. One floats in deep water.
fn floor(world: &World, style: Style, at: DVec2, near: f64) -> Option<f64> {
    let ground = world.ground_at(at.x, at.y, style).map(|ground| {
        world.water_surface_at(at.x, at.y, style).map_or(ground, |water| ground.max(water - SWIMMING_DEPTH))
    });
    let deck = world.city().and_then(|city| city.road_height(at, near));
    deck.filter(|deck| ground.is_none_or(|ground| (deck - near).abs() < (ground - near).abs() + 1.5)).or(ground)
}

fn is_indoors(world: &World, at: DVec2) -> bool {
    let buildings = world.city().map(|city| city.buildings(city.lot_at(at)));
    buildings.iter().flatten().any(|building| building.local(at).abs().cmplt(building.half).all())
}
