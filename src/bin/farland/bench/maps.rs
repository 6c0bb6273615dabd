//! The cases that time maps through the library.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use farland::{Gpu, Image, Region, Sampler, World};
use serde_json::{Value, json};

use super::{Case, Group, run_once, world};

pub const MAPS: Group = &[
    ("map", |gpu| map(gpu, "hills")),
    ("map-city", |gpu| map(gpu, "city")),
    ("map-hill-city", |gpu| map(gpu, "hill-city")),
];

const MAP_SIDE: u32 = 2048;

fn map(gpu: &Gpu, preset: &str) -> Result<Box<dyn Case>> {
    let world = world(preset, &[])?;
    run_once(Mapping { sampler: Sampler::new(gpu, &world)?, world, image: None })
}

struct Mapping {
    sampler: Sampler,
    world: World,
    image: Option<Image>,
}

impl Case for Mapping {
    fn runs(&self) -> usize {
        5
    }

    fn run(&mut self, _: usize) -> Result<()> {
        self.sampler.set_world(&World::new(self.world.recipe().clone())?)?;
        self.image = Some(self.sampler.map(&Region::new([0.0; 2], [MAP_SIDE; 2]))?);
        Ok(())
    }

    fn finish(&mut self) -> Result<Value> {
        let colors: HashSet<_> = self.image.iter().flat_map(|image| &image.pixels).collect();
        ensure!(colors.len() > 10, "the map is nearly blank");
        Ok(json!({ "side": MAP_SIDE }))
    }
}
