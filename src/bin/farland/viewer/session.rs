//! Everything in the viewer that outlives the GPU: the document, the camera, and what the user asks of them.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use farland::{
    Camera, Error, Export, Gpu, Photographer, Renderer, Result, Sampler, Settings, Shot,
    glam::{DVec2, DVec3},
    recipe::Choice,
};
use serde_json::{Value, json};

use super::{
    document::Document,
    input::Input,
    motion::{Mode, Motion},
    panel::{Action, Model, Panel},
    shell::Shell,
    survey::SurveyMaker,
    tasks::{Task, screenshot_path},
};
use crate::{args::PictureArgs, console};

const FILE_POLL: Duration = Duration::from_millis(300);
/// After a stall, the world moves on by no more than this.
const LONGEST_FRAME: f64 = 0.25;

pub struct Session {
    pub input: Input,
    pub frames: u64,
    /// The share of the window's width that lies behind the panel.
    pub hidden: f32,
    model: Model,
    panel: Panel,
    survey_maker: SurveyMaker,
    screenshot: Option<Task>,
    started: Instant,
    last_frame: Instant,
    last_poll: Instant,
    size: [u32; 2],
    /// Set once the user has decided: whether unsaved changes are to be thrown away.
    closing: Option<bool>,
}

impl Session {
    pub fn new(document: Document, picture: &PictureArgs, adapter: wgpu::DeviceType) -> Result<Self> {
        let world = document.world();
        let now = Instant::now();
        let settings = picture.settings(Settings::for_adapter(document.recipe(), adapter))?;
        let mut motion = Motion::new(picture.camera(world)?, world);
        if picture.camera.is_none() {
            start_driving(&mut motion, &document);
        }
        let panel = Panel::new();
        let model = Model::new(document, motion, settings);
        Ok(Self {
            input: Input::default(),
            frames: 0,
            hidden: 0.0,
            model,
            panel,
            survey_maker: SurveyMaker::default(),
            screenshot: None,
            started: now,
            last_frame: now,
            last_poll: now,
            size: picture.size(),
            closing: None,
        })
    }

    /// Lets go of a device that has failed. The cause may have been a want of memory, so less is asked of the next.
    pub fn recover(&mut self, error: &Error) {
        self.stop_tasks();
        if matches!(error, Error::OutOfMemory) {
            self.model.settings.memory_mib = (self.model.settings.memory_mib / 2).max(4);
        }
        self.panel.forget_textures();
        self.survey_maker = SurveyMaker::default();
        self.panel.say(Err(format!("{error}; the GPU was started again")));
    }

    /// Runs the panel, and what it asks for.
    pub fn interact(&mut self, ui: &mut egui::Ui, gpu: &Gpu) {
        for action in self.panel.show(ui, &mut self.model, self.input.is_captured) {
            let outcome = self.obey(action, ui.ctx(), gpu);
            self.tell(outcome);
        }
        self.input.has_brush = self.panel.has_brush();
        // Orbiting and brushing are done by dragging, so the cursor stays free.
        self.input.is_captured &= self.model.motion.mode != Mode::Orbit && !self.input.has_brush;
        self.hidden = self.panel.width() / ui.ctx().content_rect().width();
        let is_due = self.last_poll.elapsed() > FILE_POLL;
        if is_due {
            self.last_poll = Instant::now();
            let outcome = self.model.document.reload_if_changed();
            self.tell(outcome);
            let outcome = self.model.document.reload_changed_inputs();
            self.tell(outcome);
        }
        let is_editing = ui.input(|input| input.pointer.any_down()) || ui.ctx().text_edit_focused();
        self.commit(is_editing);
        // Writing all the strokes takes too long to do in the middle of one.
        if !is_editing || is_due && !self.input.has_brush {
            let outcome = self.model.document.update_rescue().map(|()| None);
            self.tell(outcome);
        }
        for task in [&mut self.screenshot, &mut self.model.export]
            .into_iter()
            .filter_map(|task| task.take_if(|task| task.is_finished()))
        {
            self.panel.say(task.finish().map_err(|error| error.to_string()));
        }
        if let Some((centre, step)) = self.panel.minimap_wants(&self.model)
            && let Some(survey) = self.survey_maker.update(self.model.document.world(), centre, step)
        {
            self.panel.take_survey(ui.ctx(), survey);
        }
    }

