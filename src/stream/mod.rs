//! Which terrain chunks exist, at what detail, and in which slots. Plain logic: no GPU types.

mod layout;
mod residency;
mod terrain;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use layout::{ChunkKey, ChunkLayout};
pub(crate) use residency::Residency;
pub(crate) use terrain::{Readiness, Request, TerrainStreamer, UNSEEN_COARSENESS, Viewpoint};
pub(crate) use tree::{ChunkTree, Leaf, Summary};

/// Whether a call may wait for what the workers plan and build.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pace {
    /// It draws what is ready.
    Frame,
    /// Nothing is drawn until all is there.
    Loading,
}
