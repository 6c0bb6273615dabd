//! Work that submits and waits: still pictures, maps, arrays and exports.

mod canvas;
mod export;
mod map;
mod mesher;
mod samples;

pub use canvas::{Canvas, Image, Photographer};
pub use export::{Export, Exported, Format};
pub use mesher::{Face, Mesher};
pub use samples::{Sampler, Samples};
