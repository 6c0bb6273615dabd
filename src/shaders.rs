//! Structs, constants and bind groups generated from `shaders/` by the build script.
#![allow(dead_code, non_snake_case, missing_docs, clippy::all)]

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
