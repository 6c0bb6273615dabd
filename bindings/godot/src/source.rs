//! Reads a world through Godot's files, and so from a `.pck` too.

use std::{
    cell::RefCell,
    fs, io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use farland::{Recipe, Result};
use godot::{
    classes::{FileAccess, ProjectSettings},
    prelude::*,
};

/// The files that a world was read from, or looked for in.
#[derive(Default)]
pub struct Inputs(Vec<Input>);

struct Input {
    path: GString,
    on_disk: PathBuf,
    modified: Option<SystemTime>,
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}

impl Inputs {
    pub fn paths(&self) -> impl Iterator<Item = &GString> {
        self.0.iter().map(|input| &input.path)
    }

    pub fn have_changed(&self) -> bool {
        self.0.iter().any(|input| modified(&input.on_disk) != input.modified)
    }
}

/// `world` is a preset's name or a file's path, and `settings` are as `--set` takes them.
pub fn read(world: &str, settings: &[String]) -> (Result<Recipe>, Inputs) {
    // The library joins paths as the system does, which would spoil the two slashes of `res://`.
    let (root, world) = match world.split_once("://") {
        Some((scheme, path)) => (format!("{scheme}://"), format!("./{path}")),
        None => (String::new(), world.into()),
    };
    let inputs = RefCell::new(Inputs::default());
    let read = |path: &Path| {
        let root = if path.is_absolute() { "" } else { &root };
        let path = GString::from(&format!("{root}{}", path.display())).simplify_path();
        let on_disk = PathBuf::from(ProjectSettings::singleton().globalize_path(&path).to_string());
        inputs.borrow_mut().0.push(Input { path: path.clone(), modified: modified(&on_disk), on_disk });
        if !FileAccess::file_exists(&path) {
            return Err(io::Error::new(io::ErrorKind::NotFound, format!("there is no {path}")));
        }
        Ok(FileAccess::get_file_as_bytes(&path).to_vec())
    };
    (Recipe::open_with(world, settings, read), inputs.into_inner())
}
