//! The command line: its results, its exit codes and its manners.

use std::fs;

use serde_json::Value;

use crate::{readers, support::*};

fn json(folder: &std::path::Path, arguments: &str) -> Value {
    serde_json::from_str(&run(folder, &format!("{arguments} --json"))).unwrap()
}

#[test]
fn verify_passes_and_so_pins_every_presets_world() {
    let report = json(ROOT.as_ref(), "verify");
    let names = report["checks"].to_string();
    assert!(
        report["ok"] == true
            && farland::recipe::PRESETS.iter().all(|(preset, _)| names.contains(&format!("\"{preset} equals")))
    );
}

#[test]
fn a_new_file_with_spaces_and_hangul_renders_like_its_preset() {
    let folder = tempfile::tempdir().unwrap();
    let picture = "--size 65x33 --camera -20,30,-20 --look 135,-30 --quality low --seed -4";
    let script = format!(
        "farland new unity-blocks -o '내 세계/a b.toml' && farland render '내 세계/a b.toml' {picture} -o '내 세계/é.png' && farland render unity-blocks {picture} -o a.png && cmp a.png '내 세계/é.png'"
    );
    let output = shell(folder.path(), &script);
    assert!(output.status.success(), "{}", stderr(&output));
    assert_eq!(readers::png(&fs::read(folder.path().join("a.png")).unwrap()).0, [65, 33]);
    assert_eq!(
        shell(folder.path(), "farland new city -o '내 세계/a b.toml'").status.code(),
        Some(2),
        "a world file was overwritten"
    );
}

#[test]
fn json_results_have_their_fixed_fields() {
    let folder = tempfile::tempdir().unwrap();
    let render = json(folder.path(), "render unity-blocks --size 1001x1 --quality low -o a.png");
    assert!(
        ["chunks_uploaded", "chunks_drawn", "quads", "gpu_bytes", "gpu_bytes_reserved"]
            .iter()
            .all(|key| render[key].as_u64().unwrap() > 0)
    );
    assert_eq!(render["adapter"], json(folder.path(), "adapters")["adapters"][0]);
    let bench = run(folder.path(), "bench buffer-fill --json");
    fs::write(folder.path().join("old.json"), &bench).unwrap();
    let case = &json(folder.path(), "bench buffer-fill --compare old.json")["cases"][0];
    assert!(
        case["name"] == "buffer-fill"
            && ["median_ms", "p99_ms"].iter().all(|key| case[key].as_f64() > Some(0.0))
            && case["runs"].as_u64() > Some(1)
            && case["change"] != "new"
    );
}

#[test]
fn a_fly_through_is_numbered_frames_that_move() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), "render plain --frames 3 --size 64x36 --quality low -o fly.png");
    let frames = contents(folder.path());
    assert!(
        frames.keys().eq(["fly_0000.png", "fly_0001.png", "fly_0002.png"])
            && frames["fly_0000.png"] != frames["fly_0002.png"]
    );
}

#[test]
fn wrong_arguments_exit_2_name_the_cause_and_write_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("render hils -o a", "did you mean `hills`"),
        ("render missing.toml -o a", "missing.toml"),
        ("render /dev/zero -o a", "not a world file"),
        ("render --size 0x5 -o a", "--size"),
        ("render --size 99999x99999 -o a", "size"),
        ("render --camera 3e9,0,0 -o a", "camera x"),
        ("render --camera nan,0,0 -o a", "--camera"),
        ("render --look 0,91 -o a", "pitch"),
        ("render --fov 0 -o a", "fov"),
        ("render --view-distance inf -o a", "distance"),
        ("render --detail -1 -o a", "detail"),
        ("render --style cubes --quality low -o a", "small maps"),
        ("render --set terrain.scale -o a", "key=value"),
        ("render --adapter nonesuch -o a", "nonesuch"),
        ("map --size 1000000x1000000 -o a", "pixels"),
        ("map --step 0 -o a", "step"),
        ("map --origin 1999999999,0 -o a", "edge"),
        ("export --format npy --size 1000000x1000000 -o a", "--tile"),
        ("export --format npy --size 9999x9999 --tile 1 -o a", "tiles"),
        ("export --format npy --tile 512 --only-tile 2,0 -o a", "no tile 2,0"),
        ("export --format cells -o a", "no city"),
        ("export --format obj -o a", "npy"),
        ("bench nonesuch", "noise"),
        ("view --set view.fov=200", "view.fov"),
        ("--seed 3 render -o a", "command comes first"),
    ];
    for (arguments, cause) in cases {
        let output = shell(folder.path(), &format!("ulimit -d 2000000; farland {arguments}"));
        assert!(
            output.status.code() == Some(2) && stderr(&output).contains(cause) && output.stdout.is_empty(),
            "{arguments}: {:?} {}",
            output.status,
            stderr(&output)
        );
    }
    assert!(contents(folder.path()).is_empty());
}

#[test]
fn other_failures_exit_1_without_a_panic() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("VK_DRIVER_FILES=/none VK_ICD_FILENAMES=/none farland render -o a.png", "no GPU adapter"),
        ("unset WAYLAND_DISPLAY; farland view", "farland render"),
        ("farland new > /dev/full", "standard output"),
        ("farland map --size 9x9 -o /proc/a.png", "cannot write /proc/a.png"),
        ("touch file; farland export --format npy --size 9x9 -o file", "cannot write"),
    ];
    for (script, cause) in cases {
        let output = shell(folder.path(), script);
        assert!(
            output.status.code() == Some(1) && stderr(&output).contains(cause) && !stderr(&output).contains("panic"),
            "{script}: {}",
            stderr(&output)
        );
    }
    let output = shell(folder.path(), "set -o pipefail; { sleep 0.2; farland completions bash; } | true");
    assert!(output.status.success() && output.stderr.is_empty());
}
