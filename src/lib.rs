//! Turns a seed into an endless world, on the GPU or the CPU.
//!
//! | To | Use |
//! |---|---|
//! | describe a world | [`Recipe`], then [`World::new`] |
//! | ask about it with no GPU | [`World::height_at`], [`World::heights_at`], [`World::fill`], [`World::cast_ray`] |
//! | find its water | [`World::water_at`], [`World::runoff_at`], [`World::rivers`] |
//! | ask for its climate | [`World::biome_at`], [`World::climate_at`] |
//! | make it from a heightmap | [`recipe::Import`] |
//! | shape it by hand | [`recipe::Stamp`], [`World::brush`], [`Recipe::save`] |
//! | get a region as arrays | [`Sampler`] |
//! | fill a buffer on your own device | [`Generator`] |
//! | draw into your own render pass | [`Renderer`] |
//! | write files for an engine | [`Export`] |
//! | stream meshes into an engine | the [`scene`] module |
//! | plan a route or drive | [`World::city`] and the [`city`] module |
//! | take a picture or a map | [`Photographer`], [`Sampler::map`] |
//!
//! ```
//! use farland::{Recipe, World};
//!
//! let world = World::new(Recipe::preset("unity-blocks")?)?;
//! assert_eq!(world.block_height_at(2.0, 3.0), 8);
//! # Ok::<(), farland::Error>(())
//! ```
//!
//! Lengths are metres; y is up, north is -z and east is +x.
#![warn(missing_docs)]

mod assets;
mod atomic;
pub mod city;
mod climate;
mod drainage;
mod draw;
mod edits;
mod error;
mod field;
mod flora;
mod formats;
mod generate;
mod gpu;
mod heights;
mod meshes;
mod offline;
pub mod recipe;
mod renderer;
mod setters;
mod shaders;
mod space;
mod stages;
mod stream;
mod workers;
mod world;

pub use atomic::write_whole;
pub use city::draw::CityChunkInfo;
pub use climate::LocalClimate;
pub use drainage::{River, RiverPoint};
pub use draw::{DebugView, Quality, Settings, Target};
pub use edits::{Brush, Dab};
pub use error::{Error, Remedy, Result};
pub use field::{Object, ObjectKind, Runoff};
pub use generate::{Generator, SampleBuffer};
pub use glam;
pub use gpu::{Gpu, Timer};
pub use offline::{
    Canvas, Export, Exported, Face, Format, Framing, HeightRange, Image, Mesher, Part, Parts, Photographer, Sampler,
    Samples, scene,
};
pub use recipe::{Recipe, Style};
pub use renderer::{Renderer, Shot, Stats};
pub use space::{Camera, Region, WORLD_EDGE};
pub use wgpu;
pub use world::{Hit, Ray, World};
