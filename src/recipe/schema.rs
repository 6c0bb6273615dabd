//! Every setting, described once. The structs, the parser, the range checks, `farland new`, the panel and the
//! reference page all come from the tables here, in `layer`, in `biome` and in `stamp`.

use super::{
    Biome, Climate, Color, Files, Layer, Seed, Setting, Slot, StampKind, Stamps, Strokes, choice, strokes::Channel,
};

choice! {
    /// The noise that the octaves are made of.
    Noise {
        /// Perlin noise on a lattice hashed with the seed: no mirror and no visible period.
        Perlin = "perlin",
        /// Unity's `Mathf.PerlinNoise`, with the seed added to both coordinates.
        Unity = "unity",
    }
}

choice! {
    /// How the sum of the octaves becomes the 0..1 value.
    Normalize {
        /// By a curve that depends on the settings alone.
        Fixed = "fixed",
        /// By the lowest and highest sum of a finite map.
        Map = "map",
        /// Not at all: a half plus the sum.
        None = "none",
    }
}

choice! {
    /// What is done to an octave before it is added.
    Fold {
        /// Nothing.
        None = "none",
        /// Sharp crests and round valleys.
        Ridged = "ridged",
        /// Round tops and sharp creases.
        Billow = "billow",
    }
}

choice! {
    /// The slope that layers are chosen by.
    Slope {
        /// That of the finished ground, between the columns on either side.
        Measured = "measured",
        /// That of the noise, from its derivatives. It misses crests, gullies, coasts and the banks of roads.
        Estimated = "estimated",
    }
}

choice! {
    /// What drained land takes from `[terrain]`.
    Follow {
        /// Its coasts, ranges and heights.
        Heights = "heights",
        /// Its coasts alone. Ranges rise by themselves, rivers run further, and it is planned sooner.
        Coasts = "coasts",
    }
}

choice! {
    /// How terrain is drawn.
    Style {
        /// Merged block faces.
        Blocks = "blocks",
        /// The same picture from one cube a block, for small maps.
        Cubes = "cubes",
        /// A triangle surface.
        Smooth = "smooth",
    }
}

choice! {
    /// Which city cells exist and are drawn.
    CityStreaming {
        /// Those in the frustum, out to the view distance, simpler with distance.
        Far = "far",
        /// Those of the 5 x 5 window around the car that are in the frustum.
        Frustum = "frustum",
        /// The whole 5 x 5 window.
        Window = "window",
        /// A fixed map of 40 x 40 cells.
        Prebuilt = "prebuilt",
    }
}

