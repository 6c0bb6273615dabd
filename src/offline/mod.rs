//! Work that submits and waits: still pictures, maps, arrays and exports.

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

pub use canvas::Canvas;
pub use export::{Export, Exported, Format, HeightRange};
pub use framing::Framing;
pub use image::Image;
pub use mesher::{Face, Mesher};
pub use photographer::Photographer;
pub use sampler::Sampler;
pub use samples::Samples;
