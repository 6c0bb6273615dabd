//! Stands the meshes of plants and rocks on a band's ground.

use glam::{DVec2, I64Vec2, IVec2, Vec2, Vec3};

use super::varieties::{Variety, kind_name};
use crate::{
    field::{Choice, Object},
    flora,
    meshes::Instance,
    offline::band::{Band, on_triangles},
    recipe::{MAX_LAYERS, Recipe},
    shaders::shared::plants::SHAPE_STRIDE,
};

/// How plants are shown.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::offline) enum Form {
    Blocks,
    Smooth,
    /// As pictures.
    Cards,
}

/// Which plants of a band are wanted, and how.
#[derive(Clone, Copy)]
pub(in crate::offline) struct Planting {
    /// They stand on the band's cells, or its blocks, from the first up to the second.
    pub cells: [IVec2; 2],
    /// On one site in this many each way.
    pub thin: u32,
    pub form: Form,
}

pub(in crate::offline) struct Nursery {
    varieties: Vec<Variety>,
    /// For each layer of each biome, the variety of each [`Choice`].
    by_ground: Vec<[Option<usize>; 4]>,
}

impl Nursery {
    pub fn new(recipe: &Recipe) -> Self {
        let by_biome = recipe.layers_by_biome();
        let models = recipe.models();
        let is_planted = recipe.is_planted();
        let mut varieties: Vec<Variety> = Vec::new();
        let mut by_ground = vec![[None; 4]; by_biome.len() * MAX_LAYERS];
        for (layers, grounds) in by_biome.iter().zip(by_ground.chunks_mut(MAX_LAYERS)) {
            for (layer, ground) in layers.iter().zip(grounds) {
                for choice in Choice::ALL {
                    let Some(kind) = choice.kind(layer, &models, is_planted) else { continue };
                    let tint = flora::tint(recipe, layers, layer, kind);
                    let known = varieties.iter().position(|variety| variety.kind == kind && variety.tint == tint);
                    ground[choice as usize] = Some(known.unwrap_or_else(|| {
                        let earlier = varieties.iter().filter(|variety| variety.kind == kind).count();
                        varieties.push(Variety::new(kind, tint, format!("{}_{earlier}", kind_name(recipe, kind))));
                        varieties.len() - 1
                    }));
                }
            }
        }
        Self { varieties, by_ground }
    }

    /// The first variety of each kind.
    pub fn kinds(&self) -> impl Iterator<Item = &Variety> {
        let is_first = |&(index, variety): &(usize, &Variety)| {
            self.varieties[..index].iter().all(|earlier| earlier.kind != variety.kind)
        };
        self.varieties.iter().enumerate().filter(is_first).map(|(_, variety)| variety)
    }

    /// Their positions count from the first sample of the band's tile.
    pub fn plants(&self, band: &Band, Planting { cells, thin, form }: Planting) -> Vec<Instance> {
        let world = &band.samples.world;
        let region = &band.samples.region;
        let position =
            |sample: IVec2| region.position([i64::from(sample.x) + 1, i64::from(sample.y - band.first_row as i32) + 1]);
        let step = region.grid().step;
        // A block lies round its sample.
        let corners = cells.map(|sample| position(sample) - if form == Form::Blocks { i64::from(step / 2) } else { 0 });
        let origin = DVec2::from(region.part([1, 1 - i64::from(band.first_row)], [1; 2]).origin);
        let spacing = world.recipe().blocks.spacing;
        let stages = world.stages();
        let objects = stages.objects(corners, thin, stages.level_of_step(step), |at| band.samples.at(at));
        let plant = |object: Object| {
            let column = I64Vec2::from(object.column).as_dvec2();
            let y =
                ground_under(band, column, form).filter(|_| world.covers(column.x * spacing, column.y * spacing))?;
            let place = ((column - origin) * spacing).as_vec2();
            self.instance(world.recipe(), &object, Vec3::new(place.x, y as f32, place.y), form)
        };
        objects.filter_map(plant).collect()
    }

    /// As `plants.wgsl` shapes it.
    fn instance(&self, recipe: &Recipe, object: &Object, position: Vec3, form: Form) -> Option<Instance> {
        let variety = &self.varieties[self.by_ground[usize::from(object.ground)][object.choice as usize]?];
        let prototype = if form == Form::Cards {
            variety.cards(recipe)
        } else {
            let shapes = variety.shapes(recipe, form == Form::Smooth);
            &shapes[(u32::from(object.looks) * SHAPE_STRIDE % 256) as usize * shapes.len() / 256]
        };
        let (facing, scale) = match form {
            Form::Blocks => (Vec2::X, 1.0),
            _ => (Vec2::from_angle(object.yaw.to_radians()), variety.drawn_scale(object.scale)),
        };
        Some(Instance { prototype: prototype.clone(), position, facing, scale: Vec3::splat(scale) })
    }
}

/// None over a tunnel's mouth, and where there is no block.
fn ground_under(band: &Band, column: DVec2, form: Form) -> Option<f64> {
    let (corners, within) = band.cell_at(column);
    if corners.iter().any(|&at| band.clearance(at).touches_hole) {
        return None;
    }
    let heights @ [north_west, north_east, south_west, south_east] = corners.map(|at| f64::from(band.heights[at]));
    if form == Form::Blocks {
        let nearest = heights[usize::from(within.x >= 0.5) + 2 * usize::from(within.y >= 0.5)];
        return band.samples.world.recipe().blocks.column(nearest, band.samples.region.step).map(|[_, top]| top);
    }
    Some(on_triangles([south_west, south_east, north_west, north_east], within.x, 1.0 - within.y))
}
