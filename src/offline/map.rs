//! Top-down pictures.

use glam::{DVec2, Vec3};

use super::{Image, Sampler, sampler::BAND_SAMPLES};
use crate::{
    error::{Error, Result},
    recipe::{Color, Style},
    space::Region,
    world::World,
};

const MAX_PIXELS: u64 = 1 << 28;
/// Enough that a task meets few lots that its neighbours must plan too.
const ROWS_PER_TASK: usize = 64;
/// Maps are lit from the north-west, or the eye reads hills as hollows.
const LIGHT: Vec3 = Vec3::new(-0.5, 0.707, -0.5);

impl Sampler {
    /// A picture of `region` with north at the top, a pixel to a sample: layer colours, hill shading, water and roads.
    pub fn map(&mut self, region: &Region) -> Result<Image> {
        let world = self.world.clone();
        let region = world.checked_region(region)?;
        if region.count() > MAX_PIXELS {
            return Err(Error::Input(format!(
                "a map has at most {MAX_PIXELS} pixels, not {} x {}; use a longer step",
                region.size[0], region.size[1]
            )));
        }
        let mut pixels = Vec::with_capacity(region.count() as usize);
        let rows = (BAND_SAMPLES / u64::from(region.size[0])).max(1) as u32;
        let with_margin = |(_, band): (_, Region)| band.part([-1; 2], band.size.map(|side| side + 2));
        self.stream(region.tiles([region.size[0], rows]).map(with_margin), |band| {
            let heights = band.heights();
            let width = region.size[0] as usize;
            let done = pixels.len();
            let shading = Shading { world: &world, region: band.region, heights: &heights, layers: &band.layers };
            pixels.resize(done + width * (band.region.size[1] as usize - 2), [0; 3]);
            let tasks = pixels[done..].chunks_mut(width * ROWS_PER_TASK).enumerate();
            world.workers().map(tasks, |(task, pixels)| shading.paint(task * ROWS_PER_TASK + 1, pixels));
            Ok(())
        })?;
        Ok(Image { size: region.size, pixels })
    }
}

/// A band of the map, with one more sample on every side.
struct Shading<'a> {
    world: &'a World,
    region: Region,
    heights: &'a [f32],
    layers: &'a [u8],
}

impl Shading<'_> {
    /// Fills whole rows of pixels, from the band's `first_row` on.
    fn paint(&self, first_row: usize, pixels: &mut [[u8; 3]]) {
        let recipe = self.world.recipe();
        let heights = self.heights;
        let stride = self.region.size[0] as usize;
        let rgb = |color: Color| Vec3::from(color.0.map(f32::from));
        let colors: Vec<Vec3> = recipe.layers.iter().map(|layer| rgb(layer.color)).collect();
        let water = rgb(recipe.water.color);
        let sea_level = self.world.water_surface(Style::Smooth).map_or(f32::MIN, |level| level as f32);
        let shallows = recipe.terrain.height as f32 * 0.015;
        let run = (2.0 * self.region.step * recipe.blocks.spacing) as f32;
        let land = |at: usize| {
            let normal = Vec3::new(heights[at - 1] - heights[at + 1], run, heights[at - stride] - heights[at + stride]);
            let ground =
                colors[usize::from(self.layers[at])] * (0.52 + 0.66 * normal.normalize().dot(LIGHT).max(-0.15));
            let depth = sea_level - heights[at];
            if depth > 0.0 {
                (water * 1.15).lerp(ground * Vec3::new(0.55, 0.95, 1.25), 0.7 * shallows / (shallows + depth))
            } else {
                ground
            }
        };
        let mut painter = self.world.structures().map(|structures| structures.painter());
        for (row, pixels) in (first_row..).zip(pixels.chunks_mut(stride - 2)) {
            for (column, pixel) in (1..).zip(pixels) {
                let point = DVec2::from(self.region.origin) + DVec2::new(column as f64, row as f64) * self.region.step;
                let color = match painter.as_mut().and_then(|painter| painter(point)) {
                    Some((paint, 1.0)) => rgb(paint),
                    Some((paint, cover)) => land(row * stride + column).lerp(rgb(paint), cover),
                    None => land(row * stride + column),
                };
                *pixel = color.as_u8vec3().into();
            }
        }
    }
}
