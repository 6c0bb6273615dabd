use farland::Recipe;

use super::*;
use crate::viewer::motion::{Mode, Motion};

const STYLE: Style = Style::Smooth;

fn flyer(preset: &str, overrides: &[&str], position: [f64; 3], pitch: f64) -> (World, Motion) {
    let world = World::new(Recipe::open(preset, overrides).unwrap()).unwrap();
    let motion = Motion::new(Camera { position: position.into(), yaw: 0.0, pitch, fov: 60.0 }, &world);
    (world, motion)
}

#[test]
fn dragging_circles_the_ground_the_wheel_zooms_and_keys_pan() {
    // Flat ground at 0, which the camera sees 300 m north of it.
    let (world, mut motion) = flyer("plain", &["terrain.height=0.01", "water.level=none"], [0.0, 300.0, 0.0], -45.0);
    motion.set_mode(Mode::Orbit, &world, STYLE);
    let mut expect = |intent: Intent, place: [f64; 3]| {
        motion.advance(&world, STYLE, intent, 1.0);
        assert!(motion.camera.position.distance(place.into()) < 0.5, "{} is not {place:?}", motion.camera.position);
    };
    let still = Intent::default();
    expect(still, [0.0, 300.0, 0.0]);
    expect(Intent { look: DVec2::new(360.0, 0.0), ..still }, [-300.0, 300.0, -300.0]);
    expect(Intent { wheel: 2.0_f64.ln() / 1.18_f64.ln(), ..still }, [-150.0, 150.0, -300.0]);
    // 0.7 of the 212 m to the pivot, eastward.
    expect(Intent { walk: DVec2::Y, ..still }, [-1.5, 150.0, -300.0]);
    // The picture is 245 m high at the pivot, so half its height to the right is 122.5 m.
    expect(Intent { look: DVec2::new(360.0, 0.0), is_panning: true, ..still }, [-1.5, 150.0, -422.5]);
}

#[test]
fn the_camera_never_goes_under_the_ground() {
    let (world, mut motion) = flyer("mountains", &[], [0.0, 3000.0, 0.0], 20.0);
    motion.set_mode(Mode::Orbit, &world, STYLE);
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let look = DVec2::new(random.f64() * 90.0, random.f64() * 100.0 - 70.0);
        motion.advance(
            &world,
            STYLE,
            Intent { look, wheel: random.f64() * 2.0 - 1.1, walk: DVec2::Y, ..Intent::default() },
            0.1,
        );
        let at = motion.camera.position;
        assert!(at.y > world.ground_at(at.x, at.z, STYLE).unwrap() + 0.4, "{at}");
    }
}

#[test]
fn framing_shows_the_whole_world_beside_the_panel() {
    let square = |low: f64, high: f64| [[low, low], [low, high], [high, low], [high, high]];
    let diamond = |x: f64, radius: f64| [[x - radius, 0.0], [x + radius, 0.0], [x, radius], [x, -radius]];
    for (preset, places) in
        [("unity-blocks", square(0.0, 99.0)), ("island", diamond(0.0, 2000.0)), ("hills", diamond(50_000.0, 3000.0))]
    {
        let (world, mut motion) = flyer(preset, &[], [50_000.0, 900.0, 0.0], 0.0);
        motion.picture.hidden = 0.4;
        motion.frame_world(&world, STYLE);
        motion.advance(&world, STYLE, Intent::default(), 0.1);
        let [right, up, ahead] = motion.camera.axes();
        let pixels = places.map(|[x, z]| {
            let y = f64::from(world.height_at(x, z)).max(world.water_level().unwrap_or(0.0));
            let to = DVec3::new(x, y, z) - motion.camera.position;
            // 360 / tan 30°.
            DVec2::new(640.0, 360.0) + DVec2::new(to.dot(right), -to.dot(up)) / to.dot(ahead) * 623.5
        });
        assert!(
            pixels.iter().all(|at| (512.0..1280.0).contains(&at.x) && (0.0..720.0).contains(&at.y)),
            "{preset}: {pixels:?}"
        );
        assert!(pixels.iter().any(|at| at.x > 1150.0), "{preset} is small: {pixels:?}");
    }
}

#[test]
fn framing_stays_within_the_view_distance() {
    for preset in ["island", "hills"] {
        let (world, mut motion) = flyer(preset, &["view.distance=2000"], [0.0, 900.0, 0.0], 0.0);
        motion.frame_world(&world, STYLE);
        motion.advance(&world, STYLE, Intent::default(), 0.1);
        assert!(motion.camera.position.distance(motion.orbit.unwrap().pivot) < 1600.0);
    }
}
