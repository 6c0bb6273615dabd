//! The world being edited: its history, its file, and the last version of it that was valid.

mod changes;
mod inputs;
#[cfg(test)]
mod tests;

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use farland::{Error, Recipe, Result, World, recipe::Choice};

use self::changes::changes;
use super::{maker::WorldMaker, rescue::Rescue};
use crate::{
    args::{PictureArgs, WorldArgs},
    world_files::folder_of,
};

const MAX_UNDO: usize = 500;

pub struct Document {
    /// What the panel edits. It may be invalid for a while.
    pub draft: Recipe,
    /// The last valid draft.
    valid: Recipe,
    maker: WorldMaker,
    /// What is wrong with the draft, or with the file.
    pub problem: Option<String>,
    file_problem: Option<String>,
    source: WorldArgs,
    /// The file's text when it was last read or written, if the source is a file.
    file_text: Option<String>,
    /// What the source gives.
    saved: Recipe,
    /// The draft after the last finished edit, and those before and after it.
    settled: Recipe,
    undone: Vec<Recipe>,
    redone: Vec<Recipe>,
    rescue: Rescue,
    /// The draft that the rescue file was last written for.
    rescued: Option<Recipe>,
    /// The last draft whose files could not be used, and why. They are not read again for every frame.
    unreadable: Option<(Recipe, String)>,
    /// When each file that the world names was last changed.
    input_times: HashMap<PathBuf, Option<SystemTime>>,
    /// Until it is saved, a world that was made of a heightmap goes by that file's name.
    imported_from: Option<PathBuf>,
}

impl Document {
    pub fn open(source: &WorldArgs, picture: &PictureArgs) -> Result<Self> {
        // These flags are settings of the world too, so that the panel shows what is in force.
        let mut source = source.clone();
        let numbers = [("distance", picture.view_distance), ("fov", picture.fov), ("time", picture.time)];
        source.set.extend(numbers.into_iter().filter_map(|(key, number)| Some(format!("view.{key}={:?}", number?))));
        source.set.extend(picture.style.map(|style| format!("view.style={}", style.name())));
        let world = source.open()?;
        let recipe = || world.recipe().clone();
        let file_text = source.file().and_then(|path| fs::read_to_string(path).ok());
        Ok(Self {
            draft: recipe(),
            valid: recipe(),
            saved: recipe(),
            settled: recipe(),
            maker: WorldMaker::new(world.clone()),
            problem: None,
            file_problem: None,
            source,
            file_text,
            undone: Vec::new(),
            redone: Vec::new(),
            rescue: Rescue::default(),
            rescued: None,
            unreadable: None,
            input_times: HashMap::new(),
            imported_from: None,
        })
    }

    /// The world to show. While a large map is being measured, it is that of an earlier edit.
    pub fn world(&self) -> &World {
        self.maker.world()
    }

    pub fn is_measuring(&self) -> bool {
        self.maker.is_busy()
    }

    /// The world of the last valid draft, however long that takes.
    pub fn finished_world(&mut self) -> &World {
        self.maker.catch_up(&self.valid);
        self.world()
    }

    pub fn recipe(&self) -> &Recipe {
        &self.valid
    }

    pub fn name(&self) -> String {
        self.imported_from.clone().unwrap_or_else(|| self.source.name()).display().to_string()
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.source.file()
    }

    /// Where the paths of its files count from.
    pub fn folder(&self) -> PathBuf {
        folder_of(self.path().as_deref()).into()
    }

    pub fn is_unsaved(&self) -> bool {
        self.draft != self.saved
    }

    /// Takes in the draft, and says whether the world's shape has changed. While `is_editing`, as when a slider is
    /// held, the changes add up to one step of the history.
    pub fn commit(&mut self, is_editing: bool) -> bool {
        self.load_files();
        if !is_editing && self.draft != self.settled {
            self.undone.push(std::mem::replace(&mut self.settled, self.draft.clone()));
            self.undone.drain(..self.undone.len().saturating_sub(MAX_UNDO));
            self.redone.clear();
        }
        self.problem = self.file_problem.clone();
        if self.draft != self.valid {
            let unreadable = self.unreadable.as_ref().map(|(_, problem)| problem.clone());
            match unreadable.or_else(|| World::check(&self.draft).err().map(|error| error.to_string())) {
                None => self.valid = self.draft.clone(),
                problem => self.problem = problem,
            }
        }
        let before = self.world().clone();
        self.maker.follow(&self.valid);
        !self.world().has_shape_of(&before)
    }

    fn load_files(&mut self) {
        self.unreadable.take_if(|(tried, _)| *tried != self.draft);
        if self.unreadable.is_none()
            && self.draft != self.valid
            && let Err(error) = self.draft.load_files(self.folder())
        {
            self.unreadable = Some((self.draft.clone(), error.to_string()));
        }
    }

    /// Makes the paths in the draft and its history count from one folder in place of another.
    fn rebase_files(&mut self, from: &Path, to: &Path) {
        let recipes = [&mut self.draft, &mut self.settled].into_iter().chain(&mut self.undone).chain(&mut self.redone);
        recipes.for_each(|recipe| recipe.rebase_files(from, to));
    }

    /// Whether there is a step to undo, and one to redo.
    pub fn history(&self) -> [bool; 2] {
        [!self.undone.is_empty() || self.draft != self.settled, !self.redone.is_empty()]
    }

    pub fn undo(&mut self) {
        if self.draft != self.settled {
            self.redone = vec![self.draft.clone()];
        } else if let Some(before) = self.undone.pop() {
            self.redone.push(std::mem::replace(&mut self.settled, before));
        }
        self.draft = self.settled.clone();
    }

