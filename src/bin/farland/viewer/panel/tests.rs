mod editing;
mod exporting;
mod fitting;
mod picking;
mod sculpting;

use egui::{Key, Modifiers, PointerButton, Pos2, accesskit::Role};
use egui_kittest::{
    Harness, Node,
    kittest::{NodeT, Queryable},
};
use farland::{Recipe, Settings, recipe::PRESETS};

use super::*;
use crate::args::{PictureArgs, WorldArgs};

struct Bench {
    panel: Panel,
    model: Model,
    actions: Vec<Action>,
}

fn open(world: impl Into<PathBuf>) -> Harness<'static, Bench> {
    open_sized(world, [1280.0, 2400.0])
}

fn open_sized(world: impl Into<PathBuf>, size: [f32; 2]) -> Harness<'static, Bench> {
    let document =
        Document::open(&WorldArgs { world: Some(world.into()), ..WorldArgs::default() }, &PictureArgs::default())
            .unwrap();
    let panel = Panel::new();
    let settings = Settings::new(document.recipe());
    let motion =
        Motion::new(Camera { position: [5.0, 900.0, 5.0].into(), yaw: 0.0, pitch: -40.0, fov: 60.0 }, document.world());
    let frame = |ui: &mut Ui, bench: &mut Bench| {
        ui.ctx().set_missing_glyph_policy(egui::MissingGlyphPolicy::Panic);
        bench.actions.extend(bench.panel.show(ui, &mut bench.model, false));
        bench.model.document.commit(ui.input(|input| input.pointer.any_down()));
    };
    let mut harness = Harness::builder()
        .with_accessibility_check(false)
        .with_size(size)
        .build_ui_state(frame, Bench { panel, model: Model::new(document, motion, settings), actions: Vec::new() });
    style(&harness.ctx);
    harness.run_steps(2);
    harness
}

fn click(harness: &mut Harness<Bench>, label: &str) {
    harness.get_all_by_label(label).next().unwrap().click();
    harness.run_steps(8);
}

/// The first widget with this label that lies below `top`.
fn widget_below<'a>(harness: &'a Harness<Bench>, top: f32, label: &'a str) -> Node<'a> {
    let is_widget = |node: &Node| node.accesskit_node().role() != Role::Label && node.rect().top() >= top;
    harness.get_all_by_label(label).find(is_widget).unwrap_or_else(|| panic!("{label} has no widget"))
}

fn widget<'a>(harness: &'a Harness<Bench>, label: &'a str) -> Node<'a> {
    widget_below(harness, 0.0, label)
}

/// The field that shows this text.
fn field<'a>(harness: &'a Harness<Bench>, text: &'a str) -> Node<'a> {
    let is_field = |node: &Node| matches!(node.accesskit_node().role(), Role::SpinButton | Role::TextInput);
    harness.get_all_by_value(text).find(is_field).unwrap_or_else(|| panic!("no field shows {text}"))
}

/// Types over the field that shows `old`.
fn retype(harness: &mut Harness<Bench>, old: &str, new: &str) {
    field(harness, old).focus();
    harness.run_steps(2);
    harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
    new.chars().for_each(|letter| harness.event(egui::Event::Text(letter.into())));
    harness.key_press(Key::Enter);
    harness.run_steps(4);
}

/// Presses a button at the first place, and lets go at the last.
fn stroke(harness: &mut Harness<Bench>, button: PointerButton, places: &[Pos2]) {
    let event = |pos: Pos2, pressed| egui::Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
    harness.hover_at(places[0]);
    harness.event(event(places[0], true));
    places[1..].iter().for_each(|&place| harness.hover_at(place));
    harness.event(event(places[places.len() - 1], false));
    harness.run_steps(4);
}

fn recipe(harness: &Harness<Bench>) -> Recipe {
    harness.state().model.document.recipe().clone()
}

#[test]
fn help_comes_first_and_any_key_puts_it_away() {
    let mut harness = open("hills");
    assert!(harness.query_by_label("Welcome to farland").is_some());
    harness.key_press(Key::W);
    harness.run_steps(3);
    assert!(harness.query_by_label("Welcome to farland").is_none());
}

#[test]
fn looking_at_every_tab_of_every_preset_changes_nothing() {
    for (preset, _) in PRESETS {
        let mut harness = open(preset);
        for tab in ["Sculpt", "Layers", "Biomes", "View", "Drawing", "Speed", "Export", "World"] {
            click(&mut harness, tab);
        }
        for section in ["City", "Water", "Blocks", "Drainage", "Terrain"] {
            widget(&harness, section).click_accesskit();
            harness.run_steps(4);
        }
        assert_eq!(harness.state().model.document.draft, Recipe::preset(preset).unwrap());
    }
}

