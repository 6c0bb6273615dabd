//! The city's plan, its streamer and its car.

use std::collections::{HashMap, HashSet};

use farland::{
    Camera, Photographer, Quality, Shot,
    city::{Autopilot, Car, CellKind, City, Controls, Side, Structure},
    glam::{DVec2, DVec3, IVec2, Vec3Swizzles},
};

use crate::support::*;

pub const CORNERS: [IVec2; 3] =
    [IVec2::new(-40, -40), IVec2::new(-25_000_000, 1000), IVec2::new(24_999_900, -24_999_900)];

pub fn square(first: IVec2, side: i32) -> impl Iterator<Item = IVec2> + Clone {
    (0..side * side).map(move |i| first + IVec2::new(i % side, i / side))
}

/// Checks the roads of a square, and returns the kinds and open sides that occur.
pub fn check_roads(city: &City, first: IVec2, side: i32, margin: i32) -> HashSet<(CellKind, String)> {
    let roads: Vec<_> =
        square(first, side).map(|place| city.cell(place)).filter(|cell| cell.kind != CellKind::Town).collect();
    for cell in &roads {
        assert!(
            cell.open_sides().all(|side| city.cell(cell.place + side.step()).is_open(side.turned(2))),
            "a road runs into a wall at {}",
            cell.place
        );
        let is_straight = cell.is_open(Side::North) == cell.is_open(Side::South);
        assert_eq!(
            cell.kind,
            [
                None,
                None,
                Some(if is_straight { CellKind::Street } else { CellKind::Turn }),
                Some(CellKind::Tee),
                Some(CellKind::Cross)
            ][cell.open_sides().count()]
            .expect("a dead end")
        );
    }
    // With no turning at an underpass, and detours a little way outside the square.
    let is_near = |place: IVec2| place.cmpge(first - margin).all() && place.cmplt(first + side + margin).all();
    let mut queue = vec![(roads[0].place, roads[0].open_sides().next().unwrap())];
    let mut reached = HashSet::new();
    while let Some((place, heading)) = queue.pop() {
        if is_near(place) && reached.insert((place, heading)) {
            let cell = city.cell(place);
            queue.extend(
                cell.open_sides()
                    .filter(|&way| cell.structure != Structure::Underpass || way == heading)
                    .map(|way| (place + way.step(), way)),
            );
        }
    }
    assert!(
        roads.iter().all(|cell| Side::ALL.iter().any(|&heading| reached.contains(&(cell.place, heading)))),
        "the roads are not connected"
    );
    roads.iter().map(|cell| (cell.kind, cell.open_sides().map(Side::letter).collect())).collect()
}

#[test]
fn roads_meet_connect_and_turn_every_way() {
    for (seed, first) in (0..30).zip(CORNERS.into_iter().cycle()) {
        let shapes = check_roads(world("city", &[&format!("seed={seed}")]).city().unwrap(), first, 80, 4);
        let count = |kind| shapes.iter().filter(|shape| shape.0 == kind).count();
        assert_eq!([CellKind::Cross, CellKind::Tee, CellKind::Turn, CellKind::Street].map(count), [1, 4, 4, 2]);
    }
}

#[test]
fn junctions_come_in_the_rules_shares_and_variants_in_threes() {
    let cells = |merge: &str| {
        square(IVec2::splat(-300), 600)
            .map({
                let world = world("city", &[merge]);
                move |place| world.city().unwrap().cell(place)
            })
            .collect::<Vec<_>>()
    };
    let merged = cells("city.merge=1");
    let mut counts = HashMap::new();
    merged
        .iter()
        .filter(|cell| cell.place & 1 == IVec2::ONE)
        .for_each(|cell| *counts.entry(cell.kind).or_insert(0.0) += 100.0 / 90_000.0);
    for (kind, percent) in
        [(CellKind::Cross, 62.0_f64), (CellKind::Tee, 32.0), (CellKind::Turn, 3.7), (CellKind::Street, 2.5)]
    {
        assert!((counts[&kind] - percent).abs() < 0.8, "{counts:?}");
    }
    let variants =
        |kind| merged.iter().filter(|cell| cell.kind == kind).map(|cell| cell.variant).collect::<HashSet<_>>().len();
    assert!(variants(CellKind::Town) >= 3 && variants(CellKind::Street) >= 3);
    assert!(cells("city.merge=0").iter().all(|cell| cell.kind
        == [CellKind::Town, CellKind::Street, CellKind::Cross][(cell.place & 1).element_sum() as usize]));
}

#[test]
fn a_cell_is_the_same_whatever_came_before() {
    for preset in ["city", "hill-city"] {
        let forward = world(preset, &[]);
        let shuffled = world(preset, &[]);
        let mut places = square(CORNERS[0], 60).collect::<Vec<_>>();
        let describe =
            |world: &farland::World, place| (world.city().unwrap().cell(place), world.city().unwrap().buildings(place));
        let expected: HashMap<_, _> = places.iter().map(|&place| (place, describe(&forward, place))).collect();
        fastrand::Rng::with_seed(9).shuffle(&mut places);
        assert!(places.into_iter().all(|place| describe(&shuffled, place) == expected[&place]));
    }
}

