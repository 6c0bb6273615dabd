//! The cases that time generation: 4096 x 4096 heights and layers, and 1024 x 1024 columns of faces.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use farland::{Generator, Gpu, Mesher, Region, SampleBuffer, World};
use serde_json::{Value, json};

use super::{Case, Group, cpu, drainage, run_once, world};

pub const SIDE: u32 = 4096;
const MESH_CHUNKS: u16 = 1024 / Mesher::CHUNK as u16;

pub const NOISE: Group = &[
    ("noise", |rig| Fill::generated(rig.gpu()?, world("plain", &[])?)),
    ("noise-unity", |rig| Fill::generated(rig.gpu()?, world("plain", &["terrain.noise=unity", "seed=1234.5"])?)),
    ("noise-plain", |rig| Fill::baseline(rig.gpu()?, "plain", 0, [SIDE / 64, SIDE])),
    ("buffer-fill", |rig| Fill::baseline(rig.gpu()?, "fill", 1, [SIDE * SIDE / 1024, 1])),
    ("noise-mountains", |rig| Fill::generated(rig.gpu()?, world("mountains", &[])?)),
    ("noise-hills", |rig| Fill::generated(rig.gpu()?, world("hills", &[])?)),
    ("noise-cpu", |_| cpu::fill("plain")),
    ("noise-mountains-cpu", |_| cpu::fill("mountains")),
    ("noise-hills-cpu", |_| cpu::fill("hills")),
    ("noise-wilds", |rig| Fill::generated(rig.gpu()?, world("wilds", &[])?)),
    ("noise-wilds-cpu", |_| cpu::fill("wilds")),
    ("drainage", |_| drainage::nodes()),
    ("horizon-wilds", |rig| drainage::horizon(rig.gpu()?)),
];

/// Settings that the kernels were not tuned on. Their floor is `noise`, by the octave.
pub const UNTUNED: Group = &[
    ("noise-1-octave", |rig| Fill::generated(rig.gpu()?, world("plain", &["terrain.octaves=1"])?)),
    ("noise-12-octaves", |rig| Fill::generated(rig.gpu()?, world("plain", &["terrain.octaves=12"])?)),
    ("noise-rough", |rig| Fill::generated(rig.gpu()?, world("plain", &["terrain.scale=0.5"])?)),
    ("noise-lacunarity", |rig| Fill::generated(rig.gpu()?, world("plain", &["terrain.lacunarity=1.9"])?)),
    ("noise-far", |rig| Fill::generated_at(rig.gpu()?, world("plain", &[])?, [1e9, -1e9])),
];

pub const MESH: Group =
    &[("mesh", |rig| run_once(Meshing { mesher: Mesher::new(rig.gpu()?, &world("plain", &[])?)?, quads: 0 }))];

type Record = Box<dyn FnMut(&mut wgpu::CommandEncoder, &SampleBuffer, Option<&World>) -> farland::Result<()>>;

/// Fills a buffer with samples.
struct Fill {
    gpu: Gpu,
    target: SampleBuffer,
    record: Record,
    /// The world and the origin that the samples must be of, unless this is a baseline.
    source: Option<(World, [f64; 2])>,
}

impl Fill {
    fn warmed(gpu: &Gpu, source: Option<(World, [f64; 2])>, record: Record) -> Result<Box<dyn Case>> {
        let mut case = Self { gpu: gpu.clone(), target: SampleBuffer::new(&gpu.device, [SIDE; 2])?, record, source };
        (0..3).try_for_each(|run| case.run(run))?;
        Ok(Box::new(case))
    }

    fn generated(gpu: &Gpu, world: World) -> Result<Box<dyn Case>> {
        Self::generated_at(gpu, world, [0.0; 2])
    }

    fn generated_at(gpu: &Gpu, world: World, origin: [f64; 2]) -> Result<Box<dyn Case>> {
        let mut generator = Generator::new(&gpu.device, &world);
        Self::warmed(
            gpu,
            Some((world, origin)),
            Box::new(move |encoder, target, world| {
                world.into_iter().for_each(|world| generator.set_world(world));
                generator.generate(encoder, &Region::new(origin, [SIDE; 2]), target)
            }),
        )
    }

    fn baseline(gpu: &Gpu, entry: &str, binding: u32, workgroups: [u32; 2]) -> Result<Box<dyn Case>> {
        let device = gpu.device.clone();
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!("../../../../shaders/bench/baselines.wgsl")),
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        });
        let record = move |encoder: &mut wgpu::CommandEncoder, target: &SampleBuffer, _: Option<&World>| {
            let entries = &[wgpu::BindGroupEntry { binding, resource: target.buffer.as_entire_binding() }];
            let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries,
            });
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(workgroups[0], workgroups[1], 1);
            Ok(())
        };
        Self::warmed(gpu, None, Box::new(record))
    }
}

impl Case for Fill {
    fn runs(&self) -> usize {
        if self.gpu.is_software() { 21 } else { 301 }
    }

    fn prepare(&mut self, _: usize) -> Result<()> {
        // A real GPU is timed with every plan at hand.
        if let Some((world, _)) = self.source.as_mut().filter(|_| self.gpu.is_software()) {
            *world = drainage::with_coarse_plans(world)?;
        }
        Ok(())
    }

    fn run(&mut self, _: usize) -> Result<()> {
        let world = self.source.as_ref().map(|(world, _)| world);
        Ok(self.gpu.run(|encoder| (self.record)(encoder, &self.target, world))?)
    }

    fn finish(&mut self) -> Result<Value> {
        let words: Vec<u32> = self.gpu.read(&self.target.buffer)?;
        let probes = (0..words.len()).rev().step_by(4099);
        ensure!(probes.clone().map(|at| words[at]).collect::<HashSet<_>>().len() > 2000, "the samples do not vary");
        for (at, (world, origin)) in probes.zip(self.source.iter().cycle()) {
            let [x, z] = [origin[0] + (at % SIDE as usize) as f64, origin[1] + (at / SIDE as usize) as f64];
            let height = (words[at] as i32 >> 3) as f32 * world.metres_per_unit();
            ensure!(
                (height - world.height_at(x, z)).abs() < 0.002 && words[at] as u8 % 8 == world.layer_at(x, z),
                "the sample at {x}, {z} is wrong"
            );
        }
        Ok(
            json!({ "samples": words.len(), "checksum": crate::verify::checksum(words.iter().flat_map(|word| word.to_le_bytes())) }),
        )
    }
}

struct Meshing {
    mesher: Mesher,
    quads: u64,
}

impl Case for Meshing {
    fn runs(&self) -> usize {
        21
    }

    fn run(&mut self, _: usize) -> Result<()> {
        self.quads = self.mesher.mesh([0, 0], [MESH_CHUNKS; 2])?;
        Ok(())
    }

    fn finish(&mut self) -> Result<Value> {
        let tops: u32 = self
            .mesher
            .faces()?
            .iter()
            .filter(|face| face.normal[1] == 1)
            .map(|face| face.size[0] * face.size[2])
            .sum();
        ensure!(tops == 1024 * 1024, "the tops cover {tops} columns");
        Ok(json!({ "quads": self.quads }))
    }
}
