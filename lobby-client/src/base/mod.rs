//! The client's part in the base protocol, where nothing is acknowledged and any datagram may be
//! lost, repeated or late.

mod hosting;
mod pacer;
mod requests;

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use lobby_protocol::lobby::datagram;
use lobby_protocol::messages::{ErrorMsg, Message, PingMsg};
use lobby_protocol::{Form, Serializable};

use self::hosting::Hosting;
use self::pacer::Pacer;
pub(crate) use self::requests::Question;
use self::requests::Requests;
use crate::Event;
use crate::link::Link;

/// A lobby pings its hosts every 5 s, so a host asks after it only once a ping is overdue.
const QUIET: Duration = Duration::from_secs(6);

/// A length of time on the wire. Our pings carry the client's age, as only we read them.
type Stamp = (i64, i32);

#[derive(Debug)]
pub(crate) struct Base {
    form: Form,
    born: Instant,
    requests: Requests,
    pub(crate) hosting: Hosting,
    pacer: Pacer,
    last_error: Option<Instant>,
}

impl Base {
    pub(crate) fn new(form: Form, now: Instant) -> Self {
        let (requests, pacer) = Default::default();
        Self { form, born: now, requests, hosting: Hosting::new(form), pacer, last_error: None }
    }

    pub(crate) fn ask(&mut self, question: Question) {
        self.requests.add(question);
    }

    pub(crate) fn receive(
        &mut self,
        now: Instant,
        from: SocketAddr,
        bytes: &[u8],
        link: &mut Link,
    ) {
        let Some((message, form)) = datagram::decode(bytes) else {
            return self.reject(from, bytes, datagram::why_unreadable(bytes).to_string(), link);
        };
        if link.hear(now, from) {
            self.hosting.repeat_all(now);
        }
        self.requests.end_probe();
        match message {
            Message::PingMsg(ping) => {
                link.send_to(from, &datagram::pong(&ping), form);
                // The server kept only the first few of the messages that it is challenging.
                if ping.microseconds() == datagram::CHALLENGE {
                    self.hosting.repeat_all(now);
                }
            }
            Message::PongMsg(pong) => {
                let stamp = (pong.seconds(), pong.microseconds());
                self.pacer.take_pong(stamp);
                self.requests.take_pong(now, stamp, link);
            }
            Message::GameListMsg(list) if list.is_complete() => {
                self.requests.take_list(&list, link)
            }
            Message::GameListMsg(_) => {
                self.reject(from, bytes, "GameListMsg: it is partial".to_owned(), link);
            }
            Message::ErrorMsg(error) => self.take_error(now, &error, link),
            _ => {}
        }
    }

    /// An error does not say what it answers. It may be a delta for a game that the server never
    /// got, which the whole game mends. Any other refusal comes again, and is reported then.
    fn take_error(&mut self, now: Instant, error: &ErrorMsg, link: &mut Link) {
        let recurring = self.last_error.replace(now).is_some_and(|at| now < at + QUIET);
        if !self.hosting.repeat_patched() || recurring {
            link.events.push_back(Event::Refused { reason: error.error_msg().to_owned() });
        }
    }

    fn reject(&self, from: SocketAddr, bytes: &[u8], cause: String, link: &mut Link) {
        if !datagram::is_error(bytes) {
            link.send_to(from, &ErrorMsg::new(cause.as_str()), self.form);
        }
        link.events.push_back(Event::Unreadable { cause });
    }

    pub(crate) fn advance(&mut self, now: Instant, link: &mut Link) {
        let age = now.saturating_duration_since(self.born);
        let stamp = (age.as_secs().cast_signed(), age.subsec_micros().cast_signed());
        self.register(now, stamp, link);
        if self.probe_at(now, link).is_some_and(|at| at <= now) {
            self.requests.add(Question::Probe);
        }
        self.requests.advance(now, stamp, self.form, link);
    }

    fn register(&mut self, now: Instant, stamp: Stamp, link: &mut Link) {
        while self.register_at(now, link).is_some_and(|at| at <= now) {
            self.hosting.send_next(now, link);
            if self.pacer.count(now, stamp) {
                link.send(&PingMsg::new(stamp.0, stamp.1), self.form);
            }
        }
    }

    pub(crate) fn deadline(&self, now: Instant, link: &Link) -> Option<Instant> {
        let timers = [self.register_at(now, link), self.probe_at(now, link)];
        timers.into_iter().flatten().chain(self.requests.deadline(now)).min()
    }

    /// Games wait until the server's address is certain. Sent to two of its addresses, they would
    /// be listed twice.
    fn register_at(&self, now: Instant, link: &Link) -> Option<Instant> {
        let due = self.hosting.deadline(now).filter(|_| link.targets().len() == 1)?;
        Some(self.pacer.blocked_until().map_or(due, |until| due.max(until)))
    }

    /// A registration gets no reply, so only a ping shows a host that a server is there.
    fn probe_at(&self, now: Instant, link: &Link) -> Option<Instant> {
        let wanted = !self.hosting.is_empty() && !self.requests.is_probing();
        wanted.then(|| link.last_heard().map_or(now, |heard| heard + QUIET))
    }
}
