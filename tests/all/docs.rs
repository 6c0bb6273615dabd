//! The examples and the docs' commands run, and the settings' reference is that of the code.

use std::{fs, path::Path, process::Command};

use farland::{
    Recipe,
    recipe::{Biome, Layer, Stamp},
};

use crate::support::*;

#[test]
fn every_example_runs() {
    let folder = tempfile::tempdir().unwrap();
    for (example, expected) in
        [("heightmap", "wrote"), ("host_draw", "wrote"), ("host_compute", "agree"), ("server_query", "hit")]
    {
        let output = Command::new(Path::new(PROGRAM).with_file_name("examples").join(example))
            .current_dir(&folder)
            .output()
            .expect("run `cargo build --examples` first");
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stdout).contains(expected),
            "{example}: {}",
            stderr(&output)
        );
    }
    // The host's pillar is red, and the hill that it stands in hides its foot.
    let (_, pixels) = crate::readers::png(&fs::read(folder.path().join("host_draw.png")).unwrap());
    let red: Vec<usize> =
        (0..pixels.len() / 3).filter(|at| pixels[at * 3..][..3] == [230, 41, 26]).map(|at| at / 640).collect();
    assert!(red.len() > 500 && red.iter().all(|&row| row < 300));
}

/// Blocks marked `sh` are run. Those marked `bash` open a window, build, or take minutes.
#[test]
fn the_docs_commands_run() {
    let pages = fs::read_dir(Path::new(ROOT).join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "md"));
    let mut blocks = 0;
    for page in pages.chain([Path::new(ROOT).join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let fenced = |language: &str| {
            text.split(&format!("```{language}\n"))
                .skip(1)
                .map(|rest| rest.split("```").next().unwrap().to_owned())
                .collect::<Vec<_>>()
        };
        fenced("toml")
            .iter()
            .filter(|block| !block.contains("[dependencies]"))
            .for_each(|block| drop(Recipe::parse(block).unwrap()));
        for script in fenced("sh") {
            let output = shell(folder.path(), &format!("set -eo pipefail\n{script}"));
            assert!(output.status.success(), "{}:\n{script}\n{}", page.display(), stderr(&output));
            blocks += 1;
        }
    }
    assert!(blocks >= 4);
}

#[test]
fn the_settings_page_is_up_to_date() {
    let mut text = "# Settings\n\nEvery key of the [world file](world-file.md). The values shown are those of `plain`; for another preset's, run\n`farland new PRESET`. `scripts/bless` writes this page from the code.\n".to_owned();
    let mut recipe = Recipe::preset("plain").unwrap();
    let mut layer = Layer::default();
    let mut biome = Biome::default();
    let mut stamp = Stamp::default();
    let lists = [("[layers]", layer.settings()), ("[biomes]", biome.settings()), ("[stamps]", stamp.settings())];
    for (table, settings) in recipe.tables().into_iter().chain(lists) {
        text += &format!(
            "\n## {}\n\n| Key | Value | Allowed | Meaning |\n|---|---|---|---|\n",
            if table.is_empty() { "Top level".into() } else { format!("`[{table}]`") }
        );
        text.extend(settings.iter().map(|setting| {
            format!("| `{}` | `{}` | {} | {} |\n", setting.name, setting.text(), setting.allowed(), setting.doc)
        }));
    }
    let path = Path::new(ROOT).join("docs/settings.md");
    if std::env::var_os("FARLAND_BLESS").is_some() {
        fs::write(&path, &text).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == text, "run scripts/bless");
}
