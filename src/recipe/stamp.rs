//! Stamps: changes to the land in chosen places.

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use toml_edit::{Array, InlineTable};

use super::{Choice, Layer, Setting, Slot, choice, normal_key, schema::table};
use crate::{
    error::{Error, Result},
    heights::Reading,
};

/// The most points in one stamp's path.
const MAX_PATH_POINTS: usize = 4096;

choice! {
    /// What a stamp does.
    StampKind {
        /// Levels the ground at a height.
        Flatten = "flatten",
        /// Lifts the ground, or lowers it.
        Raise = "raise",
        /// Covers the ground with a layer.
        Paint = "paint",
        /// Takes away the plants and rocks.
        Clear = "clear",
        /// Plants trees, of the species of the layer that they stand on.
        Plant = "plant",
        /// Digs a basin with a rim, and fills it with water.
        Lake = "lake",
        /// Gives the ground the heights in a file.
        Heightmap = "heightmap",
    }
}

choice! {
    /// Which edge a file's first row is.
    Rows {
        /// The south in a `.raw` file, as Unity has it, and otherwise the north.
        Usual = "usual",
        /// The north.
        North = "north",
        /// The south.
        South = "south",
    }
}

table! {
    /// A change to the land in one place: one of the `[[stamps]]`. They apply in order.
    Stamp {
        /// A name to know it by.
        name: String = String::new(), Text;
        /// What it does.
        kind: StampKind = StampKind::Flatten, Choice;
        /// The x and z of its middle. With neither this nor a path, a stamp with a file covers the whole world.
        at: Option<[f64; 2]> = None, MaybePair(-2e9, 2e9, "m");
        /// The points [x, z] that it runs along, in place of `at`.
        path: Vec<[f64; 2]> = Vec::new(), Path(-2e9, 2e9, "m");
        /// It has its full effect this far from its middle or its path.
        radius: f64 = 50.0, Number(0, 1e6, "m");
        /// And none beyond this much further.
        falloff: f64 = 25.0, Number(0, 1e6, "m");
        /// flatten: to here. raise: by this much. lake: the water's level. heightmap: short for heights = [0, this].
        height: Option<f64> = None, MaybeNumber(-30000, 30000, "m");
        /// How much of its effect it has.
        strength: f64 = 1.0, Number(0, 1, "");
        /// The name of the layer that it paints.
        layer: String = String::new(), Text;
        /// How deep a lake is in the middle.
        depth: f64 = 4.0, Number(0.1, 3000, "m");
        /// Let it guide the drainage, so that rivers go round it and carve it. Otherwise it is applied exactly, afterwards.
        before_drainage: bool = false, Flag;
        /// The path of a heightmap. On any other kind it is a mask: black leaves the land alone, and white has the full effect.
        file: Option<String> = None, File;
        /// Between the file's samples, along x and z; "none" fits it to the stamp, or to a finite map.
        step: Option<[f64; 2]> = None, MaybePair(0.00390625, 65536, "m");
        /// How far the file is turned, clockwise from above.
        turn: f64 = 0.0, Number(0, 360, "degrees");
        /// What the file's lowest and highest possible codes mean, or 0 and 1 if it holds floats; "none" if it holds metres.
        heights: Option<[f64; 2]> = None, MaybePair(-1e14, 1e14, "m");
        /// Add the file's heights to the ground. Otherwise they replace it.
        add: bool = false, Flag;
        /// How much roughness is added to slopes, finer than the file's samples.
        detail: f64 = 0.0, Number(0, 1, "");
        /// Where it guides the drainage: how far noise bends its lines and varies its heights, as a sketch needs.
        looseness: f64 = 0.0, Number(0, 1, "");
        /// Which edge the file's first row is. The usual one is the south in a .raw file, and otherwise the north.
        rows: Rows = Rows::Usual, Choice;
        /// The width and depth of a RAW file; "none" if it is square.
        raw_size: Option<[u32; 2]> = None, Size(1, 65536, "samples");
        /// Whether a RAW file has its high bytes first.
        big_endian: bool = false, Flag;
    }
}

impl Stamp {
    /// A stamp of some kind over a disc.
    pub fn disc(kind: StampKind, at: [f64; 2], radius: f64, falloff: f64) -> Self {
        Self { kind, at: Some(at), radius, falloff, ..Self::default() }
    }

    /// Its middle, or its path. A stamp that covers the whole world has no point.
    pub fn points(&self) -> &[[f64; 2]] {
        if self.path.is_empty() { self.at.as_slice() } else { &self.path }
    }

