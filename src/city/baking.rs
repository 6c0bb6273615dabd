//! The city as a scene: its roads baked into one mesh, each building into its own, and its trees as instances.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock, Mutex, PoisonError},
};

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{
    Building, City,
    cell::Town,
    materials::{self, Plain},
    prefabs::{Glazing, Prefab, bays_of},
    scene::{Instances, Refinement},
};
use crate::{
    meshes::{Instance, Material, Mesh, PlacedMesh, Prototype, Scene, Surface, Vertex},
    shaders::{
        draw::{city_bent::Bent, city_rigid::Rigid},
        shared::city::{
            ASPHALT, FACADE, GLASS, LAMP, LANES, LAWN, LEAVES, PAVING, PrefabVertex, ROAD_HALF, STOREY, TINTED,
        },
    },
    stages::{Detail, MeshArea},
};

/// Portals and eaves hang this far over their lots, in metres.
const OVERHANG: f64 = 5.0;

/// The triangles of a prefab that have one of the shaders' materials.
struct Patch {
    material: u32,
    vertices: Vec<PrefabVertex>,
    indices: Vec<u32>,
}

static PATCHES: LazyLock<BTreeMap<Prefab, Vec<Patch>>> = LazyLock::new(|| {
    let prefabs = Prefab::all().filter(|prefab| !matches!(prefab, Prefab::Frames(..)));
    prefabs.map(|prefab| (prefab, patches_of(prefab))).collect()
});

fn patches_of(prefab: Prefab) -> Vec<Patch> {
    let mesh = prefab.mesh();
    let mut patches = BTreeMap::new();
    let mut places = Vec::new();
    for vertex in mesh.vertices {
        let material = vertex.surface >> 24;
        let patch = patches.entry(material).or_insert(Patch { material, vertices: Vec::new(), indices: Vec::new() });
        places.push((material, patch.vertices.len() as u32));
        patch.vertices.push(vertex);
    }
    for (material, index) in mesh.indices.into_iter().map(|index| places[usize::from(index)]) {
        patches.entry(material).and_modify(|patch| patch.indices.push(index));
    }
    patches.into_values().collect()
}

impl Patch {
    /// `put` gives each vertex its place and its UV.
    fn surface(&self, tint: u32, put: impl Fn(&PrefabVertex) -> (Vertex, Vec2)) -> Surface {
        let tint = if matches!(self.material, TINTED | FACADE | LEAVES) { tint.to_le_bytes() } else { [255; 4] };
        let color = |vertex: &PrefabVertex| {
            let own = vertex.surface.to_le_bytes();
            let [red, green, blue] = [0, 1, 2].map(|part| (u16::from(own[part]) * u16::from(tint[part]) / 255) as u8);
            [red, green, blue, 255]
        };
        let (vertices, uvs) = self.vertices.iter().map(put).unzip();
        let colors = self.vertices.iter().filter(|_| self.material != LANES).map(color).collect();
        Surface { vertices, uvs, colors, indices: self.indices.clone() }
    }

    fn plain(&self, prefab: Prefab) -> &'static Arc<Material> {
        let plain = match (self.material, prefab) {
            (GLASS, _) => Plain::Glass,
            (LAMP, _) => Plain::Lamp,
            (LEAVES, _) => Plain::Leaves,
            (ASPHALT, _) => Plain::Asphalt,
            (PAVING, _) => Plain::Paving,
            (LAWN, _) => Plain::Lawn,
            (TINTED, Prefab::Gable) | (_, Prefab::Storeys) => Plain::Roof,
            (_, Prefab::Block | Prefab::Portal) => Plain::Stone,
            _ if prefab < Prefab::Street => Plain::Trim,
            _ => Plain::Concrete,
        };
        plain.material()
    }
}

/// In metres, over a floor or along a wall.
fn planar_uv(place: Vec3, normal: Vec3) -> Vec2 {
    if normal.y.abs() > 0.5 { place.xz() } else { Vec2::new(place.xz().perp_dot(normal.xz()), -place.y) }
}

