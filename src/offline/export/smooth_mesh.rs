//! The smooth surface as a simplified mesh, with a painted texture.
//!
//! It is a Delaunay triangulation of the samples that matter: each round adds the worst-fitting sample of every
//! triangle, until none is off by more than the stated error. Square parts are done apart, each with all of
//! its border, so parts and tiles meet exactly.

use std::io;

use glam::{IVec2, IVec3, UVec2, Vec3};
use spade::{DelaunayTriangulation, Point2, Triangulation};

use super::{CheckedExport, ExportTile, Writer, band::Band};
use crate::{
    error::Error,
    formats::{
        Spool,
        glb::{Glb, Material, Piece, Vertex},
        png,
    },
    offline::palette::Palette,
    recipe::Color,
    stages::Hold,
};

/// The cells along a part's side.
const PART: u32 = 128;
/// The most that the mesh is off under a road or over a tunnel, in metres: less than the room that they leave.
const ROAD_ERROR: f32 = 0.25;
const NO_VERTEX: u32 = u32::MAX;

/// Gives numbers to the samples that become vertices, band by band.
#[derive(Default)]
struct Numbering {
    count: u32,
    /// The number of each sample of the last band.
    vertices: Vec<u32>,
}

impl CheckedExport<'_> {
    pub(super) fn add_smooth_ground(&self, glb: &mut Glb, tile: &ExportTile, writer: &mut Writer) -> io::Result<()> {
        let Writer { sampler, folder, advance, .. } = writer;
        sampler.weights = self.world.recipe().terrain.blend > 0.0;
        let size = tile.region.size;
        let material = Material::matte("terrain".into(), Color([255; 3]));
        let palette = Palette::new(self.world.recipe());
        let mut numbering = Numbering::default();
        let mut texture = Spool::new(&folder.path)?;
        png::write_with(&mut texture, size, png::Pixel::Rgb, |pixels| {
            let streamed = self.stream_rows(sampler, &tile.region, PART, 1, |band| {
                // The next band paints the row that the two share.
                let end = band.first_row + band.rows();
                let painted = if end == size[1] { end } else { end - 1 };
                let colors = band.map([size[0], painted], |at| band.color(at, &palette));
                let piece = self.smooth_piece(&band, size.into(), &mut numbering);
                let water = if self.world.has_inland_water() { self.smooth_water(&band) } else { Piece::default() };
                let written = pixels
                    .write_all(colors.as_flattened())
                    .and_then(|()| glb.extend(&material, &piece))
                    .and_then(|()| glb.add(&self.water_material(), water));
                written.map_err(Error::writing(&folder.path))?;
                advance(colors.len() as u64)
            });
            streamed.map_err(io::Error::other)
        })?;
        glb.texture = Some(texture);
        Ok(())
    }

    /// The triangles of a band that is one part deep.
    fn smooth_piece(&self, band: &Band, size: UVec2, numbering: &mut Numbering) -> Piece {
        let simplify = |first: u32| {
            let first = UVec2::new(first, band.first_row);
            let part =
                MeshPart { band, first: first.as_ivec2(), size: (size - first).min(UVec2::splat(PART + 1)).as_ivec2() };
            part.simplified(self.export.max_error as f32)
        };
        let firsts = (0..size.x - 1).step_by(PART as usize);
        let mut piece = Piece { indices: self.world.workers().map(firsts, simplify).concat(), ..Piece::default() };

        // This band's first row was the last one's last, and keeps its vertices.
        let stride = band.stride();
        let mut vertices = vec![NO_VERTEX; band.heights.len()];
        if let Some(shared) = numbering.vertices.rchunks(stride).nth(1) {
            vertices[stride..][..stride].copy_from_slice(shared);
        }
        let spacing = self.spacing() as f32;
        for index in &mut piece.indices {
            let at = *index as usize;
            if vertices[at] == NO_VERTEX {
                vertices[at] = numbering.count;
                numbering.count += 1;
                let sample = UVec2::new((at % stride) as u32 - 1, (at / stride) as u32 - 1 + band.first_row).as_vec2();
                let position = Vec3::new(sample.x * spacing, band.heights[at], sample.y * spacing);
                piece.vertices.push(Vertex { position, normal: band.normal(at, spacing) });
                piece.places.push(((sample + 0.5) / size.as_vec2()).into());
            }
            *index = vertices[at];
        }
        numbering.vertices = vertices;
        piece
    }
}

