//! The lobby's logic: datagram, message, decision, datagram. It has no socket and no clock.

mod base_hosting;
mod base_listing;
mod chatting;
mod envelopes;
mod inner;
mod operation;
mod ownership;
mod replies;
mod session_hosting;
#[cfg_attr(not(feature = "redis"), allow(dead_code))]
mod sharing;
mod turns;

use std::collections::VecDeque;
use std::time::{Instant, SystemTime};

use lobby_protocol::lobby::datagram::{self, CHALLENGE};
use lobby_protocol::lobby::rules::Invalid;
use lobby_protocol::messages::{Message, PingMsg, PongMsg, RegisterMsg, RequestListMsg};
use lobby_protocol::{Buffer, Form, Protocol};

use self::ownership::Chore;
use crate::admission::{Admission, Sender, Standing};
use crate::budgets::Budgets;
use crate::chat::Rooms;
use crate::clock::{Clock, Time};
use crate::cluster::Cluster;
use crate::liveness::Hosts;
use crate::outbox::Outbox;
use crate::refusal::Refusal;
use crate::registry::Registry;
use crate::sessions::Sessions;
use crate::source::Tally;
use crate::stats::{Reason, Stats};
use crate::{Config, Error, Route};

/// The most steps of each kind of timed work in one call, so that datagrams never wait long.
const STEPS_PER_CALL: usize = 256;

/// A lobby server without sockets or a clock.
///
/// Give it each datagram, call [`handle_timeout`](Self::handle_timeout) when the
/// [`deadline`](Self::deadline) comes, and after either send what
/// [`poll_transmit`](Self::poll_transmit) has.
pub struct Lobby {
    pub(crate) config: Config,
    clock: Clock,
    admission: Admission<(Request, Form)>,
    hosts: Hosts,
    pub(crate) sessions: Sessions,
    pub(crate) registry: Registry,
    rooms: Rooms,
    budgets: Budgets,
    pub(crate) cluster: Option<Box<Cluster>>,
    chores: VecDeque<Chore>,
    /// Random, and so unlike any other server's, or this one's in another run.
    identity: u64,
    games_by_source: Tally,
    scratch: Buffer,
    pub(crate) outbox: Outbox,
    pub(crate) stats: Stats,
}

/// A message that is acted on only for a sender whose address is real.
enum Request {
    Register(RegisterMsg),
    List(RequestListMsg),
}

impl Lobby {
    /// An empty lobby. `secret` must be random: it keeps challenges from being guessed.
    ///
    /// # Errors
    ///
    /// If the settings make no sense. Those that name sockets are not used.
    pub fn new(config: Config, secret: [u8; 16], now: Instant) -> Result<Self, Error> {
        config.check()?;
        let admission = Admission::new(secret);
        Ok(Self {
            identity: admission.sign("identity"),
            config: config.prepared(),
            clock: Clock::new(now),
            admission,
            sessions: Sessions::new(),
            rooms: Rooms::default(),
            budgets: Budgets::new(),
            cluster: None,
            chores: VecDeque::new(),
            hosts: Hosts::default(),
            registry: Registry::default(),
            games_by_source: Tally::default(),
            scratch: Buffer::new(),
            outbox: Outbox::default(),
            stats: Stats::default(),
        })
    }

    /// Acts on one datagram.
    pub fn handle_datagram(&mut self, now: Instant, route: Route, bytes: &[u8]) {
        self.set_time(now);
        self.stats.received.add(bytes.len());
        if self.config.bans(&route) {
            return self.stats.count(Reason::Banned);
        }
        let sender = self.identify(route, bytes.len());
        if datagram::is_error(bytes) {
            return self.stats.count(Reason::PeerError);
        }
        match datagram::decode(bytes) {
            Some((message, form)) => self.handle_message(&sender, message, form),
            None => {
                let form = self.hosts.find(&route).map_or(Form::Plain, |id| self.hosts[id].form);
                self.refuse(&sender, &datagram::why_unreadable(bytes).into(), form);
            }
        }
    }

    /// Does a bounded share of the work that is due. `wall` only goes into pings.
    pub fn handle_timeout(&mut self, now: Instant, wall: SystemTime) {
        self.set_time(now);
        (0..STEPS_PER_CALL).take_while(|_| self.serve_host_timer(wall)).for_each(drop);
        (0..STEPS_PER_CALL).take_while(|_| self.do_chore()).for_each(drop);
        // One datagram can change dozens of games, and releasing one is cheap.
        if self.registry.release_changes(self.clock.now(), 8 * STEPS_PER_CALL) {
            let publisher = self.cluster.as_mut().map(|cluster| cluster.publisher.wake());
            self.registry
                .feed
                .trim(self.sessions.wake_watchers().into_iter().chain(publisher).min());
        }
        self.serve_sessions();
        self.serve_cluster();
    }

