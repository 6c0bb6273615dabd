//! What stands on the finished ground, as maps, exports and the first camera see it.

use glam::{DVec2, IVec2};

use crate::{
    meshes::Scene,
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

    /// Their triangles.
    fn scene(&self, area: &MeshArea) -> Scene;

    /// The side of a cell of their plan, in metres.
    fn cell_size(&self) -> f64;

    /// A cell as `cells.json` has it.
    fn describe_cell(&self, place: IVec2) -> serde_json::Value;

    fn start_camera(&self, fov: f64) -> Camera;
}

/// The part of the map that a scene is for. Corners are north-west, then south-east.
#[derive(Clone, Copy)]
pub(crate) struct MeshArea {
    /// Nothing reaches beyond this: roads are cut off at its edge, and what would stand across it is left out.
    pub whole: [DVec2; 2],
    /// The scene has the lots whose middle is in this, or is nearest to it.
    pub part: [DVec2; 2],
    /// What its coordinates count from.
    pub origin: DVec2,
    pub detail: Detail,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    Near,
    Far,
    /// Only what a body would run into. Buildings too are cut off at the edge.
    Solid,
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
