//! Assembles the passes, and streams and draws a world on the caller's device.

mod passes;
mod planning;
mod shot;
mod terrain;
#[cfg(test)]
mod tests;

pub use self::shot::Shot;
use self::{passes::Passes, terrain::StreamedTerrain};
use crate::{
    city::draw::{CityChunkInfo, StreamedCity},
    draw::{Quality, Target},
    error::Result,
    gpu::{Recorder, Timer, Uploader},
    stream::Pace,
};

/// What the renderer holds, and what it drew.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// Chunks generated or uploaded since the renderer was made.
    pub chunks_uploaded: u64,
    /// City chunks uploaded beside those, from outside the frustum, for their shadows.
    pub casters_uploaded: u64,
    /// Chunks on the GPU.
    pub chunks_resident: usize,
    /// Chunks that the camera drew in the last frame.
    pub chunks_drawn: usize,
    /// Quads of ground and city that the camera drew, after culling. It lags a frame or two behind.
    pub quads: u64,
    /// The camera's draw calls.
    pub draw_calls: usize,
    /// GPU bytes that hold chunks and the lists of what is visible.
    pub gpu_bytes: u64,
    /// GPU bytes set aside for those.
    pub gpu_bytes_reserved: u64,
    /// GPU bytes of the shadow maps.
    pub shadow_bytes: u64,
    /// Whether the last frame had every chunk that its detail asked for.
    pub complete: bool,
    /// Whether streaming has finished and the shadows have caught up, so that the picture depends on the camera alone.
    pub settled: bool,
    /// Whether the picture is final too. At high quality, that takes four frames of the very same shot once it has settled.
    pub finished: bool,
}

/// Streams a world's chunks and draws them. It never submits, or waits for the GPU: each frame, call
/// [`Self::prepare`] with an encoder, then [`Self::draw`] in a render pass of your own, and submit both.
pub struct Renderer {
    /// If set, marks where the frame's generation, shadows, culling and drawing start. The caller finishes it.
    pub timer: Option<Timer>,
    uploader: Uploader,
    passes: Passes,
}

impl Renderer {
    /// A renderer with nothing loaded. It needs no optional feature, and no more than wgpu's default limits.
    pub fn new(device: &wgpu::Device) -> Self {
        Self { timer: None, uploader: Uploader::new(device), passes: Passes::new(device) }
    }

    /// Starts compiling, on other threads, the shaders that `shot` needs, and says whether they are all ready.
    ///
    /// [`Self::prepare`] compiles what is missing itself, which with some compilers takes seconds. To keep frames
    /// coming, call this first and skip `prepare` until it is true: [`Self::draw`] then repeats the last frame.
    pub fn compile(&mut self, shot: &Shot, target: Target) -> Result<bool> {
        shot.check()?;
        let passes = &mut self.passes;
        let effects = shot.effects(target);
        let all_effects =
            if effects.quality == Quality::Low { vec![effects] } else { vec![effects, effects.for_shadows()] };
        let mut is_ready = if effects.is_deferred() {
            passes.deferred.compile(effects)
        } else {
            !effects.sky || passes.sky.compile(effects)
        };
        if shot.world.has_terrain() {
            let pool = &mut StreamedTerrain::fit(&mut passes.terrain, &passes.device, shot, Pace::Frame)?.pool;
            is_ready &= pool.compile() & passes.terrain_pass.compile(pool, &all_effects);
        }
        if let Some(city) = shot.world.shared_city() {
            is_ready &= StreamedCity::fit(&mut passes.city, &passes.device, city).compile(&all_effects);
        }
        Ok(is_ready)
    }

    /// Records one frame's streaming, culling and shadows, and above low quality all of its picture. `encoder` must be submitted, even on an error.
    ///
    /// It plans nothing itself: worker threads do, and later frames show what they have finished.
    pub fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder, shot: &Shot, target: Target) -> Result<()> {
        let mut mark =
            |recorder: &mut Recorder, name| self.timer.iter_mut().for_each(|timer| timer.mark(recorder.encoder, name));
        self.uploader.record(encoder, |recorder| self.passes.prepare(recorder, shot, target, &mut mark))
    }

    /// Draws the prepared frame. The pass must match the [`Target`] given to [`Self::prepare`].
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        if let Some((scene, _)) = &self.passes.scene {
            scene.record(pass);
        }
    }

    /// Records one frame's streaming alone, to load a view without drawing it. It waits for the worker threads.
    pub fn stream(&mut self, encoder: &mut wgpu::CommandEncoder, shot: &Shot) -> Result<()> {
        self.uploader.record(encoder, |recorder| self.passes.stream(recorder, shot, Pace::Loading).map(drop))
    }

    /// The figures of the last frame.
    pub fn stats(&mut self) -> Result<Stats> {
        let Passes { terrain, terrain_pass, city, shadows, counted, .. } = &mut self.passes;
        terrain_pass.collect()?;
        let mut stats = Stats { shadow_bytes: shadows.bytes(), ..*counted };
        if let Some(terrain) = terrain {
            let pool = &terrain.pool;
            stats.chunks_resident = terrain.resident();
            stats.chunks_drawn = terrain_pass.chunks;
            stats.quads += terrain_pass.quads;
            stats.gpu_bytes = terrain.resident() as u64 * pool.room.total_bytes() + terrain_pass.bytes();
            stats.gpu_bytes_reserved = pool.reserved_bytes() + terrain_pass.bytes();
        }
        if let Some(city) = city {
            let bytes = city.bytes();
            stats.chunks_resident += city.resident();
            stats.chunks_drawn += city.drawn();
            stats.gpu_bytes += bytes;
            stats.gpu_bytes_reserved += bytes;
        }
        Ok(stats)
    }

    /// The city's chunks that are on the GPU.
    pub fn city_chunks(&self) -> Vec<CityChunkInfo> {
        self.passes.city.as_ref().map_or(Vec::new(), StreamedCity::chunks)
    }
}
