//! Pictures and models in the form that is drawn, and reading them from the user's files.

mod glb;

use glam::{Vec2, Vec3};
use image::{RgbaImage, imageops::FilterType};

pub(crate) use crate::shaders::shared::plants::SKIN_SIDE;

/// The side that a layer's texture is scaled to.
const TEXTURE_SIDE: u32 = 1024;

/// What a file that a world names holds.
#[derive(PartialEq)]
pub(crate) enum Asset {
    /// With its mean colour.
    Texture(RgbaImage, [u8; 3]),
    Model(Model),
}

impl Asset {
    pub fn texture(bytes: &[u8]) -> Result<Self, String> {
        let picture = picture(bytes, TEXTURE_SIDE)?;
        let mean = |part: usize| {
            (picture.pixels().map(|pixel| u32::from(pixel[part])).sum::<u32>() / TEXTURE_SIDE.pow(2)) as u8
        };
        let mean = [0, 1, 2].map(mean);
        Ok(Self::Texture(picture, mean))
    }

    pub fn model(bytes: &[u8]) -> Result<Self, String> {
        glb::read(bytes).map(Self::Model)
    }
}

/// A plant or a rock, in metres, with its foot at the origin.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Model {
    pub quads: Vec<Quad>,
    /// Pictures of its own.
    pub skins: Vec<RgbaImage>,
}

/// It is seen from both sides. A triangle repeats its last corner.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Quad {
    pub corners: [ModelCorner; 4],
    pub skin: Skin,
    /// Whether it takes the colour of the layer's leaves or rock.
    pub is_tinted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ModelCorner {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    /// In light, from 0 to 1.
    pub color: Vec3,
}

/// The picture that a quad's colour is multiplied by. It has holes where its alpha is under a half.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Skin {
    /// One of those that the code-made plants share. The first is white.
    Shared(u8),
    /// One of the model's own.
    Own(u8),
}

fn picture(bytes: &[u8], side: u32) -> Result<RgbaImage, String> {
    let picture =
        image::load_from_memory(bytes).map_err(|error| format!("it is not a PNG or JPEG picture: {error}"))?;
    Ok(picture.resize_exact(side, side, FilterType::Triangle).into_rgba8())
}
