//! Bytes out: file formats, and files that appear whole or not at all. No GPU types.

mod atomic;
pub(crate) mod png;

pub use atomic::write_whole;
