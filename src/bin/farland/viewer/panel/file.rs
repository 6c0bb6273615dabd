//! Opening and saving, undo and redo.

use std::path::PathBuf;

use egui::{Button, Ui};
use farland::recipe::Import;

use super::{
    Action, Document, TROUBLE,
    dialog::{self, Filter, Want},
    rows::{from_right, text_field},
};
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

    pub fn buttons(&mut self, ui: &mut Ui, document: &Document, actions: &mut Vec<Action>) {
        let open = ui.button("Open");
        let chosen = dialog::button(ui, &open, Want::File(Filter::OPENED), self.path.trim().as_ref());
        actions.extend(chosen.map(|path| match PathBuf::from(dialog::shortened(&path)) {
            path if Import::accepts(&path) => Action::Import(path, None),
            path => Action::Open(path),
        }));
        let help = if document.is_unsaved() { "There are unsaved changes (Ctrl+S)" } else { "Ctrl+S" };
        let save = Button::new("Save");
        let save = if document.is_unsaved() { save.fill(ui.visuals().selection.bg_fill) } else { save };
        let mut saves = ui.add(save).on_hover_text(help).clicked();
        let save_as = ui.button("Save as");
        if let Some(path) = dialog::button(ui, &save_as, Want::NewFile(Filter::WORLDS), self.path.trim().as_ref()) {
            self.path = dialog::shortened(&path);
            saves = true;
        }
        actions.extend(saves.then(|| self.save(document, Action::Save)).flatten());
    }

    /// The path, and the history's buttons.
    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, actions: &mut Vec<Action>) {
        let line = |ui: &mut Ui| {
            let [can_undo, can_redo] = document.history();
            if ui.add_enabled(can_redo, Button::new("Redo")).on_hover_text("Ctrl+Y").clicked() {
                document.redo();
            }
            if ui.add_enabled(can_undo, Button::new("Undo")).on_hover_text("Ctrl+Z").clicked() {
                document.undo();
            }
            let field = ui.add(text_field(&mut self.path));
            let is_open = document.path().is_some_and(|own| own.as_os_str() == self.path.trim());
            if !is_open && field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
                actions.push(Action::Open(self.path.trim().into()));
            }
            field.on_hover_text("The world file. Save writes to it, and Enter opens it.");
        };
        ui.horizontal(|ui| from_right(ui, line));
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
