//! Compute passes that turn a seed into heights, and heights into things to draw.

mod chunk_plans;
mod chunks;
mod drain_pass;
mod edit_pass;
mod generator;
mod kernel;
mod order;
mod sample_buffer;
mod scratch_room;
mod shape;
mod slots;
mod stage_passes;
mod tiles;

pub(crate) use chunk_plans::{ChunkPlan, ChunkPlans, Footing};
pub(crate) use chunks::ChunkPool;
pub use generator::Generator;
pub use sample_buffer::SampleBuffer;
pub(crate) use shape::{Shape, SlotRoom};
