//! Compute passes that turn a seed into heights, and heights into things to draw.

mod chunks;
mod earthworks;
mod heights;
mod kernel;
mod sample_buffer;

pub(crate) use chunks::{ChunkPool, Shape};
pub use heights::Generator;
pub use sample_buffer::SampleBuffer;
