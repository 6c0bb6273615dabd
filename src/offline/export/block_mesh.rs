//! The faces of blocks as a mesh. They are not merged, and walls are cut wherever a neighbour's corner touches them,
//! because an edge that ends in the middle of another sparkles in renderers that do not overlap faces as ours does.

use std::{io, ops::Range, sync::Arc};

use glam::{IVec2, IVec3, Vec3Swizzles};

use super::{CheckedExport, ExportTile, Part, Writer, scene_file::SceneFile};
use crate::{
    meshes::{Material, Mesh, Scene, Surface, Vertex},
    offline::{band::Band, scene::water_material},
};

/// The columns along the side of a chunk: few enough that its vertices stay in the cache.
const CHUNK_SIDE: u32 = 96;
/// The ways that a face can look, and which of them are which.
const FACINGS: [IVec3; 6] = [IVec3::Y, IVec3::NEG_Y, IVec3::NEG_Z, IVec3::X, IVec3::Z, IVec3::NEG_X];
const UP: usize = 0;
const DOWN: usize = 1;
const WALLS: Range<usize> = 2..6;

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
        let mut faces = Faces::new(2 * layer_count, first, end);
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
            let sides = layer_count + layer;
            let vertex = |faces: &mut Faces, surface: usize, facing: usize, toward: IVec2, y: f32| {
                let vertex = Vertex { position: corner(toward).extend(y).xzy(), normal: FACINGS[facing].as_vec3() };
                faces.vertex(surface, column + toward.max(IVec2::ZERO), facing, vertex)
            };
            let [north_west, south_west, south_east, north_east] =
                [(-1, -1), (-1, 1), (1, 1), (1, -1)].map(IVec2::from);
            let upper =
                [south_west, north_west, south_east, north_east].map(|at| vertex(&mut faces, layer, UP, at, top));
            faces.strip(layer, &upper[..2], &upper[2..]);
            let lower =
                [north_west, south_west, north_east, south_east].map(|at| vertex(&mut faces, sides, DOWN, at, bottom));
            faces.strip(sides, &lower[..2], &lower[2..]);
            for facing in WALLS {
                let outward = FACINGS[facing].xz();
                let foot = if blocks.fill { top_of(column + outward) } else { bottom };
                if foot >= top || is_hole(column + outward) {
                    continue;
                }
                for (edge, sideways) in [(&mut left, outward.perp()), (&mut right, -outward.perp())] {
                    let [a, b] = [column + sideways, column + sideways + outward].map(top_of);
                    let cuts =
                        [a.min(b), a.max(b)].into_iter().filter(|&level| is_flush && foot < level && level < top);
                    edge.clear();
                    for level in [foot].into_iter().chain(cuts).chain([top]) {
                        edge.push(vertex(&mut faces, sides, facing, outward + sideways, level));
                    }
                    edge.dedup();
                }
                faces.strip(sides, &left, &right);
            }
        }
        faces.surfaces
    }
}

/// A chunk's surfaces, whose faces share their vertices. A vertex is sought only among those that stand on the same corner of
/// the grid and face the same way, which is much quicker than hashing it.
struct Faces {
    surfaces: Vec<Surface>,
    first: IVec2,
    corners_in_row: i32,
    /// For each corner and facing, the newest of a chain in `links`.
    newest: Vec<[u32; FACINGS.len()]>,
    links: Vec<Link>,
}

struct Link {
    surface: u32,
    vertex: u32,
    older: u32,
}

impl Faces {
    const NO_LINK: u32 = u32::MAX;

    fn new(surface_count: usize, first: IVec2, end: IVec2) -> Self {
        let corners = end - first + 1;
        Self {
            surfaces: vec![Surface::default(); surface_count],
            first,
            corners_in_row: corners.x,
            newest: vec![[Self::NO_LINK; _]; corners.element_product() as usize],
            links: Vec::new(),
        }
    }

    /// Its index in a surface. `corner` is the column that it stands north-west of.
    #[inline(always)]
    fn vertex(&mut self, surface: usize, corner: IVec2, facing: usize, vertex: Vertex) -> u32 {
        let place = corner - self.first;
        let newest = &mut self.newest[(place.y * self.corners_in_row + place.x) as usize][facing];
        let vertices = &mut self.surfaces[surface].vertices;
        let surface = surface as u32;
        let mut next = *newest;
        while let Some(link) = self.links.get(next as usize) {
            if link.surface == surface && vertices[link.vertex as usize].position == vertex.position {
                return link.vertex;
            }
            next = link.older;
        }
        let index = vertices.len() as u32;
        vertices.push(vertex);
        let older = std::mem::replace(newest, self.links.len() as u32);
        self.links.push(Link { surface, vertex: index, older });
        index
    }

    /// Fills a rectangle between its left and right edges, as seen from the front, each a run of vertices upward.
    fn strip(&mut self, surface: usize, left: &[u32], right: &[u32]) {
        let indices = &mut self.surfaces[surface].indices;
        right.array_windows().for_each(|&[low, high]| indices.extend([left[0], low, high]));
        left.array_windows().for_each(|&[low, high]| indices.extend([low, right[right.len() - 1], high]));
    }
}
