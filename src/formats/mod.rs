//! Bytes out: file formats. No GPU types.

pub(crate) mod exr;
pub(crate) mod glb;
pub(crate) mod png;
mod spool;
pub(crate) mod vox;

pub(crate) use spool::Spool;
