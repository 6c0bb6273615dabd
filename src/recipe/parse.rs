//! From presets, world files and `key=value` overrides to a recipe.

use std::{collections::HashMap, fs::File, io::Read, ops::Range, path::Path};

use toml_edit::{Document, Item, TableLike, Value};

use super::{FORMAT_VERSION, Layer, PRESETS, Recipe, Setting, dotted, setting};
use crate::error::{Error, Result};

/// No world file comes near this. It stops a wrong path, such as a device, from being read for ever.
const MAX_FILE_BYTES: u64 = 1 << 20;

impl Default for Recipe {
    fn default() -> Self {
        Self::preset(PRESETS[0].0).expect("the presets are valid")
    }
}

impl Recipe {
    /// One of the [`PRESETS`].
    pub fn preset(name: &str) -> Result<Self> {
        let (name, text) = find_preset(name).ok_or_else(|| Error::setting("preset", unknown_preset(name)))?;
        Ok(Reader::read(text, name, Self::bare)?.recipe)
    }

    /// Reads the text of a world file.
    pub fn parse(text: &str) -> Result<Self> {
        Reader::read(text, "world file", Self::default)?.checked()
    }

    /// Opens `world`, a preset's name or a file's path, and applies `key=value` overrides as `--set` does.
    pub fn open(world: impl AsRef<Path>, overrides: &[impl AsRef<str>]) -> Result<Self> {
        let path = world.as_ref();
        let name = path.to_string_lossy();
        let mut reader = if find_preset(&name).is_some() {
            Reader { recipe: Self::preset(&name)?, places: HashMap::new() }
        } else {
            Reader::read(&read_file(path)?, &name, Self::default)?
        };
        for assignment in overrides {
            reader.set(assignment.as_ref())?;
        }
        reader.checked()
    }
}

fn find_preset(name: &str) -> Option<(&'static str, &'static str)> {
    PRESETS.iter().copied().find(|(preset, _)| preset.eq_ignore_ascii_case(name.trim()))
}

fn unknown_preset(name: &str) -> String {
    let names: Vec<&str> = PRESETS.iter().map(|(name, _)| *name).collect();
    let guess = near(&name.to_lowercase(), &names).map_or(".".into(), |near| format!("; did you mean `{near}`?"));
    format!("`{name}` is not a preset{guess} The presets are {}", names.join(", "))
}

