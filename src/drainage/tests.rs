use glam::{IVec2, Vec2Swizzles};

use super::{
    nodes::{Cover, NOWHERE},
    pyramid::MARGIN,
    *,
};
use crate::shaders::shared::drainage::{NO_WATER, REACH};

fn drainage(preset: &str, overrides: &[&str]) -> Drainage {
    let recipe = Recipe::open(preset, &[overrides, &["drainage.enabled=true"]].concat()).unwrap();
    let field = Arc::new(Field::new(&recipe, None, &Workers::shared()).unwrap());
    Drainage::new(&recipe, &field, None, &Arc::new(TileStore::new(1 << 28))).unwrap()
}

fn worlds() -> [Drainage; 3] {
    [
        drainage("wilds", &["seed=2", "drainage.lakes=1"]),
        drainage("wild-island", &[]),
        drainage("mountains", &["water.level=none", "drainage.strata=90", "drainage.alpine=0.7"]),
    ]
}

fn key(level: u32, x: i64, z: i64) -> TileKey {
    TileKey { level, place: I64Vec2::new(x, z) }
}

#[test]
fn on_every_level_land_drains_downhill_into_more_water_and_neighbouring_tiles_agree() {
    for drainage in worlds() {
        for level in 0..=drainage.rules.root {
            let [own, east, south] = [(0, 0), (1, 0), (0, 1)].map(|(x, z)| drainage.nodes(key(level, x, z)));
            for at in own.square.within(0) {
                for (other, shift) in [(&east, IVec2::X), (&south, IVec2::Y)] {
                    let there = at - shift * TILE;
                    assert!(there.min_element() < 0 || own.get(at) == other.get(there), "level {level} at {at}");
                }
            }
            for at in own.square.within(MARGIN) {
                let node = own.get(at);
                assert!(node.is_wet() || node.receiver != NOWHERE, "a pit on level {level} at {at}");
                if let Some(receiver) = node.outflow().map(|step| own.get(at + step)) {
                    assert!(receiver.height <= node.height, "uphill on level {level} at {at}: {node:?} {receiver:?}");
                    let ends = receiver.receiver == NOWHERE;
                    assert!(
                        ends || receiver.catchment >= node.catchment,
                        "level {level} at {at}: {node:?} {receiver:?}"
                    );
                }
                if let Some(step) = node.outflow().filter(|step| step.x * step.y != 0) {
                    let [a, b] = [at + step.with_y(0), at + step.with_x(0)];
                    let crosses = own.get(a).outflow() == Some(b - a) || own.get(b).outflow() == Some(a - b);
                    assert!(
                        !crosses,
                        "a crossing on level {level} at {at}: {node:?} {:?} {:?}",
                        own.get(a),
                        own.get(b)
                    );
                }
                assert!(node.cover != Cover::Sea || node.height == 0);
            }
        }
    }
}

#[test]
fn neighbouring_sheets_agree_on_the_knots_that_they_share() {
    for drainage in worlds() {
        for (x, z) in (-1..2).flat_map(|x| (-1..2).map(move |z| (x, z))) {
            let [own, east, south] = [(x, z), (x + 1, z), (x, z + 1)].map(|(x, z)| drainage.sheet(key(0, x, z)));
            for shared in (0..own.size.x).flat_map(|along| (TILE..own.size.x).map(move |out| IVec2::new(out, along))) {
                for (other, at, shift) in [(&east, shared, IVec2::X), (&south, shared.yx(), IVec2::Y)] {
                    assert_eq!(own.knots[own.index(at)], other.knots[other.index(at - shift * TILE)], "{x} {z}: {at}");
                }
            }
        }
    }
}

