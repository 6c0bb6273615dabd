//! Top-down pictures.

use glam::{DVec2, UVec2, Vec3};

use super::{Image, Sampler, Samples, palette::Palette, sampler::BAND_SAMPLES};
use crate::{
    drainage::Stretch,
    error::{Error, Result},
    recipe::Color,
    space::Region,
    world::World,
};

const MAX_PIXELS: u64 = 1 << 28;
/// Enough that a task meets few lots that its neighbours must plan too.
const ROWS_PER_TASK: usize = 64;
/// Drained land is mapped in squares of this many pixels a side, whose plans stay in the store until their rivers are drawn.
const DRAINED_PART: u32 = 512;
/// Maps are lit from the north-west, or the eye reads hills as hollows.
const LIGHT: Vec3 = Vec3::new(-0.5, 0.707, -0.5);

/// A river that is drawn as a line is lighter than deep water.
const RIVER: Vec3 = Vec3::new(40.0, 110.0, 200.0);
/// The depth in metres at which half of a lake's bed is hidden.
const INLAND_SHALLOWS: f32 = 2.0;
/// As on any map, a river is drawn wider than life: this many times, up to a pixel and a half. A fainter line than
/// this is left out.
const RIVER_EMPHASIS: f64 = 4.0;
const FAINTEST_RIVER: f64 = 0.12;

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
        let stride = region.size[0] as usize;
        let mut pixels = vec![[0; 3]; region.count() as usize];
        let band = [region.size[0], (BAND_SAMPLES / u64::from(region.size[0])).max(1) as u32];
        let part_size = if world.is_drained() { [DRAINED_PART; 2] } else { band };
        let with_margin = |(_, part): (_, Region)| part.part([-1; 2], part.size.map(|side| side + 2));
        let mut corners = region.tiles(part_size).map(|(index, _)| UVec2::from(index) * UVec2::from(part_size));
        let palette = Palette::new(world.recipe());
        let had_water = std::mem::replace(&mut self.water, true);
        let streamed = self.stream(region.tiles(part_size).map(with_margin), |part| {
            let heights = part.heights();
            let waters = part.water_over(&heights);
            let rivers = river_cover(&world, &part.region);
            let shading = Shading {
                world: &world,
                region: part.region,
                heights: &heights,
                waters: &waters,
                rivers: &rivers,
                samples: &part,
                palette: &palette,
            };
            let corner = corners.next().expect("each part has one").as_usizevec2();
            let [width, height] = part.region.size.map(|side| side as usize - 2);
            let tasks = pixels[corner.y * stride..][..height * stride].chunks_mut(stride * ROWS_PER_TASK).enumerate();
            world.workers().map(tasks, |(task, rows)| {
                shading
                    .paint(task * ROWS_PER_TASK + 1, rows.chunks_mut(stride).map(|row| &mut row[corner.x..][..width]))
            });
            Ok(())
        });
        self.water = had_water;
        streamed.map(|()| Image { size: region.size, pixels })
    }
}

/// How much of each of a region's samples the rivers' lines cover. Empty for a world without drainage.
fn river_cover(world: &World, region: &Region) -> Vec<f32> {
    let Some(drainage) = world.drainage() else { return Vec::new() };
    let level = drainage.level_of_step(region.grid().step);
    let origin = DVec2::from(region.origin);
    let size = UVec2::from(region.size);
    let mut covers = vec![0.0_f32; region.count() as usize];
    // A line is up to a pixel and a half wide, and so shows in pixels that it misses.
    let corners = [origin - 2.0 * region.step, origin + (size.as_dvec2() + 1.0) * region.step];
    for Stretch { ends, .. } in drainage.all_stretches(corners, level) {
        let [start, end] = ends.map(|end| (DVec2::from(end.column) - origin) / region.step);
        let width = ends[1].width / region.step;
        let drawn = (width * RIVER_EMPHASIS).min(1.5);
        // One that is wider than that is in the samples.
        if drawn < FAINTEST_RIVER || width > 2.0 {
            continue;
        }
        let reach = drawn.max(1.0) / 2.0 + 0.5;
        let first = (start.min(end) - reach).ceil().max(DVec2::ZERO).as_uvec2();
        let beyond = (start.max(end) + reach + 1.0).as_uvec2().min(size);
        for pixel in (first.y..beyond.y).flat_map(|z| (first.x..beyond.x).map(move |x| UVec2::new(x, z))) {
            let along = (pixel.as_dvec2() - start).dot(end - start) / (end - start).length_squared().max(1e-12);
            let distance = pixel.as_dvec2().distance(start.lerp(end, along.clamp(0.0, 1.0)));
            let cover = &mut covers[(pixel.y * size.x + pixel.x) as usize];
            *cover = cover.max(((reach - distance).min(1.0) * drawn.min(1.0).sqrt()) as f32);
        }
    }
    covers
}

/// A part of the map, with one more sample on every side.
struct Shading<'a> {
    world: &'a World,
    region: Region,
    heights: &'a [f32],
    waters: &'a [f32],
    /// How much of each pixel a river's line covers, or nothing.
    rivers: &'a [f32],
    samples: &'a Samples,
    palette: &'a Palette,
}

impl Shading<'_> {
    /// Fills rows of pixels, from the part's `first_row` on.
    fn paint<'p>(&self, first_row: usize, rows: impl Iterator<Item = &'p mut [[u8; 3]]>) {
        let recipe = self.world.recipe();
        let heights = self.heights;
        let stride = self.region.size[0] as usize;
        let rgb = |color: Color| Vec3::from(color.0.map(f32::from));
        let beds: Vec<Vec3> = recipe.bed_colors().into_iter().map(rgb).collect();
        let water = rgb(recipe.water.color);
        let shallows = recipe.terrain.height as f32 * 0.015;
        let sea_level = self.world.water_level().map_or(f32::MIN, |level| level as f32);
        let river = (water * 1.15).lerp(RIVER, 0.5);
        let run = (2.0 * self.region.step * recipe.blocks.spacing) as f32;
        let land = |at: usize| {
            let normal = Vec3::new(heights[at - 1] - heights[at + 1], run, heights[at - stride] - heights[at + stride]);
            let layer = self.samples.layers[at];
            let is_sea = heights[at] < sea_level;
            let color = if is_sea {
                beds[usize::from(layer)]
            } else {
                rgb(Color(self.palette.color(self.samples.mix(at), layer)))
            };
            let ground = color * (0.52 + 0.66 * normal.normalize().dot(LIGHT).max(-0.15));
            let depth = self.waters[at] - heights[at];
            if depth > 0.0 {
                // Inland water is too shallow to show by the sea's rule.
                let shallows = if self.waters[at] > sea_level { shallows.min(INLAND_SHALLOWS) } else { shallows };
                (water * 1.15).lerp(ground * Vec3::new(0.55, 0.95, 1.25), 0.7 * shallows / (shallows + depth))
            } else {
                self.rivers.get(at).map_or(ground, |&cover| ground.lerp(river, cover))
            }
        };
        let mut painter = self.world.structures().map(|structures| structures.painter());
        for (row, pixels) in (first_row..).zip(rows) {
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
