//! One setting of a recipe, read, written and checked by its kind.

use std::ops::RangeInclusive;

use toml_edit::{Array, Value};

use super::{Choice, Color, LayerChanges, Seed, Species};
use crate::error::{Error, Result, check_range};

/// A setting with its description, borrowed from a recipe.
#[non_exhaustive]
pub struct Setting<'a> {
    /// Its key within its table.
    pub name: &'static str,
    /// What it does.
    pub doc: &'static str,
    /// Its unit, or nothing.
    pub unit: &'static str,
    /// What each of its numbers must lie in.
    pub range: RangeInclusive<f64>,
    /// Its value.
    pub slot: Slot<'a>,
}

/// A setting's value, by kind.
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Slot<'a> {
    Number(&'a mut f64),
    MaybeNumber(&'a mut Option<f64>),
    Whole(&'a mut i32),
    Pair(&'a mut [f64; 2]),
    MaybePair(&'a mut Option<[f64; 2]>),
    Path(&'a mut Vec<[f64; 2]>),
    Size(&'a mut Option<[u32; 2]>),
    Curve(&'a mut Vec<[f64; 2]>),
    Flag(&'a mut bool),
    Choice(&'a mut dyn Choice),
    Color(&'a mut Color),
    MaybeColor(&'a mut Option<Color>),
    Text(&'a mut String),
    Seed(&'a mut Seed),
    Species(&'a mut Species),
    File(&'a mut Option<String>),
    Changes(&'a mut LayerChanges),
}

const NONE: &str = "none";

impl Setting<'_> {
    /// What it may be, in words: its range and unit, or its choices.
    pub fn allowed(&self) -> String {
        match &self.slot {
            Slot::Choice(choice) => choice.names().join(", "),
            Slot::Flag(_) => "true, false".into(),
            Slot::Color(_) | Slot::MaybeColor(_) | Slot::Text(_) | Slot::Seed(_) => String::new(),
            Slot::File(_) | Slot::Changes(_) => String::new(),
            Slot::Species(_) => format!("{}, or a .glb file", Species::names()),
            _ => format!("{} to {} {}", self.range.start(), self.range.end(), self.unit).trim_end().into(),
        }
    }

    /// Its value as a world file writes it.
    pub fn text(&self) -> String {
        self.value().to_string()
    }

    /// Whether both have one value. It is far quicker than comparing their texts.
    pub(super) fn equals(&self, other: &Setting) -> bool {
        match (&self.slot, &other.slot) {
            (Slot::Number(own), Slot::Number(other)) => own == other,
            (Slot::MaybeNumber(own), Slot::MaybeNumber(other)) => own == other,
            (Slot::MaybePair(own), Slot::MaybePair(other)) => own == other,
            (Slot::Path(own), Slot::Path(other)) => own == other,
            (Slot::Size(own), Slot::Size(other)) => own == other,
            (Slot::Flag(own), Slot::Flag(other)) => own == other,
            (Slot::Choice(own), Slot::Choice(other)) => own.name() == other.name(),
            (Slot::Text(own), Slot::Text(other)) => own == other,
            (Slot::File(own), Slot::File(other)) => own == other,
            _ => self.text() == other.text(),
        }
    }

    pub(super) fn value(&self) -> Value {
        let pair = |pair: &[f64; 2]| Value::from(Array::from_iter(*pair));
        match &self.slot {
            Slot::Number(number) => (**number).into(),
            Slot::MaybeNumber(number) => number.map_or(NONE.into(), Value::from),
            Slot::Whole(number) => i64::from(**number).into(),
            Slot::Pair(numbers) => pair(numbers),
            Slot::MaybePair(numbers) => numbers.as_ref().map_or(NONE.into(), pair),
            Slot::Size(size) => size.map_or(NONE.into(), |size| Array::from_iter(size.map(i64::from)).into()),
            Slot::Curve(points) | Slot::Path(points) => Array::from_iter(points.iter().map(pair)).into(),
            Slot::Flag(flag) => (**flag).into(),
            Slot::Choice(choice) => choice.name().into(),
            Slot::Color(color) => color.to_string().into(),
            Slot::MaybeColor(color) => color.map_or(NONE.into(), |color| color.to_string().into()),
            Slot::Text(text) => text.as_str().into(),
            Slot::Seed(Seed::Integer(number)) if i64::try_from(*number).is_ok() => (*number as i64).into(),
            Slot::Seed(Seed::Decimal(number)) => (*number).into(),
            Slot::Seed(seed) => seed.to_string().into(),
            Slot::Species(species) => species.to_string().into(),
            Slot::File(path) => path.as_deref().unwrap_or(NONE).into(),
            Slot::Changes(changes) => changes.to_table().into(),
        }
    }

    /// Takes a value of the right kind. Ranges are left to [`Self::check`].
    pub(super) fn assign(&mut self, value: &Value) -> Result<(), String> {
        let is_none =
            value.as_bool() == Some(false) || value.as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case(NONE));
        let range = self.range.clone();
        let whole = |value: &Value| match number(value)? {
            found if found.fract() != 0.0 => Err(expected("a whole number", value)),
            found if !range.contains(&found) => {
                Err(format!("{found} is out of range; it must be from {} to {}", range.start(), range.end()))
            }
            found => Ok(found),
        };
        match &mut self.slot {
            Slot::MaybeNumber(slot) if is_none => **slot = None,
            Slot::Size(slot) if is_none => **slot = None,
            Slot::MaybeColor(slot) if is_none => **slot = None,
            Slot::File(slot) if is_none => **slot = None,
            Slot::Changes(slot) if is_none => **slot = LayerChanges::default(),
            Slot::MaybePair(slot) if is_none => **slot = None,
            Slot::Curve(slot) | Slot::Path(slot) if is_none => slot.clear(),
            Slot::Number(slot) => **slot = number(value)?,
            Slot::MaybeNumber(slot) => **slot = Some(number(value)?),
            Slot::Whole(slot) => **slot = whole(value)? as i32,
            Slot::Pair(slot) => **slot = two(value, number)?,
            Slot::Size(slot) => **slot = Some(two(value, whole)?.map(|side| side as u32)),
            // Lengths, whose range is all above 0, may be one number for both.
            Slot::MaybePair(slot) if !value.is_array() && *range.start() > 0.0 => **slot = Some([number(value)?; 2]),
            Slot::MaybePair(slot) => **slot = Some(two(value, number)?),
            Slot::Curve(slot) => **slot = points(value, "a list of [value, new value] points")?,
            Slot::Path(slot) => **slot = points(value, "a list of [x, z] points")?,
            Slot::Flag(slot) => {
                **slot = text(value)
                    .ok()
                    .and_then(|word| word.to_lowercase().parse().ok())
                    .ok_or_else(|| expected("true or false", value))?;
            }
            Slot::Choice(slot) => slot.choose(&text(value)?)?,
            Slot::Color(slot) => **slot = text(value)?.parse()?,
            Slot::MaybeColor(slot) => **slot = Some(text(value)?.parse()?),
            Slot::Text(slot) => **slot = text(value)?,
            Slot::Species(slot) => **slot = text(value)?.parse()?,
            Slot::File(slot) => **slot = Some(text(value)?),
            Slot::Changes(_) => return Err(expected("a table of layers, like { grass = { trees = 0.1 } }", value)),
            Slot::Seed(_) if value.as_float().is_some_and(|seed| !seed.is_finite()) => {
                return Err(expected("a finite number or text", value));
            }
            Slot::Seed(slot) => **slot = text(value)?.as_str().into(),
        }
        Ok(())
    }

    pub(crate) fn check(&self, key: &str) -> Result<()> {
        let numbers: Vec<f64> = match &self.slot {
            Slot::Number(number) => vec![**number],
            Slot::MaybeNumber(number) => number.iter().copied().collect(),
            Slot::Whole(number) => vec![f64::from(**number)],
            Slot::Pair(pair) => pair.to_vec(),
            Slot::Size(size) => size.iter().flatten().map(|&side| f64::from(side)).collect(),
            Slot::MaybePair(pair) => pair.iter().flatten().copied().collect(),
            Slot::Curve(points) | Slot::Path(points) => points.concat(),
            Slot::Seed(Seed::Decimal(number)) if !number.is_finite() => {
                return Err(Error::setting(key, "must be finite"));
            }
            Slot::Species(Species::Model(path)) => {
                return path.parse::<Species>().map(drop).map_err(|problem| Error::setting(key, problem));
            }
            _ => Vec::new(),
        };
        numbers.into_iter().try_for_each(|number| check_range(key, number, *self.range.start(), *self.range.end()))
    }
}

fn expected(kind: &str, found: &Value) -> String {
    format!("expected {kind}, found {}", found.clone().decorated("", ""))
}

pub(super) fn number(value: &Value) -> Result<f64, String> {
    let quoted = || value.as_str()?.trim().parse().ok();
    value
        .as_float()
        .or(value.as_integer().map(|whole| whole as f64))
        .or_else(quoted)
        .ok_or_else(|| expected("a number", value))
}

pub(super) fn text(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.value().clone()),
        Value::Integer(number) => Ok(number.value().to_string()),
        Value::Float(number) => Ok(number.value().to_string()),
        Value::Boolean(flag) => Ok(flag.value().to_string()),
        Value::Datetime(date) => Ok(date.value().to_string()),
        _ => Err(expected("text", value)),
    }
}

fn points(value: &Value, kind: &str) -> Result<Vec<[f64; 2]>, String> {
    value.as_array().ok_or_else(|| expected(kind, value))?.iter().map(|point| two(point, number)).collect()
}

fn two(value: &Value, each: impl Fn(&Value) -> Result<f64, String>) -> Result<[f64; 2], String> {
    match value.as_array().map(|array| array.iter().collect::<Vec<_>>()).as_deref() {
        Some([first, second]) => Ok([each(first)?, each(second)?]),
        _ => Err(expected("two numbers, like [256, 256]", value)),
    }
}
