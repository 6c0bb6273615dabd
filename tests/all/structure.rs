//! The layers of the source tree, and what the library pulls in.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use crate::support::ROOT;

/// Each module uses only those before it.
const ORDER: &[&str] = &[
    "error",
    "setters",
    "atomic",
    "workers",
    "heights",
    "shaders",
    "assets",
    "recipe",
    "space",
    "field",
    "edits",
    "drainage",
    "climate",
    "flora",
    "meshes",
    "formats",
    "stages",
    "stream",
    "city",
    "world",
    "gpu",
    "generate",
    "draw",
    "city/draw",
    "renderer",
    "offline",
];

/// The code of a module, without its comments, its tests and any module within it that has its own place in the order.
fn source(path: &Path) -> String {
    let is_own = |path: &PathBuf| !path.ends_with("city/draw") && !path.ends_with("tests.rs");
    if let Ok(entries) = fs::read_dir(path) {
        return entries.map(|entry| entry.unwrap().path()).filter(is_own).map(|path| source(&path)).collect();
    }
    let text = fs::read_to_string(if path.exists() { path.into() } else { path.with_extension("rs") }).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    code.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// The first name of every path that starts with `crate::`, grouped imports included.
fn used_modules(source: &str) -> Vec<String> {
    let mut names = Vec::new();
    for rest in source.split("crate::").skip(1) {
        let mut depth = 0;
        let mut starts = vec![0];
        for (at, letter) in rest.char_indices().take_while(|_| rest.starts_with('{')) {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => starts.push(at + 1),
                _ => {}
            }
        }
        names.extend(starts.into_iter().map(|at| {
            rest[at..].trim_start().chars().take_while(|letter| letter.is_alphanumeric()).collect::<String>()
        }));
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn every_layer_imports_only_from_those_before_it() {
    assert_eq!(used_modules("use crate::{a::{X, Y}, b::Z}; crate::c::f()"), ["a", "b", "c"]);
    let src = Path::new(ROOT).join("src");
    assert_eq!(fs::read_dir(&src).unwrap().count(), ORDER.len() - ["city/draw"].len() + ["lib.rs", "bin"].len());
    for (rank, module) in ORDER.iter().enumerate() {
        let source = source(&src.join(module));
        for used in used_modules(&source) {
            assert!(ORDER[..=rank].contains(&used.as_str()), "{module} uses {used}");
        }
        let is_plain = ORDER[rank..].contains(&"world");
        assert!(!is_plain || !source.contains("wgpu"), "{module} is plain logic, and uses wgpu");
        assert!(
            !["generate", "draw", "city/draw", "renderer"].contains(module)
                || !source.contains(".submit(") && !source.contains(".poll("),
            "{module} submits or waits"
        );
    }
}

/// The words of some code, outside its strings.
fn names(source: &str) -> Vec<String> {
    let code: String = source.replace("\\\"", "").replace("'\"'", "").split('"').step_by(2).collect();
    code.split(|letter: char| !letter.is_alphanumeric()).map(String::from).collect()
}

#[test]
fn only_the_world_and_the_renderer_name_the_city() {
    let src = Path::new(ROOT).join("src");
    let is_city = |name: &String| name == "city" || name == "CITY" || name.contains("City");
    let assemblers = ["world/mod.rs", "renderer/mod.rs", "renderer/passes.rs", "renderer/shot.rs"];
    assert!(assemblers.iter().all(|file| names(&source(&src.join(file))).iter().any(is_city)));
    // The recipe holds every setting, the city's too.
    for module in ORDER.iter().filter(|module| !["recipe", "city", "city/draw"].contains(module)) {
        let code =
            assemblers.iter().fold(source(&src.join(module)), |code, file| code.replace(&source(&src.join(file)), ""));
        assert_eq!(names(&code).into_iter().find(is_city), None, "in {module}");
    }
}

#[test]
fn the_parts_of_the_city_import_each_other_in_no_circle() {
    let city = Path::new(ROOT).join("src/city");
    let files = fs::read_dir(&city).unwrap().map(|entry| entry.unwrap().path());
    let parts = files.map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned());
    let imports =
        |part: &String| used_modules(&source(&city.join(part)).replace("crate::", "").replace("super::", "crate::"));
    let mut left: Vec<String> = parts.filter(|part| part != "mod").collect();
    assert!(imports(&"earthworks".into()).contains(&"cell".into()));
    while let Some(free) = left.iter().position(|part| imports(part).iter().all(|used| !left.contains(used))) {
        left.remove(free);
    }
    assert!(left.is_empty(), "{left:?}");
}

#[test]
fn the_library_alone_pulls_in_no_window_panel_command_line_or_opengl() {
    let tree = |flags: &[&str]| {
        let output = Command::new(env!("CARGO"))
            .current_dir(ROOT)
            .args(["tree", "--offline", "--edges", "normal", "--prefix", "none"])
            .args(flags)
            .output()
            .unwrap();
        String::from_utf8(output.stdout)
            .unwrap()
            .lines()
            .map(|line| line.split(' ').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let library = tree(&["--no-default-features"]);
    let program = tree(&[]);
    assert!(
        ["winit", "egui", "clap"]
            .iter()
            .all(|name| !library.contains(&name.to_string()) && program.contains(&name.to_string()))
    );
    assert!(library.contains(&"wgpu".into()) && !program.contains(&"glow".into()));
}
