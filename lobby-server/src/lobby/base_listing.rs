//! Answers a base request for the list.

use std::time::Duration;

use lobby_protocol::messages::{GameEntry, GameListMsg, RequestListMsg};
use lobby_protocol::{Form, Serializable};

use super::Lobby;
use crate::admission::Sender;
use crate::liveness::timestamp;
use crate::outbox::size_of_object;

impl Lobby {
    pub(super) fn send_list(&mut self, sender: &Sender, request: &RequestListMsg, form: Form) {
        if !self.may_reply(sender) {
            return;
        }
        let limit = if request.is_dirty() { request.max_list() as usize } else { usize::MAX };
        let mut size = size_of_object(&GameListMsg::default(), form, &mut self.scratch);
        let size_without_text = size_of_object(&GameEntry::default(), form, &mut self.scratch);
        let most = limit.min(self.registry.len()).min(sender.reply_room() / size_without_text);
        let mut entries = Vec::with_capacity(most);
        for (_, game) in self.registry.after(0).take(most) {
            let info = game.listing.game();
            let (name, kind) = (info.game_name(), info.game_type());
            size += size_without_text + name.len() + kind.len();
            if size > sender.reply_room() {
                break;
            }
            let micros = match game.is_own() {
                true => self.origin(game.owner()).round_trip.latest,
                false => game.listing.ping_micros(),
            };
            let ping = timestamp(Duration::from_micros(micros.into()));
            let mut entry =
                GameEntry::new(info.num_players(), info.max_players(), name, kind, ping);
            entry.set_unique_id(game.listing.unique_id());
            entries.push(entry);
        }
        self.reply(sender, &GameListMsg::new(entries), form);
    }
}
