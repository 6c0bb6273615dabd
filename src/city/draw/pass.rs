//! Uploads city chunks and draws them. Prefabs are on the GPU once; a chunk is two lists of instances.

use std::{collections::BTreeMap, ops::Range};

use bytemuck::Zeroable;
use glam::Vec3Swizzles;
use wgpu::{BufferUsages, VertexStepMode};

use crate::{
    city::{
        Car, Prefab,
        scene::{Facade, Instances},
    },
    draw::{Call, Effects, MeshDraw, Pipelines, Shader, Vantage, Work},
    gpu::{self, Recorder},
    shaders::{
        draw::{city_bent, city_rigid},
        shared::city::{CityView, PrefabVertex},
    },
};

/// A chunk's instances on the GPU: the rigid ones, then the bent ones, each sorted by prefab.
pub(super) struct CityChunk([Option<Batches>; 2]);

struct Batches {
    instances: wgpu::Buffer,
    runs: Vec<Run>,
}

/// The instances of one prefab.
struct Run {
    prefab: Prefab,
    instances: Range<u32>,
    /// For window frames, the walls that those instances make up.
    facades: Vec<Facade>,
}

impl CityChunk {
    pub fn upload(device: &wgpu::Device, Instances { rigid, bent, facades, .. }: Instances) -> Self {
        Self([Batches::upload(device, rigid, &facades), Batches::upload(device, bent, &[])])
    }

    /// Makes this, a chunk that holds only a car, hold it in another place.
    pub fn move_car(&self, recorder: &mut Recorder, car: &Car) {
        for (batches, (_, instance)) in self.0.iter().flatten().zip(Instances::of_car(car).rigid) {
            recorder.write(&batches.instances, &[instance]);
        }
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().flatten().map(|batches| batches.instances.size()).sum()
    }
}

impl Batches {
    fn upload<T: bytemuck::Pod>(
        device: &wgpu::Device,
        mut placed: Vec<(Prefab, T)>,
        facades: &[Facade],
    ) -> Option<Self> {
        placed.sort_by_key(|(prefab, _)| *prefab);
        let mut runs: Vec<Run> = Vec::new();
        for same in placed.chunk_by(|a, b| a.0 == b.0) {
            let prefab = same[0].0;
            let first = runs.last().map_or(0, |run| run.instances.end);
            let facades = facades.iter().filter(|facade| facade.prefab == prefab).copied().collect();
            runs.push(Run { prefab, instances: first..first + same.len() as u32, facades });
        }
        let instances: Vec<T> = placed.into_iter().map(|(_, instance)| instance).collect();
        let usage = BufferUsages::VERTEX | BufferUsages::COPY_DST;
        (!runs.is_empty()).then(|| Self { instances: gpu::buffer_with(device, "city chunk", &instances, usage), runs })
    }
}

pub(super) struct CityPass {
    pipelines: [Pipelines; 2],
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    /// All of a frame's vantages share it, since they share the camera's place.
    uniform: wgpu::Buffer,
    /// Each prefab's indices and first vertex.
    prefabs: BTreeMap<Prefab, (Range<u32>, i32)>,
}