    /// When to call [`handle_timeout`](Self::handle_timeout) next. It may be due already. If the
    /// call comes much later, the lobby takes the delay for a stall, and holds it against no host.
    pub fn deadline(&self) -> Option<Instant> {
        self.next_due().map(|due| self.clock.deadline(due))
    }

    /// The next datagram to send.
    pub fn poll_transmit(&mut self) -> Option<(Route, &[u8])> {
        self.outbox.take(1).next()
    }

    /// How many games are listed.
    pub fn game_count(&self) -> usize {
        self.registry.len()
    }

    /// How many times a change has been encoded for watchers. For benchmarks and tests.
    #[doc(hidden)]
    pub fn encoded_changes(&self) -> u64 {
        self.registry.feed.encodings
    }

    /// A connection has closed, and its games go.
    pub(crate) fn handle_disconnect(&mut self, route: &Route) {
        if let Some(host) = self.hosts.find(route) {
            self.evict_host(host);
        }
        while let Some(session) = self.sessions.find_on_connection(route) {
            self.close_session(session);
        }
    }

    fn next_due(&self) -> Option<Time> {
        let chore = self.chores.front().map(|_| Time::default());
        let timers = [
            chore,
            self.hosts.next_due(),
            self.sessions.next_due(),
            self.registry.feed.next_due(),
            self.cluster_due(),
        ];
        timers.into_iter().flatten().min()
    }

    pub(crate) fn set_time(&mut self, now: Instant) {
        self.clock.advance(now, self.next_due());
    }

    fn identify(&mut self, route: Route, sent: usize) -> Sender {
        let standing = if self.config.trusts(&route) {
            Standing::Trusted
        } else if route.is_stream()
            || self.hosts.find(&route).is_some()
            || self.admission.has_proved(route.remote(), self.clock.now())
        {
            Standing::Proven
        } else {
            Standing::Unproven
        };
        Sender { route, standing, sent }
    }

    fn handle_message(&mut self, sender: &Sender, message: Message, form: Form) {
        match message {
            Message::PingMsg(ping) => self.handle_ping(sender, &ping, form),
            Message::PongMsg(pong) => self.handle_pong(sender, &pong),
            Message::RegisterMsg(game) => {
                self.handle_request(sender, Request::Register(game), form)
            }
            Message::RequestListMsg(list) => self.handle_request(sender, Request::List(list), form),
            Message::Envelope(envelope) => self.handle_envelope(sender, envelope),
            other => self.refuse(sender, &Refusal::Unexpected(other.name()), form),
        }
    }

    fn handle_ping(&mut self, sender: &Sender, ping: &PingMsg, form: Form) {
        if ping.microseconds() == CHALLENGE {
            // It is another lobby, set on us by a forger. An answer would register us there.
            self.stats.count(Reason::ForeignChallenge);
        } else if self.may_reply(sender) {
            self.reply(sender, &datagram::pong(ping), form);
        }
    }

    fn handle_pong(&mut self, sender: &Sender, pong: &PongMsg) {
        if let Some(held) = self.admission.prove(sender.route.remote(), pong, self.clock.now()) {
            let sender = self.identify(sender.route, sender.sent);
            held.into_iter()
                .for_each(|(request, form)| self.handle_request(&sender, request, form));
        } else if self.renew_host(&sender.route, pong).is_none() {
            self.stats.count(Reason::StrayPong);
        }
    }

    fn handle_request(&mut self, sender: &Sender, request: Request, form: Form) {
        if let Err(refusal) = self.try_request(sender, request, form) {
            self.refuse(sender, &refusal, form);
        }
    }

    fn try_request(
        &mut self,
        sender: &Sender,
        request: Request,
        form: Form,
    ) -> Result<(), Refusal> {
        // Checking first also bounds the size of what is held.
        match &request {
            Request::Register(game) => base_hosting::check_carried(game)?,
            Request::List(list) if list.max_list() < 0 => Err(Invalid::Negative("max_list"))?,
            Request::List(_) => {}
        }
        match request {
            _ if sender.standing == Standing::Unproven => self.challenge(sender, request, form),
            Request::Register(game) => self.register(sender, game, form)?,
            Request::List(list) => self.send_list(sender, &list, form),
        }
        Ok(())
    }

    fn challenge(&mut self, sender: &Sender, request: Request, form: Form) {
        let (address, now) = (sender.route.remote(), self.clock.now());
        if !self.admission.hold(address, (request, form), now) {
            self.stats.count(Reason::HoldFull);
        }
        if self.may_reply(sender) {
            self.reply(sender, &self.admission.challenge(address, now), form);
        }
    }
}
