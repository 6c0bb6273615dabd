//! A checked recipe, and the questions that it answers with no GPU.

use std::sync::Arc;

use glam::I64Vec2;

use crate::{
    error::Result,
    field::{Field, Point},
    recipe::{MAX_LAYERS, Recipe},
    shaders::shared::fixed::VALUE_ONE,
    space::{WORLD_EDGE, units},
};

/// A world: a pure function from position to height and layer. Cloning is cheap, and threads can share it.
///
/// Queries run on the CPU and equal the GPU's samples bit for bit. With `normalize = "map"` the first one
/// measures the whole map, unless the GPU already has.
#[derive(Clone)]
pub struct World(Arc<(Recipe, Field)>);

impl World {
    /// Checks and compiles a recipe.
    pub fn new(recipe: Recipe) -> Result<Self> {
        recipe.check()?;
        let field = Field::new(&recipe)?;
        Ok(Self(Arc::new((recipe, field))))
    }

    /// What it was made from.
    pub fn recipe(&self) -> &Recipe {
        &self.0.0
    }

    pub(crate) fn field(&self) -> &Field {
        &self.0.1
    }

    /// Whether both are clones of one world.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The height of the sea in metres, if there is one.
    pub fn water_level(&self) -> Option<f64> {
        Some(self.recipe().water.level? * self.recipe().terrain.height)
    }

    /// Whether a point, in metres, is over the map. An endless world covers all.
    pub fn covers(&self, x: f64, z: f64) -> bool {
        let within =
            |metres: f64, samples: u32| (0.0..=f64::from(samples - 1) * self.recipe().blocks.spacing).contains(&metres);
        self.field().size.is_none_or(|[width, depth]| within(x, width) && within(z, depth))
    }

    /// The metres that one unit of a [`SampleBuffer`](crate::SampleBuffer)'s heights stands for.
    pub fn metres_per_unit(&self) -> f32 {
        (self.recipe().terrain.height / f64::from(VALUE_ONE)) as f32
    }

    fn point(&self, x: f64, z: f64) -> Point {
        self.field().point(I64Vec2::from([x, z].map(|metres| units(metres.clamp(-WORLD_EDGE, WORLD_EDGE)))))
    }

    /// The unrounded height, in metres. Where `blocks.spacing` is not 1, `x` and `z` count columns.
    pub fn height_at(&self, x: f64, z: f64) -> f32 {
        self.field().height(self.point(x, z).value)
    }

    /// The height rounded to whole metres, ties to even.
    pub fn block_height_at(&self, x: f64, z: f64) -> i32 {
        self.field().block_height(self.point(x, z).value)
    }

    /// The height of the smooth surface at a point in metres, or none off a finite map.
    pub fn surface_at(&self, x: f64, z: f64) -> Option<f64> {
        let spacing = self.recipe().blocks.spacing;
        self.covers(x, z).then(|| self.height_at(x / spacing, z / spacing).into())
    }

    /// The index of the layer, in the recipe's list.
    pub fn layer_at(&self, x: f64, z: f64) -> u8 {
        self.field().layer(&self.point(x, z))
    }

    /// Each layer's share of the ground. They sum to 255.
    pub fn weights_at(&self, x: f64, z: f64) -> [u8; MAX_LAYERS] {
        self.field().weights(&self.point(x, z))
    }
}
