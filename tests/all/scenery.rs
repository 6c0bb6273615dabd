//! Chunks and solids, as an engine gets them.

use std::collections::{HashMap, HashSet};

use farland::{
    World,
    glam::{DVec2, DVec3, IVec2, Vec3, Vec3Swizzles},
    scene::{Chunk, ChunkId, Scenery, Streamer},
};

use crate::support::*;

const CELLS: usize = Scenery::CHUNK_CELLS as usize;

/// What an engine holds.
struct Engine {
    streamer: Streamer,
    held: HashMap<ChunkId, Chunk>,
    shown: HashSet<ChunkId>,
}

impl Engine {
    fn new(world: &World, distance: f64) -> Self {
        let streamer = Streamer::new(&Scenery::new(world).unwrap(), distance, 32.0).unwrap();
        Self { streamer, held: HashMap::new(), shown: HashSet::new() }
    }

    /// Returns whether the view is complete.
    fn update(&mut self, eye: DVec3) -> bool {
        let update = self.streamer.update(eye);
        self.held.extend(update.made);
        assert!(update.shown.into_iter().all(|id| self.shown.insert(id)));
        assert!(update.hidden.iter().all(|id| self.shown.remove(id)));
        assert!(update.dropped.iter().all(|id| self.held.remove(id).is_some() && !self.shown.contains(id)));
        update.is_complete
    }

    fn complete(&mut self, eye: DVec3) {
        assert!((0..1000).any(|_| self.update(eye)));
    }

    fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.shown.iter().map(|id| &self.held[id])
    }

    fn over(&self, point: DVec2) -> Vec<&Chunk> {
        let holds = |chunk: &&Chunk| {
            ((point - chunk.origin.xz()) / f64::from(Scenery::CHUNK_CELLS << chunk.level)).floor() == DVec2::ZERO
        };
        self.chunks().filter(holds).collect()
    }
}

fn corner(chunk: &Chunk, index: usize) -> DVec3 {
    chunk.origin + chunk.land.vertices[index].position.as_dvec3()
}

#[test]
fn the_shown_chunks_cover_the_ground_once_at_every_step_and_memory_levels_off() {
    let mut engine = Engine::new(&world("plain", &[]), 700.0);
    let mut random = fastrand::Rng::with_seed(3);
    let mut counts = Vec::new();
    for step in 0..240 {
        let eye = DVec3::new(f64::from(step) * -37.0, 400.0, f64::from(step / 80) * 9e4);
        engine.update(eye);
        for _ in 0..20 {
            let point = eye.xz() + DVec2::from_angle(random.f64() * 7.0) * random.f64() * 690.0;
            assert_eq!(engine.over(point).len(), 1, "{step}");
        }
        counts.push(engine.held.len());
    }
    assert!(counts[239] <= counts[79] * 3 / 2 && counts[239] < 200, "{counts:?}");
}

#[test]
fn chunks_have_the_worlds_heights_and_plants_and_skirts_close_every_gap() {
    for preset in ["mountains", "wilds"] {
        let world = world(preset, &[]);
        let mut engine = Engine::new(&world, 1500.0);
        engine.complete(DVec3::new(-70.0, world.height_at(-70.0, 45.0).into(), 45.0));
        assert!(engine.chunks().map(|chunk| chunk.level).collect::<HashSet<_>>().len() >= 5);
        for chunk in engine.chunks() {
            let grid = (CELLS + 1).pow(2);
            for at in (0..grid).step_by(97).map(|index| corner(chunk, index)) {
                assert_eq!(at.y as f32, world.height_at(at.x, at.z));
            }
            // Whatever lies just outside its rim is above its hem.
            let middle = corner(chunk, grid / 2).xz();
            for hem in (grid..chunk.land.vertices.len()).map(|index| corner(chunk, index)) {
                for other in engine.over(hem.xz() + (hem.xz() - middle).normalize() * 0.1) {
                    let cell = ((hem.xz() - other.origin.xz()) / f64::from(1 << other.level)).round().as_usizevec2();
                    assert!(corner(other, cell.y * (CELLS + 1) + cell.x).y > hem.y, "{preset} {hem}");
                }
            }
            let [a, b, c] = [0, 1, 2].map(|index| corner(chunk, chunk.land.indices[index] as usize));
            assert!((b - a).cross(c - a).y > 0.0 && chunk.weights.len() == chunk.land.vertices.len());
            if chunk.level <= 2 {
                let own = world.objects(chunk.origin.xz().as_ivec2().into(), [Scenery::CHUNK_CELLS << chunk.level; 2]);
                let feet =
                    chunk.scene.plants.iter().map(|plant| (chunk.origin + plant.position.as_dvec3()).xz().as_i64vec2());
                assert!(feet.eq(own.map(|object| object.column.into())));
            }
        }
    }
}

