//! The smooth surface as a simplified mesh, with a painted texture.
//!
//! It is a Delaunay triangulation of the samples that matter: each round adds the worst-fitting sample of every
//! triangle, until none is off by more than the stated error. Square parts are done apart, each with all of
//! its border, so parts and tiles meet exactly.

use glam::{IVec2, IVec3, UVec2, Vec3};
use rayon::prelude::*;
use spade::{DelaunayTriangulation, Point2, Triangulation};

use super::{Advance, Job, band::Band};
use crate::{
    error::{Error, Result},
    formats::{
        glb::{Primitive, Vertex},
        png,
    },
    recipe::Color,
};

/// The cells along a part's side.
const PART: u32 = 128;

impl Job<'_> {
    pub(super) fn smooth_mesh(&self, band: &Band, advance: Advance) -> Result<Primitive> {
        let (size, spacing) = (UVec2::from(band.samples.region.size) - 2, self.spacing() as f32);
        let parts: Vec<UVec2> = (0..size.y - 1)
            .step_by(PART as usize)
            .flat_map(|z| (0..size.x - 1).step_by(PART as usize).map(move |x| UVec2::new(x, z)))
            .collect();
        let mut indices = Vec::new();
        for batch in parts.chunks(rayon::current_num_threads() * 8) {
            let simplify = |first: &UVec2| {
                Part { band, first: first.as_ivec2(), size: (size - *first).min(UVec2::splat(PART + 1)).as_ivec2() }
                    .simplified(self.export.max_error as f32)
            };
            indices.par_extend(batch.par_iter().flat_map_iter(simplify));
            advance(u64::from(size.element_product()) * batch.len() as u64 / parts.len() as u64)?;
        }

        let used = meshopt::optimize_vertex_fetch(&mut indices, &(0..band.heights.len() as u32).collect::<Vec<_>>());
        let sample = |at: u32| UVec2::new(at % band.stride() as u32 - 1, at / band.stride() as u32 - 1).as_vec2();
        let vertex = |&at: &u32| Vertex {
            position: Vec3::new(sample(at).x * spacing, band.heights[at as usize], sample(at).y * spacing),
            normal: band.normal(at as usize, spacing),
        };
        let (mut texture, palette) = (Vec::new(), self.palette());
        let colors = band.map(size.into(), |at| band.color(at, &palette));
        png::write(&mut texture, size.into(), png::Pixel::Rgb, [colors.as_flattened()])
            .map_err(Error::writing("the terrain's texture"))?;
        let places = used.iter().map(|&at| ((sample(at) + 0.5) / size.as_vec2()).into()).collect();
        Ok(Primitive {
            vertices: used.iter().map(vertex).collect(),
            indices,
            texture: Some((texture, places)),
            ..Primitive::new("terrain".into(), Color([255; 3]))
        })
    }
}

struct Part<'a> {
    band: &'a Band,
    first: IVec2,
    /// In samples.
    size: IVec2,
}

fn square(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z)))
}

impl Part<'_> {
    /// A sample's index in the band.
    fn index(&self, at: IVec2) -> usize {
        (self.first.y + at.y + 1) as usize * self.band.stride() + (self.first.x + at.x + 1) as usize
    }

    /// Triangles of the band's samples.
    fn simplified(&self, max_error: f32) -> Vec<u32> {
        let is_hole = |at: IVec2| self.band.samples.is_hole(self.index(at));
        let is_fixed =
            |at: &IVec2| at.min_element() == 0 || at.cmpeq(self.size - 1).any() || square(at - 1, at + 1).any(is_hole);
        let mut missing: Vec<IVec2> = square(IVec2::ZERO, self.size - 1).filter(is_fixed).collect();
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
        let whole = triangles.into_iter().filter(|corners: &[IVec2; 3]| !corners.iter().any(|&at| is_hole(at)));
        // Anticlockwise in x and z is clockwise from above.
        whole.flat_map(|[a, b, c]| [a, c, b]).map(|at| self.index(at) as u32).collect()
    }

    /// The sample under a triangle that is furthest from it, if that is too far.
    fn worst_sample(&self, [a, b, c]: [IVec2; 3], max_error: f32) -> Option<IVec2> {
        let height = |at: IVec2| self.band.heights[self.index(at)];
        let (heights, area) = (Vec3::from([a, b, c].map(height)), (b - a).perp_dot(c - a) as f32);
        // A hair under, for the rounding of whoever checks.
        let mut worst = (max_error * 0.999 * area, None);
        let (low, high, rightward) = (a.min(b).min(c), a.max(b).max(c), IVec3::new(b.y - c.y, c.y - a.y, a.y - b.y));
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
