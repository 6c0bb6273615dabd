//! The renderer's merged faces for a fixed area, without drawing them.

use glam::IVec2;

use super::Sampler;
use crate::{
    error::{Error, Result},
    generate::{ChunkPool, Shape},
    gpu::Gpu,
    recipe::Style,
    shaders::shared::chunk::{CHUNK_CELLS, DOWN, EAST, MAX_FACES, NORTH, SOUTH, UP, WEST},
    stream::{ChunkKey, Request},
    world::World,
};

/// A rectangle of exposed block faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Face {
    /// The lowest corner of the blocks that it belongs to. Block `[x, y, z]` fills `y` to `y + 1` of column `(x, z)`.
    pub first: [i64; 3],
    /// How many blocks it covers along each axis.
    pub size: [u32; 3],
    /// Which way it looks.
    pub normal: [i32; 3],
}

/// Turns columns into merged faces on the GPU, as the renderer does, in chunks of [`Self::CHUNK`] columns a side.
pub struct Mesher {
    gpu: Gpu,
    pool: ChunkPool,
    meshed: Vec<(ChunkKey, u32)>,
}

impl Mesher {
    /// The columns along a chunk's side.
    pub const CHUNK: u32 = CHUNK_CELLS;

    /// A mesher for a world whose columns are filled, rounded and 1 m apart.
    pub fn new(gpu: &Gpu, world: &World) -> Result<Self> {
        if Shape::of(world, Style::Blocks) != Shape::Faces {
            return Err(Error::Input("only filled, rounded columns 1 m apart have merged faces".into()));
        }
        Sampler::new(gpu, world)?;
        Ok(Self { gpu: gpu.clone(), pool: ChunkPool::new(&gpu.device, world, Style::Blocks), meshed: Vec::new() })
    }

    /// Meshes `count` chunks along x and z from chunk `first`, waits, and returns the number of faces.
    pub fn mesh(&mut self, first: [i32; 2], count: [u16; 2]) -> Result<u64> {
        let places = (0..count[1].into())
            .flat_map(|z| (0..count[0].into()).map(move |x| IVec2::from(first).saturating_add(IVec2::new(x, z))));
        let limit = Shape::Faces.slot_limit(&self.gpu.device, false, u64::MAX);
        if usize::from(count[0]) * usize::from(count[1]) > limit {
            return Err(Error::Input(format!("this device holds at most {limit} chunks at once")));
        }
        let requests: Vec<Request> = places
            .zip(0..)
            .map(|(place, slot)| Request { key: ChunkKey { level: 0, place }, slot, parent_slot: slot })
            .collect();
        self.gpu.run(|encoder| {
            self.pool.reserve(encoder, requests.len(), requests.len());
            self.pool.generate(encoder, &requests);
            Ok(())
        })?;
        self.meshed = self.pool.take_summaries()?.into_iter().map(|(key, summary)| (key, summary.items)).collect();
        Ok(self.meshed.iter().map(|&(_, faces)| u64::from(faces)).sum())
    }

    /// Reads back the faces that [`Self::mesh`] last made.
    pub fn faces(&self) -> Result<Vec<Face>> {
        let items: Vec<[u32; 2]> = self.gpu.read(&self.pool.slots.items)?;
        let chunks = self.meshed.iter().zip(items.chunks(MAX_FACES as usize));
        Ok(chunks
            .flat_map(|(&(key, count), items)| items[..count as usize].iter().map(move |&item| unpack(key, item)))
            .collect())
    }
}

fn unpack(key: ChunkKey, [place, rise]: [u32; 2]) -> Face {
    let (length, extent, y) = ((place >> 13 & 31) + 1, rise & 0xffff, i64::from(rise as i32 >> 16));
    let (normal, size, y) = match place >> 10 & 7 {
        EAST => ([1, 0, 0], [1, extent, length], y),
        WEST => ([-1, 0, 0], [1, extent, length], y),
        SOUTH => ([0, 0, 1], [length, extent, 1], y),
        NORTH => ([0, 0, -1], [length, extent, 1], y),
        UP => ([0, 1, 0], [length, 1, extent], y - 1),
        kind => (if kind == DOWN { [0, -1, 0] } else { [0; 3] }, [length, 1, extent], y),
    };
    let corner = key.first_column();
    Face { first: [corner.x + i64::from(place & 31), y, corner.y + i64::from(place >> 5 & 31)], size, normal }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{field::ObjectKind, recipe::Recipe, shaders::shared::chunk::ChunkHeader};

    #[test]
    fn the_gpu_scatters_the_references_objects_on_the_ground() {
        let gpu = Gpu::new().unwrap();
        for (preset, style) in [("hills", Style::Blocks), ("mountains", Style::Smooth), ("hill-city", Style::Smooth)] {
            let (world, mut total) = (World::new(Recipe::preset(preset).unwrap()).unwrap(), 0);
            let mut pool = ChunkPool::new(&gpu.device, &world, style);
            pool.reset(&world, style, true, 1);
            for place in (0..150).map(|i| IVec2::new(i * 7 - 500, i * i % 97 - 40) + i % 2 * 30_000_000) {
                let request = Request { key: ChunkKey { level: 0, place }, slot: 0, parent_slot: 0 };
                gpu.run(|encoder| {
                    pool.generate(encoder, &[request]);
                    Ok(())
                })
                .unwrap();
                let count = gpu.read::<ChunkHeader>(&pool.slots.headers).unwrap()[0].props as usize;
                let found = gpu.read::<[u32; 2]>(&pool.slots.props).unwrap();
                let expected: Vec<_> = world.objects((place * 32).into(), [32; 2]).collect();
                assert_eq!(count, expected.len());
                for (&[cell, rise], object) in found.iter().zip(expected) {
                    let column =
                        request.key.first_column() + glam::I64Vec2::new((cell & 31).into(), (cell >> 5 & 31).into());
                    let kind = [ObjectKind::Conifer, ObjectKind::Broadleaf, ObjectKind::Rock][rise as usize >> 9 & 3];
                    let foot = f64::from(rise as i32 >> 16) + f64::from(rise >> 11 & 15) / 16.0;
                    let ground = world.ground_at(column.x as f64, column.y as f64, style).unwrap();
                    assert_eq!((column.to_array(), kind), (object.column, object.kind));
                    assert!((0.0..=1.0 / 16.0).contains(&(ground - foot)) && foot > world.water_level().unwrap());
                    total += 1;
                }
            }
            assert!(total > 200);
        }
    }
}
