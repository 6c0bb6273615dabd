//! Slots for chunks, reused least recently used first.

use std::{cmp::Reverse, collections::HashMap, hash::Hash};

/// The most chunks that are kept in case the camera turns back. More could be made again in two frames.
const MAX_SPARE: usize = 512;

struct Entry<K, V> {
    key: K,
    value: V,
    frame: u64,
    /// Its turn within that frame. Callers use the most important chunks first.
    turn: usize,
}

/// Maps keys to numbered slots. It grows to somewhat more than a frame uses, up to a limit, and then evicts.
pub(crate) struct Residency<K, V> {
    entries: Vec<Entry<K, V>>,
    slots: HashMap<K, u32>,
    limit: usize,
    frame: u64,
    used: usize,
    most_used: usize,
    /// Slots that this frame may evict, the best last. Found when first needed.
    victims: Option<Vec<u32>>,
}

impl<K: Copy + Eq + Hash, V> Residency<K, V> {
    pub fn new(limit: usize) -> Self {
        Self { entries: Vec::new(), slots: HashMap::new(), limit, frame: 0, used: 0, most_used: 0, victims: None }
    }

    pub fn begin_frame(&mut self) {
        self.most_used = self.most_used.max(self.used);
        self.frame += 1;
        self.used = 0;
        self.victims = None;
    }

    /// The number of slots that hold a chunk.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// How many more chunks this frame can use.
    pub fn room(&self) -> usize {
        self.limit - self.used
    }

    pub fn find(&self, key: &K) -> Option<u32> {
        self.slots.get(key).copied()
    }

    pub fn value(&mut self, slot: u32) -> &mut V {
        &mut self.entries[slot as usize].value
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        Some(&self.entries[self.find(key)? as usize].value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.entries.iter().map(|entry| (&entry.key, &entry.value))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
        self.entries.iter_mut().map(|entry| (&entry.key, &mut entry.value))
    }

    /// Drops some chunks, between frames. It renumbers the slots.
    pub fn retain(&mut self, keep: impl Fn(&K, &V) -> bool) {
        self.entries.retain(|entry| keep(&entry.key, &entry.value));
        if self.entries.len() < self.slots.len() {
            self.slots = self.entries.iter().map(|entry| entry.key).zip(0..).collect();
        }
    }

    /// Keeps a slot from being evicted in this frame.
    pub fn touch(&mut self, slot: u32) {
        let entry = &mut self.entries[slot as usize];
        if entry.frame != self.frame {
            entry.frame = self.frame;
            entry.turn = self.used;
            self.used += 1;
        }
    }

    /// Gives a new key a slot, and touches it. There must be [`Self::room`].
    pub fn insert(&mut self, key: K, value: V) -> u32 {
        let entry = Entry { key, value, frame: 0, turn: 0 };
        let slot = match self.victim() {
            Some(slot) => {
                let evicted = std::mem::replace(&mut self.entries[slot as usize], entry);
                self.slots.remove(&evicted.key);
                slot
            }
            None => {
                self.entries.push(entry);
                self.entries.len() as u32 - 1
            }
        };
        self.slots.insert(key, slot);
        self.touch(slot);
        slot
    }

    fn victim(&mut self) -> Option<u32> {
        let full = self.entries.len() >= self.limit;
        if !full && self.entries.len() < self.most_used + (self.most_used / 2).min(MAX_SPARE) {
            return None;
        }
        let entries = &self.entries;
        let frame = self.frame;
        // The last frame's chunks are probably wanted later in this one.
        let frames_kept = if full { 0 } else { 1 };
        let is_stale = |slot: u32| entries[slot as usize].frame + frames_kept < frame;
        let victims = self.victims.get_or_insert_with(|| {
            let mut victims: Vec<u32> =
                (0..entries.len() as u32).filter(|&slot| entries[slot as usize].frame < frame).collect();
            victims.sort_unstable_by_key(|&slot| (Reverse(entries[slot as usize].frame), entries[slot as usize].turn));
            victims
        });
        while victims.pop_if(|slot| entries[*slot as usize].frame == frame).is_some() {}
        victims.pop_if(|slot| is_stale(*slot))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evicts_the_oldest_and_then_the_least_important() {
        let mut slots = Residency::new(3);
        slots.begin_frame();
        slots.insert('a', ());
        slots.begin_frame();
        slots.insert('b', ());
        slots.insert('c', ());
        slots.begin_frame();
        slots.insert('d', ());
        assert_eq!(slots.find(&'a'), None);
        slots.insert('e', ());
        assert_eq!((slots.find(&'b').is_some(), slots.find(&'c')), (true, None));
        assert_eq!((slots.len(), slots.room()), (3, 1));
    }

    #[test]
    fn levels_off_far_below_a_generous_limit() {
        let mut slots = Residency::new(10_000);
        for frame in 0..500 {
            slots.begin_frame();
            for key in frame..frame + 40 {
                match slots.find(&key) {
                    Some(slot) => slots.touch(slot),
                    None => drop(slots.insert(key, ())),
                }
            }
        }
        assert_eq!(slots.len(), 60);
    }
}