    fn tell(&mut self, outcome: Result<Option<String>>) {
        if let Some(message) = outcome.map_err(|error| error.to_string()).transpose() {
            self.panel.say(message);
        }
    }

    fn commit(&mut self, is_editing: bool) {
        let Model { document, motion, settings, .. } = &mut self.model;
        if document.commit(is_editing) {
            motion.resettle(document.world(), document.recipe().view.style);
        }
        let view = &document.recipe().view;
        settings.style = view.style;
        settings.view_distance = view.distance;
        settings.time_of_day = view.time;
        motion.camera.fov = view.fov;
    }

    /// Returns what to tell the user, if anything.
    fn obey(&mut self, action: Action, context: &egui::Context, gpu: &Gpu) -> Result<Option<String>> {
        let Model { document, motion, settings, .. } = &mut self.model;
        Ok(match action {
            Action::Open(name) => {
                let rescued = document.load(&name)?;
                self.start_over();
                rescued
            }
            Action::Import(file, Some((at, radius))) => {
                let imported = document.add_heightmap(&file, at, radius)?;
                self.panel.choose_stamp(document.draft.stamps.len() - 1);
                Some(imported.to_string())
            }
            Action::Import(file, None) => {
                let (imported, rescued) = document.import(&file)?;
                self.start_over();
                Some([imported.to_string()].into_iter().chain(rescued).collect::<Vec<_>>().join("\n"))
            }
            Action::Save(path) => document.save(&path).map(|()| Some(format!("saved {}", path.display())))?,
            Action::SaveAndClose(path) => {
                document.save(&path)?;
                self.closing = Some(false);
                None
            }
            Action::DiscardAndClose => {
                self.closing = Some(true);
                None
            }
            Action::GoTo(place) => {
                let ground = document.world().ground_at(place.x, place.y, settings.style).unwrap_or(0.0);
                let y = ground
                    .max(document.world().water_surface_at(place.x, place.y, settings.style).unwrap_or(ground))
                    + if document.world().city().is_some() { 220.0 } else { 40.0 };
                let mode = motion.mode;
                let camera = Camera { position: DVec3::new(place.x, y, place.y), ..motion.camera };
                camera.check()?;
                motion.camera = camera;
                motion.orbit.iter_mut().for_each(|orbit| orbit.move_to(place, document.world(), settings.style));
                motion.set_mode(mode, document.world(), settings.style);
                None
            }
            Action::CopyView => {
                context.copy_text(self.view_command());
                console::note(&self.view_command());
                Some("copied this view as a command".into())
            }
            Action::Screenshot if self.screenshot.is_some() => None,
            Action::Screenshot => {
                let gpu = gpu.clone();
                let world = document.world().clone();
                let camera = motion.camera;
                let car = motion.car.clone();
                let settings = *settings;
                let size = self.size;
                let path = screenshot_path();
                let time = self.started.elapsed().as_secs_f64();
                self.screenshot = Some(Task::start(move |_| {
                    Photographer::new(&gpu)
                        .take(&Shot::new(&world, camera, size, &settings).with_car(car.as_ref()).with_time(time))?
                        .save(&path)?;
                    Ok(format!("saved {}", path.display()))
                }));
                None
            }
            Action::Export(export, folder) => self.start_export(export, folder, gpu).map(|()| None)?,
        })
    }

    /// Shows a world that has just been opened from its own first camera.
    fn start_over(&mut self) {
        self.commit(false);
        let Model { document, motion, .. } = &mut self.model;
        *motion = Motion::new(document.world().start_camera(), document.world());
        start_driving(motion, document);
    }

    fn start_export(&mut self, export: Export, folder: PathBuf, gpu: &Gpu) -> Result<()> {
        let world = self.model.document.finished_world().clone();
        export.check(&world)?;
        // A software driver is slower than the CPU itself.
        let sampler = if gpu.is_software() { Sampler::on_cpu(&world) } else { Sampler::new(gpu, &world)? };
        self.model.export.get_or_insert_with(|| {
            Task::start(move |control| {
                let exported = export.write_with(sampler, &folder, |share| control.report(share))?;
                Ok(crate::export::summary(&exported, &folder))
            })
        });
        Ok(())
    }

