//! The nodes of an exported scene: a root for each part, and under it a node for each square, building or plant.

use std::{
    io::{self, Write},
    path::Path,
};

use glam::{DMat3, DQuat, DVec2, DVec3, Vec3};
use rustc_hash::FxHashMap;
use serde_json::json;

use super::{Part, Parts, streaming::overlapped};
use crate::{
    error::Result,
    formats::glb::{Glb, Node},
    meshes::{Instance, Mesh, Scene},
    recipe::Choice,
    space::Camera,
};

/// Godot's importer gives a node with this ending a collision shape.
const COLLISION_SUFFIX: &str = "-col";
/// glTF counts lux, but Godot and three.js take the number as it is, and there about 1 is daylight.
const SUN_STRENGTH: f64 = 1.3;
const SUN_COLOR: [f64; 3] = [1.0, 0.95, 0.86];
const NEAR_PLANE: f64 = 0.25;

/// A scene, with its column and row among those of its kind.
pub(super) type Square = ([u32; 2], Scene);

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub without: Parts,
    pub has_collision: bool,
    /// No node has a transform, and each part of a square is one mesh: for importers that take only the meshes.
    pub is_flat: bool,
    /// Where the scenes that are added count from, in the file's coordinates.
    pub origin: DVec2,
}

pub(super) struct SceneFile {
    pub glb: Glb,
    layout: Layout,
    children: [Vec<u32>; Part::ALL.len()],
    /// The mesh of each prototype, by its name.
    prototypes: FxHashMap<String, u32>,
    plants: u64,
    /// The lowest and highest point of the ground and the buildings.
    pub heights: [f32; 2],
}

impl SceneFile {
    pub fn new(folder: &Path, layout: Layout) -> Self {
        Self {
            glb: Glb::new(folder),
            layout,
            children: Default::default(),
            prototypes: FxHashMap::default(),
            plants: 0,
            heights: [f32::MAX, f32::MIN],
        }
    }

    pub fn wants(&self, part: Part) -> bool {
        !self.layout.without.contains(part)
    }

    /// Adds the squares that `make` hands over, while it makes more.
    pub fn add_all(
        &mut self,
        make: impl FnOnce(&mut dyn FnMut(Vec<Square>) -> Result<()>) -> Result<()>,
    ) -> io::Result<()> {
        overlapped(make, |batches| batches.iter().flatten().try_for_each(|(place, scene)| self.add(place, &scene)))
    }

    pub fn add(&mut self, [column, row]: [u32; 2], scene: &Scene) -> io::Result<()> {
        let tops =
            scene.buildings.iter().flat_map(|building| building.mesh.positions().map(|at| at + building.position));
        let points = scene.ground.positions().chain(tops);
        self.heights = points.fold(self.heights, |[low, high], at| [low.min(at.y), high.max(at.y)]);

        let name = |part: Part| format!("{}_{column}_{row}", part.name());
        for (part, mesh) in [(Part::Ground, &scene.ground), (Part::Water, &scene.water), (Part::Roads, &scene.roads)] {
            self.add_mesh(part, &name(part), mesh, None)?;
        }
        if self.layout.is_flat {
            let [mut buildings, mut plants] = [Mesh::default(), Mesh::default()];
            scene.buildings.iter().for_each(|building| buildings.join(&building.mesh, building.position));
            scene.plants.iter().for_each(|plant| plants.join(&plant.baked(), Vec3::ZERO));
            self.add_mesh(Part::Buildings, &name(Part::Buildings), &buildings, None)?;
            return self.add_mesh(Part::Plants, &name(Part::Plants), &plants, None);
        }
        for building in &scene.buildings {
            self.add_mesh(Part::Buildings, &building.name, &building.mesh, Some(building.position.as_dvec3().into()))?;
        }
        if self.wants(Part::Plants) && !scene.plants.is_empty() {
            let children = &scene.plants.iter().map(|plant| self.add_plant(plant)).collect::<io::Result<Vec<_>>>()?;
            // A city's squares are not the ground's, so their numbers may be the same.
            let name = &format!("plants_{}", self.children[Part::Plants as usize].len());
            self.children[Part::Plants as usize].push(self.glb.node(&Node { name, children, ..Node::default() })?);
        }
        Ok(())
    }

