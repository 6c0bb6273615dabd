//! The World tab: the few settings that matter most under plain names, and all of them folded below.

use std::ops::RangeInclusive;

use egui::Ui;
use farland::{
    Recipe,
    recipe::{Fold, Setting, Terrain},
};

use super::{
    layout::is_compact,
    numbers::{Dial, Shown},
    rows::{folded, from_right, heading, row},
    settings::{self, Basis},
};

/// Returns whether the user asks for the seeds' pictures.
pub fn show(ui: &mut Ui, recipe: &mut Recipe, basis: &Basis) -> bool {
    let asks_for_seeds = seed(ui, recipe);
    if recipe.city.enabled {
        city(ui, recipe, basis);
    }
    if !recipe.city.enabled || recipe.city.on_terrain {
        land(ui, recipe, basis);
    }
    heading(ui, "All settings");
    for (name, table) in recipe.tables().into_iter().filter(|(name, _)| !["", "view", "climate"].contains(name)) {
        folded(ui, name, |ui| settings::table(ui, name, table, basis));
    }
    asks_for_seeds
}

fn seed(ui: &mut Ui, recipe: &mut Recipe) -> bool {
    let contents = |ui: &mut Ui| {
        let label = ui.label("Seed");
        from_right(ui, |ui| {
            let pick = ui.button("Pick…").on_hover_text("This world under other seeds");
            if ui.button("Random").on_hover_text("R").clicked() {
                settings::reseed(recipe);
            }
            let field = settings::seed(ui, &mut recipe.seed, f32::INFINITY);
            field.labelled_by(label.id).on_hover_text("Any number or text.");
            pick.clicked()
        })
    };
    ui.horizontal(contents).inner
}

/// Shows settings of one table under other names.
struct Renamed<'a> {
    table: Vec<Setting<'a>>,
    basis: &'a Basis,
}

impl Renamed<'_> {
    fn show(&mut self, ui: &mut Ui, name: &str, key: &str) {
        self.show_with(ui, name, key, |_, _| {});
    }

    /// With a slider over the values that are commonly wanted. Others can be typed.
    fn show_over(&mut self, ui: &mut Ui, name: &str, key: &str, usual: RangeInclusive<f64>) {
        self.show_with(ui, name, key, |_, dial| dial.usual = usual);
    }

    fn show_with(&mut self, ui: &mut Ui, name: &str, key: &str, adapt: impl FnOnce(&mut Setting, &mut Dial)) {
        let place = self.table.iter().position(|setting| setting.name == key).expect("the table has the key");
        let mut setting = self.table.swap_remove(place);
        let mut dial = self.basis.dial(&setting);
        adapt(&mut setting, &mut dial);
        settings::line(ui, name, dial, setting, self.basis);
    }
}

fn city(ui: &mut Ui, recipe: &mut Recipe, basis: &Basis) {
    heading(ui, "Streets and buildings");
    let mut city = Renamed { table: recipe.city.settings(), basis };
    city.show(ui, "Tallest", "max_height");
    city.show(ui, "Lowest", "min_height");
    city.show(ui, "Block size", "cell_size");
    city.show(ui, "Winding", "curves");
    city.show(ui, "On hills", "on_terrain");
}

fn land(ui: &mut Ui, recipe: &mut Recipe, basis: &Basis) {
    heading(ui, "Shape");
    let mut terrain = Renamed { table: recipe.terrain.settings(), basis };
    terrain.show_with(ui, "Feature size", "scale", |setting, dial| {
        setting.doc = "The width of the largest hills and valleys.";
        *dial = Dial { usual: 4e-6..=0.1, shown: Shown::Inverted, unit: "m", ..dial.clone() };
    });
    terrain.show_with(ui, "Roughness", "gain", |setting, dial| {
        setting.doc = "How strong the small bumps are beside the large ones.";
        dial.usual = 0.2..=0.8;
    });
    ridges(ui, &mut recipe.terrain);
    let mut terrain = Renamed { table: recipe.terrain.settings(), basis };
    terrain.show_with(ui, "Island radius", "island", |setting, dial| {
        setting.doc = "Sink the land beyond this distance from the middle.";
        dial.usual = 100.0..=40_000.0;
    });

    heading(ui, "Height");
    terrain.show_with(ui, "Full height", "height", |setting, dial| {
        setting.doc = "The top of the land's range. The sea and the layers rise and fall with it.";
        dial.usual = 10.0..=9000.0;
    });
    if is_compact(ui) {
        // The graph would push the water and the rivers out of sight.
        folded(ui, "Height curve", |ui| terrain.show(ui, "Curve", "curve"));
    } else {
        terrain.show(ui, "Curve", "curve");
    }

    heading(ui, "Water");
    let has_sea = recipe.water.level.is_some();
    let mut water = Renamed { table: recipe.water.settings(), basis };
    water.show_with(ui, "Sea level", "level", |setting, _| setting.doc = "Flood the land up to this height.");
    if has_sea {
        water.show(ui, "Color", "color");
    }

    heading(ui, "Rivers");
    let has_rivers = recipe.drainage.enabled;
    let mut drainage = Renamed { table: recipe.drainage.settings(), basis };
    drainage.show(ui, "Carve rivers", "enabled");
    if has_rivers {
        drainage.show(ui, "Valley depth", "cut");
        drainage.show_over(ui, "Rainfall", "rain", 0.1..=4.0);
        drainage.show(ui, "Lakes", "lakes");
    }
}

/// The fold and its octaves as one number.
fn ridges(ui: &mut Ui, terrain: &mut Terrain) {
    let before = if terrain.fold == Fold::Ridged { terrain.fold_octaves.min(terrain.octaves) } else { 0 };
    let mut count = before;
    let help = "How many sizes of hill, from the largest down, have sharp crests.";
    row(ui, "Ridges", help, |ui| Dial::new(0.0..=terrain.octaves.into(), "").show(ui, &mut count));
    match count {
        _ if count == before => {}
        0 => terrain.fold = Fold::None,
        _ => {
            terrain.fold = Fold::Ridged;
            terrain.fold_octaves = count;
        }
    }
}
