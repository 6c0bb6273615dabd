//! The pyramid's tiles: what each is made from, and making many on all cores.

use std::{collections::BTreeSet, sync::Arc};

use glam::I64Vec2;

use super::{
    Drainage,
    inherit::{INHERITANCE_REACH, KEPT_CELLS, inherit_rivers},
    lakes::{self, LAKE_REACH},
    nodes::{Node, Nodes, Square},
    refine::children_of,
    root::{self, OUTLET_REACH},
    sheet::Sheet,
    sweeps::{Passes, settle},
};
use crate::{
    space::Grid,
    workers::{TileKey, Workers},
};

/// The cells along a tile's side. The origin lies in the middle of a tile on every level, so it needs only one of each.
pub(super) const TILE: i32 = 128;
/// A tile holds this many more nodes on every side, which its sheet is made from.
pub(super) const MARGIN: i32 = 6;
/// The children nearer than this to the edge of their parents' square lack some of what decides them.
const UNSOUND_CHILDREN: i32 = 2 * INHERITANCE_REACH + 1;

/// Every new node is within six steps of an inherited one. None counts more than an inherited one does.
const BELOW_ROOT: Passes = Passes { sweeps: 8, recounts: 4, most_cells: 4 * KEPT_CELLS, has_start: false };
const ROOT_OF_COASTS: Passes = Passes { sweeps: 30, recounts: 20, most_cells: 256, has_start: true };
const ROOT_OF_HEIGHTS: Passes = Passes { sweeps: 96, recounts: 64, most_cells: 2048, has_start: true };

/// The tile that a cell, or the node at its north-western corner, belongs to.
pub(super) fn tile_of(cell: I64Vec2) -> I64Vec2 {
    (cell + i64::from(TILE / 2)) >> TILE.ilog2()
}

/// A tile's own cells.
pub(super) fn square_of(key: TileKey) -> Square {
    Square { level: key.level, first: key.place * i64::from(TILE) - i64::from(TILE / 2), side: TILE }
}

/// The tiles from one cell to another, row by row.
pub(super) fn tiles_between(level: u32, first: I64Vec2, last: I64Vec2) -> impl Iterator<Item = TileKey> {
    let [first, last] = [first, last].map(tile_of);
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| TileKey { level, place: I64Vec2::new(x, z) }))
}

/// One tile's worth of planning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Task {
    Nodes(TileKey),
    Sheet(TileKey),
}

/// The ground at a point of a coarse level.
pub(crate) struct Relief {
    /// Of the ground, or of the water on it.
    pub value: i32,
    /// In km2.
    pub catchment: i32,
}

impl Drainage {
    /// The nearest node to each sample of a square grid, on the level that suits its step.
    pub fn relief(&self, grid: &Grid) -> Vec<Relief> {
        let level = self.level_within(grid.step);
        let cell = self.rules.cell_units << level;
        let node_at = |position: I64Vec2| position.div_euclid(I64Vec2::splat(cell));
        let first = node_at(grid.origin);
        let last = node_at(grid.position(grid.size.map(|side| i64::from(side) - 1)));
        let mut nodes = Nodes::unset(Square { level, first, side: (last - first).max_element() as i32 + 1 });
        tiles_between(level, first, last).for_each(|key| nodes.copy_from(&self.nodes(key)));
        let nodes = self.lifted(&nodes).unwrap_or(nodes);
        let km2_per_cell = self.cell(0) * self.cell(0) / 1e6;
        let relief = |node: Node| Relief {
            value: self.rules.value_of(node.height),
            catchment: (f64::from(node.catchment) * km2_per_cell) as i32,
        };
        grid.positions().map(|position| relief(nodes.get((node_at(position) - first).as_ivec2()))).collect()
    }

    fn passes(&self, level: u32) -> Passes {
        match (level == self.rules.root, self.rules.follows_heights) {
            (false, _) => BELOW_ROOT,
            (true, false) => ROOT_OF_COASTS,
            (true, true) => ROOT_OF_HEIGHTS,
        }
    }

    /// How far in from the edge of a level's work its nodes are sound, before the sweeps.
    fn unsound(&self, level: u32) -> i32 {
        match (level == self.rules.root, self.rules.follows_heights) {
            (false, _) => UNSOUND_CHILDREN,
            (true, false) => 1,
            (true, true) => OUTLET_REACH,
        }
    }

    fn lake_reach(&self, level: u32) -> i32 {
        if level == self.rules.root || level == self.rules.lake_level { LAKE_REACH } else { 0 }
    }

