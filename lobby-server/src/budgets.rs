//! Rates of bytes that several sessions share, so that opening more sessions gains nothing.

use std::time::Duration;

use crate::clock::Time;
use crate::pace::Pace;
use crate::recent::Recent;
use crate::source::Source;

const TRACKED: usize = 50_000;
/// Longer than any burst, after which a row says nothing.
const MEMORY: Duration = Duration::from_secs(10);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Budget {
    /// All that an address sends in sessions. It bounds the changes that it can cause.
    Upload(Source),
    /// What an address says in chat. It is a quarter of a room's, which no one address can hog.
    Speech(Source),
    /// What a room's members must take in. The bursts of all a session's rooms fit its backlog.
    Room(String),
}

impl Budget {
    /// Bytes a second, and how far ahead of that it may run.
    fn rate(&self) -> (u32, Duration) {
        match self {
            Self::Upload(_) => (32 << 10, Duration::from_secs(8)),
            Self::Speech(_) => (8 << 10, Duration::from_secs(2)),
            Self::Room(_) => (32 << 10, Duration::from_secs(1)),
        }
    }
}

pub(crate) struct Budgets(Recent<Budget, Pace>);

impl Budgets {
    pub(crate) fn new() -> Self {
        Self(Recent::new(TRACKED, MEMORY))
    }

    /// Charges `bytes` to all of `budgets`, or to none and says when to try again.
    pub(crate) fn spend(
        &mut self,
        budgets: impl Iterator<Item = Budget> + Clone,
        bytes: usize,
        now: Time,
    ) -> Result<(), Time> {
        let free_at = |budget: Budget| Some(self.0.get_mut(&budget, now)?.free_at(budget.rate().1));
        if let Some(later) = budgets.clone().filter_map(free_at).max().filter(|&at| at > now) {
            return Err(later);
        }
        for budget in budgets {
            let cost = Duration::from_secs(bytes as u64) / budget.rate().0;
            self.0.renew(budget, now).charge(cost, now);
        }
        Ok(())
    }
}
