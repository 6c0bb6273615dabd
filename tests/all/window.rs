//! The real window, under Xvfb and driven by xdotool. `FARLAND_MONKEY_SECONDS` lengthens the random input.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use farland::Recipe;
use serde_json::Value;

use crate::{readers, support::*};

/// Where these lie in a window that is 1000 pixels wide.
const SCULPT_TAB: [u32; 2] = [85, 68];
const RAISE_BRUSH: [u32; 2] = [30, 124];

/// Ends its process when a test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = Command::new("kill").arg(self.0.id().to_string()).stderr(Stdio::null()).status();
        let _ = self.0.wait();
    }
}

struct Window {
    program: Running,
    _server: Running,
    display: String,
    id: String,
}

fn wait_for(what: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain for {what}");
        sleep(Duration::from_millis(40));
    }
}

impl Window {
    fn open(folder: &Path, arguments: &str, scale: &str) -> Self {
        // Without -noreset, an early xdotool that leaves restarts the server under the program.
        let mut server = Command::new("Xvfb")
            .args(["-noreset", "-displayfd", "1", "-screen", "0", "1400x900x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("the window tests need Xvfb; scripts/test installs it");
        let display = format!(":{}", BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let program = command(folder, &format!("view {arguments} --json"))
            .env("DISPLAY", &display)
            .env("WINIT_X11_SCALE_FACTOR", scale)
            // Freed blocks go back to the system, so that the resident memory is what the program holds.
            .env("GLIBC_TUNABLES", "glibc.malloc.mmap_threshold=65536")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut window = Self { program: Running(program), _server: Running(server), display, id: String::new() };
        if !arguments.contains("--frames") {
            wait_for("the first frame", || {
                window.id = window.xdotool("search --name seed.*farland");
                !window.id.is_empty()
            });
            window.xdotool(&format!("windowfocus --sync {}", window.id));
        }
        window
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool")
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .expect("the window tests need xdotool");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    /// Sends input, and waits until the title shows its effect.
    fn send(&self, input: &str, is_done: impl Fn(&str) -> bool) -> String {
        self.xdotool(input);
        let title = || self.xdotool(&format!("getwindowname {}", self.id));
        wait_for(&format!("the effect of `{input}`"), || is_done(&title()));
        title()
    }

    fn report(mut self) -> Value {
        let report = serde_json::from_reader(self.program.0.stdout.take().unwrap());
        assert!(self.program.0.wait().unwrap().success());
        report.unwrap()
    }

    fn close(self) -> Value {
        Command::new("kill").args(["-INT", &self.program.0.id().to_string()]).status().unwrap();
        self.report()
    }
}

#[test]
fn the_window_closes_after_its_frames_at_any_scale() {
    for scale in ["1", "1.5", "2"] {
        let report = Window::open(ROOT.as_ref(), "unity-terrain --frames 12 --size 800x600", scale).report();
        assert!(report["frames"] == 12 && report["quads"].as_u64() > Some(0), "{report}");
    }
}

#[test]
fn keys_and_the_mouse_fly_walk_and_drive() {
    let folder = tempfile::tempdir().unwrap();
    let window =
        Window::open(folder.path(), "plain --size 800x450 --camera 0,900,0 --look 90,0 --view-distance 500", "1");
    window.xdotool("keydown w keydown space sleep 0.6 keyup w keyup space");
    window.send("key r", |title| title.contains('*'));
    window.send("mousemove 500 300 sleep 0.5 mousedown 3 mousemove 600 350 mouseup 3 key ctrl+z", |title| {
        !title.contains('*')
    });
    let report = window.close();
    let [x, y, z] = [0, 1, 2].map(|axis| report["camera"][axis].as_f64().unwrap());
    assert!(
        x > 1.0
            && y > 901.0
            && z.abs() < 1e-6
            && report["look"][0].as_f64() > Some(100.0)
            && report["look"][1].as_f64() < Some(-5.0),
        "{report}"
    );

    let window = Window::open(folder.path(), "grid-city --size 640x360", "1");
    window.send("keydown w sleep 1 keyup w key v", |title| title.contains("- fly -"));
    window.send("key g", |title| title.contains("- walk -"));
    let report = window.close();
    let start = world("grid-city", &[]).start_camera().position;
    let at = farland::glam::DVec3::from([0, 1, 2].map(|axis| report["camera"][axis].as_f64().unwrap()));
    assert!((at.y - 1.7).abs() < 1e-6 && (at - start).with_y(0.0).length() > 0.1, "{report}");
    assert!(contents(folder.path()).is_empty());
}

#[test]
fn home_frames_an_island_and_a_drag_orbits_it() {
    let folder = tempfile::tempdir().unwrap();
    let window = Window::open(folder.path(), "island --size 800x450 --camera 9000,50,0 --look 0,0", "1");
    // With the panel folded away, the island is straight ahead.
    window.send("key F2 key Home", |title| title.contains("- orbit -"));
    window
        .send("mousemove 300 200 sleep 0.5 mousedown 1 mousemove 660 200 mouseup 1 key r", |title| title.contains('*'));
    let report = window.close();
    let [x, y, z] = [0, 1, 2].map(|axis| report["camera"][axis].as_f64().unwrap());
    // A quarter turn, from south of it to west of it.
    assert!(x < -2000.0 && y > 1000.0 && z.abs() < 1.0 && report["look"][0] == 90.0, "{report}");
}

#[test]
fn editing_undoing_saving_reloading_and_exporting() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    let text = "# my map\nversion = 2\npreset = \"unity-blocks\"\nseed = 5 # five\n";
    fs::write(&path, text).unwrap();
    let window = Window::open(folder.path(), "mine.toml --size 800x450", "1");
    let edited = window.send("key r", |title| title.starts_with("mine.toml* - seed"));
    window.send("key ctrl+z", |title| title.starts_with("mine.toml - seed 5 "));
    window.send("key ctrl+y", |title| title == edited);
    window.send("key ctrl+s", |title| title == edited.replace('*', ""));
    assert_eq!(
        fs::read_to_string(&path).unwrap(),
        text.replace("= 5", &format!("= {}", edited.split(' ').nth(3).unwrap()))
    );

    fs::write(&path, text.replace("= 5", "= 6")).unwrap();
    window.send("sleep 0", |title| title.starts_with("mine.toml - seed 6 "));
    fs::write(&path, "seed = = 7").unwrap();
    window.send("key F12", |title| title.starts_with("mine.toml (error) - seed 6 "));
    window.xdotool("key ctrl+e");
    wait_for("the export and the screenshot", || {
        folder.path().join("export/meta.json").exists() && folder.path().join("farland.png").exists()
    });
    let meta: Value = serde_json::from_slice(&fs::read(folder.path().join("export/meta.json")).unwrap()).unwrap();
    assert_eq!(meta["world"]["seed"], 6);
    let (size, pixels) = readers::png(&fs::read(folder.path().join("farland.png")).unwrap());
    assert!(
        size == [800, 450] && pixels.chunks(3).filter(|pixel| pixel[1] > pixel[2]).count() > 30_000,
        "the last good world is not shown"
    );

    fs::write(&path, text).unwrap();
    window.send("sleep 0", |title| title.starts_with("mine.toml - seed 5 "));
    let last = window.send("key r", |title| title.contains('*'));
    let command = window.close()["command"].as_str().unwrap().to_owned();
    let rescued = Recipe::open(folder.path().join("mine.unsaved.toml"), &[""; 0]).unwrap();
    assert!(last.contains(&format!("seed {} ", rescued.seed)) && fs::read_to_string(&path).unwrap() == text);
    assert!(shell(folder.path(), &command).status.success() && folder.path().join("view.png").exists(), "{command}");
}

#[test]
fn unsaved_changes_survive_a_reload_and_a_kill() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    let text = "preset = \"unity-blocks\"\nseed = 5\n";
    fs::write(&path, text).unwrap();
    let mut window = Window::open(folder.path(), "mine.toml --size 400x300", "1");
    let before_reload = window.send("key r", |title| title.contains('*'));
    fs::write(&path, text.replace('5', "6")).unwrap();
    window.send("sleep 0", |title| title.starts_with("mine.toml - seed 6 "));
    let before_kill = window.send("key r", |title| title.contains('*'));
    window.program.0.kill().unwrap();
    for (name, title) in [("mine.unsaved.toml", before_reload), ("mine.unsaved-2.toml", before_kill)] {
        let rescued = Recipe::open(folder.path().join(name), &[""; 0]).unwrap();
        assert!(title.contains(&format!("seed {} ", rescued.seed)));
    }
}

#[test]
fn an_export_outlasts_resizing() {
    let folder = tempfile::tempdir().unwrap();
    // With this many octaves the GPU is seldom idle.
    let window = Window::open(
        folder.path(),
        "hills --size 300x200 --set terrain.size=[2000,2000] --set terrain.octaves=16",
        "1",
    );
    window.xdotool("key ctrl+e");
    let mut width = 300;
    wait_for("the export", || {
        width = 300 + (width + 7) % 50;
        window.xdotool(&format!("windowsize {} {width} 200", window.id));
        folder.path().join("export/meta.json").exists()
    });
    window.close();
}

#[test]
fn random_input_and_resizing_end_with_no_crash() {
    let folder = tempfile::tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(14);
    let mut window = Window::open(folder.path(), "hill-city --size 640x400 --view-distance 1500", "1");
    let keys = [
        "w",
        "a",
        "s",
        "d",
        "space",
        "c",
        "f",
        "g",
        "v",
        "p",
        "x",
        "r",
        "h",
        "k",
        "o",
        "Home",
        "F2",
        "Escape",
        "Tab",
        "Return",
        "Left",
        "Up",
        "Shift_L",
        "ctrl+z",
        "ctrl+y",
        "7",
        "BackSpace",
    ];
    let start = Instant::now();
    let seconds = setting("FARLAND_MONKEY_SECONDS", 10);
    while start.elapsed().as_secs() < seconds {
        let key = random.choice(keys).unwrap();
        let [x, y] = [random.u32(..700), random.u32(..500)];
        window.xdotool(&match random.u8(..12) {
            0 => format!(
                "windowsize {} {} {}",
                window.id,
                random.choice([1, 2, 333, 640, 700]).unwrap(),
                random.choice([1, 97, 400, 500]).unwrap()
            ),
            1 => format!("windowunmap {0} sleep 0.1 windowmap --sync {0} windowfocus {0}", window.id),
            2..=4 => format!("mousemove {x} {y} click {}", random.u8(1..6)),
            5 => format!("mousedown 1 mousemove {x} {y} sleep 0.1 mouseup 1"),
            6 | 7 => format!("keydown {key} sleep 0.2 keyup {key}"),
            _ => format!("key {key} sleep 0.05"),
        });
        assert!(window.program.0.try_wait().unwrap().is_none(), "the window crashed");
    }
    assert!(window.close()["frames"].as_u64() > Some(0));
}

/// Random input cannot show a leak: it turns on one effect after another, and each compiles its shaders.
#[test]
fn new_worlds_and_sizes_over_and_over_leave_the_memory_level() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = "hill-city --size 400x300 --view-distance 600 --quality medium --detail 8";
    let window = Window::open(folder.path(), arguments, "1");
    let memory_after = |rounds: u32| {
        for round in 0..rounds {
            let resize = format!("windowsize {} {} 300", window.id, 400 + round % 2 * 200);
            window.send(&format!("{resize} key r"), |title| title.contains('*'));
            window.send("key ctrl+z", |title| !title.contains('*'));
        }
        resident_mib(window.program.0.id())
    };
    // The heaps of the threads take about 16 rounds to reach their size.
    let warm = memory_after(20);
    let later = memory_after(20);
    println!("{warm} MiB, then {later} MiB");
    // A world, its chunks or a canvas that stayed behind would be 2 MiB a round or more.
    assert!(later < warm + 30, "{warm} MiB, then {later} MiB");
}

#[test]
fn sculpting_is_saved_and_reopens_as_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap_or_default();
    // An island frames its export round the origin, and the camera looks down on a corner of chunks to the north-west.
    fs::write(folder.path().join("w.toml"), "preset = 'plain'\nterrain.height = 20\nterrain.island = 250\n").unwrap();
    let arguments = "w.toml --size 1000x600 --camera -128,400,-128 --look 0,-90 --view-distance 900 --style smooth";
    let export = |window: &Window, name: &str| {
        window.xdotool("key ctrl+e");
        let is_done = || contents(&folder.path().join("export")).keys().all(|name| !name.starts_with('.'));
        wait_for("the export", || folder.path().join("export/meta.json").exists() && is_done());
        let files = contents(&folder.path().join("export"));
        fs::rename(folder.path().join("export"), folder.path().join(name)).unwrap();
        files
    };
    let window = Window::open(folder.path(), arguments, "1");
    let click = |x: u32, y: u32| drop(window.xdotool(&format!("mousemove {x} {y} sleep 0.4 click 1 sleep 0.4")));
    click(SCULPT_TAB[0], SCULPT_TAB[1]);
    click(RAISE_BRUSH[0], RAISE_BRUSH[1]);
    let mut saved = vec![read("w.toml")];
    for stroke in [
        "mousemove 440 260 sleep 0.4 mousedown 1 mousemove 560 340",
        "mousemove 560 260 sleep 0.4 mousedown 1 mousemove 440 340",
    ] {
        window.send(&format!("{stroke} mouseup 1"), |title| title.contains('*'));
        window.send("key ctrl+s", |title| !title.contains('*'));
        saved.push(read("w.toml"));
    }
    assert!(saved[0] != saved[1] && saved[1] != saved[2]);
    let before_closing = export(&window, "first");
    window.close();

    let window = Window::open(folder.path(), arguments, "1");
    assert!(export(&window, "second") == before_closing);
    window.close();
    let path = folder.path().join("w.toml");
    let [sculpted, bare] = [&[][..], &["strokes=none"]].map(|set| world(path.to_str().unwrap(), set));
    for (x, z) in [(-129.0, -129.0), (-127.0, -129.0), (-129.0, -127.0), (-127.0, -127.0)] {
        assert!(sculpted.height_at(x, z) > bare.height_at(x, z) + 3.0);
    }
    assert_eq!(contents(folder.path()).keys().filter(|name| name.ends_with(".strokes")).count(), 1);
}
