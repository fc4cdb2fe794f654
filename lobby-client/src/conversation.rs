//! Decides how the client speaks: in a session, with whom, or in base messages.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use lobby_protocol::lobby::channel::VERSION;
use lobby_protocol::lobby::datagram::{self, CHALLENGE};
use lobby_protocol::messages::{Envelope, EnvelopeKind, Message};
use lobby_protocol::{Form, Serializable};

use crate::Mode;
use crate::base::Base;
use crate::link::Link;
use crate::random::Random;
use crate::session::{Dialer, Session};
use crate::wanted::Wanted;

/// The least time between two sessions, in case the server resets each at once.
const REOPEN_GAP: Duration = Duration::from_millis(500);

/// A lobby pings a base host every 5 s, and every second while an answer is missing.
const FIRST_PING_WAIT: Duration = Duration::from_secs(7);
const NEXT_PING_WAIT: Duration = Duration::from_millis(3500);

/// Base messages cannot remove a game. When a session follows them, the server's pings go
/// unanswered until they stop, which shows that the old listings have expired.
#[derive(Debug)]
struct Leftovers {
    server: SocketAddr,
    /// Until then the session hosts nothing, so no game is listed twice.
    gone_at: Option<Instant>,
}

#[derive(Debug)]
pub(crate) struct Conversation {
    pub(crate) mode: Mode,
    /// On a stream, an `ErrorMsg` is about the connection and says nothing about sessions.
    pub(crate) over_stream: bool,
    pub(crate) wanted: Wanted,
    pub(crate) link: Link,
    pub(crate) random: Random,
    pub(crate) base: Base,
    /// Never true while there is a session.
    speaks_base: bool,
    session: Option<Session>,
    dialer: Option<Dialer>,
    leftovers: Option<Leftovers>,
    served: Instant,
}

impl Conversation {
    pub(crate) fn new(mode: Mode, link: Link, random: Random, now: Instant) -> Self {
        let form = if mode == Mode::Plain { Form::Plain } else { Form::Delta };
        Self {
            mode,
            over_stream: false,
            wanted: Wanted::default(),
            link,
            random,
            base: Base::new(form, now),
            speaks_base: mode != Mode::Auto,
            session: None,
            dialer: None,
            leftovers: None,
            served: now,
        }
    }

    pub(crate) fn receive(&mut self, now: Instant, from: SocketAddr, bytes: &[u8]) {
        let is_target = self.link.targets().contains(&from);
        match datagram::decode(bytes) {
            Some((Message::Envelope(envelope), _)) if self.mode == Mode::Auto => {
                self.take_envelope(now, from, &envelope);
            }
            Some((message, form)) => {
                if self.intercept(now, from, &message) || !is_target {
                    return;
                }
                // While a session is open or sought, only an envelope is a sign of life.
                if self.speaks_base || (self.session.is_none() && self.dialer.is_none()) {
                    self.base.hear(now, from, &mut self.link);
                }
                let wanted = self.speaks_base.then_some(&mut self.wanted);
                self.base.receive(now, from, (message, form), wanted, &mut self.link);
            }
            None if is_target => self.base.reject_unreadable(from, bytes, &mut self.link),
            None => {}
        }
    }

    /// Draws from a base message what it says about sessions, and tells whether that is all of it.
    fn intercept(&mut self, now: Instant, from: SocketAddr, message: &Message) -> bool {
        match (message, &mut self.dialer, &mut self.leftovers) {
            (Message::ErrorMsg(error), Some(dialer), _) if dialer.explains_error(now, from) => {
                if !self.over_stream {
                    self.fall_back(now, from);
                } else if !self.speaks_base {
                    dialer.take_refusal(error.error_msg(), &mut self.link);
                }
                true
            }
            (Message::PongMsg(_), Some(dialer), _) => {
                if dialer.take_pong(now, from) {
                    self.fall_back(now, from);
                }
                false
            }
            (Message::PingMsg(ping), _, Some(Leftovers { server, gone_at }))
                if *server == from && ping.microseconds() != CHALLENGE =>
            {
                *gone_at = gone_at.map(|at| at.max(now + NEXT_PING_WAIT));
                true
            }
            _ => false,
        }
    }

