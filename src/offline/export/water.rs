//! The water of an export: its surface as heights or as a mesh, and the rivers' centre lines.

use std::io::{self, Write};

use glam::{DVec2, Vec3};
use serde_json::json;

use super::{CheckedExport, ExportTile, band::Band};
use crate::{
    drainage::RiverPoint,
    formats::glb::{Material, Piece, Vertex},
    recipe::{Blocks, Style},
};

impl Band {
    pub fn is_wet(&self, at: usize) -> bool {
        self.waters[at] > self.heights[at]
    }

    /// The water's level at a sample. Beside water it is that water's, under the bank, so that a surface through the
    /// samples reaches the shore.
    pub fn water_sheet(&self, at: usize) -> Option<f32> {
        if self.is_wet(at) {
            return Some(self.waters[at]);
        }
        let stride = self.stride();
        let around = [at - stride, at, at + stride].into_iter().flat_map(|row| row - 1..=row + 1);
        let beside = around.filter(|&other| self.is_wet(other)).map(|other| self.waters[other]).reduce(f32::max);
        beside.map(|level| level.min(self.heights[at]))
    }
}

/// Adds a face from its corners, anticlockwise from the front.
fn add_quad(piece: &mut Piece, corners: [Vec3; 4], normal: Vec3) {
    let first = piece.vertices.len() as u32;
    piece.vertices.extend(corners.map(|position| Vertex { position, normal }));
    piece.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
}

impl CheckedExport<'_> {
    pub(super) fn water_material(&self) -> Material {
        Material { name: "water".into(), color: self.world.recipe().water.color, roughness: 0.1 }
    }

    /// A quad over each cell of a band that has a wet corner. Level ones that follow each other are one.
    pub(super) fn smooth_water(&self, band: &Band) -> Piece {
        let mut piece = Piece::default();
        let spacing = self.spacing() as f32;
        let stride = band.stride();
        for row in band.first_row as i32..(band.first_row + band.rows()) as i32 - 1 {
            let levels = |column: i32| {
                let at = band.index(column, row);
                let corners = [at, at + stride, at + stride + 1, at + 1];
                let level = |at: usize| band.water_sheet(at).expect("a corner is wet");
                corners.iter().any(|&at| band.is_wet(at)).then(|| corners.map(level))
            };
            let cells: Vec<Option<[f32; 4]>> = (0..stride as i32 - 3).map(levels).collect();
            let mut west = 0;
            for run in cells.chunk_by(|a, b| a == b && a.is_none_or(|levels| levels == [levels[0]; 4])) {
                let east = west + run.len() as i32;
                if let Some(levels) = run[0] {
                    let places = [(west, row), (west, row + 1), (east, row + 1), (east, row)];
                    let corner = |index: usize| {
                        Vec3::new(places[index].0 as f32 * spacing, levels[index], places[index].1 as f32 * spacing)
                    };
                    add_quad(&mut piece, std::array::from_fn(corner), Vec3::Y);
                }
                west = east;
            }
        }
        piece.welded()
    }

    /// The top of each column of water in a band, and the sides of it that stand over lower water or ground.
    pub(super) fn block_water(&self, band: &Band) -> Piece {
        let mut piece = Piece::default();
        let spacing = self.spacing() as f32;
        let ground = |at: usize| Blocks::whole_metres(band.heights[at].into()) as f32;
        let water = |at: usize| {
            let top = self.world.drawn_level(band.waters[at].into(), Style::Blocks) as f32;
            (top > ground(at)).then_some(top)
        };
        for row in band.first_row as i32..(band.first_row + band.rows()) as i32 {
            let tops: Vec<Option<f32>> =
                (0..band.stride() as i32 - 2).map(|column| water(band.index(column, row))).collect();
            let corner = |column: i32, [x, z]: [i32; 2], y: f32| {
                Vec3::new((column * 2 + x) as f32 * spacing / 2.0, y, (row * 2 + z) as f32 * spacing / 2.0)
            };
            let mut west = 0;
            for run in tops.chunk_by(|a, b| a == b) {
                let east = west + run.len() as i32 - 1;
                if let Some(top) = run[0] {
                    let corners = [(west, [-1, -1]), (west, [-1, 1]), (east, [1, 1]), (east, [1, -1])];
                    add_quad(&mut piece, corners.map(|(column, toward)| corner(column, toward, top)), Vec3::Y);
                    for (column, [x, z]) in
                        (west..=east).flat_map(|column| [[1, 0], [0, 1], [-1, 0], [0, -1]].map(|side| (column, side)))
                    {
                        let faced = band.index(column + x, row + z);
                        let foot = water(faced).unwrap_or(ground(faced));
                        if foot < top {
                            let [left, right] = [[x - z, z + x], [x + z, z - x]];
                            let corners = [(left, top), (left, foot), (right, foot), (right, top)];
                            let normal = Vec3::new(x as f32, 0.0, z as f32);
                            add_quad(&mut piece, corners.map(|(toward, y)| corner(column, toward, y)), normal);
                        }
                    }
                }
                west = east + 1;
            }
        }
        piece.welded()
    }

    /// `rivers.json`, a river to a line.
    pub(super) fn write_rivers(&self, tile: &ExportTile, file: &mut impl Write) -> io::Result<()> {
        // A tile has the pieces that start from its first sample up to the next tile's.
        let cells = [0, 1]
            .map(|axis| tile.region.size[axis] - if self.is_last(tile, axis) { 1 } else { self.export.overlap() });
        let first = DVec2::from(tile.region.origin);
        let corners = [first, first + DVec2::from(cells.map(f64::from)) * tile.region.step];
        let rounded = |number: f64| (number * 1000.0).round() / 1000.0 + 0.0;
        let length_unit = self.world.recipe().blocks.spacing * self.place_unit();
        write!(file, "{{\"rivers\": [")?;
        for (index, river) in self.world.rivers_between(corners, self.level()).enumerate() {
            let place = |point: &RiverPoint| self.place(point.column.into(), point.height).to_array().map(rounded);
            let line = json!({
                "points": river.points.iter().map(place).collect::<Vec<_>>(),
                "widths": river.points.iter().map(|point| rounded(point.width * length_unit)).collect::<Vec<_>>(),
                "flows_km2": river.points.iter().map(|point| rounded(point.flow)).collect::<Vec<_>>(),
            });
            write!(file, "{}\n{line}", if index == 0 { "" } else { "," })?;
        }
        writeln!(file, "\n]}}")
    }
}
