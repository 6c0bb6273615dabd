//! `farland bench`: the cases of a group, or those that are named, take turns, so that drift in the machine touches all
//! alike.

mod changes;
mod city;
mod compare;
mod cpu;
mod drainage;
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
    adapter::{Adapter, Description},
    args::BenchArgs,
    console::{self, Console},
};

/// Something to time, already warmed up.
pub trait Case {
    fn runs(&self) -> usize;
    /// Sets the stage for a run. It is not timed.
    fn prepare(&mut self, _index: usize) -> Result<()> {
        Ok(())
    }
    /// Does the work once, and returns when the GPU has finished it.
    fn run(&mut self, index: usize) -> Result<()>;
    /// Checks the result, and returns the figures to report beside the times.
    fn finish(&mut self) -> Result<Value>;
}

/// What the cases run on.
pub struct Rig {
    gpu: Option<Gpu>,
    /// What `farland map` and `farland export` would generate on.
    generating_gpu: Option<Gpu>,
}

impl Rig {
    fn open(adapter: &Adapter) -> Result<Self> {
        let generating_gpu = adapter.generating_gpu()?;
        let gpu = if generating_gpu.is_some() { generating_gpu.clone() } else { adapter.gpu_if_any()? };
        Ok(Self { gpu, generating_gpu })
    }

    fn gpu(&self) -> Result<&Gpu> {
        Ok(self.gpu.as_ref().ok_or(NeedsGpu)?)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("this case needs a GPU or a software driver")]
struct NeedsGpu;

type Setup = fn(&Rig) -> Result<Box<dyn Case>>;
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
    changes::WILDS,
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
    let rig = Rig::open(&console.adapter)?;
    let mut results = Vec::new();
    if args.cases.is_empty() {
        for group in GROUPS {
            results.extend(measure(&rig, group.to_vec(), false)?);
        }
    } else {
        let named = GROUPS.iter().copied().flatten().filter(|(name, _)| args.cases.iter().any(|case| case == name));
        results = measure(&rig, named.copied().collect(), true)?;
    }
    if let Some(earlier) = earlier {
        results.iter_mut().for_each(|result| compare::annotate(result, &earlier));
    }
    let adapter = Description::of(rig.gpu.as_ref());
    let heading = format!("{}\n{:<22}{:>11}{:>11}{:>6}", adapter.text(), "case", "median ms", "p99 ms", "runs");
    let text = results.iter().map(line).fold(heading, |text, line| text + "\n" + &line);
    console.result(&text, json!({ "adapter": adapter.json(), "cases": results }))
}

/// With no GPU, the cases that need one are left out, unless they `are_named`.
fn measure(rig: &Rig, chosen: Vec<(&str, Setup)>, are_named: bool) -> Result<Vec<Value>> {
    let mut cases = Vec::new();
    for (name, setup) in chosen {
        match setup(rig) {
            Err(error) if error.is::<NeedsGpu>() && !are_named => {}
            case => cases.push((name, case.with_context(|| format!("in {name}"))?, Vec::new())),
        }
    }
    let rounds = cases.iter().map(|(_, case, _)| case.runs()).max().unwrap_or(0);
    let bar =
        console::progress_bar(rounds as u64)?.with_message(cases.first().map_or("", |(name, ..)| name).to_owned());
    for round in bar.wrap_iter(0..rounds) {
        // One with fewer runs has them spread evenly over the rounds.
        for (_, case, times) in cases.iter_mut().filter(|(_, case, times)| times.len() * rounds <= round * case.runs())
        {
            let run = times.len();
            case.prepare(run)?;
            let start = Instant::now();
            case.run(run)?;
            times.push(start.elapsed().as_secs_f64() * 1000.0);
        }
    }
    let summary = |(name, mut case, times): (&str, Box<dyn Case>, Vec<f64>)| {
        Ok(console::merged(statistics(name, times), case.finish().with_context(|| format!("in {name}"))?))
    };
    cases.into_iter().map(summary).collect()
}

fn statistics(name: &str, mut times: Vec<f64>) -> Value {
    times.sort_by(f64::total_cmp);
    let rounded = |milliseconds: f64| (milliseconds * 1000.0).round() / 1000.0;
    let at = |share: f64| rounded(times[((times.len() as f64 * share).ceil() as usize).max(1) - 1]);
    json!({
        "name": name,
        "median_ms": at(0.5),
        "p99_ms": at(0.99),
        "runs": times.len(),
        "p25_ms": at(0.25),
        "p75_ms": at(0.75),
        "mean_ms": rounded(times.iter().sum::<f64>() / times.len() as f64),
    })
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
    case.prepare(0)?;
    case.run(0)?;
    Ok(Box::new(case))
}

fn world(preset: &str, overrides: &[&str]) -> Result<World> {
    Ok(World::new(Recipe::open(preset, overrides)?)?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn percentiles_are_by_nearest_rank() {
        let found = super::statistics("a", (1..=200).rev().map(f64::from).collect());
        let figures = ["p25_ms", "median_ms", "p75_ms", "p99_ms", "mean_ms"].map(|key| found[key].as_f64().unwrap());
        assert_eq!(figures, [50.0, 100.0, 150.0, 198.0, 100.5]);
    }
}
