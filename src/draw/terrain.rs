//! Draws a cut of terrain chunks for one view: each kind of item is culled in compute and drawn by one
//! indirect instanced call.

use std::collections::HashMap;

use wgpu::BufferUsages;

use super::{
    Look, TerrainFrame, View,
    cull::{Batch, Candidates, Culler, List},
    pipeline::{Call, Pipelines, Shader, Work},
    props::PropPass,
    water::WaterPass,
};
use crate::{
    error::{Error, Result},
    generate::{ChunkPool, Shape},
    gpu::{self, Readback},
    shaders::{
        draw::{blocks, smooth_terrain},
        shared::{
            chunk::{CHUNK_CELLS, PATCH_CELLS},
            props::{MAX_PROP_LEVEL, PROP_REACH, PROPS_PER_SLOT},
            terrain::{Draw, Visible},
        },
    },
    stream::Leaf,
};

/// The most cubes that `--style cubes` lists.
const MAX_CUBES: u64 = 1 << 24;
/// Where a metre spans fewer pixels than this, trees get the simple model.
const NEAR_PROP_PIXELS: f64 = 2.5;
/// Trees cast shadows into cascades whose texels are at most this many metres.
const PROP_SHADOW_TEXEL: f64 = 3.0;

/// Which of a view's lists.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Ground,
    Props { far: bool },
}

pub(crate) struct TerrainPass {
    culler: Culler,
    lists: HashMap<(usize, Part), List>,
    blocks: Pipelines,
    smooth: Pipelines,
    props: PropPass,
    water: WaterPass,
    quad_indices: wgpu::Buffer,
    patch_indices: wgpu::Buffer,
    counting: Option<(Readback, u32)>,
    /// The ground's quads that the camera drew in a recent frame.
    pub quads: u64,
    /// The chunks that it drew in the last.
    pub chunks: usize,
}

