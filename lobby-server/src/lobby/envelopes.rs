//! How a session opens, moves and ends. Until a client has proved its address, nothing is kept.

use std::time::Duration;

use lobby_protocol::lobby::channel::{Channel, VERSION, signal};
use lobby_protocol::messages::{Envelope, EnvelopeKind, RefusedMsg};
use lobby_protocol::{Form, Serializable};

use super::Lobby;
use super::ownership::Chore;
use crate::admission::Sender;
use crate::budgets::Budget;
use crate::refusal::Refusal;
use crate::registry::Owner;
use crate::sessions::SessionId;
use crate::stats::Reason;

/// A move repeats the whole window, and readdresses every game for every watcher.
const MOVE_GAP: Duration = Duration::from_secs(2);

/// What a cookie vouches for, so that one kind cannot stand in for the other.
#[derive(Hash)]
enum Purpose {
    Open,
    Move,
}

impl Lobby {
    pub(super) fn handle_envelope(&mut self, sender: &Sender, envelope: Envelope) {
        let (kind, version) = (envelope.kind(), envelope.version());
        match kind {
            // Only servers send these. An answer could set two of them on each other.
            EnvelopeKind::Offer | EnvelopeKind::Challenge | EnvelopeKind::Reset => {
                self.stats.count(Reason::ForeignChallenge);
            }
            _ if !envelope.is_complete() => {
                self.refuse(sender, &Refusal::Partial("Envelope"), Form::Full)
            }
            EnvelopeKind::Hello if version >= VERSION => self.offer_session(sender, &envelope),
            _ if version != VERSION => self.refuse(sender, &Refusal::Version(version), Form::Full),
            EnvelopeKind::Data => self.handle_data(sender, envelope),
            EnvelopeKind::Close => {
                if let Some(id) = self.sessions.find(envelope.token()) {
                    self.close_session(id);
                }
                self.signal(sender, &signal(EnvelopeKind::Reset, envelope.token(), 0));
            }
            _ => self.refuse(sender, &Refusal::Unexpected("Envelope of that kind"), Form::Full),
        }
    }

    pub(super) fn close_session(&mut self, id: SessionId) {
        self.sessions.close(id, self.clock.now());
        self.leave_all_rooms(id);
        self.chores.push_back(Chore::Evict(Owner::Session(id)));
    }

    fn signal(&mut self, sender: &Sender, envelope: &Envelope) {
        if self.may_reply(sender) {
            self.reply(sender, envelope, Form::Full);
        }
    }

    fn offer_session(&mut self, sender: &Sender, hello: &Envelope) {
        let subject = (Purpose::Open, hello.proof(), sender.route.remote());
        let answer = match self.check_session_limits(sender) {
            Ok(()) => {
                let token = self.admission.cookie(subject, self.clock.now());
                signal(EnvelopeKind::Offer, token, hello.proof())
            }
            Err(refusal) => {
                self.stats.count(refusal.reason());
                reset_with_reason(hello, &refusal)
            }
        };
        self.signal(sender, &answer);
    }

    fn check_session_limits(&self, sender: &Sender) -> Result<(), Refusal> {
        let (most, most_each) = (self.config.max_sessions, self.config.max_sessions_per_address);
        if self.sessions.len() >= most {
            Err(Refusal::SessionsFull(most))
        } else if self
            .sessions
            .by_source
            .has_reached(self.config.source_of(&sender.route), most_each)
        {
            Err(Refusal::AddressSessionsFull(most_each))
        } else {
            Ok(())
        }
    }

    fn handle_data(&mut self, sender: &Sender, mut envelope: Envelope) {
        let known = self.sessions.find(envelope.token());
        let Some(id) = known.or_else(|| self.open_session(sender, &envelope)) else {
            self.stats.count(Reason::UnknownSession);
            return self.signal(sender, &signal(EnvelopeKind::Reset, envelope.token(), 0));
        };
        if self.sessions[id].route != sender.route && !self.move_session(id, sender, &envelope) {
            return;
        }
        let (session, now) = (&mut self.sessions[id], self.clock.now());
        session.heard = now;
        let (budget, size) = (session.source.map(Budget::Upload), envelope.payload().len());
        if size > 0 && self.budgets.spend(budget.into_iter(), size, now).is_err() {
            // As if it were lost, which makes the client slow down and loses nothing.
            envelope.set_payload(Vec::new());
            self.stats.count(Reason::RequestRate);
        }
        let sample = session.channel.handle_envelope(now.elapsed(), &envelope);
        let sample = sample.filter(|&sample| !self.clock.stalled_within(sample));
        session.best_sample = session.best_sample.into_iter().chain(sample).min();
        if session.round_trip.latest == 0 {
            self.publish_round_trip(id);
        }
        while let Some(message) = self.sessions[id].channel.poll_message() {
            self.handle_inner(id, message);
        }
        self.sessions.wake(id);
    }

    pub(super) fn publish_round_trip(&mut self, id: SessionId) {
        if let Some(sample) = self.sessions[id].best_sample.take() {
            self.record_round_trip(Owner::Session(id), sample);
        }
    }

    /// Opens a session if its token is one that was just offered to this address.
    fn open_session(&mut self, sender: &Sender, envelope: &Envelope) -> Option<SessionId> {
        let (token, now) = (envelope.token(), self.clock.now());
        let subject = (Purpose::Open, envelope.proof(), sender.route.remote());
        let may_open = self.admission.is_cookie(token, subject, now)
            && !self.sessions.was_closed(token, now)
            && self.check_session_limits(sender).is_ok();
        let first_ping = now + self.config.ping_interval;
        let source = self.config.source_of(&sender.route);
        may_open.then(|| self.sessions.open(token, sender.route, source, now, first_ping))
    }

    /// Follows a session to a new address once that has proved itself. The token is not enough:
    /// its holder could forge a stranger's address, to flood it or to list it.
    fn move_session(&mut self, id: SessionId, sender: &Sender, envelope: &Envelope) -> bool {
        let (token, now) = (envelope.token(), self.clock.now());
        let subject = (Purpose::Move, token, sender.route.remote());
        if !self.sessions[id].route.is_same_peer(&sender.route) {
            if !self.admission.is_cookie(envelope.proof(), &subject, now) {
                let proof = self.admission.cookie(&subject, now);
                self.signal(sender, &signal(EnvelopeKind::Challenge, token, proof));
                return false;
            }
            if now < self.sessions[id].settled_at {
                self.stats.count(Reason::RequestRate);
                return false;
            }
            self.sessions[id].settled_at = now + MOVE_GAP;
            self.sessions[id].channel.retransmit_now();
            self.chores.push_back(Chore::Refresh(Owner::Session(id), 0));
        }
        self.sessions.reroute(id, sender.route);
        true
    }
}

fn reset_with_reason(hello: &Envelope, refusal: &Refusal) -> Envelope {
    let mut channel = Channel::default();
    channel.send(&RefusedMsg::new(0, &refusal.to_string()));
    let mut reset = channel.poll_envelope(Duration::ZERO, 0, hello.proof()).unwrap_or_default();
    reset.set_kind(EnvelopeKind::Reset);
    reset
}
