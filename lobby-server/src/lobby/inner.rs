//! Hands each inner message of a session to the part of the lobby that it concerns.

use lobby_protocol::lobby::filter::Matcher;
use lobby_protocol::lobby::rules::{self, MAX_QUERIES};
use lobby_protocol::messages::{Message, QueryMsg, RefusedMsg, WatchMsg};
use lobby_protocol::{Error, Protocol, Serializable};

use super::Lobby;
use crate::admission::{Sender, Standing};
use crate::chat::Act;
use crate::refusal::Refusal;
use crate::registry::watcher::Watcher;
use crate::sessions::SessionId;
use crate::sessions::query::Query;
use crate::stats::Reason;

impl Lobby {
    pub(super) fn handle_inner(&mut self, id: SessionId, message: Result<Message, Error>) {
        let (request, result) = match message {
            Err(error) => (0, Err(error.into())),
            Ok(Message::PingMsg(_) | Message::PongMsg(_)) => return,
            Ok(Message::RegisterMsg(m)) => (m.unique_id(), self.change_game(id, m)),
            Ok(Message::HostMsg(m)) => {
                (m.game().unique_id(), whole(m).and_then(|m| self.host(id, &m)))
            }
            Ok(Message::SetPropertyMsg(m)) => {
                (m.game(), whole(m).and_then(|m| self.set_property(id, &m)))
            }
            Ok(Message::UnhostMsg(m)) => (m.game(), whole(m).map(|m| self.unhost(id, m.game()))),
            Ok(Message::QueryMsg(m)) => (m.request(), whole(m).and_then(|m| self.query(id, &m))),
            Ok(Message::WatchMsg(m)) => (m.request(), whole(m).and_then(|m| self.watch(id, &m))),
            Ok(Message::JoinMsg(m)) => {
                (m.request(), whole(m).and_then(|m| self.queue_act(id, Act::Join(m))))
            }
            Ok(Message::SayMsg(m)) => {
                (m.request(), whole(m).and_then(|m| self.queue_act(id, Act::Say(m))))
            }
            Ok(Message::LeaveMsg(m)) => {
                (0, whole(m).and_then(|m| self.queue_act(id, Act::Leave(m))))
            }
            Ok(other) => (0, Err(Refusal::Unexpected(other.name()))),
        };
        if let Err(refusal) = result {
            self.refuse_inner(id, request, &refusal);
        }
    }

    pub(super) fn refuse_inner(&mut self, id: SessionId, request: u32, refusal: &Refusal) {
        self.stats.count(refusal.reason());
        // The answer to a request is owed. Anything else is an error, and has the limit on those.
        if request == 0 && !self.admission.allow_error(&self.sender_of(id), self.clock.now()) {
            return self.stats.count(Reason::ErrorRate);
        }
        self.sessions[id].channel.send(&RefusedMsg::new(request, &refusal.to_string()));
    }

    fn query(&mut self, id: SessionId, message: &QueryMsg) -> Result<(), Refusal> {
        let query = Query::new(message, &self.registry)?;
        if self.sessions[id].queries.len() >= MAX_QUERIES {
            return Err(Refusal::TooMany { what: "queries waiting", limit: MAX_QUERIES });
        }
        self.charge(id)?;
        self.sessions[id].queries.push_back(query);
        Ok(())
    }

    fn watch(&mut self, id: SessionId, message: &WatchMsg) -> Result<(), Refusal> {
        if let Some(filter) = message.filter() {
            rules::check_filter(filter)?;
            self.charge(id)?;
        }
        let watcher =
            |filter| Watcher::new(message.request(), Matcher::new(filter), &mut self.registry);
        self.sessions.set_watcher(id, message.filter().map(watcher));
        Ok(())
    }

    /// A walk through the list costs its address one reply.
    fn charge(&mut self, id: SessionId) -> Result<(), Refusal> {
        let rate = self.config.replies_per_second;
        let allowed = self.admission.allow_reply(&self.sender_of(id), rate, self.clock.now());
        if allowed { Ok(()) } else { Err(Refusal::Rate(rate)) }
    }

    fn sender_of(&self, id: SessionId) -> Sender {
        let route = self.sessions[id].route;
        let standing =
            if self.config.trusts(&route) { Standing::Trusted } else { Standing::Proven };
        Sender { route, standing, sent: 0 }
    }
}

fn whole<T: Serializable>(message: T) -> Result<T, Refusal> {
    if message.is_complete() { Ok(message) } else { Err(Refusal::Partial("request")) }
}
