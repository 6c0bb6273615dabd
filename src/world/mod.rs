//! A checked recipe with its stages assembled, and the questions that it answers with no GPU.

mod biomes;
mod change;
mod query;
mod rays;
mod start;
mod vista;
mod water;

use std::sync::Arc;

pub(crate) use change::Touched;
pub use rays::{Hit, Ray};

use crate::{
    city::City,
    climate::Climate,
    drainage::Drainage,
    edits::{Dab, Edits},
    error::{Error, Result},
    field::Field,
    recipe::{Recipe, Strokes},
    shaders::shared::fixed::VALUE_ONE,
    space::Region,
    stages::{DRAINED_TILE_BUDGET, Stages, Structures, TILE_BUDGET},
    workers::{TileStore, Workers},
};

/// A world: a pure function from position to height and layer. Cloning is cheap, and threads can share it.
///
/// Queries run on the CPU and equal the GPU's samples bit for bit.
#[derive(Clone)]
pub struct World(Arc<Parts>);

struct Parts {
    recipe: Recipe,
    stages: Stages,
    city: Option<Arc<City>>,
    /// Whether stamps make any.
    has_lakes: bool,
}

impl World {
    /// Checks and compiles a recipe. With `normalize = "map"` it measures the whole map, on all cores.
    pub fn new(recipe: Recipe) -> Result<Self> {
        Self::assemble(recipe, None)
    }

    /// What [`Self::new`] gives, made quickly: it keeps whatever of this world's range and plans still holds.
    pub fn with_recipe(&self, recipe: Recipe) -> Result<Self> {
        Self::assemble(recipe, Some(self))
    }

    /// Refuses what [`Self::new`] would, and measures nothing.
    pub fn check(recipe: &Recipe) -> Result<()> {
        recipe.check()?;
        recipe.check_files()?;
        let bounds = Field::checked_bounds(recipe)?;
        let guided = Edits::guiding(recipe, bounds)?.filter(|_| recipe.is_drained());
        Edits::finishing(recipe, guided.map_or(bounds, |guides| Drainage::bounds_with(bounds, &guides))).map(drop)
    }

    fn assemble(recipe: Recipe, earlier: Option<&Self>) -> Result<Self> {
        recipe.check()?;
        recipe.check_files()?;
        let workers = Workers::shared();
        let field = Arc::new(Field::new(&recipe, earlier.map(Self::field), &workers)?);
        let tiles = match earlier {
            Some(earlier) if earlier.recipe().ground_shape() == recipe.ground_shape() => earlier.stages().tiles.clone(),
            _ => Arc::new(TileStore::new(if recipe.is_drained() { DRAINED_TILE_BUDGET } else { TILE_BUDGET })),
        };
        let guides = Edits::guiding(&recipe, field.value_bounds)?.map(Arc::new);
        let drainage =
            recipe.is_drained().then(|| Drainage::new(&recipe, &field, guides.clone(), &tiles).map(Arc::new));
        let drainage = drainage.transpose()?;
        let climate = recipe.has_biomes().then(|| Climate::new(&recipe, &field, guides, drainage.clone(), &tiles));
        let climate = climate.transpose()?;
        let mut stages = Stages { field, drainage, edits: None, climate, modifiers: Vec::new(), tiles, workers };
        stages.edits = Edits::finishing(&recipe, stages.value_bounds())?.map(Arc::new);
        let city = recipe.city.enabled.then(|| Arc::new(City::new(&recipe, &stages)));
        stages.modifiers.extend(city.iter().map(|city| city.clone() as _));
        let has_lakes = recipe.lake_levels().next().is_some();
        Ok(Self(Arc::new(Parts { recipe, stages, city, has_lakes })))
    }

    /// What it was made from.
    pub fn recipe(&self) -> &Recipe {
        &self.0.recipe
    }

    /// Adds one touch of a brush to `strokes`, which start as those of its recipe. Put them in the recipe, and
    /// [`Self::with_recipe`] gives the world that shows them.
    pub fn brush(&self, dab: &Dab, strokes: &mut Strokes) -> Result<()> {
        dab.apply(strokes, &self.recipe().layers, |points| self.heights_at(points))
    }

    pub(crate) fn stages(&self) -> &Stages {
        &self.0.stages
    }

    pub(crate) fn field(&self) -> &Field {
        &self.stages().field
    }

    pub(crate) fn drainage(&self) -> Option<&Drainage> {
        self.stages().drainage.as_deref()
    }

    pub(crate) fn climate(&self) -> Option<&Climate> {
        self.stages().climate.as_ref()
    }

    /// Whether none of its terrain can be made without plans.
    pub(crate) fn is_planned(&self) -> bool {
        self.is_drained() || self.climate().is_some()
    }

    pub(crate) fn workers(&self) -> &Workers {
        &self.stages().workers
    }

    /// Its city, if it has one.
    pub fn city(&self) -> Option<&City> {
        self.0.city.as_deref()
    }

    pub(crate) fn shared_city(&self) -> Option<&Arc<City>> {
        self.0.city.as_ref()
    }

    pub(crate) fn structures(&self) -> Option<&dyn Structures> {
        self.city().map(|city| city as _)
    }

    /// False for a city on flat ground, where every height is 0.
    pub fn has_terrain(&self) -> bool {
        self.recipe().has_terrain()
    }

    /// [`Region::checked`], and the limit that roads on terrain, or biomes, put on the step.
    pub fn checked_region(&self, region: &Region) -> Result<Region> {
        let checked = region.checked()?;
        let longest = self.longest_step();
        if region.step > longest {
            let what = if self.stages().has_modifiers() { "a city on terrain" } else { "a world with biomes" };
            let problem = format!("{what} is sampled at most {longest} m apart, not {}", region.step);
            return Err(Error::setting("step", problem));
        }
        Ok(checked)
    }

    /// The furthest apart that a region's samples may be.
    pub(crate) fn longest_step(&self) -> f64 {
        let longest = if self.climate().is_some() { Climate::LONGEST_STEP } else { *Region::STEP.end() };
        self.stages().modifiers.iter().map(|modifier| modifier.longest_step()).fold(longest, f64::min)
    }

    /// The lowest and highest that its ground can be, in metres. Modifiers may pass the base's own extremes.
    pub(crate) fn height_bounds(&self) -> [f64; 2] {
        let base = self.stages().value_bounds().map(|value| value * self.recipe().terrain.height);
        let modified = self.stages().modifiers.iter().filter_map(|modifier| modifier.heights());
        modified.fold(base, |[low, high], [cut, fill]| [low.min(cut), high.max(fill)])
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
}
