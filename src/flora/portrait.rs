//! Pictures of a model, which stand in for it from afar. They are drawn on the CPU, and so are alike on every GPU.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use image::{Rgba, RgbaImage};

use super::shared_skins;
use crate::{
    assets::{Model, ModelCorner, SKIN_SIDE, Skin},
    shaders::shared::plants::{PORTRAIT_SIDE, VIEWS},
};

/// From here a block tree shows two of its sides.
const YAW: f32 = 0.5;

/// Unlit, from level to straight above. Each just holds the cylinder round the model, as `plant_pictures.wgsl` expects.
pub(crate) fn portraits(model: &Model) -> Vec<RgbaImage> {
    let pitch = |view: u32| view as f32 / (VIEWS - 1) as f32 * std::f32::consts::FRAC_PI_2;
    (0..VIEWS).map(|view| portrait(model, pitch(view))).collect()
}

fn portrait(model: &Model, pitch: f32) -> RgbaImage {
    let [radius, height] = model.extent();
    let (rise, level) = pitch.sin_cos();
    let right = Vec3::new(YAW.cos(), 0.0, -YAW.sin());
    let to_viewer = Vec3::new(YAW.sin() * level, rise, YAW.cos() * level);
    let up = to_viewer.cross(right);
    let half = Vec2::new(radius, -(height / 2.0 * level + radius * rise));
    let project = |corner: &ModelCorner| {
        let offset = corner.position - Vec3::Y * height / 2.0;
        ((Vec2::new(offset.dot(right), offset.dot(up)) / half + 1.0) * (PORTRAIT_SIDE / 2) as f32)
            .extend(offset.dot(to_viewer))
    };
    let mut picture = RgbaImage::new(PORTRAIT_SIDE, PORTRAIT_SIDE);
    let mut nearest = vec![f32::MIN; (PORTRAIT_SIDE * PORTRAIT_SIDE) as usize];
    for quad in &model.quads {
        let skin = match quad.skin {
            Skin::Shared(index) => &shared_skins()[usize::from(index)],
            Skin::Own(index) => &model.skins[usize::from(index)],
        };
        for corners in [[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|index| &quad.corners[index])) {
            let [a, b, c] = corners.map(project);
            each_texel_within([a.xy(), b.xy(), c.xy()], |at, shares| {
                let depth = shares.dot(Vec3::new(a.z, b.z, c.z));
                let nearest = &mut nearest[(at.y * PORTRAIT_SIDE + at.x) as usize];
                if depth <= *nearest {
                    return;
                }
                let uv = corners[0].uv * shares.x + corners[1].uv * shares.y + corners[2].uv * shares.z;
                let on_skin = (uv * SKIN_SIDE as f32).as_ivec2().as_uvec2() % SKIN_SIDE;
                let [red, green, blue, alpha] = skin.get_pixel(on_skin.x, on_skin.y).0;
                if alpha >= 128 {
                    let light = corners[0].color * shares.x + corners[1].color * shares.y + corners[2].color * shares.z;
                    let color = light.max(Vec3::ZERO).map(f32::sqrt) * Vec3::from([red, green, blue].map(f32::from));
                    picture.put_pixel(at.x, at.y, Rgba(color.extend(255.0).as_u8vec4().into()));
                    *nearest = depth;
                }
            });
        }
    }
    picture
}

/// Gives each texel whose middle lies in a triangle, with the shares of its corners.
fn each_texel_within([a, b, c]: [Vec2; 3], mut visit: impl FnMut(UVec2, Vec3)) {
    let area = (b - a).perp_dot(c - a);
    if area.abs() < 1e-6 {
        return;
    }
    let first = a.min(b).min(c).as_uvec2();
    let last = a.max(b).max(c).as_uvec2().min(UVec2::splat(PORTRAIT_SIDE - 1));
    let [to_b, to_c] = [(a - c).perp() / area, (b - a).perp() / area];
    for y in first.y..=last.y {
        for x in first.x..=last.x {
            let offset = Vec2::new(x as f32, y as f32) + 0.5 - a;
            let [of_b, of_c] = [offset.dot(to_b), offset.dot(to_c)];
            if of_b >= 0.0 && of_c >= 0.0 && of_b + of_c <= 1.0 {
                visit(UVec2::new(x, y), Vec3::new(1.0 - of_b - of_c, of_b, of_c));
            }
        }
    }
}
