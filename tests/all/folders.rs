//! What an export does to its folder when it is repeated, replaced, cancelled, killed or out of room.

use std::{fs, process::Stdio, thread, time::Duration};

use farland::{Error, Export, Format, Region};

use crate::support::*;

const SMALL: &str = "export plain --format npy --size 64x64 -o out";
const TILED: &str = "export plain --format unity --size 1025x1025 --tile 129 -o out";

#[test]
fn a_different_export_is_refused_and_with_force_wholly_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    let out = folder.path().join("out");
    run(here, &format!("{SMALL} --tile 32"));
    fs::write(out.join("notes.txt"), "mine").unwrap();
    let before = contents(&out);
    run(here, &format!("{SMALL} --tile 32"));
    for other in ["--seed 9 --tile 32", "", "--tile 16 --only-tile 0,0 --force"] {
        let output = command(here, &format!("{SMALL} {other}")).output().unwrap();
        assert!(
            output.status.code() == Some(2)
                && stderr(&output).contains("a different export")
                && contents(&out) == before
        );
    }
    run(here, &format!("{SMALL} --force"));
    assert_eq!(
        contents(&out).keys().collect::<Vec<_>>(),
        ["blocks.npy", "heights.npy", "layers.npy", "meta.json", "notes.txt", "water.npy"]
    );
}

