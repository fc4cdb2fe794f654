//! Who is in which room, and how fast each session may talk.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::time::Duration;

use lobby_protocol::lobby::filter::fold_case;
use lobby_protocol::lobby::rules::{MAX_PENDING_LINES, MAX_ROOMS};
use lobby_protocol::messages::{JoinMsg, LeaveMsg, SayMsg};
use unicode_security::skeleton;

use crate::clock::Time;
use crate::pace::Pace;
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

    /// Whether the name shows nothing, or something like the colon that ends a speaker's name.
    pub(crate) fn misleads(&self) -> bool {
        self.0.is_empty() || self.0.contains(':')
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

impl Act {
    pub(crate) fn room(&self) -> &str {
        match self {
            Self::Join(join) => join.room(),
            Self::Say(say) => say.room(),
            Self::Leave(leave) => leave.room(),
        }
    }

    /// About how many bytes it sends to each member.
    pub(crate) fn size(&self) -> usize {
        const FRAME_AND_NAME: usize = 64;
        let text = if let Self::Say(say) = self { say.text() } else { "" };
        FRAME_AND_NAME + self.room().len() + text.len()
    }
}

/// A session's side of chat.
#[derive(Default)]
pub(crate) struct Chatter {
    /// Its rooms, and who it is in each.
    pub seats: BTreeMap<String, Likeness>,
    pub waiting: VecDeque<Act>,
    pace: Pace,
    /// Until when a budget that it shares holds it back.
    pub held_until: Time,
}

impl Chatter {
    pub(crate) fn next_due(&self) -> Option<Time> {
        self.waiting.front().map(|_| self.pace.free_at(BURST).max(self.held_until))
    }

    /// The next act, if the session's own rate allows it.
    pub(crate) fn peek(&self, now: Time) -> Option<&Act> {
        self.next_due().filter(|&due| due <= now).and(self.waiting.front())
    }

    pub(crate) fn pop(&mut self, now: Time) -> Option<Act> {
        self.pace.charge(ACT_COST, now);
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
