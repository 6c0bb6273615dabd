//! A world as meshes, for an engine that draws it and collides with it. No GPU is needed.
//!
//! [`Scenery`] makes chunks at any level of detail, and the solid shapes near a body. A [`Streamer`] chooses the chunks
//! round a camera. Both keep their caller waiting, so give each a thread.
//!
//! ```
//! use farland::{Recipe, World, glam::DVec3, scene::{Scenery, Streamer}};
//!
//! let scenery = Scenery::new(&World::new(Recipe::preset("hills")?)?)?;
//! let mut streamer = Streamer::new(&scenery, 500.0, 32.0)?;
//! let update = streamer.update(DVec3::new(0.0, 300.0, 0.0));
//! assert!(update.made.iter().any(|(id, _)| update.shown.contains(id)));
//! # Ok::<(), farland::Error>(())
//! ```

mod chunks;
mod nursery;
mod paint;
mod solids;
mod streamer;
mod varieties;
mod water;

pub use self::{
    chunks::{Chunk, Scenery},
    solids::{Solid, Trunk},
    streamer::{ChunkId, Streamer, Update},
};
pub(super) use self::{
    nursery::{Form, Nursery, Planting},
    paint::Paint,
    varieties::kind_name,
    water::water_material,
};
pub use crate::meshes::{Instance, Material, Mesh, Picture, PlacedMesh, Prototype, Scene, Surface, Vertex};