/// Clips each face of a box by the four sides of the view, and looks for anything left.
fn meets_view(camera: &Camera, aspect: f64, [min, max]: [DVec3; 2]) -> bool {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| camera.ray(aspect, x, y));
    (0..6).any(|face| {
        let corner = |(u, v): (usize, usize)| {
            DVec3::from([0, 1, 2].map(|axis| [min, max][[face / 3, u, v][(axis + 3 - face % 3) % 3]][axis]))
                - camera.position
        };
        let mut polygon = [(0, 0), (1, 0), (1, 1), (0, 1)].map(corner).to_vec();
        for inward in (0..4).map(|i| corners[(i + 1) % 4].cross(corners[i])) {
            let edges = polygon
                .iter()
                .zip(polygon.iter().cycle().skip(1))
                .map(|(&a, &b)| (a, b, a.dot(inward) + 1e-3, b.dot(inward) + 1e-3));
            polygon = edges
                .flat_map(|(a, b, from, to)| {
                    [(from >= 0.0).then_some(a), (from * to < 0.0).then(|| a.lerp(b, from / (from - to)))]
                })
                .flatten()
                .collect();
        }
        !polygon.is_empty()
    })
}

#[test]
fn only_chunks_in_the_frustum_are_uploaded_once_and_culling_changes_no_pixel() {
    let mut random = fastrand::Rng::with_seed(10);
    for (preset, quality) in
        [("city", Quality::Low), ("grid-city", Quality::Medium), ("hill-city", Quality::Low), ("city", Quality::Medium)]
    {
        let world = world(preset, &["view.distance=900"]);
        for case in 0..8 {
            let car = Car::near(
                world.city().unwrap(),
                DVec2::new(random.f64() - 0.5, random.f64() - 0.5) * [5000.0, 1e9][case % 2],
            );
            let position = car.position + DVec3::Y * [2.0, 40.0, 300.0][case % 3];
            let camera = Camera { position, yaw: random.f64() * 360.0, pitch: random.f64() * 80.0 - 70.0, fov: 45.0 };
            let settings = low(&world).with_quality(quality);
            let mut photographer = Photographer::new(&GPU);
            let shot = Shot::new(&world, camera, [192, 108], &settings);
            let culled = photographer.take(&shot).unwrap();
            let chunks = photographer.renderer().city_chunks();
            let stats = photographer.stats().unwrap();
            let has_casters = preset == "city" && quality != Quality::Low;
            assert!(
                chunks.iter().all(|chunk| meets_view(&camera, 192.0 / 108.0, chunk.bounds) != chunk.caster
                    && (has_casters || !chunk.caster)),
                "{preset} from {camera:?}"
            );
            assert!(preset == "hill-city" || stats.chunks_uploaded + stats.casters_uploaded == chunks.len() as u64);
            let later = photographer.frame(&shot).unwrap();
            assert_eq!(
                (later.chunks_uploaded, later.casters_uploaded),
                (stats.chunks_uploaded, stats.casters_uploaded)
            );
            if quality == Quality::Low {
                let all = photographer.take(&shot.with_settings(&settings.with_culling(false))).unwrap();
                assert_eq!(differing_pixels(&culled, &all, 0), 0, "{preset} from {camera:?}");
                assert!(photographer.renderer().city_chunks().len() > chunks.len());
            }
        }
    }
}

#[test]
fn the_papers_modes_hold_1600_cells_25_and_fewer_and_drop_those_left_behind() {
    let mut photographer = Photographer::new(&GPU);
    let resident = ["prebuilt", "window", "frustum"].map(|mode| {
        let world = world("grid-city", &[&format!("city.streaming={mode}")]);
        let settings = low(&world);
        [0.0, 120.0, 400.0].map(|x| {
            let car = Car::near(world.city().unwrap(), DVec2::X * x);
            photographer
                .load(&Shot::new(&world, car.chase_camera(45.0), [192, 108], &settings).with_car(Some(&car)))
                .unwrap();
            photographer.renderer().city_chunks().len()
        })
    });
    assert!(
        resident[0] == [1600; 3] && resident[1] == [25; 3] && resident[2].iter().all(|count| (2..20).contains(count)),
        "{resident:?}"
    );
}

