//! The cases that time exports through the library, into a temporary folder.

use std::{fs::File, io::Write, time::Instant};

use anyhow::{Result, ensure};
use farland::{Export, Format, Gpu, Region, Style, World};
use serde_json::{Value, json};

use super::{Case, Group, run_once, world};

pub const EXPORTS: Group = &[
    ("export-npy", |gpu| export(gpu, "hills", Format::Npy, 4096, Style::Blocks)),
    ("export-unity", |gpu| export(gpu, "hills", Format::Unity, 4097, Style::Blocks)),
    ("export-unreal", |gpu| export(gpu, "hills", Format::Unreal, 4033, Style::Blocks)),
    ("export-godot", |gpu| export(gpu, "hills", Format::Godot, 4096, Style::Blocks)),
    ("export-unity-city", |gpu| export(gpu, "hill-city", Format::Unity, 4097, Style::Smooth)),
    ("export-glb", |gpu| export(gpu, "hills", Format::Glb, 512, Style::Blocks)),
    ("export-glb-smooth", |gpu| export(gpu, "mountains", Format::Glb, 1025, Style::Smooth)),
    ("export-glb-city", |gpu| export(gpu, "city", Format::Glb, 512, Style::Blocks)),
    ("export-vox", |gpu| export(gpu, "hills", Format::Vox, 256, Style::Blocks)),
    ("export-cells", |gpu| export(gpu, "hill-city", Format::Cells, 256, Style::Blocks)),
];

fn export(gpu: &Gpu, preset: &str, format: Format, side: u32, style: Style) -> Result<Box<dyn Case>> {
    let world = world(preset, &[])?;
    let export = Export { region: Region::new([0.0; 2], [side; 2]), style, ..Export::new(&world, format) };
    run_once(Exporting { gpu: gpu.clone(), world, export, bytes: 0 })
}

struct Exporting {
    gpu: Gpu,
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
        let files = self.export.write(&self.gpu, &world, folder.path(), |_| true)?.files;
        self.bytes = files.iter().map(|name| Ok(folder.path().join(name).metadata()?.len())).sum::<Result<u64>>()?;
        Ok(())
    }

    fn finish(&mut self) -> Result<Value> {
        ensure!(self.bytes > self.export.region.count(), "only {} bytes were written", self.bytes);
        // The floor: as many bytes onto the same disk.
        let (mut file, bytes, start): (File, _, _) =
            (tempfile::tempfile()?, vec![1; self.bytes as usize], Instant::now());
        file.write_all(&bytes).and_then(|()| file.sync_all())?;
        Ok(json!({ "side": self.export.region.size[0], "bytes": self.bytes, "write_ms": start.elapsed().as_millis() }))
    }
}
