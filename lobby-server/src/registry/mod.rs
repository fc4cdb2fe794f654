//! The list of games, and the indexes that keep every operation on it from growing with it.

pub(crate) mod feed;
mod owner;
pub(crate) mod watcher;

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, RandomState};
use std::ops::{Bound, Index};

use hashbrown::HashTable;
use lobby_protocol::Serializable;
use lobby_protocol::messages::Listing;
use slab::Slab;

use self::feed::Feed;
pub(crate) use self::owner::Owner;
use self::owner::Packed;
use crate::liveness::HostId;

/// A listing's opaque ID.
pub(crate) type ListingId = [u8; 16];

/// Where a game is kept. It is reused once the game has gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(u32);

pub(crate) struct Game {
    /// Its dirty flags are the changes that the feed has not released yet. The owner knows the
    /// game by the unique ID of the `RegisterMsg` within.
    pub listing: Listing,
    owner: Packed,
    /// Whether the address has a port of the host's choosing, not the one that it sends from.
    pub declared_port: bool,
    /// Grows with each new game, so it orders the list.
    number: u64,
    /// Its address is new, and as viewers may see different ones, no one delta serves them all.
    readdressed: bool,
}

#[derive(Default)]
pub(crate) struct Registry {
    games: Slab<Game>,
    by_number: BTreeMap<u64, Slot>,
    by_key: BTreeMap<(Packed, u32), Slot>,
    /// Base hosts' games, by owner and name. A delta that renames one can make two rows equal.
    by_name: HashTable<Slot>,
    /// The other games, which can pass from one owner to another.
    by_id: HashMap<ListingId, Slot>,
    hasher: RandomState,
    last_number: u64,
    pub feed: Feed,
}

impl Game {
    pub(crate) fn key(&self) -> u32 {
        self.listing.game().unique_id()
    }

    pub(crate) fn owner(&self) -> Owner {
        self.owner.into()
    }

    pub(crate) fn number(&self) -> u64 {
        self.number
    }

    fn name(&self) -> Option<(HostId, &str)> {
        match self.owner() {
            Owner::Host(host) => Some((host, self.listing.game().game_name())),
            _ => None,
        }
    }
}

impl Registry {
    pub(crate) fn len(&self) -> usize {
        self.games.len()
    }

    /// The number of the newest game that there has been.
    pub(crate) fn last_number(&self) -> u64 {
        self.last_number
    }

    /// The games with higher numbers than `after`, oldest first.
    pub(crate) fn after(&self, after: u64) -> impl Iterator<Item = (Slot, &Game)> {
        let slots = self.by_number.range((Bound::Excluded(after), Bound::Unbounded));
        slots.map(|(_, &slot)| (slot, &self[slot]))
    }

    pub(crate) fn find_by_key(&self, owner: Owner, key: u32) -> Option<Slot> {
        self.by_key.get(&(owner.into(), key)).copied()
    }

    /// The owner's game with the lowest key from `key` up.
    pub(crate) fn find_from_key(&self, owner: Owner, key: u32) -> Option<Slot> {
        self.by_key
            .range((owner.into(), key)..=(owner.into(), u32::MAX))
            .next()
            .map(|(_, &slot)| slot)
    }

    /// One of the host's games with this name, other than `except`.
    pub(crate) fn find_by_name(
        &self,
        host: HostId,
        name: &str,
        except: Option<Slot>,
    ) -> Option<Slot> {
        let wanted = |&slot: &Slot| Some(slot) != except && self[slot].name() == Some((host, name));
        self.by_name.find(self.hasher.hash_one(Some((host, name))), wanted).copied()
    }

    pub(crate) fn find_by_id(&self, id: &ListingId) -> Option<Slot> {
        self.by_id.get(id).copied()
    }

    /// The owner must have no game with this one's key.
    pub(crate) fn add(&mut self, owner: Owner, mut listing: Listing, declared_port: bool) {
        self.last_number += 1;
        let (number, owner) = (self.last_number, Packed::from(owner));
        listing.set_unique_id(number as u32);
        listing.mark_dirty();
        let game = Game { listing, owner, declared_port, number, readdressed: true };
        let (key, id) = (game.key(), *game.listing.id());
        let slot = Slot(self.games.insert(game) as u32);
        self.by_number.insert(number, slot);
        self.by_key.insert((owner, key), slot);
        match self.name_hash(slot) {
            Some(hash) => self.index_name(slot, hash),
            None => drop(self.by_id.insert(id, slot)),
        }
        self.feed.note_change(slot, &mut self.games[slot.0 as usize]);
    }

    /// Lets `change` alter a game, but not its ID, and keeps the indexes and the feed right.
    pub(crate) fn update<T>(&mut self, slot: Slot, change: impl FnOnce(&mut Game) -> T) -> T {
        let old_hash = self.name_hash(slot);
        let game = &mut self.games[slot.0 as usize];
        let old_key = (game.owner, game.key());
        let (old_address, was_dirty) = (game.listing.address(), game.listing.is_dirty());
        let result = change(game);
        game.readdressed |= game.listing.address() != old_address;
        if !was_dirty && game.listing.is_dirty() {
            self.feed.note_change(slot, game);
        }
        if (game.owner, game.key()) != old_key {
            self.by_key.remove(&old_key);
            self.by_key.insert((game.owner, game.key()), slot);
        }
        if let Some((old, new)) = old_hash.zip(self.name_hash(slot)).filter(|(old, new)| old != new)
        {
            self.unindex_name(slot, old);
            self.index_name(slot, new);
        }
        result
    }

    /// Hands a game to `owner`, with new contents. It keeps its place in the list.
    pub(crate) fn replace(&mut self, slot: Slot, owner: Owner, new: &Listing, declared_port: bool) {
        self.update(slot, |game| {
            (game.owner, game.declared_port) = (owner.into(), declared_port);
            game.listing.set_address(new.address());
            game.listing.set_ping_micros(new.ping_micros());
            game.listing.set_game(new.game().clone());
            game.listing.set_properties(new.properties().to_vec());
        });
    }

    pub(crate) fn remove(&mut self, slot: Slot) {
        match self.name_hash(slot) {
            Some(hash) => self.unindex_name(slot, hash),
            None => drop(self.by_id.remove(self.games[slot.0 as usize].listing.id())),
        }
        let game = self.games.remove(slot.0 as usize);
        self.by_number.remove(&game.number);
        self.by_key.remove(&(game.owner, game.key()));
        self.feed.note_removal(slot, &game);
    }

    fn name_hash(&self, slot: Slot) -> Option<u64> {
        self[slot].name().map(|name| self.hasher.hash_one(Some(name)))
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
