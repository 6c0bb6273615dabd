//! The library's error type.

use std::{io, path::PathBuf};

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is unknown, of the wrong type or out of range.
    #[error("{place}{key}: {problem}")]
    Setting {
        /// Where it was written, as in `world.toml:3: `, or nothing.
        place: String,
        /// Its dotted key.
        key: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A world file or an argument cannot be used.
    #[error("{0}")]
    Input(String),
    /// There is no usable GPU, or it failed.
    #[error("{0}")]
    Gpu(String),
    /// A file could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The caller's progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// Whether the caller's input is at fault, and not the machine.
    pub fn is_input(&self) -> bool {
        matches!(self, Self::Setting { .. } | Self::Input(_))
    }

    pub(crate) fn setting(key: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Setting { place: String::new(), key: key.into(), problem: problem.into() }
    }

    /// Metal can end a command buffer early and report nothing.
    pub(crate) fn dropped_work() -> Self {
        Self::Gpu("the GPU dropped work without an error".into())
    }

    /// An error of ours that had to pass through a writer, wrapped by `io::Error::other`, comes out as it was.
    pub(crate) fn writing(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| cause.downcast().unwrap_or_else(|cause| Self::Write { path: path.into(), cause })
    }
}

/// The result of a call that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Refuses a number outside `low..=high`, and NaN.
pub(crate) fn check_range(name: &str, value: f64, low: f64, high: f64) -> Result<()> {
    if (low..=high).contains(&value) {
        return Ok(());
    }
    Err(Error::setting(
        name,
        format!("{value:?} is out of range; it must be from {low} to {high}").replacen(".0 ", " ", 1),
    ))
}
