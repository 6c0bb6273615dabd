//! Small maps of whole worlds, made beside the window one at a time.

use std::thread::{self, JoinHandle};

use farland::{
    Image, Recipe, Region, Result, Sampler, World,
    glam::{DVec2, Vec3Swizzles},
};

use super::survey::overview_step;

const PIXELS: u32 = 144;

#[derive(Clone, PartialEq)]
pub enum Subject {
    /// If it is endless, round its first camera.
    Preset(&'static str),
    /// If it is endless, round this place, in metres.
    World(Box<Recipe>, DVec2),
}

#[derive(Default)]
pub struct ThumbnailMaker {
    running: Option<(Subject, JoinHandle<Result<Image>>)>,
}

impl ThumbnailMaker {
    /// Does nothing while another is being made.
    pub fn start(&mut self, subject: &Subject) {
        self.running.get_or_insert_with(|| {
            let owned = subject.clone();
            (subject.clone(), thread::spawn(move || thumbnail(owned)))
        });
    }

    /// One that has just finished, with no picture if it could not be made.
    pub fn take(&mut self) -> Option<(Subject, Option<Image>)> {
        let (subject, thread) = self.running.take_if(|(_, thread)| thread.is_finished())?;
        Some((subject, thread.join().ok().and_then(Result::ok)))
    }
}

fn thumbnail(subject: Subject) -> Result<Image> {
    let (world, place) = match subject {
        Subject::Preset(name) => (World::new(Recipe::preset(name)?)?, None),
        Subject::World(recipe, place) => (World::new(*recipe)?, Some(place)),
    };
    let Recipe { terrain, blocks, .. } = world.recipe();
    let pixels = f64::from(PIXELS);
    let (centre, step) = match (terrain.size.map(|size| DVec2::from(size.map(f64::from))), terrain.island) {
        (Some(size), _) if world.has_terrain() => (size / 2.0, size.max_element() / pixels),
        (_, Some(radius)) if world.has_terrain() => (DVec2::ZERO, 2.0 * radius / pixels),
        _ => {
            let place = place.unwrap_or_else(|| world.start_camera().position.xz());
            (place / blocks.spacing, overview_step(&world) * if world.has_terrain() { 2.0 } else { 1.0 })
        }
    };
    let region = |step: f64| Region { origin: (centre - step * pixels / 2.0).into(), size: [PIXELS; 2], step };
    // Cities and biomes limit the step.
    let mut regions = (0..16).map(|halvings| region(step / f64::from(1 << halvings)));
    let allowed = regions.find(|region| world.checked_region(region).is_ok());
    Sampler::on_cpu(&world).map(&allowed.unwrap_or(region(step)))
}
