//! The `farland` program. It uses the library's public API alone.

mod adapter;
mod args;
mod bench;
mod console;
mod export;
mod output;
mod pictures;
mod verify;
mod viewer;
mod world_files;

use std::process::ExitCode;

use anyhow::Result;
use args::{Cli, Command, RenderArgs, ViewArgs};
use clap::{CommandFactory, Parser};
use console::Console;
use farland::Error;
use serde_json::json;

fn main() -> ExitCode {
    keep_freed_memory();
    let cli = Cli::parse();
    let console = Console::new(cli.json, adapter::Adapter::new(cli.adapter.clone()));
    console.exit_code(run(cli, &console))
}

/// Drivers and exports free megabytes and take them again at once. By default glibc hands them back to the
/// system in between, and faulting them in again can be a quarter of a frame. Whoever tunes glibc has the last word.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if std::env::var_os("GLIBC_TUNABLES").is_none() {
        // SAFETY: no other thread has started.
        unsafe {
            libc::mallopt(libc::M_TRIM_THRESHOLD, 128 << 20);
            libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        }
    }
}

fn run(cli: Cli, console: &Console) -> Result<()> {
    if cli.command.is_some() && cli.view != ViewArgs::default() {
        return Err(Error::Input("the command comes first, as in `farland render hills --seed 3`".into()).into());
    }
    let Some(command) = cli.command else { return view_or_render(cli.view, console) };
    match command {
        Command::View(args) => viewer::run(&args, console),
        Command::Render(args) => pictures::render(&args, console),
        Command::Map(args) => pictures::map(&args, console),
        Command::Bench(args) => bench::run(&args, console),
        Command::Verify => verify::run(console),
        Command::Export(args) => export::run(&args, console),
        Command::New(args) => world_files::new(&args, console),
        Command::Import(args) => world_files::import(&args, console),
        Command::Adapters => adapter::list(console),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "farland", &mut script);
            let script = String::from_utf8(script)?;
            console.result(script.trim_end(), json!({ "script": script }))
        }
    }
}

/// With no command, the world is shown in whatever way it can be.
fn view_or_render(mut args: ViewArgs, console: &Console) -> Result<()> {
    args.world.world.get_or_insert_with(|| "wilds".into());
    match viewer::run(&args, console) {
        Err(error) if error.is::<viewer::NoDisplay>() => {
            console::note("there is no display to open a window on, so this draws one picture of the world");
            let output = std::path::absolute(viewer::screenshot_path())?;
            let world = args.world.clone();
            let picture = args.picture.clone();
            pictures::render(&RenderArgs { world, output, frames: None, speed: 0.0, picture }, console)
        }
        outcome => outcome,
    }
}
