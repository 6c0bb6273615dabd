//! Draws a tree of terrain chunks for one vantage: each kind of item is culled in compute and drawn by one
//! indirect instanced call.

use std::collections::HashMap;

use wgpu::BufferUsages;

use super::{
    Effects, GroundShading, TerrainFrame, Vantage,
    cull::{Batch, Candidates, Culler, Items, List},
    garden::Garden,
    looks::Looks,
    pipeline::{Call, Pipelines, Shader, Work},
    plants::{PlantPass, Planting},
    water::WaterPass,
};
use crate::{
    error::{Error, Result},
    flora::{block_faces, mip_chain},
    generate::{ChunkPool, Shape},
    gpu::{self, Readback, Recorder},
    shaders::{
        draw::{blocks, ribbons::Ribbon, smooth_terrain},
        shared::{
            chunk::{CHUNK_CELLS, PATCH_CELLS},
            plants::{CLUSTER_QUADS, LEAST_MESH_REACH, MESH_REACH_PER_DETAIL},
            props::{MAX_PROP_LEVEL, PROPS_PER_SLOT, SITE_BITS},
            terrain::{Draw, FACES_PER_INSTANCE, PATCHES_PER_INSTANCE, Terrain, Visible},
        },
    },
    stream::Leaf,
};

/// The most cubes that the cubes style lists.
const MAX_CUBES: u64 = 1 << 24;
/// Trees cast shadows into cascades whose texels are at most this many metres.
const PROP_SHADOW_TEXEL: f64 = 3.0;

/// A river that is narrower than this many pixels is too faint to draw.
const FAINTEST_RIVER: f64 = 0.04;

/// What a vantage draws of the terrain: surfaces, and what is laid over the finished picture.
#[derive(Default)]
pub(crate) struct TerrainCalls {
    pub surfaces: Vec<Call>,
    pub overlay: Option<Call>,
}

pub(crate) struct TerrainPass {
    culler: Culler,
    lists: HashMap<(usize, Items), List>,
    blocks: Pipelines,
    smooth: Pipelines,
    plants: PlantPass,
    looks: Option<Looks>,
    /// Low quality has none.
    garden: Option<Garden>,
    faces: Option<wgpu::TextureView>,
    water: WaterPass,
    quad_indices: wgpu::Buffer,
    patch_indices: wgpu::Buffer,
    /// All of a frame's vantages share it, since they share the camera's place.
    uniform: wgpu::Buffer,
    /// The camera's count of items on its way back, with the quads of each.
    counting: Option<(Readback, u32)>,
    spare_readback: Option<Readback>,
    /// The ground's quads that the camera drew in a recent frame.
    pub quads: u64,
    /// The chunks that it drew in the last.
    pub chunks: usize,
}

/// What the calls for one vantage are made with.
struct Context<'a, 'r> {
    recorder: &'a mut Recorder<'r>,
    frame: &'a TerrainFrame<'a>,
    vantage: &'a Vantage,
}

impl TerrainPass {
    pub fn new(device: &wgpu::Device) -> Self {
        let quad = |[a, b, c, d]: [u32; 4]| [a, b, c, a, c, d].map(|index| index as u16);
        let quads: Vec<_> =
            (0..FACES_PER_INSTANCE).map(|face| quad([0, 1, 2, 3].map(|corner| face * 4 + corner))).collect();
        let row = PATCH_CELLS + 1;
        let cells = (0..PATCHES_PER_INSTANCE * row * row)
            .filter(|corner| corner % row < PATCH_CELLS && corner / row % row < PATCH_CELLS);
        let patches: Vec<_> = cells.map(|corner| quad([corner, corner + row, corner + row + 1, corner + 1])).collect();
        Self {
            culler: Culler::new(device),
            lists: HashMap::new(),
            plants: PlantPass::new(device),
            looks: None,
            garden: None,
            faces: None,
            blocks: Pipelines::new(
                device,
                Shader::new("blocks", blocks::SOURCE, blocks::bind_groups::BindGroup1::get_bind_group_layout),
            ),
            smooth: Pipelines::new(
                device,
                Shader {
                    lit_vertex: "painted_vertex",
                    ..Shader::new(
                        "smooth",
                        smooth_terrain::SOURCE,
                        smooth_terrain::bind_groups::BindGroup1::get_bind_group_layout,
                    )
                },
            ),
            water: WaterPass::new(device),
            quad_indices: gpu::buffer_with(device, "quad indices", &quads, BufferUsages::INDEX),
            patch_indices: gpu::buffer_with(device, "patch indices", &patches, BufferUsages::INDEX),
            uniform: gpu::uniform::<Terrain>(device, "terrain"),
            counting: None,
            spare_readback: None,
            quads: 0,
            chunks: 0,
        }
    }

