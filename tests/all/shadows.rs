//! Shadow cascades that are kept from frame to frame, beside those of a renderer that draws them afresh.

use farland::{
    Camera, Photographer, Quality, Shot,
    city::{Autopilot, Car},
    glam::{DVec2, DVec3},
};

use crate::support::*;

const SIZE: [u32; 2] = [256, 144];

/// Other settings make a renderer draw every cascade again, and this one changes no pixel.
fn afresh(photographer: &mut Photographer, shot: &Shot) -> farland::Image {
    let settings = shot.settings.with_chunks_per_frame(shot.settings.chunks_per_frame + 1);
    photographer.frame(&shot.with_settings(&settings)).unwrap();
    photographer.read().unwrap()
}

#[test]
fn shadows_keep_their_place_in_flight_and_are_exact_at_rest() {
    let world = world("hills", &["view.time=8"]);
    let settings = low(&world).with_quality(Quality::Medium);
    let mut photographer = Photographer::new(&GPU);
    let mut shot = Shot::new(&world, world.start_camera(), SIZE, &settings);
    for _ in 0..3 {
        photographer.take(&shot).unwrap();
        for _ in 0..7 {
            let position = shot.camera.position + shot.camera.axes()[2] * 1.5;
            shot.camera = Camera { position, yaw: shot.camera.yaw + 0.3, ..shot.camera };
            assert!(!photographer.frame(&shot).unwrap().settled);
        }
        let kept = photographer.read().unwrap();
        let rested = photographer.take(&shot).unwrap();
        assert!(photographer.stats().unwrap().settled);
        assert_eq!(differing_pixels(&rested, &afresh(&mut photographer, &shot), 0), 0);
        assert!(differing_pixels(&kept, &rested, 24) < kept.pixels.len() / 50);
    }
}

#[test]
fn a_moving_car_and_sun_leave_no_shadow_behind() {
    let world = world("city", &["view.distance=600"]);
    let city = world.city().unwrap();
    let mut photographer = Photographer::new(&GPU);
    let mut car = Car::near(city, DVec2::ZERO);
    let mut pilot = Autopilot::new(city, &mut car, 1);
    for time_of_day in [11.0, 11.0, 13.0, 13.0, 13.0] {
        let settings = low(&world).with_quality(Quality::Medium).with_time_of_day(time_of_day);
        let camera = Camera::looking_at(car.position + DVec3::new(1.0, 30.0, 1.0), car.position, 90.0);
        let still = Shot::new(&world, camera, SIZE, &settings);
        let before = photographer.take(&still.with_car(Some(&car))).unwrap();
        car.drive(city, 1.0, |car| pilot.controls(city, car));
        let shot = still.with_car(Some(&car));
        let after = photographer.take(&shot).unwrap();
        assert!(differing_pixels(&before, &after, 0) > 0);
        assert_eq!(differing_pixels(&after, &afresh(&mut photographer, &shot), 0), 0);
    }
}
