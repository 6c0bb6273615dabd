//! The window, its surface, and one frame from input to presentation.

use std::sync::Arc;

use anyhow::Context;
use farland::{Canvas, Error, Gpu, Renderer, Result, Target, Timer};
use wgpu::CurrentSurfaceTexture;
use winit::{
    dpi::{LogicalSize, PhysicalSize, Size},
    event::WindowEvent,
    event_loop::ActiveEventLoop,
    window::{CursorGrabMode, Window},
};

use super::{input::Input, session::Session};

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

/// What is lost with the device.
struct Drawing {
    format: wgpu::TextureFormat,
    renderer: Renderer,
    canvas: Option<Canvas>,
    /// The world's picture, where it is drawn smaller than the window.
    reduced: Option<(wgpu::TextureView, wgpu::util::TextureBlitter)>,
    ui: egui_wgpu::Renderer,
}

impl Drawing {
    fn new(gpu: &Gpu, surface: &wgpu::Surface) -> Result<Self> {
        let format = egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&gpu.adapter).formats)
            .map_err(|error| Error::Gpu(error.to_string()))?;
        let mut renderer = Renderer::new(&gpu.device);
        renderer.timer = Timer::new(&gpu.device, &gpu.queue);
        Ok(Self {
            format,
            renderer,
            canvas: None,
            reduced: None,
            ui: egui_wgpu::Renderer::new(&gpu.device, format, Default::default()),
        })
    }

    fn world(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        session: &mut Session,
        output: &wgpu::TextureView,
    ) -> Result<()> {
        let window = [output.texture().width(), output.texture().height()];
        let shot = session.shot(window);
        let (size, target) =
            (shot.size, Target { samples: shot.settings.quality.samples(), ..Target::new(self.format) });
        let refusal = match self.renderer.prepare(encoder, &shot, target) {
            Err(error) if !error.is_input() => return Err(error),
            outcome => outcome.err(),
        };
        self.reduced.take_if(|(view, _)| [view.texture().width(), view.texture().height()] != size);
        if size != window && self.reduced.is_none() {
            let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("reduced picture"),
                size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: self.format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            });
            let blitter = wgpu::util::TextureBlitterBuilder::new(&gpu.device, self.format)
                .sample_type(wgpu::FilterMode::Linear)
                .build();
            self.reduced = Some((texture.create_view(&Default::default()), blitter));
        }
        let canvas = Canvas::fit(&mut self.canvas, &gpu.device, target, size)?;
        self.renderer.draw(&mut canvas.begin(
            encoder,
            self.reduced.as_ref().map_or(output, |(view, _)| view),
            wgpu::Color::BLACK,
        ));
        self.reduced.iter().for_each(|(view, blitter)| blitter.copy(&gpu.device, encoder, view, output));
        session.observe(&mut self.renderer, refusal)
    }

    fn panel(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        shapes: &[egui::ClippedPrimitive],
        pixels_per_point: f32,
        output: &wgpu::TextureView,
    ) {
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [output.texture().width(), output.texture().height()],
            pixels_per_point,
        };
        self.renderer.timer.iter_mut().for_each(|timer| timer.mark(encoder, "panel"));
        self.ui.update_buffers(&gpu.device, &gpu.queue, encoder, shapes, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view: output, depth_slice: None, resolve_target: None, ops })];
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("panel"),
            color_attachments,
            ..Default::default()
        });
        self.ui.render(&mut pass.forget_lifetime(), shapes, &screen);
    }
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
