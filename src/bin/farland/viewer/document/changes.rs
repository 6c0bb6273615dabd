//! The difference between two recipes, as a command line gives it.

use std::collections::HashMap;

use farland::Recipe;

/// What `--set` takes to turn one recipe into another.
pub fn changes(from: &Recipe, to: &Recipe) -> Vec<String> {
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
    if from.stamps != to.stamps {
        changes.push(format!("stamps={}", to.stamps.to_inline_toml()));
    }
    if from.strokes != to.strokes {
        changes.push(format!("strokes={}", to.strokes.file_name().unwrap_or("none".into())));
    }
    changes
}

/// Text as a bare word, where that means the same. Shells on Windows differ on quotes within quotes.
fn without_quotes(value: String) -> String {
    let is_bare = |text: &&str| !text.is_empty() && text.trim() == *text && text.parse::<toml_edit::Value>().is_err();
    let parsed = value.parse::<toml_edit::Value>().ok();
    parsed.as_ref().and_then(|parsed| parsed.as_str()).filter(is_bare).map_or(value.clone(), String::from)
}
