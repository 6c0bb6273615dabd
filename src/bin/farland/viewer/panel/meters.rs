//! Frame times, GPU times, chunks and memory.

use std::{collections::VecDeque, time::Instant};

use egui::{Color32, Sense, Stroke, Ui, pos2, vec2};
use farland::{CityChunkInfo, Stats};

const FRAMES_KEPT: usize = 150;

#[derive(Default)]
pub struct Meters {
    /// In milliseconds, the oldest first.
    frames: VecDeque<f32>,
    pub stats: Stats,
    pub passes: Vec<(&'static str, f64)>,
    pub city_chunks: Vec<CityChunkInfo>,
    /// When the picture began to wait for shaders.
    pub compiling_since: Option<Instant>,
    /// Why the last frame could not be drawn.
    pub refusal: Option<String>,
}

impl Meters {
    pub fn add_frame(&mut self, seconds: f64) {
        self.frames.push_back(seconds as f32 * 1000.0);
        self.frames.drain(..self.frames.len().saturating_sub(FRAMES_KEPT));
    }

    /// The median of the last few.
    fn typical_frame(&self) -> f32 {
        let mut recent: Vec<f32> = self.frames.iter().rev().take(21).copied().collect();
        recent.sort_by(f32::total_cmp);
        recent.get(recent.len() / 2).copied().unwrap_or(0.0)
    }

    pub fn show(&self, ui: &mut Ui) {
        let (frame, _) = ui.allocate_exact_size(vec2(ui.available_width(), 80.0), Sense::hover());
        let painter = ui.painter_at(frame);
        let top = (self.typical_frame() * 2.5).max(20.0);
        let y_of = |milliseconds: f32| frame.bottom() - frame.height() * (milliseconds / top).min(1.0);
        painter.rect_filled(frame, 3.0, Color32::from_gray(12));
        painter.hline(frame.x_range(), y_of(1000.0 / 60.0), Stroke::new(1.0, Color32::from_gray(70)));
        let points = self
            .frames
            .iter()
            .enumerate()
            .map(|(i, &time)| pos2(frame.left() + frame.width() * i as f32 / FRAMES_KEPT as f32, y_of(time)));
        painter.line(points.collect(), Stroke::new(1.5, Color32::from_rgb(120, 200, 130)));
        ui.weak(format!(
            "{:.1} ms a frame. The chart ends at {top:.0} ms, and its line is 60 a second.",
            self.typical_frame()
        ));

        let stats = &self.stats;
        let mebibytes = |bytes: u64| format!("{:.1} MiB", bytes as f64 / 1048576.0);
        let passes = self.passes.iter().map(|(name, time)| (format!("GPU: {name}"), format!("{time:.2} ms")));
        let counts = [
            ("chunks drawn", stats.chunks_drawn.to_string()),
            ("chunks resident", stats.chunks_resident.to_string()),
            ("chunks made", stats.chunks_uploaded.to_string()),
            ("made for shadows", stats.casters_uploaded.to_string()),
            ("quads", stats.quads.to_string()),
            ("draw calls", stats.draw_calls.to_string()),
            ("memory in use", mebibytes(stats.gpu_bytes)),
            ("memory reserved", mebibytes(stats.gpu_bytes_reserved)),
            ("shadow maps", mebibytes(stats.shadow_bytes)),
            ("streaming", if stats.settled { "complete" } else { "at work" }.into()),
        ];
        egui::Grid::new("meters").show(ui, |ui| {
            for (name, figure) in passes.chain(counts.map(|(name, figure)| (name.to_owned(), figure))) {
                ui.label(name);
                ui.monospace(figure);
                ui.end_row();
            }
        });
    }
}
