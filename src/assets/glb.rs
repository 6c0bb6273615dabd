//! The triangles and base colours of a glb file.

use glam::{Mat3, Mat4, Vec2, Vec3};
use gltf::{Gltf, Node, Primitive, buffer, image::Source, material::AlphaMode, mesh::Mode};

use super::{Model, ModelCorner, Quad, SKIN_SIDE, Skin, picture};

/// A wood draws thousands of copies.
const MAX_TRIANGLES: usize = 16_384;
const MAX_SKINS: usize = 6;
/// In metres from its foot. Culling allows for the largest model on every chunk.
const MAX_REACH: f32 = 100.0;
/// More than any real file has. A node that is its own ancestor would otherwise be followed for ever.
const MAX_NODES: usize = 100_000;

struct Reader<'a> {
    binary: &'a [u8],
    model: Model,
    /// The image that each of the model's skins was read from, and whether it is opaque.
    sources: Vec<(usize, bool)>,
}

pub(super) fn read(bytes: &[u8]) -> Result<Model, String> {
    // The library panics on an index or a type that is wrong.
    std::panic::catch_unwind(|| read_scene(bytes)).unwrap_or_else(|_| Err("it is a damaged glb".into()))
}

fn read_scene(bytes: &[u8]) -> Result<Model, String> {
    let file = Gltf::from_slice(bytes).map_err(|error| format!("it is not a glb that can be read: {error}"))?;
    let binary = file.blob.as_deref().ok_or("its data lie in other files; export it as one .glb")?;
    let mut reader = Reader { binary, model: Model::default(), sources: Vec::new() };
    let scene = file.default_scene().or(file.scenes().next());
    let mut waiting: Vec<(Node, Mat4)> =
        scene.iter().flat_map(|scene| scene.nodes()).map(|node| (node, Mat4::IDENTITY)).collect();
    for _ in 0..MAX_NODES {
        let Some((node, of_parent)) = waiting.pop() else { break };
        let transform = of_parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        waiting.extend(node.children().map(|child| (child, transform)));
        for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
            reader.add(&primitive, transform)?;
        }
    }
    let mut corners = reader.model.quads.iter().flat_map(|quad| quad.corners);
    if reader.model.quads.is_empty() {
        Err("its scene has no triangles".into())
    } else if corners.all(|corner| corner.position.length() <= MAX_REACH) {
        Ok(reader.model)
    } else {
        Err(format!("it reaches over {MAX_REACH} m from its origin; a glb is in metres, with the foot at the origin"))
    }
}

fn too_many_triangles() -> String {
    format!("it has over {MAX_TRIANGLES} triangles; simplify it")
}

impl Reader<'_> {
    fn add(&mut self, primitive: &Primitive, transform: Mat4) -> Result<(), String> {
        let binary = self.binary;
        let data = primitive.reader(|buffer| matches!(buffer.source(), buffer::Source::Bin).then_some(binary));
        if primitive.mode() != Mode::Triangles {
            return Ok(());
        }
        // A sparse accessor may claim any count, whatever the file's size.
        let mut accessors = primitive.attributes().map(|(_, accessor)| accessor).chain(primitive.indices());
        if accessors.any(|accessor| accessor.count() > 3 * MAX_TRIANGLES) {
            return Err(too_many_triangles());
        }
        let positions: Vec<Vec3> = data.read_positions().ok_or("a mesh has no positions")?.map(Vec3::from).collect();
        let indices: Vec<u32> =
            data.read_indices().map_or_else(|| (0..positions.len() as u32).collect(), |all| all.into_u32().collect());
        if self.model.quads.len() + indices.len() / 3 > MAX_TRIANGLES {
            return Err(too_many_triangles());
        }
        if indices.iter().any(|&index| index as usize >= positions.len()) {
            return Err("a triangle names a vertex that is not there".into());
        }
        let material = primitive.material();
        let paint = material.pbr_metallic_roughness();
        let texture = paint.base_color_texture();
        let normals: Vec<Vec3> = data.read_normals().into_iter().flatten().map(Vec3::from).collect();
        let colors: Vec<Vec3> =
            data.read_colors(0).into_iter().flat_map(|all| all.into_rgb_f32()).map(Vec3::from).collect();
        let uvs = data.read_tex_coords(texture.as_ref().map_or(0, |texture| texture.tex_coord()));
        let uvs: Vec<Vec2> = uvs.into_iter().flat_map(|all| all.into_f32()).map(Vec2::from).collect();
        let is_opaque = material.alpha_mode() == AlphaMode::Opaque;
        let skin = texture.map_or(Ok(Skin::Shared(0)), |texture| self.skin(texture.texture().source(), is_opaque))?;
        let turn_normal = Mat3::from_mat4(transform).inverse().transpose();
        for &[a, b, c] in indices.as_chunks().0 {
            let [first, second, third] = [a, b, c].map(|index| positions[index as usize]);
            let facet = (second - first).cross(third - first);
            let corners = [a, b, c, c].map(|index| index as usize).map(|index| ModelCorner {
                position: transform.transform_point3(positions[index]),
                normal: (turn_normal * *normals.get(index).unwrap_or(&facet)).normalize_or(Vec3::Y),
                uv: uvs.get(index).copied().unwrap_or_default(),
                color: Vec3::from_slice(&paint.base_color_factor()) * *colors.get(index).unwrap_or(&Vec3::ONE),
            });
            self.model.quads.push(Quad { corners, skin, is_tinted: false });
        }
        Ok(())
    }

    fn skin(&mut self, image: gltf::Image, is_opaque: bool) -> Result<Skin, String> {
        let source = (image.index(), is_opaque);
        if let Some(known) = self.sources.iter().position(|&known| known == source) {
            return Ok(Skin::Own(known as u8));
        }
        if self.sources.len() == MAX_SKINS {
            return Err(format!("it has over {MAX_SKINS} colour textures"));
        }
        let Source::View { view, .. } = image.source() else {
            return Err("its textures lie in other files; export it with them embedded".into());
        };
        let bytes = self.binary.get(view.offset()..).and_then(|rest| rest.get(..view.length()));
        let mut skin = picture(bytes.ok_or("a texture is cut short")?, SKIN_SIDE)?;
        skin.pixels_mut().filter(|_| is_opaque).for_each(|pixel| pixel[3] = 255);
        self.model.skins.push(skin);
        self.sources.push(source);
        Ok(Skin::Own(self.sources.len() as u8 - 1))
    }
}
