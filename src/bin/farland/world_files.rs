//! `farland new` and `farland import`, which write world files.

use std::path::Path;

use anyhow::Result;
use farland::{
    Error, Recipe, World,
    recipe::{Import, Imported},
};
use serde_json::{Value, json};

use crate::{
    args::{ImportArgs, NewArgs, WorldArgs},
    console::{self, Console},
    output::Output,
};

/// The folder that a world file's paths count from. With no file it is the current one.
pub fn folder_of(file: Option<&Path>) -> &Path {
    file.and_then(Path::parent).filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The recipe that some arguments give, with its paths counting from `folder`.
fn recipe_in(world: &WorldArgs, folder: &Path) -> Result<Recipe> {
    let mut recipe = world.recipe()?;
    recipe.rebase_files(folder_of(world.file().as_deref()), folder);
    Ok(recipe)
}

pub fn new(args: &NewArgs, console: &Console) -> Result<()> {
    let recipe = recipe_in(&args.world, folder_of(args.output.as_deref()))?;
    World::check(&recipe)?;
    let output = args.output.as_deref().map_or(Ok(Output::Stdout), Output::for_world_file)?;
    write(&recipe, &recipe.to_toml(), &output, args.force, console, json!({}))
}

pub fn import(args: &ImportArgs, console: &Console) -> Result<()> {
    if Import::accepts(&args.output) {
        let problem =
            format!("{} is the name of a heightmap; give -o a world file, such as world.toml", args.output.display());
        return Err(Error::Input(problem).into());
    }
    let output = Output::for_world_file(&args.output)?;
    let folder = folder_of(Some(&args.output));
    let mut import = Import::new(&args.file);
    import.step = args.step;
    import.heights = args.heights;
    import.sea = args.sea;
    import.detail = args.detail;
    import.rows = args.rows;
    import.raw_size = args.raw_size;
    import.big_endian = args.big_endian;
    let base = args
        .onto
        .as_ref()
        .or(args.like.as_ref())
        .map(|name| WorldArgs { world: Some(name.clone()), ..WorldArgs::default() });
    let (mut recipe, imported) = match &base {
        None => import.new_world(folder)?,
        Some(base) => {
            let mut recipe = recipe_in(base, folder)?;
            let imported = match args.onto {
                Some(_) => import.add_stamp(&mut recipe, folder, args.at.unwrap_or_default(), args.radius)?,
                None => import.replace_ground(&mut recipe, folder)?,
            };
            (recipe, imported)
        }
    };
    if args.drainage {
        recipe.drainage.enabled = true;
        recipe
            .stamps
            .last_mut()
            .filter(|_| args.onto.is_some())
            .into_iter()
            .for_each(|stamp| stamp.before_drainage = true);
    }
    World::check(&recipe)?;
    let text = match base.as_ref().map(|base| (base.file(), base.name())) {
        None => Import::template(),
        Some((Some(path), _)) => std::fs::read_to_string(&path).map_err(|cause| Error::Read { path, cause })?,
        Some((None, preset)) => format!("preset = {}\n", toml_edit::Value::from(&*preset.to_string_lossy())),
    };
    imported.to_string().lines().for_each(console::note);
    let Imported { size, step, range, notes, .. } = imported;
    let report =
        json!({ "size": size, "step": step, "height_min_m": range[0], "height_max_m": range[1], "notes": notes });
    // A stamp is added to its own world's file with no more ado.
    let is_own_file =
        args.onto.as_ref().is_some_and(|onto| same_file::is_same_file(onto, &args.output).unwrap_or(false));
    write(&recipe, &recipe.update_toml(&text)?, &output, args.force || is_own_file, console, report)
}

fn write(recipe: &Recipe, text: &str, output: &Output, force: bool, console: &Console, report: Value) -> Result<()> {
    match output {
        Output::Stdout => {
            if let Some(name) = recipe.strokes.file_name() {
                console::note(&format!("the world needs its brush strokes, {name}, beside it; -o writes both"));
            }
            return console.result(text.trim_end(), console::merged(json!({ "world_file": text }), report));
        }
        Output::File(path) if !force && holds_something_else(path, text) => {
            return Err(Error::Input(format!("{} exists; add --force to replace it", path.display())).into());
        }
        Output::File(path) => recipe.save(path, text)?,
        _ => output.write(|file| file.write_all(text.as_bytes()))?,
    }
    let path = output.path();
    let report = console::merged(json!({ "output": path.to_string_lossy() }), report);
    console.result(&format!("wrote {}", path.display()), report)
}

fn holds_something_else(path: &Path, text: &str) -> bool {
    path.metadata().is_ok_and(|old| old.is_file() && old.len() > 0)
        && !std::fs::read(path).is_ok_and(|old| old == text.as_bytes())
}
