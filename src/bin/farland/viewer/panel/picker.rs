//! Choosing a preset or a seed by its picture.

use egui::{Color32, ColorImage, Rect, Role, Sense, Stroke, TextureHandle, Ui, WidgetInfo, vec2};
use farland::{
    Image, Recipe,
    recipe::{PRESETS, Seed},
};

use super::{
    Action, Model,
    layout::{is_compact, modal},
    settings::random_seed,
};
use crate::viewer::thumbnails::{Subject, ThumbnailMaker};

const SEEDS_AT_ONCE: usize = 12;
const CARD_SIDE: f32 = 132.0;
const CAPTION_HEIGHT: f32 = 20.0;
const GAP: f32 = 8.0;

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Presets,
    Seeds,
}

pub struct Picker {
    page: Option<Page>,
    presets: Vec<Card>,
    seeds: Vec<Card>,
    maker: ThumbnailMaker,
}

struct Card {
    name: String,
    help: &'static str,
    subject: Subject,
    is_finished: bool,
    /// Kept beside the texture, which is lost with the device.
    picture: Option<Image>,
    texture: Option<TextureHandle>,
}

impl Picker {
    pub fn new() -> Self {
        let card = |&(name, text): &(&'static str, &'static str)| {
            let summary = text.lines().next().and_then(|line| line.strip_prefix("# "));
            Card::new(name.into(), summary.unwrap_or(name), Subject::Preset(name))
        };
        Self { page: None, presets: PRESETS.iter().map(card).collect(), seeds: Vec::new(), maker: Default::default() }
    }

    pub fn open_presets(&mut self) {
        self.page = Some(Page::Presets);
    }

    pub fn open_seeds(&mut self, model: &Model) {
        let recipe = model.document.recipe();
        let mut seeds: Vec<Seed> = Vec::new();
        while seeds.len() < SEEDS_AT_ONCE {
            seeds.extend(Some(random_seed()).filter(|seed| *seed != recipe.seed && !seeds.contains(seed)));
        }
        let card = |seed: Seed| {
            let name = seed.to_string();
            let world = Box::new(Recipe { seed, ..recipe.clone() });
            Card::new(name, "Use this seed", Subject::World(world, model.motion.focus()))
        };
        self.seeds = seeds.into_iter().map(card).collect();
        self.page = Some(Page::Seeds);
    }

    pub fn forget_textures(&mut self) {
        self.presets.iter_mut().chain(&mut self.seeds).for_each(|card| card.texture = None);
    }

    #[cfg(test)]
    pub fn textures(&self) -> usize {
        self.presets.iter().chain(&self.seeds).filter(|card| card.texture.is_some()).count()
    }

    pub fn show(&mut self, ui: &Ui, model: &mut Model, actions: &mut Vec<Action>) {
        let Some(page) = self.page else { return };
        if let Some((subject, picture)) = self.maker.take()
            && let Some(card) = self.presets.iter_mut().chain(&mut self.seeds).find(|card| card.subject == subject)
        {
            card.is_finished = true;
            card.picture = picture;
        }
        let (heading, cards) = match page {
            Page::Presets => ("Start from a preset", &mut self.presets),
            Page::Seeds => ("This world under other seeds", &mut self.seeds),
        };
        cards.iter().find(|card| !card.is_finished).inspect(|card| self.maker.start(&card.subject));

        let columns = if is_compact(ui) { 6 } else { 4 };
        let mut chosen = None;
        let mut asks_for_more = false;
        let mut is_cancelled = false;
        let is_dismissed = modal(ui, heading, (CARD_SIDE + GAP) * columns as f32 - GAP, |ui| {
            chosen = grid(ui, cards, columns);
            ui.horizontal(|ui| {
                asks_for_more = page == Page::Seeds && ui.button("More seeds").clicked();
                is_cancelled = ui.button("Cancel").clicked();
            });
        });
        self.page.take_if(|_| is_dismissed || is_cancelled || chosen.is_some());
        match chosen {
            Some(Subject::Preset(name)) => actions.push(Action::Open(name.into())),
            Some(Subject::World(recipe, _)) => model.document.draft.seed = recipe.seed,
            None if asks_for_more => self.open_seeds(model),
            None => {}
        }
    }
}

/// Returns the subject of the card that was clicked.
fn grid(ui: &mut Ui, cards: &mut [Card], columns: usize) -> Option<Subject> {
    let mut chosen = None;
    let height = ui.ctx().content_rect().height() - 100.0;
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        let side = ((ui.available_width() + GAP) / columns as f32 - GAP).floor().max(16.0);
        ui.spacing_mut().item_spacing.x = GAP;
        for row in cards.chunks_mut(columns) {
            ui.horizontal(|ui| {
                for card in row {
                    if card.show(ui, side) {
                        chosen = Some(card.subject.clone());
                    }
                }
            });
        }
    });
    chosen
}

impl Card {
    fn new(name: String, help: &'static str, subject: Subject) -> Self {
        Self { name, help, subject, is_finished: false, picture: None, texture: None }
    }

    /// Returns whether it was clicked.
    fn show(&mut self, ui: &mut Ui, side: f32) -> bool {
        let (frame, response) = ui.allocate_exact_size(vec2(side, side + CAPTION_HEIGHT), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &self.name));
        let square = Rect::from_min_size(frame.min, vec2(side, side));
        let painter = ui.painter();
        let font = egui::TextStyle::Body.resolve(ui.style());
        if let Some(picture) = &self.picture {
            let texture = self.texture.get_or_insert_with(|| texture(ui.ctx(), &self.name, picture));
            egui::Image::new(&*texture).corner_radius(4).paint_at(ui, square);
        } else {
            painter.rect_filled(square, 4.0, Color32::from_gray(12));
            let text = if self.is_finished { "no picture" } else { "…" };
            painter.text(square.center(), egui::Align2::CENTER_CENTER, text, font.clone(), Color32::GRAY);
        }
        let is_lit = response.hovered() || response.has_focus();
        if is_lit {
            painter.rect_stroke(square, 4.0, Stroke::new(2.0, Color32::WHITE), egui::StrokeKind::Inside);
        }
        let color = if is_lit { Color32::WHITE } else { ui.visuals().text_color() };
        painter.text(square.center_bottom() + vec2(0.0, 2.0), egui::Align2::CENTER_TOP, &self.name, font, color);
        response.on_hover_text(self.help).clicked()
    }
}

pub fn texture(context: &egui::Context, name: &str, picture: &Image) -> TextureHandle {
    let image = ColorImage::from_rgb(picture.size.map(|side| side as usize), picture.pixels.as_flattened());
    context.load_texture(name, image, egui::TextureOptions::LINEAR)
}
