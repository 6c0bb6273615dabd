//! From presets, world files and `key=value` overrides to a recipe.

use std::{collections::HashMap, io, ops::Range, path::Path};

use toml_edit::{Document, Item, TableLike, Value};

use super::{
    Biome, FORMAT_VERSION, Layer, PRESETS, Recipe, Setting, Stamp, Strokes, dotted, files::Source, normal_key, presets,
    setting,
};
use crate::{
    error::{Error, Result},
    heights::Heightmap,
};

/// It holds over 100,000 stamps, and stops a wrong path, such as a device, from being read for ever.
pub(super) const MAX_FILE_BYTES: usize = 16 << 20;
/// The place that errors give for an override.
const OVERRIDE: &str = "--set ";

impl Default for Recipe {
    fn default() -> Self {
        Self::preset(PRESETS[0].0).expect("the presets are valid")
    }
}

impl Recipe {
    /// One of the [`PRESETS`].
    pub fn preset(name: &str) -> Result<Self> {
        Ok(Reader::of_preset(name, FORMAT_VERSION)?.recipe)
    }

    /// Reads the text of a world file, of any format version up to [`FORMAT_VERSION`]. If it names other files,
    /// call [`Self::load_files`] next.
    pub fn parse(text: &str) -> Result<Self> {
        Reader::of_file(text, "world file", None)?.finish(|_| Ok(()))
    }

    /// Opens `world`, a preset's name or a file's path, and applies `key=value` overrides as `--set` does.
    pub fn open(world: impl AsRef<Path>, overrides: &[impl AsRef<str>]) -> Result<Self> {
        Self::open_from(world.as_ref(), overrides, Source::Disk)
    }

    /// The same with no disk: every file that the world is made of comes from `read`.
    pub fn open_with(
        world: impl AsRef<Path>,
        overrides: &[impl AsRef<str>],
        read: impl Fn(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Self> {
        Self::open_from(world.as_ref(), overrides, Source::Reader(&read))
    }

    fn open_from(path: &Path, overrides: &[impl AsRef<str>], source: Source) -> Result<Self> {
        let name = path.to_string_lossy();
        let overrides = overrides.iter().map(|text| split_override(text.as_ref())).collect::<Result<Vec<_>>>()?;
        // The version decides what every preset and key means, so it is taken first.
        let (versions, settings): (Vec<_>, Vec<_>) = overrides.into_iter().partition(|(key, _)| key == "version");
        let version = versions.last().map(|(_, text)| version_of(&Item::from(*text), OVERRIDE.into())).transpose()?;
        let mut reader = if presets::find(&name, FORMAT_VERSION).is_some() {
            Reader::of_preset(&name, version.unwrap_or(FORMAT_VERSION))?
        } else {
            Reader::of_file(&read_text(path, source)?, &name, version)?
        };
        for (key, text) in settings {
            reader.set(key, text)?;
        }
        reader.finish(|recipe| recipe.load_files_from(path.parent().unwrap_or(path), source))
    }
}

fn split_override(assignment: &str) -> Result<(String, &str)> {
    let (key, text) =
        assignment.split_once('=').ok_or_else(|| Error::Input(format!("--set needs key=value, not `{assignment}`")))?;
    Ok((key.trim().to_lowercase().replace('[', ".").replace(']', ""), text.trim()))
}

fn unknown_preset(name: &str, version: u32) -> String {
    let names: Vec<&str> = presets::of_version(version).iter().map(|(name, _)| *name).collect();
    let guess = near(&name.to_lowercase(), &names).map_or(".".into(), |near| format!("; did you mean `{near}`?"));
    let of = if version == FORMAT_VERSION { String::new() } else { format!(" of version {version}") };
    format!("`{name}` is not a preset{of}{guess} The presets are {}", names.join(", "))
}

fn read_text(path: &Path, source: Source) -> Result<String> {
    if Heightmap::is_heightmap_name(path) {
        let path = path.display();
        return Err(Error::Input(format!(
            "{path} is not a world file. To make one of a heightmap: farland import {path} -o world.toml"
        )));
    }
    let is_bare_name = path.extension().is_none() && path.components().count() == 1;
    match source.read(path, MAX_FILE_BYTES) {
        Ok(bytes) if bytes.len() >= MAX_FILE_BYTES => {
            Err(Error::Input(format!("{} is over {} MiB: not a world file", path.display(), MAX_FILE_BYTES >> 20)))
        }
        Err(cause) if cause.kind() == io::ErrorKind::NotFound && is_bare_name => Err(Error::Input(format!(
            "there is no file of that name, and {}",
            unknown_preset(&path.to_string_lossy(), FORMAT_VERSION)
        ))),
        outcome => outcome
            .and_then(|bytes| io::read_to_string(&*bytes))
            .map_err(|cause| Error::Read { path: path.into(), cause }),
    }
}

/// The known key that `key` is a slip for, if any: the same word in another table, or one that is a letter off, or
/// two in a long word.
fn near<'a>(key: &str, known: &[&'a str]) -> Option<&'a str> {
    let word = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let allowed = if word(key).len() < 8 { 1 } else { 2 };
    let slips = |other: &str| strsim::damerau_levenshtein(&word(key), &word(other));
    let near = known.iter().copied().filter(|other| slips(other) <= allowed);
    near.min_by_key(|other| (slips(other), strsim::damerau_levenshtein(key, other)))
}

