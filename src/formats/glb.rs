//! Binary glTF: one node, with a primitive for each material. Pieces go to disk as they come, so memory stays flat.

use std::{
    io::{self, Write},
    ops::Range,
    path::Path,
};

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::Spool;
use crate::recipe::Color;

/// The file's length is a `u32`, and the JSON needs room too.
const MAX_BINARY_BYTES: u64 = 0xf000_0000;

// OpenGL's numbers for component types, buffer targets and a wrapping mode.
const FLOAT: u32 = 5126;
const UNSIGNED: u32 = 5125;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;
const CLAMP: u32 = 33071;

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Material {
    pub name: String,
    pub color: Color,
    pub roughness: f32,
}

impl Material {
    pub fn matte(name: String, color: Color) -> Self {
        Self { name, color, roughness: 0.95 }
    }
}

/// Some triangles of one material.
#[derive(Default)]
pub(crate) struct Piece {
    pub vertices: Vec<Vertex>,
    /// Each vertex's place in the texture, or none.
    pub places: Vec<[f32; 2]>,
    pub indices: Vec<u32>,
}

impl Piece {
    /// Shares the vertices that are the same, of an untextured piece.
    pub fn welded(mut self) -> Self {
        if self.indices.is_empty() {
            return self;
        }
        let (count, remap) = meshopt::generate_vertex_remap(&self.vertices, Some(&self.indices));
        self.indices = meshopt::remap_index_buffer(Some(&self.indices), count, &remap);
        self.vertices = meshopt::remap_vertex_buffer(&self.vertices, count, &remap);
        self
    }
}

/// The parts of the spool that make up one array.
type Extents = Vec<Range<u64>>;

fn byte_length(extents: &Extents) -> u64 {
    extents.iter().map(|extent| extent.end - extent.start).sum()
}

struct Primitive {
    material: Material,
    vertex_count: u32,
    min: Vec3,
    max: Vec3,
    vertices: Extents,
    places: Extents,
    indices: Extents,
}

/// A mesh on its way into a file.
pub(crate) struct Glb {
    spool: Spool,
    primitives: Vec<Primitive>,
    /// A PNG that takes the colour's place in the primitive whose vertices have places.
    pub texture: Option<Spool>,
}

impl Glb {
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self { spool: Spool::new(folder)?, primitives: Vec::new(), texture: None })
    }

    /// Adds a piece whose indices count its own vertices.
    pub fn add(&mut self, material: &Material, mut piece: Piece) -> io::Result<()> {
        let earlier = self.primitives.iter().find(|primitive| primitive.material == *material);
        let first = earlier.map_or(0, |primitive| primitive.vertex_count);
        piece.indices.iter_mut().for_each(|index| *index += first);
        self.extend(material, &piece)
    }

    /// Adds a piece whose indices count all of the material's vertices, so that it can share earlier ones.
    pub fn extend(&mut self, material: &Material, piece: &Piece) -> io::Result<()> {
        if piece.indices.is_empty() {
            return Ok(());
        }
        let primitive = match self.primitives.iter().position(|primitive| primitive.material == *material) {
            Some(known) => &mut self.primitives[known],
            None => self.primitives.push_mut(Primitive {
                material: material.clone(),
                vertex_count: 0,
                min: Vec3::MAX,
                max: Vec3::MIN,
                vertices: Vec::new(),
                places: Vec::new(),
                indices: Vec::new(),
            }),
        };
        for vertex in &piece.vertices {
            primitive.min = primitive.min.min(vertex.position);
            primitive.max = primitive.max.max(vertex.position);
        }
        primitive.vertex_count += piece.vertices.len() as u32;
        primitive.vertices.push(self.spool.append(&piece.vertices)?);
        primitive.places.push(self.spool.append(&piece.places)?);
        primitive.indices.push(self.spool.append(&piece.indices)?);
        if self.spool.length() > MAX_BINARY_BYTES {
            return Err(io::Error::other("a glb file holds less than 4 GiB; use tiles"));
        }
        Ok(())
    }

    /// Writes the file. The vertices are relative to `translation`, which keeps them exact far out.
    pub fn write(mut self, file: &mut impl Write, translation: DVec3) -> io::Result<()> {
        let texture_bytes = self.texture.as_ref().map_or(0, Spool::length);
        let mut json = serde_json::to_vec(&self.describe(translation, texture_bytes))?;
        json.resize(json.len().next_multiple_of(4), b' ');
        let unpadded = self.spool.length() + texture_bytes;
        let binary_bytes = unpadded.next_multiple_of(4);
        let word = |number: u64| (number as u32).to_le_bytes();

        let binary_chunk = if binary_bytes > 0 { 8 + binary_bytes } else { 0 };
        let total = 20 + json.len() as u64 + binary_chunk;
        file.write_all([*b"glTF", word(2), word(total), word(json.len() as u64), *b"JSON"].as_flattened())?;
        file.write_all(&json)?;
        if binary_bytes == 0 {
            return Ok(());
        }
        file.write_all([word(binary_bytes), *b"BIN\0"].as_flattened())?;
        for primitive in self.primitives {
            for extent in [primitive.vertices, primitive.places, primitive.indices].into_iter().flatten() {
                self.spool.copy_to(extent, file)?;
            }
        }
        if let Some(texture) = &mut self.texture {
            texture.copy_to(0..texture_bytes, file)?;
        }
        file.write_all(&[0; 3][..(binary_bytes - unpadded) as usize])
    }

    fn describe(&self, translation: DVec3, texture_bytes: u64) -> Value {
        let mut root = json!({
            "asset": { "version": "2.0", "generator": "farland" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "world", "translation": translation.to_array() }],
        });
        // glTF allows no empty array.
        if self.primitives.is_empty() {
            return root;
        }
        let mut buffer = Buffer::default();
        let primitives: Vec<Value> = self
            .primitives
            .iter()
            .enumerate()
            .map(|(index, primitive)| primitive.describe(index, &mut buffer))
            .collect();
        root["nodes"][0]["mesh"] = 0.into();
        root["meshes"] = json!([{ "name": "world", "primitives": primitives }]);
        root["materials"] = self.primitives.iter().map(Primitive::describe_material).collect();
        if texture_bytes > 0 {
            root["images"] = json!([{ "bufferView": buffer.view(texture_bytes, json!({})), "mimeType": "image/png" }]);
            root["textures"] = json!([{ "source": 0, "sampler": 0 }]);
            root["samplers"] = json!([{ "wrapS": CLAMP, "wrapT": CLAMP }]);
        }
        root["accessors"] = buffer.accessors.into();
        root["bufferViews"] = buffer.views.into();
        root["buffers"] = json!([{ "byteLength": buffer.length }]);
        root
    }
}

