//! Links the WGSL files and generates their Rust structs, constants and bind groups.

use std::{collections::HashMap, env, error::Error, fs, path::PathBuf};

use wesl::{CompileOptions, Compiler, ManglerKind};
use wgsl_parse::{SyntaxNode, syntax::TranslationUnit};
use wgsl_to_wgpu::{MatrixVectorTypes, Module, ModulePath, TypePath, WriteOptions};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo:rerun-if-changed=shaders");
    let options = WriteOptions {
        derive_bytemuck_vertex: true,
        derive_bytemuck_host_shareable: true,
        matrix_vector_types: MatrixVectorTypes::Glam,
        validate: Some(Default::default()),
        ..Default::default()
    };
    // A shared item goes in the Rust module of its own file, so that all shaders use one definition.
    let mut homes = HashMap::new();
    for name in shader_names("shared")? {
        let source: TranslationUnit = fs::read_to_string(format!("shaders/shared/{name}.wgsl"))?
            .parse()
            .unwrap_or_else(|e| panic!("{name}: {e}"));
        let items = source.global_declarations.iter().filter_map(|item| item.ident());
        homes.extend(items.map(|item| (item.name().to_string(), vec!["shared".to_owned(), name.clone()])));
    }
    let home_of = |item: &str| TypePath {
        parent: ModulePath { components: homes.get(item).cloned().unwrap_or_default() },
        name: item.into(),
    };

    // The files are plain WGSL but for their imports, so nothing in them is marked public.
    let linker = Compiler::new(CompileOptions { mangler: ManglerKind::None, visibility: false, ..Default::default() });
    let mut bindings = Module::default();
    let mut sources = String::new();
    // The last shader must have a vertex and a fragment entry: the helpers that all share are those which it needs.
    for folder in ["generate", "draw"] {
        for name in shader_names(folder)? {
            let wgsl = linker
                .compile_module("shaders", &format!("package::{folder}::{name}").parse()?)
                .unwrap_or_else(|e| panic!("{e}"))
                .to_string();
            let path = ModulePath { components: vec![folder.into(), name.clone()] };
            if let Err(error) = bindings.add_shader_module(&wgsl, None, options, path, home_of) {
                error.emit_to_stderr(&wgsl);
                return Err(format!("shaders/{folder}/{name}.wgsl is not valid").into());
            }
            sources += &format!("(\"{folder}/{name}\", {folder}::{name}::SOURCE),");
        }
    }
    let rust =
        format!("{}\npub const SOURCES: &[(&str, &str)] = &[{sources}];", bindings.to_generated_bindings(options));
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("shaders.rs"), rust)?)
}

fn shader_names(folder: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for file in fs::read_dir(format!("shaders/{folder}"))? {
        names.extend(file?.file_name().to_string_lossy().strip_suffix(".wgsl").map(String::from));
    }
    names.sort();
    Ok(names)
}