/// A recipe being read, and where each key was last written.
struct Reader {
    recipe: Recipe,
    places: HashMap<String, String>,
    version: u32,
}

/// Names the place of a span in the text being read.
type Locate<'a> = &'a dyn Fn(Span) -> String;
type Span = Option<Range<usize>>;

impl Reader {
    fn of_preset(name: &str, version: u32) -> Result<Self> {
        let (name, text) =
            presets::find(name, version).ok_or_else(|| Error::setting("preset", unknown_preset(name, version)))?;
        let document = Document::parse(text).expect("the presets are valid");
        let mut reader = Self { recipe: Recipe::bare(), places: HashMap::new(), version };
        reader.read_table("", document.as_table(), &|_| format!("{name}: "))?;
        reader.places.clear();
        Ok(reader)
    }

    /// `version` overrides the file's own.
    fn of_file(text: &str, name: &str, version: Option<u32>) -> Result<Self> {
        let document =
            Document::parse(text).map_err(|error| Error::Input(format!("{name}: {}", error.to_string().trim_end())))?;
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let locate = |span: Span| match span {
            Some(span) => format!("{name}, line {}: ", line_ends.partition_point(|&end| end < span.start) + 1),
            None => format!("{name}: "),
        };
        let top = |key: &str| document.iter().find(|(found, _)| found.eq_ignore_ascii_case(key)).map(|(_, item)| item);
        // First, since a newer format may hold keys that this release has never heard of.
        let stated = top("version").map(|item| version_of(item, locate(item.span()))).transpose()?;
        let version = version.or(stated).unwrap_or(FORMAT_VERSION);
        let mut reader = match top("preset") {
            Some(item) => {
                let fail = |problem| Error::Setting { place: locate(item.span()), key: "preset".into(), problem };
                let name = value_of(item).and_then(setting::text).map_err(fail)?;
                Self::of_preset(&name, version).map_err(|_| fail(unknown_preset(&name, version)))?
            }
            None => Self::of_preset(presets::of_version(version)[0].0, version)?,
        };
        reader.read_table("", document.as_table(), &locate)?;
        Ok(reader)
    }

    fn read_table(&mut self, prefix: &str, table: &dyn TableLike, locate: Locate) -> Result<()> {
        let mut seen = Vec::new();
        for (name, item) in table.iter() {
            let key = dotted(prefix, &normal_key(name));
            let place = locate(table.key(name).and_then(|key| key.span()).or(item.span()));
            if seen.contains(&key) {
                return Err(Error::Setting { place, key, problem: "is given twice".into() });
            }
            if key != "version" && key != "preset" {
                self.read_item(&key, item, place, locate)?;
            }
            seen.push(key);
        }
        Ok(())
    }

