//! What `-o` names. A file gets only the kind of bytes that its name says, and `-` is standard output.

use std::{
    fs,
    io::{self, IsTerminal, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use farland::{Error, Image};
use serde_json::Value;

use crate::console::{self, Console};

const STDOUT: [&str; 4] = ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];
/// These lead to files that the shell has opened, perhaps to append to them.
const DESCRIPTORS: [&str; 3] = ["/dev/stderr", "/dev/fd", "/proc/self/fd"];
/// A folder with one of these extensions would pass for a file.
const FILE_EXTENSIONS: [&str; 17] = [
    "glb", "gltf", "obj", "fbx", "vox", "png", "jpg", "tif", "tiff", "npy", "raw", "r16", "exr", "csv", "json", "toml",
    "zip",
];
const PNG_SIGNATURE: &[u8] = b"\x89PNG";

pub enum Output {
    Stdout,
    /// A pipe, a device or an open descriptor, which is written to and never replaced.
    Stream(PathBuf),
    File(PathBuf),
}

fn refuse<T>(problem: String) -> Result<T> {
    Err(Error::Input(problem).into())
}

fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_string_lossy().to_lowercase())
}

impl Output {
    fn named(path: &Path) -> Self {
        if STDOUT.iter().any(|name| path == Path::new(name)) {
            Self::Stdout
        } else if DESCRIPTORS.iter().any(|folder| path.starts_with(folder))
            || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
        {
            Self::Stream(path.into())
        } else {
            Self::File(path.into())
        }
    }

    /// Refuses a file whose name, or that of the file it links to, says something other than `wanted`.
    fn of_kind(path: &Path, kind: &str, wanted: &str) -> Result<Self> {
        let output = Self::named(path);
        if let Self::File(path) = &output {
            let mut names = [path.clone()].into_iter().chain(fs::canonicalize(path));
            if let Some(name) = names.find(|name| extension(name).is_some_and(|found| found != wanted)) {
                let advice = path.with_extension(wanted);
                return refuse(format!(
                    "this writes {kind}, which {} is not; name it {}",
                    name.display(),
                    advice.display()
                ));
            }
        }
        Ok(output)
    }

    pub fn for_world_file(path: &Path) -> Result<Self> {
        Self::of_kind(path, "a world file", "toml")
    }

    /// `world` is the file that the picture is of, if it is of one.
    pub fn for_picture(path: &Path, world: Option<PathBuf>, console: &Console) -> Result<Self> {
        let output = Self::of_kind(path, "a PNG file", "png")?;
        match &output {
            Self::Stdout if console.is_json() => refuse("the picture and --json cannot share standard output".into()),
            Self::Stdout if io::stdout().is_terminal() => {
                refuse("standard output is a terminal; pipe the picture somewhere, or name a file".into())
            }
            Self::File(path) => {
                let mut start = Vec::new();
                let _ = fs::File::open(path).and_then(|file| file.take(4).read_to_end(&mut start));
                let is_world = world.is_some_and(|world| same_file::is_same_file(world, path).unwrap_or(false));
                // With no extension to go by, what the file holds says what it is.
                if is_world || path.extension().is_none() && !PNG_SIGNATURE.starts_with(&start) {
                    return refuse(format!(
                        "{} is not a PNG file, and would be lost; use another name",
                        path.display()
                    ));
                }
                Ok(output)
            }
            _ => Ok(output),
        }
    }

    /// Refuses a name that says anything but a folder.
    pub fn check_folder(path: &Path) -> Result<()> {
        let says_file =
            !path.is_dir() && extension(path).is_some_and(|found| FILE_EXTENSIONS.contains(&found.as_str()));
        if says_file || !matches!(Self::named(path), Self::File(_)) {
            return refuse(format!("an export is a folder of files, which {} is not; name a folder", path.display()));
        }
        Ok(())
    }

    /// Where a frame of a fly-through goes. A stream takes them one after another.
    pub fn numbered(&self, frame: u32) -> Result<Self> {
        match self {
            Self::Stdout => Ok(Self::Stdout),
            Self::Stream(path) => Ok(Self::Stream(path.clone())),
            Self::File(path) => {
                let mut name = path.file_stem().unwrap_or_default().to_owned();
                name.push(format!("_{frame:04}.png"));
                Self::of_kind(&path.with_file_name(name), "a PNG file", "png")
            }
        }
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Stdout => Path::new(STDOUT[0]),
            Self::Stream(path) | Self::File(path) => path,
        }
    }

    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self {
            Self::Stdout => console::to_stdout(write),
            Self::Stream(path) => fs::File::options()
                .append(true)
                .open(path)
                .and_then(|mut stream| write(&mut stream))
                .with_context(|| format!("cannot write {}", path.display())),
            Self::File(path) => Ok(farland::write_whole(path, |file| write(file))?),
        }
    }

    pub fn write_picture(&self, image: &Image) -> Result<()> {
        self.write(|output| image.write_png(output))
    }

    /// Prints the command's result, unless standard output holds the file itself.
    pub fn report(&self, console: &Console, text: &str, json: Value) -> Result<()> {
        if matches!(self, Self::Stdout) { Ok(()) } else { console.result(text, json) }
    }
}