#[test]
fn each_building_is_in_one_shown_chunk() {
    for preset in ["city", "hill-city"] {
        let world = world(preset, &[]);
        let city = world.city().unwrap();
        let mut engine = Engine::new(&world, 500.0);
        let eye = DVec3::new(-140.0, 70.0, -260.0);
        engine.complete(eye);
        let feet = |chunk: &Chunk| -> Vec<DVec2> {
            chunk.scene.buildings.iter().map(|building| (chunk.origin + building.position.as_dvec3()).xz()).collect()
        };
        let feet: Vec<DVec2> = engine.chunks().flat_map(feet).collect();
        let planned: Vec<_> =
            crate::city::square(city.lot_at(eye.xz()) - 6, 13).flat_map(|lot| city.buildings(lot)).collect();
        assert!(planned.len() > 30);
        for building in planned {
            assert_eq!(feet.iter().filter(|foot| foot.distance(building.centre) < 0.01).count(), 1);
        }
    }
}

#[test]
fn solids_have_the_ground_the_roads_and_the_trunks_and_end_with_a_map() {
    let town = world("hill-city", &[]);
    let scenery = Scenery::new(&town).unwrap();
    let [mut on_roads, mut trunks] = [0; 2];
    for solid in crate::city::square(IVec2::new(-7, -10), 6).map(|place| scenery.solid(place).unwrap()) {
        for (x, z) in [(3, 4), (16, 16), (29, 9), (8, 27)] {
            let local = Vec3::new(x as f32 + 0.13, 0.0, z as f32 + 0.07).xz();
            let at = solid.origin.xz() + local.as_dvec2();
            let Some(deck) = town.city().unwrap().road_height(at, 1e6) else { continue };
            let is_deck = |&[a, b, c]: &[Vec3; 3]| {
                let shares = Vec3::from(
                    [(b, c), (c, a), (a, b)].map(|(from, to)| (local - from.xz()).perp_dot(to.xz() - from.xz())),
                );
                let y = shares.dot(Vec3::new(a.y, b.y, c.y)) / shares.element_sum();
                shares.min_element() >= 0.0 && (f64::from(y) - deck).abs() < 0.25
            };
            assert!(solid.triangles.as_chunks().0.iter().any(is_deck), "{at}");
            assert!(f64::from(solid.heights[(z + 1) * Scenery::SOLID_SAMPLES as usize + x + 1]) < deck + 0.1);
            on_roads += 1;
        }
        assert!(solid.trunks.iter().all(|trunk| trunk.radius > 0.05 && trunk.radius < 3.0));
        trunks += solid.trunks.len();
    }
    assert!(on_roads > 10 && trunks > 0);

    let map = world("plain", &["terrain.size=[40, 20]"]);
    let scenery = Scenery::new(&map).unwrap();
    let heights = scenery.solid(IVec2::X).unwrap().heights;
    for (index, height) in (0..).zip(heights) {
        let [x, z] = [31 + index % 35, index / 35 - 1].map(f64::from);
        assert!(if map.covers(x, z) { height == map.height_at(x, z) } else { height.is_nan() });
    }
    assert!(scenery.solid(IVec2::MAX).is_none() && Streamer::new(&scenery, f64::NAN, 32.0).is_err());
}
