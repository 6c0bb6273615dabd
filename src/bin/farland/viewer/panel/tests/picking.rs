//! Presets, seeds and files.

use std::{fs, path::Path};

use farland::recipe::Seed;

use super::*;

#[test]
fn a_preset_is_picked_from_pictures_that_outlast_the_device() {
    let mut harness = open("plain");
    let textures = |harness: &Harness<Bench>| harness.state().panel.picker.textures();
    click(&mut harness, "Presets");
    while textures(&harness) < 2 {
        harness.step();
    }
    harness.state_mut().panel.forget_textures();
    assert_eq!(textures(&harness), 0);
    harness.step();
    assert!(textures(&harness) >= 2);
    click(&mut harness, "canyons");
    assert_eq!(harness.state().actions, [Action::Open("canyons".into())]);
    assert!(harness.query_by_label("canyons").is_none());
}

#[test]
fn a_seed_is_picked_from_as_many_as_are_asked_for() {
    let mut harness = open("plain");
    let offered = |harness: &Harness<Bench>| -> Vec<i64> {
        harness.get_all_by_role(Role::Button).filter_map(|node| node.accesskit_node().label()?.parse().ok()).collect()
    };
    click(&mut harness, "Pick…");
    let first = offered(&harness);
    click(&mut harness, "More seeds");
    let second = offered(&harness);
    assert!(first.len() == 12 && second.len() == 12 && first != second);
    assert_eq!(recipe(&harness), Recipe::preset("plain").unwrap());
    click(&mut harness, &second[5].to_string());
    assert_eq!(recipe(&harness), Recipe { seed: Seed::from(second[5]), ..Recipe::preset("plain").unwrap() });
}

/// `worlds/mine.toml`, open, with `worlds/other.toml`, `art/moss.png` and `art/notes.txt` near it.
fn project() -> (tempfile::TempDir, Harness<'static, Bench>) {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    ["worlds", "art"].into_iter().for_each(|name| fs::create_dir(path(name)).unwrap());
    for name in ["worlds/mine.toml", "worlds/other.toml", "art/notes.txt"] {
        fs::write(path(name), "preset = \"plain\"\n").unwrap();
    }
    farland::Image { size: [1; 2], pixels: vec![[9; 3]] }.save(path("art/moss.png")).unwrap();
    let harness = open(path("worlds/mine.toml"));
    (folder, harness)
}

fn type_in_dialog(harness: &mut Harness<Bench>, text: &str) {
    harness.event(egui::Event::Text(text.into()));
    harness.key_press(Key::Enter);
    harness.run_steps(4);
}

#[test]
fn a_texture_is_browsed_for_and_stored_relative_to_the_world_file() {
    let (_folder, mut harness) = project();
    click(&mut harness, "Layers");
    unfold(&mut harness, "sand");
    ["…", "Up", "🗀 art"].into_iter().for_each(|label| click(&mut harness, label));
    assert!(harness.query_by_label("notes.txt").is_none());
    ["moss.png", "Choose"].into_iter().for_each(|label| click(&mut harness, label));
    assert_eq!(recipe(&harness).layers[0].texture.as_deref(), Some("../art/moss.png"));
}

#[test]
fn worlds_are_opened_and_saved_through_the_dialog() {
    let (folder, mut harness) = project();
    let path = |name: &str| folder.path().join("worlds").join(name);
    click(&mut harness, "Open");
    type_in_dialog(&mut harness, "missing.toml");
    harness.get_by_label("There is no such file.");
    click(&mut harness, "Cancel");
    ["Open", "other.toml", "Choose", "Save as"].into_iter().for_each(|label| click(&mut harness, label));
    type_in_dialog(&mut harness, "new");
    click(&mut harness, "Save as");
    type_in_dialog(&mut harness, "other");
    harness.get_by_label("That file exists. Save again to replace it.");
    assert_eq!(harness.state().actions, [Action::Open(path("other.toml")), Action::Save(path("new.toml"))]);
}

#[test]
fn a_typed_path_is_opened_and_the_export_folder_is_chosen() {
    let (folder, mut harness) = project();
    retype(&mut harness, &folder.path().join("worlds/mine.toml").display().to_string(), "island");
    ["Export", "…"].into_iter().for_each(|label| click(&mut harness, label));
    let out = folder.path().join("out");
    type_in_dialog(&mut harness, &out.display().to_string());
    click(&mut harness, "Export now");
    let actions = &harness.state().actions[..];
    assert!(
        matches!(actions, [Action::Open(name), Action::Export(_, to)] if name == Path::new("island") && *to == out),
        "{actions:?}"
    );
}
