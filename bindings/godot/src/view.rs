//! The chunks round the camera, as nodes. A thread makes them, and the main one takes a few small steps each frame.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    sync::Arc,
    time::Instant,
};

use farland::{
    Result,
    glam::DVec3,
    scene::{Chunk, ChunkId, Material, Prototype, Scenery, Streamer, Update},
};
use godot::{
    classes::{
        self, ArrayMesh, GeometryInstance3D, MeshInstance3D, MultiMesh, MultiMeshInstance3D,
        geometry_instance_3d::ShadowCastingSetting, multi_mesh::TransformFormat,
    },
    prelude::*,
};

use crate::{
    arrays::{Arrays, transform_rows},
    resources::{Resources, ground_material},
    vector,
    worker::Worker,
};

/// A complete view is left as it is until the camera has moved this many metres.
const LEAST_MOVE: f64 = 4.0;
/// Plants cast shadows up to this level of detail.
const LAST_SHADOWED: u32 = 1;

enum Step {
    /// The pieces that follow are this chunk's.
    Begin(ChunkId, DVec3),
    Land(Arrays),
    Water(Arc<Material>, Arrays),
    Built(Arc<Material>, Arrays),
    Plants {
        prototype: Arc<Prototype>,
        transforms: Vec<f32>,
        casts_shadows: bool,
    },
    Swap {
        shown: Vec<ChunkId>,
        hidden: Vec<ChunkId>,
    },
    Free(ChunkId),
}

struct Batch {
    steps: Vec<Step>,
    /// The eye, if the view from there is complete.
    complete_from: Option<DVec3>,
}

/// What a view is made for.
#[derive(Clone, PartialEq)]
pub struct Look {
    pub distance: f64,
    pub detail: f64,
    /// What the user wants in place of ours.
    pub ground: Option<Gd<classes::Material>>,
    pub water: Option<Gd<classes::Material>>,
}

pub struct View {
    pub root: Gd<Node3D>,
    pub look: Look,
    /// Where the root lies in the world.
    origin: DVec3,
    worker: Worker<DVec3, Batch>,
    is_waiting: bool,
    steps: VecDeque<Step>,
    complete_from: Option<DVec3>,
    /// Each with its place in the world.
    chunks: HashMap<ChunkId, (Gd<Node3D>, DVec3)>,
    begun: Option<Gd<Node3D>>,
    resources: Resources,
    ground: Gd<classes::Material>,
}

impl View {
    pub fn new(scenery: &Scenery, look: Look) -> Result<Self> {
        let mut streamer = Streamer::new(scenery, look.distance, look.detail)?;
        let mut root = Node3D::new_alloc();
        root.set_name("Chunks");
        Ok(Self {
            root,
            worker: Worker::new("farland-chunks", move |eye| batch(streamer.update(eye), eye)),
            is_waiting: false,
            steps: VecDeque::new(),
            complete_from: None,
            chunks: HashMap::new(),
            begun: None,
            resources: Resources::default(),
            ground: look.ground.clone().unwrap_or_else(ground_material),
            look,
            origin: DVec3::ZERO,
        })
    }

    /// Whether all is there that a camera at `eye` should see, but for its last few steps.
    pub fn is_complete(&self, eye: DVec3) -> bool {
        self.steps.is_empty() && self.complete_from.is_some_and(|from| from.distance(eye) < LEAST_MOVE)
    }

    /// Starts no step after the `deadline`, but for the first.
    pub fn follow(&mut self, eye: DVec3, deadline: Instant) {
        if self.steps.is_empty()
            && let Some(batch) = self.worker.answer()
        {
            self.steps = batch.steps.into();
            self.complete_from = batch.complete_from;
            self.is_waiting = false;
        }
        // The thread makes the next batch while this one is taken.
        if !self.is_waiting && self.complete_from.is_none_or(|from| from.distance(eye) >= LEAST_MOVE) {
            self.worker.order(eye);
            self.is_waiting = true;
        }
        while let Some(step) = self.steps.pop_front() {
            self.take(step);
            if Instant::now() > deadline {
                break;
            }
        }
    }

