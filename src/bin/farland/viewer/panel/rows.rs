//! The parts that the tabs are laid out with. They share out whatever width the panel has.

use egui::{Color32, Label, Response, RichText, TextEdit, Ui};

use super::TROUBLE;

/// The share of a row that its name takes.
const NAME_SHARE: f32 = 0.33;

/// A key of the world file as the panel writes it.
pub fn title(key: &str) -> String {
    let mut letters = key.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>().replace('_', " ")
}

/// A name, and beside it a widget that may take the rest of the width.
pub fn row(ui: &mut Ui, name: &str, help: &str, edit: impl FnOnce(&mut Ui) -> Response) {
    let contents = |ui: &mut Ui| {
        let width = (ui.available_width() * NAME_SHARE).round();
        let label = ui.vertical(|ui| {
            ui.set_width(width);
            ui.add_space((ui.spacing().interact_size.y - ui.text_style_height(&egui::TextStyle::Body)) / 2.0);
            ui.add(Label::new(title(name)).wrap())
        });
        edit(ui).labelled_by(label.inner.on_hover_text(help).id).on_hover_text(help);
    };
    ui.push_id(name, |ui| ui.horizontal(contents));
}

/// Lays `contents` out from the right, so that the last of them can take what is left.
pub fn from_right<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), contents).inner
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(text).size(14.0).color(Color32::from_rgb(150, 200, 235)));
}

/// A section that starts folded.
pub fn folded(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(title(name)).show_unindented(ui, contents);
}

pub fn flag(ui: &mut Ui, value: &mut bool) -> Response {
    ui.add(egui::Checkbox::without_text(value))
}

/// A box that switches a value on: to what it last was, or to `first`.
pub fn optional<T: Clone + Send + Sync + 'static>(
    ui: &mut Ui,
    value: &mut Option<T>,
    first: T,
    edit: impl FnOnce(&mut Ui, &mut T),
) -> Response {
    let id = ui.scope_id().with("last");
    let response = flag(ui, &mut value.is_some());
    if response.changed() {
        match value.take() {
            Some(last) => drop(ui.data_mut(|data| data.insert_temp(id, last))),
            None => *value = Some(ui.data(|data| data.get_temp(id)).unwrap_or(first)),
        }
    }
    if let Some(value) = value {
        edit(ui, value);
    }
    response
}

/// One line, as wide as there is room for.
pub fn text_field(text: &mut String) -> TextEdit<'_> {
    TextEdit::singleline(text).align(egui::Align2::LEFT_CENTER).desired_width(f32::INFINITY)
}

/// A text field for a value. What is being typed is kept as it is: "1." is on its way to "1.5".
pub fn typed<T: ToString>(ui: &mut Ui, value: &mut T, width: f32, parse: impl Fn(&str) -> Option<T>) -> Response {
    let id = ui.scope_id().with("typed");
    let kept = ui.data_mut(|data| data.remove_temp::<(String, String)>(id));
    let mut text = kept.filter(|(_, of)| *of == value.to_string()).map_or_else(|| value.to_string(), |(text, _)| text);
    let color = parse(&text).is_none().then_some(TROUBLE);
    let response = ui.add(text_field(&mut text).text_color_opt(color).desired_width(width));
    if let Some(parsed) = parse(&text).filter(|_| response.changed()) {
        *value = parsed;
    }
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, (text, value.to_string())));
    }
    response
}
