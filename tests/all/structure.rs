//! The layers of the source tree, and what the library pulls in.

use std::{fs, path::Path, process::Command};

use crate::support::ROOT;

/// Each module uses only those before it.
const ORDER: &[&str] = &[
    "error", "shaders", "recipe", "space", "field", "city", "world", "query", "start", "stream", "formats", "gpu",
    "generate", "draw", "renderer", "offline",
];

fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(if path.exists() { path.into() } else { path.with_extension("rs") })
            .unwrap()
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect(),
    }
}

/// The first name of every path that starts with `crate::`, grouped imports included.
fn used_modules(source: &str) -> Vec<String> {
    let mut names = Vec::new();
    for rest in source.split("crate::").skip(1) {
        let (mut depth, mut starts) = (0, vec![0]);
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
    assert_eq!(fs::read_dir(&src).unwrap().count(), ORDER.len() + ["lib.rs", "bin"].len());
    for (rank, module) in ORDER.iter().enumerate() {
        let source = source(&src.join(module));
        for used in used_modules(&source) {
            assert!(ORDER[..=rank].contains(&used.as_str()), "{module} uses {used}");
        }
        let is_plain = ORDER[rank..].contains(&"formats");
        assert!(!is_plain || !source.contains("wgpu"), "{module} is plain logic, and uses wgpu");
        assert!(
            !["generate", "draw", "renderer"].contains(module)
                || !source.contains(".submit(") && !source.contains(".poll("),
            "{module} submits or waits"
        );
    }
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
    let (library, program) = (tree(&["--no-default-features"]), tree(&[]));
    assert!(
        ["winit", "egui", "clap"]
            .iter()
            .all(|name| !library.contains(&name.to_string()) && program.contains(&name.to_string()))
    );
    assert!(library.contains(&"wgpu".into()) && !program.contains(&"glow".into()));
}