#[test]
fn foreign_files_and_newer_versions_are_left_alone() {
    for (name, text, complaint) in [
        ("heights.npy", "mine", "heights.npy"),
        ("meta.json", "{}", "a file named meta.json"),
        ("meta.json", r#"{"version": 3}"#, "version 3"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("out")).unwrap();
        fs::write(folder.path().join("out").join(name), text).unwrap();
        assert!(stderr(&command(folder.path(), SMALL).output().unwrap()).contains(complaint));
        assert_eq!(contents(&folder.path().join("out")), [(name.into(), text.into())].into());
    }
    let folder = tempfile::tempdir().unwrap();
    assert!(shell(folder.path(), &format!(r#"mkdir out; echo 1 > keep; echo '{{"generator": "farland", "files": ["../keep"]}}' > out/meta.json; farland {SMALL} --force && test -f keep"#)).status.success());
}

#[test]
fn a_cancelled_export_resumes_to_the_same_bytes() {
    let world = world("plain", &[]);
    let [whole, resumed] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let export = Export::new(&world, Format::Godot).with_region(Region::new([0.0; 2], [256; 2])).with_tile(Some(64));
    export.write(&GPU, &world, whole.path(), |_| true).unwrap();
    assert!(matches!(export.write(&GPU, &world, resumed.path(), |share| share < 0.4), Err(Error::Cancelled)));
    assert!(!resumed.path().join("meta.json").exists());
    assert!(
        export.with_tile(Some(128)).write(&GPU, &world, resumed.path(), |_| true).is_err_and(|error| error.is_input())
    );
    assert_eq!(export.write(&GPU, &world, resumed.path(), |_| true).unwrap().tiles_kept, 6);
    assert!(contents(whole.path()) == contents(resumed.path()));
}

#[test]
fn a_kill_or_ctrl_c_leaves_only_whole_files() {
    let reference = tempfile::tempdir().unwrap();
    run(reference.path(), TILED);
    let expected = contents(&reference.path().join("out"));
    for signal in ["KILL", "INT"] {
        let folder = tempfile::tempdir().unwrap();
        let mut child = command(folder.path(), TILED).stderr(Stdio::null()).spawn().unwrap();
        let out = folder.path().join("out");
        while !out.join("heights_x2_y0.raw").exists() {
            assert!(child.try_wait().unwrap().is_none());
            thread::sleep(Duration::from_millis(1));
        }
        shell(folder.path(), &format!("kill -{signal} {}", child.id()));
        assert_eq!(child.wait().unwrap().code(), (signal == "INT").then_some(1));
        let left = contents(&out);
        assert!(
            !left.contains_key("meta.json")
                && left.iter().all(|(name, bytes)| name.starts_with('.') || expected[name] == *bytes)
        );
        assert!(signal == "KILL" || !left.keys().any(|name| name.ends_with("partial")));
        run(folder.path(), TILED);
        assert!(contents(&out) == expected);
    }
}

#[test]
fn a_full_disk_is_an_error_and_the_old_files_survive() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), SMALL);
    run(folder.path(), "map plain --size 16x16 -o out/map.png");
    let before = contents(&folder.path().join("out"));
    for arguments in [
        "export plain --format godot --force -o out",
        "export plain --format glb --force -o out",
        "map plain -o out/map.png",
    ] {
        let output = shell(
            folder.path(),
            &format!("trap '' XFSZ; ulimit -f 100; MESA_SHADER_CACHE_DISABLE=true farland {arguments}"),
        );
        assert!(output.status.code() == Some(1) && stderr(&output).contains("File too large"), "{}", stderr(&output));
        assert!(contents(&folder.path().join("out")) == before);
    }
}

#[test]
fn parallel_jobs_make_the_same_folder_as_one() {
    let folder = tempfile::tempdir().unwrap();
    let jobs = format!(
        "printf '%s\\n' {{0..2}},{{0..2}} | xargs -P 6 -I @ farland {SMALL} --tile 30 --only-tile @ && mv out jobs && farland {SMALL} --tile 30"
    );
    assert!(shell(folder.path(), &jobs).status.success());
    assert!(contents(&folder.path().join("jobs")) == contents(&folder.path().join("out")));
}

#[test]
fn a_file_that_the_user_has_changed_is_replaced_only_with_force() {
    for tiles in ["", "--tile 32", "--tile 32 --only-tile 1,0"] {
        let folder = tempfile::tempdir().unwrap();
        let export = format!("{SMALL} {tiles}");
        let out = folder.path().join("out");
        run(folder.path(), &export);
        let pristine = contents(&out);
        let name = if tiles.is_empty() { "layers.npy" } else { "layers_x1_y0.npy" };
        // One byte, and the same length.
        let mut edited = pristine.clone();
        *edited.get_mut(name).unwrap().last_mut().unwrap() ^= 1;
        fs::write(out.join(name), &edited[name]).unwrap();
        assert!(refusal(folder.path(), &export).contains(name) && contents(&out) == edited);
        fs::remove_file(out.join(name.replace("layers", "heights"))).unwrap();
        assert!(refusal(folder.path(), &export).contains(name) && contents(&out) == edited);
        run(folder.path(), &format!("{export} --force"));
        assert!(contents(&out) == pristine);
    }
}

#[test]
fn a_running_export_keeps_its_folder_from_a_forced_one() {
    let reference = tempfile::tempdir().unwrap();
    run(reference.path(), TILED);
    let folder = tempfile::tempdir().unwrap();
    let mut child = command(folder.path(), TILED).stdout(Stdio::null()).spawn().unwrap();
    while !folder.path().join("out/heights_x1_y0.raw").exists() {
        assert!(child.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(1));
    }
    let script =
        format!("kill -STOP {0}; farland {TILED} --seed 9 --force; code=$?; kill -CONT {0}; exit $code", child.id());
    let forced = shell(folder.path(), &script);
    assert!(child.wait().unwrap().success());
    assert!(forced.status.code() == Some(2) && stderr(&forced).contains("is running"), "{}", stderr(&forced));
    assert!(contents(&folder.path().join("out")) == contents(&reference.path().join("out")));
}

#[test]
fn identical_exports_at_once_all_succeed() {
    let folder = tempfile::tempdir().unwrap();
    let export = "farland export plain --format unity --size 513 --tile 129";
    for flags in ["", "--seed 9 --force"] {
        let script = format!("set -e; seq 4 | xargs -P 4 -I @ {export} {flags} -o out; {export} {flags} -o alone");
        let output = shell(folder.path(), &script);
        assert!(output.status.success(), "{}", stderr(&output));
        assert!(contents(&folder.path().join("out")) == contents(&folder.path().join("alone")));
    }
}

#[test]
fn force_replaces_only_what_the_refusal_names_and_nothing_beyond_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let script = format!(
        "farland {SMALL} && echo mine | tee keep > out/color.png && ln -sf ../keep out/heights.npy && farland {SMALL} --force"
    );
    assert!(shell(folder.path(), &script).status.success());
    assert_eq!(fs::read(folder.path().join("keep")).unwrap(), b"mine\n");
    assert!(refusal(folder.path(), "export plain --format godot --size 64 -o out").contains("a file named color.png"));
}
