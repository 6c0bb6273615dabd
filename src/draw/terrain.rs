//! Draws a cut of terrain chunks for one view: cull in compute, then one indirect instanced call, then the water.

use bytemuck::Zeroable;
use glam::{DVec2, DVec3, UVec4, Vec2, Vec3, Vec3Swizzles, Vec4};
use wgpu::BufferUsages;

use super::{
    Settings, View,
    cull::{Candidates, Culler, List},
    pipeline::{Call, Pipelines, Work},
    water::WaterPass,
};
use crate::{
    error::{Error, Result},
    generate::{ChunkPool, Shape},
    gpu::{self, Readback},
    recipe::{Color, Layer},
    shaders::{
        draw::{blocks, cull::Culling, smooth_terrain},
        shared::{
            chunk::{CHUNK_CELLS, PATCH_CELLS},
            fixed::VALUE_ONE,
            terrain::{Draw, NO_SKIRT, Terrain, Visible},
        },
    },
    stream::{ChunkKey, Cut, Leaf},
};

/// The most cubes that `--style cubes` lists.
const MAX_CUBES: u64 = 1 << 24;
/// How far a block sea lies below the shore's tops.
const SHORE_LIP: f64 = 0.15;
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

/// How an instance's items become triangles.
struct Batch {
    indices: wgpu::Buffer,
    items: u32,
    quads_per_item: u32,
}

pub(crate) struct TerrainPass {
    culler: Culler,
    lists: Vec<List>,
    blocks: Pipelines,
    smooth: Pipelines,
    water: WaterPass,
    quad_indices: wgpu::Buffer,
    patch_indices: wgpu::Buffer,
    counting: Option<(Readback, u32)>,
    /// The quads that the camera drew in a recent frame.
    pub quads: u64,
    /// The chunks that it drew in the last.
    pub chunks: usize,
}

impl TerrainPass {
    pub fn new(device: &wgpu::Device) -> Self {
        let quad = |[a, b, c, d]: [u32; 4]| [a, b, c, a, c, d].map(|index| index as u16);
        let quads: Vec<_> =
            (0..blocks::FACES_PER_INSTANCE).map(|face| quad([0, 1, 2, 3].map(|corner| face * 4 + corner))).collect();
        let row = PATCH_CELLS + 1;
        let cells = (0..smooth_terrain::PATCHES_PER_INSTANCE * row * row)
            .filter(|corner| corner % row < PATCH_CELLS && corner / row % row < PATCH_CELLS);
        let patches: Vec<_> = cells.map(|corner| quad([corner, corner + row, corner + row + 1, corner + 1])).collect();
        Self {
            culler: Culler::new(device),
            lists: Vec::new(),
            blocks: Pipelines::new("blocks", blocks::SOURCE, blocks::create_pipeline_layout),
            smooth: Pipelines::new("smooth", smooth_terrain::SOURCE, smooth_terrain::create_pipeline_layout),
            water: WaterPass::new(),
            quad_indices: gpu::buffer_with(device, "quad indices", &quads, BufferUsages::INDEX),
            patch_indices: gpu::buffer_with(device, "patch indices", &patches, BufferUsages::INDEX),
            counting: None,
            quads: 0,
            chunks: 0,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.culler.bytes() + self.lists.iter().map(List::bytes).sum::<u64>()
    }

    /// Takes in the quad count of an earlier frame, if it has arrived.
    pub fn collect(&mut self) -> Result<()> {
        if let Some((readback, quads_per_item)) = self.counting.take_if(|(readback, _)| readback.has_arrived()) {
            self.quads = u64::from(readback.read(|visible: &[Visible]| visible[0].count)?) * u64::from(quads_per_item);
        }
        Ok(())
    }

    /// Records the culling for `view`, and returns its draw calls.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        frame: &TerrainFrame,
        view: &View,
    ) -> Result<Vec<Call>> {
        let (pool, eye, is_camera) = (frame.pool, view.frustum.eye, view.texel.is_none());
        let finest_level = view.texel.map_or(0, |texel| ((texel / pool.grid().spacing) as u32).max(1).ilog2());
        let frustum = frame.settings.culling.then_some(&view.frustum);
        let leaves = frame.cut.leaves(eye, frame.settings.view_distance, frustum, finest_level, 0.0);
        let terrain = gpu::buffer_with(device, "terrain", &[frame.uniform(eye)], BufferUsages::UNIFORM);
        let mut calls = Vec::new();
        if is_camera {
            self.chunks = leaves.len();
            self.quads *= u64::from(!leaves.is_empty());
        }
        if !leaves.is_empty() {
            calls.push(self.prepare_ground(device, encoder, frame, view, &leaves, &terrain)?);
        }
        if let Some(level) = frame.water_level().filter(|_| is_camera) {
            let flooded = frame.cut.flooded(level, frame.settings.view_distance, &view.frustum);
            let chunks: Vec<Draw> = flooded.map(|(key, slot)| frame.draw(eye, key, slot)).collect();
            calls.extend(
                (!chunks.is_empty())
                    .then(|| self.water.prepare(device, view.look, &chunks, &terrain, &pool.slots.samples)),
            );
        }
        Ok(calls)
    }