fn read_file(path: &Path) -> Result<String> {
    if !path.exists() && path.extension().is_none() && path.components().count() == 1 {
        return Err(Error::Input(format!(
            "there is no file of that name, and {}",
            unknown_preset(&path.to_string_lossy())
        )));
    }
    let mut text = String::new();
    match File::open(path).and_then(|file| file.take(MAX_FILE_BYTES).read_to_string(&mut text)) {
        Ok(length) if length as u64 == MAX_FILE_BYTES => {
            Err(Error::Input(format!("{} is over 1 MiB: not a world file", path.display())))
        }
        Ok(_) => Ok(text),
        Err(cause) => Err(Error::Input(format!("cannot read {}: {cause}", path.display()))),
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
}

/// Names the place of a span in the text being read.
type Locate<'a> = &'a dyn Fn(Option<Range<usize>>) -> String;

impl Reader {
    fn read(text: &str, name: &str, base: fn() -> Recipe) -> Result<Self> {
        let document =
            Document::parse(text).map_err(|error| Error::Input(format!("{name}: {}", error.to_string().trim_end())))?;
        let locate = |span: Option<Range<usize>>| match span {
            Some(span) => format!("{name}, line {}: ", text[..span.start].matches('\n').count() + 1),
            None => format!("{name}: "),
        };
        let top = |key: &str| document.iter().find(|(found, _)| found.eq_ignore_ascii_case(key)).map(|(_, item)| item);
        let fail =
            |key: &str, item: &Item, problem| Error::Setting { place: locate(item.span()), key: key.into(), problem };
        // First, since a newer format may hold keys that this release has never heard of.
        if let Some(item) = top("version") {
            value_of(item).and_then(check_version).map_err(|problem| fail("version", item, problem))?;
        }
        let recipe = match top("preset") {
            Some(item) => {
                let name = value_of(item).and_then(setting::text).map_err(|problem| fail("preset", item, problem))?;
                Recipe::preset(&name).map_err(|_| fail("preset", item, unknown_preset(&name)))?
            }
            None => base(),
        };
        let mut reader = Self { recipe, places: HashMap::new() };
        reader.read_table("", document.as_table(), &locate)?;
        Ok(reader)
    }

    fn read_table(&mut self, prefix: &str, table: &dyn TableLike, locate: Locate) -> Result<()> {
        let mut seen = Vec::new();
        for (name, item) in table.iter() {
            let key = dotted(prefix, &name.to_lowercase().replace('-', "_"));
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
        if key == "layers" {
            let tables: Option<Vec<&dyn TableLike>> = match item {
                Item::ArrayOfTables(tables) => tables.iter().map(|table| Some(table as _)).collect(),
                _ => item
                    .as_array()
                    .and_then(|list| list.iter().map(|value| Some(value.as_inline_table()? as _)).collect()),
            };
            let tables = tables.ok_or_else(|| fail("expected a list of layers; start each with [[layers]]".into()))?;
            self.recipe.layers =
                (0..tables.len()).map(|i| Layer { name: format!("layer{i}"), ..Layer::default() }).collect();
            return tables
                .iter()
                .enumerate()
                .try_for_each(|(i, table)| self.read_table(&format!("layers.{i}"), *table, locate));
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

    /// Applies `key=value`, where the value is TOML or a bare word. A layer goes by its index or its name.
    fn set(&mut self, assignment: &str) -> Result<()> {
        let (key, text) = assignment
            .split_once('=')
            .ok_or_else(|| Error::Input(format!("--set needs key=value, not `{assignment}`")))?;
        let mut key = key.trim().to_lowercase().replace('[', ".").replace(']', "");
        if let Some((layer, name)) = key.strip_prefix("layers.").and_then(|rest| rest.rsplit_once('.'))
            && let Some(index) = self.recipe.layers.iter().position(|known| known.name.to_lowercase() == layer)
            && layer.parse::<usize>().is_err()
        {
            key = format!("layers.{index}.{name}");
        }
        let key = key.replace('-', "_");
        let text = text.trim();
        let pair = || {
            (key.ends_with("size") || key.ends_with("offset"))
                .then(|| format!("[{}]", text.replace('x', ",")).parse().ok())?
        };
        let value: Value =
            text.parse().ok().or_else(pair).filter(|_| !text.starts_with("0x")).unwrap_or_else(|| text.into());
        let fail = |problem| Error::Setting { place: "--set ".into(), key: key.clone(), problem };
        match key.as_str() {
            "version" => check_version(&value).map_err(fail),
            "preset" => Err(fail(format!("name the preset as the world instead, as in `farland view {text}`"))),
            _ => self.read_item(&key, &Item::Value(value), "--set ".into(), &|_| "--set ".into()),
        }
    }

    fn checked(mut self) -> Result<Recipe> {
        match self.recipe.check() {
            Err(Error::Setting { key, problem, .. }) => {
                Err(Error::Setting { place: self.places.remove(&key).unwrap_or_default(), key, problem })
            }
            other => other.map(|()| self.recipe),
        }
    }
}

fn value_of(item: &Item) -> Result<&Value, String> {
    item.as_value().ok_or_else(|| "expected a value, found a table".into())
}

fn check_version(value: &Value) -> Result<(), String> {
    match setting::number(value)? {
        version if version == f64::from(FORMAT_VERSION) => Ok(()),
        version if version > f64::from(FORMAT_VERSION) => Err(format!(
            "format version {version} is newer than this farland, which reads version {FORMAT_VERSION}; upgrade farland"
        )),
        version => Err(format!("there is no format version {version}; the first is 1")),
    }
}

fn unknown_key(key: &str, settings: Vec<(String, Setting)>) -> String {
    let top_level = ["version", "preset", "layers", "terrain", "blocks", "water", "city", "view"];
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
