//! A frame's terrain as the shaders see it: placed relative to the camera, with what culling may assume.

use bytemuck::Zeroable;
use glam::{DVec2, DVec3, IVec4, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::{
    Settings, Vantage,
    cull::Culler,
    looks::{Looks, beds},
};
use crate::{
    generate::{ChunkPool, Shape},
    shaders::shared::{
        chunk::CHUNK_CELLS,
        culling::Culling,
        fixed::VALUE_ONE,
        terrain::{Draw, NO_SKIRT, SLOT_BITS, Terrain},
    },
    stream::{ChunkKey, ChunkTree, Leaf},
};

/// Stands in for the edge of an endless map.
const ENDLESS: f32 = 1e9;

/// A prop that is smaller than this many pixels is left out.
const LEAST_PROP_PIXELS: f32 = 1.0;
/// Near props cast their meshes' shadows into cascades whose texels are at most this many metres.
const MESH_SHADOW_TEXEL: f64 = 0.05;

/// A frame's chunks, and what all of its vantages need to draw them.
pub(crate) struct TerrainFrame<'a> {
    pub pool: &'a ChunkPool,
    pub tree: &'a ChunkTree,
    pub settings: &'a Settings,
    /// A cell is drawn from this many to twice this many of its own widths away.
    pub detail_distance: f64,
}

impl TerrainFrame<'_> {
    /// The column that the camera is over. Chunks are placed by whole columns from it.
    fn eye_column(&self, eye: DVec3) -> DVec2 {
        (eye.xz() / self.pool.world().recipe().blocks.spacing).round()
    }

    pub(super) fn draw(&self, eye: DVec3, key: ChunkKey, slot: u32) -> Draw {
        let origin = (key.first_column().as_dvec2() - self.eye_column(eye)).as_vec2();
        Draw { origin, level: key.level, slot, skirts: IVec4::splat(NO_SKIRT), ..Draw::zeroed() }
    }

    pub(super) fn leaf_draw(&self, eye: DVec3, leaf: &Leaf, has_skirts: bool) -> Draw {
        let skirts = leaf.skirts.map(|foot| foot.filter(|_| has_skirts).map_or(NO_SKIRT, |foot| foot as i32));
        let quarter = (leaf.key.place & 1).as_uvec2();
        let parent = leaf.parent_slot.map_or(leaf.slot, |slot| slot | (quarter.x | quarter.y << 1 | 4) << SLOT_BITS);
        Draw { skirts: skirts.into(), lateness: leaf.lateness, parent, ..self.draw(eye, leaf.key, leaf.slot) }
    }

    pub(super) fn water_level(&self) -> Option<f64> {
        self.pool.world().water_surface(self.settings.style)
    }

    pub(super) fn uniform(&self, eye: DVec3, looks: &Looks) -> Terrain {
        let recipe = self.pool.world().recipe();
        let layout = self.pool.layout();
        let within_column = eye.xz() - self.eye_column(eye) * layout.spacing;
        let map = layout.size.map_or(Vec4::new(-ENDLESS, -ENDLESS, ENDLESS, ENDLESS), |size| {
            let last = (DVec2::from(size.map(f64::from)) - layout.overhang * 2.0) * layout.spacing;
            Vec4::from(((-layout.overhang - eye.xz()).as_vec2(), (last + layout.overhang - eye.xz()).as_vec2()))
        });
        // A chunk's far corners may lie a diagonal beyond the distance at which it splits, and must not morph yet.
        let morph_start = (self.detail_distance + f64::from(CHUNK_CELLS) * 1.5).min(self.detail_distance * 1.6);
        Terrain {
            ground: self.pool.ground,
            beds: beds(recipe),
            atlas_texel: self.pool.slots.tiles.size().as_vec2().recip(),
            tile_cells: self.pool.room.tile_cells() as f32,
            tiles_across: self.pool.slots.tiles.across,
            raggedness: f32::from(recipe.terrain.blend > 0.0),
            last_paint: looks.last_paint(),
            map,
            eye: Vec3::new(within_column.x as f32, eye.y as f32, within_column.y as f32),
            spacing: layout.spacing as f32,
            morph_start: morph_start as f32,
            morph_rate: (1.0 / (self.detail_distance * 2.0 - morph_start)) as f32,
            metres_per_unit: 1.0 / (1 << self.pool.ground.scale.bits) as f32,
            values_per_metre: (f64::from(VALUE_ONE) / recipe.terrain.height) as f32,
            detail_distance: self.detail_distance as f32,
            ..Terrain::zeroed()
        }
    }

    pub(super) fn culling(&self, vantage: &Vantage, culler: &Culler) -> Culling {
        let eye = vantage.frustum.eye;
        let is_camera = vantage.is_camera();
        let is_over_map = self.pool.world().covers(eye.x, eye.z);
        let hides_bed = |level: &f64| is_camera && is_over_map && eye.y > level + 0.25;
        // Side over forward at the picture's edge, with room for a tilted camera's wider corners.
        let reach = f64::from(vantage.frame.ray_right.length()).min(2.5) * 1.2 + 0.05;
        let directions = if is_camera && is_over_map && self.hills_hide(eye) {
            culler.directions(3.0 * reach * self.detail_distance)
        } else {
            0
        };
        Culling {
            planes: vantage.frustum.planes.map(|plane| plane.as_vec4()),
            viewer: if is_camera { Vec3::ZERO } else { vantage.frame.sun * ENDLESS },
            surface: self.water_level().filter(hides_bed).map_or(-ENDLESS, |level| (level - eye.y - 0.25) as f32),
            above_lakes: if is_camera && is_over_map { eye.y as f32 } else { -ENDLESS },
            forward: Vec2::new(vantage.frame.ray_right.z, -vantage.frame.ray_right.x).normalize(),
            direction_scale: (f64::from(directions) / (2.0 * reach)) as f32,
            directions,
            margin: vantage.frame.pixel_angle,
            grain: vantage.grain() as f32,
            least_angle: vantage.frame.pixel_angle * LEAST_PROP_PIXELS,
            has_meshes: (vantage.grain() <= MESH_SHADOW_TEXEL).into(),
            enabled: self.settings.culling.into(),
            ..Culling::zeroed()
        }
    }

    /// Whether the ground is solid, and the eye surely above it.
    fn hills_hide(&self, eye: DVec3) -> bool {
        let world = self.pool.world();
        let column = eye.xz() / self.pool.layout().spacing;
        let is_solid =
            matches!(self.pool.room.shape, Shape::Faces | Shape::Patches) && eye.y > world.recipe().blocks.depth.into();
        let is_above = |(key, top): (ChunkKey, f64)| {
            if eye.y > top + 0.25 {
                return true;
            }
            // Asking for heights where the chunk's limits are not at hand could plan roads.
            let grid = self.pool.room.shape.sample_grid(key);
            let is_planned = !world.stages().has_modifiers() || world.stages().find_drawn_limits(&grid).is_some();
            let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| column.floor() + corner);
            key.level == 0
                && is_planned
                && world.has_land_at_hand(column)
                && world.column_heights(corners).into_iter().all(|height| eye.y > f64::from(height) + 0.75)
        };
        self.settings.culling && is_solid && self.tree.leaf_under(eye).is_some_and(is_above)
    }
}
