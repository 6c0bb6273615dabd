//! `farland view`: the window's event loop.

mod display;
mod document;
mod drawing;
mod input;
mod maker;
mod motion;
mod orbit;
mod panel;
mod rescue;
mod session;
mod shell;
mod survey;
mod tasks;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod thumbnails;

use std::time::{Duration, Instant};

use anyhow::Result;
use display::Display;
use document::Document;
use farland::Error;
use session::Session;
pub use tasks::screenshot_path;
use winit::{
    application::ApplicationHandler,
    event::{DeviceEvent, DeviceId, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::WindowId,
};

use crate::{
    adapter::Description,
    args::ViewArgs,
    console::{self, Console},
};

/// How long to wait before trying again when there is nothing to draw to.
const IDLE: Duration = Duration::from_millis(50);
/// A device that is lost this many times with no good frame between is given up.
const MAX_RECOVERIES: u32 = 3;

/// There is nowhere to open a window.
#[derive(Debug, thiserror::Error)]
#[error("cannot open a window: {0}\nWith no display, use `farland render`")]
pub struct NoDisplay(String);

struct App<'a> {
    args: &'a ViewArgs,
    console: &'a Console,
    /// Until the window opens.
    document: Option<Document>,
    display: Option<Display>,
    session: Option<Session>,
    recoveries: u32,
    outcome: Result<()>,
}

pub fn run(args: &ViewArgs, console: &Console) -> Result<()> {
    let mut app = App::new(args, console)?;
    let event_loop = EventLoop::new().map_err(|error| NoDisplay(display::cause(&error)))?;
    console::catch_interrupts()?;
    let ended = event_loop.run_app(&mut app);
    app.outcome.and(Ok(ended?))
}

impl<'a> App<'a> {
    /// Refuses bad arguments before any window opens.
    fn new(args: &'a ViewArgs, console: &'a Console) -> Result<Self> {
        console.adapter.gpu_name()?;
        let document = Document::open(&args.world, &args.picture)?;
        args.picture.settings(farland::Settings::new(document.recipe()))?;
        args.picture.camera(document.world())?;
        if args.picture.size().iter().any(|&side| side > wgpu::Limits::default().max_texture_dimension_2d) {
            return Err(Error::Input("a window's size is at most 8192 pixels a side".into()).into());
        }
        Ok(Self {
            args,
            console,
            document: Some(document),
            display: None,
            session: None,
            recoveries: 0,
            outcome: Ok(()),
        })
    }

    fn start(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        if let Some(document) = self.document.take() {
            let display = Display::open(event_loop, self.args.picture.size, self.console.adapter.gpu_name()?)?;
            let info = display.gpu.adapter.get_info();
            console::note(&format!(
                "drawing on {}{}",
                info.name,
                if display.gpu.is_software() { ", a software driver: expect it to be slow" } else { "" }
            ));
            self.session = Some(Session::new(document, &self.args.picture, info.device_type)?);
            self.display = Some(display);
        }
        Ok(())
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let (Some(display), Some(session)) = (&mut self.display, &mut self.session) else { return Ok(()) };
        match display.frame(session) {
            Ok(true) => {
                self.recoveries = 0;
                event_loop.set_control_flow(ControlFlow::Poll);
            }
            Ok(false) => event_loop.set_control_flow(ControlFlow::WaitUntil(Instant::now() + IDLE)),
            Err(error) if self.recoveries < MAX_RECOVERIES => {
                self.recoveries += 1;
                console::note(&format!("{error}; starting the GPU again"));
                session.recover(&error);
                self.display = self.display.take().map(Display::reopen).transpose()?;
            }
            Err(error) => return Err(error.into()),
        }
        if session.is_finished() || self.args.frames.is_some_and(|frames| session.frames >= frames) {
            event_loop.exit();
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        let Some(mut session) = self.session.take() else { return Ok(()) };
        session.close()?;
        match &self.display {
            Some(display) if self.outcome.is_ok() => {
                let report = serde_json::json!({ "adapter": Description::of(Some(&display.gpu)).json() });
                self.console.result(&session.view_command(), console::merged(report, session.report()))
            }
            _ => Ok(()),
        }
    }

    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let outcome = self.start(event_loop);
        self.exit_on_error(event_loop, outcome);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let (Some(display), Some(session), false) = (&mut self.display, &mut self.session, event_loop.exiting()) else {
            return;
        };
        match event {
            WindowEvent::RedrawRequested => {
                let outcome = self.redraw(event_loop);
                self.exit_on_error(event_loop, outcome);
            }
            WindowEvent::CloseRequested => session.ask_to_close(),
            WindowEvent::Destroyed => event_loop.exit(),
            event => display.handle(&event, &mut session.input),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(session), DeviceEvent::MouseMotion { delta }) = (&mut self.session, event) {
            session.input.raw_motion(delta.into());
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let (Some(display), Some(session)) = (&self.display, &self.session) else { return };
        if console::is_interrupted() || session.is_finished() {
            event_loop.exit();
        } else if !matches!(event_loop.control_flow(), ControlFlow::WaitUntil(until) if Instant::now() < until) {
            display.window.request_redraw();
            // A hidden window may never be told to redraw.
            event_loop.set_control_flow(ControlFlow::WaitUntil(Instant::now() + IDLE));
        }
    }

    /// After Cmd+Q on macOS this is the last of our code to run.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        let finished = self.finish();
        self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(finished);
        // The clipboard and the surface use Wayland's connection, which ends with the event loop.
        self.display = None;
    }
}
