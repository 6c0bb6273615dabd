//! Squares of smooth land at any level of detail, with all that stands on them.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3};

use super::{Form, Nursery, Paint, Planting, water_material};
use crate::{
    error::Result,
    meshes::{Instance, Material, Mesh, Scene, Surface, Vertex},
    offline::{Samples, band::Band},
    recipe::MAX_LAYERS,
    shaders::shared::plants::THINNED_SPREAD,
    space::{Region, WORLD_EDGE},
    stages::{Detail, MeshArea},
    world::World,
};

/// From this level up, plants are pictures.
const FIRST_WITH_CARDS: u32 = 1;
/// The coarsest levels that have: all plants; some of them; kerbs and lamps; roads and buildings.
const LAST_UNTHINNED: u32 = 2;
const LAST_WITH_PLANTS: u32 = 4;
const LAST_WITH_KERBS: u32 = 1;
const LAST_BUILT: u32 = 4;
/// A skirt hangs this many cells below the chunk's lowest sample: finer ground beside it may dip between them.
const SKIRT_CELLS: f32 = 4.0;
/// Over a tunnel it hangs only this many metres, or it would close it.
const SHORT_SKIRT: f32 = 0.5;

/// Makes a world's meshes. Cloning is cheap, and threads can share it.
#[derive(Clone)]
pub struct Scenery(pub(super) Arc<Makings>);

pub(super) struct Makings {
    pub world: World,
    /// The same with nothing built on it. Roads take long to plan, and from afar their cuttings do not show.
    unbuilt: World,
    pub nursery: Nursery,
    near_paint: Paint,
    far_paint: Paint,
    water: Arc<Material>,
}

/// Clones are equal, and nothing else is.
impl PartialEq for Scenery {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// A square of [`Scenery::CHUNK_CELLS`] cells a side, each 2^level columns wide.
#[derive(Clone)]
#[non_exhaustive]
pub struct Chunk {
    /// Its level of detail. The finest is 0.
    pub level: u32,
    /// Its north-west corner at y = 0, which all its coordinates count from.
    pub origin: DVec3,
    /// The lowest and highest point of its land, without the skirt.
    pub heights: [f64; 2],
    /// The land. Its vertices have colours, whose alpha is the roughness. A skirt round it closes the gaps to other levels.
    pub land: Surface,
    /// Each layer's share at each of the land's vertices. They sum to 255.
    pub weights: Vec<[u8; MAX_LAYERS]>,
    /// All else.
    pub scene: Scene,
}

impl Scenery {
    /// The cells along a chunk's side.
    pub const CHUNK_CELLS: u32 = 64;

    /// It makes no mesh until one is asked for.
    pub fn new(world: &World) -> Result<Self> {
        let recipe = world.recipe();
        let unbuilt = world.structures().map(|_| world.with_recipe(recipe.unbuilt()));
        Ok(Self(Arc::new(Makings {
            world: world.clone(),
            unbuilt: unbuilt.transpose()?.unwrap_or_else(|| world.clone()),
            nursery: Nursery::new(recipe),
            near_paint: Paint::new(recipe, true),
            far_paint: Paint::of_far_land(recipe),
            water: water_material(world, true),
        })))
    }

    /// What it shows.
    pub fn world(&self) -> &World {
        &self.0.world
    }

    /// The chunk at some column and row of a level. It must lie within the world.
    pub(super) fn chunk(&self, level: u32, place: IVec2) -> Chunk {
        let Makings { world, unbuilt, water, .. } = &*self.0;
        let step = f64::from(1 << level);
        let first = place.as_dvec2() * step * f64::from(Self::CHUNK_CELLS);
        let spacing = world.recipe().blocks.spacing;
        let corner = first * spacing;
        let structures = world.structures().filter(|_| level <= LAST_BUILT);
        let area = MeshArea {
            whole: [DVec2::splat(-WORLD_EDGE), DVec2::splat(WORLD_EDGE)],
            part: [corner, corner + step * spacing * f64::from(Self::CHUNK_CELLS)],
            origin: corner,
            detail: if level <= LAST_WITH_KERBS { Detail::Near } else { Detail::Far },
        };
        let scene = structures.map(|structures| structures.scene(&area)).unwrap_or_default();
        let origin = DVec3::new(corner.x, 0.0, corner.y);
        let mut chunk =
            Chunk { level, origin, heights: [0.0; 2], land: Surface::default(), weights: Vec::new(), scene };
        if !world.has_terrain() {
            return chunk;
        }
        // A finite map ends within a cell of its edge.
        let on_map = world.field().size.map(|size| (DVec2::from(size.map(|side| f64::from(side - 1))) - first) / step);
        let cells = on_map.unwrap_or(DVec2::MAX).ceil().clamp(DVec2::ONE, DVec2::splat(Self::CHUNK_CELLS.into()));
        let cells = cells.as_ivec2();
        let band = band_round(if level <= LAST_BUILT { world } else { unbuilt }, first, step, cells);
        self.add_land(&mut chunk, &band, cells);
        chunk.scene.water = Mesh::of([(water.clone(), band.smooth_water(IVec2::ZERO, cells))]);
        chunk.scene.plants.extend(self.plants(&band, cells, level));
        chunk
    }

