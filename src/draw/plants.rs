//! The calls that draw plants, rocks and grass.

use glam::{DVec3, UVec2, Vec3Swizzles};

use super::{
    Effects, TerrainFrame, Vantage,
    cull::{Items, List},
    garden::Garden,
    looks::Looks,
    pipeline::{Call, Pipelines, Role, Shader, Work},
};
use crate::{
    flora::SharedSkin,
    generate::{ChunkPool, Shape},
    gpu::{Recorder, Scratch},
    recipe::mix,
    shaders::{
        draw::{
            grass::{self, Lawn},
            plant_meshes, plant_pictures,
        },
        shared::chunk::{PATCH_CELLS, PATCHES, PATCHES_ACROSS},
    },
    space::Bounds,
    stream::Leaf,
};

/// Grass reaches this share of the distance at which a metre is fine enough, between these many metres.
const GRASS_REACH: (f64, [f64; 2]) = (0.22, [22.0, 56.0]);

pub(super) struct PlantPass {
    meshes: Pipelines,
    pictures: Pipelines,
    grass: Pipelines,
    lawns: Scratch,
}

/// What a frame's plants are drawn with.
pub(super) struct Planting<'a> {
    pub terrain: &'a wgpu::Buffer,
    pub garden: &'a Garden,
    pub looks: &'a Looks,
    pub quad_indices: &'a wgpu::Buffer,
}

impl PlantPass {
    pub fn new(device: &wgpu::Device) -> Self {
        // All are seen from both sides.
        let pipelines =
            |shader| Pipelines::new(device, Shader { role: Role::CutOut, primitive: Default::default(), ..shader });
        Self {
            meshes: pipelines(Shader::new(
                "plant meshes",
                plant_meshes::SOURCE,
                plant_meshes::bind_groups::BindGroup1::get_bind_group_layout,
            )),
            pictures: pipelines(Shader::new(
                "plant pictures",
                plant_pictures::SOURCE,
                plant_pictures::bind_groups::BindGroup1::get_bind_group_layout,
            )),
            grass: pipelines(Shader::new(
                "grass",
                grass::SOURCE,
                grass::bind_groups::BindGroup1::get_bind_group_layout,
            )),
            lawns: Scratch::new(device, "plants: lawns"),
        }
    }

    /// The camera's effects come first.
    pub fn compile(&mut self, pool: &ChunkPool, all_effects: &[Effects]) -> bool {
        let has_props = !pool.room.props || self.meshes.start(all_effects) & self.pictures.start(all_effects);
        has_props & (!all_effects[0].is_deferred() || self.grass.start(&all_effects[..1]))
    }

    pub fn props(
        &mut self,
        recorder: &mut Recorder,
        effects: Effects,
        (items, list): (Items, &List),
        pool: &ChunkPool,
        planting: &Planting,
    ) -> Call {
        let stock = &planting.garden.stock;
        let visible = list.visible();
        let buffers = [
            &list.totals,
            planting.terrain,
            &list.draws.buffer,
            &list.items.buffer,
            &pool.slots.props,
            &planting.garden.flora,
            &stock.corners,
        ];
        let bindings =
            recorder.bind("props", buffers, |device, [_, terrain, draws, list, props, flora, model_corners]| {
                if items == Items::Meshes {
                    use plant_meshes::bind_groups::{BindGroup1, BindGroupLayout1};
                    let layout = BindGroupLayout1 {
                        terrain,
                        draws,
                        list,
                        visible,
                        props,
                        flora,
                        model_corners,
                        skins: &stock.skins,
                    };
                    BindGroup1::from_bindings(device, layout).inner().clone()
                } else {
                    use plant_pictures::bind_groups::{BindGroup1, BindGroupLayout1};
                    let layout =
                        BindGroupLayout1 { terrain, draws, list, visible, props, flora, skins: &stock.portraits };
                    BindGroup1::from_bindings(device, layout).inner().clone()
                }
            });
        let pipelines = if items == Items::Meshes { &mut self.meshes } else { &mut self.pictures };
        let work = Work::Indirect { indices: planting.quad_indices.clone(), arguments: list.totals.clone() };
        Call { pipeline: pipelines.get(effects), bindings: Some(bindings), work }
    }

    /// None if no ground is near enough.
    pub fn grass(
        &mut self,
        recorder: &mut Recorder,
        frame: &TerrainFrame,
        vantage: &Vantage,
        leaves: &[Leaf],
        planting: &Planting,
    ) -> Option<Call> {
        let lawns = lawns(frame, vantage, leaves);
        if lawns.is_empty() {
            return None;
        }
        let slots = &frame.pool.slots;
        let Looks { palette, paints, .. } = planting.looks;
        let tuft_skins = &planting.garden.stock.skins;
        let tiles = &slots.tiles.view;
        let buffers = [planting.terrain, self.lawns.write(recorder, &lawns), &slots.samples, &slots.cells, palette];
        let bindings = recorder.bind_with_views(
            "grass",
            buffers,
            &[tuft_skins, tiles],
            |device, [terrain, lawns, samples, cells, palette]| {
                let layout = grass::bind_groups::BindGroupLayout1 {
                    terrain,
                    lawns,
                    samples,
                    cells,
                    palette,
                    paints,
                    tiles,
                    tuft_skins,
                };
                grass::bind_groups::BindGroup1::from_bindings(device, layout).inner().clone()
            },
        );
        let work = Work::Indexed { indices: planting.quad_indices.clone(), instances: lawns.len() as u32 };
        Some(Call { pipeline: self.grass.get(vantage.effects), bindings: Some(bindings), work })
    }
}

/// The patches that may show grass, the nearest first.
fn lawns(frame: &TerrainFrame, vantage: &Vantage, leaves: &[Leaf]) -> Vec<Lawn> {
    let eye = vantage.frustum.eye;
    let (share, [least, most]) = GRASS_REACH;
    let spacing = frame.pool.layout().spacing;
    let reach = (frame.detail_distance * share).clamp(least, most) * spacing.min(1.0);
    let skin = if frame.pool.room.shape == Shape::Patches { SharedSkin::Tuft } else { SharedSkin::BlockTuft } as u32;
    let mut lawns = Vec::new();
    for leaf in leaves.iter().filter(|leaf| leaf.key.level == 0 && leaf.bounds.offset_from(eye).length() < reach) {
        for cell in (0..PATCHES).map(|patch| UVec2::new(patch % PATCHES_ACROSS, patch / PATCHES_ACROSS) * PATCH_CELLS) {
            let column = leaf.key.first_column() + cell.as_i64vec2();
            let [min, max] = [(0, leaf.bounds.min.y), (PATCH_CELLS, leaf.bounds.max.y)]
                .map(|(cells, y)| ((column + i64::from(cells)).as_dvec2() * spacing).extend(y).xzy());
            // A tuft may lean out of its patch.
            let bounds = Bounds { min: min - DVec3::splat(1.5), max: max + DVec3::splat(1.5) };
            let distance = bounds.offset_from(eye).length();
            if distance < reach && vantage.frustum.may_meet(&bounds) {
                let dice = mix(mix(column.x as u64) ^ column.y as u64) as u32;
                let origin = frame.draw(eye, leaf.key, leaf.slot).origin;
                lawns.push((distance, Lawn { origin, cell, slot: leaf.slot, dice, reach: reach as f32, skin }));
            }
        }
    }
    lawns.sort_by(|a, b| a.0.total_cmp(&b.0));
    lawns.into_iter().map(|(_, lawn)| lawn).collect()
}
