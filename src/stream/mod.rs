//! Which chunks exist, at what detail, and in which slots. Plain logic: no GPU types.

mod cut;
mod residency;
mod terrain;

pub(crate) use cut::{Cut, Leaf};
pub(crate) use residency::Residency;
pub(crate) use terrain::{ChunkKey, Grid, Request, Summary, TerrainStreamer, Viewpoint};
