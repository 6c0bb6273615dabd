//! Compute passes that turn a seed into heights, and heights into things to draw.

mod chunks;
mod earthworks;
mod heights;

pub(crate) use chunks::{ChunkPool, Shape};
pub use heights::{Generator, SampleBuffer};
