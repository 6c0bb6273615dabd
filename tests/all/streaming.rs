//! Endless terrain: no holes, no dependence on culling or history, and level memory.

use farland::{Camera, Image, Photographer, Quality, Settings, Shot, Style, World};

use crate::support::*;

const SIZE: [u32; 2] = [256, 144];
const MAGENTA: [u8; 3] = [255, 0, 255];

fn random_camera(world: &World, random: &mut fastrand::Rng, case: usize) -> Camera {
    let reach = [3000.0, 1e5, 1e9][case % 3];
    let [x, z] = [(); 2].map(|()| (random.f64() * 2.0 - 1.0) * reach);
    // On the corner of chunks of many levels, in either style.
    let [x, z] = if case % 4 == 1 {
        [x, z].map(|at| (at / 1024.0).round() * 1024.0 - (case / 4 % 2) as f64 * 0.5)
    } else {
        [x, z]
    };
    let ground = (0..9)
        .map(|i| f64::from(world.height_at(x + f64::from(i % 3 - 1), z + f64::from(i / 3 - 1))))
        .fold(0.0, f64::max);
    let (above, pitch) =
        [(1.7, 0.0), (30.0, 0.0), (10_000.0, -35.0), (400.0, -90.0), (2.5, -25.0), (150.0, -12.0), (10_000.0, -90.0)]
            [case % 7];
    camera([x, ground + above, z], if case.is_multiple_of(5) { 90.0 } else { random.f64() * 360.0 }, pitch)
}

/// Background where a ray must have met the ground, or, from a level camera, below ground in the same column.
fn holes(image: &Image, camera: &Camera, view_distance: f64) -> usize {
    let [width, height] = image.size.map(|side| side as usize);
    let is_hole = |at: &usize| {
        let [x, y] =
            [(at % width, width), (at / width, height)].map(|(i, side)| (i as f64 + 0.5) / side as f64 * 2.0 - 1.0);
        let ray = camera.ray(width as f64 / height as f64, x, -y);
        let must_land = ray.y < 0.0 && camera.position.y / -ray.y * ray.x.hypot(ray.z) < 0.95 * view_distance;
        must_land
            || camera.pitch == 0.0
                && *at >= 2 * width
                && image.pixels[at - 2 * width] != MAGENTA
                && image.pixels[at - width] != MAGENTA
    };
    (0..image.pixels.len()).filter(|&at| image.pixels[at] == MAGENTA).filter(is_hole).count()
}

fn over_magenta() -> Photographer {
    let mut photographer = Photographer::new(&GPU);
    photographer.background = wgpu::Color { r: 1.0, g: 0.0, b: 1.0, a: 1.0 };
    photographer
}

#[test]
fn no_background_shows_where_there_should_be_ground() {
    let mut photographer = over_magenta();
    let mut random = fastrand::Rng::with_seed(5);
    for (preset, style) in
        [("hills", Style::Blocks), ("plain", Style::Blocks), ("mountains", Style::Smooth), ("plain", Style::Smooth)]
    {
        let world = world(preset, &[]);
        for case in 0..28 {
            let memory_mib = if case % 6 == 5 { 4 } else { 256 };
            let settings = low(&world)
                .with_style(style)
                .with_sky(false)
                .with_chunks_per_frame(12)
                .with_memory_mib(memory_mib)
                .with_detail([2.5, 5.0][case % 2]);
            let shot = Shot::new(&world, random_camera(&world, &mut random, case), SIZE, &settings);
            // Straight after a teleport, in mid-stream, after a quick turn, and settled.
            let turned = shot.with_camera(Camera { yaw: shot.camera.yaw + 170.0, ..shot.camera });
            for (moment, shot) in [shot, shot, shot, turned, shot].iter().enumerate() {
                if moment == 4 {
                    photographer.load(shot).unwrap();
                }
                let stats = photographer.frame(shot).unwrap();
                assert_eq!(
                    holes(&photographer.read().unwrap(), &shot.camera, settings.view_distance),
                    0,
                    "{preset} {style:?}, case {case}, moment {moment}: {:?} {stats:?}",
                    shot.camera
                );
            }
        }
    }
}

