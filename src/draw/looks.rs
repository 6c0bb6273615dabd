//! The layers' looks on the GPU, as `shaders/shared/looks.wgsl` reads them.

use glam::{UVec4, Vec3};

use super::frame::{pack_albedo, pack_color};
use crate::{
    assets::Asset,
    field::weather::{CHART, Chart},
    flora::{self, mip_chain},
    gpu::{self, Recorder},
    recipe::{Layer, MAX_LAYERS, Material, Recipe},
    shaders::shared::looks::*,
};

/// The side of the smooth surface's paints in a world with biomes.
const PAINTS_SIDE: u32 = 128;

const _: () = assert!(
    Material::Grass as u32 == MATERIAL_GRASS
        && Material::Sand as u32 == MATERIAL_SAND
        && Material::Scree as u32 == MATERIAL_SCREE
        && Material::Rock as u32 == MATERIAL_ROCK
        && Material::Snow as u32 == MATERIAL_SNOW
);

pub(super) struct Looks {
    pub palette: wgpu::Buffer,
    pub paints: wgpu::TextureView,
    pub textures: wgpu::TextureView,
    /// What they were made from.
    recipe: Recipe,
}

/// A layer's look in one biome, or a blend of some.
#[derive(Clone, Copy)]
struct Paint {
    color: Vec3,
    side_color: Vec3,
    /// Its plants from afar, and the share of the ground that they hide.
    canopy: Vec3,
    cover: f32,
    flowers: f32,
    /// Its material below its texture, and that one's repeats in a metre.
    surface: u32,
    texture_scale: f32,
}

impl Paint {
    fn new(recipe: &Recipe, layer: &Layer, [textures, models]: &[Vec<String>; 2]) -> Self {
        let color = recipe.mean_color(layer);
        let texture =
            textures.iter().position(|path| Some(path) == layer.texture.as_ref()).map_or(0, |index| index + 1);
        let (canopy, cover) = flora::canopy(recipe, layer, models);
        Self {
            color: color.light(),
            side_color: layer.side_color.unwrap_or(color).light(),
            canopy,
            cover,
            flowers: layer.flowers as f32,
            surface: layer.material as u32 | (texture as u32) << 3,
            texture_scale: (1.0 / layer.texture_size) as f32,
        }
    }

    /// What cannot be blended stays its own.
    fn towards(self, other: Self, share: f32) -> Self {
        let cover = self.cover + (other.cover - self.cover) * share;
        Self {
            color: self.color.lerp(other.color, share),
            canopy: self.canopy.lerp(other.canopy, (other.cover * share / cover.max(1e-6)).min(1.0)),
            cover,
            flowers: self.flowers + (other.flowers - self.flowers) * share,
            ..self
        }
    }

    fn words(&self, second_color: Vec3) -> UVec4 {
        let [cover, flowers] = [self.cover, self.flowers].map(|share| (share * 255.0).round() as u32);
        UVec4::new(
            pack_albedo(self.color) | self.surface << 24,
            pack_albedo(second_color) | cover << 24,
            flowers,
            self.texture_scale.to_bits(),
        )
    }
}

/// Whether two recipes agree in all that the layers' looks and the plants' depend on.
pub(super) fn look_alike(a: &Recipe, b: &Recipe) -> bool {
    a.layers == b.layers && a.biomes == b.biomes && a.climate.blend == b.climate.blend && a.files == b.files
}

impl Looks {
    /// Keeps as much of `held` as suits a recipe.
    pub fn fit<'a>(held: &'a mut Option<Self>, recorder: &mut Recorder, recipe: &Recipe) -> &'a Self {
        let old = held.take_if(|looks| !look_alike(&looks.recipe, recipe));
        held.get_or_insert_with(|| {
            let kept = old.filter(|old| old.recipe.files == recipe.files && old.recipe.textures() == recipe.textures());
            Self::new(recorder, recipe, kept.map(|old| old.textures))
        })
    }

    fn new(recorder: &mut Recorder, recipe: &Recipe, textures: Option<wgpu::TextureView>) -> Self {
        let files = [recipe.textures(), recipe.models()];
        // A slot past the last layer has that one's look.
        let of_biome = |layers: &Vec<Layer>| {
            std::array::from_fn(|slot| Paint::new(recipe, &layers[slot.min(layers.len() - 1)], &files))
        };
        let by_biome: Vec<[Paint; MAX_LAYERS]> = recipe.layers_by_biome().iter().map(of_biome).collect();
        let palette = gpu::uniform::<Palette>(&recorder.device, "looks: palette");
        recorder.write(
            &palette,
            &by_biome.as_flattened().iter().map(|paint| paint.words(paint.side_color)).collect::<Vec<_>>(),
        );

        let side = if recipe.has_biomes() { PAINTS_SIDE } else { 1 };
        let pictures = blended(&by_biome, &Chart::new(recipe), side);
        let layers: Vec<Vec<&[u8]>> = pictures.iter().map(|texels| vec![bytemuck::cast_slice(texels)]).collect();
        let paints = recorder.picture_array("looks: paints", side, wgpu::TextureFormat::Rgba32Uint, &layers);
        let textures = textures.unwrap_or_else(|| {
            let chain = |path: &String| match recipe.files.get(path) {
                Some(Asset::Texture(picture, _)) => mip_chain(picture, false),
                _ => unreachable!("a world has checked its files"),
            };
            let chains: Vec<_> = files[0].iter().map(chain).collect();
            recorder.color_array("looks: textures", &chains.iter().map(Vec::as_slice).collect::<Vec<_>>())
        });
        Self { palette, paints, textures, recipe: recipe.clone() }
    }

    pub fn last_paint(&self) -> f32 {
        (self.paints.texture().width() - 1) as f32
    }
}

/// Each slot's paints over the chart.
fn blended(by_biome: &[[Paint; MAX_LAYERS]], chart: &Chart, side: u32) -> [Vec<UVec4>; MAX_LAYERS] {
    let words = |paint: &Paint| paint.words(paint.canopy);
    let unblended: Vec<[UVec4; MAX_LAYERS]> = by_biome.iter().map(|paints| paints.each_ref().map(words)).collect();
    let mut pictures: [Vec<UVec4>; MAX_LAYERS] = Default::default();
    for texel in 0..side * side {
        let point = [texel % side, texel / side]
            .map(|along| ((along as f32 + 0.25) / (side as f32 - 0.5) * CHART as f32) as i32);
        let shares = chart.shares(point);
        let nearest = shares.first().map_or(0, |&(biome, _)| biome);
        for (slot, picture) in pictures.iter_mut().enumerate() {
            if shares.len() < 2 {
                picture.push(unblended[nearest][slot]);
                continue;
            }
            let add = |(paint, sum): (Paint, f32), &(biome, share): &(usize, f32)| {
                (paint.towards(by_biome[biome][slot], share / (sum + share)), sum + share)
            };
            picture.push(words(&shares[1..].iter().fold((by_biome[nearest][slot], shares[0].1), add).0));
        }
    }
    pictures
}

/// A slot past the last layer has that one's colour.
pub(super) fn beds(recipe: &Recipe) -> [UVec4; MAX_LAYERS] {
    let colors = recipe.bed_colors();
    std::array::from_fn(|slot| UVec4::X * pack_color(colors[slot.min(colors.len() - 1)]))
}
