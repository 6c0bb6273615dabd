//! A wall's window frames, and which of them a view can see. Frames are most of the city's triangles.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::with_y;
use crate::{
    city::{Building, Prefab, prefabs::FRAME_DEPTH},
    shaders::shared::city::STOREY,
    space::Frustum,
};

/// No frame comes nearer than this to the top or the foot of its wall, in metres.
const FRAME_CLEARANCE: f64 = 0.15;
/// Metres to allow for rounding.
const SLACK: f64 = 0.02;
/// Nearer than this to a building, the near plane may cut its walls open.
const NEAR_WALL: f64 = 1.0;

/// One instance of `prefab` for each storey, from the foot up.
#[derive(Clone, Copy)]
pub(crate) struct Facade {
    pub prefab: Prefab,
    pub bays: u32,
    pub storeys: u32,
    /// The middle of its lower edge.
    pub(super) foot: DVec3,
    /// The unit direction in which its bays follow each other.
    pub(super) axis: DVec2,
    pub(super) half_width: f64,
    pub(super) building: Building,
}

impl Facade {
    /// The bays and the storeys that may show. `from_eye` is whether the view is from the frustum's eye, so
    /// that a wall hides what is behind it.
    pub fn visible(&self, frustum: &Frustum, from_eye: bool) -> Option<[Range<u32>; 2]> {
        let size = DVec2::new(2.0 * self.half_width, f64::from(self.storeys) * f64::from(STOREY));
        let along = with_y(self.axis, 0.0);
        let outward = with_y(self.axis.perp(), 0.0);
        let corner = self.foot - along * self.half_width - frustum.eye;
        let [mut low, mut high] = [DVec2::ZERO, size];

        let behind = corner.dot(outward);
        let eye = -DVec2::new(corner.dot(along), corner.y);
        if from_eye && behind > 0.0 && self.is_outside(frustum.eye) {
            // From behind, frames only peep round the edges that the eye is beyond.
            let [before, after] = [-eye, eye - size].map(|beyond| beyond * f64::from(FRAME_DEPTH) / behind);
            if before.y.max(after.y) < FRAME_CLEARANCE {
                (low.x, high.x) =
                    if eye.x < 0.0 { (0.0, before.x + SLACK) } else { (size.x - after.x - SLACK, size.x) };
            }
        }
        // Each side of the view is a line across the wall. Twice round, as each cut can tighten the others.
        for plane in frustum.planes.iter().cycle().take(8) {
            let slope = DVec2::new(plane.truncate().dot(along), plane.y);
            let depth = (plane.truncate().dot(outward) * f64::from(FRAME_DEPTH)).max(0.0);
            let room = plane.dot(corner.extend(1.0)) + depth + SLACK + (slope * low).max(slope * high).element_sum();
            if room < 0.0 || low.x > high.x {
                return None;
            }
            let reach = room / slope.abs();
            let rises = slope.cmpgt(DVec2::ZERO);
            let raised_low = DVec2::select(rises, low.max(high - reach), low);
            high = DVec2::select(rises, high, high.min(low + reach));
            low = raised_low;
        }
        let counts = DVec2::new(self.bays.into(), self.storeys.into());
        let [first, end] =
            [(low / size * counts).floor(), (high / size * counts).ceil().min(counts)].map(|at| at.as_uvec2());
        first.cmplt(end).all().then_some([first.x..end.x, first.y..end.y])
    }

    /// A building has no floor and no inner faces, so it hides nothing from within or below.
    fn is_outside(&self, eye: DVec3) -> bool {
        eye.y > self.building.floor && self.building.local(eye.xz()).abs().cmpgt(self.building.half + NEAR_WALL).any()
    }
}
