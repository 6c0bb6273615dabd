//! The smooth surface as simplified chunks, which share one picture of their paint and one of their roughness.

use std::{
    io::{self, Write},
    sync::Arc,
};

use glam::{IVec2, UVec2, Vec3};

use super::{
    CheckedExport, Part, Writer,
    scene_file::{SceneFile, Square},
    simplify::MeshPart,
    streaming::overlapped,
};
use crate::{
    formats::{Spool, png},
    meshes::{Material, Mesh, Scene, Surface, Vertex},
    offline::{
        band::Band,
        scene::{Paint, water_material},
    },
    recipe::Color,
    space::Region,
};

/// The cells along a chunk's side.
const CHUNK_CELLS: u32 = 128;
const NO_VERTEX: u32 = u32::MAX;

/// A row of chunks, and the colours and roughnesses of their rows of samples.
struct Swathe {
    squares: Vec<Square>,
    rows: Vec<(Vec<[u8; 3]>, Vec<u8>)>,
}

impl Swathe {
    fn write(&self, file: &mut SceneFile, colors: &mut dyn Write, roughnesses: &mut dyn Write) -> io::Result<()> {
        self.squares.iter().try_for_each(|(place, scene)| file.add(*place, scene))?;
        self.rows.iter().try_for_each(|(row, _)| colors.write_all(row.as_flattened()))?;
        self.rows.iter().try_for_each(|(_, row)| roughnesses.write_all(row))
    }
}

impl CheckedExport<'_> {
    pub(super) fn add_smooth_ground(
        &self,
        file: &mut SceneFile,
        region: &Region,
        writer: &mut Writer,
    ) -> io::Result<()> {
        let Writer { sampler, folder, advance, .. } = writer;
        sampler.weights = self.world.recipe().terrain.blend > 0.0;
        let size = UVec2::from(region.size);
        let ground = Arc::new(Material { roughness: 1.0, ..Material::matte("terrain", Color::WHITE) });
        let water = water_material(self.world, true);
        let paint = Paint::new(self.world.recipe(), !self.export.without.contains(Part::Water));
        let [has_ground, has_plants] = [Part::Ground, Part::Plants].map(|part| file.wants(part));
        let chunk = |band: &Band, column: u32| {
            let first = UVec2::new(column * CHUNK_CELLS, band.first_row);
            let cells @ [first, end] = [first, (first + CHUNK_CELLS).min(size - 1)].map(|sample| sample.as_ivec2());
            let part = MeshPart { band, first, size: end - first + 1 };
            let scene = Scene {
                ground: Mesh::of(has_ground.then(|| (ground.clone(), self.smooth_surface(&part, size)))),
                water: Mesh::of([(water.clone(), band.smooth_water(first, end))]),
                plants: if has_plants { self.plants(band, region, cells) } else { Vec::new() },
                ..Scene::default()
            };
            ([column, band.first_row / CHUNK_CELLS], scene)
        };
        let made_of = |band: &Band| {
            let workers = self.world.workers();
            let columns = 0..(size.x - 1).div_ceil(CHUNK_CELLS).max(1);
            // The next band paints the row that the two share.
            let end = band.first_row + band.rows();
            let rows = band.first_row..if end == size.y { end } else { end - 1 };
            let (squares, rows) = workers.join(
                || workers.map(columns, |column| chunk(band, column)),
                || workers.map(rows, |row| painted_row(band, row, &paint)),
            );
            Swathe { squares, rows }
        };
        let [mut colors, mut roughnesses] = [(); 2].map(|()| Spool::new(&folder.path));
        overlapped(
            |write| {
                self.stream_rows(sampler, region, CHUNK_CELLS, 1, |band| {
                    let swathe = made_of(&band);
                    advance(swathe.rows.len() as u64 * u64::from(size.x))?;
                    write(swathe)
                })
            },
            |swathes| {
                png::write_with(&mut colors, region.size, png::Pixel::Rgb, |colors| {
                    png::write_with(&mut roughnesses, region.size, png::Pixel::Grey, |roughnesses| {
                        swathes.iter().try_for_each(|swathe| swathe.write(file, colors, roughnesses))
                    })
                })
            },
        )?;
        file.glb.paint(&ground, [colors, roughnesses])
    }

    /// `size` is that of the pictures.
    fn smooth_surface(&self, part: &MeshPart, size: UVec2) -> Surface {
        let mut surface = Surface::default();
        let mut vertices = vec![NO_VERTEX; part.size.element_product() as usize];
        let spacing = self.spacing() as f32;
        for corner in part.simplified(self.export.max_error as f32).into_flattened() {
            let vertex = &mut vertices[(corner.y * part.size.x + corner.x) as usize];
            if *vertex == NO_VERTEX {
                *vertex = surface.vertices.len() as u32;
                let sample @ IVec2 { x, y: z } = part.first + corner;
                let at = part.band.index(x, z);
                let position = Vec3::new(x as f32 * spacing, part.band.heights[at], z as f32 * spacing);
                surface.vertices.push(Vertex { position, normal: part.band.normal(at, spacing) });
                surface.uvs.push((sample.as_vec2() + 0.5) / size.as_vec2());
            }
            surface.indices.push(*vertex);
        }
        surface
    }
}

/// Its colours and its roughnesses.
fn painted_row(band: &Band, row: u32, paint: &Paint) -> (Vec<[u8; 3]>, Vec<u8>) {
    let first = band.index(0, row as i32);
    let texels = (first..first + band.stride() - 2).map(|at| paint.at(band, at));
    texels.map(|[red, green, blue, roughness]| ([red, green, blue], roughness)).unzip()
}
