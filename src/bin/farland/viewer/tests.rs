//! The window's recovery from a lost device. Nothing outside the program can take its device away.

use std::{env, process, time::Duration};

use clap::Parser;
use farland::Error;
use winit::{
    event_loop::EventLoop,
    platform::{pump_events::EventLoopExtPumpEvents, x11::EventLoopBuilderExtX11},
};

use super::{App, MAX_RECOVERIES};
use crate::{adapter::Adapter, args::Cli, console::Console};

#[test]
fn the_window_draws_the_same_view_after_each_lost_device_and_gives_up_on_one_that_never_works() {
    if env::var_os("FARLAND_ALONE").is_none() {
        let output = process::Command::new("xvfb-run")
            .arg("--auto-servernum")
            .arg(env::current_exe().unwrap())
            .args(["after_each_lost_device", "--nocapture"])
            .env("FARLAND_ALONE", "1")
            .output()
            .expect("this test needs xvfb-run; scripts/test installs it");
        let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        return assert!(output.status.success() && report.contains("1 passed"), "{report}");
    }
    let args = Cli::parse_from(["farland", "unity-blocks", "--size", "320x200"]).view;
    let console = Console::new(false, Adapter::new(None));
    let mut app = App::new(&args, &console).unwrap();
    let mut events = EventLoop::builder().with_x11().with_any_thread(true).build().unwrap();
    let mut step = |app: &mut App| events.pump_app_events(Some(Duration::from_millis(10)), app);
    let mut settled_view = |app: &mut App| {
        let first = app.session.as_ref().map_or(0, |session| session.frames);
        let reports = (0..20_000).map(|_| {
            step(app);
            app.session.as_ref().expect("the window closed").report()
        });
        let report =
            { reports }.find(|report| report["settled"] == true && report["frames"].as_u64() > Some(first + 5));
        let report = report.expect("the picture never settled");
        assert!(report["quads"].as_u64() > Some(0));
        [report["camera"].clone(), report["command"].clone()]
    };

    let view = settled_view(&mut app);
    for _ in 0..=MAX_RECOVERIES {
        app.display.as_ref().unwrap().gpu.device.destroy();
        assert_eq!(settled_view(&mut app), view);
    }
    for _ in 0..1000 {
        app.display.iter().for_each(|display| display.gpu.device.destroy());
        if app.outcome.is_ok() {
            step(&mut app);
        }
    }
    assert!(matches!(app.outcome.unwrap_err().downcast(), Ok(Error::DeviceLost(_))));
}
