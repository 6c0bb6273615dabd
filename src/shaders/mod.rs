//! Structs, constants and bind groups generated from `shaders/` by the build script.

#[cfg(test)]
mod tests;

#[allow(dead_code, non_snake_case, missing_docs, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

pub(crate) use generated::{draw, generate, shared};
