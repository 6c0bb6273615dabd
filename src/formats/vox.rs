//! MagicaVoxel scenes: columns of voxels, split into placed models of at most 256 a side.
//!
//! A column's voxels are made as they are written, since a library would hold them all twice over.

use std::{
    cmp::Ordering,
    io::{self, Seek, SeekFrom, Write},
    ops::Range,
};

use glam::IVec3;

use crate::recipe::Color;

const MODEL_SIDE: i32 = 256;
/// The magic word, the version, and the header of the `MAIN` chunk, which ends in the length of all the rest.
const HEADER_BYTES: u64 = 20;
/// An unused id, and the count of an empty dictionary.
const NO_ID: i32 = -1;
const NO_ATTRIBUTES: i32 = 0;

/// A run of voxels along the scene's z, which is up.
pub(crate) struct Column {
    pub span: Range<i32>,
    /// Where its ground ends, and its water starts.
    pub ground: i32,
    /// The palette entries of its ground's top voxel, of the rest of that, and of its water.
    pub colors: [u8; 3],
}

/// `columns` are rows of `size[0]` along the scene's x, and the rows follow its y. The first lies at `corner`.
pub(crate) fn write(
    file: &mut (impl Write + Seek),
    corner: [i32; 2],
    size: [u32; 2],
    columns: &[Column],
    colors: &[Color],
) -> io::Result<()> {
    let filled = || columns.iter().filter(|column| !column.span.is_empty());
    let bottom = filled().map(|column| column.span.start).min().unwrap_or(0);
    let height = filled().map(|column| column.span.end - bottom).max().unwrap_or(1);
    let extent = IVec3::new(size[0] as i32, size[1] as i32, height);
    let starts = |axis: usize| (0..extent[axis]).step_by(MODEL_SIDE as usize);

    file.write_all(b"VOX ")?;
    file.write_all(&words(&[150]))?;
    chunk(file, b"MAIN", &[])?;
    let mut centres = Vec::new();
    for first in starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| IVec3::new(x, y, z)))) {
        let side = (extent - first).min(IVec3::splat(MODEL_SIDE));
        let places = || (0..side.y).flat_map(|y| (0..side.x).map(move |x| (x, y)));
        let column = |x: i32, y: i32| &columns[((first.y + y) * extent.x + first.x + x) as usize];
        let floor = bottom + first.z;
        let inside = |column: &Column| (column.span.start - floor).max(0)..(column.span.end - floor).min(side.z);
        let count: usize = places().map(|(x, y)| inside(column(x, y)).len()).sum();
        // The format needs one model, even if it is empty.
        if count == 0 && (first != IVec3::ZERO || filled().next().is_some()) {
            continue;
        }
        chunk(file, b"SIZE", &words(&side.to_array()))?;
        file.write_all(b"XYZI")?;
        file.write_all(&words(&[4 + 4 * count as i32, 0, count as i32]))?;
        for (x, y) in places() {
            let column = column(x, y);
            for z in inside(column) {
                let color = match (floor + z + 1).cmp(&column.ground) {
                    Ordering::Equal => column.colors[0],
                    Ordering::Less => column.colors[1],
                    Ordering::Greater => column.colors[2],
                };
                // Colour 0 is air, so entry i is colour i + 1.
                file.write_all(&[x as u8, y as u8, z as u8, color + 1])?;
            }
        }
        centres.push(IVec3::new(corner[0], corner[1], bottom) + first + side / 2);
    }
    write_scene(file, &centres)?;
    let palette = (0..256).map(|i| colors.get(i).map_or([128; 3], |color| color.0));
    chunk(file, b"RGBA", &palette.flat_map(|[r, g, b]| [r, g, b, 255]).collect::<Vec<u8>>())?;
    chunk(file, b"LAYR", &words(&[0, NO_ATTRIBUTES, NO_ID]))?;

    let children = file.stream_position()? - HEADER_BYTES;
    file.seek(SeekFrom::Start(HEADER_BYTES - 4))?;
    file.write_all(&words(&[children as i32]))
}

/// A root, a group, and under that a transform and a shape for each model.
fn write_scene(file: &mut impl Write, centres: &[IVec3]) -> io::Result<()> {
    let transform = |id: i32, layer: i32| words(&[id, NO_ATTRIBUTES, id + 1, NO_ID, layer, 1]);
    let text = |text: &str| [words(&[text.len() as i32]), text.into()].concat();
    let ids: Vec<i32> = (0..centres.len() as i32).map(|model| 2 + 2 * model).collect();
    chunk(file, b"nTRN", &[transform(0, NO_ID), words(&[NO_ATTRIBUTES])].concat())?;
    chunk(file, b"nGRP", &[words(&[1, NO_ATTRIBUTES, ids.len() as i32]), words(&ids)].concat())?;
    for (model, (id, centre)) in ids.into_iter().zip(centres).enumerate() {
        let place = text(&format!("{} {} {}", centre.x, centre.y, centre.z));
        chunk(file, b"nTRN", &[transform(id, 0), words(&[1]), text("_t"), place].concat())?;
        chunk(file, b"nSHP", &words(&[id + 1, NO_ATTRIBUTES, 1, model as i32, NO_ATTRIBUTES]))?;
    }
    Ok(())
}

fn words(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn chunk(file: &mut impl Write, id: &[u8; 4], content: &[u8]) -> io::Result<()> {
    file.write_all(id)?;
    file.write_all(&words(&[content.len() as i32, 0]))?;
    file.write_all(content)
}
