//! Blocks as a closed mesh. Faces are not merged, and walls are cut wherever a neighbour's corner touches them,
//! because an edge that ends in the middle of another sparkles in renderers that do not overlap faces as ours does.

use std::ops::Range;

use glam::{IVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::{Job, Tile, band::Band};
use crate::{
    city::Side,
    formats::glb::{Primitive, Vertex},
};

/// Few enough that welding their vertices stays in the cache.
const ROWS_PER_TASK: i32 = 32;

impl Job<'_> {
    /// Each layer's tops, then each layer's sides.
    pub(super) fn block_mesh(&self, band: &Band, tile: &Tile) -> Vec<Primitive> {
        let rows = tile.region.size[1] as i32;
        let firsts: Vec<i32> = (0..rows).step_by(ROWS_PER_TASK as usize).collect();
        let parts: Vec<_> = firsts
            .par_iter()
            .map(|&first| self.block_rows(band, tile, first..rows.min(first + ROWS_PER_TASK)))
            .collect();
        (0..parts[0].len())
            .into_par_iter()
            .map(|material| Primitive::joined(parts.iter().map(|part| &part[material])))
            .collect()
    }

    fn block_rows(&self, band: &Band, tile: &Tile, rows: Range<i32>) -> Vec<Primitive> {
        let (layers, blocks) = (&self.world.recipe().layers, &self.world.recipe().blocks);
        let tops = layers.iter().map(|layer| Primitive::new(layer.name.clone(), layer.color));
        let mut primitives: Vec<Primitive> = tops
            .chain(
                layers.iter().map(|layer| {
                    Primitive::new(format!("{} side", layer.name), layer.side_color.unwrap_or(layer.color))
                }),
            )
            .collect();
        let (depth, step, is_flush) =
            (blocks.depth as f32, tile.region.step as f32, blocks.fill && blocks.spacing == 1.0);
        let index = |column: IVec2| (column.y + 1) as usize * band.stride() + (column.x + 1) as usize;
        let height = |column: IVec2| {
            if blocks.round { band.heights[index(column)].round_ties_even() } else { band.heights[index(column)] }
        };
        // Beyond the export there is nothing, which closes its sides.
        let is_exported = |column: IVec2| {
            (0..2).all(|axis| {
                (0..i64::from(self.export.region.size[axis]))
                    .contains(&(i64::from(tile.first[axis]) + i64::from(column[axis])))
            })
        };
        let top_of = |column: IVec2| if is_flush && is_exported(column) { height(column).max(depth) } else { depth };

        let (mut left, mut right) = (Vec::new(), Vec::new());
        let width = tile.region.size[0] as i32;
        for column in rows.flat_map(|z| (0..width).map(move |x| IVec2::new(x, z))) {
            let (bottom, top) =
                if blocks.fill { (depth, height(column)) } else { (height(column), height(column) + step) };
            if top <= bottom || band.samples.is_hole(index(column)) {
                continue;
            }
            let layer = usize::from(band.layer(index(column)));
            // In half steps, so that both columns at a corner give it the same bits.
            let corner = |toward: IVec2| {
                if is_flush {
                    (column * 2 + toward).as_vec2() * (step / 2.0)
                } else {
                    column.as_vec2() * self.spacing() as f32 + toward.as_vec2() * (step / 2.0)
                }
            };
            let [north_west, south_west, south_east, north_east] =
                [(-1, -1), (-1, 1), (1, 1), (1, -1)].map(|toward| corner(toward.into()));
            strip(
                &mut primitives[layer],
                Vec3::Y,
                &[at(south_west, top), at(north_west, top)],
                &[at(south_east, top), at(north_east, top)],
            );
            let sides = &mut primitives[layers.len() + layer];
            strip(
                sides,
                Vec3::NEG_Y,
                &[at(north_west, bottom), at(south_west, bottom)],
                &[at(north_east, bottom), at(south_east, bottom)],
            );
            for outward in
                Side::ALL.map(Side::step).into_iter().filter(|&outward| !band.samples.is_hole(index(column + outward)))
            {
                let foot = if blocks.fill { top_of(column + outward) } else { bottom };
                let edge = |points: &mut Vec<Vec3>, sideways: IVec2| {
                    let [a, b] = [column + sideways, column + sideways + outward].map(top_of);
                    let cuts =
                        [a.min(b), a.max(b)].into_iter().filter(|&level| is_flush && foot < level && level < top);
                    points.clear();
                    points.extend(
                        [foot].into_iter().chain(cuts).chain([top]).map(|level| at(corner(outward + sideways), level)),
                    );
                    points.dedup();
                };
                if foot < top {
                    edge(&mut left, outward.perp());
                    edge(&mut right, -outward.perp());
                    strip(sides, at(outward.as_vec2(), 0.0), &left, &right);
                }
            }
        }
        primitives.into_iter().map(Primitive::welded).collect()
    }
}

fn at(point: Vec2, y: f32) -> Vec3 {
    Vec3::new(point.x, y, point.y)
}

/// Fills a rectangle between its left and right edges, as seen from the front, each a run of points upward.
fn strip(primitive: &mut Primitive, normal: Vec3, left: &[Vec3], right: &[Vec3]) {
    let first = primitive.vertices.len() as u32;
    let (left_top, right_top) = (first + left.len() as u32 - 1, first + (left.len() + right.len()) as u32 - 1);
    primitive.vertices.extend(left.iter().chain(right).map(|&position| Vertex { position, normal }));
    primitive.indices.extend((left_top + 1..right_top).flat_map(|low| [first, low, low + 1]));
    primitive.indices.extend((first..left_top).flat_map(|low| [low, right_top, low + 1]));
}
