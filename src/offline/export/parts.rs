//! The parts of a scene that an export may leave out.

use crate::recipe::{Choice, choice};

choice! {
    /// A root node of an exported scene.
    Part {
        /// The land.
        Ground = "ground",
        /// The sea, the lakes and the rivers.
        Water = "water",
        /// Plants and rocks.
        Plants = "plants",
        /// With their bridges, tunnels and lamps.
        Roads = "roads",
        /// A city's.
        Buildings = "buildings",
        /// A light, where the world's hour puts it.
        Sun = "sun",
        /// One that stands in the region.
        Camera = "camera",
    }
}

impl Part {
    /// Every one.
    pub const ALL: [Self; 7] =
        [Self::Ground, Self::Water, Self::Plants, Self::Roads, Self::Buildings, Self::Sun, Self::Camera];
}

/// Some [`Part`]s. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parts([bool; Part::ALL.len()]);

impl Parts {
    /// Whether one is among them.
    pub fn contains(self, part: Part) -> bool {
        self.0[part as usize]
    }

    /// Puts one in, or takes it out.
    pub fn set(&mut self, part: Part, is_in: bool) {
        self.0[part as usize] = is_in;
    }

    pub(super) fn names(self) -> Vec<&'static str> {
        Part::ALL.iter().filter(|&&part| self.contains(part)).map(Choice::name).collect()
    }
}

impl FromIterator<Part> for Parts {
    fn from_iter<I: IntoIterator<Item = Part>>(parts: I) -> Self {
        let mut all = Self::default();
        parts.into_iter().for_each(|part| all.set(part, true));
        all
    }
}
