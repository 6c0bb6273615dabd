//! The shapes of trees and rocks, and the calls that draw them.

use bytemuck::Zeroable;
use glam::Vec4;
use wgpu::BufferUsages;

use super::{
    Effects,
    cull::{Batch, List},
    pipeline::{Call, Pipelines, Shader, Work},
};
use crate::{
    generate::Shape,
    gpu::{self, Recorder},
    shaders::draw::scattered::{self, Lathe, MAX_RINGS, PROPS_PER_INSTANCE, bind_groups},
};

/// Each ring's radius and height in metres, from the foot up, for a conifer, a broadleaf tree and a rock.
type Profiles = [&'static [[f32; 2]]; 3];

/// A ring of this radius or less, at the start of a tree's profile, is trunk.
const TRUNK: f32 = 0.5;

const SMOOTH_NEAR: Profiles = [
    &[
        [0.3, 0.0],
        [0.2, 2.2],
        [2.5, 1.7],
        [1.1, 4.6],
        [2.0, 4.3],
        [0.75, 7.2],
        [1.4, 6.9],
        [0.4, 9.6],
        [0.8, 9.4],
        [0.0, 12.4],
    ],
    &[
        [0.36, 0.0],
        [0.22, 3.0],
        [1.9, 2.9],
        [3.0, 4.0],
        [3.3, 5.3],
        [2.5, 6.2],
        [2.6, 7.1],
        [1.8, 8.1],
        [0.9, 8.8],
        [0.0, 9.0],
    ],
    &[[0.8, 0.0], [1.0, 0.1], [0.9, 0.5], [0.55, 0.85], [0.0, 0.95]],
];
const SMOOTH_FAR: Profiles = [
    &[[0.5, 0.0], [2.6, 1.7], [1.3, 6.5], [0.0, 12.4]],
    &[[0.5, 0.0], [3.3, 3.8], [2.7, 7.4], [0.0, 9.0]],
    &[[0.9, 0.0], [0.9, 0.5], [0.0, 0.95]],
];
const BLOCK_NEAR: Profiles = [
    &[[0.5, 0.0], [0.5, 2.0], [2.5, 2.0], [2.5, 3.0], [1.5, 3.0], [1.5, 6.0], [0.5, 6.0], [0.5, 9.0], [0.0, 9.0]],
    &[[0.5, 0.0], [0.5, 3.0], [2.5, 3.0], [2.5, 6.0], [1.5, 6.0], [1.5, 7.0], [0.0, 7.0]],
    &[[0.49, 0.0], [0.49, 1.0], [0.0, 1.0]],
];
const BLOCK_FAR: Profiles = [
    &[[0.5, 0.0], [2.2, 2.0], [0.6, 8.5], [0.0, 9.0]],
    &[[0.5, 0.0], [2.5, 3.0], [2.3, 6.4], [0.0, 7.0]],
    &[[0.49, 0.0], [0.49, 1.0], [0.0, 1.0]],
];

struct PropModel {
    lathe: wgpu::Buffer,
    batch: Batch,
}

impl PropModel {
    fn new(device: &wgpu::Device, profiles: Profiles, sides: u32) -> Self {
        let rings = profiles.iter().map(|profile| profile.len() as u32).max().unwrap_or(0);
        let ring = |at: usize| {
            let kind = at / MAX_RINGS as usize;
            let ring = at % MAX_RINGS as usize;
            let profile = profiles[kind];
            let [radius, height] = profile[ring.min(profile.len() - 1)];
            let is_trunk = kind < 2 && profile.iter().take(ring + 1).all(|[radius, _]| *radius <= TRUNK);
            Vec4::new(radius, height, f32::from(!is_trunk), height / profile[profile.len() - 1][1])
        };
        let corner = |prop: u32, ring: u32, side: u32| (prop << 7 | ring << 3 | (side % sides)) as u16;
        let quads = (0..PROPS_PER_INSTANCE)
            .flat_map(|prop| (0..rings - 1).flat_map(move |ring| (0..sides).map(move |side| (prop, ring, side))));
        let indices: Vec<[u16; 6]> = quads
            .map(|(prop, ring, side)| {
                [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(up, on)| corner(prop, ring + up, side + on))
            })
            .collect();
        let lathe = Lathe { profiles: std::array::from_fn(ring), sides, ..Lathe::zeroed() };
        Self {
            lathe: gpu::buffer_with(device, "prop lathe", &[lathe], BufferUsages::UNIFORM),
            batch: Batch {
                indices: gpu::buffer_with(device, "prop indices", &indices, BufferUsages::INDEX),
                items: PROPS_PER_INSTANCE,
                quads_per_item: (rings - 1) * sides,
            },
        }
    }
}

pub(super) struct PropPass {
    pub pipelines: Pipelines,
    /// Block and smooth, each near and far.
    models: [[PropModel; 2]; 2],
}

impl PropPass {
    pub fn new(device: &wgpu::Device) -> Self {
        let models = [[(BLOCK_NEAR, 4), (BLOCK_FAR, 4)], [(SMOOTH_NEAR, 7), (SMOOTH_FAR, 4)]];
        Self {
            pipelines: Pipelines::new(
                device,
                Shader::new("props", scattered::SOURCE, scattered::create_pipeline_layout),
            ),
            models: models.map(|style| style.map(|(profiles, sides)| PropModel::new(device, profiles, sides))),
        }
    }

    fn model(&self, shape: Shape, far: bool) -> &PropModel {
        &self.models[usize::from(shape == Shape::Patches)][usize::from(far)]
    }

    pub fn batch(&self, shape: Shape, far: bool) -> Batch {
        self.model(shape, far).batch.clone()
    }

    pub fn call(
        &mut self,
        recorder: &mut Recorder,
        effects: Effects,
        far: bool,
        terrain: &wgpu::Buffer,
        list: &List,
    ) -> Call {
        let pipeline = self.pipelines.get(effects);
        let model = self.model(effects.shape, far);
        let buffers = [&list.totals, terrain, &list.draws.buffer, &list.items.buffer, &model.lathe];
        let visible = list.visible();
        let bindings = recorder.bind("props", buffers, |device, [_, terrain, draws, list, lathe]| {
            let layout = bind_groups::BindGroupLayout1 { terrain, draws, list, visible, lathe };
            bind_groups::BindGroup1::from_bindings(device, layout).inner().clone()
        });
        let work = Work::Indirect { indices: model.batch.indices.clone(), arguments: list.totals.clone() };
        Call { pipeline, bindings: Some(bindings), work }
    }
}
