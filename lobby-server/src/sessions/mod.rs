//! The open sessions, and which of them has work to do.

pub(crate) mod query;

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap, VecDeque};
use std::ops::{Index, IndexMut};
use std::time::Duration;

use lobby_protocol::lobby::channel::Channel;
use slab::Slab;

use self::query::Query;
use crate::chat::Chatter;
use crate::clock::Time;
use crate::recent::Recent;
use crate::registry::watcher::Watcher;
use crate::round_trip::RoundTrip;
use crate::route::{Route, Via};
use crate::source::{Source, Tally};

/// Longer than the cookie with which a late repeat of its first datagram could reopen a session.
const CLOSED_FOR: Duration = Duration::from_secs(11);
const CLOSED_TOKENS: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SessionId(pub u32);

pub(crate) struct Session {
    pub token: u64,
    /// It has proved this address. Change it through [`Sessions::reroute`].
    pub route: Route,
    /// Where it began, if limits apply to that.
    pub source: Option<Source>,
    pub channel: Channel,
    pub heard: Time,
    /// From when it may move again.
    pub settled_at: Time,
    pub next_ping: Time,
    pub round_trip: RoundTrip,
    /// The shortest round trip since the last ping, which queueing has distorted least.
    pub best_sample: Option<Duration>,
    pub queries: VecDeque<Query>,
    /// Change it through [`Sessions::set_watcher`].
    pub watcher: Option<Box<Watcher>>,
    pub chatter: Chatter,
    /// A closed session keeps its ID until its games have gone.
    is_open: bool,
    is_ready: bool,
    /// Its one timer that counts; others in the heap are stale.
    alarm: Option<Time>,
}

pub(crate) struct Sessions {
    sessions: Slab<Session>,
    by_token: HashMap<u64, SessionId>,
    by_connection: BTreeSet<(u32, SessionId)>,
    pub by_source: Tally,
    closed: Recent<u64, ()>,
    watchers: BTreeSet<SessionId>,
    ready: VecDeque<SessionId>,
    alarms: BinaryHeap<Reverse<(Time, SessionId)>>,
}

impl Sessions {
    pub(crate) fn new() -> Self {
        let (sessions, by_token, by_connection, by_source, watchers, ready, alarms) =
            Default::default();
        let closed = Recent::new(CLOSED_TOKENS, CLOSED_FOR);
        Self { sessions, by_token, by_connection, by_source, closed, watchers, ready, alarms }
    }

    pub(crate) fn len(&self) -> usize {
        self.by_token.len()
    }

    /// The open ones.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (SessionId, &Session)> {
        let open = self.sessions.iter().filter(|(_, session)| session.is_open);
        open.map(|(index, session)| (SessionId(index as u32), session))
    }

    pub(crate) fn find(&self, token: u64) -> Option<SessionId> {
        self.by_token.get(&token).copied()
    }

    pub(crate) fn find_on_connection(&self, route: &Route) -> Option<SessionId> {
        let Via::Tcp { connection } = route.via else { return None };
        let all = (connection, SessionId(0))..=(connection, SessionId(u32::MAX));
        self.by_connection.range(all).next().map(|&(_, id)| id)
    }

    pub(crate) fn was_closed(&mut self, token: u64, now: Time) -> bool {
        self.closed.get_mut(&token, now).is_some()
    }

    pub(crate) fn open(
        &mut self,
        token: u64,
        route: Route,
        source: Option<Source>,
        now: Time,
        next_ping: Time,
    ) -> SessionId {
        let id = SessionId(self.sessions.insert(Session {
            token,
            route,
            source,
            channel: Channel::default(),
            heard: now,
            settled_at: now,
            next_ping,
            round_trip: RoundTrip::default(),
            best_sample: None,
            queries: VecDeque::new(),
            watcher: None,
            chatter: Chatter::default(),
            is_open: true,
            is_ready: false,
            alarm: None,
        }) as u32);
        self.by_token.insert(token, id);
        self.by_source.add(source);
        self.reroute(id, route);
        id
    }

    pub(crate) fn reroute(&mut self, id: SessionId, route: Route) {
        self.unindex_connection(id);
        self[id].route = route;
        if let Via::Tcp { connection } = route.via {
            self.by_connection.insert((connection, id));
        }
    }

    pub(crate) fn close(&mut self, id: SessionId, now: Time) {
        let Session { token, source, .. } = self[id];
        self[id].is_open = false;
        self.by_token.remove(&token);
        self.by_source.remove(source);
        self.closed.insert(token, (), now);
        self.unindex_connection(id);
        self.set_watcher(id, None);
    }

    /// Lets a closed session's ID be used again.
    pub(crate) fn forget(&mut self, id: SessionId) {
        self.sessions.remove(id.0 as usize);
    }

    pub(crate) fn set_watcher(&mut self, id: SessionId, watcher: Option<Watcher>) {
        match watcher {
            Some(_) => self.watchers.insert(id),
            None => self.watchers.remove(&id),
        };
        self[id].watcher = watcher.map(Box::new);
    }

    /// Gives every watcher a turn, and returns the slowest one's cursor.
    pub(crate) fn wake_watchers(&mut self) -> Option<u64> {
        let watchers = std::mem::take(&mut self.watchers);
        watchers.iter().for_each(|&id| self.wake(id));
        self.watchers = watchers;
        self.watchers.iter().filter_map(|&id| Some(self[id].watcher.as_ref()?.cursor())).min()
    }

    /// Gives a session a turn soon.
    pub(crate) fn wake(&mut self, id: SessionId) {
        if !std::mem::replace(&mut self[id].is_ready, true) {
            self.ready.push_back(id);
        }
    }

    /// Gives a session a turn no later than `time`.
    pub(crate) fn wake_at(&mut self, id: SessionId, time: Time) {
        if self[id].alarm.is_none_or(|alarm| time < alarm) {
            self[id].alarm = Some(time);
            self.alarms.push(Reverse((time, id)));
        }
    }

    pub(crate) fn next_due(&self) -> Option<Time> {
        let ready = self.ready.front().map(|_| Time::default());
        ready.or_else(|| self.alarms.peek().map(|Reverse((time, _))| *time))
    }

    /// Takes one step towards the next session whose turn it is. `Some(None)` is a stale entry.
    pub(crate) fn poll(&mut self, now: Time) -> Option<Option<SessionId>> {
        if let Some(&Reverse((time, id))) = self.alarms.peek().filter(|alarm| alarm.0.0 <= now) {
            self.alarms.pop();
            if self.get_open(id).is_some_and(|s| s.alarm.take_if(|alarm| *alarm == time).is_some())
            {
                self.wake(id);
            } else if self.ready.is_empty() {
                return Some(None);
            }
        }
        let id = self.ready.pop_front()?;
        Some(self.get_open(id).is_some_and(|s| std::mem::take(&mut s.is_ready)).then_some(id))
    }

    fn get_open(&mut self, id: SessionId) -> Option<&mut Session> {
        self.sessions.get_mut(id.0 as usize).filter(|session| session.is_open)
    }

    fn unindex_connection(&mut self, id: SessionId) {
        if let Via::Tcp { connection } = self[id].route.via {
            self.by_connection.remove(&(connection, id));
        }
    }
}

impl Index<SessionId> for Sessions {
    type Output = Session;

    fn index(&self, id: SessionId) -> &Session {
        &self.sessions[id.0 as usize]
    }
}

impl IndexMut<SessionId> for Sessions {
    fn index_mut(&mut self, id: SessionId) -> &mut Session {
        &mut self.sessions[id.0 as usize]
    }
}
