//! Triangles, materials and instances, in the form that files and engines take. Lengths are metres, and y is up.

mod clip;

use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3};
use image::RgbaImage;
use rustc_hash::FxHashMap;

use crate::recipe::Color;

/// A piece of a world. Its coordinates count from a point that whoever made it states.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Scene {
    /// The land, or a flat city's lawns and squares.
    pub ground: Mesh,
    /// The surface of the sea, the lakes and the rivers.
    pub water: Mesh,
    /// Plants and rocks, and a city's trees.
    pub plants: Vec<Instance>,
    /// With their bridges, tunnels and lamps.
    pub roads: Mesh,
    /// Each on its own.
    pub buildings: Vec<PlacedMesh>,
}

/// A mesh that stands in one place.
#[derive(Clone)]
#[non_exhaustive]
pub struct PlacedMesh {
    /// No other in its world has the same.
    pub name: String,
    /// What its vertices count from.
    pub position: Vec3,
    /// Its triangles.
    pub mesh: Mesh,
}

/// A mesh that stands in many places, with its foot at the origin.
#[non_exhaustive]
pub struct Prototype {
    /// No other in its world has the same.
    pub name: String,
    /// Its triangles.
    pub mesh: Mesh,
    /// How far it reaches from its upright axis.
    pub radius: f32,
}

/// One place of a [`Prototype`].
#[derive(Clone)]
#[non_exhaustive]
pub struct Instance {
    /// What stands there.
    pub prototype: Arc<Prototype>,
    /// Of its foot.
    pub position: Vec3,
    /// The x and z of the unit direction that its own x is turned to.
    pub facing: Vec2,
    /// Along its own axes.
    pub scale: Vec3,
}

/// A surface for each material.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Mesh {
    /// Each has triangles.
    pub surfaces: Vec<(Arc<Material>, Surface)>,
}

/// Triangles that are anticlockwise from the front.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Surface {
    /// Their corners.
    pub vertices: Vec<Vertex>,
    /// Each vertex's place in the material's pictures, from their top left; or none.
    pub uvs: Vec<Vec2>,
    /// For each vertex, the sRGB colour that the material's is multiplied by, and 255; or none.
    pub colors: Vec<[u8; 4]>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
}

/// A corner of some triangles.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// Where it is.
    pub position: Vec3,
    /// Of unit length.
    pub normal: Vec3,
}

/// What a surface looks like. None is metal.
#[derive(Clone)]
#[non_exhaustive]
pub struct Material {
    /// What it is of.
    pub name: String,
    /// It multiplies the picture.
    pub color: Color,
    /// From 0 to 1. It multiplies the green of the roughness map.
    pub roughness: f32,
    /// Under 1, what lies behind shows through.
    pub opacity: f32,
    /// Whether it is seen from behind too.
    pub is_two_sided: bool,
    /// In sRGB. It repeats.
    pub picture: Option<Arc<Picture>>,
    /// It repeats too.
    pub roughness_map: Option<Arc<Picture>>,
}

/// A material's texture.
#[non_exhaustive]
pub struct Picture {
    /// No other in its world has the same.
    pub name: String,
    /// Its width and height.
    pub size: [u32; 2],
    /// Red, green, blue and alpha, row by row from the top. Any further levels are its halves, down to one texel.
    pub levels: Vec<Vec<u8>>,
    /// Whether the surface is cut away where the alpha is under a half.
    pub has_holes: bool,
}

impl Picture {
    pub(crate) fn new(name: String, levels: Vec<RgbaImage>) -> Arc<Self> {
        let size = levels[0].dimensions().into();
        let has_holes = levels[0].pixels().any(|texel| texel[3] < 128);
        Arc::new(Self { name, size, has_holes, levels: levels.into_iter().map(RgbaImage::into_raw).collect() })
    }
}

impl Material {
    pub(crate) fn matte(name: impl Into<String>, color: Color) -> Self {
        let name = name.into();
        Self { name, color, roughness: 0.95, opacity: 1.0, is_two_sided: false, picture: None, roughness_map: None }
    }

    /// What tells it from every other in its world.
    pub fn identity(&self) -> (&str, Color, Option<&str>) {
        (&self.name, self.color, self.picture.as_ref().map(|picture| &*picture.name))
    }
}

