//! A world's models of plants and rocks on the GPU, as `shaders/shared/plants.wgsl` reads them.

use bytemuck::Zeroable;
use glam::{UVec2, UVec4};
use image::RgbaImage;
use wgpu::BufferUsages;

use super::{frame::pack_albedo, looks::look_alike};
use crate::{
    assets::{Model, Quad, Skin},
    field::{Choice, ObjectKind},
    flora::{self, mip_chain, portraits, shared_skins},
    gpu::{self, Recorder},
    recipe::{Layer, MAX_LAYERS, Recipe},
    shaders::{
        draw::plant_meshes::{PLACE_STEPS, UV_STEPS},
        shared::plants::{CLUSTER_QUADS, Flora, ModelShape},
    },
    world::World,
};

/// The largest that a prop is, over its model: a boulder near, or a tree that has spread.
const LARGEST_SCALE: f32 = 3.0;

pub(super) struct Garden {
    pub flora: wgpu::Buffer,
    pub stock: Stock,
    recipe: Recipe,
    is_planted: bool,
}

/// The models of some kinds.
pub(super) struct Stock {
    pub corners: wgpu::Buffer,
    pub skins: wgpu::TextureView,
    pub portraits: wgpu::TextureView,
    /// No prop reaches further from its foot, in metres.
    pub reach: f64,
    /// The most clusters that one has.
    pub most_clusters: u32,
    is_smooth: bool,
    /// Each with its first model, below its count of them.
    kinds: Vec<(ObjectKind, u32)>,
    shapes: Vec<ModelShape>,
}

impl Garden {
    /// Keeps as much of `held` as suits a world.
    pub fn fit<'a>(held: &'a mut Option<Self>, recorder: &mut Recorder, world: &World, is_smooth: bool) -> &'a Self {
        let recipe = world.recipe();
        let is_planted = recipe.is_planted();
        let old = held.take_if(|garden| {
            !look_alike(&garden.recipe, recipe)
                || garden.stock.is_smooth != is_smooth
                || garden.is_planted != is_planted
        });
        held.get_or_insert_with(|| {
            let by_biome = recipe.layers_by_biome();
            let paths = recipe.models();
            let mut kinds: Vec<ObjectKind> = Vec::new();
            for kind in by_biome
                .iter()
                .flatten()
                .flat_map(|layer| Choice::ALL.map(|choice| choice.kind(layer, &paths, is_planted)))
                .flatten()
            {
                kinds.extend((!kinds.contains(&kind)).then_some(kind));
            }
            let suits = |old: &Self| {
                let has_kinds = old.stock.kinds.iter().map(|(kind, _)| kind).eq(&kinds);
                has_kinds
                    && old.stock.is_smooth == is_smooth
                    && old.recipe.files == recipe.files
                    && old.recipe.models() == paths
            };
            let stock =
                old.filter(suits).map_or_else(|| Stock::new(recorder, world, &kinds, is_smooth), |old| old.stock);
            let flora = gpu::buffer_with(
                &recorder.device,
                "garden: flora",
                &[stock.flora(recipe, &by_biome, &paths)],
                BufferUsages::UNIFORM,
            );
            Self { flora, stock, recipe: recipe.clone(), is_planted }
        })
    }
}

