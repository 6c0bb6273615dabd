//! Tasks that a frame asks for and never waits for.

use std::{
    collections::{HashSet, VecDeque},
    hash::Hash,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread,
};

use super::Workers;

type Work<T> = Box<dyn FnOnce() -> T + Send>;

/// A list of tasks for the workers, each named by a key. Every frame replaces the list, so what the camera has left
/// behind is never made.
pub(crate) struct Background<K, T> {
    workers: Workers,
    shared: Arc<Shared<K, T>>,
}

struct Shared<K, T> {
    state: Mutex<Queue<K, T>>,
    worker_left: Condvar,
}

struct Queue<K, T> {
    waiting: VecDeque<(K, Work<T>)>,
    /// The tasks that are running or whose results have not been taken.
    started: HashSet<K>,
    done: Vec<(K, thread::Result<T>)>,
    busy_workers: usize,
}

impl<K, T> Shared<K, T> {
    fn lock(&self) -> MutexGuard<'_, Queue<K, T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<K: Copy + Eq + Hash + Send + 'static, T: Send + 'static> Background<K, T> {
    pub fn new() -> Self {
        let state = Queue { waiting: VecDeque::new(), started: HashSet::new(), done: Vec::new(), busy_workers: 0 };
        Self {
            workers: Workers::shared(),
            shared: Arc::new(Shared { state: state.into(), worker_left: Condvar::new() }),
        }
    }

    /// Replaces the tasks that have not started. The first is the most urgent.
    pub fn ask<F: FnOnce() -> T + Send + 'static>(&self, tasks: impl IntoIterator<Item = (K, F)>) {
        let mut state = self.shared.lock();
        let fresh = tasks.into_iter().filter(|(key, _)| !state.started.contains(key));
        state.waiting = fresh.map(|(key, task)| (key, Box::new(task) as Work<T>)).collect();
        if state.waiting.is_empty() {
            return;
        }
        let more_workers = state.waiting.len().min(self.workers.count() - state.busy_workers);
        state.busy_workers += more_workers;
        drop(state);
        for _ in 0..more_workers {
            let shared = self.shared.clone();
            self.workers.spawn(move || Self::work(&shared));
        }
    }

    fn work(shared: &Shared<K, T>) {
        let mut state = shared.lock();
        while let Some((key, task)) = state.waiting.pop_front() {
            state.started.insert(key);
            drop(state);
            let outcome = panic::catch_unwind(AssertUnwindSafe(task));
            shared.lock().done.push((key, outcome));
            // A caller who waits for the workers, as a batch of queries does, goes before the rest of this list.
            rayon::yield_now();
            state = shared.lock();
        }
        state.busy_workers -= 1;
        shared.worker_left.notify_all();
    }

    /// The results that have come in since the last call.
    pub fn take_done(&self) -> Vec<(K, T)> {
        let mut state = self.shared.lock();
        let done = std::mem::take(&mut state.done);
        for (key, _) in &done {
            state.started.remove(key);
        }
        drop(state);
        done.into_iter()
            .map(|(key, outcome)| (key, outcome.unwrap_or_else(|cause| panic::resume_unwind(cause))))
            .collect()
    }
}

impl<K, T> Background<K, T> {
    /// Waits until all that was asked for is done.
    pub fn wait(&self) {
        drop(self.shared.worker_left.wait_while(self.shared.lock(), |state| state.busy_workers > 0));
    }
}

impl<K, T> Drop for Background<K, T> {
    fn drop(&mut self) {
        self.shared.lock().waiting.clear();
        self.wait();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::RwLock;

    use super::*;

    #[test]
    fn a_new_list_replaces_the_tasks_that_have_not_started_and_none_runs_twice() {
        let background = Background::new();
        let gate = Arc::new(RwLock::new(()));
        let task = |key: usize| {
            let gate = gate.clone();
            (key, move || gate.read().map(|_| key * 2).unwrap())
        };
        let closed = gate.write().unwrap();
        background.ask((0..1000).map(task));
        background.ask([0, 2000].map(task));
        drop(closed);
        background.wait();
        let done = background.take_done();
        assert!(done.len() <= background.workers.count() + 2 && done.contains(&(2000, 4000)));
        assert_eq!(done.iter().filter(|(key, _)| *key == 0).count(), 1);
    }
}
