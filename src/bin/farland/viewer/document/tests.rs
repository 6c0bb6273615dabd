use super::*;

const FILE: &str = "# my hills\npreset = \"plain\"\n\n[terrain]\nheight = 300 # not too tall\n";

fn open(path: &Path) -> Document {
    fs::write(path, FILE).unwrap();
    Document::open(&WorldArgs { world: Some(path.into()), ..WorldArgs::default() }, &PictureArgs::default()).unwrap()
}

#[test]
fn a_drag_is_one_step_of_the_history() {
    let folder = tempfile::tempdir().unwrap();
    let mut document = open(&folder.path().join("a.toml"));
    for (height, is_editing) in [(310.0, true), (320.0, true), (330.0, false), (400.0, false)] {
        document.draft.terrain.height = height;
        assert!(document.commit(is_editing));
    }
    let heights = [Document::undo, Document::undo, Document::undo, Document::redo].map(|step| {
        step(&mut document);
        document.commit(false);
        document.world().recipe().terrain.height
    });
    assert_eq!(heights, [330.0, 300.0, 300.0, 330.0]);
}

#[test]
fn a_broken_file_or_draft_keeps_the_last_good_world_and_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    let mut document = open(&path);
    fs::write(&path, "[terrain]\nheigth = 5\n").unwrap();
    assert!(document.reload_if_changed().unwrap().is_none() && !document.commit(false));
    assert!(document.problem.as_ref().unwrap().contains("line 2"));
    assert!(document.save(&path).is_err() && fs::read_to_string(&path).unwrap().contains("heigth"));
    fs::write(&path, FILE.replace("300", "50")).unwrap();
    assert!(document.reload_if_changed().unwrap().is_some() && document.commit(false) && document.problem.is_none());
    document.draft.city.min_height = 500.0;
    assert!(!document.commit(false) && document.problem.is_some());
    assert_eq!(document.world().recipe().terrain.height, 50.0);
}

#[test]
fn unsaved_changes_are_rescued_with_the_comments_and_can_be_given_as_arguments() {
    let folder = tempfile::tempdir().unwrap();
    let mut document = open(&folder.path().join("a.toml"));
    assert_eq!(document.leave_changes().unwrap(), None);
    document.draft.terrain.height = 123.5;
    document.draft.layers.remove(1);
    document.draft.layers[0].name = "it's \"wet\"".into();
    document.draft.layers[1].name = "1.50".into();
    document.commit(false);
    let [first, second] = [(); 2].map(|()| document.leave_changes().unwrap().unwrap());
    assert!(first.ends_with("a.unsaved.toml") && second.ends_with("a.unsaved-2.toml"));
    let first = folder.path().join("a.unsaved.toml");
    assert!(fs::read_to_string(&first).unwrap().contains("height = 123.5 # not too tall"));
    assert_eq!(Recipe::open(&first, &[""; 0]).unwrap(), document.draft);
    let arguments = document.arguments();
    assert_eq!(
        Recipe::open(&arguments[0], &arguments.iter().skip(2).step_by(2).collect::<Vec<_>>()).unwrap(),
        document.draft
    );
}

#[test]
fn the_arguments_give_an_edited_version_1_world_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.toml");
    fs::write(&path, "version = 1").unwrap();
    let source = WorldArgs { world: Some(path.clone()), ..WorldArgs::default() };
    let mut document = Document::open(&source, &PictureArgs::default()).unwrap();
    document.draft.layers[3].up_to = Some(0.6);
    document.commit(false);
    let set: Vec<String> = document.arguments().into_iter().skip(2).step_by(2).collect();
    assert_eq!(Recipe::open(&path, &set).unwrap(), document.draft);
}

#[test]
fn a_world_saved_under_the_rescue_files_name_stays() {
    let folder = tempfile::tempdir().unwrap();
    let rescue = folder.path().join("a.unsaved.toml");
    let mut document = open(&folder.path().join("a.toml"));
    document.draft.terrain.height = 310.0;
    document.update_rescue().unwrap();
    document.save(&rescue).unwrap();
    document.update_rescue().unwrap();
    assert_eq!(Recipe::open(&rescue, &[""; 0]).unwrap().terrain.height, 310.0);
}