    fn plants(&self, band: &Band, cells: IVec2, level: u32) -> Vec<Instance> {
        if level > LAST_WITH_PLANTS {
            return Vec::new();
        }
        let thinnings = level.saturating_sub(LAST_UNTHINNED);
        let form = if level < FIRST_WITH_CARDS { Form::Smooth } else { Form::Cards };
        let mut plants =
            self.0.nursery.plants(band, Planting { cells: [IVec2::ZERO, cells], thin: 1 << thinnings, form });
        // Those that stay spread, to keep the wood closed.
        let spread = 1.0 + THINNED_SPREAD * thinnings as f32;
        plants.iter_mut().for_each(|plant| plant.scale *= Vec3::new(spread, 1.0, spread));
        plants
    }

    fn add_land(&self, chunk: &mut Chunk, band: &Band, cells: IVec2) {
        let paint = if chunk.level <= LAST_WITH_PLANTS { &self.0.near_paint } else { &self.0.far_paint };
        let [low, high] = band.own_heights().fold([f32::MAX, f32::MIN], |[low, high], y| [low.min(y), high.max(y)]);
        chunk.heights = [low.into(), high.into()];
        let Chunk { land, weights, .. } = chunk;
        let spacing = band.spacing() as f32;
        let at = |sample: IVec2| band.index(sample.x, sample.y);
        let mut add_vertex = |sample: IVec2, y: f32| {
            let Vec2 { x, y: z } = sample.as_vec2() * spacing;
            land.vertices.push(Vertex { position: Vec3::new(x, y, z), normal: band.normal(at(sample), spacing) });
            land.colors.push(paint.at(band, at(sample)));
            weights.push(band.weights(at(sample)));
        };
        let rows = |end: IVec2| (0..end.y).flat_map(move |z| (0..end.x).map(move |x| IVec2::new(x, z)));
        rows(cells + 1).for_each(|sample| add_vertex(sample, band.heights[at(sample)]));

        // Clockwise from above.
        let sides = [
            (IVec2::ZERO, IVec2::X),
            (cells.with_y(0), IVec2::Y),
            (cells, IVec2::NEG_X),
            (cells.with_x(0), IVec2::NEG_Y),
        ];
        let side = |(start, along): (IVec2, IVec2)| (0..cells.dot(along.abs())).map(move |step| start + along * step);
        let rim: Vec<IVec2> = sides.into_iter().flat_map(side).collect();
        let hem = low - SKIRT_CELLS * spacing;
        for &sample in &rim {
            let clearance = band.clearance(at(sample));
            let is_short = clearance.hold.is_over_tunnel() || clearance.touches_hole;
            add_vertex(sample, if is_short { band.heights[at(sample)] - SHORT_SKIRT } else { hem });
        }

        let vertex = |sample: IVec2| (sample.y * (cells.x + 1) + sample.x) as u32;
        for cell in rows(cells).filter(|&cell| !band.clearance(at(cell)).cell_is_hole) {
            // Split from the south-west to the north-east, as a solid's cells are.
            let corners = [IVec2::ZERO, IVec2::Y, IVec2::X, IVec2::X, IVec2::Y, IVec2::ONE];
            land.indices.extend(corners.map(|corner| vertex(cell + corner)));
        }
        for (own, next) in (0..rim.len()).map(|own| (own, (own + 1) % rim.len())) {
            let [own_hem, next_hem] = [own, next].map(|index| vertex(cells) + 1 + index as u32);
            if !band.clearance(at(rim[own])).touches_hole || !band.clearance(at(rim[next])).touches_hole {
                land.indices.extend([
                    vertex(rim[own]),
                    vertex(rim[next]),
                    own_hem,
                    own_hem,
                    vertex(rim[next]),
                    next_hem,
                ]);
            }
        }
    }
}

/// The samples at the corners of some `cells`, from the column `first`.
pub(super) fn band_round(world: &World, first: DVec2, step: f64, cells: IVec2) -> Band {
    let region = Region { origin: (first - step).into(), size: (cells + 3).as_uvec2().into(), step };
    let samples = Samples::blank(world, region, world.recipe().terrain.blend > 0.0, world.has_inland_water());
    Band::new(samples.filled(), 0, true, world.has_water())
}