    /// Starts compiling what draws a pool's chunks in `all_effects`, the camera's first, and says whether it is all ready.
    pub fn compile(&mut self, pool: &ChunkPool, all_effects: &[Effects]) -> bool {
        let ground = if pool.room.shape == Shape::Patches { &mut self.smooth } else { &mut self.blocks };
        self.culler.compile(pool)
            & ground.start(all_effects)
            & self.plants.compile(pool, all_effects)
            & self.water.compile(pool, all_effects[0])
    }

    pub fn bytes(&self) -> u64 {
        self.culler.bytes() + self.lists.values().map(List::bytes).sum::<u64>()
    }

    /// Takes in the quad count of an earlier frame, if it has arrived.
    pub fn collect(&mut self) -> Result<()> {
        if let Some((readback, quads_per_item)) = self.counting.take_if(|(readback, _)| readback.has_arrived()) {
            self.quads = u64::from(readback.read(|visible: &[Visible]| visible[0].count)?) * u64::from(quads_per_item);
            self.spare_readback = Some(readback);
        }
        Ok(())
    }

    /// Brings all that a frame's vantages share up to date.
    pub fn begin_frame(&mut self, recorder: &mut Recorder, frame: &TerrainFrame, camera: &Vantage) {
        let world = frame.pool.world();
        let looks = Looks::fit(&mut self.looks, recorder, world.recipe());
        recorder.write(&self.uniform, &[frame.uniform(camera.frustum.eye, looks)]);
        if camera.effects.is_deferred() {
            Garden::fit(&mut self.garden, recorder, world, frame.pool.room.shape == Shape::Patches);
        }
        self.faces.get_or_insert_with(|| {
            let chains: Vec<_> = block_faces().iter().map(|face| mip_chain(face, false)).collect();
            recorder.color_array("blocks' faces", &chains.iter().map(Vec::as_slice).collect::<Vec<_>>())
        });
    }

    pub fn ground_shading(&self, pool: &ChunkPool) -> Option<GroundShading> {
        let Looks { paints, textures, .. } = self.looks.as_ref()?;
        let tiles = pool.slots.tiles.view.clone();
        Some(GroundShading { terrain: self.uniform.clone(), tiles, paints: paints.clone(), textures: textures.clone() })
    }

