//! The minimap's picture and the layers' histogram, made beside the window.

use std::thread::{self, JoinHandle};

use farland::{Image, Recipe, Region, Result, Sampler, World, glam::DVec2};

const MINIMAP_PIXELS: u32 = 192;
/// The samples that the minimap shows across. Its picture is larger, so that moving does not show the edge.
pub const OVERVIEW_SAMPLES: f64 = 144.0;
pub const HISTOGRAM_BINS: usize = 64;

/// The land round the camera.
pub struct Survey {
    pub region: Region,
    pub picture: Image,
    /// How much of the wider world has each value from 0 to 1, as a share of the commonest.
    pub histogram: [f32; HISTOGRAM_BINS],
}

/// Keeps a survey up to date, one at a time.
#[derive(Default)]
pub struct SurveyMaker {
    running: Option<JoinHandle<Result<Survey>>>,
    /// What the last was of.
    asked: Option<(Recipe, Region)>,
}

impl SurveyMaker {
    /// Starts a survey if the last is out of date, and returns one that has just finished.
    pub fn update(&mut self, world: &World, centre: DVec2, step: f64) -> Option<Survey> {
        let finished = self.running.take_if(|thread| thread.is_finished()).and_then(|thread| thread.join().ok()?.ok());
        let span = step * f64::from(MINIMAP_PIXELS);
        let edge = DVec2::splat(farland::WORLD_EDGE);
        let origin = (((centre - span / 2.0) / step).round() * step).clamp(-edge, edge - span);
        let recipe = Recipe { view: Default::default(), ..world.recipe().clone() };
        let is_current = self.asked.as_ref().is_some_and(|(asked_of, region)| {
            *asked_of == recipe && region.step == step && origin.distance(region.origin.into()) < span / 8.0
        });
        if !is_current && self.running.is_none() {
            let region = Region { origin: origin.into(), size: [MINIMAP_PIXELS; 2], step };
            self.asked = Some((recipe, region));
            let world = world.clone();
            self.running = Some(thread::spawn(move || {
                Ok(Survey { region, picture: Sampler::on_cpu(&world).map(&region)?, histogram: histogram(&world)? })
            }));
        }
        finished
    }
}

/// The columns to a sample at which a small map shows what a world is like.
pub fn overview_step(world: &World) -> f64 {
    if world.city().is_some() {
        return 4.0;
    }
    let terrain = &world.recipe().terrain;
    let endless = terrain.island.map_or(1.5 / terrain.scale, |radius| radius * 2.5);
    let span = terrain.size.map_or(endless, |size| f64::from(size[0].max(size[1])) * 2.5);
    // A drained world's terrain may be as wide as a continent, and its rivers are what there is to see.
    let span = if world.is_drained() { span.min(10_000.0) } else { span };
    (span / OVERVIEW_SAMPLES).log2().round().exp2().max(1.0)
}

fn histogram(world: &World) -> Result<[f32; HISTOGRAM_BINS]> {
    const ACROSS: u32 = 56;
    let recipe = world.recipe();
    let terrain = &recipe.terrain;
    // A city's cuts and fills would cost far more than they change.
    let bare = world.with_recipe(Recipe { city: Default::default(), ..recipe.clone() })?;
    // Drained land has its true heights only on the finer levels, which a wider step would not read.
    let widest = if world.is_drained() { 2048.0 } else { *Region::STEP.end() } * f64::from(ACROSS / 2);
    let reach = terrain.island.unwrap_or((20.3 / terrain.scale).min(widest));
    let [first, span] = match terrain.size {
        Some(size) => [DVec2::ZERO, size.map(f64::from).into()],
        None => [DVec2::splat(-reach), DVec2::splat(2.0 * reach)],
    };
    let step = (span.max_element() / f64::from(ACROSS)).max(*Region::STEP.start());
    let region = Region { origin: first.into(), size: (span / step).ceil().as_uvec2().into(), step };
    let mut counts = [0.0_f32; HISTOGRAM_BINS];
    for height in Sampler::on_cpu(if world.has_terrain() { &bare } else { world }).sample(&region)?.heights() {
        let bin = (f64::from(height) / terrain.height * HISTOGRAM_BINS as f64) as usize;
        counts[bin.min(HISTOGRAM_BINS - 1)] += 1.0;
    }
    let most = counts.into_iter().fold(1.0, f32::max);
    Ok(counts.map(|count| count / most))
}
