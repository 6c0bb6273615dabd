//! Readers written from the formats' specifications, which share no code with the writers. PNG is the exception.

use farland::glam::{DAffine3, DQuat, DVec3, Vec3};
use serde_json::Value;

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

pub fn png(bytes: &[u8]) -> ([u32; 2], Vec<u8>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    ([frame.width, frame.height], pixels)
}

pub fn npy<T: bytemuck::Pod>(bytes: &[u8], kind: &str, [width, depth]: [u32; 2]) -> Vec<T> {
    let end = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
    let header = String::from_utf8_lossy(&bytes[10..end]).replace(' ', "");
    assert!(
        bytes.starts_with(b"\x93NUMPY\x01\x00")
            && header.contains(kind)
            && header.contains("'fortran_order':False")
            && header.contains(&format!("({depth},{width}")),
        "{header}"
    );
    bytemuck::pod_collect_to_vec(&bytes[end..])
}

/// The bits of the last channel, which is R, of an uncompressed scan-line file of floats.
pub fn exr(bytes: &[u8], [width, depth]: [u32; 2]) -> Vec<u32> {
    assert_eq!(word(bytes, 0), 20_000_630);
    let mut at = 8;
    while bytes[at] != 0 {
        (0..2).for_each(|_| at += bytes[at..].iter().position(|&byte| byte == 0).unwrap() + 1);
        at += 4 + word(bytes, at);
    }
    let row = |y: usize| {
        let start = word(bytes, at + 1 + 8 * y);
        assert_eq!(word(bytes, start), y);
        let end = start + 8 + word(bytes, start + 4);
        bytemuck::pod_collect_to_vec::<u8, u32>(&bytes[end - 4 * width as usize..end])
    };
    (0..depth as usize).flat_map(row).collect()
}

/// Every voxel's place in the scene, and its colour.
pub fn vox(bytes: &[u8]) -> Vec<([i32; 3], [u8; 3])> {
    let mut at = 20;
    let mut models = Vec::new();
    let mut centres = Vec::new();
    let mut palette = &bytes[..0];
    while at < bytes.len() {
        let content = &bytes[at + 12..at + 12 + word(bytes, at + 4)];
        match &bytes[at..at + 4] {
            b"SIZE" => models.push(([0, 4, 8].map(|at| word(content, at) as i32), &bytes[..0])),
            b"XYZI" => models.last_mut().unwrap().1 = &content[4..],
            b"RGBA" => palette = content,
            b"nTRN" => centres.extend(content.windows(2).position(|key| key == b"_t").map(|key| {
                String::from_utf8_lossy(&content[key + 6..])
                    .split(' ')
                    .map(|part| part.parse().unwrap())
                    .collect::<Vec<i32>>()
            })),
            _ => {}
        }
        at += 12 + content.len();
    }
    assert!(models.len() == centres.len() && models.iter().all(|(size, _)| size.iter().all(|&side| side <= 256)));
    let voxels = models.iter().zip(&centres).flat_map(|((size, voxels), centre)| {
        voxels.chunks(4).map(move |voxel| {
            ([0, 1, 2].map(|axis| centre[axis] + i32::from(voxel[axis]) - size[axis] / 2), usize::from(voxel[3]) - 1)
        })
    });
    voxels.map(|(place, color)| (place, palette[color * 4..][..3].try_into().unwrap())).collect()
}

/// Corners in world coordinates, with the name of their material.
pub type Triangle = (String, [DVec3; 3]);

pub struct Glb<'a> {
    pub json: Value,
    binary: &'a [u8],
}

/// A node, under one of a scene's roots.
pub struct Placed<'a> {
    pub root: &'a str,
    pub node: &'a Value,
    pub transform: DAffine3,
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

