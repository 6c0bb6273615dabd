//! The list of stamps, and the settings of the one that is chosen.

use std::path::Path;

use egui::{Button, ScrollArea, Ui};
use farland::{
    Recipe,
    glam::Vec3Swizzles,
    recipe::{Choice, Setting, Slot, Stamp, StampKind},
};

use super::{
    Action,
    dialog::{self, Filter, Want},
    numbers::Dial,
    rows::{folded, optional, row, title},
    scene::Scene,
    settings::{Basis, line},
};

/// A new stamp's radius is this share of its distance from the camera.
const RADIUS_PER_DISTANCE: f64 = 0.1;
const ROWS_SHOWN: f32 = 6.5;
/// The settings that say how a file is read and laid, which few need.
const FOLDED: [&str; 5] = ["step", "heights", "rows", "raw_size", "big_endian"];

/// The middle and the radius of a stamp that is put in the middle of the picture.
pub fn place(scene: &Scene) -> ([f64; 2], f64) {
    let middle = scene.middle();
    (middle.xz().round().into(), (middle.distance(scene.camera.position) * RADIUS_PER_DISTANCE).round().max(4.0))
}

/// The same, larger, as suits a heightmap.
pub fn import_action(scene: &Scene, file: &Path) -> Action {
    let (at, radius) = place(scene);
    Action::Import(file.into(), Some((at, 3.0 * radius)))
}

fn new_stamp(kind: StampKind, scene: &Scene) -> Stamp {
    let (at, radius) = place(scene);
    let mut stamp = Stamp::disc(kind, at, radius, (radius * 0.75).round());
    let ground = scene.on_ground(&[at.into()])[0].y.round();
    match kind {
        StampKind::Flatten | StampKind::Lake => stamp.height = Some(ground),
        StampKind::Raise => stamp.height = Some((radius / 2.0).round()),
        StampKind::Paint => stamp.layer = scene.world.recipe().layers[0].name.clone(),
        _ => {}
    }
    stamp
}

/// Returns whether a stamp has just been added or chosen.
pub fn show(
    ui: &mut Ui,
    chosen: &mut Option<usize>,
    recipe: &mut Recipe,
    scene: &Scene,
    basis: &Basis,
    actions: &mut Vec<Action>,
) -> bool {
    let before = *chosen;
    ui.horizontal(|ui| {
        ui.menu_button("Add a stamp", |ui| {
            let kinds = StampKind::NAMES.iter().filter_map(|name| name.parse::<StampKind>().ok());
            for kind in kinds.filter(|&kind| kind != StampKind::Heightmap) {
                if ui.button(format!("{} stamp", title(kind.name()))).clicked() {
                    *chosen = Some(recipe.stamps.len());
                    recipe.stamps.push(new_stamp(kind, scene));
                }
            }
        });
        let button = ui.button("Add a heightmap").on_hover_text("Or drop one on the window while this tab is open.");
        let file = dialog::button(ui, &button, Want::File(Filter::HEIGHTMAPS), &basis.folder);
        actions.extend(file.map(|file| import_action(scene, &file)));
    });
    list(ui, chosen, recipe);
    chosen.take_if(|index| *index >= recipe.stamps.len());
    if let Some(index) = *chosen {
        // A copy, or merely showing it would make all the stamps differ from those of the last frame.
        let mut stamp = recipe.stamps[index].clone();
        ui.push_id(index, |ui| settings(ui, &mut stamp, recipe, basis));
        if stamp != recipe.stamps[index] {
            recipe.stamps[index] = stamp;
        }
        *chosen = order_buttons(ui, index, recipe);
    }
    chosen.is_some() && *chosen != before
}

fn list(ui: &mut Ui, chosen: &mut Option<usize>, recipe: &Recipe) {
    let height = ui.spacing().interact_size.y;
    let area = ScrollArea::vertical().id_salt("stamps").max_height(height * ROWS_SHOWN).auto_shrink([false, true]);
    area.show_rows(ui, height, recipe.stamps.len(), |ui, rows| {
        for index in rows {
            let stamp = &recipe.stamps[index];
            let place = stamp.points().first().map_or("everywhere".into(), |[x, z]| format!("at {x:.0}, {z:.0}"));
            let text = format!("{}  {} {place}", stamp.name, stamp.kind.name());
            if ui.add(Button::selectable(*chosen == Some(index), text.trim_start()).truncate()).clicked() {
                *chosen = (*chosen != Some(index)).then_some(index);
            }
        }
    });
}

