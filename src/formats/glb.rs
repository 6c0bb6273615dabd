//! Binary glTF. Meshes and nodes are spooled as they come, so memory stays flat.

use std::{
    io::{self, Write},
    path::Path,
    sync::{Arc, LazyLock},
};

use glam::Vec3;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Spool, png};
use crate::meshes::{Material, Mesh, Picture, Surface, Vertex};

/// The file's length is a `u32`, and the JSON needs room too.
const MAX_BINARY_BYTES: u64 = 0xe000_0000;

// OpenGL's numbers for component types, buffer targets, filters and wrapping modes.
const FLOAT: u32 = 5126;
const UNSIGNED: u32 = 5125;
const UNSIGNED_SHORT: u32 = 5123;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;
const LINEAR: u32 = 9729;
const MIPMAPPED: u32 = 9987;
const REPEAT: u32 = 10497;
const CLAMP: u32 = 33071;
/// The file's samplers.
const WRAPPINGS: [u32; 2] = [REPEAT, CLAMP];

/// Under a half, because an importer's smaller copies of a picture of leaves are fainter than it is.
const ALPHA_CUTOFF: f32 = 0.3;

/// What is None or empty is left out of the file.
#[derive(Default, Serialize)]
pub(crate) struct Node<'a> {
    pub name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mesh: Option<u32>,
    #[serde(skip_serializing_if = "<[u32]>::is_empty")]
    pub children: &'a [u32],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub translation: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<[f32; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub camera: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extensions: Option<Value>,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct View {
    buffer: u32,
    byte_offset: u64,
    byte_length: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    byte_stride: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<u32>,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Accessor {
    buffer_view: u32,
    byte_offset: usize,
    component_type: u32,
    normalized: bool,
    r#type: &'static str,
    count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<[f32; 3]>,
}

/// The items of one of the JSON's arrays, with commas between.
struct List {
    text: Spool,
    count: u32,
}

impl List {
    fn push(&mut self, item: &impl Serialize) -> io::Result<u32> {
        if self.count > 0 {
            self.text.write_all(b",")?;
        }
        serde_json::to_writer(&mut self.text, item)?;
        self.count += 1;
        Ok(self.count - 1)
    }
}

/// A scene on its way into a file.
pub(crate) struct Glb {
    binary: Spool,
    nodes: List,
    meshes: List,
    accessors: List,
    views: List,
    images: List,
    textures: List,
    materials: Vec<(Arc<Material>, Value)>,
    /// The names of the pictures that it holds, each with its texture.
    pictures: Vec<(String, u32)>,
}

impl Glb {
    pub fn new(folder: &Path) -> Self {
        let [nodes, meshes, accessors, views, images, textures] =
            [(); 6].map(|()| List { text: Spool::new(folder), count: 0 });
        let binary = Spool::new(folder);
        Self { binary, nodes, meshes, accessors, views, images, textures, materials: Vec::new(), pictures: Vec::new() }
    }

    /// Returns its index.
    pub fn node(&mut self, node: &Node) -> io::Result<u32> {
        self.nodes.push(node)
    }

    /// Returns its index. It must have triangles.
    pub fn mesh(&mut self, name: &str, mesh: &Mesh) -> io::Result<u32> {
        let primitives = mesh.surfaces.iter().map(|(material, surface)| self.primitive(material, surface));
        let primitives = primitives.collect::<io::Result<Vec<_>>>()?;
        self.meshes.push(&json!({ "name": name, "primitives": primitives }))
    }

    /// Gives a material, if it is in use, a picture and a roughness map, which are PNGs and do not repeat.
    pub fn paint(&mut self, material: &Material, pictures: [Spool; 2]) -> io::Result<()> {
        let Some(index) = self.known(material) else { return Ok(()) };
        for (picture, (key, name)) in
            pictures.into_iter().zip([("baseColorTexture", "paint"), ("metallicRoughnessTexture", "roughness")])
        {
            let texture = self.texture(name, CLAMP, |binary| picture.copy_to(binary))?;
            self.materials[index].1["pbrMetallicRoughness"][key] = json!({ "index": texture });
        }
        Ok(())
    }

