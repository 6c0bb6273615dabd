//! The file that holds unsaved changes while the user works, so that they survive however the window ends.

use std::{
    fs,
    path::{Path, PathBuf},
};

use farland::{Recipe, Result};

use super::document::unused_path;
use crate::world_files::folder_of;

#[derive(Default)]
pub struct Rescue {
    /// The file, and what was last written to it.
    written: Option<(PathBuf, String)>,
}

impl Rescue {
    /// The file, unless someone else has changed it since: then it is theirs.
    fn own_file(&self) -> Option<&PathBuf> {
        let (path, text) = self.written.as_ref()?;
        fs::read_to_string(path).is_ok_and(|found| found == *text).then_some(path)
    }

    /// Writes `text`, and the recipe's strokes beside it. The file is at first a new one beside `world`, or failing that a temporary one.
    pub fn keep(&mut self, recipe: &Recipe, text: String, world: &Path) -> Result<()> {
        let write = |path: PathBuf| -> Result<_> {
            let mut moved = recipe.clone();
            moved.rebase_files(folder_of(Some(world)), folder_of(Some(&path)));
            let text = if moved == *recipe { text.clone() } else { moved.update_toml(&text)? };
            moved.save(&path, &text).map(|()| (path, text))
        };
        let beside = || unused_path(&world.with_extension("unsaved.toml"));
        let written = write(self.own_file().cloned().unwrap_or_else(beside))
            .or_else(|_| write(unused_path(&std::env::temp_dir().join("farland.unsaved.toml"))))?;
        self.written = Some(written);
        Ok(())
    }

    /// Removes the file, once the changes are saved, undone or thrown away.
    pub fn discard(&mut self) {
        if let Some(path) = self.own_file() {
            let _ = Recipe::remove_saved(path);
        }
        self.written = None;
    }

    /// Lets go of the file if the world has just been saved over it.
    pub fn give_way_to(&mut self, saved: &Path) {
        self.written.take_if(|(path, _)| same_file::is_same_file(path, saved).unwrap_or(false));
    }

    /// Leaves the file to the user. Later changes get a new one.
    pub fn hand_over(&mut self) -> Option<PathBuf> {
        self.written.take().map(|(path, _)| path)
    }
}
