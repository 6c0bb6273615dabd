//! A number as a slider and a field, in the unit that suits a person. Only an edit changes it.

use std::ops::RangeInclusive;

use egui::{DragValue, Response, Slider, Ui, emath::Numeric, vec2};

const SHOWN_DIGITS: i32 = 4;
/// Of a converted number. More would only clutter the world file.
const STORED_DIGITS: i32 = 7;
/// A range that starts below this is far wider than what is usual, and gets no slider.
const LOWEST_SLIDER: f64 = -1000.0;

/// How a stored number becomes the one that is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    AsStored,
    Times(f64),
    Inverted,
}

impl Shown {
    fn of(self, stored: f64) -> f64 {
        match self {
            Self::AsStored => stored,
            Self::Times(factor) => stored * factor,
            Self::Inverted => stored.recip(),
        }
    }

    fn stored(self, shown: f64) -> f64 {
        match self {
            Self::AsStored => shown,
            Self::Times(factor) => rounded(shown / factor, STORED_DIGITS),
            Self::Inverted => rounded(shown.recip(), STORED_DIGITS),
        }
    }

    fn range(self, stored: &RangeInclusive<f64>) -> RangeInclusive<f64> {
        let [first, last] = [stored.start(), stored.end()].map(|&end| self.of(end));
        first.min(last)..=first.max(last)
    }
}

/// How a number is edited. The ranges are of the stored number.
#[derive(Clone)]
pub struct Dial {
    /// What may be typed.
    pub allowed: RangeInclusive<f64>,
    /// What the slider spans.
    pub usual: RangeInclusive<f64>,
    pub shown: Shown,
    pub unit: &'static str,
}

impl Dial {
    pub fn new(allowed: RangeInclusive<f64>, unit: &'static str) -> Self {
        Self { usual: allowed.clone(), allowed, shown: Shown::AsStored, unit }
    }

    /// What may be typed, in words.
    pub fn limits(&self) -> String {
        let (low, high) = self.shown.range(&self.allowed).into_inner();
        format!("{} to {}{}", text(low), text(high), self.suffix())
    }

    /// Fills the rest of the row.
    pub fn show<T: Numeric>(&self, ui: &mut Ui, value: &mut T) -> Response {
        let (low, high) = self.shown.range(&self.usual).into_inner();
        if low < LOWEST_SLIDER {
            return self.field(ui, value, 0.1);
        }
        let is_logarithmic = low > 0.0 && high / low > 150.0;
        let span = if is_logarithmic { self.shown.of(value.to_f64()) * 2.0 } else { high - low };
        ui.spacing_mut().slider_width =
            (ui.available_width() - field_width(ui) - ui.spacing().item_spacing.x).max(16.0);
        let slider = Slider::from_get_set(low..=high, self.access(value));
        let slider = if T::INTEGRAL { slider.integer() } else { slider };
        let slider = slider.logarithmic(is_logarithmic).clamping(egui::SliderClamping::Edits).show_value(false);
        let response = ui.add(slider.trailing_fill(true));
        self.field(ui, value, span / 300.0).labelled_by(response.id);
        response
    }

    /// The field alone. Dragging it by a point changes it by `speed`.
    pub fn field<T: Numeric>(&self, ui: &mut Ui, value: &mut T, speed: f64) -> Response {
        let before = text(self.shown.of(value.to_f64()));
        // A field that is entered and left hands back its own rounded text.
        let parse = |typed: &str| typed.trim().parse().ok().filter(|number: &f64| typed != before && !number.is_nan());
        let field = DragValue::from_get_set(self.access(value))
            .range(self.shown.range(&self.allowed))
            .clamp_existing_to_range(false)
            .speed(if T::INTEGRAL && speed >= 0.1 { speed.max(1.0) } else { speed })
            .custom_formatter(|number, _| text(number))
            .custom_parser(parse)
            .suffix(self.suffix())
            .min_size(vec2(field_width(ui), ui.spacing().interact_size.y));
        ui.spacing_mut().button_padding.x = 2.0;
        ui.add(field)
    }

    fn access<T: Numeric>(&self, value: &mut T) -> impl FnMut(Option<f64>) -> f64 {
        move |edited| {
            if let Some(edited) = edited.filter(|&edited| edited != self.shown.of(value.to_f64())) {
                let stored = self.shown.stored(edited).clamp(*self.allowed.start(), *self.allowed.end());
                *value = T::from_f64(if T::INTEGRAL { stored.round() } else { stored });
            }
            self.shown.of(value.to_f64())
        }
    }

    fn suffix(&self) -> String {
        match self.unit {
            "" | "samples" => String::new(),
            "degrees" => "°".into(),
            "1/m" => "/m".into(),
            unit => format!(" {unit}"),
        }
    }
}

/// Room for "0.000006/m". It is fixed, or a slider would change its length as it is dragged.
fn field_width(ui: &Ui) -> f32 {
    (egui::TextStyle::Button.resolve(ui.style()).size * 5.9).round()
}

/// To this many significant digits, but never coarser than a whole number.
fn rounded(number: f64, digits: i32) -> f64 {
    let decimals = (f64::from(digits - 1) - number.abs().log10().floor()).clamp(0.0, 15.0);
    egui::emath::round_to_decimals(number, decimals as usize)
}

fn text(number: f64) -> String {
    (rounded(number, SHOWN_DIGITS) + 0.0).to_string()
}

/// A length on a chart.
pub fn metres(height: f64) -> String {
    format!("{} m", rounded(height, 3))
}

pub fn kilometres(metres: f64) -> String {
    rounded(metres / 1000.0, 3).to_string()
}
