//! The stamps' handles on the ground.

use egui::{Color32, CursorIcon, Painter, Response, Sense, Stroke, Ui, vec2};
use farland::{
    glam::{DVec2, DVec3, Vec3Swizzles},
    recipe::{Stamp, Stamps},
};

use super::{scene::Scene, stamps::set_points};

/// The stamps that are not chosen show only this near, in metres, and only so many of them.
const FURTHEST_SHOWN: f64 = 6000.0;
const MOST_SHOWN: usize = 40;
const HANDLE_SIDE: f32 = 20.0;
/// The points that each stretch of a path is laid on the ground by.
const PATH_POINTS: u32 = 12;
const CHOSEN: Color32 = Color32::from_rgb(255, 214, 70);
const EDGE: Color32 = Color32::from_rgba_unmultiplied_const(255, 214, 70, 130);

/// Draws them, and lets the user choose a stamp, move its points and change its size.
pub fn show(ui: &Ui, painter: &Painter, scene: &Scene, chosen: &mut Option<usize>, stamps: &mut Stamps) {
    let distance = |stamp: &Stamp| Some(DVec2::from(*stamp.points().first()?).distance(scene.camera.position.xz()));
    let near = stamps.iter().enumerate().filter_map(|(index, stamp)| Some((distance(stamp)?, index)));
    let mut near: Vec<(f64, usize)> = near.filter(|&(distance, _)| distance < FURTHEST_SHOWN).collect();
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    let others = near.into_iter().take(MOST_SHOWN).map(|(_, index)| index).filter(|&index| Some(index) != *chosen);
    for index in others.collect::<Vec<_>>().into_iter().chain(chosen.filter(|&index| index < stamps.len())) {
        let mut stamp = stamps[index].clone();
        let handles = Handles { ui, painter, scene, index };
        if handles.edit(&mut stamp, Some(index) == *chosen) {
            *chosen = Some(index);
        }
        if stamp != stamps[index] {
            stamps[index] = stamp;
        }
    }
}

/// Those of one stamp.
struct Handles<'a> {
    ui: &'a Ui,
    painter: &'a Painter,
    scene: &'a Scene,
    index: usize,
}

impl Handles<'_> {
    /// Returns whether one is pressed.
    fn edit(&self, stamp: &mut Stamp, is_chosen: bool) -> bool {
        let mut points: Vec<DVec2> = stamp.points().iter().map(|&point| point.into()).collect();
        let Some(&first) = points.first() else { return false };
        if is_chosen {
            self.draw_outline(stamp, &points);
            self.edit_size(stamp, first);
        }
        let mut is_pressed = false;
        let shown = if is_chosen { points.len() } else { 1 };
        let color = if is_chosen { CHOSEN } else { Color32::WHITE };
        for (number, point) in points[..shown].iter_mut().enumerate() {
            let (pressed, place) = self.handle(&format!("point {}", number + 1), *point, 6.0, color);
            is_pressed |= pressed;
            *point = place.map_or(*point, |place| place.map(in_tenths));
        }
        let points: Vec<[f64; 2]> = points.iter().map(DVec2::to_array).collect();
        if points != stamp.points() {
            set_points(stamp, points);
        }
        is_pressed
    }

    fn draw_outline(&self, stamp: &Stamp, points: &[DVec2]) {
        let along = |&[from, to]: &[DVec2; 2]| {
            (0..=PATH_POINTS).map(move |step| from.lerp(to, f64::from(step) / f64::from(PATH_POINTS)))
        };
        self.scene.draw_line(self.painter, &points.array_windows().flat_map(along).collect::<Vec<_>>(), CHOSEN);
        for &end in points.iter().step_by((points.len() - 1).max(1)) {
            self.scene.draw_ring(self.painter, end, stamp.radius, CHOSEN);
            self.scene.draw_ring(self.painter, end, stamp.radius + stamp.falloff, EDGE);
        }
    }

    /// The radius has its handle on the right, and the falloff on the left, so that neither hides the other.
    fn edit_size(&self, stamp: &mut Stamp, middle: DVec2) {
        let right = self.scene.camera.axes()[0].xz();
        if let (_, Some(place)) = self.handle("radius", middle + right * stamp.radius, 4.5, CHOSEN) {
            stamp.radius = in_tenths(place.distance(middle));
        }
        if let (_, Some(place)) = self.handle("falloff", middle - right * (stamp.radius + stamp.falloff), 4.5, EDGE) {
            stamp.falloff = in_tenths((place.distance(middle) - stamp.radius).max(0.0));
        }
    }

    /// Whether it is pressed, and where it is being dragged to.
    fn handle(&self, name: &str, place: DVec2, size: f32, color: Color32) -> (bool, Option<DVec2>) {
        let point = self.scene.on_ground(&[place])[0];
        let id = egui::Id::unique(("handle", self.index, name));
        let Some(middle) = self.scene.project(point).filter(|&middle| self.painter.clip_rect().contains(middle)) else {
            return (false, None);
        };
        let area = egui::Area::new(id).fixed_pos(middle - vec2(HANDLE_SIDE, HANDLE_SIDE) / 2.0).constrain(false);
        let grip = |ui: &mut Ui| ui.allocate_response(vec2(HANDLE_SIDE, HANDLE_SIDE), Sense::drag());
        let response = area.fade_in(false).show(self.ui.ctx(), grip).inner.on_hover_cursor(CursorIcon::Grab);
        let label = format!("{name} of stamp {}", self.index + 1);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &label));
        let size = if response.hovered() || response.dragged() { size + 2.0 } else { size };
        self.painter.circle(middle, size, color, Stroke::new(1.5, Color32::BLACK));
        (response.is_pointer_button_down_on(), self.dragged_to(&response, point))
    }

    /// It moves on the level at which it was taken hold of. The ground would not do, since the stamp changes that.
    fn dragged_to(&self, response: &Response, point: DVec3) -> Option<DVec2> {
        if response.drag_started() {
            self.ui.data_mut(|data| data.insert_temp(response.id, point.y));
        }
        let cursor = response.interact_pointer_pos().filter(|_| response.drag_delta() != egui::Vec2::ZERO)?;
        let ray = self.scene.ray(cursor);
        let steps = (self.ui.data(|data| data.get_temp::<f64>(response.id))? - ray.start.y) / ray.direction.y;
        (0.0..ray.reach).contains(&steps).then(|| (ray.start + ray.direction * steps).xz())
    }
}

fn in_tenths(metres: f64) -> f64 {
    (metres * 10.0).round() / 10.0
}
