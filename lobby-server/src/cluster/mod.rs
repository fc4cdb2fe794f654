//! One server's part in a lobby of several.
//!
//! All of them append batches to one log, and all read it. Each publishes its own games exactly as
//! it would to a watcher, and mirrors the others'. Whatever goes wrong shows as a gap in some
//! server's batch numbers, and is mended in one way: by asking that server for a snapshot.

pub(crate) mod batch;
pub(crate) mod mirror;
pub(crate) mod publisher;

use std::collections::BTreeMap;
use std::time::Duration;

use lobby_protocol::messages::{Listing, Want};

use self::mirror::Mirror;
use self::publisher::Publisher;
use crate::chat::{Likeness, Member};
use crate::clock::Time;
use crate::registry::ListingId;

/// The most other servers, those that have just stopped included.
const MAX_PEERS: usize = 256;

/// Another server. The number is this one's own, and is not used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PeerId(pub u32);

pub(crate) struct Cluster {
    pub publisher: Publisher,
    pub mirrors: BTreeMap<PeerId, Mirror>,
    last_peer: u32,
}

impl Cluster {
    pub(crate) fn new(publisher: Publisher) -> Self {
        Self { publisher, mirrors: BTreeMap::new(), last_peer: 0 }
    }

    /// The mirrors of the servers that have not been given up.
    pub(crate) fn peers(&self) -> impl Iterator<Item = (PeerId, &Mirror)> {
        self.mirrors
            .iter()
            .filter(|(_, mirror)| !mirror.is_gone())
            .map(|(&id, mirror)| (id, mirror))
    }

    pub(crate) fn find_or_add(&mut self, server: u64) -> Option<PeerId> {
        let known = self.peers().find(|(_, mirror)| mirror.server == server).map(|(id, _)| id);
        if known.is_some() || self.mirrors.len() >= MAX_PEERS {
            return known;
        }
        self.last_peer += 1;
        self.mirrors.insert(PeerId(self.last_peer), Mirror::new(server));
        // A newcomer learns of this server from any batch.
        self.publisher.beat_now();
        Some(PeerId(self.last_peer))
    }

    pub(crate) fn wanted(&self) -> Vec<Want> {
        self.peers().filter_map(|(_, mirror)| mirror.want()).collect()
    }

    /// The server that has been silent longest, and when it is to be given up.
    pub(crate) fn next_expiry(&self, expiry: Duration) -> Option<(Time, PeerId)> {
        self.peers().map(|(id, mirror)| (mirror.heard + expiry, id)).min()
    }

    /// Another server's copy of a game, the preferred one's if it has one. For a while after a
    /// host has moved, two servers have it.
    pub(crate) fn find_game(
        &self,
        id: &ListingId,
        preferred: Option<PeerId>,
    ) -> Option<(PeerId, &Listing)> {
        let copies = self.peers().filter_map(|(peer, mirror)| Some((peer, mirror.find_game(id)?)));
        copies.max_by_key(|&(peer, _)| Some(peer) == preferred)
    }

    /// Who has a name on another server. Of several, every server picks the lowest holder.
    pub(crate) fn find_member(&self, seat: &(String, Likeness)) -> Option<&Member> {
        self.peers()
            .filter_map(|(_, mirror)| mirror.find_member(seat))
            .min_by_key(|member| member.holder)
    }
}
