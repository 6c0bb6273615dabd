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
    /// A world file is of a format version that this release does not know.
    #[error("{place}format version {found} is newer than this farland, which reads up to {newest}; upgrade farland")]
    NewerVersion {
        /// Where the version was written.
        place: String,
        /// The file's version.
        found: u32,
        /// The newest that this release reads.
        newest: u32,
    },
    /// An export cannot be made as it was asked for.
    #[error("{}", Remedy::advise(problem, remedies, Remedy::to_string))]
    Refused {
        /// What is in the way.
        problem: String,
        /// Changes that would each get round it, the likeliest first.
        remedies: Vec<Remedy>,
    },
    /// No GPU and no software driver is installed. The CPU still serves queries, maps and exports.
    #[error(
        "no GPU adapter was found; install a Vulkan, Metal or DirectX 12 driver \
         (on Debian and Ubuntu: mesa-vulkan-drivers and libvulkan1)"
    )]
    NoAdapter,
    /// The GPU has run out of memory. Open it again, and ask for less.
    #[error("the GPU is out of memory")]
    OutOfMemory,
    /// The device is gone, for the reason that the driver gives. Open the GPU again.
    #[error("the GPU device was lost ({0})")]
    DeviceLost(String),
    /// The GPU failed in some other way.
    #[error("{0}")]
    Gpu(String),
    /// A file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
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

/// A change to an [`Export`](crate::Export) or its world that would get round a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Remedy {
    /// Raise `region.step`.
    #[error("use a longer step")]
    LongerStep,
    /// Lower `region.step`.
    #[error("use a shorter step")]
    ShorterStep,
    /// Lower `region.size`.
    #[error("use a smaller size")]
    SmallerSize,
    /// Set `tile`, or lower it.
    #[error("split it into tiles, or smaller ones")]
    SmallerTiles,
    /// Set `tile` to this.
    #[error("use tiles of {0}")]
    TilesOf(u32),
    /// Set `thin` to this.
    #[error("thin them by {0}")]
    Thin(u32),
    /// Set `range` to fit the region.
    #[error("fit the range to the region")]
    FitRange,
    /// Set `range` to two heights.
    #[error("choose the range")]
    ChooseRange,
    /// Use the format of this name.
    #[error("export it as {0}")]
    OtherFormat(&'static str),
    /// Change the world by this `key=value`.
    #[error("set {0}")]
    Set(&'static str),
    /// Write somewhere else.
    #[error("use another folder")]
    OtherFolder,
    /// Try again once the other export has ended.
    #[error("wait until it has ended")]
    Wait,
    /// Set `force`.
    #[error("choose to replace what is there")]
    Force,
}

impl Remedy {
    /// A refusal as one sentence, with each remedy in the caller's own words.
    pub fn advise(problem: &str, remedies: &[Self], words: impl Fn(&Self) -> String) -> String {
        if remedies.is_empty() {
            return problem.into();
        }
        format!("{problem}; {}", remedies.iter().map(words).collect::<Vec<_>>().join(", or "))
    }
}

impl Error {
    /// Whether the caller's input is at fault, and not the machine.
    pub fn is_input(&self) -> bool {
        matches!(
            self,
            Self::Setting { .. }
                | Self::Input(_)
                | Self::NewerVersion { .. }
                | Self::Refused { .. }
                | Self::Read { .. }
        )
    }

    pub(crate) fn setting(key: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Setting { place: String::new(), key: key.into(), problem: problem.into() }
    }

    pub(crate) fn refused(problem: impl Into<String>, remedies: &[Remedy]) -> Self {
        Self::Refused { problem: problem.into(), remedies: remedies.into() }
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