    fn take_envelope(&mut self, now: Instant, from: SocketAddr, envelope: &Envelope) {
        if !envelope.is_complete() || envelope.version() != VERSION {
            let cause = format!("Envelope: it is partial, or its version is not {VERSION}");
            return self.link.report_unreadable(cause);
        }
        let is_current = self.session.as_ref().is_some_and(|session| session.server == from);
        let session = self.session.as_mut().filter(|s| is_current && s.token == envelope.token());
        let mut dialer = self.dialer.as_mut().filter(|dialer| dialer.proof == envelope.proof());
        if let Some(dialer) = &mut dialer {
            dialer.note_knows_sessions(from);
        }
        match (envelope.kind(), session, dialer) {
            (EnvelopeKind::Data, Some(session), _) => {
                session.take_data(now, envelope, &mut self.wanted, &mut self.link);
            }
            (EnvelopeKind::Challenge, Some(session), _) => session.take_challenge(envelope),
            (EnvelopeKind::Reset, Some(session), _) => {
                let start = now.max(session.opened + REOPEN_GAP);
                let mut dialer = Dialer::new(start, self.random.number(), self.link.candidates());
                dialer.take_reset(envelope, &mut self.link);
                (self.session, self.dialer) = (None, Some(dialer));
            }
            // The current server will soon say whether the token is still good.
            _ if is_current => {}
            (EnvelopeKind::Reset, _, Some(dialer)) => dialer.take_reset(envelope, &mut self.link),
            (EnvelopeKind::Offer, _, Some(_)) => self.open(now, from, envelope),
            _ => {}
        }
    }

    fn open(&mut self, now: Instant, server: SocketAddr, offer: &Envelope) {
        self.switch(now, server, Some(Session::open(now, server, offer)));
        self.dialer = None;
        if self.base.take_registrar() == Some(server) {
            self.leftovers = Some(Leftovers { server, gone_at: Some(now + FIRST_PING_WAIT) });
        }
    }

    fn fall_back(&mut self, now: Instant, server: SocketAddr) {
        if let Some(dialer) = self.dialer.as_mut().filter(|_| !self.speaks_base) {
            dialer.settle_for(now, server);
            self.leftovers = None;
            self.switch(now, server, None);
            self.base.resume(&self.wanted);
        }
    }

    fn switch(&mut self, now: Instant, server: SocketAddr, session: Option<Session>) {
        self.speaks_base = session.is_none();
        if let Some(old) = std::mem::replace(&mut self.session, session) {
            old.send_close(&mut self.link);
        }
        self.wanted.start_over();
        self.link.hear(now, server);
    }

    pub(crate) fn advance(&mut self, now: Instant) {
        self.served = now;
        self.wanted.lists.expire(now, &mut self.link);
        self.base.advance(now, self.speaks_base.then_some(&mut self.wanted), &mut self.link);
        if let Some(leftovers) = &mut self.leftovers {
            leftovers.gone_at.take_if(|at| *at <= now);
        }
        let may_host = self.leftovers_gone_at().is_none();
        match &mut self.session {
            Some(session) => session.advance(now, may_host, &mut self.wanted, &mut self.link),
            None => self.wanted.rooms.drop_finished(),
        }
        if self.mode == Mode::Auto {
            self.dial(now);
        }
    }

    fn dial(&mut self, now: Instant) {
        if self.speaks_base && self.link.is_silent() {
            // Whoever answers next may know sessions.
            (self.speaks_base, self.dialer) = (false, None);
        }
        if self.needs_server() {
            let new = || Dialer::new(now, self.random.number(), self.link.candidates());
            self.dialer.get_or_insert_with(new).advance(now, &mut self.link);
        } else if !self.speaks_base {
            self.dialer = None;
        }
    }

    fn needs_server(&self) -> bool {
        let session = self.session.as_ref();
        session.map_or(!self.wanted.is_empty(), |session| session.is_in_doubt(self.served))
    }

    fn leftovers_gone_at(&self) -> Option<Instant> {
        self.leftovers.as_ref()?.gone_at
    }

    pub(crate) fn deadline(&self, now: Instant) -> Option<Instant> {
        let timers = [
            self.wanted.lists.deadline(),
            self.base.deadline(now, self.speaks_base.then_some(&self.wanted), &self.link),
            self.session.as_ref().and_then(|session| session.deadline(self.served)),
            self.dialer.as_ref().filter(|_| self.needs_server()).and_then(Dialer::deadline),
            self.leftovers_gone_at(),
        ];
        timers.into_iter().flatten().min()
    }

    /// Forgets all that is wanted, and gives up the session for closing.
    pub(crate) fn end(&mut self) -> Option<Session> {
        self.wanted = Wanted::default();
        self.session.take()
    }
}