    /// Records the culling for `vantage`, and returns its draw calls.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        frame: &TerrainFrame,
        vantage: &Vantage,
    ) -> Result<TerrainCalls> {
        let pool = frame.pool;
        let reach = frame.settings.view_distance;
        let eye = vantage.frustum.eye;
        let context = &mut Context { recorder, frame, vantage };
        let frustum = frame.settings.culling.then_some(&vantage.frustum);
        let finest_level = ((vantage.grain() / pool.layout().spacing) as u32).max(1).ilog2();
        let leaves = frame.tree.leaves(eye, reach, frustum, finest_level, 0.0);
        let has_ground = !leaves.is_empty();
        if vantage.is_camera() {
            self.chunks = leaves.len();
            if !has_ground {
                self.quads = 0;
            }
        }
        let mut calls = Vec::new();
        if has_ground {
            calls.push(self.ground(context, &leaves)?);
        }
        if pool.room.props && vantage.grain() <= PROP_SHADOW_TEXEL {
            // Before the ground, which they hide much of.
            calls.splice(..0, self.props(context, has_ground));
        }
        if vantage.is_camera() && vantage.effects.is_deferred() && !vantage.effects.debug {
            let planting = planting(&self.uniform, &self.garden, &self.looks, &self.quad_indices);
            calls.splice(..0, self.plants.grass(context.recorder, frame, vantage, &leaves, &planting));
        }
        if let Some(level) = frame.water_level().filter(|_| vantage.is_camera()) {
            let flooded = frame.tree.flooded(level, reach, &vantage.frustum);
            let chunks: Vec<Draw> = flooded.map(|(key, slot)| frame.draw(eye, key, slot)).collect();
            if !chunks.is_empty() {
                calls.push(self.water.sea(
                    context.recorder,
                    vantage.effects,
                    &chunks,
                    &self.uniform,
                    &pool.slots.samples,
                ));
            }
        }
        let mut overlay = None;
        if vantage.is_camera() && pool.room.waters {
            calls.extend(Items::of_water(pool).iter().filter_map(|&kind| self.inland_water(context, &leaves, kind)));
            overlay = self.ribbons(context, &leaves);
        }
        Ok(TerrainCalls { surfaces: calls, overlay })
    }

    fn inland_water(&mut self, context: &mut Context, leaves: &[Leaf], kind: Items) -> Option<Call> {
        let pool = context.frame.pool;
        let items = |leaf: &Leaf| leaf.summary.map_or(pool.room.shape.water_items_per_slot(), |summary| summary.waters);
        let wet: Vec<Leaf> = leaves.iter().filter(|leaf| items(leaf) > 0).copied().collect();
        let count = wet.iter().map(|leaf| u64::from(items(leaf))).reduce(|a, b| a + b)?;
        let batch = self.batch(if pool.room.shape == Shape::Patches { Shape::Patches } else { Shape::Faces });
        self.cull(context, kind, &wet, &batch, count, true);
        let list = &self.lists[&(context.vantage.index(), kind)];
        Some(self.water.inland(context.recorder, context.vantage.effects, (kind, list, batch), &self.uniform, pool))
    }

    fn ribbons(&mut self, Context { recorder, frame, vantage }: &mut Context, leaves: &[Leaf]) -> Option<Call> {
        let eye = vantage.frustum.eye;
        let mut list = Vec::new();
        for (draw, leaf) in (0..).zip(leaves) {
            let pixel = leaf.bounds.offset_from(eye).length() * f64::from(vantage.frame.pixel_angle);
            let least = (pixel * FAINTEST_RIVER / 2.0 / frame.pool.layout().spacing) as f32;
            let shown =
                frame.pool.ribbons[leaf.slot as usize].iter().filter(|ribbon| ribbon.ends[1].half_width > least);
            list.extend(shown.map(|ribbon| Ribbon { draw, ..*ribbon }));
        }
        let chunks: Vec<Draw> = leaves.iter().map(|leaf| frame.leaf_draw(eye, leaf, false)).collect();
        (!list.is_empty()).then(|| self.water.ribbons(recorder, vantage.effects, &chunks, &list, &self.uniform))
    }

    /// Culls the items of `leaves`, of which there are at most `count`, into the vantage's list for `items`.
    fn cull(
        &mut self,
        context: &mut Context,
        items: Items,
        leaves: &[Leaf],
        batch: &Batch,
        count: u64,
        has_horizon: bool,
    ) {
        let Context { recorder, frame, vantage } = context;
        let has_skirts = items == Items::Ground && matches!(frame.pool.room.shape, Shape::Faces | Shape::Patches);
        let draws: Vec<Draw> =
            leaves.iter().map(|leaf| frame.leaf_draw(vantage.frustum.eye, leaf, has_skirts)).collect();
        let mut culling = frame.culling(vantage, &self.culler);
        if !has_horizon {
            culling.directions = 0;
        }
        let flora = self.garden.as_ref().map(|garden| &garden.flora);
        let from = Candidates { pool: frame.pool, items, terrain: &self.uniform, flora, draws: &draws, batch, count };
        let list = self.lists.entry((vantage.index(), items)).or_insert_with(|| List::new(&recorder.device));
        self.culler.record(recorder, culling, &from, list);
    }

    /// The meshes of the near plants and rocks, and the pictures of the others.
    fn props(&mut self, context: &mut Context, has_horizon: bool) -> Vec<Call> {
        let Context { frame, vantage, .. } = *context;
        let eye = vantage.frustum.eye;
        let stock = &self.garden.as_ref().expect("the frame has begun").stock;
        let frustum = frame.settings.culling.then_some(&vantage.frustum);
        let mut wooded = frame.tree.leaves(eye, frame.settings.view_distance, frustum, 0, stock.reach);
        wooded.retain(|leaf| leaf.key.level <= MAX_PROP_LEVEL);
        let mesh_reach = (frame.detail_distance * f64::from(MESH_REACH_PER_DETAIL)).max(LEAST_MESH_REACH.into());
        let has_meshes = frame.culling(vantage, &self.culler).has_meshes != 0;
        let near: Vec<Leaf> = wooded
            .iter()
            .filter(|leaf| has_meshes && leaf.bounds.offset_from(eye).length() < mesh_reach + 1.0)
            .copied()
            .collect();
        let lists = [(Items::Meshes, near, CLUSTER_QUADS, stock.most_clusters), (Items::Pictures, wooded, 1, 1)];
        let mut calls = Vec::new();
        for (items, leaves, quads_per_item, entries) in lists.into_iter().filter(|list| !list.1.is_empty()) {
            let batch = Batch {
                indices: self.quad_indices.clone(),
                items: FACES_PER_INSTANCE / quads_per_item,
                quads_per_item,
            };
            let sites = |leaf: &Leaf| u64::from(PROPS_PER_SLOT >> (2 * SITE_BITS.saturating_sub(leaf.key.level)));
            self.cull(
                context,
                items,
                &leaves,
                &batch,
                leaves.iter().map(sites).sum::<u64>() * u64::from(entries),
                has_horizon,
            );
            let planting = planting(&self.uniform, &self.garden, &self.looks, &self.quad_indices);
            let list = &self.lists[&(vantage.index(), items)];
            calls.push(self.plants.props(context.recorder, vantage.effects, (items, list), frame.pool, &planting));
        }
        calls
    }

    fn ground(&mut self, context: &mut Context, leaves: &[Leaf]) -> Result<Call> {
        let vantage = context.vantage;
        let pool = context.frame.pool;
        let with_skirts = |leaf: &Leaf| {
            u64::from(leaf.summary.map_or(pool.room.shape.items_per_slot(), |summary| summary.items) + 4 * CHUNK_CELLS)
        };
        let count: u64 = leaves.iter().map(with_skirts).sum();
        if pool.room.shape == Shape::Cubes
            && count > MAX_CUBES.min(gpu::max_storage_bytes(&context.recorder.device) / 8)
        {
            return Err(Error::Input(format!(
                "the cubes style is for small maps, and this view holds {count} cubes; use blocks, or a shorter view distance"
            )));
        }
        let batch = self.batch(pool.room.shape);
        self.cull(context, Items::Ground, leaves, &batch, count, true);
        let recorder = &mut *context.recorder;
        let list = &self.lists[&(vantage.index(), Items::Ground)];
        if vantage.is_camera() && self.counting.is_none() {
            let spare = self.spare_readback.take();
            let readback = spare.unwrap_or_else(|| Readback::new(&recorder.device, size_of::<Visible>() as u64));
            self.counting = Some((readback.copy(recorder.encoder, &list.totals), batch.quads_per_item));
        }

        let is_smooth = pool.room.shape == Shape::Patches;
        let visible = list.visible();
        let slots = &pool.slots;
        let (Looks { palette, paints, textures, .. }, faces) =
            self.looks.as_ref().zip(self.faces.as_ref()).expect("the frame has begun");
        let buffers = [
            &list.totals,
            &self.uniform,
            &list.draws.buffer,
            &list.items.buffer,
            &slots.samples,
            &slots.cells,
            palette,
        ];
        // Each shape has slots of its own, so one's bind group is never taken for another's.
        let bindings =
            recorder.bind("ground", buffers, |device, [_, terrain, draws, list, samples, cells, palette]| {
                if is_smooth {
                    use smooth_terrain::bind_groups::{BindGroup1, BindGroupLayout1};
                    let layout = BindGroupLayout1 {
                        terrain,
                        draws,
                        list,
                        visible,
                        corners: cells,
                        tiles: &slots.tiles.view,
                        paints,
                        textures,
                    };
                    BindGroup1::from_bindings(device, layout).inner().clone()
                } else {
                    use blocks::bind_groups::{BindGroup1, BindGroupLayout1};
                    let layout =
                        BindGroupLayout1 { terrain, draws, list, visible, samples, cells, faces, palette, textures };
                    BindGroup1::from_bindings(device, layout).inner().clone()
                }
            });
        let pipelines = if is_smooth { &mut self.smooth } else { &mut self.blocks };
        let work = Work::Indirect { indices: batch.indices, arguments: list.totals.clone() };
        Ok(Call { pipeline: pipelines.get(vantage.effects), bindings: Some(bindings), work })
    }

    fn batch(&self, shape: Shape) -> Batch {
        let of_faces = |quads_per_item| Batch {
            indices: self.quad_indices.clone(),
            items: FACES_PER_INSTANCE / quads_per_item,
            quads_per_item,
        };
        match shape {
            Shape::Faces => of_faces(1),
            Shape::Columns | Shape::Cubes => of_faces(6),
            Shape::Patches => Batch {
                indices: self.patch_indices.clone(),
                items: PATCHES_PER_INSTANCE,
                quads_per_item: PATCH_CELLS.pow(2),
            },
        }
    }
}

fn planting<'a>(
    terrain: &'a wgpu::Buffer,
    garden: &'a Option<Garden>,
    looks: &'a Option<Looks>,
    quad_indices: &'a wgpu::Buffer,
) -> Planting<'a> {
    let (garden, looks) = garden.as_ref().zip(looks.as_ref()).expect("the frame has begun");
    Planting { terrain, garden, looks, quad_indices }
}
