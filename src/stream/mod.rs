//! Which chunks exist, at what detail, and in which slots. Plain logic: no GPU types.

mod city;
mod cut;
mod residency;
mod terrain;

pub(crate) use city::{CityStreamer, CityViewpoint, MAX_REACH as MAX_CITY_REACH, Wanted};
pub(crate) use cut::{Cut, Leaf};
pub(crate) use residency::Residency;
pub(crate) use terrain::{ChunkKey, Grid, Request, Summary, TerrainStreamer, Viewpoint};
