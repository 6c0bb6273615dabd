//! What a style makes of a world's chunks, and how much room they take.

use bytemuck::Zeroable;

use super::tiles::{Atlas, FINE_STRIDE};
use crate::{
    gpu,
    recipe::Style,
    shaders::{
        generate::surface,
        shared::{chunk::*, props::PROPS_PER_SLOT},
    },
    space::{COLUMN, Grid},
    stream::{ChunkKey, ChunkLayout},
    world::World,
};

/// Water less than this many metres above the sea is drawn as the sea.
const INLAND_MARGIN: f64 = 0.005;

/// What a chunk's items are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Faces = SHAPE_FACES as isize,
    Columns = SHAPE_COLUMNS as isize,
    Cubes = SHAPE_CUBES as isize,
    Patches = SHAPE_PATCHES as isize,
}

impl Shape {
    pub fn of(world: &World, style: Style) -> Self {
        let blocks = &world.recipe().blocks;
        match style {
            Style::Smooth => Self::Patches,
            Style::Cubes => Self::Cubes,
            Style::Blocks if blocks.spacing == 1.0 && blocks.fill && blocks.round => Self::Faces,
            Style::Blocks => Self::Columns,
        }
    }

    /// How samples become blocks.
    pub(super) fn ground(self, world: &World) -> Ground {
        let recipe = world.recipe();
        let blocks = &recipe.blocks;
        Ground {
            scale: world.field().height_scale,
            depth: blocks.depth,
            shore: world.water_level().map_or(blocks.depth + 1, |level| level.round() as i32),
            max_step_bits: ((recipe.terrain.height / 48.0) as u32).max(1).ilog2(),
            filled: blocks.fill.into(),
            rounded: blocks.round.into(),
            flush: (Self::of(world, Style::Blocks) == Self::Faces).into(),
            items_per_slot: self.items_per_slot(),
            marks: world.stages().marks(),
            sea: world.water_level().map_or(i32::MIN, |level| {
                ((level + INLAND_MARGIN) / f64::from(world.field().metres_per_fixed_height())) as i32
            }),
            ..Ground::zeroed()
        }
    }

    /// Where a chunk's samples lie. They start one before its first cell.
    pub fn sample_grid(self, key: ChunkKey) -> Grid {
        let step = COLUMN << key.level;
        // A coarse block is sampled at its middle; the smooth surface at its corners.
        let centring = if self == Self::Patches { 0 } else { (step - COLUMN) / 2 };
        let origin = key.first_column() * i64::from(COLUMN) + i64::from(centring) - i64::from(step);
        Grid { origin, size: [SAMPLE_STRIDE; 2], step }
    }

    pub fn layout(self, world: &World) -> ChunkLayout {
        let recipe = world.recipe();
        let field = world.field();
        let smooth = self == Shape::Patches;
        // Coarse blocks are rounded to their step, and an unfilled one is as thick as it is wide.
        let slack =
            f64::from(1 << self.ground(world).max_step_bits) + if world.stages().has_modifiers() { 20.0 } else { 2.0 };
        let [low, high] = world.stages().value_bounds().map(|value| value * recipe.terrain.height);
        let depth = f64::from(recipe.blocks.depth);
        let lowest = match (smooth, recipe.blocks.fill) {
            (true, _) => low.min(depth) - slack,
            (false, true) => depth,
            (false, false) => f64::from(EMPTY + 1),
        };
        ChunkLayout {
            spacing: recipe.blocks.spacing,
            overhang: if smooth { 0.0 } else { 0.5 },
            size: field.size.map(|size| size.map(|samples| (samples - u32::from(smooth)).max(1))),
            heights: [lowest, high.max(lowest) + slack],
            fades_from: world
                .drainage()
                .filter(|_| smooth)
                .and_then(|drainage| (1..24).find(|level| drainage.level_of_chunk(COLUMN << level) > 0)),
        }
    }

    pub fn items_per_slot(self) -> u32 {
        match self {
            Self::Faces => MAX_FACES,
            Self::Columns | Self::Cubes => CHUNK_CELLS * CHUNK_CELLS,
            Self::Patches => surface::MAX_PATCH_ITEMS,
        }
    }

    pub fn water_items_per_slot(self) -> u32 {
        if self == Self::Patches { PATCHES } else { MAX_FACES }
    }
}

/// What a slot has room for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SlotRoom {
    pub shape: Shape,
    /// Plants and rocks; lakes and rivers.
    pub props: bool,
    pub waters: bool,
    /// Whether the smooth surface's tiles have samples of their own, twice as fine as its triangles.
    pub fine_tiles: bool,
}

impl SlotRoom {
    /// Above low quality, a chunk `is_rich`.
    pub fn new(world: &World, style: Style, is_rich: bool) -> Self {
        let shape = Shape::of(world, style);
        let props = is_rich && world.field().scatter.is_some();
        Self { shape, props, waters: world.has_inland_water(), fine_tiles: is_rich && shape == Shape::Patches }
    }

    /// The cells along a tile's side. Blocks have no tiles.
    pub fn tile_cells(self) -> u32 {
        if self.shape == Shape::Patches { CHUNK_CELLS << u32::from(self.fine_tiles) } else { 0 }
    }

    /// Where the samples of a chunk's tile lie, if it has its own. They start one before its first cell.
    pub fn tile_grid(self, key: ChunkKey) -> Option<Grid> {
        let step = (COLUMN << key.level) / 2;
        let origin = key.first_column() * i64::from(COLUMN) - i64::from(step);
        self.fine_tiles.then_some(Grid { origin, size: [FINE_STRIDE; 2], step })
    }

    /// Every grid that a chunk is made from, its own first.
    pub fn grids(self, key: ChunkKey) -> impl Iterator<Item = Grid> {
        [self.shape.sample_grid(key)].into_iter().chain(self.tile_grid(key))
    }

    /// In each of the pool's buffers.
    pub(super) fn bytes(self) -> [u64; 9] {
        let smooth = self.shape == Shape::Patches;
        let corners = CORNERS_ACROSS.pow(2);
        [
            SAMPLES_PER_SLOT * 4,
            if smooth { corners * size_of::<Corner>() as u32 } else { CHUNK_CELLS.pow(2) * 8 },
            self.shape.items_per_slot() * 8,
            size_of::<ChunkHeader>() as u32,
            u32::from(smooth) * SAMPLES_PER_SLOT * 4,
            u32::from(self.props) * PROPS_PER_SLOT * 8,
            u32::from(self.waters) * SAMPLES_PER_SLOT * 8,
            u32::from(self.waters && smooth) * corners * size_of::<WaterCorner>() as u32,
            u32::from(self.waters) * self.shape.water_items_per_slot() * 8,
        ]
        .map(u64::from)
    }

    pub fn total_bytes(self) -> u64 {
        self.bytes().iter().sum::<u64>() + Atlas::tile_bytes(self)
    }

    /// The most slots that fit both `budget` bytes and the device's limits.
    pub fn slot_limit(self, device: &wgpu::Device, budget: u64) -> usize {
        let widest = self.bytes().into_iter().max().unwrap_or(1);
        let most = MAX_DRAWS.min(Atlas::most_tiles(device, self));
        (budget / self.total_bytes()).min(gpu::max_storage_bytes(device) / widest).min(most.into()) as usize
    }
}
