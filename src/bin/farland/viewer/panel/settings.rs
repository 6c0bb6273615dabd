//! A widget for every setting of the world file, from the one description of them.

use std::{
    hash::{BuildHasher, RandomState},
    path::PathBuf,
};

use egui::{Response, Ui};
use farland::{
    Recipe,
    recipe::{Choice, Color, Seed, Setting, Slot, Species},
};

use super::{
    Document, colors, curve,
    dialog::{self, Filter},
    numbers::{Dial, Shown},
    rows::{flag, optional, row, text_field, title, typed},
};

/// The unit of a setting that counts in shares of the terrain's height.
const SHARE_OF_HEIGHT: &str = "of the value";

/// What settings are measured against.
pub struct Basis {
    /// The terrain's height, in metres.
    pub height: f64,
    /// Where the paths of files count from.
    pub folder: PathBuf,
}

impl Basis {
    pub fn of(document: &Document) -> Self {
        Self { height: document.draft.terrain.height, folder: document.folder() }
    }

    pub fn dial(&self, setting: &Setting) -> Dial {
        let dial = Dial::new(setting.range.clone(), setting.unit);
        if setting.unit != SHARE_OF_HEIGHT {
            return dial;
        }
        Dial { usual: 0.0..=setting.range.end().min(1.0), shown: Shown::Times(self.height), unit: "m", ..dial }
    }
}

pub fn random_seed() -> Seed {
    ((RandomState::new().hash_one(()) % 1_000_000) as i64).into()
}

pub fn reseed(recipe: &mut Recipe) {
    recipe.seed = random_seed();
}

pub fn table(ui: &mut Ui, id: &str, settings: Vec<Setting>, basis: &Basis) {
    ui.push_id(id, |ui| {
        for setting in settings {
            line(ui, setting.name, basis.dial(&setting), setting, basis);
        }
    });
}

/// One setting, under any name.
pub fn line(ui: &mut Ui, name: &str, dial: Dial, setting: Setting, basis: &Basis) {
    if let Slot::Curve(points) = setting.slot {
        let label = ui.label(title(name)).on_hover_text(curve::HELP);
        curve::edit(ui, points, basis.height).labelled_by(label.id);
        return;
    }
    let limits = if dial.shown == Shown::AsStored { setting.allowed() } else { dial.limits() };
    let help = format!("{}\n{limits}", setting.doc);
    row(ui, name, help.trim_end(), |ui| edit(ui, setting.slot, &dial, basis));
}

pub fn choice(ui: &mut Ui, value: &mut dyn Choice) -> Response {
    let options = egui::ComboBox::from_id_salt(value.names()).selected_text(value.name());
    let shown = options.show_ui(ui, |ui| {
        value.names().iter().filter(|&&name| ui.selectable_label(name == value.name(), name).clicked()).last()
    });
    shown.inner.flatten().map(|name| value.choose(name));
    shown.response
}

pub fn seed(ui: &mut Ui, seed: &mut Seed, width: f32) -> Response {
    typed(ui, seed, width, |text| Some(text.into()))
}

fn edit(ui: &mut Ui, slot: Slot, dial: &Dial, basis: &Basis) -> Response {
    match slot {
        Slot::Number(value) => dial.show(ui, value),
        Slot::Whole(value) => dial.show(ui, value),
        Slot::MaybeNumber(value) => {
            // Halfway along its logarithmic slider.
            let (low, high) = dial.usual.clone().into_inner();
            let first = if low > 0.0 { (low * high).sqrt() } else { 0.3 };
            optional(ui, value, first, |ui, value| drop(dial.show(ui, value)))
        }
        Slot::Pair([x, z]) => {
            // Two fields leave no room for a unit.
            let bare = Dial { unit: "", ..dial.clone() };
            bare.field(ui, x, 0.01) | bare.field(ui, z, 0.01)
        }
        Slot::Size(size) => optional(ui, size, [1024; 2], |ui, size| {
            size.iter_mut().for_each(|side| drop(ui.add(egui::DragValue::new(side).range(dial.allowed.clone()))))
        }),
        Slot::Flag(value) => flag(ui, value),
        Slot::Choice(value) => choice(ui, value),
        Slot::Color(color) => colors::edit(ui, color),
        Slot::MaybeColor(color) => optional(ui, color, Color::hex(0x80623f), |ui, color| drop(colors::edit(ui, color))),
        Slot::Text(text) => ui.add(text_field(text)),
        Slot::Species(value) => ui.vertical(|ui| species(ui, value, basis)).inner,
        Slot::File(file) => dialog::optional_file_field(ui, file, Filter::PICTURES, &basis.folder),
        Slot::Seed(value) => seed(ui, value, f32::INFINITY),
        _ => ui.weak("edit this in the file"),
    }
}

fn species(ui: &mut Ui, value: &mut Species, basis: &Basis) -> Response {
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
        ui.horizontal(|ui| dialog::file_field(ui, path, Filter::MODELS, &basis.folder));
    }
    shown.response
}
