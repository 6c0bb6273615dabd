//! The panel and the overlays. They edit a [`Model`] and return [`Action`]s, and know nothing of the GPU.

mod biomes;
mod brushes;
mod colors;
mod curve;
mod dialog;
mod export;
mod export_box;
mod file;
mod handles;
mod help;
mod layers;
mod layout;
mod meters;
mod minimap;
mod notices;
mod numbers;
mod picker;
mod pointer;
mod rows;
mod scene;
mod sculpt;
mod settings;
mod stamps;
#[cfg(test)]
mod tests;
mod view;
mod world;

use std::path::PathBuf;

use egui::{Align2, Color32, Key, Modifiers, Rect, Ui};
use farland::{Camera, Export, Hit, Settings, glam::DVec2, recipe::Import};
use layout::overlay;
pub use layout::style;
pub use meters::Meters;
use scene::Scene;

use super::{
    document::Document,
    motion::{Mode, Motion},
    orbit::Picture,
    survey::{HISTOGRAM_BINS, Survey},
    tasks::Task,
};

const TROUBLE: Color32 = Color32::from_rgb(255, 140, 120);

/// What the panel shows and edits.
pub struct Model {
    pub document: Document,
    pub motion: Motion,
    pub settings: Settings,
    /// The picture's size over the window's.
    pub render_scale: f64,
    /// The camera that the city is streamed for, while that is held still.
    pub frozen: Option<Camera>,
    pub meters: Meters,
    pub export: Option<Task>,
}

impl Model {
    pub fn new(document: Document, motion: Motion, settings: Settings) -> Self {
        Self { document, motion, settings, render_scale: 1.0, frozen: None, meters: Meters::default(), export: None }
    }

    fn set_mode(&mut self, mode: Mode) {
        self.motion.set_mode(mode, self.document.world(), self.settings.style);
    }

    fn toggle_mode(&mut self, mode: Mode) {
        self.set_mode(if self.motion.mode == mode { Mode::Fly } else { mode });
    }

    fn frame_world(&mut self) {
        self.motion.frame_world(self.document.world(), self.settings.style);
    }

    fn toggle_frozen(&mut self) {
        let can_freeze = self.frozen.is_none() && self.document.world().city().is_some();
        self.frozen = can_freeze.then_some(self.motion.camera);
    }
}

/// What needs files, threads or the GPU.
#[derive(Debug, PartialEq)]
pub enum Action {
    Open(PathBuf),
    /// A heightmap: as a stamp with some middle and radius, or else as a new world.
    Import(PathBuf, Option<([f64; 2], f64)>),
    Save(PathBuf),
    SaveAndClose(PathBuf),
    DiscardAndClose,
    GoTo(DVec2),
    CopyView,
    Screenshot,
    Export(Export, PathBuf),
}

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    World,
    Sculpt,
    Layers,
    Biomes,
    View,
    Export,
}

const TABS: &[(Tab, &str)] = &[
    (Tab::World, "World"),
    (Tab::Sculpt, "Sculpt"),
    (Tab::Layers, "Layers"),
    (Tab::Biomes, "Biomes"),
    (Tab::View, "View"),
    (Tab::Export, "Export"),
];

pub struct Panel {
    tab: Tab,
    is_shown: bool,
    /// While it is shown, in points.
    width: f32,
    shows_help: bool,
    pub is_closing: bool,
    file: file::FileBar,
    export: export::ExportForm,
    minimap: minimap::Minimap,
    picker: picker::Picker,
    pointer: pointer::Pointer,
    sculpt: sculpt::Sculpt,
    histogram: [f32; HISTOGRAM_BINS],
    destination: DVec2,
    notices: notices::Notices,
}

impl Panel {
    pub fn new() -> Self {
        Self {
            tab: Tab::World,
            is_shown: true,
            width: 0.0,
            shows_help: true,
            is_closing: false,
            file: file::FileBar::default(),
            export: export::ExportForm::default(),
            minimap: minimap::Minimap::default(),
            picker: picker::Picker::new(),
            pointer: pointer::Pointer::default(),
            sculpt: sculpt::Sculpt::default(),
            histogram: [0.0; HISTOGRAM_BINS],
            destination: DVec2::ZERO,
            notices: notices::Notices::default(),
        }
    }

    pub fn say(&mut self, message: Result<String, String>) {
        self.notices.say(message);
    }

    /// How much of the window's left side it hides, in points.
    pub fn width(&self) -> f32 {
        if self.is_shown { self.width } else { 0.0 }
    }

