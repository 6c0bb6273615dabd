//! The cases that time generation with no driver: 4096 x 4096 heights and layers into arrays, on all cores.

use anyhow::{Result, ensure};
use farland::{Region, World};
use serde_json::{Value, json};

use super::{Case, drainage::with_coarse_plans, generation::SIDE, run_once, world};

pub fn fill(preset: &str) -> Result<Box<dyn Case>> {
    let count = SIDE.pow(2) as usize;
    run_once(Filling { world: world(preset, &[])?, heights: vec![0.0; count], layers: vec![0; count] })
}

struct Filling {
    world: World,
    heights: Vec<f32>,
    layers: Vec<u8>,
}

impl Case for Filling {
    fn runs(&self) -> usize {
        21
    }

    fn prepare(&mut self, _: usize) -> Result<()> {
        self.world = with_coarse_plans(&self.world)?;
        Ok(())
    }

    fn run(&mut self, _: usize) -> Result<()> {
        Ok(self.world.fill(&Region::new([0.0; 2], [SIDE; 2]), &mut self.heights, &mut self.layers)?)
    }

    fn finish(&mut self) -> Result<Value> {
        for at in (0..self.heights.len()).rev().step_by(4099) {
            let [x, z] = [at % SIDE as usize, at / SIDE as usize].map(|along| along as f64);
            let is_right =
                self.heights[at] == self.world.height_at(x, z) && self.layers[at] == self.world.layer_at(x, z);
            ensure!(is_right, "the sample at {x}, {z} is wrong");
        }
        let bytes = self.heights.iter().flat_map(|height| height.to_le_bytes()).chain(self.layers.iter().copied());
        Ok(json!({ "samples": self.heights.len(), "checksum": crate::verify::checksum(bytes) }))
    }
}
