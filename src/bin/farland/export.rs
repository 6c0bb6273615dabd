//! `farland export`.

use anyhow::Result;
use farland::{Export, Region};
use serde_json::json;

use crate::{
    args::ExportArgs,
    console::{self, Console},
};

const BAR_STEPS: f64 = 1000.0;

pub fn run(args: &ExportArgs, console: &Console) -> Result<()> {
    let world = args.world.open()?;
    let defaults = Export::new(&world, args.format);
    let export = Export {
        // The default size depends on the step, so that is checked first.
        region: args.region.or(Region::new([0.0; 2], [1; 2])),
        tile: args.tile,
        only_tile: args.only_tile,
        style: args.style.unwrap_or(defaults.style),
        max_error: args.max_error.unwrap_or(defaults.max_error),
        force: args.force,
        ..defaults
    };
    export.region.checked()?;
    let export = if args.region.size.is_some() { export } else { export.with_default_size(&world) };
    export.check(&world)?;

    let gpu = console.gpu()?;
    console::catch_interrupts()?;
    let bar = console::progress_bar(BAR_STEPS as u64)?.with_message("exporting");
    let exported = export.write(&gpu, &world, &args.output, |share| {
        bar.set_position((share * BAR_STEPS) as u64);
        !console::is_interrupted()
    })?;
    drop(bar);
    let kept = if exported.tiles_kept > 0 {
        format!(" ({} tiles were already done)", exported.tiles_kept)
    } else {
        String::new()
    };
    let text = [format!("wrote {} files to {}{kept}", exported.files.len(), args.output.display())]
        .into_iter()
        .chain(exported.instructions)
        .collect::<Vec<_>>();
    let report =
        json!({ "output": args.output.to_string_lossy(), "files": exported.files, "tiles_kept": exported.tiles_kept });
    console.result(&text.join("\n"), console::merged(exported.meta, report))
}