#[test]
fn a_lake_hides_its_bed_without_holes_and_shows_it_to_a_diver() {
    let world = world("wilds", &[]);
    let sea = world.water_level().unwrap() as f32;
    let places = (0..10_000).map(|at| [at % 100, at / 100].map(|along| f64::from(along - 50) * 128.0));
    let lake =
        |[x, z]: [f64; 2]| Some(([x, z], world.water_at(x, z).filter(|&level| level > sea)?, world.height_at(x, z)));
    let ([x, z], level, bed) = places.filter_map(lake).max_by(|a, b| (a.1 - a.2).total_cmp(&(b.1 - b.2))).unwrap();
    assert!(level - bed > 10.0);
    let mut photographer = over_magenta();
    let settings = low(&world).with_sky(false).with_detail(4.0);
    let mut quads = Vec::new();
    for (above, pitch) in [(40.0, -90.0), (-3.0, -90.0), (2.0, -12.0), (30.0, -20.0), (30.0, 0.0), (900.0, -50.0)] {
        let camera = camera([x, f64::from(level) + above, z], above * 7.0, pitch);
        let image = photographer.take(&Shot::new(&world, camera, [512, 288], &settings)).unwrap();
        assert_eq!(holes(&image, &camera, settings.view_distance), 0, "{camera:?}");
        quads.push(photographer.stats().unwrap().quads);
    }
    assert!(quads[0] == 0 && quads[1] > 0, "{quads:?}");
}

#[test]
fn the_hole_search_finds_a_missing_ring_of_chunks() {
    let world = world("hills", &[]);
    let settings = low(&world).with_sky(false).with_view_distance(300.0);
    let camera = camera([0.0, 2000.0, 0.0], 0.0, -90.0);
    assert!(holes(&over_magenta().take(&Shot::new(&world, camera, SIZE, &settings)).unwrap(), &camera, 32768.0) > 1000);
}

#[test]
fn culling_changes_no_pixel_and_leaves_out_most_quads() {
    let mut photographer = Photographer::new(&GPU);
    let mut random = fastrand::Rng::with_seed(6);
    // SwiftShader snaps corners so coarsely that, with culling off, a back face seen edge-on can turn round.
    let allowed = if GPU.adapter.get_info().name.contains("SwiftShader") { 8 } else { 0 };
    for (preset, style, quality) in [
        ("hills", Style::Blocks, Quality::Low),
        ("plain", Style::Blocks, Quality::Low),
        ("mountains", Style::Smooth, Quality::Low),
        ("hills", Style::Smooth, Quality::Medium),
    ] {
        let world = world(preset, &[]);
        let mut quads = [0, 0];
        for case in 0..if quality == Quality::Low { 15 } else { 3 } {
            let camera = random_camera(&world, &mut random, case);
            let camera = Camera { pitch: if case == 14 { 90.0 } else { camera.pitch }, ..camera };
            let [on, off] = [true, false].map(|culling| {
                let image = photographer
                    .take(&Shot::new(
                        &world,
                        camera,
                        SIZE,
                        &low(&world).with_style(style).with_quality(quality).with_culling(culling).with_detail(3.0),
                    ))
                    .unwrap();
                quads[usize::from(!culling)] += photographer.stats().unwrap().quads;
                image
            });
            let differing = differing_pixels(&on, &off, 0);
            assert!(differing <= allowed, "{differing} pixels of {preset} {style:?} from {camera:?}");
        }
        assert!(quads[0] * 2 < quads[1], "{quads:?}");
    }
}

#[test]
fn memory_levels_off_and_the_picture_returns_after_a_long_flight() {
    alone("streaming::memory_levels_off_and_the_picture_returns_after_a_long_flight", || fly_100_km("hills", 10, 24));
}

#[test]
fn memory_levels_off_over_drained_land() {
    alone("streaming::memory_levels_off_over_drained_land", || fly_100_km("wilds", 2, 48));
}

/// After each tenth of the way, the camera jumps to some random places. Resident memory wavers by `noise_mib`,
/// which is more where workers plan tiles.
fn fly_100_km(preset: &str, jumps: usize, noise_mib: u64) {
    let world = world(preset, &[]);
    let mut random = fastrand::Rng::with_seed(7);
    let settings = low(&world).with_detail(3.0);
    let mut photographer = Photographer::new(&GPU);
    let start = Shot::new(&world, world.start_camera(), SIZE, &settings);
    let first = photographer.take(&start).unwrap();
    let mut marks = Vec::new();
    for leg in 0..10 {
        let mut resident = 0;
        for step in 0..50 {
            resident += resident_mib(std::process::id());
            let x = f64::from(leg * 50 + step) * 200.0;
            photographer
                .frame(&start.with_camera(camera([x, f64::from(world.height_at(x, 0.0)) + 30.0, 0.0], 90.0, 0.0)))
                .unwrap();
        }
        for case in 0..jumps {
            photographer.take(&start.with_camera(random_camera(&world, &mut random, case))).unwrap();
        }
        marks.push((photographer.stats().unwrap().gpu_bytes_reserved >> 20, resident / 50));
    }
    println!("MiB reserved on the GPU, and resident: {marks:?}");
    // The store fills during the first two legs.
    let [early, late] = [&marks[2..6], &marks[6..]].map(|half| {
        // The mean, because the tile store drops half of its plans at a time.
        let resident = half.iter().map(|mark| mark.1).sum::<u64>() / 4;
        (half.iter().map(|mark| mark.0).max().unwrap(), resident)
    });
    assert!(late.0 <= early.0 + 2 && late.1 <= early.1 + noise_mib, "{marks:?}");
    assert_eq!(differing_pixels(&photographer.take(&start).unwrap(), &first, 0), 0);
}

