//! What scripts ask of the node. Coordinates are the scene's global ones, and no answer waits for a chunk.

use farland::{
    Camera, World,
    city::Car,
    glam::{DVec2, DVec3, Vec3Swizzles},
};

// With the items that Godot's macros make beside the class.
use super::*;
use crate::vector;

#[godot_api(secondary)]
impl FarlandTerrain {
    /// The y of the land, not of a road or a bridge. NAN if there is no world.
    #[func]
    fn height_at(&mut self, x: f64, z: f64) -> f64 {
        self.ask(x, z, |world, at| world.height_at(at.x, at.y)).map_or(f64::NAN, |height| self.y_of(height))
    }

    /// The land's upward unit normal.
    #[func]
    fn normal_at(&mut self, x: f64, z: f64) -> Vector3 {
        self.ask(x, z, |world, at| vector(world.normal_at(at.x, at.y).as_vec3())).unwrap_or(Vector3::UP)
    }

    /// An index into get_layer_names(). -1 if there is no world.
    #[func]
    fn layer_at(&mut self, x: f64, z: f64) -> i32 {
        self.ask(x, z, |world, at| world.layer_at(at.x, at.y)).map_or(-1, i32::from)
    }

    /// An index into get_biome_names(). -1 in a world with no biome.
    #[func]
    fn biome_at(&mut self, x: f64, z: f64) -> i32 {
        self.ask(x, z, |world, at| world.biome_at(at.x, at.y)).flatten().map_or(-1, i32::from)
    }

    /// The y of the river, lake or sea. NAN where it is dry.
    #[func]
    fn water_at(&mut self, x: f64, z: f64) -> f64 {
        self.ask(x, z, |world, at| world.water_at(at.x, at.y)).flatten().map_or(f64::NAN, |level| self.y_of(level))
    }

    /// The world's layers, in order.
    #[func]
    fn get_layer_names(&mut self) -> PackedStringArray {
        self.scenery()
            .iter()
            .flat_map(|all| &all.world().recipe().layers)
            .map(|layer| GString::from(&layer.name))
            .collect()
    }

    /// The world's biomes, in order.
    #[func]
    fn get_biome_names(&mut self) -> PackedStringArray {
        self.scenery()
            .iter()
            .flat_map(|all| &all.world().recipe().biomes)
            .map(|biome| GString::from(&biome.name))
            .collect()
    }

    /// Where farland's own window starts its camera.
    #[func]
    fn get_start_view(&mut self) -> Transform3D {
        self.scenery().map_or(Transform3D::IDENTITY, |scenery| self.transform_of(scenery.world().start_camera()))
    }

    /// A place in a lane near a point, with -z along the traffic. In a world with no city it is the point itself.
    #[func]
    fn road_near(&mut self, near: Vector3) -> Transform3D {
        let at = self.in_world(point(near)).xz();
        let car = self.scenery().and_then(|scenery| Some(Car::near(scenery.world().city()?, at)));
        car.map_or(Transform3D::new(Basis::IDENTITY, near), |car| {
            self.transform_of(Camera::looking_at(car.position, car.position + car.forward().extend(0.0).xzy(), 0.0))
        })
    }

    /// Moves the scene's origin to the point `to`, by moving the world back as far. Subtract it from your own nodes too.
    #[func]
    fn shift_origin(&mut self, to: Vector3) {
        [self.origin_x, self.origin_y, self.origin_z] = (self.origin() + point(to)).to_array();
        self.place();
    }

    /// Whether the view has all its detail now.
    #[func]
    pub(super) fn is_loaded(&self) -> bool {
        self.view.as_ref().zip(self.eye()).is_some_and(|(view, eye)| view.is_complete(eye))
    }

    /// What is wrong with the world, or nothing.
    #[func]
    fn get_problem(&mut self) -> GString {
        self.scenery();
        self.opened.as_ref().and_then(|opened| opened.problem.as_deref()).unwrap_or_default().into()
    }

    /// The milliseconds of the main thread that it took in the last frame, that frame's physics steps included.
    #[func]
    fn get_frame_msec(&self) -> f64 {
        self.last_spent.as_secs_f64() * 1000.0
    }
}

impl FarlandTerrain {
    /// `question` is given the column that lies at a point of the scene.
    fn ask<T>(&mut self, x: f64, z: f64, question: impl FnOnce(&World, DVec2) -> T) -> Option<T> {
        let scenery = self.scenery()?;
        let world = scenery.world();
        Some(question(world, self.in_world(DVec3::new(x, 0.0, z)).xz() / world.recipe().blocks.spacing))
    }

    fn y_of(&self, height: f32) -> f64 {
        f64::from(height) - self.in_world(DVec3::ZERO).y
    }

    fn transform_of(&self, camera: Camera) -> Transform3D {
        let [right, up, forward] = camera.axes().map(|axis| vector(axis.as_vec3()));
        let position = camera.position - self.in_world(DVec3::ZERO);
        Transform3D::from_cols(right, up, -forward, vector(position.as_vec3()))
    }
}
