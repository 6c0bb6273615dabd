//! The terminal: results to stdout, everything else to stderr, Ctrl-C, and exit codes.

use std::{
    io::{self, Write},
    process::ExitCode,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result};
use farland::{Error, Remedy};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;

use crate::adapter::Adapter;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Console {
    json: bool,
    pub adapter: Adapter,
}

impl Console {
    pub fn new(json: bool, adapter: Adapter) -> Self {
        // wgpu answers some calls on a lost device with a panic. `Gpu::guarded` reports those as errors.
        let default_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !panic.location().is_some_and(|location| location.file().contains("wgpu")) {
                default_hook(panic);
            }
        }));
        Self { json, adapter }
    }

    pub fn result(&self, text: &str, json: Value) -> Result<()> {
        to_stdout(|stdout| if self.json { writeln!(stdout, "{json:#}") } else { writeln!(stdout, "{text}") })
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    pub fn exit_code(&self, outcome: Result<()>) -> ExitCode {
        let Err(error) = outcome else { return ExitCode::SUCCESS };
        note(&format!("error: {}", explain(&error)));
        ExitCode::from(if error.downcast_ref::<Error>().is_some_and(Error::is_input) { 2 } else { 1 })
    }
}

/// An error, with any remedies as the flags to type.
fn explain(error: &anyhow::Error) -> String {
    match error.downcast_ref() {
        Some(Error::Refused { problem, remedies }) => Remedy::advise(problem, remedies, as_flags),
        _ => format!("{error:#}"),
    }
}

fn as_flags(remedy: &Remedy) -> String {
    match remedy {
        Remedy::LongerStep => "use a longer --step".into(),
        Remedy::ShorterStep => "use a shorter --step".into(),
        Remedy::SmallerSize => "use a smaller --size".into(),
        Remedy::SmallerTiles => "split it with --tile".into(),
        Remedy::TilesOf(side) => format!("use --tile {side}"),
        Remedy::Thin(thin) => format!("add --thin {thin} to keep one in {}", u64::from(*thin).pow(2)),
        Remedy::FitRange => "use --range fit".into(),
        Remedy::ChooseRange => "use --range LOW,HIGH".into(),
        Remedy::OtherFormat(format) => format!("use --format {format}"),
        Remedy::Set(setting) => format!("add --set {setting}"),
        Remedy::Force => "add --force to replace what is there".into(),
        other => other.to_string(),
    }
}

/// A reader that has had enough, such as `head`, is no error.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to standard output"),
    }
}

pub fn note(text: &str) {
    // With stderr closed there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{text}");
}

/// From here on Ctrl-C asks the work to stop and tidy up. A second one ends the process at once.
pub fn catch_interrupts() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
    })?)
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// A bar on stderr, if that is a terminal.
pub fn progress_bar(steps: u64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg} [{bar:40}] {percent}%, {eta} left")?.progress_chars("=> ");
    Ok(ProgressBar::new(steps).with_style(style).with_finish(ProgressFinish::AndClear))
}

/// One JSON object with the fields of both.
pub fn merged(mut first: Value, second: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (first.as_object_mut(), second) {
        fields.extend(more);
    }
    first
}
