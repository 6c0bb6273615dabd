//! The surface of a band's water, as heights and as triangles.

use std::sync::Arc;

use glam::{IVec2, Vec3};
use rustc_hash::FxHashMap;

use crate::{
    meshes::{Material, Surface},
    offline::band::Band,
    recipe::{Blocks, Style},
    world::World,
};

/// Over a bed whose paint says how deep it lies, and over one that has its dry colour.
const OVER_PAINTED_BED: f32 = 0.55;
const OVER_BARE_BED: f32 = 0.85;

pub(in crate::offline) fn water_material(world: &World, is_bed_painted: bool) -> Arc<Material> {
    let opacity = if is_bed_painted { OVER_PAINTED_BED } else { OVER_BARE_BED };
    Arc::new(Material { roughness: 0.1, opacity, ..Material::matte("water", world.recipe().water.color) })
}

/// Cells of water that are one face.
struct Pool {
    first: IVec2,
    end: IVec2,
    /// At its corners, anticlockwise from the north-west.
    levels: [f32; 4],
}

impl Band {
    pub fn is_wet(&self, at: usize) -> bool {
        self.waters[at] > self.heights[at]
    }

    /// The water's level at a sample. Beside water it is that water's, under the bank, so that a surface through the
    /// samples reaches the shore.
    pub fn water_sheet(&self, at: usize) -> Option<f32> {
        if self.is_wet(at) {
            return Some(self.waters[at]);
        }
        let stride = self.stride();
        let rows = [at - stride, at, at + stride].into_iter().filter(|&row| row < self.waters.len());
        let around = rows.flat_map(|row| row - 1..=row + 1);
        let beside = around.filter(|&other| self.is_wet(other)).map(|other| self.waters[other]).reduce(f32::max);
        beside.map(|level| level.min(self.heights[at]))
    }

    /// A face over each cell from `first` up to `end` that has a wet corner. Level ones that adjoin are one.
    pub fn smooth_water(&self, first: IVec2, end: IVec2) -> Surface {
        let mut surface = Surface::default();
        if self.waters.is_empty() {
            return surface;
        }
        let spacing = self.spacing() as f32;
        let lip = self.samples.world.drawn_level(0.0, Style::Smooth) as f32;
        for Pool { first, end, levels } in self.pools(first, end) {
            let places = [first, first.with_y(end.y), end, end.with_y(first.y)].map(|place| place.as_vec2() * spacing);
            let corners = std::array::from_fn(|index| Vec3::new(places[index].x, levels[index] + lip, places[index].y));
            surface.add_quad(corners, Vec3::Y);
        }
        surface.welded()
    }

    fn pools(&self, first: IVec2, end: IVec2) -> Vec<Pool> {
        let stride = self.stride();
        let is_level = |levels: [f32; 4]| levels == [levels[0]; 4];
        let mut pools: Vec<Pool> = Vec::new();
        // The last level pool that starts in each column.
        let mut growing: FxHashMap<i32, usize> = FxHashMap::default();
        let mut cells: Vec<Option<[f32; 4]>> = Vec::new();
        let has_water = |row: i32| (self.index(first.x, row)..=self.index(end.x, row)).any(|at| self.is_wet(at));
        for row in (first.y..end.y).filter(|&row| has_water(row) || has_water(row + 1)) {
            let levels = |column: i32| {
                let at = self.index(column, row);
                let corners = [at, at + stride, at + stride + 1, at + 1];
                let level = |at: usize| self.water_sheet(at).expect("a corner is wet");
                corners.iter().any(|&at| self.is_wet(at)).then(|| corners.map(level))
            };
            cells.clear();
            cells.extend((first.x..end.x).map(levels));
            let mut east = first.x;
            for run in cells.chunk_by(|a, b| a == b && a.is_none_or(is_level)) {
                let west = east;
                east += run.len() as i32;
                let Some(levels) = run[0] else { continue };
                match growing.get(&west).map(|&index| &mut pools[index]) {
                    Some(pool) if pool.end == IVec2::new(east, row) && pool.levels == levels => pool.end.y += 1,
                    _ => {
                        growing.extend(is_level(levels).then_some((west, pools.len())));
                        pools.push(Pool { first: IVec2::new(west, row), end: IVec2::new(east, row + 1), levels });
                    }
                }
            }
        }
        pools
    }

    /// The top of each column of water from `first` up to `end`, and the sides of it that stand over lower water or ground.
    pub fn block_water(&self, first: IVec2, end: IVec2) -> Surface {
        let mut surface = Surface::default();
        if self.waters.is_empty() {
            return surface;
        }
        let spacing = self.spacing() as f32;
        let ground = |at: usize| Blocks::whole_metres(self.heights[at].into()) as f32;
        let water = |at: usize| {
            let top = self.samples.world.drawn_level(self.waters[at].into(), Style::Blocks) as f32;
            (top > ground(at)).then_some(top)
        };
        for row in first.y..end.y {
            let tops: Vec<Option<f32>> = (first.x..end.x).map(|column| water(self.index(column, row))).collect();
            let corner = |column: i32, [x, z]: [i32; 2], y: f32| {
                Vec3::new((column * 2 + x) as f32 * spacing / 2.0, y, (row * 2 + z) as f32 * spacing / 2.0)
            };
            let mut west = first.x;
            for run in tops.chunk_by(|a, b| a == b) {
                let east = west + run.len() as i32 - 1;
                if let Some(top) = run[0] {
                    let corners = [(west, [-1, -1]), (west, [-1, 1]), (east, [1, 1]), (east, [1, -1])];
                    surface.add_quad(corners.map(|(column, toward)| corner(column, toward, top)), Vec3::Y);
                    for (column, [x, z]) in
                        (west..=east).flat_map(|column| [[1, 0], [0, 1], [-1, 0], [0, -1]].map(|side| (column, side)))
                    {
                        let faced = self.index(column + x, row + z);
                        let foot = water(faced).unwrap_or(ground(faced));
                        if foot < top {
                            let [left, right] = [[x - z, z + x], [x + z, z - x]];
                            let corners = [(left, top), (left, foot), (right, foot), (right, top)];
                            let normal = Vec3::new(x as f32, 0.0, z as f32);
                            surface.add_quad(corners.map(|(toward, y)| corner(column, toward, y)), normal);
                        }
                    }
                }
                west = east + 1;
            }
        }
        surface.welded()
    }
}
