//! From a recipe to the text of a world file.

use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Key, Table, TableLike, Value};

use super::{
    Biome, FORMAT_VERSION, Layer, Recipe, Setting, Slot, Stamp, migrate::IMPLIED_IN_VERSION_1, normal_key,
    parse::version_of,
};
use crate::error::{Error, Result};

impl Recipe {
    /// A complete world file, with a comment on every setting.
    pub fn to_toml(&self) -> String {
        let commented = |setting: &Setting| match setting.allowed() {
            allowed if allowed.is_empty() => format!("# {}\n{}", setting.doc, line(setting)),
            allowed => format!("# {} ({allowed})\n{}", setting.doc, line(setting)),
        };
        let mut recipe = self.clone();
        let mut text = format!(
            "# A farland world. Every key is optional.\n\n# The version of the format and the presets.\nversion = {FORMAT_VERSION}\n"
        );
        if let Some(name) = self.strokes.file_name() {
            text += &format!("# The file of brush strokes.\nstrokes = {}\n", Value::from(name));
        }
        for (table, settings) in recipe.tables() {
            if !table.is_empty() {
                text += &format!("\n[{table}]\n");
            }
            text.extend(settings.iter().map(commented));
        }
        text += "\n# The first layer that matches wins; the last takes the rest.";
        for (i, layer) in recipe.layers.iter_mut().enumerate() {
            text += "\n[[layers]]\n";
            text.extend(layer.settings().iter().map(|setting| if i == 0 { commented(setting) } else { line(setting) }));
        }
        for (i, biome) in recipe.biomes.iter_mut().enumerate() {
            text += "\n[[biomes]]\n";
            text.extend(biome.settings().iter().map(|setting| if i == 0 { commented(setting) } else { line(setting) }));
        }
        for stamp in recipe.stamps.iter_mut() {
            text += "\n[[stamps]]\n";
            text.extend(stamp.stated_settings().iter().map(line));
        }
        text
    }

    /// The same settings as JSON, in the same tables.
    pub fn to_json(&self) -> serde_json::Value {
        let object = |settings: Vec<Setting>| {
            settings
                .iter()
                .map(|setting| (setting.name.to_owned(), json_of(&setting.value())))
                .collect::<serde_json::Map<_, _>>()
        };
        let mut recipe = self.clone();
        let mut json = serde_json::Map::from_iter([("version".into(), FORMAT_VERSION.into())]);
        for (table, settings) in recipe.tables() {
            json.extend(if table.is_empty() {
                object(settings)
            } else {
                serde_json::Map::from_iter([(table.into(), object(settings).into())])
            });
        }
        json.insert("layers".into(), recipe.layers.iter_mut().map(|layer| object(layer.settings())).collect());
        json.insert("biomes".into(), recipe.biomes.iter_mut().map(|biome| object(biome.settings())).collect());
        json.insert("stamps".into(), recipe.stamps.iter_mut().map(|stamp| object(stamp.stated_settings())).collect());
        json.insert("strokes".into(), self.strokes.file_name().into());
        json.into()
    }

    /// The world file `text`, changed to give this recipe. Its comments, order and untouched lines stay.
    ///
    /// The result states its version. That is the newest, unless the file's own can still describe the recipe.
    pub fn update_toml(&self, text: &str) -> Result<String> {
        Self::parse(text)?;
        let mut document: DocumentMut = text.parse().map_err(|error| Error::Input(format!("{error}")))?;
        let stated = document.get(&spelling(document.as_table(), "version"));
        let stated = stated.map(|item| version_of(item, String::new())).transpose()?;
        let stays_version_1 = stated == Some(1) && self.fits_version_1();
        if stated != Some(FORMAT_VERSION) && !stays_version_1 {
            write_value(document.as_table_mut(), "version", i64::from(FORMAT_VERSION).into());
        }
        let mut old = Self::parse(&document.to_string())?;
        let mut new = self.clone();
        for ((name, before), (_, after)) in old.tables().into_iter().zip(new.tables()) {
            let changes = changed(before, after);
            if name.is_empty() {
                write_values(document.as_table_mut(), changes);
            } else if !changes.is_empty() {
                let name = spelling(document.as_table(), name);
                let table = document.entry(&name).or_insert(toml_edit::table()).as_table_like_mut();
                write_values(table.expect("the file was read as a recipe"), changes);
            }
        }
        let has_new_layers = old.layers != new.layers;
        if has_new_layers {
            let name = spelling(document.as_table(), "layers");
            let mut tables = list_tables(&take_list(&mut document, &name), &old.layers, &mut new.layers);
            if stays_version_1 {
                for table in tables.iter_mut() {
                    table.retain(|key, _| !IMPLIED_IN_VERSION_1.contains(&key));
                }
            }
            document.insert(&name, Item::ArrayOfTables(tables));
        }
        let name = spelling(document.as_table(), "biomes");
        // A file with layers of its own does not get the preset's biomes.
        let loses_biomes = has_new_layers && !document.contains_key(&name) && !new.biomes.is_empty();
        if old.biomes != new.biomes || loses_biomes {
            let tables = list_tables(&take_list(&mut document, &name), &old.biomes, &mut new.biomes);
            let item = if tables.is_empty() { toml_edit::value(Array::new()) } else { Item::ArrayOfTables(tables) };
            document.insert(&name, item);
        }
        if old.stamps != new.stamps {
            let name = spelling(document.as_table(), "stamps");
            let tables = stamp_tables(&take_list(&mut document, &name), &old.stamps, &mut new.stamps);
            document.insert(&name, Item::ArrayOfTables(tables));
        }
        let key = spelling(document.as_table(), "strokes");
        match self.strokes.file_name() {
            Some(name) => write_value(document.as_table_mut(), "strokes", name.into()),
            None => drop(document.remove(&key)),
        }
        let updated = document.to_string();
        Ok(if text.contains("\r\n") { updated.replace("\r\n", "\n").replace('\n', "\r\n") } else { updated })
    }
}

