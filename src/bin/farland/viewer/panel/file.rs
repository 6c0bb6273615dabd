//! Presets, opening and saving, undo and redo.

use std::path::PathBuf;

use egui::{Button, Ui};
use farland::recipe::PRESETS;

use super::{Action, Document, TROUBLE};
use crate::viewer::document::unused_path;

#[derive(Default)]
pub struct FileBar {
    path: String,
    /// The document that the path was suggested for.
    suggested_for: String,
    /// A file of someone else's that the next save will replace.
    warned_of: Option<PathBuf>,
}

impl FileBar {
    pub fn follow(&mut self, document: &Document) {
        if self.suggested_for != document.name() {
            self.suggested_for = document.name();
            self.path = document
                .path()
                .unwrap_or_else(|| unused_path(format!("{}.toml", document.name()).as_ref()))
                .display()
                .to_string();
        }
    }

    /// Saving over another file takes a second try.
    pub fn save(&mut self, document: &Document, command: fn(PathBuf) -> Action) -> Option<Action> {
        let own = document.path().filter(|own| own.display().to_string() == self.path);
        let path = own.clone().unwrap_or_else(|| self.path.trim().into());
        let is_allowed = own.is_some() || !path.exists() || self.warned_of.as_ref() == Some(&path);
        self.warned_of = (!is_allowed).then(|| path.clone());
        is_allowed.then(|| command(path))
    }

    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, frame_ms: f32, actions: &mut Vec<Action>) {
        ui.horizontal(|ui| {
            ui.menu_button("Presets", |ui| {
                actions.extend(
                    PRESETS
                        .iter()
                        .filter(|(name, _)| ui.button(*name).clicked())
                        .map(|(name, _)| Action::Open(name.into())),
                )
            });
            let [can_undo, can_redo] = document.history();
            if ui.add_enabled(can_undo, Button::new("Undo")).on_hover_text("Ctrl+Z").clicked() {
                document.undo();
            }
            if ui.add_enabled(can_redo, Button::new("Redo")).on_hover_text("Ctrl+Y").clicked() {
                document.redo();
            }
            ui.weak(format!("{frame_ms:.1} ms · {}", if document.is_unsaved() { "unsaved" } else { "F1 for help" }));
        });
        ui.horizontal(|ui| {
            ui.add(egui::TextEdit::singleline(&mut self.path).desired_width(196.0)).on_hover_text("The world file");
            actions.extend(ui.button("Open").clicked().then(|| Action::Open(self.path.trim().into())));
            actions.extend(
                ui.button("Save")
                    .on_hover_text("Ctrl+S")
                    .clicked()
                    .then(|| self.save(document, Action::Save))
                    .flatten(),
            );
        });
        self.warning(ui);
    }

    fn warning(&mut self, ui: &mut Ui) {
        self.warned_of.take_if(|path| path.as_os_str() != self.path.trim());
        if self.warned_of.is_some() {
            ui.colored_label(TROUBLE, "That file exists. Save again to replace it.");
        }
    }

    /// False once the user has chosen to stay.
    pub fn ask_before_closing(&mut self, ui: &Ui, document: &Document, actions: &mut Vec<Action>) -> bool {
        let question = egui::Modal::new(egui::Id::unique("closing")).show(ui.ctx(), |ui| {
            ui.heading("Save the changes?");
            ui.text_edit_singleline(&mut self.path);
            self.warning(ui);
            let buttons = ui.horizontal(|ui| {
                actions.extend(
                    ui.button("Save and close").clicked().then(|| self.save(document, Action::SaveAndClose)).flatten(),
                );
                actions.extend(ui.button("Discard").clicked().then_some(Action::DiscardAndClose));
                ui.button("Stay").clicked()
            });
            buttons.inner
        });
        !question.inner && !question.should_close()
    }
}
