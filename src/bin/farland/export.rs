//! `farland export`.

use std::path::Path;

use anyhow::Result;
use farland::{Export, Exported};
use serde_json::json;

use crate::{
    adapter::{self, Description},
    args::ExportArgs,
    console::{self, Console},
    output::Output,
};

const BAR_STEPS: f64 = 1000.0;

pub fn run(args: &ExportArgs, console: &Console) -> Result<()> {
    let world = args.world.open()?;
    let defaults = Export::new(&world, args.format);
    let export = defaults
        .with_tile(args.tile)
        .with_only_tile(args.only_tile)
        .with_style(args.style.unwrap_or(defaults.style))
        .with_max_error(args.max_error.unwrap_or(defaults.max_error))
        .with_local(args.local)
        .with_range(args.range)
        .with_thin(args.thin)
        .with_parts_left_out(args.without.iter().copied().collect())
        .with_collision(args.collision)
        .with_force(args.force);
    let export = export.framed(&world, args.region.framing());
    Output::check_folder(&args.output)?;
    export.check(&world)?;

    let gpu = console.adapter.generating_gpu()?;
    console::catch_interrupts()?;
    let bar = console::progress_bar(BAR_STEPS as u64)?.with_message("exporting");
    let exported = export.write_with(adapter::sampler(gpu.as_ref(), &world)?, &args.output, |share| {
        bar.set_position((share * BAR_STEPS) as u64);
        !console::is_interrupted()
    })?;
    drop(bar);
    let report = json!({
        "output": args.output.to_string_lossy(),
        "adapter": Description::of(gpu.as_ref()).json(),
        "files": exported.files,
        "tiles_kept": exported.tiles_kept,
        "samples_clipped": exported.samples_clipped,
    });
    console.result(&summary(&exported, &args.output), console::merged(exported.meta, report))
}

/// What was written, and how to import it.
pub fn summary(exported: &Exported, folder: &Path) -> String {
    let mut text = format!("wrote {} files to {}", exported.files.len(), folder.display());
    if exported.tiles_kept > 0 {
        text += &format!(" ({} tiles were already done)", exported.tiles_kept);
    }
    text.extend(exported.instructions.iter().map(|step| format!("\n{step}")));
    if exported.samples_clipped > 0 {
        text += &format!("\n{} samples lay beyond that range, and were cut off flat", exported.samples_clipped);
    }
    text
}