/// A setting as a new file has it. A biome's layers get a line each.
fn line(setting: &Setting) -> String {
    let Slot::Changes(changes) = &setting.slot else { return format!("{} = {}\n", setting.name, setting.text()) };
    changes
        .to_table()
        .iter()
        .map(|(layer, value)| format!("{}.{} = {value}\n", setting.name, Key::new(layer)))
        .collect()
}

fn json_of(value: &Value) -> serde_json::Value {
    match value {
        Value::Array(items) => items.iter().map(json_of).collect(),
        Value::InlineTable(table) => table.iter().map(|(key, value)| (key, json_of(value))).collect(),
        Value::Integer(number) => (*number.value()).into(),
        Value::Float(number) => (*number.value()).into(),
        Value::Boolean(flag) => (*flag.value()).into(),
        other => other.as_str().into(),
    }
}

/// A layer or a biome.
trait Listed: Clone + Default {
    fn name(&self) -> &str;
    fn settings(&mut self) -> Vec<Setting<'_>>;
}

impl Listed for Layer {
    fn name(&self) -> &str {
        &self.name
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        self.settings()
    }
}

impl Listed for Biome {
    fn name(&self) -> &str {
        &self.name
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        self.settings()
    }
}

fn take_list(document: &mut DocumentMut, name: &str) -> ArrayOfTables {
    document.remove(name).and_then(|item| item.into_array_of_tables().ok()).unwrap_or_default()
}

/// Each keeps its table, and so its comments, when it is moved (found by name) or renamed (by place).
fn list_tables<T: Listed>(written: &ArrayOfTables, old: &[T], new: &mut [T]) -> ArrayOfTables {
    let names: Vec<String> = new.iter().map(|entry| entry.name().into()).collect();
    let position = written.get(0).and_then(Table::position);
    let mut tables = ArrayOfTables::new();
    for (i, entry) in new.iter_mut().enumerate() {
        let renamed = || old.get(i).filter(|before| names.iter().all(|name| name != before.name())).map(|_| i);
        let source = old.iter().position(|before| before.name() == entry.name()).or_else(renamed);
        let (mut table, mut before) = match source.and_then(|at| Some((written.get(at)?, &old[at]))) {
            Some((table, before)) => (table.clone(), before.clone()),
            None => (Table::new(), T::default()),
        };
        if !table.contains_key(&spelling(&table, "name")) {
            table.insert("name", toml_edit::value(entry.name()));
        }
        write_values(&mut table, changed(before.settings(), entry.settings()));
        move_to(&mut table, position);
        tables.push(table);
    }
    tables
}

/// The stamps before and after those that were added or removed keep their tables, and so their comments.
fn stamp_tables(written: &ArrayOfTables, old: &[Stamp], new: &mut [Stamp]) -> ArrayOfTables {
    let same_at_end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let [old_middle, new_middle] = [old.len(), new.len()].map(|count| count - same_at_end);
    // New stamps come last in the file.
    let position = written.get(0).and_then(Table::position).or(Some(isize::MAX));
    let table = |(index, stamp): (usize, &mut Stamp)| {
        let source = if index < new_middle {
            Some(index).filter(|&at| at < old_middle)
        } else {
            Some(index - new_middle + old_middle)
        };
        let mut table = source.and_then(|at| written.get(at)).cloned().unwrap_or_default();
        match source.map(|at| &old[at]) {
            Some(before) if before == stamp => {}
            Some(before) => write_values(&mut table, changed(before.clone().settings(), stamp.settings())),
            None => write_values(&mut table, stamp.stated_settings()),
        }
        move_to(&mut table, position);
        table
    };
    new.iter_mut().enumerate().map(table).collect()
}

/// Tables that share a position are written in the order of the tree, so those within one stay under it.
fn move_to(table: &mut Table, position: Option<isize>) {
    table.set_position(position);
    table.iter_mut().filter_map(|(_, item)| item.as_table_mut()).for_each(|within| move_to(within, position));
}

fn changed<'a>(before: Vec<Setting>, after: Vec<Setting<'a>>) -> Vec<Setting<'a>> {
    before.iter().zip(after).filter(|(before, after)| !before.equals(after)).map(|(_, after)| after).collect()
}

/// The key as the user typed it, if it is there.
fn spelling(table: &dyn TableLike, key: &str) -> String {
    table.iter().map(|(typed, _)| typed).find(|typed| normal_key(typed) == key).unwrap_or(key).into()
}

fn write_values(table: &mut dyn TableLike, settings: Vec<Setting>) {
    for setting in settings {
        if matches!(setting.slot, Slot::Changes(_)) && !table.contains_key(&spelling(table, setting.name)) {
            let mut by_layer = Table::new();
            by_layer.set_dotted(true);
            table.insert(setting.name, Item::Table(by_layer));
        }
        write_value(table, setting.name, setting.value());
    }
}

fn write_value(table: &mut dyn TableLike, name: &str, mut value: Value) {
    let key = spelling(table, name);
    if let (Some(old), Value::InlineTable(new)) = (table.get_mut(&key).and_then(Item::as_table_like_mut), &value) {
        // Key by key, so that the comments within it stay.
        let typed: Vec<String> = old.iter().map(|(typed, _)| typed.into()).collect();
        typed.iter().filter(|typed| !new.contains_key(&normal_key(typed))).for_each(|typed| drop(old.remove(typed)));
        new.iter().for_each(|(name, value)| write_value(old, name, value.clone()));
        return;
    }
    match table.get_mut(&key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(&key, Item::Value(value))),
    }
}
