//! What a recipe must satisfy beyond each setting's own range.

use super::{Layer, MAX_BIOMES, MAX_LAYERS, Noise, Normalize, Recipe, Seed, normal_key};
use crate::error::{Error, Result};

/// The most samples that `normalize = "map"` measures.
const MAX_MAP_SAMPLES: u64 = 1 << 31;
const MAX_CURVE_POINTS: usize = 32;

impl Recipe {
    /// Checks every setting's range, and that the settings fit together.
    pub fn check(&self) -> Result<()> {
        if !(1..=MAX_LAYERS).contains(&self.layers.len()) {
            return Err(Error::setting(
                "layers",
                format!("there are {}; a world has 1 to {MAX_LAYERS}", self.layers.len()),
            ));
        }
        self.clone().keyed_settings().iter().try_for_each(|(key, setting)| setting.check(key))?;
        let terrain = &self.terrain;
        if let (Noise::Unity, Seed::Text(text)) = (terrain.noise, &self.seed) {
            return Err(Error::setting("seed", format!("Unity's noise needs a number, not `{text}`")));
        }
        match (terrain.normalize, terrain.size) {
            (Normalize::Map, None) => {
                return Err(Error::setting("terrain.normalize", "\"map\" needs a finite map: set terrain.size"));
            }
            (Normalize::Map, Some([width, depth])) if u64::from(width) * u64::from(depth) > MAX_MAP_SAMPLES => {
                return Err(Error::setting(
                    "terrain.size",
                    format!("normalize = \"map\" measures at most {MAX_MAP_SAMPLES} samples; use \"fixed\""),
                ));
            }
            _ => {}
        }
        if terrain.curve.len() == 1 || terrain.curve.len() > MAX_CURVE_POINTS {
            return Err(Error::setting("terrain.curve", format!("needs 2 to {MAX_CURVE_POINTS} points, or none")));
        }
        if let Some(pair) = terrain.curve.windows(2).find(|pair| pair[0][0] >= pair[1][0]) {
            return Err(Error::setting(
                "terrain.curve",
                format!("the points are out of order: {} comes after {}", pair[1][0], pair[0][0]),
            ));
        }
        if self.city.min_height > self.city.max_height {
            return Err(Error::setting(
                "city.min_height",
                format!("is above city.max_height, {}", self.city.max_height),
            ));
        }
        if self.city.enabled && self.blocks.spacing != 1.0 {
            return Err(Error::setting("blocks.spacing", "must be 1 in a world with a city"));
        }
        if self.city.enabled && self.city.on_terrain && (terrain.size.is_some() || terrain.height < 1.0) {
            return Err(Error::setting(
                "city.on_terrain",
                "needs endless terrain at least 1 m high: set terrain.size = \"none\"",
            ));
        }
        self.check_layers()?;
        self.stamps.iter().enumerate().try_for_each(|(index, stamp)| stamp.check(index, &self.layers))?;
        self.check_biomes()
    }

    fn check_biomes(&self) -> Result<()> {
        if self.biomes.len() > MAX_BIOMES {
            let problem = format!("there are {}; a world has at most {MAX_BIOMES}", self.biomes.len());
            return Err(Error::setting("biomes", problem));
        }
        let names: Vec<String> = self.layers.iter().map(|layer| normal_key(&layer.name)).collect();
        if let Some(i) = (0..names.len()).find(|&i| !self.biomes.is_empty() && names[..i].contains(&names[i])) {
            return Err(Error::setting(format!("layers.{i}.name"), "an earlier layer has it too, and biomes go by it"));
        }
        for (i, biome) in self.biomes.iter().enumerate() {
            if let Some(unknown) = biome.layers.0.keys().find(|name| !names.contains(name)) {
                let problem = format!("there is no such layer; the world has {}", names.join(", "));
                return Err(Error::setting(format!("biomes.{i}.layers.{unknown}"), problem));
            }
            for (layer, name) in self.layers.iter().zip(&names) {
                let table = format!("biomes.{i}.layers.{name}");
                if let Some((key, problem)) = biome.layers.fault(layer) {
                    return Err(Error::setting(format!("{table}.{key}"), problem));
                }
                let mut layer = biome.layers.apply(layer);
                layer.settings().iter().try_for_each(|setting| setting.check(&format!("{table}.{}", setting.name)))?;
                check_limits(&layer, &table)?;
            }
        }
        Ok(())
    }

    fn check_layers(&self) -> Result<()> {
        for (i, layer) in self.layers.iter().enumerate() {
            check_limits(layer, &format!("layers.{i}"))?;
            let is_last = i + 1 == self.layers.len();
            if let Some(earlier) = self.layers[..i].iter().find(|earlier| hides(earlier, layer, is_last)) {
                let limit = match (earlier.up_to, earlier.above_water) {
                    (Some(limit), _) => format!("goes up to {limit}"),
                    (None, Some(metres)) => format!("goes up to {metres} m above the water"),
                    (None, None) => "has no up_to".into(),
                };
                let problem = format!(
                    "the thresholds are out of order: `{}` would never show, as `{}` comes first and {limit}",
                    layer.name, earlier.name
                );
                return Err(Error::setting(
                    if layer.up_to.is_some() { format!("layers.{i}.up_to") } else { "layers".into() },
                    problem,
                ));
            }
        }
        Ok(())
    }
}

/// Refuses a layer whose least is above its most.
fn check_limits(layer: &Layer, table: &str) -> Result<()> {
    if layer.min_slope > layer.max_slope {
        let problem = format!("is above its max_slope, {}", layer.max_slope);
        return Err(Error::setting(format!("{table}.min_slope"), problem));
    }
    if let Some((name, [least, most])) = layer.channel_ranges().into_iter().find(|(_, [a, b])| a > b) {
        let problem = format!("the least comes first, and {least} is above {most}");
        return Err(Error::setting(format!("{table}.{name}"), problem));
    }
    Ok(())
}

/// Whether `earlier` covers all that `layer` could, wherever the water is.
fn hides(earlier: &Layer, layer: &Layer, is_last: bool) -> bool {
    // The last layer takes the rest, so its own limit only has to be in order.
    let passes = |earlier: Option<f64>, own: Option<f64>| if is_last { earlier > own } else { earlier >= own };
    let covers_heights = match (earlier.up_to.or(earlier.above_water), layer.up_to.or(layer.above_water)) {
        (None, _) => true,
        (Some(_), None) => false,
        _ => {
            (layer.up_to.is_none() || passes(earlier.up_to, layer.up_to))
                && (layer.above_water.is_none() || passes(earlier.above_water, layer.above_water))
        }
    };
    let mut channels = earlier.channel_ranges().into_iter().zip(layer.channel_ranges());
    let covers_channels = channels.all(|((_, earlier), (_, own))| earlier[0] <= own[0] && earlier[1] >= own[1]);
    covers_heights && covers_channels && earlier.min_slope <= layer.min_slope && earlier.max_slope >= layer.max_slope
}
