//! The city on terrain: grades, decks, headroom, and the ground under roads and buildings.

use std::collections::HashSet;

use farland::{
    World,
    city::{Cell, CellKind, City, Side, Structure},
    glam::DVec2,
};

use crate::{city::*, support::*};

const SIDE: i32 = 72;

fn each_road(mut check: impl FnMut(&World, &City, &Cell)) {
    let mut structures = HashSet::new();
    let kinds: [&[&str]; 4] = [
        &[],
        &["city.curves=1"],
        &["city.max_grade=5", "city.cell_size=30"],
        &["terrain.height=700", "city.max_grade=20", "city.cell_size=60"],
    ];
    for ((seed, first), overrides) in (0..12).zip(CORNERS.into_iter().cycle()).zip(kinds.into_iter().cycle()) {
        let world = world("hill-city", &[overrides, &[&format!("seed={seed}")]].concat());
        let city = world.city().unwrap();
        for cell in square(first, SIDE).map(|place| city.cell(place)).filter(|cell| cell.kind != CellKind::Town) {
            structures.insert(cell.structure);
            check(&world, city, &cell);
        }
    }
    assert_eq!(structures.len(), 4);
}

/// A point of a road: `along` metres from the cell's centre towards a side, and `across` to the right.
fn on_road(city: &City, cell: &Cell, side: Side, along: f64, across: f64) -> DVec2 {
    let outward = side.step().as_dvec2();
    city.to_world((cell.place.as_dvec2() + 0.5) * city.cell_size() + outward * along + outward.perp() * across)
}

#[test]
fn roads_connect_without_turning_at_underpasses() {
    for (seed, first) in (0..18).zip(CORNERS.into_iter().cycle()) {
        assert!(
            check_roads(world("hill-city", &[&format!("seed={seed}")]).city().unwrap(), first, SIDE, 16).len() >= 3
        );
    }
}

#[test]
fn decks_meet_and_no_grade_is_over_the_limit() {
    each_road(|world, city, cell| {
        for side in cell.open_sides() {
            let (edge, run) = city.road_end(cell, side);
            assert_eq!(
                edge,
                city.road_end(&city.cell(cell.place + side.step()), side.turned(2)).0,
                "a step at {}",
                cell.place
            );
            assert!((0.7..1.3).contains(&(run / (city.cell_size() / 2.0))));
            // From the edge to the centre in half metres, which crosses the border between lots, in both outer lanes.
            for across in [-4.5, 4.5] {
                let mut y = edge;
                let mut grade = None;
                let path: Vec<DVec2> = (0..=city.cell_size() as i32)
                    .rev()
                    .map(|i| on_road(city, cell, side, f64::from(i) / 2.0, across))
                    .collect();
                for (i, pair) in path.windows(2).enumerate() {
                    let [before, after] =
                        [pair[0], pair[1]].map(|point| (y = city.road_height(point, y).unwrap(), y).1);
                    let now = (after - before) / pair[0].distance(pair[1]);
                    assert!(
                        now.abs() <= world.recipe().city.max_grade / 100.0,
                        "a grade of {now} at {}, step {i}",
                        cell.place
                    );
                    assert!(
                        grade.replace(now).is_none_or(|last| (now - last).abs() < 0.035),
                        "a kink at {}",
                        cell.place
                    );
                }
            }
        }
    });
}

#[test]
fn there_is_headroom_and_no_ground_pokes_through_a_road() {
    each_road(|world, city, cell| {
        let spots = cell.open_sides().flat_map(|side| {
            [0.0, 4.9, 9.7, 14.0]
                .into_iter()
                .flat_map(move |along| [-9.5, 0.0, 9.5].map(|across| (side, along, across)))
        });
        for point in spots.map(|(side, along, across)| on_road(city, cell, side, along, across)) {
            let [lower, upper] = [-1e6, 1e6].map(|near| city.road_height(point, near).unwrap());
            let ground = f64::from(world.height_at(point.x, point.y));
            let block = f64::from(world.block_height_at(point.x, point.y));
            match city.cell(city.lot_at(point)).structure {
                // The bore is 6 m high, and the slab of a deck 1.3 m thick.
                Structure::Tunnel => {
                    assert!(ground.min(block) >= lower + 6.5, "the ground is in the tunnel at {point}")
                }
                structure => {
                    assert!(
                        ground.max(block) < lower - 0.1,
                        "the ground is {} m above the road at {point} in {cell:?}",
                        ground - lower
                    );
                    assert!(if structure == Structure::Underpass {
                        upper - 1.3 - lower >= 4.5
                    } else {
                        upper == lower
                    });
                    assert!(
                        structure == Structure::Bridge
                            || ground > lower - 6.0
                            || cell
                                .open_sides()
                                .any(|side| city.cell(cell.place + side.step()).structure != Structure::Ground)
                            || cell.structure != Structure::Ground,
                        "the road floats at {point}"
                    );
                }
            }
            assert!(lower > world.water_level().unwrap() + 1.0);
        }
    });
}

#[test]
fn buildings_are_never_floating_buried_wet_or_on_a_road() {
    let mut count = 0;
    for (seed, first) in (0..6).zip(CORNERS.into_iter().cycle()) {
        let world = world("hill-city", &[&format!("seed={seed}")]);
        let city = world.city().unwrap();
        for building in square(first, SIDE).flat_map(|place| city.buildings(place)) {
            count += 1;
            for point in (0..25)
                .map(|i| building.outline(DVec2::new(f64::from(i % 5) / 2.0 - 1.0, f64::from(i / 5) / 2.0 - 1.0)))
            {
                let ground = f64::from(world.height_at(point.x, point.y));
                assert!(
                    building.foot < ground && ground < building.floor + 0.5 && ground > world.water_level().unwrap(),
                    "{ground} under {building:?}"
                );
                assert_eq!(city.road_height(point, 0.0), None);
            }
        }
    }
    assert!(count > 2000);
}

#[test]
fn the_gpu_cuts_and_fills_as_the_twin_does() {
    let city = world("hill-city", &[]);
    let bare = world("hill-city", &["city.enabled=false"]);
    for origin in [[-700.0, -700.0], [1e9, -1e9]] {
        let samples = sample(&city, origin, [201, 150], 7.0);
        assert_equals_queries(&samples, &world("hill-city", &[]));
        assert!(
            samples
                .heights()
                .iter()
                .zip(sample(&bare, origin, [201, 150], 7.0).heights())
                .filter(|(cut, natural)| (*cut - natural).abs() > 0.5)
                .count()
                > 300
        );
    }
    assert_eq!(sample(&world("city", &[]), [0.0; 2], [9, 3], 50.0).heights(), [0.0; 27]);
}

#[test]
fn the_autopilot_drives_100_km_over_every_structure() {
    alone("hill_city::the_autopilot_drives_100_km_over_every_structure", || {
        assert_eq!(drive_100_km("hill-city").len(), 4)
    });
}