    pub fn redo(&mut self) {
        if let Some(after) = self.redone.pop() {
            self.draft = after.clone();
            self.undone.push(std::mem::replace(&mut self.settled, after));
        }
    }

    /// Switches to a preset or a file, and says where any unsaved changes went. They can also be had back by undoing.
    pub fn load(&mut self, name: &Path) -> Result<Option<String>> {
        let opened =
            Self::open(&WorldArgs { world: Some(name.into()), ..WorldArgs::default() }, &PictureArgs::default())?;
        let rescued = self.leave_changes()?;
        self.rebase_files(&self.folder(), &opened.folder());
        self.valid = opened.valid;
        self.maker = opened.maker;
        self.draft = opened.draft;
        self.saved = opened.saved;
        self.source = opened.source;
        self.file_text = opened.file_text;
        self.file_problem = None;
        self.imported_from = None;
        Ok(rescued)
    }

    /// Follows the file if something else has changed it, and says so.
    pub fn reload_if_changed(&mut self) -> Result<Option<String>> {
        let Some(text) = self.path().map(|path| fs::read_to_string(path).ok()) else { return Ok(None) };
        // An editor may empty a file before it writes it.
        if text == self.file_text && text.is_some() || text.as_ref().is_some_and(String::is_empty) {
            return Ok(None);
        }
        self.file_text = text;
        let reloaded = self.source.recipe().and_then(|recipe| World::check(&recipe).map(|()| recipe));
        self.file_problem = reloaded.as_ref().err().map(Error::to_string);
        let Ok(recipe) = reloaded else { return Ok(None) };
        // Changes that the file now holds too are saved.
        let rescued = if self.draft == recipe { None } else { self.leave_changes()? };
        self.draft = recipe;
        self.saved = self.draft.clone();
        let reloaded = format!("reloaded {}", self.name());
        Ok(Some(rescued.map_or(reloaded.clone(), |rescued| format!("{reloaded}; {rescued}"))))
    }

    /// The present file's text with the changes made, or a new file's.
    fn text_of(&self, recipe: &Recipe) -> Result<String> {
        self.file_text.as_ref().map_or_else(|| Ok(recipe.to_toml()), |text| recipe.update_toml(text))
    }

    pub fn save(&mut self, path: &Path) -> Result<()> {
        World::check(&self.draft)?;
        self.commit(false);
        let [from, to] = [self.folder(), folder_of(Some(path)).into()];
        let mut recipe = self.valid.clone();
        recipe.rebase_files(&from, &to);
        let text = if self.path().as_deref() == Some(path) {
            self.file_text = fs::read_to_string(path).ok();
            self.text_of(&recipe).map_err(|error| {
                Error::Input(format!(
                    "the file on disk is broken, so it was left alone; mend it or save under another name. {error}"
                ))
            })?
        } else {
            self.text_of(&recipe).unwrap_or_else(|_| recipe.to_toml())
        };
        recipe.save(path, &text)?;
        self.rebase_files(&from, &to);
        self.rescue.give_way_to(path);
        let path = if path.extension().is_none() { Path::new(".").join(path) } else { path.into() };
        self.saved = recipe.clone();
        self.valid = recipe;
        self.file_text = Some(text);
        self.file_problem = None;
        self.imported_from = None;
        self.source = WorldArgs { world: Some(path), ..WorldArgs::default() };
        Ok(())
    }

    /// Keeps the rescue file in step with the unsaved changes.
    pub fn update_rescue(&mut self) -> Result<()> {
        if !self.is_unsaved() {
            self.rescue.discard();
            self.rescued = None;
        } else if self.rescued.as_ref() != Some(&self.draft) {
            self.rescued = Some(self.draft.clone());
            let valid = if World::check(&self.draft).is_ok() { &self.draft } else { &self.valid };
            let mut text = self.text_of(valid).unwrap_or_else(|_| valid.to_toml());
            // The file must open, so settings that do not yet fit together stand in it as comments.
            for change in changes(valid, &self.draft) {
                text += &format!("\n# not valid yet: {}", change.replace(['\r', '\n'], " "));
            }
            self.rescue.keep(valid, text, &self.source.name())?;
        }
        Ok(())
    }

    /// Leaves any unsaved changes in their file for good, and says where that is.
    pub fn leave_changes(&mut self) -> Result<Option<String>> {
        self.rescued = None;
        self.update_rescue()?;
        Ok(self.rescue.hand_over().map(|path| format!("the unsaved changes are in {}", path.display())))
    }

    pub fn discard_changes(&mut self) {
        self.draft = self.saved.clone();
    }

    /// The arguments that give this world, but for its view.
    pub fn arguments(&self) -> Vec<String> {
        let name = self.source.name();
        let missing = |set: &[String]| changes(&Recipe::open(&name, set).unwrap_or_default(), &self.valid);
        let mut set = missing(&[]);
        // In a version 1 file, some settings follow from others unless they are given.
        set.extend(missing(&set));
        let flags = set.into_iter().flat_map(|change| ["--set".into(), change]);
        [name.display().to_string()].into_iter().chain(flags).collect()
    }
}

/// `path`, or if that is taken, the same with the first number that is free.
pub fn unused_path(path: &Path) -> PathBuf {
    let numbered = |number: u32| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}.{}", path.extension().unwrap_or_default().display()));
        path.with_file_name(name)
    };
    [path.to_owned()].into_iter().chain((2..).map(numbered)).find(|path| !path.exists()).expect("numbers never run out")
}