type Surfaces<'a> = Vec<(&'a Arc<Material>, Surface)>;

fn rigid_surfaces(prefab: Prefab, rigid: &Rigid, origin: DVec3) -> Surfaces<'static> {
    let surface = |patch: &Patch| {
        let is_wall = patch.material == FACADE;
        let put = |vertex: &PrefabVertex| {
            let (position, normal) = Instances::place_rigid(rigid, vertex.place, vertex.normal);
            let local = vertex.place * rigid.size;
            let uv = if is_wall {
                let bays = bays_of(if vertex.normal.x.abs() > 0.5 { rigid.size.z } else { rigid.size.x });
                Vec2::new((vertex.pattern.x + 1.0) / 2.0 * f32::from(bays), -local.y / STOREY)
            } else {
                planar_uv(local, vertex.normal)
            };
            (Vertex { position: (position - origin).as_vec3(), normal }, uv)
        };
        let glazing = Glazing::ALL.into_iter().find(|glazing| rigid.shape.to_le_bytes()[..2] == glazing.shares());
        (glazing.filter(|_| is_wall).map_or(patch.plain(prefab), materials::wall), patch.surface(rigid.tint, put))
    };
    PATCHES[&prefab].iter().map(surface).collect()
}

/// There are two shapes, in a few colours.
fn tree(prefab: Prefab, rigid: &Rigid, origin: DVec3) -> Instance {
    static TREES: Mutex<BTreeMap<(Prefab, u32), Arc<Prototype>>> = Mutex::new(BTreeMap::new());
    let new = || {
        let upright = Rigid { anchor: IVec2::ZERO, axis: Vec2::X, offset: Vec3::ZERO, size: Vec3::ONE, ..*rigid };
        let surfaces = rigid_surfaces(prefab, &upright, DVec3::ZERO);
        let name = format!("town_{prefab:?}_{:06x}", rigid.tint.swap_bytes() >> 8).to_lowercase();
        Prototype::new(name, Mesh::of(surfaces.into_iter().map(|(material, surface)| (material.clone(), surface))))
    };
    let mut trees = TREES.lock().unwrap_or_else(PoisonError::into_inner);
    let prototype = trees.entry((prefab, rigid.tint)).or_insert_with(new).clone();
    let position = (Instances::place_rigid(rigid, Vec3::ZERO, Vec3::Y).0 - origin).as_vec3();
    Instance { prototype, position, facing: rigid.axis, scale: rigid.size }
}

struct Baker<'a> {
    city: &'a City,
    origin: DVec3,
    /// The corners of all that may be covered, from the origin.
    edges: [Vec2; 2],
    is_solid: bool,
    scene: Scene,
}

impl City {
    pub(super) fn bake(&self, area: &MeshArea) -> Scene {
        let origin = DVec3::new(area.origin.x, 0.0, area.origin.y);
        let edges = area.whole.map(|corner| (corner - area.origin).as_vec2());
        let mut baker =
            Baker { city: self, origin, edges, is_solid: area.detail == Detail::Solid, scene: Scene::default() };
        let refinement = if area.detail == Detail::Far { Refinement::Far } else { Refinement::Middle };
        let Instances { rigid, bent, buildings, .. } = self.instances(self.lots_of(area), refinement);
        bent.iter().for_each(|(prefab, lot)| baker.add_bent(*prefab, lot));
        let mut done = 0;
        for (building, parts) in buildings.into_iter().filter(|_| area.detail != Detail::Solid) {
            rigid[done..parts.start].iter().for_each(|(prefab, rigid)| baker.add_rigid(*prefab, rigid));
            done = parts.end;
            baker.add_building(&building, &rigid[parts]);
        }
        rigid[done..].iter().for_each(|(prefab, rigid)| baker.add_rigid(*prefab, rigid));
        baker.scene
    }