    /// Whether the left button works a brush.
    pub fn has_brush(&self) -> bool {
        self.tab == Tab::Sculpt && self.sculpt.has_brush()
    }

    pub fn choose_stamp(&mut self, index: usize) {
        self.sculpt.choose_stamp(index);
    }

    pub fn forget_textures(&mut self) {
        self.minimap.picture = None;
        self.picker.forget_textures();
    }

    /// The middle column and the step of the picture that the minimap wants, if it is shown.
    pub fn minimap_wants(&self, model: &Model) -> Option<(DVec2, f64)> {
        self.is_shown.then(|| self.minimap.wanted(model))
    }

    pub fn take_survey(&mut self, context: &egui::Context, survey: Survey) {
        self.minimap.picture = Some((survey.region, picker::texture(context, "minimap", &survey.picture)));
        self.histogram = survey.histogram;
    }

    /// While the mouse `is_captured`, the middle of the picture stands for the cursor.
    pub fn show(&mut self, ui: &mut Ui, model: &mut Model, is_captured: bool) -> Vec<Action> {
        let mut actions = Vec::new();
        let window = ui.max_rect();
        self.width = layout::panel_width(window);
        let picture = window.with_min_x((window.left() + self.width()).min(window.right()));
        model.motion.picture = Picture {
            size: DVec2::new(window.width().into(), window.height().into()).max(DVec2::ONE)
                * f64::from(ui.pixels_per_point()),
            hidden: f64::from(self.width() / window.width().max(1.0)).min(0.8),
        };
        self.file.follow(&model.document);
        self.shortcuts(ui, model, &mut actions);
        let scene = Scene::new(model, window);
        self.take_dropped_files(ui, &scene, &mut actions);
        let cursor = if is_captured {
            Some(window.center())
        } else {
            ui.ctx().pointer_hover_pos().filter(|_| !ui.ctx().is_pointer_over_egui())
        };
        let cursor = cursor.filter(|_| self.is_shown || self.has_brush());
        let hit = cursor.and_then(|cursor| self.pointer.follow(&scene.world, scene.ray(cursor), scene.style));
        if self.is_shown {
            egui::Panel::left("panel")
                .exact_size(self.width)
                .resizable(false)
                .show(ui, |ui| self.side(ui, model, &scene, &mut actions));
            // A small picture has no room for these beside the help.
            if !(self.shows_help && layout::is_compact(ui)) {
                self.instruments(ui, picture, model, hit, &mut actions);
            }
        } else if !is_captured {
            overlay(ui, "unfold", picture, Align2::LEFT_TOP, |ui| {
                self.is_shown = ui.button("⏵").on_hover_text("Show the panel (F2)").clicked();
            });
        }
        if self.tab == Tab::Sculpt
            && let Err(error) = self.sculpt.work(ui, picture, model, &scene, hit.map(|hit| hit.position))
        {
            self.say(Err(error.to_string()));
        }
        if is_captured {
            ui.ctx().set_cursor_icon(egui::CursorIcon::None);
            ui.painter().circle_filled(window.center(), 1.5, Color32::WHITE);
        }
        if self.shows_help {
            overlay(ui, "help", picture, Align2::CENTER_CENTER, |ui| {
                help::show(ui, model.document.world().city().is_some())
            });
        }
        self.notices.show(ui, picture, model);
        self.picker.show(ui, model, &mut actions);
        dialog::show(ui);
        if self.is_closing {
            self.is_closing = self.file.ask_before_closing(ui, &model.document, &mut actions);
        }
        actions
    }

    /// The minimap and the readout.
    fn instruments(&mut self, ui: &Ui, picture: Rect, model: &Model, hit: Option<Hit>, actions: &mut Vec<Action>) {
        let outline = (self.tab == Tab::Export).then(|| self.export.outline(model));
        let drag = self.minimap.show(ui, picture, model, outline, actions);
        self.export.follow(drag, model);
        overlay(ui, "readout", picture, Align2::RIGHT_BOTTOM, |ui| view::readout(ui, model, hit));
    }

    /// A world file opens. A heightmap becomes a stamp while the Sculpt tab is open, and otherwise a new world.
    fn take_dropped_files(&mut self, ui: &Ui, scene: &Scene, actions: &mut Vec<Action>) {
        for file in ui.input(|input| input.raw.dropped_files.clone()) {
            let path = file.path();
            self.shows_help = false;
            actions.push(match (Import::accepts(path), self.tab) {
                (true, Tab::Sculpt) => stamps::import_action(scene, path),
                (true, _) => Action::Import(path.into(), None),
                (false, _) => Action::Open(path.into()),
            });
        }
    }

