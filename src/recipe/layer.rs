//! A layer's settings.

use super::{Color, Setting, Slot, Species, choice, schema::table};

choice! {
    /// What a layer's surface looks like. Its colour is the layer's.
    Material {
        /// Bare earth, with clods and litter.
        Soil = "soil",
        /// Turf, with blades and flowers near the eye.
        Grass = "grass",
        /// Rippled sand.
        Sand = "sand",
        /// Loose stones, or gravel.
        Scree = "scree",
        /// Layered and cracked rock.
        Rock = "rock",
        /// Drifts, which fill hollows first.
        Snow = "snow",
    }
}

table! {
    /// A kind of ground: one of the `[[layers]]`. The first that matches wins, and the last takes the rest.
    Layer {
        /// The name, used in exports.
        name: String = "layer".into(), Text;
        /// The colour.
        color: Color = Color::hex(0x6a9a45), Color;
        /// The colour of block sides below the top; "none" for the same.
        side_color: Option<Color> = None, MaybeColor;
        /// The highest value that it covers; "none" for any.
        up_to: Option<f64> = None, MaybeNumber(-60, 60, "of the value");
        /// How far above the water it reaches, wherever that is higher than up_to; "none" to ignore the water.
        above_water: Option<f64> = None, MaybeNumber(-30000, 30000, "m");
        /// The gentlest slope that it covers.
        min_slope: f64 = 0.0, Number(0, 90, "degrees");
        /// The steepest slope that it covers.
        max_slope: f64 = 90.0, Number(0, 90, "degrees");
        /// The least and the most land that drains through it. Without drainage that is 0.
        flow: [f64; 2] = [0.0, 1e5], Pair(0, 1e5, "km2");
        /// The least and the most sediment: about 0.6 on flood plains and beaches, 1 on gravel bars. Without drainage, 0.
        sediment: [f64; 2] = [0.0, 1.0], Pair(0, 1, "");
        /// The least and the most wetness, from dry crests to the water's edge. Without drainage it is 0.
        wetness: [f64; 2] = [0.0, 1.0], Pair(0, 1, "");
        /// The least and the most curvature, from hollows to crests. Without drainage it is 0.
        curvature: [f64; 2] = [-1.0, 1.0], Pair(-1, 1, "");
        /// How thickly trees grow on it.
        trees: f64 = 0.0, Number(0, 1, "");
        /// Which trees they are: a species, or the path of a glb file.
        species: Species = Species::Mixed, Species;
        /// Among mixed trees, the share of conifers grows with the value, from none at 0 to all at this.
        conifer_line: f64 = 1.0, Number(0, 180, "of the value");
        /// How much the trees gather in clumps, with clearings between.
        clumps: f64 = 0.0, Number(0, 1, "");
        /// How thickly a second species grows between the trees.
        shrubs: f64 = 0.0, Number(0, 1, "");
        /// Which that is: a species, or the path of a glb file.
        shrub_species: Species = Species::Shrub, Species;
        /// The colour of their leaves; "none" for each species' own.
        leaf_color: Option<Color> = None, MaybeColor;
        /// How thickly rocks lie on it.
        rocks: f64 = 0.0, Number(0, 1, "");
        /// What its surface looks like.
        material: Material = Material::Soil, Choice;
        /// Among its grass, how many flowers grow.
        flowers: f64 = 0.0, Number(0, 1, "");
        /// The path of a PNG or JPEG to draw in place of its colour and material; "none" for those.
        texture: Option<String> = None, File;
        /// The width that the texture covers on a smooth surface. On blocks it covers a face.
        texture_size: f64 = 4.0, Number(0.1, 1000, "m");
    }
}

impl Layer {
    /// The settings that change how it is drawn, and no shape.
    pub(super) const LOOKS: [&str; 7] =
        ["color", "side_color", "leaf_color", "material", "flowers", "texture", "texture_size"];

    /// Whether a biome would take `name` for this layer's.
    pub fn is_named(&self, name: &str) -> bool {
        super::normal_key(&self.name) == super::normal_key(name)
    }

    /// The name and the range of each of drainage's channels, in the order of their bytes.
    pub(crate) fn channel_ranges(&self) -> [(&'static str, [f64; 2]); 4] {
        [("flow", self.flow), ("sediment", self.sediment), ("wetness", self.wetness), ("curvature", self.curvature)]
    }

    /// The paths of the models that it names, each with its setting.
    pub(super) fn models(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let both = [("species", &self.species), ("shrub_species", &self.shrub_species)];
        both.into_iter().filter_map(|(key, species)| Some((key, species.path()?)))
    }
}
