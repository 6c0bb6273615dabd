//! SRTM tiles: one degree a side, in big-endian metres from the north.

use std::{io::Read, path::Path};

use zip::{ZipArchive, result::ZipError};

use super::{
    builder::Builder,
    earth::metres_of_degrees,
    grid::Grid,
    sample::Sample,
    source::{DEFLATE_RATIO, Input, Layout, Source, damaged, read_lines},
};

pub(super) fn read(input: &mut dyn Input, source: &Source) -> Result<Builder, String> {
    read_lines(input, source, layout(source.length, middle_latitude(source.name))?, true)
}

pub(super) fn read_zipped(input: &mut dyn Input, source: &Source) -> Result<Builder, String> {
    let mut archive = ZipArchive::new(input).map_err(damaged)?;
    let is_tile = |name: &str| {
        // macOS packs a hidden twin of each file.
        name.to_ascii_lowercase().ends_with(".hgt") && !name.rsplit('/').next().unwrap_or(name).starts_with("._")
    };
    let names = archive.file_names().enumerate().filter_map(|(index, name)| Some((index, name.ok()?)));
    let tiles: Vec<_> =
        names.filter(|(_, name)| is_tile(name)).map(|(index, name)| (index, name.to_string())).collect();
    let [(index, name)] = &tiles[..] else {
        return Err(format!("it holds {} .hgt files, not one; unpack it and name the heightmap", tiles.len()));
    };
    let mut tile = archive.by_index(*index).map_err(|cause| match cause {
        ZipError::Io(_) | ZipError::InvalidArchive(_) => damaged(cause),
        _ => format!("it cannot be unpacked here ({cause}); unpack it and name the .hgt file"),
    })?;
    let layout = layout(tile.size(), middle_latitude(Path::new(name)).or_else(|| middle_latitude(source.name)))?;
    source.check_holds(layout.grid, tile.size(), DEFLATE_RATIO)?;
    let builder = read_lines(&mut tile, source, layout, true)?;
    // Its checksum is compared only on reading past the end.
    match tile.read(&mut [0]).map_err(damaged)? {
        0 => Ok(builder),
        _ => Err(damaged("it is longer than it declares")),
    }
}

fn layout(length: u64, latitude: Option<f64>) -> Result<Layout, String> {
    let side = (length / 2).isqrt();
    if side < 2 || side * side * 2 != length {
        return Err(damaged(format!("an SRTM tile is a square of 1201 or 3601 a side, which {length} bytes are not")));
    }
    let mut layout = Layout::new(Grid::new([side; 2])?, Sample::I16);
    layout.cell = Some(metres_of_degrees([1.0 / (side - 1) as f64; 2], latitude.unwrap_or(0.0)));
    if latitude.is_none() {
        layout.notes.push("assumed the equator, as its name gives no latitude; a name like N43E007.hgt does".into());
    }
    Ok(layout)
}

/// A name such as `N43E007` gives the south-west corner.
fn middle_latitude(name: &Path) -> Option<f64> {
    name.file_name()?.as_encoded_bytes().to_ascii_uppercase().windows(4).find_map(|letters| {
        let &[side @ (b'N' | b'S'), tens @ b'0'..=b'9', ones @ b'0'..=b'9', b'E' | b'W'] = letters else { return None };
        let degrees = f64::from((tens - b'0') * 10 + (ones - b'0'));
        Some(if side == b'N' { 0.5 + degrees } else { 0.5 - degrees }).filter(|middle| middle.abs() < 90.0)
    })
}
