//! Static bodies round the bodies that move.

use std::collections::{HashMap, HashSet};

use farland::{
    glam::{DVec2, DVec3, IVec2, Vec3, Vec3Swizzles},
    scene::{Scenery, Solid},
};
use godot::{
    classes::{CapsuleShape3D, ConcavePolygonShape3D, HeightMapShape3D, Shape3D, StaticBody3D},
    prelude::*,
};

use crate::{arrays::clockwise, vector, worker::Worker};

/// A body's ground reaches this many metres round it at once, however long that takes.
const UNDERFOOT: f64 = 4.0;
/// Few, so that the thread is never busy with ground that a body has left behind.
const MOST_ORDERED: usize = 4;

pub struct Collision {
    pub root: Gd<Node3D>,
    scenery: Scenery,
    worker: Worker<IVec2, (IVec2, Option<Solid>)>,
    ordered: HashSet<IVec2>,
    /// Each with its place in the world.
    squares: HashMap<IVec2, (Gd<StaticBody3D>, DVec3)>,
    pub layer: u32,
    /// Where the root lies in the world.
    origin: DVec3,
}

impl Collision {
    pub fn new(scenery: &Scenery, layer: u32) -> Self {
        let mut root = Node3D::new_alloc();
        root.set_name("Collision");
        let maker = scenery.clone();
        let worker = Worker::new("farland-collision", move |place| (place, maker.solid(place)));
        Self {
            root,
            scenery: scenery.clone(),
            worker,
            ordered: HashSet::new(),
            squares: HashMap::new(),
            layer,
            origin: DVec3::ZERO,
        }
    }

    /// Keeps the ground solid for `radius` round some points of the world.
    pub fn follow(&mut self, bodies: &[DVec3], radius: f64) {
        // One for each body, so that the frame stays short and a crowd is still served.
        for _ in 0..bodies.len().max(1) {
            let Some((place, solid)) = self.worker.answer() else { break };
            self.ordered.remove(&place);
            self.add(place, solid);
        }
        // Only a body that is new, has jumped or has outrun the thread lacks these.
        for (_, place) in self.missing(bodies, UNDERFOOT) {
            self.add(place, self.scenery.solid(place));
        }
        for (_, place) in self.missing(bodies, radius) {
            if self.ordered.len() < MOST_ORDERED && self.ordered.insert(place) {
                self.worker.order(place);
            }
        }
        let side = self.scenery.solid_side();
        let is_far = |place: &IVec2| bodies.iter().all(|body| distance(*place, side, body.xz()) > radius + side);
        let far = self.squares.extract_if(|place, _| is_far(place));
        far.take(bodies.len().max(1) * 2).for_each(|(_, (body, _))| body.free());
    }

    pub fn move_origin(&mut self, origin: DVec3) {
        if std::mem::replace(&mut self.origin, origin) == origin {
            return;
        }
        for (body, place) in self.squares.values_mut() {
            body.set_position(vector((*place - origin).as_vec3()));
            // The physics would otherwise learn of it only after the next step.
            body.force_update_transform();
        }
    }

    /// The squares within `radius` of a body that are not there, each with its distance, nearest first.
    fn missing(&self, bodies: &[DVec3], radius: f64) -> Vec<(f64, IVec2)> {
        let side = self.scenery.solid_side();
        let mut missing = Vec::new();
        for body in bodies.iter().map(|body| body.xz()).filter(|body| body.is_finite()) {
            let [first, last] = [body - radius, body + radius].map(|corner| (corner / side).floor().as_ivec2());
            let places = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z)));
            let absent = places.filter(|place| !self.squares.contains_key(place));
            missing
                .extend(absent.map(|place| (distance(place, side, body), place)).filter(|&(away, _)| away <= radius));
        }
        missing.sort_by(|a, b| a.0.total_cmp(&b.0));
        missing
    }

    fn add(&mut self, place: IVec2, solid: Option<Solid>) {
        let Some(solid) = solid.filter(|_| !self.squares.contains_key(&place)) else { return };
        let mut body = StaticBody3D::new_alloc();
        body.set_collision_layer(self.layer);
        body.set_position(vector((solid.origin - self.origin).as_vec3()));
        for (shape, transform) in shapes(&solid, self.scenery.solid_side() as f32) {
            let holder = body.clone();
            let owner = body.create_shape_owner(&holder);
            body.shape_owner_set_transform(owner, transform);
            body.shape_owner_add_shape(owner, &shape);
        }
        self.root.add_child(&body);
        self.squares.insert(place, (body, solid.origin));
    }
}

/// From a point of the map to the nearest of a square.
fn distance(place: IVec2, side: f64, point: DVec2) -> f64 {
    let first = place.as_dvec2() * side;
    point.max(first).min(first + side).distance(point)
}

fn shapes(solid: &Solid, side: f32) -> Vec<(Gd<Shape3D>, Transform3D)> {
    let mut shapes = Vec::new();
    if solid.heights.iter().any(|height| !height.is_nan()) {
        // A height map's samples are 1 apart, round its middle, and it can only be scaled evenly.
        let spacing = side / Scenery::SOLID_CELLS as f32;
        let mut ground = HeightMapShape3D::new_gd();
        ground.set_map_width(Scenery::SOLID_SAMPLES as i32);
        ground.set_map_depth(Scenery::SOLID_SAMPLES as i32);
        ground.set_map_data(&solid.heights.iter().map(|height| height / spacing).collect());
        let middle = Vector3::new(side / 2.0, 0.0, side / 2.0);
        shapes.push((ground.upcast(), Transform3D::new(Basis::from_scale(Vector3::splat(spacing)), middle)));
    }
    if !solid.triangles.is_empty() {
        let mut built = ConcavePolygonShape3D::new_gd();
        built.set_faces(&clockwise(&solid.triangles).map(vector).collect());
        shapes.push((built.upcast(), Transform3D::IDENTITY));
    }
    for trunk in &solid.trunks {
        // Its lower half is under the ground.
        let mut capsule = CapsuleShape3D::new_gd();
        capsule.set_radius(trunk.radius);
        capsule.set_height(2.0 * trunk.height.max(trunk.radius));
        let middle = trunk.foot - Vec3::Y * (trunk.radius - trunk.height).max(0.0);
        shapes.push((capsule.upcast(), Transform3D::new(Basis::IDENTITY, vector(middle))));
    }
    shapes
}
