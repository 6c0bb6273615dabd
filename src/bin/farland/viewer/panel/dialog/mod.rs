//! Choosing files and folders: with a dialog inside the window, which needs nothing of the desktop.
//!
//! [`button`] and [`file_field`] work anywhere in the panel. They keep their state in egui's memory.

mod browser;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    task::Poll,
};

use browser::Browser;
use egui::{Id, Response, Ui};
use farland::recipe::{Import, relative_path};

use super::rows::text_field;

/// A kind of file.
#[derive(Clone, Copy)]
pub struct Filter {
    pub name: &'static str,
    /// In lower case.
    extensions: &'static [&'static str],
    has_heightmaps: bool,
}

impl Filter {
    pub const WORLDS: Self = Self { name: "world", extensions: &["toml"], has_heightmaps: false };
    pub const OPENED: Self = Self { name: "world or a heightmap", has_heightmaps: true, ..Self::WORLDS };
    pub const HEIGHTMAPS: Self = Self { name: "heightmap or a mask", extensions: &[], has_heightmaps: true };
    pub const PICTURES: Self = Self { name: "picture", extensions: &["png", "jpg", "jpeg"], has_heightmaps: false };
    pub const MODELS: Self = Self { name: "model", extensions: &["glb"], has_heightmaps: false };

    fn takes(self, path: &Path) -> bool {
        let is_listed = |own: &std::ffi::OsStr| self.extensions.iter().any(|wanted| own.eq_ignore_ascii_case(wanted));
        path.extension().is_some_and(is_listed) || self.has_heightmaps && Import::accepts(path)
    }
}

#[derive(Clone, Copy)]
pub enum Want {
    /// A file that exists.
    File(Filter),
    /// A file to write. It is given the filter's first extension if it has none.
    NewFile(Filter),
    /// A folder, which need not exist.
    Folder,
}

#[derive(Clone)]
struct Request {
    want: Want,
    /// The nearest folder to the present choice that exists.
    folder: PathBuf,
    /// The name to suggest for a new file.
    name: String,
}

impl Request {
    fn new(want: Want, start: &Path) -> Self {
        let start = std::path::absolute(start).or_else(|_| std::env::current_dir()).unwrap_or_default();
        let folder = start.ancestors().find(|folder| folder.is_dir()).unwrap_or(&start).into();
        let name = start.file_name().filter(|_| matches!(want, Want::NewFile(_)) && !start.is_dir());
        Self { want, folder, name: name.unwrap_or_default().display().to_string() }
    }

    fn title(&self) -> String {
        match self.want {
            Want::File(filter) => format!("Choose a {}", filter.name),
            Want::NewFile(filter) => format!("Save the {} as", filter.name),
            Want::Folder => "Choose a folder".into(),
        }
    }

    fn completed(&self, path: PathBuf) -> PathBuf {
        match self.want {
            Want::NewFile(filter) if path.extension().is_none() => path.with_extension(filter.extensions[0]),
            _ => path,
        }
    }
}

enum Stage {
    Browsing(Browser),
    Chosen(PathBuf),
}

struct Dialog {
    /// The button that opened it.
    owner: Id,
    request: Request,
    stage: Stage,
}

fn open_dialog(ui: &Ui) -> Arc<Mutex<Option<Dialog>>> {
    ui.data_mut(|data| data.get_temp_mut_or_default::<Arc<Mutex<Option<Dialog>>>>(Id::unique("file dialog")).clone())
}

/// Makes `button` open a dialog at `start`, a file or a folder. Returns the chosen path, once.
pub fn button(ui: &Ui, button: &Response, want: Want, start: &Path) -> Option<PathBuf> {
    let shared = open_dialog(ui);
    let mut dialog = shared.lock().ok()?;
    if button.clicked() {
        let request = Request::new(want, start);
        let stage = Stage::Browsing(Browser::new(&request));
        *dialog = Some(Dialog { owner: button.id, request, stage });
    }
    match dialog.take_if(|dialog| dialog.owner == button.id && matches!(dialog.stage, Stage::Chosen(_)))? {
        Dialog { stage: Stage::Chosen(path), request, .. } => Some(request.completed(path)),
        _ => None,
    }
}

/// A path to type or to browse for, which fills the rest of the row. It counts from `folder`.
pub fn file_field(ui: &mut Ui, path: &mut String, filter: Filter, folder: &Path) -> Response {
    let (response, chosen) = field(ui, path, Want::File(filter), folder);
    if let Some(chosen) = chosen {
        *path = relative_path(&chosen, folder);
    }
    response
}

/// The same for a file that there need not be.
pub fn optional_file_field(ui: &mut Ui, file: &mut Option<String>, filter: Filter, folder: &Path) -> Response {
    let mut path = file.take().unwrap_or_default();
    let response = file_field(ui, &mut path, filter, folder);
    *file = Some(path).filter(|path| !path.is_empty());
    response
}

/// The same for a folder, which counts from the current one.
pub fn folder_field(ui: &mut Ui, path: &mut String) -> Response {
    let (response, chosen) = field(ui, path, Want::Folder, Path::new("."));
    if let Some(chosen) = chosen {
        *path = shortened(&chosen);
    }
    response
}

fn field(ui: &mut Ui, path: &mut String, want: Want, folder: &Path) -> (Response, Option<PathBuf>) {
    const BUTTON_WIDTH: f32 = 24.0;
    let height = ui.spacing().interact_size.y;
    let width = ui.available_width() - BUTTON_WIDTH - ui.spacing().item_spacing.x;
    let response = ui.add_sized([width, height], text_field(path).hint_text("none"));
    ui.spacing_mut().button_padding.x = 2.0;
    let browse = ui.add_sized([BUTTON_WIDTH, height], egui::Button::new("…")).on_hover_text("Browse");
    (response, button(ui, &browse, want, &folder.join(path)))
}

/// Runs the dialog, if one is open. The panel calls this once a frame, after its buttons.
pub fn show(ui: &Ui) {
    let shared = open_dialog(ui);
    let Ok(mut open) = shared.lock() else { return };
    let Some(Dialog { request, stage, .. }) = open.as_mut() else { return };
    let answer = match stage {
        Stage::Browsing(browser) => browser.show(ui, request),
        // Its button has gone, or it would have taken the path.
        Stage::Chosen(_) => Poll::Ready(None),
    };
    match answer {
        Poll::Pending => {}
        Poll::Ready(Some(path)) => *stage = Stage::Chosen(path),
        Poll::Ready(None) => *open = None,
    }
}

/// A path without the current folder at its start.
pub fn shortened(path: &Path) -> String {
    let within =
        path.strip_prefix(std::env::current_dir().unwrap_or_default()).ok().filter(|rest| !rest.as_os_str().is_empty());
    within.unwrap_or(path).display().to_string()
}
