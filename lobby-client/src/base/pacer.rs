//! Keeps a host of many games from overflowing the server's receive buffer.
//!
//! A ping follows each full burst. Its pong shows that the server has read the burst, so the pace
//! is the server's own, however fast or busy it is.

use std::time::{Duration, Instant};

use super::Stamp;

/// About a third of the small datagrams that Linux's default receive buffer holds.
const BURST: usize = 96;

/// After this long a burst counts as read, in case its ping or pong was lost.
const DRAIN: Duration = Duration::from_millis(200);

#[derive(Debug, Default)]
pub(super) struct Pacer {
    sent: usize,
    drained_at: Option<Instant>,
    awaited: Option<Stamp>,
}

impl Pacer {
    pub(super) fn blocked_until(&self) -> Option<Instant> {
        self.awaited.and(self.drained_at)
    }

    /// Counts a datagram, and tells whether a ping with `stamp` must follow it.
    pub(super) fn count(&mut self, now: Instant, stamp: Stamp) -> bool {
        if self.drained_at.is_none_or(|at| at <= now) {
            *self = Self::default();
        }
        self.sent += 1;
        self.drained_at = Some(now + DRAIN);
        self.awaited = (self.sent >= BURST).then_some(stamp);
        self.awaited.is_some()
    }

    pub(super) fn take_pong(&mut self, stamp: Stamp) {
        if self.awaited == Some(stamp) {
            *self = Self::default();
        }
    }
}
