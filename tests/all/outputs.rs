//! What `-o` writes, and what it leaves alone.

use std::fs;

use crate::{readers, support::*};

const WORLD: &str = "preset = 'unity-blocks'\n";

#[test]
fn a_file_gets_only_what_its_name_says() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["w.toml", "w", "w.png"] {
        fs::write(folder.path().join(name), WORLD).unwrap();
    }
    assert!(shell(folder.path(), "ln -s w.toml link.png; ln -s w.toml fly_0000.png").status.success());
    let before = contents(folder.path());
    for arguments in [
        "map w.toml -o w.toml",
        "render w.toml --size 8 -o w.toml",
        "map w.toml -o a.jpg",
        "map w.toml -o w",
        "map w.png -o w.png",
        "map w.toml -o link.png",
        "map w.toml -o - --json",
        "render w.toml --size 8 --frames 1 -o fly.png",
        "new -o a.png",
        "new -o w.png --force",
        "export w.toml --format npy -o -",
        "export w.toml --format glb -o a.glb",
    ] {
        refusal(folder.path(), arguments);
        assert!(contents(folder.path()) == before, "{arguments}");
    }
}

#[test]
fn a_dash_is_standard_output_and_streams_are_appended_to() {
    let folder = tempfile::tempdir().unwrap();
    let script = "set -eo pipefail
        farland new -o hills.toml > /dev/null
        farland map --size 9 -o map.png > /dev/null
        farland render plain --size 8 --quality low --frames 2 -o fly.png > /dev/null
        for name in - /dev/stdout /dev/fd/1; do
            timeout 20 farland new -o $name | cmp - hills.toml
            echo kept > log
            farland map --size 9 -o $name >> log
            cmp log <(echo kept; cat map.png)
        done
        farland map --size 9 -o /dev/fd/3 3>> log
        cmp log <(echo kept; cat map.png map.png)
        farland render plain --size 8 --quality low --frames 2 -o - | cmp - <(cat fly_0000.png fly_0001.png)
        test ! -e -";
    let output = shell(folder.path(), script);
    assert!(output.status.success(), "{}", stderr(&output));
}

#[test]
fn with_no_display_and_no_command_a_picture_is_drawn() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("farland.png"), "mine").unwrap();
    let said = run(folder.path(), "unity-blocks --size 64x36");
    let path = said.trim().strip_prefix("wrote ").unwrap();
    assert!(path.starts_with('/') && path.ends_with("farland-2.png"));
    assert_eq!(readers::png(&fs::read(path).unwrap()).0, [64, 36]);
    let refused = stderr(&command(folder.path(), "view").output().unwrap());
    assert!(refused.contains("DISPLAY") && !refused.contains(".rs"), "{refused}");
}
