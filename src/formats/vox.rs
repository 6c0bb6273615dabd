//! MagicaVoxel scenes: columns of voxels, split into placed models of at most 256 a side.

use std::{
    io::{self, Write},
    ops::Range,
};

use dot_vox::{Dict, DotVoxData, Frame, Model, SceneNode, ShapeModel, Size, Voxel};
use glam::IVec3;

use crate::recipe::Color;

const MODEL_SIDE: i32 = 256;

/// A run of voxels along the scene's z, which is up.
pub(crate) struct Column {
    pub span: Range<i32>,
    /// The palette entries of its top voxel, and of the rest.
    pub colors: [u8; 2],
}

/// `columns` are rows of `size[0]` along the scene's x, and the rows follow its y. The first lies at `corner`.
pub(crate) fn write(
    mut file: impl Write,
    corner: [i32; 2],
    size: [u32; 2],
    columns: &[Column],
    colors: &[Color],
) -> io::Result<()> {
    let filled = || columns.iter().filter(|column| !column.span.is_empty());
    let bottom = filled().map(|column| column.span.start).min().unwrap_or(0);
    let extent =
        IVec3::new(size[0] as i32, size[1] as i32, filled().map(|column| column.span.end - bottom).max().unwrap_or(1));
    let starts = |axis: usize| (0..extent[axis]).step_by(MODEL_SIDE as usize);
    let transform = |child: usize, layer_id: u32, attributes: Dict| SceneNode::Transform {
        attributes: Dict::default(),
        frames: vec![Frame { attributes }],
        child: child as u32,
        layer_id,
    };

    let (mut models, mut placed) = (Vec::new(), Vec::new());
    for first in starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| IVec3::new(x, y, z)))) {
        let side = (extent - first).min(IVec3::splat(MODEL_SIDE));
        let mut voxels = Vec::new();
        for (x, y) in (0..side.y).flat_map(|y| (0..side.x).map(move |x| (x, y))) {
            let Column { span, colors } = &columns[((first.y + y) * extent.x + first.x + x) as usize];
            let (start, end) = (span.start - bottom - first.z, span.end - bottom - first.z);
            voxels.extend((start.max(0)..end.min(side.z)).map(|z| Voxel {
                x: x as u8,
                y: y as u8,
                z: z as u8,
                i: colors[usize::from(z + 1 < end)],
            }));
        }
        // The format needs one model, even if it is empty.
        if !voxels.is_empty() || first == IVec3::ZERO && filled().next().is_none() {
            let centre = IVec3::new(corner[0], corner[1], bottom) + first + side / 2;
            placed.push(transform(
                placed.len() + 3,
                0,
                Dict::from_iter([("_t".into(), format!("{} {} {}", centre.x, centre.y, centre.z))]),
            ));
            placed.push(SceneNode::Shape {
                attributes: Dict::default(),
                models: vec![ShapeModel { model_id: models.len() as u32, attributes: Dict::default() }],
            });
            models.push(Model { size: Size { x: side.x as u32, y: side.y as u32, z: side.z as u32 }, voxels });
        }
    }
    let group = SceneNode::Group {
        attributes: Dict::default(),
        children: (0..models.len() as u32).map(|model| 2 + 2 * model).collect(),
    };
    let palette = (0..256)
        .map(|i| colors.get(i).map_or([128; 3], |color| color.0))
        .map(|[r, g, b]| dot_vox::Color { r, g, b, a: 255 })
        .collect();
    let scenes = [transform(1, u32::MAX, Dict::default()), group].into_iter().chain(placed).collect();
    let layers = vec![dot_vox::Layer { attributes: Dict::default() }];
    DotVoxData { version: 150, index_map: Vec::new(), models, palette, materials: Vec::new(), scenes, layers }
        .write_vox(&mut file)
}
