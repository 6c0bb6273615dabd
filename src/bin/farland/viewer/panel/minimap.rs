//! The map round the camera, with the export's region and, while the frustum is frozen, the city's chunks.

use egui::{Align2, Color32, CursorIcon, Painter, Pos2, Rect, Sense, Stroke, StrokeKind, TextureHandle, Ui, vec2};
use farland::{
    Camera, Region, World,
    glam::{DVec2, Vec3Swizzles},
};

use super::{
    Action, Model,
    export_box::{Drag, Grip, size_text},
    layout::{is_compact, overlay},
    numbers::{kilometres, metres},
    rows::from_right,
};
use crate::viewer::survey::{OVERVIEW_SAMPLES, overview_step};

const DRAWN: Color32 = Color32::from_rgb(80, 255, 110);
const RESIDENT: Color32 = Color32::from_rgb(255, 160, 50);
const BOX: Color32 = Color32::from_rgb(255, 224, 70);

#[derive(Default)]
pub struct Minimap {
    pub picture: Option<(Region, TextureHandle)>,
    is_folded: bool,
    /// Doublings from the world's own scale.
    zoom: i32,
    /// What holds the export's box, while that is shown, and the doublings from it.
    held: Option<(Extent, i32)>,
    is_dragging: bool,
}

/// A square of the world, in metres.
#[derive(Clone, Copy)]
struct Extent {
    centre: DVec2,
    span: f64,
}

/// An extent, and where it is on the screen.
#[derive(Clone, Copy)]
struct Chart {
    extent: Extent,
    frame: Rect,
}

impl Chart {
    fn place(self, point: DVec2) -> Pos2 {
        let share = ((point - self.extent.centre) / self.extent.span).as_vec2();
        self.frame.center() + vec2(share.x, share.y) * self.frame.width()
    }

    fn area(self, [first, last]: [DVec2; 2]) -> Rect {
        Rect::from_min_max(self.place(first), self.place(last))
    }

    fn metres(self, points: egui::Vec2) -> DVec2 {
        DVec2::new(points.x.into(), points.y.into()) * self.extent.span / f64::from(self.frame.width())
    }
}

/// The same step within what a map of this world is made at.
fn bounded_step(step: f64, world: &World) -> f64 {
    step.clamp(0.25, if world.city().is_some() { 32.0 } else { 4096.0 })
}

impl Minimap {
    fn extent(&self, model: &Model) -> Extent {
        let world = model.document.world();
        if let Some((held, zoom)) = self.held {
            return Extent { span: held.span * f64::from(zoom).exp2(), ..held };
        }
        let step = bounded_step(overview_step(world) * f64::from(self.zoom).exp2(), world);
        Extent { centre: model.motion.focus(), span: step * world.recipe().blocks.spacing * OVERVIEW_SAMPLES }
    }

    /// The column in its middle, and the columns to a pixel of its picture.
    pub fn wanted(&self, model: &Model) -> (DVec2, f64) {
        let world = model.document.world();
        let spacing = world.recipe().blocks.spacing;
        let Extent { centre, span } = self.extent(model);
        let step = (span / spacing / OVERVIEW_SAMPLES * 8.0).round() / 8.0;
        (centre / spacing, bounded_step(step, world))
    }

    /// Moves and zooms only when the box nears the edge or grows small, and never under a drag.
    fn hold(&mut self, outline: Option<[DVec2; 2]>) {
        let Some([first, last]) = outline else { return self.held = None };
        let centre = first.midpoint(last);
        let side = (last - first).max_element().max(1.0);
        let zoom = self.held.map_or(0, |(_, zoom)| zoom);
        let holds = |Extent { centre: middle, span }: Extent| {
            let reach = (first - middle).abs().max((last - middle).abs()).max_element();
            reach < span * 0.45 * f64::from(zoom).exp2() && side > span * 0.25
        };
        if !self.held.is_some_and(|(held, _)| self.is_dragging || holds(held)) {
            self.held = Some((Extent { centre, span: side * 1.8 }, zoom));
        }
    }

