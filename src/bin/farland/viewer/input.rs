//! Keys and the mouse. Keys go by their place, so that they are the same on every layout.

use std::collections::HashSet;

use farland::glam::DVec2;
use winit::{
    event::{MouseButton, MouseScrollDelta, WindowEvent},
    keyboard::{KeyCode, PhysicalKey},
};

/// Remote desktops and tablets report positions as motion; no hand moves this far in one event.
const MAX_MOTION: f64 = 250.0;
/// A press that moves less than this many pixels is a click, not a drag.
const CLICK_SLOP: f64 = 4.0;

#[derive(Default)]
pub struct Input {
    held: HashSet<KeyCode>,
    /// Keys pressed since the last frame, so that a tap between two slow frames still counts.
    tapped: HashSet<KeyCode>,
    /// With Ctrl or Command held, a letter is a shortcut.
    has_command_key: bool,
    /// Whether the mouse only looks around.
    pub is_captured: bool,
    /// Whether the left button works a brush, and so does not look around.
    pub has_brush: bool,
    cursor: Option<DVec2>,
    /// How far the mouse has moved since a button went down on the world.
    dragged: Option<f64>,
    /// Whether the last button to go down was the middle one.
    is_panning: bool,
    look: DVec2,
    wheel: f64,
}

/// What the user did in one frame.
#[derive(Clone, Copy, Default)]
pub struct Intent {
    /// To the right and ahead, each from -1 to 1.
    pub walk: DVec2,
    pub rise: f64,
    /// The arrow keys: right and up.
    pub arrows: DVec2,
    /// Pixels of mouse motion.
    pub look: DVec2,
    /// Whether that motion was a drag with the middle button.
    pub is_panning: bool,
    /// Notches of the wheel.
    pub wheel: f64,
    pub hurry: bool,
}

impl Input {
    /// `is_taken` says that the panel is using the pointer, or the keyboard.
    pub fn handle(&mut self, event: &WindowEvent, is_taken: bool) {
        match event {
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                if let PhysicalKey::Code(key) = event.physical_key {
                    self.key(key, event.state.is_pressed() && !is_taken && !is_synthetic);
                }
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.has_command_key = modifiers.state().control_key() || modifiers.state().super_key()
            }
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => {
                let is_brushing = self.has_brush && *button == MouseButton::Left;
                self.dragged = (!is_taken && !is_brushing).then_some(0.0);
                self.is_panning = *button == MouseButton::Middle;
            }
            WindowEvent::MouseInput { button, .. } => {
                self.is_captured ^=
                    self.dragged.take().is_some_and(|moved| moved < CLICK_SLOP) && *button == MouseButton::Left;
            }
            WindowEvent::CursorMoved { position, .. } => {
                let position = DVec2::new(position.x, position.y);
                if let (Some(before), Some(dragged), false) =
                    (self.cursor.replace(position), &mut self.dragged, self.is_captured)
                {
                    *dragged += position.distance(before);
                    self.look += position - before;
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } if !is_taken => {
                self.wheel += f64::from(*lines)
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } if !is_taken => {
                self.wheel += pixels.y / 40.0
            }
            // Keys that are released elsewhere are never reported.
            WindowEvent::Focused(false) => *self = Self::default(),
            _ => {}
        }
    }

    fn key(&mut self, key: KeyCode, is_down: bool) {
        if is_down {
            self.held.insert(key);
            if !self.has_command_key {
                self.tapped.insert(key);
            }
            self.is_captured &= key != KeyCode::Escape;
        } else {
            self.held.remove(&key);
        }
    }

    pub fn raw_motion(&mut self, delta: DVec2) {
        if self.is_captured && delta.abs().max_element() < MAX_MOTION {
            self.look += delta;
        }
    }

    pub fn take_intent(&mut self) -> Intent {
        use KeyCode::*;
        let is_down = |keys: &[KeyCode]| {
            keys.iter().any(|key| self.tapped.contains(key) || self.held.contains(key) && !self.has_command_key)
        };
        let axis = |less: &[KeyCode], more: &[KeyCode]| f64::from(is_down(more)) - f64::from(is_down(less));
        let intent = Intent {
            walk: DVec2::new(axis(&[KeyA], &[KeyD]), axis(&[KeyS], &[KeyW])),
            rise: axis(&[KeyQ, KeyC], &[KeyE, Space]),
            arrows: DVec2::new(axis(&[ArrowLeft], &[ArrowRight]), axis(&[ArrowDown], &[ArrowUp])),
            hurry: is_down(&[ShiftLeft, ShiftRight]),
            look: self.look,
            is_panning: self.is_panning,
            wheel: self.wheel,
        };
        self.look = DVec2::ZERO;
        self.wheel = 0.0;
        self.tapped.clear();
        intent
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_counts_once_and_losing_focus_lets_go_of_everything() {
        let mut input = Input { is_captured: true, ..Input::default() };
        input.key(KeyCode::KeyD, true);
        input.key(KeyCode::KeyD, false);
        input.key(KeyCode::KeyW, true);
        assert_eq!([input.take_intent().walk, input.take_intent().walk], [DVec2::ONE, DVec2::Y]);
        input.handle(&WindowEvent::Focused(false), false);
        assert_eq!((input.take_intent().walk, input.is_captured), (DVec2::ZERO, false));
    }

    #[test]
    fn only_a_middle_drag_pans() {
        let device_id = winit::event::DeviceId::dummy();
        for (button, pans) in [(MouseButton::Middle, true), (MouseButton::Left, false)] {
            let mut input = Input::default();
            let state = winit::event::ElementState::Pressed;
            input.handle(&WindowEvent::MouseInput { device_id, state, button }, false);
            assert_eq!(input.take_intent().is_panning, pans);
        }
    }

    #[test]
    fn shortcuts_and_absolute_mice_do_not_move_the_camera() {
        let mut input = Input { is_captured: true, ..Input::default() };
        input.handle(&WindowEvent::ModifiersChanged(winit::keyboard::ModifiersState::CONTROL.into()), false);
        input.key(KeyCode::KeyS, true);
        input.raw_motion(DVec2::new(31000.0, 20000.0));
        input.raw_motion(DVec2::new(3.0, -2.0));
        let intent = input.take_intent();
        assert_eq!((intent.walk, intent.look), (DVec2::ZERO, DVec2::new(3.0, -2.0)));
    }
}
