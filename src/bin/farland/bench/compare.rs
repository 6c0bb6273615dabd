//! `farland bench --compare`.

use std::path::Path;

use anyhow::Result;
use farland::Error;
use serde_json::Value;

/// Two runs on one machine differ by this much for no reason.
const DRIFT: f64 = 0.1;

pub fn read(path: &Path) -> Result<Vec<Value>> {
    let refuse = |cause: String| {
        Error::Input(format!("{} is not the output of `farland bench --json`: {cause}", path.display()))
    };
    let text = std::fs::read_to_string(path).map_err(|cause| refuse(cause.to_string()))?;
    let report: Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| refuse(cause.to_string()))?;
    Ok(report["cases"].as_array().cloned().ok_or_else(|| refuse("it has no cases".into()))?)
}

/// A change counts if the medians differ by more than the drift, and the middle halves of the runs do not overlap.
pub fn annotate(result: &mut Value, earlier: &[Value]) {
    let quartiles = |case: &Value| {
        let median = case["median_ms"].as_f64().filter(|median| *median > 0.0)?;
        Some(["p25_ms", "median_ms", "p75_ms"].map(|key| case[key].as_f64().unwrap_or(median)))
    };
    let before = earlier.iter().find(|case| case["name"] == result["name"]).and_then(quartiles);
    result["change"] = match before.zip(quartiles(result)) {
        None => "new".into(),
        Some((old, new)) if new[1] > old[1] * (1.0 + DRIFT) && new[0] > old[2] => {
            format!("slower, {:.2}x", new[1] / old[1]).into()
        }
        Some((old, new)) if old[1] > new[1] * (1.0 + DRIFT) && old[0] > new[2] => {
            format!("faster, {:.2}x", old[1] / new[1]).into()
        }
        Some(_) => "within noise".into(),
    };
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn only_a_change_beyond_the_spread_counts() {
        let case =
            |name, low, median, high| json!({ "name": name, "p25_ms": low, "median_ms": median, "p75_ms": high });
        let earlier = [case("a", 9.0, 10.0, 11.0)];
        for (mut now, expected) in [
            (case("a", 19.0, 20.0, 21.0), "slower, 2.00x"),
            (case("a", 4.0, 5.0, 6.0), "faster, 2.00x"),
            (case("a", 10.0, 13.0, 16.0), "within noise"),
            (case("b", 1.0, 1.0, 1.0), "new"),
        ] {
            super::annotate(&mut now, &earlier);
            assert_eq!(now["change"], expected);
        }
    }
}