impl Prototype {
    pub(crate) fn new(name: String, mesh: Mesh) -> Arc<Self> {
        let radius = mesh.positions().map(|at| at.with_y(0.0).length()).fold(0.0, f32::max);
        Arc::new(Self { name, mesh, radius })
    }
}

impl Instance {
    /// The directions and lengths that its own x, y and z have.
    pub fn axes(&self) -> [Vec3; 3] {
        let Vec2 { x: east, y: south } = self.facing;
        [
            Vec3::new(east, 0.0, south) * self.scale.x,
            Vec3::Y * self.scale.y,
            Vec3::new(-south, 0.0, east) * self.scale.z,
        ]
    }

    /// Its prototype's triangles, in its place.
    pub(crate) fn baked(&self) -> Mesh {
        let [x, y, z] = self.axes();
        let turn = Mat3::from_cols(x, y, z);
        let mut mesh = self.prototype.mesh.clone();
        for vertex in mesh.surfaces.iter_mut().flat_map(|(_, surface)| &mut surface.vertices) {
            *vertex =
                Vertex { position: self.position + turn * vertex.position, normal: (turn * vertex.normal).normalize() };
        }
        mesh
    }

    /// Whether all of it stands between two corners of the map.
    pub(crate) fn is_within(&self, [first, last]: [Vec2; 2]) -> bool {
        let foot = Vec2::new(self.position.x, self.position.z);
        (foot - first).min(last - foot).min_element() >= self.prototype.radius * self.scale.x
    }
}

impl Mesh {
    pub(crate) fn of(surfaces: impl IntoIterator<Item = (Arc<Material>, Surface)>) -> Self {
        Self { surfaces: surfaces.into_iter().filter(|(_, surface)| !surface.indices.is_empty()).collect() }
    }

    /// Adds some triangles, moved by `offset`, to those of the same material.
    pub(crate) fn add(&mut self, material: &Arc<Material>, surface: &Surface, offset: Vec3) {
        if surface.indices.is_empty() {
            return;
        }
        let own = match self.surfaces.iter().position(|(known, _)| Arc::ptr_eq(known, material)) {
            Some(index) => &mut self.surfaces[index].1,
            None => &mut self.surfaces.push_mut((material.clone(), Surface::default())).1,
        };
        let first = own.vertices.len() as u32;
        own.vertices
            .extend(surface.vertices.iter().map(|&vertex| Vertex { position: vertex.position + offset, ..vertex }));
        own.uvs.extend(&surface.uvs);
        own.colors.extend(&surface.colors);
        own.indices.extend(surface.indices.iter().map(|index| first + index));
    }

    /// Adds all of another, moved by `offset`.
    pub fn join(&mut self, other: &Self, offset: Vec3) {
        other.surfaces.iter().for_each(|(material, surface)| self.add(material, surface, offset));
    }

    /// Of every vertex.
    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        self.surfaces.iter().flat_map(|(_, surface)| &surface.vertices).map(|vertex| vertex.position)
    }
}

impl Scene {
    /// The roads, the buildings and the ground as one mesh.
    pub fn joined(&self) -> Mesh {
        let mut whole = self.ground.clone();
        whole.join(&self.roads, Vec3::ZERO);
        self.buildings.iter().for_each(|building| whole.join(&building.mesh, building.position));
        whole
    }
}

impl Surface {
    /// Adds a flat face from its corners, anticlockwise from the front.
    pub(crate) fn add_quad(&mut self, corners: [Vec3; 4], normal: Vec3) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners.map(|position| Vertex { position, normal }));
        self.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }

    /// Shares the vertices that are the same, of a surface with no UVs and no colours.
    pub(crate) fn welded(self) -> Self {
        let mut welded = Self::default();
        let mut known: FxHashMap<[u32; 6], u32> = FxHashMap::default();
        for vertex in self.indices.iter().map(|&index| self.vertices[index as usize]) {
            welded.indices.push(*known.entry(bytemuck::cast(vertex)).or_insert_with(|| {
                welded.vertices.push(vertex);
                welded.vertices.len() as u32 - 1
            }));
        }
        welded
    }
}
