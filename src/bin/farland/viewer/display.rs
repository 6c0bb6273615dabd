//! The window, its surface, and one frame from input to presentation.

use std::sync::Arc;

use anyhow::Context;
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
    /// None only while it is being replaced.
    surface: Option<wgpu::Surface<'static>>,
    /// None until the surface has been configured for the window's size.
    configured: Option<[u32; 2]>,
    drawing: Drawing,
    ui: egui_winit::State,
    is_grabbed: bool,
    title: String,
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
        let window = Arc::new(
            event_loop
                .create_window(Window::default_attributes().with_title("farland").with_inner_size(size))
                .context("cannot open a window")?,
        );
        let instance = Gpu::instance();
        Gpu::adapters(&instance)?;
        let surface = instance.create_surface(window.clone()).context("cannot draw to the window")?;
        let gpu = Gpu::open(&instance, adapter_name, Some(&surface))?;
        let (drawing, ui, adapter_name) =
            (Drawing::new(&gpu, &surface)?, ui_state(&window, &gpu), adapter_name.map(String::from));
        Ok(Self {
            window,
            gpu,
            instance,
            adapter_name,
            surface: Some(surface),
            configured: None,
            drawing,
            ui,
            is_grabbed: false,
            title: String::new(),
        })
    }

    /// Replaces the device and all that was on it.
    pub fn recover(&mut self) -> anyhow::Result<()> {
        // A window can have only one surface.
        (self.surface, self.configured) = (None, None);
        let surface = self.surface.insert(self.instance.create_surface(self.window.clone())?);
        self.gpu = Gpu::open(&self.instance, self.adapter_name.as_deref(), Some(surface))?;
        // A new context, because egui sends its fonts only once.
        (self.drawing, self.ui) = (Drawing::new(&self.gpu, surface)?, ui_state(&self.window, &self.gpu));
        Ok(())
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
            let (gpu, drawing) = (&self.gpu, &mut self.drawing);
            let raw = self.ui.take_egui_input(&self.window);
            let mut output = self.ui.egui_ctx().run_ui(raw, |ui| session.interact(ui));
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
        let Some(surface) = self.surface.as_ref().filter(|_| !size.contains(&0)) else { return Ok(None) };
        if self.configured.replace(size) != Some(size) {
            let defaults = surface
                .get_default_config(&self.gpu.adapter, size[0], size[1])
                .ok_or_else(|| Error::Gpu("the window's surface was lost".into()))?;
            surface.configure(
                &self.gpu.device,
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
