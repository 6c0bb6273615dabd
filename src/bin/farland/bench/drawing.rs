//! The cases that time frames: a still block map, flights over `hills`, and a view loaded from nothing.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use farland::{Camera, Gpu, Photographer, Quality, Settings, Shot, Stats, Style, World, city::Car, glam::DVec3};
use serde_json::{Value, json};

use super::{Case, Group, world};

const FAR: f64 = 32768.0;
const FLIGHT_FRAMES: usize = 600;
const FRAME_SECONDS: f64 = 1.0 / 60.0;

pub const FRAME: Group =
    &[("frame", |gpu| block_map(gpu, Style::Blocks)), ("frame-cubes", |gpu| block_map(gpu, Style::Cubes))];

pub const FLIGHTS: Group = &[
    ("fly-2km", |gpu| flight(gpu, Style::Blocks, FAR / 16.0, Quality::Low, size(gpu))),
    ("fly-32km", |gpu| flight(gpu, Style::Blocks, FAR, Quality::Low, size(gpu))),
];

pub const SMOOTH_FLIGHTS: Group = &[
    ("fly-smooth-2km", |gpu| flight(gpu, Style::Smooth, FAR / 16.0, Quality::Low, size(gpu))),
    ("fly-smooth-32km", |gpu| flight(gpu, Style::Smooth, FAR, Quality::Low, size(gpu))),
];

pub const OTHER_FLIGHTS: Group = &[
    ("fly-2km-360p", |gpu| flight(gpu, Style::Blocks, FAR / 16.0, Quality::Low, [640, 360])),
    ("fly-32km-high", |gpu| flight(gpu, Style::Blocks, FAR, Quality::High, size(gpu))),
    ("fly-smooth-32km-high", |gpu| flight(gpu, Style::Smooth, FAR, Quality::High, size(gpu))),
];

pub const HORIZON: Group = &[("horizon", |gpu| {
    let worlds = (1..=9).map(|seed| world("hills", &[&format!("seed={seed}")])).collect::<Result<Vec<_>>>()?;
    let settings = Settings { chunks_per_frame: 1024, ..settings(gpu, &worlds[0], Quality::Low) };
    let shots = worlds.into_iter().map(|world| (world.start_camera(), world)).collect();
    Frames { loads: true, ..Frames::new(gpu, shots, settings, size(gpu)) }.warmed()
})];

pub fn size(gpu: &Gpu) -> [u32; 2] {
    if gpu.is_software() { [1280, 720] } else { [1920, 1080] }
}

pub fn settings(gpu: &Gpu, world: &World, quality: Quality) -> Settings {
    let kind = if gpu.is_software() { wgpu::DeviceType::Cpu } else { wgpu::DeviceType::DiscreteGpu };
    Settings { quality, ..Settings::for_adapter(world.recipe(), kind) }
}

fn block_map(gpu: &Gpu, style: Style) -> Result<Box<dyn Case>> {
    let world = world("unity-blocks", &["terrain.size=[256, 256]"])?;
    let camera = Camera::looking_at(DVec3::new(-50.0, 160.0, -50.0), DVec3::new(88.0, 0.0, 88.0), 60.0);
    // So fine that no block is coarsened.
    let settings = Settings { style, detail: 1.0, ..settings(gpu, &world, Quality::Low) };
    Frames::new(gpu, vec![(camera, world); 15], settings, size(gpu)).warmed()
}

/// 100 m/s, 30 m above the ground, looking level and turning through 180 degrees.
fn flight(gpu: &Gpu, style: Style, view_distance: f64, quality: Quality, size: [u32; 2]) -> Result<Box<dyn Case>> {
    let world = world("hills", &[])?;
    let mut camera = Camera { pitch: 0.0, fov: 60.0, ..world.start_camera() };
    let path = (0..FLIGHT_FRAMES).map(|_| {
        camera.yaw += 180.0 / FLIGHT_FRAMES as f64;
        camera.position += camera.axes()[2] * 100.0 * FRAME_SECONDS;
        let ground = f64::from(world.height_at(camera.position.x, camera.position.z));
        camera.position.y = ground.max(world.water_level().unwrap_or(ground)) + 30.0;
        (camera, world.clone())
    });
    Frames::new(gpu, path.collect(), Settings { style, view_distance, ..settings(gpu, &world, quality) }, size).warmed()
}

/// One frame a run, streaming included.
pub struct Frames {
    photographer: Photographer,
    shots: Vec<(Camera, World)>,
    cars: Vec<Car>,
    settings: Settings,
    size: [u32; 2],
    /// Whether each run loads its view fully first.
    loads: bool,
    seen: Vec<Stats>,
}

impl Frames {
    pub fn new(gpu: &Gpu, shots: Vec<(Camera, World)>, settings: Settings, size: [u32; 2]) -> Self {
        Self {
            photographer: Photographer::new(gpu),
            shots,
            cars: Vec::new(),
            settings,
            size,
            loads: false,
            seen: Vec::new(),
        }
    }

    pub fn with_cars(self, cars: Vec<Car>) -> Self {
        Self { cars, ..self }
    }

    /// Compiles the pipelines, and loads the first view, or the last where loading is what is timed.
    pub fn warmed(mut self) -> Result<Box<dyn Case>> {
        let first = if self.loads { self.shots.len() - 1 } else { 0 };
        self.draw(first, true)?;
        self.draw(first, false)?;
        Ok(Box::new(self))
    }

    fn draw(&mut self, index: usize, load: bool) -> Result<Stats> {
        let (camera, world) = &self.shots[index];
        let shot = Shot { car: self.cars.get(index), ..Shot::new(world, *camera, self.size, &self.settings) };
        if load {
            self.photographer.load(&shot)?;
        }
        Ok(self.photographer.frame(&Shot { time: index as f64 * FRAME_SECONDS, ..shot })?)
    }
}

impl Case for Frames {
    fn runs(&self) -> usize {
        self.shots.len()
    }

    fn run(&mut self, index: usize) -> Result<()> {
        let stats = self.draw(index, self.loads)?;
        self.seen.push(stats);
        Ok(())
    }

    fn finish(&mut self) -> Result<Value> {
        ensure!(
            self.photographer.read()?.pixels.iter().collect::<HashSet<_>>().len() > 40,
            "the last frame is nearly blank"
        );
        let mean = |figure: fn(&Stats) -> u64| self.seen.iter().map(figure).sum::<u64>() / self.seen.len() as u64;
        let peak = |figure: fn(&Stats) -> u64| self.seen.iter().map(figure).max();
        Ok(json!({
            "size": format!("{}x{}", self.size[0], self.size[1]),
            "detail": self.settings.detail,
            "quads": mean(|stats| stats.quads),
            "chunks_drawn": mean(|stats| stats.chunks_drawn as u64),
            "chunks_uploaded": peak(|stats| stats.chunks_uploaded),
            "gpu_bytes": peak(|stats| stats.gpu_bytes),
            "gpu_bytes_reserved": peak(|stats| stats.gpu_bytes_reserved),
        }))
    }
}
