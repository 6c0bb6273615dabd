//! `farland render` and `farland map`.

use anyhow::Result;
use farland::{
    Camera, Error, Photographer, Settings, Shot, Style, World,
    city::Car,
    glam::{DVec2, DVec3},
    recipe::CityStreaming,
};
use serde_json::json;

use crate::{
    adapter::{self, Description},
    args::{MapArgs, RenderArgs},
    console::{self, Console},
    output::Output,
};

const FRAMES_PER_SECOND: f64 = 30.0;

pub fn render(args: &RenderArgs, console: &Console) -> Result<()> {
    let world = args.world.open()?;
    let settings = args.picture.settings(Settings::new(world.recipe()))?;
    if !(0.0..=1e5).contains(&args.speed) {
        return Err(Error::Input(format!("--speed must be from 0 to 100000 m/s, not {}", args.speed)).into());
    }
    let output = Output::for_picture(&args.output, args.world.file(), console)?;
    let gpu = console.adapter.gpu()?;
    let mut shot = Shot::new(&world, args.picture.camera(&world)?, args.picture.size(), &settings);
    // The paper's modes start behind the car, so it belongs in the picture.
    let is_chasing = args.picture.camera.is_none() && world.recipe().city.streaming != CityStreaming::Far;
    let car = world.city().filter(|_| is_chasing).map(|city| Car::near(city, DVec2::ZERO));
    shot.car = car.as_ref();
    let mut photographer = Photographer::new(&gpu);
    let first = shot.camera;
    let mut written = args.output.display().to_string();
    if let Some(frames) = args.frames {
        console::catch_interrupts()?;
        let bar = console::progress_bar(frames.into())?;
        for frame in bar.wrap_iter(0..frames) {
            if console::is_interrupted() {
                return Err(Error::Cancelled.into());
            }
            output.numbered(frame)?.write_picture(&photographer.take(&shot)?)?;
            shot.camera = flown(&world, settings.style, shot.camera, args.speed / FRAMES_PER_SECOND);
            shot.time += 1.0 / FRAMES_PER_SECOND;
        }
        written =
            format!("{} to {}", output.numbered(0)?.path().display(), output.numbered(frames - 1)?.path().display());
    } else {
        let image = photographer.take(&shot)?;
        console::catch_interrupts()?;
        output.write_picture(&image)?;
    }
    let report = json!({
        "output": args.output.to_string_lossy(),
        "adapter": Description::of(Some(&gpu)).json(),
        "camera": first.position.to_array(),
        "look": [first.yaw, first.pitch],
    });
    output.report(console, &format!("wrote {written}"), console::merged(report, json!(photographer.stats()?)))
}

/// The camera moved level along its heading, climbing in time for ground ahead.
fn flown(world: &World, style: Style, camera: Camera, distance: f64) -> Camera {
    const CLEARANCE: f64 = 12.0;
    const LEAST_CLEARANCE: f64 = 2.0;
    const CLIMB: f64 = 0.5;
    let heading = Camera { pitch: 0.0, ..camera }.axes()[2];
    let next = camera.position + heading * distance;
    let needed = |ahead: f64| {
        let at: DVec3 = next + heading * ahead;
        world.ground_at(at.x, at.z, Style::Smooth).map_or(f64::MIN, |ground| ground + CLEARANCE - ahead * CLIMB)
    };
    let lowest = (0..60).map(|step| needed(f64::from(step) * 5.0)).fold(next.y, f64::max);
    let floor = world.ground_at(next.x, next.z, style).map_or(f64::MIN, |ground| ground + LEAST_CLEARANCE);
    Camera { position: next.with_y(lowest.min(next.y + distance * 2.0).max(floor)), ..camera }
}

pub fn map(args: &MapArgs, console: &Console) -> Result<()> {
    let world = args.world.open()?;
    let region = args.region.framing().map_region(&world).checked()?;
    let output = Output::for_picture(&args.output, args.world.file(), console)?;
    let gpu = console.adapter.generating_gpu()?;
    let image = adapter::sampler(gpu.as_ref(), &world)?.map(&region)?;
    console::catch_interrupts()?;
    output.write_picture(&image)?;
    let report = json!({
        "output": args.output.to_string_lossy(),
        "adapter": Description::of(gpu.as_ref()).json(),
        "origin": region.origin,
        "size": region.size,
        "step": region.step,
    });
    output.report(console, &format!("wrote {}", args.output.display()), report)
}
