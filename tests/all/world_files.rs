//! World files as people write them.

use farland::{
    Recipe, World,
    recipe::{Material, PRESETS},
};

const CLEAN: &str = "version = 1\npreset = \"plain\"\nseed = 42\n\n[terrain]\nnoise = \"unity\"\nheight = 600.0\noctaves = 4\nswap_axes = true\n\n[[layers]]\nname = \"모래 é\"\ncolor = \"#ccbb88\"\nup_to = 0.35\n\n[[layers]]\n";

fn problem(text: &str) -> String {
    Recipe::parse(text).and_then(World::new).err().expect("it was accepted").to_string()
}

#[test]
fn untidy_files_give_the_same_world() {
    let clean = Recipe::parse(CLEAN).unwrap();
    assert_eq!(
        (clean.terrain.octaves, clean.layers[0].name.as_str(), clean.layers[0].color.0),
        (4, "모래 é", [0xcc, 0xbb, 0x88])
    );
    let changes = [
        ("\n", "\r\n"),
        ("600.0", "600"),
        ("600.0", "\"600\""),
        ("= 4\n", "= 4.0\n"),
        ("= 42", "= \"42\""),
        ("= 42", "= 42.0"),
        ("unity", "Unity"),
        ("plain", " PLAIN"),
        ("#ccbb88", "CB8"),
        ("[terrain]", "[Terrain]"),
        ("swap_axes", "Swap-Axes"),
        (" = ", "\t=  "),
        ("version", "\u{feff}version"),
    ];
    for (from, to) in changes {
        assert_eq!(Recipe::parse(&CLEAN.replace(from, to)).unwrap(), clean, "{to}");
    }
    assert_eq!(Recipe::parse("").unwrap(), Recipe::preset("hills").unwrap());
}

#[test]
fn mistakes_are_named_with_their_line() {
    let cases = [
        ("octaves", "octavs", "line 8: terrain.octavs: unknown key; did you mean `terrain.octaves`?"),
        ("[terrain]", "[terain]", "did you mean `terrain.noise`?"),
        ("seed = 42", "gain = 0.4", "line 3: gain: unknown key; did you mean `terrain.gain`?"),
        ("color", "colour", "did you mean `layers.0.color`?"),
        ("600.0", "nan", "line 7: terrain.height: NaN is out of range; it must be from 0.01 to 30000"),
        ("600.0", "600,5", "line 7"),
        ("= 4\n", "= 4.5\n", "line 8: terrain.octaves: expected a whole number, found 4.5"),
        ("= 4\n", "= 17\n", "from 1 to 16"),
        ("= 4\n", "= 4\nOctaves = 5\n", "line 9: terrain.octaves: is given twice"),
        ("= 4\n", "= 4\nsize = [0, 9]\n", "terrain.size: 0 is out of range"),
        ("= 4\n", "= 4\nnormalize = \"map\"\n", "line 9: terrain.normalize: \"map\" needs a finite map"),
        ("= 4\n", "= 16\ngain = 3\nnormalize = \"none\"\n", "could reach"),
        ("= 42", "= \"hello\"", "line 3: seed: Unity's noise needs a number"),
        ("#ccbb88", "sandy", "line 13: layers.0.color: `sandy` is not a colour"),
        (
            "0.35\n\n[[layers]]\n",
            "0.35\n\n[[layers]]\nup_to = 0.2\n[[layers]]\n",
            "line 17: layers.1.up_to: the thresholds are out of order",
        ),
        ("version = 1", "future = true\nversion = 3", "format version 3 is newer"),
        ("\"plain\"", "\"mountain\"", "did you mean `mountains`?"),
    ];
    for (from, to, expected) in cases {
        let problem = problem(&CLEAN.replace(from, to));
        assert!(problem.contains(expected), "{problem}");
    }
}

#[test]
fn a_name_is_suggested_only_for_a_slip() {
    for (text, expected) in [
        ("blocks.caves = true", "`blocks` has spacing, depth, fill, round"),
        ("[rivers]\nwidth = 3", "the top level has seed, version"),
        ("preset = 'desert'", "The presets are hills"),
    ] {
        let problem = problem(text);
        assert!(problem.contains(expected) && !problem.contains("did you mean"), "{problem}");
    }
    assert!(problem("terrain.lacunarty = 2").contains("did you mean `terrain.lacunarity`?"));
}

#[test]
fn the_file_set_and_the_library_share_every_range() {
    let mut base = Recipe::preset("plain").unwrap();
    let numbers: Vec<_> = base
        .keyed_settings()
        .into_iter()
        .filter(|(key, setting)| !key.starts_with("layers") && setting.text().parse::<f64>().is_ok() && key != "seed")
        .map(|(key, setting)| (key, setting.range))
        .collect();
    assert!(numbers.len() > 20);
    for (key, beyond) in numbers
        .into_iter()
        .flat_map(|(key, range)| [range.start() - 1.0, range.end() + 1.0].map(|beyond| (key.clone(), beyond)))
    {
        let mut recipe = base.clone();
        match recipe.keyed_settings().into_iter().find(|(other, _)| *other == key).unwrap().1.slot {
            farland::recipe::Slot::Number(number) => *number = beyond,
            farland::recipe::Slot::MaybeNumber(number) => *number = Some(beyond),
            farland::recipe::Slot::Whole(number) => *number = beyond as i32,
            _ => unreachable!(),
        }
        let from_library = World::new(recipe).err().unwrap().to_string();
        assert!(
            from_library.contains("out of range") && problem(&format!("{key} = {beyond}")).ends_with(&from_library)
        );
        assert!(Recipe::open("plain", &[format!("{key}={beyond}")]).unwrap_err().to_string().ends_with(&from_library));
    }
}

