//! The files that a document's world is made of: taking in a heightmap, and following those that change.

use std::{collections::HashMap, path::Path};

use farland::{
    Recipe, Result, World,
    recipe::{Files, Import, Imported},
};

use super::Document;
use crate::world_files::folder_of;

impl Document {
    /// Switches to a new world whose ground is a heightmap. It also says where any unsaved changes went.
    pub fn import(&mut self, file: &Path) -> Result<(Imported, Option<String>)> {
        let beside = folder_of(Some(file));
        let (mut recipe, imported) = Import::new(file).new_world(beside)?;
        World::check(&recipe)?;
        let rescued = self.load("plain".as_ref())?;
        recipe.rebase_files(beside, &self.folder());
        self.draft = recipe;
        self.file_text = Some(Import::template());
        self.imported_from = Some(file.with_extension(""));
        Ok((imported, rescued))
    }

    /// Adds a heightmap to the world as a stamp.
    pub fn add_heightmap(&mut self, file: &Path, at: [f64; 2], radius: f64) -> Result<Imported> {
        let mut recipe = self.draft.clone();
        let imported = Import::new(file).add_stamp(&mut recipe, &self.folder(), at, Some(radius))?;
        World::check(&recipe)?;
        self.draft = recipe;
        Ok(imported)
    }

    /// Reads the world's textures, models and heightmaps again if something has changed one, and says so.
    pub fn reload_changed_inputs(&mut self) -> Result<Option<String>> {
        let folder = self.folder();
        let paths = self.draft.input_paths().into_iter().map(|path| folder.join(path.replace('\\', "/")));
        let times: HashMap<_, _> =
            paths.map(|path| (path.clone(), path.metadata().and_then(|file| file.modified()).ok())).collect();
        let before = std::mem::replace(&mut self.input_times, times);
        // A file that could not be used may have been mended.
        self.unreadable.take_if(|_| before != self.input_times);
        let is_changed = |(path, time): &(&_, &_)| before.get(*path).is_some_and(|before| before != *time);
        let Some((changed, _)) = self.input_times.iter().find(is_changed) else { return Ok(None) };
        let message = format!("reloaded {}", changed.display());
        let mut fresh = Recipe { files: Files::default(), ..self.draft.clone() };
        fresh.load_files(&folder)?;
        // It is no change of the user's, to be saved or undone.
        let stale = self.draft.files.clone();
        for recipe in [&mut self.draft, &mut self.saved, &mut self.settled]
            .into_iter()
            .chain(&mut self.undone)
            .chain(&mut self.redone)
        {
            if recipe.files == stale {
                recipe.files = fresh.files.clone();
            }
        }
        Ok(Some(message))
    }
}
