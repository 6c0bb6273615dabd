//! Work on the CPU's other cores, and the store of what it has planned.
//!
//! A host may fork, or unload the library. So no thread outlives the last value that uses it, and a forked child
//! makes threads and caches of its own.

mod background;
mod per_process;
mod pool;
mod tiles;

pub(crate) use background::Background;
pub(crate) use pool::Workers;
#[cfg(test)]
pub(crate) use tiles::TILES_MADE;
pub(crate) use tiles::{Tile, TileKey, TileStore};
