//! Entering rooms, leaving them and talking in them. Each message goes into every member's channel
//! in one step, which gives all the same order.

use lobby_protocol::lobby::channel::Frame;
use lobby_protocol::lobby::rules::{self, MAX_ROOMS};
use lobby_protocol::messages::{JoinMsg, LineMsg, PresenceMsg, RosterMsg, SayMsg};
use lobby_protocol::{Form, Serializable};

use super::Lobby;
use super::session_hosting::derive_id;
use crate::budgets::Budget;
use crate::chat::{Act, Likeness, MAX_WAITING_ACTS, Member};
use crate::refusal::Refusal;
use crate::registry::Owner;
use crate::sessions::{Session, SessionId};

const MAX_ROOM_SIZE: usize = 1000;

impl Lobby {
    pub(super) fn queue_act(&mut self, id: SessionId, act: Act) -> Result<(), Refusal> {
        // Checking first also bounds the size of what waits.
        match &act {
            Act::Join(join) => rules::check_join(join.room(), join.name())?,
            Act::Leave(leave) => rules::check_room(leave.room())?,
            Act::Say(say) => rules::check_room(say.room()).and(rules::check_line(say.text()))?,
        }
        let waiting = &mut self.sessions[id].chatter.waiting;
        if waiting.len() >= MAX_WAITING_ACTS {
            return Err(Refusal::TooMany {
                what: "chat messages waiting",
                limit: MAX_WAITING_ACTS,
            });
        }
        waiting.push_back(act);
        Ok(())
    }

    /// Carries out the acts that the session's rate allows. Returns how many members they reached.
    pub(super) fn perform_acts(&mut self, id: SessionId) -> usize {
        let mut reached = 0;
        while let Some(act) = self.next_act(id) {
            let (request, result) = match &act {
                Act::Join(join) => (join.request(), self.join(id, join)),
                Act::Say(say) => (say.request(), self.say(id, say)),
                Act::Leave(leave) => {
                    self.leave(id, leave.room());
                    (0, Ok(()))
                }
            };
            reached += self.rooms.size(act.room());
            if let Err(refusal) = result {
                self.refuse_inner(id, request, &refusal);
            }
        }
        reached
    }

    fn next_act(&mut self, id: SessionId) -> Option<Act> {
        let (Session { chatter, source, .. }, now) = (&mut self.sessions[id], self.clock.now());
        let act = chatter.peek(now)?;
        let budgets =
            [Budget::Room(act.room().to_owned())].into_iter().chain(source.map(Budget::Speech));
        if let Err(later) = self.budgets.spend(budgets, act.size(), now) {
            chatter.held_until = later;
            return None;
        }
        chatter.pop(now)
    }

    pub(super) fn leave_all_rooms(&mut self, id: SessionId) {
        while let Some(room) = self.sessions[id].chatter.seats.keys().next().cloned() {
            self.leave(id, &room);
        }
    }

    fn join(&mut self, id: SessionId, join: &JoinMsg) -> Result<(), Refusal> {
        let (room, likeness) = (join.room(), Likeness::of(join.name()));
        if likeness.misleads() {
            return Err(Refusal::MisleadingName);
        }
        let (holder, owner) = (derive_id(join.secret(), b"chatter"), Owner::Session(id));
        let seats = &self.sessions[id].chatter.seats;
        let seat = seats.get(room);
        match self.rooms.find(room, &likeness) {
            Some(other) if other.holder != holder && other.owner != owner => {
                return Err(Refusal::NameTaken(other.name.clone()));
            }
            _ if seat.is_some() => {}
            _ if seats.len() >= MAX_ROOMS => {
                Err(Refusal::TooMany { what: "rooms", limit: MAX_ROOMS })?
            }
            None if self.rooms.size(room) >= MAX_ROOM_SIZE => {
                Err(Refusal::RoomFull(MAX_ROOM_SIZE))?
            }
            _ => {}
        }
        if seat != Some(&likeness) {
            self.leave(id, room);
        }
        // A session that joins again has not lost its place, and must not be told so.
        self.sessions[id].chatter.seats.remove(room);
        self.seat(
            room,
            likeness.clone(),
            Some(Member { name: join.name().to_owned(), holder, owner }),
        );
        let names = self.rooms.members(room).map(|member| member.name.clone()).collect();
        self.sessions[id].chatter.seats.insert(room.to_owned(), likeness);
        self.sessions[id].channel.send(&RosterMsg::new(room, names));
        Ok(())
    }

    /// Gives a name in a room to `new`, or to nobody. If the name stays the very same, as after a
    /// reconnection, the others notice nothing.
    pub(super) fn seat(&mut self, room: &str, likeness: Likeness, new: Option<Member>) {
        let old = self.rooms.remove(room, &likeness);
        let is_unnoticed = old.as_ref().map(|old| &old.name) == new.as_ref().map(|new| &new.name);
        if let Some(old) = old {
            let left = PresenceMsg::new(room, &old.name, false);
            if let Owner::Session(loser) = old.owner
                && self.sessions[loser].chatter.seats.remove(room).is_some()
            {
                self.sessions[loser].channel.send(&left);
                self.sessions.wake(loser);
            }
            // News of a successor here says it all, and a leave before it would be noticed.
            if !new.as_ref().is_some_and(|new| matches!(new.owner, Owner::Session(_))) {
                self.publish_member(room, &old, false);
            }
            if !is_unnoticed {
                self.tell_room(room, &left);
            }
        }
        if let Some(new) = new {
            self.publish_member(room, &new, true);
            if !is_unnoticed {
                self.tell_room(room, &PresenceMsg::new(room, &new.name, true));
            }
            self.rooms.insert(room, likeness, new);
        }
    }

    fn leave(&mut self, id: SessionId, room: &str) {
        if let Some(likeness) = self.sessions[id].chatter.seats.remove(room) {
            let seat = (room.to_owned(), likeness);
            let heir = self.cluster.as_ref().and_then(|cluster| cluster.find_member(&seat));
            self.seat(room, seat.1, heir.cloned());
        }
    }

    fn say(&mut self, id: SessionId, say: &SayMsg) -> Result<(), Refusal> {
        let seat = self.sessions[id].chatter.seats.get(say.room());
        let speaker = seat.and_then(|likeness| self.rooms.find(say.room(), likeness));
        let line = LineMsg::new(
            say.room(),
            &speaker.ok_or(Refusal::NotInRoom)?.name,
            say.line(),
            say.text(),
        );
        self.publish_line(line);
        Ok(())
    }

    pub(super) fn tell_room(&mut self, room: &str, message: &impl Serializable) {
        let frame = Frame::new(message, Form::Full);
        for member in self.rooms.members(room) {
            if let Owner::Session(id) = member.owner {
                self.sessions[id].channel.send_frame(&frame);
                self.sessions.wake(id);
            }
        }
    }
}
