//! Boxes, and the volumes that they are culled against.

use glam::{DVec3, DVec4, Mat4};

/// An axis-aligned box, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    /// From `point` to the nearest point of the box.
    pub fn offset_from(&self, point: DVec3) -> DVec3 {
        point.max(self.min).min(self.max) - point
    }

    /// From `point` to the nearest and the furthest point of some boxes.
    pub fn distances(boxes: impl Iterator<Item = Self>, point: DVec3) -> [f64; 2] {
        boxes.fold([f64::MAX, 0.0], |[near, far], bounds| {
            [
                near.min(bounds.offset_from(point).length()),
                far.max((bounds.min - point).abs().max((bounds.max - point).abs()).length()),
            ]
        })
    }

    /// The distance on the map from `point` to the box.
    pub fn ground_distance(&self, point: DVec3) -> f64 {
        self.offset_from(point).with_y(0.0).length()
    }
}

/// The four sides of a view. A perspective view needs no others: they meet at the eye and it has no far end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frustum {
    /// What the planes are relative to.
    pub eye: DVec3,
    /// Unit normals point inward.
    pub planes: [DVec4; 4],
}

impl Frustum {
    pub fn new(eye: DVec3, clip_from_relative: Mat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_relative.row(row).as_dvec4());
        Self { eye, planes: [w + x, w - x, w + y, w - y].map(|plane| plane / plane.truncate().length()) }
    }

    /// A view in every direction.
    pub fn all_round(eye: DVec3) -> Self {
        Self { eye, planes: [DVec4::W; 4] }
    }

    /// Whether a perspective view truly meets the box: no axis that could separate the two does.
    pub fn meets(&self, bounds: &Bounds) -> bool {
        let [left, right, bottom, top] = self.planes.map(DVec4::truncate);
        let edges = [bottom.cross(left), left.cross(top), top.cross(right), right.cross(bottom)];
        let min = bounds.min - self.eye;
        let max = bounds.max - self.eye;
        let separates = |axis: DVec3| {
            (axis * min).max(axis * max).element_sum() < 0.0 && edges.iter().all(|edge| edge.dot(axis) >= -1e-9)
        };
        let mut axes =
            DVec3::AXES.into_iter().flat_map(|axis| edges.map(|edge| edge.cross(axis)).into_iter().chain([axis]));
        self.may_meet(bounds) && !axes.any(|axis| separates(axis) || separates(-axis))
    }

    /// False only if the box is wholly outside. Some boxes just outside a corner pass.
    pub fn may_meet(&self, bounds: &Bounds) -> bool {
        let min = bounds.min - self.eye;
        let max = bounds.max - self.eye;
        self.planes.iter().all(|plane| {
            let normal = plane.truncate();
            (normal * min).max(normal * max).element_sum() + plane.w >= 0.0
        })
    }
}