    fn prepare_ground(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        frame: &TerrainFrame,
        view: &View,
        leaves: &[Leaf],
        terrain: &wgpu::Buffer,
    ) -> Result<Call> {
        let (shape, slots) = (frame.pool.shape, &frame.pool.slots);
        let has_skirts = matches!(shape, Shape::Faces | Shape::Patches);
        let draw = |leaf: &Leaf| {
            let skirts =
                leaf.skirts.map(|foot| foot.filter(|_| has_skirts).map_or(NO_SKIRT, |foot| foot as i32)).into();
            Draw { skirts, ..frame.draw(view.frustum.eye, leaf.key, leaf.slot) }
        };
        let draws = gpu::buffer_with(
            device,
            "drawn chunks",
            &leaves.iter().map(draw).collect::<Vec<_>>(),
            BufferUsages::STORAGE,
        );
        let count: u64 =
            leaves.iter().map(|leaf| u64::from(leaf.items.unwrap_or(shape.items_per_slot()) + 4 * CHUNK_CELLS)).sum();
        if shape == Shape::Cubes && count > MAX_CUBES.min(gpu::max_storage_bytes(device) / 8) {
            return Err(Error::Input(format!(
                "the cubes style is for small maps, and this view holds {count} cubes; use blocks, or a shorter view distance"
            )));
        }

        let batch = self.batch(shape);
        let culling = Culling {
            draws: leaves.len() as u32,
            items_per_slot: shape.items_per_slot(),
            items_per_instance: batch.items,
            indices_per_instance: batch.items * batch.quads_per_item * 6,
            ..frame.culling(view, &self.culler)
        };
        while self.lists.len() <= view.index {
            self.lists.push(List::new(device));
        }
        let list = &mut self.lists[view.index];
        let from = Candidates {
            shape,
            terrain,
            draws: &draws,
            headers: &slots.headers,
            items: &slots.items,
            samples: &slots.samples,
            count,
            occludes: true,
        };
        self.culler.record(device, encoder, culling, &from, list);
        if view.texel.is_none() && self.counting.is_none() {
            self.counting =
                Some((Readback::of(device, encoder, &list.totals, size_of::<Visible>() as u64), batch.quads_per_item));
        }

        let (visible, arguments) = (list.visible(), list.totals.clone());
        let buffers =
            [terrain, &draws, &list.items.buffer, &slots.samples, &slots.cells, &frame.pool.generator.constants];
        let [terrain, draws, list, samples, cells, field] = buffers.map(wgpu::Buffer::as_entire_buffer_binding);
        let (pipelines, bindings) = if shape == Shape::Patches {
            let bindings =
                smooth_terrain::bind_groups::BindGroupLayout1 { terrain, draws, list, visible, corners: cells, field };
            (&mut self.smooth, smooth_terrain::bind_groups::BindGroup1::from_bindings(device, bindings).inner().clone())
        } else {
            let bindings = blocks::bind_groups::BindGroupLayout1 { terrain, draws, list, visible, samples, cells };
            (&mut self.blocks, blocks::bind_groups::BindGroup1::from_bindings(device, bindings).inner().clone())
        };
        let work = Work::Indirect { indices: batch.indices, arguments };
        Ok(Call { pipeline: pipelines.get(device, view.look), bindings: Some(bindings), vertices: Vec::new(), work })
    }

    fn batch(&self, shape: Shape) -> Batch {
        let of_faces = |quads_per_item| Batch {
            indices: self.quad_indices.clone(),
            items: blocks::FACES_PER_INSTANCE / quads_per_item,
            quads_per_item,
        };
        match shape {
            Shape::Faces => of_faces(1),
            Shape::Columns | Shape::Cubes => of_faces(6),
            Shape::Patches => Batch {
                indices: self.patch_indices.clone(),
                items: smooth_terrain::PATCHES_PER_INSTANCE,
                quads_per_item: PATCH_CELLS.pow(2),
            },
        }
    }
}

impl TerrainFrame<'_> {
    /// The column that the camera is over. Chunks are placed by whole columns from it.
    fn eye_column(&self, eye: DVec3) -> DVec2 {
        (eye.xz() / self.pool.world.recipe().blocks.spacing).round()
    }

    fn draw(&self, eye: DVec3, key: ChunkKey, slot: u32) -> Draw {
        Draw {
            origin: (key.first_column().as_dvec2() - self.eye_column(eye)).as_vec2(),
            level: key.level,
            slot,
            skirts: [NO_SKIRT; 4].into(),
        }
    }

    fn water_level(&self) -> Option<f64> {
        let level = self.pool.world.water_level()?;
        Some(if self.pool.shape == Shape::Patches { level } else { level.round() - SHORE_LIP })
    }

    fn uniform(&self, eye: DVec3) -> Terrain {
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

    fn culling(&self, view: &View, culler: &Culler) -> Culling {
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
            let is_exact = level == 0 && world.field().range.get().is_some();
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
