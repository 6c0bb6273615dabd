//! The cases that time maps through the library.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use farland::{Image, Region, Sampler, World};
use serde_json::{Value, json};

use super::{Case, Group, Rig, run_once, world};
use crate::adapter;

pub const MAPS: Group = &[
    ("map", |rig| map(rig, "hills", 1.0)),
    ("map-city", |rig| map(rig, "city", 1.0)),
    ("map-hill-city", |rig| map(rig, "hill-city", 1.0)),
    ("map-wilds", |rig| map(rig, "wilds", 1.0)),
    ("map-wilds-wide", |rig| map(rig, "wilds", 256.0)),
];

const MAP_SIDE: u32 = 2048;

fn map(rig: &Rig, preset: &str, step: f64) -> Result<Box<dyn Case>> {
    let world = world(preset, &[])?;
    run_once(Mapping { sampler: adapter::sampler(rig.generating_gpu.as_ref(), &world)?, world, step, image: None })
}

struct Mapping {
    sampler: Sampler,
    world: World,
    step: f64,
    image: Option<Image>,
}

impl Case for Mapping {
    fn runs(&self) -> usize {
        5
    }

    fn run(&mut self, _: usize) -> Result<()> {
        self.sampler.set_world(&World::new(self.world.recipe().clone())?)?;
        self.image = Some(self.sampler.map(&Region { origin: [0.0; 2], size: [MAP_SIDE; 2], step: self.step })?);
        Ok(())
    }

    fn finish(&mut self) -> Result<Value> {
        let colors: HashSet<_> = self.image.iter().flat_map(|image| &image.pixels).collect();
        ensure!(colors.len() > 10, "the map is nearly blank");
        Ok(json!({ "side": MAP_SIDE }))
    }
}
