//! Exported ground leaves every road open: it is under the road, above a tunnel, or a hole.

use std::collections::HashMap;

use farland::{
    World,
    city::{CellKind, Structure},
    glam::{DVec2, DVec3, IVec2, Vec3Swizzles},
};

use crate::{engines, readers, support::*};

/// The height of a tunnel inside.
const BORE: f64 = 6.0;

/// A point of a road's surface, and whether it is in a tunnel.
type Spot = (DVec3, bool);

/// The north-west corner of 256 m round the tunnel nearest to the origin.
fn near_a_tunnel(world: &World) -> DVec2 {
    let city = world.city().unwrap();
    let tunnels =
        crate::city::square(IVec2::splat(-70), 140).filter(|&place| city.cell(place).structure == Structure::Tunnel);
    let place = tunnels.min_by_key(|place| place.length_squared()).unwrap();
    (city.to_world((place.as_dvec2() + 0.5) * city.cell_size()) - 128.0).round()
}

/// Points all over the asphalt of a square, 0.7 m apart.
fn spots(world: &World, origin: DVec2, side: f64) -> Vec<Spot> {
    let city = world.city().unwrap();
    let region = farland::Region { origin: (origin + 1.13).into(), size: [((side - 2.0) / 0.7) as u32; 2], step: 0.7 };
    let spot = |(x, z): (f64, f64)| {
        let at = DVec2::new(x, z);
        let cell = city.cell(city.lot_at(at));
        let offset = city.to_grid(at) - (cell.place.as_dvec2() + 0.5) * city.cell_size();
        let is_asphalt = cell.kind != CellKind::Town && cell.distance_from_centre_line(offset) < 6.0;
        Some((
            DVec3::new(x, city.road_height(at, -1e6).filter(|_| is_asphalt)?, z),
            cell.structure == Structure::Tunnel,
        ))
    };
    let spots: Vec<Spot> = points(&region).filter_map(spot).collect();
    assert!(spots.iter().any(|spot| spot.1) && spots.iter().any(|spot| !spot.1));
    spots
}

/// `ground` gives the height at a point, or none in a hole.
fn assert_open(what: &str, spots: &[Spot], step: f64, ground: impl Fn(DVec2) -> Option<f64>) {
    for (at, is_tunnel) in spots {
        let above = ground(at.xz()).map(|ground| ground - at.y);
        assert!(
            above.is_none_or(|above| above < 0.0 || *is_tunnel && above > BORE),
            "{what}: {above:?} m over the road at {at}"
        );
    }
    // Holes are only at the mouths, of which there are few.
    let holes = spots.iter().filter(|(at, _)| ground(at.xz()).is_none()).count() as f64 * 0.49;
    assert!(holes > 0.0 && holes < 4.0 * 12.0 * 3.5 * step, "{what}: {holes} square metres of holes");
}

#[test]
fn engines_get_open_roads_a_hole_mask_and_a_road_mask() {
    let world = world("hill-city", &[]);
    let origin = near_a_tunnel(&world);
    for (format, side, step) in [
        ("unity", 257, 1.0),
        ("unity", 65, 4.0),
        ("unreal", 253, 1.0),
        ("unreal", 64, 4.0),
        ("godot", 256, 1.0),
        ("godot", 64, 4.0),
        ("unity", 33, 16.0),
        ("unreal", 15, 64.0),
    ] {
        let (files, meta) = exported(&format!(
            "hill-city --format {format} --origin {},{} --size {side} --step {step}",
            origin.x, origin.y
        ));
        let heights = engines::heights(&files, &meta);
        let [(size, holes), (_, roads)] = ["holes.png", "roads.png"].map(|name| readers::png(&files[name]));
        let spots = spots(&world, origin, (f64::from(side - 1) * step).min(400.0));
        let mask = |mask: &[u8], at: DVec2| mask[at.y as usize * size[0] as usize + at.x as usize];
        assert_open(&format!("{format} at {step}"), &spots, step, |at| {
            let at = (at - origin) / step;
            let corners =
                || [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| mask(&holes, at + corner) == 255);
            let is_hole = match format {
                "unity" => mask(&holes, at) == 255,
                "unreal" => corners() == [true; 4],
                // Terrain3D drops each triangle that has a hole at a corner.
                _ => {
                    let [north_west, north_east, south_west, south_east] = corners();
                    north_east || south_west || if at.fract().element_sum() > 1.0 { south_east } else { north_west }
                }
            };
            (!is_hole).then(|| engines::surface(&heights, side as usize, format, at))
        });
        if format == "godot" {
            let words = readers::exr(&files["control.exr"], size);
            assert!(words.iter().zip(&holes).all(|(word, &hole)| (word & 4 != 0) == (hole == 255)));
            let city = world.city().unwrap();
            let is_road = |(x, z): (f64, f64)| {
                let cell = city.cell(city.lot_at(DVec2::new(x, z)));
                cell.kind != CellKind::Town && cell.structure != Structure::Tunnel
            };
            let places = points(&farland::Region { origin: origin.into(), size, step });
            assert!(places.zip(&roads).all(|(at, &cover)| if is_road(at) { cover >= 63 } else { cover <= 192 }));
        }
        if step == 1.0 {
            let places = points(&farland::Region::new(origin.into(), [side; 2]));
            assert!(
                places.zip(&heights).all(|((x, z), height)| (f64::from(world.height_at(x, z)) - height).abs() < 0.003)
            );
        }
    }
}

#[test]
fn meshes_leave_the_roads_open() {
    let world = world("hill-city", &[]);
    let origin = near_a_tunnel(&world);
    let spots = spots(&world, origin, 256.0);
    for (flags, step) in [
        ("--size 257 --max-error 2", 1.0),
        ("--size 65 --step 4 --max-error 5", 4.0),
        ("--size 65 --step 4 --style blocks", 4.0),
    ] {
        let (files, _) = exported(&format!("hill-city --format glb --origin {},{} {flags}", origin.x, origin.y));
        let is_ground = |name: &str| name == "terrain" || world.recipe().layers.iter().any(|layer| layer.name == name);
        let mut by_square: HashMap<IVec2, Vec<[DVec3; 3]>> = HashMap::new();
        for (_, [a, b, c]) in
            readers::Glb::new(&files["world.glb"]).triangles("ground").into_iter().filter(|(name, _)| is_ground(name))
        {
            let [low, high] = [a.min(b).min(c), a.max(b).max(c)].map(|corner| (corner.xz() / 4.0).floor().as_ivec2());
            for square in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z))) {
                by_square.entry(square).or_default().push([a, b, c]);
            }
        }
        assert_open(flags, &spots, step, |at| {
            by_square.get(&(at / 4.0).floor().as_ivec2())?.iter().find_map(|&[a, b, c]| {
                let shares = [(b, c), (c, a), (a, b)].map(|(from, to)| (at - from.xz()).perp_dot(to.xz() - from.xz()));
                let shares = DVec3::from(shares);
                (shares.min_element() >= 0.0).then(|| shares.dot(DVec3::new(a.y, b.y, c.y)) / shares.element_sum())
            })
        });
    }
}
