//! The list of games, and the indexes that keep every operation on it from growing with it.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::ops::Index;

use hashbrown::HashTable;
use lobby_protocol::Serializable;
use lobby_protocol::messages::RegisterMsg;
use slab::Slab;

use crate::liveness::HostId;

/// Where a game is kept. It is reused once the game has gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(u32);

pub(crate) struct Game {
    /// Its unique ID is the one by which the owner knows the game.
    pub info: RegisterMsg,
    /// Grows with each new game, so it orders the list.
    pub number: u64,
    pub owner: HostId,
}

#[derive(Default)]
pub(crate) struct Registry {
    games: Slab<Game>,
    by_number: BTreeMap<u64, Slot>,
    by_key: BTreeMap<(HostId, u32), Slot>,
    /// By owner and name. A delta that renames a game can make two rows equal.
    by_name: HashTable<Slot>,
    hasher: RandomState,
    last_number: u64,
}

impl Game {
    fn key(&self) -> (HostId, u32) {
        (self.owner, self.info.unique_id())
    }

    fn name(&self) -> (HostId, &str) {
        (self.owner, self.info.game_name())
    }
}

impl Registry {
    pub(crate) fn len(&self) -> usize {
        self.games.len()
    }

    /// Oldest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Game> {
        self.by_number.values().map(|&slot| &self[slot])
    }

    pub(crate) fn find_by_key(&self, owner: HostId, unique_id: u32) -> Option<Slot> {
        self.by_key.get(&(owner, unique_id)).copied()
    }

    /// One of the owner's games with this name, other than `except`.
    pub(crate) fn find_by_name(
        &self,
        owner: HostId,
        name: &str,
        except: Option<Slot>,
    ) -> Option<Slot> {
        let wanted = |&slot: &Slot| Some(slot) != except && self[slot].name() == (owner, name);
        self.by_name.find(self.hasher.hash_one((owner, name)), wanted).copied()
    }

    pub(crate) fn any_of(&self, owner: HostId) -> Option<Slot> {
        self.by_key.range((owner, 0)..=(owner, u32::MAX)).next().map(|(_, &slot)| slot)
    }

    pub(crate) fn add(&mut self, owner: HostId, info: RegisterMsg) {
        self.last_number += 1;
        let game = Game { info, number: self.last_number, owner };
        let key = game.key();
        let slot = Slot(self.games.insert(game) as u32);
        self.by_number.insert(self.last_number, slot);
        self.by_key.insert(key, slot);
        self.index_name(slot, self.name_hash(slot));
    }

    /// Lets `change` alter a game, and keeps the indexes right.
    pub(crate) fn update<T>(
        &mut self,
        slot: Slot,
        change: impl FnOnce(&mut RegisterMsg) -> T,
    ) -> T {
        let (old_key, old_hash) = (self[slot].key(), self.name_hash(slot));
        let result = change(&mut self.games[slot.0 as usize].info);
        let (key, hash) = (self[slot].key(), self.name_hash(slot));
        if key != old_key {
            self.by_key.remove(&old_key);
            self.by_key.insert(key, slot);
        }
        if hash != old_hash {
            self.unindex_name(slot, old_hash);
            self.index_name(slot, hash);
        }
        result
    }

    pub(crate) fn remove(&mut self, slot: Slot) {
        self.unindex_name(slot, self.name_hash(slot));
        let game = self.games.remove(slot.0 as usize);
        self.by_number.remove(&game.number);
        self.by_key.remove(&game.key());
    }

    fn name_hash(&self, slot: Slot) -> u64 {
        self.hasher.hash_one(self[slot].name())
    }

    fn index_name(&mut self, slot: Slot, hash: u64) {
        let rehash = |slot: &Slot| self.hasher.hash_one(self.games[slot.0 as usize].name());
        self.by_name.insert_unique(hash, slot, rehash);
    }

    fn unindex_name(&mut self, slot: Slot, hash: u64) {
        if let Ok(entry) = self.by_name.find_entry(hash, |&other| other == slot) {
            entry.remove();
        }
    }
}

impl Index<Slot> for Registry {
    type Output = Game;

    fn index(&self, slot: Slot) -> &Game {
        &self.games[slot.0 as usize]
    }
}
