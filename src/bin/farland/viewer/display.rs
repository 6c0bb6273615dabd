//! The window, its surface, and one frame from input to presentation.

use std::sync::Arc;

use anyhow::{Context, anyhow};
use farland::{Error, Gpu, Result};
use wgpu::CurrentSurfaceTexture;
use winit::{
    dpi::{LogicalSize, PhysicalSize, Size},
    event::WindowEvent,
    event_loop::ActiveEventLoop,
    window::{CursorGrabMode, Window},
};

use super::{drawing::Drawing, input::Input, session::Session};

pub struct Display {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    instance: wgpu::Instance,
    adapter_name: Option<String>,
    surface: wgpu::Surface<'static>,
    /// None until the surface has been configured for the window's size.
    configured: Option<[u32; 2]>,
    drawing: Drawing,
    ui: egui_winit::State,
    is_grabbed: bool,
    title: String,
}

/// What winit says went wrong, without the place in its own source that it starts with.
pub fn cause(error: &dyn std::error::Error) -> String {
    let text = error.to_string();
    text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": ")).map_or(&*text, |(_, cause)| cause).into()
}

fn ui_state(window: &Window, gpu: &Gpu) -> egui_winit::State {
    let context = egui::Context::default();
    // The built-in fonts have no Hangul or Han, which names and paths may hold.
    context.add_font_provider(Arc::new(egui_system_font_provider::SystemFontProvider::new()));
    super::panel::style(&context);
    let largest = gpu.device.limits().max_texture_dimension_2d as usize;
    egui_winit::State::new(
        context,
        egui::ViewportId::ROOT,
        window,
        Some(window.scale_factor() as f32),
        None,
        Some(largest),
    )
}

impl Display {
    pub fn open(
        event_loop: &ActiveEventLoop,
        size: Option<[u32; 2]>,
        adapter_name: Option<&str>,
    ) -> anyhow::Result<Self> {
        let size = size.map_or(Size::from(LogicalSize::new(1280, 720)), |size| PhysicalSize::<u32>::from(size).into());
        let attributes = Window::default_attributes().with_title("farland").with_inner_size(size);
        let window =
            event_loop.create_window(attributes).map_err(|error| anyhow!("cannot open a window: {}", cause(&error)))?;
        Self::on(Arc::new(window), Gpu::instance(), adapter_name.map(String::from))
    }

    fn on(window: Arc<Window>, instance: wgpu::Instance, adapter_name: Option<String>) -> anyhow::Result<Self> {
        Gpu::adapters(&instance)?;
        let surface = instance.create_surface(window.clone()).context("cannot draw to the window")?;
        let gpu = Gpu::open(&instance, adapter_name.as_deref(), Some(&surface))?;
        Ok(Self {
            drawing: Drawing::new(&gpu, &surface)?,
            ui: ui_state(&window, &gpu),
            window,
            gpu,
            instance,
            adapter_name,
            surface,
            configured: None,
            is_grabbed: false,
            title: String::new(),
        })
    }

    /// The same window with a new device. The old one goes first, with all that was on it: DirectX 12 hands back a
    /// lost device for as long as anything holds it, and a window can have only one surface.
    pub fn reopen(self) -> anyhow::Result<Self> {
        let window = self.window.clone();
        let instance = self.instance.clone();
        let adapter_name = self.adapter_name.clone();
        let is_grabbed = self.is_grabbed;
        drop(self);
        Ok(Self { is_grabbed, ..Self::on(window, instance, adapter_name)? })
    }

    pub fn handle(&mut self, event: &WindowEvent, input: &mut Input) {
        let is_pointer = matches!(
            event,
            WindowEvent::CursorMoved { .. } | WindowEvent::MouseInput { .. } | WindowEvent::MouseWheel { .. }
        );
        let is_for_panel = !(input.is_captured && is_pointer) && self.ui.on_window_event(&self.window, event).consumed;
        input.handle(event, if is_pointer { is_for_panel } else { self.ui.egui_ctx().text_edit_focused() });
    }

