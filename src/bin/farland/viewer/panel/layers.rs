//! The layers, over a histogram of the world's heights.

use std::mem::swap;

use egui::{Align, Color32, Rect, Sense, Stroke, Ui, pos2, vec2};
use farland::{
    Recipe,
    recipe::{Color, Layer, MAX_LAYERS},
};

use super::{
    colors::{chip_and_name, color},
    numbers::metres,
    rows::from_right,
    settings::{self, Basis},
};

pub fn show(ui: &mut Ui, recipe: &mut Recipe, histogram: &[f32], basis: &Basis) {
    chart(ui, recipe, histogram);
    axis(ui, basis.height);
    ui.weak("The land by height. Drag a line to move a layer's top.");
    let layers = &mut recipe.layers;
    let count = layers.len();
    let before = layers.clone();
    let mut swapped = None;
    let mut removed = None;
    let mut renamed = None;
    for (i, layer) in layers.iter_mut().enumerate() {
        let header = egui::collapsing_header::CollapsingState::load_with_default_open(
            ui.ctx(),
            ui.scope_id().with(("layer", i)),
            false,
        )
        .show_header(ui, |ui| {
            from_right(ui, |ui| {
                if ui.add_enabled(count > 1, egui::Button::new("remove").small()).clicked() {
                    removed = Some(i);
                }
                for (name, other) in [("down", Some(i + 1).filter(|&next| next < count)), ("up", i.checked_sub(1))] {
                    if ui.add_enabled(other.is_some(), egui::Button::new(name).small()).clicked() {
                        swapped = other.map(|other| (i, other));
                    }
                }
                chip_and_name(ui, color(layer.color), &layer.name);
            })
        });
        let name = layer.name.clone();
        header.body_unindented(|ui| settings::table(ui, &format!("layer {i}"), layer.settings(), basis));
        // A name that is typed on the way to another must not take a second layer's place in the biomes.
        let is_taken = |typed: &str| before.iter().any(|other| other.name != name && other.is_named(typed));
        while !recipe.biomes.is_empty() && layer.name != name && is_taken(&layer.name) {
            layer.name.push('2');
        }
        if layer.name != name {
            renamed = Some((name, Some(layer.name.clone())));
        }
    }
    if let Some((a, b)) = swapped {
        // The two trade places on the land: the limits stay where they were, and so stay in order.
        layers.swap(a, b);
        let [first, second] = layers.get_disjoint_mut([a, b]).expect("they are neighbours");
        swap(&mut first.up_to, &mut second.up_to);
        swap(&mut first.above_water, &mut second.above_water);
        swap(&mut first.min_slope, &mut second.min_slope);
        swap(&mut first.max_slope, &mut second.max_slope);
    }
    // Biomes and stamps know a layer by its name.
    if let Some((old, new)) = removed.map(|i| (layers.remove(i).name, None)).or(renamed) {
        recipe.biomes.iter_mut().for_each(|biome| biome.layers.rename(&old, new.as_deref()));
        new.iter().for_each(|new| recipe.stamps.rename_layer(&old, new));
    }
    if ui.add_enabled(count < MAX_LAYERS, egui::Button::new("Add layer")).clicked() {
        // Above the highest threshold, and before the layers that have none.
        let has_threshold = |layer: &Layer| layer.up_to.or(layer.above_water).is_some();
        let place = layers[..count - 1].iter().rposition(has_threshold).map_or(0, |last| last + 1);
        let below = layers[..place].iter().filter_map(|layer| layer.up_to).fold(0.0, f64::max);
        let mut layer = Layer::default();
        let mut names = (count..).map(|number| format!("layer{number}"));
        layer.name = names.find(|name| !before.iter().any(|other| other.is_named(name))).expect("they never end");
        layer.color = Color::hex(0xa9805a);
        layer.up_to = Some(below.midpoint(layers[count - 1].up_to.unwrap_or(1.0).max(below + 0.01)));
        layers.insert(place, layer);
    }
}

/// False for a layer that is only for slopes, or for the ground beside rivers.
pub fn covers_open_ground(layer: &Layer) -> bool {
    layer.min_slope == 0.0 && layer.sediment[0] == 0.0 && layer.wetness[0] == 0.0
}

/// The heights at the chart's ends and its middle.
fn axis(ui: &mut Ui, height: f64) {
    ui.columns_const(|columns: &mut [Ui; 3]| {
        for (ui, (share, side)) in columns.iter_mut().zip([(0.0, Align::Min), (0.5, Align::Center), (1.0, Align::Max)])
        {
            ui.with_layout(egui::Layout::top_down(side), |ui| {
                ui.label(egui::RichText::new(metres(share * height)).size(10.0))
            });
        }
    });
}

fn chart(ui: &mut Ui, recipe: &mut Recipe, histogram: &[f32]) {
    let (frame, _) = ui.allocate_exact_size(vec2(ui.available_width(), 90.0), Sense::hover());
    let painter = ui.painter_at(frame);
    let x_of = |value: f64| frame.left() + frame.width() * value as f32;
    painter.rect_filled(frame, 3.0, Color32::from_gray(12));
    for (bin, share) in histogram.iter().enumerate() {
        let [low, high] = [bin, bin + 1].map(|edge| edge as f64 / histogram.len() as f64);
        let layer = recipe
            .layers
            .iter()
            .filter(|layer| covers_open_ground(layer))
            .find(|layer| recipe.layer_top(layer).is_none_or(|limit| low.midpoint(high) <= limit))
            .or(recipe.layers.last());
        let bar = Rect::from_x_y_ranges(
            x_of(low)..=x_of(high) - 0.5,
            frame.bottom() - 3.0 - share.sqrt() * 82.0..=frame.bottom(),
        );
        painter.rect_filled(bar, 0.0, layer.map_or(Color32::GRAY, |layer| color(layer.color)));
    }
    if let Some(level) = recipe.water.level {
        painter.rect_filled(frame.with_max_x(x_of(level)), 0.0, color(recipe.water.color).gamma_multiply(0.55));
    }
    let height = recipe.terrain.height;
    for (i, limit) in recipe.layers.iter_mut().enumerate().filter_map(|(i, layer)| Some((i, layer.up_to.as_mut()?))) {
        let grip = Rect::from_center_size(pos2(x_of(*limit), frame.center().y), vec2(8.0, frame.height()));
        let response = ui
            .interact(grip, ui.scope_id().with(("threshold", i)), Sense::drag())
            .on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            *limit = (f64::from((pointer.x - frame.left()) / frame.width()).clamp(0.0, 1.0) * 1000.0).round() / 1000.0;
        }
        if response.hovered() || response.dragged() {
            let corner = frame.right_top() + vec2(-4.0, 3.0);
            painter.text(
                corner,
                egui::Align2::RIGHT_TOP,
                metres(*limit * height),
                egui::FontId::proportional(11.0),
                Color32::WHITE,
            );
        }
        painter.vline(
            x_of(*limit),
            frame.y_range(),
            Stroke::new(if response.hovered() { 2.0 } else { 1.0 }, Color32::from_gray(210)),
        );
    }
}
