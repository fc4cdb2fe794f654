//! A session's turn: its timers, a share of what it has asked for, and its datagrams.

use lobby_protocol::Form;
use lobby_protocol::lobby::rules::SAFE_DATAGRAM_LEN;
use lobby_protocol::messages::PingMsg;

use super::Lobby;
use crate::clock::Time;
use crate::sessions::{Session, SessionId, query};
use crate::stats::Reason;
use crate::viewer::Viewer;

/// The work in one call, and in one session's turn. A unit is a look at one game.
const WORK_PER_CALL: usize = 4096;
const WORK_PER_TURN: usize = 1024;
const WORK_PER_DATAGRAM: usize = 16;
/// A session that lets so many bytes pile up is ended. Only chat can do that.
const BACKLOG_LIMIT: usize = 256 << 10;

impl Lobby {
    pub(super) fn serve_sessions(&mut self) {
        let mut work = 0;
        while work < WORK_PER_CALL
            && let Some(next) = self.sessions.poll(self.clock.now())
        {
            work += 1 + next.map_or(0, |id| self.take_turn(id));
        }
    }

    /// Returns the work done.
    fn take_turn(&mut self, id: SessionId) -> usize {
        let (now, session) = (self.clock.now(), &self.sessions[id]);
        let is_slow = session.channel.backlog() > BACKLOG_LIMIT;
        if is_slow || self.expiry_of(session) <= now {
            self.stats.count(if is_slow { Reason::SlowReader } else { Reason::SessionExpired });
            self.close_session(id);
            return WORK_PER_DATAGRAM;
        }
        if session.next_ping <= now {
            self.publish_round_trip(id);
            self.sessions[id].next_ping = now + self.config.ping_interval;
            self.sessions[id].channel.send(&PingMsg::default());
        }
        let work = self.perform_acts(id) + self.send_games(id) + self.transmit(id);
        let session = &self.sessions[id];
        let timers = [session.channel.deadline().map(Time::from), session.chatter.next_due()];
        let next = timers.into_iter().flatten().fold(session.next_ping, Time::min);
        self.sessions.wake_at(id, next.min(self.expiry_of(session)));
        work
    }

    fn expiry_of(&self, session: &Session) -> Time {
        let unacknowledged = session.channel.unacknowledged_since().map(Time::from);
        unacknowledged.map_or(session.heard, |since| since.min(session.heard)) + self.config.expiry
    }

    /// Feeds the queries and the watcher for as long as the channel has room.
    fn send_games(&mut self, id: SessionId) -> usize {
        let Session { channel, queries, watcher, route, .. } = &mut self.sessions[id];
        let viewer = Viewer::at(route.remote().ip(), self.config.public_address);
        let mut work = 0;
        while channel.has_room() {
            if work >= WORK_PER_TURN {
                self.sessions.wake(id);
                break;
            }
            let before = work;
            if let Some(query) = queries.front_mut() {
                work += query::STEP;
                if let Some(page) = query.step(&self.registry, &viewer) {
                    channel.send(&page);
                    queries.pop_front_if(|_| page.last());
                }
            }
            if let Some(watcher) = watcher {
                let step = watcher
                    .step(&mut self.registry, &viewer, &mut |frame| channel.send_frame(frame));
                work += step.unwrap_or(0);
            }
            if work == before {
                break;
            }
        }
        work
    }

    fn transmit(&mut self, id: SessionId) -> usize {
        let Session { channel, route, token, .. } = &mut self.sessions[id];
        let mut work = 0;
        while let Some(envelope) = channel.poll_envelope(self.clock.now().elapsed(), *token, 0) {
            self.outbox.push(*route, &envelope, Form::Full, SAFE_DATAGRAM_LEN);
            work += WORK_PER_DATAGRAM;
        }
        work
    }
}
