//! Questions about the ground as it is drawn, in metres: its height, its normal, what stands on it and what a ray hits.

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use crate::{
    field::{Field, Object},
    recipe::Style,
    shaders::shared::sample::CLEARED,
    space::UNITS_PER_METRE,
    world::World,
};

/// The slope is measured over this distance each way, in metres.
const NORMAL_REACH: f64 = 0.5;
/// A ray's shortest step, and what each metre from its start adds to that.
const SHORTEST_STEP: f64 = 0.05;
const STEP_GROWTH: f64 = 0.001;
const LONGEST_RAY: f64 = 1e7;

/// Where a ray meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The point.
    pub position: DVec3,
    /// Its distance from the ray's start.
    pub distance: f64,
    /// The index of the layer there.
    pub layer: u8,
}

impl World {
    /// The y of the ground at a point: the smooth surface, or the top of the block column. None off a finite map,
    /// between spaced columns, and where a column has no blocks.
    pub fn ground_at(&self, x: f64, z: f64, style: Style) -> Option<f64> {
        let (blocks, point) = (&self.recipe().blocks, DVec2::new(x, z));
        let column = point / blocks.spacing;
        if style == Style::Smooth || !self.has_terrain() {
            return self.covers(x, z).then(|| self.height_at(column.x, column.y).into());
        }
        let column = column.round();
        let centre = column * blocks.spacing;
        let height = if blocks.round {
            self.block_height_at(column.x, column.y).into()
        } else {
            f64::from(self.height_at(column.x, column.y))
        };
        let is_there = self.covers(centre.x, centre.y)
            && (point - centre).abs().max_element() <= 0.5
            && (!blocks.fill || height > blocks.depth.into());
        is_there.then_some(height + f64::from(!blocks.fill))
    }

    /// The smooth surface's upward unit normal. Where `blocks.spacing` is not 1, `x` and `z` count columns.
    pub fn normal_at(&self, x: f64, z: f64) -> DVec3 {
        let fall = |dx: f64, dz: f64| f64::from(self.height_at(x - dx, z - dz) - self.height_at(x + dx, z + dz));
        DVec3::new(fall(NORMAL_REACH, 0.0), 2.0 * NORMAL_REACH * self.recipe().blocks.spacing, fall(0.0, NORMAL_REACH))
            .normalize()
    }

    /// The trees and rocks that stand on the `size` columns from column `first`, row by row.
    pub fn objects(&self, first: [i32; 2], size: [u32; 2]) -> impl Iterator<Item = Object> {
        let first = I64Vec2::from(first.map(i64::from));
        let end = first + I64Vec2::from(size.map(i64::from));
        self.objects_between(first * UNITS_PER_METRE as i64, end * UNITS_PER_METRE as i64, 1, |_| None)
    }

    /// The objects from `start` up to `end`, in the generator's units, on one site of every `thin` x `thin`.
    /// `known` may give a position's value and layer, to spare working them out.
    pub(crate) fn objects_between(
        &self,
        start: I64Vec2,
        end: I64Vec2,
        thin: u32,
        known: impl Fn(I64Vec2) -> Option<(i32, u8)>,
    ) -> impl Iterator<Item = Object> {
        let field = self.field();
        let pitch = Field::SITE * UNITS_PER_METRE as i64 * i64::from(thin);
        let squares = move |axis: usize| start[axis].div_euclid(pitch)..=end[axis].div_euclid(pitch);
        let ground = move |column: I64Vec2| {
            let at = Some(column * UNITS_PER_METRE as i64).filter(|at| at.cmpge(start).all() && at.cmplt(end).all())?;
            let (value, layer) = known(at).unwrap_or_else(|| {
                let point = self.point_at(at);
                (point.value, field.layer(&point))
            });
            (self.city().is_none() || value & CLEARED == 0).then_some((value, layer))
        };
        squares(1)
            .flat_map(move |z| squares(0).map(move |x| I64Vec2::new(x, z)))
            .filter_map(move |square| field.object_at(Field::kept_site(square, thin), &ground))
    }

    /// The first point within `reach` metres at which a ray is at or below the ground. Water and buildings do
    /// not stop it. It can pass through a tip narrower than 5 cm plus a thousandth of its distance.
    pub fn cast_ray(&self, start: DVec3, direction: DVec3, reach: f64, style: Style) -> Option<Hit> {
        let (direction, recipe) =
            (direction.try_normalize().filter(|_| start.is_finite() && reach >= 0.0)?, self.recipe());
        let summit = self.field().value_bounds[1] * recipe.terrain.height + 10.0;
        // How fast ground and ray can close on each other, per metre of ray.
        let closing = self.field().steepest / recipe.blocks.spacing * direction.xz().length() - direction.y;
        let gap_at = |distance: f64| {
            let at = start + direction * distance;
            self.ground_at(at.x, at.z, style).map(|ground| at.y - ground)
        };
        let (mut clear, mut distance) = (0.0, 0.0);
        while let gap = gap_at(distance)
            && gap.is_none_or(|gap| gap > 0.0)
        {
            if distance >= reach.min(LONGEST_RAY) || direction.y >= 0.0 && start.y + direction.y * distance > summit {
                return None;
            }
            let safe = gap.map_or(0.0, |gap| {
                (gap - if style == Style::Smooth { 0.0 } else { 1.0 + closing.max(0.0) }) / closing.max(1e-3)
            });
            (clear, distance) = (distance, (distance + safe.max(SHORTEST_STEP + distance * STEP_GROWTH)).min(reach));
        }
        while distance - clear > 1e-3 {
            let middle = clear.midpoint(distance);
            *if gap_at(middle).is_some_and(|gap| gap <= 0.0) { &mut distance } else { &mut clear } = middle;
        }
        let position = start + direction * distance;
        let column = position.xz() / recipe.blocks.spacing;
        let column = if style == Style::Smooth { column } else { column.round() };
        Some(Hit { position, distance, layer: self.layer_at(column.x, column.y) })
    }
}
