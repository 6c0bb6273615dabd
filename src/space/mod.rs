//! Coordinates: metres, y up, north at -z and east at +x.

mod camera;
mod frustum;
mod region;

pub use camera::Camera;
pub(crate) use frustum::{Bounds, Frustum};
pub use region::Region;

/// The generator takes positions as whole numbers of these parts of a metre.
pub(crate) const UNITS_PER_METRE: f64 = 256.0;

/// How far the world reaches from the origin along x and z, in metres.
pub const WORLD_EDGE: f64 = 2e9;

pub(crate) fn units(metres: f64) -> i64 {
    (metres * UNITS_PER_METRE).round() as i64
}
