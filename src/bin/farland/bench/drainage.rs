//! The cases that time planning drained land, each run with a world of its own that has none of it at hand.

use std::time::Instant;

use anyhow::{Result, ensure};
use farland::{Camera, Gpu, Photographer, Quality, Region, Settings, Shot, Style, World};
use serde_json::{Value, json};

use super::{
    Case,
    frames::{settings, size},
    run_once, world,
};

const NODES_ACROSS: u32 = 1024;
/// A view that is not whole after this many frames never will be.
const MOST_FRAMES: usize = 2000;

/// A world like `world` that holds only the plans of 256 m and up, for 32 km round the origin.
pub fn with_coarse_plans(world: &World) -> Result<World> {
    let fresh = World::new(world.recipe().clone())?;
    if fresh.is_drained() {
        let region = Region { origin: [-32768.0; 2], size: [256; 2], step: 256.0 };
        fresh.fill(&region, &mut vec![0.0; region.count() as usize], &mut [])?;
    }
    Ok(fresh)
}

pub fn nodes() -> Result<Box<dyn Case>> {
    run_once(Planning { world: world("wilds", &[])?, heights: vec![0.0; NODES_ACROSS.pow(2) as usize] })
}

/// A height for each node of the finest level.
struct Planning {
    world: World,
    heights: Vec<f32>,
}

impl Case for Planning {
    fn runs(&self) -> usize {
        21
    }

    fn prepare(&mut self, _: usize) -> Result<()> {
        self.world = World::new(self.world.recipe().clone())?;
        Ok(())
    }

    fn run(&mut self, _: usize) -> Result<()> {
        Ok(self.world.fill(
            &Region { origin: [0.0; 2], size: [NODES_ACROSS; 2], step: 32.0 },
            &mut self.heights,
            &mut [],
        )?)
    }

    fn finish(&mut self) -> Result<Value> {
        let last = 32.0 * f64::from(NODES_ACROSS - 1);
        ensure!(self.heights.last() == Some(&self.world.height_at(last, last)), "the last sample is wrong");
        let checksum = crate::verify::checksum(self.heights.iter().flat_map(|height| height.to_le_bytes()));
        Ok(json!({ "nodes": self.heights.len(), "checksum": checksum }))
    }
}

pub fn horizon(gpu: &Gpu) -> Result<Box<dyn Case>> {
    let worlds = (1..=9).map(|seed| world("wilds", &[&format!("seed={seed}")]));
    let shots = worlds.map(|world| world.map(|world| (world.start_camera(), world))).collect::<Result<Vec<_>>>()?;
    run_once(Arrival {
        photographer: Photographer::new(gpu),
        settings: settings(gpu, &shots[0].1, Quality::Low).with_style(Style::Smooth),
        size: size(gpu),
        shots,
        other: world("plain", &[])?,
        first_pictures: Vec::new(),
        frames: Vec::new(),
    })
}

/// Frames as a window draws them, from a new seed until the view is whole.
struct Arrival {
    photographer: Photographer,
    settings: Settings,
    size: [u32; 2],
    shots: Vec<(Camera, World)>,
    /// Shown between runs, so that no chunk of the last seed is taken for a picture of the next.
    other: World,
    first_pictures: Vec<f64>,
    frames: Vec<usize>,
}

impl Case for Arrival {
    fn runs(&self) -> usize {
        self.shots.len()
    }

    fn prepare(&mut self, index: usize) -> Result<()> {
        let (camera, world) = &mut self.shots[index];
        *world = World::new(world.recipe().clone())?;
        self.photographer.frame(&Shot::new(&self.other, *camera, self.size, &self.settings))?;
        Ok(())
    }

    fn run(&mut self, index: usize) -> Result<()> {
        let (camera, world) = &self.shots[index];
        let start = Instant::now();
        let mut first_picture = None;
        for frame in 1..MOST_FRAMES {
            let stats = self.photographer.frame(&Shot::new(world, *camera, self.size, &self.settings))?;
            if stats.chunks_drawn > 0 {
                first_picture.get_or_insert(start.elapsed().as_secs_f64() * 1000.0);
            }
            if stats.complete {
                self.first_pictures.extend(first_picture);
                self.frames.push(frame);
                return Ok(());
            }
        }
        anyhow::bail!("the view never became whole")
    }

    fn finish(&mut self) -> Result<Value> {
        // The first run was the warm-up.
        self.first_pictures[1..].sort_by(f64::total_cmp);
        self.frames[1..].sort_unstable();
        let middle = 1 + self.shots.len() / 2;
        Ok(json!({ "first_picture_ms": self.first_pictures[middle].round(), "frames": self.frames[middle] }))
    }
}
