//! Compute passes that turn a seed into heights, and heights into things to draw.

mod chunks;
mod earthworks;
mod heights;
mod kernel;
mod sample_buffer;
mod shape;

pub(crate) use chunks::ChunkPool;
pub use heights::Generator;
pub use sample_buffer::SampleBuffer;
pub(crate) use shape::Shape;