#[test]
fn the_rescue_file_follows_the_changes_and_goes_when_they_are_saved() {
    let folder = tempfile::tempdir().unwrap();
    let [path, rescue] = ["a.toml", "a.unsaved.toml"].map(|name| folder.path().join(name));
    let mut document = open(&path);
    for (height, lowest_building) in [(310.0, 7.0), (320.0, 7.0), (330.0, 500.0)] {
        document.draft.terrain.height = height;
        document.draft.city.min_height = lowest_building;
        document.commit(false);
        document.update_rescue().unwrap();
        assert_eq!(Recipe::open(&rescue, &[""; 0]).unwrap().terrain.height, height.min(320.0));
    }
    assert!(fs::read_to_string(&rescue).unwrap().contains("# not valid yet: terrain.height=330.0"));
    document.undo();
    document.save(&path).unwrap();
    document.update_rescue().unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

fn save_grey_texture(path: &Path) {
    farland::Image { size: [1; 2], pixels: vec![[99; 3]] }.save(path).unwrap();
}

#[test]
fn a_texture_that_was_missing_is_read_once_it_is_there() {
    let folder = tempfile::tempdir().unwrap();
    let mut document = open(&folder.path().join("a.toml"));
    document.draft.layers[0].texture = Some("sand.png".into());
    document.commit(false);
    assert!(document.problem.as_ref().unwrap().contains("sand.png"));
    save_grey_texture(&folder.path().join("sand.png"));
    document.reload_changed_inputs().unwrap();
    document.commit(false);
    assert_eq!((&document.problem, document.recipe()), (&None, &document.draft));
}

#[test]
fn undoing_finds_a_texture_after_a_save_in_another_folder() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let texture = folders[0].path().join("sand.png");
    save_grey_texture(&texture);
    let mut document = open(&folders[0].path().join("a.toml"));
    for texture in [Some("sand.png".into()), None] {
        document.draft.layers[0].texture = texture;
        document.commit(false);
    }
    let moved = folders[1].path().join("b.toml");
    document.save(&moved).unwrap();
    document.undo();
    document.save(&moved).unwrap();
    let named = Recipe::open(&moved, &[""; 0]).unwrap().layers[0].texture.clone().unwrap();
    assert_eq!(folders[1].path().join(named).canonicalize().unwrap(), texture.canonicalize().unwrap());
}

#[test]
fn an_imported_heightmap_is_followed_when_it_changes_and_saved_by_a_relative_path() {
    let folder = tempfile::tempdir().unwrap();
    let image = folder.path().join("map.r32");
    let write = |metres: f32, year: u64| {
        fs::write(&image, [metres; 9].map(f32::to_le_bytes).as_flattened()).unwrap();
        let time = SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(year * 31_000_000);
        fs::File::options().write(true).open(&image).unwrap().set_modified(time).unwrap();
    };
    write(12.0, 1);
    let mut document = Document::open(&WorldArgs::default(), &PictureArgs::default()).unwrap();
    document.import(&image).unwrap();
    assert_eq!(document.name(), folder.path().join("map").display().to_string());
    document.save(&folder.path().join("map.toml")).unwrap();
    assert!(fs::read_to_string(folder.path().join("map.toml")).unwrap().contains("file = \"map.r32\""));

    assert_eq!(document.reload_changed_inputs().unwrap(), None);
    write(7.0, 2);
    assert!(document.reload_changed_inputs().unwrap().unwrap().contains("map.r32"));
    document.commit(false);
    assert!((document.world().height_at(1.0, 1.0) - 7.0).abs() < 1e-3 && !document.is_unsaved());
}

#[test]
fn unsaved_strokes_are_rescued_with_their_world() {
    let folder = tempfile::tempdir().unwrap();
    let mut document = Document::open(&WorldArgs::default(), &PictureArgs::default()).unwrap();
    document.save(&folder.path().join("w.toml")).unwrap();
    for x in [0.0, 50.0] {
        let dab = farland::Dab::new(farland::Brush::Clear, [x, 0.0], 9.0);
        document.world().clone().brush(&dab, &mut document.draft.strokes).unwrap();
        document.commit(false);
        document.update_rescue().unwrap();
    }
    assert!(Recipe::open(folder.path().join("w.unsaved.toml"), &[""; 0]).unwrap() == document.draft);
    document.discard_changes();
    document.update_rescue().unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