impl CityPass {
    pub fn new(device: &wgpu::Device) -> Self {
        let mut vertices = Vec::new();
        let mut indices = Vec::new();
        let mut prefabs = BTreeMap::new();
        for (prefab, mesh) in Prefab::all().map(|prefab| (prefab, prefab.mesh())) {
            prefabs.insert(
                prefab,
                (indices.len() as u32..(indices.len() + mesh.indices.len()) as u32, vertices.len() as i32),
            );
            vertices.extend(mesh.vertices);
            indices.extend(mesh.indices);
        }
        let with = |instance, shader| {
            let buffers = vec![PrefabVertex::vertex_buffer_layout(VertexStepMode::Vertex), instance];
            Pipelines::new(device, Shader { buffers, ..shader })
        };
        Self {
            pipelines: [
                with(
                    city_rigid::Rigid::vertex_buffer_layout(VertexStepMode::Instance),
                    Shader::new(
                        "buildings",
                        city_rigid::SOURCE,
                        city_rigid::bind_groups::BindGroup1::get_bind_group_layout,
                    ),
                ),
                with(
                    city_bent::Bent::vertex_buffer_layout(VertexStepMode::Instance),
                    Shader::new("roads", city_bent::SOURCE, city_bent::bind_groups::BindGroup1::get_bind_group_layout),
                ),
            ],
            vertices: gpu::buffer_with(device, "prefab vertices", &vertices, BufferUsages::VERTEX),
            indices: gpu::buffer_with(device, "prefab indices", &indices, BufferUsages::INDEX),
            uniform: gpu::uniform::<CityView>(device, "city view"),
            prefabs,
        }
    }

    pub fn compile(&mut self, all_effects: &[Effects]) -> bool {
        self.pipelines[0].start(all_effects) & self.pipelines[1].start(all_effects)
    }

    pub fn bytes(&self) -> u64 {
        self.vertices.size() + self.indices.size()
    }

    /// The calls that draw `chunks` for a vantage, and the quads in them. `culling` leaves out unseen window frames.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        vantage: &Vantage,
        chunks: &[&CityChunk],
        culling: bool,
    ) -> (Vec<Call>, u64) {
        let kinds = [0, 1].map(|kind| {
            let batches = chunks.iter().filter_map(|chunk| chunk.0[kind].as_ref());
            batches
                .map(|batches| (batches.instances.clone(), self.draws(batches, vantage, culling)))
                .collect::<Vec<_>>()
        });
        let draws = kinds.iter().flatten().flat_map(|(_, draws)| draws);
        let quads = draws.map(|draw| (draw.indices.len() * draw.instances.len()) as u64).sum::<u64>() / 6;

        let eye = vantage.frustum.eye;
        let whole = vantage.frustum.eye.xz().floor();
        let city =
            CityView { whole: whole.as_ivec2(), rest: (eye - whole.extend(0.0).xzy()).as_vec3(), ..CityView::zeroed() };
        recorder.write(&self.uniform, &[city]);
        let bindings = recorder.bind("city", [&self.uniform], |device, [city]| {
            let layout = city_rigid::bind_groups::BindGroupLayout1 { city };
            city_rigid::bind_groups::BindGroup1::from_bindings(device, layout).inner().clone()
        });
        let calls = self.pipelines.iter_mut().zip(kinds).map(|(pipelines, batches)| Call {
            pipeline: pipelines.get(vantage.effects),
            bindings: Some(bindings.clone()),
            work: Work::Meshes { vertices: self.vertices.clone(), indices: self.indices.clone(), batches },
        });
        (calls.collect(), quads)
    }

    fn draws(&self, batches: &Batches, vantage: &Vantage, culling: bool) -> Vec<MeshDraw> {
        let mut draws = Vec::new();
        for run in batches.runs.iter().filter(|run| vantage.is_camera() || vantage.grain() < run.prefab.grain()) {
            let (indices, first_vertex) = self.prefabs[&run.prefab].clone();
            let whole = MeshDraw { indices, first_vertex, instances: run.instances.clone() };
            if !culling || run.facades.is_empty() {
                draws.push(whole);
                continue;
            }
            let mut first = whole.instances.start;
            for facade in &run.facades {
                let index_of = |bay: u32| whole.indices.start + bay * whole.indices.len() as u32 / facade.bays;
                draws.extend(facade.visible(&vantage.frustum, vantage.is_camera()).map(|[bays, storeys]| MeshDraw {
                    indices: index_of(bays.start)..index_of(bays.end),
                    instances: first + storeys.start..first + storeys.end,
                    ..whole
                }));
                first += facade.storeys;
            }
        }
        draws
    }
}
