//! Opens a world through Godot's files, and so from a `.pck` too.

use std::{
    cell::RefCell,
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use farland::{Recipe, Result, World, scene::Scenery};
use godot::{
    classes::{FileAccess, ProjectSettings},
    prelude::*,
};

/// Between two looks at a world's files.
const WATCH_PAUSE: Duration = Duration::from_millis(250);

/// The settings that say which world it is.
#[derive(Clone, PartialEq)]
pub struct Choice {
    pub world: GString,
    pub seed: i64,
    pub settings: PackedStringArray,
}

pub struct Opened {
    pub choice: Choice,
    /// While a file that is being edited has a mistake, the last world that it gave.
    pub scenery: Option<Scenery>,
    pub problem: Option<String>,
    inputs: Inputs,
    looked_at: Instant,
}

impl Opened {
    /// `earlier` is what the same choice gave before its files changed.
    pub fn new(choice: Choice, earlier: Option<Scenery>) -> Self {
        let seed = (choice.seed >= 0).then(|| format!("seed={}", choice.seed));
        let lines = choice.settings.as_slice().iter().map(GString::to_string).filter(|line| !line.trim().is_empty());
        let (recipe, inputs) = read(&choice.world.to_string(), &lines.chain(seed).collect::<Vec<_>>());
        let world = recipe.and_then(|recipe| match &earlier {
            Some(earlier) => earlier.world().with_recipe(recipe),
            None => World::new(recipe),
        });
        let (scenery, problem) = match world.and_then(|world| Scenery::new(&world)) {
            Ok(scenery) => (Some(scenery), None),
            Err(error) => (earlier, Some(error.to_string())),
        };
        Self { choice, scenery, problem, inputs, looked_at: Instant::now() }
    }

    /// Whether its files have changed. It looks only now and then.
    pub fn is_stale(&mut self) -> bool {
        if self.looked_at.elapsed() < WATCH_PAUSE {
            return false;
        }
        self.looked_at = Instant::now();
        self.inputs.have_changed()
    }
}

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

    fn have_changed(&self) -> bool {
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