    fn add_mesh(&mut self, part: Part, name: &str, mesh: &Mesh, translation: Option<[f64; 3]>) -> io::Result<()> {
        if mesh.surfaces.is_empty() || !self.wants(part) {
            return Ok(());
        }
        let mesh = if self.layout.is_flat {
            let mut moved = Mesh::default();
            moved.join(mesh, self.origin().as_vec3());
            self.glb.mesh(name, &moved)
        } else {
            self.glb.mesh(name, mesh)
        }?;
        let is_solid = self.layout.has_collision && !matches!(part, Part::Water | Part::Plants);
        let name = &format!("{name}{}", if is_solid { COLLISION_SUFFIX } else { "" });
        self.children[part as usize].push(self.glb.node(&Node {
            name,
            mesh: Some(mesh),
            translation,
            ..Node::default()
        })?);
        Ok(())
    }

    /// As a node of its own: stock Godot does not read `EXT_mesh_gpu_instancing`.
    fn add_plant(&mut self, plant: &Instance) -> io::Result<u32> {
        let prototype = &plant.prototype;
        let mesh = match self.prototypes.get(&prototype.name) {
            Some(&mesh) => mesh,
            None => {
                let mesh = self.glb.mesh(&prototype.name, &prototype.mesh)?;
                self.prototypes.insert(prototype.name.clone(), mesh);
                mesh
            }
        };
        self.plants += 1;
        self.glb.node(&Node {
            // Importers take quadratic time to make equal names differ, and Blender to sort names that come out of order.
            name: &format!("plant_{:07}_{}", self.plants, prototype.name),
            mesh: Some(mesh),
            translation: Some(plant.position.to_array().map(|metres| (f64::from(metres) * 1e3).round() / 1e3)),
            rotation: Some(rounded(DQuat::from_rotation_y(-plant.facing.as_dvec2().to_angle()))),
            scale: Some(plant.scale.into()),
            ..Node::default()
        })
    }

    fn origin(&self) -> DVec3 {
        DVec3::new(self.layout.origin.x, 0.0, self.layout.origin.y)
    }

    /// `sun` points towards it. The camera, which counts from the layout's origin, comes with how far it sees.
    pub fn write(mut self, file: &mut impl Write, sun: Option<Vec3>, camera: Option<(Camera, f64)>) -> io::Result<()> {
        let origin = self.origin();
        let translation = (!self.layout.is_flat).then_some(origin.into());
        let mut roots = Vec::new();
        for (part, children) in Part::ALL.iter().zip(&self.children).filter(|(_, children)| !children.is_empty()) {
            roots.push(self.glb.node(&Node { name: part.name(), children, translation, ..Node::default() })?);
        }
        let mut root = json!({});
        if let Some(sun) = sun.filter(|_| self.wants(Part::Sun)) {
            let light = json!({ "name": "sun", "type": "directional", "color": SUN_COLOR, "intensity": SUN_STRENGTH });
            root["extensionsUsed"] = json!(["KHR_lights_punctual"]);
            root["extensions"] = json!({ "KHR_lights_punctual": { "lights": [light] } });
            roots.push(self.glb.node(&Node {
                name: Part::Sun.name(),
                rotation: Some(rounded(DQuat::from_rotation_arc(DVec3::Z, sun.as_dvec3().normalize()))),
                extensions: Some(json!({ "KHR_lights_punctual": { "light": 0 } })),
                ..Node::default()
            })?);
        }
        if let Some((camera, reach)) = camera.filter(|_| self.wants(Part::Camera)) {
            let lens = json!({ "yfov": camera.fov.to_radians(), "znear": NEAR_PLANE, "zfar": reach.ceil() });
            root["cameras"] = json!([{ "name": "camera", "type": "perspective", "perspective": lens }]);
            let [right, up, forward] = camera.axes();
            roots.push(self.glb.node(&Node {
                name: Part::Camera.name(),
                camera: Some(0),
                translation: Some((((camera.position + origin) * 1e3).round() / 1e3).into()),
                rotation: Some(rounded(DQuat::from_mat3(&DMat3::from_cols(right, up, -forward)))),
                ..Node::default()
            })?);
        }
        if roots.is_empty() {
            // Importers complain of a scene with no node.
            roots.push(self.glb.node(&Node { name: "empty", ..Node::default() })?);
        }
        self.glb.write(file, &roots, root)
    }
}

/// Sines differ between platforms in their last bits.
fn rounded(rotation: DQuat) -> [f32; 4] {
    rotation.to_array().map(|part| ((part * 1e5).round() / 1e5 + 0.0) as f32)
}
