//! The triangles of the samples that matter.
//!
//! It is a Delaunay triangulation: each round adds the worst-fitting sample of every triangle, until none is off by
//! more than the stated error. A square's border is simplified first, from its own samples alone, so squares meet exactly.

use glam::{IVec2, IVec3, Vec3};
use spade::{DelaunayTriangulation, Point2, Triangulation};

use crate::{offline::band::Band, stages::Hold};

/// The most that the mesh is off under a road or over a tunnel, in metres: less than the room that they leave.
const ROAD_ERROR: f32 = 0.25;
/// The share of the stated error that the inside, and a border, may use. The rest is for the rounding of whoever checks.
const INSIDE_SHARE: f32 = 0.999;
const BORDER_SHARE: f32 = 0.99;

/// A square of a band's samples.
pub(super) struct MeshPart<'a> {
    pub band: &'a Band,
    pub first: IVec2,
    /// In samples.
    pub size: IVec2,
}

fn square(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z)))
}

impl MeshPart<'_> {
    /// A sample's index in the band.
    fn index(&self, at: IVec2) -> usize {
        self.band.index(self.first.x + at.x, self.first.y + at.y)
    }

    /// Whether a sample is a vertex whatever the error: round a hole, or on the outline of the ground under a road or
    /// over a tunnel, which no triangle may then cross.
    fn is_fixed(&self, at: IVec2) -> bool {
        let kind = |at: IVec2| std::mem::discriminant(&self.band.clearance(self.index(at)).hold);
        let own = self.band.clearance(self.index(at));
        let is_outline = own.hold != Hold::Free && square(at - 1, at + 1).any(|other| kind(other) != kind(at));
        own.touches_hole || is_outline || own.hold != Hold::Free && self.is_on_border(at)
    }

    fn is_on_border(&self, at: IVec2) -> bool {
        at.min_element() == 0 || at.cmpeq(self.size - 1).any()
    }

    fn height(&self, at: IVec2) -> f32 {
        self.band.heights[self.index(at)]
    }

    /// Adds the samples between two of a border that a line through them needs.
    fn add_border(&self, [start, end]: [IVec2; 2], max_error: f32, vertices: &mut Vec<IVec2>) {
        let length = (end - start).max_element();
        let rise = (self.height(end) - self.height(start)) / length as f32;
        let error = |step: i32| {
            let at = start + (end - start).signum() * step;
            let off = (self.height(at) - self.height(start) - rise * step as f32).abs();
            (if self.is_fixed(at) { f32::MAX } else { off }, at)
        };
        let worst = (1..length).map(error).max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, at)) = worst.filter(|&(off, _)| off > max_error * BORDER_SHARE) {
            vertices.push(at);
            self.add_border([start, at], max_error, vertices);
            self.add_border([at, end], max_error, vertices);
        }
    }

    /// The samples at the corners of each triangle, anticlockwise from above.
    pub fn simplified(&self, max_error: f32) -> Vec<IVec2> {
        let last = self.size - 1;
        let [north_east, south_west] = [last.with_y(0), last.with_x(0)];
        let mut missing = vec![IVec2::ZERO, north_east, south_west, last];
        for border in [[IVec2::ZERO, north_east], [IVec2::ZERO, south_west], [north_east, last], [south_west, last]] {
            self.add_border(border, max_error, &mut missing);
        }
        if self.band.samples.world.structures().is_some() {
            missing.extend(square(IVec2::ONE, last - 1).filter(|&at| self.is_fixed(at)));
        }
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
        whole.flat_map(|[a, b, c]| [a, c, b]).collect()
    }

    /// The sample under a triangle that is furthest from it, if that is too far.
    fn worst_sample(&self, [a, b, c]: [IVec2; 3], max_error: f32) -> Option<IVec2> {
        let heights = Vec3::from([a, b, c].map(|at| self.height(at)));
        let area = (b - a).perp_dot(c - a) as f32;
        let is_by_road = [a, b, c].iter().all(|&at| self.band.clearance(self.index(at)).hold != Hold::Free);
        let max_error = if is_by_road { max_error.min(ROAD_ERROR) } else { max_error };
        let mut worst = (max_error * INSIDE_SHARE * area, None);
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
                    && !self.is_on_border(start.with_x(x))
                {
                    worst = (error, Some(start.with_x(x)));
                }
                shares += rightward;
            }
        }
        worst.1
    }
}
