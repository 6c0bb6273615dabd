//! The renderer's merged faces for a fixed area, without drawing them.

use glam::{I64Vec2, IVec2};

use crate::{
    error::{Error, Result},
    generate::{ChunkPool, Shape},
    gpu::{Gpu, Uploader},
    recipe::Style,
    shaders::shared::chunk::*,
    stream::{ChunkKey, Request},
    world::World,
};

/// A rectangle of exposed block faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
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
    uploader: Uploader,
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
        let pool = gpu.guarded(|| Ok(ChunkPool::new(&gpu.device, world, Style::Blocks)))?;
        Ok(Self { gpu: gpu.clone(), uploader: Uploader::new(&gpu.device), pool, meshed: Vec::new() })
    }

    /// Meshes `count` chunks along x and z from chunk `first`, waits, and returns the number of faces.
    pub fn mesh(&mut self, first: [i32; 2], count: [u16; 2]) -> Result<u64> {
        let places = (0..count[1].into())
            .flat_map(|z| (0..count[0].into()).map(move |x| IVec2::from(first).saturating_add(IVec2::new(x, z))));
        let limit = self.pool.room.slot_limit(&self.gpu.device, u64::MAX);
        if usize::from(count[0]) * usize::from(count[1]) > limit {
            return Err(Error::Input(format!("this device holds at most {limit} chunks at once")));
        }
        let requests: Vec<Request> = places
            .zip(0..)
            .map(|(place, slot)| Request { key: ChunkKey { level: 0, place }, slot, ancestors: [slot; _], frame: 0 })
            .collect();
        self.generate(&requests)?;
        let summaries = self.pool.take_all_summaries()?;
        self.meshed = summaries.into_iter().map(|(request, summary)| (request.key, summary.items)).collect();
        Ok(self.meshed.iter().map(|&(_, faces)| u64::from(faces)).sum())
    }

    fn generate(&mut self, requests: &[Request]) -> Result<()> {
        let plans = self.pool.plan(requests);
        self.gpu.run(|encoder| {
            self.pool.reserve(encoder, requests.len(), requests.len());
            self.uploader.record(encoder, |recorder| self.pool.generate(recorder, requests, &plans));
            Ok(())
        })
    }

    /// Reads back the faces that [`Self::mesh`] last made.
    pub fn faces(&self) -> Result<Vec<Face>> {
        let items: Vec<[u32; 2]> = self.gpu.read(&self.pool.slots.items)?;
        let chunks = self.meshed.iter().zip(items.chunks(MAX_FACES as usize));
        Ok(chunks
            .flat_map(|(&(key, count), items)| {
                items[..count as usize].iter().map(move |&item| Item::unpack(item).face(key))
            })
            .collect())
    }
}

/// The twin of `Item` in `shaders/shared/chunk.wgsl`.
struct Item {
    cell: I64Vec2,
    kind: u32,
    length: u32,
    y: i64,
    extent: u32,
}

impl Item {
    fn unpack([first, second]: [u32; 2]) -> Self {
        Self {
            cell: I64Vec2::new((first & 31).into(), (first >> ITEM_Z_SHIFT & 31).into()),
            kind: first >> ITEM_KIND_SHIFT & 7,
            length: (first >> ITEM_LENGTH_SHIFT & 31) + 1,
            y: (second as i32 >> ITEM_Y_SHIFT).into(),
            extent: second & 0xffff,
        }
    }

    fn face(&self, key: ChunkKey) -> Face {
        let Self { length, extent, .. } = *self;
        let (normal, size) = match self.kind {
            EAST => ([1, 0, 0], [1, extent, length]),
            WEST => ([-1, 0, 0], [1, extent, length]),
            SOUTH => ([0, 0, 1], [length, extent, 1]),
            NORTH => ([0, 0, -1], [length, extent, 1]),
            UP => ([0, 1, 0], [length, 1, extent]),
            _ => ([0, -1, 0], [length, 1, extent]),
        };
        let column = key.first_column() + self.cell;
        let lowest_block = if self.kind == UP { self.y - 1 } else { self.y };
        Face { first: [column.x, lowest_block, column.y], size, normal }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        field::{Channels, Choice},
        generate::SlotRoom,
        recipe::Recipe,
        shaders::shared::sample::LAYER_BITS,
    };

