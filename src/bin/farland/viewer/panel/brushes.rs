//! The brushes: their settings, their ring on the ground, and the strokes that the left button makes.

use egui::{Color32, Event, Key, Painter, PointerButton, Pos2, Ui};
use farland::{
    Brush, Dab, Recipe, Result, World,
    glam::{DVec2, DVec3, Vec3Swizzles},
    recipe::{Choice, Strokes},
};

use super::{
    colors::color,
    numbers::Dial,
    rows::{optional, row, title},
    scene::Scene,
};

/// A moving brush touches the ground this many radii apart, and a resting one this often, in seconds.
const SPACING: f64 = 0.2;
const RESTING_PERIOD: f64 = 0.06;
/// In one slow frame.
const MOST_RESTING_TOUCHES: f64 = 4.0;
/// A cursor that slips over a ridge jumps a long way. It starts afresh beyond this many touches.
const LONGEST_JUMP: f64 = 60.0;
/// The cursor is followed once it has moved this many points.
const LEAST_MOVE: f32 = 3.0;
/// At full strength one touch raises the ground by this many radii, or takes it this share of the way.
const RISE: f64 = 0.06;
const SHARE: f64 = 0.7;
const RADIUS_STEP: f64 = 1.25;

pub struct Brushes {
    pub chosen: Option<Brush>,
    radius: f64,
    strength: f64,
    hardness: f64,
    /// What to flatten to. With none, it is the ground where the stroke starts.
    height: Option<f64>,
    layer: usize,
    stroke: Option<Stroke>,
}

struct Stroke {
    /// The cursor points at the land as it was, or a hill would grow towards the camera.
    before: World,
    start: DVec3,
    /// The last touch, and when it was made.
    last: DVec2,
    last_time: f64,
    cursor: Pos2,
}

impl Default for Brushes {
    fn default() -> Self {
        Self { chosen: None, radius: 60.0, strength: 0.5, hardness: 0.3, height: None, layer: 0, stroke: None }
    }
}

impl Brushes {
    pub fn show(&mut self, ui: &mut Ui, recipe: &mut Recipe) {
        ui.horizontal_wrapped(|ui| {
            for brush in Brush::NAMES.iter().filter_map(|name| name.parse::<Brush>().ok()) {
                let is_chosen = self.chosen == Some(brush);
                if ui.add(egui::Button::new(title(brush.name())).selected(is_chosen)).clicked() {
                    self.chosen = (!is_chosen).then_some(brush);
                }
            }
        });
        let Some(brush) = self.chosen else {
            ui.weak("Choose a brush, and drag on the land.");
            return;
        };
        row(ui, "brush radius", "[ and ]", |ui| Dial::new(Dab::RADIUS, "m").show(ui, &mut self.radius));
        row(ui, "brush strength", "How quickly it works.", |ui| Dial::new(0.0..=1.0, "").show(ui, &mut self.strength));
        row(ui, "hardness", "The share of the radius in which it has its full effect.", |ui| {
            Dial::new(0.0..=1.0, "").show(ui, &mut self.hardness)
        });
        if brush == Brush::Flatten {
            row(ui, "to height", "Without one, it is that of the ground where a stroke starts.", |ui| {
                optional(ui, &mut self.height, 0.0, |ui, height| {
                    drop(Dial::new(-30_000.0..=30_000.0, "m").show(ui, height))
                })
            });
        }
        self.layer = self.layer.min(recipe.layers.len() - 1);
        if brush == Brush::Paint {
            ui.horizontal_wrapped(|ui| {
                for (index, layer) in recipe.layers.iter().enumerate() {
                    let swatch = egui::RichText::new("■").color(color(layer.color));
                    if ui.add(egui::Button::new((swatch, &layer.name)).selected(index == self.layer)).clicked() {
                        self.layer = index;
                    }
                }
            });
        }
        ui.weak("The right button looks around. Esc puts the brush down.");
        if !recipe.strokes.is_empty() && ui.button("Remove all strokes").clicked() {
            recipe.strokes = Strokes::default();
        }
    }

