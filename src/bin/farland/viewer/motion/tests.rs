use farland::Recipe;

use super::*;

fn walker(preset: &str, overrides: &[&str], at: [f64; 3], yaw: f64) -> (World, Motion) {
    let world = World::new(Recipe::open(preset, overrides).unwrap()).unwrap();
    let mut motion = Motion::new(Camera { position: at.into(), yaw, pitch: 0.0, fov: 60.0 }, &world);
    motion.set_mode(Mode::Walk, &world, Style::Blocks);
    (world, motion)
}

fn walk(world: &World, motion: &mut Motion, ahead: f64, seconds: f64) {
    motion.advance(world, Style::Blocks, Intent { walk: DVec2::Y * ahead, ..Intent::default() }, seconds);
}

#[test]
fn a_walker_steps_up_single_blocks_and_falls_down_them() {
    // The known row: 6 7 8 8 8 7 6 5 4 4 4 4.
    let (world, mut motion) = walker("unity-blocks", &[], [0.0, 50.0, 3.0], 90.0);
    walk(&world, &mut motion, 1.0, 3.0 / WALKING);
    assert_eq!(motion.feet, 8.0);
    walk(&world, &mut motion, 1.0, 7.0 / WALKING);
    walk(&world, &mut motion, 0.0, 1.0);
    assert!((motion.camera.position - DVec3::new(10.0, 4.0 + EYE_HEIGHT, 3.0)).length() < 1e-6);
}

#[test]
fn a_walker_starts_on_a_lakes_shore_and_swims_at_its_level() {
    let world = World::new(Recipe::preset("wilds").unwrap()).unwrap();
    // A lake lies round here.
    let corner = DVec2::new(-10880.0, 1920.0) - 1000.0;
    let places = (0..10_000).map(|index| DVec2::new(f64::from(index % 100), f64::from(index / 100)) * 20.0 + corner);
    let sea = world.water_level().unwrap() as f32;
    let depth = |at: &DVec2| {
        world.water_at(at.x, at.y).filter(|&level| level > sea).map_or(0.0, |level| level - world.height_at(at.x, at.y))
    };
    let deepest = places.max_by(|a, b| depth(a).total_cmp(&depth(b))).unwrap();
    assert!(depth(&deepest) > 3.0);
    let surface = world.water_surface_at(deepest.x, deepest.y, Style::Blocks).unwrap();

    let (world, mut motion) = walker("wilds", &[], [deepest.x, 3000.0, deepest.y], 0.0);
    assert!(motion.mode == Mode::Walk && motion.camera.position.xz().distance(deepest) > 5.0);
    motion.camera.position = DVec3::new(deepest.x, surface + 5.0, deepest.y);
    motion.feet = surface + 5.0 - EYE_HEIGHT;
    walk(&world, &mut motion, 0.0, 3.0);
    assert!((0.1..1.0).contains(&(motion.camera.position.y - surface)), "{}", motion.camera.position);
}

#[test]
fn cliffs_buildings_and_the_edge_of_the_map_stop_a_walker() {
    let (world, mut motion) = walker("unity-blocks", &["terrain.height=100"], [0.0, 500.0, 3.0], 90.0);
    walk(&world, &mut motion, 1.0, 2.0);
    assert!(motion.camera.position.x < 0.5);
    walk(&world, &mut motion, -1.0, 2.0);
    assert!(motion.camera.position.x >= 0.0);
    for yaw in [10.0, 80.0, 200.0, 290.0] {
        let (world, mut motion) = walker("city", &[], [60.0, 2.0, 20.0], yaw);
        for _ in 0..100 {
            walk(&world, &mut motion, 1.0, 0.1);
            assert!(!is_indoors(&world, motion.camera.position.xz()));
        }
    }
}

#[test]
fn flying_stays_over_the_ground_and_walking_starts_on_land() {
    for (preset, style) in [("hills", Style::Blocks), ("island", Style::Smooth), ("city", Style::Blocks)] {
        let world = World::new(Recipe::preset(preset).unwrap()).unwrap();
        let mut motion = Motion::new(Camera { pitch: -60.0, ..world.start_camera() }, &world);
        for _ in 0..300 {
            motion.advance(&world, style, Intent { walk: DVec2::Y, ..Intent::default() }, 0.1);
            let at = motion.camera.position;
            assert!(at.y > world.ground_at(at.x, at.z, style).unwrap() + 0.4, "{preset} at {at}");
        }
    }
    let (world, motion) = walker("island", &[], [3000.0, 200.0, 500.0], 0.0);
    let at = motion.camera.position;
    assert!(
        motion.mode == Mode::Walk
            && f64::from(world.block_height_at(at.x, at.z)) >= world.water_level().unwrap().round()
    );
    assert_eq!(walker("plain", &["water.level=2"], [0.0, 1500.0, 0.0], 0.0).1.mode, Mode::Fly);
}
