//! The textures and models that a world's layers name.

use std::{
    collections::BTreeMap,
    fmt,
    fs::File,
    io::{self, Read},
    path::Path,
    sync::Arc,
};

use super::{Color, Layer, Recipe, Species};
use crate::{
    assets::Asset,
    error::{Error, Result},
};

/// The most files of each kind that one world names.
const MAX_FILES: usize = 16;
/// It stops a wrong path, such as a device, from being read for ever.
const MAX_FILE_BYTES: usize = 1 << 27;

/// What the files that a world names hold, by the paths that it gives.
#[derive(Clone, Default)]
pub struct Files(BTreeMap<String, Arc<Asset>>);

impl Files {
    pub(crate) fn has_textures(&self) -> bool {
        self.0.values().any(|asset| matches!(**asset, Asset::Texture(..)))
    }

    pub(crate) fn get(&self, path: &str) -> Option<&Asset> {
        self.0.get(path).map(Arc::as_ref)
    }
}

impl PartialEq for Files {
    fn eq(&self, other: &Self) -> bool {
        let mut pairs = self.0.values().zip(other.0.values());
        self.0.keys().eq(other.0.keys()) && pairs.all(|(own, other)| Arc::ptr_eq(own, other) || own == other)
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.keys()).finish()
    }
}

/// A file, and the first setting that names it.
struct Named {
    path: String,
    key: String,
    is_model: bool,
}

pub(super) fn read_at_most(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit as u64).read_to_end(&mut bytes).map(|_| bytes)
}

pub(super) fn read_named(path: &Path) -> io::Result<Vec<u8>> {
    read_at_most(path, MAX_FILE_BYTES)
}

impl Recipe {
    /// Reads the files that its layers name and [`Self::files`] lacks. Their paths count from `folder`.
    pub fn load_files(&mut self, folder: impl AsRef<Path>) -> Result<()> {
        self.load_files_with(folder.as_ref(), read_named)
    }

    pub(super) fn load_files_with(&mut self, folder: &Path, read: impl Fn(&Path) -> io::Result<Vec<u8>>) -> Result<()> {
        let named = self.named_files()?;
        self.files.0.retain(|path, _| named.iter().any(|file| file.path == *path));
        for Named { path, key, is_model } in named {
            if self.files.get(&path).is_some() {
                continue;
            }
            let whole_path = folder.join(path.replace('\\', "/"));
            let asset = read(&whole_path).map_err(|cause| cause.to_string()).and_then(|bytes| match bytes.len() {
                MAX_FILE_BYTES.. => Err(format!("it is over {} MiB", MAX_FILE_BYTES >> 20)),
                _ if is_model => Asset::model(&bytes),
                _ => Asset::texture(&bytes),
            });
            let fail = |problem| Error::setting(key, format!("cannot use {}: {problem}", whole_path.display()));
            self.files.0.insert(path, Arc::new(asset.map_err(fail)?));
        }
        Ok(())
    }

    /// Puts `folder` before the paths of its files, for a world that is saved somewhere else.
    pub fn anchor_files(&mut self, folder: impl AsRef<Path>) {
        let anchor = |path: &mut String| *path = folder.as_ref().join(&*path).to_string_lossy().into();
        let anchored = |layer: &Layer| {
            let mut layer = layer.clone();
            layer.texture.iter_mut().for_each(anchor);
            for species in [&mut layer.species, &mut layer.shrub_species] {
                if let Species::Model(path) = species {
                    anchor(path);
                }
            }
            layer
        };
        for biome in &mut self.biomes {
            for layer in &self.layers {
                let changed = biome.layers.apply(layer);
                if anchored(&changed) != changed {
                    biome.layers.set(&anchored(layer), &anchored(&changed));
                }
            }
        }
        self.layers = self.layers.iter().map(anchored).collect();
        for (mut path, asset) in std::mem::take(&mut self.files.0) {
            anchor(&mut path);
            self.files.0.insert(path, asset);
        }
    }

    /// The paths of the glb files that its layers name. [`ObjectKind::Model`](crate::ObjectKind::Model) counts in these.
    pub fn models(&self) -> Vec<String> {
        self.paths_of(true)
    }

    /// A layer's colour, or the mean of its texture.
    pub(crate) fn mean_color(&self, layer: &Layer) -> Color {
        match layer.texture.as_ref().and_then(|path| self.files.get(path)) {
            Some(Asset::Texture(_, mean)) => Color(*mean),
            _ => layer.color,
        }
    }

    /// Each layer's colour under the sea: the world's own, whatever the biome.
    pub(crate) fn bed_colors(&self) -> Vec<Color> {
        self.layers.iter().map(|layer| self.mean_color(layer)).collect()
    }

    pub(crate) fn textures(&self) -> Vec<String> {
        self.paths_of(false)
    }

    fn paths_of(&self, is_model: bool) -> Vec<String> {
        self.each_named_file().into_iter().filter(|file| file.is_model == is_model).map(|file| file.path).collect()
    }

    /// Each once, those of the world's own layers first.
    fn each_named_file(&self) -> Vec<Named> {
        let own = self.layers.iter().enumerate().map(|(index, layer)| (format!("layers.{index}"), layer.clone()));
        let of_biomes = self.biomes.iter().enumerate().flat_map(|(index, biome)| {
            let key = move |layer: &Layer| format!("biomes.{index}.layers.{}", super::normal_key(&layer.name));
            self.layers.iter().map(move |layer| (key(layer), biome.layers.apply(layer)))
        });
        let mut named: Vec<Named> = Vec::new();
        for (table, layer) in own.chain(of_biomes) {
            for (name, path) in layer.models().chain(layer.texture.as_deref().map(|path| ("texture", path))) {
                let is_model = name != "texture";
                if !named.iter().any(|file| file.path == path && file.is_model == is_model) {
                    named.push(Named { path: path.into(), key: format!("{table}.{name}"), is_model });
                }
            }
        }
        named
    }

    fn named_files(&self) -> Result<Vec<Named>> {
        let named = self.each_named_file();
        for (is_model, kind) in [(true, "models"), (false, "textures")] {
            if let Some(file) = named.iter().filter(|file| file.is_model == is_model).nth(MAX_FILES) {
                return Err(Error::setting(&file.key, format!("a world names at most {MAX_FILES} {kind}")));
            }
        }
        Ok(named)
    }

    /// Refuses a recipe that lacks a file that it names.
    pub(crate) fn check_files(&self) -> Result<()> {
        for Named { path, key, is_model } in self.named_files()? {
            match self.files.get(&path) {
                None => return Err(Error::setting(key, format!("{path} has not been read; call `load_files`"))),
                Some(asset) if matches!(asset, Asset::Model(_)) != is_model => {
                    return Err(Error::setting(key, format!("{path} is named both as a texture and as a model")));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }
}