    /// Follows this frame's input, and adds to `strokes`.
    pub fn work(&mut self, ui: &Ui, scene: &Scene, strokes: &mut Strokes) -> Result<()> {
        let is_typing = ui.ctx().text_edit_focused();
        let (events, time) = ui.input(|input| (input.events.clone(), input.time));
        for event in events {
            match event {
                Event::PointerButton { pos, button: PointerButton::Primary, pressed, .. } => {
                    if !pressed {
                        self.drag_to(pos, time, scene, strokes)?;
                        self.stroke = None;
                    } else if is_on_picture(ui, pos) {
                        self.press(pos, time, scene, strokes)?;
                    }
                }
                Event::PointerMoved(pos)
                    if self.stroke.as_ref().is_some_and(|own| own.cursor.distance(pos) > LEAST_MOVE) =>
                {
                    self.drag_to(pos, time, scene, strokes)?;
                }
                Event::Key { key, physical_key, pressed: true, .. } if !is_typing => {
                    self.press_key(physical_key.unwrap_or(key))
                }
                _ => {}
            }
        }
        self.stroke.take_if(|_| self.chosen.is_none() || !ui.input(|input| input.pointer.primary_down()));
        // The camera may have moved under a resting cursor.
        if let Some(cursor) = self.stroke.as_ref().map(|stroke| stroke.cursor) {
            self.drag_to(cursor, time, scene, strokes)?;
        }
        let Some(&Stroke { last, last_time, .. }) = self.stroke.as_ref() else { return Ok(()) };
        let touches = ((time - last_time) / RESTING_PERIOD).min(MOST_RESTING_TOUCHES) as u32;
        (0..touches).try_for_each(|_| self.touch(last, time, scene, strokes))
    }

    fn press_key(&mut self, key: Key) {
        match key {
            Key::Escape => self.chosen = None,
            Key::OpenBracket => self.radius = (self.radius / RADIUS_STEP).max(*Dab::RADIUS.start()),
            Key::CloseBracket => self.radius = (self.radius * RADIUS_STEP).min(*Dab::RADIUS.end()),
            _ => {}
        }
    }

    fn press(&mut self, cursor: Pos2, time: f64, scene: &Scene, strokes: &mut Strokes) -> Result<()> {
        let Some(start) = self.chosen.and_then(|_| scene.pick(cursor)) else { return Ok(()) };
        self.stroke = Some(Stroke { before: scene.world.clone(), start, last: start.xz(), last_time: time, cursor });
        self.touch(start.xz(), time, scene, strokes)
    }

    fn drag_to(&mut self, cursor: Pos2, time: f64, scene: &Scene, strokes: &mut Strokes) -> Result<()> {
        let Some(stroke) = &mut self.stroke else { return Ok(()) };
        stroke.cursor = cursor;
        let Some(hit) = stroke.before.cast_rays(&[scene.ray(cursor)], scene.style)[0] else { return Ok(()) };
        let [from, to] = [stroke.last, hit.position.xz()];
        let gap = SPACING * self.radius;
        let touches = (from.distance(to) / gap).floor();
        if touches > LONGEST_JUMP {
            return self.touch(to, time, scene, strokes);
        }
        (1..=touches as u32)
            .try_for_each(|touch| self.touch(from.move_towards(to, f64::from(touch) * gap), time, scene, strokes))
    }

    fn touch(&mut self, at: DVec2, time: f64, scene: &Scene, strokes: &mut Strokes) -> Result<()> {
        let (Some(brush), Some(stroke)) = (self.chosen, &mut self.stroke) else { return Ok(()) };
        stroke.last = at;
        stroke.last_time = time;
        let height = match brush {
            Brush::Flatten => self.height.unwrap_or(stroke.start.y),
            _ => self.radius * RISE / SHARE,
        };
        let dab =
            Dab::new(brush, at.into(), self.radius).with_hardness(self.hardness).with_strength(self.strength * SHARE);
        scene.world.brush(&dab.with_height(height).with_layer(self.layer), strokes)
    }

    /// Draws the brush where it is working, or else at the ground under the cursor.
    pub fn draw_ring(&self, painter: &Painter, scene: &Scene, pointed_at: Option<DVec3>) {
        let middle = self.stroke.as_ref().map(|stroke| stroke.last).or(pointed_at.map(Vec3Swizzles::xz));
        if let Some(middle) = middle.filter(|_| self.chosen.is_some()) {
            scene.draw_ring(painter, middle, self.radius * self.hardness, Color32::from_white_alpha(130));
            scene.draw_ring(painter, middle, self.radius, Color32::WHITE);
        }
    }
}

/// Whether a point is clear of the panel, the overlays and any dialog.
fn is_on_picture(ui: &Ui, point: Pos2) -> bool {
    let is_covered = ui.ctx().layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background);
    ui.available_rect_before_wrap().contains(point) && !is_covered
}
