//! A checked recipe, and the questions that it answers with no GPU.

use std::sync::Arc;

use glam::I64Vec2;

use crate::{
    city::{City, Surveyor},
    error::{Error, Result},
    field::{Field, Point},
    recipe::{MAX_LAYERS, Recipe, Style},
    shaders::shared::fixed::VALUE_ONE,
    space::{Region, WORLD_EDGE, units},
};

/// A world: a pure function from position to height and layer. Cloning is cheap, and threads can share it.
///
/// Queries run on the CPU and equal the GPU's samples bit for bit. With `normalize = "map"` the first one
/// measures the whole map, unless the GPU already has.
#[derive(Clone)]
pub struct World(Arc<Parts>);

struct Parts {
    recipe: Recipe,
    field: Arc<Field>,
    city: Option<City>,
}

/// The longest step at which a city on terrain is sampled. Each sample would otherwise plan its own roads.
const MAX_CITY_STEP: f64 = 64.0;

impl World {
    /// Checks and compiles a recipe.
    pub fn new(recipe: Recipe) -> Result<Self> {
        recipe.check()?;
        let field = Arc::new(Field::new(&recipe)?);
        let city = recipe.city.enabled.then(|| City::new(&recipe, &field));
        Ok(Self(Arc::new(Parts { recipe, field, city })))
    }

    /// What it was made from.
    pub fn recipe(&self) -> &Recipe {
        &self.0.recipe
    }

    pub(crate) fn field(&self) -> &Field {
        &self.0.field
    }

    /// False while a world with `normalize = "map"` waits for its range, when a query would first measure the map.
    pub fn is_measured(&self) -> bool {
        self.field().range.get().is_some()
    }

    /// Its city, if it has one.
    pub fn city(&self) -> Option<&City> {
        self.0.city.as_ref()
    }

    /// False for a city on flat ground, where every height is 0.
    pub fn has_terrain(&self) -> bool {
        self.city().is_none_or(City::is_on_terrain)
    }

    /// [`Region::checked`], and the limit that a city on terrain puts on the step.
    pub fn checked_region(&self, region: &Region) -> Result<Region> {
        if self.city().is_some_and(City::is_on_terrain) && region.step > MAX_CITY_STEP {
            return Err(Error::setting(
                "step",
                format!("a city on terrain is sampled at most {MAX_CITY_STEP} m apart, not {}", region.step),
            ));
        }
        region.checked()
    }

    /// The furthest apart that a region's samples may be.
    pub(crate) fn longest_step(&self) -> f64 {
        if self.city().is_some_and(City::is_on_terrain) { MAX_CITY_STEP } else { *Region::STEP.end() }
    }

    /// Whether both are clones of one world.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The height of the sea in metres, if there is one.
    pub fn water_level(&self) -> Option<f64> {
        Some(self.recipe().water.level.filter(|_| self.has_terrain())? * self.recipe().terrain.height)
    }

    /// Where the sea's surface is drawn in a style. It is a little under its level, so that ground which lies exactly
    /// at that level is dry all over, however its heights were rounded.
    pub fn water_surface(&self, style: Style) -> Option<f64> {
        const SMOOTH_LIP: f64 = 0.01;
        const BLOCK_LIP: f64 = 0.15;
        let level = self.water_level()?;
        let rounding = 4.0 * f64::from(self.metres_per_unit());
        Some(if style == Style::Smooth { level - SMOOTH_LIP - rounding } else { level.round() - BLOCK_LIP })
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
        self.point_at(I64Vec2::from([x, z].map(|metres| units(metres.clamp(-WORLD_EDGE, WORLD_EDGE)))))
    }

    /// The field at a position in the generator's units, after any earthworks.
    pub(crate) fn point_at(&self, at: I64Vec2) -> Point {
        let mut point = self.field().point(at);
        if let Some(city) = self.city() {
            point.value = Surveyor::new(city).limits(at, 0.0).apply(point.value);
        }
        point
    }

    /// The unrounded height, in metres. Where `blocks.spacing` is not 1, `x` and `z` count columns.
    pub fn height_at(&self, x: f64, z: f64) -> f32 {
        self.field().height(self.point(x, z).value)
    }

    /// The height rounded to whole metres, ties to even.
    pub fn block_height_at(&self, x: f64, z: f64) -> i32 {
        self.field().block_height(self.point(x, z).value)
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
