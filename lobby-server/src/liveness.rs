//! Hosts that speak base messages: when to ping each, and when to give it up.

use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::collections::{BinaryHeap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::ops::{Index, IndexMut};
use std::time::{Duration, SystemTime};

use hashbrown::HashTable;
use lobby_protocol::Form;
use lobby_protocol::messages::{PingMsg, PongMsg};
use slab::Slab;

use crate::Config;
use crate::clock::{Clock, Time};
use crate::route::Route;
use crate::source::Source;

/// The wait for the first ping, and between pings while an answer is missing.
const RETRY: Duration = Duration::from_secs(1);
/// A pong may answer any of so many latest pings.
const RECENT_PINGS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct HostId(u32);

pub(crate) struct Host {
    pub route: Route,
    /// The form of its latest registration, and so of its pings.
    pub form: Form,
    /// Whether its games count towards its address's limit.
    limited: bool,
    /// It was given up. Its games go first, and then its timer removes it.
    gone: bool,
    /// A bit for each of `pings` that is still unanswered.
    unanswered: u8,
    awaits_answer: bool,
    round_trip_micros: u32,
    /// Newest first.
    pings: [SentPing; RECENT_PINGS],
    renewed: Time,
    next_ping: Time,
}

/// The low 32 bits of a ping's timestamp and of the time at which it left, in microseconds.
#[derive(Clone, Copy, Default)]
struct SentPing {
    stamp: u32,
    left: u32,
}

/// What a host's timer asks for.
pub(crate) enum Duty {
    Ping(PingMsg),
    /// Remove one of its games. It is asked until [`Hosts::note_dismantled`].
    Dismantle,
    Nothing,
}

#[derive(Default)]
pub(crate) struct Hosts {
    hosts: Slab<Host>,
    by_address: HashTable<HostId>,
    hasher: RandomState,
    /// Exactly one for each host. It may be early, never late.
    timers: BinaryHeap<Reverse<(Time, HostId)>>,
    /// Hosts that were given up and still have games.
    leaving: VecDeque<HostId>,
}

impl Host {
    /// The latest round trip, or zero before the first.
    pub(crate) fn round_trip(&self) -> Duration {
        Duration::from_micros(self.round_trip_micros.into())
    }

    pub(crate) fn source(&self) -> Option<Source> {
        self.limited.then(|| self.route.remote().ip().into())
    }

    /// Renews the host if `pong` repeats a recent ping that had no answer yet.
    pub(crate) fn accept(&mut self, pong: &PongMsg, clock: &Clock, config: &Config) -> bool {
        let stamp = stamp(pong.seconds(), pong.microseconds());
        let repeats = |&i: &usize| self.unanswered >> i & 1 == 1 && self.pings[i].stamp == stamp;
        let Some(index) = (0..RECENT_PINGS).find(repeats) else { return false };
        self.unanswered &= !(1 << index);
        self.renewed = clock.now();
        let micros = (clock.now().micros() as u32).wrapping_sub(self.pings[index].left);
        if !clock.stalled_within(Duration::from_micros(micros.into())) {
            self.round_trip_micros = micros.max(1);
        }
        if self.awaits_answer {
            self.awaits_answer = false;
            self.next_ping = self.next_ping + config.ping_interval.saturating_sub(retry(config));
        }
        true
    }

    fn ping(&mut self, now: Time, wall: SystemTime, config: &Config) -> PingMsg {
        let ping = timestamp(wall.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default());
        self.pings.rotate_right(1);
        self.pings[0] = SentPing {
            stamp: stamp(ping.seconds(), ping.microseconds()),
            left: now.micros() as u32,
        };
        self.unanswered = self.unanswered << 1 | 1;
        (self.awaits_answer, self.next_ping) = (true, now + retry(config));
        ping
    }
}

impl Hosts {
    pub(crate) fn find(&self, route: &Route) -> Option<HostId> {
        let hash = self.hasher.hash_one(route.remote());
        self.by_address.find(hash, |&id| self[id].route.is_same_peer(route)).copied()
    }

    pub(crate) fn add(
        &mut self,
        route: Route,
        form: Form,
        limited: bool,
        now: Time,
        config: &Config,
    ) -> HostId {
        let next_ping = now + retry(config);
        let id = HostId(self.hosts.insert(Host {
            route,
            form,
            limited,
            gone: false,
            unanswered: 0,
            awaits_answer: false,
            round_trip_micros: 0,
            pings: Default::default(),
            renewed: now,
            next_ping,
        }) as u32);
        let hash = |id: &HostId| self.hasher.hash_one(self.hosts[id.0 as usize].route.remote());
        self.by_address.insert_unique(hash(&id), id, hash);
        self.timers.push(Reverse((next_ping, id)));
        id
    }

    pub(crate) fn next_due(&self) -> Option<Time> {
        let leaving = self.leaving.front().map(|_| Time::default());
        leaving.or_else(|| self.timers.peek().map(|Reverse((due, _))| *due))
    }

    /// Serves the earliest timer, if it is due.
    pub(crate) fn poll(
        &mut self,
        now: Time,
        wall: SystemTime,
        config: &Config,
    ) -> Option<(HostId, Duty)> {
        if let Some(&id) = self.leaving.front() {
            return Some((id, Duty::Dismantle));
        }
        let mut timer = self.timers.peek_mut().filter(|timer| timer.0.0 <= now)?;
        let id = timer.0.1;
        let host = &mut self.hosts[id.0 as usize];
        let expires = host.renewed + config.expiry;
        if host.gone {
            PeekMut::pop(timer);
            self.hosts.remove(id.0 as usize);
            return Some((id, Duty::Nothing));
        }
        if expires <= now {
            drop(timer);
            self.give_up(id);
            return Some((id, Duty::Dismantle));
        }
        let ping = (host.next_ping <= now).then(|| host.ping(now, wall, config));
        timer.0.0 = host.next_ping.min(expires);
        Some((id, ping.map_or(Duty::Nothing, Duty::Ping)))
    }

    /// From here on its address is a stranger's again.
    pub(crate) fn give_up(&mut self, id: HostId) {
        self.leaving.push_back(id);
        self[id].gone = true;
        let hash = self.hasher.hash_one(self[id].route.remote());
        if let Ok(entry) = self.by_address.find_entry(hash, |&other| other == id) {
            entry.remove();
        }
    }

    /// The host that [`Self::poll`] has just asked to dismantle has no games left.
    pub(crate) fn note_dismantled(&mut self) {
        self.leaving.pop_front();
    }
}

impl Index<HostId> for Hosts {
    type Output = Host;

    fn index(&self, id: HostId) -> &Host {
        &self.hosts[id.0 as usize]
    }
}

impl IndexMut<HostId> for Hosts {
    fn index_mut(&mut self, id: HostId) -> &mut Host {
        &mut self.hosts[id.0 as usize]
    }
}

/// A point or a length of time as the protocol gives it.
pub(crate) fn timestamp(time: Duration) -> PingMsg {
    PingMsg::new(time.as_secs().cast_signed(), time.subsec_micros().cast_signed())
}

fn stamp(seconds: i64, microseconds: i32) -> u32 {
    (seconds as u32).wrapping_mul(1_000_000).wrapping_add_signed(microseconds)
}

fn retry(config: &Config) -> Duration {
    RETRY.min(config.ping_interval).max(Duration::from_millis(1))
}
