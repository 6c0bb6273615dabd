//! A frame's terrain as the shaders see it: placed relative to the camera, with what culling may assume.

use bytemuck::Zeroable;
use glam::{DVec2, DVec3, UVec4, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::{Settings, View, cull::Culler};
use crate::{
    generate::{ChunkPool, Shape},
    recipe::{Color, Layer},
    shaders::shared::{
        chunk::CHUNK_CELLS,
        culling::Culling,
        fixed::VALUE_ONE,
        terrain::{Draw, NO_SKIRT, Terrain},
    },
    stream::{ChunkKey, Cut},
};

/// Stands in for the edge of an endless map.
const ENDLESS: f32 = 1e9;

/// A frame's chunks, and what all of its views need to draw them.
pub(crate) struct TerrainFrame<'a> {
    pub pool: &'a ChunkPool,
    pub cut: &'a Cut,
    pub settings: &'a Settings,
    /// A cell is drawn from this many to twice this many of its own widths away.
    pub detail_distance: f64,
}

impl TerrainFrame<'_> {
    /// The column that the camera is over. Chunks are placed by whole columns from it.
    fn eye_column(&self, eye: DVec3) -> DVec2 {
        (eye.xz() / self.pool.world.recipe().blocks.spacing).round()
    }

    pub(super) fn draw(&self, eye: DVec3, key: ChunkKey, slot: u32, skirts: [Option<f64>; 4]) -> Draw {
        Draw {
            origin: (key.first_column().as_dvec2() - self.eye_column(eye)).as_vec2(),
            level: key.level,
            slot,
            skirts: skirts.map(|foot| foot.map_or(NO_SKIRT, |foot| foot as i32)).into(),
        }
    }

    pub(super) fn water_level(&self) -> Option<f64> {
        self.pool.world.water_surface(self.settings.style)
    }

    pub(super) fn uniform(&self, eye: DVec3) -> Terrain {
        let (recipe, grid) = (self.pool.world.recipe(), self.pool.grid());
        let within_column = eye.xz() - self.eye_column(eye) * grid.spacing;
        let map = grid.size.map_or(Vec4::new(-ENDLESS, -ENDLESS, ENDLESS, ENDLESS), |size| {
            let last = (DVec2::from(size.map(f64::from)) - grid.overhang * 2.0) * grid.spacing;
            Vec4::from(((-grid.overhang - eye.xz()).as_vec2(), (last + grid.overhang - eye.xz()).as_vec2()))
        });
        // A chunk's far corners may lie a diagonal beyond the distance at which it splits, and must not morph yet.
        let morph_start = (self.detail_distance + f64::from(CHUNK_CELLS) * 1.5).min(self.detail_distance * 1.6);
        Terrain {
            ground: self.pool.ground,
            palette: std::array::from_fn(|i| palette_entry(&recipe.layers[i.min(recipe.layers.len() - 1)])),
            map,
            eye: Vec3::new(within_column.x as f32, eye.y as f32, within_column.y as f32),
            spacing: grid.spacing as f32,
            water_level: self.water_level().map_or(-ENDLESS, |level| level as f32),
            water_color: packed(recipe.water.color),
            morph_start: morph_start as f32,
            morph_rate: (1.0 / (self.detail_distance * 2.0 - morph_start)) as f32,
            metres_per_unit: 1.0 / (1 << self.pool.ground.scale.bits) as f32,
            values_per_metre: (f64::from(VALUE_ONE) / recipe.terrain.height) as f32,
            ..Terrain::zeroed()
        }
    }

    pub(super) fn culling(&self, view: &View, culler: &Culler) -> Culling {
        let (eye, is_camera) = (view.frustum.eye, view.texel.is_none());
        let is_over_map = self.pool.world.covers(eye.x, eye.z);
        let hides_bed = |level: &f64| is_camera && is_over_map && eye.y > level + 0.25;
        // Side over forward at the picture's edge, with room for a tilted camera's wider corners.
        let reach = f64::from(view.frame.ray_right.length()).min(2.5) * 1.2 + 0.05;
        let directions = if is_camera && is_over_map && self.hills_hide(eye) {
            culler.directions(3.0 * reach * self.detail_distance)
        } else {
            0
        };
        Culling {
            planes: view.frustum.planes.map(|plane| plane.as_vec4()),
            viewer: if is_camera { Vec3::ZERO } else { view.frame.sun * ENDLESS },
            surface: self.water_level().filter(hides_bed).map_or(-ENDLESS, |level| (level - eye.y - 0.25) as f32),
            forward: Vec2::new(view.frame.ray_right.z, -view.frame.ray_right.x).normalize(),
            direction_scale: (f64::from(directions) / (2.0 * reach)) as f32,
            directions,
            margin: view.frame.pixel_angle,
            enabled: self.settings.culling.into(),
            ..Culling::zeroed()
        }
    }

    /// Whether the ground is solid, and the eye surely above it.
    fn hills_hide(&self, eye: DVec3) -> bool {
        let (world, column) = (&self.pool.world, eye.xz() / self.pool.grid().spacing);
        let is_solid =
            matches!(self.pool.shape, Shape::Faces | Shape::Patches) && eye.y > world.recipe().blocks.depth.into();
        let is_above = |(level, top): (u32, f64)| {
            let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| column.floor() + corner);
            // Asking for a height before a map's range is known would measure the whole map on the CPU.
            let is_exact = level == 0 && world.is_measured();
            eye.y > top + 0.25
                || (is_exact && corners.iter().all(|at| eye.y > f64::from(world.height_at(at.x, at.y)) + 0.75))
        };
        self.settings.culling && is_solid && self.cut.leaf_under(eye).is_some_and(is_above)
    }
}

fn packed(color: Color) -> u32 {
    u32::from_le_bytes([color.0[0], color.0[1], color.0[2], 0])
}

/// Grey, darker layers get a stony surface; colourful and white ones a soft one.
fn palette_entry(layer: &Layer) -> UVec4 {
    let [low, high] = [u8::min, u8::max].map(|pick| f32::from(layer.color.0.into_iter().reduce(pick).unwrap_or(0)));
    let stony = (1.6 - 5.0 * (high - low) / high.max(1.0)).clamp(0.0, 1.0) * ((235.0 - high) / 60.0).clamp(0.15, 1.0);
    UVec4::new(packed(layer.color), packed(layer.side_color.unwrap_or(layer.color)), (stony * 255.0) as u32, 0)
}
