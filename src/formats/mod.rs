//! Bytes out: file formats, and files that appear whole or not at all. No GPU types.

mod atomic;
pub(crate) mod exr;
pub(crate) mod glb;
pub(crate) mod png;
mod spool;
pub(crate) mod vox;

pub use atomic::write_whole;
pub(crate) use atomic::{PARTIAL_SUFFIX, Pending};
pub(crate) use spool::Spool;
