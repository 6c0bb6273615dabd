//! The triangles of the samples that matter.
//!
//! The worst-fitting sample of one triangle after another is added to a Delaunay triangulation, until none is off by more
//! than the stated error. A square's border is simplified first, from its own samples alone, so squares meet exactly.

use glam::{IVec2, Vec2, Vec4};

use super::delaunay::Delaunay;
use crate::{offline::band::Band, stages::Hold};

/// The most that the mesh is off under a road or over a tunnel, in metres: less than the room that they leave.
const ROAD_ERROR: f32 = 0.25;
/// The share of the stated error that the inside, and a border, may use. The rest is for the rounding of whoever checks.
const INSIDE_SHARE: f32 = 0.999;
const BORDER_SHARE: f32 = 0.99;
/// A large triangle is first searched along about this many of its rows, where most turn out not to fit.
const ROWS_TRIED: i32 = 5;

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
    pub fn simplified(&self, max_error: f32) -> Vec<[IVec2; 3]> {
        let last = self.size - 1;
        let [north_east, south_west] = [last.with_y(0), last.with_x(0)];
        if last.min_element() == 0 {
            return Vec::new();
        }
        let mut missing = Vec::new();
        for border in [[IVec2::ZERO, north_east], [IVec2::ZERO, south_west], [north_east, last], [south_west, last]] {
            self.add_border(border, max_error, &mut missing);
        }
        if self.band.samples.world.structures().is_some() {
            missing.extend(square(IVec2::ONE, last - 1).filter(|&at| self.is_fixed(at)));
        }
        let mut mesh = Delaunay::new(last);
        missing.into_iter().for_each(|at| mesh.insert(at, mesh.holding(at)));
        while let Some(triangle) = mesh.next_changed() {
            if let Some(at) = self.misfit(mesh.triangles()[triangle], max_error) {
                mesh.insert(at, triangle);
            }
        }
        // All four corners of a hole are vertices, so it is two triangles of its own.
        let is_in_hole = |&[a, b, c]: &[IVec2; 3]| {
            let first = a.min(b).min(c);
            a.max(b).max(c) - first == IVec2::ONE && self.band.clearance(self.index(first)).cell_is_hole
        };
        let whole = mesh.triangles().iter().copied().filter(|corners| !is_in_hole(corners));
        // Anticlockwise in x and z is clockwise from above.
        whole.map(|[a, b, c]| [a, c, b]).collect()
    }

    /// A sample under a triangle that is among the furthest from it, if any is too far.
    fn misfit(&self, corners @ [a, b, c]: [IVec2; 3], max_error: f32) -> Option<IVec2> {
        // Half a cell has no sample but its corners.
        if (b - a).perp_dot(c - a) == 1 {
            return None;
        }
        let is_by_road = corners.iter().all(|&at| self.band.clearance(self.index(at)).hold != Hold::Free);
        let max_error = if is_by_road { max_error.min(ROAD_ERROR) } else { max_error } * INSIDE_SHARE;
        let stride = (a.max(b).max(c).y - a.min(b).min(c).y) / ROWS_TRIED;
        let found_quickly = (stride > 1).then(|| self.worst_sample(corners, stride, max_error)).flatten();
        found_quickly.or_else(|| self.worst_sample(corners, 1, max_error))
    }

    /// Among rows that are `stride` apart.
    fn worst_sample(&self, [a, b, c]: [IVec2; 3], stride: i32, max_error: f32) -> Option<IVec2> {
        let base = self.height(a);
        let rise =
            (b - a).perp().as_vec2() * (self.height(c) - base) - (c - a).perp().as_vec2() * (self.height(b) - base);
        let slope: Vec2 = rise / (b - a).perp_dot(c - a) as f32;
        // The border has all the vertices that it will have.
        let low = a.min(b).min(c).max(IVec2::ONE);
        let high = a.max(b).max(c).min(self.size - 2);
        // A sample's share of a corner is twice the area that it spans with the other two: a whole number, and so exact.
        let whole = Vec4::splat((b - a).perp_dot(c - a) as f32);
        let share = |from: IVec2, to: IVec2, x: Vec4, z: i32| {
            (from.y - to.y) as f32 * (x - from.x as f32) + ((to.x - from.x) * (z - from.y)) as f32
        };
        // Four samples at a time. Each lane keeps its own worst, as z * width + x.
        let mut errors = Vec4::splat(max_error);
        let mut places = Vec4::NEG_ONE;
        let mut z = low.y + stride / 2;
        while z <= high.y {
            let mut first = low.with_y(z);
            while first.x <= high.x {
                let x = Vec4::new(0.0, 1.0, 2.0, 3.0) + first.x as f32;
                let [of_a, of_b] = [share(b, c, x, z), share(c, a, x, z)];
                let of_c = whole - of_a - of_b;
                let is_inside = of_a.min(of_b).min(of_c).min(high.x as f32 - x).cmpge(Vec4::ZERO);
                let is_corner = of_a.max(of_b).max(of_c).cmpeq(whole);
                let rise = slope.x * (x - a.x as f32) + slope.y * (z - a.y) as f32;
                let error = (Vec4::from_slice(&self.band.heights[self.index(first)..]) - base - rise).abs();
                let is_worse = error.cmpgt(errors) & is_inside & !is_corner;
                errors = Vec4::select(is_worse, error, errors);
                places = Vec4::select(is_worse, x + (z * self.size.x) as f32, places);
                first.x += 4;
            }
            z += stride;
        }
        let place = places[errors.max_position()] as i32;
        (place >= 0).then(|| IVec2::new(place % self.size.x, place / self.size.x))
    }
}
