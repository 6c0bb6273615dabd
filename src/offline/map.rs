//! Top-down pictures.

use glam::Vec3;

use super::{Image, Sampler};
use crate::{
    city::Painter,
    error::{Error, Result},
    recipe::Color,
    space::{Region, UNITS_PER_METRE},
};

const MAX_PIXELS: u64 = 1 << 28;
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
        let recipe = world.recipe();
        let rgb = |color: Color| Vec3::from(color.0.map(f32::from));
        let colors: Vec<Vec3> = recipe.layers.iter().map(|layer| rgb(layer.color)).collect();
        let (water, sea_level) = (rgb(recipe.water.color), world.water_level().map_or(f32::MIN, |level| level as f32));
        let shallows = recipe.terrain.height as f32 * 0.015;
        let run = (2.0 * region.step * recipe.blocks.spacing) as f32;
        let mut pixels = Vec::with_capacity(region.count() as usize);
        let mut painter = world.city().map(Painter::new);
        self.stream(self.bands(&region, 1), |band| {
            let (heights, layers, width) = (band.heights(), band.layers(), band.region.size[0] as usize);
            for row in 1..band.region.size[1] as usize - 1 {
                pixels.extend((row * width + 1..(row + 1) * width - 1).map(|at| {
                    let normal =
                        Vec3::new(heights[at - 1] - heights[at + 1], run, heights[at - width] - heights[at + width])
                            .normalize();
                    let ground = colors[usize::from(layers[at])] * (0.52 + 0.66 * normal.dot(LIGHT).max(-0.15));
                    let depth = sea_level - heights[at];
                    let color = if depth > 0.0 {
                        (water * 1.15).lerp(ground * Vec3::new(0.55, 0.95, 1.25), 0.7 * shallows / (shallows + depth))
                    } else {
                        ground
                    };
                    let point =
                        band.region.position([at % width, row].map(|index| index as i64)).as_dvec2() / UNITS_PER_METRE;
                    let built = painter.as_mut().and_then(|painter| painter.color(point));
                    built
                        .map_or(color, |(paint, cover)| color.lerp(rgb(paint), cover))
                        .to_array()
                        .map(|part| part as u8)
                }));
            }
            Ok(())
        })?;
        Ok(Image { size: region.size, pixels })
    }
}