    fn mesher(gpu: &Gpu, world: &World, style: Style) -> Mesher {
        let mut mesher = Mesher::new(gpu, world).unwrap();
        mesher.pool.reset(world, SlotRoom::new(world, style, true), 1);
        mesher
    }

    fn make(mesher: &mut Mesher, key: ChunkKey) {
        mesher.generate(&[Request { key, slot: 0, ancestors: [0; _], frame: 0 }]).unwrap();
    }

    #[test]
    fn the_gpu_scatters_the_twins_objects_on_the_ground() {
        let gpu = Gpu::new().unwrap();
        for (preset, style) in [
            ("hills", Style::Blocks),
            ("mountains", Style::Smooth),
            ("hill-city", Style::Smooth),
            ("wilds", Style::Smooth),
        ] {
            let world = World::new(Recipe::preset(preset).unwrap()).unwrap();
            let mut mesher = mesher(&gpu, &world, style);
            let by_biome = world.recipe().layers_by_biome();
            let mut total = 0;
            for place in (0..150).map(|i| IVec2::new(i * 7 - 500, i * i % 97 - 40) + i % 2 * 30_000_000) {
                let key = ChunkKey { level: 0, place };
                make(&mut mesher, key);
                let count = gpu.read::<ChunkHeader>(&mesher.pool.slots.headers).unwrap()[0].props as usize;
                let found = gpu.read::<[u32; 2]>(&mesher.pool.slots.props).unwrap();
                let expected: Vec<_> = world.objects((place * 32).into(), [32; 2]).collect();
                assert_eq!(count, expected.len());
                for ([first, second], object) in found.into_iter().zip(expected) {
                    let column = key.first_column() + I64Vec2::new((first & 511).into(), (first >> 9 & 511).into());
                    let [biome, layer, choice] =
                        [second >> 5 & 15, second >> 2 & 7, second & 3].map(|digit| digit as usize);
                    let kind = Choice::ALL[choice].kind(&by_biome[biome][layer], &[], true).unwrap();
                    let foot = f64::from(second as i32 >> 9) / 16.0;
                    let ground = world.ground_at(column.x as f64, column.y as f64, style).unwrap();
                    assert_eq!((column.to_array(), kind), (object.column, object.kind));
                    assert!((0.0..=1.0 / 16.0).contains(&(ground - foot)) && foot > world.water_level().unwrap());
                    total += 1;
                }
            }
            assert!(total > 200);
        }
    }

    /// `field::tests` holds the twin's coarse levels to the float model.
    #[test]
    fn coarse_chunks_are_the_twins_ground_with_the_octaves_that_they_can_show() {
        let gpu = Gpu::new().unwrap();
        for (preset, style) in [("plain", Style::Blocks), ("hills", Style::Blocks), ("mountains", Style::Smooth)] {
            let world = World::new(Recipe::preset(preset).unwrap()).unwrap();
            let mut mesher = mesher(&gpu, &world, style);
            for level in 1..=16 {
                let key = ChunkKey { level, place: IVec2::new(3 - level as i32, 500) };
                make(&mut mesher, key);
                // Cell i covers 2^level columns. A block is sampled at their middle, and the surface at the first.
                let side = 1_i64 << level;
                let middle = if style == Style::Smooth { 0 } else { (side - 1) * 128 };
                let origin = (key.place.as_i64vec2() * 32 - 1) * side * 256 + middle;
                let grid = crate::space::Grid { origin, size: [36; 2], step: 256 << level };
                let mut expected = vec![0; grid.count()];
                let channels = Channels { value: &mut expected, ..Channels::default() };
                world.field().base_of_grid(&grid, world.field().detail_at(grid.step), channels);
                let words = gpu.read::<i32>(&mesher.pool.slots.samples).unwrap();
                assert!(
                    words.iter().zip(expected).all(|(word, value)| word >> LAYER_BITS == value),
                    "{preset} {level}"
                );
            }
        }
    }
}
