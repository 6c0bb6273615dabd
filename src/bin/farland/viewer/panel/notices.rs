//! Messages over the picture: problems, waits, and the outcome of the last action.

use std::time::{Duration, Instant};

use egui::{Align2, Rect, RichText, Ui};

use super::{
    Model, TROUBLE,
    layout::{is_compact, overlay},
};

const NOTICE_TIME: Duration = Duration::from_secs(6);
const UNNOTICED_WAIT: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Notices {
    notice: Option<(Result<String, String>, Instant)>,
}

impl Notices {
    pub fn say(&mut self, message: Result<String, String>) {
        self.notice = Some((message, Instant::now()));
    }

    pub fn show(&mut self, ui: &Ui, picture: Rect, model: &Model) {
        // An export's notice holds its import settings, so it stays until it is dismissed.
        self.notice.take_if(|(message, since)| {
            since.elapsed() > NOTICE_TIME && !message.as_ref().is_ok_and(|text| text.contains('\n'))
        });
        let problems: Vec<&String> = model.document.problem.iter().chain(&model.meters.refusal).collect();
        let is_compiling = model.meters.compiling_since.is_some_and(|since| since.elapsed() > UNNOTICED_WAIT);
        if problems.is_empty() && self.notice.is_none() && !is_compiling && !model.document.is_measuring() {
            return;
        }
        // The minimap's corner stays free.
        let corner = if is_compact(ui) { 160.0 } else { 290.0 };
        let room = picture.with_max_x((picture.right() - corner).max(picture.left() + 200.0));
        overlay(ui, "notices", room, Align2::CENTER_TOP, |ui| {
            ui.set_max_width((room.width() - 28.0).min(620.0));
            problems.into_iter().for_each(|problem| drop(ui.label(RichText::new(problem).monospace().color(TROUBLE))));
            if is_compiling {
                ui.label("compiling shaders");
            }
            if model.document.is_measuring() {
                ui.label("measuring the map");
            }
            let Some((message, _)) = &self.notice else { return };
            let height = (room.height() - 90.0).max(40.0);
            egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| match message {
                Ok(text) => ui.label(text),
                Err(text) => ui.colored_label(TROUBLE, text),
            });
            self.notice.take_if(|_| ui.small_button("Dismiss").clicked());
        });
    }
}
