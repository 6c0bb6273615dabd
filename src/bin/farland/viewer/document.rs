//! The world being edited: its history, its file, and the last version of it that was valid.

use std::{
    collections::HashMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use farland::{Error, Recipe, Result, World, recipe::Choice, write_whole};

use super::{maker::WorldMaker, rescue::Rescue};
use crate::args::{PictureArgs, WorldArgs};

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
        self.source.name().display().to_string()
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.source.file()
    }

    /// Where the paths of its textures and models count from.
    fn folder(&self) -> PathBuf {
        folder_of(&self.path().unwrap_or_default())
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

    /// Makes the paths in the draft and its history good from any folder.
    fn anchor_files(&mut self) {
        let folder = self.folder();
        let recipes = [&mut self.draft, &mut self.settled].into_iter().chain(&mut self.undone).chain(&mut self.redone);
        recipes.for_each(|recipe| recipe.anchor_files(&folder));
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
        self.anchor_files();
        self.valid = opened.valid;
        self.maker = opened.maker;
        self.draft = opened.draft;
        self.saved = opened.saved;
        self.source = opened.source;
        self.file_text = opened.file_text;
        self.file_problem = None;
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
    fn text(&self) -> Result<String> {
        self.file_text.as_ref().map_or_else(|| Ok(self.valid.to_toml()), |text| self.valid.update_toml(text))
    }

    pub fn save(&mut self, path: &Path) -> Result<()> {
        World::check(&self.draft)?;
        if folder_of(path) != self.folder() {
            self.anchor_files();
        }
        self.commit(false);
        let text = if self.path().as_deref() == Some(path) {
            self.file_text = fs::read_to_string(path).ok();
            self.text().map_err(|error| {
                Error::Input(format!(
                    "the file on disk is broken, so it was left alone; mend it or save under another name. {error}"
                ))
            })?
        } else {
            self.text().unwrap_or_else(|_| self.valid.to_toml())
        };
        write_whole(path, |file| file.write_all(text.as_bytes()))?;
        self.rescue.give_way_to(path);
        let path = if path.extension().is_none() { Path::new(".").join(path) } else { path.into() };
        self.saved = self.valid.clone();
        self.file_text = Some(text);
        self.file_problem = None;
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
            let kept = self.file_text.as_ref().and_then(|text| valid.update_toml(text).ok());
            let mut text = kept.unwrap_or_else(|| valid.to_toml());
            // The file must open, so settings that do not yet fit together stand in it as comments.
            for change in changes(valid, &self.draft) {
                text += &format!("\n# not valid yet: {}", change.replace(['\r', '\n'], " "));
            }
            self.rescue.keep(text, &self.source.name())?;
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

fn folder_of(file: &Path) -> PathBuf {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::path::absolute(folder).unwrap_or(folder.into())
}

/// What `--set` takes to turn one recipe into another.
fn changes(from: &Recipe, to: &Recipe) -> Vec<String> {
    let mut from = from.clone();
    let mut changes = Vec::new();
    if from.layers.len() != to.layers.len() {
        changes.push(format!("layers=[{}]", vec!["{}"; to.layers.len()].join(",")));
        from.layers.clear();
    }
    // New layers come without the preset's biomes.
    if from.biomes.len() != to.biomes.len() || from.layers.is_empty() && !to.biomes.is_empty() {
        changes.push(format!("biomes=[{}]", vec!["{}"; to.biomes.len()].join(",")));
        from.biomes.clear();
    }
    let before: HashMap<_, _> = from.keyed_settings().into_iter().map(|(key, setting)| (key, setting.text())).collect();
    for (key, setting) in to.clone().keyed_settings() {
        if before.get(&key) != Some(&setting.text()) {
            changes.push(format!("{key}={}", without_quotes(setting.text())));
        }
    }
    changes
}

/// Text as a bare word, where that means the same. Shells on Windows differ on quotes within quotes.
fn without_quotes(value: String) -> String {
    let is_bare = |text: &&str| !text.is_empty() && text.trim() == *text && text.parse::<toml_edit::Value>().is_err();
    let parsed = value.parse::<toml_edit::Value>().ok();
    parsed.as_ref().and_then(|parsed| parsed.as_str()).filter(is_bare).map_or(value.clone(), String::from)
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

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "# my hills\npreset = \"plain\"\n\n[terrain]\nheight = 300 # not too tall\n";

    fn open(path: &Path) -> Document {
        fs::write(path, FILE).unwrap();
        Document::open(&WorldArgs { world: Some(path.into()), ..WorldArgs::default() }, &PictureArgs::default())
            .unwrap()
    }

    #[test]
    fn a_drag_is_one_step_of_the_history() {
        let folder = tempfile::tempdir().unwrap();
        let mut document = open(&folder.path().join("a.toml"));
        for (height, is_editing) in [(310.0, true), (320.0, true), (330.0, false), (400.0, false)] {
            document.draft.terrain.height = height;
            assert!(document.commit(is_editing));
        }
        let heights = [Document::undo, Document::undo, Document::undo, Document::redo].map(|step| {
            step(&mut document);
            document.commit(false);
            document.world().recipe().terrain.height
        });
        assert_eq!(heights, [330.0, 300.0, 300.0, 330.0]);
    }

    #[test]
    fn a_broken_file_or_draft_keeps_the_last_good_world_and_is_never_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.toml");
        let mut document = open(&path);
        fs::write(&path, "[terrain]\nheigth = 5\n").unwrap();
        assert!(document.reload_if_changed().unwrap().is_none() && !document.commit(false));
        assert!(document.problem.as_ref().unwrap().contains("line 2"));
        assert!(document.save(&path).is_err() && fs::read_to_string(&path).unwrap().contains("heigth"));
        fs::write(&path, FILE.replace("300", "50")).unwrap();
        assert!(
            document.reload_if_changed().unwrap().is_some() && document.commit(false) && document.problem.is_none()
        );
        document.draft.city.min_height = 500.0;
        assert!(!document.commit(false) && document.problem.is_some());
        assert_eq!(document.world().recipe().terrain.height, 50.0);
    }

    #[test]
    fn unsaved_changes_are_rescued_with_the_comments_and_can_be_given_as_arguments() {
        let folder = tempfile::tempdir().unwrap();
        let mut document = open(&folder.path().join("a.toml"));
        assert_eq!(document.leave_changes().unwrap(), None);
        document.draft.terrain.height = 123.5;
        document.draft.layers.remove(1);
        document.draft.layers[0].name = "it's \"wet\"".into();
        document.draft.layers[1].name = "1.50".into();
        document.commit(false);
        let [first, second] = [(); 2].map(|()| document.leave_changes().unwrap().unwrap());
        assert!(first.ends_with("a.unsaved.toml") && second.ends_with("a.unsaved-2.toml"));
        let first = folder.path().join("a.unsaved.toml");
        assert!(fs::read_to_string(&first).unwrap().contains("height = 123.5 # not too tall"));
        assert_eq!(Recipe::open(&first, &[""; 0]).unwrap(), document.draft);
        let arguments = document.arguments();
        assert_eq!(
            Recipe::open(&arguments[0], &arguments.iter().skip(2).step_by(2).collect::<Vec<_>>()).unwrap(),
            document.draft
        );
    }

    #[test]
    fn the_arguments_give_an_edited_version_1_world_exactly() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("old.toml");
        fs::write(&path, "version = 1").unwrap();
        let source = WorldArgs { world: Some(path.clone()), ..WorldArgs::default() };
        let mut document = Document::open(&source, &PictureArgs::default()).unwrap();
        document.draft.layers[3].up_to = Some(0.6);
        document.commit(false);
        let set: Vec<String> = document.arguments().into_iter().skip(2).step_by(2).collect();
        assert_eq!(Recipe::open(&path, &set).unwrap(), document.draft);
    }

    #[test]
    fn a_world_saved_under_the_rescue_files_name_stays() {
        let folder = tempfile::tempdir().unwrap();
        let rescue = folder.path().join("a.unsaved.toml");
        let mut document = open(&folder.path().join("a.toml"));
        document.draft.terrain.height = 310.0;
        document.update_rescue().unwrap();
        document.save(&rescue).unwrap();
        document.update_rescue().unwrap();
        assert_eq!(Recipe::open(&rescue, &[""; 0]).unwrap().terrain.height, 310.0);
    }

    #[test]
    fn the_rescue_file_follows_the_changes_and_goes_when_they_are_saved() {
        let folder = tempfile::tempdir().unwrap();
        let [path, rescue] = ["a.toml", "a.unsaved.toml"].map(|name| folder.path().join(name));
        let mut document = open(&path);
        for (height, lowest_building) in [(310.0, 7.0), (320.0, 7.0), (330.0, 500.0)] {
            document.draft.terrain.height = height;
            document.draft.city.min_height = lowest_building;
            document.commit(false);
            document.update_rescue().unwrap();
            assert_eq!(Recipe::open(&rescue, &[""; 0]).unwrap().terrain.height, height.min(320.0));
        }
        assert!(fs::read_to_string(&rescue).unwrap().contains("# not valid yet: terrain.height=330.0"));
        document.undo();
        document.save(&path).unwrap();
        document.update_rescue().unwrap();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
