//! The cases that time the frame after a sudden change, each beside the floor of a frame with none.

use anyhow::{Context, Result};
use farland::{
    Brush, Camera, Dab, Gpu, Quality, Style, World,
    glam::{DVec3, Vec3Swizzles},
};

use super::{
    Case, Group,
    frames::{Frames, settings, size},
    world,
};

const RUNS: u32 = 15;

pub const HILLS: Group = &[
    ("still", |rig| still(rig.gpu()?, "hills")),
    ("edit-stroke", |rig| stroke(rig.gpu()?, "hills")),
    ("turn", |rig| turns(rig.gpu()?, "hills")),
    ("teleport", |rig| teleports(rig.gpu()?, "hills")),
    ("drag", |rig| drag(rig.gpu()?, "hills", "terrain.height", 1000.0)),
    ("horizon", |rig| horizon(rig.gpu()?, "hills")),
];

pub const CITY: Group = &[
    ("still-city", |rig| still(rig.gpu()?, "city")),
    ("turn-city", |rig| turns(rig.gpu()?, "city")),
    ("teleport-city", |rig| teleports(rig.gpu()?, "city")),
    ("drag-city", |rig| drag(rig.gpu()?, "city", "city.max_height", 150.0)),
    ("horizon-city", |rig| horizon(rig.gpu()?, "city")),
];

pub const HILL_CITY: Group = &[
    ("still-hill-city", |rig| still(rig.gpu()?, "hill-city")),
    ("turn-hill-city", |rig| turns(rig.gpu()?, "hill-city")),
    ("teleport-hill-city", |rig| teleports(rig.gpu()?, "hill-city")),
    ("drag-hill-city", |rig| drag(rig.gpu()?, "hill-city", "terrain.height", 330.0)),
    ("horizon-hill-city", |rig| horizon(rig.gpu()?, "hill-city")),
];

pub const WILDS: Group = &[
    ("still-wilds", |rig| still(rig.gpu()?, "wilds")),
    ("edit-stroke-wilds", |rig| stroke(rig.gpu()?, "wilds")),
    ("turn-wilds", |rig| turns(rig.gpu()?, "wilds")),
    ("drag-wilds", |rig| drag(rig.gpu()?, "wilds", "drainage.cut", 0.5)),
];

/// A change of gain measures the whole map again.
pub const MAP: Group = &[
    ("still-unity", |rig| still(rig.gpu()?, "unity-terrain")),
    ("drag-unity", |rig| drag(rig.gpu()?, "unity-terrain", "terrain.height", 600.0)),
    ("drag-unity-gain", |rig| drag(rig.gpu()?, "unity-terrain", "terrain.gain", 0.5)),
];

fn frames(gpu: &Gpu, shots: Vec<(Camera, World)>) -> Frames {
    let settings = settings(gpu, &shots[0].1, Quality::Low);
    Frames::new(gpu, shots, settings, size(gpu))
}

/// The start camera, changed anew for each run.
fn moves(gpu: &Gpu, preset: &str, change: impl Fn(Camera, &World, f64) -> Camera) -> Result<Box<dyn Case>> {
    let world = world(preset, &[])?;
    let start = world.start_camera();
    frames(gpu, (0..RUNS).map(|run| (change(start, &world, run.into()), world.clone())).collect()).warmed()
}

fn still(gpu: &Gpu, preset: &str) -> Result<Box<dyn Case>> {
    moves(gpu, preset, |start, _, _| start)
}

fn turns(gpu: &Gpu, preset: &str) -> Result<Box<dyn Case>> {
    moves(gpu, preset, |start, _, run| Camera { yaw: start.yaw + 137.0 * run, ..start })
}

fn teleports(gpu: &Gpu, preset: &str) -> Result<Box<dyn Case>> {
    moves(gpu, preset, |start, world, run| {
        let at = start.position + DVec3::new(1e5, 0.0, -3e5) * run;
        let ground = f64::from(world.height_at(at.x, at.z)).max(world.water_level().unwrap_or(0.0));
        Camera { position: at.with_y(ground + 60.0), ..start }
    })
}

/// A slider that moves on every frame.
fn drag(gpu: &Gpu, preset: &str, key: &str, from: f64) -> Result<Box<dyn Case>> {
    let camera = world(preset, &[])?.start_camera();
    let shot = |run: u32| Ok((camera, world(preset, &[&format!("{key}={}", from * (1.0 + f64::from(run) / 1000.0))])?));
    frames(gpu, (0..RUNS).map(shot).collect::<Result<_>>()?).editing().warmed()
}

/// A brush of 60 m that raises the ground in view, a little further on in each frame.
fn stroke(gpu: &Gpu, preset: &str) -> Result<Box<dyn Case>> {
    let world = world(preset, &[])?;
    let camera = world.start_camera();
    let below_middle = camera.ray(1.0, 0.0, -0.5);
    let start = world.cast_ray(camera.position, below_middle, 1e4, Style::Smooth).context("no ground is in view")?;
    let place = |run: u32| (start.position + camera.axes()[0] * 12.0 * f64::from(run)).xz();
    let dabs = (0..RUNS).map(|run| Dab::new(Brush::Raise, place(run).into(), 60.0).with_height(2.0));
    frames(gpu, vec![(camera, world); RUNS as usize]).brushing(dabs.collect()).warmed()
}

/// From a new seed to a complete view.
fn horizon(gpu: &Gpu, preset: &str) -> Result<Box<dyn Case>> {
    let worlds = (1..=9).map(|seed| world(preset, &[&format!("seed={seed}")])).collect::<Result<Vec<_>>>()?;
    let settings = settings(gpu, &worlds[0], Quality::Low).with_chunks_per_frame(1024);
    let shots = worlds.into_iter().map(|world| (world.start_camera(), world)).collect();
    Frames::new(gpu, shots, settings, size(gpu)).loading().warmed()
}