    /// Writes the file. `root` has any further members of the JSON.
    pub fn write(self, file: &mut impl Write, root_nodes: &[u32], mut root: Value) -> io::Result<()> {
        root["asset"] = json!({ "version": "2.0", "generator": "farland" });
        root["scene"] = 0.into();
        root["scenes"] = json!([{ "nodes": root_nodes }]);
        // glTF allows no empty array.
        if self.meshes.count > 0 {
            root["materials"] = self.materials.into_iter().map(|(_, described)| described).collect();
            root["buffers"] = json!([{ "byteLength": self.binary.length() }]);
        }
        if self.textures.count > 0 {
            let sampler = |wrap| json!({ "magFilter": LINEAR, "minFilter": MIPMAPPED, "wrapS": wrap, "wrapT": wrap });
            root["samplers"] = WRAPPINGS.map(sampler).into();
        }
        let lists = [
            ("nodes", self.nodes),
            ("meshes", self.meshes),
            ("accessors", self.accessors),
            ("bufferViews", self.views),
            ("images", self.images),
            ("textures", self.textures),
        ];
        let lists = lists.into_iter().filter(|(_, list)| list.count > 0);
        let lists: Vec<(String, Spool)> = lists.map(|(key, list)| (format!("\"{key}\":["), list.text)).collect();

        // The lists go between the object's opening brace and its other members.
        let root = root.to_string();
        let (opening, members) = root.split_at(1);
        let of_lists: u64 = lists.iter().map(|(key, text)| (key.len() + "],".len()) as u64 + text.length()).sum();
        let unpadded = root.len() as u64 + of_lists;
        let json_bytes = unpadded.next_multiple_of(4);
        let binary_bytes = self.binary.length();
        let total = 20 + json_bytes + if binary_bytes > 0 { 8 + binary_bytes } else { 0 };
        let word = |number: u64| (number as u32).to_le_bytes();
        file.write_all([*b"glTF", word(2), word(total), word(json_bytes), *b"JSON"].as_flattened())?;
        file.write_all(opening.as_bytes())?;
        for (key, text) in lists {
            file.write_all(key.as_bytes())?;
            text.copy_to(file)?;
            file.write_all(b"],")?;
        }
        write!(file, "{members}{}", " ".repeat((json_bytes - unpadded) as usize))?;
        if binary_bytes > 0 {
            file.write_all([word(binary_bytes), *b"BIN\0"].as_flattened())?;
        }
        self.binary.copy_to(file)
    }

