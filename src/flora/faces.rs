//! The faces of blocks, and the noise that they and the skins are made of.

use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};

use crate::{
    recipe::{Material, mix},
    shaders::draw::blocks::FACE_TEXELS,
};

/// From 0 up to 1, and random for each texel.
pub(super) fn speckle(texel: UVec2, seed: u64) -> f32 {
    (mix(seed << 40 | u64::from(texel.x) << 20 | u64::from(texel.y)) >> 40) as f32 / (1 << 24) as f32
}

/// From 0 to 1, with so many cells across a picture that runs from 0 to 1, and repeats with it.
pub(crate) fn value_noise(at: Vec2, cells: [u32; 2], seed: u64) -> f32 {
    let cells = UVec2::from(cells);
    let scaled = at * cells.as_vec2();
    let t = scaled.fract();
    let fade = t * t * (3.0 - 2.0 * t);
    let [a, b, c, d] =
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| speckle((scaled.as_uvec2() + step) % cells, seed));
    let [north, south] = [a + (b - a) * fade.x, c + (d - c) * fade.x];
    north + (south - north) * fade.y
}

/// Each material's top, and then each one's side, as `shaders/draw/blocks.wgsl` reads them.
pub(crate) fn block_faces() -> Vec<RgbaImage> {
    let materials = [Material::Soil, Material::Grass, Material::Sand, Material::Scree, Material::Rock, Material::Snow];
    let face = |material: Material, is_side: bool| {
        RgbaImage::from_fn(FACE_TEXELS, FACE_TEXELS, |x, y| {
            let texel = UVec2::new(x, y);
            let is_fringe =
                y < 3 + (speckle(UVec2::new(x / 2, 0), 1) * 2.0 + speckle(UVec2::new(x, 0), 2) * 1.7) as u32;
            // Turf and snow lie on something else.
            let is_covering = matches!(material, Material::Grass | Material::Snow);
            let under = if material == Material::Snow { Material::Rock } else { Material::Soil };
            let is_under = is_side && is_covering && !is_fringe;
            let grey = (tone(if is_under { under } else { material }, texel) * 127.5) as u8;
            Rgba([grey, grey, grey, if is_side && !is_fringe { 0 } else { 255 }])
        })
    };
    [false, true].into_iter().flat_map(|is_side| materials.map(|material| face(material, is_side))).collect()
}

/// About 1 in the mean.
fn tone(material: Material, texel: UVec2) -> f32 {
    let fine = speckle(texel, 3) - 0.5;
    let at = texel.as_vec2() / FACE_TEXELS as f32;
    let clumps = |cells: [u32; 2]| value_noise(at, cells, 4) - 0.5;
    match material {
        Material::Grass => {
            1.0 + fine * 0.34 + (speckle(texel / UVec2::new(1, 2), 5) - 0.5) * 0.22 + clumps([4, 4]) * 0.16
        }
        Material::Sand => 1.0 + fine * 0.14 + clumps([4, 8]) * 0.08,
        Material::Scree => 1.0 + (speckle((texel + texel.y / 2 % 2 * UVec2::X) / 2, 6) - 0.5) * 0.62 + fine * 0.14,
        Material::Rock => {
            let bed = texel.y / 4;
            let slab = UVec2::new((texel.x + bed * 5) % FACE_TEXELS / 8, bed);
            let is_joint = texel.y % 4 == 3 && clumps([4, 16]) > -0.05;
            1.04 + (speckle(slab, 7) - 0.5) * 0.2 + clumps([4, 16]) * 0.24 + fine * 0.1 - 0.24 * f32::from(is_joint)
        }
        Material::Snow => 0.97 + fine * 0.05 + clumps([4, 4]) * 0.05,
        Material::Soil => 1.0 + fine * 0.3 + clumps([8, 8]) * 0.4 + 0.55 * f32::from(speckle(texel, 8) > 0.965),
    }
}
