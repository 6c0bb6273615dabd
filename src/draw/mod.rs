//! The render passes. They record into the encoder or pass that they are given, and never submit or wait.

mod ambience;
mod atmosphere;
mod cascades;
mod clouds;
mod cull;
mod daylight;
mod deferred;
mod frame;
mod garden;
mod history;
mod looks;
mod pipeline;
mod plants;
mod settings;
mod shadows;
mod sky;
mod terrain;
mod terrain_frame;
mod water;

pub(crate) use ambience::Ambience;
pub(crate) use cascades::{FrameChange, MAX_DRIFT};
pub(crate) use daylight::{is_dark, sun_direction};
pub(crate) use deferred::{Deferred, GroundShading};
pub(crate) use frame::{Scene, Sight, Vantage};
pub(crate) use history::{Blend, History};
pub(crate) use pipeline::{Call, Effects, MeshDraw, Pipelines, Shader, Work};
pub use settings::{DebugView, Quality, Settings, Target};
pub(crate) use shadows::Shadows;
pub(crate) use sky::SkyPass;
pub(crate) use terrain::TerrainPass;
pub(crate) use terrain_frame::TerrainFrame;
