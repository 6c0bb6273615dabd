//! The files that a world names: textures, models, heightmaps and brush strokes.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Color, Layer, Recipe, Species, Stamp, Strokes, strokes};
use crate::{
    assets::Asset,
    error::{Error, Result},
    heights::{Heightmap, Reading},
};

/// Beside a world file, the folder in which large heightmaps are kept ready.
const CACHE_FOLDER: &str = ".farland-cache";
/// The most files of each kind that one world names.
const MAX_FILES: usize = 16;
/// It stops a wrong path, such as a device, from being read for ever.
const MAX_FILE_BYTES: usize = 1 << 27;

/// What the files that a world names hold, by the paths that it gives.
#[derive(Clone, Default)]
pub struct Files {
    /// Each with the digest of its bytes.
    assets: BTreeMap<String, (Arc<Asset>, String)>,
    heightmaps: BTreeMap<(String, Reading), Arc<Heightmap>>,
}

impl Files {
    pub(crate) fn has_textures(&self) -> bool {
        self.assets.values().any(|(asset, _)| matches!(**asset, Asset::Texture(..)))
    }

    pub(crate) fn get(&self, path: &str) -> Option<&Asset> {
        self.assets.get(path).map(|(asset, _)| &**asset)
    }

    /// A stamp's file.
    pub(crate) fn heightmap(&self, stamp: &Stamp) -> Option<&Arc<Heightmap>> {
        self.heightmaps.get(&stamp.source()?)
    }

    /// Reads a stamp's file from `path`, for a world in `folder`.
    pub(super) fn read_heightmap(&mut self, stamp: &Stamp, path: &Path, folder: &Path) -> Result<Arc<Heightmap>> {
        let source = stamp.source().expect("the stamp has a file");
        let refuse = |problem| Error::Input(format!("cannot import {}: {problem}", path.display()));
        let heightmap = Arc::new(Source::Disk.heightmap(path, source.1, folder).map_err(refuse)?);
        self.heightmaps.insert(source, heightmap.clone());
        Ok(heightmap)
    }

    pub(crate) fn digest_of(&self, stamp: &Stamp) -> Option<&str> {
        self.heightmap(stamp).map(|heightmap| &*heightmap.digest)
    }

    pub(super) fn heightmaps_alone(&self) -> Self {
        Self { assets: BTreeMap::new(), heightmaps: self.heightmaps.clone() }
    }

    /// Each file's path as the world gives it, and a digest of its bytes.
    pub fn digests(&self) -> impl Iterator<Item = (&str, &str)> {
        let assets = self.assets.iter().map(|(path, (_, digest))| (&**path, &**digest));
        assets.chain(self.heightmaps.iter().map(|((path, _), heightmap)| (&**path, &*heightmap.digest)))
    }
}

impl PartialEq for Files {
    fn eq(&self, other: &Self) -> bool {
        self.digests().eq(other.digests()) && self.heightmaps.keys().eq(other.heightmaps.keys())
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.digests()).finish()
    }
}

/// Where files come from.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Disk,
    Reader(&'a dyn Fn(&Path) -> io::Result<Vec<u8>>),
}

impl Source<'_> {
    /// From the disk it reads no more than `limit` bytes.
    pub fn read(self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self {
            Self::Disk => read_at_most(path, limit),
            Self::Reader(read) => read(path),
        }
    }

    fn read_named(self, path: &Path) -> Result<Vec<u8>, String> {
        let bytes = self.read(path, MAX_FILE_BYTES).map_err(|cause| cause.to_string())?;
        if bytes.len() < MAX_FILE_BYTES { Ok(bytes) } else { Err(format!("it is over {} MiB", MAX_FILE_BYTES >> 20)) }
    }

    fn heightmap(self, path: &Path, reading: Reading, folder: &Path) -> Result<Heightmap, String> {
        match self {
            Self::Disk => Heightmap::open(path, reading, &folder.join(CACHE_FOLDER)),
            Self::Reader(read) => Heightmap::from_bytes(path, &read(path).map_err(|cause| cause.to_string())?, reading),
        }
    }
}

/// What `load` makes of the file that the setting `key` names.
fn loaded<T>(folder: &Path, path: &str, key: &str, load: impl FnOnce(&Path) -> Result<T, String>) -> Result<T> {
    let path = folder.join(path.replace('\\', "/"));
    load(&path).map_err(|problem| Error::setting(key, format!("cannot use {}: {problem}", path.display())))
}

