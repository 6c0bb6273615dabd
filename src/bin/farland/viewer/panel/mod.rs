//! The panel and the overlays. They edit a [`Model`] and return [`Action`]s, and know nothing of the GPU.

mod biomes;
mod export;
mod file;
mod help;
mod layers;
mod meters;
mod minimap;
mod pointer;
mod settings;
#[cfg(test)]
mod tests;
mod view;

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use egui::{Align2, Color32, Key, Modifiers, RichText, Ui};
use farland::{Camera, Export, Settings, World, glam::DVec2};
pub use meters::Meters;

use super::{
    document::Document,
    motion::{Mode, Motion},
    survey::{HISTOGRAM_BINS, Survey},
    tasks::Task,
};

const WIDTH: f32 = 330.0;
const NOTICE_TIME: Duration = Duration::from_secs(6);
const UNNOTICED_WAIT: Duration = Duration::from_millis(400);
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

    fn toggle_frozen(&mut self) {
        let can_freeze = self.frozen.is_none() && self.document.world().city().is_some();
        self.frozen = can_freeze.then_some(self.motion.camera);
    }
}

/// What needs files, threads or the GPU.
#[derive(Debug, PartialEq)]
pub enum Action {
    Open(PathBuf),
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
    Layers,
    Biomes,
    View,
    Export,
    Speed,
}

pub struct Panel {
    tab: Tab,
    is_shown: bool,
    shows_help: bool,
    pub is_closing: bool,
    file: file::FileBar,
    export: export::ExportForm,
    minimap: minimap::Minimap,
    pointer: pointer::Pointer,
    histogram: [f32; HISTOGRAM_BINS],
    destination: DVec2,
    notice: Option<(Result<String, String>, Instant)>,
}

pub fn style(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.panel_fill = Color32::from_rgb(24, 27, 32);
        style.visuals.window_fill = Color32::from_rgba_unmultiplied(24, 27, 32, 236);
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
        style.spacing.slider_width = 104.0;
        style.interaction.selectable_labels = false;
    });
}

impl Panel {
    pub fn new() -> Self {
        Self {
            tab: Tab::World,
            is_shown: true,
            shows_help: true,
            is_closing: false,
            file: file::FileBar::default(),
            export: export::ExportForm::default(),
            minimap: minimap::Minimap::default(),
            pointer: pointer::Pointer::default(),
            histogram: [0.0; HISTOGRAM_BINS],
            destination: DVec2::ZERO,
            notice: None,
        }
    }

    pub fn say(&mut self, message: Result<String, String>) {
        self.notice = Some((message, Instant::now()));
    }

    /// How much of the window's left side it hides, in points.
    pub fn width(&self) -> f32 {
        if self.is_shown { WIDTH } else { 0.0 }
    }

    pub fn forget_textures(&mut self) {
        self.minimap.picture = None;
    }

    /// The columns to a pixel that the minimap wants, if it is shown.
    pub fn minimap_step(&self, world: &World) -> Option<f64> {
        self.is_shown.then(|| self.minimap.step(world))
    }

    pub fn take_survey(&mut self, context: &egui::Context, survey: Survey) {
        let image = egui::ColorImage::from_rgb(
            survey.picture.size.map(|side| side as usize),
            survey.picture.pixels.as_flattened(),
        );
        self.minimap.picture =
            Some((survey.region, context.load_texture("minimap", image, egui::TextureOptions::LINEAR)));
        self.histogram = survey.histogram;
    }

