//! Who is in which room, and how fast each session may talk.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::time::Duration;

use lobby_protocol::lobby::filter::fold_case;
use lobby_protocol::lobby::rules::{MAX_PENDING_LINES, MAX_ROOMS};
use lobby_protocol::messages::{JoinMsg, LeaveMsg, SayMsg};
use unicode_security::skeleton;

use crate::clock::Time;
use crate::registry::Owner;

/// What one line, join or leave costs, and how far ahead of that rate a session may be.
const ACT_COST: Duration = Duration::from_millis(200);
const BURST: Duration = Duration::from_millis(1800);
/// Room for the pending lines of every room, and for as many joins and leaves.
pub(crate) const MAX_WAITING_ACTS: usize = 2 * MAX_ROOMS * MAX_PENDING_LINES;

/// What a name looks like. Names that a reader could confuse have the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Likeness(String);

impl Likeness {
    pub(crate) fn of(name: &str) -> Self {
        // Both orders, as some letters are twins only in upper case and others only in lower.
        let upper: String = skeleton(name).collect();
        let mut scratch = String::new();
        let lower = skeleton(fold_case(&upper, &mut scratch));
        // A capital I is a twin of l, and so its lower case must be too.
        let visible = lower.filter(|&c| !c.is_whitespace() && !is_joiner(c));
        Self(visible.map(|c| if c == 'i' { 'l' } else { c }).collect())
    }
}

/// Joiners and variation selectors, which some scripts and emoji need, show nothing themselves.
fn is_joiner(c: char) -> bool {
    matches!(c, '\u{200c}' | '\u{200d}' | '\u{180b}'..='\u{180f}' | '\u{fe00}'..='\u{fe0f}')
}

#[derive(Clone)]
pub(crate) struct Member {
    pub name: String,
    /// Derived from the secret with which it joined.
    pub holder: [u8; 16],
    pub owner: Owner,
}

pub(crate) type Room = BTreeMap<Likeness, Member>;

/// Only rooms with somebody in them exist.
#[derive(Default)]
pub(crate) struct Rooms(HashMap<String, Room>);

impl Rooms {
    pub(crate) fn members(&self, room: &str) -> impl Iterator<Item = &Member> {
        self.0.get(room).into_iter().flat_map(Room::values)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &Member)> {
        self.0
            .iter()
            .flat_map(|(name, room)| room.values().map(move |member| (name.as_str(), member)))
    }

    pub(crate) fn size(&self, room: &str) -> usize {
        self.0.get(room).map_or(0, Room::len)
    }

    pub(crate) fn find(&self, room: &str, likeness: &Likeness) -> Option<&Member> {
        self.0.get(room)?.get(likeness)
    }

    pub(crate) fn insert(&mut self, room: &str, likeness: Likeness, member: Member) {
        self.0.entry(room.to_owned()).or_default().insert(likeness, member);
    }

    pub(crate) fn remove(&mut self, room: &str, likeness: &Likeness) -> Option<Member> {
        let member = self.0.get_mut(room)?.remove(likeness);
        if self.size(room) == 0 {
            self.0.remove(room);
        }
        member
    }
}

/// Something that a session does in a room. Acts keep their order, and share one rate.
pub(crate) enum Act {
    Join(JoinMsg),
    Say(SayMsg),
    Leave(LeaveMsg),
}

/// A session's side of chat.
#[derive(Default)]
pub(crate) struct Chatter {
    /// Its rooms, and who it is in each.
    pub seats: BTreeMap<String, Likeness>,
    pub waiting: VecDeque<Act>,
    paid_until: Time,
}

impl Chatter {
    pub(crate) fn next_due(&self) -> Option<Time> {
        let due = Time::default() + (self.paid_until - (Time::default() + BURST));
        self.waiting.front().map(|_| due)
    }

    /// The next act, if the rate allows it.
    pub(crate) fn poll(&mut self, now: Time) -> Option<Act> {
        self.next_due().filter(|&due| due <= now)?;
        self.paid_until = self.paid_until.max(now) + ACT_COST;
        self.waiting.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use super::Likeness;

    #[test]
    fn names_that_look_alike_are_one_name() {
        for twin in ["ALICE", "AIice", "\u{410}lice", "al\u{200d}ice", "Ali ce", "A1ice"] {
            assert_eq!(Likeness::of(twin), Likeness::of("Alice"), "{twin}");
        }
        assert_ne!(Likeness::of("Alica"), Likeness::of("Alice"));
        assert_ne!(Likeness::of("東京"), Likeness::of("京都"));
    }
}
