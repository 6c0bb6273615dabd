//! Uploads city chunks and draws them. Prefabs are on the GPU once; a chunk is two lists of instances.

use std::{collections::BTreeMap, ops::Range};

use bytemuck::Zeroable;
use glam::Vec3Swizzles;
use wgpu::{BufferUsages, VertexStepMode};

use super::{
    Look, View,
    pipeline::{Call, Pipelines, PrefabDraw, Work},
};
use crate::{
    city::{Instances, Prefab},
    generate::Shape,
    gpu,
    shaders::{
        draw::{city_bent, city_rigid},
        shared::city::{CityView, PrefabVertex},
    },
};

/// A chunk's instances on the GPU: the rigid ones, then the bent ones, each sorted by prefab.
pub(crate) struct CityChunk([Option<Batches>; 2]);

struct Batches {
    instances: wgpu::Buffer,
    runs: Vec<(Prefab, Range<u32>)>,
}

impl CityChunk {
    pub fn upload(device: &wgpu::Device, instances: Instances) -> Self {
        Self([Batches::upload(device, instances.rigid), Batches::upload(device, instances.bent)])
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().flatten().map(|batches| batches.instances.size()).sum()
    }
}

impl Batches {
    fn upload<T: bytemuck::Pod>(device: &wgpu::Device, mut placed: Vec<(Prefab, T)>) -> Option<Self> {
        placed.sort_by_key(|(prefab, _)| *prefab);
        let mut end = 0;
        let runs: Vec<_> =
            placed.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, end..(end += run.len() as u32, end).1)).collect();
        let instances: Vec<T> = placed.into_iter().map(|(_, instance)| instance).collect();
        (!runs.is_empty())
            .then(|| Self { instances: gpu::buffer_with(device, "city chunk", &instances, BufferUsages::VERTEX), runs })
    }
}

pub(crate) struct CityPass {
    pipelines: [Pipelines; 2],
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    /// Each prefab's indices and first vertex.
    prefabs: BTreeMap<Prefab, (Range<u32>, i32)>,
}

impl CityPass {
    pub fn new(device: &wgpu::Device) -> Self {
        let (mut vertices, mut indices, mut prefabs) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (prefab, mesh) in Prefab::all().map(|prefab| (prefab, prefab.mesh())) {
            prefabs.insert(
                prefab,
                (indices.len() as u32..(indices.len() + mesh.indices.len()) as u32, vertices.len() as i32),
            );
            vertices.extend(mesh.vertices);
            indices.extend(mesh.indices);
        }
        let with = |instance, pipelines| Pipelines {
            buffers: vec![PrefabVertex::vertex_buffer_layout(VertexStepMode::Vertex), instance],
            ..pipelines
        };
        Self {
            pipelines: [
                with(
                    city_rigid::Rigid::vertex_buffer_layout(VertexStepMode::Instance),
                    Pipelines::new("buildings", city_rigid::SOURCE, city_rigid::create_pipeline_layout),
                ),
                with(
                    city_bent::Bent::vertex_buffer_layout(VertexStepMode::Instance),
                    Pipelines::new("roads", city_bent::SOURCE, city_bent::create_pipeline_layout),
                ),
            ],
            vertices: gpu::buffer_with(device, "prefab vertices", &vertices, BufferUsages::VERTEX),
            indices: gpu::buffer_with(device, "prefab indices", &indices, BufferUsages::INDEX),
            prefabs,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.vertices.size() + self.indices.size()
    }

    /// The calls that draw `chunks` for a view, and the quads in them.
    pub fn prepare(&mut self, device: &wgpu::Device, view: &View, chunks: &[&CityChunk]) -> ([Call; 2], u64) {
        let (eye, whole) = (view.frustum.eye, view.frustum.eye.xz().floor());
        let city =
            CityView { whole: whole.as_ivec2(), rest: (eye - whole.extend(0.0).xzy()).as_vec3(), ..CityView::zeroed() };
        let city = gpu::buffer_with(device, "city view", &[city], BufferUsages::UNIFORM);
        let bindings = city_rigid::bind_groups::BindGroup1::from_bindings(
            device,
            city_rigid::bind_groups::BindGroupLayout1 { city: city.as_entire_buffer_binding() },
        );
        let mut quads = 0;
        let calls = [0, 1].map(|kind| {
            let draws_of = |batches: &Batches| {
                let shown =
                    batches.runs.iter().filter(|(prefab, _)| view.texel.is_none_or(|texel| texel < prefab.grain()));
                let draws = shown.map(|(prefab, instances)| (self.prefabs[prefab].clone(), instances.clone()));
                (
                    batches.instances.clone(),
                    draws
                        .map(|((indices, first_vertex), instances)| PrefabDraw { indices, first_vertex, instances })
                        .collect::<Vec<_>>(),
                )
            };
            let batches: Vec<_> = chunks.iter().filter_map(|chunk| chunk.0[kind].as_ref()).map(draws_of).collect();
            quads += batches
                .iter()
                .flat_map(|(_, draws)| draws)
                .map(|draw| (draw.indices.len() * draw.instances.len()) as u64)
                .sum::<u64>()
                / 6;
            Call {
                pipeline: self.pipelines[kind]
                    .get(device, Look { shape: Shape::Faces, debug: false, holes: false, ..view.look }),
                bindings: Some(bindings.inner().clone()),
                work: Work::Prefabs { vertices: self.vertices.clone(), indices: self.indices.clone(), batches },
            }
        });
        (calls, quads)
    }
}
