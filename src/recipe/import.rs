//! From a heightmap file to a world whose ground it is, or to a stamp in another.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use super::{
    FORMAT_VERSION, Follow, Layer, MAX_VALUE, Material, Recipe, Rows, Stamp, StampKind, Terrain, relative_path,
};
use crate::{
    error::{Error, Result},
    heights::{Heightmap, Numbers},
};

/// Layers that suit real land of any height. Their limits hold for its `terrain.height`.
const TEMPLATE: &str = include_str!("presets/import.toml");
/// A file that does not say how high it is gets this share of its width, up to these metres.
const USUAL_STEEPNESS: f64 = 1.0 / 12.0;
const USUAL_SUMMIT: f64 = 3000.0;
/// In metres: what `terrain.size` holds.
const WIDEST_MAP: f64 = 999_999.0;
/// Surveys give the sea a height of 0, so its level must be a little more.
const SURVEYED_SEA: f64 = 0.5;
/// Drainage takes the land's features to be this share of its width.
const FEATURE_SHARE: f64 = 0.25;
/// A file of codes may be a sketch.
const SKETCH_LOOSENESS: f64 = 0.6;
/// In metres: the `terrain.height` of a map with no relief, and how far blocks reach below a map's lowest point.
const LEVEL_MAP_HEIGHT: f64 = 100.0;
const ROOM_TO_DIG: f64 = 50.0;
/// Of a stamp's reach.
const SOFT_EDGE: f64 = 0.35;

/// A heightmap file, and what it does not say of itself. What is None is assumed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Import {
    /// A PNG, RAW, EXR, GeoTIFF, SRTM or npy file.
    pub file: PathBuf,
    /// The metres between its samples, along x and z.
    pub step: Option<[f64; 2]>,
    /// What its lowest and highest possible codes mean, or 0 and 1 if it holds floats.
    pub heights: Option<[f64; 2]>,
    /// The level of the sea, in metres.
    pub sea: Option<f64>,
    /// As a [`Stamp`] has it, like the rest.
    pub detail: f64,
    /// Which edge its first row is.
    pub rows: Rows,
    /// The width and depth of a RAW file that is not square.
    pub raw_size: Option<[u32; 2]>,
    /// Whether a RAW file has its high bytes first.
    pub big_endian: bool,
}

/// What an [`Import`] has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The file's samples along x and z.
    pub size: [u32; 2],
    /// The metres between them.
    pub step: [f64; 2],
    /// Its lowest and highest point, in metres.
    pub range: [f64; 2],
    /// What was assumed, filled in or smoothed.
    pub notes: Vec<String>,
}

impl fmt::Display for Imported {
    /// Its size and heights, and then each note on a line of its own.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { size: [width, depth], step: [across, along], range: [low, high], notes } = self;
        write!(f, "{width} x {depth} samples, {across:.2} x {along:.2} m apart, from {low:.1} to {high:.1} m")?;
        notes.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

impl Import {
    /// The import of a file, with all else assumed.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        let file = file.into();
        Self {
            file,
            step: None,
            heights: None,
            sea: None,
            detail: 0.0,
            rows: Rows::Usual,
            raw_size: None,
            big_endian: false,
        }
    }

    /// Whether a file's name is that of a heightmap.
    pub fn accepts(path: &Path) -> bool {
        Heightmap::is_heightmap_name(path)
    }

    /// A world whose ground is the file, with layers that suit real land. Its paths count from `folder`.
    pub fn new_world(&self, folder: &Path) -> Result<(Recipe, Imported)> {
        let mut recipe = Recipe::parse(&Self::template())?;
        let imported = self.replace_ground(&mut recipe, folder)?;
        // A survey's sea has no depth to give it its colour, and a ragged shore would reach all over it.
        if self.sea.is_none() && recipe.water.level == Some(in_digits(SURVEYED_SEA / recipe.terrain.height, 9)) {
            recipe.terrain.blend = in_digits(SURVEYED_SEA / 20.0 / recipe.terrain.height, 3);
            let color = recipe.water.color;
            let above_water = Some(-SURVEYED_SEA / 2.0);
            recipe.layers.insert(
                0,
                Layer { name: "seabed".into(), color, above_water, material: Material::Sand, ..Layer::default() },
            );
        }
        Ok((recipe, imported))
    }

    /// The world file that [`Self::new_world`] starts from. [`Recipe::update_toml`] makes a short file of it.
    pub fn template() -> String {
        format!("version = {FORMAT_VERSION}\n{TEMPLATE}")
    }

