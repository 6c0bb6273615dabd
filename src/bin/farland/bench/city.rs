//! The cases that time one scripted drive through the city, with no shadows.

use anyhow::Result;
use farland::{
    Gpu, Quality,
    city::{Autopilot, Car},
    glam::DVec2,
};

use super::{
    Case, Group,
    frames::{Frames, settings, size},
    world,
};

/// Half the prebuilt map's width, in metres: how far it reaches from the start.
const PREBUILT_REACH: f64 = 800.0;
const HILLS_REACH: f64 = 4000.0;
const FRAMES: usize = 60;
const FRAME_SECONDS: f64 = 0.25;

pub const PAPER: Group = &[
    ("city-prebuilt", |rig| drive(rig.gpu()?, "city", &["city.streaming=prebuilt"], PREBUILT_REACH)),
    ("city-window", |rig| drive(rig.gpu()?, "city", &["city.streaming=window"], PREBUILT_REACH)),
    ("city-frustum", |rig| drive(rig.gpu()?, "city", &["city.streaming=frustum"], PREBUILT_REACH)),
    ("city-far", |rig| drive(rig.gpu()?, "city", &[], PREBUILT_REACH)),
    // Only the sky and the cell under the car: what every frame costs.
    ("city-floor", |rig| drive(rig.gpu()?, "city", &[], 1.0)),
];

/// The last two are the parts that the first should cost no more than.
pub const HILLS: Group = &[
    ("city-hills", |rig| drive(rig.gpu()?, "hill-city", &[], HILLS_REACH)),
    ("city-hills-terrain", |rig| drive(rig.gpu()?, "hill-city", &["city.enabled=false"], HILLS_REACH)),
    ("city-hills-flat", |rig| drive(rig.gpu()?, "hill-city", &["city.on_terrain=false"], HILLS_REACH)),
];

fn drive(gpu: &Gpu, preset: &str, overrides: &[&str], view_distance: f64) -> Result<Box<dyn Case>> {
    let shown = world(preset, overrides)?;
    let driven = if shown.city().is_some() { shown.clone() } else { world(preset, &[])? };
    let city = driven.city().expect("the preset has a city");
    let mut car = Car::near(city, DVec2::ZERO);
    let mut pilot = Autopilot::new(city, &mut car, 1);
    let mut shots = Vec::new();
    let mut cars = Vec::new();
    for _ in 0..FRAMES {
        car.drive(city, FRAME_SECONDS, |car| pilot.controls(city, car));
        let mut camera = car.chase_camera(45.0);
        // With no roads cut through it, the ground may be in the way.
        if shown.city().is_none() {
            camera.position.y =
                camera.position.y.max(f64::from(shown.height_at(camera.position.x, camera.position.z)) + 2.0);
        }
        shots.push((camera, shown.clone()));
        cars.push(car.clone());
    }
    Frames::new(gpu, shots, settings(gpu, &shown, Quality::Low).with_view_distance(view_distance), size(gpu))
        .with_cars(cars)
        .warmed()
}
