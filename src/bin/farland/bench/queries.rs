//! The cases that time questions on the CPU, one at a time on one core, at scattered places.

use anyhow::{Result, ensure};
use farland::{
    Style, World,
    glam::{DVec2, DVec3},
};
use serde_json::{Value, json};

use super::{Case, Group, run_once, world};

pub const QUERIES: Group = &[
    ("query-plain", |_| ask("plain", 100_000, height)),
    ("query-hills", |_| ask("hills", 100_000, height)),
    ("query-hill-city", |_| ask("hill-city", 100_000, height)),
    ("query-ray", |_| ask("hills", 1000, ray)),
];

type Question = fn(&World, DVec2) -> f64;

fn height(world: &World, at: DVec2) -> f64 {
    world.height_at(at.x, at.y).into()
}

/// How far away the ground is, from 30 m up and looking 10 degrees down.
fn ray(world: &World, at: DVec2) -> f64 {
    let (start, direction) = (DVec3::new(at.x, height(world, at) + 30.0, at.y), DVec3::new(0.8, -0.176, 0.6));
    world.cast_ray(start, direction, 2000.0, Style::Smooth).map_or(0.0, |hit| hit.distance)
}

fn ask(preset: &str, count: u32, question: Question) -> Result<Box<dyn Case>> {
    run_once(Asking { world: world(preset, &[])?, count, question, sum: 0.0 })
}

struct Asking {
    world: World,
    count: u32,
    question: Question,
    sum: f64,
}

impl Case for Asking {
    fn runs(&self) -> usize {
        9
    }

    fn run(&mut self, _: usize) -> Result<()> {
        // Evenly over 4 km, with no two in a row near each other.
        let places = (0..self.count).map(|i| (DVec2::new(0.754_877_7, 0.569_840_3) * f64::from(i)).fract() * 4096.0);
        self.sum = places.map(|at| (self.question)(&self.world, at)).sum();
        Ok(())
    }

    fn finish(&mut self) -> Result<Value> {
        ensure!(self.sum > f64::from(self.count), "the answers add up to only {}", self.sum);
        Ok(json!({ "queries": self.count, "mean_metres": (self.sum / f64::from(self.count)).round() }))
    }
}
