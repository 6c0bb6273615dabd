//! Work that submits and waits: still pictures, maps, arrays, scenes and exports.

mod band;
mod canvas;
mod export;
mod framing;
mod gpu_sampler;
mod image;
mod map;
mod mesher;
mod palette;
mod photographer;
mod sampler;
mod samples;
pub mod scene;

pub use canvas::Canvas;
pub use export::{Export, Exported, Format, HeightRange, Part, Parts};
pub use framing::Framing;
pub use image::Image;
pub use mesher::{Face, Mesher};
pub use photographer::Photographer;
pub use sampler::Sampler;
pub use samples::Samples;
