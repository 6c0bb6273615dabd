//! A thread that answers orders.

use std::{
    sync::mpsc::{self, Receiver, Sender},
    thread::{self, JoinHandle},
};

pub struct Worker<Order, Answer> {
    /// None once it is told to end.
    orders: Option<Sender<Order>>,
    answers: Receiver<Answer>,
    thread: Option<JoinHandle<()>>,
}

impl<Order: Send + 'static, Answer: Send + 'static> Worker<Order, Answer> {
    pub fn new(name: &str, mut work: impl FnMut(Order) -> Answer + Send + 'static) -> Self {
        let (orders, asked) = mpsc::channel();
        let (answer, answers) = mpsc::channel();
        let run = move || asked.into_iter().for_each(|order| drop(answer.send(work(order))));
        Self { orders: Some(orders), answers, thread: thread::Builder::new().name(name.into()).spawn(run).ok() }
    }

    pub fn order(&self, order: Order) {
        if let Some(orders) = &self.orders {
            _ = orders.send(order);
        }
    }

    /// It never waits.
    pub fn answer(&self) -> Option<Answer> {
        self.answers.try_recv().ok()
    }
}

impl<Order, Answer> Drop for Worker<Order, Answer> {
    /// Waits for the thread, so that it runs none of our code after the library is unloaded.
    fn drop(&mut self) {
        self.orders = None;
        self.thread.take().map(JoinHandle::join);
    }
}
