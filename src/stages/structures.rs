//! What stands on the finished ground, as maps, exports and the first camera see it.

use std::io;

use glam::{DVec2, DVec3, IVec2};

use crate::{
    formats::glb::{Material, Piece},
    recipe::Color,
    space::{Camera, Region},
    workers::Workers,
};

/// Gives the colour from above at one point after another, and how much of the ground it hides.
pub(crate) type Painter<'a> = Box<dyn FnMut(DVec2) -> Option<(Color, f32)> + 'a>;

/// Roads and buildings.
pub(crate) trait Structures: Sync {
    fn painter(&self) -> Painter<'_>;

    /// What they ask of each sample of ground that is joined up into a surface, row after row.
    fn clearances(&self, region: &Region, workers: &Workers) -> Vec<Clearance>;

    /// Hands `take` their triangles, piece by piece.
    fn mesh(&self, area: &MeshArea, take: &mut dyn FnMut(&Material, Piece) -> io::Result<()>) -> io::Result<()>;

    /// The side of a cell of their plan, in metres.
    fn cell_size(&self) -> f64;

    /// A cell as `cells.json` has it.
    fn describe_cell(&self, place: IVec2) -> serde_json::Value;

    fn start_camera(&self, fov: f64) -> Camera;
}

/// The part of the map that one file's mesh is for. Corners are north-west, then south-east.
pub(crate) struct MeshArea {
    /// Whatever touches this is exported, whole.
    pub whole: [DVec2; 2],
    /// The file has those whose middle is in this, or is nearest to it.
    pub tile: [DVec2; 2],
    /// What its coordinates count from.
    pub origin: DVec3,
}

/// What holds one sample's height, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Hold {
    #[default]
    Free,
    UnderRoad(f32),
    OverTunnel(f32),
}

impl Hold {
    pub fn apply(self, height: f32) -> f32 {
        match self {
            Self::Free => height,
            Self::UnderRoad(ceiling) => height.min(ceiling),
            Self::OverTunnel(floor) => height.max(floor),
        }
    }

    pub fn is_over_tunnel(self) -> bool {
        matches!(self, Self::OverTunnel(_))
    }
}

/// What the roads ask of one sample.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clearance {
    pub hold: Hold,
    /// How much of the square round it is open road, from 0 to 255.
    pub paved: u8,
    /// Whether the cell to its south-east is left out.
    pub cell_is_hole: bool,
    /// Whether any of the four cells round it is.
    pub touches_hole: bool,
}

impl Clearance {
    /// Whether the sample is left out, where holes go by samples: each takes away all that it is a corner of.
    pub fn is_hole(&self) -> bool {
        self.touches_hole && self.hold.is_over_tunnel()
    }
}
