//! Seeded random world files and command lines, valid and not. `FARLAND_FUZZ_COMMANDS` runs more of the second.

use farland::{Recipe, Region, Sampler, World, recipe::PRESETS};

use crate::support::*;

const ODD_VALUES: &[&str] = &[
    "0",
    "-1",
    "1",
    "nan",
    "inf",
    "-inf",
    "1e308",
    "1e-320",
    "99999999999999999999",
    "-9223372036854775808",
    "\"\"",
    "\"none\"",
    "\"\\u0000\"",
    "true",
    "[]",
    "[0, 0]",
    "[1e99, -1]",
    "[[]]",
    "{}",
    "1979-05-27",
    "\"한\"",
    "'#fff'",
    "0x7fffffffffffffff",
];
/// Each set of features is a kernel of its own to compile, so the numbers vary and these only go wrong.
const SWITCHES: &[&str] = &[
    "noise",
    "normalize",
    "swap_axes",
    "fold",
    "warp",
    "erosion",
    "continents",
    "island",
    "curve",
    "terraces",
    "blend",
    "min_slope",
    "max_slope",
    "enabled",
    "on_terrain",
    "size",
];

/// Flags, each with some values that it takes.
type Options<'a> = &'a [(&'a str, &'a [&'a str])];

fn random_file(random: &mut fastrand::Rng, preset: &str) -> String {
    let mut recipe = Recipe::preset(preset).unwrap();
    recipe.terrain.size = recipe.terrain.size.map(|_| [random.u32(1..40), random.u32(1..40)]);
    let mut lines: Vec<String> =
        recipe.to_toml().lines().filter(|line| !line.starts_with('#')).map(String::from).collect();
    let settings = recipe.keyed_settings();
    for _ in 0..random.usize(1..5) {
        let (_, setting) = &settings[random.usize(..settings.len())];
        let low = *setting.range.start();
        let high = *setting.range.end();
        let is_off = ["0", "0.0", "90.0", "\"none\""].contains(&setting.text().as_str());
        let value = match random.u8(..6) {
            _ if SWITCHES.contains(&setting.name) && (is_off || setting.text().parse::<f64>().is_err()) => {
                random.choice(&ODD_VALUES[3..7]).unwrap().to_string()
            }
            0 => random.choice(ODD_VALUES).unwrap().to_string(),
            1 => high.to_string(),
            2 if low != 0.0 => low.to_string(),
            3 => random.i64(low as i64..=high as i64).max(1).to_string(),
            _ => (low + (high - low) * random.f64().powi(4)).to_string(),
        };
        let places: Vec<usize> =
            (0..lines.len()).filter(|&at| lines[at].starts_with(&format!("{} =", setting.name))).collect();
        // A biome's `layers` has no line of its own.
        let at = random.choice(places).unwrap_or(lines.len() - 1);
        lines[at] = format!("{} = {value}", setting.name);
    }
    let mut text: Vec<char> = lines.join("\n").chars().collect();
    if random.u8(..8) == 0 {
        let at = random.usize(..text.len());
        text.insert(at, random.choice("\"'[]=.,\n\\é-".chars().collect::<Vec<_>>()).unwrap());
    }
    text.into_iter().collect()
}

#[test]
fn ten_thousand_world_files_are_refused_or_equal_the_twin() {
    let mut random = fastrand::Rng::with_seed(12);
    let mut valid = 0;
    let mut sampler = Sampler::new(&GPU, &world("plain", &[])).unwrap();
    // Drained land takes far longer to plan, so it has fewer turns.
    let turns = |name: &'static str| vec![name; if world(name, &[]).is_drained() { 1 } else { 7 }];
    let presets: Vec<&str> = PRESETS.iter().flat_map(|(name, _)| turns(name)).collect();
    for case in 0..10_000 {
        let text = random_file(&mut random, presets[case / 4 % presets.len()]);
        match Recipe::parse(&text).and_then(World::new) {
            Err(error) => assert!(error.is_input(), "{error}"),
            Ok(world) => {
                let reach = [50.0, 1.9e9][case % 2];
                let region = Region {
                    origin: [(); 2].map(|()| (random.f64() * 2.0 - 1.0) * reach),
                    size: [5, 3],
                    // Longer steps than 32 m read coarser drainage than queries do.
                    step: [1.0, 31.5][case / 2 % 2],
                };
                sampler.set_world(&world).unwrap();
                let samples = sampler.sample(&region).unwrap_or_else(|error| panic!("{error} for {text}"));
                assert_equals_queries(
                    &samples,
                    &if world.recipe().terrain.size.is_some() {
                        World::new(world.recipe().clone()).unwrap()
                    } else {
                        world
                    },
                );
                valid += 1;
            }
        }
    }
    println!("{valid} were valid");
    assert!((1500..8500).contains(&valid));
}

#[test]
fn random_command_lines_never_panic_or_hang() {
    let mut random = fastrand::Rng::with_seed(13);
    let mut succeeded = 0;
    let places = ["0,0", "-512,-512", "1.9e9,-1.9e9", "0.5,3"];
    let flags: [(&str, Options); 4] = [
        (
            "render --size 24x16 --quality low",
            &[
                ("--camera", &["0,0,0", "-2e9,1e6,2e9", "5,-900,5", "9,700,9"]),
                ("--look", &["0,-90", "720,90"]),
                ("--fov", &["1", "170"]),
                ("--view-distance", &["1", "262144"]),
                ("--detail", &["0.1", "256"]),
                ("--memory", &["4"]),
                ("--style", &["smooth", "blocks"]),
                ("--time", &["0", "6", "24"]),
            ],
        ),
        ("map --size 9x7", &[("--origin", &places), ("--step", &["0.004", "64", "65536"])]),
        (
            "export --size 33x33 --format",
            &[
                ("--origin", &places),
                ("--step", &["0.5", "3"]),
                ("--tile", &["33", "17", "2"]),
                ("--only-tile", &["0,0", "1,1"]),
                ("--max-error", &["0", "1000"]),
                ("--style", &["smooth", "cubes"]),
            ],
        ),
        ("new", &[("--set", &["water.level=0.5", "layers=[{}]", "terrain={}"]), ("--seed", &["-1", "a b", "1e400"])]),
    ];
    let count = setting("FARLAND_FUZZ_COMMANDS", 120);
    for _ in 0..count {
        let folder = tempfile::tempdir().unwrap();
        let (start, options) = random.choice(flags).unwrap();
        let preset = random.choice(PRESETS).unwrap().0;
        let text = if random.u8(..3) == 0 { random_file(&mut random, preset) } else { format!("preset = '{preset}'") };
        std::fs::write(folder.path().join("w.toml"), &text).unwrap();
        let mut command = std::process::Command::new("timeout");
        command
            .current_dir(&folder)
            .args(["120", PROGRAM])
            .args(start.split(' '))
            .args(start.ends_with("format").then(|| random.choice(farland::Format::NAMES).unwrap()))
            .args(["w.toml", "-o", "out"]);
        for (flag, values) in options {
            if random.u8(..3) == 0 {
                let values = if random.u8(..8) == 0 { ODD_VALUES } else { values };
                command.args([flag, random.choice(values).unwrap()]);
            }
        }
        let output = command.output().unwrap();
        assert!(
            matches!(output.status.code(), Some(0 | 2)),
            "{command:?} on\n{text}\ngave {:?}: {}",
            output.status,
            stderr(&output)
        );
        assert_eq!(
            output.status.success(),
            folder.path().join("out").is_file() || folder.path().join("out/meta.json").exists(),
            "{command:?}"
        );
        succeeded += u64::from(output.status.success());
    }
    println!("{succeeded} of {count} succeeded");
    assert!(succeeded > count / 5);
}
