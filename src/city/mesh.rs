//! Builds the triangles of prefabs.

use glam::{Vec2, Vec3};

use crate::shaders::shared::city::PrefabVertex;

/// A colour `0xrrggbb`, and one of the shaders' materials.
#[derive(Clone, Copy)]
pub(super) struct Finish(pub u32, pub u32);

/// Triangles that are anticlockwise from the front.
#[derive(Default)]
pub(crate) struct Mesh {
    pub vertices: Vec<PrefabVertex>,
    pub indices: Vec<u16>,
}

/// The outward normals of a box's faces.
pub(super) const WALLS: [Vec3; 4] = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z];
pub(super) const WALLS_AND_TOP: [Vec3; 5] = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::Y];
pub(super) const ALL_FACES: [Vec3; 6] = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::Y, Vec3::NEG_Y];

impl Mesh {
    /// A flat convex polygon that faces the same way as `toward`, whichever way its corners go round.
    pub(super) fn polygon(&mut self, corners: &[Vec3], toward: Vec3, finish: Finish, pattern: impl Fn(Vec3) -> Vec2) {
        // Corners come together at a tip.
        let distinct = |&(corner, next): &(&Vec3, &Vec3)| corner.distance(*next) > 1e-5;
        let corners: Vec<Vec3> =
            corners.iter().zip(corners.iter().cycle().skip(1)).filter(distinct).map(|(&corner, _)| corner).collect();
        let area: Vec3 = corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0])).sum();
        let Some(normal) = area.try_normalize() else { return };
        let first = self.vertices.len() as u16;
        let is_reversed = normal.dot(toward) < 0.0;
        let [_, r, g, b] = finish.0.to_be_bytes();
        let surface = u32::from_le_bytes([r, g, b, finish.1 as u8]);
        let normal = if is_reversed { -normal } else { normal };
        self.vertices.extend(corners.iter().map(|&place| PrefabVertex {
            place,
            normal,
            pattern: pattern(place),
            surface,
        }));
        for next in first + 1..first + corners.len() as u16 - 1 {
            self.indices.extend(if is_reversed { [first, next + 1, next] } else { [first, next, next + 1] });
        }
    }

    pub(super) fn plain(&mut self, corners: &[Vec3], toward: Vec3, finish: Finish) {
        self.polygon(corners, toward, finish, |_| Vec2::ZERO);
    }

    /// Some faces of the box between two corners. A wall's pattern runs -1..1 across it, and numbers it.
    pub(super) fn block(&mut self, low: [f32; 3], high: [f32; 3], faces: &[Vec3], finish: Finish) {
        let middle = Vec3::from(low).midpoint(high.into());
        let half = (Vec3::from(high) - Vec3::from(low)) / 2.0;
        for (number, &normal) in faces.iter().enumerate() {
            let across = if normal.y == 0.0 { Vec3::Y.cross(normal) } else { Vec3::X };
            let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
                .map(|(u, v)| middle + half * (normal + across * u + normal.cross(across) * v));
            self.polygon(&corners, normal, finish, |place| Vec2::new(place.dot(across), number as f32));
        }
    }

    /// A shape turned about the vertical through `centre`, from each ring's radius and height, upward.
    pub(super) fn lathe(&mut self, centre: Vec3, rings: &[[f32; 2]], sides: usize, finish: Finish) {
        let at = |ring: usize, side: usize| {
            let around = Vec2::from_angle((side as f32 + ring as f32 * 0.3) * std::f32::consts::TAU / sides as f32)
                * rings[ring][0];
            centre + Vec3::new(around.x, rings[ring][1], around.y)
        };
        let core = centre + Vec3::Y * rings[0][1].midpoint(rings[rings.len() - 1][1]);
        for (ring, side) in (1..rings.len()).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            let corners = [at(ring - 1, side), at(ring - 1, side + 1), at(ring, side + 1), at(ring, side)];
            self.plain(&corners, corners[0].midpoint(corners[2]) - core, finish);
        }
    }

    /// A side view, given as points of x and y, made solid from `-half` to `half` along z.
    pub(super) fn prism(&mut self, outline: &[[f32; 2]], half: f32, ends: Finish, edge: impl Fn(usize) -> Finish) {
        let end = |z: f32| outline.iter().map(|&[x, y]| Vec3::new(x, y, z)).collect::<Vec<_>>();
        let near = end(half);
        let far = end(-half);
        let core = near.iter().sum::<Vec3>().with_z(0.0) / outline.len() as f32;
        for i in 1..outline.len() {
            self.plain(&[near[i - 1], near[i], far[i], far[i - 1]], near[i - 1].midpoint(far[i]) - core, edge(i - 1));
        }
        self.plain(&near, Vec3::Z, ends);
        self.plain(&far, Vec3::NEG_Z, ends);
    }
}
