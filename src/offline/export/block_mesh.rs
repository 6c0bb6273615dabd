//! The faces of blocks as a mesh. They are not merged, and walls are cut wherever a neighbour's corner touches them,
//! because an edge that ends in the middle of another sparkles in renderers that do not overlap faces as ours does.

use std::io;

use glam::{IVec2, Vec2, Vec3};

use super::{CheckedExport, ExportTile, Writer, band::Band};
use crate::{
    error::Error,
    formats::glb::{Glb, Material, Piece, Vertex},
};

/// The columns along the side of one task's square: few enough that welding their vertices stays in the cache.
const TASK_SIDE: u32 = 96;

impl CheckedExport<'_> {
    pub(super) fn add_blocks(&self, glb: &mut Glb, tile: &ExportTile, writer: &mut Writer) -> io::Result<()> {
        let layers = self.block_layers();
        let tops = layers.iter().map(|(name, [top, _])| Material::matte(name.clone(), *top));
        let sides = layers.iter().map(|(name, [_, side])| Material::matte(format!("{name} side"), *side));
        let materials: Vec<Material> = tops.chain(sides).collect();
        let width = tile.region.size[0];
        let firsts: Vec<u32> = (0..width).step_by(TASK_SIDE as usize).collect();
        let Writer { sampler, folder, advance, .. } = writer;
        let streamed = self.stream_rows(sampler, &tile.region, TASK_SIDE, 0, |band| {
            for batch in firsts.chunks(self.world.workers().count() * 2) {
                let square = |&first: &u32| {
                    let end = IVec2::new(width.min(first + TASK_SIDE) as i32, (band.first_row + band.rows()) as i32);
                    self.block_faces(&band, tile, layers.len(), IVec2::new(first as i32, band.first_row as i32), end)
                };
                let squares: Vec<Vec<Piece>> = self.world.workers().map(batch, square);
                for (material, piece) in squares.into_iter().flat_map(|pieces| materials.iter().zip(pieces)) {
                    glb.add(material, piece).map_err(Error::writing(&folder.path))?;
                }
            }
            if self.world.has_inland_water() {
                glb.add(&self.water_material(), self.block_water(&band)).map_err(Error::writing(&folder.path))?;
            }
            advance(u64::from(band.rows() * width))
        });
        streamed.map_err(io::Error::other)
    }

    /// Each layer's tops, then each layer's sides, for the columns from `first` up to `end`.
    fn block_faces(&self, band: &Band, tile: &ExportTile, layer_count: usize, first: IVec2, end: IVec2) -> Vec<Piece> {
        let blocks = &self.world.recipe().blocks;
        let mut pieces: Vec<Piece> = (0..2 * layer_count).map(|_| Piece::default()).collect();
        let depth = blocks.depth as f32;
        let step = tile.region.step as f32;
        let is_flush = blocks.fill && blocks.spacing == 1.0;
        let index = |column: IVec2| band.index(column.x, column.y);
        let is_hole = |column: IVec2| band.clearance(index(column)).is_hole();
        let span = |column: IVec2| {
            blocks.column(band.heights[index(column)].into(), step.into()).map(|span| span.map(|y| y as f32))
        };
        // Beyond the export there is nothing, which closes its sides.
        let is_exported = |column: IVec2| {
            (0..2).all(|axis| {
                (0..i64::from(self.export.region.size[axis]))
                    .contains(&(i64::from(tile.first[axis]) + i64::from(column[axis])))
            })
        };
        let top_of =
            |column: IVec2| span(column).filter(|_| is_flush && is_exported(column)).map_or(depth, |[_, top]| top);

        let mut left = Vec::new();
        let mut right = Vec::new();
        for column in (first.y..end.y).flat_map(|z| (first.x..end.x).map(move |x| IVec2::new(x, z))) {
            let Some([bottom, top]) = span(column).filter(|_| !is_hole(column)) else { continue };
            let layer = band.block_layer(index(column));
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
                &mut pieces[layer],
                Vec3::Y,
                &[at(south_west, top), at(north_west, top)],
                &[at(south_east, top), at(north_east, top)],
            );
            let sides = &mut pieces[layer_count + layer];
            strip(
                sides,
                Vec3::NEG_Y,
                &[at(north_west, bottom), at(south_west, bottom)],
                &[at(north_east, bottom), at(south_east, bottom)],
            );
            for outward in [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X]
                .into_iter()
                .filter(|&outward| !is_hole(column + outward))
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
        pieces.into_iter().map(Piece::welded).collect()
    }
}

fn at(point: Vec2, y: f32) -> Vec3 {
    Vec3::new(point.x, y, point.y)
}

/// Fills a rectangle between its left and right edges, as seen from the front, each a run of points upward.
fn strip(piece: &mut Piece, normal: Vec3, left: &[Vec3], right: &[Vec3]) {
    let first = piece.vertices.len() as u32;
    let left_top = first + left.len() as u32 - 1;
    let right_top = first + (left.len() + right.len()) as u32 - 1;
    piece.vertices.extend(left.iter().chain(right).map(|&position| Vertex { position, normal }));
    piece.indices.extend((left_top + 1..right_top).flat_map(|low| [first, low, low + 1]));
    piece.indices.extend((first..left_top).flat_map(|low| [low, right_top, low + 1]));
}
