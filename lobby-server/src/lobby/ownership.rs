//! What holds for the games of any owner: the limits, and the long jobs that touch them all.

use std::net::SocketAddr;

use super::Lobby;
use crate::refusal::Refusal;
use crate::registry::{Owner, Slot};
use crate::round_trip::RoundTrip;
use crate::source::Source;

/// A job that takes one step for each of an owner's games.
pub(super) enum Chore {
    /// Removes them, and then the owner.
    Evict(Owner),
    /// Gives those with this key or a higher one the owner's address and round trip.
    Refresh(Owner, u32),
}

/// What an owner's games have from it.
pub(super) struct Origin {
    pub address: SocketAddr,
    pub round_trip: RoundTrip,
    pub source: Option<Source>,
}

impl Lobby {
    /// An owner outlives its games, so this holds for any listed game's.
    pub(super) fn origin(&self, owner: Owner) -> Origin {
        let (route, round_trip, source) = match owner {
            Owner::Host(id) => {
                let host = &self.hosts[id];
                (host.route, host.round_trip, host.source())
            }
            Owner::Session(id) => {
                let session = &self.sessions[id];
                (session.route, session.round_trip, session.source)
            }
        };
        Origin { address: route.remote(), round_trip, source }
    }

    /// Counts one more game for `source`, if the limits allow it.
    pub(super) fn reserve_place(&mut self, source: Option<Source>) -> Result<(), Refusal> {
        if self.registry.len() >= self.config.max_games {
            return Err(Refusal::LobbyFull(self.config.max_games));
        }
        self.move_place(None, source)
    }

    /// Counts a listed game for another source, if that one's limit allows it.
    pub(super) fn move_place(
        &mut self,
        from: Option<Source>,
        to: Option<Source>,
    ) -> Result<(), Refusal> {
        if from != to && self.games_by_source.has_reached(to, self.config.max_games_per_address) {
            return Err(Refusal::AddressFull(self.config.max_games_per_address));
        }
        self.games_by_source.add(to);
        self.games_by_source.remove(from);
        Ok(())
    }

    pub(super) fn remove_game(&mut self, slot: Slot) {
        self.games_by_source.remove(self.origin(self.registry[slot].owner()).source);
        self.registry.remove(slot);
    }

    /// Takes one step of the oldest chore. False if there is none.
    pub(super) fn do_chore(&mut self) -> bool {
        let Some(chore) = self.chores.pop_front() else { return false };
        let rest = match chore {
            Chore::Evict(owner) => self.evict_one(owner).then_some(chore),
            Chore::Refresh(owner, key) => {
                self.refresh_one(owner, key).map(|key| Chore::Refresh(owner, key))
            }
        };
        // To the back, so that an owner of many games holds up no other.
        self.chores.extend(rest);
        true
    }

    fn evict_one(&mut self, owner: Owner) -> bool {
        let slot = self.registry.find_from_key(owner, 0);
        match (slot, owner) {
            (Some(slot), _) => self.remove_game(slot),
            (None, Owner::Host(id)) => self.hosts.note_evicted(id),
            (None, Owner::Session(id)) => self.sessions.forget(id),
        }
        slot.is_some()
    }

    /// Returns the key from which to go on.
    fn refresh_one(&mut self, owner: Owner, key: u32) -> Option<u32> {
        let slot = self.registry.find_from_key(owner, key)?;
        let Origin { mut address, round_trip, .. } = self.origin(owner);
        self.registry.update(slot, |game| {
            if game.declared_port {
                address.set_port(game.listing.address().port());
            }
            game.listing.set_address(address);
            game.listing.set_ping_micros(round_trip.listed);
            game.key().checked_add(1)
        })
    }
}
