//! Saving a world file and its brush strokes as one step.

use std::{fs, io::Write, path::Path};

use super::{Recipe, Strokes, files::read_at_most, parse::MAX_FILE_BYTES};
use crate::{
    atomic::{Pending, write_whole},
    error::{Error, Result},
};

impl Recipe {
    /// Writes the world file `text`, which describes this recipe, and its brush strokes beside it.
    ///
    /// The strokes go first, under a name of their own, so the one step that replaces the world file changes both. Those
    /// that the old world file named are then removed, unless another world file in the folder names them too.
    pub fn save(&self, path: &Path, text: &str) -> Result<()> {
        if let Some(name) = self.strokes.file_name().filter(|_| self.strokes.unread.is_none()) {
            // A world file that is a link can be opened by either name, and its strokes are looked for beside that name.
            let target = fs::canonicalize(path).ok().filter(|_| path.is_symlink());
            for world in target.as_deref().into_iter().chain([path]) {
                // Never through a link: the name is not of the user's choosing.
                let pending = Pending::new(&world.with_file_name(&name))?;
                pending.fill(|file| file.write_all(&self.strokes.to_bytes()?))?;
                pending.commit()?;
            }
        }
        let replaced = strokes_named_by(path);
        write_whole(path, |file| file.write_all(text.as_bytes()))?;
        remove_unless_named(path, replaced);
        Ok(())
    }

    /// Removes a world file, and its brush strokes unless another world file in the folder names them too.
    pub fn remove_saved(path: &Path) -> Result<()> {
        let strokes = strokes_named_by(path);
        fs::remove_file(path).map_err(Error::writing(path))?;
        remove_unless_named(path, strokes);
        Ok(())
    }
}

/// The file of strokes that farland has written for a world file.
fn strokes_named_by(world: &Path) -> Option<String> {
    let bytes = read_at_most(world.is_file().then_some(world)?, MAX_FILE_BYTES).ok()?;
    let document = toml_edit::Document::parse(String::from_utf8(bytes).ok()?).ok()?;
    document.get("strokes")?.as_str().filter(|name| Strokes::is_file_name(name)).map(String::from)
}

/// A file that stays behind does no harm, so nothing here is an error.
fn remove_unless_named(world: &Path, strokes: Option<String>) -> Option<()> {
    let name = strokes?;
    let strokes = std::path::absolute(world.with_file_name(&name)).ok()?;
    // Copies such as `world.toml.bak`, and files that are being edited and do not parse, count too.
    let may_be_world = |path: &Path| path.file_name() == world.file_name() || path.to_string_lossy().contains(".toml");
    let names_them = |path: &Path| {
        read_at_most(path, MAX_FILE_BYTES).map_or(true, |bytes| String::from_utf8_lossy(&bytes).contains(&name))
    };
    let mut files = fs::read_dir(strokes.parent()?).ok()?.flatten().map(|entry| entry.path());
    let is_named = files.any(|path| may_be_world(&path) && path.is_file() && names_them(&path));
    (!is_named).then(|| drop(fs::remove_file(strokes)))
}