#[test]
fn every_setting_changed_in_the_panel_survives_saving_and_reopening() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    let start = "# keep me\npreset = \"plain\"\n[terrain]\nsize = [90, 90]\n[[layers]]\nname = \"low\" # and me\nup_to = 0.4\nmax_slope = 80\n[[layers]]\n";
    // The name that `operate` types.
    farland::Image { size: [1; 2], pixels: vec![[9; 3]] }.save(folder.path().join("5.png")).unwrap();
    std::fs::rename(folder.path().join("5.png"), folder.path().join("5")).unwrap();
    let mut keys: Vec<String> =
        Recipe::parse(start).unwrap().keyed_settings().into_iter().map(|(key, _)| key).collect();
    keys.retain(|key| !key.starts_with("layers.1"));
    for key in keys {
        std::fs::write(&path, start).unwrap();
        let mut harness = open(&path);
        let (table, name) = key.rsplit_once('.').unwrap_or(("", &key));
        match table {
            "view" => click(&mut harness, "View"),
            "layers.0" => {
                click(&mut harness, "Layers");
                unfold(&mut harness, "low");
            }
            "" => {}
            "climate" => ["Biomes", "Climate"].into_iter().for_each(|header| click(&mut harness, header)),
            other => {
                widget(&harness, &rows::title(other)).click();
                harness.run_steps(8);
            }
        }
        let before = recipe(&harness);
        operate(&mut harness, &name.replace('_', " "));
        let changed = recipe(&harness);
        assert_ne!(changed, before, "{key} did not change: {:?}", harness.state().model.document.problem);
        harness.state_mut().model.document.save(&path).unwrap();
        assert_eq!(Recipe::open(&path, &[""; 0]).unwrap(), changed, "{key}");
        assert!(std::fs::read_to_string(&path).unwrap().matches(" me\n").count() == 2, "{key} lost a comment");
    }
}

/// Clicks the arrow beside a layer's or a biome's name.
fn unfold(harness: &mut Harness<Bench>, name: &str) {
    let arrow = egui::pos2(24.0, harness.get_by_label(name).rect().center().y);
    harness.hover_at(arrow);
    harness.drag_at(arrow);
    harness.drop_at(arrow);
    harness.run_steps(8);
}

/// Changes whatever kind of widget has this label.
fn operate(harness: &mut Harness<Bench>, label: &str) {
    // In the World tab, some settings are also among the plain controls above.
    let all = harness.query_by_label("All settings").filter(|_| label != "seed");
    let title = rows::title(label);
    let widget = widget_below(harness, all.map_or(0.0, |heading| heading.rect().bottom()), &title);
    match widget.accesskit_node().role() {
        Role::Slider | Role::SpinButton if ["max slope", "merge", "fold octaves", "conifer line"].contains(&label) => {
            widget.focus();
            harness.step();
            harness.key_press(Key::ArrowLeft);
        }
        Role::Slider | Role::SpinButton => widget.increment_accesskit(),
        Role::TextInput => {
            widget.focus();
            widget.type_text("5");
        }
        Role::ComboBox => {
            widget.click();
            harness.run_steps(3);
            let choice = [
                ("noise", "unity"),
                ("normalize", "map"),
                ("fold", "billow"),
                ("streaming", "window"),
                ("style", "smooth"),
                ("slope", "estimated"),
                ("species", "conifer"),
                ("shrub species", "birch"),
                ("material", "scree"),
                ("follow", "coasts"),
            ];
            harness.get_by_label(choice.iter().find(|(name, _)| *name == label).unwrap().1).click();
        }
        Role::ColorWell => {
            widget.click();
            harness.run_steps(3);
            let is_blue = |node: &egui_kittest::Node| node.value().is_some_and(|text| text.starts_with("B "));
            harness.get_all_by_role(Role::SpinButton).find(is_blue).unwrap().focus();
            harness.step();
            harness.event(egui::Event::Text("7".into()));
            harness.key_press(Key::Enter);
        }
        _ => widget.click(),
    }
    harness.run_steps(4);
}

#[test]
fn layers_are_added_reordered_and_removed_and_stay_valid() {
    let mut harness = open("plain");
    let names = |harness: &Harness<Bench>| {
        recipe(harness).layers.into_iter().map(|layer| layer.name).collect::<Vec<_>>().join(" ")
    };
    click(&mut harness, "Layers");
    click(&mut harness, "Add layer");
    assert_eq!(names(&harness), "sand grass rock layer4 snow");
    click(&mut harness, "down");
    assert_eq!(names(&harness), "grass sand rock layer4 snow");
    click(&mut harness, "remove");
    assert_eq!(names(&harness), "sand rock layer4 snow");
    harness.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    harness.run_steps(3);
    assert_eq!(names(&harness), "grass sand rock layer4 snow");
}

#[test]
fn biomes_are_added_changed_and_removed() {
    let mut harness = open("plain");
    click(&mut harness, "Biomes");
    click(&mut harness, "Add biome");
    unfold(&mut harness, "biome0");
    click(&mut harness, "grass");
    operate(&mut harness, "material");
    let changed = recipe(&harness);
    assert_eq!(changed.layers, Recipe::preset("plain").unwrap().layers);
    assert_eq!(changed.layers_by_biome()[0][1].material, farland::recipe::Material::Scree);
    click(&mut harness, "remove");
    assert_eq!(recipe(&harness), Recipe::preset("plain").unwrap());
}

#[test]
fn closing_asks_and_saving_over_another_file_takes_two_tries() {
    let folder = tempfile::tempdir().unwrap();
    let [own, other] = ["own.toml", "own.toml2"].map(|name| folder.path().join(name));
    [&own, &other].into_iter().for_each(|path| std::fs::write(path, "seed = 1\n").unwrap());
    let mut harness = open(&own);
    harness.get_all_by_role(Role::TextInput).next().unwrap().focus();
    harness.get_all_by_role(Role::TextInput).next().unwrap().type_text("2");
    harness.run_steps(3);
    click(&mut harness, "Save");
    assert_eq!(harness.state().actions, []);
    click(&mut harness, "Save");
    harness.state_mut().panel.is_closing = true;
    harness.run_steps(3);
    click(&mut harness, "Discard");
    assert_eq!(harness.state().actions, [Action::Save(other), Action::DiscardAndClose]);
}
