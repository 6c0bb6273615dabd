//! A thread that answers orders.

use std::{
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

/// Every thread that may still be running. A dropped worker finishes its order unwatched, so that no frame waits for it.
static THREADS: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

/// Set while the library is unloaded. A node that a script has leaked still has its workers then.
static IS_ENDING: AtomicBool = AtomicBool::new(false);
/// How often an idle thread looks at that.
const PATIENCE: Duration = Duration::from_millis(100);

/// Its thread ends when it is dropped.
pub struct Worker<Order, Answer> {
    orders: Sender<Order>,
    answers: Receiver<Answer>,
}

impl<Order: Send + 'static, Answer: Send + 'static> Worker<Order, Answer> {
    pub fn new(name: &str, mut work: impl FnMut(Order) -> Answer + Send + 'static) -> Self {
        let (orders, asked) = mpsc::channel();
        let (answer, answers) = mpsc::channel();
        let run = move || {
            while !IS_ENDING.load(Ordering::Relaxed) {
                match asked.recv_timeout(PATIENCE).map(|order| answer.send(work(order))) {
                    Ok(Ok(())) | Err(RecvTimeoutError::Timeout) => {}
                    _ => return,
                }
            }
        };
        let mut threads = THREADS.lock().unwrap_or_else(PoisonError::into_inner);
        threads.retain(|thread| !thread.is_finished());
        threads.push(thread::Builder::new().name(name.into()).spawn(run).expect("the system starts a thread"));
        Self { orders, answers }
    }

    pub fn order(&self, order: Order) {
        _ = self.orders.send(order);
    }

    /// It never waits.
    pub fn answer(&self) -> Option<Answer> {
        self.answers.try_recv().ok()
    }
}

/// Ends every thread, so that none runs our code after the library is unloaded.
pub fn join_all() {
    IS_ENDING.store(true, Ordering::Relaxed);
    THREADS.lock().unwrap_or_else(PoisonError::into_inner).drain(..).for_each(|thread| drop(thread.join()));
    IS_ENDING.store(false, Ordering::Relaxed);
}
