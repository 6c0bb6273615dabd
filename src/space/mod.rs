//! Coordinates: metres, y up, north at -z and east at +x.

mod camera;
mod frustum;
mod grid;
mod region;

pub use camera::Camera;
pub(crate) use frustum::{Bounds, Frustum};
pub(crate) use grid::Grid;
pub use region::Region;

/// From one column to the next, in the whole numbers that the generator takes as positions. That is a metre,
/// unless `blocks.spacing` stretches the world.
pub(crate) const COLUMN: u32 = 256;
pub(crate) const UNITS_PER_METRE: f64 = COLUMN as f64;

/// How far the world reaches from the origin along x and z, in metres.
pub const WORLD_EDGE: f64 = 2e9;

pub(crate) fn units(metres: f64) -> i64 {
    (metres * UNITS_PER_METRE).round() as i64
}
