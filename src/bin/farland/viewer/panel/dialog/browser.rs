//! A file dialog inside the window.

use std::{
    fs,
    path::{Path, PathBuf},
    task::Poll,
};

use egui::{
    Button, Key, Label, ScrollArea, Ui,
    text::{CCursor, CCursorRange},
};

use super::{Request, Want};
use crate::viewer::panel::{TROUBLE, layout::modal, rows::text_field};

const ROW_HEIGHT: f32 = 20.0;

#[derive(Default)]
pub struct Browser {
    folder: PathBuf,
    /// Folders first.
    entries: Vec<Entry>,
    /// A name in the folder, or any path.
    typed: String,
    problem: Option<String>,
    has_been_shown: bool,
}

#[derive(Clone)]
struct Entry {
    name: String,
    is_folder: bool,
}

impl Browser {
    pub fn new(request: &Request) -> Self {
        let mut browser = Self { typed: request.name.clone(), ..Self::default() };
        browser.enter(&request.folder, request.want);
        browser
    }

    fn enter(&mut self, folder: &Path, want: Want) {
        // So that "Up" works after a typed "..".
        let has_dots = folder.components().any(|part| part == std::path::Component::ParentDir);
        let folder = folder.canonicalize().ok().filter(|_| has_dots).unwrap_or(folder.into());
        match list(&folder, want) {
            Ok(entries) => {
                self.entries = entries;
                self.folder = folder;
                self.problem = None;
                if !matches!(want, Want::NewFile(_)) {
                    self.typed.clear();
                }
            }
            Err(error) => self.problem = Some(format!("Cannot read {}: {error}", folder.display())),
        }
    }

    /// Ready with nothing if the user has cancelled.
    pub fn show(&mut self, ui: &Ui, request: &Request) -> Poll<Option<PathBuf>> {
        let want = request.want;
        let mut answer = Poll::Pending;
        let is_dismissed = modal(ui, &request.title(), 480.0, |ui| {
            self.places(ui, want);
            let mut is_confirmed = self.listing(ui, want);
            let hint =
                if matches!(want, Want::Folder) { "This folder, or type a name or a path" } else { "A name or a path" };
            let field = ui.add(text_field(&mut self.typed).hint_text(hint));
            is_confirmed |= field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if !std::mem::replace(&mut self.has_been_shown, !ui.is_sizing_pass()) || is_confirmed {
                field.request_focus();
                select_all(ui, field.id, &self.typed);
            }
            ui.horizontal(|ui| {
                is_confirmed |= ui.button("Choose").clicked();
                if ui.button("Cancel").clicked() {
                    answer = Poll::Ready(None);
                }
                self.problem.iter().for_each(|problem| {
                    drop(ui.add(Label::new(egui::RichText::new(problem).color(TROUBLE)).truncate()))
                });
            });
            if let Some(path) = is_confirmed.then(|| self.confirm(want)).flatten() {
                answer = Poll::Ready(Some(path));
            }
        });
        if is_dismissed { Poll::Ready(None) } else { answer }
    }

    fn places(&mut self, ui: &mut Ui, want: Want) {
        ui.horizontal(|ui| {
            for (name, place) in [("Up", self.folder.parent().map(PathBuf::from)), ("Home", std::env::home_dir())] {
                let is_clicked = ui.add_enabled(place.is_some(), Button::new(name)).clicked();
                place.filter(|_| is_clicked).inspect(|place| self.enter(place, want));
            }
            ui.add(Label::new(self.folder.display().to_string()).truncate());
        });
    }

    /// Returns whether a file was double-clicked.
    fn listing(&mut self, ui: &mut Ui, want: Want) -> bool {
        let height = (ui.ctx().content_rect().height() - 170.0).clamp(60.0, 300.0);
        let mut clicked = None;
        egui::Frame::new().fill(ui.visuals().extreme_bg_color).inner_margin(4).corner_radius(3).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.set_height(height);
            let area = ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false);
            area.show_rows(ui, ROW_HEIGHT, self.entries.len(), |ui, rows| {
                for entry in &self.entries[rows] {
                    let text = if entry.is_folder { format!("🗀 {}", entry.name) } else { entry.name.clone() };
                    let row = Button::selectable(entry.name == self.typed, text).truncate();
                    let response = ui.add(row.min_size(egui::vec2(ui.available_width(), ROW_HEIGHT)));
                    if response.clicked() {
                        clicked = Some((entry.clone(), response.double_clicked()));
                    }
                }
                if self.entries.is_empty() {
                    ui.weak("Nothing here to choose.");
                }
            });
        });
        match clicked {
            // The first half of a double click has entered a folder, or chosen the name.
            Some((Entry { name, .. }, true)) if name == self.typed => return true,
            Some((Entry { name, is_folder: true }, false)) => self.enter(&self.folder.join(name), want),
            Some((Entry { name, is_folder: false }, _)) => self.typed = name,
            _ => {}
        }
        false
    }

    /// What has been typed, if it is what is wanted. A folder that is not is entered.
    fn confirm(&mut self, want: Want) -> Option<PathBuf> {
        let typed = self.typed.trim();
        let path = if typed.is_empty() { self.folder.clone() } else { self.folder.join(typed) };
        let problem = match want {
            Want::Folder if path.is_file() => "That is a file.",
            Want::Folder => return Some(path),
            _ if path.is_dir() => {
                self.typed.clear();
                self.enter(&path, want);
                return None;
            }
            Want::File(_) if !path.is_file() => "There is no such file.",
            Want::NewFile(_) if !path.parent().is_some_and(Path::is_dir) => "There is no such folder.",
            _ => return Some(path),
        };
        self.problem = Some(problem.into());
        None
    }
}

/// So that typing replaces the suggested name.
fn select_all(ui: &Ui, field: egui::Id, text: &str) {
    let mut state = egui::TextEdit::load_state(ui.ctx(), field).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::default(), CCursor::new(text.chars().count()))));
    state.store(ui.ctx(), field);
}

fn list(folder: &Path, want: Want) -> std::io::Result<Vec<Entry>> {
    let entry = |found: fs::DirEntry| {
        let path = found.path();
        let name = found.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
        let is_folder = path.is_dir();
        let is_wanted = matches!(want, Want::File(filter) | Want::NewFile(filter) if filter.takes(&path));
        (is_folder || is_wanted).then_some(Entry { name, is_folder })
    };
    let mut entries: Vec<Entry> = fs::read_dir(folder)?.flatten().filter_map(entry).collect();
    entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_lowercase()));
    Ok(entries)
}