    /// Whether the setting of this name means anything to it.
    pub fn uses(&self, name: &str) -> bool {
        use StampKind::*;
        match name {
            "height" => matches!(self.kind, Flatten | Raise | Lake | Heightmap),
            "strength" | "file" => self.kind != Lake,
            "layer" => self.kind == Paint,
            "depth" => self.kind == Lake,
            "before_drainage" => matches!(self.kind, Flatten | Raise | Heightmap),
            "step" | "turn" | "rows" | "raw_size" | "big_endian" => self.file.is_some(),
            "heights" | "add" | "detail" | "looseness" => self.kind == Heightmap,
            _ => true,
        }
    }

    /// Takes away its file, and the settings that go with that.
    pub fn remove_file(&mut self) {
        let Self { file, step, turn, rows, raw_size, big_endian, .. } = Self::default();
        *self = Self { file, step, turn, rows, raw_size, big_endian, ..self.clone() };
    }

    /// The settings that a world file states: those that say what and where it is, and any that are not the default.
    pub(super) fn stated_settings(&mut self) -> Vec<Setting<'_>> {
        let always: &[&str] = if self.points().is_empty() { &["kind"] } else { &["kind", "radius", "falloff"] };
        let mut blank = Self::default();
        let pairs = self.settings().into_iter().zip(blank.settings());
        pairs.filter(|(own, blank)| always.contains(&own.name) || !own.equals(blank)).map(|(own, _)| own).collect()
    }

    /// Its file, and how that is read.
    pub(crate) fn source(&self) -> Option<(String, Reading)> {
        let south_first = (self.rows != Rows::Usual).then_some(self.rows == Rows::South);
        let smooth = self.kind == StampKind::Heightmap;
        Some((
            self.file.clone()?,
            Reading { raw_size: self.raw_size, big_endian: self.big_endian, south_first, smooth },
        ))
    }

    pub(super) fn check(&self, index: usize, layers: &[Layer]) -> Result<()> {
        let fail = |name: &str, problem: String| Err(Error::setting(format!("stamps.{index}{name}"), problem));
        let kind = self.kind.name();
        for setting in self.clone().stated_settings() {
            setting.check(&format!("stamps.{index}.{}", setting.name))?;
            if !self.uses(setting.name) {
                return fail(&format!(".{}", setting.name), format!("means nothing to this {kind} stamp; remove it"));
            }
        }
        match self.kind {
            StampKind::Heightmap if self.file.is_none() => fail("", "a heightmap stamp needs a `file`".into()),
            _ if self.at.is_some() && !self.path.is_empty() => fail(".path", "give `at` or `path`, not both".into()),
            _ if self.path.len() > MAX_PATH_POINTS => fail(".path", format!("has over {MAX_PATH_POINTS} points")),
            _ if self.points().is_empty() && self.file.is_none() => {
                fail("", "say where it lies, with at = [x, z] or path = [[x, z], ...]".into())
            }
            StampKind::Flatten | StampKind::Raise | StampKind::Lake if self.height.is_none() => {
                fail("", format!("a {kind} stamp needs a `height`, in metres"))
            }
            StampKind::Heightmap if self.height.is_some() && self.heights.is_some() => {
                fail(".height", "give `height` or `heights`, not both".into())
            }
            StampKind::Paint if !layers.iter().any(|layer| layer.is_named(&self.layer)) => {
                let names: Vec<&str> = layers.iter().map(|layer| &*layer.name).collect();
                fail(".layer", format!("`{}` is not a layer; the world has {}", self.layer, names.join(", ")))
            }
            _ => Ok(()),
        }
    }
}

/// A world's stamps, in order. It is used as a `Vec`, and is cheap to clone and to compare with its clones.
#[derive(Clone, Debug, Default)]
pub struct Stamps(Arc<Vec<Stamp>>);

impl Stamps {
    /// Has those that paint a layer go on painting it under a new name.
    pub fn rename_layer(&mut self, old: &str, new: &str) {
        let painting = self.iter_mut().filter(|stamp| stamp.kind == StampKind::Paint);
        painting.filter(|stamp| normal_key(&stamp.layer) == normal_key(old)).for_each(|stamp| stamp.layer = new.into());
    }

    /// The list on one line, as `--set stamps=` takes it.
    pub fn to_inline_toml(&self) -> String {
        let table = |stamp: &Stamp| -> InlineTable {
            stamp.clone().stated_settings().iter().map(|setting| (setting.name, setting.value())).collect()
        };
        self.iter().map(table).collect::<Array>().to_string()
    }
}

impl PartialEq for Stamps {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Deref for Stamps {
    type Target = Vec<Stamp>;

    fn deref(&self) -> &Vec<Stamp> {
        &self.0
    }
}

impl DerefMut for Stamps {
    fn deref_mut(&mut self) -> &mut Vec<Stamp> {
        Arc::make_mut(&mut self.0)
    }
}

impl FromIterator<Stamp> for Stamps {
    fn from_iter<I: IntoIterator<Item = Stamp>>(stamps: I) -> Self {
        Self(Arc::new(stamps.into_iter().collect()))
    }
}