    fn read_item(&mut self, key: &str, item: &Item, place: String, locate: Locate) -> Result<()> {
        self.places.insert(key.into(), place.clone());
        let fail = |problem| Error::Setting { place: place.clone(), key: key.into(), problem };
        if key == "strokes" {
            let name = value_of(item).and_then(setting::text).map_err(fail)?;
            self.recipe.strokes = Strokes::default();
            self.recipe.strokes.unread = Some(name).filter(|name| !name.eq_ignore_ascii_case("none"));
            return Ok(());
        }
        if let Some((index, name)) = key.strip_prefix("stamps.").and_then(|rest| rest.split_once('.')) {
            return self.read_of_stamp(index, name, item).map_err(fail);
        }
        if ["layers", "biomes", "stamps"].contains(&key) {
            let tables =
                tables_of(item).ok_or_else(|| fail(format!("expected a list of {key}; start each with [[{key}]]")))?;
            self.start_list(key, tables.len());
            for (index, (table, span)) in tables.into_iter().enumerate() {
                self.places.insert(format!("{key}.{index}"), locate(span));
                self.read_table(&format!("{key}.{index}"), table, locate)?;
            }
            return Ok(());
        }
        if let Some((biome, within)) = self.layers_of_biome(key) {
            if within.is_none() {
                self.recipe.biomes[biome].layers = Default::default();
            }
            return match item.as_table_like() {
                Some(table) => self.read_table(key, table, locate),
                None => self.read_change(biome, within.unwrap_or_default(), item).map_err(fail),
            };
        }
        let is_table = self.recipe.tables().iter().any(|(table, _)| *table == key);
        match item.as_table_like() {
            Some(table) if is_table || !table.is_empty() => self.read_table(key, table, locate),
            None if is_table => Err(fail(format!("is a table; write [{key}] and put its keys below"))),
            _ => {
                let mut settings = self.recipe.keyed_settings();
                match settings.iter_mut().find(|(known, _)| known == key) {
                    Some((_, setting)) => value_of(item).and_then(|value| setting.assign(value)).map_err(fail),
                    None => Err(fail(unknown_key(key, settings))),
                }
            }
        }
    }

    fn start_list(&mut self, list: &str, count: usize) {
        self.places.retain(|key, _| !key.starts_with(&format!("{list}.")));
        let recipe = &mut self.recipe;
        if list == "stamps" {
            *recipe.stamps = vec![Stamp::default(); count];
            return;
        }
        if list == "biomes" {
            recipe.biomes = (0..count).map(|i| Biome { name: format!("biome{i}"), ..Biome::default() }).collect();
            return;
        }
        recipe.layers = (0..count).map(|i| Layer { name: format!("layer{i}"), ..Layer::default() }).collect();
        // A preset's biomes are written for its own layers.
        if !self.places.contains_key("biomes") {
            recipe.biomes.clear();
        }
    }

    /// If a key is `biomes.N.layers` or lies within that: the biome, and any rest of the key.
    fn layers_of_biome<'k>(&self, key: &'k str) -> Option<(usize, Option<&'k str>)> {
        let (index, rest) = key.strip_prefix("biomes.")?.split_once('.')?;
        let within = if rest == "layers" { None } else { Some(rest.strip_prefix("layers.")?) };
        Some((index.parse().ok().filter(|&index| index < self.recipe.biomes.len())?, within))
    }

    /// Reads one setting of one of a biome's layers.
    fn read_change(&mut self, biome: usize, within: &str, item: &Item) -> Result<(), String> {
        let (layer, name) =
            within.rsplit_once('.').ok_or("name a layer and a setting, as in layers.grass.trees = 0.1")?;
        let mut blank = Layer::default();
        let mut settings = blank.settings();
        settings.retain(|setting| setting.name != "name");
        let setting = &mut named(settings, name, "a biome sets")?;
        setting.assign(value_of(item)?)?;
        self.recipe.biomes[biome].layers.insert(layer, setting);
        Ok(())
    }

    /// Reads one setting of a stamp, which goes by its index or its name.
    fn read_of_stamp(&mut self, stamp: &str, name: &str, item: &Item) -> Result<(), String> {
        let stamps = &mut self.recipe.stamps;
        let count = stamps.len();
        let index = stamp.parse().ok().or_else(|| stamps.iter().position(|known| normal_key(&known.name) == stamp));
        let stamp = index.and_then(|index| stamps.get_mut(index));
        let stamp = stamp.ok_or_else(|| format!("there is no such stamp; the world has {count}"))?;
        named(stamp.settings(), name, "a stamp has")?.assign(value_of(item)?)
    }

    /// Applies `key=value`, where the value is TOML or a bare word. A layer or a biome goes by its index or its name.
    fn set(&mut self, mut key: String, text: &str) -> Result<()> {
        if let Some((layer, name)) = key.strip_prefix("layers.").and_then(|rest| rest.rsplit_once('.'))
            && let Some(index) = self.recipe.layers.iter().position(|known| known.name.to_lowercase() == layer)
            && layer.parse::<usize>().is_err()
        {
            key = format!("layers.{index}.{name}");
        }
        if let Some((biome, rest)) = key.strip_prefix("biomes.").and_then(|rest| rest.split_once('.'))
            && let Some(index) = self.recipe.biomes.iter().position(|known| known.name.to_lowercase() == biome)
            && biome.parse::<usize>().is_err()
        {
            key = format!("biomes.{index}.{rest}");
        }
        let key = normal_key(&key);
        let is_pair = key == "terrain.size" || key == "terrain.offset" || key.ends_with(".at");
        let parsed = match text.parse() {
            _ if text.starts_with("0x") => None,
            Err(_) if is_pair => format!("[{}]", text.replace('x', ",")).parse().ok(),
            parsed => parsed.ok(),
        };
        let value: Value = parsed.unwrap_or_else(|| text.into());
        if key == "preset" {
            let problem = format!("name the preset as the world instead, as in `farland view {text}`");
            return Err(Error::Setting { place: OVERRIDE.into(), key, problem });
        }
        let before = self.recipe.layers.clone();
        self.read_item(&key, &Item::Value(value), OVERRIDE.into(), &|_| OVERRIDE.into())?;
        // Biomes and stamps know a layer by its name.
        let Recipe { layers, biomes, stamps, .. } = &mut self.recipe;
        let is_of_one_layer = key.starts_with("layers.");
        for (old, new) in before.iter().zip(layers).filter(|(old, new)| is_of_one_layer && old.name != new.name) {
            biomes.iter_mut().for_each(|biome| biome.layers.rename(&old.name, Some(&new.name)));
            stamps.rename_layer(&old.name, &new.name);
        }
        Ok(())
    }

    fn finish(mut self, load_files: impl FnOnce(&mut Recipe) -> Result<()>) -> Result<Recipe> {
        if self.version == 1 {
            self.recipe.migrate_from_version_1(|key| self.places.contains_key(key));
        }
        match self.recipe.check().and_then(|()| load_files(&mut self.recipe)) {
            Err(Error::Setting { key, problem, .. }) => {
                Err(Error::Setting { place: self.places.remove(&key).unwrap_or_default(), key, problem })
            }
            other => other.map(|()| self.recipe),
        }
    }
}

