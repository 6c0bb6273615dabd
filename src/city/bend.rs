//! The bend that curves the streets: two shears, so that the way back is exact too.

use glam::{DVec2, IVec2};

use super::{City, Salt, spline};

/// Cells between the knots of the bend, and the steepest that it shears the grid.
const BEND_CELLS: f64 = 6.0;
const MAX_SHEAR: f64 = 0.4;

/// The knots that each shear last blended, and the number of the first. Nearby points share them.
#[derive(Default)]
pub(super) struct Knots([Option<(i32, [f64; 3])>; 2]);

impl City {
    /// Where a point of the grid lies in the world.
    pub fn to_world(&self, grid: DVec2) -> DVec2 {
        let knots = &mut Knots::default();
        let x = grid.x + self.shear(0, grid.y, knots);
        DVec2::new(x, grid.y + self.shear(1, x, knots))
    }

    /// Where a point of the world lies on the grid, on which cell `(x, z)` starts at `(x, z) * cell_size`.
    pub fn to_grid(&self, point: DVec2) -> DVec2 {
        self.to_grid_near(point, &mut Knots::default())
    }

    /// The same, quickly for one point after another nearby.
    pub(super) fn to_grid_near(&self, point: DVec2, knots: &mut Knots) -> DVec2 {
        let z = point.y - self.shear(1, point.x, knots);
        DVec2::new(point.x - self.shear(0, z, knots), z)
    }

    /// The furthest that the bend moves a point along an axis.
    pub(crate) fn bend_reach(&self) -> f64 {
        self.settings.curves * MAX_SHEAR * BEND_CELLS * self.cell_size() / 2.0
    }

    /// The most that a move of 1 m along each axis of the world can move a point along an axis of the grid.
    pub(super) fn bend_stretch(&self) -> f64 {
        let shear = self.settings.curves * MAX_SHEAR;
        1.0 + shear * (1.0 + shear)
    }

    #[inline]
    fn shear(&self, axis: usize, along: f64, knots: &mut Knots) -> f64 {
        if self.settings.curves == 0.0 {
            return 0.0;
        }
        let (first, weights) = spline(along / (BEND_CELLS * self.cell_size()));
        let knot = |i: usize| {
            ((self.random(Salt::Bend, IVec2::new(first + i as i32, axis as i32)) - 0.5) * 4.0).clamp(-1.0, 1.0)
        };
        knots.0[axis].take_if(|(known, _)| *known != first);
        let (_, knots) = knots.0[axis].get_or_insert_with(|| (first, std::array::from_fn(knot)));
        self.bend_reach() * (0..3).map(|i| weights[i] * knots[i]).sum::<f64>()
    }
}