/// What the calls for one view are made with.
struct Context<'a> {
    device: &'a wgpu::Device,
    encoder: &'a mut wgpu::CommandEncoder,
    frame: &'a TerrainFrame<'a>,
    view: &'a View,
    terrain: wgpu::Buffer,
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
            lists: HashMap::new(),
            props: PropPass::new(device),
            blocks: Pipelines::new(device, Shader::new("blocks", blocks::SOURCE, blocks::create_pipeline_layout)),
            smooth: Pipelines::new(
                device,
                Shader::new("smooth", smooth_terrain::SOURCE, smooth_terrain::create_pipeline_layout),
            ),
            water: WaterPass::new(device),
            quad_indices: gpu::buffer_with(device, "quad indices", &quads, BufferUsages::INDEX),
            patch_indices: gpu::buffer_with(device, "patch indices", &patches, BufferUsages::INDEX),
            counting: None,
            quads: 0,
            chunks: 0,
        }
    }

    /// Starts compiling what draws a pool's chunks in `looks`, the camera's first, and says whether it is all ready.
    pub fn compile(&mut self, pool: &ChunkPool, looks: &[Look]) -> bool {
        let ground = if pool.shape == Shape::Patches { &mut self.smooth } else { &mut self.blocks };
        self.culler.compile(pool)
            & ground.start(looks)
            & (!pool.props || self.props.pipelines.start(looks))
            & (pool.world.water_level().is_none() || self.water.compile(looks[0]))
    }

    pub fn bytes(&self) -> u64 {
        self.culler.bytes() + self.lists.values().map(List::bytes).sum::<u64>()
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
        let (pool, settings, eye) = (frame.pool, frame.settings, view.frustum.eye);
        let terrain = gpu::buffer_with(device, "terrain", &[frame.uniform(eye)], BufferUsages::UNIFORM);
        let context = &mut Context { device, encoder, frame, view, terrain };
        let frustum = settings.culling.then_some(&view.frustum);
        let finest_level = view.texel.map_or(0, |texel| ((texel / pool.grid().spacing) as u32).max(1).ilog2());
        let leaves = frame.cut.leaves(eye, settings.view_distance, frustum, finest_level, 0.0);
        if view.texel.is_none() {
            self.chunks = leaves.len();
            self.quads *= u64::from(!leaves.is_empty());
        }
        let mut calls = Vec::new();
        if !leaves.is_empty() {
            calls.push(self.ground(context, &leaves)?);
        }
        if pool.props && view.texel.is_none_or(|texel| texel <= PROP_SHADOW_TEXEL) {
            let mut wooded = frame.cut.leaves(eye, settings.view_distance, frustum, 0, PROP_REACH.into());
            wooded.retain(|leaf| leaf.key.level <= MAX_PROP_LEVEL);
            let metres_per_pixel = |leaf: &Leaf| {
                view.texel.unwrap_or(leaf.bounds.offset_from(eye).length() * f64::from(view.frame.pixel_angle))
            };
            let (near, far): (Vec<Leaf>, _) =
                wooded.into_iter().partition(|leaf| metres_per_pixel(leaf) * NEAR_PROP_PIXELS < 1.0);
            for (far, leaves_of_part) in
                [(true, far), (false, near)].into_iter().filter(|(_, leaves)| !leaves.is_empty())
            {
                // Before the ground, which they hide much of.
                calls.insert(0, self.scattered(context, &leaves_of_part, far, !leaves.is_empty()));
            }
        }
        if let Some(level) = frame.water_level().filter(|_| view.texel.is_none()) {
            let flooded = frame.cut.flooded(level, settings.view_distance, &view.frustum);
            let chunks: Vec<Draw> = flooded.map(|(key, slot)| frame.draw(eye, key, slot, [None; 4])).collect();
            calls.extend(
                (!chunks.is_empty())
                    .then(|| self.water.prepare(device, view.look, &chunks, &context.terrain, &pool.slots.samples)),
            );
        }
        Ok(calls)
    }

    /// Culls the items of `leaves` into the view's list for `part`, and returns the table of those chunks.
    fn cull(
        &mut self,
        context: &mut Context,
        part: Part,
        leaves: &[Leaf],
        batch: &Batch,
        count: u64,
        has_horizon: bool,
    ) -> wgpu::Buffer {
        let Context { device, encoder, frame, view, terrain } = context;
        let has_skirts = part == Part::Ground && matches!(frame.pool.shape, Shape::Faces | Shape::Patches);
        let draw = |leaf: &Leaf| {
            frame.draw(view.frustum.eye, leaf.key, leaf.slot, leaf.skirts.map(|foot| foot.filter(|_| has_skirts)))
        };
        let draws = gpu::buffer_with(
            device,
            "drawn chunks",
            &leaves.iter().map(draw).collect::<Vec<_>>(),
            BufferUsages::STORAGE,
        );
        let mut culling = frame.culling(view, &self.culler);
        culling.draws = leaves.len() as u32;
        culling.directions *= u32::from(has_horizon);
        let from = Candidates { pool: frame.pool, props: part != Part::Ground, terrain, draws: &draws, batch, count };
        self.culler.record(
            device,
            encoder,
            culling,
            &from,
            self.lists.entry((view.index, part)).or_insert_with(|| List::new(device)),
        );
        draws
    }

    fn scattered(&mut self, context: &mut Context, leaves: &[Leaf], far: bool, has_horizon: bool) -> Call {
        let (part, batch) = (Part::Props { far }, self.props.batch(context.view.look.shape, far));
        let draws =
            self.cull(context, part, leaves, &batch, leaves.len() as u64 * u64::from(PROPS_PER_SLOT), has_horizon);
        self.props.call(
            context.device,
            context.view.look,
            far,
            &context.terrain,
            &draws,
            &self.lists[&(context.view.index, part)],
        )
    }

    fn ground(&mut self, context: &mut Context, leaves: &[Leaf]) -> Result<Call> {
        let (device, view, pool) = (context.device, context.view, context.frame.pool);
        let count: u64 = leaves
            .iter()
            .map(|leaf| u64::from(leaf.items.unwrap_or(pool.shape.items_per_slot()) + 4 * CHUNK_CELLS))
            .sum();
        if pool.shape == Shape::Cubes && count > MAX_CUBES.min(gpu::max_storage_bytes(device) / 8) {
            return Err(Error::Input(format!(
                "the cubes style is for small maps, and this view holds {count} cubes; use blocks, or a shorter view distance"
            )));
        }
        let batch = self.batch(pool.shape);
        let draws = self.cull(context, Part::Ground, leaves, &batch, count, true);
        let list = &self.lists[&(view.index, Part::Ground)];
        if view.texel.is_none() && self.counting.is_none() {
            self.counting = Some((
                Readback::of(device, context.encoder, &list.totals, size_of::<Visible>() as u64),
                batch.quads_per_item,
            ));
        }

        let (visible, arguments) = (list.visible(), list.totals.clone());
        let buffers = [
            &context.terrain,
            &draws,
            &list.items.buffer,
            &pool.slots.samples,
            &pool.slots.cells,
            &pool.generator.constants,
        ];
        let [terrain, draws, list, samples, cells, field] = buffers.map(wgpu::Buffer::as_entire_buffer_binding);
        let (pipelines, bindings) = if pool.shape == Shape::Patches {
            let bindings =
                smooth_terrain::bind_groups::BindGroupLayout1 { terrain, draws, list, visible, corners: cells, field };
            (&mut self.smooth, smooth_terrain::bind_groups::BindGroup1::from_bindings(device, bindings).inner().clone())
        } else {
            let bindings = blocks::bind_groups::BindGroupLayout1 { terrain, draws, list, visible, samples, cells };
            (&mut self.blocks, blocks::bind_groups::BindGroup1::from_bindings(device, bindings).inner().clone())
        };
        let work = Work::Indirect { indices: batch.indices, arguments };
        Ok(Call { pipeline: pipelines.get(view.look), bindings: Some(bindings), work })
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
