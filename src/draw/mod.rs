//! The render passes. They record into the encoder or pass that they are given, and never submit or wait.

mod cascades;
mod city;
mod cull;
mod daylight;
mod frame;
mod pipeline;
mod props;
mod settings;
mod shadows;
mod sky;
mod terrain;
mod terrain_frame;
mod water;

pub(crate) use cascades::{Change, MAX_DRIFT};
pub(crate) use city::{CityChunk, CityPass};
pub(crate) use daylight::{is_dark, sun_direction};
pub(crate) use frame::{Scene, View};
pub(crate) use pipeline::{Call, Look};
pub use settings::{DebugView, Quality, Settings, Target};
pub(crate) use shadows::Shadows;
pub(crate) use sky::SkyPass;
pub(crate) use terrain::TerrainPass;
pub(crate) use terrain_frame::TerrainFrame;