/// Declares a table of the world file: its struct, its defaults and its list of settings.
macro_rules! table {
    ($(#[$table_doc:meta])* $table:ident {
        $($(#[doc = $doc:literal])+ $field:ident: $type:ty = $default:expr, $slot:ident$(($low:expr, $high:expr, $unit:literal))?;)+
    }) => {
        $(#[$table_doc])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $table {
            $($(#[doc = $doc])+ pub $field: $type,)+
        }

        impl Default for $table {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $table {
            /// The table's settings, for editing by name.
            pub fn settings(&mut self) -> Vec<Setting<'_>> {
                vec![$(Setting {
                    name: stringify!($field),
                    doc: concat!($($doc),+).trim_start(),
                    unit: concat!("" $(, $unit)?),
                    range: [$($low as f64..=$high as f64,)? 0.0..=1.0][0].clone(),
                    slot: Slot::$slot(&mut self.$field),
                },)+]
            }
        }
    };
}
pub(super) use table;

table! {
    /// The shape of the land: `[terrain]`.
    Terrain {
        /// The noise: hashed Perlin, or Unity's Mathf.PerlinNoise with the seed added to both coordinates.
        noise: Noise = Noise::Perlin, Choice;
        /// Added to the noise coordinates of every octave.
        offset: [f64; 2] = [0.0; 2], Pair(-1e9, 1e9, "cells");
        /// Noise cells per metre in the first octave. Smaller gives wider hills.
        scale: f64 = 0.003, Number(1e-6, 100, "1/m");
        /// How many layers of ever finer noise are added.
        octaves: i32 = 6, Whole(1, 16, "");
        /// Each octave's frequency over that of the one before.
        lacunarity: f64 = 2.0, Number(0.01, 16, "");
        /// Each octave's amplitude over that of the one before. Higher is rougher.
        gain: f64 = 0.5, Number(0, 4, "");
        /// The height at value 1.
        height: f64 = 600.0, Number(0.01, 30000, "m");
        /// How the sum becomes the 0..1 value: by the settings alone, by the extremes of a finite map, or not at all.
        normalize: Normalize = Normalize::Fixed, Choice;
        /// The samples of a finite map along x and z; "none" for an endless world.
        size: Option<[u32; 2]> = None, Size(1, 1_000_000, "samples");
        /// Run the noise's first coordinate along z, as Unity's terrain arrays do.
        swap_axes: bool = false, Flag;
        /// Fold the first octaves into sharp ridges or round billows.
        fold: Fold = Fold::None, Choice;
        /// How many octaves are folded.
        fold_octaves: i32 = 16, Whole(1, 16, "");
        /// How far a second noise pushes the land sideways, which bends ridges and coasts.
        warp: f64 = 0.0, Number(0, 1, "cells");
        /// The depth of gullies that run down the slopes; 0 for none.
        erosion: f64 = 0.0, Number(0, 2, "");
        /// How many times the gullies branch.
        erosion_octaves: i32 = 4, Whole(1, 8, "");
        /// The size of the largest gullies, in cells of the first octave.
        erosion_size: f64 = 0.25, Number(0.01, 2, "cells");
        /// How far the land sinks between continents; 0 for none.
        continents: f64 = 0.0, Number(0, 1, "");
        /// The width of a continent, in cells of the first octave.
        continent_size: f64 = 6.0, Number(1, 100, "cells");
        /// The radius at which the land has sunk to 0, around the origin or a finite map's middle; "none" for no island.
        island: Option<f64> = None, MaybeNumber(1, 1_000_000, "m");
        /// Points [value, new value] of a smooth curve that reshapes the heights into plains and plateaus.
        curve: Vec<[f64; 2]> = Vec::new(), Curve(0, 1, "");
        /// How many terraces the heights are stepped into; 0 for none.
        terraces: i32 = 0, Whole(0, 32, "");
        /// Half the width of the soft, noisy border between layers; 0 for hard edges.
        blend: f64 = 0.0, Number(0, 0.1, "of the value");
        /// The slope that layers go by: that of the finished ground, or a rough estimate from the noise alone.
        slope: Slope = Slope::Measured, Choice;
    }
}

table! {
    /// Rivers, lakes and the valleys that they cut: `[drainage]`.
    Drainage {
        /// Let water shape the land.
        enabled: bool = false, Flag;
        /// What the land keeps of the terrain: its coasts, ranges and heights, or its coasts alone.
        follow: Follow = Follow::Heights, Choice;
        /// The size of the valleys. At 1 the smallest are 32 m apart; "none" suits them to the terrain.
        scale: Option<f64> = None, MaybeNumber(0.0625, 4, "");
        /// How deep the rivers cut below the ridges.
        cut: f64 = 0.5, Number(0, 1, "");
        /// More rain starts streams higher up, swells rivers and wets the ground.
        rain: f64 = 1.0, Number(0.01, 8, "");
        /// How wide rivers are for their water.
        river_width: f64 = 1.0, Number(0.25, 4, "");
        /// How many lakes lie along the rivers. Closed basins have theirs anyway.
        lakes: f64 = 0.4, Number(0, 1, "");
        /// The width of the widest beaches.
        beaches: f64 = 30.0, Number(0, 300, "m");
        /// The thickness of the beds of rock, each a bench, a talus and a cliff; "none" for no beds.
        strata: Option<f64> = None, MaybeNumber(2, 2000, "m");
        /// How much of the land, from the highest down, has steep peaks over wide troughs.
        alpine: f64 = 0.2, Number(0, 1, "");
        /// How much of the land, from the lowest up, has round hills.
        rolling: f64 = 0.3, Number(0, 1, "");
    }
}

table! {
    /// How heights become blocks: `[blocks]`.
    Blocks {
        /// The distance between column centres. The cubes stay 1 m.
        spacing: f64 = 1.0, Number(0.1, 100, "m");
        /// The lowest filled y.
        depth: i32 = 0, Whole(-30000, 30000, "m");
        /// Fill each column from the depth up. Otherwise it is one cube, at its height.
        fill: bool = true, Flag;
        /// Round heights to whole metres.
        round: bool = true, Flag;
    }
}

table! {
    /// The sea: `[water]`.
    Water {
        /// The level of the water; "none" for a dry world.
        level: Option<f64> = None, MaybeNumber(-60, 60, "of the value");
        /// The colour of deep water.
        color: Color = Color::hex(0x14507a), Color;
    }
}

table! {
    /// The endless city: `[city]`.
    City {
        /// Build a city.
        enabled: bool = false, Flag;
        /// Stand it on the terrain, with bridges, tunnels and underpasses. Otherwise the ground is flat.
        on_terrain: bool = false, Flag;
        /// The side of a cell: a town block, a street or a junction.
        cell_size: f64 = 40.0, Number(24, 120, "m");
        /// The height of the lowest buildings.
        min_height: f64 = 7.0, Number(3, 600, "m");
        /// The height of the tallest towers.
        max_height: f64 = 170.0, Number(3, 600, "m");
        /// How often blocks merge over a street, which makes Ts and turns.
        merge: f64 = 1.0, Number(0, 1, "");
        /// How much the streets curve.
        curves: f64 = 0.0, Number(0, 1, "");
        /// The steepest that a road on terrain climbs.
        max_grade: f64 = 12.0, Number(1, 30, "%");
        /// Which cells exist: those in the frustum out to the view distance, or one of the paper's three modes.
        streaming: CityStreaming = CityStreaming::Far, Choice;
    }
}

table! {
    /// How the world is shown unless a flag says otherwise: `[view]`.
    View {
        /// Merged block faces, one cube a block, or a smooth surface.
        style: Style = Style::Blocks, Choice;
        /// How far the camera sees.
        distance: f64 = 32768.0, Number(1, 262_144, "m");
        /// The vertical field of view.
        fov: f64 = 60.0, Number(1, 170, "degrees");
        /// The time of day, which places the sun.
        time: f64 = 15.5, Number(0, 24, "h");
    }
}

/// Everything that decides a world. Build one from a preset, a file or text, and change its fields freely:
/// [`World::new`](crate::World::new) checks them.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    /// What the world grows from.
    pub seed: Seed,
    /// The shape of the land.
    pub terrain: Terrain,
    /// Its rivers and valleys.
    pub drainage: Drainage,
    /// One to eight kinds of ground.
    pub layers: Vec<Layer>,
    /// The temperature and moisture that biomes go by.
    pub climate: Climate,
    /// Up to sixteen biomes. With none, the layers are the same everywhere.
    pub biomes: Vec<Biome>,
    /// How heights become blocks.
    pub blocks: Blocks,
    /// The sea.
    pub water: Water,
    /// The city.
    pub city: City,
    /// How the world is shown.
    pub view: View,
    /// Changes to the land in chosen places.
    pub stamps: Stamps,
    /// What brushes have done to it, after the stamps.
    pub strokes: Strokes,
    /// The textures, models and heightmaps that it names. [`Self::open`] and [`Self::load_files`] read them.
    pub files: Files,
}

impl Terrain {
    /// The column that an island lies round.
    pub(crate) fn island_centre(&self) -> [f64; 2] {
        self.size.map_or([0.0; 2], |size| size.map(|side| f64::from(side - 1) / 2.0))
    }
}

impl Blocks {
    /// A height as a whole number of blocks, ties to even.
    pub(crate) fn whole_metres(height: f64) -> i32 {
        height.round_ties_even() as i32
    }

    /// The y of the bottom and the top of a column whose ground is `height` high, unless it has no blocks. A block is
    /// `side` high. This is the one rule for a column.
    pub(crate) fn column(&self, height: f64, side: f64) -> Option<[f64; 2]> {
        let height = if self.round { Self::whole_metres(height).into() } else { height };
        let [bottom, top] = if self.fill { [self.depth.into(), height] } else { [height, height + side] };
        (bottom < top).then_some([bottom, top])
    }
}

type Tables<'a> = [(&'static str, Vec<Setting<'a>>); 8];

impl Recipe {
    /// What the presets start from.
    pub(crate) fn bare() -> Self {
        Self {
            seed: 1.into(),
            terrain: Terrain::default(),
            drainage: Drainage::default(),
            layers: vec![Layer::default()],
            climate: Climate::default(),
            biomes: Vec::new(),
            blocks: Blocks::default(),
            water: Water::default(),
            city: City::default(),
            view: View::default(),
            stamps: Stamps::default(),
            strokes: Strokes::default(),
            files: Files::default(),
        }
    }

    /// False for a city on flat ground.
    pub(crate) fn has_terrain(&self) -> bool {
        !self.city.enabled || self.city.on_terrain
    }

    /// Whether water shapes its land.
    pub(crate) fn is_drained(&self) -> bool {
        self.drainage.enabled && self.has_terrain()
    }

    /// Whether stamps or strokes change its land. A flat city has none for them to change.
    pub(crate) fn is_edited(&self) -> bool {
        self.has_terrain() && !(self.stamps.is_empty() && self.strokes.is_empty())
    }

    /// The level of each lake that a stamp makes, in metres.
    pub(crate) fn lake_levels(&self) -> impl Iterator<Item = f64> {
        let lakes = self.stamps.iter().filter(|stamp| stamp.kind == StampKind::Lake && self.has_terrain());
        lakes.filter_map(|lake| lake.height)
    }

    /// Whether trees may stand on layers that have none of their own.
    pub(crate) fn is_planted(&self) -> bool {
        self.stamps.iter().any(|stamp| stamp.kind == StampKind::Plant)
            || self.strokes.patches().last_key_value().is_some_and(|(key, _)| key.channel == Channel::Plants)
    }

    /// The highest value that a layer covers, by its `up_to` and its `above_water`. None if it has neither.
    pub fn layer_top(&self, layer: &Layer) -> Option<f64> {
        // In a dry world nothing is near the water.
        let shore = |metres: f64| self.water.level.map_or(f64::MIN, |level| level + metres / self.terrain.height);
        layer.up_to.into_iter().chain(layer.above_water.map(shore)).reduce(f64::max)
    }

    /// The settings of every table but the layers and biomes, by table name. The top level's name is empty.
    pub fn tables(&mut self) -> Tables<'_> {
        self.split().0
    }

    pub(super) fn split(&mut self) -> (Tables<'_>, &mut [Layer], &mut [Biome]) {
        let doc = "Any 64-bit integer, or text. With Unity's noise, a decimal number.";
        let seed = Setting { name: "seed", doc, unit: "", range: 0.0..=1.0, slot: Slot::Seed(&mut self.seed) };
        let tables = [
            ("", vec![seed]),
            ("terrain", self.terrain.settings()),
            ("drainage", self.drainage.settings()),
            ("climate", self.climate.settings()),
            ("blocks", self.blocks.settings()),
            ("water", self.water.settings()),
            ("city", self.city.settings()),
            ("view", self.view.settings()),
        ];
        (tables, &mut self.layers, &mut self.biomes)
    }
}
