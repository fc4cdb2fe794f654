//! What holds for the games of any owner: the limits, and the long jobs that touch them all.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use super::Lobby;
use crate::Route;
use crate::cluster::PeerId;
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
    /// Removes another server's stale games, from this key up.
    Sweep(PeerId, u32),
}

/// What an owner's games have from it.
pub(super) struct Origin {
    pub address: SocketAddr,
    pub round_trip: RoundTrip,
    pub source: Option<Source>,
}

impl Lobby {
    /// An owner outlives its games, so this holds for any listed game's. Another server gives
    /// its games nothing: they come complete.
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
            Owner::Peer(_) => {
                (Route::udp((Ipv4Addr::UNSPECIFIED, 0).into()), RoundTrip::default(), None)
            }
        };
        Origin { address: route.remote(), round_trip, source }
    }

    /// Counts a game for `source`, if the limits allow it. `listed` is the one that it takes over.
    pub(super) fn reserve_place(
        &mut self,
        listed: Option<Slot>,
        source: Option<Source>,
    ) -> Result<(), Refusal> {
        if listed.is_none() && self.registry.len() >= self.config.max_games {
            return Err(Refusal::LobbyFull(self.config.max_games));
        }
        let old = listed.and_then(|slot| self.origin(self.registry[slot].owner()).source);
        if old != source
            && self.games_by_source.has_reached(source, self.config.max_games_per_address)
        {
            return Err(Refusal::AddressFull(self.config.max_games_per_address));
        }
        self.games_by_source.add(source);
        self.games_by_source.remove(old);
        Ok(())
    }

    /// Removes one of this server's games. If its host has moved to another, that copy remains.
    pub(super) fn remove_game(&mut self, slot: Slot) {
        let game = &self.registry[slot];
        self.games_by_source.remove(self.origin(game.owner()).source);
        match self.cluster.as_ref().and_then(|cluster| cluster.find_game(game.listing.id(), None)) {
            Some((peer, copy)) => {
                self.registry.put(Some(slot), Owner::Peer(peer), copy.clone(), true)
            }
            None => self.registry.remove(slot),
        }
    }

    /// Counts a measured round trip, and has the owner's listings follow it if it is news.
    pub(super) fn record_round_trip(&mut self, owner: Owner, sample: Duration) {
        let round_trip = match owner {
            Owner::Host(id) => &mut self.hosts[id].round_trip,
            Owner::Session(id) => &mut self.sessions[id].round_trip,
            Owner::Peer(_) => return,
        };
        self.stats.round_trips.add(sample);
        if round_trip.record(sample) {
            self.chores.push_back(Chore::Refresh(owner, 0));
        }
    }

    /// Takes one step of the oldest chore. False if there is none.
    pub(super) fn do_chore(&mut self) -> bool {
        let Some(chore) = self.chores.pop_front() else { return false };
        let rest = match chore {
            Chore::Evict(owner) => self.evict_one(owner).then_some(chore),
            Chore::Sweep(peer, key) => self.sweep_one(peer, key).map(|key| Chore::Sweep(peer, key)),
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
            (None, Owner::Peer(_)) => {}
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
