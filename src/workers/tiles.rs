//! The store of everything that is planned on the CPU.
//!
//! A tile is a pure function of its world and its key, so any tile may be forgotten and made again.

use std::{
    any::{Any, TypeId},
    sync::{
        Arc, OnceLock, PoisonError, RwLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use glam::I64Vec2;
use rustc_hash::FxHashMap;

use super::per_process::PerProcess;

/// What a tile's key, its counts and its place in a table take, in bytes.
const OVERHEAD: usize = 128;

#[cfg(test)]
thread_local! {
    /// How many tiles this thread has planned.
    pub(crate) static TILES_MADE: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

/// A kind of plan.
pub(crate) trait Tile: Any + Send + Sync {
    /// The memory that it holds.
    fn bytes(&self) -> usize {
        size_of_val(self)
    }
}

/// Which tile of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TileKey {
    pub level: u32,
    pub place: I64Vec2,
}

impl From<glam::IVec2> for TileKey {
    /// For a kind that has one level only.
    fn from(place: glam::IVec2) -> Self {
        Self { level: 0, place: place.as_i64vec2() }
    }
}

type AnyTile = Arc<dyn Any + Send + Sync>;
type Table<T = AnyTile> = FxHashMap<(TypeId, TileKey), T>;

/// Once the recent tiles fill half the budget they become the older ones, and those are dropped. A tile that is
/// used moves back among the recent. So most look-ups only read, and none keeps a list in order.
#[derive(Default)]
struct Generations {
    recent: Table,
    recent_bytes: usize,
    older: Table,
    /// Those that some thread is making, and others may wait for.
    in_hand: Table<Arc<OnceLock<AnyTile>>>,
}

pub(crate) struct TileStore {
    /// The most bytes that the tiles hold.
    budget: AtomicUsize,
    tables: PerProcess<RwLock<Generations>>,
}

impl TileStore {
    pub fn new(budget: usize) -> Self {
        Self { budget: budget.into(), tables: PerProcess::new() }
    }

    /// Raises the budget, for a view that needs more tiles at once.
    pub fn make_room(&self, bytes: usize) {
        self.budget.fetch_max(bytes, Relaxed);
    }

    /// The tile, if it is at hand.
    pub fn find<T: Tile>(&self, key: TileKey) -> Option<Arc<T>> {
        let id = (TypeId::of::<T>(), key);
        let tables = self.tables.get().read().unwrap_or_else(PoisonError::into_inner);
        if let Some(tile) = tables.recent.get(&id) {
            return tile.clone().downcast().ok();
        }
        let tile = tables.older.get(&id)?.clone().downcast().ok()?;
        drop(tables);
        Some(self.keep(key, tile))
    }

    /// The tile, made on this thread if it is missing. No lock is held meanwhile, so `make` may ask for others.
    pub fn get<T: Tile>(&self, key: TileKey, make: impl FnOnce() -> T) -> Arc<T> {
        self.find(key).unwrap_or_else(|| {
            #[cfg(test)]
            TILES_MADE.set(TILES_MADE.get() + 1);
            self.keep(key, Arc::new(make()))
        })
    }

    /// The same for a tile that takes long: a second thread that asks for it waits for the first. So `make` must not
    /// hand work to the workers, who may be the ones that wait.
    pub fn get_once<T: Tile>(&self, key: TileKey, make: impl FnOnce() -> T) -> Arc<T> {
        self.find(key).unwrap_or_else(|| {
            let id = (TypeId::of::<T>(), key);
            let lock = || self.tables.get().write().unwrap_or_else(PoisonError::into_inner);
            let slot = lock().in_hand.entry(id).or_default().clone();
            let tile = slot.get_or_init(|| self.get(key, make)).clone();
            lock().in_hand.remove(&id);
            tile.downcast().expect("the key names its kind")
        })
    }

    fn keep<T: Tile>(&self, key: TileKey, tile: Arc<T>) -> Arc<T> {
        let bytes = tile.bytes() + OVERHEAD;
        let mut tables = self.tables.get().write().unwrap_or_else(PoisonError::into_inner);
        if tables.recent_bytes + bytes > self.budget.load(Relaxed) / 2 {
            tables.older = std::mem::take(&mut tables.recent);
            tables.recent_bytes = 0;
        }
        tables.recent.insert((TypeId::of::<T>(), key), tile.clone());
        tables.recent_bytes += bytes;
        tile
    }
}

#[cfg(test)]
mod tests {
    use glam::IVec2;

    use super::*;

    struct Kilobyte(#[expect(dead_code)] [u8; 1000 - OVERHEAD]);
    impl Tile for Kilobyte {}
    impl Tile for u8 {}

    #[test]
    fn stays_within_its_budget_and_keeps_what_is_in_use() {
        let store = TileStore::new(20_000);
        let key = |x| TileKey::from(IVec2::new(x, 0));
        store.get(key(0), || 7_u8);
        for x in 0..500 {
            store.get(key(x), || Kilobyte([0; _]));
            assert_eq!(*store.get::<u8>(key(0), || panic!("a tile in use was dropped")), 7);
            let tables = store.tables.get().read().unwrap();
            assert!(tables.recent.len() + tables.older.len() <= 20);
        }
        assert!(store.find::<Kilobyte>(key(0)).is_none() && store.find::<Kilobyte>(key(495)).is_some());
    }
}
