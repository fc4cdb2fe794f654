//! A rate with room for bursts.

use std::time::Duration;

use crate::clock::Time;

/// Each use costs some time. Uses may run ahead of the clock, but only so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pace {
    paid_until: Time,
}

impl Pace {
    /// From when it is at most `burst` ahead, and so allows another use.
    pub(crate) fn free_at(self, burst: Duration) -> Time {
        Time::default() + self.paid_until.elapsed().saturating_sub(burst)
    }

    pub(crate) fn charge(&mut self, cost: Duration, now: Time) {
        self.paid_until = self.paid_until.max(now) + cost;
    }
}
