//! Between the picture and the ground: what the cursor points at, and marks drawn on the land.

use std::f64::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Stroke, pos2};
use farland::{
    Camera, Ray, Style, World,
    glam::{DVec2, DVec3, Vec3Swizzles, Vec4Swizzles},
};

use super::Model;

const RING_POINTS: u32 = 72;

/// The world as one frame shows it.
#[derive(Clone)]
pub struct Scene {
    pub world: World,
    pub camera: Camera,
    pub style: Style,
    /// The camera's picture, of which the panel hides a part.
    window: Rect,
    view_distance: f64,
}

impl Scene {
    pub fn new(model: &Model, window: Rect) -> Self {
        let Model { document, motion, settings, .. } = model;
        let world = document.world().clone();
        Self { world, camera: motion.camera, style: settings.style, window, view_distance: settings.view_distance }
    }

    pub fn ray(&self, cursor: Pos2) -> Ray {
        let at = (cursor - self.window.center()) / self.window.size() * 2.0;
        let direction = self.camera.ray(self.window.aspect_ratio().into(), at.x.into(), (-at.y).into());
        Ray::new(self.camera.position, direction, self.view_distance)
    }

    /// The ground under the cursor.
    pub fn pick(&self, cursor: Pos2) -> Option<DVec3> {
        Some(self.world.cast_rays(&[self.ray(cursor)], self.style)[0]?.position)
    }

    /// The ground in the middle of the picture, or else under the camera.
    pub fn middle(&self) -> DVec3 {
        let below = || self.on_ground(&[self.camera.position.xz()])[0];
        self.pick(self.window.center()).unwrap_or_else(below)
    }

    pub fn on_ground(&self, places: &[DVec2]) -> Vec<DVec3> {
        let heights = self.world.heights_at(&places.iter().map(DVec2::to_array).collect::<Vec<_>>());
        places.iter().zip(heights).map(|(place, height)| DVec3::new(place.x, height.into(), place.y)).collect()
    }

    /// None for a point behind the camera.
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let relative = (point - self.camera.position).as_vec3().extend(1.0);
        let clip = self.camera.clip_from_relative(self.window.aspect_ratio().into()) * relative;
        let at = clip.xy() / clip.w;
        (clip.w > 0.1).then(|| self.window.lerp_inside(pos2(0.5 + at.x / 2.0, 0.5 - at.y / 2.0).to_vec2()))
    }

    /// A line that lies on the ground. A dark edge lets it show on snow.
    pub fn draw_line(&self, painter: &Painter, places: &[DVec2], color: Color32) {
        let points: Vec<Option<Pos2>> = self.on_ground(places).into_iter().map(|point| self.project(point)).collect();
        for stroke in [Stroke::new(3.5, Color32::from_black_alpha(color.a() / 2)), Stroke::new(1.5, color)] {
            for run in points.split(Option::is_none) {
                painter.line(run.iter().flatten().copied().collect(), stroke);
            }
        }
    }

    pub fn draw_ring(&self, painter: &Painter, middle: DVec2, radius: f64, color: Color32) {
        let place = |turn| middle + DVec2::from_angle(f64::from(turn) / f64::from(RING_POINTS) * TAU) * radius;
        self.draw_line(painter, &(0..=RING_POINTS).map(place).collect::<Vec<_>>(), color);
    }
}