    pub fn move_origin(&mut self, origin: DVec3) {
        if std::mem::replace(&mut self.origin, origin) == origin {
            return;
        }
        self.chunks.values_mut().for_each(|(node, place)| node.set_position(vector((*place - origin).as_vec3())));
    }

    fn take(&mut self, step: Step) {
        match step {
            Step::Begin(id, place) => {
                let mut node = Node3D::new_alloc();
                node.set_visible(false);
                node.set_position(vector((place - self.origin).as_vec3()));
                self.root.add_child(&node);
                self.chunks.insert(id, (node.clone(), place));
                self.begun = Some(node);
            }
            Step::Land(arrays) => self.add(surface_node(&arrays, &self.ground), true),
            Step::Water(material, arrays) => {
                let material = self.look.water.clone().unwrap_or_else(|| self.resources.material(&material));
                self.add(surface_node(&arrays, &material), false);
            }
            Step::Built(material, arrays) => {
                let material = self.resources.material(&material);
                self.add(surface_node(&arrays, &material), true);
            }
            Step::Plants { prototype, transforms, casts_shadows } => {
                let mut plants = MultiMesh::new_gd();
                plants.set_transform_format(TransformFormat::TRANSFORM_3D);
                plants.set_mesh(&self.resources.mesh(&prototype));
                plants.set_instance_count(transforms.len() as i32 / 12);
                plants.set_buffer(&transforms.as_slice().into());
                let mut node = MultiMeshInstance3D::new_alloc();
                node.set_multimesh(&plants);
                self.add(node.upcast(), casts_shadows);
            }
            Step::Swap { shown, hidden } => {
                for (ids, is_visible) in [(shown, true), (hidden, false)] {
                    let chunks = ids.iter().filter_map(|id| self.chunks.get(id));
                    chunks.for_each(|(node, _)| node.clone().set_visible(is_visible));
                }
            }
            Step::Free(id) => self.chunks.remove(&id).into_iter().for_each(|(node, _)| node.free()),
        }
    }

    fn add(&mut self, mut node: Gd<GeometryInstance3D>, casts_shadows: bool) {
        node.set_cast_shadows_setting(if casts_shadows { ShadowCastingSetting::ON } else { ShadowCastingSetting::OFF });
        self.begun.as_mut().expect("a chunk's steps start with Begin").add_child(&node);
    }
}

fn surface_node(arrays: &Arrays, material: &Gd<classes::Material>) -> Gd<GeometryInstance3D> {
    let mut mesh = ArrayMesh::new_gd();
    arrays.add_to(&mut mesh);
    mesh.surface_set_material(0, material);
    let mut node = MeshInstance3D::new_alloc();
    node.set_mesh(&mesh);
    node.upcast()
}

fn batch(update: Update, eye: DVec3) -> Batch {
    let mut steps = Vec::new();
    update.made.iter().for_each(|(id, chunk)| add_steps(*id, chunk, &mut steps));
    steps.push(Step::Swap { shown: update.shown, hidden: update.hidden });
    steps.extend(update.dropped.into_iter().map(Step::Free));
    Batch { steps, complete_from: update.is_complete.then_some(eye) }
}

fn add_steps(id: ChunkId, chunk: &Chunk, steps: &mut Vec<Step>) {
    steps.push(Step::Begin(id, chunk.origin));
    if !chunk.land.indices.is_empty() {
        steps.push(Step::Land(Arrays::weighed(&chunk.land, &chunk.weights)));
    }
    for (material, surface) in &chunk.scene.water.surfaces {
        steps.push(Step::Water(material.clone(), Arrays::whole(surface)));
    }
    for (material, surface) in &chunk.scene.joined().surfaces {
        steps.extend(Arrays::pieces(surface).map(|arrays| Step::Built(material.clone(), arrays)));
    }
    let mut plants = BTreeMap::new();
    for plant in &chunk.scene.plants {
        let (_, transforms) = plants.entry(&plant.prototype.name).or_insert((&plant.prototype, Vec::new()));
        transforms.extend(transform_rows(plant));
    }
    let casts_shadows = chunk.level <= LAST_SHADOWED;
    let step = |(prototype, transforms): (&Arc<Prototype>, _)| Step::Plants {
        prototype: prototype.clone(),
        transforms,
        casts_shadows,
    };
    steps.extend(plants.into_values().map(step));
}