/// Drives 100 km, checking the car on the way, and returns the structures that it passed.
pub fn drive_100_km(preset: &str) -> HashSet<Structure> {
    let world = world(preset, &["view.distance=600"]);
    let city = world.city().unwrap();
    let settings = low(&world);
    let mut photographer = Photographer::new(&GPU);
    let mut car = Car::near(city, DVec2::ZERO);
    let mut pilot = Autopilot::new(city, &mut car, 3);
    let mut metres = 0.0;
    let mut passed = HashSet::new();
    let mut marks = Vec::new();
    while metres < 100_000.0 {
        let before = car.position;
        car.drive(city, 0.1, |car| pilot.controls(city, car));
        metres += car.position.distance(before);
        let cell = city.cell(city.lot_at(car.position.xz()));
        let from_middle = cell.distance_from_centre_line(
            city.to_grid(car.position.xz()) - (cell.place.as_dvec2() + 0.5) * city.cell_size(),
        );
        assert!(
            car.collisions == 0 && from_middle < 5.0 && (car.position.y - before.y).abs() < 0.3,
            "after {metres} m: {from_middle} m from the middle, {car:?}"
        );
        assert_eq!(city.road_height(car.position.xz(), car.position.y), Some(car.position.y));
        passed.insert(cell.structure);
        if metres > marks.len() as f64 * 250.0 {
            let stats = photographer
                .frame(&Shot::new(&world, car.chase_camera(60.0), [96, 54], &settings).with_car(Some(&car)))
                .unwrap();
            marks.push((stats.gpu_bytes >> 20, resident_mib(std::process::id())));
        }
    }
    let peak = |marks: &[(u64, u64)]| marks.iter().fold((0, 0), |peak, mark| (mark.0.max(peak.0), mark.1.max(peak.1)));
    let early = peak(&marks[..200]);
    let late = peak(&marks[200..]);
    println!("peak MiB on the GPU and resident: {early:?} in the first 50 km, {late:?} in the second");
    assert!(late.0 <= early.0 + 2 && late.1 <= early.1 + 24);
    passed
}

#[test]
fn the_autopilot_drives_100_km_with_no_collision() {
    alone("city::the_autopilot_drives_100_km_with_no_collision", || assert_eq!(drive_100_km("city").len(), 1));
}

#[test]
fn a_car_at_top_speed_never_passes_through_a_wall() {
    let world = world("city", &[]);
    let mut random = fastrand::Rng::with_seed(11);
    let mut collisions = 0;
    let city = world.city().unwrap();
    for _ in 0..150 {
        let mut car = Car::near(city, DVec2::new(random.f64(), random.f64()) * 3000.0);
        car.heading = random.f64() * 360.0;
        let controls = Controls { throttle: 1.0, steering: random.f64() - 0.5 };
        for _ in 0..300 {
            car.speed = Car::TOP_SPEED;
            car.drive(city, Car::STEP, |_| controls);
            let nose = car.position.xz() + car.forward() * 2.1;
            assert!(
                city.buildings(city.lot_at(nose)).iter().all(|building| building
                    .local(nose)
                    .abs()
                    .cmpgt(building.half)
                    .any())
            );
        }
        collisions += u32::from(car.collisions > 0);
    }
    assert!(collisions > 75);
}

#[test]
fn the_car_goes_the_same_way_at_any_frame_rate() {
    let world = world("city", &[]);
    let [slow, fast] = [8, 256].map(|rate| {
        let mut car = Car::near(world.city().unwrap(), DVec2::ZERO);
        car.drive(world.city().unwrap(), Car::STEP / 2.0, |_| Controls::default());
        (0..rate * 3).for_each(|_| {
            car.drive(world.city().unwrap(), 1.0 / f64::from(rate), |_| Controls { throttle: 1.0, steering: 0.02 })
        });
        car.position
    });
    assert!(slow == fast && slow.distance(Car::near(world.city().unwrap(), DVec2::ZERO).position) > 20.0);
}

#[test]
fn leaving_out_window_frames_changes_no_pixel_from_beside_within_above_or_below_a_building() {
    let world = world("grid-city", &[]);
    let mut random = fastrand::Rng::with_seed(12);
    let buildings: Vec<_> =
        square(IVec2::splat(-9), 18).flat_map(|place| world.city().unwrap().buildings(place)).collect();
    let mut photographer = Photographer::new(&GPU);
    let mut quads = [0, 0];
    for case in 0..120 {
        let building = random.choice(&buildings).unwrap();
        // Near the planes of its walls, where frames peep round corners.
        let mut beside = || random.choice([-2.5, -0.98, -0.9, 0.0, 0.9, 0.98, 1.01, 1.3, 2.5]).unwrap();
        let at = building.outline(DVec2::new(beside(), beside()));
        let y = [2.0, building.top * random.f64(), building.top + 3.0, building.top + 60.0, -8.0][case % 5];
        let target = building.centre.extend(building.top * random.f64()).xzy();
        let camera = Camera::looking_at(at.extend(y).xzy(), target, 30.0 + random.f64() * 70.0);
        let [on, off] = [true, false].map(|culling| {
            let image = photographer.take(&Shot::new(&world, camera, [256, 144], &low(&world).with_culling(culling)));
            quads[usize::from(!culling)] += photographer.stats().unwrap().quads;
            image.unwrap()
        });
        assert_eq!(differing_pixels(&on, &off, 0), 0, "case {case}: {camera:?}");
    }
    assert!(quads[0] * 3 < quads[1], "{quads:?}");
}