    /// Makes the file the ground of a finite map, with its north-west sample at the origin. The recipe loses its edits.
    /// It keeps its layers and biomes, at the same metres, and its drainage, which the file then guides.
    pub fn replace_ground(&self, recipe: &mut Recipe, folder: &Path) -> Result<Imported> {
        *recipe = recipe.unedited();
        let (stamp, imported, sea) = self.read(recipe, folder, None)?;
        let [low, high] = imported.range;
        let extent = [0, 1].map(|axis| f64::from(imported.size[axis] - 1) * imported.step[axis]);
        let width = extent[0].max(extent[1]);
        if width >= WIDEST_MAP {
            let file = self.file.display();
            return Err(Error::Input(format!(
                "{file} would be {width} m wide, and a map is under {WIDEST_MAP}; use a smaller --step"
            )));
        }
        let height = if high == low { high.abs().max(LEVEL_MAP_HEIGHT) } else { high.max(-low) };
        let height = ((height * 100.0).ceil() / 100.0).max(0.01);
        if let Some(sea) = sea.filter(|sea| sea.abs() > MAX_VALUE * height) {
            return Err(Error::Input(format!("--sea {sea} is far from the file's heights, {low:.1} to {high:.1} m")));
        }
        rescale_layers(recipe, recipe.terrain.height / height);
        recipe.terrain = Terrain {
            size: Some(extent.map(|metres| (metres.ceil() as u32).saturating_add(1))),
            scale: in_digits(1.0 / (width * FEATURE_SHARE).max(1.0), 3),
            height,
            blend: recipe.terrain.blend,
            ..Terrain::default()
        };
        recipe.drainage.follow = Follow::Heights;
        recipe.water.level = sea.map(|metres| in_digits(metres / height, 9));
        recipe.blocks = Default::default();
        recipe.blocks.depth = (low - (high - low) / 50.0 - ROOM_TO_DIG).floor().max(-30_000.0) as i32;
        recipe.city.enabled = false;
        recipe.view.distance = recipe.view.distance.max(2.0 * width.ceil()).min(262_144.0);
        let looseness = if stamp.heights.is_some() { SKETCH_LOOSENESS } else { 0.0 };
        recipe.stamps.push(Stamp { before_drainage: true, looseness, ..stamp });
        Ok(imported)
    }

    /// Adds the file to a recipe as a stamp with a soft edge, its middle at `at`. A file that holds metres replaces the
    /// ground, and any other is added to it. `radius` sets the step, unless that is given.
    pub fn add_stamp(&self, recipe: &mut Recipe, folder: &Path, at: [f64; 2], radius: Option<f64>) -> Result<Imported> {
        if !recipe.has_terrain() {
            return Err(Error::Input(
                "a flat city has no ground to stamp; use a world with terrain, such as hill-city".into(),
            ));
        }
        if let Some(radius) = radius.filter(|radius| !radius.is_finite() || *radius <= 0.0) {
            return Err(Error::Input(format!("--radius must be a number above 0, not {radius}")));
        }
        let (stamp, imported, _) = self.read(recipe, folder, radius)?;
        let reach =
            (0..2).map(|axis| f64::from(imported.size[axis] - 1) * imported.step[axis] / 2.0).fold(f64::MAX, f64::min);
        let reach = radius.unwrap_or(reach);
        let falloff = in_digits(reach * SOFT_EDGE, 3);
        recipe.stamps.push(Stamp {
            at: Some(at),
            radius: in_digits(reach - falloff, 9),
            falloff,
            add: stamp.heights.is_some(),
            // With none, it follows the stamp's size.
            step: stamp.step.filter(|_| radius.is_none() || self.step.is_some()),
            ..stamp
        });
        Ok(imported)
    }