    fn side(&mut self, ui: &mut Ui, model: &mut Model, scene: &Scene, actions: &mut Vec<Action>) {
        layout::shrink(ui);
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            if ui.button("Presets").clicked() {
                self.picker.open_presets();
            }
            self.file.buttons(ui, &model.document, actions);
            rows::from_right(ui, |ui| {
                self.is_shown = !ui.button("⏴").on_hover_text("Fold the panel away (F2)").clicked();
                self.shows_help |= ui.button("?").on_hover_text("The keys (F1)").clicked();
            });
        });
        self.file.show(ui, &mut model.document, actions);
        ui.add_space(2.0);
        layout::tabs(ui, &mut self.tab, TABS);
        ui.add(egui::Separator::default().spacing(2.0));
        let basis = &settings::Basis::of(&model.document);
        egui::ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false).show(ui, |ui| match self.tab {
            Tab::World => {
                if world::show(ui, &mut model.document.draft, basis) {
                    self.picker.open_seeds(model);
                }
            }
            Tab::Sculpt => self.sculpt.show(ui, model, scene, basis, actions),
            Tab::Layers => layers::show(ui, &mut model.document.draft, &self.histogram, basis),
            Tab::Biomes => {
                let world = model.document.world();
                let column = model.motion.focus() / world.recipe().blocks.spacing;
                let here = world.climate_at(column.x, column.y);
                biomes::show(ui, &mut model.document.draft, here, basis);
            }
            Tab::View => view::show(ui, model, &mut self.destination, basis, actions),
            Tab::Export => self.export.show(ui, model, actions),
        });
    }

    fn shortcuts(&mut self, ui: &Ui, model: &mut Model, actions: &mut Vec<Action>) {
        let is_typing = ui.ctx().text_edit_focused();
        ui.input_mut(|input| {
            let is_busy = input.pointer.any_pressed()
                || input.events.iter().any(|event| matches!(event, egui::Event::Key { pressed: true, .. }));
            let places = if is_typing { Vec::new() } else { pressed_places(input) };
            let mut pressed = |modifiers: Modifiers, key: Key| input.consume_key(modifiers, key);
            let asks_help = pressed(Modifiers::NONE, Key::F1) || places.contains(&Key::H);
            self.shows_help = if asks_help { !self.shows_help } else { self.shows_help && !is_busy };
            self.is_shown ^= pressed(Modifiers::NONE, Key::F2);
            actions.extend(pressed(Modifiers::NONE, Key::F12).then_some(Action::Screenshot));
            actions.extend(
                pressed(Modifiers::COMMAND, Key::S).then(|| self.file.save(&model.document, Action::Save)).flatten(),
            );
            actions.extend(pressed(Modifiers::COMMAND, Key::E).then(|| self.export.action(model)));
            if is_typing {
                return;
            }
            if pressed(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) || pressed(Modifiers::COMMAND, Key::Y) {
                model.document.redo();
            } else if pressed(Modifiers::COMMAND, Key::Z) {
                model.document.undo();
            }
            for place in places {
                match place {
                    Key::K => actions.push(Action::CopyView),
                    Key::F => model.set_mode(Mode::Fly),
                    Key::O => model.toggle_mode(Mode::Orbit),
                    Key::Home => model.frame_world(),
                    Key::G => model.toggle_mode(Mode::Walk),
                    Key::V => model.toggle_mode(Mode::Drive),
                    Key::P => model.motion.toggle_autopilot(model.document.world(), model.settings.style),
                    Key::X => model.toggle_frozen(),
                    Key::R => settings::reseed(&mut model.document.draft),
                    _ => {}
                }
            }
        });
    }
}

/// The keys pressed on their own, each named for the letter that a US keyboard has in its place. They share the
/// keyboard with those of movement, so by their own letters one key could mean two things.
fn pressed_places(input: &egui::InputState) -> Vec<Key> {
    let place = |event: &egui::Event| match event {
        egui::Event::Key { key, physical_key, pressed: true, modifiers, .. }
            if modifiers.matches_logically(Modifiers::NONE) =>
        {
            Some(physical_key.unwrap_or(*key))
        }
        _ => None,
    };
    input.events.iter().filter_map(place).collect()
}
