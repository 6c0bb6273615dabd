//! Rays against the ground as it is drawn.

use glam::{DVec3, Vec3Swizzles};

use super::World;
use crate::recipe::Style;

/// A ray's shortest step, and what each metre from its start adds to that.
const SHORTEST_STEP: f64 = 0.05;
const STEP_GROWTH: f64 = 0.001;
const LONGEST_RAY: f64 = 1e7;
/// How near to the ground a hit is found, in metres along the ray.
const PRECISION: f64 = 1e-3;
/// No modifier raises the ground this far above its stated heights.
const SUMMIT_MARGIN: f64 = 10.0;
/// The rays that take their steps together on one core.
const RAYS_PER_TASK: usize = 128;

/// A ray to cast. Lengths are metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub start: DVec3,
    /// Its direction, of any length.
    pub direction: DVec3,
    /// How far it goes.
    pub reach: f64,
}

impl Ray {
    /// The ray from `start` that goes `reach` metres in `direction`.
    pub fn new(start: DVec3, direction: DVec3, reach: f64) -> Self {
        Self { start, direction, reach }
    }
}

/// Where a ray meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The point.
    pub position: DVec3,
    /// Its distance from the ray's start.
    pub distance: f64,
    /// The index of the layer there.
    pub layer: u8,
}

/// A ray on its way. It steps until it is under the ground, and then halves the last step over and over.
struct March {
    /// With a direction of unit length.
    ray: Ray,
    /// Its place in the caller's list.
    index: usize,
    /// How fast ground and ray can close on each other, per metre of ray.
    closing: f64,
    /// The furthest distance known to be in the open, the nearest known not to be, and the next to try.
    clear: f64,
    blocked: Option<f64>,
    next: f64,
}

enum Outcome {
    Going,
    Missed,
    Hit { distance: f64 },
}

impl March {
    fn point(&self, distance: f64) -> DVec3 {
        self.ray.start + self.ray.direction * distance
    }

    /// Takes in the ground at the distance that it tried. Nothing is higher than `summit`.
    fn advance(&mut self, ground: Option<f64>, summit: f64, style: Style) -> Outcome {
        let height = self.point(self.next).y;
        let gap = ground.map(|ground| height - ground);
        if gap.is_some_and(|gap| gap <= 0.0) {
            self.blocked = Some(self.next);
        } else {
            self.clear = self.next;
        }
        if let Some(blocked) = self.blocked {
            self.next = self.clear.midpoint(blocked);
            return if blocked - self.clear > PRECISION { Outcome::Going } else { Outcome::Hit { distance: blocked } };
        }
        if self.clear >= self.ray.reach.min(LONGEST_RAY) || self.ray.direction.y >= 0.0 && height > summit {
            return Outcome::Missed;
        }
        // A block's top may be rounded up, and may stand a column nearer than its sample.
        let slack = if style == Style::Smooth { 0.0 } else { 1.0 + self.closing.max(0.0) };
        let safe_step = gap.map_or(0.0, |gap| (gap - slack) / self.closing.max(1e-3));
        self.next = (self.clear + safe_step.max(SHORTEST_STEP + self.clear * STEP_GROWTH)).min(self.ray.reach);
        Outcome::Going
    }
}

impl World {
    /// The first point within `reach` metres at which a ray is at or below the ground. Water and buildings do
    /// not stop it. It can pass through a tip narrower than 5 cm plus a thousandth of its distance.
    pub fn cast_ray(&self, start: DVec3, direction: DVec3, reach: f64, style: Style) -> Option<Hit> {
        self.cast_together(&[Ray::new(start, direction, reach)], style)[0]
    }

    /// [`Self::cast_ray`] for each ray. Many at once are far quicker than one by one.
    pub fn cast_rays(&self, rays: &[Ray], style: Style) -> Vec<Option<Hit>> {
        self.workers().map(rays.chunks(RAYS_PER_TASK), |rays| self.cast_together(rays, style)).concat()
    }

    fn cast_together(&self, rays: &[Ray], style: Style) -> Vec<Option<Hit>> {
        let summit = self.height_bounds()[1] + SUMMIT_MARGIN;
        let mut hits = vec![None; rays.len()];
        let mut marches: Vec<March> =
            rays.iter().enumerate().filter_map(|(index, ray)| self.set_out(ray, index)).collect();
        let mut heights = Vec::new();
        while !marches.is_empty() {
            let columns = marches.iter().map(|march| self.column_under(march.point(march.next).xz(), style));
            if marches.len() == 1 {
                // A batch takes longer to set up than one height does.
                heights.extend(columns.map(|column| self.height_at(column.x, column.y)));
            } else {
                heights = self.column_heights(columns);
            }
            let mut heights = heights.drain(..);
            marches.retain_mut(|march| {
                let ground = heights.next().and_then(|height| self.ground(march.point(march.next).xz(), height, style));
                let outcome = march.advance(ground, summit, style);
                if let Outcome::Hit { distance } = outcome {
                    let position = march.point(distance);
                    let column = self.column_under(position.xz(), style);
                    hits[march.index] = Some(Hit { position, distance, layer: self.layer_at(column.x, column.y) });
                }
                matches!(outcome, Outcome::Going)
            });
        }
        hits
    }

    /// None for a ray that is no ray.
    fn set_out(&self, ray: &Ray, index: usize) -> Option<March> {
        let direction = ray.direction.try_normalize().filter(|_| ray.start.is_finite() && ray.reach >= 0.0)?;
        let closing = self.field().steepest / self.recipe().blocks.spacing * direction.xz().length() - direction.y;
        Some(March { ray: Ray { direction, ..*ray }, index, closing, clear: 0.0, blocked: None, next: 0.0 })
    }
}
