//! The `farland` program. It uses the library's public API alone.

mod args;
mod bench;
mod console;
mod export;
mod pictures;
mod verify;
mod viewer;

use std::process::ExitCode;

use anyhow::Result;
use args::{Cli, Command, NewArgs, ViewArgs};
use clap::{CommandFactory, Parser};
use console::Console;
use farland::{Error, Gpu};
use serde_json::json;

fn main() -> ExitCode {
    keep_freed_memory();
    let cli = Cli::parse();
    let console = Console::new(cli.json, cli.adapter.clone());
    console.exit_code(run(cli, &console))
}

/// Drivers and exports free megabytes and take them again at once. By default glibc hands them back to the
/// system in between, and faulting them in again can be a quarter of a frame.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: no other thread has started.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 << 20);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
    }
}

fn run(cli: Cli, console: &Console) -> Result<()> {
    if cli.command.is_some() && cli.view != ViewArgs::default() {
        return Err(Error::Input("the command comes first, as in `farland render hills --seed 3`".into()).into());
    }
    match cli.command.unwrap_or(Command::View(cli.view)) {
        Command::View(args) => viewer::run(&args, console),
        Command::Render(args) => pictures::render(&args, console),
        Command::Map(args) => pictures::map(&args, console),
        Command::Bench(args) => bench::run(&args, console),
        Command::Verify => verify::run(console),
        Command::Export(args) => export::run(&args, console),
        Command::New(args) => new(&args, console),
        Command::Adapters => adapters(console),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "farland", &mut script);
            let script = String::from_utf8(script)?;
            console.result(script.trim_end(), json!({ "script": script }))
        }
    }
}

fn new(args: &NewArgs, console: &Console) -> Result<()> {
    let text = args.world.open()?.recipe().to_toml();
    let Some(path) = &args.output else { return console.result(text.trim_end(), json!({ "world_file": text })) };
    if !args.force && std::fs::read(path).is_ok_and(|old| !old.is_empty() && old != text.as_bytes()) {
        return Err(Error::Input(format!("{} exists; add --force to replace it", path.display())).into());
    }
    farland::write_whole(path, |file| std::io::Write::write_all(file, text.as_bytes()))?;
    console.result(&format!("wrote {}", path.display()), json!({ "output": path.to_string_lossy() }))
}

fn adapters(console: &Console) -> Result<()> {
    let adapters: Vec<_> = Gpu::adapters(&Gpu::instance())?.iter().map(wgpu::Adapter::get_info).collect();
    let lines: Vec<String> = adapters.iter().map(console::describe).collect();
    console.result(
        &lines.join("\n"),
        json!({ "adapters": adapters.iter().map(console::adapter_json).collect::<Vec<_>>() }),
    )
}
