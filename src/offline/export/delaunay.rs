//! A Delaunay triangulation of some points of a small grid.
//!
//! Whole numbers make its tests exact, and its caller knows which triangle holds a new point. A general library can use
//! neither, and takes several times as long.

use std::collections::VecDeque;

use glam::{I64Vec2, IVec2};

/// In place of a twin, on the rim.
const RIM: u32 = u32::MAX;

/// Triangle `t` has the edges 3t to 3t + 2, and turns from x towards z.
pub(super) struct Delaunay {
    /// Where each edge starts.
    corners: Vec<[IVec2; 3]>,
    /// The edge that runs back along each.
    twins: Vec<u32>,
    /// The triangles that have changed since they were last handed out, oldest first.
    changed: VecDeque<usize>,
    is_changed: Vec<bool>,
}

impl Delaunay {
    /// Of the corners of a rectangle from the origin.
    pub fn new(last: IVec2) -> Self {
        let corners = vec![[last.with_y(0), last.with_x(0), IVec2::ZERO], [last.with_x(0), last.with_y(0), last]];
        Self { corners, twins: vec![3, RIM, RIM, 0, RIM, RIM], changed: [0, 1].into(), is_changed: vec![true; 2] }
    }

    pub fn triangles(&self) -> &[[IVec2; 3]] {
        &self.corners
    }

    pub fn next_changed(&mut self) -> Option<usize> {
        self.changed.pop_front().inspect(|&triangle| self.is_changed[triangle] = false)
    }

    /// The triangle that holds a point of the rectangle, found by walking from the newest.
    pub fn holding(&self, point: IVec2) -> usize {
        let mut triangle = self.corners.len() - 1;
        loop {
            let corners = self.corners[triangle];
            match (0..3).find(|&edge| (corners[(edge + 1) % 3] - corners[edge]).perp_dot(point - corners[edge]) < 0) {
                Some(edge) => triangle = self.twins[3 * triangle + edge] as usize / 3,
                None => return triangle,
            }
        }
    }

    /// Adds a point that lies in a triangle or on its edge, and is not yet a corner.
    pub fn insert(&mut self, point: IVec2, triangle: usize) {
        let corners = self.corners[triangle];
        let sides = [0, 1, 2].map(|edge| (corners[edge], corners[(edge + 1) % 3], self.twins[3 * triangle + edge]));
        // Each side gets a triangle with the point. That of a side which the point is on has no area: within the mesh the
        // first flip mends it, and on the rim it is left out.
        let mut own = Some(triangle);
        let fan = sides.map(|(from, to, twin)| {
            (twin != RIM || (to - from).perp_dot(point - from) != 0)
                .then(|| own.take().unwrap_or_else(|| self.new_triangle()))
        });
        for (side, (from, to, twin)) in sides.into_iter().enumerate() {
            let spoke = |other: usize, edge: usize| fan[other % 3].map_or(RIM, |triangle| (3 * triangle + edge) as u32);
            if let Some(triangle) = fan[side] {
                self.set(triangle, [from, to, point], [twin, spoke(side + 1, 2), spoke(side + 2, 1)]);
            }
        }
        fan.into_iter().flatten().for_each(|triangle| self.mend(triangle));
    }

    fn new_triangle(&mut self) -> usize {
        self.corners.push([IVec2::ZERO; 3]);
        self.twins.extend([RIM; 3]);
        self.is_changed.push(false);
        self.corners.len() - 1
    }

    fn set(&mut self, triangle: usize, corners: [IVec2; 3], twins: [u32; 3]) {
        self.corners[triangle] = corners;
        for (edge, twin) in (3 * triangle..).zip(twins) {
            self.twins[edge] = twin;
            if twin != RIM {
                self.twins[twin as usize] = edge as u32;
            }
        }
        if !std::mem::replace(&mut self.is_changed[triangle], true) {
            self.changed.push_back(triangle);
        }
    }

    /// Flips the edge across from a triangle's last corner, and those beyond, until no circle holds a fourth corner.
    fn mend(&mut self, near: usize) {
        let across = self.twins[3 * near];
        if across == RIM {
            return;
        }
        let far = across as usize / 3;
        let [next, previous] = [1, 2].map(|step| (across as usize + step) % 3);
        let [from, to, point] = self.corners[near];
        let beyond = self.corners[far][previous];
        if !is_in_circle([from, to, point], beyond) {
            return;
        }
        let [to_beyond, from_beyond, to_point, from_point] =
            [3 * far + next, 3 * far + previous, 3 * near + 1, 3 * near + 2].map(|edge| self.twins[edge]);
        self.set(near, [from, beyond, point], [to_beyond, 3 * far as u32 + 2, from_point]);
        self.set(far, [beyond, to, point], [from_beyond, to_point, 3 * near as u32 + 1]);
        self.mend(near);
        self.mend(far);
    }
}

fn is_in_circle(corners: [IVec2; 3], point: IVec2) -> bool {
    let [a, b, c]: [I64Vec2; 3] = corners.map(|corner| (corner - point).into());
    a.length_squared() * b.perp_dot(c) + b.length_squared() * c.perp_dot(a) + c.length_squared() * a.perp_dot(b) > 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_triangles_tile_the_rectangle_and_no_circle_holds_a_point() {
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            let last = IVec2::new(random.i32(1..14), random.i32(1..14));
            let mut points = vec![IVec2::ZERO, last.with_x(0), last.with_y(0), last];
            let mut mesh = Delaunay::new(last);
            for _ in 0..60 {
                let point = IVec2::new(random.i32(0..=last.x), random.i32(0..=last.y));
                if !points.contains(&point) {
                    mesh.insert(point, mesh.holding(point));
                    points.push(point);
                }
            }
            let mut doubled_area = 0;
            for &[a, b, c] in mesh.triangles() {
                let [u, v] = [b - a, c - a].map(|side| side.as_dvec2());
                let centre = (v.perp() * -u.length_squared() + u.perp() * v.length_squared()) / (2.0 * u.perp_dot(v));
                assert!(u.perp_dot(v) > 0.0);
                assert!(points.iter().all(|point| (point - a).as_dvec2().distance(centre) > centre.length() - 1e-9));
                doubled_area += (b - a).perp_dot(c - a);
            }
            assert_eq!(doubled_area, 2 * last.element_product());
            assert!(points.iter().all(|point| mesh.triangles().as_flattened().contains(point)));
        }
    }
}
