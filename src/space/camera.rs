//! The eye.

use glam::{DVec3, Mat4, Vec3};

use super::{Frustum, WORLD_EDGE};
use crate::error::{Result, check_range};

/// A perspective camera. Everything is drawn relative to it, so it is as steady far out as at the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it is, in metres.
    pub position: DVec3,
    /// Degrees from north towards east.
    pub yaw: f64,
    /// Degrees above the horizon.
    pub pitch: f64,
    /// The vertical field of view, in degrees.
    pub fov: f64,
}

impl Camera {
    /// The distance to the near plane, in metres. There is no far plane, and reversed depth in floats is as fine
    /// however near this one is.
    pub const NEAR: f32 = 0.002;
    /// How far above or below y = 0 it can be, in metres.
    pub const MAX_ALTITUDE: f64 = 1e6;

    /// A camera at `position` that faces `target`.
    pub fn looking_at(position: DVec3, target: DVec3, fov: f64) -> Self {
        let to = target - position;
        Self { position, yaw: to.x.atan2(-to.z).to_degrees(), pitch: to.y.atan2(to.x.hypot(to.z)).to_degrees(), fov }
    }

    /// Refuses a camera outside the world, or with an angle out of range.
    pub fn check(&self) -> Result<()> {
        check_range("camera x", self.position.x, -WORLD_EDGE, WORLD_EDGE)?;
        check_range("camera y", self.position.y, -Self::MAX_ALTITUDE, Self::MAX_ALTITUDE)?;
        check_range("camera z", self.position.z, -WORLD_EDGE, WORLD_EDGE)?;
        check_range("yaw", self.yaw, -1e9, 1e9)?;
        check_range("pitch", self.pitch, -90.0, 90.0)?;
        check_range("fov", self.fov, 1.0, 170.0)
    }

    /// The unit vectors to its right, above it and ahead of it.
    pub fn axes(&self) -> [DVec3; 3] {
        let (sin_yaw, cos_yaw) = self.yaw.to_radians().sin_cos();
        let (sin_pitch, cos_pitch) = self.pitch.to_radians().sin_cos();
        let right = DVec3::new(cos_yaw, 0.0, sin_yaw);
        let forward = DVec3::new(sin_yaw * cos_pitch, sin_pitch, -cos_yaw * cos_pitch);
        [right, right.cross(forward), forward]
    }

    /// The direction, not of unit length, through a point of the picture: x and y run from -1 to 1, y upward.
    pub fn ray(&self, aspect: f64, x: f64, y: f64) -> DVec3 {
        let [right, up, forward] = self.axes();
        forward + (right * x * aspect + up * y) * self.half_height()
    }

    /// The matrix for points given relative to [`Self::position`]. Depth is reversed: 1 at the near plane, 0 at infinity.
    pub fn clip_from_relative(&self, aspect: f64) -> Mat4 {
        let [right, up, forward] = self.axes();
        let scale = 1.0 / self.half_height();
        let row = |axis: DVec3| axis.as_vec3().extend(0.0);
        Mat4::from_cols(row(right * scale / aspect), row(up * scale), Vec3::ZERO.extend(Self::NEAR), row(forward))
            .transpose()
    }

    pub(crate) fn frustum(&self, size: [u32; 2]) -> Frustum {
        Frustum::new(self.position, self.clip_from_relative(f64::from(size[0]) / f64::from(size[1])))
    }

    /// The pixels that one metre spans at one metre's distance, in a picture this high.
    pub(crate) fn focal_length(&self, height: u32) -> f64 {
        f64::from(height) / 2.0 / self.half_height()
    }

    fn half_height(&self) -> f64 {
        (self.fov.to_radians() / 2.0).tan()
    }
}