    /// Reads the file into the recipe's files. Returns a stamp of it that covers the world, and the level of the sea.
    fn read(&self, recipe: &mut Recipe, folder: &Path, radius: Option<f64>) -> Result<(Stamp, Imported, Option<f64>)> {
        let Self { detail, rows, raw_size, big_endian, .. } = *self;
        let file = Some(relative_path(&self.file, folder));
        let stamp = Stamp { kind: StampKind::Heightmap, file, detail, rows, raw_size, big_endian, ..Stamp::default() };
        let map = recipe.files.read_heightmap(&stamp, &self.file, folder)?;
        let mut notes = map.notes.clone();
        let exported = Exported::beside(&self.file);
        notes.extend(exported.as_ref().map(|_| "took the step and the heights from meta.json".into()));

        let cells = f64::from(map.size[0].max(map.size[1]).max(2) - 1);
        let fitted = radius.map(|radius| [2.0 * radius / cells; 2]);
        let step = self.step.or(fitted).or(exported.as_ref().map(|exported| [exported.step; 2])).or(map.cell);
        notes.extend(step.is_none().then(|| "assumed samples 1 m apart; --step changes that".into()));
        // As a region's step is, so that one can land on every sample.
        let step = step.unwrap_or([1.0; 2]).map(|metres| (metres * 256.0).round().max(1.0) / 256.0);

        let holds_shares =
            map.numbers == Numbers::Floats && map.cell.is_none() && map.range[0] >= 0.0 && map.range[1] <= 1.0;
        let mut heights = self.heights.or(exported.as_ref().and_then(|exported| exported.heights));
        if heights.is_none() && exported.is_none() {
            if holds_shares || !map.is_in_metres {
                let summit = (cells * step[0] * USUAL_STEEPNESS).ceil().min(USUAL_SUMMIT);
                notes.push(format!("assumed heights from 0 to {summit} m; --heights changes that"));
                heights = Some([0.0, summit]);
            } else {
                notes.push("took its numbers as metres; --heights changes that".into());
            }
        }
        let range = map.range.map(|number| map.metres(number.into(), heights));
        let range = [range[0].min(range[1]), range[0].max(range[1])];
        if range[0].abs().max(range[1].abs()) > 30_000.0 {
            let [low, high] = range;
            return Err(Error::Input(format!(
                "{} would reach from {low} to {high} m, and the limit is 30000; say what its numbers mean with --heights",
                self.file.display()
            )));
        }
        let surveyed_sea = (map.cell.is_some() && range[0] <= 0.0 && range[1] > SURVEYED_SEA).then_some(SURVEYED_SEA);
        let sea = self.sea.or(exported.map_or(surveyed_sea, |exported| exported.sea));
        notes.extend(
            (self.sea.is_none() && surveyed_sea.is_some()).then(|| "assumed a sea at 0 m; --sea changes that".into()),
        );
        Ok((Stamp { step: Some(step), heights, ..stamp }, Imported { size: map.size, step, range, notes }, sea))
    }
}

impl Recipe {
    /// The lesser step and the extent of the heightmap that is all of its ground, if one is, in columns.
    pub(crate) fn imported_samples(&self) -> Option<(f64, [f64; 2])> {
        let stamp =
            self.stamps.iter().rfind(|stamp| stamp.kind == StampKind::Heightmap && stamp.points().is_empty())?;
        let step = stamp.step.filter(|_| stamp.turn == 0.0 && !stamp.add)?.map(|metres| metres / self.blocks.spacing);
        let size = self.files.heightmap(stamp)?.size;
        Some((step[0].min(step[1]), [0, 1].map(|axis| f64::from(size[axis] - 1) * step[axis])))
    }
}

/// Multiplies the limits that layers state as shares of `terrain.height`, so that they keep their metres when it changes.
fn rescale_layers(recipe: &mut Recipe, factor: f64) {
    let rescaled = |share: f64| in_digits(share * factor, 3);
    recipe.change_layers(|layer| {
        layer.up_to = layer.up_to.map(|share| rescaled(share).clamp(-MAX_VALUE, MAX_VALUE));
        if layer.trees > 0.0 {
            layer.conifer_line = rescaled(layer.conifer_line).min(3.0 * MAX_VALUE);
        }
    });
}

/// Rounded to some significant digits, so that the world file is easy to read.
fn in_digits(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().expect("it was just printed")
}

/// What the `meta.json` of an export says of one of its files.
struct Exported {
    step: f64,
    /// Where the heights are codes.
    heights: Option<[f64; 2]>,
    sea: Option<f64>,
}

impl Exported {
    fn beside(file: &Path) -> Option<Self> {
        let meta = super::files::read_at_most(&file.with_file_name("meta.json"), 1 << 26).ok()?;
        let meta: serde_json::Value = serde_json::from_slice(&meta).ok()?;
        let name = file.file_name()?.to_str()?;
        let is_listed = meta["generator"] == "farland" && meta["files"].as_array()?.iter().any(|listed| listed == name);
        let range = meta["height_min_m"].as_f64().zip(meta["height_max_m"].as_f64());
        let heights = range.filter(|_| meta["metres_per_code"].is_number()).map(<[f64; 2]>::from);
        is_listed.then_some(Self { step: meta["spacing_m"].as_f64()?, heights, sea: meta["water_level_m"].as_f64() })
    }
}
