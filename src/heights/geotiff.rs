//! What a GeoTIFF's tags say of its cells and its no-data.

use tiff::tags::Tag;

use super::{
    earth::metres_of_degrees,
    source::Layout,
    tiff_file::{Tiff, refusal},
};

const MODEL_TYPE_KEY: u16 = 1024;
const LINEAR_UNITS_KEY: u16 = 3076;
const VERTICAL_UNITS_KEY: u16 = 4099;
const GEOGRAPHIC: u16 = 2;
const FOOT: u16 = 9002;
const SURVEY_FOOT: u16 = 9003;

pub(super) fn describe(tiff: &mut Tiff, layout: &mut Layout) -> Result<(), String> {
    let no_data = tiff.find_tag(Tag::GdalNodata).map_err(refusal)?.and_then(|text| text.into_string().ok());
    layout.no_data = no_data.and_then(|text| text.trim().parse::<f64>().ok()).map(|number| number as f32);

    let keys: Vec<u16> = tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag).map_err(refusal)?.unwrap_or_default();
    // After a header, each entry is a key, where its value is (0 for here), a count and the value.
    let key =
        |wanted| keys.as_chunks::<4>().0.iter().skip(1).find(|entry| entry[..2] == [wanted, 0]).map(|entry| entry[3]);
    layout.is_in_metres |= !keys.is_empty();
    if matches!(key(VERTICAL_UNITS_KEY), Some(FOOT | SURVEY_FOOT)) {
        layout.notes.push("its heights are in feet, but were taken as metres; scale them by 0.3048".into());
    }

    let Some(Placing { step, middle_y, runs_north }) = Placing::read(tiff, layout.grid.size(0)[1])? else {
        return Ok(());
    };
    layout.is_in_metres = true;
    layout.south_first = runs_north;
    let latitude = middle_y.filter(|latitude| latitude.abs() < 90.0);
    let is_in_degrees = key(MODEL_TYPE_KEY).map(|model| model == GEOGRAPHIC).unwrap_or_else(|| {
        let seems_so = latitude.is_some() && step[0] < 0.01;
        let unit = if seems_so { "degrees" } else { "metres" };
        layout.notes.push(format!("assumed that its pixel scale is in {unit}"));
        seems_so
    });
    let cell = if is_in_degrees {
        if latitude.is_none() {
            layout.notes.push("assumed the equator, as it gives no latitude".into());
        }
        metres_of_degrees(step, latitude.unwrap_or(0.0))
    } else {
        let unit = match key(LINEAR_UNITS_KEY) {
            Some(FOOT) => 0.3048,
            Some(SURVEY_FOOT) => 1200.0 / 3937.0,
            _ => 1.0,
        };
        step.map(|step| step * unit)
    };
    layout.cell = cell.iter().all(|side| side.is_normal() && *side > 0.0).then_some(cell);
    Ok(())
}

/// Where the samples lie, in the file's own units.
struct Placing {
    step: [f64; 2],
    middle_y: Option<f64>,
    runs_north: bool,
}

impl Placing {
    fn read(tiff: &mut Tiff, rows: usize) -> Result<Option<Self>, String> {
        let mut doubles = |tag| {
            let value = tiff.find_tag(tag).map_err(refusal);
            value.map(|value| value.and_then(|value| value.into_f64_vec().ok()).unwrap_or_default())
        };
        let half = rows as f64 / 2.0;
        if let [east, south, ..] = doubles(Tag::ModelPixelScaleTag)?[..] {
            let middle_y = match doubles(Tag::ModelTiepointTag)?[..] {
                [_, row, _, _, y, ..] => Some(y - (half - row) * south),
                _ => None,
            };
            return Ok(Some(Self { step: [east.abs(), south.abs()], middle_y, runs_north: south < 0.0 }));
        }
        let [x_by_column, x_by_row, _, _, y_by_column, y_by_row, _, y, ..] = doubles(Tag::ModelTransformationTag)?[..]
        else {
            return Ok(None);
        };
        let step = [[x_by_column, y_by_column], [x_by_row, y_by_row]].map(|[x, y]| (x * x + y * y).sqrt());
        Ok(Some(Self { step, middle_y: Some(y + half * y_by_row), runs_north: y_by_row > 0.0 }))
    }
}
