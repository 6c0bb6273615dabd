//! A widget for every setting of the world file, from the one description of them.

use std::{
    hash::{BuildHasher, RandomState},
    ops::RangeInclusive,
};

use egui::{DragValue, Response, Slider, Ui};
use farland::{
    Recipe,
    recipe::{Choice, Color, Setting, Slot, Species},
};

pub fn world(ui: &mut Ui, recipe: &mut Recipe) {
    if ui.button("Random seed").on_hover_text("R").clicked() {
        reseed(recipe);
    }
    let main = match (recipe.city.enabled, recipe.drainage.enabled) {
        (true, _) => "city",
        (false, true) => "drainage",
        (false, false) => "terrain",
    };
    for (name, settings) in recipe.tables().into_iter().filter(|(name, _)| !["view", "climate"].contains(name)) {
        if name.is_empty() {
            table(ui, "top", settings);
        } else {
            egui::CollapsingHeader::new(name)
                .default_open(name == main)
                .show_unindented(ui, |ui| table(ui, name, settings));
        }
    }
}

pub fn reseed(recipe: &mut Recipe) {
    recipe.seed = ((RandomState::new().hash_one(()) % 1_000_000) as i64).into();
}

pub fn grid(ui: &mut Ui, id: &str, rows: impl FnOnce(&mut Ui)) {
    egui::Grid::new(id).num_columns(2).min_col_width(92.0).spacing([4.0, 4.0]).show(ui, rows);
}

pub fn table(ui: &mut Ui, id: &str, settings: Vec<Setting>) {
    grid(ui, id, |ui| {
        for setting in settings {
            let help = format!("{}\n{}", setting.doc, setting.allowed());
            let label = ui.label(setting.name.replace('_', " ")).on_hover_text(help.trim_end());
            ui.push_id(setting.name, |ui| {
                ui.horizontal_top(|ui| edit(ui, setting).labelled_by(label.id).on_hover_text(help.trim_end()))
            });
            ui.end_row();
        }
    });
}

pub fn choice(ui: &mut Ui, value: &mut dyn Choice) -> Response {
    let options = egui::ComboBox::from_id_salt(value.names()).selected_text(value.name());
    let shown = options.show_ui(ui, |ui| {
        value.names().iter().filter(|&&name| ui.selectable_label(name == value.name(), name).clicked()).last()
    });
    shown.inner.flatten().map(|name| value.choose(name));
    shown.response
}

/// A slider over a range, or a number to drag where the range is far wider than what is usual.
pub fn number<T: egui::emath::Numeric>(
    ui: &mut Ui,
    value: &mut T,
    range: &RangeInclusive<f64>,
    unit: &str,
) -> Response {
    let low = *range.start();
    let high = *range.end();
    let suffix = short_unit(unit);
    let range = T::from_f64(low)..=T::from_f64(high);
    if low < 0.0 {
        // Showing a number must never round it.
        let speed = if T::INTEGRAL { 1.0 } else { 0.001 };
        return ui.add(
            DragValue::new(value)
                .range(range)
                .clamp_existing_to_range(false)
                .speed(speed)
                .max_decimals(6)
                .suffix(suffix),
        );
    }
    ui.add(
        Slider::new(value, range)
            .logarithmic(low > 0.0 && high / low > 150.0)
            .clamping(egui::SliderClamping::Edits)
            .suffix(suffix),
    )
}

fn short_unit(unit: &str) -> String {
    match unit {
        "" | "of the value" => String::new(),
        "degrees" => "°".into(),
        "1/m" => "/m".into(),
        unit => format!(" {unit}"),
    }
}

/// A box that switches a value on, starting at `first`.
fn optional<T>(ui: &mut Ui, value: &mut Option<T>, first: T, edit: impl FnOnce(&mut Ui, &mut T)) -> Response {
    let mut is_on = value.is_some();
    let response = ui.add(egui::Checkbox::without_text(&mut is_on));
    *value = is_on.then(|| value.take().unwrap_or(first));
    ui.spacing_mut().slider_width -= 26.0;
    if let Some(value) = value {
        edit(ui, value);
    }
    response
}

