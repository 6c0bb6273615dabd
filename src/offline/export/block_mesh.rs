//! The faces of blocks as a mesh. They are not merged, and walls are cut wherever a neighbour's corner touches them,
//! because an edge that ends in the middle of another sparkles in renderers that do not overlap faces as ours does.

use std::{io, sync::Arc};

use glam::{IVec2, Vec2, Vec3};

use super::{CheckedExport, ExportTile, Part, Writer, scene_file::SceneFile};
use crate::{
    meshes::{Material, Mesh, Scene, Surface, Vertex},
    offline::{band::Band, scene::water_material},
};

/// The columns along the side of a chunk: few enough that welding their vertices stays in the cache.
const CHUNK_SIDE: u32 = 96;

impl CheckedExport<'_> {
    pub(super) fn add_blocks(&self, file: &mut SceneFile, tile: &ExportTile, writer: &mut Writer) -> io::Result<()> {
        let layers = self.block_layers();
        let tops = layers.iter().map(|(name, [top, _])| Material::matte(name, *top));
        let sides = layers.iter().map(|(name, [_, side])| Material::matte(format!("{name} side"), *side));
        let materials: Vec<Arc<Material>> = tops.chain(sides).map(Arc::new).collect();
        let water = water_material(self.world, false);
        let has_plants = file.wants(Part::Plants);
        let width = tile.region.size[0];
        let columns: Vec<u32> = (0..width.div_ceil(CHUNK_SIDE)).collect();
        let chunk = |band: &Band, column: u32| {
            let first = IVec2::new((column * CHUNK_SIDE) as i32, band.first_row as i32);
            let end = first + IVec2::new(CHUNK_SIDE.min(width - first.x as u32) as i32, band.rows() as i32);
            let faces = self.block_faces(band, tile, layers.len(), first, end);
            let scene = Scene {
                ground: Mesh::of(materials.iter().cloned().zip(faces)),
                water: Mesh::of([(water.clone(), band.block_water(first, end))]),
                plants: if has_plants { self.plants(band, &tile.region, [first, end]) } else { Vec::new() },
                ..Scene::default()
            };
            ([column, band.first_row / CHUNK_SIDE], scene)
        };
        let workers = self.world.workers();
        file.add_all(|add| {
            self.stream_rows(&mut writer.sampler, &tile.region, CHUNK_SIDE, 0, |band| {
                for batch in columns.chunks(workers.count() * 2) {
                    add(workers.map(batch, |&column| chunk(&band, column)))?;
                }
                (writer.advance)(u64::from(band.rows() * width))
            })
        })
    }

    /// Each layer's tops, then each layer's sides, for the columns from `first` up to `end`.
    fn block_faces(
        &self,
        band: &Band,
        tile: &ExportTile,
        layer_count: usize,
        first: IVec2,
        end: IVec2,
    ) -> Vec<Surface> {
        let blocks = &self.world.recipe().blocks;
        let mut surfaces: Vec<Surface> = (0..2 * layer_count).map(|_| Surface::default()).collect();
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
                &mut surfaces[layer],
                Vec3::Y,
                &[at(south_west, top), at(north_west, top)],
                &[at(south_east, top), at(north_east, top)],
            );
            let sides = &mut surfaces[layer_count + layer];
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
        surfaces.into_iter().map(Surface::welded).collect()
    }
}

fn at(point: Vec2, y: f32) -> Vec3 {
    Vec3::new(point.x, y, point.y)
}

/// Fills a rectangle between its left and right edges, as seen from the front, each a run of points upward.
fn strip(surface: &mut Surface, normal: Vec3, left: &[Vec3], right: &[Vec3]) {
    let first = surface.vertices.len() as u32;
    let left_top = first + left.len() as u32 - 1;
    let right_top = first + (left.len() + right.len()) as u32 - 1;
    surface.vertices.extend(left.iter().chain(right).map(|&position| Vertex { position, normal }));
    surface.indices.extend((left_top + 1..right_top).flat_map(|low| [first, low, low + 1]));
    surface.indices.extend((first..left_top).flat_map(|low| [low, right_top, low + 1]));
}
