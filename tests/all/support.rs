//! What many tests need.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    process::{Command, Output},
    sync::LazyLock,
};

use farland::{Camera, Dab, Gpu, Image, Quality, Recipe, Region, Sampler, Samples, Settings, World};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_farland");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub static GPU: LazyLock<Gpu> =
    LazyLock::new(|| Gpu::new().expect("the tests need a GPU or a software driver; scripts/test installs one"));

pub fn world(preset: &str, overrides: &[&str]) -> World {
    World::new(Recipe::open(preset, overrides).unwrap()).unwrap()
}

/// A preset with some stamps, each given as the keys of an inline table.
pub fn stamped(preset: &str, stamps: &[&str]) -> World {
    let tables: Vec<String> = stamps.iter().map(|keys| format!("{{ {keys} }}")).collect();
    world(preset, &[&format!("stamps=[{}]", tables.join(", "))])
}

/// A world after some touches of brushes.
pub fn brushed(world: &World, dabs: &[Dab]) -> World {
    dabs.iter().fold(world.clone(), |world, dab| {
        let mut recipe = world.recipe().clone();
        world.brush(dab, &mut recipe.strokes).unwrap();
        world.with_recipe(recipe).unwrap()
    })
}

/// Writes a 16-bit grey PNG.
pub fn write_png(path: &Path, [width, depth]: [u32; 2], code: impl Fn(u32, u32) -> u16) {
    let mut encoder = png::Encoder::new(fs::File::create(path).unwrap(), width, depth);
    encoder.set_depth(png::BitDepth::Sixteen);
    let codes: Vec<u8> = (0..width * depth).flat_map(|at| code(at % width, at / width).to_be_bytes()).collect();
    encoder.write_header().unwrap().write_image_data(&codes).unwrap();
}

pub fn sample(world: &World, origin: [f64; 2], size: [u32; 2], step: f64) -> Samples {
    Sampler::new(&GPU, world).unwrap().sample(&Region { origin, size, step }).unwrap()
}

pub fn points(region: &Region) -> impl Iterator<Item = (f64, f64)> + Clone + use<> {
    let Region { origin, size, step } = *region;
    (0..size[1]).flat_map(move |z| {
        (0..size[0]).map(move |x| (origin[0] + f64::from(x) * step, origin[1] + f64::from(z) * step))
    })
}

pub fn assert_equals_queries(samples: &Samples, world: &World) {
    for (i, ((x, z), found)) in
        points(&samples.region).zip(samples.heights().into_iter().zip(samples.layers())).enumerate()
    {
        assert_eq!(
            found,
            (world.height_at(x, z), world.layer_at(x, z)),
            "at {x}, {z} of {:?} in {:?}",
            samples.region,
            world.recipe()
        );
        assert!(samples.weights().get(i).is_none_or(|weights| *weights == world.weights_at(x, z)));
    }
}

pub fn camera(position: [f64; 3], yaw: f64, pitch: f64) -> Camera {
    Camera { position: position.into(), yaw, pitch, fov: 60.0 }
}

pub fn low(world: &World) -> Settings {
    Settings::new(world.recipe()).with_quality(Quality::Low)
}

pub fn differing_pixels(a: &Image, b: &Image, tolerance: u8) -> usize {
    assert_eq!(a.size, b.size);
    a.pixels.iter().zip(&b.pixels).filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > tolerance)).count()
}

/// The program, in `folder`, with no display. Arguments are split at spaces.
pub fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command.current_dir(folder).args(arguments.split_whitespace()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

pub fn run(folder: &Path, arguments: &str) -> String {
    let output = command(folder, arguments).output().unwrap();
    assert!(output.status.success(), "`farland {arguments}` failed: {}", stderr(&output));
    String::from_utf8(output.stdout).unwrap()
}

/// What the program says when it refuses its arguments.
pub fn refusal(folder: &Path, arguments: &str) -> String {
    let output = command(folder, arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(2), "`farland {arguments}`: {}", stderr(&output));
    stderr(&output)
}

/// The files of `farland export`, and its `meta.json`.
pub fn exported(arguments: &str) -> (BTreeMap<String, Vec<u8>>, serde_json::Value) {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), &format!("export {arguments} -o ."));
    let files = contents(folder.path());
    let meta = serde_json::from_slice(&files["meta.json"]).unwrap();
    (files, meta)
}

/// A shell script, in which `farland` is the program.
pub fn shell(folder: &Path, script: &str) -> Output {
    let path = format!("{}:{}", Path::new(PROGRAM).parent().unwrap().display(), std::env::var("PATH").unwrap());
    Command::new("bash")
        .current_dir(folder)
        .env("PATH", path)
        .env_remove("DISPLAY")
        .args(["-c", script])
        .output()
        .unwrap()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

/// Everything in a folder, hidden files too. A folder reads as empty.
pub fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap())
        .map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap_or_default()))
        .collect()
}

/// A process's resident memory, in MiB.
pub fn resident_mib(process: u32) -> u64 {
    // Of our own, glibc may be sitting on tens of freed MiB.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes glibc's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok())
        .unwrap_or(0)
        / 1024
}

/// Runs `test` in a process of its own, where other tests do not disturb its memory.
pub fn alone(name: &str, test: impl FnOnce()) {
    if std::env::var_os("FARLAND_ALONE").is_some() {
        return test();
    }
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", name, "--nocapture"])
        .env("FARLAND_ALONE", "1")
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    println!("{report}");
    assert!(output.status.success() && report.contains("1 passed"), "{}", stderr(&output));
}

/// A count that a longer run can raise through the environment.
pub fn setting(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}
