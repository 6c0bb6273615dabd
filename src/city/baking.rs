//! The city as a mesh: every instance baked in, with a material for each colour.

use std::{collections::BTreeMap, io};

use glam::{DVec3, IVec2, Vec3};

use super::{
    City,
    mesh::Mesh,
    prefabs::Prefab,
    scene::{Instances, Refinement},
};
use crate::{
    formats::glb::{Material, Piece, Vertex},
    recipe::Color,
    shaders::shared::city::{ASPHALT, FACADE, GLASS, LAMP, LANES, LAWN, LEAVES, PAVING, TINTED},
    stages::MeshArea,
};

const LOTS_AT_ONCE: usize = 64;

#[derive(Default)]
struct Baker {
    prefabs: BTreeMap<Prefab, Mesh>,
    /// By the material's name and colour.
    pieces: BTreeMap<(&'static str, [u8; 3]), Piece>,
}

impl City {
    /// Hands `take` the triangles of an area's lots.
    pub(super) fn bake(
        &self,
        area: &MeshArea,
        take: &mut dyn FnMut(&Material, Piece) -> io::Result<()>,
    ) -> io::Result<()> {
        let MeshArea { whole: [first, end], tile: [tile_first, tile_end], origin } = *area;
        let margin = self.bend_reach() + 2.0 * self.cell_size();
        let [low, high] =
            [tile_first - margin, tile_end + margin].map(|corner| (corner / self.cell_size()).floor().as_ivec2());
        let is_ours = |place: &IVec2| {
            let nearest = self.to_world((place.as_dvec2() + 0.5) * self.cell_size()).min(end - 1e-3).max(first);
            self.lot_at(nearest) == *place && nearest.cmpge(tile_first).all() && nearest.cmplt(tile_end).all()
        };
        let places = (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z)));

        let mut baker = Baker::default();
        for lots in places.filter(is_ours).collect::<Vec<_>>().chunks(LOTS_AT_ONCE) {
            let instances = self.instances(lots.iter().copied(), Refinement::Exported);
            for (prefab, rigid) in &instances.rigid {
                baker.add(*prefab, rigid.tint, origin, |place, normal| Instances::place_rigid(rigid, place, normal));
            }
            for (prefab, bent) in &instances.bent {
                baker.add(*prefab, 0, origin, |place, normal| Instances::place_bent(bent, place, normal));
            }
            for ((name, color), piece) in std::mem::take(&mut baker.pieces) {
                let roughness = if name == "glass" { 0.15 } else { 0.9 };
                let color = Color(color);
                take(&Material { name: format!("{name} {color}"), color, roughness }, piece.welded())?;
            }
        }
        Ok(())
    }
}

impl Baker {
    fn add(&mut self, prefab: Prefab, tint: u32, origin: DVec3, put: impl Fn(Vec3, Vec3) -> (DVec3, Vec3)) {
        let mesh = self.prefabs.entry(prefab).or_insert_with(|| prefab.mesh());
        for triangle in mesh.indices.as_chunks::<3>().0 {
            let own = mesh.vertices[usize::from(triangle[0])].surface.to_le_bytes();
            let tint = tint.to_le_bytes();
            let material = u32::from(own[3]);
            let color = [0, 1, 2].map(|i| {
                if matches!(material, TINTED | FACADE | LEAVES) {
                    (u16::from(own[i]) * u16::from(tint[i]) / 255) as u8
                } else {
                    own[i]
                }
            });
            let name = match material {
                FACADE => "wall",
                GLASS => "glass",
                LAMP => "lamp",
                LEAVES => "leaves",
                LANES | ASPHALT => "asphalt",
                PAVING => "paving",
                LAWN => "lawn",
                _ => "paint",
            };
            let piece = self.pieces.entry((name, color)).or_default();
            for corner in triangle.iter().map(|&index| mesh.vertices[usize::from(index)]) {
                let (position, normal) = put(corner.place, corner.normal);
                piece.indices.push(piece.vertices.len() as u32);
                piece.vertices.push(Vertex { position: (position - origin).as_vec3(), normal });
            }
        }
    }
}
