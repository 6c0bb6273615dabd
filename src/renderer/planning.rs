//! Has the workers plan what the terrain's chunks need, and says what is ready. The frame's own thread plans nothing.

use std::sync::Arc;

use glam::{DVec2, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    climate::{Climate, ClimateTiles},
    drainage::{Drainage, Task},
    generate::{ChunkPlan, ChunkPlans, Footing, SlotRoom},
    space::{Bounds, COLUMN, Grid},
    stream::{ChunkKey, ChunkLayout, ChunkTree, Readiness, UNSEEN_COARSENESS, Viewpoint},
    workers::{Background, Tile, TileKey},
    world::World,
};

/// Land is planned this many times as far out as it is drawn, so that it is there when a flight gets to it.
const FORESIGHT: f64 = 1.3;
/// And this far to each side of the view, in radians, so that it is there when a turn gets to it.
const SIDE_FORESIGHT: f64 = 0.1;
/// And for this many splits of a chunk, which take it from unseen to seen.
const SPLITS_FORESEEN: u32 = 3;
/// The bytes of the nodes that new sheets are made from: a few tiles on each level. With 12 MiB a flight falls behind.
const ROOM_TO_PLAN: usize = 32 << 20;
/// A changed world is shown once it is planned this many cells round the camera on every level.
const FIRST_VIEW_CELLS: f64 = 24.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Plan {
    Land(Task),
    Climate(TileKey),
    Limits(Grid),
}

pub(super) struct Planning {
    background: Background<Plan, ()>,
    /// What this frame asks for, the most urgent first.
    wanted: Vec<(Plan, World)>,
    /// The plans that this frame has found.
    found: ChunkPlans,
}

impl Planning {
    pub fn new() -> Self {
        Self { background: Background::new(), wanted: Vec::new(), found: ChunkPlans::default() }
    }

    fn want_land(&mut self, world: &World, drainage: &Drainage, grid: &Grid, level: u32) -> bool {
        let lacking = drainage.lacking(grid, level);
        self.wanted.extend(lacking.iter().map(|&task| (Plan::Land(task), world.clone())));
        lacking.is_empty()
    }

    /// A grid's climate, if it is at hand. It asks for it if not.
    fn find_climate(&mut self, world: &World, grid: &Grid) -> Option<ClimateTiles> {
        let found = world.climate().map_or(Some(Vec::new()), |climate| climate.find_tiles(grid));
        if found.is_none() {
            self.wanted.extend(Climate::keys_under(grid).map(|key| (Plan::Climate(key), world.clone())));
        }
        found
    }

    /// A grid's land and climate, if they are at hand. It asks for what is not.
    fn find_ground(&mut self, world: &World, grid: &Grid) -> Option<ChunkPlan> {
        let sheets = world.drainage().map_or(Some(Vec::new()), |drainage| {
            let Footing { grid, level } = Footing::of(drainage, grid);
            let found = drainage.find_sheets(&grid, level);
            if found.is_none() {
                self.want_land(world, drainage, &grid, level);
            }
            found
        });
        let climate = self.find_climate(world, grid);
        Some(ChunkPlan { limits: None, sheets: sheets?, climate: climate? })
    }

    /// What is at hand for a chunk. It asks for the rest.
    pub fn readiness(&mut self, world: &World, room: SlotRoom, key: ChunkKey) -> Readiness {
        let stages = world.stages();
        let own = room.shape.sample_grid(key);
        let is_modified = stages.modifies_drawn(&own);
        if !is_modified && !world.is_planned() {
            return Readiness::All;
        }
        if !self.found.0.contains_key(&own) {
            let plans: Vec<Option<ChunkPlan>> = room.grids(key).map(|grid| self.find_ground(world, &grid)).collect();
            let Some(plans) = plans.into_iter().collect::<Option<Vec<_>>>() else { return Readiness::Nothing };
            let limits = stages.find_drawn_limits(&own).filter(|_| is_modified);
            if is_modified && limits.is_none() {
                self.wanted.push((Plan::Limits(own), world.clone()));
            }
            self.found.0.extend(
                room.grids(key).zip(plans.into_iter().map(|plan| ChunkPlan { limits: limits.clone(), ..plan })),
            );
        }
        if is_modified && self.found.0[&own].limits.is_none() { Readiness::Ground } else { Readiness::All }
    }

    /// Whether a world has its roots, and the land round the camera. It asks for the rest.
    pub fn has_first_view(&mut self, world: &World, room: SlotRoom, viewpoint: &Viewpoint) -> bool {
        let layout = room.shape.layout(world);
        let roots = layout.roots(viewpoint.frustum.eye, viewpoint.view_distance);
        let mut has_all = true;
        for grid in roots.into_iter().flat_map(|root| room.grids(root)) {
            has_all &= self.find_ground(world, &grid).is_some();
        }
        let Some(drainage) = world.drainage() else { return has_all };
        let eye = viewpoint.frustum.eye.xz() / layout.spacing;
        for level in (0..drainage.level_of_chunk(COLUMN << layout.root_level(viewpoint.view_distance))).rev() {
            let reach = FIRST_VIEW_CELLS * drainage.cell(level);
            has_all &= self.want_land(world, drainage, &drainage.grid_around([eye - reach, eye + reach], level), level);
        }
        has_all
    }

