//! The materials, textures and meshes that chunks share.

use std::collections::HashMap;

use farland::scene::{Material, Picture, Prototype};
use godot::{
    classes::{
        self, ArrayMesh, Image, ImageTexture, Shader, ShaderMaterial, StandardMaterial3D,
        base_material_3d::{CullMode, Flags, TextureChannel, TextureFilter, TextureParam, Transparency},
        image::Format,
    },
    prelude::*,
};

use crate::arrays::Arrays;

/// Leaves and turf mirror little of the sky.
const MATTE_SPECULAR: f32 = 0.15;

/// Each by what tells it from the others of its world.
#[derive(Default)]
pub struct Resources {
    materials: HashMap<String, Gd<classes::Material>>,
    textures: HashMap<String, Gd<ImageTexture>>,
    meshes: HashMap<String, Gd<ArrayMesh>>,
}

pub fn ground_material() -> Gd<classes::Material> {
    let mut shader = Shader::new_gd();
    shader.set_code(include_str!("ground.gdshader"));
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(&shader);
    material.upcast()
}

impl Resources {
    pub fn mesh(&mut self, prototype: &Prototype) -> Gd<ArrayMesh> {
        if let Some(mesh) = self.meshes.get(&prototype.name) {
            return mesh.clone();
        }
        let mut mesh = ArrayMesh::new_gd();
        for (index, (material, surface)) in (0..).zip(&prototype.mesh.surfaces) {
            Arrays::whole(surface).add_to(&mut mesh);
            mesh.surface_set_material(index, &self.material(material));
        }
        self.meshes.insert(prototype.name.clone(), mesh.clone());
        mesh
    }

    pub fn material(&mut self, wanted: &Material) -> Gd<classes::Material> {
        let key = format!("{:?}", wanted.identity());
        if let Some(material) = self.materials.get(&key) {
            return material.clone();
        }
        let mut material = StandardMaterial3D::new_gd();
        material.set_name(&wanted.name);
        let [red, green, blue] = wanted.color.0;
        material.set_albedo(Color::from_rgba8(red, green, blue, 255).with_alpha(wanted.opacity));
        material.set_roughness(wanted.roughness);
        material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
        material.set_flag(Flags::SRGB_VERTEX_COLOR, true);
        material.set_texture_filter(TextureFilter::LINEAR_WITH_MIPMAPS_ANISOTROPIC);
        material.set_cull_mode(if wanted.is_two_sided { CullMode::DISABLED } else { CullMode::BACK });
        if let Some(picture) = &wanted.picture {
            material.set_texture(TextureParam::ALBEDO, &self.texture(picture));
        }
        if let Some(map) = &wanted.roughness_map {
            material.set_texture(TextureParam::ROUGHNESS, &self.texture(map));
            material.set_roughness_texture_channel(TextureChannel::GREEN);
        }
        if wanted.opacity < 1.0 {
            material.set_transparency(Transparency::ALPHA);
        } else if wanted.picture.as_ref().is_some_and(|picture| picture.has_holes) {
            material.set_transparency(Transparency::ALPHA_SCISSOR);
            material.set_specular(MATTE_SPECULAR);
        }
        self.materials.entry(key).or_insert(material.upcast()).clone()
    }

    fn texture(&mut self, picture: &Picture) -> Gd<ImageTexture> {
        let new = || {
            let [width, height] = picture.size.map(|side| side as i32);
            let has_levels = picture.levels.len() > 1;
            let bytes = PackedByteArray::from(picture.levels.concat().as_slice());
            let mut image = Image::create_from_data(width, height, has_levels, Format::RGBA8, &bytes)?;
            if !has_levels {
                image.generate_mipmaps();
            }
            ImageTexture::create_from_image(&image)
        };
        self.textures.entry(picture.name.clone()).or_insert_with(|| new().unwrap_or_else(ImageTexture::new_gd)).clone()
    }
}
