//! The seam between this lobby and the other servers: batches go out through a sink, and come in
//! through [`Lobby::handle_batch`]. A lone server has no `Cluster`, and does none of this.

use lobby_protocol::messages::{LineMsg, MemberMsg, Message};

use super::Lobby;
use super::ownership::Chore;
use crate::chat::{Likeness, Member};
use crate::clock::Time;
use crate::cluster::batch::Batch;
use crate::cluster::mirror::{Mirror, Seat};
use crate::cluster::publisher::{Publisher, Sink};
use crate::cluster::{Cluster, PeerId};
use crate::registry::{ListingId, Owner};
use crate::stats::Reason;
use crate::viewer::Viewer;

impl Lobby {
    /// Call it before there are games.
    pub(crate) fn share(&mut self, sink: Sink) {
        self.registry.is_shared = true;
        let publisher = Publisher::new(self.identity, sink, &mut self.registry);
        self.cluster = Some(Box::new(Cluster::new(publisher)));
    }

    /// Takes the log's next entry. `None` is one that could not be read.
    pub(crate) fn handle_batch(&mut self, batch: Option<Batch>) {
        let (Some(cluster), Some(Batch { head, messages })) = (&mut self.cluster, batch) else {
            return self.stats.count(Reason::BadRedisEntry);
        };
        let now = self.clock.now();
        if head.server() == cluster.publisher.server {
            cluster.publisher.confirm(head.sequence(), now);
            let lines = messages.iter().flat_map(|message| match message {
                Some(Message::LineMsg(line)) => cluster.publisher.take_lines_up_to(line),
                _ => Vec::new(),
            });
            let lines = Vec::from_iter(lines);
            return self.tell_lines(&lines);
        }
        cluster.publisher.note_wanted(head.wanted());
        let Some(peer) = cluster.find_or_add(head.server()) else {
            return self.stats.count(Reason::BadRedisEntry);
        };
        let Some(mirror) = cluster.mirrors.get_mut(&peer) else { return };
        let was_in_step = mirror.is_in_step;
        if !mirror.accept(head.sequence(), now) {
            return;
        }
        if was_in_step && !mirror.is_in_step {
            self.stats.count(Reason::MissedRedisEntries);
            cluster.publisher.beat_now();
        }
        for message in messages {
            if message.and_then(|message| self.mirror_message(peer, message)).is_none() {
                self.stats.count(Reason::BadRedisEntry);
            }
        }
    }

    pub(super) fn cluster_due(&self) -> Option<Time> {
        let cluster = self.cluster.as_ref()?;
        let due = cluster.publisher.next_due();
        Some(cluster.next_expiry(self.config.expiry).map_or(due, |(expiry, _)| due.min(expiry)))
    }

    pub(super) fn serve_cluster(&mut self) {
        let (Some(cluster), now) = (&mut self.cluster, self.clock.now()) else { return };
        let (viewer, wanted) =
            (Viewer::other_servers(self.config.public_address), cluster.wanted());
        cluster.publisher.serve(now, &mut self.registry, &self.rooms, &viewer, wanted);
        let stranded = cluster.publisher.check_health(now);
        if let Some((_, peer)) =
            cluster.next_expiry(self.config.expiry).filter(|&(due, _)| due <= now)
        {
            self.mirror(peer).into_iter().for_each(Mirror::give_up);
            self.start_sweep(peer);
        }
        self.tell_lines(&stranded);
    }

    fn mirror(&mut self, peer: PeerId) -> Option<&mut Mirror> {
        self.cluster.as_mut()?.mirrors.get_mut(&peer)
    }

