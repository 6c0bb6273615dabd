//! What a body collides with, square by square.

use glam::{DVec2, DVec3, IVec2, Vec3};

use super::{Form, Planting, Scenery, chunks::band_round};
use crate::{
    meshes::{Instance, Surface},
    space::WORLD_EDGE,
    stages::{Detail, MeshArea},
};

/// A trunk is what a plant has below this height, in metres.
const KNEE: f32 = 0.5;

/// A square of [`Scenery::SOLID_CELLS`] cells a side, each one column wide.
#[derive(Clone)]
#[non_exhaustive]
pub struct Solid {
    /// Its north-west corner at y = 0, which all its coordinates count from.
    pub origin: DVec3,
    /// [`Scenery::SOLID_SAMPLES`] a side, row by row from the north-west. They reach one cell beyond it all round, since a
    /// ray can slip between shapes that only touch. Each cell is split from the south-west to the north-east. A NaN is a
    /// hole: a tunnel's mouth, or beyond a finite map. A flat city has none.
    pub heights: Vec<f32>,
    /// Roads and buildings: three corners for each triangle, anticlockwise from outside.
    pub triangles: Vec<Vec3>,
    /// Trees and rocks.
    pub trunks: Vec<Trunk>,
}

/// An upright cylinder.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Trunk {
    /// The middle of its base.
    pub foot: Vec3,
    /// In metres.
    pub radius: f32,
    /// In metres.
    pub height: f32,
}

impl Scenery {
    /// The cells along a solid's side.
    pub const SOLID_CELLS: u32 = 32;

    /// The heights along a solid's side.
    pub const SOLID_SAMPLES: u32 = Self::SOLID_CELLS + 3;

    /// The metres along a solid's side.
    pub fn solid_side(&self) -> f64 {
        f64::from(Self::SOLID_CELLS) * self.world().recipe().blocks.spacing
    }

    /// The solid whose corner lies at `place` x [`Self::solid_side`]. None beyond the world's edge.
    pub fn solid(&self, place: IVec2) -> Option<Solid> {
        let world = self.world();
        let cells = IVec2::splat(Self::SOLID_CELLS as i32);
        let first = place.as_dvec2() * cells.as_dvec2();
        if first.abs().max_element() > WORLD_EDGE {
            return None;
        }
        let corner = place.as_dvec2() * self.solid_side();
        let square = [corner, corner + self.solid_side()];
        let area = MeshArea { whole: square, part: square, origin: corner, detail: Detail::Solid };
        let built = world.structures().map(|structures| structures.scene(&area).joined()).unwrap_or_default();
        let corners = |surface: &Surface| -> Vec<Vec3> {
            surface.indices.iter().map(|&index| surface.vertices[index as usize].position).collect()
        };
        let triangles = built.surfaces.iter().flat_map(|(_, surface)| corners(surface)).collect();
        let origin = DVec3::new(corner.x, 0.0, corner.y);
        if !world.has_terrain() {
            return Some(Solid { origin, heights: Vec::new(), triangles, trunks: Vec::new() });
        }
        let band = band_round(world, first, 1.0, cells);
        let height = |sample: IVec2| {
            let at = band.index(sample.x, sample.y);
            let DVec2 { x, y: z } = corner + sample.as_dvec2() * band.spacing();
            if band.clearance(at).is_hole() || !world.covers(x, z) { f32::NAN } else { band.heights[at] }
        };
        let heights =
            (-1..=cells.y + 1).flat_map(|z| (-1..=cells.x + 1).map(move |x| IVec2::new(x, z))).map(height).collect();
        let plants =
            self.0.nursery.plants(&band, Planting { cells: [IVec2::ZERO, cells], thin: 1, form: Form::Smooth });
        Some(Solid { origin, heights, triangles, trunks: plants.iter().filter_map(trunk).collect() })
    }
}

/// None for a plant that is all leaves.
fn trunk(plant: &Instance) -> Option<Trunk> {
    let surfaces = plant.prototype.mesh.surfaces.iter();
    let hard = surfaces.filter(|(material, _)| material.picture.as_ref().is_none_or(|picture| !picture.has_holes));
    let corners = hard.flat_map(|(_, surface)| &surface.vertices).map(|vertex| vertex.position);
    let feet = corners.clone().filter(|corner| corner.y < KNEE);
    let (sum, count) = feet.fold((0.0, 0.0), |(sum, count), foot| (sum + foot.with_y(0.0).length(), count + 1.0));
    let height = corners.map(|corner| corner.y).fold(0.0, f32::max) * plant.scale.y;
    (sum > 0.0 && height > 0.0).then(|| Trunk { foot: plant.position, radius: sum / count * plant.scale.x, height })
}
