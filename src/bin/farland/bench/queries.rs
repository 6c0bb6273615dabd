//! The cases that time questions on the CPU at scattered places: one at a time on one core, or all at once.

use anyhow::{Result, ensure};
use farland::{
    Hit, Ray, Style, World,
    glam::{DVec2, DVec3},
};
use serde_json::{Value, json};

use super::{Case, Group, run_once, world};

pub const QUERIES: Group = &[
    ("query-plain", |_| ask("plain", 100_000, heights_in_turn, heights_at_once)),
    ("query-hills", |_| ask("hills", 100_000, heights_in_turn, heights_at_once)),
    ("query-hill-city", |_| ask("hill-city", 100_000, heights_in_turn, heights_at_once)),
    ("query-batch", |_| ask("hills", 100_000, heights_at_once, heights_in_turn)),
    ("query-ray", |_| ask("hills", 1000, rays_in_turn, rays_at_once)),
    ("query-rays", |_| ask("hills", 1000, rays_at_once, rays_in_turn)),
];

type Question = fn(&World, &[[f64; 2]]) -> Vec<f32>;

fn heights_in_turn(world: &World, places: &[[f64; 2]]) -> Vec<f32> {
    places.iter().map(|&[x, z]| world.height_at(x, z)).collect()
}

fn heights_at_once(world: &World, places: &[[f64; 2]]) -> Vec<f32> {
    world.heights_at(places)
}

/// From 30 m up, looking 10 degrees down.
fn rays(world: &World, places: &[[f64; 2]]) -> Vec<Ray> {
    let ray = |(&[x, z], ground): (&[f64; 2], f32)| {
        Ray::new(DVec3::new(x, f64::from(ground) + 30.0, z), DVec3::new(0.8, -0.176, 0.6), 2000.0)
    };
    places.iter().zip(world.heights_at(places)).map(ray).collect()
}

fn distance(hit: Option<Hit>) -> f32 {
    hit.map_or(0.0, |hit| hit.distance as f32)
}

fn rays_in_turn(world: &World, places: &[[f64; 2]]) -> Vec<f32> {
    let cast = |ray: Ray| world.cast_ray(ray.start, ray.direction, ray.reach, Style::Smooth);
    rays(world, places).into_iter().map(cast).map(distance).collect()
}

fn rays_at_once(world: &World, places: &[[f64; 2]]) -> Vec<f32> {
    world.cast_rays(&rays(world, places), Style::Smooth).into_iter().map(distance).collect()
}

fn ask(preset: &str, count: u32, timed: Question, check: Question) -> Result<Box<dyn Case>> {
    // Evenly over 4 km, with no two in a row near each other.
    let place = |i: u32| ((DVec2::new(0.754_877_7, 0.569_840_3) * f64::from(i)).fract() * 4096.0).into();
    run_once(Asking {
        world: world(preset, &[])?,
        places: (0..count).map(place).collect(),
        timed,
        check,
        answers: Vec::new(),
    })
}

struct Asking {
    world: World,
    places: Vec<[f64; 2]>,
    timed: Question,
    /// Another way to the same answers.
    check: Question,
    answers: Vec<f32>,
}

impl Case for Asking {
    fn runs(&self) -> usize {
        9
    }

    fn run(&mut self, _: usize) -> Result<()> {
        self.answers = (self.timed)(&self.world, &self.places);
        Ok(())
    }

    fn finish(&mut self) -> Result<Value> {
        ensure!(self.answers == (self.check)(&self.world, &self.places), "one at a time and all at once disagree");
        let mean = self.answers.iter().copied().map(f64::from).sum::<f64>() / self.places.len() as f64;
        Ok(json!({ "queries": self.places.len(), "mean_metres": mean.round() }))
    }
}
