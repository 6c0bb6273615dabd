//! Work that runs beside the window: screenshots and exports.

use std::{
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};

use farland::Result;

/// A piece of work on another thread, which ends in a message for the user.
pub struct Task {
    thread: JoinHandle<Result<String>>,
    control: Arc<Control>,
}

#[derive(Default)]
pub struct Control {
    share_done: Mutex<f64>,
    is_cancelled: AtomicBool,
}

impl Control {
    /// Notes the progress, and says whether to carry on.
    pub fn report(&self, share: f64) -> bool {
        self.share_done.lock().map(|mut done| *done = share).is_ok() && !self.is_cancelled.load(Ordering::Relaxed)
    }
}

impl Task {
    pub fn start(work: impl FnOnce(&Control) -> Result<String> + Send + 'static) -> Self {
        let control = Arc::new(Control::default());
        let shared = control.clone();
        Self { thread: thread::spawn(move || work(&shared)), control }
    }

    pub fn share_done(&self) -> f64 {
        self.control.share_done.lock().map_or(0.0, |done| *done)
    }

    pub fn cancel(&self) {
        self.control.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn finish(self) -> Result<String> {
        self.thread.join().unwrap_or(Err(farland::Error::Cancelled))
    }
}

pub fn screenshot_path() -> PathBuf {
    super::document::unused_path("farland.png".as_ref())
}