    /// All the nodes that a tile depends on, on its own level.
    fn work_of(&self, key: TileKey) -> Square {
        let halo = MARGIN + self.unsound(key.level) + self.passes(key.level).reach() + self.lake_reach(key.level);
        square_of(key).grown((halo + 1) / 2 * 2)
    }

    fn parent_tiles(&self, key: TileKey) -> impl Iterator<Item = TileKey> + use<> {
        // The tiles' margins give the rest.
        let needed = self.work_of(key).parents().grown(-MARGIN);
        let tiles = tiles_between(needed.level, needed.first, needed.first + i64::from(needed.side - 1));
        (key.level < self.rules.root).then_some(tiles).into_iter().flatten()
    }

    pub(super) fn make_nodes(&self, key: TileKey) -> Nodes {
        let rules = &self.rules;
        let own = square_of(key).grown(MARGIN);
        if key.level > rules.root {
            return root::bare(rules, &self.guide, own.grown(1)).trimmed(1);
        }
        let work = self.work_of(key);
        let mut nodes = if key.level == rules.root {
            root::raised(rules, &self.guide, work)
        } else {
            let mut parents = Nodes::unset(work.parents());
            self.parent_tiles(key).for_each(|parent| parents.copy_from(&self.nodes(parent)));
            let mut children = children_of(rules, &self.guide, &parents);
            self.steepen(&mut children);
            inherit_rivers(rules, &parents, &self.intrusions(parents.square), &mut children);
            children
        };
        settle(rules, &mut nodes, &self.intrusions(work), self.unsound(key.level), self.passes(key.level));
        let lake_reach = self.lake_reach(key.level);
        let mut nodes = nodes.trimmed((work.side - own.side) / 2 - lake_reach);
        if key.level == rules.root {
            lakes::fill_sinks(&mut nodes);
        } else if key.level == rules.lake_level {
            let stamped = self.intrusions(nodes.square);
            lakes::dam_rivers(rules, &mut nodes, &stamped);
        }
        nodes.trimmed(lake_reach)
    }

    pub(super) fn nodes(&self, key: TileKey) -> Arc<Nodes> {
        self.tiles.get_once(key, || self.make_nodes(key))
    }

    /// A tile's sheet, planned on this thread if need be.
    pub(super) fn sheet(&self, key: TileKey) -> Arc<Sheet> {
        let bake = |nodes: &Nodes| self.bake(self.lifted(nodes).as_ref().unwrap_or(nodes));
        self.tiles.get_once(key, || match key.level {
            // They are nobody's parents, and so are not kept.
            0 => bake(&self.with_channels_spaced(self.make_nodes(key))),
            _ => bake(&self.nodes(key)),
        })
    }

    /// What some sheets of one level still need, level by level from the coarsest. Any task may be done at any time,
    /// but in this order none waits long for another.
    pub(super) fn tasks_for(&self, sheets: impl Iterator<Item = TileKey>) -> Vec<Vec<Task>> {
        let mut lacking: Vec<TileKey> = sheets.filter(|&key| self.tiles.find::<Sheet>(key).is_none()).collect();
        let mut rounds = vec![lacking.iter().copied().map(Task::Sheet).collect::<Vec<_>>()];
        lacking.retain(|&key| self.tiles.find::<Nodes>(key).is_none());
        while let Some(&TileKey { level, .. }) = lacking.first() {
            let parents = lacking.iter().flat_map(|&key| self.parent_tiles(key));
            let places: BTreeSet<[i64; 2]> = parents.map(|parent| parent.place.to_array()).collect();
            lacking = places.into_iter().map(|place| TileKey { level: level + 1, place: place.into() }).collect();
            lacking.retain(|&key| self.tiles.find::<Nodes>(key).is_none());
            rounds.push(lacking.iter().copied().map(Task::Nodes).collect());
        }
        rounds.retain(|round| !round.is_empty());
        rounds.reverse();
        rounds
    }

    pub fn perform(&self, task: Task) {
        match task {
            Task::Nodes(key) => drop(self.nodes(key)),
            Task::Sheet(key) => drop(self.sheet(key)),
        }
    }

    /// Plans some sheets of one level on all cores.
    pub(super) fn plan_sheets(&self, sheets: impl Iterator<Item = TileKey>, workers: &Workers) {
        for round in self.tasks_for(sheets) {
            workers.map(round, |task| self.perform(task));
        }
    }
}