fn settings(ui: &mut Ui, stamp: &mut Stamp, recipe: &Recipe, basis: &Basis) {
    let shown = stamp.clone();
    let is_placed = !shown.points().is_empty();
    let is_shown = |setting: &Setting| match setting.name {
        "kind" | "path" => false,
        "at" => shown.at.is_some(),
        "radius" | "falloff" => is_placed,
        "height" if shown.kind == StampKind::Heightmap => shown.height.is_some(),
        name => shown.uses(name),
    };
    let (rare, usual): (Vec<_>, Vec<_>) =
        stamp.settings().into_iter().filter(is_shown).partition(|setting| FOLDED.contains(&setting.name));
    usual.into_iter().for_each(|setting| setting_row(ui, setting, recipe, basis));
    if !rare.is_empty() {
        folded(ui, "the file's scale and layout", |ui| {
            rare.into_iter().for_each(|setting| setting_row(ui, setting, recipe, basis))
        });
    }
    if stamp.file.is_none() && shown.file.is_some() {
        stamp.remove_file();
    }
    if is_placed {
        path_buttons(ui, stamp);
    }
}

fn setting_row(ui: &mut Ui, mut setting: Setting, recipe: &Recipe, basis: &Basis) {
    let dial = basis.dial(&setting);
    let fields = |ui: &mut Ui, [a, b]: &mut [f64; 2]| {
        let bare = Dial { unit: "", ..dial.clone() };
        bare.field(ui, a, 1.0) | bare.field(ui, b, 1.0)
    };
    let Setting { name, doc: help, .. } = setting;
    match (name, &mut setting.slot) {
        ("at", Slot::MaybePair(Some(at))) => row(ui, name, help, |ui| fields(ui, at)),
        ("height", Slot::MaybeNumber(Some(height))) => row(ui, name, help, |ui| dial.field(ui, height, 0.5)),
        ("radius" | "falloff", Slot::Number(metres)) => {
            row(ui, name, help, |ui| Dial { usual: 1.0..=5000.0, ..dial.clone() }.show(ui, *metres));
        }
        (_, Slot::MaybePair(pair)) => row(ui, name, help, |ui| {
            optional(ui, pair, if name == "step" { [1.0; 2] } else { [0.0, 100.0] }, |ui, pair| drop(fields(ui, pair)))
        }),
        ("layer", Slot::Text(chosen)) => row(ui, name, help, |ui| {
            let names = recipe.layers.iter().map(|layer| &layer.name);
            let options = egui::ComboBox::from_id_salt("layer").selected_text(chosen.as_str());
            options
                .show_ui(ui, |ui| names.for_each(|name| drop(ui.selectable_value(*chosen, name.clone(), name))))
                .response
        }),
        (_, Slot::File(file)) => {
            row(ui, name, help, |ui| dialog::optional_file_field(ui, file, Filter::HEIGHTMAPS, &basis.folder))
        }
        _ => line(ui, name, dial, setting, basis),
    }
}

/// A disc becomes a path by gaining a point, and a path of one point is a disc again.
fn path_buttons(ui: &mut Ui, stamp: &mut Stamp) {
    let mut points = stamp.points().to_vec();
    ui.horizontal(|ui| {
        if ui.button("Add a point").on_hover_text("Makes it run along a path.").clicked() {
            let [x, z] = points[points.len() - 1];
            let before = points.iter().rev().nth(1).copied().unwrap_or([x - 3.0 * stamp.radius.max(1.0), z]);
            points.push([2.0 * x - before[0], 2.0 * z - before[1]]);
        }
        if ui.add_enabled(points.len() > 1, Button::new("Remove the last")).clicked() {
            points.pop();
        }
    });
    if points != stamp.points() {
        set_points(stamp, points);
    }
}

pub fn set_points(stamp: &mut Stamp, points: Vec<[f64; 2]>) {
    (stamp.at, stamp.path) = if let [middle] = points[..] { (Some(middle), Vec::new()) } else { (None, points) };
}

/// Returns where the stamp is afterwards.
fn order_buttons(ui: &mut Ui, index: usize, recipe: &mut Recipe) -> Option<usize> {
    let mut place = Some(index);
    ui.horizontal(|ui| {
        let later = Some(index + 1).filter(|&next| next < recipe.stamps.len());
        for (name, other) in [("Earlier", index.checked_sub(1)), ("Later", later)] {
            let is_clicked = ui.add_enabled(other.is_some(), Button::new(name)).clicked();
            if let Some(other) = other.filter(|_| is_clicked) {
                recipe.stamps.swap(index, other);
                place = Some(other);
            }
        }
        if ui.button("Remove the stamp").clicked() {
            recipe.stamps.remove(index);
            place = None;
        }
    });
    place
}