impl Primitive {
    fn is_textured(&self) -> bool {
        byte_length(&self.places) > 0
    }

    fn describe(&self, material: usize, buffer: &mut Buffer) -> Value {
        let view =
            buffer.view(byte_length(&self.vertices), json!({ "target": VERTICES, "byteStride": size_of::<Vertex>() }));
        let floats = |view: usize, kind: &str| json!({ "bufferView": view, "componentType": FLOAT, "type": kind, "count": self.vertex_count });
        let mut positions = floats(view, "VEC3");
        positions["min"] = json!(self.min.to_array());
        positions["max"] = json!(self.max.to_array());
        let mut normals = floats(view, "VEC3");
        normals["byteOffset"] = std::mem::offset_of!(Vertex, normal).into();
        let mut attributes = json!({ "POSITION": buffer.accessor(positions), "NORMAL": buffer.accessor(normals) });
        if self.is_textured() {
            let view = buffer.view(byte_length(&self.places), json!({ "target": VERTICES }));
            attributes["TEXCOORD_0"] = buffer.accessor(floats(view, "VEC2")).into();
        }
        let bytes = byte_length(&self.indices);
        let view = buffer.view(bytes, json!({ "target": INDICES }));
        let indices = json!({ "bufferView": view, "componentType": UNSIGNED, "type": "SCALAR", "count": bytes / 4 });
        json!({ "attributes": attributes, "indices": buffer.accessor(indices), "material": material })
    }

    fn describe_material(&self) -> Value {
        let Material { name, color, roughness } = &self.material;
        let [r, g, b] = color.0.map(linear);
        let mut surface =
            json!({ "baseColorFactor": [r, g, b, 1.0], "metallicFactor": 0.0, "roughnessFactor": roughness });
        if self.is_textured() {
            surface["baseColorTexture"] = json!({ "index": 0 });
        }
        json!({ "name": name, "pbrMetallicRoughness": surface })
    }
}

/// The description of the binary chunk, whose arrays follow one another.
#[derive(Default)]
struct Buffer {
    length: u64,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn view(&mut self, bytes: u64, mut view: Value) -> usize {
        view["buffer"] = 0.into();
        view["byteOffset"] = self.length.into();
        view["byteLength"] = bytes.into();
        self.length += bytes;
        self.views.push(view);
        self.views.len() - 1
    }

    fn accessor(&mut self, accessor: Value) -> usize {
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }
}

/// Rounded, because `powf` differs between platforms in its last bits.
fn linear(byte: u8) -> f64 {
    let encoded = f64::from(byte) / 255.0;
    (if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) } * 1e6).round() / 1e6
}
