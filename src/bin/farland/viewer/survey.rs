//! The minimap's picture and the layers' histogram, made beside the window.

use std::thread::{self, JoinHandle};

use farland::{Gpu, Image, Recipe, Region, Result, Sampler, World, glam::DVec2};

const MINIMAP_PIXELS: u32 = 192;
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
pub struct Surveyor {
    idle: Option<Sampler>,
    running: Option<JoinHandle<Result<(Sampler, Survey)>>>,
    /// The last region asked for, unless the world has changed since.
    pub asked: Option<Region>,
}

impl Surveyor {
    /// Starts a survey if the last is out of date, and returns one that has just finished.
    pub fn update(&mut self, gpu: &Gpu, world: &World, centre: DVec2, step: f64) -> Option<Survey> {
        let finished = self.running.take_if(|thread| thread.is_finished()).and_then(|thread| thread.join().ok()?.ok());
        let (sampler, survey) = finished.unzip();
        self.idle = sampler.or(self.idle.take());
        let (span, limit) = (step * f64::from(MINIMAP_PIXELS), farland::WORLD_EDGE);
        let origin =
            (((centre - span / 2.0) / step).round() * step).clamp(DVec2::splat(-limit), DVec2::splat(limit - span));
        let is_current =
            self.asked.is_some_and(|asked| asked.step == step && origin.distance(asked.origin.into()) < span / 8.0);
        if !is_current && self.running.is_none() && world.is_measured() {
            let region = *self.asked.insert(Region { origin: origin.into(), size: [MINIMAP_PIXELS; 2], step });
            let (idle, gpu, world) = (self.idle.take(), gpu.clone(), world.clone());
            self.running = Some(thread::spawn(move || {
                let mut sampler = idle.map_or_else(
                    || Sampler::new(&gpu, &world),
                    |mut sampler| sampler.set_world(&world).map(|()| sampler),
                )?;
                let picture = sampler.map(&region)?;
                Ok((sampler, Survey { region, picture, histogram: histogram(&world) }))
            }));
        }
        survey
    }

    /// Waits for the survey in hand, since the process must not end in the middle of a GPU call.
    pub fn finish(&mut self) {
        self.running.take().map(JoinHandle::join);
    }
}

fn histogram(world: &World) -> [f32; HISTOGRAM_BINS] {
    const ACROSS: u32 = 56;
    // A city's cuts and fills would cost far more than they change.
    let bare = || World::new(Recipe { city: Default::default(), ..world.recipe().clone() }).ok();
    let land = world.city().filter(|city| city.is_on_terrain()).and_then(|_| bare());
    let (world, terrain) = (land.as_ref().unwrap_or(world), &world.recipe().terrain);
    let reach = terrain.island.unwrap_or((20.3 / terrain.scale).min(1e8));
    let (first, span) = terrain
        .size
        .map_or((DVec2::splat(-reach), DVec2::splat(2.0 * reach)), |size| (DVec2::ZERO, size.map(f64::from).into()));
    let mut counts = [0.0_f32; HISTOGRAM_BINS];
    for at in (0..ACROSS * ACROSS)
        .map(|i| first + span * DVec2::new((i % ACROSS).into(), (i / ACROSS).into()) / f64::from(ACROSS))
    {
        counts[((f64::from(world.height_at(at.x, at.y)) / terrain.height * HISTOGRAM_BINS as f64) as usize)
            .min(HISTOGRAM_BINS - 1)] += 1.0;
    }
    let most = counts.into_iter().fold(1.0, f32::max);
    counts.map(|count| count / most)
}