    /// Moves on by the time since the last frame.
    pub fn advance(&mut self) {
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        let Model { document, motion, settings, meters, .. } = &mut self.model;
        meters.add_frame(seconds);
        motion.advance(document.world(), settings.style, self.input.take_intent(), seconds.min(LONGEST_FRAME));
    }

    pub fn shot(&mut self, window: [u32; 2]) -> Shot<'_> {
        self.size = window;
        let Model { document, motion, settings, frozen, render_scale, .. } = &self.model;
        let size = window.map(|side| (f64::from(side) * render_scale).ceil() as u32);
        Shot::new(document.world(), motion.camera, size, settings)
            .with_time(self.started.elapsed().as_secs_f64())
            .with_car(motion.car.as_ref())
            .with_frozen(*frozen)
    }

    /// Takes the figures of the frame. `prepared` is false while its shaders compile, or says why it cannot be drawn.
    pub fn observe(&mut self, renderer: &mut Renderer, prepared: Result<bool>) -> Result<()> {
        let meters = &mut self.model.meters;
        if let Ok(false) = prepared {
            meters.compiling_since.get_or_insert_with(Instant::now);
        } else {
            meters.compiling_since = None;
            self.frames += 1;
        }
        meters.stats = renderer.stats()?;
        meters.passes = renderer.timer.as_ref().map_or(Vec::new(), |timer| timer.times().to_vec());
        meters.city_chunks = if self.model.frozen.is_some() { renderer.city_chunks() } else { Vec::new() };
        meters.refusal = prepared.err().map(|error| error.to_string());
        Ok(())
    }

    pub fn title(&self) -> String {
        let document = &self.model.document;
        let motion = &self.model.motion;
        let problem = if document.problem.is_some() { " (error)" } else { "" };
        format!(
            "{}{}{problem} - seed {} - {} - farland",
            document.name(),
            if document.is_unsaved() { "*" } else { "" },
            document.recipe().seed,
            motion.mode.name()
        )
    }

    pub fn view_command(&self) -> String {
        let Camera { position, yaw, pitch, .. } = self.model.motion.camera;
        let settings = &self.model.settings;
        let [width, height] = self.size;
        let view = format!(
            "--camera {:.2},{:.2},{:.2} --look {yaw:.2},{pitch:.2} --size {width}x{height} --quality {} --detail {} -o view.png",
            position.x,
            position.y,
            position.z,
            settings.quality.name(),
            settings.detail
        );
        let world = self.model.document.arguments();
        let words = ["farland", "render"].into_iter().chain(world.iter().map(String::as_str)).chain(view.split(' '));
        words.map(|word| Shell::NATIVE.quote(word)).collect::<Vec<_>>().join(" ")
    }

    pub fn report(&self) -> Value {
        let camera = self.model.motion.camera;
        let mode = self.model.motion.mode.name();
        let state = json!({ "frames": self.frames, "camera": camera.position.to_array(), "look": [camera.yaw, camera.pitch], "mode": mode, "command": self.view_command() });
        console::merged(state, json!(self.model.meters.stats))
    }

    /// With unsaved changes the user is asked. Closing again without answering keeps them in a file.
    pub fn ask_to_close(&mut self) {
        if !self.model.document.is_unsaved() || std::mem::replace(&mut self.panel.is_closing, true) {
            self.closing = Some(false);
        }
    }

    pub fn is_finished(&self) -> bool {
        self.closing.is_some()
    }

    pub fn close(&mut self) -> Result<()> {
        if self.closing == Some(true) {
            self.model.document.discard_changes();
        }
        let rescued = self.model.document.leave_changes();
        self.stop_tasks();
        rescued.map(|message| message.iter().for_each(|message| console::note(message)))
    }

    /// Ends all work beside the window, and with it every hold on the device.
    fn stop_tasks(&mut self) {
        self.model.export.iter().for_each(Task::cancel);
        [self.model.export.take(), self.screenshot.take()].into_iter().flatten().for_each(|task| drop(task.finish()));
    }
}

/// A city starts behind the wheel.
fn start_driving(motion: &mut Motion, document: &Document) {
    motion.car = document.world().city().map(|city| farland::city::Car::near(city, DVec2::ZERO));
    motion.mode = if motion.car.is_some() { Mode::Drive } else { Mode::Fly };
}
