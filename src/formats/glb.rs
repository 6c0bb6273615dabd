//! Binary glTF: one node, with a primitive for each material.

use std::io::{self, Write};

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use crate::recipe::Color;

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
}

/// Triangles of one material.
pub(crate) struct Primitive {
    pub name: String,
    pub color: Color,
    pub roughness: f32,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// A PNG that takes the colour's place, and each vertex's place in it.
    pub texture: Option<(Vec<u8>, Vec<[f32; 2]>)>,
}

impl Primitive {
    pub fn new(name: String, color: Color) -> Self {
        Self { name, color, roughness: 0.95, vertices: Vec::new(), indices: Vec::new(), texture: None }
    }

    /// Untextured parts of one material as one. There must be some.
    pub fn joined<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let parts: Vec<_> = parts.collect();
        let mut whole = Self { roughness: parts[0].roughness, ..Self::new(parts[0].name.clone(), parts[0].color) };
        whole.vertices.reserve(parts.iter().map(|part| part.vertices.len()).sum());
        whole.indices.reserve(parts.iter().map(|part| part.indices.len()).sum());
        for part in parts {
            whole.indices.extend(part.indices.iter().map(|index| index + whole.vertices.len() as u32));
            whole.vertices.extend(&part.vertices);
        }
        whole
    }

    /// Shares vertices that are the same.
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

#[derive(Default)]
struct Binary<'a> {
    parts: Vec<&'a [u8]>,
    length: usize,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl<'a> Binary<'a> {
    fn view<T: bytemuck::Pod>(&mut self, items: &'a [T], mut view: Value) -> usize {
        (view["buffer"], view["byteOffset"], view["byteLength"]) =
            (0.into(), self.length.into(), size_of_val(items).into());
        let padded = size_of_val(items).next_multiple_of(4);
        self.parts.extend([bytemuck::cast_slice(items), &[0; 3][..padded - size_of_val(items)]]);
        self.length += padded;
        self.views.push(view);
        self.views.len() - 1
    }

    fn accessor(&mut self, accessor: Value) -> usize {
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }
}

/// Vertices are relative to `origin`, which keeps them exact far out.
pub(crate) fn write(file: impl Write, origin: DVec3, primitives: &[Primitive]) -> io::Result<()> {
    const FLOAT: u32 = 5126;
    const UNSIGNED: u32 = 5125;
    const VERTICES: u32 = 34962;
    const INDICES: u32 = 34963;
    const CLAMP: u32 = 33071;
    let mut binary = Binary::default();
    let (mut parts, mut materials, mut images) = (Vec::new(), Vec::new(), Vec::new());
    for primitive in primitives.iter().filter(|primitive| !primitive.indices.is_empty()) {
        let count = primitive.vertices.len();
        let [min, max] = [Vec3::min, Vec3::max].map(|pick| {
            primitive.vertices.iter().map(|vertex| vertex.position).reduce(pick).unwrap_or_default().to_array()
        });
        let view = binary.view(&primitive.vertices, json!({ "target": VERTICES, "byteStride": size_of::<Vertex>() }));
        let mut attributes = json!({
            "POSITION": binary.accessor(json!({ "bufferView": view, "componentType": FLOAT, "type": "VEC3", "count": count, "min": min, "max": max })),
            "NORMAL": binary.accessor(json!({ "bufferView": view, "byteOffset": 12, "componentType": FLOAT, "type": "VEC3", "count": count })),
        });
        let [r, g, b] = primitive.color.0.map(linear);
        let mut surface =
            json!({ "baseColorFactor": [r, g, b, 1.0], "metallicFactor": 0.0, "roughnessFactor": primitive.roughness });
        if let Some((png, places)) = &primitive.texture {
            let view = binary.view(places, json!({ "target": VERTICES }));
            attributes["TEXCOORD_0"] = binary
                .accessor(json!({ "bufferView": view, "componentType": FLOAT, "type": "VEC2", "count": count }))
                .into();
            surface["baseColorTexture"] = json!({ "index": images.len() });
            images.push(json!({ "bufferView": binary.view(png, json!({})), "mimeType": "image/png" }));
        }
        let view = binary.view(&primitive.indices, json!({ "target": INDICES }));
        let indices = binary.accessor(json!({ "bufferView": view, "componentType": UNSIGNED, "type": "SCALAR", "count": primitive.indices.len() }));
        parts.push(json!({ "attributes": attributes, "indices": indices, "material": materials.len() }));
        materials.push(json!({ "name": primitive.name, "pbrMetallicRoughness": surface }));
    }

    let mut node = json!({ "name": "world", "translation": origin.to_array() });
    let mut root =
        json!({ "asset": { "version": "2.0", "generator": "farland" }, "scene": 0, "scenes": [{ "nodes": [0] }] });
    if !parts.is_empty() {
        (node["mesh"], root["meshes"], root["materials"]) =
            (0.into(), json!([{ "name": "world", "primitives": parts }]), materials.into());
        (root["accessors"], root["bufferViews"], root["buffers"]) =
            (binary.accessors.into(), binary.views.into(), json!([{ "byteLength": binary.length }]));
    }
    if !images.is_empty() {
        root["textures"] = (0..images.len()).map(|source| json!({ "source": source, "sampler": 0 })).collect();
        (root["images"], root["samplers"]) = (images.into(), json!([{ "wrapS": CLAMP, "wrapT": CLAMP }]));
    }
    root["nodes"] = json!([node]);
    if binary.length > 0xf000_0000 {
        return Err(io::Error::other("a glb file holds less than 4 GiB; use --tile"));
    }
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let glb = gltf::binary::Glb {
        header,
        json: serde_json::to_vec(&root)?.into(),
        bin: (binary.length > 0).then(|| binary.parts.concat().into()),
    };
    glb.to_writer(file)
        .map_err(|error| if let gltf::Error::Io(cause) = error { cause } else { io::Error::other(error) })
}

/// Rounded, because `powf` differs between platforms in its last bits.
fn linear(byte: u8) -> f64 {
    let encoded = f64::from(byte) / 255.0;
    (if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) } * 1e6).round() / 1e6
}
