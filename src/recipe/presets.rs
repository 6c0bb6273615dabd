//! The presets of each format version.

macro_rules! presets {
    ($folder:literal: $($name:literal),+) => { &[$(($name, include_str!(concat!($folder, $name, ".toml")))),+] };
}

/// The name and text of each preset. The first is the default.
pub const PRESETS: &[(&str, &str)] = presets!("presets/":
    "hills", "mountains", "island", "city", "hill-city", "plain", "unity-blocks", "unity-terrain", "grid-city",
    "wilds", "wild-island", "canyons");

/// What a version 1 file's `preset` means. These never change.
const VERSION_1: &[(&str, &str)] = presets!("presets/version_1/":
    "hills", "mountains", "island", "city", "hill-city", "plain", "unity-blocks", "unity-terrain", "grid-city");

pub(super) fn of_version(version: u32) -> &'static [(&'static str, &'static str)] {
    if version == 1 { VERSION_1 } else { PRESETS }
}

/// A preset's own name and its text.
pub(super) fn find(name: &str, version: u32) -> Option<(&'static str, &'static str)> {
    of_version(version).iter().copied().find(|(preset, _)| preset.eq_ignore_ascii_case(name.trim()))
}