    /// Shows the export's `outline` if there is one, and returns any drag of it.
    pub fn show(
        &mut self,
        ui: &Ui,
        picture: Rect,
        model: &Model,
        outline: Option<[DVec2; 2]>,
        actions: &mut Vec<Action>,
    ) -> Option<Drag> {
        self.hold(outline);
        let mut drag = None;
        overlay(ui, "minimap", picture, Align2::RIGHT_TOP, |ui| {
            if self.is_folded && outline.is_none() {
                self.is_folded = !ui.small_button("Map").clicked();
                return;
            }
            let side = match (is_compact(ui), outline.is_some()) {
                (true, false) => 104.0,
                (true, true) => 140.0,
                (false, false) => 168.0,
                (false, true) => 260.0,
            };
            ui.set_width(side);
            let (frame, response) = ui.allocate_exact_size(vec2(side, side), Sense::click());
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Minimap"));
            let chart = Chart { extent: self.extent(model), frame };
            let painter = ui.painter_at(frame);
            self.land(&painter, chart, model);
            cameras(&painter, chart, model, ui.ctx().content_rect().aspect_ratio().into());
            drag = outline.and_then(|outline| export_box(ui, &painter, chart, outline));
            if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.double_clicked()) {
                actions.push(Action::GoTo(chart.extent.centre + chart.metres(pointer - frame.center())));
            }
            response.on_hover_text("North is up. Double-click to go there.");
            ui.horizontal(|ui| self.buttons(ui, chart.extent.span));
        });
        self.is_dragging = drag.is_some();
        drag
    }

    fn buttons(&mut self, ui: &mut Ui, span: f64) {
        ui.spacing_mut().item_spacing.x = 3.0;
        let mut button = |text: &str| ui.add(egui::Button::new(text).small().min_size(vec2(16.0, 0.0))).clicked();
        let change = i32::from(button("-")) - i32::from(button("+"));
        match &mut self.held {
            Some((_, zoom)) => *zoom = (*zoom + change).clamp(0, 4),
            None => self.zoom = (self.zoom + change).clamp(-6, 6),
        }
        let length = if span < 1000.0 { metres(span) } else { format!("{} km", kilometres(span)) };
        ui.weak(format!("{length}{}", if is_compact(ui) { "" } else { " across" }));
        if self.held.is_none() {
            from_right(ui, |ui| {
                self.is_folded = ui.small_button("×").on_hover_text("Fold the map away").clicked();
            });
        }
    }

    fn land(&self, painter: &Painter, chart: Chart, model: &Model) {
        let world = model.document.world();
        let spacing = world.recipe().blocks.spacing;
        if let Some((region, texture)) = &self.picture {
            let corners = [DVec2::ZERO, DVec2::from(region.size.map(f64::from))]
                .map(|corner| (DVec2::from(region.origin) + (corner - 0.5) * region.step) * spacing);
            let all = Rect::from_min_size(Pos2::ZERO, vec2(1.0, 1.0));
            painter.image(texture.id(), chart.area(corners), all, Color32::WHITE);
        }
        if let Some(size) = world.recipe().terrain.size {
            let edges = chart.area([DVec2::ZERO, DVec2::from(size.map(f64::from)) * spacing]);
            painter.rect_stroke(edges, 0.0, Stroke::new(1.5, Color32::BLACK), StrokeKind::Middle);
        }
        for (chunk, city) in model.meters.city_chunks.iter().zip(world.city().iter().cycle()) {
            let first = DVec2::from(chunk.first_cell.map(f64::from));
            let color = if chunk.drawn { DRAWN } else { RESIDENT };
            let area = chart.area([first, first + f64::from(chunk.cells)].map(|cell| cell * city.cell_size()));
            painter.rect(area, 0.0, color.gamma_multiply(0.35), Stroke::new(1.0, color), StrokeKind::Inside);
        }
    }
}

fn cameras(painter: &Painter, chart: Chart, model: &Model, aspect: f64) {
    let own = (model.motion.camera, model.motion.focus(), 0.12);
    for (camera, eye, reach) in [own].into_iter().chain(model.frozen.map(|camera| (camera, camera.position.xz(), 2.0)))
    {
        let [left, right] = [-1.0, 1.0].map(|x| {
            let toward = Camera { pitch: 0.0, ..camera }.ray(aspect, x, 0.0).xz().normalize();
            chart.place(eye + toward * chart.extent.span * reach)
        });
        painter.line(vec![left, chart.place(eye), right], Stroke::new(1.5, Color32::WHITE));
    }
    // On the edge, it shows which way the camera is from an export's box.
    let dot = chart.frame.shrink(4.0).clamp(chart.place(model.motion.focus()));
    painter.circle(dot, 3.0, Color32::RED, Stroke::new(1.0, Color32::WHITE));
}

fn export_box(ui: &Ui, painter: &Painter, chart: Chart, outline: [DVec2; 2]) -> Option<Drag> {
    let area = chart.area(outline);
    painter.rect_stroke(area, 0.0, Stroke::new(3.5, Color32::from_black_alpha(120)), StrokeKind::Middle);
    painter.rect(area, 0.0, BOX.gamma_multiply(0.08), Stroke::new(1.5, BOX), StrokeKind::Middle);
    let label = painter.layout_no_wrap(size_text(outline), egui::FontId::proportional(11.0), BOX);
    let plate = Align2::CENTER_TOP.anchor_size(area.center_bottom() + vec2(0.0, 6.0), label.size() + vec2(8.0, 2.0));
    let plate = plate.translate((chart.frame.min - plate.min).max(egui::Vec2::ZERO));
    let plate = plate.translate((chart.frame.max - plate.max).min(egui::Vec2::ZERO));
    painter.rect_filled(plate, 3.0, Color32::from_black_alpha(200));
    painter.galley(plate.min + vec2(4.0, 1.0), label, BOX);

    let corners = [[false, false], [true, false], [false, true], [true, true]].map(|sides @ [east, south]| {
        let corner = area.lerp_inside(vec2(f32::from(east), f32::from(south)));
        let handle = Rect::from_center_size(corner, vec2(7.0, 7.0));
        painter.rect(handle, 1.0, BOX, Stroke::new(1.0, Color32::BLACK), StrokeKind::Outside);
        let cursor = if east == south { CursorIcon::ResizeNwSe } else { CursorIcon::ResizeNeSw };
        (Grip::Corner(sides), handle.expand(4.0), cursor)
    });
    let mut drag = None;
    for (grip, rect, cursor) in [(Grip::Whole, area, CursorIcon::Move)].into_iter().chain(corners) {
        let id = egui::Id::unique(("export box", grip));
        let response = ui.interact(rect.intersect(chart.frame), id, Sense::drag()).on_hover_cursor(cursor);
        if grip == Grip::Whole {
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Export region"));
        }
        if let Some(moved) = response.total_drag_delta().filter(|_| response.dragged()) {
            drag = Some(Drag { grip, moved: chart.metres(moved) });
        }
    }
    drag
}
