//! The cases that time exports through the library, into a temporary folder.

use std::{hint::black_box, io::Write, thread, time::Instant};

use anyhow::{Result, ensure};
use farland::{Export, Format, Gpu, Region, Sampler, Style, World};
use serde_json::{Value, json};

use super::{Case, Group, Rig, run_once, world};
use crate::adapter;

pub const EXPORTS: Group = &[
    ("export-npy", |rig| export(rig, "hills", Format::Npy, 4096, Style::Blocks)),
    ("export-unity", |rig| export(rig, "hills", Format::Unity, 4097, Style::Blocks)),
    ("export-unity-wilds", |rig| export(rig, "wilds", Format::Unity, 4097, Style::Smooth)),
    ("export-unreal", |rig| export(rig, "hills", Format::Unreal, 4033, Style::Blocks)),
    ("export-godot", |rig| export(rig, "hills", Format::Godot, 4096, Style::Blocks)),
    ("export-unity-city", |rig| export(rig, "hill-city", Format::Unity, 4097, Style::Smooth)),
    ("export-glb", |rig| export(rig, "hills", Format::Glb, 512, Style::Blocks)),
    ("export-glb-smooth", |rig| export(rig, "mountains", Format::Glb, 1025, Style::Smooth)),
    ("export-glb-wilds", |rig| export(rig, "wilds", Format::Glb, 1025, Style::Smooth)),
    ("export-glb-hill-city", |rig| export(rig, "hill-city", Format::Glb, 1025, Style::Smooth)),
    ("export-glb-city", |rig| export(rig, "city", Format::Glb, 512, Style::Blocks)),
    ("export-glb-city-wide", |rig| export(rig, "city", Format::Glb, 1449, Style::Blocks)),
    ("export-vox", |rig| export(rig, "hills", Format::Vox, 256, Style::Blocks)),
    ("export-cells", |rig| export(rig, "hill-city", Format::Cells, 256, Style::Blocks)),
];

fn export(rig: &Rig, preset: &str, format: Format, side: u32, style: Style) -> Result<Box<dyn Case>> {
    let world = world(preset, &[])?;
    let export = Export::new(&world, format).with_region(Region::new([0.0; 2], [side; 2])).with_style(style);
    run_once(Exporting { gpu: rig.generating_gpu.clone(), world, export, bytes: 0 })
}

struct Exporting {
    gpu: Option<Gpu>,
    world: World,
    export: Export,
    bytes: u64,
}

impl Case for Exporting {
    fn runs(&self) -> usize {
        3
    }

    fn run(&mut self, _: usize) -> Result<()> {
        let folder = tempfile::tempdir()?;
        // A world of its own, which remembers nothing of the last run.
        let world = World::new(self.world.recipe().clone())?;
        let files =
            self.export.write_with(adapter::sampler(self.gpu.as_ref(), &world)?, folder.path(), |_| true)?.files;
        self.bytes = files.iter().map(|name| Ok(folder.path().join(name).metadata()?.len())).sum::<Result<u64>>()?;
        Ok(())
    }

    fn finish(&mut self) -> Result<Value> {
        ensure!(self.bytes > self.export.region.count(), "only {} bytes were written", self.bytes);
        // The floor: as many bytes onto the same disk, and the samples and plants of a new world.
        let bytes = vec![1; self.bytes as usize];
        let write_ms = median_ms(|| {
            let mut file = tempfile::tempfile()?;
            Ok(file.write_all(&bytes).and_then(|()| file.sync_all())?)
        })?;
        let mut report = json!({ "side": self.export.region.size[0], "bytes": self.bytes, "write_ms": write_ms });
        if self.export.format == Format::Glb {
            report["generate_ms"] = median_ms(|| self.generate())?.into();
        }
        Ok(report)
    }
}

impl Exporting {
    /// What a scene is made from, on all cores.
    fn generate(&self) -> Result<()> {
        let world = &World::new(self.world.recipe().clone())?;
        let Region { size: [width, depth], .. } = self.export.region;
        let mut sampler = Sampler::on_cpu(world);
        sampler.weights = self.export.style == Style::Smooth;
        sampler.water = true;
        if world.has_terrain() {
            black_box(sampler.sample(&self.export.region)?);
        }
        let rows = depth.div_ceil(thread::available_parallelism()?.get() as u32);
        thread::scope(|scope| {
            for first in (0..depth).step_by(rows as usize) {
                scope.spawn(move || black_box(world.objects([0, first as i32], [width, rows]).count()));
            }
        });
        Ok(())
    }
}

fn median_ms(work: impl Fn() -> Result<()>) -> Result<u64> {
    let timed = |_| {
        let start = Instant::now();
        work().map(|()| start.elapsed().as_millis() as u64)
    };
    let mut times = (0..5).map(timed).collect::<Result<Vec<_>>>()?;
    Ok(*times.select_nth_unstable(2).1)
}
