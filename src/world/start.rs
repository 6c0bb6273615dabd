//! Where the camera starts.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{World, query::position};
use crate::{
    space::{Camera, UNITS_PER_METRE},
    stages::Products,
};

/// Of a larger finite map than this across, only a part is shown, or haze would hide it.
const FURTHEST_START: f64 = 2400.0;
/// The same for an imported map, whose land is seen from higher up.
const FURTHEST_OVER_IMPORT: f64 = 12_000.0;
/// Spots and directions that are tried in an endless world.
const SPOTS_ACROSS: i32 = 9;
const DIRECTIONS: u32 = 8;
const STEPS_AHEAD: u32 = 20;

impl World {
    /// A camera that shows the world off: above a corner of a finite map, or at a viewpoint near the origin
    /// of an endless one, with low ground or water in front and high ground beyond.
    pub fn start_camera(&self) -> Camera {
        let recipe = self.recipe();
        let spacing = recipe.blocks.spacing;
        let height = recipe.terrain.height;
        if let Some(structures) = self.structures() {
            return structures.start_camera(recipe.view.fov);
        }
        if let Some((_, extent)) = recipe.terrain.size.and(recipe.imported_samples()) {
            return self.over_import(extent.into());
        }
        if let Some(size) = recipe.terrain.size {
            let extent = DVec2::from(size.map(f64::from)) * spacing;
            let middle = DVec3::new(extent.x / 2.0, height * 0.4, extent.y / 2.0);
            let reach = extent.length().min(FURTHEST_START).max(height).min(recipe.view.distance / 1.5);
            let back = reach * 0.31 / (recipe.view.fov.to_radians() / 2.0).tan().min(1.0);
            let position = middle + DVec3::new(0.75, 0.62, 0.8) * back + DVec3::Y * height * 0.3;
            return Camera::looking_at(position, middle + DVec3::new(0.1, 0.0, 0.105) * reach, recipe.view.fov);
        }
        if let Some(radius) = recipe.terrain.island {
            // Streams and lakes show only from higher up.
            let y = height * 0.55 + radius * if self.is_drained() { 0.3 } else { 0.04 };
            let position = DVec3::new(-0.62 * radius * spacing, y, 0.92 * radius * spacing);
            return Camera::looking_at(position, DVec3::Y * height * 0.1, recipe.view.fov);
        }
        if let Some(drainage) = self.drainage() {
            return self.vista(drainage);
        }
        let cell = (1.0 / recipe.terrain.scale).clamp(30.0, 6000.0);
        let spots = (0..SPOTS_ACROSS.pow(2)).map(|i| {
            DVec2::new(f64::from(i % SPOTS_ACROSS - SPOTS_ACROSS / 2), f64::from(i / SPOTS_ACROSS - SPOTS_ACROSS / 2))
        });
        let views = spots.flat_map(|spot| {
            (0..DIRECTIONS).map(move |turn| ((spot * cell * 0.7).round(), f64::from(turn * 360 / DIRECTIONS)))
        });
        let scored = views.map(|(spot, yaw)| self.viewpoint(spot, yaw, cell));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are spots").1
    }

    /// A camera to the south of an imported map's high ground. `extent` is in columns.
    fn over_import(&self, extent: DVec2) -> Camera {
        let view = &self.recipe().view;
        let spacing = self.recipe().blocks.spacing;
        let spot =
            |index: i32| (DVec2::new(f64::from(index % SPOTS_ACROSS), f64::from(index / SPOTS_ACROSS)) + 0.5) * extent;
        let spots: Vec<DVec2> = (0..SPOTS_ACROSS.pow(2)).map(|index| spot(index) / f64::from(SPOTS_ACROSS)).collect();
        // The finest rivers of a wide map would take seconds to plan.
        let stages = self.stages();
        let step = (extent.min_element() / f64::from(SPOTS_ACROSS) * UNITS_PER_METRE) as u32;
        let mut heights = vec![0.0; spots.len()];
        let products = Products { heights: &mut heights, ..Products::default() };
        stages.sample_level(
            &spots.iter().copied().map(position).collect::<Vec<_>>(),
            stages.level_of_step(step),
            products,
        );
        let [low, high] = self.height_bounds();
        let weight = |height: f32| (f64::from(height) - low).max(1e-6);
        let weighted =
            spots.iter().zip(&heights).map(|(spot, &height)| (spot * spacing).extend(height.into()) * weight(height));
        let middle = (weighted.sum::<DVec3>() / heights.iter().copied().map(weight).sum::<f64>()).xzy();
        let reach =
            (extent.max_element() * spacing).min(FURTHEST_OVER_IMPORT).max(2.0 * (high - low)).min(view.distance / 1.5);
        let back = reach * 0.4 / (view.fov.to_radians() / 2.0).tan().min(1.0);
        let eye = middle + DVec3::new(0.25, 0.55, 0.9) * back;
        Camera::looking_at(eye.with_y(eye.y.max(high + 2.0)), middle + DVec3::Z * reach * 0.05, view.fov)
    }

    /// A camera over a column, and how much it sees.
    fn viewpoint(&self, spot: DVec2, yaw: f64, cell: f64) -> (f64, Camera) {
        let recipe = self.recipe();
        let sea = self.water_level().unwrap_or(f64::MIN);
        let height = recipe.terrain.height;
        let ahead = DVec2::new(yaw.to_radians().sin(), -yaw.to_radians().cos());
        let distance_at = |step: u32| cell * 0.008 * f64::from(step * step);
        let grounds = self.column_heights((0..=STEPS_AHEAD).map(|step| spot + ahead * distance_at(step)));
        let underfoot = f64::from(grounds[0]);
        let eye = underfoot.max(sea) + (height * 0.035).max(4.0);
        // The steepest that any ground so far rises from the eye. Ground that is steeper still can be seen.
        let mut horizon = -0.6;
        let mut steps_seen = 0.0;
        let mut water_seen = 0.0_f64;
        let mut far_summit = 0.0_f64;
        let steps = if underfoot > sea { STEPS_AHEAD } else { 0 };
        for step in 1..=steps {
            let found = f64::from(grounds[step as usize]);
            let slope = (found.max(sea) - eye) / distance_at(step);
            if slope > horizon {
                horizon = slope;
                steps_seen += 1.0;
                water_seen += f64::from(found < sea);
                if step > STEPS_AHEAD / 2 {
                    far_summit = far_summit.max(found / height);
                }
            }
        }
        // Some water and a far summit are good. Too much water is not, nor is a wall in front of the eye.
        let water = water_seen.min(4.0) * 1.5 - (water_seen - 7.0).max(0.0) * 2.0;
        let score = steps_seen + (water + far_summit * 22.0 - (horizon - 0.3).max(0.0) * 40.0);
        let at = spot * recipe.blocks.spacing;
        // With the sun behind or beside, slopes have light and shade.
        let camera = Camera { position: DVec3::new(at.x, eye.round(), at.y), yaw, pitch: -6.0, fov: recipe.view.fov };
        (score + ahead.x * 1.5, camera)
    }
}