    /// Asks for the climate and the land that the view will soon need, and makes room for them in the store.
    pub fn look_ahead(&mut self, world: &World, room: SlotRoom, viewpoint: &Viewpoint, tree: &ChunkTree) {
        if !world.is_planned() {
            return;
        }
        let layout = room.shape.layout(world);
        let grids: Vec<Grid> =
            next_chunks(tree, &layout, viewpoint).into_iter().flat_map(|key| room.grids(key)).collect();
        for grid in &grids {
            self.find_climate(world, grid);
        }
        let Some(drainage) = world.drainage() else { return };
        // Fine tiles read each level twice as far out.
        let detail_distance = viewpoint.detail_distance * if room.fine_tiles { 2.0 } else { 1.0 };
        let mut footings = tiles_in_view(drainage, &layout, &Viewpoint { detail_distance, ..*viewpoint });
        footings.extend(grids.iter().map(|grid| Footing::of(drainage, grid)));
        let mut in_use = FxHashMap::default();
        for Footing { grid, level } in footings {
            match drainage.find_sheets(&grid, level) {
                Some(sheets) => in_use.extend(sheets.iter().map(|sheet| (Arc::as_ptr(sheet), sheet.bytes()))),
                None => _ = self.want_land(world, drainage, &grid, level),
            }
        }
        // The store drops half at a time. Each half must hold what is in use, and what it takes to plan more.
        world.stages().tiles.make_room(2 * (in_use.values().sum::<usize>() + ROOM_TO_PLAN));
    }

    /// Hands the workers what this frame has asked for, with up to `most_limits` chunks' limits. Returns what it found.
    pub fn finish_frame(&mut self, mut most_limits: usize) -> ChunkPlans {
        self.background.take_done();
        let mut asked = FxHashSet::default();
        self.wanted.retain(|(plan, _)| {
            let is_allowed = !matches!(plan, Plan::Limits(_)) || most_limits > 0;
            most_limits -= usize::from(is_allowed && matches!(plan, Plan::Limits(_)));
            is_allowed && asked.insert(*plan)
        });
        self.background.ask(self.wanted.drain(..).map(|(plan, world)| {
            (plan, move || match plan {
                Plan::Land(task) => world.drainage().expect("only drained land is planned").perform(task),
                Plan::Climate(key) => drop(world.climate().expect("only a world with biomes has one").tile(key)),
                Plan::Limits(grid) => drop(world.stages().drawn_limits(&grid)),
            })
        }));
        std::mem::take(&mut self.found)
    }
}

/// The tiles that will soon be drawn, level by level. Going by the chunks alone would find one level a frame.
fn tiles_in_view(drainage: &Drainage, layout: &ChunkLayout, viewpoint: &Viewpoint) -> Vec<Footing> {
    let column = viewpoint.frustum.eye.xz() / layout.spacing;
    let level_of = |chunk_level: u32| drainage.level_of_chunk(COLUMN << chunk_level);
    let root_level = layout.root_level(viewpoint.view_distance);
    let mut tiles = Vec::new();
    // Of the chunks that read one level, the coarsest are drawn furthest out.
    for chunk_level in
        (0..=root_level).rev().filter(|&level| level == root_level || level_of(level) != level_of(level + 1))
    {
        let drawn_to = f64::from(2 << chunk_level) * viewpoint.detail_distance * layout.spacing;
        let reach = (drawn_to * FORESIGHT).min(viewpoint.view_distance);
        let level = level_of(chunk_level);
        let mut corners = [column - reach / layout.spacing, column + reach / layout.spacing];
        if let Some(size) = layout.size {
            corners = corners.map(|corner| corner.clamp(DVec2::ZERO, size.map(f64::from).into()));
        }
        for (grid, [first, last]) in drainage.tiles_between(corners, level) {
            let [min, max] = [(first, layout.heights[0]), (last, layout.heights[1])]
                .map(|(corner, y)| (corner * layout.spacing).extend(y).xzy());
            if is_drawn_soon(&Bounds { min, max }, reach, viewpoint) {
                tiles.push(Footing { grid, level });
            }
        }
    }
    tiles
}

/// The chunks that splits may soon bring. A chunk is split whole, however little of it is near or in view, and one
/// that a turn brings into view is split several times at once.
fn next_chunks(tree: &ChunkTree, layout: &ChunkLayout, viewpoint: &Viewpoint) -> Vec<ChunkKey> {
    let leaves = tree.leaves(viewpoint.frustum.eye, viewpoint.view_distance, None, 0, 0.0);
    let mut parents: Vec<_> = leaves.iter().map(|leaf| (leaf.key, [leaf.bounds.min.y, leaf.bounds.max.y], 0)).collect();
    // A view that is still loading has more urgent work.
    let most_splits = if tree.is_complete { SPLITS_FORESEEN } else { 1 };
    let mut chunks = Vec::new();
    while let Some((key, heights @ [low, high], splits)) = parents.pop() {
        let cell = f64::from(1 << key.level) * layout.spacing;
        // Finer chunks reach a little further up and down.
        let bounds = layout.bounds(key, [low - cell, high + cell]);
        if key.level > 0 && is_drawn_soon(&bounds, cell * viewpoint.detail_distance * FORESIGHT, viewpoint) {
            for child in (0..4).map(|quadrant| key.child(quadrant)).filter(|&child| layout.holds(child)) {
                chunks.push(child);
                parents.extend((splits + 1 < most_splits).then_some((child, heights, splits + 1)));
            }
        }
    }
    chunks
}

/// Whether something that is drawn within `reach` is in or beside the view, or near enough to be kept behind it.
fn is_drawn_soon(bounds: &Bounds, reach: f64, viewpoint: &Viewpoint) -> bool {
    let distance = bounds.offset_from(viewpoint.frustum.eye).length();
    let margin = distance * SIDE_FORESIGHT;
    let is_near_view = viewpoint.frustum.may_meet(&Bounds { min: bounds.min - margin, max: bounds.max + margin });
    distance * if is_near_view { 1.0 } else { UNSEEN_COARSENESS } < reach
}
