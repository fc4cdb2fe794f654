//! What a sender that may be forged can get from the server, and how it proves its address.

use std::hash::{Hash, Hasher};
use std::net::SocketAddr;
use std::time::Duration;

use lobby_protocol::MAX_MESSAGE_LEN;
use lobby_protocol::lobby::datagram::CHALLENGE;
use lobby_protocol::lobby::rules::SAFE_DATAGRAM_LEN;
use lobby_protocol::messages::{PingMsg, PongMsg};
use siphasher::sip::SipHasher24;

use crate::clock::Time;
use crate::pace::Pace;
use crate::recent::Recent;
use crate::route::Route;
use crate::source::Source;

/// An unproven sender gets at most this many times the bytes that it sent.
const AMPLIFICATION: usize = 3;
/// How long a request waits for its sender's proof. A cookie lasts one to two such periods.
const HOLD: Duration = Duration::from_secs(5);
const HELD_REQUESTS: usize = 4;
const HELD_SENDERS: usize = 8_192;
const PROOF_LIFETIME: Duration = Duration::from_secs(60);
const TRACKED_SENDERS: usize = 50_000;
const ERRORS_PER_WINDOW: usize = 3;
const ERROR_WINDOW: Duration = Duration::from_secs(10);
/// How far ahead of its rate a source may be served.
const BURST: Duration = Duration::from_secs(2);

/// How far a sender is believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Standing {
    /// On a network that the operator vouches for.
    Trusted,
    /// Known to receive at its address.
    Proven,
    /// Perhaps forged.
    Unproven,
}

/// Who sent the message that is being handled.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sender {
    pub route: Route,
    pub standing: Standing,
    /// The size of the message.
    pub sent: usize,
}

impl Sender {
    /// The most bytes in the one reply to this message.
    pub(crate) fn reply_room(&self) -> usize {
        let overhead = self.route.overhead();
        match self.standing {
            Standing::Trusted => MAX_MESSAGE_LEN,
            Standing::Proven if self.route.is_stream() => MAX_MESSAGE_LEN,
            Standing::Proven => SAFE_DATAGRAM_LEN,
            Standing::Unproven => {
                SAFE_DATAGRAM_LEN.min(AMPLIFICATION * (self.sent + overhead) - overhead)
            }
        }
    }

    /// The source whose allowance pays for replies, if one does.
    fn source(&self) -> Option<Source> {
        (self.standing != Standing::Trusted).then(|| self.route.remote().ip().into())
    }
}

/// What one source has been sent lately.
#[derive(Default)]
struct Spent {
    replies: Pace,
    /// When each of its last errors leaves the window, oldest first.
    errors_until: [Time; ERRORS_PER_WINDOW],
}

/// `R` is a request that waits for proof.
pub(crate) struct Admission<R> {
    secret: [u8; 16],
    proven: Recent<SocketAddr, ()>,
    held: Recent<SocketAddr, Vec<R>>,
    /// By standing too, so that a forger cannot use up a proven neighbour's allowance.
    spent: Recent<(Source, Standing), Spent>,
}

impl<R> Admission<R> {
    pub(crate) fn new(secret: [u8; 16]) -> Self {
        Self {
            secret,
            proven: Recent::new(TRACKED_SENDERS, PROOF_LIFETIME),
            held: Recent::new(HELD_SENDERS, HOLD),
            spent: Recent::new(TRACKED_SENDERS, ERROR_WINDOW),
        }
    }

    pub(crate) fn has_proved(&mut self, address: SocketAddr, now: Time) -> bool {
        self.proven.get_mut(&address, now).is_some()
    }

    /// Keeps a request until its sender answers a challenge. False if it has enough waiting.
    pub(crate) fn hold(&mut self, address: SocketAddr, request: R, now: Time) -> bool {
        match self.held.get_mut(&address, now) {
            Some(held) if held.len() >= HELD_REQUESTS => return false,
            Some(held) => held.push(request),
            None => _ = self.held.insert(address, vec![request], now),
        }
        true
    }

    /// The server keeps nothing for a challenge, so no flood can make it forget one.
    pub(crate) fn challenge(&self, address: SocketAddr, now: Time) -> PingMsg {
        PingMsg::new(self.cookie(address, now).cast_signed(), CHALLENGE)
    }

    /// If `pong` answers a challenge to `address`, notes the proof and gives what was held.
    pub(crate) fn prove(
        &mut self,
        address: SocketAddr,
        pong: &PongMsg,
        now: Time,
    ) -> Option<Vec<R>> {
        if pong.microseconds() != CHALLENGE
            || !self.is_cookie(pong.seconds().cast_unsigned(), address, now)
        {
            return None;
        }
        self.proven.insert(address, (), now);
        Some(self.held.remove(&address, now).unwrap_or_default())
    }

    /// A number that only this server can tie to `subject`, for a few seconds.
    pub(crate) fn cookie(&self, subject: impl Hash, now: Time) -> u64 {
        self.sign((subject, period(now)))
    }

    pub(crate) fn is_cookie(&self, cookie: u64, subject: impl Hash, now: Time) -> bool {
        let periods = [period(now), period(now).wrapping_sub(1)];
        periods.iter().any(|period| self.sign((&subject, period)) == cookie)
    }

    pub(crate) fn sign(&self, subject: impl Hash) -> u64 {
        let mut hasher = SipHasher24::new_with_key(&self.secret);
        subject.hash(&mut hasher);
        hasher.finish()
    }

    /// Takes one reply from the sender's allowance, if it has any left.
    pub(crate) fn allow_reply(&mut self, sender: &Sender, per_second: u32, now: Time) -> bool {
        let Some(source) = sender.source() else { return true };
        let replies = &mut self.spent.renew((source, sender.standing), now).replies;
        let cost = Duration::from_secs(1) / per_second.max(1);
        let allowed = replies.free_at(BURST - cost) <= now;
        if allowed {
            replies.charge(cost, now);
        }
        allowed
    }

    /// Takes one error from the sender's allowance, if it has any left.
    pub(crate) fn allow_error(&mut self, sender: &Sender, now: Time) -> bool {
        let Some(source) = sender.source() else { return true };
        // One allowance whatever the standing: the limit on errors is strict.
        let errors_until = &mut self.spent.renew((source, Standing::Unproven), now).errors_until;
        let allowed = errors_until[0] <= now;
        if allowed {
            errors_until[0] = now + ERROR_WINDOW;
            errors_until.rotate_left(1);
        }
        allowed
    }
}

fn period(now: Time) -> u64 {
    now.micros() / HOLD.as_micros() as u64
}