#[test]
fn overrides_take_toml_or_bare_words() {
    let overrides = [
        "terrain.noise=unity",
        "terrain.size=20x30",
        "terrain.offset=-1,2.5",
        "layers.grass.color=#102030",
        "layers[0].up_to=0.2",
        "water.level=none",
        "blocks={fill=false}",
        "seed=18446744073709551615",
    ];
    let recipe = Recipe::open("plain", &overrides).unwrap();
    assert_eq!(
        (recipe.terrain.size, recipe.terrain.offset, recipe.layers[1].color.0, recipe.layers[0].up_to),
        (Some([20, 30]), [-1.0, 2.5], [16, 32, 48], Some(0.2))
    );
    assert_eq!((recipe.water.level, recipe.blocks.fill, recipe.seed.to_string()), (None, false, u64::MAX.to_string()));
    assert_eq!(Recipe::parse(&recipe.to_toml()).unwrap(), recipe);
}

#[test]
fn every_preset_survives_being_written_out() {
    for (name, text) in PRESETS {
        let recipe = Recipe::preset(name).unwrap();
        assert_eq!(Recipe::parse(&recipe.to_toml()).unwrap(), recipe, "{text}");
        for old in [CLEAN, "", &Recipe::default().to_toml()] {
            assert_eq!(Recipe::parse(&recipe.update_toml(old).unwrap()).unwrap(), recipe);
        }
    }
}

#[test]
fn saving_changes_only_what_changed() {
    let text = "# top\r\nversion = 2\r\nseed = 3 # lucky\r\n\r\n[Terrain]\r\nheight = 500\r\n\r\n# wet\r\n[[layers]]\r\nname = 'mud'\r\nup_to = 0.2\r\n\r\n# dry\r\n[[layers]]\r\nname = 'dust'\r\n";
    let mut recipe = Recipe::parse(text).unwrap();
    assert_eq!(recipe.update_toml(text).unwrap(), text);
    recipe.seed = 4.into();
    recipe.layers[0].up_to = Some(0.25);
    assert_eq!(recipe.update_toml(text).unwrap(), text.replace("= 3", "= 4").replace("0.2", "0.25"));
}

#[test]
fn a_saved_file_states_the_oldest_version_that_it_had_and_that_can_hold_it() {
    let old = "version = 1\npreset = \"island\"\nseed = 3\n";
    let mut recipe = Recipe::parse(old).unwrap();
    recipe.seed = 4.into();
    assert_eq!(recipe.update_toml(old).unwrap(), old.replace("= 3", "= 4"));

    recipe.layers[1].max_slope = 20.0;
    let still_old = recipe.update_toml(old).unwrap();
    assert!(still_old.starts_with("version = 1") && !still_old.contains("conifer") && !still_old.contains("material"));
    assert_eq!(Recipe::parse(&still_old).unwrap(), recipe);

    recipe.layers[0].above_water = Some(3.0);
    let migrated = recipe.update_toml(old).unwrap();
    assert!(migrated.contains("version = 2") && migrated.contains("slope = \"estimated\""), "{migrated}");
    assert_eq!(Recipe::parse(&migrated).unwrap(), recipe);
    assert!(Recipe::parse("seed = 3").unwrap().update_toml("seed = 3").unwrap().contains("version = 2"));
}

#[test]
fn version_1_keeps_its_presets_and_its_choices_when_written_as_version_2() {
    let old = Recipe::parse("version = 1\npreset = \"mountains\"").unwrap();
    let forest = &old.layers[2];
    assert!(forest.max_slope == 42.0 && forest.conifer_line == 0.33 * 0.8 && old.layers[6].material == Material::Rock);
    for (name, _) in PRESETS {
        let old = Recipe::open(name, &["version=1"]);
        if ["wilds", "wild-island", "canyons"].contains(name) {
            assert!(old.unwrap_err().to_string().contains("is not a preset of version 1"));
            continue;
        }
        let old = old.unwrap();
        assert!(old.to_toml().contains("version = 2") && Recipe::parse(&old.to_toml()).unwrap() == old, "{name}");
    }
}

#[test]
fn a_world_opens_from_bytes_with_no_disk() {
    let read = |path: &std::path::Path| match path.to_str() {
        Some("worlds/mine.toml") => Ok(CLEAN.into()),
        _ => Err(std::io::ErrorKind::NotFound.into()),
    };
    assert_eq!(Recipe::open_with("worlds/mine.toml", &[""; 0], read).unwrap(), Recipe::parse(CLEAN).unwrap());
    assert!(Recipe::open_with("Cargo.toml", &[""; 0], read).unwrap_err().to_string().contains("Cargo.toml"));
}