/// The path of `file` as a world file in `folder` gives it. Both count from the current folder.
pub fn relative_path(file: &Path, folder: &Path) -> String {
    let [to, from] = [file.parent().unwrap_or(file), folder].map(resolved);
    // No way leads from one drive to another.
    let way = pathdiff::diff_paths(&to, &from).filter(|_| to.components().next() == from.components().next());
    let path = way.unwrap_or(to).join(file.file_name().unwrap_or_default());
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A folder's path from the root with no link and no `..`, as far as it exists.
fn resolved(folder: &Path) -> PathBuf {
    let folder = std::path::absolute(Path::new(".").join(folder)).unwrap_or(folder.into());
    let through = |known: &Path| Some(known.canonicalize().ok()?.join(folder.strip_prefix(known).ok()?));
    folder.ancestors().find_map(through).unwrap_or(folder)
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

impl Recipe {
    /// Reads the files that it names and [`Self::files`] lacks. Their paths count from `folder`.
    pub fn load_files(&mut self, folder: impl AsRef<Path>) -> Result<()> {
        self.load_files_from(folder.as_ref(), Source::Disk)
    }

    pub(super) fn load_files_from(&mut self, folder: &Path, source: Source) -> Result<()> {
        let named = self.named_files()?;
        self.files.assets.retain(|path, _| named.iter().any(|file| file.path == *path));
        for Named { path, key, is_model } in named {
            if self.files.get(&path).is_none() {
                let asset = loaded(folder, &path, &key, |path| {
                    let bytes = source.read_named(path)?;
                    let asset = if is_model { Asset::model(&bytes) } else { Asset::texture(&bytes) }?;
                    Ok((Arc::new(asset), format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&bytes))))
                })?;
                self.files.assets.insert(path, asset);
            }
        }
        self.forget_unnamed_heightmaps();
        for (index, stamp) in self.stamps.iter().enumerate() {
            if let Some((path, reading)) = stamp.source().filter(|named| !self.files.heightmaps.contains_key(named)) {
                let key = format!("stamps.{index}.file");
                let heightmap = loaded(folder, &path, &key, |path| source.heightmap(path, reading, folder))?;
                self.files.heightmaps.insert((path, reading), Arc::new(heightmap));
            }
        }
        if let Some(path) = &self.strokes.unread {
            self.strokes = loaded(folder, path, "strokes", |path| {
                Strokes::from_bytes(&source.read(path, strokes::MAX_BYTES).map_err(|cause| cause.to_string())?)
            })?;
        }
        Ok(())
    }

    pub(super) fn forget_unnamed_heightmaps(&mut self) {
        let named: BTreeSet<_> = self.stamps.iter().filter_map(Stamp::source).collect();
        self.files.heightmaps.retain(|source, _| named.contains(source));
    }

    /// Makes the relative paths of its files count from the folder `to` in place of `from`, for saving it there.
    pub fn rebase_files(&mut self, from: &Path, to: &Path) {
        let rebase = |path: &mut String| {
            if Path::new(path).is_relative() {
                *path = relative_path(&from.join(path.replace('\\', "/")), to);
            }
        };
        self.change_layers(|layer| {
            layer.texture.iter_mut().for_each(rebase);
            for species in [&mut layer.species, &mut layer.shrub_species] {
                if let Species::Model(path) = species {
                    rebase(path);
                }
            }
        });
        if self.stamps.iter().any(|stamp| stamp.file.is_some()) {
            self.stamps.iter_mut().flat_map(|stamp| &mut stamp.file).for_each(rebase);
        }
        let Files { assets, heightmaps } = std::mem::take(&mut self.files);
        for (mut path, asset) in assets {
            rebase(&mut path);
            self.files.assets.insert(path, asset);
        }
        for (mut source, heightmap) in heightmaps {
            rebase(&mut source.0);
            self.files.heightmaps.insert(source, heightmap);
        }
    }

    /// The paths of the textures, models and heightmaps that it names.
    pub fn input_paths(&self) -> BTreeSet<String> {
        let of_stamps = self.stamps.iter().filter_map(|stamp| stamp.file.clone());
        self.each_named_file().into_iter().map(|file| file.path).chain(of_stamps).collect()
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
        let unread =
            |key: String, path: &str| Error::setting(key, format!("{path} has not been read; call `load_files`"));
        if let Some(path) = &self.strokes.unread {
            return Err(unread("strokes".into(), path));
        }
        for (index, stamp) in self.stamps.iter().enumerate() {
            if let Some(path) = stamp.file.as_ref().filter(|_| self.files.heightmap(stamp).is_none()) {
                return Err(unread(format!("stamps.{index}.file"), path));
            }
        }
        for Named { path, key, is_model } in self.named_files()? {
            match self.files.get(&path) {
                None => return Err(unread(key, &path)),
                Some(asset) if matches!(asset, Asset::Model(_)) != is_model => {
                    return Err(Error::setting(key, format!("{path} is named both as a texture and as a model")));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }
}
