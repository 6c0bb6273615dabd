//! The smooth surface as a simplified mesh, with a painted texture.
//!
//! meshoptimizer's error is an average over planes, not a bound. So each result is measured against every
//! sample, and made again with the samples that it missed locked in. Square parts are simplified apart, with
//! their borders locked, so parts and tiles meet exactly.

use std::thread;

use glam::{IVec2, UVec2, Vec3};
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::{Advance, Job, rasters::Band};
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
/// After this many tries a part keeps all its triangles.
const TRIES: u32 = 12;

impl Job<'_> {
    pub(super) fn smooth_mesh(&self, band: &Band, advance: Advance) -> Result<Primitive> {
        let (size, spacing) = (UVec2::from(band.samples.region.size) - 2, self.spacing() as f32);
        let parts: Vec<UVec2> = (0..size.y - 1)
            .step_by(PART as usize)
            .flat_map(|z| (0..size.x - 1).step_by(PART as usize).map(move |x| UVec2::new(x, z)))
            .collect();
        let mut indices = Vec::new();
        let threads = thread::available_parallelism().map_or(1, usize::from);
        for batch in parts.chunks(threads * 4) {
            let simplify = |first: &UVec2| {
                Part::new(band, *first, (size - *first).min(UVec2::splat(PART + 1)), spacing)
                    .simplified(self.export.max_error as f32)
            };
            thread::scope(|scope| {
                let workers: Vec<_> = batch
                    .chunks(4)
                    .map(|firsts| scope.spawn(|| firsts.iter().flat_map(simplify).collect::<Vec<u32>>()))
                    .collect();
                indices
                    .extend(workers.into_iter().flat_map(|worker| worker.join().expect("simplifying does not panic")));
            });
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

struct Part {
    width: u32,
    positions: Vec<Vec3>,
    /// Each sample's index in the band.
    sources: Vec<u32>,
    triangles: Vec<u32>,
}

impl Part {
    fn new(band: &Band, first: UVec2, size: UVec2, spacing: f32) -> Self {
        let samples = || (0..size.y).flat_map(|z| (0..size.x).map(move |x| UVec2::new(x, z)));
        let sources: Vec<u32> =
            samples().map(|at| (first.y + at.y + 1) * band.stride() as u32 + first.x + at.x + 1).collect();
        let positions = samples()
            .zip(&sources)
            .map(|(at, &source)| Vec3::new(at.x as f32 * spacing, band.heights[source as usize], at.y as f32 * spacing))
            .collect();
        let cells = samples().filter(|at| at.cmplt(size - 1).all()).map(|at| at.y * size.x + at.x);
        let triangles = cells.flat_map(|at| [[at, at + size.x, at + size.x + 1], [at, at + size.x + 1, at + 1]]);
        let triangles = triangles
            .filter(|corners| !corners.iter().any(|&corner| band.samples.is_hole(sources[corner as usize] as usize)))
            .flatten()
            .collect();
        Self { width: size.x, positions, sources, triangles }
    }

    /// Triangles of the band's samples.
    fn simplified(self, max_error: f32) -> Vec<u32> {
        let vertices = VertexDataAdapter::new(bytemuck::cast_slice(&self.positions), size_of::<Vec3>(), 0)
            .expect("positions are whole");
        let mut locked = vec![false; self.positions.len()];
        let options = SimplifyOptions::LockBorder | SimplifyOptions::ErrorAbsolute;
        let mut target = max_error * 0.4;
        let attempt = |_| {
            let triangles = meshopt::simplify_with_locks(&self.triangles, &vertices, &locked, 0, target, options, None);
            target *= 0.85;
            self.lock_misses(&triangles, max_error, &mut locked).then_some(triangles)
        };
        let triangles = (0..if max_error > 0.0 { TRIES } else { 0 }).find_map(attempt);
        triangles.as_ref().unwrap_or(&self.triangles).iter().map(|&corner| self.sources[corner as usize]).collect()
    }

    /// Locks the samples that are too far from the triangles, or under one that does not face up. True if none is.
    fn lock_misses(&self, triangles: &[u32], max_error: f32, locked: &mut [bool]) -> bool {
        let mut fits = true;
        for triangle in triangles.chunks_exact(3) {
            let [a, b, c] =
                [0, 1, 2].map(|i| IVec2::new((triangle[i] % self.width) as i32, (triangle[i] / self.width) as i32));
            let heights = Vec3::from([0, 1, 2].map(|i| self.positions[triangle[i] as usize].y));
            let (area, low, high) = ((c - a).perp_dot(b - a), a.min(b).min(c), a.max(b).max(c));
            for at in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z))) {
                let shares =
                    glam::IVec3::new((c - at).perp_dot(b - at), (a - at).perp_dot(c - at), (b - at).perp_dot(a - at));
                let index = at.y as usize * self.width as usize + at.x as usize;
                if area <= 0
                    || shares.min_element() >= 0
                        && (shares.as_vec3().dot(heights - self.positions[index].y) / area as f32).abs()
                            > max_error * 0.999
                {
                    (locked[index], fits) = (true, false);
                }
            }
        }
        fits
    }
}