    /// `None` if the message makes no sense.
    fn mirror_message(&mut self, peer: PeerId, message: Message) -> Option<()> {
        let mirror = self.mirror(peer)?;
        match message {
            Message::LineMsg(line) => self.tell_lines(&[line]),
            Message::SnapshotMsg(mark) if !mark.done() => mirror.open_snapshot(),
            // The snapshot that has been asked for will say it.
            _ if !mirror.is_in_step => {}
            Message::SnapshotMsg(_) => {
                mirror.close_snapshot();
                self.start_sweep(peer);
            }
            Message::Listing(listing) => {
                // A snapshot from the server that a host has left must not bring its old state back.
                let (id, is_news) = mirror.put_game(listing)?;
                self.show_copy(&id, is_news.then_some(peer));
            }
            Message::RemovedMsg(removed) => {
                let id = mirror.remove_game(removed.listing())?;
                self.show_copy(&id, None);
            }
            Message::MemberMsg(news) => {
                let seat = (news.room().to_owned(), Likeness::of(news.name()));
                let member = Member {
                    name: news.name().to_owned(),
                    holder: *news.holder(),
                    owner: Owner::Peer(peer),
                };
                mirror.put_member(seat.clone(), news.present().then_some(member));
                self.settle_seat(seat);
            }
            _ => return None,
        }
        Some(())
    }

    /// Lists another server's copy of a game, or none if there is none. A game whose host talks to
    /// this server stays as it is.
    fn show_copy(&mut self, id: &ListingId, changed_by: Option<PeerId>) {
        let Some(cluster) = &self.cluster else { return };
        let slot = self.registry.find_by_id(id);
        let shown = match slot.map(|slot| self.registry[slot].owner()) {
            Some(Owner::Peer(peer)) => Some(peer),
            Some(_) => return,
            None => None,
        };
        match (slot, cluster.find_game(id, changed_by.or(shown))) {
            (slot, Some((peer, copy))) => {
                self.registry.put(slot, Owner::Peer(peer), copy.clone(), true)
            }
            (Some(slot), None) => self.registry.remove(slot),
            (None, None) => {}
        }
    }

    /// Gives a name in a room to whoever has the best claim on another server. Somebody here keeps
    /// it against their own old session, and loses it only in a tie with a lower holder.
    fn settle_seat(&mut self, seat: Seat) {
        let claim = self.cluster.as_ref().and_then(|cluster| cluster.find_member(&seat)).cloned();
        let (room, likeness) = seat;
        let own = self
            .rooms
            .find(&room, &likeness)
            .filter(|held| matches!(held.owner, Owner::Session(_)));
        if own.is_none_or(|own| claim.as_ref().is_some_and(|claim| claim.holder < own.holder)) {
            self.seat(&room, likeness, claim);
        }
    }

    pub(super) fn publish_member(&mut self, room: &str, member: &Member, present: bool) {
        if let (Some(cluster), Owner::Session(_)) = (&mut self.cluster, member.owner) {
            cluster.publisher.publish(&MemberMsg::new(room, &member.name, member.holder, present));
        }
    }

    /// A line goes round by the log, so that every server says it at the same place.
    pub(super) fn publish_line(&mut self, line: LineMsg) {
        let now = self.clock.now();
        if !self.cluster.as_mut().is_some_and(|cluster| cluster.publisher.publish_line(&line, now))
        {
            self.tell_lines(&[line]);
        }
    }

    fn tell_lines(&mut self, lines: &[LineMsg]) {
        lines.iter().for_each(|line| self.tell_room(line.room(), line));
    }

    /// Removes what a server's snapshot left out, or all that it had if it has been given up.
    fn start_sweep(&mut self, peer: PeerId) {
        for seat in self.mirror(peer).map(Mirror::remove_stale_members).unwrap_or_default() {
            self.settle_seat(seat);
        }
        self.chores.push_back(Chore::Sweep(peer, 0));
    }

    /// Returns the key from which to go on.
    pub(super) fn sweep_one(&mut self, peer: PeerId, from: u32) -> Option<u32> {
        let mirror = self.mirror(peer)?;
        let found = mirror.game_from(from);
        let removed =
            found.filter(|&(_, is_stale)| is_stale).and_then(|(key, _)| mirror.remove_game(key));
        if mirror.is_gone() && mirror.has_no_games() {
            self.cluster.as_mut()?.mirrors.remove(&peer);
        }
        if let Some(id) = removed {
            self.show_copy(&id, None);
        }
        found?.0.checked_add(1)
    }
}
