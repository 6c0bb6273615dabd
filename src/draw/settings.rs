//! How a world is drawn, and into what.

use std::ops::RangeInclusive;

use crate::{
    error::{Result, check_range},
    recipe::{Recipe, Style, choice},
    setters::setters,
};

choice! {
    /// Which effects are drawn.
    Quality {
        /// Sun, sky, ambient occlusion, water and haze.
        Low = "low",
        /// Adds shadows, clouds, plants, rocks, materials and reflections.
        Medium = "medium",
        /// Adds sharper shadows and anti-aliasing.
        High = "high",
    }
}

impl Quality {
    /// The samples a pixel that this quality asks of a [`Target`]: one, since it does its own anti-aliasing.
    pub fn samples(self) -> u32 {
        1
    }
}

choice! {
    /// A false-colour view of the terrain.
    DebugView {
        /// The real colours.
        Off = "off",
        /// A colour for each level of detail.
        Levels = "levels",
        /// A colour for each layer.
        Layers = "layers",
        /// The edges of faces and triangles.
        Wireframe = "wireframe",
    }
}

/// How a world is drawn. Any of it may change from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Blocks, cubes or a smooth surface.
    pub style: Style,
    /// Which effects are drawn.
    pub quality: Quality,
    /// The most pixels that a coarsened block or triangle may span: 0.1 to 256.
    pub detail: f64,
    /// How far the camera sees, in metres: 1 to 262,144.
    pub view_distance: f64,
    /// The hour, 0 to 24, which places the sun.
    pub time_of_day: f64,
    /// The most GPU memory for chunks, in MiB: 4 to 65,536. With too little for the view, detail drops.
    pub memory_mib: u32,
    /// About the most chunks to generate in one frame: 1 to 4096.
    pub chunks_per_frame: u32,
    /// Whether to leave out what cannot be seen. The picture is the same either way.
    pub culling: bool,
    /// Whether to draw the sky. Without it, the target's clear colour shows.
    pub sky: bool,
    /// A false-colour view.
    pub debug: DebugView,
}

impl Settings {
    /// What [`Self::detail`] may be.
    pub const DETAIL: RangeInclusive<f64> = 0.1..=256.0;
    /// What [`Self::memory_mib`] may be.
    pub const MEMORY_MIB: RangeInclusive<f64> = 4.0..=65536.0;

    /// The recipe's own view settings, at high quality and a detail of 4 pixels.
    pub fn new(recipe: &Recipe) -> Self {
        Self {
            style: recipe.view.style,
            quality: Quality::High,
            detail: 4.0,
            view_distance: recipe.view.distance,
            time_of_day: recipe.view.time,
            memory_mib: 256,
            chunks_per_frame: 256,
            culling: true,
            sky: true,
            debug: DebugView::Off,
        }
    }

    /// The same, with the quality, detail and work a frame that keep an adapter of this kind interactive.
    pub fn for_adapter(recipe: &Recipe, kind: wgpu::DeviceType) -> Self {
        let (quality, detail, chunks_per_frame) = match kind {
            wgpu::DeviceType::Cpu => (Quality::Low, 12.0, 48),
            wgpu::DeviceType::DiscreteGpu => (Quality::High, 4.0, 256),
            _ => (Quality::Medium, 6.0, 96),
        };
        Self { quality, detail, chunks_per_frame, ..Self::new(recipe) }
    }

    setters! {
        with_style => style: Style,
        with_quality => quality: Quality,
        with_detail => detail: f64,
        with_view_distance => view_distance: f64,
        with_time_of_day => time_of_day: f64,
        with_memory_mib => memory_mib: u32,
        with_chunks_per_frame => chunks_per_frame: u32,
        with_culling => culling: bool,
        with_sky => sky: bool,
        with_debug => debug: DebugView,
    }

    /// Refuses a number out of range.
    pub fn check(&self) -> Result<()> {
        check_range("detail", self.detail, *Self::DETAIL.start(), *Self::DETAIL.end())?;
        check_range("memory", self.memory_mib.into(), *Self::MEMORY_MIB.start(), *Self::MEMORY_MIB.end())?;
        check_range("chunks per frame", self.chunks_per_frame.into(), 1.0, 4096.0)?;
        let mut view =
            crate::recipe::View { distance: self.view_distance, time: self.time_of_day, ..Default::default() };
        view.settings().iter().try_for_each(|setting| setting.check(&format!("view {}", setting.name)))
    }
}

/// The attachments of the render pass that a [`Renderer`](crate::Renderer) draws into.
///
/// Depth is reversed: clear it to 0, and test your own objects with `CompareFunction::Greater`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Target {
    /// The colour format. An sRGB or floating-point one is given linear light, and any other sRGB-encoded colour.
    pub format: wgpu::TextureFormat,
    /// The depth format. Only a floating-point one is precise enough for long views.
    pub depth_format: wgpu::TextureFormat,
    /// The samples a pixel.
    pub samples: u32,
}

impl Target {
    /// One sample a pixel, and `Depth32Float`.
    pub fn new(format: wgpu::TextureFormat) -> Self {
        Self { format, depth_format: wgpu::TextureFormat::Depth32Float, samples: 1 }
    }

    setters! {
        with_depth_format => depth_format: wgpu::TextureFormat,
        with_samples => samples: u32,
    }

    pub(super) fn is_linear(&self) -> bool {
        use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        self.format.is_srgb() || matches!(self.format, Rgba16Float | Rgba32Float | Rg11b10Ufloat)
    }
}
