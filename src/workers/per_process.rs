//! State that a forked child must not share with its parent.

use std::sync::{
    OnceLock,
    atomic::{AtomicU32, Ordering},
};

/// How many forks lie between this process and the one that loaded the library.
static FORKS: AtomicU32 = AtomicU32::new(0);

#[cfg(unix)]
fn count_forks() {
    extern "C" fn in_child() {
        FORKS.fetch_add(1, Ordering::Relaxed);
    }
    static REGISTERED: std::sync::Once = std::sync::Once::new();
    REGISTERED.call_once(|| {
        // SAFETY: the handler only touches an atomic, and the C library forgets it if this library is unloaded.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    });
}

#[cfg(not(unix))]
fn count_forks() {}

/// A value that each process makes for itself.
///
/// A child inherits its parent's memory but not its threads, so a lock that one of them held would never open. The
/// child therefore neither uses nor drops its parent's value.
pub(super) struct PerProcess<T> {
    /// The count of forks in the process that owns `value`.
    forks: u32,
    value: OnceLock<T>,
    /// The next process's value, and so on.
    child: OnceLock<Box<Self>>,
}

impl<T: Default> PerProcess<T> {
    pub const fn new() -> Self {
        Self::after_forks(0)
    }

    const fn after_forks(forks: u32) -> Self {
        Self { forks, value: OnceLock::new(), child: OnceLock::new() }
    }

    pub fn get(&self) -> &T {
        if self.forks != FORKS.load(Ordering::Relaxed) {
            return self.child.get_or_init(|| Box::new(Self::after_forks(self.forks + 1))).get();
        }
        self.value.get_or_init(|| {
            count_forks();
            T::default()
        })
    }
}

impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        if self.forks != FORKS.load(Ordering::Relaxed) {
            std::mem::forget(std::mem::take(&mut self.value));
        }
    }
}