struct MeshPart<'a> {
    band: &'a Band,
    first: IVec2,
    /// In samples.
    size: IVec2,
}

fn square(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z)))
}

impl MeshPart<'_> {
    /// A sample's index in the band.
    fn index(&self, at: IVec2) -> usize {
        self.band.index(self.first.x + at.x, self.first.y + at.y)
    }

    /// Whether a sample is a vertex whatever the error: on the part's border, round a hole, or on the outline of the
    /// ground under a road or over a tunnel, which no triangle may then cross.
    fn is_fixed(&self, at: IVec2) -> bool {
        let kind = |at: IVec2| std::mem::discriminant(&self.band.clearance(self.index(at)).hold);
        let own = self.band.clearance(self.index(at));
        let is_outline = own.hold != Hold::Free && square(at - 1, at + 1).any(|other| kind(other) != kind(at));
        at.min_element() == 0 || at.cmpeq(self.size - 1).any() || own.touches_hole || is_outline
    }

    /// Triangles of the band's samples.
    fn simplified(&self, max_error: f32) -> Vec<u32> {
        let mut missing: Vec<IVec2> = square(IVec2::ZERO, self.size - 1).filter(|&at| self.is_fixed(at)).collect();
        let mut mesh = DelaunayTriangulation::<Point2<f64>>::new();
        let mut triangles = Vec::new();
        while !missing.is_empty() {
            for at in missing.drain(..) {
                mesh.insert(Point2::new(at.x.into(), at.y.into())).expect("samples are small whole numbers");
            }
            triangles.resize(mesh.num_inner_faces(), [IVec2::ZERO; 3]);
            for (face, checked) in mesh.inner_faces().zip(&mut triangles) {
                let corners = face.positions().map(|point| IVec2::new(point.x as i32, point.y as i32));
                // A triangle that was off has been split, so one that is unchanged fits.
                if std::mem::replace(checked, corners) != corners {
                    missing.extend(self.worst_sample(corners, max_error));
                }
            }
            // Each insertion starts its search from the last.
            missing.sort_unstable_by_key(|at| (at.y / 8, at.x, at.y));
        }
        // All four corners of a hole are vertices, so it is two triangles of its own.
        let is_in_hole = |&[a, b, c]: &[IVec2; 3]| {
            let first = a.min(b).min(c);
            a.max(b).max(c) - first == IVec2::ONE && self.band.clearance(self.index(first)).cell_is_hole
        };
        let whole = triangles.into_iter().filter(|corners| !is_in_hole(corners));
        // Anticlockwise in x and z is clockwise from above.
        whole.flat_map(|[a, b, c]| [a, c, b]).map(|at| self.index(at) as u32).collect()
    }

    /// The sample under a triangle that is furthest from it, if that is too far.
    fn worst_sample(&self, [a, b, c]: [IVec2; 3], max_error: f32) -> Option<IVec2> {
        let height = |at: IVec2| self.band.heights[self.index(at)];
        let heights = Vec3::from([a, b, c].map(height));
        let area = (b - a).perp_dot(c - a) as f32;
        let is_by_road = [a, b, c].iter().all(|&at| self.band.clearance(self.index(at)).hold != Hold::Free);
        let max_error = if is_by_road { max_error.min(ROAD_ERROR) } else { max_error };
        // A hair under, for the rounding of whoever checks.
        let mut worst = (max_error * 0.999 * area, None);
        let low = a.min(b).min(c);
        let high = a.max(b).max(c);
        let rightward = IVec3::new(b.y - c.y, c.y - a.y, a.y - b.y);
        for start in (low.y..=high.y).map(|z| low.with_y(z)) {
            let mut shares = IVec3::new(
                (b - start).perp_dot(c - start),
                (c - start).perp_dot(a - start),
                (a - start).perp_dot(b - start),
            );
            let row = &self.band.heights[self.index(start)..=self.index(start.with_x(high.x))];
            for (x, &height) in (low.x..).zip(row) {
                if shares.min_element() >= 0
                    && let error = shares.as_vec3().dot(heights - height).abs()
                    && error > worst.0
                {
                    worst = (error, Some(start.with_x(x)));
                }
                shares += rightward;
            }
        }
        worst.1
    }
}
