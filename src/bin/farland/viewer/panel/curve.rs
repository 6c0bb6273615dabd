//! The height curve, as a graph with points to drag.

use std::sync::Arc;

use egui::{Align2, Color32, FontId, Pos2, Rect, Response, Role, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};
use farland::{Recipe, World, recipe::Normalize};

use super::numbers::metres;

pub const HELP: &str = "Land as high as the bottom axis says is moved to the height on the left axis: \
    level stretches make plains, and steep ones cliffs.\nClick to add a point, drag to move one, right-click to remove one.";
const HEIGHT: f32 = 124.0;
/// Room round the plot, for the axes' figures and the points on its edge.
pub const MARGIN: egui::Margin = egui::Margin { left: 44, right: 8, top: 8, bottom: 18 };
/// Points are placed to one part in this many.
const GRAIN: f64 = 1000.0;
const LINE: Color32 = Color32::from_rgb(120, 190, 240);

type Point = [f64; 2];

pub fn edit(ui: &mut Ui, points: &mut Vec<Point>, height: f64) -> Response {
    let (frame, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click());
    response.widget_info(|| WidgetInfo::new(Role::Canvas));
    let plot = frame - MARGIN;
    let place = |[from, to]: Point| plot.lerp_inside(vec2(from as f32, 1.0 - to as f32));
    let point_at = |at: Pos2| {
        let share = (plot.clamp(at) - plot.min) / plot.size();
        [share.x, 1.0 - share.y].map(|share| (f64::from(share) * GRAIN).round() / GRAIN)
    };
    let grips: Vec<Response> = (0..points.len())
        .map(|i| {
            let grip = Rect::from_center_size(place(points[i]), vec2(14.0, 14.0));
            ui.interact(grip, response.id.with(i), Sense::click_and_drag()).on_hover_cursor(egui::CursorIcon::Grab)
        })
        .collect();
    for (i, grip) in grips.iter().enumerate() {
        if let Some(pointer) = grip.interact_pointer_pos().filter(|_| grip.dragged_by(egui::PointerButton::Primary)) {
            shift(points, i, point_at(pointer));
        }
    }

    let painter = ui.painter_at(frame);
    axes(&painter, plot, height);
    painter.line(traced(ui, points).iter().copied().map(place).collect(), Stroke::new(2.0, LINE));
    for (&point, grip) in points.iter().zip(&grips) {
        let is_active = grip.hovered() || grip.dragged();
        painter.circle(place(point), if is_active { 5.5 } else { 4.0 }, Color32::WHITE, (1.0, Color32::BLACK));
        if is_active {
            let [from, to] = point.map(|share| metres(share * height));
            note(&painter, plot, &format!("{from} becomes {to}"), Color32::WHITE);
        }
    }
    if points.is_empty() || response.hovered() && !grips.iter().any(|grip| grip.hovered() || grip.dragged()) {
        note(&painter, plot, "Click adds a point, right-click removes it", Color32::from_gray(150));
    }

    if let Some(i) = grips.iter().position(Response::secondary_clicked) {
        points.remove(i);
        if points.len() == 1 {
            points.clear();
        }
    } else if let Some(pointer) = response.interact_pointer_pos().filter(|&at| response.clicked() && plot.contains(at))
    {
        add(points, point_at(pointer));
    }
    response
}

fn note(painter: &egui::Painter, plot: Rect, text: &str, color: Color32) {
    let galley = painter.layout(text.into(), FontId::proportional(10.5), color, plot.width() - 10.0);
    painter.galley(plot.min + vec2(5.0, 3.0), galley, color);
}

fn axes(painter: &egui::Painter, plot: Rect, height: f64) {
    let faint = Stroke::new(1.0, Color32::from_gray(38));
    painter.rect_filled(plot, 2.0, Color32::from_gray(12));
    painter.line_segment([plot.left_bottom(), plot.right_top()], faint);
    for (share, across) in [(0.0, Align2::LEFT_TOP), (0.5, Align2::CENTER_TOP), (1.0, Align2::RIGHT_TOP)] {
        let at = plot.lerp_inside(vec2(share, 1.0 - share));
        painter.hline(plot.x_range(), at.y, faint);
        painter.vline(at.x, plot.y_range(), faint);
        let figure = metres(f64::from(share) * height);
        for (at, anchor) in
            [(pos2(plot.left() - 5.0, at.y), Align2::RIGHT_CENTER), (pos2(at.x, plot.bottom() + 4.0), across)]
        {
            painter.text(at, anchor, &figure, FontId::proportional(10.0), Color32::from_gray(160));
        }
    }
}

/// Moves a point as far as it goes without passing its neighbours.
fn shift(points: &mut [Point], i: usize, [from, to]: Point) {
    let least = i.checked_sub(1).map_or(0.0, |before| ((points[before][0] * GRAIN).round() + 1.0) / GRAIN);
    let most = points.get(i + 1).map_or(1.0, |after| ((after[0] * GRAIN).round() - 1.0) / GRAIN);
    points[i] = [if least <= most { from.clamp(least, most) } else { points[i][0] }, to];
}

/// Adds a point, unless the curve can take no more, or none there.
fn add(points: &mut Vec<Point>, point: Point) {
    let mut more = if points.is_empty() { vec![[0.0; 2], [1.0; 2]] } else { points.clone() };
    more.insert(more.partition_point(|other| other[0] < point[0]), point);
    if probe(&more).check().is_ok() {
        *points = more;
    }
}

/// The line through the points, which is kept until they change.
fn traced(ui: &Ui, points: &[Point]) -> Arc<[Point]> {
    let id = egui::Id::unique("traced curve");
    let kept = ui.data(|data| data.get_temp::<(Vec<Point>, Arc<[Point]>)>(id));
    kept.filter(|(of, _)| of == points).map(|(_, line)| line).unwrap_or_else(|| {
        let line: Arc<[Point]> = trace(points).unwrap_or_else(|_| points.into()).into();
        ui.data_mut(|data| data.insert_temp(id, (points.to_vec(), line.clone())));
        line
    })
}

const PROBE_SAMPLES: u32 = 256;

/// A strip of land that runs smoothly through every height from 0 to 1 m.
fn probe(points: &[Point]) -> Recipe {
    let mut recipe = Recipe::preset("plain").expect("it is a preset");
    let terrain = &mut recipe.terrain;
    terrain.size = Some([PROBE_SAMPLES, 1]);
    terrain.normalize = Normalize::Map;
    terrain.octaves = 1;
    terrain.scale = 1.0 / f64::from(PROBE_SAMPLES);
    terrain.height = 1.0;
    terrain.curve = points.into();
    recipe
}

/// The library's own curve: the heights of one strip without it, against those with it.
pub fn trace(points: &[Point]) -> farland::Result<Vec<Point>> {
    let columns: Vec<[f64; 2]> = (0..PROBE_SAMPLES).map(|x| [x.into(), 0.0]).collect();
    let heights = |points: &[Point]| World::new(probe(points)).map(|world| world.heights_at(&columns));
    let pairs = heights(&[])?.into_iter().zip(heights(points)?);
    let mut line: Vec<Point> = pairs.map(|(from, to)| [from.into(), to.into()]).collect();
    line.sort_by(|a, b| a[0].total_cmp(&b[0]));
    // Points that all but coincide would put spikes in the drawn line.
    line.dedup_by(|next, kept| next[0] - kept[0] < 0.004);
    Ok(line)
}