    /// Runs and draws one frame. False if there was nothing to draw to.
    pub fn frame(&mut self, session: &mut Session) -> Result<bool> {
        self.gpu.clone().guarded(|| {
            // Before the panel runs, so that a skipped frame never loses its texture updates.
            let Some(frame) = self.acquire()? else { return Ok(false) };
            let gpu = &self.gpu;
            let drawing = &mut self.drawing;
            let raw = self.ui.take_egui_input(&self.window);
            let mut output = self.ui.egui_ctx().run_ui(raw, |ui| session.interact(ui, gpu));
            session.advance();
            self.ui.handle_platform_output(&self.window, output.platform_output);
            for (id, deltas) in output.textures_delta.set.drain() {
                deltas.iter().for_each(|delta| drawing.ui.update_texture(&gpu.device, &gpu.queue, id, delta));
            }
            let freed = std::mem::take(&mut output.textures_delta.free);
            let shapes = self.ui.egui_ctx().tessellate(output.shapes, output.pixels_per_point);
            let view = frame.texture.create_view(&Default::default());
            let (_, submission) = gpu.submit(|encoder| {
                drawing.world(gpu, encoder, session, &view)?;
                drawing.panel(gpu, encoder, &shapes, output.pixels_per_point, &view);
                drawing.renderer.timer.iter_mut().try_for_each(|timer| timer.finish(&gpu.device, encoder))
            })?;
            self.window.pre_present_notify();
            gpu.queue.present(frame);
            freed.iter().for_each(|id| drawing.ui.free_texture(id));
            if gpu.is_software() {
                // It shares our cores, so running ahead would only add lag.
                gpu.wait(submission)?;
            }
            self.update_window(session);
            Ok(true)
        })
    }

    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let size = <[u32; 2]>::from(self.window.inner_size())
            .map(|side| side.min(self.gpu.device.limits().max_texture_dimension_2d));
        if size.contains(&0) {
            return Ok(None);
        }
        let surface = &self.surface;
        if self.configured.replace(size) != Some(size) {
            let defaults = surface
                .get_default_config(&self.gpu.adapter, size[0], size[1])
                .ok_or_else(|| Error::Gpu("the window's surface was lost".into()))?;
            self.gpu.configure(
                surface,
                &wgpu::SurfaceConfiguration {
                    format: self.drawing.format,
                    present_mode: wgpu::PresentMode::AutoVsync,
                    ..defaults
                },
            );
        }
        let (frame, is_stale) = judge(surface.get_current_texture())?;
        self.configured.take_if(|_| is_stale);
        Ok(frame)
    }

    fn update_window(&mut self, session: &mut Session) {
        let input = &mut session.input;
        if input.is_captured != self.is_grabbed {
            let modes: &[CursorGrabMode] = if input.is_captured {
                &[CursorGrabMode::Locked, CursorGrabMode::Confined]
            } else {
                &[CursorGrabMode::None]
            };
            // Where the cursor cannot be held, dragging still looks around.
            input.is_captured &= modes.iter().any(|&mode| self.window.set_cursor_grab(mode).is_ok());
            self.is_grabbed = input.is_captured;
        }
        let title = session.title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }
}

/// The frame to draw to, if any, and whether the surface must be configured before the next.
fn judge(current: CurrentSurfaceTexture) -> Result<(Option<wgpu::SurfaceTexture>, bool)> {
    match current {
        CurrentSurfaceTexture::Success(frame) => Ok((Some(frame), false)),
        CurrentSurfaceTexture::Suboptimal(frame) => Ok((Some(frame), true)),
        CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => Ok((None, false)),
        CurrentSurfaceTexture::Outdated => Ok((None, true)),
        CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
            Err(Error::Gpu("the window's surface was lost".into()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{CurrentSurfaceTexture::*, judge};

    #[test]
    fn a_hidden_surface_is_skipped_a_stale_one_configured_and_a_lost_one_replaced() {
        assert!(matches!([judge(Timeout), judge(Occluded)], [Ok((None, false)), Ok((None, false))]));
        assert!(matches!(judge(Outdated), Ok((None, true))));
        assert!(judge(Lost).is_err() && judge(Validation).is_err());
    }
}
