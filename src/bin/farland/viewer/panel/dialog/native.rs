//! The desktop's own dialog, which runs beside the window.

use std::{
    path::PathBuf,
    task::Poll,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use egui::Ui;

use super::{Request, Want};
use crate::viewer::panel::layout::modal;

/// A dialog that cannot open gives the same answer as one that is cancelled, but sooner than a person could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(500);

/// The desktop has no dialog, or the user would rather not wait for it.
pub struct Unavailable;

pub struct Native(Option<JoinHandle<Result<Option<PathBuf>, Unavailable>>>);

impl Native {
    pub fn open(request: &Request) -> Result<Self, Unavailable> {
        // Elsewhere the dialog is a service on the session's bus.
        let has_desktop =
            cfg!(any(windows, target_os = "macos")) || std::env::var_os("DBUS_SESSION_BUS_ADDRESS").is_some();
        if cfg!(test) || !has_desktop {
            return Err(Unavailable);
        }
        let dialog = rfd::FileDialog::new().set_title(request.title()).set_directory(&request.folder);
        let Request { want, name, .. } = request.clone();
        Ok(Self(Some(thread::spawn(move || {
            let opened = Instant::now();
            let path = match want {
                Want::File(filter) => dialog.add_filter(filter.name, filter.extensions).pick_file(),
                Want::NewFile(filter) => {
                    dialog.add_filter(filter.name, filter.extensions).set_file_name(name).save_file()
                }
                Want::Folder => dialog.pick_folder(),
            };
            if path.is_none() && opened.elapsed() < QUICKEST_CANCEL { Err(Unavailable) } else { Ok(path) }
        }))))
    }

    /// Holds the panel still until there is an answer.
    pub fn show(&mut self, ui: &Ui, request: &Request) -> Result<Poll<Option<PathBuf>>, Unavailable> {
        if let Some(finished) = self.0.take_if(|thread| thread.is_finished()) {
            return finished.join().unwrap_or(Err(Unavailable)).map(Poll::Ready);
        }
        let mut gives_up = false;
        modal(ui, &request.title(), 260.0, |ui| {
            ui.label("The dialog is in another window.");
            gives_up = ui.button("Browse here instead").clicked();
        });
        if gives_up { Err(Unavailable) } else { Ok(Poll::Pending) }
    }
}