impl Stock {
    fn new(recorder: &mut Recorder, world: &World, wanted: &[ObjectKind], is_smooth: bool) -> Self {
        let recipe = world.recipe();
        let mut kinds = Vec::new();
        let mut models: Vec<(Model, ObjectKind)> = Vec::new();
        for &kind in wanted {
            let own = flora::models(recipe, kind, is_smooth);
            kinds.push((kind, (models.len() | own.len() << 8) as u32));
            models.extend(own.into_iter().map(|model| (model, kind)));
        }
        let mut corners: Vec<[UVec4; 4]> = Vec::new();
        let mut skins: Vec<&RgbaImage> = shared_skins().iter().collect();
        let mut shapes = Vec::new();
        for (model, kind) in &models {
            let clusters = (model.quads.len() as u32).div_ceil(CLUSTER_QUADS);
            let [radius, height] = model.extent();
            let leafiness = f32::from(*kind != ObjectKind::Rock);
            shapes.push(ModelShape { quads: (corners.len() as u32) << 10 | clusters, radius, height, leafiness });
            corners.extend(model.quads.iter().map(|quad| packed(quad, skins.len() as u8)));
            corners.resize(corners.len().next_multiple_of(CLUSTER_QUADS as usize), Zeroable::zeroed());
            skins.extend(&model.skins);
        }
        // A bound array must have an element.
        corners.push(Zeroable::zeroed());
        let workers = world.workers();
        let skins = workers.map(skins, |skin| mip_chain(skin, true));
        let pictures = workers.map(&models, |(model, _)| {
            portraits(model).iter().map(|picture| mip_chain(picture, true)).collect::<Vec<_>>()
        });
        Self {
            corners: gpu::buffer_with(&recorder.device, "garden: corners", &corners, BufferUsages::STORAGE),
            skins: recorder.color_array("garden: skins", &skins.iter().map(Vec::as_slice).collect::<Vec<_>>()),
            portraits: recorder
                .color_array("garden: portraits", &pictures.iter().flatten().map(Vec::as_slice).collect::<Vec<_>>()),
            reach: shapes
                .iter()
                .map(|shape| (shape.height * 1.5).max(shape.radius * 2.0 * LARGEST_SCALE))
                .fold(0.0, f32::max)
                .into(),
            most_clusters: shapes.iter().map(|shape| shape.quads & 1023).fold(0, u32::max),
            is_smooth,
            kinds,
            shapes,
        }
    }

    fn flora(&self, recipe: &Recipe, by_biome: &[Vec<Layer>], paths: &[String]) -> Flora {
        let mut flora = Flora::zeroed();
        flora.models[..self.shapes.len()].copy_from_slice(&self.shapes);
        let entries: &mut [[UVec2; Choice::ALL.len()]] = bytemuck::cast_slice_mut(&mut flora.kinds);
        for (layers, entries) in by_biome.iter().zip(entries.chunks_mut(MAX_LAYERS)) {
            for (layer, entries) in layers.iter().zip(entries) {
                for (choice, entry) in Choice::ALL.into_iter().zip(entries) {
                    let Some(&(kind, models)) =
                        self.kinds.iter().find(|(kind, _)| Some(*kind) == choice.kind(layer, paths, true))
                    else {
                        continue;
                    };
                    let tint = flora::tint(recipe, layers, layer, kind);
                    *entry = UVec2::new(models, pack_albedo(tint / 4.0));
                }
            }
        }
        flora
    }
}

/// As `plant_meshes.wgsl` reads it.
fn packed(quad: &Quad, first_own_skin: u8) -> [UVec4; 4] {
    let halves =
        |low: f32, high: f32| u32::from(low.round() as i16 as u16) | u32::from(high.round() as i16 as u16) << 16;
    let skin = match quad.skin {
        Skin::Shared(index) => index,
        Skin::Own(index) => first_own_skin + index,
    };
    // A skin repeats, so a quad's place on it may be moved to near 0.
    let whole_skins = quad.corners[0].uv.trunc();
    quad.corners.map(|corner| {
        let place = corner.position * PLACE_STEPS;
        let normal = (corner.normal * 15.0 + 15.5).as_uvec3();
        let uv = (corner.uv - whole_skins) * UV_STEPS;
        UVec4::new(
            halves(place.x, place.y),
            halves(place.z, 0.0) | normal.x << 16 | normal.y << 21 | normal.z << 26,
            halves(uv.x, uv.y),
            pack_albedo(corner.color) | u32::from(skin) << 24 | u32::from(quad.is_tinted) << 31,
        )
    })
}
