//! `farland bench`: the cases of a group take turns, run by run, so that drift in the machine touches all alike.

mod changes;
mod city;
mod compare;
mod drawing;
mod exports;
mod frames;
mod generation;
mod maps;
mod queries;

use std::time::Instant;

use anyhow::{Context, Result};
use farland::{Error, Gpu, Recipe, World};
use serde_json::{Value, json};

use crate::{
    args::BenchArgs,
    console::{self, Console},
};

/// Something to time, already warmed up.
pub trait Case {
    fn runs(&self) -> usize;
    /// Does the work once, and returns when the GPU has finished it.
    fn run(&mut self, index: usize) -> Result<()>;
    /// Checks the result, and returns the figures to report beside the times.
    fn finish(&mut self) -> Result<Value>;
}

type Setup = fn(&Gpu) -> Result<Box<dyn Case>>;
type Group = &'static [(&'static str, Setup)];

const GROUPS: &[Group] = &[
    generation::NOISE,
    generation::UNTUNED,
    generation::MESH,
    drawing::FRAME,
    drawing::FLIGHTS,
    drawing::SMOOTH_FLIGHTS,
    drawing::OTHER_FLIGHTS,
    changes::HILLS,
    changes::CITY,
    changes::HILL_CITY,
    changes::MAP,
    city::PAPER,
    city::HILLS,
    exports::EXPORTS,
    maps::MAPS,
    queries::QUERIES,
];

pub fn run(args: &BenchArgs, console: &Console) -> Result<()> {
    let names: Vec<&str> = GROUPS.iter().copied().flatten().map(|(name, _)| *name).collect();
    if args.list {
        return console.result(&names.join("\n"), json!({ "cases": names }));
    }
    if let Some(unknown) = args.cases.iter().find(|case| !names.contains(&case.as_str())) {
        return Err(Error::Input(format!("there is no case `{unknown}`; the cases are {}", names.join(", "))).into());
    }
    let earlier = args.compare.as_deref().map(compare::read).transpose()?;
    let gpu = console.gpu()?;
    let mut results = Vec::new();
    for group in GROUPS {
        let chosen =
            group.iter().filter(|(name, _)| args.cases.is_empty() || args.cases.iter().any(|case| case == name));
        results.extend(measure(&gpu, chosen.copied().collect())?);
    }
    if let Some(earlier) = earlier {
        results.iter_mut().for_each(|result| compare::annotate(result, &earlier));
    }
    let info = gpu.adapter.get_info();
    let heading =
        format!("{}\n{:<22}{:>11}{:>11}{:>6}", console::describe(&info), "case", "median ms", "p99 ms", "runs");
    let text = results.iter().map(line).fold(heading, |text, line| text + "\n" + &line);
    console.result(&text, json!({ "adapter": console::adapter_json(&info), "cases": results }))
}

fn measure(gpu: &Gpu, chosen: Vec<(&str, Setup)>) -> Result<Vec<Value>> {
    let mut cases = Vec::new();
    for (name, setup) in chosen {
        cases.push((name, setup(gpu).with_context(|| format!("in {name}"))?, Vec::new()));
    }
    let rounds = cases.iter().map(|(_, case, _)| case.runs()).max().unwrap_or(0);
    let bar =
        console::progress_bar(rounds as u64)?.with_message(cases.first().map_or("", |(name, ..)| name).to_owned());
    for round in bar.wrap_iter(0..rounds) {
        for (_, case, times) in cases.iter_mut().filter(|(_, case, _)| round < case.runs()) {
            let start = Instant::now();
            case.run(round)?;
            times.push(start.elapsed().as_secs_f64() * 1000.0);
        }
    }
    let summary = |(name, mut case, mut times): (&str, Box<dyn Case>, Vec<f64>)| {
        times.sort_by(f64::total_cmp);
        let at =
            |share: f64| (times[((times.len() as f64 * share).ceil() as usize).max(1) - 1] * 1000.0).round() / 1000.0;
        let times = json!({ "name": name, "median_ms": at(0.5), "p99_ms": at(0.99), "runs": times.len(), "p25_ms": at(0.25), "p75_ms": at(0.75), "mean_ms": (times.iter().sum::<f64>() / times.len() as f64 * 1000.0).round() / 1000.0 });
        Ok(console::merged(times, case.finish().with_context(|| format!("in {name}"))?))
    };
    cases.into_iter().map(summary).collect()
}

fn line(result: &Value) -> String {
    let [median, p99, runs] = ["median_ms", "p99_ms", "runs"].map(|key| result[key].as_f64().unwrap_or(0.0));
    let extras = result
        .as_object()
        .into_iter()
        .flatten()
        .skip(6)
        .map(|(key, value)| format!("  {key} {}", value.as_str().map_or(value.to_string(), String::from)));
    format!(
        "{:<22}{median:>11.3}{p99:>11.3}{runs:>6}{}",
        result["name"].as_str().unwrap_or(""),
        extras.collect::<String>()
    )
}

/// Warms a case up.
fn run_once(mut case: impl Case + 'static) -> Result<Box<dyn Case>> {
    case.run(0)?;
    Ok(Box::new(case))
}

fn world(preset: &str, overrides: &[&str]) -> Result<World> {
    Ok(World::new(Recipe::open(preset, overrides)?)?)
}