/// Each with its place in the text.
fn tables_of(item: &Item) -> Option<Vec<(&dyn TableLike, Span)>> {
    match item {
        Item::ArrayOfTables(tables) => Some(tables.iter().map(|table| (table as _, table.span())).collect()),
        _ => item.as_array()?.iter().map(|value| Some((value.as_inline_table()? as _, value.span()))).collect(),
    }
}

/// The setting of some name. An error lists them all after `owner`.
fn named<'a>(settings: Vec<Setting<'a>>, name: &str, owner: &str) -> Result<Setting<'a>, String> {
    let names: Vec<&str> = settings.iter().map(|setting| setting.name).collect();
    settings.into_iter().find(|setting| setting.name == name).ok_or_else(|| {
        let guess = near(name, &names).map(|near| format!("did you mean `{near}`?"));
        format!("unknown key; {}", guess.unwrap_or(format!("{owner} {}", names.join(", "))))
    })
}

fn value_of(item: &Item) -> Result<&Value, String> {
    item.as_value().ok_or_else(|| "expected a value, found a table".into())
}

pub(super) fn version_of(item: &Item, place: String) -> Result<u32> {
    let fail = |problem| Error::Setting { place: place.clone(), key: "version".into(), problem };
    let version = value_of(item).and_then(setting::number).map_err(fail)?;
    if version.fract() != 0.0 || version < 1.0 {
        return Err(fail(format!("there is no format version {version}; they count from 1")));
    }
    match version as u32 {
        found if found > FORMAT_VERSION => Err(Error::NewerVersion { place, found, newest: FORMAT_VERSION }),
        found => Ok(found),
    }
}

fn unknown_key(key: &str, settings: Vec<(String, Setting)>) -> String {
    let top_level = [
        "version", "preset", "layers", "biomes", "stamps", "strokes", "terrain", "drainage", "climate", "blocks",
        "water", "city", "view",
    ];
    let known: Vec<&str> = settings.iter().map(|(key, _)| key.as_str()).chain(top_level).collect();
    if let Some(near) = near(key, &known) {
        return format!("unknown key; did you mean `{near}`?");
    }
    let in_table = |table: &str| -> Vec<&str> {
        let split = known.iter().map(|known| known.rsplit_once('.').unwrap_or(("", known)));
        split.filter(|(own, _)| *own == table).map(|(_, name)| name).collect()
    };
    match key.rsplit_once('.').map(|(table, _)| (table, in_table(table))) {
        Some((table, names)) if !names.is_empty() => format!("unknown key; `{table}` has {}", names.join(", ")),
        _ => format!("unknown key; the top level has {}", in_table("").join(", ")),
    }
}