impl<'a> Glb<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        assert!(bytes.starts_with(b"glTF") && word(bytes, 8) == bytes.len());
        let json = serde_json::from_slice(&bytes[20..20 + word(bytes, 12)]).unwrap();
        Self { json, binary: bytes.get(28 + word(bytes, 12)..).unwrap_or_default() }
    }

    pub fn roots(&self) -> Vec<&str> {
        let nodes = list(&self.json["scenes"][0]["nodes"]).map(|index| &self.json["nodes"][number(index)]);
        nodes.map(|node| node["name"].as_str().unwrap()).collect()
    }

    pub fn nodes(&self) -> Vec<Placed<'_>> {
        let place = |index: &Value, parent: Option<&Placed>| {
            let node = &self.json["nodes"][number(index)];
            let part = |key: &str, axis: usize, default: f64| node[key][axis].as_f64().unwrap_or(default);
            let own = DAffine3::from_scale_rotation_translation(
                [0, 1, 2].map(|axis| part("scale", axis, 1.0)).into(),
                DQuat::from_array([0, 1, 2, 3].map(|axis| part("rotation", axis, f64::from(axis == 3)))),
                [0, 1, 2].map(|axis| part("translation", axis, 0.0)).into(),
            );
            (node, parent.map_or(own, |parent| parent.transform * own))
        };
        let roots = list(&self.json["scenes"][0]["nodes"]).map(|index| place(index, None));
        let mut nodes: Vec<Placed> =
            roots.map(|(node, transform)| Placed { root: node["name"].as_str().unwrap(), node, transform }).collect();
        let mut next = 0;
        while let Some(&Placed { root, node, .. }) = nodes.get(next) {
            for child in list(&node["children"]) {
                let (node, transform) = place(child, Some(&nodes[next]));
                nodes.push(Placed { root, node, transform });
            }
            next += 1;
        }
        nodes
    }

    /// Those under a root that have a mesh.
    pub fn meshes(&self, root: &str) -> Vec<Placed<'_>> {
        self.nodes().into_iter().filter(|placed| placed.root == root && placed.node["mesh"].is_number()).collect()
    }

    pub fn primitives(&self, placed: &Placed) -> impl Iterator<Item = &Value> {
        list(&self.json["meshes"][number(&placed.node["mesh"])]["primitives"])
    }

    pub fn material(&self, primitive: &Value) -> &Value {
        &self.json["materials"][number(&primitive["material"])]
    }

    pub fn items<T: bytemuck::Pod>(&self, accessor: &Value) -> Vec<T> {
        let accessor = &self.json["accessors"][number(accessor)];
        let view = &self.json["bufferViews"][number(&accessor["bufferView"])];
        let start = number(&view["byteOffset"]) + number(&accessor["byteOffset"]);
        let stride = number(&view["byteStride"]).max(size_of::<T>());
        let item =
            |index: usize| bytemuck::pod_read_unaligned(&self.binary[start + index * stride..][..size_of::<T>()]);
        (0..number(&accessor["count"])).map(item).collect()
    }

    /// The size and the pixels of one of a material's textures.
    pub fn picture(&self, material: &Value, key: &str) -> ([u32; 2], Vec<u8>) {
        let texture = &self.json["textures"][material["pbrMetallicRoughness"][key]["index"].as_u64().unwrap() as usize];
        let view = &self.json["bufferViews"][number(&self.json["images"][number(&texture["source"])]["bufferView"])];
        png(&self.binary[number(&view["byteOffset"])..][..number(&view["byteLength"])])
    }

    pub fn triangles(&self, root: &str) -> Vec<Triangle> {
        let mut triangles = Vec::new();
        for placed in self.meshes(root) {
            for primitive in self.primitives(&placed) {
                let positions = self.items::<Vec3>(&primitive["attributes"]["POSITION"]);
                let indices = &primitive["indices"];
                let indices: Vec<u32> = match number(&self.json["accessors"][number(indices)]["componentType"]) {
                    5123 => self.items::<u16>(indices).into_iter().map(u32::from).collect(),
                    _ => self.items(indices),
                };
                let corner = |index: u32| placed.transform.transform_point3(positions[index as usize].as_dvec3());
                let name = self.material(primitive)["name"].as_str().unwrap();
                triangles.extend(indices.as_chunks().0.iter().map(|corners| (name.to_owned(), corners.map(corner))));
            }
        }
        triangles
    }
}