    fn lots_of(&self, area: &MeshArea) -> impl Iterator<Item = IVec2> {
        let MeshArea { whole: [first, end], part: [part_first, part_end], .. } = *area;
        let margin = self.bend_reach() + 2.0 * self.cell_size();
        let [low, high] =
            [part_first - margin, part_end + margin].map(|corner| (corner / self.cell_size()).floor().as_ivec2());
        let is_ours = move |&place: &IVec2| {
            let middle = self.to_world(self.centre(place));
            let nearest = middle.min(end - 1e-3).max(first);
            let reach = self.half_lot(place).max_element() * self.bend_stretch() + OVERHANG;
            (middle - nearest).abs().max_element() <= reach
                && nearest.cmpge(part_first).all()
                && nearest.cmplt(part_end).all()
        };
        (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z))).filter(is_ours)
    }
}

impl Baker<'_> {
    fn add_bent(&mut self, prefab: Prefab, lot: &Bent) {
        let city = self.city;
        let origin = self.origin;
        let surface = |patch: &Patch| {
            let has_lanes = patch.material == LANES;
            let put = |vertex: &PrefabVertex| {
                let (position, normal) = Instances::place_bent(lot, vertex.place, vertex.normal);
                let position = (position - origin).as_vec3();
                let on_lot = (vertex.pattern / Vec2::new(ROAD_HALF, 1.0) + 1.0) / 2.0;
                (Vertex { position, normal }, if has_lanes { on_lot } else { planar_uv(position, normal) })
            };
            (if has_lanes { city.lanes.of(lot) } else { patch.plain(prefab) }, patch.surface(0, put))
        };
        self.add_cut(PATCHES[&prefab].iter().map(surface).collect(), matches!(prefab, Prefab::Plaza | Prefab::Lawn));
    }

    fn add_cut(&mut self, surfaces: Surfaces, is_ground: bool) {
        let mesh = if is_ground { &mut self.scene.ground } else { &mut self.scene.roads };
        for (material, surface) in surfaces {
            let surface = if surface.is_within(self.edges) { surface } else { surface.clipped(self.edges) };
            mesh.add(material, &surface, Vec3::ZERO);
        }
    }

    fn add_rigid(&mut self, prefab: Prefab, rigid: &Rigid) {
        let surfaces = || rigid_surfaces(prefab, rigid, self.origin);
        match prefab {
            Prefab::Block | Prefab::Portal | Prefab::Storeys | Prefab::Gable => self.add_cut(surfaces(), false),
            _ if self.is_solid => {}
            Prefab::Tree | Prefab::FarTree => {
                self.scene
                    .plants
                    .extend(Some(tree(prefab, rigid, self.origin)).filter(|tree| tree.is_within(self.edges)));
            }
            _ => {
                let surfaces = surfaces();
                if surfaces.iter().all(|(_, surface)| surface.is_within(self.edges)) {
                    self.add_cut(surfaces, false);
                }
            }
        }
    }

    fn add_building(&mut self, building: &Building, parts: &[(Prefab, Rigid)]) {
        let foot = DVec3::new(building.centre.x, building.floor, building.centre.y);
        let position = (foot - self.origin).as_vec3();
        let mut mesh = Mesh::default();
        for (material, surface) in parts.iter().flat_map(|(prefab, rigid)| rigid_surfaces(*prefab, rigid, foot)) {
            if !surface.is_within(self.edges.map(|corner| corner - position.xz())) {
                return;
            }
            mesh.add(material, &surface, Vec3::ZERO);
        }
        let kind = match building.town {
            Town::Towers => "tower",
            Town::MidRises => "midrise",
            _ => "house",
        };
        let DVec2 { x, y: z } = building.centre.round() + 0.0;
        self.scene.buildings.push(PlacedMesh { name: format!("{kind}_{x}_{z}"), position, mesh });
    }
}
