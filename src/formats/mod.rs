//! Bytes out: file formats. No GPU types.

pub(crate) mod exr;
pub(crate) mod glb;
pub(crate) mod png;
mod spool;
pub(crate) mod vox;

pub(crate) use spool::Spool;

/// A user's name as part of a file's. Letters and digits of any script stay.
/// Unreal would take `x2` or `v2` for a tile index, so those are parted.
pub(crate) fn file_safe(name: &str) -> String {
    let mut safe = String::new();
    for letter in name.chars().take(40) {
        if letter.is_ascii_digit() && safe.ends_with(['u', 'v', 'x', 'y', 'U', 'V', 'X', 'Y']) {
            safe.push('_');
        }
        safe.push(if letter.is_alphanumeric() { letter } else { '_' });
    }
    safe
}
