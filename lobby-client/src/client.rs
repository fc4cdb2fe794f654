//! The client's commands, inputs and outputs.

use std::net::SocketAddr;
use std::time::Instant;

use lobby_protocol::{Buffer, Form};

use crate::address::canonical;
use crate::base::{Base, Question};
use crate::link::Link;
use crate::{Error, Event, HostId, Offer, RequestId};

/// Which messages a client speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// The best that the server knows.
    #[default]
    Auto,
    /// Base messages only, each with all its fields.
    Plain,
    /// Base messages only, with updates as deltas.
    Selective,
}

/// A client's settings.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Which messages it speaks.
    pub mode: Mode,
}

/// A lobby client without a socket or a clock.
///
/// Give it each datagram that arrives, and call [`handle_timeout`](Self::handle_timeout) once its
/// [`deadline`](Self::deadline) has come, or simply every frame. Then drain
/// [`poll_transmit`](Self::poll_transmit) and [`poll_event`](Self::poll_event). A command makes the
/// deadline due at once.
///
/// ```
/// use lobby_client::{Client, Options};
/// use std::time::Instant;
///
/// let (server, now) = ("192.0.2.1:5555".parse()?, Instant::now());
/// let mut client = Client::new([server], Options::default(), now)?;
/// client.ping();
/// client.handle_timeout(now);
/// assert!(client.poll_transmit().is_some_and(|(to, _datagram)| to == server));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Client {
    mode: Mode,
    link: Link,
    base: Base,
    /// The latest time given, which is the deadline for work that is due at once.
    now: Instant,
    last_id: u64,
    outgoing: Buffer,
}

impl Client {
    /// A client for the server at one of `candidates`. It asks them all and keeps to the first that
    /// answers.
    ///
    /// # Errors
    ///
    /// If there is no candidate.
    pub fn new(
        candidates: impl IntoIterator<Item = SocketAddr>,
        options: Options,
        now: Instant,
    ) -> Result<Self, Error> {
        let mut distinct = Vec::new();
        for address in candidates.into_iter().map(canonical) {
            if !distinct.contains(&address) {
                distinct.push(address);
            }
        }
        if distinct.is_empty() {
            return Err(Error::NoServer);
        }
        let form = match options.mode {
            Mode::Plain => Form::Plain,
            Mode::Auto | Mode::Selective => Form::Delta,
        };
        let (link, base) = (Link::new(distinct), Base::new(form, now));
        Ok(Self { mode: options.mode, link, base, now, last_id: 0, outgoing: Buffer::new() })
    }

    /// Measures the round trip. It ends in [`Event::Pong`] or [`Event::TimedOut`].
    pub fn ping(&mut self) -> RequestId {
        let request = RequestId(self.next_id());
        self.base.ask(Question::Ping(request));
        request
    }

    /// Asks for the oldest `limit` games, or for as many as the server gives. It ends in
    /// [`Event::Listed`] or [`Event::TimedOut`].
    pub fn list(&mut self, limit: Option<usize>) -> RequestId {
        let request = RequestId(self.next_id());
        self.base.ask(Question::List(request, limit.unwrap_or(usize::MAX)));
        request
    }

    /// Lists a game for as long as this client runs.
    ///
    /// # Errors
    ///
    /// If a field is out of bounds, or this client already hosts a game of that name.
    pub fn host(&mut self, offer: &Offer) -> Result<HostId, Error> {
        let game = HostId(self.next_id());
        self.base.hosting.add(game, offer)?;
        Ok(game)
    }

    /// What this client says about one of its games.
    ///
    /// # Errors
    ///
    /// If it does not host `game`.
    pub fn offer(&self, game: HostId) -> Result<Offer, Error> {
        self.base.hosting.offer(game)
    }

    /// Changes a game. Only the fields that differ travel.
    ///
    /// # Errors
    ///
    /// As [`host`](Self::host), and for a new name in [`Mode::Plain`]. The game is then as it was.
    pub fn update(&mut self, game: HostId, offer: &Offer) -> Result<(), Error> {
        self.base.hosting.update(game, offer)
    }

    /// Changes a game's player count.
    ///
    /// # Errors
    ///
    /// As [`update`](Self::update).
    pub fn set_players(&mut self, game: HostId, players: u16) -> Result<(), Error> {
        self.update(game, &Offer { players, ..self.offer(game)? })
    }

    /// Takes in a datagram. One that is not from the server is ignored.
    pub fn handle_datagram(&mut self, now: Instant, from: SocketAddr, datagram: &[u8]) {
        self.now = now;
        let from = canonical(from);
        if self.link.targets().contains(&from) {
            self.base.receive(now, from, datagram, &mut self.link);
        }
    }

    /// Does whatever is due. Calling it early does no harm.
    pub fn handle_timeout(&mut self, now: Instant) {
        self.now = now;
        self.base.advance(now, &mut self.link);
    }

    /// When [`handle_timeout`](Self::handle_timeout) next has work, which may be in the past.
    pub fn deadline(&self) -> Option<Instant> {
        self.base.deadline(self.now, &self.link)
    }

    /// The next datagram to send, and where to.
    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, &[u8])> {
        let (to, datagram) = self.link.datagrams.pop_front()?;
        self.outgoing = datagram;
        Some((to, self.outgoing.as_slice()))
    }

    /// The next event.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.link.events.pop_front()
    }

    pub(crate) fn mode(&self) -> Mode {
        self.mode
    }

    pub(crate) fn report_unreadable(&mut self, cause: String) {
        self.link.events.push_back(Event::Unreadable { cause });
    }

    pub(crate) fn candidates(&self) -> &[SocketAddr] {
        self.link.candidates()
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }
}
