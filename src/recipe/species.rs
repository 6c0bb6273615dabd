//! What can grow on a layer.

use std::{fmt, str::FromStr};

/// The plants that grow on a layer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Species {
    /// Conifers and broadleaves, with more conifers higher up.
    Mixed,
    /// Spruces and firs.
    Conifer,
    /// Round trees.
    Broadleaf,
    /// Slender trees with white bark.
    Birch,
    /// Palms.
    Palm,
    /// Trees with flat crowns.
    Acacia,
    /// Column cactuses.
    Cactus,
    /// Bushes.
    Shrub,
    /// Stands of reeds.
    Reeds,
    /// The model in a glb file, by its path from the world file.
    Model(String),
}

impl Species {
    /// The species that are made by code, with their names.
    pub const NAMED: [(&str, Self); 9] = [
        ("mixed", Self::Mixed),
        ("conifer", Self::Conifer),
        ("broadleaf", Self::Broadleaf),
        ("birch", Self::Birch),
        ("palm", Self::Palm),
        ("acacia", Self::Acacia),
        ("cactus", Self::Cactus),
        ("shrub", Self::Shrub),
        ("reeds", Self::Reeds),
    ];

    pub(super) fn names() -> String {
        Self::NAMED.map(|(name, _)| name).join(", ")
    }

    pub(crate) fn path(&self) -> Option<&str> {
        if let Self::Model(path) = self { Some(path) } else { None }
    }
}

impl FromStr for Species {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let word = text.trim().to_lowercase();
        match Self::NAMED.into_iter().find(|(name, _)| *name == word) {
            Some((_, species)) => Ok(species),
            None if word.ends_with(".glb") => Ok(Self::Model(text.trim().into())),
            None => Err(format!("`{text}` is not a .glb file, nor one of {}", Self::names())),
        }
    }
}

impl fmt::Display for Species {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = Self::NAMED.into_iter().find(|(_, species)| species == self).map(|(name, _)| name);
        f.write_str(name.or(self.path()).unwrap_or_default())
    }
}
