//! Compute passes that turn a seed into heights, and heights into things to draw.

mod chunks;
mod generator;
mod kernel;
mod sample_buffer;
mod shape;
mod stage_passes;

pub(crate) use chunks::{ChunkLimits, ChunkPool};
pub use generator::Generator;
pub use sample_buffer::SampleBuffer;
pub(crate) use shape::Shape;