#[test]
fn a_river_that_has_not_moved_lies_on_the_line_of_the_level_above() {
    let drainage = drainage("wilds", &[]);
    let area = [DVec2::splat(-6000.0), DVec2::splat(6000.0)];
    let parents: Vec<Stretch> = drainage.all_stretches(area.map(|corner| corner * 1.1), 3).collect();
    let distance_to_parents = |point: DVec2| {
        let to_piece = |piece: &Stretch| {
            let [start, end] = piece.ends.map(|end| DVec2::from(end.column));
            point.distance(
                start.lerp(end, ((point - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0)),
            )
        };
        parents.iter().map(to_piece).fold(f64::MAX, f64::min)
    };
    let large: Vec<Stretch> = drainage.all_stretches(area, 2).filter(|piece| piece.ends[0].flow > 5.0).collect();
    let mean = |moves: f64| {
        let point = |piece: &Stretch| DVec2::from(piece.ends[0].column) - piece.moved[0].as_dvec2() * moves;
        large.iter().map(|piece| distance_to_parents(point(piece))).sum::<f64>() / large.len() as f64
    };
    // A cell of level 2 is 128 m.
    assert!(large.len() > 300 && mean(0.0) > 20.0 && mean(1.0) < 8.0, "{} {}", mean(0.0), mean(1.0));
}

/// The twin and the shader share their arithmetic, so this holds it to the formulas in floats.
#[test]
fn samples_follow_a_float_model_of_the_spline_and_the_carving() {
    let drainage = drainage("wilds", &["drainage.lakes=1"]);
    let carving = drainage.units.carving(0);
    let sheet = drainage.sheet(key(0, 0, 0));
    let metre = drainage.units.values_per_metre;
    let cell = f64::from(REACH);
    let mut random = fastrand::Rng::with_seed(1);
    let mut kinds = [0; 3];
    for index in 0..6000 {
        // Half of them near a segment.
        let near = sheet.segments[random.usize(..sheet.segments.len())].start.as_dvec2() / cell;
        let anywhere = DVec2::new(random.f64(), random.f64());
        let wanted = if index % 2 == 0 { near + (anywhere - 0.5) * 0.5 } else { anywhere * 128.0 };
        let position =
            ((wanted.clamp(DVec2::ONE, DVec2::splat(128.9)) + sheet.first.as_dvec2() + 0.5) * 8192.0).as_i64vec2();
        let place = position.as_dvec2() / 8192.0 - 0.5 - sheet.first.as_dvec2();
        let noise = f64::from(drainage.detail.base_values(&[position])[0]) / f64::from(1 << 21) - 1.0;
        let basis = |distance: f64| match distance.abs() {
            d if d < 1.0 => (4.0 - 6.0 * d * d + 3.0 * d.powi(3)) / 6.0,
            d => (2.0 - d).max(0.0).powi(3) / 6.0,
        };
        let spline = |number: &dyn Fn(usize) -> f64| -> f64 {
            let knots = (0..16).map(|i| place.as_ivec2() + IVec2::new(i % 4 - 1, i / 4 - 1));
            knots
                .map(|at| number(sheet.index(at)) * basis(place.x - f64::from(at.x)) * basis(place.y - f64::from(at.y)))
                .sum()
        };
        let roughness = spline(&|at| f64::from(sheet.knots[at].finish & 255)) / 256.0;
        let uncarved =
            (spline(&|at| sheet.knots[at].height.into()) + f64::from(carving.detail) * roughness * noise) / metre;
        if sheet.waters[sheet.index(place.as_ivec2())].still != NO_WATER {
            continue;
        }
        // In metres, over every segment of the tile and not only the cell's list.
        let waters = sheet.segments.iter().map(|segment| {
            let direction = segment.direction.as_dvec2().normalize();
            let offset = place * cell - segment.start.as_dvec2();
            let along = offset.dot(direction).clamp(0.0, segment.length.into());
            let edge = (offset - direction * along).length() - f64::from(segment.half_width)
                + noise * f64::from(carving.wobble);
            (edge * 32.0 / cell, (f64::from(segment.level) - along * f64::from(segment.fall) / 256.0) / metre)
        });
        let waters: Vec<(f64, f64)> = waters.filter(|&(edge, _)| edge < 32.0).collect();
        let edge = waters.iter().fold(32.0, |least, water| water.0.min(least));
        let coned = |rise: f64, reach: f64| {
            let near = waters.iter().filter(|water| water.0 < reach);
            near.fold(1e9, |least, (edge, level)| (level + rise * edge.max(0.0)).min(least)) - rise * edge.max(0.0)
        };
        let own_share = 1.0 - (edge / 8.0).clamp(0.0, 1.0);
        let level = coned(16.0, 8.0) * own_share + coned(2.0, 32.0) * (1.0 - own_share);

        let [value, water] = drainage.ground_at(&[position], 0).map(|numbers| numbers[0]);
        let ground = f64::from(value) / metre;
        if waters.is_empty() {
            assert!((ground - uncarved).abs() < 0.12 && water == NO_WATER, "{ground} {uncarved}");
            kinds[0] += 1;
        } else if edge > 0.2 {
            let eased = 1.0 - (1.0 - edge / 32.0).powi(2);
            let share = if uncarved > level { eased } else { eased.powi(3) };
            let expected = level + (uncarved - level) * share + edge.min(0.45) * (1.0 - eased);
            // A rough length is up to 1.3% out.
            assert!((ground - expected).abs() < 0.35 && water == NO_WATER, "{ground} {expected} {edge}");
            kinds[1] += 1;
        } else if edge < -0.5 {
            assert!((f64::from(water) / metre - level).abs() < 0.35 && ground < level - 0.05, "{ground} {level}");
            kinds[2] += 1;
        }
    }
    assert!(kinds.iter().all(|&count| count > 200), "{kinds:?}");
}

#[test]
fn strata_never_change_the_order_of_two_heights_and_make_benches_and_cliffs() {
    let drainage = drainage("canyons", &[]);
    let carving = drainage.units.carving(0);
    let stepped: Vec<i32> = (0..1 << 22).step_by(7).map(|value| twin::with_any_strata(&carving, value)).collect();
    assert!(stepped.is_sorted());
    let gains: Vec<f64> =
        stepped.iter().zip(&stepped[500..]).map(|(low, high)| f64::from(high - low) / 3500.0).collect();
    let share = |is: fn(f64) -> bool| gains.iter().filter(|&&gain| is(gain)).count() as f64 / gains.len() as f64;
    assert!(share(|gain| gain < 0.4) > 0.3 && share(|gain| gain > 3.0) > 0.05);
}
