//! The map round the camera, with the export's region and, while the frustum is frozen, the city's chunks.

use egui::{Align2, Color32, Pos2, Rect, Sense, Stroke, StrokeKind, TextureHandle, Ui, vec2};
use farland::{
    Camera, Region, World,
    glam::{DVec2, Vec3Swizzles},
};

use super::{Action, Model, overlay};

/// Its side, in points and in samples. The picture is larger, so that moving does not show its edge.
const SIDE: f32 = 168.0;
const SAMPLES: f64 = 144.0;
const DRAWN: Color32 = Color32::from_rgb(80, 255, 110);
const RESIDENT: Color32 = Color32::from_rgb(255, 160, 50);

#[derive(Default)]
pub struct Minimap {
    pub picture: Option<(Region, TextureHandle)>,
    /// Doublings from the world's own scale.
    zoom: i32,
}

impl Minimap {
    pub fn step(&self, world: &World) -> f64 {
        let terrain = &world.recipe().terrain;
        let span = terrain.size.map_or(1.5 / terrain.scale, |size| f64::from(size[0].max(size[1])) * 2.5);
        let (usual, most) = if world.city().is_some() {
            (4.0, 32.0)
        } else {
            // A drained world's terrain may be as wide as a continent, and its rivers are what there is to see.
            let span = if world.is_drained() { span.min(10_000.0) } else { span };
            ((span / SAMPLES).log2().round().exp2().max(1.0), 4096.0)
        };
        (usual * f64::from(self.zoom).exp2()).clamp(0.25, most)
    }

    pub fn show(&mut self, ui: &Ui, model: &Model, outline: Option<[DVec2; 2]>, actions: &mut Vec<Action>) {
        overlay(ui, "minimap", Align2::RIGHT_TOP, [-8.0, 8.0], |ui| {
            let world = model.document.world();
            let centre = model.motion.camera.position.xz();
            let spacing = world.recipe().blocks.spacing;
            let span = self.step(world) * spacing * SAMPLES;
            let (frame, response) = ui.allocate_exact_size(vec2(SIDE, SIDE), Sense::click());
            let painter = ui.painter_at(frame);
            let place =
                |point: DVec2| frame.center() + egui::Vec2::from(((point - centre) / span).as_vec2().to_array()) * SIDE;
            let area = |[first, last]: [DVec2; 2]| Rect::from_min_max(place(first), place(last));
            if let Some((region, texture)) = &self.picture {
                let corners = [DVec2::ZERO, DVec2::from(region.size.map(f64::from))]
                    .map(|corner| (DVec2::from(region.origin) + (corner - 0.5) * region.step) * spacing);
                painter.image(
                    texture.id(),
                    area(corners),
                    Rect::from_min_size(Pos2::ZERO, vec2(1.0, 1.0)),
                    Color32::WHITE,
                );
            }
            let edges = world
                .recipe()
                .terrain
                .size
                .map(|size| ([DVec2::ZERO, DVec2::from(size.map(f64::from)) * spacing], Color32::BLACK));
            for (corners, color) in edges.into_iter().chain(outline.map(|corners| (corners, Color32::YELLOW))) {
                painter.rect_stroke(area(corners), 0.0, Stroke::new(1.5, color), StrokeKind::Middle);
            }
            for (chunk, city) in model.meters.city_chunks.iter().zip(world.city().iter().cycle()) {
                let first = DVec2::from(chunk.first_cell.map(f64::from));
                let color = if chunk.drawn { DRAWN } else { RESIDENT };
                painter.rect(
                    area([first, first + f64::from(chunk.cells)].map(|cell| cell * city.cell_size())),
                    0.0,
                    color.gamma_multiply(0.35),
                    Stroke::new(1.0, color),
                    StrokeKind::Inside,
                );
            }
            let aspect = ui.ctx().content_rect().aspect_ratio().into();
            for (camera, reach) in
                [(model.motion.camera, 0.12)].into_iter().chain(model.frozen.map(|camera| (camera, 2.0)))
            {
                let [left, right] = [-1.0, 1.0].map(|x| {
                    place(
                        camera.position.xz()
                            + Camera { pitch: 0.0, ..camera }.ray(aspect, x, 0.0).xz().normalize() * span * reach,
                    )
                });
                painter.line(vec![left, place(camera.position.xz()), right], Stroke::new(1.5, Color32::WHITE));
            }
            painter.circle(frame.center(), 3.0, Color32::RED, Stroke::new(1.0, Color32::WHITE));
            if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.double_clicked()) {
                let offset = (pointer - frame.center()) / SIDE;
                actions.push(Action::GoTo(centre + DVec2::new(offset.x.into(), offset.y.into()) * span));
            }
            response.on_hover_text("North is up. Double-click to go there.");
            ui.horizontal(|ui| {
                self.zoom = (self.zoom + i32::from(ui.small_button(" - ").clicked())
                    - i32::from(ui.small_button(" + ").clicked()))
                .clamp(-6, 6);
                ui.weak(if span < 1000.0 {
                    format!("{span:.0} m across")
                } else {
                    format!("{:.1} km across", span / 1000.0)
                });
            });
        });
    }
}