    /// While the mouse `is_captured`, the middle of the picture stands for the cursor.
    pub fn show(&mut self, ui: &mut Ui, model: &mut Model, is_captured: bool) -> Vec<Action> {
        let mut actions = Vec::new();
        self.file.follow(&model.document);
        self.shortcuts(ui, model, &mut actions);
        let window = ui.max_rect();
        if self.is_shown {
            egui::Panel::left("panel")
                .exact_size(WIDTH)
                .resizable(false)
                .show(ui, |ui| self.side(ui, model, &mut actions));
            let outline = (self.tab == Tab::Export).then(|| self.export.outline(model));
            self.minimap.show(ui, model, outline, &mut actions);
            let cursor = if is_captured {
                Some(window.center())
            } else {
                ui.ctx().pointer_hover_pos().filter(|_| !ui.ctx().is_pointer_over_egui())
            };
            overlay(ui, "readout", Align2::RIGHT_BOTTOM, [-8.0, -8.0], |ui| {
                view::readout(ui, model, &mut self.pointer, window, cursor)
            });
        }
        if is_captured {
            ui.ctx().set_cursor_icon(egui::CursorIcon::None);
            ui.painter().circle_filled(window.center(), 1.5, Color32::WHITE);
        }
        let shift = self.width() / 2.0;
        if self.shows_help {
            overlay(ui, "help", Align2::CENTER_CENTER, [shift, 0.0], |ui| {
                help::show(ui, model.document.world().city().is_some())
            });
        }
        self.notices(ui, model, shift);
        if self.is_closing {
            self.is_closing = self.file.ask_before_closing(ui, &model.document, &mut actions);
        }
        actions
    }

    fn side(&mut self, ui: &mut Ui, model: &mut Model, actions: &mut Vec<Action>) {
        ui.add_space(6.0);
        self.file.show(ui, &mut model.document, model.meters.typical_frame(), actions);
        ui.separator();
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.spacing_mut().button_padding.x = 6.0;
            for (tab, name) in [
                (Tab::World, "World"),
                (Tab::Layers, "Layers"),
                (Tab::Biomes, "Biomes"),
                (Tab::View, "View"),
                (Tab::Export, "Export"),
                (Tab::Speed, "Speed"),
            ] {
                ui.selectable_value(&mut self.tab, tab, name);
            }
        });
        ui.separator();
        egui::ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false).show(ui, |ui| match self.tab {
            Tab::World => settings::world(ui, &mut model.document.draft),
            Tab::Layers => layers::show(ui, &mut model.document.draft, &self.histogram),
            Tab::Biomes => {
                let world = model.document.world();
                let column = model.motion.camera.position / world.recipe().blocks.spacing;
                let here = world.climate_at(column.x, column.z);
                biomes::show(ui, &mut model.document.draft, here);
            }
            Tab::View => view::show(ui, model, &mut self.destination, actions),
            Tab::Export => self.export.show(ui, model, actions),
            Tab::Speed => model.meters.show(ui),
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

    fn notices(&mut self, ui: &Ui, model: &Model, shift: f32) {
        // An export's notice holds its import settings, so it stays until it is dismissed.
        self.notice.take_if(|(message, since)| {
            since.elapsed() > NOTICE_TIME && !message.as_ref().is_ok_and(|text| text.contains('\n'))
        });
        let problems: Vec<&String> = model.document.problem.iter().chain(&model.meters.refusal).collect();
        let is_compiling = model.meters.compiling_since.is_some_and(|since| since.elapsed() > UNNOTICED_WAIT);
        if problems.is_empty() && self.notice.is_none() && !is_compiling && !model.document.is_measuring() {
            return;
        }
        overlay(ui, "notices", Align2::CENTER_TOP, [shift * 0.3, 10.0], |ui| {
            ui.set_max_width(620.0);
            problems.into_iter().for_each(|problem| drop(ui.label(RichText::new(problem).monospace().color(TROUBLE))));
            if is_compiling {
                ui.label("compiling shaders");
            }
            if model.document.is_measuring() {
                ui.label("measuring the map");
            }
            match &self.notice {
                Some((Ok(text), _)) => drop(ui.label(text)),
                Some((Err(text), _)) => drop(ui.colored_label(TROUBLE, text)),
                None => return,
            }
            self.notice.take_if(|_| ui.small_button("Dismiss").clicked());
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

fn overlay(ui: &Ui, name: &str, anchor: Align2, offset: [f32; 2], contents: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::window(ui.style()).shadow(egui::Shadow::NONE);
    egui::Area::new(egui::Id::unique(name))
        .anchor(anchor, offset)
        .fade_in(false)
        .interactable(name != "help" && name != "readout")
        .show(ui.ctx(), |ui| frame.show(ui, contents));
}
