//! Readers written from the formats' specifications, which share no code with the writers. PNG is the exception.

use farland::glam::{DVec3, Vec3};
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

/// The JSON, and every triangle in world coordinates with its material's name.
pub fn glb(bytes: &[u8]) -> (Value, Vec<(String, [DVec3; 3])>) {
    assert!(bytes.starts_with(b"glTF") && word(bytes, 8) == bytes.len());
    let root: Value = serde_json::from_slice(&bytes[20..20 + word(bytes, 12)]).unwrap();
    let binary = bytes.get(28 + word(bytes, 12)..).unwrap_or_default();
    let number = |value: &Value| value.as_u64().unwrap_or(0) as usize;
    let items = |accessor: &Value, size: usize| {
        let accessor = &root["accessors"][number(accessor)];
        let view = &root["bufferViews"][number(&accessor["bufferView"])];
        let start = number(&view["byteOffset"]) + number(&accessor["byteOffset"]);
        let stride = number(&view["byteStride"]).max(size);
        (0..number(&accessor["count"])).map(move |i| &binary[start + i * stride..][..size])
    };
    let origin = DVec3::from([0, 1, 2].map(|axis| root["nodes"][0]["translation"][axis].as_f64().unwrap()));
    let mut triangles = Vec::new();
    for primitive in root["meshes"][0]["primitives"].as_array().into_iter().flatten() {
        let positions: Vec<DVec3> = items(&primitive["attributes"]["POSITION"], 12)
            .map(|bytes| origin + bytemuck::pod_read_unaligned::<Vec3>(bytes).as_dvec3())
            .collect();
        let corners: Vec<DVec3> = items(&primitive["indices"], 4).map(|bytes| positions[word(bytes, 0)]).collect();
        let name = root["materials"][number(&primitive["material"])]["name"].as_str().unwrap();
        triangles.extend(corners.chunks(3).map(|corners| (name.to_owned(), [corners[0], corners[1], corners[2]])));
    }
    (root, triangles)
}