fn edit(ui: &mut Ui, Setting { slot, range, unit, .. }: Setting) -> Response {
    let drag = |ui: &mut Ui, value: &mut f64| {
        ui.add(DragValue::new(value).range(range.clone()).clamp_existing_to_range(false).speed(0.01).max_decimals(6))
    };
    match slot {
        Slot::Number(value) => number(ui, value, &range, unit),
        Slot::Whole(value) => number(ui, value, &range, unit),
        Slot::MaybeNumber(value) => {
            // Halfway along its logarithmic slider.
            let first = (range.start() * range.end()).sqrt();
            optional(ui, value, if *range.start() > 0.0 { first } else { 0.3 }, |ui, value| {
                drop(number(ui, value, &range, unit))
            })
        }
        Slot::Pair([x, z]) => drag(ui, x) | drag(ui, z),
        Slot::Size(size) => optional(ui, size, [1024; 2], |ui, size| {
            size.iter_mut().for_each(|side| drop(ui.add(DragValue::new(side).range(range.clone()))))
        }),
        Slot::Curve(points) => ui.vertical(|ui| curve(ui, points, drag)).inner,
        Slot::Flag(value) => ui.add(egui::Checkbox::without_text(value)),
        Slot::Choice(value) => choice(ui, value),
        Slot::Color(color) => ui.color_edit_button_srgb(&mut color.0),
        Slot::MaybeColor(color) => {
            optional(ui, color, Color::hex(0x80623f), |ui, color| drop(ui.color_edit_button_srgb(&mut color.0)))
        }
        Slot::Text(text) => ui.add(egui::TextEdit::singleline(text).desired_width(180.0)),
        Slot::Species(value) => ui.vertical(|ui| species(ui, value)).inner,
        Slot::File(file) => {
            let mut path = file.clone().unwrap_or_default();
            let response = ui.add(egui::TextEdit::singleline(&mut path).hint_text("none").desired_width(180.0));
            *file = Some(path).filter(|path| !path.is_empty());
            response
        }
        Slot::Seed(seed) => {
            // What is being typed is kept as it is: "1." is on its way to "1.5".
            let id = ui.scope_id().with("typed");
            let mut text = ui
                .data(|data| data.get_temp::<String>(id))
                .filter(|typed| *seed == typed.as_str().into())
                .unwrap_or_else(|| seed.to_string());
            let response = ui.add(egui::TextEdit::singleline(&mut text).desired_width(180.0));
            if response.changed() {
                *seed = text.as_str().into();
                ui.data_mut(|data| data.insert_temp(id, text));
            }
            response
        }
        _ => ui.weak("edit this in the file"),
    }
}

fn species(ui: &mut Ui, value: &mut Species) -> Response {
    const OWN: &str = "own glb";
    let is_own = matches!(value, Species::Model(_));
    let options =
        egui::ComboBox::from_id_salt("species").selected_text(if is_own { OWN.into() } else { value.to_string() });
    let shown = options.show_ui(ui, |ui| {
        Species::NAMED.into_iter().for_each(|(name, species)| drop(ui.selectable_value(value, species, name)));
        if ui.selectable_label(is_own, OWN).clicked() && !is_own {
            *value = Species::Model("tree.glb".into());
        }
    });
    if let Species::Model(path) = value {
        ui.add(egui::TextEdit::singleline(path).desired_width(180.0));
    }
    shown.response
}

fn curve(ui: &mut Ui, points: &mut Vec<[f64; 2]>, drag: impl Fn(&mut Ui, &mut f64) -> Response) -> Response {
    points.retain_mut(|[from, to]| {
        ui.horizontal(|ui| (drag(ui, from), ui.label("to"), drag(ui, to), !ui.small_button("remove").clicked()).3).inner
    });
    let add = ui.small_button("Add point");
    if add.clicked() {
        match (1..points.len())
            .max_by(|&a, &b| (points[a][0] - points[a - 1][0]).total_cmp(&(points[b][0] - points[b - 1][0])))
        {
            Some(widest) => {
                points.insert(widest, [0, 1].map(|axis| points[widest - 1][axis].midpoint(points[widest][axis])))
            }
            None => *points = vec![[0.0; 2], [0.5; 2], [1.0; 2]],
        }
    }
    if points.len() == 1 {
        points.clear();
    }
    add
}
