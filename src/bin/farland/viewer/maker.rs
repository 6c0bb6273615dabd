//! Makes the world of each edit. A large map takes a while to measure, and the last world stays until it is done.

use std::{
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

use farland::{Recipe, World, recipe::Normalize};

/// How long a frame waits for a new world before it goes on with the last.
const PATIENCE: Duration = Duration::from_millis(60);

pub struct WorldMaker {
    world: World,
    making: Option<Receiver<World>>,
}

impl WorldMaker {
    pub fn new(world: World) -> Self {
        Self { world, making: None }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn is_busy(&self) -> bool {
        self.making.is_some()
    }

    /// Moves towards the world of `recipe`, which has passed [`World::check`].
    pub fn follow(&mut self, recipe: &Recipe) {
        self.receive(Duration::ZERO);
        if self.is_busy() || self.world.recipe() == recipe {
            return;
        }
        let last = self.world.clone();
        let owned = recipe.clone();
        let make = move || last.with_recipe(owned).expect("the recipe was checked");
        if recipe.terrain.normalize != Normalize::Map {
            self.world = make();
            return;
        }
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || drop(sender.send(make())));
        self.making = Some(receiver);
        self.receive(PATIENCE);
    }

    /// The same, and waits until it is there.
    pub fn catch_up(&mut self, recipe: &Recipe) {
        while self.is_busy() || self.world.recipe() != recipe {
            self.receive(PATIENCE);
            self.follow(recipe);
        }
    }

    fn receive(&mut self, patience: Duration) {
        match self.making.as_ref().map(|receiver| receiver.recv_timeout(patience)) {
            None | Some(Err(RecvTimeoutError::Timeout)) => {}
            Some(made) => *self = Self::new(made.expect("making a checked world does not panic")),
        }
    }
}