#[test]
fn a_small_budget_lowers_the_detail_and_a_camera_at_rest_makes_nothing() {
    let world = world("hills", &[]);
    let [tight, roomy] = [8, 256].map(|memory_mib| {
        let settings = low(&world).with_memory_mib(memory_mib).with_detail(1.0).with_view_distance(262_144.0);
        let mut photographer = Photographer::new(&GPU);
        let shot = Shot::new(&world, world.start_camera(), SIZE, &settings);
        photographer.take(&shot).unwrap();
        let before = photographer.stats().unwrap();
        assert_eq!(photographer.frame(&shot).unwrap().chunks_uploaded, before.chunks_uploaded);
        before
    });
    assert!(tight.gpu_bytes_reserved <= 8 << 20 && tight.chunks_drawn * 3 < roomy.chunks_drawn, "{tight:?} {roomy:?}");
}

#[test]
fn hovering_at_a_threshold_does_not_flicker() {
    let world = world("hills", &[]);
    let settings = low(&world);
    let mut photographer = Photographer::new(&GPU);
    let start = world.start_camera();
    let at = |frame: u32| {
        Shot::new(
            &world,
            Camera {
                position: start.position.with_y(start.position.y + f64::from(frame % 2) * 2.0),
                pitch: -90.0,
                ..start
            },
            SIZE,
            &settings,
        )
    };
    let resident: Vec<_> = (0..50).map(|frame| photographer.frame(&at(frame)).unwrap().chunks_uploaded).collect();
    let drawn: Vec<_> = (0..6).map(|frame| photographer.frame(&at(frame)).unwrap().chunks_drawn).collect();
    assert!(
        resident[20..].iter().all(|&count| count == resident[20])
            && drawn.iter().all(|count| count.abs_diff(drawn[0]) <= 2),
        "{drawn:?}"
    );
}

#[test]
fn drawing_is_as_steady_far_out_as_at_the_origin() {
    // Unity's noise repeats every 256 cells, which at this scale is every 4096 m. Surface detail repeats every 64 of those.
    let world = world("unity-blocks", &["terrain.size=none", "terrain.scale=0.0625", "view.distance=900"]);
    let settings = low(&world).with_style(Style::Smooth);
    let mut photographer = Photographer::new(&GPU);
    let [near, far] = [262_144.0, 262_144.0 * 470.0].map(|shift| {
        photographer
            .take(&Shot::new(&world, camera([shift + 0.37, 14.0, shift + 0.81], 30.0, -20.0), SIZE, &settings))
            .unwrap()
    });
    assert_eq!(differing_pixels(&near, &far, 2), 0);
    let city = crate::support::world("grid-city", &[]);
    let settings = low(&city);
    let [first, second] = [0.0, 0.01].map(|step| {
        photographer
            .take(&Shot::new(&city, camera([1e9 + 60.0 + step, 2.0, -1e9 + 20.0], 0.0, -30.0), SIZE, &settings))
            .unwrap()
    });
    let moved = differing_pixels(&first, &second, 2);
    assert!(
        moved > 0 && differing_pixels(&first, &second, 60) < 200,
        "a centimetre must move the picture, and only a little"
    );
}

#[test]
fn a_new_world_and_a_teleport_on_every_frame_leave_nothing_stale() {
    let mut photographer = Photographer::new(&GPU);
    let mut random = fastrand::Rng::with_seed(8);
    let worlds: Vec<World> = (0..20).map(|seed| world("hills", &[&format!("seed={seed}")])).collect();
    let settings = low(&worlds[0]);
    for (case, world) in worlds.iter().enumerate() {
        assert!(
            photographer
                .frame(&Shot::new(world, random_camera(world, &mut random, case), SIZE, &settings))
                .unwrap()
                .chunks_drawn
                > 0
        );
    }
    let shot = Shot::new(&worlds[19], worlds[19].start_camera(), SIZE, &settings);
    assert_eq!(photographer.take(&shot).unwrap(), Photographer::new(&GPU).take(&shot).unwrap());
}

#[test]
fn a_map_is_drawn_in_the_very_frame_that_changes_it() {
    let mut photographer = Photographer::new(&GPU);
    for gain in ["terrain.gain=0.4", "terrain.gain=0.6"] {
        let world = world("unity-terrain", &[gain]);
        let settings = Settings::for_adapter(world.recipe(), wgpu::DeviceType::Cpu);
        assert!(
            photographer.frame(&Shot::new(&world, world.start_camera(), SIZE, &settings)).unwrap().chunks_drawn > 0
        );
    }
}
