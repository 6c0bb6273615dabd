//! The worker threads: one for each core, shared by all worlds, started when first needed.

use std::{
    sync::{Arc, Mutex, PoisonError, Weak},
    thread::{self, JoinHandle},
};

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

use super::per_process::PerProcess;

/// A hold on the worker threads. They end when the last hold is dropped.
#[derive(Clone)]
pub(crate) struct Workers(Arc<PerProcess<Threads>>);

struct Threads {
    /// None where threads cannot be started. The caller then does the work.
    pool: Option<ThreadPool>,
    handles: Vec<JoinHandle<()>>,
}

impl Workers {
    pub fn shared() -> Self {
        static CURRENT: PerProcess<Mutex<Weak<PerProcess<Threads>>>> = PerProcess::new();
        let mut current = CURRENT.get().lock().unwrap_or_else(PoisonError::into_inner);
        let threads = current.upgrade().unwrap_or_else(|| Arc::new(PerProcess::new()));
        *current = Arc::downgrade(&threads);
        Self(threads)
    }

    fn pool(&self) -> Option<&ThreadPool> {
        self.0.get().pool.as_ref()
    }

    pub fn count(&self) -> usize {
        self.pool().map_or(1, ThreadPool::current_num_threads)
    }

    /// Does each task on some core, waits for them all, and returns their results in order.
    pub fn map<T: Send, R: Send>(&self, tasks: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        let tasks: Vec<T> = tasks.into_iter().collect();
        if tasks.len() > 1
            && let Some(pool) = self.pool()
        {
            return pool.install(|| tasks.into_par_iter().with_max_len(1).map(&work).collect());
        }
        tasks.into_iter().map(work).collect()
    }

    /// Does both. Where they call [`Self::map`], a core that runs out of one's tasks takes the other's.
    pub fn join<A: Send, B: Send>(&self, one: impl FnOnce() -> A + Send, other: impl FnOnce() -> B + Send) -> (A, B) {
        match self.pool() {
            Some(pool) => pool.join(one, other),
            None => (one(), other()),
        }
    }

    /// Starts `work` and returns at once. The caller must keep its hold until the work has ended.
    pub(super) fn spawn(&self, work: impl FnOnce() + Send + 'static) {
        match self.pool() {
            Some(pool) => pool.spawn(work),
            None => work(),
        }
    }
}

impl Default for Threads {
    fn default() -> Self {
        let mut handles = Vec::new();
        let builder = ThreadPoolBuilder::new().spawn_handler(|worker| {
            handles.push(thread::Builder::new().name("farland-worker".into()).spawn(|| worker.run())?);
            Ok(())
        });
        let pool = builder.build().ok();
        Self { pool, handles }
    }
}

impl Drop for Threads {
    /// Waits until the threads are gone, so that none runs our code after the library is unloaded.
    fn drop(&mut self) {
        self.pool = None;
        self.handles.drain(..).for_each(|handle| drop(handle.join()));
    }
}
