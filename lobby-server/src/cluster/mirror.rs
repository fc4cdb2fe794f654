//! What another server has said about its games and its chatters.

use std::collections::BTreeMap;

use lobby_protocol::Serializable;
use lobby_protocol::lobby::rules;
use lobby_protocol::messages::{Listing, Want};

use crate::chat::{Likeness, Member};
use crate::clock::Time;
use crate::registry::ListingId;

/// A room, and what a name in it looks like.
pub(crate) type Seat = (String, Likeness);

pub(crate) struct Mirror {
    pub server: u64,
    pub heard: Time,
    sequence: u64,
    /// Whether every batch since a snapshot opened has been read, so that deltas apply.
    pub is_in_step: bool,
    /// Counts snapshots. Each row has the count at which it was last sent.
    snapshot: u32,
    /// Rows from before this snapshot are to be swept away.
    keep_from: u32,
    /// By the unique IDs that the server gave them.
    games: BTreeMap<u32, (u32, Box<Listing>)>,
    keys: BTreeMap<ListingId, u32>,
    members: BTreeMap<Seat, (u32, Member)>,
}

impl Mirror {
    pub(super) fn new(server: u64) -> Self {
        let (heard, games, keys, members) = Default::default();
        Self {
            server,
            heard,
            sequence: 0,
            is_in_step: false,
            snapshot: 0,
            keep_from: 0,
            games,
            keys,
            members,
        }
    }

    /// Notes a batch, unless it is a repeat.
    pub(crate) fn accept(&mut self, sequence: u64, now: Time) -> bool {
        if sequence <= self.sequence {
            return false;
        }
        self.is_in_step &= sequence - 1 == self.sequence;
        (self.sequence, self.heard) = (sequence, now);
        true
    }

    pub(super) fn want(&self) -> Option<Want> {
        (!self.is_in_step).then(|| Want::new(self.server, self.sequence))
    }

    pub(crate) fn open_snapshot(&mut self) {
        (self.is_in_step, self.snapshot) = (true, self.snapshot + 1);
    }

    pub(crate) fn close_snapshot(&mut self) {
        self.keep_from = self.snapshot;
    }

    /// Makes every row stale.
    pub(crate) fn give_up(&mut self) {
        self.keep_from = u32::MAX;
    }

    pub(crate) fn is_gone(&self) -> bool {
        self.keep_from == u32::MAX
    }

    pub(crate) fn has_no_games(&self) -> bool {
        self.games.is_empty()
    }

    pub(super) fn find_game(&self, id: &ListingId) -> Option<&Listing> {
        self.games.get(self.keys.get(id)?).map(|(_, listing)| &**listing)
    }

    /// Takes a complete listing or a delta, unless the result would break the rules. Gives the
    /// game's ID, and whether anything in it is news.
    pub(crate) fn put_game(&mut self, update: Listing) -> Option<(ListingId, bool)> {
        let key = update.unique_id();
        let listing = match self.games.get(&key) {
            Some((_, old)) => {
                let mut new = old.clone();
                new.apply(&update).ok().filter(|()| new.id() == old.id()).map(|()| new)?
            }
            None => Some(Box::new(update)).filter(|new| new.is_complete())?,
        };
        rules::check_game(listing.game())
            .and(rules::check_properties(listing.properties()))
            .ok()?;
        let id = *listing.id();
        let is_news = self.find_game(&id) != Some(&listing);
        self.keys.insert(id, key);
        self.games.insert(key, (self.snapshot, listing));
        Some((id, is_news))
    }

    pub(crate) fn remove_game(&mut self, key: u32) -> Option<ListingId> {
        let id = *self.games.remove(&key)?.1.id();
        // The game may have come back under a newer key.
        if self.keys.get(&id) == Some(&key) {
            self.keys.remove(&id);
        }
        Some(id)
    }

    /// The first game from `key` up, and whether it is stale.
    pub(crate) fn game_from(&self, key: u32) -> Option<(u32, bool)> {
        self.games
            .range(key..)
            .next()
            .map(|(&key, (snapshot, _))| (key, *snapshot < self.keep_from))
    }

    pub(super) fn find_member(&self, seat: &Seat) -> Option<&Member> {
        self.members.get(seat).map(|(_, member)| member)
    }

    pub(crate) fn put_member(&mut self, seat: Seat, member: Option<Member>) {
        match member {
            Some(member) => self.members.insert(seat, (self.snapshot, member)),
            None => self.members.remove(&seat),
        };
    }

    pub(crate) fn remove_stale_members(&mut self) -> Vec<Seat> {
        let stale = self.members.extract_if(.., |_, (snapshot, _)| *snapshot < self.keep_from);
        stale.map(|(seat, _)| seat).collect()
    }
}