    fn primitive(&mut self, material: &Arc<Material>, surface: &Surface) -> io::Result<Value> {
        let Surface { vertices, uvs, colors, indices } = surface;
        let floats = Accessor { component_type: FLOAT, r#type: "VEC3", count: vertices.len(), ..Accessor::default() };
        let positions = vertices.iter().map(|vertex| vertex.position);
        let [min, max] = positions.fold([Vec3::MAX, Vec3::MIN], |[min, max], at| [min.min(at), max.max(at)]);
        let both = Accessor { buffer_view: self.array(vertices, VERTICES)?, ..floats };
        let mut attributes = json!({
            "POSITION": self.accessors.push(&Accessor { min: Some(min.into()), max: Some(max.into()), ..both })?,
            "NORMAL": self.accessors.push(&Accessor { byte_offset: std::mem::offset_of!(Vertex, normal), ..both })?,
        });
        if !uvs.is_empty() {
            let accessor = Accessor { buffer_view: self.array(uvs, VERTICES)?, r#type: "VEC2", ..floats };
            attributes["TEXCOORD_0"] = self.accessors.push(&accessor)?.into();
        }
        if !colors.is_empty() {
            let shorts = &*LINEAR_SHORTS;
            let colors: Vec<[u16; 4]> =
                colors.iter().map(|color| color.map(|byte| shorts[usize::from(byte)])).collect();
            let buffer_view = self.array(&colors, VERTICES)?;
            let accessor =
                Accessor { buffer_view, component_type: UNSIGNED_SHORT, normalized: true, r#type: "VEC4", ..floats };
            attributes["COLOR_0"] = self.accessors.push(&accessor)?.into();
        }
        let (buffer_view, component_type) = if vertices.len() < u16::MAX.into() {
            (self.array(&indices.iter().map(|&index| index as u16).collect::<Vec<_>>(), INDICES)?, UNSIGNED_SHORT)
        } else {
            (self.array(indices, INDICES)?, UNSIGNED)
        };
        let accessor = Accessor { buffer_view, component_type, r#type: "SCALAR", count: indices.len(), ..floats };
        let indices = self.accessors.push(&accessor)?;
        Ok(json!({ "attributes": attributes, "indices": indices, "material": self.material(material)? }))
    }

    fn array<T: bytemuck::Pod>(&mut self, items: &[T], target: u32) -> io::Result<u32> {
        let byte_stride = (target == VERTICES).then_some(size_of::<T>());
        let view = View { byte_stride, target: Some(target), ..View::default() };
        self.view(view, |binary| binary.write_all(bytemuck::cast_slice(items)))
    }

    /// Adds a view of what `write` writes, and returns its index.
    fn view(&mut self, view: View, write: impl FnOnce(&mut Spool) -> io::Result<()>) -> io::Result<u32> {
        let start = self.binary.length();
        write(&mut self.binary)?;
        let end = self.binary.length();
        if end > MAX_BINARY_BYTES {
            return Err(io::Error::other("a glb file holds less than 4 GiB; use tiles"));
        }
        self.binary.write_all(&[0; 3][..(end.next_multiple_of(4) - end) as usize])?;
        self.views.push(&View { byte_offset: start, byte_length: end - start, ..view })
    }

    fn known(&self, material: &Material) -> Option<usize> {
        self.materials.iter().position(|(known, _)| known.identity() == material.identity())
    }

    fn material(&mut self, material: &Arc<Material>) -> io::Result<usize> {
        if let Some(index) = self.known(material) {
            return Ok(index);
        }
        let [red, green, blue] = material.color.0.map(linear);
        let mut surface = json!({
            "baseColorFactor": [red, green, blue, material.opacity],
            "metallicFactor": 0.0,
            "roughnessFactor": material.roughness,
        });
        for (key, picture) in
            [("baseColorTexture", &material.picture), ("metallicRoughnessTexture", &material.roughness_map)]
        {
            if let Some(picture) = picture {
                surface[key] = json!({ "index": self.picture(picture)? });
            }
        }
        let mut described =
            json!({ "name": material.name, "pbrMetallicRoughness": surface, "doubleSided": material.is_two_sided });
        if material.opacity < 1.0 {
            described["alphaMode"] = "BLEND".into();
        } else if material.picture.as_ref().is_some_and(|picture| picture.has_holes) {
            described["alphaMode"] = "MASK".into();
            described["alphaCutoff"] = ALPHA_CUTOFF.into();
        }
        self.materials.push((material.clone(), described));
        Ok(self.materials.len() - 1)
    }

    /// Returns the index of its texture.
    fn picture(&mut self, picture: &Picture) -> io::Result<u32> {
        if let Some(&(_, texture)) = self.pictures.iter().find(|(name, _)| *name == picture.name) {
            return Ok(texture);
        }
        let write = |binary: &mut Spool| png::write(binary, picture.size, png::Pixel::Rgba, &picture.levels[..1]);
        let texture = self.texture(&picture.name, REPEAT, write)?;
        self.pictures.push((picture.name.clone(), texture));
        Ok(texture)
    }

    fn texture(&mut self, name: &str, wrap: u32, png: impl FnOnce(&mut Spool) -> io::Result<()>) -> io::Result<u32> {
        let view = self.view(View::default(), png)?;
        let image = self.images.push(&json!({ "name": name, "bufferView": view, "mimeType": "image/png" }))?;
        self.textures.push(&json!({ "source": image, "sampler": WRAPPINGS.iter().position(|&other| other == wrap) }))
    }
}

static LINEAR_SHORTS: LazyLock<[u16; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| (linear(byte as u8) * 65535.0).round() as u16));

/// Rounded, because `powf` differs between platforms in its last bits.
fn linear(byte: u8) -> f64 {
    let encoded = f64::from(byte) / 255.0;
    (if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) } * 1e6).round() / 1e6
}
