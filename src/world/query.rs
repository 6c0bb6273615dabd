//! Questions about the ground: its height, layer and normal, and what stands on it.

use glam::{DVec2, DVec3, I64Vec2};

use super::World;
use crate::{
    error::{Error, Result},
    field::Object,
    recipe::{Blocks, MAX_LAYERS, Style},
    space::{COLUMN, Region, WORLD_EDGE, units},
    stages::Products,
};

/// A normal is measured over this many columns each way.
const NORMAL_REACH: f64 = 0.5;
/// The points of a long list that one core takes at a time.
const POINTS_PER_TASK: usize = 2048;

/// The generator's position of a column, which need not be a whole one.
pub(super) fn position(column: DVec2) -> I64Vec2 {
    column.to_array().map(|along| units(along.clamp(-WORLD_EDGE, WORLD_EDGE))).into()
}

impl World {
    /// The unrounded height, in metres. Where `blocks.spacing` is not 1, `x` and `z` count columns.
    pub fn height_at(&self, x: f64, z: f64) -> f32 {
        self.field().height(self.stages().value_at(position(DVec2::new(x, z))))
    }

    /// The height rounded to whole metres, ties to even.
    pub fn block_height_at(&self, x: f64, z: f64) -> i32 {
        Blocks::whole_metres(self.height_at(x, z).into())
    }

    /// The index of the layer, in the recipe's list.
    pub fn layer_at(&self, x: f64, z: f64) -> u8 {
        let mut layer = [0];
        self.stages().sample(&[position(DVec2::new(x, z))], Products { layers: &mut layer, ..Products::default() });
        layer[0]
    }

    /// Each layer's share of the ground. They sum to 255.
    pub fn weights_at(&self, x: f64, z: f64) -> [u8; MAX_LAYERS] {
        let mut weights = [[0; MAX_LAYERS]];
        self.stages().sample(&[position(DVec2::new(x, z))], Products { weights: &mut weights, ..Products::default() });
        weights[0]
    }

    /// The unrounded height at each `[x, z]`, all in metres. Many at once are far quicker than one by one.
    pub fn heights_at(&self, points: &[[f64; 2]]) -> Vec<f32> {
        self.at_each(points, |heights| Products { heights, ..Products::default() })
    }

    /// The index of the layer at each `[x, z]`, in metres.
    pub fn layers_at(&self, points: &[[f64; 2]]) -> Vec<u8> {
        self.at_each(points, |layers| Products { layers, ..Products::default() })
    }

    fn at_each<T: Clone + Default + Send>(&self, points: &[[f64; 2]], products: fn(&mut [T]) -> Products) -> Vec<T> {
        let spacing = self.recipe().blocks.spacing;
        let mut answers = vec![T::default(); points.len()];
        // Drained land sorts all its points by tile, and shares them out itself.
        let per_task = if self.is_drained() { points.len().max(1) } else { POINTS_PER_TASK };
        let tasks = points.chunks(per_task).zip(answers.chunks_mut(per_task));
        self.workers().map(tasks, |(points, answers)| {
            let positions: Vec<I64Vec2> = points.iter().map(|&point| position(DVec2::from(point) / spacing)).collect();
            self.stages().sample(&positions, products(answers));
        });
        answers
    }

    /// Writes a region's heights and layers into the caller's arrays, row after row from the north-west, on all
    /// cores. The region is in metres, whatever `blocks.spacing` is. Either array may be empty, to leave it out.
    pub fn fill(&self, region: &Region, heights: &mut [f32], layers: &mut [u8]) -> Result<()> {
        let grid = self.checked_region(region)?.grid();
        if let Some(wrong) = [heights.len(), layers.len()].into_iter().find(|&len| len != 0 && len != grid.count()) {
            return Err(Error::Input(format!("the region has {} samples, and an array has {wrong}", grid.count())));
        }
        let products = Products { heights, layers, ..Products::default() };
        let spacing = self.recipe().blocks.spacing;
        if spacing == 1.0 {
            self.stages().fill(&grid, products);
        } else {
            // In columns the step is no whole number of units, so the samples are no grid.
            let columns = grid.positions().map(|metres| position(metres.as_dvec2() / f64::from(COLUMN) / spacing));
            self.stages().sample(&columns.collect::<Vec<_>>(), products);
        }
        Ok(())
    }

    /// The y of the ground at a point: the smooth surface, or the top of the block column. None off a finite map,
    /// between spaced columns, and where a column has no blocks.
    pub fn ground_at(&self, x: f64, z: f64, style: Style) -> Option<f64> {
        let point = DVec2::new(x, z);
        let column = self.column_under(point, style);
        self.ground(point, self.height_at(column.x, column.y), style)
    }

    /// The column that the ground at a point takes its height from.
    pub(super) fn column_under(&self, point: DVec2, style: Style) -> DVec2 {
        let column = point / self.recipe().blocks.spacing;
        if style == Style::Smooth { column } else { column.round() }
    }

    /// [`Self::ground_at`], given the height of the column under the point.
    pub(super) fn ground(&self, point: DVec2, height: f32, style: Style) -> Option<f64> {
        if style == Style::Smooth || !self.has_terrain() {
            return self.covers(point.x, point.y).then_some(height.into());
        }
        let blocks = &self.recipe().blocks;
        let centre = self.column_under(point, style) * blocks.spacing;
        let is_over_column = self.covers(centre.x, centre.y) && (point - centre).abs().max_element() <= 0.5;
        blocks.column(height.into(), 1.0).filter(|_| is_over_column).map(|[_, top]| top)
    }

    /// The heights of some columns.
    pub(crate) fn column_heights(&self, columns: impl IntoIterator<Item = DVec2>) -> Vec<f32> {
        let positions: Vec<I64Vec2> = columns.into_iter().map(position).collect();
        let mut heights = vec![0.0; positions.len()];
        self.stages().sample(&positions, Products { heights: &mut heights, ..Products::default() });
        heights
    }

    /// The smooth surface's upward unit normal. Where `blocks.spacing` is not 1, `x` and `z` count columns.
    pub fn normal_at(&self, x: f64, z: f64) -> DVec3 {
        let around = [DVec2::NEG_X, DVec2::X, DVec2::NEG_Y, DVec2::Y];
        let heights = self.column_heights(around.map(|toward| DVec2::new(x, z) + toward * NORMAL_REACH));
        let run = 2.0 * NORMAL_REACH * self.recipe().blocks.spacing;
        DVec3::new((heights[0] - heights[1]).into(), run, (heights[2] - heights[3]).into()).normalize()
    }

    /// The trees and rocks that stand on the `size` columns from column `first`, row by row.
    pub fn objects(&self, first: [i32; 2], size: [u32; 2]) -> impl Iterator<Item = Object> {
        let first = I64Vec2::from(first.map(i64::from));
        let end = first + I64Vec2::from(size.map(i64::from));
        self.stages().objects([first, end].map(|column| column * i64::from(COLUMN)), 1, 0, |_| None)
    }
}
