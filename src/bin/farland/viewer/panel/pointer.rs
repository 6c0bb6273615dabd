//! The ground under the cursor. A long ray may have to plan roads, so it is cast beside the window.

use std::thread::{self, JoinHandle};

use farland::{Hit, Ray, Style, World};

#[derive(Default)]
pub struct Pointer {
    running: Option<JoinHandle<Option<Hit>>>,
    /// What the last ray was.
    asked: Option<(World, Ray, Style)>,
    hit: Option<Hit>,
}

impl Pointer {
    /// The newest answer, which is a frame or so old.
    pub fn follow(&mut self, world: &World, ray: Ray, style: Style) -> Option<Hit> {
        if let Some(finished) = self.running.take_if(|thread| thread.is_finished()) {
            self.hit = finished.join().expect("casting a ray does not panic");
        }
        let is_current =
            self.asked.as_ref().is_some_and(|asked| asked.0.has_shape_of(world) && asked.1 == ray && asked.2 == style);
        if !is_current && self.running.is_none() {
            self.asked = Some((world.clone(), ray, style));
            let world = world.clone();
            self.running = Some(thread::spawn(move || world.cast_rays(&[ray], style)[0]));
        }
        self.hit
    }
}
