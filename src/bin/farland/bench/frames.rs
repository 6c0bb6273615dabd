//! What the drawing cases share: a list of shots, timed one by one.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use farland::{Camera, Dab, Gpu, Photographer, Quality, Settings, Shot, Stats, World, city::Car};
use serde_json::{Value, json};

use super::Case;

pub const FRAME_SECONDS: f64 = 1.0 / 60.0;

pub fn size(gpu: &Gpu) -> [u32; 2] {
    if gpu.is_software() { [1280, 720] } else { [1920, 1080] }
}

pub fn settings(gpu: &Gpu, world: &World, quality: Quality) -> Settings {
    let kind = if gpu.is_software() { wgpu::DeviceType::Cpu } else { wgpu::DeviceType::DiscreteGpu };
    Settings::for_adapter(world.recipe(), kind).with_quality(quality)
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
    /// The last frame's world, if making each frame's from it is part of the work.
    edited: Option<World>,
    /// What is done to that world for each frame.
    dabs: Vec<Dab>,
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
            edited: None,
            dabs: Vec::new(),
            seen: Vec::new(),
        }
    }

    pub fn with_cars(self, cars: Vec<Car>) -> Self {
        Self { cars, ..self }
    }

    pub fn editing(self) -> Self {
        Self { edited: Some(self.shots[0].1.clone()), ..self }
    }

    pub fn brushing(self, dabs: Vec<Dab>) -> Self {
        Self { dabs, ..self.editing() }
    }

    pub fn loading(self) -> Self {
        Self { loads: true, ..self }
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
        if let Some(edited) = &mut self.edited {
            let mut recipe = world.recipe().clone();
            if let Some(dab) = self.dabs.get(index) {
                recipe.strokes = edited.recipe().strokes.clone();
                edited.brush(dab, &mut recipe.strokes)?;
            }
            *edited = edited.with_recipe(recipe)?;
        }
        let world = self.edited.as_ref().unwrap_or(world);
        let shot = Shot::new(world, *camera, self.size, &self.settings).with_car(self.cars.get(index));
        if load {
            self.photographer.load(&shot)?;
        }
        Ok(self.photographer.frame(&shot.with_time(index as f64 * FRAME_SECONDS))?)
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
            "complete_percent": mean(|stats| 100 * u64::from(stats.complete)),
            "chunks_drawn": mean(|stats| stats.chunks_drawn as u64),
            "chunks_uploaded": peak(|stats| stats.chunks_uploaded),
            "gpu_bytes": peak(|stats| stats.gpu_bytes),
            "gpu_bytes_reserved": peak(|stats| stats.gpu_bytes_reserved),
        }))
    }
}
