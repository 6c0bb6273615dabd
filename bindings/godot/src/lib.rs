//! farland's endless worlds as a Godot node. The library chooses and makes everything, and this hands it to Godot.

mod arrays;
mod collision;
mod packing;
mod resources;
mod source;
mod terrain;
mod view;
mod worker;

use farland::glam::{DVec3, Vec3};
use godot::prelude::*;

struct Farland;

// SAFETY: this is the library's one entry point, and only the main thread calls Godot.
#[gdextension]
unsafe impl ExtensionLibrary for Farland {
    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            worker::join_all();
        }
    }
}

fn vector(point: Vec3) -> Vector3 {
    Vector3::from_array(point.to_array())
}

fn point(vector: Vector3) -> DVec3 {
    Vec3::from_array(vector.to_array()).as_dvec3()
}
