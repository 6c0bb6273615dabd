//! The meshes of a world's plants and rocks.

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

use glam::{Vec2, Vec3};
use image::RgbaImage;

use crate::{
    assets::{Model, Quad, Skin},
    field::ObjectKind,
    flora::{self, mip_chain, portraits, shared_skins},
    formats::file_safe,
    meshes::{Instance, Material, Mesh, Picture, Prototype, Surface, Vertex},
    recipe::{Color, Recipe},
    shaders::shared::plants::ROCK_GROWTH,
};

/// What files call a kind.
pub(in crate::offline) fn kind_name(recipe: &Recipe, kind: ObjectKind) -> String {
    let ObjectKind::Model(index) = kind else { return format!("{kind:?}").to_lowercase() };
    let path = recipe.models()[usize::from(index)].replace('\\', "/");
    format!("model_{index}_{}", file_safe(&Path::new(&path).file_stem().unwrap_or_default().to_string_lossy()))
}

/// A kind in one colour. Its meshes are made when they are first needed.
pub(in crate::offline) struct Variety {
    pub kind: ObjectKind,
    pub(super) tint: Vec3,
    name: String,
    shapes: OnceLock<Vec<Arc<Prototype>>>,
    cards: OnceLock<Arc<Prototype>>,
}

impl Variety {
    pub(super) fn new(kind: ObjectKind, tint: Vec3, name: String) -> Self {
        Self { kind, tint, name, shapes: OnceLock::new(), cards: OnceLock::new() }
    }

    /// One for each of the kind's models.
    pub(super) fn shapes(&self, recipe: &Recipe, is_smooth: bool) -> &[Arc<Prototype>] {
        self.shapes.get_or_init(|| {
            let shape = |(model, letter)| Prototype::new(format!("{}_{letter}", self.name), self.mesh(&model));
            self.models(recipe, is_smooth).into_iter().zip('a'..).map(shape).collect()
        })
    }

    /// Its first smooth shape, as large as that is drawn for an object whose scale is 1.
    pub fn usual(&self, recipe: &Recipe) -> Mesh {
        let prototype = self.shapes(recipe, true)[0].clone();
        Instance { prototype, position: Vec3::ZERO, facing: Vec2::X, scale: Vec3::splat(self.drawn_scale(1.0)) }.baked()
    }

    /// As `plants.wgsl` has it, for an object of some `scale`.
    pub(super) fn drawn_scale(&self, scale: f32) -> f32 {
        if self.kind == ObjectKind::Rock { scale * scale * ROCK_GROWTH } else { scale }
    }

    /// Pictures of it, which stand in for it from afar: two upright ones that cross, and one from above.
    pub(super) fn cards(&self, recipe: &Recipe) -> &Arc<Prototype> {
        self.cards.get_or_init(|| {
            let model = &self.models(recipe, true)[0];
            let [radius, height] = model.extent();
            let views = portraits(model);
            let mut sides = Surface::default();
            for right in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                add_card(&mut sides, Vec3::Y * height / 2.0, right * radius, Vec3::Y * height / 2.0);
            }
            let mut top = Surface::default();
            add_card(&mut top, Vec3::Y * height * 0.62, Vec3::X * radius, Vec3::NEG_Z * radius);
            let material = |side: &str, view: &RgbaImage| {
                let name = format!("{} from {side}", self.name);
                let picture = Some(Picture::new(name.clone(), mip_chain(view, true)));
                Arc::new(Material { picture, ..Material::matte(name, Color::WHITE) })
            };
            let surfaces = [(material("aside", &views[0]), sides), (material("above", &views[views.len() - 1]), top)];
            Prototype::new(format!("{}_far", self.name), Mesh::of(surfaces))
        })
    }

    fn models(&self, recipe: &Recipe, is_smooth: bool) -> Vec<Model> {
        let mut models = flora::models(recipe, self.kind, is_smooth);
        let tinted = models.iter_mut().flat_map(|model| &mut model.quads).filter(|quad| quad.is_tinted);
        tinted.flat_map(|quad| &mut quad.corners).for_each(|corner| corner.color *= self.tint);
        models
    }

    /// A surface for each skin.
    fn mesh(&self, model: &Model) -> Mesh {
        let mut skins: Vec<Skin> = Vec::new();
        for quad in &model.quads {
            skins.extend((!skins.contains(&quad.skin)).then_some(quad.skin));
        }
        let of_skin = |skin: Skin| {
            let quads: Vec<&Quad> = model.quads.iter().filter(|quad| quad.skin == skin).collect();
            // The material has the colour and the vertices only shade it, so that it shows where they are ignored.
            let corners = quads.iter().flat_map(|quad| &quad.corners);
            let brightest = corners.fold(Vec3::splat(1e-4), |most, corner| most.max(corner.color));
            let picture = match skin {
                Skin::Shared(index) => shared_picture(index),
                Skin::Own(index) => {
                    Picture::new(format!("{} {index}", self.name), mip_chain(&model.skins[usize::from(index)], true))
                }
            };
            let part = if picture.has_holes { "leaves" } else { "body" };
            let matte = Material::matte(format!("{} {part}", self.name), Color::of_light(brightest));
            (Arc::new(Material { is_two_sided: true, picture: Some(picture), ..matte }), surface(&quads, brightest))
        };
        Mesh::of(skins.into_iter().map(of_skin))
    }
}

fn shared_picture(index: u8) -> Arc<Picture> {
    static PICTURES: OnceLock<Vec<OnceLock<Arc<Picture>>>> = OnceLock::new();
    let pictures = PICTURES.get_or_init(|| vec![OnceLock::new(); shared_skins().len()]);
    let new = || Picture::new(format!("skin {index}"), mip_chain(&shared_skins()[usize::from(index)], true));
    pictures[usize::from(index)].get_or_init(new).clone()
}

fn surface(quads: &[&Quad], brightest: Vec3) -> Surface {
    let mut surface = Surface::default();
    for Quad { corners, .. } in quads {
        let [a, b, c, d] = corners.map(|corner| corner.position);
        let first = surface.vertices.len() as u32;
        // Engines turn the normal round on a face's back, so its front must be where its normals point.
        let is_reversed = (c - a).cross(d - b).dot(corners.iter().map(|corner| corner.normal).sum()) < 0.0;
        let order = if is_reversed { [0, 2, 1, 0, 3, 2] } else { [0, 1, 2, 0, 2, 3] };
        surface.indices.extend(order[..if c == d { 3 } else { 6 }].iter().map(|corner| first + corner));
        for corner in corners {
            surface.vertices.push(Vertex { position: corner.position, normal: corner.normal.normalize_or(Vec3::Y) });
            surface.uvs.push(corner.uv);
            surface.colors.push(Color::of_light(corner.color / brightest).opaque());
        }
    }
    surface
}

/// It is lit as the top of a crown is, leaning a little the way it faces.
fn add_card(surface: &mut Surface, middle: Vec3, right: Vec3, up: Vec3) {
    let corners = [middle - right - up, middle + right - up, middle + right + up, middle - right + up];
    surface.add_quad(corners, (right.cross(up).normalize() * 0.5 + Vec3::Y).normalize());
    surface.uvs.extend([Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO]);
}
