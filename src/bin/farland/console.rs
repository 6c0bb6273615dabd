//! The terminal: results to stdout, everything else to stderr, Ctrl-C, and exit codes.

use std::{
    io::{self, Write},
    process::ExitCode,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result};
use farland::{Error, Gpu};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Value, json};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Console {
    json: bool,
    pub adapter: Option<String>,
}

impl Console {
    pub fn new(json: bool, adapter: Option<String>) -> Self {
        // wgpu answers some calls on a lost device with a panic. `Gpu::guarded` reports those as errors.
        let default_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !panic.location().is_some_and(|location| location.file().contains("wgpu")) {
                default_hook(panic);
            }
        }));
        Self { json, adapter }
    }

    pub fn gpu(&self) -> Result<Gpu> {
        Ok(Gpu::open(&Gpu::instance(), self.adapter.as_deref(), None)?)
    }

    pub fn result(&self, text: &str, json: Value) -> Result<()> {
        to_stdout(|stdout| if self.json { writeln!(stdout, "{json:#}") } else { writeln!(stdout, "{text}") })
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    pub fn exit_code(&self, outcome: Result<()>) -> ExitCode {
        let Err(error) = outcome else { return ExitCode::SUCCESS };
        note(&format!("error: {error:#}"));
        ExitCode::from(if error.downcast_ref::<Error>().is_some_and(Error::is_input) { 2 } else { 1 })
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

pub fn describe(info: &wgpu::AdapterInfo) -> String {
    format!("{} ({}, {:?}, {} {})", info.name, info.backend, info.device_type, info.driver, info.driver_info)
}

pub fn adapter_json(info: &wgpu::AdapterInfo) -> Value {
    json!({
        "name": info.name,
        "backend": info.backend.to_string(),
        "type": format!("{:?}", info.device_type),
        "driver": format!("{} {}", info.driver, info.driver_info).trim(),
    })
}
