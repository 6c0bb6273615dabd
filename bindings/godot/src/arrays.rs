//! Meshes laid out as Godot takes them. Any thread may do that, which leaves the main one only a copy.

use farland::scene::{Instance, Surface};
use godot::{
    classes::{
        ArrayMesh,
        mesh::{ArrayType, PrimitiveType},
    },
    prelude::*,
};

use crate::vector;

/// Godot takes about 0.4 ms over this many.
const MOST_VERTICES: usize = 6000;

pub struct Arrays {
    positions: Vec<Vector3>,
    normals: Vec<Vector3>,
    uvs: Vec<Vector2>,
    colors: Vec<Color>,
    indices: Vec<i32>,
    /// The shares of four layers each, or none.
    weights: [Vec<u8>; 2],
}

impl Arrays {
    /// A surface in pieces that each fit into a frame.
    pub fn pieces(surface: &Surface) -> impl Iterator<Item = Self> {
        let triangles = surface.indices.len() / 3;
        let per_piece = triangles.div_ceil(surface.vertices.len().div_ceil(MOST_VERTICES));
        surface.indices.chunks(3 * per_piece).map(|indices| Self::of_triangles(surface, indices))
    }

    pub fn whole(surface: &Surface) -> Self {
        Self::of_triangles(surface, &surface.indices)
    }

    /// It has every vertex, so that each can have its `weights`.
    pub fn weighed(surface: &Surface, weights: &[[u8; 8]]) -> Self {
        let weights = [0..4, 4..8].map(|four| weights.iter().flat_map(|all| &all[four.clone()]).copied().collect());
        Self { weights, ..Self::of_vertices(surface, 0, surface.vertices.len(), &surface.indices) }
    }

    fn of_triangles(surface: &Surface, indices: &[u32]) -> Self {
        let (first, last) =
            indices.iter().fold((u32::MAX, 0), |(first, last), &index| (first.min(index), last.max(index)));
        Self::of_vertices(surface, first as usize, last as usize + 1, indices)
    }

    fn of_vertices(surface: &Surface, first: usize, end: usize, indices: &[u32]) -> Self {
        let vertices = &surface.vertices[first..end];
        let uvs = surface.uvs.get(first..end).unwrap_or_default();
        let colors = surface.colors.get(first..end).unwrap_or_default();
        Self {
            positions: vertices.iter().map(|vertex| vector(vertex.position)).collect(),
            normals: vertices.iter().map(|vertex| vector(vertex.normal)).collect(),
            uvs: uvs.iter().map(|uv| Vector2::new(uv.x, uv.y)).collect(),
            colors: colors
                .iter()
                .map(|&[red, green, blue, alpha]| Color::from_rgba8(red, green, blue, alpha))
                .collect(),
            indices: clockwise(indices).map(|index| index as i32 - first as i32).collect(),
            weights: Default::default(),
        }
    }

    pub fn add_to(&self, mesh: &mut Gd<ArrayMesh>) {
        fn packed<T: godot::meta::PackedElement>(items: &[T]) -> Variant
        where
            PackedArray<T>: ToGodot,
        {
            if items.is_empty() { Variant::nil() } else { PackedArray::from(items).to_variant() }
        }
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        for (kind, array) in [
            (ArrayType::VERTEX, packed(&self.positions)),
            (ArrayType::NORMAL, packed(&self.normals)),
            (ArrayType::TEX_UV, packed(&self.uvs)),
            (ArrayType::COLOR, packed(&self.colors)),
            // The default format of a custom array is four bytes, each read as 0 to 1.
            (ArrayType::CUSTOM0, packed(&self.weights[0])),
            (ArrayType::CUSTOM1, packed(&self.weights[1])),
            (ArrayType::INDEX, packed(&self.indices)),
        ] {
            arrays.set(kind.ord() as usize, &array);
        }
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
    }
}

/// The corners of some triangles in the order that makes them Godot's front faces.
pub fn clockwise<T: Copy>(corners: &[T]) -> impl Iterator<Item = T> {
    corners.as_chunks().0.iter().flat_map(|&[a, b, c]| [a, c, b])
}

/// An instance in a `MultiMesh`'s buffer: the three rows of its transform.
pub fn transform_rows(instance: &Instance) -> impl Iterator<Item = f32> {
    let [x, y, z] = instance.axes();
    (0..3).flat_map(move |row| [x[row], y[row], z[row], instance.position[row]])
}
